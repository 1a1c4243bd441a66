"""The volumes on a disk, and what each holds, judged by its content."""

import struct
import uuid
from typing import Callable, Dict, FrozenSet, Iterator, List, NamedTuple, Optional, Tuple

from ..disk_marks import FAT, GPT, HEAD, SWAP, unread_volume
from ..real_files import reason
from . import ext, lvm, ntfs, partitions
from .image import Container, Unread
from .medium import SECTOR, Medium, Slice
from .partitions import Partition

NTFS, EXT, _LVM = "NTFS", "ext", "LVM"
_ENCRYPTED = ("BitLocker", "LUKS")
# Partitions that only serve the boot: EFI's, GRUB's and Microsoft's reserved one.
_BOOT_KINDS = (
    "ef",
    "c12a7328-f81f-11d2-ba4b-00a0c93ec93b",
    "21686148-6449-6e6f-744e-656564454649",
    "e3c9e316-0b5c-4db8-817d-f92df00215ae",
)
_SAMPLES = 64  # places at which an unknown volume must be blank to pass for unused
_ALIGNMENT = 1 << 20


class Volume(NamedTuple):
    part: str  # `p2`, or `group-volume` in LVM; empty if it is the whole disk
    medium: Medium
    kind: str  # NTFS or EXT
    aliases: FrozenSet[str]  # what an fstab may call it, in lower case
    last_mount: str  # where ext says that it was last mounted
    windows_id: bytes


def kind_of(head: bytes) -> str:
    if ntfs.recognises(head):
        return NTFS
    if lvm.label_offset(head) >= 0:
        return _LVM
    return unread_volume(head) or (EXT if ext.recognises(head) else "")


def is_raw_disk(file: Medium) -> bool:
    head = file.peek(0, HEAD)
    has_last_table = any(file.peek(file.size - size, 8) == GPT for size in partitions.SECTOR_SIZES)
    return bool(kind_of(head)) or partitions.has_table(head) or has_last_table


class Finder:
    def __init__(self, unread: Callable[[Unread], None]) -> None:
        self._unread = unread
        self._volumes: List[Volume] = []
        self._physical: Dict[str, Medium] = {}

    def find(self, container: Container) -> List[Volume]:
        """Those that can be read. Each other is passed to `unread`, unless it is blank or serves only the boot."""
        disk = container.medium
        table = self._table(container)
        for partition in table:
            self._take(f"p{partition.number}", Slice(disk, partition.start, partition.size), partition)
            if partition.start + partition.size > disk.size:
                self._cut(f"p{partition.number}", min(partition.size, partition.start + partition.size - disk.size))
        for start, size in _between(table, disk.size) if table else ():
            kind = self._kind_at(disk, start)
            if kind and kind != SWAP:
                why = f"{kind} begins at byte {start}, in no partition; it may be one that was deleted"
                self._unread(Unread("disk_volume", "unpartitioned", size, why))
        if not table:
            self._take("", disk, None)
        for logical in lvm.read(self._physical, self._unread):
            self._take(f"{logical.group}-{logical.name}", logical.medium, None, _lvm_aliases(logical))
        return self._volumes

    def _table(self, container: Container) -> List[Partition]:
        disk = container.medium

        def fits(offset: int) -> bool:
            return bool(self._kind_at(disk, offset))

        damage: List[str] = []
        try:
            table = partitions.read(disk, container.sector_size, fits, damage.append)
        except OSError:
            return []  # nor can its start be read as a volume, which is then reported
        # Formatting a whole disk may leave an old table behind, and partitioning one may leave an old volume's mark.
        if fits(0) and not any(fits(partition.start) for partition in table):
            return []
        for why in damage:
            self._unread(Unread("disk_damaged", "", 0, why))
        return table

    @staticmethod
    def _kind_at(disk: Medium, offset: int) -> str:
        try:
            return kind_of(_head(Slice(disk, offset, max(0, disk.size - offset))))
        except OSError:
            return ""

    def _take(self, part: str, medium: Medium, partition: Optional[Partition], aliases: Tuple[str, ...] = ()) -> None:
        try:
            head = _head(medium)
            kind = kind_of(head)
            serves_boot = partition and partition.kind in _BOOT_KINDS and kind in ("", FAT)
            if serves_boot or kind == SWAP or (not kind and _is_blank(medium)):
                return
        except OSError as error:
            self._unread(Unread("disk_damaged", part, medium.size, f"its start cannot be read: {reason(error)}"))
            return
        if kind == _LVM and not aliases:
            self._physical[part] = medium
        elif kind in (NTFS, EXT):
            self._add(part, medium, kind, head, partition, aliases)
        elif kind in _ENCRYPTED:
            self._unread(Unread("disk_encrypted", part, medium.size, f"a volume encrypted with {kind}"))
        elif kind:
            self._unread(Unread("disk_volume", part, medium.size, f"a volume of {kind}, which is not read"))
        else:
            why = "a volume of an unknown kind, which may be encrypted or damaged"
            self._unread(Unread("disk_volume", part, medium.size, why))

    def _add(
        self, part: str, medium: Medium, kind: str, head: bytes, partition: Optional[Partition], more: Tuple[str, ...]
    ) -> None:
        size, own_id, label, last_mount = _about_ntfs(head) if kind == NTFS else _about_ext(head)
        if size > medium.size:
            self._cut(part, size - medium.size)
        tags = {"uuid": own_id, "label": label}
        if partition:
            tags.update(partuuid=partition.uuid, partlabel=partition.label, number=str(partition.number))
        aliases = frozenset(alias.lower() for alias in (*(f"{tag}={v}" for tag, v in tags.items() if v), *more))
        self._volumes.append(
            Volume(part, medium, kind, aliases, last_mount, partition.windows_id if partition else b"")
        )

    def _cut(self, part: str, missing: int) -> None:
        why = "the image ends before the volume does; it is cut short, or its last segments are missing"
        self._unread(Unread("missing_segment", part, missing, why))


def _head(medium: Medium) -> bytes:
    """Damage further in must not cost a volume whose mark is sound."""
    try:
        return medium.peek(0, HEAD)
    except OSError:
        head = medium.peek(0, 4 * SECTOR)
        if not kind_of(head):
            raise
        return head


def _is_blank(medium: Medium) -> bool:
    """A volume whose first sectors were wiped still has its tables further in, and NTFS a copy in its last sector."""
    starts = [medium.size * step // _SAMPLES for step in range(_SAMPLES)] + [max(0, medium.size - HEAD)]
    pieces = (medium.peek(start, HEAD if start else 4 * _ALIGNMENT) for start in starts)
    return all(piece == bytes(len(piece)) for piece in pieces)


def _between(table: List[Partition], size: int) -> Iterator[Tuple[int, int]]:
    """The start and size of each stretch that no partition covers, where partitioning tools would begin one."""
    end = 1
    for start, length in [*sorted((partition.start, partition.size) for partition in table), (size, 0)]:
        aligned = -(-end // _ALIGNMENT) * _ALIGNMENT
        if aligned + _ALIGNMENT < start:
            yield aligned, start - aligned
        end = max(end, start + length)


def _about_ntfs(head: bytes) -> Tuple[int, str, str, str]:
    sector_size, sectors, serial = struct.unpack_from("<11xH27xQ24xQ", head.ljust(SECTOR, b"\0"))
    return sector_size * sectors, f"{serial:016x}", "", ""


def _about_ext(head: bytes) -> Tuple[int, str, str, str]:
    blocks, shift, own_id, *texts = struct.unpack_from("<4xI16xI76x16s16s64s", head, 1024)
    label, last_mount = (text.partition(b"\0")[0].decode("utf-8", "surrogateescape") for text in texts)
    return blocks << (10 + shift), str(uuid.UUID(bytes=own_id)), label, last_mount


def _lvm_aliases(volume: lvm.Logical) -> Tuple[str, ...]:
    mapped = "-".join(name.replace("-", "--") for name in (volume.group, volume.name))
    by_id = (f"/dev/disk/by-id/dm-name-{mapped}", f"/dev/disk/by-id/dm-uuid-LVM-{volume.uuid}")
    return (f"/dev/{volume.group}/{volume.name}", f"/dev/mapper/{mapped}", *by_id)
