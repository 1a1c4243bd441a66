"""One run at a time writes an output folder, and replaces all of its files or none."""

import os

import pytest
from doubleagent.core.errors import Fatal
from doubleagent.core.results import folder as output_folder

import support

REPORT = ("report", support.EXAMPLE, "--jobs", "1", "--format", "csv")


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_a_second_run_is_refused_and_the_first_finishes(tmp_path):
    with output_folder.claim(str(tmp_path)) as first:
        support.write(os.path.join(first.staging, "timeline.jsonl"), "first")
        second = support.spawn(*REPORT, "-o", tmp_path)
        assert (second.code, "another run is writing there" in second.err) == (2, True)
        assert support.run(*REPORT, "-o", tmp_path).code == 2
        first.publish()
    assert contents(tmp_path) == {"timeline.jsonl": b"first"}


@pytest.mark.parametrize("failing_move", range(7))
def test_a_move_that_fails_leaves_the_earlier_files_and_no_new_one(tmp_path, monkeypatch, failing_move):
    for name in ("a", "c"):
        support.write(tmp_path / name, "old")
    moves, replace = [], os.replace

    def failing(source, target):
        moves.append(source)
        if len(moves) == failing_move + 1:
            raise PermissionError(13, "Permission denied")
        replace(source, target)

    with output_folder.claim(str(tmp_path)) as folder:
        for name in ("a", "b", "c"):
            support.write(os.path.join(folder.staging, name), "new")
        monkeypatch.setattr(os, "replace", failing)
        with pytest.raises(Fatal, match="[abc]: permission denied; no output was replaced"):
            folder.publish()
    assert contents(tmp_path) == {"a": b"old", "c": b"old"}


def test_what_a_killed_run_had_set_aside_comes_back(tmp_path):
    for name, text in {"a": "new", ".doubleagent-replaced/a": "old", ".doubleagent-partial-x/b": "new"}.items():
        support.write(tmp_path / name, text)
    with output_folder.claim(str(tmp_path)):
        pass
    assert contents(tmp_path) == {"a": b"old"}


@pytest.mark.skipif(os.name != "nt", reason="only Windows keeps an open file from being replaced")
def test_a_file_that_is_open_in_a_spreadsheet_is_named_and_nothing_changes(tmp_path):
    assert support.run(*REPORT, "-o", tmp_path, "--agent", "aider").code == 0
    before = contents(tmp_path)
    with (tmp_path / "timeline.csv").open("rb"):
        done = support.run(*REPORT, "-o", tmp_path)
    assert done[::2] == (2, f"error: {tmp_path / 'timeline.csv'}: in use by another program; no output was replaced\n")
    assert contents(tmp_path) == before
