"""One quick pass over a whole tree, for the few directories in which some catalog entry could begin."""

import os
import re
import stat
from typing import Callable, Collection, Iterable, List, Tuple

from ..catalog import Catalog, Entry, Table
from ..fs.mapped_root import TreeRoot
from ..fs.root import is_link, open_directory, to_text
from ..globs import is_literal
from ..real_files import open_evidence

# Where `scandir` takes a descriptor, a directory can be listed with its types and keep its access time.
_HAS_QUICK_LISTING = os.scandir in getattr(os, "supports_fd", ())
_APPLE_DOUBLE = b"\x00\x05\x16\x07"

Listing = Tuple[List[str], List[str]]  # all names, and the local paths of the directories among them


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


def is_finder_litter(local: str) -> bool:
    """Whether a file is one that macOS adds when it copies or packs others, such as `._history.jsonl`."""
    name = os.path.basename(local)
    if not name.startswith("._"):
        return name == ".DS_Store"
    try:
        with open_evidence(local) as file:
            return file.read(len(_APPLE_DOUBLE)) == _APPLE_DOUBLE
    except OSError:
        return False


def survey(
    root: TreeRoot, first_names: FirstNames, skip: Collection[str], unlistable: Callable[[str, OSError], None]
) -> List[str]:
    """The local paths of those directories. Links are not followed, and the directories in `skip` not entered."""
    found, pending = [], [root.top]
    is_quick = root.is_plain and _HAS_QUICK_LISTING
    while pending:
        directory = pending.pop()
        if directory in skip:
            continue
        try:
            names, below = _quick_listing(directory) if is_quick else listing(root, directory)
        except OSError as error:
            unlistable(directory, error)
            continue
        if first_names.occur_in(names):
            found.append(directory)
            below = [local for local in below if os.path.basename(local) != ".git"]
        pending += below
    return found


def _quick_listing(directory: str) -> Listing:
    names, below = [], []
    descriptor = open_directory(directory)
    try:
        for entry in os.scandir(descriptor):
            names.append(entry.name)
            if entry.is_dir(follow_symlinks=False):
                below.append(f"{directory.rstrip('/')}/{entry.name}")
    finally:
        os.close(descriptor)
    return names, below


def listing(root: TreeRoot, directory: str) -> Listing:
    names = root.listdir(directory)
    children = (root.child(directory, name) for name in names)
    return names, [local for local in children if _may_be_directory(root, local)]


def _may_be_directory(root: TreeRoot, local: str) -> bool:
    if root.tree:
        return root.tree.is_directory(local)
    try:
        status = root.lstat(local)
    except OSError:
        return True  # listing it reports the reason
    return stat.S_ISDIR(status.st_mode) and not is_link(status)
