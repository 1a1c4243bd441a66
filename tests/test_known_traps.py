"""Traps that span several steps, each met from the command line."""

import contextlib
import json
import os
import re
import sqlite3
import sys
import tracemalloc
from pathlib import Path

import pytest
from doubleagent.core import outputs, windows
from doubleagent.core.sqlite import snapshot
from fixtures import claude_code as made
from fixtures import opencode
from sqlite_kit import reading, writing

import collecting
import live_host
import support

READ_ONLY = 'mount --bind "$1" "$1" && mount -o remount,bind,ro "$1" || exit 99; shift; exec "$@"'


def test_a_large_transcript_is_streamed(tmp_path):
    path = made.transcript(tmp_path, [made.prompt("kept")])
    support.Timeline(tmp_path)  # what is imported does not count
    with path.open("ab") as file:
        file.writelines([json.dumps({"type": "made-up", "filler": "x" * 100_000}).encode() + b"\n"] * 600)
    tracemalloc.start()
    try:
        found = support.Timeline(tmp_path)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert (found.pick("text"), found.sources[0]["unknown"]) == ([("kept",)], {"made-up": 600})
    assert peak < path.stat().st_size / 3


def test_two_projects_with_one_slug_keep_their_own_paths(tmp_path):
    sessions = {made.SESSION: "/srv/café app", made.GONE: "/srv/caf/-app"}
    for session, cwd in sessions.items():
        made.transcript(tmp_path, [made.prompt(f"in {cwd}")], session, cwd=cwd)
    assert dict(support.Timeline(tmp_path).pick("session_id", "project_path")) == sessions


def test_a_windows_project_spelled_two_ways_is_one(tmp_path):
    files = {"Users/al/.claude/history.jsonl": collecting.history("c:\\work\\app", "C:\\Work\\App")}
    root = collecting.image(tmp_path, {**files, "Work/App/CLAUDE.md": ""})
    found = json.loads(support.run("detect", root, "--json").out)
    assert [(project["path"], project["users"]) for project in found["projects"]] == [("/Work/App", ["al"])]
    assert collecting.collect(root).summary["projects"] == ["/Work/App"]


def test_a_database_with_a_log_is_read_from_a_read_only_mount(tmp_path):
    opencode.build(tmp_path / "image")
    expected = support.Timeline(tmp_path / "image").rows
    (database,) = tmp_path.rglob("opencode.db")
    with contextlib.closing(sqlite3.connect(str(database))) as db:
        dump = "\n".join(db.iterdump())
    written = database.stat().st_mtime
    with writing(database, dump, wal=True):  # every table is only in the log
        pass
    for path in database.parent.glob("opencode.db*"):  # a row with no time of its own takes the file's
        os.utime(str(path), (written, written))
    command = [sys.executable, "-B", support.TOOL, "timeline", tmp_path / "image", "-o", tmp_path / "out"]
    done = live_host.in_namespace(READ_ONLY, tmp_path / "image", *command)
    assert (done.code, "problem:" in done.out) == (0, False)
    assert support.read_jsonl(tmp_path / "out/timeline.jsonl") == expected


def test_a_database_read_in_place_may_have_any_name(tmp_path, monkeypatch):
    monkeypatch.setattr(snapshot, "_LARGEST_SPARED", 0)
    with writing(tmp_path / "plain", "CREATE TABLE a (n); INSERT INTO a VALUES (7)"):
        pass
    name = "a%41#b" if support.WINDOWS else "a%41?mode=rw#b"  # Windows allows no `?` in a name
    path = support.write(tmp_path / "odd" / name, (tmp_path / "plain").read_bytes())
    with reading(path) as db:
        assert ([row["n"] for row in db.rows("a")], db.report.problems) == ([7], [])
    assert [file for file in path.parent.iterdir() if file.is_file()] == [path]


def test_a_strict_table_is_read(tmp_path):
    if sqlite3.sqlite_version_info < (3, 37):
        support.unavailable("this SQLite cannot make a STRICT table")
    path = support.write_db(tmp_path / "db", "CREATE TABLE a (n INTEGER) STRICT", a=[{"n": 7}])
    with reading(path) as db:
        assert ([row["n"] for row in db.rows("a")], db.report.problems) == ([7], [])


def test_a_tree_deeper_than_the_stack_is_collected_unpacked_and_removed(tmp_path, temp_root):
    root = collecting.image(tmp_path / "image", {"home/al/.claude/a": ""})
    folder = Path(windows.extended(str(root)))
    depth = 150 if support.WINDOWS else 1500  # Wine takes minutes for more, and this passes Windows' 260 characters
    try:
        for name in ["home", "al", ".claude", *"d" * depth]:
            folder /= name
            folder.mkdir(exist_ok=True)
        (folder / "leaf").write_bytes(b"deep")
        done = collecting.collect(root, out=tmp_path / "out")
    finally:
        outputs.remove_tree(str(root))
    found = json.loads(support.run("detect", done.archive, "--json", "--files").out)
    assert sorted(file["path"].rpartition("/")[2] for file in found["files"]) == ["a", "leaf"]
    assert (found["problems"], root.exists(), os.listdir(str(temp_root))) == ([], False, [])


def test_a_log_indexer_finds_the_time_first_and_the_same_flat_fields(tmp_path):
    assert support.run("timeline", support.EXAMPLE, "-o", tmp_path, "--host", "h" * 200).code == 0
    lines = (tmp_path / "timeline.jsonl").read_bytes().splitlines()
    rows = support.read_jsonl(tmp_path / "timeline.jsonl")
    assert [row for row, line in zip(rows, lines) if row["timestamp_utc"].encode() not in line[:128]] == []
    assert len({tuple(row) for row in rows}) == 1
    assert {type(value) for row in rows for value in row.values()} == {str, int, type(None)}


@pytest.mark.parametrize("script", ["collect-agent-artifacts.sh", "Collect-AgentArtifacts.ps1"])
def test_the_recipes_for_defender_hold_no_character_that_it_refuses(script):
    page = (support.ROOT / "docs/endpoint-scripts.md").read_text(encoding="utf-8")
    (parameters,) = re.findall(rf'(?m)^run {re.escape(script)} -parameters "(.*)"$', page)
    assert not set(parameters).intersection(";&!$|")
