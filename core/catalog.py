"""Reading catalog.txt, and matching paths against its tables."""

import copy
import functools
import os
from typing import Dict, Iterable, List, NamedTuple, Optional, Tuple

from .errors import Fatal
from .globs import Glob, GlobSet, is_literal, literal_length

PATH = os.path.join(os.path.dirname(os.path.dirname(os.path.abspath(__file__))), "catalog.txt")
NOT_AGENTS = ("shared", "project")

HOME = "home artifacts"
PROJECT = "project artifacts"
EXCLUSIONS = "excluded unless --full"
CREDENTIALS = "credential files"
VOLUMES = "docker volumes"
TRANSCRIPTS = "taken first"
SOURCES = "project sources"
DEEP_SOURCES = "deep project sources"
VOLUME_SOURCES = "deep volume sources"
MARKS = "deep project marks"
SEARCH_SKIPS = "deep search skips"
PLACES = "deep places"
EXCEPTIONS = "deep exceptions"
STARTUP_FILES = "deep startup files"
VARIABLES = "deep variables"
SETTINGS = "deep settings"
SIGNS = "transcript signs"
ENGINES = "container engines"
GUEST_PLACES = "guest places"
UNREADABLE_STORES = "unreadable stores"
RESTORE_POINTS = "restore points"
SNAPSHOTS = "deep snapshots"
SNAPSHOT_OBJECTS = "deep snapshot objects"
COMPONENTS = "components"
# The number of fields in a line of each section.
_FIELDS = {
    **dict.fromkeys((EXCLUSIONS, CREDENTIALS, TRANSCRIPTS, MARKS, SEARCH_SKIPS, EXCEPTIONS, RESTORE_POINTS), 1),
    **dict.fromkeys((HOME, PROJECT, VOLUMES, STARTUP_FILES, GUEST_PLACES, UNREADABLE_STORES), 2),
    SNAPSHOTS: 1,
    SNAPSHOT_OBJECTS: 6,
    ENGINES: 3,
    COMPONENTS: 8,
    SIGNS: 5,
    VARIABLES: 4,
    **dict.fromkeys((SOURCES, DEEP_SOURCES, VOLUME_SOURCES, PLACES, SETTINGS), 6),
}


class Entry(NamedTuple):
    agent: str
    glob: str
    order: int


class Node:
    """One segment of one or more entries."""

    __slots__ = ("entries", "literal", "wild")

    def __init__(self) -> None:
        self.literal: Dict[str, Node] = {}
        self.wild: Dict[str, Tuple[Glob, Node]] = {}
        self.entries: List[Entry] = []


State = Tuple[Node, ...]


class Table:
    """Entries as a trie over path segments, so that a walker matches a directory's listing and never probes."""

    def __init__(self, entries: Iterable[Entry], fold: bool = False) -> None:
        self.entries = list(entries)
        self._fold = fold
        self._folded = self if fold else None
        self.start: State = (Node(),)
        for entry in self.entries:
            self._add(entry)

    def _add(self, entry: Entry) -> None:
        node = self.start[0]
        for segment in (entry.glob.lower() if self._fold else entry.glob).split("/"):
            if segment in node.literal:
                node = node.literal[segment]
            elif segment in node.wild:
                node = node.wild[segment][1]
            elif is_literal(segment):
                node = node.literal.setdefault(segment, Node())
            else:
                node = node.wild.setdefault(segment, (Glob(segment, self._fold), Node()))[1]
        node.entries.append(entry)

    @property
    def globs(self) -> List[str]:
        return [entry.glob for entry in self.entries]

    @property
    def folded(self) -> "Table":
        """The same table, ignoring case."""
        if self._folded is None:
            self._folded = Table(self.entries, fold=True)
        return self._folded

    def step(self, state: State, name: str) -> State:
        """The state one level down. It is empty when no entry ends at or below `name`."""
        if self._fold:
            name = name.lower()
        following = []
        for node in state:
            if name in node.literal:
                following.append(node.literal[name])
            for glob, child in node.wild.values():
                if glob.matches(name):
                    following.append(child)
        return tuple(following)

    def descend(self, relative: str) -> State:
        """The state at a path with forward slashes."""
        state = self.start
        for name in relative.split("/") if relative else ():
            state = self.step(state, name)
        return state

    @staticmethod
    def ending(state: State) -> List[Entry]:
        """Every entry that ends exactly here."""
        return [entry for node in state for entry in node.entries]

    def entry(self, state: State) -> Optional[Entry]:
        """The most specific entry that ends exactly here; of equals, the first listed."""
        entries = self.ending(state)
        if len(entries) > 1:
            return min(entries, key=lambda entry: (-literal_length(entry.glob), entry.order))
        return entries[0] if entries else None

    def attribute(self, relative: str) -> Optional[Entry]:
        """The deepest entry on a path."""
        state, deepest = self.start, None
        for name in relative.split("/"):
            state = self.step(state, name)
            if not state:
                break
            deepest = self.entry(state) or deepest
        return deepest


class Catalog:
    """The tables of one catalog text."""

    def __init__(self, text: bytes) -> None:
        self.text = text
        self._sections = _parse(text)
        self.home = Table(self.entries(HOME))
        self.project = Table(self.entries(PROJECT))
        self.volumes = self.entries(VOLUMES)
        self._sets: Dict[Tuple[str, bool], GlobSet] = {}
        self._tables: Dict[Tuple[str, Tuple[str, ...]], Table] = {}

    def rows(self, section: str) -> List[List[str]]:
        """The fields of each line of a section."""
        return self._sections[section]

    def entries(self, section: str) -> List[Entry]:
        """The first two fields of each line of a section; `order` is the line's index in `rows`."""
        return [Entry(row[0], row[1], order) for order, row in enumerate(self.rows(section))]

    def table(self, section: str, where: Tuple[str, ...] = ()) -> Table:
        """The entries of a section; with `where`, of only the lines whose third field is among its words."""
        if (section, where) not in self._tables:
            rows = self.rows(section)
            chosen = (entry for entry in self.entries(section) if not where or rows[entry.order][2] in where)
            self._tables[section, where] = Table(chosen)
        return self._tables[section, where]

    @property
    def agents(self) -> List[str]:
        named = {entry.agent for entry in self.home.entries + self.project.entries + self.volumes}
        return sorted(named.difference(NOT_AGENTS))

    def excluded(self, relative: str, fold: bool = False) -> bool:
        """Whether an exclusion names this very path. What lies below an excluded directory is the walker's affair."""
        return self.patterns(EXCLUSIONS, fold).matches(relative)

    def secret(self, relative: str, fold: bool = False) -> bool:
        """Whether this very path is a credential file."""
        return self.patterns(CREDENTIALS, fold).matches(relative)

    def patterns(self, section: str, fold: bool = False) -> GlobSet:
        """A section of bare patterns."""
        if (section, fold) not in self._sets:
            self._sets[section, fold] = GlobSet((row[0] for row in self.rows(section)), fold)
        return self._sets[section, fold]

    def volume(self, name: str) -> Optional[Entry]:
        """The first entry that matches a container volume's name."""
        return next((entry for entry in self.volumes if Glob(entry.glob).matches(name)), None)

    def with_home_entries(self, entries: Iterable[Tuple[str, str]]) -> "Catalog":
        """A copy with more (agent, glob) lines at the end of the home table."""
        known = self.home.entries
        added = [Entry(entry[0], entry[1], order) for order, entry in enumerate(entries, len(known))]
        if not added:
            return self
        wider = copy.copy(self)
        wider.home = Table(known + added)
        return wider

    def with_snapshots(self) -> "Catalog":
        """A copy that does not exclude snapshot repositories, and has the objects that they borrow among its places."""
        wider, snapshots = copy.copy(self), self.rows(SNAPSHOTS)
        wider._sections = {
            **self._sections,
            EXCLUSIONS: [row for row in self.rows(EXCLUSIONS) if row not in snapshots],
            PLACES: self.rows(PLACES) + self.rows(SNAPSHOT_OBJECTS),
        }
        wider._sets, wider._tables = {}, {}
        return wider


def _parse(text: bytes) -> Dict[str, List[List[str]]]:
    sections: Dict[str, List[List[str]]] = {name: [] for name in _FIELDS}
    section = ""
    for number, line in enumerate(text.decode("utf-8-sig", "replace").splitlines(), 1):
        if line.startswith("# "):
            section = next((name for name in _FIELDS if line.startswith(name, 2)), section)
        if not line.strip() or line.startswith("#"):
            continue
        fields = line.rstrip().split("|")
        if not section:
            raise Fatal(f"catalog.txt line {number}: an entry comes before the first section header")
        if len(fields) != _FIELDS[section]:
            raise Fatal(f"catalog.txt line {number}: {len(fields)} fields, but '{section}' takes {_FIELDS[section]}")
        sections[section].append(fields)
    return sections


@functools.lru_cache(maxsize=None)
def load() -> Catalog:
    """The catalog that lies beside the tool."""
    try:
        with open(PATH, "rb") as file:
            return Catalog(file.read())
    except OSError as error:
        raise Fatal.from_os(error, PATH) from error
