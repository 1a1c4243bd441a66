"""The buckets of a bbolt database, in which containerd keeps the names of containers and their snapshots."""

import struct
from typing import Any, Dict, Iterator, Set, Tuple

_MAGIC = 0xED0CDAED
_PAGE = struct.Struct("<QHHI")  # id, flags, count, overflow
_META = struct.Struct("<IIIIQQQQQ")  # magic, version, page size, flags, root, sequence, freelist, pages, transaction
_BRANCH_ITEM = struct.Struct("<IIQ")  # where the key is, its length, the child page
_LEAF_ITEM = struct.Struct("<IIII")  # flags, where the key is, its length, the value's length
_BUCKET = struct.Struct("<QQ")  # the root page, or 0 if a page follows inline; a sequence
_IS_BRANCH = _IS_BUCKET = 1
_DEEPEST = 32

Bucket = Dict[bytes, Any]  # a value is bytes, or another bucket


def load(data: bytes) -> Bucket:
    """The newest state. Raises ValueError if it is damaged."""
    try:
        first = _META.unpack_from(data, _PAGE.size)
        metas = [meta for meta in (first, _META.unpack_from(data, first[2] + _PAGE.size)) if meta[0] == _MAGIC]
        if first[0] != _MAGIC:
            raise ValueError("not a bbolt database")
        root = max(metas, key=lambda meta: int(meta[8]))[4]
        return _Reader(data, first[2]).bucket(root * first[2], 0)
    except (struct.error, OverflowError):
        raise ValueError("a page lies outside the database") from None


class _Reader:
    def __init__(self, data: bytes, page_size: int) -> None:
        self._data, self._page_size = data, page_size
        self._seen: Set[int] = set()
        self._room = 2 * len(data)  # items that overlap could otherwise add up to any size

    def bucket(self, page: int, depth: int) -> Bucket:
        return dict(self._items(page, depth))

    def _items(self, page: int, depth: int) -> Iterator[Tuple[bytes, Any]]:
        if page in self._seen or depth > _DEEPEST:
            raise ValueError("its pages form a loop")
        self._seen.add(page)
        _, flags, count, _ = _PAGE.unpack_from(self._data, page)
        for item in range(page + _PAGE.size, page + _PAGE.size + count * _LEAF_ITEM.size, _LEAF_ITEM.size):
            if flags & _IS_BRANCH:
                yield from self._items(_BRANCH_ITEM.unpack_from(self._data, item)[2] * self._page_size, depth + 1)
                continue
            kind, distance, key_length, length = _LEAF_ITEM.unpack_from(self._data, item)
            self._room -= _LEAF_ITEM.size + key_length + (0 if kind & _IS_BUCKET else length)
            if self._room < 0:
                raise ValueError("its items overlap")
            start = item + distance + key_length
            value = self._inner(start, depth) if kind & _IS_BUCKET else self._data[start : start + length]
            yield self._data[item + distance : start], value

    def _inner(self, start: int, depth: int) -> Bucket:
        root = _BUCKET.unpack_from(self._data, start)[0]
        return self.bucket(root * self._page_size if root else start + _BUCKET.size, depth + 1)
