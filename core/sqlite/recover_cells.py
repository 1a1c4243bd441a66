"""Recovery's search for cells in a page's free space.

Freeing a cell may overwrite its first four bytes with a freeblock's header: the offset of the next block and this
one's size. That takes the record's size, the rowid, and for a short record the start of its header as well.
"""

import bisect
import itertools
import re
from typing import Dict, Iterator, List, NamedTuple, Optional, Sequence, Tuple

from .pages import Cell, Format, Page, cell_from, header, number, value_size, values, varint, varint_bytes
from .recover_checks import proves_its_length, sound_values
from .recover_shapes import Shape, labels_of

SMALLEST_FRAGMENT = 16
_LOST = 4
_FRAGMENT = 3  # the most bytes that SQLite leaves unused between two cells
_LONGEST_PREFIX = 4 + 9
# A record header starts with its size: a control character, or more with a number or NULL among the next columns.
_HEADER_SIZE = re.compile(rb"[\x02-\x1f]|[\x20-\x81](?=[^\0-\x09]{0,15}[\0-\x08])")
_STRONG_WIDTH, _STRONG_TEXT = 6, 8


class Find(NamedTuple):
    """The ways to read the bytes at one place, each with the trees that it fits; none if it is overwritten."""

    start: int
    end: int
    readings: List[Tuple[Cell, List[Shape]]]


class Carver:
    def __init__(self, form: Format, shapes: Sequence[Shape]) -> None:
        self.form = form
        self.shapes = shapes
        self.widest = max(len(shape.kinds) for shape in shapes)
        self.has_index_tables = any(shape.table and not shape.in_table for shape in shapes)
        high = re.escape(bytes([min(form.usable >> 8, 255)]))
        self.block_header = re.compile(b"(?=[\\0-%s].(?!\\0\\0)[\\0-%s])" % (high, high), re.DOTALL)
        self._by_width: Dict[Tuple[bool, int], List[Shape]] = {}
        self.refresh()

    def refresh(self) -> None:
        """Note again how many columns a record may have: the shapes learn that as records are found."""
        self._by_width = {}
        for shape in self.shapes:
            for width in shape.widths:
                self._by_width.setdefault((shape.in_table, width), []).append(shape)

    def of_width(self, in_table: bool, width: int) -> List[Shape]:
        return self._by_width.get((in_table, width), [])

    def fitting(self, cell: Cell, owner: Optional[Shape]) -> List[Shape]:
        found = [shape for shape in self.of_width(cell.in_table, len(cell.serials)) if shape.fits(cell.serials)]
        if not found and owner and owner.in_table == cell.in_table and owner.fits(cell.serials, own_page=True):
            return [owner]
        return found

    def carve(self, page: Page, start: int, end: int, owner: Optional[Shape]) -> List[Find]:
        """What lies in one stretch of free space. `owner` is the tree that the page belongs to, if that is known."""
        data = page.data
        end = min(end, len(data))
        if data.count(0, start, end) >= end - start - _LOST:
            return []
        return _Stretch(self, page, start, end, owner).finds()


class _Stretch:
    def __init__(self, carver: Carver, page: Page, start: int, end: int, owner: Optional[Shape]) -> None:
        self._carver, self._form, self._data, self._owner = carver, carver.form, page.data, owner
        # A cell without its first bytes is too easily mistaken to be looked for on a page of the other kind.
        self._kinds = [kind for kind in (True, False) if not page.kind or kind == page.in_table]
        self._kinds = self._kinds if carver.has_index_tables else [kind for kind in self._kinds if kind]
        self._start, self._end = start, end
        self._whole = {cell.start: cell for cell in self._whole_cells()}
        self._limits = {end, self._form.usable}
        self._edges = {*self._whole, *page.pointers, *self._limits}  # where something is known to start
        self._blocks = dict(self._block_headers())
        # Pointer arrays and numbers often pass for a block's header. A real block ends where something starts.
        self._anchored = set()
        for at, block_end in sorted(self._blocks.items(), reverse=True):
            if self._touches(block_end):
                self._anchored.add(at)
                self._edges.add(at)
        targets = {0, *self._edges}
        self._linked = sorted(
            at for at in self._anchored if self._blocks[at] in self._edges and number(self._data, at, 2) in targets
        )

    def finds(self) -> List[Find]:
        found: List[Find] = []
        body_start = 0
        for at in sorted({*self._whole, *self._blocks}):
            find = self._whole_find(self._whole[at]) if at in self._whole else None
            if not (find and find.readings) and at in self._blocks and at >= body_start and self._kinds:
                find = self._headless_find(at) or find
            if find and at >= body_start:
                found.append(find)
                if find.readings:
                    cell = find.readings[0][0]
                    body_start = cell.end - len(cell.body) - (4 if cell.missing else 0)
        return _without_overlaps(found) + list(self._unexplained(found))

    def _unexplained(self, found: List[Find]) -> Iterator[Find]:
        """Freed cells that gave no reading: a header outside all finds, whose block ends where another thing starts."""
        taken = bytearray(self._form.size)
        for find in found:
            taken[find.start : find.end] = b"\1" * (find.end - find.start)
        ends = {self._end, *(find.start for find in found), *(find.end for find in found)}
        for at, end in self._blocks.items() if True in self._kinds else ():
            if end in ends and not taken[at] and self._data.count(0, at, end) < end - at - SMALLEST_FRAGMENT:
                taken[at : at + _LOST] = b"\1" * _LOST
                yield Find(at, min(end, at + 64), [])

    def _whole_cells(self) -> Iterator[Cell]:
        """Cells whose stated size is just what their header adds up to."""
        data, longest = self._data, 3 * self._carver.widest + 2
        for match in _HEADER_SIZE.finditer(data, self._start + 1, self._end):
            record = match.start()
            parsed = header(data, record) if data[record - 1] < 0x80 and data[record] <= longest else None
            if not parsed:
                continue
            serials, body = parsed
            size = varint_bytes(body - record + sum(map(value_size, serials)))
            rowid_at = record - 1
            while rowid_at > max(self._start, record - 8) and data[rowid_at - 1] >= 0x80:
                rowid_at -= 1
            for in_table, size_end in ((True, rowid_at), (False, record)):
                if data.endswith(size, self._start, size_end) and data[size_end] != 0x80:
                    cell = cell_from(self._form, data, size_end - len(size), record, body, serials, in_table)
                    if cell:
                        yield cell._replace(rowid=varint(data, rowid_at)[0] if in_table else None)
                        break

    def _block_headers(self) -> Iterator[Tuple[int, int]]:
        """Where a freeblock may have begun, and ended."""
        for match in self._carver.block_header.finditer(self._data, self._start, self._end):
            at = match.start()
            following, end = number(self._data, at, 2), at + number(self._data, at + 2, 2)
            if at + _LOST <= end <= self._form.usable and (not following or end < following < self._form.usable):
                yield at, end

    def _ends_well(self, end: int, slack: int = _FRAGMENT) -> bool:
        """Whether something is known to start where this cell ends. SQLite writes each cell right before another."""
        return end <= self._end and self._touches(end, slack)

    def _touches(self, end: int, slack: int = _FRAGMENT) -> bool:
        return any(end + spare in self._edges for spare in range(slack + 1))

    def _whole_find(self, cell: Cell) -> Optional[Find]:
        shapes = self._carver.fitting(cell, self._owner)
        if not shapes:
            return None
        # An index's interior cell has a page number in front.
        ends_well = self._ends_well(cell.end, _FRAGMENT if cell.in_table else _FRAGMENT + 4)
        if (ends_well or self._ends_in_document(cell)) and self._convincing(cell, shapes):
            return Find(cell.start, cell.end, [(cell, shapes)])
        counted = any(shape.table for shape in shapes) and len(cell.serials) > 1
        return Find(cell.start, cell.end, []) if counted and cell.in_table else None

    def _ends_in_document(self, cell: Cell) -> bool:
        if cell.end > self._end or cell.missing:
            return False
        filled = [serial for serial in cell.serials if value_size(serial)]
        return any(
            isinstance(last, str) and proves_its_length(last)
            for last in values(filled, cell.body, self._form.encoding)[-1:]
        )

    def _convincing(self, cell: Cell, shapes: List[Shape]) -> bool:
        """Whether its values are sound, and it is too well formed to have come about by chance.

        If it is so only for the page's own tree, or one whose labels it bears, `shapes` is cut down to those.
        """
        found = sound_values(cell, cell.body, self._form.encoding)
        if found is None or not cell.body or self._has_block_inside(cell):
            return False
        letters = sum(value_size(serial) for serial in cell.serials if serial > 12 and serial & 1)
        filled, wordy = len(cell.serials) - cell.serials.count(0), letters >= _STRONG_TEXT
        if filled >= _STRONG_WIDTH or (wordy and (cell.rowid is not None or filled >= _STRONG_WIDTH - 2)):
            return True
        if any(isinstance(value, str) and len(value) >= _STRONG_TEXT and proves_its_length(value) for value in found):
            return True
        if not self._ends_well(cell.end, 0) or not (cell.start in self._whole or cell.start in self._anchored):
            return False
        to_the_end = self._blocks.get(cell.start) in self._limits and not number(self._data, cell.start, 2)
        if (cell.rowid is not None and len(cell.body) >= 2 * _STRONG_TEXT) or (wordy and to_the_end):
            return True
        labels = labels_of(cell, self._form)
        shapes[:] = [shape for shape in shapes if shape is self._owner or labels & shape.labels]
        return bool(shapes)

    def _has_block_inside(self, cell: Cell) -> bool:
        """Whether a later cell, since freed and past reading, lies over this one's end."""
        first = bisect.bisect_left(self._linked, cell.end - len(cell.body))
        inside = self._linked[first : bisect.bisect_left(self._linked, cell.end - 1)]
        return any(self._blocks[at] >= cell.end for at in inside)

    def _headless_find(self, at: int) -> Optional[Find]:
        readings = []
        for cell, shapes in itertools.chain(self._with_header(at), self._without_header_start(at)):
            ends_well = self._ends_well(cell.end) or self._ends_in_document(cell)
            if cell.end <= self._blocks[at] and ends_well and self._convincing(cell, shapes):
                readings.append((cell, shapes))
        exact = [reading for reading in readings if self._ends_well(reading[0].end, 0)]
        readings = exact or readings
        return Find(at, max(cell.end for cell, _ in readings), readings) if readings else None

    def _with_header(self, at: int) -> Iterator[Tuple[Cell, List[Shape]]]:
        """Only the record's size and the rowid are lost. The rest of a long rowid stands before the header."""
        data = self._data
        rowid_end = next((end for end in range(at + _LOST, at + _LONGEST_PREFIX) if number(data, end, 1) < 0x80), 0)
        for record in {at + _LOST, rowid_end + 1} if rowid_end and True in self._kinds else ():
            parsed = header(data, record) if number(data, record, 1) <= 3 * self._carver.widest + 2 else None
            cell = parsed and cell_from(self._form, data, at, record, parsed[1], parsed[0], True)
            if cell and self._size_length(cell, record) < record - at:
                shapes = self._carver.fitting(cell, self._owner)
                if shapes:
                    yield cell, shapes

    def _without_header_start(self, at: int) -> Iterator[Tuple[Cell, List[Shape]]]:
        """The header's size is lost, so each width is tried; and perhaps the first column's type with it."""
        serials: List[int] = []
        body, size, room = at + _LOST, 0, self._blocks[at] - at
        while len(serials) < self._carver.widest and body < min(self._end, self._form.usable - 9):
            serial, body = varint(self._data, body)
            size += value_size(serial) if serial >= 0 else 0
            if serial < 0 or serial in (10, 11) or room < size < self._form.usable // 5:
                return
            serials.append(serial)
            for in_table in self._kinds:
                shapes = [shape for shape in self._carver.of_width(in_table, len(serials)) if shape.fits(serials)]
                if shapes:
                    yield from self._placed(at, at + 3, body, serials, shapes)
                if size < 128 or not in_table:
                    yield from self._with_known_first(at, body, serials, in_table)

    def _with_known_first(
        self, at: int, body: int, serials: List[int], in_table: bool
    ) -> Iterator[Tuple[Cell, List[Shape]]]:
        """Try the types that other rows have in the first column. One of two bytes has left its second."""
        tries = [
            (shape, [first, *serials[lost_half:]])
            for lost_half in (False, True)
            for shape in self._carver.of_width(in_table, len(serials) + 1 - lost_half)
            for first in sorted(shape.firsts)
            if (128 <= first < 1 << 14 and first & 127 == self._data[at + _LOST] if lost_half else first < 128)
        ]
        for shape, whole in tries:
            for cell, shapes in self._placed(at, at + 2, body, whole, [shape]) if shape.fits(whole) else ():
                # A wrong length for the first value would shift all the others, so more than a fit is asked for.
                labelled = any(place == 0 for place, _ in labels_of(cell, self._form) & shape.labels)
                likely = shape is self._owner or labelled or len(whole) >= _STRONG_WIDTH
                if not whole[0] or (likely and self._ends_well(cell.end, 0)):
                    yield cell, shapes

    def _placed(
        self, at: int, record: int, body: int, serials: List[int], shapes: List[Shape]
    ) -> Iterator[Tuple[Cell, List[Shape]]]:
        """A reading, if its size and rowid would have filled the bytes before the record."""
        cell = cell_from(self._form, self._data, at, record, body, serials, shapes[0].in_table)
        if not cell or body - record > 127:
            return
        spare = record - at - self._size_length(cell, record)
        if spare > 0 if cell.in_table else spare == 0:
            yield cell, shapes

    @staticmethod
    def _size_length(cell: Cell, record: int) -> int:
        return len(varint_bytes(cell.end - record + (cell.missing - 4 if cell.missing else 0)))


def _without_overlaps(finds: List[Find]) -> List[Find]:
    """Cells are written from the page's end towards its start, so one that begins inside another overwrote it."""
    kept = []
    nearest = 1 << 17
    for find in reversed(finds):
        kept.append(find if find.end <= nearest else Find(find.start, find.end, []))
        if find.readings:
            nearest = find.start
    return kept
