"""A host's file system seen from its root, so that no link or recorded path can lead out of the evidence.

A *host path* is absolute on the examined host and has forward slashes. A *local path* is a `FileSystem`'s.
"""

import errno
import functools
import os
import re
import stat
from typing import Dict, List, NamedTuple, Optional, Tuple

from ..real_files import is_link
from ..windows import LONG, extended, plain
from .file_system import FileSystem, is_directory
from .os_files import OsFileSystem, to_local, to_text, without_links

_WINDOWS = os.name == "nt"
_DRIVE = re.compile(r"(?:[\\/]{1,2}[?.]{1,2}[\\/])?([A-Za-z]):(?:[\\/]|$)")
_MOST_LINKS = 40  # as the Linux kernel allows
_MOST_TEXT = 16 << 20
_LINK_STAT = os.stat_result((stat.S_IFLNK | 0o777, 0, 0, 1, 0, 0, 0, 0, 0, 0))


class UserAccount(NamedTuple):
    name: str
    uid: int  # -1 if unknown
    home: str


def join(host_path: str, relative: str) -> str:
    return f"{host_path.rstrip('/')}/{relative}" if relative else host_path


def parse_passwd(text: str) -> List[UserAccount]:
    """The accounts of `passwd` or `getent` text. The home is the last field but one in BSD's longer form too."""
    rows = (line.rstrip("\r").split(":") for line in text.split("\n") if not line.startswith(("#", "+", "-")))
    return [
        UserAccount(row[0], int(row[2]) if re.fullmatch("[0-9]{1,10}", row[2]) else -1, row[8 if len(row) == 10 else 5])
        for row in rows
        if len(row) >= 6 and row[0]
    ]


class Root:
    """The top of an image, or with `live` of this machine.

    An unpacked archive has neither links nor owners on disk, so `links` (the text of each) and `owners` (a user id
    or name) supply them by local path. Without `fs`, `local_root` is a path on this machine.
    """

    prefix = ""  # what the top stands for, where that is not the host's root

    def __init__(
        self,
        local_root: str,
        links: Optional[Dict[str, str]] = None,
        owners: "Optional[Dict[str, int | str]]" = None,
        live: bool = False,
        fs: Optional[FileSystem] = None,
    ) -> None:
        self.live = live
        self.links = {} if links is None else links
        self.owners = owners
        self._has_drives = live and _WINDOWS
        self.fs = fs or OsFileSystem(enters_mounts=self._has_drives)
        self.top = local_root if fs else _absolute(local_root)
        self._accounts: Optional[List[UserAccount]] = None
        self._link_names: Tuple[int, Dict[str, List[str]]] = (0, {})

    @property
    def drive(self) -> str:
        return self.prefix if self.prefix.endswith(":") else ""

    def local(self, host_path: str) -> str:
        """Where a host path lies, by its text alone. Use `resolve` before opening a path that the evidence gave."""
        start, names = self._split(host_path)
        kept: List[str] = []
        for name in names:
            if name == "..":
                del kept[-1:]
            else:
                kept.append(name)
        return functools.reduce(self.child, kept, start)

    def host_path(self, local: str) -> str:
        if self._has_drives:
            return plain(local).replace("\\", "/")
        return "/" + to_text(local[len(self.top) :].strip(self.fs.sep)).replace(self.fs.sep, "/")

    def resolve(self, host_path: str) -> Optional[str]:
        """The local path, free of links, of an absolute host path. None if it is not there or cannot be reached."""
        try:
            return self.locate(host_path)
        except OSError:
            return None

    def locate(self, host_path: str) -> str:
        """As `resolve`, but OSError says why not."""
        is_drive = bool(_DRIVE.match(host_path))
        if not is_drive and (self._has_drives or not host_path.startswith("/")):
            raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), host_path)
        try:
            return self._follow(*self._split(host_path), any_case=is_drive)
        except ValueError as error:  # a NUL or a surrogate, which no file name holds
            raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), host_path) from error

    def directory(self, host_path: str) -> Optional[str]:
        """As `resolve`, for a directory only."""
        local = self.resolve(host_path)
        return local if local and (local == self.top or self.is_directory(local)) else None

    def read_text(self, host_path: str) -> str:
        """A small system file as UTF-8. Raises OSError."""
        return self.fs.read(self.locate(host_path), _MOST_TEXT).decode("utf-8-sig", "surrogateescape")

    def listdir(self, local: str) -> List[str]:
        """The sorted names in a directory. Raises OSError."""
        names = self.fs.listdir(local)
        return sorted({*names, *self._links_in(local)} if self.links else names)

    def expect(self, directory: str, glob: str) -> None:
        """Say that a glob is about to be looked for in a local directory. On a disk, all is there already."""

    def child(self, directory: str, name: str) -> str:
        """The local path of a name that `listdir` gave. A root that stores names under other spellings overrides it."""
        return self.fs.child(directory, name)

    def lstat(self, local: str) -> os.stat_result:
        try:
            return self.fs.lstat(local)
        except FileNotFoundError:
            if local in self.links:
                return _LINK_STAT
            raise

    def status(self, local: str) -> Optional[os.stat_result]:
        try:
            return self.lstat(local)
        except (OSError, ValueError):
            return None

    def is_directory(self, local: str) -> bool:
        """A link to one is none."""
        return is_directory(self.status(local))

    def is_file(self, local: str) -> bool:
        status = self.status(local)
        return status is not None and stat.S_ISREG(status.st_mode)

    def link_text(self, local: str) -> Optional[str]:
        """What a link says, or None for anything else."""
        return self.fs.link_text(local) or self.links.get(local)

    def users(self) -> List[UserAccount]:
        """The accounts in `etc/passwd`; none if it cannot be read."""
        if self._accounts is None:
            try:
                self._accounts = parse_passwd(self.read_text("/etc/passwd"))
            except OSError:
                self._accounts = []
        return self._accounts

    def owner(self, local: str) -> str:
        """The name of a file's owner by the host's own `etc/passwd`, or empty."""
        owner = self.owner_id(local)
        if isinstance(owner, str):
            return owner
        return next((account.name for account in self.users() if account.uid == owner), "")

    def owner_id(self, local: str) -> "int | str | None":
        """A file's user id, or the name that an archive has in its place. None if unknown."""
        return self.fs.owner_id(local) if self.owners is None else self.owners.get(local)

    def _split(self, host_path: str) -> Tuple[str, List[str]]:
        """The local directory that a path starts from, and its names."""
        start, drive = self.top, _DRIVE.match(host_path)
        if drive:
            host_path = host_path[drive.end() :].replace("\\", "/")
            start = self._drive(drive.group(1).upper())
        return start, self._names(host_path)

    def _drive(self, letter: str) -> str:
        """An image is one volume, so the letter is dropped, unless a collector kept it as a top-level folder."""
        if self._has_drives:
            return f"{LONG}{letter}:\\"
        for name in (letter, letter.lower()):
            folder = self.child(self.top, name)
            if self.is_directory(folder):
                return folder
        return self.top

    def _follow(self, current: str, names: List[str], any_case: bool) -> str:
        pending, links = names[::-1], 0
        while pending:
            name = pending.pop()
            if name == "..":
                current = current if current == self.top else self.fs.parent(current)
                continue
            local = self._spelled(current, name, any_case)
            if not is_link(self.lstat(local)):
                current = local
                continue
            links += 1
            text = self.link_text(local)
            if links > _MOST_LINKS or not text:
                raise OSError(errno.ELOOP, os.strerror(errno.ELOOP), local)
            current, names = self._link_start(current, text)
            pending += names[::-1]
        return current

    def _link_start(self, directory: str, text: str) -> Tuple[str, List[str]]:
        # NTFS drivers show a junction as a link through the mount point.
        mount, target = (plain(path).replace(self.fs.sep, "/") for path in (to_text(self.top), text))
        if target.startswith(mount.rstrip("/") + "/"):
            return self.top, self._names(target[len(mount) :])
        return self._split(text) if text.startswith("/") or _DRIVE.match(text) else (directory, self._names(text))

    def _spelled(self, directory: str, name: str, any_case: bool) -> str:
        """Windows records a path in whatever case it was typed, and its image may be mounted case-sensitively."""
        on_windows = self.fs.sep == "\\"
        if on_windows and ":" in name:  # would name another drive, or a stream
            raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), name)
        local = self.child(directory, name)
        if not any_case or local in self.links or (not on_windows and self.fs.status(local)):
            return local
        try:
            spellings = [other for other in self.listdir(directory) if other.lower() == name.lower()]
        except OSError:
            return local
        return self.child(directory, spellings[0]) if spellings and name not in spellings else local

    def _links_in(self, directory: str) -> List[str]:
        if self._link_names[0] != len(self.links):
            self._link_names = (len(self.links), {})
            for parent, name in map(self.fs.split, self.links):
                self._link_names[1].setdefault(parent, []).append(name)
        return self._link_names[1].get(directory, [])

    def _names(self, path: str) -> List[str]:
        return [name for name in to_local(path.replace(self.fs.sep, "/")).split("/") if name not in ("", ".")]


def _absolute(local: str) -> str:
    """The analyst's own link to the mount point is no part of the evidence."""
    return extended(without_links(local) if os.path.islink(os.path.abspath(local)) else local)
