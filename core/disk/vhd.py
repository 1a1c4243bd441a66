"""VHD: fixed, dynamic and differencing."""

import struct
from typing import List

from ..disk_marks import VHD
from .image import NOTHING, Container, Image, Opener
from .medium import SECTOR, Blocks, DiskError, Medium, Slice, Tables, read_mixed

_FOOTER = struct.Struct(">16xQ24xQ4xII16s")
_HEADER = ">8s8xQ4xII4x16s8x512s"
_LOCATORS = 576
_LOCATOR_ENCODINGS = {b"W2ru": "utf-16-le", b"W2ku": "utf-16-le", b"MacX": "utf-8"}
_FIXED, _DIFFERENCING = 2, 4
_ABSENT = 0xFFFFFFFF


class _Dynamic(Blocks):
    def __init__(self, file: Medium, size: int, block_size: int, table: int, count: int, below: Medium) -> None:
        super().__init__(size, block_size)
        self._file, self._table, self._count, self._below = file, table, count, below
        self._tables = Tables(file, ">I")
        self._bitmap_size = -(-block_size // (8 * SECTOR * SECTOR)) * SECTOR

    def _read_block(self, number: int, start: int, length: int) -> bytes:
        if number >= self._count:
            raise DiskError("the image's table of blocks is too short for its size")
        sector = self._tables.entry(self._table, number)
        below = Slice(self._below, number * self.block_size, self.block_size)
        if sector == _ABSENT:
            return below.read(start, length)
        own = Slice(self._file, sector * SECTOR + self._bitmap_size, self.block_size)
        if self._below is NOTHING:
            return own.read(start, length)
        bitmap = self._file.read(sector * SECTOR, self._bitmap_size)
        return read_mixed(start, length, SECTOR, lambda at: own if bitmap[at >> 3] & (0x80 >> (at & 7)) else below)


def read(image: Image, name: str, opener: Opener) -> Container:
    file = image.file(name)
    copies = (file.peek(file.size - SECTOR, SECTOR), file.peek(0, SECTOR))
    footers = [copy for copy in copies if len(copy) == SECTOR and copy.startswith(VHD)]
    if not footers:
        raise DiskError("it is cut short")
    footer = max(footers, key=_is_sound)
    if not _is_sound(footer):
        image.warnings.append("its VHD footer fails its checksum")
    header, size, kind, _, identity = _FOOTER.unpack_from(footer)
    if kind == _FIXED:
        return Container(Slice(file, 0, min(size, file.size - SECTOR)), identity.hex())
    magic, table, count, block_size, parent_id, parent_name = file.unpack(_HEADER, header)
    if magic != b"cxsparse":
        raise DiskError("its header is damaged")
    below: Medium = NOTHING
    if kind == _DIFFERENCING:
        names = [parent_name.decode("utf-16-be", "replace").partition("\0")[0], *_located(file, header)]
        below = image.parent(names, {parent_id.hex()}, opener)
    return Container(_Dynamic(file, size, block_size, table, count, below), identity.hex())


def _is_sound(footer: bytes) -> bool:
    return bool(~(sum(footer) - sum(footer[64:68])) & 0xFFFFFFFF == _FOOTER.unpack_from(footer)[3])


def _located(file: Medium, header: int) -> List[str]:
    locators = struct.iter_unpack(">4s4xI4xQ", file.read(header + _LOCATORS, 8 * 24))
    return [
        file.peek(offset, min(length, 1 << 16)).decode(_LOCATOR_ENCODINGS[code], "replace").partition("\0")[0]
        for code, length, offset in locators
        if code in _LOCATOR_ENCODINGS
    ]
