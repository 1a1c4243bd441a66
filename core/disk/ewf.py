"""Expert Witness images (E01, and SMART's S01): chunks with checksums, listed in tables, spread over segment files."""

import bisect
import functools
import itertools
import struct
import zlib
from typing import Dict, List, NamedTuple, Optional, Tuple

from ..disk_marks import EWF
from ..fs.os_files import to_text
from ..real_files import reason
from ..terminal import plural
from .image import Container, Image, Opener
from .medium import Blocks, DiskError, Medium, inflate

_FILE_HEADER = struct.Struct("<8sxH2x")
_SECTION = struct.Struct("<16sQ48xI")
_TABLE = struct.Struct("<I4xQ4xI")
_COMPRESSED = 1 << 31
_LARGEST_CHUNK = 64 << 20
_MOST_ENTRIES = 1 << 24
_CACHED_BYTES = 16 << 20


class _Geometry(NamedTuple):
    chunk_size: int
    sector_size: int
    size: int
    set_id: bytes  # the same in all segments of one image


class _Table(NamedTuple):
    file: Medium
    starts: List[int]  # of its entries, and of their copy
    chunks: int
    base: int


class _Segment:
    """One file's chain of sections."""

    def __init__(self, file: Medium, name: str) -> None:
        self._file, self.name = file, to_text(name)
        self.tables: List[_Table] = []
        self.geometry: Optional[_Geometry] = None
        self.is_last = False
        self.bad_ranges = 0
        self.fault = ""
        self._is_table_lost = False
        try:
            self._walk()
        except OSError as error:
            self.fault = reason(error)

    def _walk(self) -> None:
        at = _FILE_HEADER.size
        while True:
            data = self._file.read(at, _SECTION.size)
            label, following, checksum = _SECTION.unpack(data)
            kind = label.rstrip(b"\0")
            if zlib.adler32(data[:-4]) != checksum:
                raise DiskError(f"the section at byte {at} fails its checksum")
            if self._is_table_lost and kind != b"table2":
                raise DiskError(f"the table before byte {at} fails its checksum")
            if kind in (b"next", b"done"):
                self.is_last = kind == b"done"
                return
            if following <= at:
                raise DiskError(f"the section at byte {at} leads backwards")
            self._take(kind, at + _SECTION.size, following)
            at = following

    def _take(self, kind: bytes, start: int, end: int) -> None:
        if kind in (b"volume", b"disk", b"data"):
            self.geometry = self.geometry or _geometry(self._file.peek(start, min(end - start, 1052)))
        elif kind in (b"table", b"table2"):
            self._take_table(start, is_copy=kind == b"table2" and not self._is_table_lost)
        elif kind == b"error2":
            self.bad_ranges = self._file.unpack("<I", start)[0]

    def _take_table(self, start: int, is_copy: bool) -> None:
        data = self._file.read(start, _TABLE.size)
        count, base, checksum = _TABLE.unpack(data)
        is_sound = zlib.adler32(data[:-4]) == checksum and count <= _MOST_ENTRIES
        if not is_copy:
            self._is_table_lost = not is_sound
            self.tables += [_Table(self._file, [start + _TABLE.size], count, base)] if is_sound else []
        elif is_sound and self.tables:
            self.tables[-1].starts.append(start + _TABLE.size)


def _geometry(data: bytes) -> Optional[_Geometry]:
    if len(data) < 94 or zlib.adler32(data[:-4]) != int.from_bytes(data[-4:], "little"):
        return None
    sectors_per_chunk, sector_size, sectors = struct.unpack_from("<IIQ", data, 8)
    set_id = data[64:80] if len(data) > 94 else b""
    return _Geometry(sectors_per_chunk * sector_size, sector_size, sectors * sector_size, set_id)


class _Chunks(Blocks):
    def __init__(self, geometry: _Geometry, tables: List[Tuple[int, _Table]], lost: str) -> None:
        """Each table comes with the number of its first chunk. `lost` says why some chunks are in none."""
        super().__init__(geometry.size, geometry.chunk_size if geometry.chunk_size <= _LARGEST_CHUNK else 0)
        self._firsts = [first for first, _ in tables]
        self._tables = [table for _, table in tables]
        self._lost = lost
        self._entries = functools.lru_cache(32)(self._load_entries)
        self._chunk = functools.lru_cache(max(2, _CACHED_BYTES // self.block_size))(self._load_chunk)

    def _read_block(self, number: int, start: int, length: int) -> bytes:
        return self._chunk(number)[start : start + length]

    def _load_entries(self, index: int) -> bytes:
        table = self._tables[index]
        for start in table.starts:
            data = table.file.peek(start, 4 * table.chunks + 4)
            entries, checksum = data[: 4 * table.chunks], data[4 * table.chunks :]
            # In SMART's tables the first chunk follows the entries at once, with no checksum between.
            is_bare = table.base + int.from_bytes(entries[:4], "little") % _COMPRESSED == start + 4 * table.chunks
            if len(checksum) == 4 and (is_bare or zlib.adler32(entries) == int.from_bytes(checksum, "little")):
                return entries
        return b""

    def _load_chunk(self, number: int) -> bytes:
        index = bisect.bisect_right(self._firsts, number) - 1
        if index < 0 or number - self._firsts[index] >= self._tables[index].chunks:
            raise DiskError(self._lost)
        table, entries, offset = self._tables[index], self._entries(index), number * self.block_size
        if not entries:
            raise DiskError(f"the image's table for byte {offset} fails its checksum")
        (entry,) = struct.unpack_from("<I", entries, 4 * (number - self._firsts[index]))
        start, length = table.base + entry % _COMPRESSED, min(self.block_size, self.size - offset)
        if entry & _COMPRESSED:
            return inflate(table.file.peek(start, self.block_size + self.block_size // 8 + 64), self.block_size)
        data = table.file.read(start, length + 4)
        if zlib.adler32(data[:-4]) != int.from_bytes(data[-4:], "little"):
            raise DiskError(f"the image's chunk at byte {offset} fails its checksum")
        return data[:-4]


def read(image: Image, name: str, _: Opener) -> Container:
    segments = _segments(image, name)
    geometry = next((segment.geometry for segment in segments.values() if segment.geometry), None)
    if not geometry:
        raise DiskError("the section that gives its size is missing or fails its checksum")
    for segment in segments.values():
        if segment.geometry and segment.geometry != geometry:
            segment.tables, segment.is_last, segment.fault = [], False, "it belongs to another image"
        if segment.bad_ranges:
            image.warnings.append(f"{plural(segment.bad_ranges, 'range')} of sectors could not be read at acquisition")
    total = -(-geometry.size // max(1, geometry.chunk_size))
    tables = _placed(segments, total)
    lost = (total - sum(table.chunks for _, table in tables)) * geometry.chunk_size
    why = _first_fault(segments) or "its tables do not cover the disk"
    if lost > 0:
        image.lose("missing_segment", min(lost, geometry.size), why)
    return Container(_Chunks(geometry, tables, why), sector_size=geometry.sector_size)


def _segments(image: Image, name: str) -> Dict[int, _Segment]:
    """By the number that each gives itself, in order."""
    own = _FILE_HEADER.unpack(image.file(name).read(0, _FILE_HEADER.size))[1]
    names = {own: name}
    for other in image.numbered(name, "[e-z][0-9a-z]{2}").values():
        try:
            file = image.file(other)
            magic, number = _FILE_HEADER.unpack(file.read(0, _FILE_HEADER.size))
        except OSError:
            magic, number = b"", 0  # it will be named as missing
        if magic != EWF or names.setdefault(number, other) != other:
            image.parts.discard(other)
    return {number: _Segment(image.file(names[number]), names[number]) for number in sorted(names)}


def _placed(segments: Dict[int, _Segment], total: int) -> List[Tuple[int, _Table]]:
    """A table does not say which chunks it lists. They are counted from the start, and past a loss from the end."""
    front: List[_Table] = []
    number = 1
    while number in segments:
        front += segments[number].tables
        number += 1
        if segments[number - 1].fault or segments[number - 1].is_last:
            break
    back: List[_Table] = []
    last = max(segments)
    if segments[last].is_last:
        while last >= number and last in segments and not segments[last].fault:
            back[:0] = segments[last].tables
            last -= 1
    start = total - sum(table.chunks for table in back)
    return _numbered(front, 0) + (_numbered(back, start) if start >= sum(table.chunks for table in front) else [])


def _numbered(tables: List[_Table], first: int) -> List[Tuple[int, _Table]]:
    return list(zip(itertools.accumulate([first, *(table.chunks for table in tables)]), tables))


def _first_fault(segments: Dict[int, _Segment]) -> str:
    for number in range(1, max(segments) + 2):
        if number not in segments:
            stem, _, suffix = next(iter(segments.values())).name.rpartition(".")
            return f"segment {number}{f' ({stem}.{suffix[:1]}{number:02})' if stem and number < 100 else ''} is missing"
        if segments[number].fault:
            return f"segment {segments[number].name} is damaged: {segments[number].fault}"
        if segments[number].is_last:
            break
    return ""
