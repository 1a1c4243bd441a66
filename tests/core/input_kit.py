"""Making trees, archives and collections for the tests of inputs."""

import io
import json
import os
import tarfile
import zipfile
from collections import namedtuple
from pathlib import Path

from doubleagent.core.inputs import opening
from doubleagent.core.inputs.evidence import ReadOptions

import doubleagent
import support

Link = namedtuple("Link", "target")
HardLink = namedtuple("HardLink", "target")
Owned = namedtuple("Owned", "content uid")
FOLDER = object()
MTIME = 1790000000
HISTORY = "home/alice/.claude/history.jsonl"
PASSWD = "root:x:0:0::/root:/bin/sh\nalice:x:1500:1500::/home/alice:/bin/sh\nbob:x:1501:1501::/home/bob:/bin/sh\n"


def names_project(path):
    """A line of Claude Code's history that names a project."""
    return json.dumps({"display": "hello", "timestamp": 1790000000000, "project": path}) + "\n"


def pairs(files):
    return files.items() if isinstance(files, dict) else files


def as_bytes(content):
    return content if isinstance(content, bytes) else content.encode("utf-8")


def make_tree(top, files):
    Path(top).mkdir(parents=True, exist_ok=True)
    for name, content in pairs(files):
        path = Path(top, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        if content is FOLDER:
            path.mkdir(exist_ok=True)
        elif isinstance(content, Link):
            support.need_posix("a symbolic link on disk")
            path.symlink_to(content.target)
        else:
            support.write(path, content, MTIME)
    return Path(top)


def tar_bytes(files, compression="", tar_format=tarfile.GNU_FORMAT):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:" + compression, format=tar_format, encoding="utf-8") as tar:
        for name, content in pairs(files):
            info, data = tarfile.TarInfo(name), b""
            info.mtime = MTIME
            if isinstance(content, Owned):
                content, info.uid = content
            if content is FOLDER:
                info.type = tarfile.DIRTYPE
            elif isinstance(content, (Link, HardLink)):
                info.type = tarfile.SYMTYPE if isinstance(content, Link) else tarfile.LNKTYPE
                info.linkname = content.target
            elif isinstance(content, tarfile.TarInfo):
                info = content
            else:
                data = as_bytes(content)
            info.size = len(data)
            tar.addfile(info, io.BytesIO(data))
    return buffer.getvalue()


class _Pipe(io.BytesIO):
    """Cannot go back, so a zip written to it states each member's sizes after its data."""

    def seek(self, *_):
        raise OSError


def zip_bytes(files, method=zipfile.ZIP_DEFLATED, streamed=False):
    buffer = _Pipe() if streamed else io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in pairs(files):
            info = zipfile.ZipInfo(name + "/" * (content is FOLDER), (2026, 9, 21, 14, 13, 20))
            info.compress_type, info.create_system = method, 3 if isinstance(content, Link) else 0
            if isinstance(content, Link):
                info.external_attr, content = 0o120777 << 16, content.target
            archive.writestr(info, b"" if content is FOLDER else as_bytes(content))
    return buffer.getvalue()


def make_tar(folder, files, compression="gz"):
    return support.write(
        Path(folder, "evidence.tar" + (compression and "." + compression)), tar_bytes(files, compression)
    )


def make(kind, folder, files):
    """The same files as a directory, a tar or a zip."""
    if kind == "directory":
        return make_tree(Path(folder, "evidence"), files)
    return make_tar(folder, files) if kind == "tar" else support.write(Path(folder, "evidence.zip"), zip_bytes(files))


def row(path, home="/home/alice", agent="claude-code", **more):
    fields = {"user": "alice", "home": home, "agent": agent, "path": path, "archive_path": "fs" + path}
    return {**fields, "type": "file", "size": 2, "mtime": MTIME, "status": "collected", **more}


def collection(rows, stored=None, **summary):
    """The files of a collection. Each collected row gets one, unless `stored` gives them all."""
    if stored is None:
        stored = {r["archive_path"]: "{}" for r in rows if r["status"] == "collected"}
    manifest = "".join(json.dumps(r) + "\n" for r in rows)
    return {**stored, "collection.json": json.dumps({"hostname": "ws7", **summary}), "manifest.jsonl": manifest}


def detect(path, **options):
    return doubleagent.detect(path, files=True, **options)


def files_of(found):
    return [(file["user"], file["agent"], file["path"]) for file in found["files"]]


def paths_of(found):
    return [file["path"] for file in found["files"]]


def homes_of(found):
    return [(home["user"], home["home"]) for home in found["homes"]]


def projects_of(found):
    return [(project["path"], project["users"]) for project in found["projects"]]


def opened(path, **options):
    return opening.open_input(str(path), ReadOptions(**options))


def contents(path, **options):
    """The bytes of each attributed file by its path, and the evidence."""
    with opened(path, **options) as evidence:
        return {file.path: Path(file.local).read_bytes() for file in evidence.files}, evidence


def said(lines, *words):
    """Whether exactly one line holds all the words."""
    return sum(all(word in line for word in words) for line in lines) == 1


def snapshot(top):
    paths = [os.path.join(folder, name) for folder, folders, files in os.walk(str(top)) for name in folders + files]
    return {path: (os.lstat(path).st_mtime_ns, os.lstat(path).st_ctime_ns, os.lstat(path).st_size) for path in paths}
