"""Which files show which components, by the catalog's table."""

import posixpath
import re
from bisect import bisect_left
from typing import Any, Dict, Iterator, List, NamedTuple, Optional, Sequence, Tuple

from .. import catalog
from .patterns import compile_patterns

File = Any  # as core/inputs/evidence.py has it
SCRIPT, SETTINGS = "script", "settings"

# Libraries, old copies and checkouts hold files of the same names, which no agent loads from there.
_NOT_INSTALLED = re.compile(r"(?:^|/)(?:node_modules|site-packages|\.git|file-history|\.tmp|plugins/marketplaces)/")
_BUNDLED = re.compile(r"(?i)\.(?:md|sh|bash|zsh|ps1|bat|cmd|py|[cm]?js|ts|rb|pl|php)\Z|/[^./]+\Z")
_FOLDERS = {"skills": "skill", "commands": "command", "agents": "subagent", "rules": "instructions"}


class Line(NamedTuple):
    """Of the table; docs/components.md describes the fields."""

    kind: str
    agent: str = ""
    files: str = ""
    items: str = ""
    name: str = ""
    version: str = ""
    origin: str = ""
    project: str = ""


class Table:
    def __init__(self) -> None:
        self._lines = [Line(*row) for row in catalog.load().rows(catalog.COMPONENTS)]
        self._any = compile_patterns(tuple(pattern for line in self._lines for pattern in line.files.split(",")))

    def lines_for(self, file: File) -> List[Line]:
        """A file is one thing as a whole, by the first such line. It may also list others, and name scripts."""
        if not self._any.search(file.relative) or _NOT_INSTALLED.search(file.relative):
            return []
        own = (line for line in self._lines if line.agent in ("", file.agent))
        lines = [line for line in own if compile_patterns(tuple(line.files.split(","))).search(file.relative)]
        whole = [line for line in lines if not line.items and line.kind != SETTINGS]
        return whole[:1] + [line for line in lines if line.items or line.kind == SETTINGS]


def chosen(files: Sequence[File]) -> Iterator[Tuple[File, List[Line], str]]:
    """Each file to read, with its lines and the path of the skill that bundles it."""
    table = Table()
    listed = [(file, table.lines_for(file)) for file in files]
    skills = {
        (file.base, posixpath.dirname(file.relative)): file.path
        for file, lines in listed
        if lines and lines[0].kind == "skill" and file.relative.lower().endswith("/skill.md")
    }
    for file, lines in listed:
        skill = _skill_around(file, skills) if skills and not (lines and lines[0].kind == "skill") else None
        if skill:
            yield file, [Line(SCRIPT)], skill
        elif lines or holds_credentials(file):
            yield file, lines, ""


def linked(links: Sequence[Tuple[File, str]], files: Sequence[File]) -> Iterator[Tuple[File, str, str]]:
    """Each link that stands for a component and leads to no file that was read, with the kind and the link's text."""
    table = Table()
    paths = sorted(file.path + "/" for file in files) if links else []
    for link, target in links:
        *_, folder, name = ("/" + link.relative).split("/")
        kinds = [_FOLDERS[one] for one in (name, folder) if one in _FOLDERS]
        kinds += [line.kind for line in table.lines_for(link) if not line.items and line.kind in _FOLDERS.values()]
        outer = link.base.outer
        reached = posixpath.join(posixpath.dirname(link.path[len(outer) :]), target.replace("\\", "/"))
        starts = (outer + posixpath.normpath(reached) + "/", link.path + "/")
        is_read = any(path.startswith(start) for start in starts for path in paths[bisect_left(paths, start) :][:1])
        if kinds and not is_read:
            yield link, kinds[0], target


def holds_credentials(file: File) -> bool:
    return catalog.load().secret(file.relative)


def _skill_around(file: File, skills: Dict[Tuple[Any, str], str]) -> Optional[str]:
    folder = file.relative if _BUNDLED.search(file.relative) and not _NOT_INSTALLED.search(file.relative) else ""
    while "/" in folder:
        folder = folder.rpartition("/")[0]
        if (file.base, folder) in skills:
            return skills[file.base, folder]
    return None
