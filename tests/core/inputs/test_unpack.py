"""Archives as inputs: what is unpacked, where, and what is said of the rest."""

import hashlib
import os
import tarfile
import zipfile
from pathlib import Path

import pytest
from doubleagent.core.archive import archive_reader, checksum_file
from doubleagent.core.fs import unpacked
from doubleagent.core.windows import plain
from input_kit import (
    FOLDER,
    HISTORY,
    MTIME,
    PASSWD,
    HardLink,
    Link,
    Owned,
    collection,
    contents,
    detect,
    files_of,
    make_tar,
    names_project,
    opened,
    paths_of,
    projects_of,
    row,
    said,
    tar_bytes,
    zip_bytes,
)

import support

CLAUDE = "home/alice/.claude/"


def on_disk(top):
    return [Path(folder, name) for folder, _, names in os.walk(str(top)) for name in names]


@pytest.fixture
def passes(monkeypatch):
    calls, members = [], archive_reader.members
    monkeypatch.setattr(archive_reader, "members", lambda *args: calls.append(args) or members(*args))
    return calls


@pytest.mark.parametrize("name, pack", [("a.zip", tar_bytes), ("a.tar.gz", zip_bytes), ("a", zip_bytes)])
def test_the_name_of_an_archive_does_not_matter(tmp_path, name, pack):
    found = detect(support.write(tmp_path / name, pack({"./" + HISTORY: "{}"})))
    assert (found["kind"], paths_of(found)) == ("loose", ["/" + HISTORY])


def test_unpacks_into_the_work_directory_and_leaves_nothing(tmp_path, temp_root):
    path = make_tar(tmp_path, {HISTORY: "{}"})
    for options, folder in (({}, temp_root), ({"work_dir": str(tmp_path / "work")}, tmp_path / "work")):
        with opened(path, **options) as evidence:
            assert folder in Path(plain(evidence.files[0].local)).parents
            assert evidence.files[0].mtime == MTIME
        assert list(folder.iterdir()) == []


def test_nothing_is_left_after_a_failure_or_an_interrupt(tmp_path, temp_root, monkeypatch):
    data = tar_bytes({HISTORY: "{}", CLAUDE + "b": "x" * 5000})
    assert support.run("detect", support.write(tmp_path / "cut", data[:3000])).code == 2
    assert list(temp_root.iterdir()) == []

    def interrupt(*_):
        assert on_disk(temp_root)
        raise KeyboardInterrupt

    monkeypatch.setattr(os, "utime", interrupt)
    assert support.run("detect", support.write(tmp_path / "whole", data)).code == 130
    assert list(temp_root.iterdir()) == []


def test_links_and_devices_are_never_made(tmp_path, temp_root):
    device = tarfile.TarInfo(CLAUDE + "device")
    device.type = tarfile.CHRTYPE
    files = {HISTORY: "{}", CLAUDE + "link": Link("/etc"), CLAUDE + "hard": HardLink(HISTORY), "x": device}
    with opened(make_tar(tmp_path, files)) as evidence:
        assert [path.name for path in on_disk(temp_root)] == ["history.jsonl"]
        assert said(evidence.notes, "hard is a hard link to " + HISTORY)


def test_no_member_is_written_outside(tmp_path):
    outside = tmp_path / "outside"
    outside.mkdir()
    bad = [f"{outside}/a", f"../../../../../../../..{outside}/.claude/b", "C:/Users/eve/.claude/c"]
    files = [*((name, "x") for name in bad), (CLAUDE + "l", Link(str(outside))), (CLAUDE + "l/d", "x")]
    found = detect(make_tar(tmp_path, files))
    assert list(outside.iterdir()) == []
    assert paths_of(found) == ["/" + CLAUDE + "l/d"]
    assert [problem.partition(": skipped")[0] for problem in found["problems"]] == bad


def test_only_what_is_wanted_is_unpacked_in_one_pass(tmp_path, temp_root, passes):
    junk = {
        f"{top}/f{n}": "junk" for top in ("usr/lib", "home/alice/Videos", "srv/app/.git/objects") for n in range(30)
    }
    wanted = {HISTORY: names_project("/srv/empty"), "a/b/c/d/e/.codex/history.jsonl": "", "srv/app/CLAUDE.md": ""}
    with opened(make_tar(tmp_path, {**junk, **wanted, "srv/empty/src/main.c": "junk"})) as evidence:
        assert len(on_disk(temp_root)) == len(evidence.files) == 3
    assert [project["path"] for project in evidence.projects] == ["/srv/app", "/srv/empty"]
    assert len(passes) == 1


def test_a_moved_home_is_fetched_in_another_pass(tmp_path):
    files = {
        "data/cc/projects/p/s.jsonl": "moved",
        "data/other/big": "junk",
        "home/alice/.bashrc": ". /home/alice/conf/env.sh\n",
        "home/alice/conf/env.sh": "export CLAUDE_CONFIG_DIR=/data/cc\n",
    }
    read, evidence = contents(make_tar(tmp_path, files))
    assert read == {"/data/cc/projects/p/s.jsonl": b"moved"}
    assert [(file.base.user, file.relative) for file in evidence.files] == [("alice", ".claude/projects/p/s.jsonl")]


def test_a_hard_link_gets_its_content_wherever_that_is_stored(tmp_path):
    bob = "home/bob/.claude/history.jsonl"
    files = [("backup/blob", "kept"), (HISTORY, HardLink("backup/blob")), (bob, HardLink("./backup/blob"))]
    files += [(CLAUDE + "a.tmp", "beside"), (CLAUDE + "a.jsonl", HardLink(CLAUDE + "a.tmp"))]
    read, evidence = contents(make_tar(tmp_path, files))
    assert read["/" + HISTORY] == read["/" + bob] == b"kept"
    assert read["/" + CLAUDE + "a.jsonl"] == b"beside"
    assert evidence.problem_lines() == []


@pytest.mark.parametrize("target", ["gone", "/etc/passwd"])
def test_a_hard_link_without_content_is_reported(tmp_path, target):
    read, evidence = contents(make_tar(tmp_path, {HISTORY: HardLink(target)}))
    assert (read, [file.path for file in evidence.withheld]) == ({}, ["/" + HISTORY])
    assert said(evidence.problem_lines(), HISTORY, "hard link to " + target)


def test_a_collections_hard_links_are_all_read(tmp_path):
    first, second = "/" + CLAUDE + "a.jsonl", "/" + CLAUDE + "b.jsonl"
    stored = {"fs" + first: "same", "fs" + second: HardLink("fs" + first)}
    read, _ = contents(make_tar(tmp_path, collection([row(first), row(second)], stored)))
    assert read == {first: b"same", second: b"same"}


def test_duplicates(tmp_path):
    files = [(HISTORY, "one\n"), (HISTORY, "one\ntwo\n"), (CLAUDE + "b", "old"), (CLAUDE + "b", "new")]
    read, evidence = contents(make_tar(tmp_path, files))
    assert read == {"/" + HISTORY: b"one\ntwo\n", "/" + CLAUDE + "b": b"new"}
    assert evidence.problem_lines() == [CLAUDE + "b: the archive holds differing copies of it; only the last is read"]


@pytest.mark.parametrize("order", [1, -1])
def test_a_file_and_a_directory_of_one_name_are_both_kept(tmp_path, order):
    files = [(HISTORY, "file"), (HISTORY + "/inner", "inner")][::order]
    assert contents(make_tar(tmp_path, files))[0] == {"/" + HISTORY: b"file", "/" + HISTORY + "/inner": b"inner"}


def test_a_link_cannot_hide_a_file(tmp_path):
    read, evidence = contents(make_tar(tmp_path, [(HISTORY, "file"), (HISTORY, Link("/dev/null"))]))
    assert read == {"/" + HISTORY: b"file"}
    assert said(evidence.problem_lines(), "link of this name")


# Past the longest path of each system. Wine takes minutes over thousands of levels.
DEEP = ("d" * 130 + "/") * 260 if support.WINDOWS else "d/" * 2600
AWKWARD = ["n" * 400 + ".jsonl", "é" * 200 + "/x", DEEP + "deep", "caf\udce9", "~stored-1", "a:b", "nul", "x."]


def test_names_that_a_disk_cannot_hold(tmp_path, temp_root):
    files = {CLAUDE + name: str(index) for index, name in enumerate(AWKWARD)}
    read, evidence = contents(make_tar(tmp_path, files))
    assert read == {"/" + name: content.encode() for name, content in files.items()}
    assert (evidence.problem_lines(), list(temp_root.iterdir())) == ([], [])


def test_names_that_differ_only_in_case_on_a_disk_that_ignores_it(tmp_path, monkeypatch):
    make = unpacked._make

    def make_ignoring_case(local, is_directory):
        if os.path.basename(local).lower() in map(str.lower, os.listdir(os.path.dirname(local))):
            raise FileExistsError
        return make(local, is_directory)

    monkeypatch.setattr(unpacked, "_make", make_ignoring_case)
    files = {HISTORY: "1", CLAUDE + "History.jsonl": "2", "home/Alice/.claude/history.jsonl": "3"}
    read, evidence = contents(make_tar(tmp_path, files))
    assert read == {"/" + name: content.encode() for name, content in files.items()}
    assert [file.base.user for file in evidence.files] == ["Alice", "alice", "alice"]


def test_owners_come_from_the_archive_and_its_own_passwd(tmp_path):
    files = {"srv/a/.git": FOLDER, "srv/a/.aider.input.history": Owned("", 1501), "srv/b/CLAUDE.md": Owned("", 7)}
    assert projects_of(detect(make_tar(tmp_path, {**files, "etc/passwd": PASSWD}))) == [
        ("/srv/a", ["bob"]),
        ("/srv/b", []),
    ]
    assert projects_of(detect(make_tar(tmp_path, files))) == [("/srv/a", []), ("/srv/b", [])]


def test_runs_of_zeros_are_kept(tmp_path):
    content = (b"a" + bytes(8 << 20)) * 2
    assert contents(make_tar(tmp_path, {HISTORY: content}))[0] == {"/" + HISTORY: content}


@pytest.mark.posix("files with holes")
def test_runs_of_zeros_take_no_disk(tmp_path):
    with opened(make_tar(tmp_path, {HISTORY: b"a" + bytes(8 << 20)})) as evidence:
        assert os.stat(evidence.files[0].local).st_blocks * 512 < 1 << 20


def test_what_macos_adds_is_no_evidence(tmp_path):
    fork = b"\x00\x05\x16\x07 and so on"
    files = {
        HISTORY: "{}",
        CLAUDE + "._history.jsonl": fork,
        "__MACOSX/" + CLAUDE + "._x": fork,
        CLAUDE + "._own": "{}",
    }
    found = detect(support.write(tmp_path / "a.zip", zip_bytes(files)))
    assert (len(found["homes"]), paths_of(found)) == (1, ["/" + CLAUDE + "._own", "/" + HISTORY])


def test_an_encrypted_member_is_a_problem_and_withheld(tmp_path):
    data = bytearray(zip_bytes({HISTORY: "secret", CLAUDE + "b": "plain"}))
    data[data.index(b"PK\x01\x02") + 8] |= 1
    read, evidence = contents(support.write(tmp_path / "a.zip", bytes(data)))
    assert (list(read), [file.path for file in evidence.withheld]) == (["/" + CLAUDE + "b"], ["/" + HISTORY])
    assert said(evidence.problem_lines(), HISTORY, "encrypted")


def test_an_archive_in_an_archive_does_not_pass_for_a_clean_host(tmp_path):
    found = detect(support.write(tmp_path / "a.zip", zip_bytes({"got/host.tar.gz": tar_bytes({HISTORY: "{}"}, "gz")})))
    assert [(gap["kind"], gap["path"]) for gap in found["gaps"]] == [("archive", "a.zip!/got/host.tar.gz")]


@pytest.mark.parametrize("pack", [tar_bytes, lambda files: zip_bytes(files, zipfile.ZIP_STORED)])
def test_salvage_keeps_and_reports_a_partial_member(tmp_path, pack):
    data = pack({CLAUDE + "a": "whole", HISTORY: "line\n" * 1000})
    path = support.write(tmp_path / "cut", data[: data.index(b"line\n") + 500])
    result = support.run("detect", path)
    assert (result.code, result.out) == (2, "")
    assert result.err.startswith(f"error: {path}: cannot extract: ") and result.err.count("\n") == 1
    read, evidence = contents(path, salvage=True)
    assert read == {"/" + CLAUDE + "a": b"whole", "/" + HISTORY: b"line\n" * 100}
    assert said(evidence.problem_lines(), HISTORY, "500 bytes are kept")
    assert said(evidence.problem_lines(), str(path), "members may be missing")


def test_salvage_of_a_collection_that_has_lost_its_manifest(tmp_path):
    files = collection([row("/" + HISTORY, user="a.smith"), row("/" + CLAUDE + "lost")])
    data = tar_bytes(files)
    path = support.write(tmp_path / "ws7.tar.gz", data[:1024])
    assert files_of(detect(path, salvage=True)) == [("alice", "claude-code", "/" + HISTORY)]
    for name in ("manifest.jsonl", "collection.json"):
        support.write(tmp_path / f"ws7.{name}", files[name])
    found = detect(path, salvage=True)
    assert (found["host"], files_of(found)) == ("ws7", [("a.smith", "claude-code", "/" + HISTORY)])
    assert f"/{CLAUDE}lost: missing from the collection" in found["problems"]


SIDECARS = [
    "{digest}  evidence.tar.gz\n",
    "{digest} *C:\\cases\\evidence.tar.gz\r\n",
    "{digest}  its-name-before-a-rename.tgz",
    "\n\n{upper}\r\n\r\n",
    "SHA256 (evidence.tar.gz) = {digest}\n",
    "SHA2-256(evidence.tar.gz)= {digest}\n",
    "SHA256 hash of evidence.tar.gz:\r\n{digest}\r\nCertUtil: -hashfile command completed successfully.\r\n",
    "SHA256 hash of file evidence.tar.gz:\r\n{spaced}\r\nCertUtil: -hashfile command completed successfully.\r\n",
    "\r\nAlgorithm  Hash  Path\r\n---------  ----  ----\r\nSHA256  {upper}  C:\\cas...\r\n",
    "Algorithm : SHA256\r\nHash      : {upper}\r\nPath      : C:\\evidence.tar.gz\r\n",
    "{other}  old-evidence.tar.gz\n{digest}  evidence.tar.gz\n",
]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le"])
@pytest.mark.parametrize("form", SIDECARS)
def test_sidecars_as_people_save_them(tmp_path, form, encoding):
    path = make_tar(tmp_path, {HISTORY: "{}"})
    digest = hashlib.sha256(path.read_bytes()).hexdigest()
    spaced = " ".join(digest[at : at + 2] for at in range(0, 64, 2))
    text = form.format(digest=digest, upper=digest.upper(), spaced=spaced, other="0" * 64)
    support.write(f"{path}.sha256", text.encode(encoding))
    assert checksum_file.check(str(path)) == (True, f"archive sha256 verified: matches {path}.sha256")


@pytest.mark.parametrize(
    "text, start",
    [
        ("0" * 64, "WARNING archive sha256 mismatch: {}.sha256 has 0000"),
        ("0" * 63 + "...", "WARNING archive sha256 not checked: {}.sha256: it holds no whole SHA-256 digest"),
        ("0" * 64 + " a\n" + "1" * 64 + " b", "WARNING archive sha256 not checked: {}.sha256: it holds several"),
    ],
)
def test_a_failed_check_is_only_a_note(tmp_path, text, start):
    path = make_tar(tmp_path, {HISTORY: "{}"})
    support.write(f"{path}.sha256", text)
    found = detect(path)
    assert found["notes"][0].startswith(start.format(path))
    assert (paths_of(found), found["problems"]) == (["/" + HISTORY], [])
