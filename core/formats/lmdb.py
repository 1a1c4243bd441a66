"""The entries of one named table in an LMDB file, as a 64-bit, little-endian machine writes it."""

import struct
from typing import BinaryIO, Callable, Iterator, List, Set, Tuple

from ..real_files import Unreadable

_MAGIC = 0xBEEFC0DE
_PAGE_HEADER, _NODE_HEADER = 16, 8
_META = struct.Struct("<16xI20xI44x40xQ8xQ")  # magic, page size, the main table's root, transaction
_BRANCH, _LEAF = 1, 2
_ON_OWN_PAGES = 1
_NO_PAGE = (1 << 64) - 1


def entries(
    file: BinaryIO, table: bytes, max_value: int, damaged: Callable[[str], None]
) -> Iterator[Tuple[bytes, bytes]]:
    """Each key and value, as last committed. A bad page costs only what hangs from it."""
    tree = _Tree(file, max_value, damaged)
    for name, description in tree.walk(tree.main_root):
        if name.rstrip(b"\0") == table:
            yield from tree.walk(int.from_bytes(description[40:48], "little"))


class _Tree:
    def __init__(self, file: BinaryIO, max_value: int, damaged: Callable[[str], None]) -> None:
        self._file, self._max_value, self._damaged = file, max_value, damaged
        self._size = file.seek(0, 2)
        magic, self._page_size, self.main_root, transaction = self._meta(0)
        if magic != _MAGIC or not 512 <= self._page_size <= 1 << 16:
            raise Unreadable("not an LMDB file")
        magic, _, root, other = self._meta(self._page_size)  # commits alternate between the first two pages
        if magic == _MAGIC and other > transaction:
            self.main_root = root

    def _meta(self, offset: int) -> Tuple[int, ...]:
        return _META.unpack(self._read(offset, _META.size).ljust(_META.size, b"\0"))

    def _read(self, offset: int, size: int) -> bytes:
        self._file.seek(min(offset, self._size))
        return self._file.read(size)

    def walk(self, root: int) -> Iterator[Tuple[bytes, bytes]]:
        waiting = [] if root == _NO_PAGE else [root]
        seen: Set[int] = set()
        while waiting:
            number = waiting.pop()
            try:
                page = self._read(number * self._page_size, self._page_size)
                own_number, kind, end = struct.unpack_from("<Q2xHH", page)
                if own_number != number or number in seen or not kind & (_BRANCH | _LEAF):
                    raise ValueError
                seen.add(number)
                nodes = struct.unpack_from(f"<{(end - _PAGE_HEADER) // 2}H", page, _PAGE_HEADER)
                if kind & _BRANCH:
                    waiting += _children(page, nodes)
                else:
                    yield from (self._entry(page, node) for node in nodes)
            except (struct.error, ValueError):
                self._damaged(f"page {number} is corrupt or cut off")

    def _entry(self, page: bytes, node: int) -> Tuple[bytes, bytes]:
        size, flags, key_size = struct.unpack_from("<IHH", page, node)
        start = node + _NODE_HEADER + key_size
        key = page[node + _NODE_HEADER : start]
        if not flags & _ON_OWN_PAGES:
            return key, page[start : start + size]
        (first,) = struct.unpack_from("<Q", page, start)
        return key, self._read(first * self._page_size + _PAGE_HEADER, min(size, self._max_value, self._size))


def _children(page: bytes, nodes: Tuple[int, ...]) -> List[int]:
    return [int.from_bytes(page[node : node + 6], "little") for node in reversed(nodes)]
