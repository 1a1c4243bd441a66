"""Recovery's survey of the live trees: whose each page is, what their records look like, and what is free."""

import array
from typing import Callable, Dict, Iterator, List, Optional, Set, Tuple

from . import recover_shapes
from .live import Live
from .pages import TABLE_INTERIOR, Page, number, records, varint, walk
from .recover_pages import History
from .recover_shapes import Shape

_FIRST_SAMPLES = 40  # pages of a tree that are learnt from in full; of the others, one cell each
_NO_BOUND = 1 << 63


class Survey:
    def __init__(self, live: Live, history: History, size: int, pulse: Callable[[], None]) -> None:
        self._history = history
        self.size = size
        self.roots = dict(_shapes(live, history))
        self.shapes = list(self.roots.values())
        self._owners = array.array("i", [0]) * (size + 1)
        self.with_slack = array.array("I")
        self.interior: Set[int] = set()
        seen = bytearray(size + 1)
        for root, shape in self.roots.items():
            pages = walk(history.form, lambda page: history.data(history.current(page)), root, seen)
            for count, page in enumerate(pages):
                pulse()
                if isinstance(page, Page):
                    self._take(page, root, shape, count < _FIRST_SAMPLES)
        self.free = bytearray(size + 1)
        self.trunks: Dict[int, int] = {}
        for free, taken in history.free_pages(size):
            self.free[free] = not seen[free]
            if taken:
                self.trunks[free] = taken

    def _take(self, page: Page, root: int, shape: Shape, in_full: bool) -> None:
        if not page.kind or page.in_table != shape.in_table:
            shape.damaged = True
            return
        self._owners[page.number] = root
        if page.interior:
            self.interior.add(page.number)
        start, end = page.gap()
        used = page.data.count(0, start, end) < end - start
        if used or any(page.freeblocks()):
            self.with_slack.append(page.number)
        if page.number == root and not page.pointers:
            shape.emptied, shape.pristine = used, not used
        for pointer in () if page.kind == TABLE_INTERIOR else page.pointers[: 200 if in_full else 1]:
            cell = page.cell(pointer)
            if cell:
                shape.learn(cell, page.form)

    def owner(self, page: int) -> Optional[Shape]:
        return self.roots.get(self._owners[page]) if page <= self.size else None

    def former_leaves(self) -> Dict[int, Tuple[Shape, int, int]]:
        """The free pages that emptied tables still point to, each with the range of rowids that it had.

        Clearing a table resets its first page's header, and leaves the pointers to its children where they were.
        """
        found: Dict[int, Tuple[Shape, int, int]] = {}
        for root, shape in self.roots.items():
            stack = [(root, -_NO_BOUND, _NO_BOUND)] if shape.emptied and shape.in_table else []
            while stack:
                parent, low, high = stack.pop()
                page = self._history.page(self._history.current(parent))
                if parent != root and page.kind != TABLE_INTERIOR:
                    continue
                for child, start, end in _former_children(page, low, high):
                    if child <= self.size and self.free[child] and child not in found:
                        found[child] = (shape, start, end)
                        stack.append((child, start, end))
        return found


def _former_children(page: Page, low: int, high: int) -> Iterator[Tuple[int, int, int]]:
    pointers = page.pointers or (number(page.data, at, 2) for at in range(12, page.form.usable, 2))
    for pointer in pointers:
        key = varint(page.data + bytes(9), pointer + 4)[0] if 12 < pointer < page.form.usable - 4 else low
        if not low < key <= high:
            break
        yield number(page.data, pointer, 4), low, key
        low = key
    if low != -_NO_BOUND:
        yield number(page.data, 8, 4), low, high


def _shapes(live: Live, history: History) -> Iterator[Tuple[int, Shape]]:
    yield 1, recover_shapes.of_schema()
    listed = records(history.form, lambda page: history.data(history.current(page)), 1, history.pages)
    for kind, name, table_name, root, sql in (row for row in listed if len(row) == 5):
        if kind not in ("table", "index") or not isinstance(root, int) or root < 2:
            continue
        table = live.table(str(table_name), quietly=True)
        indexed: List[Optional[str]] = dict(table.indexes).get(name, []) if table else []
        if table and kind == "table":
            shape = recover_shapes.of_table(table)
        elif table and indexed:
            shape = recover_shapes.of_index(name, table, indexed)
        else:
            shape = recover_shapes.of_dropped(str(name), str(sql))
        shape.sql = str(sql or "")
        yield root, shape
