"""This machine's file system, read without changing it, leaving it through a link, or fetching it from the cloud."""

import codecs
import errno
import os
import re
import stat
import sys
from typing import BinaryIO, Callable, Dict, List, Optional, Set, Tuple

from ..real_files import IN_THE_CLOUD, is_link, is_placeholder, open_evidence
from ..windows import plain
from . import birthtime
from .file_system import FileSystem, Listing

_WINDOWS = os.name == "nt"
_HAS_PLACEHOLDERS = not sys.platform.startswith("linux")
# Where `scandir` takes a descriptor, a directory can be listed with its types and keep its access time.
_HAS_QUICK_LISTING = os.scandir in getattr(os, "supports_fd", ())
_LIST_FLAGS = os.O_RDONLY | getattr(os, "O_DIRECTORY", 0) | getattr(os, "O_NOFOLLOW", 0)
_VOLUME = re.compile(r"(?:\\[\\?]\?\\)?Volume\{[0-9a-fA-F-]{36}\}\\?")
NAMES_ARE_TEXT = _WINDOWS or codecs.lookup(sys.getfilesystemencoding()).name == "utf-8"


def to_text(name: str) -> str:
    """A name from the operating system read as UTF-8, whatever the locale. Other bytes become lone surrogates."""
    return name if NAMES_ARE_TEXT else os.fsencode(name).decode("utf-8", "surrogateescape")


def to_local(text: str) -> str:
    """The reverse of `to_text`."""
    return text if NAMES_ARE_TEXT else os.fsdecode(text.encode("utf-8", "surrogateescape"))


def names_volume(link_text: str) -> bool:
    """Whether a junction is a mount point."""
    return bool(_VOLUME.fullmatch(link_text))


def without_links(path: str) -> str:
    """Where a path that the analyst gave leads. If the system cannot tell, as of a very long one, the path itself."""
    try:
        return os.path.realpath(path)
    except (OSError, ValueError):
        return os.path.abspath(path)


def open_bytes(path: str) -> BinaryIO:
    """A file or device that the analyst named, as a stream that can seek."""
    mode = os.stat(path).st_mode if os.path.exists(path) else 0
    if stat.S_ISFIFO(mode) or stat.S_ISSOCK(mode):
        raise OSError(errno.EINVAL, "not a file or a device; a pipe cannot be carved", path)
    return open(path, "rb")


class OsFileSystem(FileSystem):
    sep = os.sep
    has_owners = not _WINDOWS  # Windows makes up a mode, says that root owns all, and gives the creation time as ctime

    def __init__(self, enters_mounts: bool = False) -> None:
        """`enters_mounts` reads a volume that a live Windows host has mounted on a folder as that folder."""
        self._enters_mounts = enters_mounts
        self._mounts: Dict[int, Set[str]] = {}  # where each volume has been met
        self._in_cloud: Set[str] = set()

    def listdir(self, local: str) -> List[str]:
        if _WINDOWS:
            self._refuse_placeholder(local)
            return os.listdir(local)
        descriptor = self._open_directory(local)
        try:
            return os.listdir(descriptor)
        finally:
            os.close(descriptor)

    def scan(self, directory: str) -> Listing:
        if not _HAS_QUICK_LISTING:
            return super().scan(directory)
        names, below = [], []
        descriptor = self._open_directory(directory)
        try:
            for entry in os.scandir(descriptor):
                names.append(entry.name)
                if entry.is_dir(follow_symlinks=False):
                    below.append(self.child(directory, entry.name))
        finally:
            os.close(descriptor)
        return names, below

    def lstat(self, local: str) -> os.stat_result:
        # Even asking for one name in such a folder fetches its listing.
        if self._in_cloud and self.parent(local) in self._in_cloud:
            raise OSError(errno.EINVAL, IN_THE_CLOUD, local)
        status = os.lstat(local)
        if _HAS_PLACEHOLDERS and stat.S_ISDIR(status.st_mode) and is_placeholder(status):
            self._in_cloud.add(local)
        if self._enters_mounts and is_link(status) and self._is_mount_junction(local):
            return self._mounted(local, status)
        return status

    def statuses(self, directory: str, names: List[str]) -> List[os.stat_result]:
        if _WINDOWS:
            return super().statuses(directory, names)
        descriptor = self._open_directory(directory)
        try:
            return [os.lstat(name, dir_fd=descriptor) for name in names]
        finally:
            os.close(descriptor)

    def link_text(self, local: str) -> Optional[str]:
        try:
            return to_text(os.readlink(local))
        except (OSError, ValueError):
            return None

    def open(self, local: str, buffering: int = -1) -> BinaryIO:
        return open_evidence(local, buffering)

    def real_file(self, local: str, problem: Callable[[str], None]) -> str:
        return local

    def birth_time(self, local: str, status: os.stat_result) -> int:
        return birthtime.of(local, status)

    def check_entry(self, directory: str) -> None:
        if not _WINDOWS:  # listing needs only the right to read, entering that to search
            os.lstat(os.path.join(directory, os.curdir))

    def is_mount(self, local: str) -> bool:
        return os.path.ismount(local)

    def status_once_open(self, local: str, file: BinaryIO) -> os.stat_result:
        return os.fstat(file.fileno())

    def passes_link(self, local: str) -> bool:
        return without_links(local) != local

    def split(self, local: str) -> Tuple[str, str]:
        return os.path.split(local)

    def _refuse_placeholder(self, directory: str) -> None:
        status = self.status(directory) if _HAS_PLACEHOLDERS else None
        if status and is_placeholder(status):
            raise OSError(errno.EINVAL, IN_THE_CLOUD, directory)

    def _open_directory(self, directory: str) -> int:
        """A descriptor for listing, which spares the access time where the system allows. POSIX only."""
        self._refuse_placeholder(directory)
        try:
            return os.open(directory, _LIST_FLAGS | getattr(os, "O_NOATIME", 0))
        except PermissionError as error:
            if error.errno != errno.EPERM:  # only a directory's owner may ask to spare its access time
                raise
            return os.open(directory, _LIST_FLAGS)

    def _is_mount_junction(self, local: str) -> bool:
        """Before 3.8, Python cannot read a junction's text."""
        text = self.link_text(local)
        return names_volume(text) if text else self.is_mount(plain(local))

    def _mounted(self, local: str, link: os.stat_result) -> os.stat_result:
        """The top of a mounted volume, such as a profile disk. One that is mounted inside itself stays a link."""
        top = os.stat(local)
        places = self._mounts.setdefault(top.st_dev, set())
        if any(self.is_within(self.parent(local), place) for place in places):
            return link
        places.add(local)
        return top
