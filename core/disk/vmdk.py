"""VMDK: a descriptor, alone or embedded, over flat, sparse and stream-optimized extents."""

import functools
import re
from typing import NamedTuple

from ..disk_marks import VMDK_ESX, VMDK_HOSTED
from ..real_files import reason
from .image import NOTHING, Container, Image, Opener
from .medium import SECTOR, Blocks, DiskError, Joined, Medium, Slice, Tables, Unsupported, Zeros, inflate

_HOSTED_HEADER = "<8xIQQQQI8xQ"
_AT_END = (1 << 64) - 1
_IS_COMPRESSED = 1 << 16
_LARGEST_DESCRIPTOR = 4 << 20
_LARGEST_GRAIN = 16 << 20
_EXTENT = re.compile(
    r'^[ \t]*(?:RW|RDONLY|NOACCESS) +(\d{1,18}) +(\w+)(?: +"([^\n]*)"(?: +(\d{1,18}))?)?', re.MULTILINE
)


class _Header(NamedTuple):
    """Of a sparse extent. Sizes and places are in sectors."""

    flags: int
    capacity: int
    grain: int
    descriptor: int
    descriptor_size: int
    per_table: int
    directory: int


class _Sparse(Blocks):
    def __init__(self, file: Medium, below: Medium) -> None:
        self._header = header = _header(file)
        if header.directory == _AT_END:  # a stream learns the place last, and repeats its header there
            self._header = header = _header(Slice(file, file.size - 2 * SECTOR, SECTOR))
        is_sound = header.per_table and header.directory and header.grain * SECTOR <= _LARGEST_GRAIN
        super().__init__(header.capacity * SECTOR, header.grain * SECTOR if is_sound else 0)
        self._file, self._below = file, below
        self._tables = Tables(file, "<I")
        self._inflated = functools.lru_cache(_LARGEST_GRAIN // max(self.block_size, 1 << 16))(self._inflate)

    def _read_block(self, number: int, start: int, length: int) -> bytes:
        group, position = divmod(number, self._header.per_table)
        table = self._tables.entry(self._header.directory * SECTOR, group)
        sector = self._tables.entry(table * SECTOR, position) if table > 1 else table
        if sector == 0:
            return self._below.read(number * self.block_size + start, length)
        if sector == 1:
            return bytes(length)
        if self._header.flags & _IS_COMPRESSED:
            return self._inflated(sector)[start : start + length]
        return self._file.read(sector * SECTOR + start, length)

    def _inflate(self, sector: int) -> bytes:
        (length,) = self._file.unpack("<8xI", sector * SECTOR)
        return inflate(self._file.read(sector * SECTOR + 12, min(length, 2 * self.block_size)), self.block_size)


def _header(file: Medium) -> _Header:
    magic = file.peek(0, 4)
    if magic == VMDK_HOSTED:
        return _Header(*file.unpack(_HOSTED_HEADER, 0))
    if magic == VMDK_ESX:
        capacity, grain, directory = file.unpack("<III", 12)
        return _Header(0, capacity, grain, 0, 0, 4096, directory)
    raise DiskError("the header of a sparse extent is cut off or damaged")


def read(image: Image, name: str, opener: Opener) -> Container:
    file = image.file(name)
    is_embedded = file.peek(0, 4) in (VMDK_HOSTED, VMDK_ESX)
    start, size = (SECTOR * value for value in _header(file)[3:5]) if is_embedded else (0, file.size)
    text = file.peek(start, min(size, _LARGEST_DESCRIPTOR)).partition(b"\0")[0].decode("utf-8", "surrogateescape")
    settings = {key.lower(): value for key, value in re.findall(r'(?m)^[ \t]*(\w+) *= *"?([^"\r\n]*)', text)}
    extents = _EXTENT.findall(text)
    if "encryption.keySafe" in text:
        raise Unsupported("an encrypted VMDK")
    if not extents:
        raise DiskError("it is one extent of a VMDK, without the descriptor" if is_embedded else "it lists no extent")
    below: Medium = NOTHING
    parent_id = settings.get("parentcid", "ffffffff").strip().lower()
    if parent_id != "ffffffff":
        below = image.parent([settings.get("parentfilenamehint", "")], {parent_id.zfill(8)}, opener)
    identity = settings.get("cid", "").strip().lower().zfill(8)
    if is_embedded and len(extents) == 1:  # it names itself, as it was called when it was made
        return Container(_Sparse(file, below), identity)
    parts, offset = [], 0
    for sectors, kind, recorded, skipped in extents:
        size = int(sectors) * SECTOR
        parts.append(_extent(image, kind, recorded, int(skipped or 0) * SECTOR, Slice(below, offset, size)))
        offset += size
    return Container(Joined(parts), identity)


def _extent(image: Image, kind: str, recorded: str, start: int, below: Medium) -> Medium:
    if kind == "ZERO" or not below.size:
        return Zeros(below.size)
    name = image.beside(recorded)
    if not name:
        return image.lose("missing_segment", below.size, f"its extent {recorded} does not lie beside it")
    try:
        file = image.file(name)
        if kind in ("FLAT", "VMFS"):
            return Slice(file, start, below.size)
        if kind in ("SPARSE", "VMFSSPARSE"):
            return Slice(_Sparse(file, below), 0, below.size)
    except OSError as error:
        return image.lose("missing_segment", below.size, f"its extent {recorded} cannot be read: {reason(error)}")
    return image.lose("disk_format", below.size, f"its extent {recorded} is of type {kind}, which is not read")
