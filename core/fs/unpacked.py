"""The tree that an archive unpacks to, which keeps every name even where this machine's disk cannot."""

import os
import re
from typing import BinaryIO, Dict, List, Optional, Set, Tuple

from ..outputs import create_private
from ..windows import extended

_WINDOWS = os.name == "nt"
_LONGEST_NAME = 140  # bytes; what an encrypted home directory allows
_LONGEST_PATH = 700  # leaves room for one more name within the 1,024 bytes of macOS
_SUBSTITUTE = "~stored-"
# Windows would take these for a device, a stream or another name. Other systems refuse a name openly.
_MISREAD = re.compile(r'[\x00-\x1f<>:"\\|?*]|[. ]$|~[0-9]|^(?:con|prn|aux|nul|com.|lpt.)(?:\.|$)', re.IGNORECASE)
_SKETCH_BITS = 1 << 26


class ShadowedName(str):
    """The name of a file that the archive also uses for a directory. A listing holds both."""


class Unpacked:
    """Members by path (as in the archive, with forward slashes) and by local path (on this machine).

    It also knows of what was left in the archive, and notes in `missed` when such a file is asked for.
    """

    def __init__(self, directory: str) -> None:
        self.top = os.path.join(extended(directory), "tree")
        os.mkdir(self.top, 0o700)
        self.links: Dict[str, str] = {}
        self.owners: "Dict[str, int | str]" = {}
        self.unreadable: Set[str] = set()  # empty stand-ins for members that could not be read
        self.missed: Set[str] = set()
        self._paths = {self.top: ""}
        self._children: Dict[str, Dict[str, str]] = {self.top: {}}  # per directory, the local path of each name
        self._shadowed: Dict[str, Dict[str, str]] = {}
        self._directories = {"": self.top}
        self._left_links: Dict[str, str] = {}
        self._left_directories: Set[int] = set()  # as hashes, like the files, since an image has millions
        self._left_files = bytearray(_SKETCH_BITS // 8)  # a false hit costs only one more pass
        self._substitutes = 0

    def path_of(self, local: str) -> str:
        if local in self._paths:
            return self._paths[local]
        parent, name = os.path.split(local)
        return f"{self._paths.get(parent, '')}/{name}".lstrip("/")

    def names(self, directory: str) -> Optional[List[str]]:
        """What a directory holds; None if it is not one."""
        if directory not in self._children:
            return None
        return sorted([*self._children[directory], *map(ShadowedName, self._shadowed.get(directory, ()))])

    def is_directory(self, local: str) -> bool:
        return local in self._children

    def child(self, directory: str, name: str) -> Optional[str]:
        """The local path of a name. A directory or link that was left in the archive appears when asked for."""
        local = (self._shadowed if isinstance(name, ShadowedName) else self._children).get(directory, {}).get(name)
        if local or directory not in self._children:
            return local
        path = f"{self._paths[directory]}/{name}".lstrip("/")
        if hash(path) in self._left_directories:
            return self.directory(path)
        if path in self._left_links:
            return self.add_link(path, self._left_links[path])
        if all(self._left_files[byte] >> bit & 1 for byte, bit in _sketch(path)):
            self.missed.add(path)
        return None

    def file(self, path: str) -> Optional[str]:
        """The local path of an unpacked file."""
        parent, _, name = path.rpartition("/")
        directory = self._directories.get(parent, "")
        local = self._shadowed.get(directory, {}).get(name) or self._children.get(directory, {}).get(name)
        return None if local in self._children or local in self.links else local

    def holds_more(self, local: str) -> bool:
        """Whether something in a directory was left in the archive."""
        return hash(self.path_of(local)) in self._left_directories

    def need(self, local: str) -> None:
        """Ask for all that a directory holds."""
        if self.holds_more(local):
            self.missed.add(self.path_of(local))

    def leave(self, path: str, kind: str, link: str) -> None:
        """Remember a member that is not unpacked."""
        if kind == "symlink":
            self._left_links[path] = link
        elif kind != "dir":
            for byte, bit in _sketch(path):
                self._left_files[byte] |= 1 << bit
        directory = path if kind == "dir" else path.rpartition("/")[0]
        while directory and hash(directory) not in self._left_directories:
            self._left_directories.add(hash(directory))
            directory = directory.rpartition("/")[0]

    def directory(self, path: str) -> str:
        """The local path of a directory, made with its parents if need be."""
        missing = []
        while path not in self._directories:
            missing.append(path)
            path = path.rpartition("/")[0]
        parent = self._directories[path]
        for path in reversed(missing):
            name = path.rpartition("/")[2]
            existing = self._children[parent].get(name)
            if existing:
                self._shadowed.setdefault(parent, {})[name] = existing
            local = self._create(parent, name, is_directory=True)[0]
            self._children[parent][name], self._children[local] = local, {}
            self._paths[local], self._directories[path] = path, local
            parent = local
        return parent

    def add_file(self, path: str) -> Tuple[str, BinaryIO]:
        """A new, open file. It takes the name from any earlier file or link."""
        parent_path, _, name = path.rpartition("/")
        parent = self.directory(parent_path)
        local, file = self._create(parent, name, is_directory=False)
        assert file
        names = self._shadowed.setdefault(parent, {}) if path in self._directories else self._children[parent]
        names[name] = local
        if local != parent + os.sep + name:
            self._paths[local] = path
        return local, file

    def add_link(self, path: str, text: str) -> Optional[str]:
        """Record a link, which is never made on disk. It cannot hide a file or directory of the same name."""
        parent_path, _, name = path.rpartition("/")
        parent = self.directory(parent_path)
        existing = self._children[parent].get(name)
        if existing and existing not in self.links:
            return None
        local = self._children[parent][name] = self._substitute(parent)
        self._paths[local], self.links[local] = path, text
        return local

    def _create(self, parent: str, name: str, is_directory: bool) -> Tuple[str, Optional[BinaryIO]]:
        """Make a file or directory, under its own name if the disk takes it."""
        local = parent + os.sep + name
        try:
            fits = len(os.fsencode(name)) <= _LONGEST_NAME and len(os.fsencode(parent)) <= _LONGEST_PATH
            if fits and not name.startswith(_SUBSTITUTE) and not (_WINDOWS and _MISREAD.search(name)):
                return local, _make(local, is_directory)
        except (OSError, ValueError):  # too long, not valid here, or the same as another when case is ignored
            pass
        local = self._substitute(parent)
        try:
            return local, _make(local, is_directory)
        except OSError as error:
            error.filename = parent + os.sep + name
            raise

    def _substitute(self, parent: str) -> str:
        self._substitutes += 1
        home = parent if len(os.fsencode(parent)) <= _LONGEST_PATH else self.top
        return f"{home}{os.sep}{_SUBSTITUTE}{self._substitutes}"


def _sketch(path: str) -> List[Tuple[int, int]]:
    """The bits of a Bloom filter that stand for a path."""
    code = hash(path)
    return [divmod((code >> shift) % _SKETCH_BITS, 8) for shift in (0, 19, 38)]


def _make(local: str, is_directory: bool) -> Optional[BinaryIO]:
    if is_directory:
        os.mkdir(local, 0o700)
        return None
    return create_private(local)
