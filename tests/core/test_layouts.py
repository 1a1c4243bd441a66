"""Other collectors' output, and images that lie a folder down."""

import json

import pytest
from input_kit import HISTORY, PASSWD, contents, detect, files_of, homes_of, make, make_tree, names_project, said

import support

WINDOWS_HISTORY = "C:\\Users\\al\\.claude\\history.jsonl"
NOON = 1782907200  # 2026-07-01 12:00


@pytest.fixture(params=["directory", "tar", "zip"])
def build(request, tmp_path):
    return lambda files: make(request.param, tmp_path, files)


@pytest.mark.parametrize("wrapper", ["image/", "case/mnt/p2/", "root/"])
def test_an_image_in_a_folder(build, wrapper):
    files = {HISTORY: names_project("/srv/app"), "srv/app/CLAUDE.md": "", "etc/passwd": PASSWD, "etc/hostname": "web01"}
    found = detect(build({wrapper + name: content for name, content in files.items()}))
    assert found["host"] == "web01"
    assert files_of(found) == [("alice", "claude-code", "/" + HISTORY), ("alice", "claude-code", "/srv/app/CLAUDE.md")]
    assert said(found["notes"], f"read {wrapper[:-1]} as a system's root")


def test_a_part_of_a_root_is_no_wrapper(build):
    assert homes_of(detect(build({"srv/" + HISTORY: ""}))) == [("alice", "/srv/home/alice")]


def test_two_hosts_in_one_input_lend_each_other_nothing(build):
    files = {f"{host}/{name}": host for host in ("a", "b") for name in ("etc/hostname", "srv/app/CLAUDE.md")}
    found = detect(build({**files, "a/" + HISTORY: names_project("/srv/app")}))
    assert (found["host"], [(user, path) for user, _, path in files_of(found)]) == (
        "",
        [("alice", "/a/" + HISTORY), ("alice", "/a/srv/app/CLAUDE.md"), ("", "/b/srv/app/CLAUDE.md")],
    )
    assert said(found["notes"], "WARNING the input holds 2 systems")


def test_the_folder_of_homes_as_the_input(tmp_path):
    make_tree(
        tmp_path, {HISTORY: names_project("/home/bob/app"), "home/bob/app/CLAUDE.md": "", "home/bob/.codex/a": ""}
    )
    found = detect(tmp_path / "home")
    assert homes_of(found) == [("alice", "/home/alice"), ("bob", "/home/bob")]
    assert files_of(found)[2] == ("alice", "claude-code", "/home/bob/app/CLAUDE.md")


@pytest.mark.parametrize("mount, host, zone", [("/", "web01", "UTC"), ("/mnt/image", "", None)])
def test_uac(build, mount, host, zone):
    files = {
        "[root]/" + HISTORY: "",
        "uac.log": f"2026-10-01 INF Hostname: unknown\n2026-10-01 INF Mount point: {mount}\n",
        "live_response/network/hostname.txt": "web01\n",
        "live_response/system/timedatectl_status.txt": "   Time zone: UTC (UTC, +0000)\n",
    }
    read, evidence = contents(build(files))
    assert (list(read), evidence.host, evidence.zone and evidence.zone.name) == (["/" + HISTORY], host, zone)


@pytest.mark.parametrize("source, host", [("C:", "WS-01"), ("E:", "")])
def test_kape(build, source, host):
    files = {
        "out/C/Users/al/.claude/history.jsonl": names_project("D:\\Work\\app") + names_project("F:\\app"),
        "out/C/app/CLAUDE.md": "",
        "out/D/work/app/CLAUDE.md": "",
        "out/2026_ConsoleLog.txt": f"Command line: --tsource {source}\r\nSystem info: Machine name: WS-01, 64-bit",
        "notes/carol/.codex/a": "",
    }
    found = detect(build(files))
    assert found["host"] == host
    assert [(user, path) for user, _, path in files_of(found)] == [
        ("carol", "/notes/carol/.codex/a"),
        ("al", WINDOWS_HISTORY),
        ("", "C:\\app\\CLAUDE.md"),
        ("al", "D:\\work\\app\\CLAUDE.md"),
    ]


def test_velociraptor_from_windows(build):
    files = {
        "uploads/auto/C%3A/Users/al/%2Eclaude/history.jsonl": "first",
        "uploads/auto/C%3A/Users/al/%2Eclaude/100%25 %2F%2E%2E": "odd",
        "uploads/ntfs/%5C%5C.%5CC%3A/Users/al/.claude/history.jsonl": "again",
        "uploads/ntfs/%5C%5C.%5CC%3A/Users/al/.claude/locked": "locked",
        "client_info.json": json.dumps({"Hostname": "WS-01", "LocalTZOffset": -12600}),
    }
    read, evidence = contents(build(files))
    assert (read[WINDOWS_HISTORY], sorted(read.values())) == (b"first", [b"again", b"first", b"locked", b"odd"])
    homes = [("al", "C:\\Users\\al"), ("al", "C:\\Users\\al (copy 2)")]
    assert [(base.user, base.path) for base in evidence.bases] == homes
    assert said(evidence.notes, "collected again with other contents", "(copy 2)")
    assert (evidence.host, evidence.zone.to_utc(NOON) - NOON) == ("WS-01", 12600)
    assert said(evidence.notes, "time zone -03:30", "only the offset on the day of collection")


def test_a_file_that_grew_between_two_accessors_gives_each_event_once(build):
    lines = [json.dumps({"display": text, "timestamp": 1.7e12 + at}) + "\n" for at, text in enumerate("ab")]
    files = {
        "uploads/auto/C%3A/Users/al/.claude/history.jsonl": lines[0],
        "uploads/ntfs/%5C%5C.%5CC%3A/Users/al/.claude/history.jsonl": "".join(lines),
    }
    assert support.Timeline(build(files)).pick("text") == [("a",), ("b",)]


def test_velociraptor_from_linux(build):
    found = detect(build({"uploads/auto/home/a%20b/.codex/x%3Ay": "", "uploads/auto/etc/hostname": "web01"}))
    assert (found["host"], files_of(found)) == ("web01", [("a b", "codex-cli", "/home/a b/.codex/x:y")])


def test_percent_signs_elsewhere_are_just_that(build):
    assert files_of(detect(build({"home/a%20b/.codex/a": ""}))) == [("a%20b", "codex-cli", "/home/a%20b/.codex/a")]
