"""Reading zip: by its central directory, or where that is lost, by the header in front of each member.

`zipfile` holds the whole directory in memory, and cannot open a zip that has been cut.
"""

import calendar
import io
import stat
import struct
import zlib
from typing import Any, BinaryIO, Callable, Dict, Iterator, List, NamedTuple, Set, Tuple

from ..formats import gzip
from ..formats.text import chunks_of
from ..limits import GIB, LimitError, Limits
from . import compression
from .member import CHUNK, Damaged, Member, Unsupported, text_of

LOCAL, CENTRAL, END, DESCRIPTOR = b"PK\x03\x04", b"PK\x01\x02", b"PK\x05\x06", b"PK\x07\x08"
MAGIC = (LOCAL, END, DESCRIPTOR + LOCAL, b"PK00" + LOCAL)
_LOCAL = struct.Struct("<4s2xHHHHIIIHH")
_CENTRAL = struct.Struct("<4sxB2xHHHHIIIHHH4xII")
_ENCRYPTED, _SIZES_FOLLOW, _UTF8 = 0x1, 0x8, 0x800
_STORED, _DEFLATE, _BZIP2, _LZMA, _ZSTD, _XZ = 0, 8, 12, 14, 93, 95
_METHOD_NAMES = {1: "Shrink", 6: "Implode", 9: "Deflate64", 98: "PPMd"}
_UNIX_SYSTEMS = (3, 19)
_IN_ZIP64 = 0xFFFFFFFF
_UNKNOWN = 1 << 62
_FILETIME_EPOCH = 11644473600


class _Header(NamedTuple):
    name: bytes
    extra: Dict[int, bytes]
    flags: int
    method: int
    time: int
    date: int
    crc: int
    packed: int
    size: int
    offset: int
    mode: int = 0


class ZipReader:
    def __init__(self, file: BinaryIO, limits: Limits, damaged: Callable[[str], None]) -> None:
        """`damaged` is told of what is lost, and may raise."""
        self._file = file
        self._length = file.seek(0, 2)
        self._limits = limits
        self._damaged = damaged
        self._measured = 0

    def members(self) -> Iterator[Member]:
        listed: Set[int] = set()
        try:
            for entry in self._directory():
                listed.add(entry.offset)
                yield self._member(entry)
        except Damaged as damage:
            self._damaged(str(damage))
            yield from (self._member(entry) for entry in self._local_headers() if entry.offset not in listed)

    def _at(self, offset: int, count: int) -> bytes:
        if not 0 <= offset <= self._length:
            return b""
        self._file.seek(offset)
        return self._file.read(count)

    def _directory_bounds(self) -> Tuple[int, int, int, int]:
        """Where the directory starts and ends, its count of entries, and how far offsets are shifted."""
        start = max(0, self._length - (1 << 16) - 22)
        tail = self._at(start, 1 << 17)
        at = tail.rfind(END, 0, max(0, len(tail) - 18))
        if at < 0:
            raise Damaged("the zip is cut short: it has no central directory")
        end = start + at
        disk, count, size, offset = struct.unpack_from("<H4xHII", tail, at + 4)
        if self._at(end - 20, 4) == b"PK\x06\x07" and self._at(end - 76, 4) == b"PK\x06\x06":
            end -= 76
            disk, count, size, offset = struct.unpack("<I12xQQQ", self._at(end + 16, 40))
        if disk:
            raise Damaged("this is one part of a split zip")
        if end - size != offset and not self._at(0, 8).startswith(MAGIC[2:]):
            # Also what a cut zip looks like when its last whole member is itself a zip.
            raise Damaged("the central directory is not where the zip says it is")
        return end - size, end, count, end - size - offset

    def _directory(self) -> Iterator[_Header]:
        at, end, count, shift = self._directory_bounds()
        seen = 0
        while at < end:
            fixed = self._at(at, _CENTRAL.size)
            if len(fixed) < _CENTRAL.size or not fixed.startswith(CENTRAL):
                raise Damaged(f"bad central directory entry at byte {at}")
            _, system, flags, method, time, date, crc, packed, size, *rest = _CENTRAL.unpack(fixed)
            name_length, extra_length, comment_length, attributes, offset = rest
            name, extra = self._file.read(name_length), _extra_fields(self._file.read(extra_length))
            size, packed, offset = _widen([size, packed, offset], extra)
            mode = attributes >> 16 if system in _UNIX_SYSTEMS else 0
            at += _CENTRAL.size + name_length + extra_length + comment_length
            seen += 1
            yield _Header(name, extra, flags, method, time, date, crc, packed, size, offset + shift, mode)
        if seen != count and seen & 0xFFFF != count:  # writers without zip64 let the count wrap
            raise Damaged(f"the central directory lists {seen} of {count} members")

    def _local_header(self, offset: int) -> Tuple[_Header, int]:
        """The header at an offset, and where its data starts."""
        fixed = self._at(offset, _LOCAL.size)
        if len(fixed) < _LOCAL.size or not fixed.startswith(LOCAL):
            raise Damaged(f"bad zip header at byte {offset}")
        _, flags, method, time, date, crc, packed, size, name_length, extra_length = _LOCAL.unpack(fixed)
        name, extra = self._file.read(name_length), _extra_fields(self._file.read(extra_length))
        if not name or len(name) < name_length or b"\0" in name:
            raise Damaged(f"bad zip header at byte {offset}")
        size, packed = _widen([size, packed], extra)
        start = offset + _LOCAL.size + name_length + extra_length
        return _Header(name, extra, flags, method, time, date, crc, packed, size, offset), start

    def _local_headers(self) -> Iterator[_Header]:
        offset = compression.find(self._file, (LOCAL,), 0)
        while offset >= 0:
            try:
                entry, start = self._local_header(offset)
            except Damaged as damage:
                self._damaged(str(damage))
                offset = compression.find(self._file, (LOCAL,), offset + 1)
                continue
            if entry.flags & _SIZES_FOLLOW:
                entry = self._measure(entry, start)
            yield entry
            end = start + entry.packed
            # Only a length that leads to another record is trusted; what lies within it may be a zip of its own.
            is_sound = self._at(end, 2) in (b"PK", b"P", b"") and end <= self._length
            is_stored_to_end = entry.method == _STORED and end > self._length and entry.packed == entry.size
            offset = -1 if is_stored_to_end else compression.find(self._file, (LOCAL,), end if is_sound else start)

    def _measure(self, entry: _Header, start: int) -> _Header:
        """A zip written as a stream states a member's sizes only after its data."""
        is_deflate = entry.method == _DEFLATE and not entry.flags & _ENCRYPTED
        for end in self._deflate_end(start) if is_deflate else self._descriptors(start):
            record = self._at(end, 24).ljust(24, b"\xff")
            for layout in ("<IQQ", "<III") if 1 in entry.extra else ("<III", "<IQQ"):
                crc, packed, size = struct.unpack_from(layout, record, 4 * record.startswith(DESCRIPTOR))
                if packed == end - start:
                    return entry._replace(crc=crc, packed=packed, size=size)
        following = compression.find(
            self._file, (LOCAL, CENTRAL), start
        )  # never take another member's bytes for its own
        return entry._replace(packed=max(0, (self._length if following < 0 else following) - start), size=_UNKNOWN)

    def _deflate_end(self, start: int) -> Iterator[int]:
        self._file.seek(start)
        try:
            for data in compression.decode(self._file, gzip.Inflater(-15), "deflate"):
                self._spend(len(data))
        except Damaged:
            return
        yield self._file.tell()

    def _descriptors(self, start: int) -> Iterator[int]:
        while True:
            at = compression.find(self._file, (DESCRIPTOR,), start)
            self._spend(CHUNK + (self._length if at < 0 else at) - start)
            if at < 0:
                return
            yield at
            start = at + 1

    def _spend(self, count: int) -> None:
        self._measured += count
        if self._measured > self._limits.max_expanded_gib * GIB:
            raise LimitError("the expanded size", "max_expanded_gib", self._limits.max_expanded_gib)

    def _member(self, entry: _Header) -> Member:
        name, link = _name(entry), ""
        kind = "dir" if name.endswith("/") or stat.S_ISDIR(entry.mode) else "file"
        if stat.S_ISLNK(entry.mode) and entry.size < CHUNK:
            try:
                kind, link = "symlink", text_of(b"".join(self._content(entry)))
            except (Damaged, Unsupported):
                kind = "file"  # reading it as one reports the cause
        mtime, zoneless = _mtime(entry)
        size = 0 if entry.size == _UNKNOWN else entry.size
        return Member(name, kind, size, mtime, _uid(entry), "", link, lambda: self._content(entry), zoneless)

    def _content(self, entry: _Header) -> Iterator[bytes]:
        if entry.flags & _ENCRYPTED:
            raise Unsupported("encrypted zip member; unpack the zip with its password first")
        local, start = self._local_header(entry.offset)
        if local.name != entry.name and _name(local) != _name(entry):
            raise Damaged(f"the member's own header calls it {_name(local)}")
        self._file.seek(start)
        crc = size = 0
        for data in self._decoded(entry):
            crc, size = zlib.crc32(data, crc), size + len(data)
            if size > entry.size:
                raise Damaged("the member is longer than its header says")
            yield data
        if size < entry.size:
            raise Damaged("the member is cut short")
        if crc != entry.crc:
            raise Damaged("the member fails its CRC check")

    def _decoded(self, entry: _Header) -> Iterator[bytes]:
        if entry.method == _STORED or not entry.packed:
            return chunks_of(io.BufferedReader(_Slice(self._file, entry.packed)))
        if entry.method == _ZSTD:
            return compression.decode_zstd(io.BufferedReader(_Slice(self._file, entry.packed)))
        if entry.method == _LZMA:
            return self._lzma(entry)
        if entry.method not in _DECODERS:
            method = _METHOD_NAMES.get(entry.method, f"method {entry.method}")
            raise Unsupported(f"zip member compressed with {method}; unpack the zip with 7-Zip or unzip first")
        name, decoder = _DECODERS[entry.method]
        return compression.decode(self._file, decoder(), name, entry.packed)

    def _lzma(self, entry: _Header) -> Iterator[bytes]:
        """Zip's header for LZMA differs from the stand-alone one, which is rebuilt from it."""
        lzma = compression.optional_module("lzma")
        decoder = lzma.LZMADecompressor(lzma.FORMAT_ALONE)
        has_end_marker = entry.flags & 0x2
        try:
            decoder.decompress(
                self._file.read(9)[4:] + (b"\xff" * 8 if has_end_marker else struct.pack("<Q", entry.size))
            )
        except lzma.LZMAError:
            raise Damaged("the lzma data is corrupt") from None
        return compression.decode(self._file, decoder, "lzma", max(0, entry.packed - 9))


_DECODERS: Dict[int, Tuple[str, Callable[[], Any]]] = {
    _DEFLATE: ("deflate", lambda: gzip.Inflater(-15)),
    _BZIP2: ("bzip2", lambda: compression.optional_module("bz2").BZ2Decompressor()),
    _XZ: ("xz", lambda: compression.optional_module("lzma").LZMADecompressor()),
}


class _Slice(io.RawIOBase):
    """The next so many bytes of a file."""

    def __init__(self, file: BinaryIO, count: int) -> None:
        self._file = file
        self._left = count

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._file.read(min(len(buffer), self._left))
        buffer[: len(data)] = data
        self._left -= len(data)
        return len(data)


def _extra_fields(data: bytes) -> Dict[int, bytes]:
    fields, at = {}, 0
    while at + 4 <= len(data):
        key, length = struct.unpack_from("<HH", data, at)
        fields[key] = data[at + 4 : at + 4 + length]
        at += 4 + length
    return fields


def _widen(numbers: List[int], extra: Dict[int, bytes]) -> List[int]:
    """Replace each number that did not fit 32 bits with the next one of the zip64 field."""
    field = extra.get(1, b"")
    wide = (int.from_bytes(field[at : at + 8], "little") for at in range(0, len(field), 8))
    return [next(wide, number) if number == _IN_ZIP64 else number for number in numbers]


def _name(entry: _Header) -> str:
    """Many writers use UTF-8 without saying so, and some on Windows use backslashes."""
    unicode_path = entry.extra.get(0x7075, b"")
    is_current = unicode_path[1:5] == struct.pack("<I", zlib.crc32(entry.name))
    raw = unicode_path[5:] if is_current else entry.name
    try:
        name = raw.decode("utf-8")
    except UnicodeDecodeError:
        name = text_of(raw) if entry.flags & _UTF8 or entry.mode else raw.decode("cp437")
    return name.replace("\\", "/")


def _mtime(entry: _Header) -> Tuple[float, bool]:
    """The modification time, and whether it is only the writer's wall-clock time."""
    unix, ntfs = entry.extra.get(0x5455, b""), entry.extra.get(0x000A, b"")
    if len(unix) >= 5 and unix[0] & 1:
        return int.from_bytes(unix[1:5], "little"), False
    seconds = int.from_bytes(ntfs[8:16], "little") / 1e7 - _FILETIME_EPOCH
    if ntfs[4:6] == b"\x01\x00" and 0 < seconds < 1e11:
        return seconds, False
    date, time = entry.date, entry.time
    year, month, day = 1980 + (date >> 9), date >> 5 & 15, date & 31
    if not (1 <= month <= 12 and day) or (year, month, day) == (1980, 1, 1):  # what writers put for "unknown"
        return 0, False
    return calendar.timegm((year, month, day, time >> 11, time >> 5 & 63, (time & 31) * 2)), True


def _uid(entry: _Header) -> int:
    field = entry.extra.get(0x7875, b"")
    return int.from_bytes(field[2 : 2 + field[1]], "little") if len(field) > 2 and field[0] == 1 else -1
