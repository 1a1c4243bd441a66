"""Writing a gzipped tar in one pass, with a way back when a file changes while it is copied."""

import re
import tarfile
import zlib
from typing import Any, BinaryIO, NamedTuple

from ..formats import gzip

_LEVEL = 4  # about twice the speed of gzip's default, for a few percent in size
_LATEST = 8**11 - 1  # the most that a header's field for the time holds
_NOT_ASCII = re.compile(r"[^\0-\x7f]")
_SURROGATE = re.compile(r"[\ud800-\udfff]")


class Mark(NamedTuple):
    compressor: Any
    offset: int


class TarWriter:
    """Members are regular files only: a link or device in an archive is a hazard to whoever unpacks it."""

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self._compressor = zlib.compressobj(_LEVEL, zlib.DEFLATED, gzip.WINDOW_BITS)

    def add(self, name: str, data: bytes, mtime: int) -> None:
        self.write(header(name, len(data), mtime) + data + padding(len(data)))

    def write(self, data: bytes) -> None:
        self._file.write(self._compressor.compress(data))

    def mark(self) -> Mark:
        return Mark(self._compressor.copy(), self._file.tell())

    def rewind(self, mark: Mark) -> None:
        """Take back everything written since `mark`."""
        self._compressor = mark.compressor.copy()
        self._file.seek(mark.offset)
        self._file.truncate()

    def finish(self) -> None:
        self.write(bytes(tarfile.RECORDSIZE))
        self._file.write(self._compressor.flush())


def padding(size: int) -> bytes:
    return bytes(-size % tarfile.BLOCKSIZE)


def header(name: str, size: int, mtime: int) -> bytes:
    """The blocks that go before a member's data."""
    member = tarfile.TarInfo(storable(name))
    member.size, member.mtime = size, min(max(mtime, 0), _LATEST)
    member.mode = 0o600  # private, and root's, whoever extracts it: the manifest has the real mode and owner
    # Only a pax record tells Windows that a name is UTF-8. GNU's form keeps the bytes of a name that is not.
    is_utf8 = _NOT_ASCII.search(name) and not _SURROGATE.search(name)
    return member.tobuf(tarfile.PAX_FORMAT if is_utf8 else tarfile.GNU_FORMAT, "utf-8", "surrogateescape")


def storable(name: str) -> str:
    """A name as a reader of the archive will see it. It differs only for the lone surrogates that Windows allows."""
    try:
        raw = name.encode("utf-8", "surrogateescape")
    except UnicodeEncodeError:
        raw = name.encode("utf-8", "surrogatepass")
    return raw.decode("utf-8", "surrogateescape")
