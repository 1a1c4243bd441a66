"""The writes in one file of a LevelDB store, which is what Electron apps keep their browser storage in.

A store's files also hold values that were since replaced or deleted. All are given. Checksums are not verified.
"""

import struct
from typing import Callable, Iterator, Optional, Tuple

from ..real_files import Unreadable
from .protobuf import varint

Damaged = Callable[[str], None]
Entries = Iterator[Tuple[bytes, bytes]]
_LOG_BLOCK, _LOG_HEADER = 32768, 7
_WHOLE, _FIRST, _MIDDLE, _LAST = 1, 2, 3, 4
_PUT = 1
_TABLE_MAGIC = struct.pack("<Q", 0xDB4775248B80FB57)
_FOOTER = 48
_LONGEST_VARINT = 10
_PLAIN, _SNAPPY = 0, 1


class _Cursor:
    def __init__(self, data: bytes, at: int = 0) -> None:
        self.data, self.at = data, at

    def __bool__(self) -> bool:
        return self.at < len(self.data)

    def take(self, size: int) -> bytes:
        if size > len(self.data) - self.at:
            raise ValueError("a LevelDB record is cut off")
        self.at += size
        return self.data[self.at - size : self.at]

    def number(self, size: int) -> int:
        return int.from_bytes(self.take(size), "little")

    def varint(self) -> int:
        try:
            value, self.at = varint(self.data, self.at)
        except ValueError:
            self.take(_LONGEST_VARINT)  # raises if the number is only cut off
            raise ValueError("a LevelDB number has no end") from None
        return value


def log_entries(data: bytes, damaged: Damaged) -> Entries:
    """Each key and value that a `.log` file puts."""
    for batch in _batches(data, damaged):
        cursor = _Cursor(batch, 12)
        try:
            while cursor:
                kind, key = cursor.number(1), cursor.take(cursor.varint())
                if kind == _PUT:
                    yield key, cursor.take(cursor.varint())
        except ValueError as error:
            damaged(str(error))


def _batches(data: bytes, damaged: Damaged) -> Iterator[bytes]:
    """A batch that does not fit its block goes on in the next."""
    begun: Optional[bytes] = None
    for start in range(0, len(data), _LOG_BLOCK):
        block, at = data[start : start + _LOG_BLOCK], 0
        while at + _LOG_HEADER <= len(block) and any(block[at : at + _LOG_HEADER]):
            size, kind = struct.unpack_from("<HB", block, at + 4)
            piece, at = block[at + _LOG_HEADER : at + _LOG_HEADER + size], at + _LOG_HEADER + size
            continues = kind in (_MIDDLE, _LAST)
            if continues != (begun is not None) or not _WHOLE <= kind <= _LAST:
                damaged("a LevelDB record lacks its start or its end")
            begun = piece if kind in (_WHOLE, _FIRST) else begun + piece if continues and begun is not None else None
            if kind in (_WHOLE, _LAST) and begun is not None:
                yield begun
                begun = None
    if begun is not None:
        damaged("a LevelDB record is cut off")


def table_entries(data: bytes, damaged: Damaged) -> Entries:
    """Each key and value that an `.ldb` file puts."""
    if len(data) < _FOOTER or not data.endswith(_TABLE_MAGIC):
        raise Unreadable("not a whole LevelDB table")
    footer = _Cursor(data[-_FOOTER:])
    for _ in range(2):  # the place of its filters
        footer.varint()
    for _, place in _block(data, footer):
        try:
            yield from ((key[:-8], value) for key, value in _block(data, _Cursor(place)) if key[-8:-7] == b"\x01")
        except ValueError as error:
            damaged(str(error))


def _block(data: bytes, place: _Cursor) -> Entries:
    """Each key stores only what it does not share with the one before."""
    stored = _Cursor(data, place.varint())
    block, compression = stored.take(place.varint()), stored.number(1)
    if compression not in (_PLAIN, _SNAPPY):
        raise ValueError(f"unknown LevelDB compression {compression}")
    block = _unsnap(block) if compression else block
    cursor, key = _Cursor(block[: -4 * (int.from_bytes(block[-4:], "little") + 1)]), b""
    while cursor:
        shared, own, size = cursor.varint(), cursor.varint(), cursor.varint()
        key = key[:shared] + cursor.take(own)
        yield key, cursor.take(size)


def _unsnap(data: bytes) -> bytes:
    """Snappy's raw format, which cannot expand data more than about twenty times."""
    cursor, out = _Cursor(data), bytearray()
    expected = cursor.varint()
    while cursor:
        size, kind = divmod(cursor.number(1), 4)
        if not kind:
            out += cursor.take(1 + (size if size < 60 else cursor.number(size - 59)))
            continue
        back = (size >> 3 << 8) + cursor.number(1) if kind == 1 else cursor.number(2 * kind - 2)
        size = (size & 7) + 4 if kind == 1 else size + 1
        if not 0 < back <= len(out):
            raise ValueError("corrupt Snappy data")
        start = len(out) - back
        out += (out[start : start + size] * (size // back + 1))[:size]
    if len(out) != expected:
        raise ValueError("corrupt Snappy data")
    return bytes(out)
