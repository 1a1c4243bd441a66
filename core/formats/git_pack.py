"""A git pack and its index: where an object lies, and the bytes or the delta stored there."""

import bisect
import struct
import zlib
from typing import BinaryIO, NamedTuple, Optional, Tuple

KINDS = {1: "commit", 2: "tree", 3: "blob", 4: "tag"}
_OFFSET_DELTA, _ID_DELTA = 6, 7
_INDEX_V2 = b"\xfftOc\0\0\0\2"
_FANOUT = struct.Struct(">256I")
_LONGEST_HEADER = 64


class GitError(ValueError):
    """An object is missing, damaged or past a limit."""


class Packed(NamedTuple):
    kind: str  # empty for a delta, which has one of the two bases
    data: bytes
    base_offset: int = 0
    base_id: str = ""


class Pack:
    """Both files stay on disk, since a project's may be gigabytes."""

    def __init__(self, pack: BinaryIO, index: BinaryIO, id_size: int = 20) -> None:
        self._pack, self._index, self._id_size = pack, index, id_size
        self._is_v2 = _read(index, 0, 8) == _INDEX_V2
        start = 8 if self._is_v2 else 0
        self._fanout = (0, *_FANOUT.unpack(_read(index, start, _FANOUT.size)))
        self._table, self._count = start + _FANOUT.size, self._fanout[-1]
        if _read(pack, 0, 4) != b"PACK" or list(self._fanout) != sorted(self._fanout):
            raise GitError("not a pack with its index")

    def __len__(self) -> int:
        return int(self._count)

    def __getitem__(self, number: int) -> bytes:
        """The ids, in order."""
        size = self._id_size
        return _read(self._index, self._table + (number * size if self._is_v2 else number * (size + 4) + 4), size)

    def find(self, object_id: str) -> Optional[int]:
        wanted = bytes.fromhex(object_id)
        end = self._fanout[wanted[0] + 1]
        number = bisect.bisect_left(self, wanted, self._fanout[wanted[0]], end)
        return self._offset(number) if number < end and self[number] == wanted else None

    def at(self, offset: int, limit: int) -> Packed:
        self._pack.seek(offset)
        header = self._pack.read(_LONGEST_HEADER)
        number, at = _varint(header, 0)
        kind, size = number >> 4 & 7, number & 15 | number >> 7 << 4
        base_offset, base_id = 0, ""
        if kind == _OFFSET_DELTA:
            distance, at = _distance(header, at)
            base_offset = offset - distance
            if not 0 < base_offset < offset:
                raise GitError("a delta's base lies outside its pack")
        elif kind == _ID_DELTA:
            base_id, at = header[at : at + self._id_size].hex(), at + self._id_size
        elif kind not in KINDS:
            raise GitError("an unknown kind of object")
        self._pack.seek(offset + at)
        return Packed(KINDS.get(kind, ""), inflate(self._pack, _within(size, limit)), base_offset, base_id)

    def _offset(self, number: int) -> int:
        if not self._is_v2:
            return int.from_bytes(_read(self._index, self._table + number * (self._id_size + 4), 4), "big")
        offsets = self._table + self._count * (self._id_size + 4)
        offset = int.from_bytes(_read(self._index, offsets + 4 * number, 4), "big")
        if offset >> 31:
            offset = int.from_bytes(_read(self._index, offsets + 4 * self._count + 8 * (offset - (1 << 31)), 8), "big")
        if offset >> 42:
            raise GitError("an offset lies outside its pack")
        return offset


def inflate(stream: BinaryIO, most: int) -> bytes:
    """One zlib stream of at most `most` bytes."""
    inflater, data = zlib.decompressobj(), bytearray()
    try:
        while not inflater.eof:
            chunk = stream.read(4096 + len(data) // 2)
            if not chunk:
                raise GitError("an object is cut short")
            data += inflater.decompress(chunk, most + 1 - len(data))
            _within(len(data), most)
    except zlib.error as error:
        raise GitError("an object does not decompress") from error
    return bytes(data)


def apply_delta(base: bytes, delta: bytes, limit: int) -> bytes:
    base_size, at = _varint(delta, 0)
    size, at = _varint(delta, at)
    _within(size, limit)
    made = bytearray()
    while at < len(delta) and len(made) <= size:
        code, at = delta[at], at + 1
        if code < 0x80:
            made += delta[at : at + code]
            at += code
            continue
        fields = 0  # four bytes of offset and three of length, each present only if its bit is set
        for byte in range(7):
            if code >> byte & 1:
                fields, at = fields | int.from_bytes(delta[at : at + 1], "big") << 8 * byte, at + 1
        start = fields & 0xFFFFFFFF
        made += base[start : start + (fields >> 32 or 0x10000)]
    if base_size != len(base) or size != len(made):
        raise GitError("a delta does not fit its base")
    return bytes(made)


def _within(size: int, limit: int) -> int:
    if size > limit:
        raise GitError(f"an object is larger than {limit:,} bytes")
    return size


def _varint(data: bytes, at: int) -> Tuple[int, int]:
    number = 0
    for index, byte in enumerate(data[at : at + 10]):
        number |= (byte & 0x7F) << 7 * index
        if byte < 0x80:
            return number, at + index + 1
    raise GitError("a size has no end")


def _distance(data: bytes, at: int) -> Tuple[int, int]:
    number = -1
    for index, byte in enumerate(data[at : at + 10]):
        number = (number + 1) << 7 | byte & 0x7F
        if byte < 0x80:
            return number, at + index + 1
    raise GitError("an offset has no end")


def _read(stream: BinaryIO, offset: int, size: int) -> bytes:
    stream.seek(offset)
    data = stream.read(size)
    if len(data) != size:
        raise GitError("a pack or its index is cut short")
    return data
