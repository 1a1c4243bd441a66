"""VHDX: fixed, dynamic and differencing. Its log is not replayed."""

import functools
import struct
import uuid
from typing import Dict, List, Tuple

from .image import NOTHING, Container, Image, Opener
from .medium import Blocks, DiskError, Medium, Slice, Tables, read_mixed

_KIB = 1 << 10
_HEADERS, _REGION_TABLES = (64 * _KIB, 128 * _KIB), (192 * _KIB, 256 * _KIB)
_BLOCK_TABLE, _METADATA, _PARAMETERS, _DISK_SIZE, _SECTOR_SIZE, _PARENT = (
    uuid.UUID(text).bytes_le
    for text in (
        "2dc27766-f623-4200-9d64-115e9bfd4a08",
        "8b7ca206-4790-4b9a-b8fe-575f050f886e",
        "caa16737-fa36-4d43-b3b6-33f0aa44e76b",
        "2fa54224-cd1b-4876-b211-5dbed83bf4b8",
        "8141bf1d-a96f-4709-ba47-f233a8faab5f",
        "a8d35f2d-b30b-454d-abf7-d3d84834ab0c",
    )
)
_HAS_PARENT = 2
_NOT_PRESENT, _EMPTY, _WHOLE, _PARTIAL = 0, (1, 2, 3, 5), 6, 7
_SECTORS_PER_BITMAP = 1 << 23


class _Payload(Blocks):
    def __init__(self, file: Medium, size: int, block_size: int, sector_size: int, table: int, below: Medium) -> None:
        super().__init__(size, block_size)
        if sector_size not in (512, 4096) or block_size % (1 << 20):
            raise DiskError(f"its header is damaged: it claims blocks of {block_size} and sectors of {sector_size}")
        self._file, self._sector_size, self._table, self._below = file, sector_size, table, below
        self._tables = Tables(file, "<Q")
        self._per_bitmap = _SECTORS_PER_BITMAP * sector_size // block_size  # so many entries, then their bitmap's

    def _entry(self, index: int) -> Tuple[int, int]:
        """A state, and an offset in the file."""
        entry = self._tables.entry(self._table, index)
        return entry & 7, entry >> 20 << 20

    def _read_block(self, number: int, start: int, length: int) -> bytes:
        group, position = divmod(number, self._per_bitmap)
        state, offset = self._entry(number + group)
        if state == _WHOLE and offset:
            return self._file.read(offset + start, length)
        if state in _EMPTY:
            return bytes(length)
        below = Slice(self._below, number * self.block_size, self.block_size)
        if state == _NOT_PRESENT:
            return below.read(start, length)
        bitmap_state, bitmaps = self._entry((group + 1) * (self._per_bitmap + 1) - 1)
        if state != _PARTIAL or bitmap_state != _WHOLE:
            raise DiskError(f"the image's table is damaged at byte {number * self.block_size}")
        width = self.block_size // self._sector_size // 8
        bitmap, own = self._file.read(bitmaps + position * width, width), Slice(self._file, offset, self.block_size)
        return read_mixed(
            start, length, self._sector_size, lambda at: own if bitmap[at >> 3] >> (at & 7) & 1 else below
        )


def read(image: Image, name: str, opener: Opener) -> Container:
    file = image.file(name)
    headers = _sound_copies(file, _HEADERS, 4 * _KIB, b"head", "headers")
    _, data_id, log_id = max(struct.unpack_from("<8xQ16x16s16s", header) for header in headers)
    if any(log_id):
        image.warnings.append("its VHDX log was not replayed, so the last writes may be missing")
    table = _sound_copies(file, _REGION_TABLES, 64 * _KIB, b"regi", "region tables")[0]
    count = min(struct.unpack_from("<I", table, 8)[0], 2047)
    regions = dict(struct.iter_unpack("<16sQ8x", table[16 : 16 + 32 * count]))
    try:
        items = _metadata(file, regions[_METADATA])
        block_size, flags = items[_PARAMETERS].unpack("<II", 0)
        (size,), (sector_size,) = items[_DISK_SIZE].unpack("<Q", 0), items[_SECTOR_SIZE].unpack("<I", 0)
        below = _parent(image, items[_PARENT], opener) if flags & _HAS_PARENT else NOTHING
        payload = _Payload(file, size, block_size, sector_size, regions[_BLOCK_TABLE], below)
    except KeyError:
        raise DiskError("its metadata is damaged") from None
    return Container(payload, str(uuid.UUID(bytes_le=data_id)), sector_size)


def _metadata(file: Medium, start: int) -> Dict[bytes, Medium]:
    magic, count = file.unpack("<8s2xH", start)
    entries = struct.iter_unpack("<16sII8x", file.read(start + 32, 32 * count if magic == b"metadata" else 0))
    return {key: Slice(file, start + offset, length) for key, offset, length in entries}


def _parent(image: Image, locator: Medium, opener: Opener) -> Medium:
    def text(offset: int, length: int) -> str:
        return locator.read(offset, length).decode("utf-16-le", "replace")

    entries = struct.iter_unpack("<IIHH", locator.read(20, 12 * min(locator.unpack("<H", 18)[0], 64)))
    values = {text(key, key_length): text(value, length) for key, value, key_length, length in entries}
    paths = [values.get(key, "") for key in ("relative_path", "absolute_win32_path", "volume_path")]
    identities = {values["parent_linkage"], values.get("parent_linkage2") or values["parent_linkage"]}
    return image.parent(paths, {identity.strip("{}").lower() for identity in identities}, opener)


def _sound_copies(file: Medium, offsets: Tuple[int, int], size: int, magic: bytes, what: str) -> List[bytes]:
    copies = dict.fromkeys(file.peek(offset, size) for offset in offsets)
    sound = [
        copy
        for copy in copies
        if len(copy) == size and copy[:4] == magic and crc32c(magic + bytes(4) + copy[8:]) == copy[4:8]
    ]
    if not sound:
        raise DiskError(f"both of its {what} are cut off or fail their checksums")
    return sound


def crc32c(data: bytes) -> bytes:
    table, value = _crc_table(), 0xFFFFFFFF
    for byte in data:
        value = table[(value ^ byte) & 0xFF] ^ (value >> 8)
    return (value ^ 0xFFFFFFFF).to_bytes(4, "little")


@functools.lru_cache(1)
def _crc_table() -> List[int]:
    table = list(range(256))
    for _ in range(8):
        table = [(value >> 1) ^ (0x82F63B78 if value & 1 else 0) for value in table]
    return table
