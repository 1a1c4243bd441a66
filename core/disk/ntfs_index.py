"""The tree in which an NTFS folder keeps its names."""

import struct
from typing import Iterator, List, Optional, Tuple

from .file_runs import damaged
from .ntfs_records import INDEX_BLOCKS, INDEX_ROOT, Name, Record, Table, mended, name_in

_HAS_BRANCH, _IS_LAST = 1, 2
_REPARSE_POINT, _FOLDER = 0x400, 0x10000000
Listed = Tuple[int, Name, Optional[bool]]  # a reference, its name, and whether it is a folder if the index can tell


def listed(table: Table, folder: Record, losses: List[str]) -> Iterator[Listed]:
    """A node that cannot be read adds its reason to `losses`."""
    root = folder.pieces(INDEX_ROOT, "$I30")
    if not root or len(root[0].value) < 32:
        losses.append("it is missing")
        return
    size = struct.unpack_from("<I", root[0].value, 8)[0]
    step = table.cluster_size if size >= table.cluster_size else 512
    blocks, seen = None, set()
    pending: List[Optional[int]] = [None]
    while pending:
        branch = pending.pop()
        try:
            if branch is None:
                yield from _node(root[0].value, 16, pending)
                continue
            if branch in seen or not 512 <= size <= 1 << 16:
                raise damaged("it loops or has no proper size")
            seen.add(branch)
            blocks = blocks or table.contents(folder.pieces(INDEX_BLOCKS, "$I30"))
            yield from _node(mended(blocks.exactly(branch * step, size), b"INDX", "a block"), 24, pending)
        except OSError as error:
            losses.append(error.strerror or str(error))
        except struct.error:
            losses.append("an entry is damaged")


def _node(data: bytes, header: int, branches: List[Optional[int]]) -> Iterator[Listed]:
    at, end = (header + offset for offset in struct.unpack_from("<II", data, header))
    while True:
        reference, length, flags = struct.unpack_from("<QH2xH", data, at)
        if length < 16 or at + length > end:
            raise damaged("an entry is damaged")
        if flags & _HAS_BRANCH:
            branches.append(struct.unpack_from("<Q", data, at + length - 8)[0])
        if flags & _IS_LAST:
            if at + length != end:
                raise damaged("a node ends early")
            return
        kind, letters = struct.unpack_from("<I4xB", data, at + 72)
        if 82 + 2 * letters > length:
            raise damaged("an entry is damaged")
        yield reference, name_in(data, at + 16), None if kind & _REPARSE_POINT else bool(kind & _FOLDER)
        at += length
