"""Partition tables: GPT, and MBR with its extended partitions."""

import struct
import uuid
import zlib
from typing import Callable, Iterator, List, NamedTuple, Optional, Set, Tuple

from ..disk_marks import GPT
from ..real_files import reason
from .medium import Medium

SECTOR_SIZES = (512, 4096)
_GPT_HEADER = struct.Struct("<8s4xII52xQIII")
_LARGEST_GPT = 1 << 20
_EXTENDED, _PROTECTIVE = (0x05, 0x0F, 0x85), 0xEE
_MOST_LOGICAL = 256


class Partition(NamedTuple):
    number: int  # as Linux counts
    start: int  # bytes
    size: int
    kind: str  # a GUID, or two hex digits
    uuid: str = ""  # as fstab's PARTUUID spells it
    label: str = ""
    windows_id: bytes = b""  # as the registry's MountedDevices spells it


class _MbrEntry(NamedTuple):
    flag: int
    kind: int
    start: int  # sectors
    sectors: int


def has_table(head: bytes) -> bool:
    return any(head[size : size + 8] == GPT for size in SECTOR_SIZES) or any(entry.kind for entry in _mbr_entries(head))


def read(disk: Medium, sector_size: int, fits: Callable[[int], bool], lose: Callable[[str], None]) -> List[Partition]:
    """`sector_size` is the container's claim, if any. `fits` says whether a volume starts at an offset."""
    first = disk.peek(0, 512)
    entries = _mbr_entries(first)
    is_protective = any(entry.kind == _PROTECTIVE for entry in entries)
    if is_protective or not any(entry.kind for entry in entries):  # else a GPT is left over from an earlier use
        found = _gpt(disk)
        if found is not None:
            return found
        if is_protective:
            lose("its GPT and the copy of it are damaged")
    # An MBR does not say how large a sector is, and an imaging tool may have recorded the wrong size.
    sizes = sorted(SECTOR_SIZES, key=lambda size: size != sector_size)
    size = max(sizes, key=lambda size: sum(_leads_somewhere(disk, entry, size, fits) for entry in entries))
    signature = first[440:444]
    return [
        Partition(
            number,
            start * size,
            entry.sectors * size,
            f"{entry.kind:02x}",
            f"{signature[::-1].hex()}-{number:02x}",
            windows_id=signature + struct.pack("<Q", start * size),
        )
        for number, start, entry in _mbr(disk, entries, size, lose)
    ]


def _leads_somewhere(disk: Medium, entry: _MbrEntry, size: int, fits: Callable[[int], bool]) -> bool:
    try:
        if entry.kind in _EXTENDED:
            return bool(_mbr_entries(disk.peek(entry.start * size, 512)))
        return bool(entry.kind) and fits(entry.start * size)
    except OSError:
        return False


def _mbr_entries(sector: bytes) -> List[_MbrEntry]:
    """All four, or none if this is no table. A boot sector has the same last bytes, but code or text before them."""
    if sector[510:512] != b"\x55\xaa":
        return []
    entries = [_MbrEntry(*values) for values in struct.iter_unpack("<B3xB3xII", sector[446:510])]
    if any(entry.flag not in (0, 0x80) for entry in entries):
        return []
    unused = _MbrEntry(0, 0, 0, 0)
    return [entry if entry.sectors and (entry.start or entry.kind in _EXTENDED) else unused for entry in entries]


def _mbr(
    disk: Medium, entries: List[_MbrEntry], size: int, lose: Callable[[str], None]
) -> Iterator[Tuple[int, int, _MbrEntry]]:
    """The number, first sector and entry of each partition."""
    for number, entry in enumerate(entries, 1):
        if entry.kind not in (0, _PROTECTIVE, *_EXTENDED):
            yield number, entry.start, entry
    chains = (_logical(disk, entry.start, size, lose) for entry in entries if entry.kind in _EXTENDED)
    for number, (start, entry) in enumerate((one for chain in chains for one in chain), 5):
        yield number, start, entry


def _logical(disk: Medium, first: int, size: int, lose: Callable[[str], None]) -> Iterator[Tuple[int, _MbrEntry]]:
    seen: Set[int] = set()
    at = first
    while at not in seen and len(seen) < _MOST_LOGICAL:
        seen.add(at)
        try:
            sector = disk.read(at * size, 512)
        except OSError as error:
            lose(f"the list of logical partitions breaks off at sector {at}: {reason(error)}")
            return
        entries = _mbr_entries(sector)
        if not entries and (any(sector) or at != first):
            lose(f"the list of logical partitions is damaged at sector {at}")
        yield from ((at + entry.start, entry) for entry in entries if entry.kind not in (0, *_EXTENDED))
        following = [first + entry.start for entry in entries if entry.kind in _EXTENDED]
        if not following:
            return
        at = following[0]
    lose(f"the list of logical partitions leads in a circle, or has more than {_MOST_LOGICAL}")


def _gpt(disk: Medium) -> Optional[List[Partition]]:
    places = [(size, size) for size in SECTOR_SIZES] + [((disk.size // size - 1) * size, size) for size in SECTOR_SIZES]
    for offset, size in places:
        try:
            entries = _gpt_entries(disk, offset, size)
        except OSError:
            continue
        if entries is not None:
            return [_gpt_partition(number, entry, size) for number, entry in enumerate(entries, 1) if any(entry[:16])]
    return None


def _gpt_entries(disk: Medium, offset: int, size: int) -> Optional[List[bytes]]:
    header = disk.read(offset, 512)
    magic, length, checksum, start, count, width, table_checksum = _GPT_HEADER.unpack_from(header)
    if magic != GPT or zlib.crc32(header[:16] + bytes(4) + header[20:length]) != checksum:
        return None
    if width < 128 or count * width > _LARGEST_GPT:
        return None
    table = disk.read(start * size, count * width)
    return [table[at : at + 128] for at in range(0, len(table), width)] if zlib.crc32(table) == table_checksum else None


def _gpt_partition(number: int, entry: bytes, size: int) -> Partition:
    kind, own, first, last, name = struct.unpack("<16s16sQQ8x72s", entry)
    return Partition(
        number,
        first * size,
        max(0, last + 1 - first) * size,
        str(uuid.UUID(bytes_le=kind)),
        str(uuid.UUID(bytes_le=own)),
        name.decode("utf-16-le", "replace").partition("\0")[0],
        b"DMIO:ID:" + own,
    )
