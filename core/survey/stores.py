"""The gaps that one file of an agent makes by its name alone: it is encrypted, has no parser, or is an archive."""

from typing import Iterator

from ..catalog import UNREADABLE_STORES, Catalog
from ..gaps import Gap
from ..globs import GlobSet
from . import packed

_WORDS = {
    "encrypted": ("the agent encrypts these conversations", "export them from the agent, signed in as that user"),
    "no_parser": ("no parser reads this agent's history", "read it by hand, or add a parser"),
}


class Stores:
    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        rows = catalog.rows(UNREADABLE_STORES)
        self._patterns = {kind: GlobSet((row[1] for row in rows if row[0] == kind), True) for kind in _WORDS}

    def gaps(self, path: str, relative: str, size: int) -> Iterator[Gap]:
        for kind, patterns in self._patterns.items() if size else ():
            if patterns.matches(relative):
                yield gap(kind, path, size)
        if size and packed.kind_by_name(relative) == packed.ARCHIVE and not self._is_routine(relative):
            yield packed.Packed(packed.ARCHIVE, "", size).gap(path)

    def _is_routine(self, relative: str) -> bool:
        names = relative.split("/")
        is_excluded = any(self._catalog.excluded("/".join(names[:end])) for end in range(1, len(names) + 1))
        return (is_excluded and "backups" not in names) or packed.is_software("/./" + relative)


def gap(kind: str, path: str, size: int) -> Gap:
    return Gap(kind, path, size, *_WORDS[kind])
