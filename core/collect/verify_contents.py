"""What a packed or extracted collection really holds: the hash of every file, and its own records."""

import hashlib
import os
import stat
from typing import Dict, Iterable, List, NamedTuple, Optional

from ..archive import archive_reader, manifest
from ..errors import Fatal
from ..formats.text import chunks_of
from ..fs.os_files import OsFileSystem, to_text
from ..fs.root import Root
from ..limits import Limits
from ..outputs import create_private
from ..real_files import is_link, reason

MANIFEST, SUMMARY = manifest.NAME, manifest.SUMMARY
_APPLE_DOUBLE = b"\x00\x05\x16\x07"


class Stored(NamedTuple):
    kind: str  # file, symlink, other, attributes (what macOS adds to an archive) or unreadable
    value: str  # a file's SHA-256, a link's text, or why it cannot be read


class Contents:
    def __init__(self) -> None:
        self.stored: Dict[str, Stored] = {}
        self.records: Dict[str, str] = {}  # where each manifest and summary can be opened
        self.faults: List[str] = []

    def add(self, path: str, stored: Stored) -> None:
        if self.stored.setdefault(path, stored) != stored:
            self.faults.append(f"changed: {path}: it is in the archive twice, with different contents")

    def prefix(self) -> Optional[str]:
        """The folder that the collection is in, with its slash; None if there is no manifest."""
        folders = [path[: -len(MANIFEST)] for path in self.records if path.rpartition("/")[2] == MANIFEST]
        return min(folders, key=len, default=None)


def of_archive(path: str, limits: Limits, work: str) -> Contents:
    """Streams the archive once. Only its records are written to `work`."""
    contents = Contents()

    def damaged(why: str) -> None:
        contents.faults.append(f"damaged: {why}")

    for member in archive_reader.members(path, limits, salvage=damaged, odd=damaged):
        name = member.path
        if name is None:
            contents.faults.append(f"extra: {member.name}: its name leads out of the collection")
        elif member.kind == "file":
            contents.add(name, _read_member(member, name, contents, work))
        elif member.kind == "hardlink":
            lost = Stored("unreadable", f"a hard link to {member.link}, which is not in the archive")
            contents.add(name, contents.stored.get(archive_reader.safe_path(member.link) or "", lost))
        elif member.kind != "dir":
            contents.add(name, Stored(member.kind, member.link))
    return contents


def _read_member(member: archive_reader.Member, name: str, contents: Contents, work: str) -> Stored:
    try:
        if not _is_record(name) or name in contents.records:
            return _hashed(name, member.chunks())
        local = contents.records[name] = os.path.join(work, str(len(contents.records)))
        with create_private(local) as copy:
            copy.writelines(member.chunks())
        return _hashed_file(name, local)
    except (archive_reader.Damaged, archive_reader.Unsupported) as error:
        return Stored("unreadable", str(error))


def of_directory(path: str) -> Contents:
    root, contents = Root(path), Contents()
    try:
        root.listdir(root.top)
    except OSError as error:
        raise Fatal(f"{path}: {reason(error)}") from error
    pending = [(root.top, "")] if _holds_collection(root) else []
    while pending:
        local, name = pending.pop()
        try:
            status = root.lstat(local)
            if is_link(status):
                contents.add(name, Stored("symlink", root.link_text(local) or ""))
            elif stat.S_ISDIR(status.st_mode):
                inside = name + "/" if name else ""
                pending += [(root.child(local, child), inside + to_text(child)) for child in root.listdir(local)]
            elif not stat.S_ISREG(status.st_mode):
                contents.add(name, Stored("other", ""))
            else:
                if _is_record(name):
                    contents.records[name] = local
                contents.add(name, _hashed_file(name, local))
        except OSError as error:
            contents.add(name, Stored("unreadable", reason(error)))
    return contents


def _holds_collection(root: Root) -> bool:
    """Asked first, so that a mistaken path does not have a whole disk hashed."""
    folders = [root.top, *(root.child(root.top, name) for name in root.listdir(root.top))]
    found = [folder for folder in folders if any(root.status(root.child(folder, n)) for n in (MANIFEST, "fs"))]
    if len(found) > 1 and found[0] != root.top:
        raise Fatal(f"{root.top}: holds {len(found)} collections; name one")
    return bool(found)


def _is_record(name: str) -> bool:
    """People also pack the folder that holds a collection."""
    *folders, last = name.split("/")
    return last in (MANIFEST, SUMMARY) and "fs" not in folders


def _hashed_file(name: str, local: str) -> Stored:
    with OsFileSystem().open(local) as file:
        return _hashed(name, chunks_of(file))


def _hashed(name: str, chunks: Iterable[bytes]) -> Stored:
    digest, head = hashlib.sha256(), b""
    for chunk in chunks:
        head = head or chunk[:4]
        digest.update(chunk)
    is_attributes = head == _APPLE_DOUBLE and name.rpartition("/")[2].startswith("._")
    return Stored("attributes" if is_attributes else "file", digest.hexdigest())
