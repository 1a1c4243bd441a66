"""Turning what the walker finds in a loose tree into evidence, so that each file is attributed once."""

import itertools
import re
from typing import Dict, Iterable, List, Set, Tuple

from ..discovery import walk
from ..discovery.walk import Found
from ..formats.text import chunks_of
from ..fs.mapped_root import TreeRoot
from ..fs.root import join
from ..survey.scan import is_finder_litter
from .evidence import Base, Evidence, File, Problem

# A link with such a name stands for settings or a transcript, so the reader must learn that it was not read.
_TELLING_LINK = re.compile(r".*\.(?:jsonl?|toml|ya?ml|db|sqlite3?|vscdb|history\.md)", re.DOTALL)


class Attribution:
    def __init__(self, evidence: Evidence) -> None:
        self.evidence = evidence
        self._locals: Set[str] = set()
        self._paths: Dict[str, str] = {}  # the first local path of each
        self._copies: Dict[str, int] = {}  # a number for each root that has other copies of them
        self._bases: Set[Base] = set()
        self._projects: Set[str] = set()
        self._said: "Set[str | Problem]" = set()
        self._links: List[Tuple[TreeRoot, Found]] = []

    def problem(self, problem: Problem) -> None:
        if self._is_new(problem._replace(host_path="")):
            self.evidence.problems.append(problem)

    def note(self, text: str) -> None:
        if self._is_new(text):
            self.evidence.notes.append(text)

    def is_taken(self, found: Found) -> bool:
        return found.local in self._locals

    def has_local(self, local: str) -> bool:
        return local in self._locals

    def is_reported(self, path: str) -> bool:
        """Whether a problem names this path or a directory above it."""
        return any((path + "/").startswith(problem.path + "/") for problem in self.evidence.problems)

    def has_project(self, path: str) -> bool:
        return path in self._projects

    def pass_over(self, founds: Iterable[Found]) -> None:
        self._locals.update(found.local for found in founds)

    def add_base(self, base: Base) -> None:
        if base not in self._bases:
            self._bases.add(base)
            self.evidence.bases.append(base)
            self._projects.update([base.path] if base.kind == "project" else ())

    def take(self, root: TreeRoot, base: Base, top: str, founds: Iterable[Found], stands_for: str = "") -> None:
        """Attribute what a walk found. It began at the host path `top`, which stands for that path under the base."""
        for found in founds:
            rest = found.relative[len(stands_for) :]  # beside a single database, its `-wal`
            path = root.shown(top + rest if stands_for and rest[:1] == "-" else join(top, rest.lstrip("/")))
            if found.kind == walk.FILE:
                self._file(root, base, path, found)
            elif found.kind == walk.UNREADABLE:
                self.problem(Problem(root.located(found.local), found.detail, path))
                if found.entry:
                    self.evidence.withheld.append(
                        File(base, found.entry.agent, path, found.relative, "", 0, 0, root.fs)
                    )
            elif found.kind == walk.NOTE:
                self.note(found.detail.replace(root.host_path(found.local), path, 1))
            elif found.kind == walk.SYMLINK:
                agent, mtime = found.entry.agent if found.entry else "", found.stat.st_mtime // 1 if found.stat else 0
                self.evidence.links.append(
                    (File(base, agent, path, found.relative, "", 0, mtime, root.fs), found.detail)
                )
                if _TELLING_LINK.fullmatch(found.relative):
                    self._links.append((root, found))

    def note_links(self) -> None:
        """Once all files are attributed: the links whose targets are in the evidence, but were not read."""
        for root, found in self._links:
            path = root.host_path(found.local)
            target = root.resolve(path)
            if target and target not in self._locals and root.is_file(target):
                self.note(f"{root.shown(path)} is a link to {found.detail}, which is not followed")

    def _file(self, root: TreeRoot, base: Base, path: str, found: Found) -> None:
        assert found.entry and found.stat
        if found.local in self._locals or is_finder_litter(root.fs, found.local):
            return
        self._locals.add(found.local)
        same_as = ""
        if root.encoded:  # Velociraptor may fetch one file through two accessors
            first = self._paths.setdefault(path, found.local)
            if first != found.local and _are_equal(root, first, found.local):
                self.note(f"{path} was collected more than once; only one copy is read")
                return
            if first != found.local:  # as from a shadow copy: it may hold what was later removed
                copy = f"{base.path} (copy {self._copies.setdefault(root.top, len(self._copies) + 2)})"
                self.note(f"some files of {base.path} were collected again with other contents; those are under {copy}")
                base, path, same_as = base._replace(path=copy), copy + path[len(base.path) :], path
        relative = walk.respell(found.relative, found.entry.glob) if found.folded else found.relative
        # Whole seconds, as in a manifest or a tar, so that an image and its collection give the same rows.
        mtime = max(0, found.stat.st_mtime // 1)
        file = File(base, found.entry.agent, path, relative, found.local, found.stat.st_size, mtime, root.fs)
        self.add_base(base)
        if root.tree and found.local in root.tree.unreadable:
            self.evidence.withheld.append(file._replace(local=""))
        else:
            self.evidence.files.append(file._replace(same_as=same_as) if same_as else file)

    def _is_new(self, remark: "str | Problem") -> bool:
        is_new = remark not in self._said
        self._said.add(remark)
        return is_new


def _are_equal(root: TreeRoot, one: str, other: str) -> bool:
    try:
        with root.fs.open(one) as first, root.fs.open(other) as second:
            return all(a == b for a, b in itertools.zip_longest(chunks_of(first), chunks_of(second)))
    except OSError:
        return False
