"""A root over a tree whose names on this disk are not the host's: an unpacked archive, or another tool's output."""

import errno
import os
from typing import Dict, List, Optional
from urllib.parse import unquote

from ..globs import is_literal
from .file_system import FileSystem
from .os_files import to_local, to_text
from .root import Root
from .unpacked import ShadowedName, Unpacked

_ABSENT = "~stored-absent"  # no member is ever stored under this name


class TreeRoot(Root):
    def __init__(
        self,
        local: str,
        tree: Optional[Unpacked] = None,
        prefix: str = "",
        encoded: bool = False,
        given: str = "",
        fs: Optional[FileSystem] = None,
    ) -> None:
        """`prefix` is what the top stands for: `C:`, `/home`, or `.` if that is unknown.

        `encoded` is for names with percent escapes. `given` is the top as the analyst would write it.
        """
        super().__init__(local, tree.links if tree else None, tree.owners if tree else None, fs=fs)
        self.tree = tree
        self.prefix = prefix
        self.encoded = encoded
        self._given = given or local
        self._encoded_names: Dict[str, Dict[str, str]] = {}

    @property
    def is_plain(self) -> bool:
        return not (self.tree or self.encoded)

    def below(self, local: str, prefix: str = "", encoded: bool = False) -> "TreeRoot":
        return TreeRoot(local, self.tree, prefix, encoded, self.located(local), self.fs)

    def located(self, local: str) -> str:
        """Where the analyst finds a local path: under the input as it was given, or in an archive, by its name."""
        if self.tree:
            return self.tree.path_of(local)
        rest = to_text(local[len(self.top) :]).lstrip(self.fs.sep)
        return os.path.join(self._given, rest) if rest else self._given

    def shown(self, host_path: str) -> str:
        """A path from the top, as the examined host would write it."""
        if self.drive:
            return self.drive + host_path.replace("/", "\\")
        if self.prefix == ".":
            return host_path[1:] or "."
        return (self.prefix + host_path).rstrip("/") or "/"

    def listdir(self, local: str) -> List[str]:
        names = self._stored_names(local)
        return [_decoded(name) for name in names] if self.encoded else names

    def child(self, directory: str, name: str) -> str:
        if self.encoded:
            name = self._spellings(directory).get(name, name)
        if not self.tree:
            return super().child(directory, name)
        stored = self.tree.child(directory, name if isinstance(name, ShadowedName) else to_text(name))
        return stored or super().child(directory, _ABSENT)

    def expect(self, directory: str, glob: str) -> None:
        """A listing shows only what is unpacked, so ask the archive for what the glob could name."""
        if not self.tree:
            return
        for name in filter(None, glob.split("/")):
            if not is_literal(name):
                break
            directory = self.child(directory, name)
        self.tree.need(directory)

    def host_path(self, local: str) -> str:
        if self.tree:
            path = "/" + self.tree.path_of(local)[len(self.tree.path_of(self.top)) :].lstrip("/")
        else:
            path = super().host_path(local)
        return "/".join(map(_decoded, path.split("/"))) if self.encoded else path

    def _stored_names(self, local: str) -> List[str]:
        if not self.tree:
            return super().listdir(local)
        names = self.tree.names(local)
        if names is None:
            raise NotADirectoryError(errno.ENOTDIR, os.strerror(errno.ENOTDIR), local)
        return [name if isinstance(name, ShadowedName) else to_local(name) for name in names]

    def _spellings(self, directory: str) -> Dict[str, str]:
        if directory not in self._encoded_names:
            try:
                names = self._stored_names(directory)
            except OSError:
                names = []
            self._encoded_names[directory] = {_decoded(name): name for name in names if "%" in name}
        return self._encoded_names[directory]


def _decoded(name: str) -> str:
    """An escape never makes a name into a path."""
    plain = unquote(name, errors="surrogateescape") if "%" in name else name
    return name if plain in (".", "..") or "/" in plain or "\0" in plain else plain
