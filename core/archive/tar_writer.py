"""Writing a gzipped tar in one pass, with a way back when a file changes while it is copied."""

import struct
import zlib
from typing import Any, BinaryIO, List, NamedTuple

BLOCK = 512
_RECORD = 20 * BLOCK
_BATCH = 1 << 18  # zlib is fed in pieces this large, because each call has a cost of its own
_LEVEL = 4  # about twice the speed of gzip's default, for a few percent in size
_MOST_OCTAL = 8**11 - 1
# Members are private and root's whoever extracts them. The manifest has the real mode and owner.
_MODE_AND_OWNER = b"0000600\0" + b"0000000\0" * 2
_HEADER = struct.Struct("100s24s12s12s8s101s255s")
_GNU, _POSIX = b"ustar  \0", b"ustar\x0000"


class Mark(NamedTuple):
    compressor: Any
    offset: int


class TarWriter:
    """Members are regular files only: a link or device in an archive is a hazard to whoever unpacks it."""

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self._compressor = zlib.compressobj(_LEVEL, zlib.DEFLATED, 16 + zlib.MAX_WBITS)
        self._batch: List[bytes] = []
        self._batched = 0

    def add(self, name: str, data: bytes, mtime: int) -> None:
        self.write(header(name, len(data), mtime) + data + padding(len(data)))

    def write(self, data: bytes) -> None:
        self._batch.append(data)
        self._batched += len(data)
        if self._batched >= _BATCH:
            self._drain()

    def mark(self) -> Mark:
        self._drain()
        return Mark(self._compressor.copy(), self._file.tell())

    def rewind(self, mark: Mark) -> None:
        """Take back everything written since `mark`."""
        self._batch, self._batched, self._compressor = [], 0, mark.compressor.copy()
        self._file.seek(mark.offset)
        self._file.truncate()

    def finish(self) -> None:
        self.write(bytes(_RECORD))
        self._drain()
        self._file.write(self._compressor.flush())

    def _drain(self) -> None:
        self._file.write(self._compressor.compress(b"".join(self._batch)))
        self._batch, self._batched = [], 0


def padding(size: int) -> bytes:
    return bytes(-size % BLOCK)


def header(name: str, size: int, mtime: int) -> bytes:
    """The blocks that go before a member's data. `tarfile` makes the same at ten times the cost."""
    mtime = min(max(mtime, 0), _MOST_OCTAL)
    try:
        raw = name.encode("utf-8")
    except UnicodeEncodeError:
        raw = _raw_name(name)
    else:
        if len(raw) != len(name):  # only a pax record tells Windows that a name is UTF-8
            return _extension(b"x", _pax_path(raw), _POSIX) + _block(raw, size, mtime, b"0", _POSIX)
    before = _extension(b"L", raw + b"\0", _GNU) if len(raw) > 100 else b""
    return before + _block(raw, size, mtime, b"0", _GNU)


def storable(name: str) -> str:
    """A name as a reader of the archive will see it. It differs only for the lone surrogates that Windows allows."""
    return _raw_name(name).decode("utf-8", "surrogateescape")


def _raw_name(name: str) -> bytes:
    try:
        return name.encode("utf-8", "surrogateescape")
    except UnicodeEncodeError:
        return name.encode("utf-8", "surrogatepass")


def _pax_path(raw: bytes) -> bytes:
    """A pax record starts with its own length, digits included."""
    rest = len(raw) + len(b" path=\n")
    return b"%d path=%s\n" % (rest + len(str(rest + len(str(rest)))), raw)


def _extension(kind: bytes, data: bytes, magic: bytes) -> bytes:
    return _block(b"././@LongLink", len(data), 0, kind, magic) + data + padding(len(data))


def _block(name: bytes, size: int, mtime: int, kind: bytes, magic: bytes) -> bytes:
    name = name[:100]
    size_field = b"%011o" % size if size <= _MOST_OCTAL else b"\x80" + size.to_bytes(11, "big")
    time_field = b"%011o" % mtime
    checksum = sum(b"".join((name, _MODE_AND_OWNER, size_field, time_field, b" " * 8, kind, magic)))
    return _HEADER.pack(name, _MODE_AND_OWNER, size_field, time_field, b"%06o\0 " % checksum, kind, magic)
