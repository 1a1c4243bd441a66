"""Recovery's stray records: those outside the live rows, each attributed to its table or counted."""

import bisect
import hashlib
import itertools
from typing import Any, Callable, Dict, Iterator, List, NamedTuple, Optional, Sequence, Set, Tuple

from . import pages, recover_checks, recover_shapes
from .pages import Cell, Page
from .recover_cells import Carver, Find
from .recover_live import Survey
from .recover_overflow import Seams
from .recover_pages import History, Image
from .recover_shapes import Shape, choose, labels_of

UNCHECKED, CHECKED, CERTAIN = range(3)  # how sure it is that a record's overflow pages are still its own
_MEMORY = 200_000  # digests of what was seen lately


class Slot(NamedTuple):
    """Where a record lies on its page, which hints at a rowid that is lost."""

    before: Optional[int]  # the rowid of the nearest cell written before it
    after: Optional[int]
    snug: bool  # it fills its space, so it was not put into a gap that another left


class Record(NamedTuple):
    """A stray record. It may be a deleted row, or a copy or earlier version of a live one."""

    table: str
    rowid: Optional[int]
    values: List[Any]
    where: str
    era: int  # the last commit after which it was a live row, or -1 if that is not known
    slot: Slot
    position: int  # rises with the order of writing, as far as pages and offsets tell it
    overflow: List[int]  # the images of its overflow pages
    surety: int


class OverBudget(Exception):
    """Overflow chains have been followed for far longer than files of this size can call for."""


class Harvest:
    """Hands each record to `keep`, and a digest of each fragment that cannot be validated to `doubt`."""

    def __init__(
        self,
        history: History,
        survey: Survey,
        keep: Callable[[Record], None],
        doubt: Callable[[bytes], None],
        pulse: Callable[[], None],
        largest: int,
    ) -> None:
        self._history, self._survey, self._form = history, survey, history.form
        self._keep, self._doubt, self._pulse, self._largest = keep, doubt, pulse, largest
        self._named = {shape.name: shape for shape in survey.shapes}
        self._carver = Carver(self._form, survey.shapes)
        self._seams = Seams(history, pulse)
        self._former = survey.former_leaves()
        self._seen: Set[bytes] = set()
        self._undecided: List[bytes] = []
        self._old = history.superseded(survey.size)
        self._budget = 20 * (history.pages + len(self._old))

    def run(self) -> None:
        self._map_parents()
        self._find_dropped_tables()
        again = []
        for image in self._images():
            self._take_image(image)
            if self._undecided:
                again.append(image)
            self._undecided.clear()
        # What was attributed the first time round shows what the tables' rows look like, even with none left alive.
        self._carver.refresh()
        self._seen.clear()
        for image in again:
            self._take_image(image)
            while self._undecided:
                self._doubt(digest(self._undecided.pop()))

    def _free(self) -> Iterator[Image]:
        return map(self._history.current, itertools.compress(itertools.count(), self._survey.free))

    def _images(self) -> Iterator[Image]:
        """The newest first, so that a record which many images repeat is dated by the last of them."""
        logged = [image for image in self._free() if image.frame]
        yield from sorted(self._old + logged, key=lambda image: (-image.era, image.page))
        yield from (image for image in self._free() if not image.frame)
        yield from map(self._history.current, self._survey.with_slack)

    def _map_parents(self) -> None:
        if not self._history.now:
            return
        survey, old = self._survey, {image.page for image in self._old}

        def wanted(page: int) -> bool:
            return page in old or page in survey.interior or (page <= survey.size and bool(survey.free[page]))

        for image in itertools.chain(self._old, self._free(), map(self._history.current, survey.interior)):
            self._pulse()
            self._history.add_parent(self._history.page(image), wanted)

    def _find_dropped_tables(self) -> None:
        """Their rows are in the free pages too, and must not be taken for those of a table of the same shape."""
        schema = self._survey.roots[1]
        for number in (number for number in self._survey.with_slack if self._survey.owner(number) is schema):
            page = self._history.page(self._history.current(number))
            for start, end in (page.gap(), *page.freeblocks()):
                for name, sql in recover_shapes.definitions_in(page.data[start:end].decode("utf-8", "replace")):
                    # A migration's stand-in, such as `messages_old`, held the very rows of the table it is named for.
                    if not any(known in name for known in self._named):
                        self._named[name] = recover_shapes.of_dropped(name, sql)
                        self._survey.shapes.append(self._named[name])
        self._carver.refresh()

    def _take_image(self, image: Image) -> None:
        self._pulse()
        page, survey = self._history.page(image), self._survey
        current = image.page <= survey.size and image == self._history.current(image.page)
        if current and image.page in survey.trunks:
            page.kind = 0  # the list has overwritten the header
            self._carve(image, page, [(survey.trunks[image.page], self._form.usable)], None, None, [])
        elif page.kind:
            live = survey.owner(image.page) if current else None
            cells = page.cells()
            owner = live or self._take_cells(image, page, cells)
            root = survey.roots.get(image.page)
            if owner is root or (not owner and root and not cells):
                self._carve(image, page, [page.gap()], root, root, cells)
            else:  # the gap may be left from the page's life in another tree
                self._carve(image, page, [page.gap()], owner, None, cells)
            if page.kind != pages.TABLE_INTERIOR and (not owner or owner.table):
                self._carve(image, page, list(page.freeblocks()), owner, owner, cells, only=owner)

    def _take_cells(self, image: Image, page: Page, cells: List[Cell]) -> Optional[Shape]:
        """The cells that a page no longer in use still lists. Returns the tree that they are all from."""
        known = self._history.owner(image)
        if known:
            owner = self._named.get(known[0])
            if not owner or not owner.grew_from(known[1]) or owner.in_table != page.in_table:
                return Shape(known[0], [], page.in_table)
        else:
            owner = self._vote(page, cells)
        for cell in cells:
            if owner:
                self._take(image, cell, owner, Slot(None, None, False), certain=bool(known))
            elif page.in_table:
                self._undecided.append(cell.body)
        return owner

    def _vote(self, page: Page, cells: List[Cell]) -> Optional[Shape]:
        if not cells:
            return None
        hint, low, high = self._former.get(page.number, (None, 0, 0))
        if not all(low < (cell.rowid or 0) <= high for cell in cells):
            hint = None
        rivals = self._carver.fitting(max(cells, key=lambda cell: len(cell.serials)), hint)
        rivals = [shape for shape in rivals if all(shape.fits(cell.serials, own_page=True) for cell in cells)]
        return choose(rivals, frozenset().union(*(labels_of(cell, self._form) for cell in cells)), hint)

    def _carve(
        self,
        image: Image,
        page: Page,
        stretches: List[Tuple[int, int]],
        owner: Optional[Shape],
        hint: Optional[Shape],
        cells: Sequence[Cell],
        only: Optional[Shape] = None,
    ) -> None:
        chosen = []
        for start, end in stretches:
            if self._repeats(repr((page.number, start, owner and owner.name)).encode(), page.data[start:end]):
                continue
            for find in self._carver.carve(page, start, end, owner):
                reading = self._decide(find, hint, only)
                if reading:
                    chosen.append(reading)
                elif not find.readings or any(shape.table for _, shapes in find.readings for shape in shapes):
                    self._undecided.append(page.data[find.start + 4 : min(find.end, end)])
        placed = sorted((cell.start, cell.rowid) for cell in (*cells, *dict(chosen)) if cell.rowid is not None)
        starts = {start for start, _ in stretches} | {cell.end for cell, _ in chosen}
        for cell, shape in chosen:
            at = bisect.bisect_left(placed, (cell.start,))
            before, after = placed[at][1] if at < len(placed) else None, placed[at - 1][1] if at else None
            self._take(image, cell, shape, Slot(before, after, cell.start in starts), certain=False)

    def _decide(self, find: Find, hint: Optional[Shape], only: Optional[Shape]) -> Optional[Tuple[Cell, Shape]]:
        """The one reading of a find, and its tree."""
        readings: Dict[Shape, List[Cell]] = {}
        for cell, shapes in find.readings:
            for shape in shapes:
                readings.setdefault(shape, []).append(cell)
        labels = frozenset().union(*(labels_of(cell, self._form) for cell, _ in find.readings))
        winner = only if only in readings else choose(readings, labels, hint)
        return (readings[winner][0], winner) if winner and len(readings[winner]) == 1 else None

    def _repeats(self, context: bytes, raw: bytes) -> bool:
        mark = digest(context + raw)
        if mark in self._seen:
            return True
        if len(self._seen) > _MEMORY:
            self._seen.clear()
        self._seen.add(mark)
        return False

    def _take(self, image: Image, cell: Cell, shape: Shape, slot: Slot, certain: bool) -> None:
        context = repr((shape.name, cell.rowid, cell.serials, cell.overflow, certain)).encode()
        if not shape.table or len(cell.serials) > len(shape.kinds) or self._repeats(context, cell.body):
            return
        whole = self._whole(image, cell, certain)
        if not whole:
            self._undecided.append(cell.body)
            return
        shape.learn(cell, self._form)
        values, overflow, surety = whole
        where = f"{image.place} offset {cell.start}"
        position = (image.page + 1) * self._form.size - cell.start
        era = image.era if certain else -1
        self._keep(Record(shape.name, cell.rowid, values, where, era, slot, position, overflow, surety))

    def _whole(self, image: Image, cell: Cell, certain: bool) -> Optional[Tuple[List[Any], List[int], int]]:
        """A cell's values, the images of its overflow pages, and how sure it is that they belong together."""
        history, survey = self._history, self._survey
        used: List[int] = []

        def read(page: int) -> bytes:
            self._pulse()
            self._budget -= 1
            if self._budget < 0:
                raise OverBudget
            now = history.current(page)
            then = now if image == history.current(image.page) and not certain else history.beside(image, page)
            in_use = then == now and page <= survey.size and (not survey.free[page] or page in survey.trunks)
            if not then or (in_use and not certain):
                return b""
            used.append(-then.frame.number if then.frame else page)
            return history.data(then)

        found = pages.chain(self._form, read, cell) if cell.missing <= self._largest else None
        if not found:
            return None
        body, spare = found
        if certain or not cell.missing:
            return pages.values(cell.serials, body, self._form.encoding), used, CERTAIN
        values = recover_checks.sound_values(cell, body, self._form.encoding)
        if not values or self._seams.is_spliced(body, len(cell.body)):
            return None
        ends = itertools.accumulate(map(pages.value_size, cell.serials))
        spilt = [value for value, end in zip(values, ends) if end > len(cell.body)]
        if any(map(recover_checks.proves_its_length, spilt)):
            return values, used, CHECKED
        # Pages that a longer record has used since would hold more of it behind this one's end.
        return None if any(spare[:8]) else (values, used, UNCHECKED)


def digest(data: bytes) -> bytes:
    return hashlib.sha256(data).digest()[:12]
