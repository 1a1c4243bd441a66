"""A file system with no operating system behind it gives what the same files give in a folder."""

import errno
import io
import os
import sqlite3
import stat

import pytest
from doubleagent.core.collect import scope
from doubleagent.core.fs.file_system import FileSystem
from doubleagent.core.fs.mapped_root import TreeRoot
from doubleagent.core.fs.root import Root
from doubleagent.core.inputs import opening

import doubleagent
import support
from collecting import collect, history

MTIME = 1790000000
HISTORY = "home/ann/.claude/history.jsonl"
FILES = {
    "etc/hostname": b"ws7\n",
    "etc/passwd": b"ann:x:1500:1500::/home/ann:/bin/sh\n",
    HISTORY: history("/srv/app").encode(),
    "home/ann/.bashrc": b"export CODEX_HOME=/data/codex\n",
    "data/codex/history.jsonl": b'{"session_id": "s", "ts": 1790000001, "text": "moved"}\n',
    "srv/app/CLAUDE.md": b"notes",
    "srv/app/.git/HEAD": b"ref: refs/heads/main\n",
}


class Memory(FileSystem):
    """Bytes are a file, text is a link, and whatever lies above either is a directory."""

    stream = io.BytesIO

    def __init__(self, files, work_dir):
        super().__init__(str(work_dir))
        self.nodes, self.opened = {"/" + name: content for name, content in files.items()}, set()
        for local in list(self.nodes):
            while local != "/":
                local, name = self.split(local)
                self.nodes.setdefault(local, set()).add(name)

    def _node(self, local, kind=object):
        node = self.nodes.get(local.rstrip("/") or "/")
        if node is None or not isinstance(node, kind):
            code = errno.ENOENT if node is None else errno.ENOTDIR if kind is set else errno.EINVAL
            raise OSError(code, os.strerror(code), local)
        return node

    def listdir(self, local):
        return list(self._node(local, set))

    def lstat(self, local):
        node = self._node(local)
        mode = {bytes: stat.S_IFREG, str: stat.S_IFLNK, set: stat.S_IFDIR}[type(node)] | 0o640
        return os.stat_result((mode, 0, 0, 1, 1500, 1500, len(node), MTIME, MTIME, MTIME))

    def link_text(self, local):
        return self.nodes[local] if isinstance(self.nodes.get(local), str) else None

    def open(self, local, buffering=-1):
        self.opened.add(local)
        raw = self.stream(self._node(local, bytes))
        return io.BufferedReader(raw) if buffering else raw


@pytest.fixture
def mount(tmp_path, monkeypatch):
    """From this call on, any input is read as these files. Returns the file system and an input to name."""

    def mount_(files):
        (tmp_path / "work").mkdir()
        fs = Memory(files, tmp_path / "work")
        monkeypatch.setattr(opening, "_top_of", lambda path: TreeRoot("/", given=path, fs=fs))
        monkeypatch.setattr(scope, "_open_root", lambda path: Root("/", fs=fs))
        return fs, support.write(tmp_path / "disk.img")

    return mount_


@pytest.fixture
def folder(tmp_path):
    for name, content in FILES.items():
        support.write(tmp_path / "folder" / name, content, MTIME)
    return tmp_path / "folder"


def test_detect_finds_the_same_and_extracts_nothing(folder, mount, tmp_path):
    expected = doubleagent.detect(folder, files=True)
    fs, disk = mount(FILES)
    found = doubleagent.detect(disk, files=True)
    assert {**found, "input": ""} == {**expected, "input": ""}
    assert (found["host"], len(found["files"]), found["projects"][0]["head"]) == ("ws7", 4, "main")
    assert "/srv/app/CLAUDE.md" not in fs.opened and os.listdir(str(tmp_path / "work")) == []


def test_a_timeline_has_the_same_rows(folder, mount):
    expected = support.Timeline(folder)
    found = support.Timeline(mount(FILES)[1])
    assert (found.rows, found.sources, found.problems) == (expected.rows, expected.sources, [])
    assert found.one(text="moved")["user"] == found.one(text="hi")["user"] == "ann"


def test_a_collection_has_the_same_files(folder, mount):
    expected = collect(folder, "--deep")
    done = collect(mount(FILES)[1], "--deep")
    assert done.statuses == expected.statuses and done.members["fs/" + HISTORY] == FILES[HISTORY]
    assert done.pick("/data/codex/history.jsonl", "user", "uid", "mode", "mtime") == ("ann", 1500, "640", MTIME)


def test_a_database_and_a_link_lead_to_a_project(mount, tmp_path):
    database = sqlite3.connect(str(tmp_path / "db"))
    database.executescript("CREATE TABLE sessions(working_dir); INSERT INTO sessions VALUES ('/work');")
    database.close()
    files = {"home/ann/.local/share/goose/sessions/sessions.db": (tmp_path / "db").read_bytes()}
    found = doubleagent.detect(mount({**files, "work": "srv/app", "srv/app/main.c": b""})[1])
    assert [(project["path"], project["users"]) for project in found["projects"]] == [("/srv/app", ["ann"])]


def test_a_file_that_breaks_off_gives_its_start_and_a_problem(mount):
    class Breaking(io.BytesIO):
        def read(self, count=-1):
            if self.tell():
                raise OSError(errno.EIO, "Input/output error")
            return super().read(count)

    fs, disk = mount({HISTORY: FILES[HISTORY]})
    fs.stream = Breaking
    found = support.Timeline(disk)
    assert found.one(text="hi") and found.problems == [f"/{HISTORY}: input/output error"]
