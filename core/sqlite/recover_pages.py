"""Recovery's pages: every image that a database and its log still hold, and which tree each once belonged to."""

import bisect
import functools
import os
from typing import BinaryIO, Callable, Dict, Iterator, List, NamedTuple, Optional, Set, Tuple

from . import pages, wal
from .pages import Format, Page

LINGERING = -1
_CLIMB_STEPS = 200


class Image(NamedTuple):
    page: int
    frame: Optional[wal.Frame]  # None in the main file
    era: int  # the frame that committed it; 0 in the main file; LINGERING if from before the log started over

    @property
    def place(self) -> str:
        return f"WAL frame {self.frame.number} (page {self.page})" if self.frame else f"page {self.page}"


class History:
    def __init__(self, form: Format, main: BinaryIO, log: Optional[wal.Log], pulse: Callable[[], None]) -> None:
        self.form = form
        self._read_main = pages.reader(main, form)
        self._main_pages = main.seek(0, os.SEEK_END) // form.size
        self._log = log
        self._pulse = pulse
        self._versions: Dict[Tuple[int, int], List[Image]] = {}  # by salt and page, oldest first
        self._commit_of: Dict[int, int] = {}  # of each lingering frame
        self._salt = log.salt if log else 0
        self.now = 0
        self._read_log()
        self.logged = sorted(page for salt, page in self._versions if salt == self._salt)
        self.pages = self._main_pages + len(self.logged) + 1024  # a bound, with room for those never written
        # A checkpoint copies frames into the main file, which then no longer shows how those pages were before.
        self._checkpointed = {page for page in self.logged if self._was_copied(page)}
        self._parents: Dict[int, Set[int]] = {}
        self._children = functools.lru_cache(64)(lambda image: frozenset(self.page(image).children()))
        self._roots: Dict[bytes, Dict[int, Tuple[str, str]]] = {}

    def _read_log(self) -> None:
        last = self._log.state().last if self._log else None
        self.now = last.number if last else 0
        pending: Dict[Tuple[int, int], wal.Frame] = {}
        for frame in self._log.frames(lingering=True) if self._log else ():
            current = frame.salt == self._salt
            if frame.sound and not (current and frame.number > self.now):
                pending[frame.salt, frame.page] = frame
            if frame.commit:
                for key, kept in pending.items():
                    if kept.salt == frame.salt:
                        image = Image(kept.page, kept, frame.number if current else LINGERING)
                        self._versions.setdefault(key, []).append(image)
                        self._commit_of[kept.number] = frame.number
                pending = {}
        self._commits = {key: [self._commit(image) for image in images] for key, images in self._versions.items()}

    def _commit(self, image: Image) -> int:
        return self._commit_of[image.frame.number] if image.frame else 0

    def _was_copied(self, page: int) -> bool:
        self._pulse()
        data = self._read_main(page)
        return bool(data) and any(self.data(image) == data for image in self._versions[self._salt, page])

    def data(self, image: Optional[Image]) -> bytes:
        if image and image.frame and self._log:
            return self._log.image(image.frame)
        return self._read_main(image.page) if image else b""

    def raw_pages(self) -> Iterator[bytes]:
        yield from map(self._read_main, range(1, self._main_pages + 1))
        yield from (self.data(image) for images in self._versions.values() for image in images)

    def page(self, image: Image) -> Page:
        return Page(self.form, image.page, self.data(image))

    def current(self, page: int) -> Image:
        versions = self._versions.get((self._salt, page))
        return versions[-1] if versions else Image(page, None, 0)

    def beside(self, image: Image, page: int) -> Optional[Image]:
        """The image that another page had when `image` was written."""
        key = (image.frame.salt if image.frame else self._salt, page)
        place = bisect.bisect_right(self._commits.get(key, ()), self._commit(image))
        if place:
            return self._versions[key][place - 1]
        return None if page in self._checkpointed else Image(page, None, 0)

    def superseded(self, size: int) -> List[Image]:
        """The images that are no part of the database as it is now, `size` pages long."""
        found = [Image(page, None, 0) for page in self.logged if page <= min(size, self._main_pages)]
        found += [Image(page, None, 0) for page in range(size + 1, self._main_pages + 1)]
        found = [image for image in found if image.page not in self._checkpointed]
        for (salt, page), versions in self._versions.items():
            found += versions[:-1] if salt == self._salt and page <= size else versions
        return found

    def free_pages(self, size: int) -> Iterator[Tuple[int, int]]:
        """The pages on the freelist, each with the count of leading bytes that the list itself has taken."""
        trunk, seen = pages.number(self.data(self.current(1)), 32, 4), set()
        while 1 < trunk <= size and trunk not in seen:
            seen.add(trunk)
            data = self.data(self.current(trunk))
            end = 8 + 4 * pages.number(data, 4, 4)
            if not data or end > self.form.usable:
                return
            yield trunk, end
            leaves = (pages.number(data, at, 4) for at in range(8, end, 4))
            yield from ((leaf, 0) for leaf in leaves if 1 < leaf <= size)
            trunk = pages.number(data, 0, 4)

    def add_parent(self, page: Page, wanted: Callable[[int], bool]) -> None:
        """Remember that this page, in one of its images, points to its children."""
        for child in filter(wanted, page.children()):
            self._parents.setdefault(child, set()).add(page.number)

    def owner(self, image: Image) -> Optional[Tuple[str, str]]:
        """The name and SQL of the table or index whose tree held this image when it was written."""
        if image.era == LINGERING or not self.now:
            return None
        roots = self._roots_beside(image)
        climbs = [(image.page, 0)]
        for _ in range(_CLIMB_STEPS):
            if not climbs:
                break
            page, height = climbs.pop()
            if page in roots:
                return roots[page]
            for parent in sorted(self._parents.get(page, ())) if height < pages.MAX_TREE_DEPTH else ():
                then = self.beside(image, parent)
                if then and page in self._children(then):
                    climbs.append((parent, height + 1))
        return None

    def _roots_beside(self, image: Image) -> Dict[int, Tuple[str, str]]:
        def read(page: int) -> bytes:
            self._pulse()
            return self.data(self.beside(image, page))

        cookie = read(1)[40:44]  # it changes with the schema
        if cookie not in self._roots:
            if len(self._roots) > 8:
                self._roots.clear()
            listed = pages.records(self.form, read, 1, self.pages)
            self._roots[cookie] = {row[3]: (str(row[1]), str(row[4] or "")) for row in listed if len(row) == 5}
            self._roots[cookie][1] = ("sqlite_master", "")
        return self._roots[cookie]
