"""What differs on Windows: long paths, shared files, placeholders, owners, pipes and encodings."""

import os
import subprocess
import sys
import tarfile
import types

import pytest
from doubleagent.core import real_files, windows
from doubleagent.core.fs.root import Root
from fixtures import claude_code, opencode

import support

windows_only = pytest.mark.skipif(os.name != "nt", reason="needs Windows")
DEEP = "/".join(["a-folder-with-a-long-name"] * 12)


@pytest.fixture
def archive(tmp_path):
    """A database and a transcript, with paths of over 260 characters, and a link."""
    opencode.build(tmp_path / "image")
    transcript = claude_code.transcript(tmp_path / "image", [claude_code.prompt("hello")])
    with tarfile.open(str(tmp_path / "host.tar"), "w") as tar:
        tar.add(str(tmp_path / "image"), DEEP)
        tar.add(str(transcript), f"{DEEP}/home/alice/.claude/projects/{DEEP}/notes.txt")
        link = tarfile.TarInfo(f"{DEEP}/etc/localtime")
        link.type, link.linkname = tarfile.SYMTYPE, "/usr/share/zoneinfo/UTC"
        tar.addfile(link)
    return tmp_path / "host.tar"


@pytest.mark.parametrize("work", ["the temp folder", "extended", "long"])
def test_long_paths_are_read_and_leave_nothing_behind(tmp_path, temp_root, archive, work):
    folder = {"the temp folder": temp_root, "extended": windows.extended(str(temp_root)), "long": temp_root / DEEP}[
        work
    ]
    options = () if work == "the temp folder" else ("--work-dir", folder)
    out = tmp_path / DEEP
    done = support.run("report", archive, "-o", out, "--format", "sqlite", "--recover", "--jobs", "2", *options)
    assert (done.code, done.err, "problem:" in done.out) == (0, "", False)
    rows = support.read_jsonl(windows.extended(str(out / "timeline.jsonl")))
    assert {row["agent"] for row in rows} == {"claude-code", "opencode"}
    assert os.listdir(windows.extended(str(folder))) == []


@windows_only
@pytest.mark.parametrize(
    "given, extended, plain",
    [
        ("C:/a/b/../c", r"\\?\C:\a\c", r"C:\a\c"),
        (r"\\?\C:\a", r"\\?\C:\a", r"C:\a"),
        (r"\\.\C:\a", r"\\?\C:\a", r"C:\a"),
        (r"\\server\share\a", r"\\?\UNC\server\share\a", r"\\server\share\a"),
        ("//server/share/a", r"\\?\UNC\server\share\a", r"\\server\share\a"),
        (r"\\?\UNC\server\share\a", r"\\?\UNC\server\share\a", r"\\server\share\a"),
        (r"\\?\GLOBALROOT\Device\Copy1\a", r"\\?\GLOBALROOT\Device\Copy1\a", r"\\?\GLOBALROOT\Device\Copy1\a"),
    ],
)
def test_each_spelling_of_a_path(given, extended, plain):
    assert (windows.extended(given), windows.plain(extended)) == (extended, plain)


def test_an_agent_can_rename_and_delete_a_file_that_is_being_read(tmp_path):
    path = support.write(tmp_path / "\u4f1a\u8bdd.jsonl", b"a\r\n\x1ab")
    with real_files.open_evidence(str(path)) as file:
        path.rename(tmp_path / "old")
        (tmp_path / "old").unlink()
        assert file.read() == b"a\r\n\x1ab"


@pytest.mark.parametrize(
    "fields, is_refused",
    [
        ({"st_file_attributes": 0x400020}, True),  # OneDrive, as a program that knows nothing of it sees it
        ({"st_file_attributes": 0x1420, "st_reparse_tag": 0x9000001A}, True),
        ({"st_flags": 0x40000000}, True),  # iCloud
        ({"st_file_attributes": 0x420, "st_reparse_tag": 0x9000001A}, False),  # already downloaded
        ({"st_file_attributes": 0x40020}, False),  # without a reparse point, this bit means extended attributes
        ({"st_file_attributes": None, "st_flags": None}, False),
    ],
)
def test_a_cloud_placeholder_is_not_opened(tmp_path, monkeypatch, fields, is_refused):
    path = str(support.write(tmp_path / "file", "text"))
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", "win32" if os.name == "nt" else "darwin")
        patch.setattr(os, "lstat", lambda _: types.SimpleNamespace(st_mode=0o100644, **fields))
        try:
            real_files.open_evidence(path).close()
            why = ""
        except OSError as error:
            why = real_files.reason(error)
    assert why == (real_files.IN_THE_CLOUD if is_refused else "")


@windows_only
def test_the_files_of_a_linux_image_are_not_all_roots(tmp_path):
    support.write(tmp_path / "etc/passwd", "root:x:0:0::/root:/bin/sh\n")
    root = Root(str(tmp_path))
    assert root.owner(root.local("/etc/passwd")) == ""


def test_a_reader_that_stops_early_causes_no_error():
    process = subprocess.Popen([sys.executable, support.TOOL, "catalog"], stdout=-1, stderr=-1)
    process.stdout.close()
    assert (process.stderr.read(), process.wait()) == (b"", 0)


def test_redirected_output_keeps_the_letters_of_a_name(tmp_path):
    with tarfile.open(str(tmp_path / "host.tar"), "w", format=tarfile.PAX_FORMAT) as tar:
        tar.add(str(support.EXAMPLE / "home/alice"), "home/\u738b\u4f1f")
    environment = {**os.environ, "LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    assert "/home/\u738b\u4f1f" in support.spawn("detect", tmp_path / "host.tar", env=environment).out
