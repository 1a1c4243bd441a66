"""The local scripts that hooks, servers and editor tasks start, wherever they lie."""

import contextlib
import posixpath
import re
from typing import Iterator, List, Sequence, Tuple

from .. import started_scripts
from ..catalog import COMPONENTS, Catalog, Entry, Table
from ..formats.text import decode
from ..fs.root import Root
from ..limits import MIB
from ..real_files import reason
from .bases import Site
from .references import SearchOptions
from .search import search

_LARGEST = 16 * MIB
_HOME = re.compile(r"(?i)(?:~|\$\{?(?:env:)?(?:HOME|USERPROFILE|userHome)\}?|%USERPROFILE%)/")
_PROJECT = re.compile(r"(?i)(?:[$%]\{?(?:env:)?(?:\w*PROJECT_(?:DIR|ROOT)|workspace(?:Folder|Root)|PWD)[}%]?)/")
_ABSOLUTE = re.compile(r"/|[A-Za-z]:/")
# Launchers such as npx are scripts too, but the system's.
_SYSTEM_PROGRAM = re.compile(r"/(?:usr/)?s?bin/|/opt/homebrew/|.*/node_modules/")


class StartedScripts:
    def __init__(self, root: Root, catalog: Catalog, options: SearchOptions) -> None:
        self._root, self._catalog, self._options = root, catalog, options
        globs = [glob for row in catalog.rows(COMPONENTS) if row[0] == "settings" for glob in row[2].split(",")]
        self._table = Table(Entry("", glob, order) for order, glob in enumerate(globs))

    def of(self, site: Site, home: str, projects: Sequence[str]) -> Iterator[Tuple[str, str]]:
        """The agent and the local path of each script that the settings under a home, project or root name.

        `home` and `projects` are the host paths that those settings' variables and relative paths may stand for.
        """
        for hit in search(self._root, site.local, self._table):
            if not hit.is_file or (self._catalog.secret(hit.relative) and not self._options.read_secrets):
                continue
            path = self._root.host_path(hit.local)
            try:
                text = decode(self._root.fs.read(hit.local, _LARGEST))
            except OSError as error:
                self._options.problem(path, f"{reason(error)}; scripts that it starts may be missed")
                continue
            owner = self._catalog.home.attribute(hit.relative) or self._catalog.project.attribute(hit.relative)
            for name in dict.fromkeys(started_scripts.named_in(text)):
                for candidate in _meanings(name, home, projects, posixpath.dirname(path)):
                    local = self._root.resolve(posixpath.normpath(candidate))
                    if local and self._is_script(local):
                        yield owner.agent if owner else "shared", local

    def _is_script(self, local: str) -> bool:
        path, status = self._root.host_path(local), self._root.status(local)
        if not status or not self._root.is_file(local) or status.st_size > _LARGEST:
            return False
        if _SYSTEM_PROGRAM.match(path):
            return path.endswith(".sh")
        with contextlib.suppress(OSError):
            return started_scripts.has_ending(path) or self._root.fs.read(local, 2) == b"#!"
        return False


def _meanings(name: str, home: str, projects: Sequence[str], beside: str) -> List[str]:
    if _ABSOLUTE.match(name):
        return [name]
    for variable, tops in ((_HOME, [home]), (_PROJECT, projects)):
        match = variable.match(name)
        if match:
            return [f"{top}/{name[match.end() :]}" for top in tops if top]
    return [f"{top}/{name}" for top in (*projects, beside)]
