"""The files that make up one image, and what its readers have to say of it."""

import collections
import re
import stat
from typing import BinaryIO, Callable, Dict, List, NamedTuple, Optional, Set

from ..fs.file_system import FileSystem
from ..fs.os_files import to_local, to_text
from ..real_files import reason
from .medium import DiskError, Joined, Lost, Medium, Zeros

_MOST_OPEN = 16  # an E01 may have thousands of segments
_MOST_PARENTS = 64
_ENDLESS = 1 << 62


class Unread(NamedTuple):
    """A part of a disk that may hold evidence, and cannot be read."""

    kind: str  # of the gap
    part: str  # empty for the disk as a whole
    size: int
    why: str


class Container(NamedTuple):
    medium: Medium
    identity: str = ""  # by which a child knows its parent
    sector_size: int = 0  # 0 if the format does not say


class Image:
    """Other files are looked for only beside the first, by their last name, and never through a link.

    A path that an image records is evidence, and could name any file of the analyst's machine.
    """

    def __init__(self, fs: FileSystem, local: str, opened: Optional[BinaryIO] = None) -> None:
        """`opened` is the first file, if it is a device, which no file system opens."""
        self._fs = fs
        self._directory, self.name = fs.split(local)
        self._streams: "collections.OrderedDict[str, BinaryIO]" = collections.OrderedDict()
        self._device = opened
        self._names: Optional[List[str]] = None
        self.format = "raw"
        self.parts: Set[str] = {self.name}  # segments and extents
        self.parents: List[str] = []
        self.unread: List[Unread] = []
        self.warnings: List[str] = []

    def close(self) -> None:
        while self._streams:
            self._streams.popitem()[1].close()

    def locals(self) -> Set[str]:
        """The local path of each file that the image consists of."""
        return {self._fs.child(self._directory, name) for name in self.parts}

    def file(self, name: str) -> Medium:
        self.parts.add(name)
        return _File(lambda: self._stream(name), to_text(name))

    def names(self) -> List[str]:
        """Of all that lies beside the first file."""
        if self._names is None:
            try:
                self._names = [] if self._device else sorted(self._fs.listdir(self._directory))
            except OSError as error:
                self._names = []
                self.warnings.append(f"its folder cannot be searched for other parts: {reason(error)}")
        return self._names

    def numbered(self, name: str, suffix: str) -> Dict[str, str]:
        """The files whose names differ from one only in a last suffix of a pattern, by that suffix in lower case."""
        pattern = re.compile(rf"{re.escape(name.rpartition('.')[0])}\.({suffix})", re.IGNORECASE)
        matches = filter(None, map(pattern.fullmatch, self.names()))
        ordered = sorted(matches, key=lambda match: match.string[: match.start(1)] == name[: match.start(1)])
        return {match.group(1).lower(): match.string for match in ordered if self._is_file(match.string)}

    def beside(self, recorded: str) -> str:
        """The name of the file that a recorded path ends in, in any case. Empty if there is none."""
        wanted = to_local(last_name(recorded))
        names = [wanted] if wanted in self.names() else [n for n in self.names() if n.lower() == wanted.lower()]
        return next(filter(self._is_file, names), "")

    def lose(self, kind: str, size: int, why: str) -> Medium:
        self.unread.append(Unread(kind, "", size, why))
        return Lost(size or _ENDLESS, why)

    def parent(self, recorded: List[str], identities: Set[str], opener: "Opener") -> Medium:
        """What shows through a child's holes. A wrong parent would mix two disks' bytes, so it counts as missing."""
        wanted = next((last_name(path) for path in recorded if path), "")
        name = next(filter(None, map(self.beside, recorded)), "")
        if not name or name in self.parts or len(self.parents) >= _MOST_PARENTS:
            fault = "leads in a circle, or through too many others" if name else "does not lie beside it"
            return self.lose("missing_parent", 0, " ".join(filter(None, ("its parent disk", wanted, fault))))
        self.parents.append(name)
        earlier = set(self.parts)
        try:
            parent = opener(self, name)
            if identities and parent.identity not in identities:
                raise DiskError("it is another disk, or was changed since")
        except OSError as error:
            self.parts = earlier
            self.parents.remove(name)
            return self.lose("missing_parent", 0, f"its parent disk {wanted} cannot be used: {reason(error)}")
        return Joined([parent.medium, NOTHING])  # a child may have been enlarged

    def _is_file(self, name: str) -> bool:
        status = self._fs.status(self._fs.child(self._directory, name))
        return status is not None and stat.S_ISREG(status.st_mode)

    def _stream(self, name: str) -> BinaryIO:
        if self._device and name == self.name:
            return self._device
        if name not in self._streams:
            if len(self._streams) >= _MOST_OPEN:
                self._streams.popitem(last=False)[1].close()
            self._streams[name] = self._fs.open(self._fs.child(self._directory, name), 0)
        return self._streams[name]


Opener = Callable[[Image, str], Container]
NOTHING = Zeros(_ENDLESS)  # under a disk that has no parent


def last_name(recorded: str) -> str:
    return re.split(r"[\\/]", recorded)[-1]


class _File(Medium):
    def __init__(self, stream: Callable[[], BinaryIO], name: str) -> None:
        self._stream, self._name = stream, name
        self.size = stream().seek(0, 2)

    def _read(self, offset: int, length: int) -> bytes:
        stream = self._stream()
        stream.seek(offset)
        data = stream.read(length)
        while len(data) < length:
            more = stream.read(length - len(data))
            if not more:
                raise DiskError(f"{self._name} shrank while it was read")
            data += more
        return data
