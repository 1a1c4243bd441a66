"""One quick pass over a whole tree, for the few directories and files that deserve a closer look."""

import re
from typing import Callable, Collection, Iterable, List

from ..catalog import MARKS, Catalog, Entry, Table
from ..discovery.search import OnProblem
from ..fs.file_system import FileSystem, Listing
from ..fs.mapped_root import TreeRoot
from ..fs.os_files import to_text
from ..fs.root import Root
from ..globs import is_literal
from . import packed
from .guest_folders import STORES, Folders
from .roles import PACKAGE_FOLDERS
from .signs import Signs

_APPLE_DOUBLE = b"\x00\x05\x16\x07"
_TELLING = STORES | {"oci-layout", "manifest.json"}
_IMAGE_PART = re.compile(r"blobs$|(?:sha256:)?[0-9a-f]{64}(?:\.json|\.tar(?:\.gz)?)?")
_TRANSCRIPT_HINT = re.compile(r"\.(?:json|ndjson|db|sqlite)")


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


class Scan:
    """What the listings of a root's directories show. Whoever walks the root hands each to `look`."""

    def __init__(self, root: Root, catalog: Catalog, problem: OnProblem) -> None:
        self.candidates: List[str] = []  # the directories in which a catalog entry could begin
        self.transcripts: List[str] = []  # the files that may be one, by their names
        self.packed: List[packed.Packed] = []
        self.images: List[str] = []  # the directories that hold a saved container image
        self.guests = Folders(root, problem)
        self._root, self._signs = root, Signs(catalog)
        self._first_names = FirstNames(catalog, (row[0] for row in catalog.rows(MARKS)))

    def look(self, directory: str, names: List[str]) -> List[str]:
        """Returns the local paths below it that are not to be entered."""
        root = self._root
        closed: List[str] = []
        if self._first_names.occur_in(names):
            self.candidates.append(directory)
            closed += [root.child(directory, ".git")] if ".git" in names else []
        if not _TELLING.isdisjoint(names):
            if is_container_image(names) and not packed.is_software(root.host_path(directory)):
                self.images.append(directory)
                return [root.child(directory, name) for name in names if _IMAGE_PART.match(name)]
            closed += self.guests.look(directory, names)
        self.packed += packed.among(root, directory, names)
        if _TRANSCRIPT_HINT.search("/".join(names)):
            self._look_for_transcripts(directory, names)
        return closed

    def _look_for_transcripts(self, directory: str, names: List[str]) -> None:
        path = self._root.host_path(directory)
        folder, hinted = path.rpartition("/")[2], filter(_TRANSCRIPT_HINT.search, names)
        chosen = [name for name in hinted if self._signs.may_be_transcript(folder, to_text(name))]
        if chosen and not PACKAGE_FOLDERS.match(path + "/"):
            self.transcripts += [self._root.child(directory, name) for name in chosen]


def is_container_image(names: List[str]) -> bool:
    if "oci-layout" in names:
        return "index.json" in names
    is_saved = "repositories" in names or any(_IMAGE_PART.fullmatch(name) and name.endswith(".json") for name in names)
    return "manifest.json" in names and is_saved and any(map(_IMAGE_PART.match, names))


def whole(root: Root, top: str, scan: Scan, skip: Collection[str], unlistable: Callable[[str, OSError], None]) -> None:
    """Scan all below `top`. Links are not followed, and the directories in `skip` not entered."""
    pending, is_plain = [top], not isinstance(root, TreeRoot) or root.is_plain
    while pending:
        directory = pending.pop()
        if directory in skip:
            continue
        try:
            names, below = root.fs.scan(directory) if is_plain else listing(root, directory)
        except OSError as error:
            unlistable(directory, error)
            continue
        closed = scan.look(directory, names)
        pending += [local for local in below if local not in closed] if closed else below


def listing(root: Root, directory: str) -> Listing:
    names = root.listdir(directory)
    children = (root.child(directory, name) for name in names)
    tree = root.tree if isinstance(root, TreeRoot) else None
    return names, list(filter(tree.is_directory if tree else root.fs.may_be_directory, children))
