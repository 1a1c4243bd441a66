"""What the tar and zip readers share: a member, damage, and a stream of bytes that can go on after damage."""

import re
from typing import Callable, Iterator, NamedTuple, Optional, Union

CHUNK = 1 << 18
ZEROS = bytes(CHUNK)
_DRIVE = re.compile(r"[A-Za-z]:")


class Damaged(ValueError):
    """Part of an archive is cut off or corrupt. The message says how."""


class Unsupported(ValueError):
    """A member is intact but cannot be read: it is encrypted, or compressed in a way that this Python lacks."""


class Member(NamedTuple):
    name: str  # as stored
    kind: str  # file, dir, symlink, hardlink or other
    size: int
    mtime: float  # 0 if unknown
    uid: int  # -1 if unknown
    owner: str
    link: str
    chunks: Callable[[], Iterator[bytes]]  # the content; valid until the next member, and once only
    zoneless: bool = False  # mtime is a wall-clock time, read as UTC

    @property
    def path(self) -> Optional[str]:
        """The name without `./` or doubled slashes; None if it could lead out of a directory."""
        return safe_path(self.name)


def safe_path(name: str) -> Optional[str]:
    if name.startswith(("/", "\\")) or "\0" in name:
        return None
    parts = [part for part in name.split("/") if part not in ("", ".")]
    path = "/".join(parts)
    if _DRIVE.match(path) or (".." in path and ".." in re.split(r"[/\\]", path)):
        return None
    return path


def text_of(name: bytes) -> str:
    return name.decode("utf-8", "surrogateescape")


Piece = Union[bytes, Damaged]


class Stream:
    """Forward-only reading over pieces of bytes. Where a piece is damage it is raised, and reading may go on."""

    def __init__(self, pieces: Iterator[Piece], jump: Optional[Callable[[int], int]] = None) -> None:
        """`jump` passes over up to that many bytes of the source unread, and says how many there were."""
        self._pieces = pieces
        self._jump = jump
        self._data = b""
        self._at = 0
        self.offset = 0

    def some(self, most: int) -> bytes:
        """At least one byte, unless the stream has ended."""
        while self._at == len(self._data):
            piece = next(self._pieces, None)
            if piece is None:
                return b""
            if isinstance(piece, Damaged):
                raise piece
            self._data, self._at = piece, 0
        data = self._data[self._at : self._at + most]
        self._at += len(data)
        self.offset += len(data)
        return data

    def read(self, count: int) -> bytes:
        """`count` bytes, or fewer at the end."""
        parts = [self.some(count)]
        count -= len(parts[0])
        while count and parts[-1]:
            parts.append(self.some(count))
            count -= len(parts[-1])
        return b"".join(parts)

    def unread(self, data: bytes) -> None:
        self._data, self._at = data + self._data[self._at :], 0
        self.offset -= len(data)

    def skip_to(self, offset: int) -> bool:
        """Move forward, and say whether the stream is that long."""
        while self.offset < offset:
            if self._jump and self._at == len(self._data) and offset - self.offset > CHUNK:
                self.offset += self._jump(offset - self.offset)
                break
            if not self.some(offset - self.offset):
                break
        return self.offset >= offset
