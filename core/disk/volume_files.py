"""What the file systems on a volume share: paths, a bounded memory of folders, and the guard against loops."""

import abc
import collections
import errno
import io
import itertools
import os
import stat
import struct
from typing import BinaryIO, Callable, Dict, List, NamedTuple, Optional, Set, Tuple, TypeVar

from ..fs.file_system import FileSystem, Listing
from .file_runs import Contents, damaged

T = TypeVar("T")

BILLION = 10**9
_MOST_REMEMBERED = 100_000  # names
_FEWEST_FOLDERS = 8  # so that a huge folder is not read again for each folder in it
_FIRST_DEVICE = 1 << 40  # above those of this machine
_devices = itertools.count(_FIRST_DEVICE)


class Entries(Dict[str, Tuple[int, Optional[bool]]]):
    """Per name in a folder, the file's number, and whether it is a folder: None if only its own record can tell."""

    def __init__(self, number: int) -> None:
        super().__init__()
        self.number = number
        self.aliases: Dict[str, str] = {}  # names that are not listed, in capitals, with those that they stand for


class Facts(NamedTuple):
    """The times are in nanoseconds of the epoch."""

    mode: int
    size: int
    accessed: int = 0
    modified: int = 0
    changed: int = 0
    born: int = 0
    links: int = 1
    uid: int = 0
    gid: int = 0


class VolumeFiles(FileSystem):
    """A reader answers by file number. Raises OSError if the volume cannot be read at all."""

    top_number = 0

    def __init__(self, stream: BinaryIO, work_dir: str, report: Callable[[str], None], recover: bool = False) -> None:
        super().__init__(work_dir)
        self.warnings: List[str] = []
        self._stream = stream
        self._recover = recover
        self._report = report
        self._reported: Set[str] = set()
        self._device = next(_devices)
        self._folders: "collections.OrderedDict[str, Entries]" = collections.OrderedDict()
        self._remembered = 0
        self._places: Dict[int, int] = {}  # per folder, a hash of the one path at which it is read
        _guarded("/", self._start)

    @abc.abstractmethod
    def _start(self) -> None:
        """Read the volume's header."""

    @abc.abstractmethod
    def _facts(self, number: int) -> Facts: ...

    @abc.abstractmethod
    def _entries(self, number: int, problem: Callable[[str], None]) -> Entries:
        """What a folder holds. `problem` hears of any part that is lost."""

    @abc.abstractmethod
    def _belongs_elsewhere(self, number: int, parent: int) -> bool:
        """Whether a folder's own record puts it into another folder than the one that lists it."""

    @abc.abstractmethod
    def _link(self, number: int) -> str: ...

    @abc.abstractmethod
    def _contents(self, number: int) -> Contents: ...

    def listdir(self, local: str) -> List[str]:
        return list(self._folder(local))

    def scan(self, directory: str) -> Listing:
        entries = self._folder(directory)
        maybe = ((self.child(directory, name), kind) for name, (_, kind) in entries.items() if kind is not False)
        return list(entries), [local for local, kind in maybe if kind or self.may_be_directory(local)]

    def lstat(self, local: str) -> os.stat_result:
        number = self._number(local)
        return self._status(number, _guarded(local, lambda: self._facts(number)))

    def birth_time(self, local: str, status: os.stat_result) -> int:
        return max(0, self._ask(local, self._facts).born // BILLION)

    def link_text(self, local: str) -> Optional[str]:
        status = self.status(local)
        try:
            return self._ask(local, self._link) if status and stat.S_ISLNK(status.st_mode) else None
        except OSError as error:
            self._problem(f"{local}: the link cannot be read: {error.strerror}")
            return None

    def open(self, local: str, buffering: int = -1) -> BinaryIO:
        if not stat.S_ISREG(self.lstat(local).st_mode):
            raise OSError(errno.EINVAL, "not a regular file", local)
        raw = self._ask(local, self._contents)
        size = buffering if buffering > 1 else io.DEFAULT_BUFFER_SIZE
        return io.BufferedReader(raw, size) if buffering else raw  # type: ignore[return-value]

    def _status(self, number: int, facts: Facts) -> os.stat_result:
        times = {"st_atime": facts.accessed, "st_mtime": facts.modified, "st_ctime": facts.changed}
        named: Dict[str, float] = {name: time / BILLION for name, time in times.items()}
        named.update((name + "_ns", time) for name, time in times.items())
        whole = [time // BILLION for time in times.values()]
        fields = (facts.mode, number, self._device, facts.links, facts.uid, facts.gid, facts.size, *whole)
        return os.stat_result(fields, named)

    def _problem(self, text: str) -> None:
        if text not in self._reported:
            self._reported.add(text)
            self._report(text)

    def _ask(self, local: str, question: Callable[[int], T]) -> T:
        number = self._number(local)
        return _guarded(local, lambda: question(number))

    def _number(self, local: str) -> int:
        if local == "/":
            return self.top_number
        parent, _, name = local.rpartition("/")
        return _find(self._folder(parent or "/"), name, local)

    def _folder(self, local: str) -> Entries:
        missing = []
        while local not in self._folders and local != "/":
            missing.append(local)
            local = local.rpartition("/")[0] or "/"
        if local not in self._folders:
            self._read_folder("/", self.top_number, self.top_number)
        self._folders.move_to_end(local)
        entries = self._folders[local]
        for below in reversed(missing):
            entries = self._read_folder(below, _find(entries, below.rpartition("/")[2], below), entries.number)
        return entries

    def _read_folder(self, local: str, number: int, parent: int) -> Entries:
        def read() -> Entries:
            if not stat.S_ISDIR(self._facts(number).mode):
                raise OSError(errno.ENOTDIR, os.strerror(errno.ENOTDIR))
            is_astray = local != "/" and self._belongs_elsewhere(number, parent)
            if is_astray or self._places.setdefault(number, hash(local)) != hash(local):
                raise damaged("the entry leads to a folder that lies elsewhere; the volume is damaged")
            return self._entries(number, lambda text: self._problem(f"{local}: {text}"))

        folder = self._folders[local] = _guarded(local, read)
        self._remembered += len(folder) + 1
        while self._remembered > _MOST_REMEMBERED and len(self._folders) > _FEWEST_FOLDERS:
            self._remembered -= len(self._folders.popitem(last=False)[1]) + 1
        return folder


def is_name(name: str) -> bool:
    return name not in ("", ".", "..") and "/" not in name and "\0" not in name


def _find(entries: Entries, name: str, local: str) -> int:
    try:
        return entries[name][0]
    except KeyError:
        raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), local) from None


def _guarded(local: str, action: Callable[[], T]) -> T:
    """A length or offset that leads out of its structure is damage like any other."""
    try:
        return action()
    except (struct.error, IndexError) as error:
        raise OSError(errno.EIO, "its record is damaged", local) from error
    except OSError as error:
        if error.strerror:
            error.filename = local
        raise
