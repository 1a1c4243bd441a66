"""A folder of host archives in one command."""

import json
import os
import tarfile

import pytest
from doubleagent.core.timeline import checkpoints, input_reader
from fixtures import claude_code as made

import support

HOSTS = ("ws1", "ws2", "ws3")


@pytest.fixture
def archives(tmp_path):
    (tmp_path / "archives/site-b").mkdir(parents=True)
    for host, folder in zip(HOSTS, ("", "", "site-b")):
        image = tmp_path / "images" / host
        made.transcript(image, [made.prompt(f"on {host}")])
        support.write(image / "etc/hostname", host)
        with tarfile.open(str(tmp_path / "archives" / folder / f"{host}.tar.gz"), "w:gz") as archive:
            archive.add(str(image), ".")
    return tmp_path / "archives"


def test_one_bad_archive_does_not_stop_the_others(archives):
    support.write(archives / "ws0.tar.gz", (archives / "ws1.tar.gz").read_bytes()[:200])
    support.write(archives / "notes.txt", "collected on Monday")
    found = support.Timeline(archives)
    assert (found.code, sorted(found.pick("host", "text"))) == (0, [(host, f"on {host}") for host in HOSTS])
    (problem,) = found.problems
    assert "ws0.tar.gz: cannot extract" in problem and f"problem: {problem}" in found.out


def test_archives_read_side_by_side_give_the_same_outputs(archives, tmp_path):
    for number in range(3):
        support.write(archives / f"again{number}.tar.gz", (archives / "ws2.tar.gz").read_bytes())
    support.write(archives / "ws0.tar.gz", (archives / "ws1.tar.gz").read_bytes()[:200])
    indicators, outputs = support.write(tmp_path / "indicators.txt", "evil.example.org\n"), []
    for jobs in (1, 2):
        out = tmp_path / f"out{jobs}"
        assert support.run("report", archives, "-o", out, "--jobs", jobs, "--ioc", indicators).code == 0
        outputs.append({path.name: path.read_bytes() for path in out.glob("*.jsonl")})
        outputs[-1]["inputs"] = json.loads((out / "inventory.json").read_text("utf-8"))["inputs"]
    assert outputs[0] == outputs[1]
    assert [len(one["problems"]) for one in outputs[1]["inputs"]] == [0, 0, 0, 0, 1, 0, 0]


def test_a_bad_archive_that_is_named_is_an_error(archives, tmp_path):
    bad = support.write(tmp_path / "bad.zip", "no archive")
    assert support.run("timeline", archives / "ws1.tar.gz", bad, "-o", tmp_path / "out").code == 2


def test_a_home_that_holds_an_archive_is_still_a_home(tmp_path):
    made.transcript(tmp_path, [made.prompt("hi")])
    support.write(tmp_path / "home/alice/backup.zip", "")
    found = support.Timeline(tmp_path / "home/alice")
    assert (found.pick("text"), "backup.zip" in found.out) == ([("hi",)], True)


@pytest.fixture
def opened(monkeypatch):
    """The inputs that were read. The one named in `opened.stop_at` is interrupted, as by Ctrl-C."""

    class Opened(list):
        stop_at = None

    calls, read = Opened(), input_reader.InputReader.read

    def watched(self, path, number):
        if os.path.basename(path) == calls.stop_at:
            raise KeyboardInterrupt
        calls.append(os.path.basename(path))
        return read(self, path, number)

    monkeypatch.setattr(input_reader.InputReader, "read", watched)
    return calls


def test_an_interrupted_run_resumes(archives, tmp_path, temp_root, opened):
    out = tmp_path / "out"
    opened.stop_at = "ws2.tar.gz"
    stopped = support.run("timeline", archives, "-o", out)
    assert (stopped.code, os.listdir(str(out)), os.listdir(str(temp_root))) == (130, [checkpoints.RESUME_FOLDER], [])
    assert "the same command resumes" in stopped.err
    opened.stop_at = None
    assert "2 inputs taken from the interrupted run" in support.run("timeline", archives, "-o", out).out
    assert opened == ["ws3.tar.gz", "ws1.tar.gz", "ws2.tar.gz"]
    assert checkpoints.RESUME_FOLDER not in os.listdir(str(out))
    assert support.read_jsonl(out / "timeline.jsonl") == support.Timeline(archives).rows


def test_other_options_or_a_changed_archive_are_not_resumed_from(archives, tmp_path, opened):
    out = tmp_path / "out"
    opened.stop_at = "ws2.tar.gz"
    support.run("timeline", archives, "-o", out, "--match", "ws1")
    support.run("timeline", archives, "-o", out)
    os.utime(str(archives / "ws1.tar.gz"), (1, 1))
    opened.stop_at = None
    support.run("timeline", archives, "-o", out)
    assert [opened.count(f"{host}.tar.gz") for host in HOSTS] == [3, 1, 2]
    assert len(support.read_jsonl(out / "timeline.jsonl")) == 3


@pytest.mark.parametrize(
    "first, second, is_resumed",
    [
        (("--since", "2000w"), ("--since", "2000w", "--jobs=1"), True),  # an age gives each run another window
        (("--since", "2000w"), ("--since", "2001w"), False),
        (("--match", "x" * 300 + "|on"), ("--match", "x" * 300 + "|ws"), False),
        (("--match", "ON"), ("--match", "ON", "-i"), False),
        ((), ("--user", "bob"), False),
        ((), ("--max-depth", "50"), False),
        ((), ("--recover",), False),
    ],
)
def test_a_run_resumes_only_if_it_parses_the_same_way(archives, tmp_path, opened, first, second, is_resumed):
    opened.stop_at = "ws2.tar.gz"
    support.run("timeline", archives, "-o", tmp_path / "out", *first)
    opened.stop_at = None
    support.run("timeline", archives, "-o", tmp_path / "out", *second)
    assert opened.count("ws1.tar.gz") == (1 if is_resumed else 2)
