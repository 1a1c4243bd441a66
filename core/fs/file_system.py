"""The interface through which all evidence is listed, examined and opened.

A file is known by its *local path*: the top of its file system, then names joined with `sep`. That means nothing
to the operating system unless the file system is this machine's. A name is spelled as `os.fsdecode` would spell it.
"""

import abc
import os
import posixpath
import shutil
import stat
from typing import BinaryIO, Callable, Dict, List, Optional, Tuple

from ..errors import is_full_disk
from ..outputs import create_private
from ..real_files import is_link, reason

Listing = Tuple[List[str], List[str]]  # all names, and the local paths of the directories among them
Extractor = Callable[[Callable[[str], None]], str]  # can be pickled; takes `problem`, and gives a path


class FileSystem(abc.ABC):
    """A reader implements the four abstract methods, and overrides another where it knows more or a quicker way.

    Nothing follows a link; `Root` does that, inside the evidence. Every failure is an OSError with the usual errno.
    """

    sep = "/"
    has_owners = True  # whether a status has a real mode, owner and time of last change

    def __init__(self, work_dir: str) -> None:
        """`work_dir` is a private folder for `real_file`, which the caller removes when it closes the input."""
        self._work_dir = work_dir
        self._copies: Dict[str, str] = {}

    @abc.abstractmethod
    def listdir(self, local: str) -> List[str]:
        """The names in a directory, in any order."""

    @abc.abstractmethod
    def lstat(self, local: str) -> os.stat_result:
        """`st_dev` tells volumes apart, and `st_ino` is 0 if unknown."""

    @abc.abstractmethod
    def link_text(self, local: str) -> Optional[str]:
        """What a link says, or None for anything else."""

    @abc.abstractmethod
    def open(self, local: str, buffering: int = -1) -> BinaryIO:
        """A regular file, as an `io.BufferedReader` that can seek. With `buffering` 0, the raw stream under it."""

    def scan(self, directory: str) -> Listing:
        """A listing with types, which a search of the whole disk makes of every directory."""
        names = sorted(self.listdir(directory))
        children = (self.child(directory, name) for name in names)
        return names, list(filter(self.may_be_directory, children))

    def statuses(self, directory: str, names: List[str]) -> List[os.stat_result]:
        return [self.lstat(self.child(directory, name)) for name in names]

    def owner_id(self, local: str) -> "int | str | None":
        """A file's user id, or the name that stands in its place. None if unknown."""
        status = self.status(local) if self.has_owners else None
        return status.st_uid if status else None

    def identity(self, local: str) -> object:
        """What tells a directory from others: two spellings or two mounts of it are one."""
        status = self.status(local)
        return (type(self), status.st_dev, status.st_ino) if status and status.st_ino else local

    def birth_time(self, local: str, status: os.stat_result) -> int:
        """When a file was created, in epoch seconds; 0 if unknown."""
        return 0

    def is_recovered(self, local: str) -> bool:
        """Whether a file had been deleted, and is listed only because recovery was asked for."""
        return False

    def real_file(self, local: str, problem: Callable[[str], None]) -> str:
        """A path at which another process, or SQLite, can open a file. It holds as much as could be read."""
        if local not in self._copies:
            path = self._copies[local] = os.path.join(self._work_dir, str(len(self._copies)))
            with create_private(path) as copy:
                try:
                    with self.open(local, 0) as file:  # a buffer would drop what it read before an error
                        self._copy(local, file, copy, problem)
                except OSError as error:
                    if is_full_disk(error):
                        raise
                    problem(reason(error))
        return self._copies[local]

    def _copy(self, local: str, file: BinaryIO, copy: BinaryIO, problem: Callable[[str], None]) -> None:
        shutil.copyfileobj(file, copy)

    def extractor(self, local: str) -> Optional[Extractor]:
        """`real_file` for another process to call if it comes to need the file. None if nothing is saved by waiting."""
        return None

    # Only a running system has permissions, mounts, and files that change while they are read.

    def check_entry(self, directory: str) -> None:
        """Raise OSError if a directory that can be listed cannot be entered."""
        return

    def is_mount(self, local: str) -> bool:
        return False

    def status_once_open(self, local: str, file: BinaryIO) -> os.stat_result:
        return self.lstat(local)

    def passes_link(self, local: str) -> bool:
        """Whether a directory on the way to a file is a link by now."""
        return False

    # The rest is built on the above.

    def status(self, local: str) -> Optional[os.stat_result]:
        try:
            return self.lstat(local)
        except (OSError, ValueError):
            return None

    def may_be_directory(self, local: str) -> bool:
        """True also of what cannot be examined, so that the attempt to list it reports why."""
        status = self.status(local)
        return status is None or is_directory(status)

    def read(self, local: str, most: int) -> bytes:
        with self.open(local) as file:
            return file.read(most)

    def child(self, directory: str, name: str) -> str:
        return directory + name if directory[-1] == self.sep else f"{directory}{self.sep}{name}"

    def split(self, local: str) -> Tuple[str, str]:
        return posixpath.split(local)

    def parent(self, local: str) -> str:
        return self.split(local)[0]

    def name(self, local: str) -> str:
        return self.split(local)[1]

    def is_within(self, local: str, directory: str) -> bool:
        return local == directory or local.startswith(directory.rstrip(self.sep) + self.sep)


def is_directory(status: Optional[os.stat_result]) -> bool:
    """Windows calls a junction a directory too."""
    return status is not None and stat.S_ISDIR(status.st_mode) and not is_link(status)
