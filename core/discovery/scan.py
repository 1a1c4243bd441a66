"""One quick pass over a whole tree, for the few directories in which some catalog entry could begin."""

import re
from typing import Callable, Collection, Iterable, List, NamedTuple

from ..catalog import Catalog, Entry, Table
from ..fs.file_system import FileSystem, Listing
from ..fs.mapped_root import TreeRoot
from ..fs.os_files import to_text
from ..globs import is_literal
from . import packed

_APPLE_DOUBLE = b"\x00\x05\x16\x07"


class FirstNames:
    """The names with which catalog entries begin, in any case."""

    def __init__(self, catalog: Catalog, more: Iterable[str] = ()) -> None:
        globs = [entry.glob for entry in catalog.home.entries + catalog.project.entries]
        firsts = {glob.partition("/")[0].lower() for glob in (*globs, *more)}
        self._literal = frozenset(filter(is_literal, firsts))
        wild = sorted(firsts - self._literal)
        self._wild = Table((Entry("", glob, 0) for glob in wild), fold=True)
        parts = {_fixed_part(glob) for glob in wild}
        self._hints = [part for part in parts if not any(other in part for other in parts - {part})]

    def occur_in(self, names: List[str]) -> bool:
        """Nearly every directory fails, so this works on all of its names at once."""
        joined = "/".join(names).lower()
        if not self._literal.isdisjoint(joined.split("/")):
            return True
        for hint in self._hints:
            if hint in joined:
                return any(self._wild.step(self._wild.start, to_text(name)) for name in names)
        return False


def _fixed_part(glob: str) -> str:
    return max(re.split(r"\*|\?|\[[^\]]*\]", glob), key=len)


def is_finder_litter(fs: FileSystem, local: str) -> bool:
    """Whether a file is one that macOS adds when it copies or packs others, such as `._history.jsonl`."""
    name = fs.name(local)
    if not name.startswith("._"):
        return name == ".DS_Store"
    try:
        return fs.read(local, len(_APPLE_DOUBLE)) == _APPLE_DOUBLE
    except OSError:
        return False


class Scanned(NamedTuple):
    candidates: List[str]  # the local paths of those directories
    packed: List[packed.Packed]


def find_candidates(
    root: TreeRoot, first_names: FirstNames, skip: Collection[str], unlistable: Callable[[str, OSError], None]
) -> Scanned:
    """Links are not followed, and the directories in `skip` not entered."""
    found, pending = Scanned([], []), [root.top]
    while pending:
        directory = pending.pop()
        if directory in skip:
            continue
        try:
            names, below = root.fs.scan(directory) if root.is_plain else listing(root, directory)
        except OSError as error:
            unlistable(directory, error)
            continue
        found.packed.extend(packed.among(root, directory, names))
        if first_names.occur_in(names):
            found.candidates.append(directory)
            below = [local for local in below if root.fs.name(local) != ".git"]
        pending += below
    return found


def listing(root: TreeRoot, directory: str) -> Listing:
    names = root.listdir(directory)
    children = (root.child(directory, name) for name in names)
    return names, list(filter(root.tree.is_directory if root.tree else root.fs.may_be_directory, children))
