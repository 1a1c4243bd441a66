"""The files of an ext2, ext3 or ext4 volume."""

import errno
import struct
from typing import Callable, Iterator

from ..fs.os_files import to_local
from .ext_inodes import ENCRYPTED, INLINE, SUPERBLOCK, Inode, Inodes
from .file_runs import HOLE, Contents, damaged
from .volume_files import Entries, Facts, VolumeFiles, is_name

_HAS_TYPES, _NEEDS_RECOVERY = 0x2, 0x4
_KNOWN_FEATURES = 0x3E7D6  # not compression, a journal's own device, or data within folder entries
_HAS_ERRORS = 0x2
_IS_FOLDER = {1: False, 2: True, 3: False, 4: False, 5: False, 6: False, 7: False}
_ENTRY = struct.Struct("<IHBB")
_LONGEST_LINK = 4096


def recognises(head: bytes) -> bool:
    """The mark has only two bytes, so the block size and the revision must make sense too."""
    if len(head) < 2 * SUPERBLOCK:
        return False
    shift, mark, revision = struct.unpack_from("<24xI28xH18xI", head, SUPERBLOCK)
    return bool(mark == 0xEF53 and shift <= 6 and revision <= 1)


class Ext(VolumeFiles):
    top_number = 2

    def _start(self) -> None:
        self._inodes = Inodes(self._stream)
        unknown = self._inodes.features & ~_KNOWN_FEATURES
        if unknown:
            raise OSError(errno.ENOTSUP, f"the ext volume uses features that cannot be read ({unknown:#x})")
        if self._inodes.features & _NEEDS_RECOVERY:
            self.warnings.append("the ext journal was not replayed, so the last changes may be missing")
        if self._inodes.state & _HAS_ERRORS:
            self.warnings.append("the ext volume is marked as having errors")

    def _facts(self, number: int) -> Facts:
        return self._inodes.get(number).facts()

    def _contents(self, number: int) -> Contents:
        return self._inodes.contents(self._plain(number))

    def _link(self, number: int) -> str:
        inode = self._plain(number)
        if inode.size > _LONGEST_LINK:
            raise damaged("its record is damaged")
        is_fast = inode.size < len(inode.map)
        text = inode.map[: inode.size] if is_fast else self._inodes.contents(inode).exactly(0, inode.size)
        return text.decode("utf-8", "surrogateescape")

    def _plain(self, number: int) -> Inode:
        inode = self._inodes.get(number)
        if inode.flags & ENCRYPTED:
            raise OSError(errno.ENOTSUP, "encrypted with fscrypt; unlock it on a copy of the volume")
        return inode

    def _belongs_elsewhere(self, number: int, parent: int) -> bool:
        """A damaged `..` must not cost the folder, so the folder that it names has to list it."""
        try:
            inode = self._inodes.get(number)
            raw = inode.map if inode.flags & INLINE else self._inodes.stored(inode).exactly(12, 4)
            named = int.from_bytes(raw[:4], "little")
            return named != parent and any(entry[0] == number for entry in self._entries(named, _ignore).values())
        except OSError:
            return False

    def _entries(self, number: int, problem: Callable[[str], None]) -> Entries:
        """An index passes for empty entries, so an indexed folder reads like any other."""
        entries = Entries(number)
        for block in self._blocks(self._plain(number), problem):
            if not self._add_entries(block, entries):
                problem("a block of the folder is damaged, so names may be missing")
        return entries

    def _blocks(self, inode: Inode, problem: Callable[[str], None]) -> Iterator[bytes]:
        if inode.flags & INLINE:
            yield from (inode.map[4:], inode.inline_rest())
            return
        contents, size = self._inodes.stored(inode), self._inodes.block_size
        runs = [run for run in contents.runs if run.place != HOLE]
        if not runs or runs[-1].start + runs[-1].length < inode.size or not inode.size:
            problem("the folder's size and its blocks disagree, so names may be missing")
        for run in runs:
            try:
                for start in range(run.start, min(run.start + run.length, contents.size), size):
                    yield contents.exactly(start, size)
            except OSError as error:
                problem(f"names may be missing: {error.strerror or error}")

    def _add_entries(self, block: bytes, entries: Entries) -> bool:
        """False if any was damaged."""
        has_types, is_whole, at, end = self._inodes.features & _HAS_TYPES, True, 0, len(block)
        while at + _ENTRY.size <= end:
            number, length, name_length, kind = _ENTRY.unpack_from(block, at)
            if end == 65536 and length in (0, 65535):
                length = end
            if length < 8 + name_length or length & 3 or at + length > end:
                return False
            name = to_local(block[at + 8 : at + 8 + name_length].decode("utf-8", "surrogateescape")) if number else "."
            if is_name(name) and name not in entries:
                entries[name] = (number, _IS_FOLDER.get(kind) if has_types else None)
            elif name not in (".", ".."):
                is_whole = False
            at += length
        return is_whole


def _ignore(text: str) -> None:
    """For damage that is reported when its own folder is read."""
