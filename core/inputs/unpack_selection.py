"""Which members of an archive to unpack, decided by name before it is known where the homes lie."""

import re
from typing import Callable, Dict, Iterable, NamedTuple, Set
from urllib.parse import unquote

from ..archive import manifest
from ..catalog import ENGINES, Catalog, Entry, State, Table
from ..discovery import deep
from ..survey import by_content, container_names, packed, signs
from ..survey.roles import PACKAGE_FOLDERS
from ..survey.scan import FirstNames
from . import hostinfo

# Directories on the way to a glob are made even if it never matches, so these keep homes with no agent's files.
_EMPTY_HOMES = ("home/*/.git/HEAD", "Users/*/.git/HEAD")
_SHALLOW = 3  # directories this near the top are all made, because they show what kind of tree it is
_COLLECTION_DEPTH = 3  # `fs/` may lie a folder or two down
# As with the homes, only the directories on the way matter, or the small files that show a folder for what it is.
_CONTAINER_PARTS = ("volumes/*/_data/.git/HEAD", "overlay-layers/layers.json", "fsserver", "oci-layout", "blobs/sha256")
_SAVED_IMAGE = re.compile(
    r"(?:^|/)(?:(?:manifest|index)\.json|repositories|(?:sha256:)?[0-9a-f]{64}(?:/layer\.tar|\.json|\.tar(?:\.gz)?)?)$"
)
_MOST_REMEMBERED = 4096
_DISK_PART = re.compile(r"\.(?:[0-9EeSs][0-9]{2}|aa)$|^(?:base)?disk$")


class _Directory(NamedTuple):
    state: State
    whole: bool  # everything below it is wanted
    depth: int


class Selection:
    """Any directory may be a home or a project, so every entry is tried from every depth, in any case."""

    def __init__(self, catalog: Catalog, more_globs: Iterable[str] = ()) -> None:
        globs = [entry.glob for entry in catalog.home.entries + catalog.project.entries]
        globs += [f"volumes/{entry.glob}/_data" for entry in catalog.volumes]
        globs += [manifest.NAME, manifest.SUMMARY, *_EMPTY_HOMES]
        globs += [re.sub(r"^(?:\*/)+", "", glob) for glob in more_globs]  # every depth is tried anyway
        self._table = Table((Entry("", glob, 0) for glob in globs), fold=True)
        self._first_names = FirstNames(catalog, globs)
        self._signs = signs.Signs(catalog)
        self._known: Dict[str, _Directory] = {}
        self._disk_stems: Set[str] = set()

    @classmethod
    def of_all(cls, catalog: Catalog) -> "Selection":
        """For all that a loose read looks at."""
        settings = (row[2] for row in catalog.rows(ENGINES) if row[0] == "settings")
        return cls(
            catalog, (*hostinfo.GLOBS, *deep.wanted(catalog), *container_names.GLOBS, *settings, *_CONTAINER_PARTS)
        )

    def may_be_transcript(self, path: str) -> bool:
        folder, name = ("/" + path).split("/")[-2:]
        return self._signs.may_be_transcript(folder, unquote(name)) and not PACKAGE_FOLDERS.match("/" + path)

    def is_transcript(self, path: str, head: bytes) -> bool:
        names = by_content.original_names(unquote(path))
        return bool(self._signs.of(names, head)) or signs.is_conversation(names[-1], head)

    def wants(self, path: str, kind: str, make_directory: Callable[[str], object]) -> bool:
        """Whether to unpack a member. Directories above it that matter for their own sake are made."""
        parent, _, name = path.rpartition("/")
        above = self._known.get(parent) or self._directory(parent, make_directory)
        if above.whole or (name == ".git" and kind == "file"):  # a linked worktree's pointer
            return True
        if kind == "file" and self._is_part_of_disk(parent, name):
            return True
        if above.depth < _SHALLOW and _SAVED_IMAGE.search(path):
            return True
        here = self._step(above, name, kind == "dir")
        return (
            here.whole
            or (kind in ("dir", "symlink") and bool(here.state))
            or (kind == "dir" and here.depth <= _SHALLOW)
        )

    def _is_part_of_disk(self, parent: str, name: str) -> bool:
        """A disk is read at any offset, which an archive does not allow. Late segments are known by the first."""
        stem = f"{parent}/{name.rpartition('.')[0]}"
        if _DISK_PART.search(name) or packed.kind_by_name(name) == packed.DISK:
            self._disk_stems.update([stem] if name.lower().endswith((".e01", ".aa")) else ())
            return not packed.is_software("/" + parent)
        return stem in self._disk_stems and len(name.rpartition(".")[2]) in (2, 3)

    @staticmethod
    def in_collection(path: str) -> bool:
        return "fs" in path.split("/")[:_COLLECTION_DEPTH]

    def _directory(self, path: str, make_directory: Callable[[str], object]) -> _Directory:
        if len(self._known) > _MOST_REMEMBERED or not self._known:
            self._known = {"": _Directory((), False, 0)}
        missing = []
        while path not in self._known:
            missing.append(path)
            path = path.rpartition("/")[0]
        directory = self._known[path]
        for path in reversed(missing):
            directory = self._known[path] = self._step(directory, path.rpartition("/")[2], True)
            if directory.state or directory.depth <= _SHALLOW:
                make_directory(path)
        return directory

    def _step(self, above: _Directory, name: str, is_directory: bool) -> _Directory:
        depth = above.depth + 1
        if above.whole or (is_directory and name == "fs" and depth <= _COLLECTION_DEPTH):
            return _Directory((), True, depth)
        state: State = ()
        for spelling in (name, unquote(name)) if "%" in name else (name,):  # Velociraptor escapes names
            state += self._table.step(above.state, spelling) if above.state else ()
            state += self._table.step(self._table.start, spelling) if self._first_names.occur_in([spelling]) else ()
        return _Directory(state, bool(state and self._table.ending(state)), depth)
