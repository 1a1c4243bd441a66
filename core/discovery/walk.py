"""The one walk over a base: what the catalog names under it, and which agent each file belongs to.

It is iterative, opens no file, and follows a link only where an agent's directory is one and stays in its base.
"""

import os
import stat
from typing import Callable, Iterator, List, NamedTuple, Optional, Set

from ..catalog import EXCLUSIONS, Catalog, Entry, State, Table
from ..fs.file_system import is_directory
from ..fs.os_files import NAMES_ARE_TEXT, to_text
from ..fs.root import Root
from ..real_files import is_link, reason

FILE = "file"
SYMLINK = "symlink"  # `detail` is its text
SPECIAL = "special"  # a socket, FIFO or device
EXCLUDED = "excluded"  # a file or directory; nothing below it follows, unless another entry names it
UNREADABLE = "unreadable"  # `detail` is the reason; `entry` is None above the matches, `stat` if lstat failed
MATCH = "match"  # an entry ends at this path; comes before whatever else is said of it
VARIANT = "variant"  # `entry` differs only in case from the one that took this path, whose glob is `detail`
NOTE = "note"  # `detail` is a whole sentence about a link that was not followed

SIDECARS = ("-journal", "-wal", "-shm")  # SQLite keeps part of a database in these

_NO_TABLE = Table(())
_HAS_JUNCTIONS = os.name == "nt"


class Found(NamedTuple):
    kind: str
    entry: Optional[Entry]
    relative: str  # under the base, with forward slashes; through a followed link, as the link spells it
    local: str
    stat: Optional[os.stat_result]
    detail: str = ""
    folded: bool = False  # whether case is ignored here
    is_sidecar: bool = False  # of the database before it, whose agent and exclusion it shares


Count = Callable[[Entry, List[os.stat_result]], None]


class _Directory(NamedTuple):
    local: str
    relative: str
    state: State
    entry: Optional[Entry]
    depth: int  # below the match that claims it


def walk(
    root: Root, base_local: str, table: Table, catalog: Catalog, *, full: bool, fold: Optional[bool] = None
) -> Iterator[Found]:
    """Everything that `table` names under a home or project. `fold` ignores case; by default, as the host did."""
    return walk_place(root, base_local, None, catalog, full=full, table=table, fold=fold)


def walk_place(
    root: Root,
    local: str,
    entry: Optional[Entry],
    catalog: Catalog,
    *,
    full: bool,
    relative: str = "",
    table: Table = _NO_TABLE,
    fold: Optional[bool] = None,
    count: Optional[Count] = None,
) -> Iterator[Found]:
    """A directory or file taken whole for `entry`, such as a volume.

    `relative` is the path that it stands for under a base. Every `Found.relative` starts with that, so exclusions
    and the nested entries of `table` apply as they would there. With no `entry`, only what `table` names is taken.
    The place itself is never excluded. `count` is for a caller that needs no paths: it is given most files in
    bulk, which halves the time, and only the rest are yielded.
    """
    folded = folds_case(root, local) if fold is None else fold
    walker = _Walk(root, local, table.folded if folded else table, None if full else catalog, folded, count)
    return walker.run(relative, entry)


def folds_case(root: Root, local: str) -> bool:
    """Whether case is ignored under a directory, or was on its host.

    Windows and macOS keep whatever spelling came first, and Linux mounts their images with case.
    """
    is_from_those = not root.live and ("/Users/" in root.host_path(local) or root.directory("/Windows"))
    return bool(is_from_those) or ignores_case(root, local)


def ignores_case(root: Root, directory: str) -> bool:
    """Whether a directory answers to a spelling of one of its names that it does not list."""
    try:
        names = root.listdir(directory)
    except OSError:
        return False
    listed = set(names)
    others = (name.swapcase() for name in names if all(letter < "\x80" for letter in name))
    other = next((name for name in others if name not in listed), None)
    return other is not None and root.fs.status(root.child(directory, other)) is not None


def tree_size(root: Root, local: str, is_late: Callable[[], bool]) -> Optional[int]:
    """The bytes of all regular files in a directory, as far as it can be read. None if time ran out."""
    total, pending = 0, [local]
    while pending:
        if is_late():
            return None
        directory = pending.pop()
        try:
            paths = [root.child(directory, name) for name in root.listdir(directory)]
        except OSError:
            continue
        for path in paths:
            status = root.status(path)
            if status and stat.S_ISREG(status.st_mode):
                total += status.st_size
            elif is_directory(status):
                pending.append(path)
    return total


class _Walk:
    def __init__(
        self, root: Root, top: str, table: Table, exclusions: Optional[Catalog], folded: bool, count: Optional[Count]
    ) -> None:
        self._root, self._top, self._table, self._exclusions, self._folded = root, top, table, exclusions, folded
        self._count = count
        self._pending: List[_Directory] = []
        self._links: List[_Directory] = []
        self._claimed: Set[str] = set()  # where each match lies
        self._past_link = False

    def run(self, relative: str, entry: Optional[Entry]) -> Iterator[Found]:
        yield from self._start(relative, entry)
        # Links come last, so that what is reachable both ways is found once, under its real name.
        while self._pending or self._links:
            if not self._pending:
                yield from self._follow(self._links.pop(0))
                continue
            mark = len(self._pending) - 1
            yield from self._read(self._pending.pop())
            self._pending[mark:] = self._pending[mark:][::-1]

    def _start(self, relative: str, entry: Optional[Entry]) -> Iterator[Found]:
        try:
            status = self._root.lstat(self._top)
        except OSError as error:
            yield Found(UNREADABLE, entry, relative, self._top, None, reason(error))
            return
        if entry:
            self._claimed.add(self._top)
        if is_directory(status):
            self._pending.append(_Directory(self._top, relative, self._table.descend(relative), entry, 0))
        elif entry:
            found = self._leaf(entry, relative, self._top, status)
            yield found
            yield from self._sidecars(found, *self._root.fs.split(self._top))

    def _read(self, directory: _Directory) -> Iterator[Found]:
        local, relative, state, entry, depth = directory
        try:
            names = self._root.listdir(local)
        except OSError as error:
            yield Found(UNREADABLE, entry, relative, local, self._root.status(local), reason(error))
            return
        prefix = relative + "/" if relative else ""
        if self._count and entry and not (state or self._past_link or _HAS_JUNCTIONS):
            names = self._count_files(self._count, directory, entry, names)
        databases = {name.rpartition("-")[0] for name in names if name.endswith(SIDECARS)}
        taken: Set[str] = set()
        for name in names:
            text = to_text(name)
            following = self._table.step(state, text) if state else state
            if (entry or following) and prefix + text not in taken:
                said = self._visit(self._root.child(local, name), prefix + text, following, entry, depth + 1)
                if said and name in databases:
                    said += self._sidecars(said[-1], local, name)
                    taken.update(found.relative for found in said)
                yield from said

    def _count_files(self, count: Count, directory: _Directory, entry: Entry, names: List[str]) -> List[str]:
        """Hand over at once the files of a directory that one entry has to itself, and return the other names."""
        prefix = directory.relative + "/" if directory.relative else ""
        texts = names if NAMES_ARE_TEXT else list(map(to_text, names))
        spellings = {prefix, respell(prefix, entry.glob) if self._folded else prefix}
        if self._exclusions and any(self._exclusions.patterns(EXCLUSIONS).among(one, texts) for one in spellings):
            return names
        try:
            found = self._root.fs.statuses(directory.local, names)
        except OSError:
            return names
        files = [status for status in found if stat.S_ISREG(status.st_mode)]
        count(entry, files)
        if len(files) == len(names):
            return []
        return [name for name, status in zip(names, found) if not stat.S_ISREG(status.st_mode)]

    def _sidecars(self, database: Found, directory: str, name: str) -> List[Found]:
        """A database's other files go wherever it goes, whether or not the catalog names them."""
        said = []
        for suffix in SIDECARS if database.stat and stat.S_ISREG(database.stat.st_mode) else ():
            local = self._root.child(directory, name + suffix)
            status = self._root.status(local)
            if status and stat.S_ISREG(status.st_mode):
                relative = database.relative + suffix
                said.append(database._replace(relative=relative, local=local, stat=status, is_sidecar=True))
        return said

    def _visit(self, local: str, relative: str, state: State, entry: Optional[Entry], depth: int) -> List[Found]:
        """What there is to say of one name. A directory is queued."""
        own = self._table.entry(state) if state else None
        if self._past_link and (local in self._claimed or (own and not entry and self._is_claimed(local))):
            return []
        said: List[Found] = []
        if own:
            entry, depth = own, 0
            self._claimed.add(local)
            said += self._matches(own, relative, local, state)
        try:
            status = self._root.lstat(local)
        except OSError as error:
            return [*said, Found(UNREADABLE, entry, relative, local, None, reason(error))]
        if entry and self._exclusions and self._is_excluded(self._exclusions, entry, relative):
            said.append(Found(EXCLUDED, entry, relative, local, status))
            entry = None
        if stat.S_ISLNK(status.st_mode) or (_HAS_JUNCTIONS and is_link(status)):
            if (entry and depth <= 1) or (state and not said and not entry):
                self._links.append(_Directory(local, relative, state, entry, depth))
        elif stat.S_ISDIR(status.st_mode):
            if entry or state:
                self._pending.append(_Directory(local, relative, state, entry, depth))
            return said
        if entry:
            said.append(self._leaf(entry, relative, local, status))
        return said

    def _matches(self, own: Entry, relative: str, local: str, state: State) -> Iterator[Found]:
        yield Found(MATCH, own, relative, local, None)
        for other in self._table.ending(state) if self._folded else ():
            if other.glob != own.glob and other.glob.lower() == own.glob.lower():
                yield Found(VARIANT, other, relative, local, None, own.glob)

    def _is_excluded(self, exclusions: Catalog, entry: Entry, relative: str) -> bool:
        # Exclusions never ignore case: one for `Cache` must not cost an agent's `cache`.
        return exclusions.excluded(relative) or (self._folded and exclusions.excluded(respell(relative, entry.glob)))

    def _leaf(self, entry: Entry, relative: str, local: str, status: os.stat_result) -> Found:
        if is_link(status):
            return Found(SYMLINK, entry, relative, local, status, self._root.link_text(local) or "", self._folded)
        return Found(
            FILE if stat.S_ISREG(status.st_mode) else SPECIAL, entry, relative, local, status, "", self._folded
        )

    def _follow(self, link: _Directory) -> Iterator[Found]:
        """Queue the directory that a link at or above a match leads to, or say why not."""
        path, text = self._root.host_path(link.local), self._root.link_text(link.local) or ""
        target = self._root.resolve(path)
        if target and (not self._root.is_directory(target) or self._is_claimed(target)):
            return
        is_inside_match = bool(link.entry and link.depth)
        if (
            target
            and not is_inside_match
            and self._root.fs.is_within(target, self._top)
            and not self._root.fs.is_within(link.local, target)
        ):
            self._past_link = True
            self._pending.append(link._replace(local=target))
            if link.entry:
                self._claimed.add(target)
        elif (link.entry and not is_inside_match) or (target and (link.entry or self._leads_on(target, link.state))):
            why = "is not followed" if target else "leads nowhere in the evidence"
            yield Found(NOTE, link.entry, link.relative, link.local, None, f"{path} is a link to {text}, which {why}")

    def _leads_on(self, directory: str, state: State) -> bool:
        try:
            return any(self._table.step(state, to_text(name)) for name in self._root.listdir(directory))
        except OSError:
            return True

    def _is_claimed(self, local: str) -> bool:
        while local not in self._claimed:
            local, name = self._root.fs.split(local)
            if not name:
                return False
        return True


def respell(relative: str, glob: str) -> str:
    """A path with the catalog's case for the names that its entry spells out."""
    names = relative.split("/")
    for index, (name, spelled) in enumerate(zip(names, glob.split("/"))):
        if name.lower() == spelled.lower():
            names[index] = spelled
    return "/".join(names)
