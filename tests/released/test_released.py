"""What each release stored still opens whole, and what it offered to programs is still there."""

import csv
import json
import os
import shutil

import freeze
import pytest
import toolkit

import support

pytestmark = pytest.mark.parametrize("release", sorted(freeze.HERE.glob("[0-9]*")), ids=lambda folder: folder.name)
SAVED_AT = 1790900000  # git keeps no times, and a row without its own takes its file's


def read_csv(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def read_json(path):
    return json.loads(path.read_text(encoding="utf-8"))


def assert_kept(old, new):
    """The same records with the same values. Fields may have been added."""
    assert old and len(new) == len(old)
    assert [{name: now[name] for name in then} for then, now in zip(old, new)] == old


def shape(value, path=""):
    """The path of every key in a JSON value."""
    if isinstance(value, list):
        return {found for item in value for found in shape(item, path)}
    items = value.items() if isinstance(value, dict) else ()
    return {path}.union(*(shape(item, f"{path}.{name}") for name, item in items))


def test_its_timeline_opens_whole(release, tmp_path):
    assert support.run("report", release / "out", "-o", tmp_path).code == 0
    answers = [name for name in ("files.jsonl", "components.jsonl") if (release / "out" / name).exists()]
    for name in ("timeline.jsonl", "sessions.jsonl", *answers):
        assert_kept(support.read_jsonl(release / "out" / name), support.read_jsonl(tmp_path / name))
    session = support.read_jsonl(release / "out/sessions.jsonl")[0]
    assert session["first_prompt"] in support.run("show", release / "out", session["session_id"]).out


def test_its_collection_verifies_and_gives_the_same_events_and_fields(release, tmp_path):
    (archive,) = release.glob("*.tar.gz")
    assert support.run("verify", archive).code == 0
    done = support.run("report", archive, "-o", tmp_path)
    assert (done.code, "problem:" in done.out, "WARNING" in done.out) == (0, False, False)
    old, new = (
        {row["event_id"] for row in support.read_jsonl(out / "timeline.jsonl")} for out in (release / "out", tmp_path)
    )
    assert old - new == set()
    readers = {".jsonl": support.read_jsonl, ".json": read_json, ".csv": read_csv}
    for path in (release / "out").iterdir():
        assert shape(readers[path.suffix](path)) - shape(readers[path.suffix](tmp_path / path.name)) == set()


def test_its_findings_are_a_baseline_and_keep_their_ids(release, tmp_path):
    assert support.run("report", release / "out", "-o", tmp_path, "--baseline", release / "out").code == 0
    then, now = (support.read_jsonl(out / "findings.jsonl") for out in (release / "out", tmp_path))
    known = {finding["id"] for finding in now if not finding["new"]}
    assert known and {finding["id"] for finding in then if "id" in finding} <= known


def test_its_saved_inventory_gives_the_same_table(release, tmp_path):
    assert support.run("inventory", release / "inventory.txt", "-o", tmp_path / "fleet.csv").code == 0
    assert_kept(read_csv(release / "fleet.csv"), read_csv(tmp_path / "fleet.csv"))


def test_its_options_remain(release):
    now = freeze.options()
    for command, options in read_json(release / "offered.json")["options"].items():
        assert set(options) - set(now[command]) == set(), command


def test_its_parameters_keep_their_names_and_order(release):
    now = freeze.signatures()
    for name, parameters in read_json(release / "offered.json")["signatures"].items():
        assert now[name][: len(parameters)] == parameters, name


def test_its_helpers_for_parsers_take_the_same_calls(release):
    for name, then in read_json(release / "toolkit.json").items():
        now = toolkit.describe(name)
        for member, parameters in then.items():
            by_place = [one for one in parameters if one[0] != "*"]
            assert now[member][: len(by_place)] == by_place, (name, member)
            assert set(parameters) <= set(now[member]), (name, member)
            assert [one for one in now[member] if one not in parameters and "=" not in one] == [], (name, member)


def test_a_parser_written_for_it_gives_the_same_rows(release, tmp_path):
    tool, image, kept = tmp_path / "tool", tmp_path / "image", release / "third_party"
    for folder in ("core", "parsers"):
        shutil.copytree(str(support.ROOT / folder), str(tool / folder))
    for name in ("doubleagent.py", "catalog.txt"):
        shutil.copy(str(support.ROOT / name), str(tool))
    shutil.copy(str(kept / "acme_agent.py"), str(tool / "parsers"))
    shutil.copytree(str(kept / "image"), str(image))
    for path in image.rglob("*"):
        os.utime(str(path), (SAVED_AT, SAVED_AT))
    done = support.spawn("report", image, "-o", tmp_path / "out", tool=tool / "doubleagent.py")
    assert (done.code, "problem:" in done.out, done.err) == (0, False, "")
    for name in {"timeline.jsonl", *(path.name for path in kept.glob("*.jsonl"))}:
        assert_kept(support.read_jsonl(kept / name), support.read_jsonl(tmp_path / "out" / name))
