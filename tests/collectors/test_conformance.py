"""Each endpoint script against `doubleagent.py collect`, which is the reference.

Set DOUBLEAGENT_IMAGES to a folder of `*.tar.gz` images to compare on those too.
"""

import functools
import importlib
import json
import os
import subprocess
import sys
from pathlib import Path

import awkward
import pytest
import scripts

import collecting
import crowded
import project_sources
import support

MORE = os.environ.get("DOUBLEAGENT_IMAGES")
PACKED = {path.name: path for path in (sorted(Path(MORE).glob("*.tar.gz")) if MORE else ())}
CASES = [
    *((name, "") for name in ("awkward", "crowded", "example", "fixtures", *PACKED)),
    ("crowded", "--no-guests --host case-42"),
    ("crowded", "--no-docker -u ann"),
    ("awkward", "--no-secrets --max-file-size 1 -p {image}/opt/given"),
    ("awkward", "--full --no-docker --max-seconds 250"),
    ("awkward", "-u alias,carol --no-projects -p {image}/home/alice/Documents/Codex/x"),
]
# Reading a file may change its access time, and the wording of an error is the system's.
ROW = ["path", "user", "home", "agent", "status", "type", "secret", "sha256", "size", "archive_path", "target", "mtime"]
ROW += ["base_kind", "relative", "guest", "guest_root"]
UNIX_ROW = [*ROW, "mode", "uid", "gid", "ctime"]
SUMMARY = [
    "tool",
    "version",
    "hostname",
    "hostname_source",
    "mode",
    "root",
    "options",
    "users",
    "homes",
    "counts",
    "docker",
]

pytestmark = pytest.mark.parametrize("collector", scripts.COLLECTORS)


def build(name, folder, invalid_names):
    if name == "awkward":
        return awkward.build(folder, invalid_names)
    if name == "crowded":
        return crowded.build(folder)
    if name == "example":
        return support.EXAMPLE
    if name == "fixtures":
        for path in sorted((support.ROOT / "tests/parsers/fixtures").glob("[a-z]*.py")):
            module = importlib.import_module(f"fixtures.{path.stem}")
            if not hasattr(module, "build"):  # a helper of other fixtures
                continue
            module.build(folder / path.stem)
            subprocess.run(["cp", "-a", f"{folder / path.stem}/.", str(folder / "image")], check=True)
        return folder / "image"
    subprocess.run(["tar", "-xzf", str(PACKED[name]), "--numeric-owner", "-C", str(folder)], check=True)
    return folder


@pytest.fixture(scope="module")
def image_of(tmp_path_factory):
    built = {}

    def get(name, collector):
        # .NET cannot open a name that is not UTF-8, and Windows has none.
        key = (name, name == "awkward" and collector != "pwsh")
        if key not in built:
            built[key] = build(name, tmp_path_factory.mktemp("i"), key[1])
        return built[key]

    return get


@functools.lru_cache(maxsize=1)
def reference(image, *options):
    """What `collect` makes of an image, and its inventory. The scripts follow each other, so it is made once."""
    return scripts.collect("python", image, *options), scripts.inventory("python", image, *options)


def rows(collection, keys):
    return sorted(tuple(row.get(key, "") for key in keys) for row in collection.listed)


def gaps(collection):
    return [{**gap, "why": gap["why"].lower()} for gap in collection.summary["gaps"]]


def guests(collection):
    return sorted(collection.summary["guests"], key=lambda guest: guest["root"])


def gap_lines(collection):
    return [line.lower() for line in collection.err.splitlines() if line.startswith("gap: ")]


def zones(zone, image):
    """For an image that only names its zone, the reference adds the rules from this machine. A script need not."""
    has_rules = any(path.is_file() and not path.is_symlink() for path in image.glob("etc/localtime"))
    return [zone] if not zone or has_rules or (image / "usr/share/zoneinfo").exists() else [zone, {**zone, "tzif": ""}]


@pytest.mark.parametrize("name,options", CASES)
def test_it_collects_what_the_reference_does(collector, name, options, image_of, tmp_path, monkeypatch):
    image = image_of(name, collector)
    options = [word.format(image=image) for word in options.split()]
    monkeypatch.chdir(tmp_path)
    want, wanted_inventory = reference(image, *options)
    got = scripts.collect(collector, image, *options)
    keys = ROW if collector == "pwsh" else UNIX_ROW
    assert want.summary["counts"]["collected"] or name in PACKED
    assert got.statuses == want.statuses
    assert rows(got, keys) == rows(want, keys)
    assert {tuple(row) for row in got.listed} == {tuple(row) for row in want.listed}
    assert {key: got.summary[key] for key in SUMMARY} == {key: want.summary[key] for key in SUMMARY}
    assert gaps(got) == gaps(want)
    assert guests(got) == guests(want)
    assert len(gap_lines(got)) == len(gap_lines(want))
    assert got.summary["timezone"] in zones(want.summary["timezone"], image)
    assert sorted(got.summary["projects"]) == sorted(want.summary["projects"])
    assert support.run("verify", got.archive).code == 0
    assert scripts.inventory(collector, image, *options) == wanted_inventory
    assert list(tmp_path.iterdir()) == []  # nothing from the image was run


def test_gaps_are_told_even_when_quiet(collector, image_of):
    image = image_of("crowded", collector)
    want, got = (scripts.collect(one, image, "-q") for one in ("python", collector))
    assert {gap["kind"] for gap in got.summary["gaps"]} == {"disk", "guest", "restore_points", "volume"}
    assert gap_lines(got) == gap_lines(want)
    assert [gap["size"] for gap in got.summary["gaps"] if gap["path"].endswith("/pg/_data")] == [3]
    assert gap_lines(scripts.run(collector, "-r", image, "--inventory", "-q")) == gap_lines(
        scripts.run("python", "-r", image, "--inventory", "-q")
    )


def test_what_it_leaves_in_a_volume_is_a_gap(collector, tmp_path):
    data = "var/lib/docker/volumes/work/_data"
    files = {f"{data}/.claude/history.jsonl": "", f"{data}/old/renamed.jsonl": crowded.CLAUDE}
    done = scripts.collect(collector, collecting.image(tmp_path, files))
    assert done.statuses == {f"/{data}/.claude/history.jsonl": "collected"}
    assert [(gap["kind"], gap["path"]) for gap in done.summary["gaps"]] == [("volume", "/" + data)]


def test_each_source_names_its_project(collector, tmp_path):
    files, expected = {}, {}
    for number, (path, content) in enumerate(project_sources.SOURCES.items()):
        text = content if isinstance(content, str) else json.dumps(content)
        files[f"home/u{number}/{path}"] = text.replace(project_sources.APP, f"/srv/p{number}")
        files[f"srv/p{number}/AGENTS.md"] = ""
        expected[f"/srv/p{number}"] = f"u{number}"
    done = scripts.collect(collector, collecting.image(tmp_path, files))
    assert {row["home"]: row["user"] for row in done.listed if row["agent"] == "project"} == expected


@pytest.mark.parametrize("is_windows", [False, True])
def test_an_image_mounted_with_case_is_read_as_its_host_read_it(collector, is_windows, tmp_path):
    files = {
        "Users/al/.Codex/AUTH.json": "{}",
        "Users/al/appdata/Local/crush/projects.json": [{"path": "/Users/al/app"}, {"path": "/work"}],
        **dict.fromkeys(["Users/al/app/claude.md", "work/claude.md", "home/bob/.Codex/auth.json"], ""),
    }
    image = collecting.image(tmp_path, {**files, "Windows" if is_windows else "System": None})
    expected = {"/" + name for name in files if is_windows or name.startswith("Users/")}
    for done in (scripts.collect(one, image) for one in ("python", collector)):
        assert done.statuses == dict.fromkeys(expected, "collected")
        assert done.rows["/Users/al/.Codex/AUTH.json"]["secret"] is True
    assert scripts.inventory(collector, image) == scripts.inventory("python", image)


def test_its_catalog_and_version_are_current(collector):
    assert scripts.run(collector, "--list") == (0, (support.ROOT / "catalog.txt").read_text(encoding="ascii"), "")
    assert scripts.run(collector, "--version") == scripts.run("python", "--version")
    script = scripts.PS1 if collector == "pwsh" else scripts.SH
    refresh = [sys.executable, "-B", str(script.with_name("refresh.py")), "--check", "--only", script.name]
    assert subprocess.call(refresh) == 0
