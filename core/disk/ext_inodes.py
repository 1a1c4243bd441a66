"""The inodes of an ext2, ext3 or ext4 volume, and the blocks that each one maps."""

import struct
from typing import BinaryIO, Dict, Iterator, List, Set, Tuple

from .file_runs import HOLE, LOST, Contents, Inline, Run, Stored, damaged, read_at
from .volume_files import BILLION, Facts

SUPERBLOCK = 1024
ENCRYPTED, _EXTENTS, INLINE = 0x800, 0x80000, 0x10000000  # an inode's flags
_META_BG, _64BIT = 0x10, 0x80
_SPARSE_SUPER, _SPARSE_SUPER2 = 0x1, 0x200
_EXTENT_MAGIC = 0xF30A
_LONGEST_EXTENT = 32768  # blocks. A greater length marks an extent that is reserved and not yet written
_DEEPEST_TREE = 5
_MOST_RUNS = 1 << 20
_ATTRIBUTES_MAGIC = b"\x00\x00\x02\xea"
_OLD_INODE_SIZE = 128


class Inode:
    def __init__(self, raw: bytes) -> None:
        self._raw = raw
        self.mode, low, self.links, self.flags, self.map, high = struct.unpack_from("<H2xI18xH4xI4x60s8xI", raw)
        self.size: int = low | high << 32
        self._end = _OLD_INODE_SIZE + int.from_bytes(raw[128:130], "little")

    def facts(self) -> Facts:
        uid, gid, uid_high, gid_high = struct.unpack_from("<2xH20xH94xHH", self._raw)
        accessed, modified, changed = self._time(8, 140), self._time(16, 136), self._time(12, 132)
        born = self._time(144, 148) if self._has(144) else 0
        owners = (uid | uid_high << 16, gid | gid_high << 16)
        return Facts(self.mode, self.size, accessed, modified, changed, born, self.links, *owners)

    def inline_rest(self) -> bytes:
        """What does not fit into the map lies in the attribute `system.data`."""
        if self._raw[self._end : self._end + 4] != _ATTRIBUTES_MAGIC:
            return b""
        table, at = self._raw[self._end + 4 :], 0
        while table[at : at + 4].strip(b"\0"):
            length, family, start, size = struct.unpack_from("<BBH4xI", table, at)
            if (family, table[at + 16 : at + 16 + length]) == (7, b"data"):
                return table[start : start + size]
            at += 16 + (length + 3 & ~3)
        return b""

    def _has(self, field: int) -> bool:
        return field + 4 <= min(self._end, len(self._raw))

    def _time(self, field: int, extra_field: int) -> int:
        seconds: int = struct.unpack_from("<i", self._raw, field)[0]
        extra: int = struct.unpack_from("<I", self._raw, extra_field)[0] if self._has(extra_field) else 0
        return (seconds + ((extra & 3) << 32)) * BILLION + (extra >> 2)


class Inodes:
    def __init__(self, volume: BinaryIO) -> None:
        self._volume = volume
        block = read_at(volume, SUPERBLOCK, 1024)
        self._count, blocks, self._first_block, shift = struct.unpack_from("<II12xII", block)
        self._group_blocks, self._group_inodes, self.state = struct.unpack_from("<I4xI14xH", block, 32)
        revision, size, self._compatible, self.features, self._read_only = struct.unpack_from("<I8xH2xIII", block, 76)
        descriptor_size, self._first_meta_group = struct.unpack_from("<H4xI", block, 254)
        self._backup_groups = struct.unpack_from("<II", block, 588)
        is_wide = self.features & _64BIT
        self.block_size: int = 1024 << min(shift, 6)
        self.size: int = (blocks | (struct.unpack_from("<I", block, 336)[0] << 32 if is_wide else 0)) * self.block_size
        self._inode_size = size if revision else _OLD_INODE_SIZE
        self._descriptor_size = descriptor_size if is_wide else 32
        fits = _OLD_INODE_SIZE <= self._inode_size <= self.block_size and 32 <= self._descriptor_size <= 1024
        if shift > 6 or not (fits and self._group_inodes and self._group_blocks):
            raise damaged("the ext superblock is damaged")
        self._tables: Dict[int, int] = {}

    def get(self, number: int) -> Inode:
        if not 1 <= number <= self._count:
            raise damaged(f"the entry names inode {number}, which does not exist")
        group, index = divmod(number - 1, self._group_inodes)
        if group not in self._tables:
            self._tables[group] = self._table(group)
        inode = Inode(read_at(self._volume, self._tables[group] + index * self._inode_size, self._inode_size))
        if not inode.mode or not inode.links:
            raise damaged(f"the entry names inode {number}, which is not in use")
        return inode

    def contents(self, inode: Inode) -> Contents:
        if inode.flags & INLINE:
            return Inline(inode.map + inode.inline_rest(), inode.size)
        return self.stored(inode)

    def stored(self, inode: Inode) -> Stored:
        blocks = -(-inode.size // self.block_size)
        if inode.flags & _EXTENTS:
            found = self._extents(inode.map, 0, blocks, _DEEPEST_TREE + 1, set())
        else:
            found = self._block_map(inode.map, blocks)
        return Stored(self._volume, self._joined(found, inode.size), inode.size, inode.size, HOLE)

    def _table(self, group: int) -> int:
        per_block = self.block_size // self._descriptor_size
        meta_group, index = divmod(group, per_block)
        block = SUPERBLOCK // self.block_size + 1 + meta_group
        if self.features & _META_BG and meta_group >= max(1, self._first_meta_group):
            first = meta_group * per_block
            block = self._first_block + first * self._group_blocks + self._has_superblock(first)
        raw = read_at(self._volume, block * self.block_size + index * self._descriptor_size, self._descriptor_size)
        return int.from_bytes(raw[8:12] + raw[40:44], "little") * self.block_size

    def _has_superblock(self, group: int) -> bool:
        if self._compatible & _SPARSE_SUPER2:
            return group in self._backup_groups
        return not self._read_only & _SPARSE_SUPER or any(base**32 % group == 0 for base in (3, 5, 7))

    def _joined(self, found: Iterator[Tuple[int, int, int]], size: int) -> List[Run]:
        """Runs of blocks as runs of bytes. Blocks in a row become one run."""
        runs: List[Run] = []
        end = mapped = 0
        for first, count, block in found:
            start, length = first * self.block_size, count * self.block_size
            place = block if block < 0 else block * self.block_size
            mapped += length if place >= 0 else 0
            if start < end or mapped > self.size or len(runs) > _MOST_RUNS:
                return [*runs, Run(end, max(0, size - end), LOST)]
            if place + length > self.size and place >= 0:
                place = LOST
            if runs and start == end and runs[-1].place >= 0 and runs[-1].place + runs[-1].length == place:
                runs[-1] = Run(runs[-1].start, runs[-1].length + length, runs[-1].place)
            else:
                runs.append(Run(start, length, place))
            end = start + length
        return runs

    def _node(self, block: int, seen: Set[int]) -> bytes:
        """A block of a file's map; empty if it cannot be read or the map has used it before."""
        if block in seen or block * self.block_size >= self.size:
            return b""
        seen.add(block)
        try:
            return read_at(self._volume, block * self.block_size, self.block_size)
        except OSError:
            return b""

    def _extents(self, node: bytes, first: int, end: int, above: int, seen: Set[int]) -> Iterator[Tuple[int, int, int]]:
        """The runs of blocks under a node that covers the file's blocks from `first` to `end`."""
        magic, count, depth = struct.unpack_from("<HH2xH", node.ljust(8, b"\0"))
        if magic != _EXTENT_MAGIC or depth >= above or 12 + 12 * count > len(node):
            yield first, max(0, end - first), LOST
            return
        table = node[12 : 12 + 12 * count]
        if not depth:
            for start, length, high, low in struct.iter_unpack("<IHHI", table):
                is_written = length <= _LONGEST_EXTENT
                yield (start, length, low | high << 32) if is_written else (start, length - _LONGEST_EXTENT, HOLE)
            return
        branches = list(struct.iter_unpack("<IIH2x", table))
        for (start, low, high), stop in zip(branches, [branch[0] for branch in branches[1:]] + [end]):
            yield from self._extents(self._node(low | high << 32, seen), start, stop, depth, seen)

    def _block_map(self, table: bytes, end: int) -> Iterator[Tuple[int, int, int]]:
        """Twelve blocks, then one each of pointers, of pointers to pointers, and of three levels."""
        first = 0
        seen: Set[int] = set()
        for index, block in enumerate(struct.unpack("<15I", table)):
            span = (self.block_size // 4) ** max(0, index - 11)
            yield from self._pointed(block, first, span, end, seen)
            first += span

    def _pointed(self, block: int, first: int, span: int, end: int, seen: Set[int]) -> Iterator[Tuple[int, int, int]]:
        if not block or first >= end:
            return
        if span == 1:
            yield first, 1, block
            return
        node = self._node(block, seen)
        if not node:
            yield first, span, LOST
        step = span // (self.block_size // 4)
        for index, (below,) in enumerate(struct.iter_unpack("<I", node)):
            if below:
                yield from self._pointed(below, first + index * step, step, end, seen)
