"""An earlier timeline as an input."""

import shutil
import subprocess
import sys
import tarfile
from datetime import datetime, timedelta

import pytest
from fixtures import claude_code as made

import support

FILES = ("timeline.jsonl", "sessions.jsonl")


def timeline(out, *argv):
    assert support.run("timeline", *argv, "-o", out, "--jobs", "1").code == 0
    return [(out / name).read_bytes() for name in FILES]


@pytest.fixture
def image(tmp_path):
    made.build(tmp_path / "image")
    return tmp_path / "image"


def test_reading_a_timeline_again_changes_no_byte(image, tmp_path):
    first = timeline(tmp_path / "a", image)
    assert timeline(tmp_path / "b", tmp_path / "a") == first
    assert timeline(tmp_path / "a", tmp_path / "a") == first


@pytest.mark.parametrize("options", [("--match", "make|Wipe"), ("--since", made.at(8), "--until", made.at(15))])
def test_refiltering_gives_what_filtering_the_evidence_does(image, tmp_path, options):
    timeline(tmp_path / "all", image)
    assert timeline(tmp_path / "a", tmp_path / "all", *options) == timeline(tmp_path / "b", image, *options)
    assert f"WARNING this timeline holds only the rows that passed {options[0]}" in support.Timeline(tmp_path / "a").out


def test_overlapping_timelines_merge_into_the_whole(image, tmp_path):
    timeline(tmp_path / "a", image, "--until", made.at(12))
    timeline(tmp_path / "b", image, "--since", made.at(5))
    whole = timeline(tmp_path / "whole", image)
    assert timeline(tmp_path / "merged", tmp_path / "a", tmp_path / "b") == whole
    assert timeline(tmp_path / "mixed", tmp_path / "a", image)[0] == whole[0]


def test_the_earlier_hashes_and_problems_stay_with_the_rows(image, tmp_path):
    support.write(made.path(image, "torn"), "{")
    timeline(tmp_path / "a", image)
    direct, again = support.Timeline(image), support.Timeline(tmp_path / "a")
    assert (again.sources, again.problems) == (direct.sources, direct.problems)


def test_a_timeline_saved_through_windows_reads_the_same_and_a_bad_line_is_named(image, tmp_path):
    first = timeline(tmp_path / "a", image)
    for name in (*FILES, "inventory.json"):
        path = tmp_path / "a" / name
        text = path.read_bytes().decode("utf-8") + ('{"text": 1}\n' if name == FILES[0] else "")
        path.write_bytes(text.replace("\n", "\r\n").encode("utf-16"))
    assert timeline(tmp_path / "b", tmp_path / "a") == first
    (problem,) = support.Timeline(tmp_path / "a").problems
    assert problem.endswith("not a timeline row, because of its text")


def test_a_later_format_is_refused_by_name(image, tmp_path):
    timeline(tmp_path / "a", image)
    support.write(tmp_path / "a/inventory.json", {"format": 2, "inputs": []})
    done = support.run("timeline", tmp_path / "a", "-o", tmp_path / "b")
    assert (done.code, "its format is 2" in done.err) == (2, True)


@pytest.mark.posix("GNU parallel")
def test_the_gnu_parallel_recipe_in_the_docs(image, tmp_path):
    support.need("parallel")
    (tmp_path / "archives").mkdir()
    for host in ("ws1", "ws2", "ws3"):
        support.write(image / "etc/hostname", host)
        with tarfile.open(str(tmp_path / "archives" / f"{host}.tar.gz"), "w:gz") as archive:
            archive.add(str(image), ".")
    page = (support.ROOT / "docs/fleets.md").read_text(encoding="utf-8")
    (recipe,) = [block for block in page.split("```") if block.startswith("sh\n") and "parallel " in block]
    script = recipe[3:].replace("python3 doubleagent.py", f"{sys.executable} {support.TOOL}")
    environment = {"PATH": "/usr/bin:/bin:" + str(shutil.which("parallel"))[: -len("parallel")], "HOME": str(tmp_path)}
    subprocess.run(["sh", "-ec", script], cwd=str(tmp_path), env=environment, check=True, stdout=subprocess.DEVNULL)
    direct = timeline(tmp_path / "direct", tmp_path / "archives")
    assert [(tmp_path / "fleet" / name).read_bytes() for name in FILES] == direct
    assert len(support.read_jsonl(tmp_path / "fleet/timesketch.jsonl")) == direct[0].count(b"\n")


def test_times_that_were_rewritten_with_an_offset_are_still_exact(tmp_path):
    assert support.run("timeline", support.EXAMPLE, "-o", tmp_path / "a").code == 0
    before = (tmp_path / "a/timeline.jsonl").read_bytes(), support.run("show", tmp_path / "a").out
    for name, field in (("timeline.jsonl", "timestamp_utc"), ("sessions.jsonl", "first")):
        records = support.read_jsonl(tmp_path / "a" / name)
        for record in records:
            local = datetime.strptime(record[field], "%Y-%m-%dT%H:%M:%S.%fZ") + timedelta(hours=5.5)
            record[field] = local.isoformat() + "+05:30"
        support.write_jsonl(tmp_path / "a" / name, records)
    assert "problem:" not in support.run("timeline", tmp_path / "a", "-o", tmp_path / "b").out
    assert ((tmp_path / "b/timeline.jsonl").read_bytes(), support.run("show", tmp_path / "a").out) == before


@pytest.mark.parametrize("field, value", [("first", "2026-10-01T15:00:00"), ("first", None), ("counts", [])])
def test_a_session_that_cannot_be_relied_on_is_named(tmp_path, field, value):
    support.write_jsonl(tmp_path / "sessions.jsonl", [{"session_id": "good"}, {"session_id": "bad", field: value}])
    out = support.run("show", tmp_path).out
    assert ("good" in out, out.endswith(f"line 2: not a session, because of its {field}\n")) == (True, True)
