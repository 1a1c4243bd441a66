"""SQLite's file format from the bytes up: pages, cells, records and trees. No function here trusts its input."""

import struct
from typing import Any, Callable, Iterator, List, NamedTuple, Optional, Sequence, Tuple, Union

from .sql import text

INDEX_INTERIOR, TABLE_INTERIOR, INDEX_LEAF, TABLE_LEAF = KINDS = (2, 5, 10, 13)
FILE_HEADER = 100
Read = Callable[[int], bytes]  # a page by its number; empty if there is none
_NUMBER_SIZES = (0, 1, 2, 3, 4, 6, 8, 8, 0, 0, 0, 0)
_ENCODINGS = {2: "utf-16-le", 3: "utf-16-be"}
MAX_TREE_DEPTH = 20


class Format(NamedTuple):
    size: int
    usable: int
    encoding: str

    def local_size(self, size: int, in_table: bool) -> int:
        """How much of a record lies in its cell. The rest is in a chain of overflow pages."""
        most = self.usable - 35 if in_table else (self.usable - 12) * 64 // 255 - 23
        if size <= most:
            return size
        least = (self.usable - 12) * 32 // 255 - 23
        fitted = least + (size - least) % (self.usable - 4)
        return fitted if fitted <= most else least


def format_of(head: bytes) -> Format:
    size = number(head, 16, 2)
    size = 65536 if size == 1 else size
    return Format(size, size - head[20], _ENCODINGS.get(head[59], "utf-8"))


def reader(stream: Any, form: Format) -> Read:
    def read(page: int) -> bytes:
        if page < 1:
            return b""
        stream.seek((page - 1) * form.size)
        data = bytes(stream.read(form.size))
        return data if len(data) == form.size else b""

    return read


def number(data: bytes, at: int, size: int) -> int:
    return int.from_bytes(data[at : at + size], "big")


def varint(data: bytes, at: int) -> Tuple[int, int]:
    """A variable-length integer and its end. Raises IndexError past the data."""
    value = 0
    for place in range(at, at + 8):
        byte = data[place]
        value = value << 7 | byte & 0x7F
        if byte < 0x80:
            return value, place + 1
    value = value << 8 | data[at + 8]
    return value - (value >> 63 << 64), at + 9


def varint_bytes(value: int) -> bytes:
    """The encoding of a size, which is never so large as to need the ninth byte."""
    groups = [value >> shift & 0x7F | 0x80 for shift in range(7, value.bit_length(), 7)]
    return bytes([*reversed(groups), value & 0x7F])


def value_size(serial: int) -> int:
    return _NUMBER_SIZES[serial] if serial < 12 else (serial - 12) >> 1


def header(data: bytes, at: int = 0) -> Optional[Tuple[List[int], int]]:
    """The serial types of the record at `at`, and where its values start."""
    serials = []
    try:
        size, place = varint(data, at)
        while place < at + size:
            serial, place = (data[place], place + 1) if data[place] < 0x80 else varint(data, place)
            if serial < 0 or serial in (10, 11):
                return None
            serials.append(serial)
    except IndexError:
        return None
    return (serials, place) if serials and place == at + size else None


def values(serials: Sequence[int], body: bytes, encoding: str) -> List[Any]:
    """The values that lie whole in `body`."""
    found: List[Any] = []
    at = 0
    for serial in serials:
        end = at + value_size(serial)
        if end > len(body):
            break
        found.append(_value(serial, body[at:end], encoding))
        at = end
    return found


def _value(serial: int, raw: bytes, encoding: str) -> Any:
    if serial >= 12:
        return raw if serial % 2 == 0 else text(raw) if encoding == "utf-8" else raw.decode(encoding, "replace")
    if serial == 7:
        return struct.unpack(">d", raw)[0]
    return serial - 8 if serial >= 8 else int.from_bytes(raw, "big", signed=True) if serial else None


class Cell(NamedTuple):
    start: int
    end: int
    in_table: bool  # else it is from an index, or a table WITHOUT ROWID
    rowid: Optional[int]
    serials: Tuple[int, ...]
    body: bytes  # as much of the values as the cell holds
    missing: int  # the bytes that lie in overflow pages
    overflow: int


def cell_from(
    form: Format, data: bytes, start: int, record: int, body: int, serials: Sequence[int], in_table: bool
) -> Optional[Cell]:
    """The cell at `start`, without its rowid, given where its record and that record's values begin."""
    size = body - record + sum(map(value_size, serials))
    local_end = record + form.local_size(size, in_table)
    missing = record + size - local_end
    end = local_end + (4 if missing else 0)
    if end > form.usable or local_end < body:
        return None
    overflow = number(data, local_end, 4) if missing else 0
    return Cell(start, end, in_table, None, tuple(serials), data[body:local_end], missing, overflow)


def chain(form: Format, read: Read, cell: Cell) -> Optional[Tuple[bytes, bytes]]:
    """A cell's whole body, and the unused end of its last overflow page. None if the chain does not fit."""
    parts, pages, following, spare = [cell.body], set(), cell.overflow, b""
    for left in range(cell.missing, 0, 4 - form.usable):
        data = read(following)[: form.usable]
        if not data or following in pages:
            return None
        pages.add(following)
        parts.append(data[4 : 4 + left])
        following, spare = number(data, 0, 4), data[4 + left :]
    return None if following else (b"".join(parts), spare)


class Page:
    """A page read as part of a tree. Its `kind` is 0 if its header is not that of one."""

    def __init__(self, form: Format, page: int, data: bytes) -> None:
        self.form, self.number, self.data = form, page, data
        self._start = FILE_HEADER if page == 1 else 0
        kind, count = number(data, self._start, 1), number(data, self._start + 3, 2)
        self.interior = kind in (INDEX_INTERIOR, TABLE_INTERIOR)
        self.in_table = kind in (TABLE_INTERIOR, TABLE_LEAF)
        first = self._start + (12 if self.interior else 8)
        self.gap_start = first + 2 * count
        self.kind = kind if kind in KINDS and self.gap_start <= form.usable else 0
        self.pointers: Tuple[int, ...] = struct.unpack_from(f">{count}H", data, first) if self.kind else ()

    def children(self) -> List[int]:
        places = (*self.pointers, self._start + 8) if self.kind and self.interior else ()
        return [number(self.data, at, 4) for at in places]

    def rowid(self, at: int) -> Optional[int]:
        """The rowid of the cell at `at` in a table's leaf, even if its record is damaged."""
        try:
            return varint(self.data, varint(self.data, at)[1])[0] if at >= self.gap_start else None
        except IndexError:
            return None

    def cell(self, at: int) -> Optional[Cell]:
        try:
            size, record = varint(self.data, at + (4 if self.interior else 0))
            rowid, record = varint(self.data, record) if self.in_table else (None, record)
        except IndexError:
            return None
        serials, body = header(self.data, record) or ([], 0)
        if not serials or at < self.gap_start or size != body - record + sum(map(value_size, serials)):
            return None
        found = cell_from(self.form, self.data, at, record, body, serials, self.in_table)
        return found and found._replace(rowid=rowid)

    def cells(self) -> List[Cell]:
        return [] if self.kind == TABLE_INTERIOR else list(filter(None, map(self.cell, self.pointers)))

    def gap(self) -> Tuple[int, int]:
        """The unallocated space between the cell pointers and the cells."""
        return self.gap_start, min(number(self.data, self._start + 5, 2) or 65536, self.form.usable)

    def freeblocks(self) -> Iterator[Tuple[int, int]]:
        at, end = number(self.data, self._start + 1, 2), self.gap_start
        while at >= end:
            end = at + number(self.data, at + 2, 2)
            if not at + 4 <= end <= self.form.usable:
                return
            yield at, end
            at = number(self.data, at, 2)


def walk(form: Format, read: Read, root: int, seen: bytearray) -> Iterator[Union[Page, Tuple[Page, int]]]:
    """A tree's pages in key order, a damaged one with kind 0. `seen` has a byte per page, and stops loops.

    An index keeps entries in its interior pages too. Each comes between its neighbours as its page and pointer.
    """
    stack: List[Tuple[Optional[Page], int, int]] = [(None, root, 0)]
    in_table = None
    while stack:
        holder, target, depth = stack.pop()
        if holder:
            yield holder, target
            continue
        fresh = 0 < target < len(seen) and not seen[target] and depth < MAX_TREE_DEPTH
        page = Page(form, target, read(target) if fresh else b"")
        in_table = page.in_table if in_table is None else in_table
        if page.in_table != in_table:
            page = Page(form, target, b"")
        if page.kind:
            seen[target] = 1
        yield page
        for place, child in reversed(list(enumerate(page.children()))):
            if not in_table and place < len(page.pointers):
                stack.append((page, page.pointers[place], depth))
            stack.append((None, child, depth + 1))


def records(form: Format, read: Read, root: int, pages: int) -> Iterator[List[Any]]:
    """The readable records of a small table, such as the schema."""
    for page in walk(form, read, root, bytearray(pages + 1)):
        for cell in page.cells() if isinstance(page, Page) else ():
            whole = chain(form, read, cell)
            if whole:
                yield values(cell.serials, whole[0], form.encoding)
