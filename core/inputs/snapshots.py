"""The git repositories in which agents keep snapshots of a project, and the versions of files that those hold."""

import collections
import contextlib
import hashlib
import posixpath
import re
from typing import BinaryIO, Callable, Dict, Iterable, Iterator, List, NamedTuple, Optional, Set, Tuple

from ..catalog import SNAPSHOTS, Catalog
from ..formats.git_objects import OBJECT_ID, Objects
from ..formats.git_pack import GitError, Pack
from ..formats.text import decode
from ..real_files import reason
from .evidence import Evidence, File

_IN_REPOSITORY = re.compile(
    r"(.*?)/(objects/(?:[0-9a-f]{2}|pack|info)/[^/]+|(?:logs/)?refs/.+|(?:logs/)?HEAD|packed-refs|config)", re.DOTALL
)
_WORK_TREE = re.compile(r"^[ \t]*worktree[ \t]*=[ \t]*(.+?)[ \t\r]*$", re.MULTILINE)
_DATED_REFERENCE = re.compile(r"/(\d{13})/")
_MOST_TEXT = 1 << 24
_MOST_ALTERNATES = 20


class Named(NamedTuple):
    """A snapshot that a transcript names."""

    tree: str
    milliseconds: int
    project: str
    session_id: str


class Snapshot(NamedTuple):
    milliseconds: int
    tree: str
    session_id: str = ""
    uncertainty: int = 0  # how much later it may have been taken: a commit has its time in whole seconds


class Repository:
    def __init__(self, top: str, files: Dict[str, File]) -> None:
        self.top = top
        self.files = files  # by their names below `top`
        self.sample = next(iter(files.values()))  # any will tell whose it is
        self.agent = self.sample.agent
        self.work_tree = ""
        self.references = "refs/"  # where its snapshots are named. A project's own repository has other things too
        self.objects: Objects
        self.snapshots: List[Snapshot] = []


class Snapshots:
    """Of one open input. `problem` takes a path and why it could not be read."""

    def __init__(self, evidence: Evidence, catalog: Catalog, limit: int, problem: Callable[[str, str], None]) -> None:
        self._evidence, self._limit, self._problem = evidence, limit, problem
        self._files = {file.path: file for file in evidence.files}
        self._folders: Dict[str, Dict[str, File]] = collections.defaultdict(dict)
        for file in evidence.files:
            match = _IN_REPOSITORY.fullmatch(file.path)
            if match:
                self._folders[match.group(1)][match.group(2)] = file
        self.repositories = list(self._repositories(catalog))

    def changes(self, repository: Repository, named: List[Named]) -> Iterator[Tuple[Snapshot, str, str]]:
        """Oldest first, the path in the work tree and the id of each file that a snapshot has anew.

        Those of `named` that the repository has are taken off that list.
        """
        with contextlib.ExitStack() as stack:
            repository.objects = self._objects(repository, stack)
            snapshots = {*self._referenced(repository), *_take_named(repository, named)}
            earlier = ""

            def problem(folder: bytes, why: str) -> None:
                self._problem(repository.top, f"a snapshot of {_name(folder) or 'the project'}: {why}")

            for snapshot in sorted(snapshots):
                for path, blob in repository.objects.changes(earlier, snapshot.tree, problem):
                    yield snapshot, _name(path), blob
                earlier = snapshot.tree

    def _repositories(self, catalog: Catalog) -> Iterator[Repository]:
        patterns = catalog.patterns(SNAPSHOTS)
        for top, files in sorted(self._folders.items()):
            repository = Repository(top, files)
            listed = next(filter(patterns.matches, self._folders_of(repository)), "")
            if listed.startswith(".git/refs/"):
                repository.references, repository.agent = listed[len(".git/") :], listed.split("/")[2]
                repository.work_tree = repository.sample.base.own_path
                yield repository
            elif listed and any(name.startswith("objects/") for name in files):
                repository.work_tree = self._work_tree(repository)
                yield repository

    def _folders_of(self, repository: Repository) -> Iterator[str]:
        """Those that lead to its files, from their base. A packed reference counts as the file that it once was."""
        for name, file in repository.files.items():
            paths = [] if name.startswith("objects/") else [file.relative]
            if file.relative == ".git/packed-refs":
                paths += [".git/" + reference for reference, _ in self._packed_references(file)]
            for names in (path.split("/") for path in paths):
                yield from ("/".join(names[:count]) for count in range(1, len(names)))

    def _packed_references(self, file: File) -> Iterator[Tuple[str, str]]:
        lines = (line.partition(" ") for line in self._text(file.path).splitlines())
        return ((name, object_id) for object_id, _, name in lines)

    def _work_tree(self, repository: Repository) -> str:
        top, outer = repository.top, repository.sample.base.outer
        configured = _WORK_TREE.search(self._text(top + "/config"))
        if configured:
            return re.sub(r'\\(.)|"', lambda match: match.group(1) or "", configured.group(1))
        marked = self._text(posixpath.dirname(top) + "/.project_root").strip()
        if marked:
            return marked
        for project in (str(project["path"])[len(outer) :] for project in self._evidence.projects):
            for spelling in (project, project.replace("/", "\\")):
                if hashlib.sha256(spelling.encode("utf-8", "replace")).hexdigest() in top:
                    return project
        self._problem(top, "nothing says which folder these snapshots are of, so their paths start with this one")
        return top[len(outer) :]

    def _objects(self, repository: Repository, stack: contextlib.ExitStack) -> Objects:
        tops = [repository.top]
        for top in tops:  # grows on the way
            for line in self._text(top + "/objects/info/alternates").splitlines():
                other = self._alternate(top, line.strip().replace("\\", "/"), repository.sample.base.outer)
                if other in self._folders and other not in tops and len(tops) < _MOST_ALTERNATES:
                    tops.append(other)
        files = {name: file for top in reversed(tops) for name, file in self._folders[top].items()}

        def open_loose(object_id: str) -> Optional[BinaryIO]:
            file = files.get(f"objects/{object_id[:2]}/{object_id[2:]}")
            try:
                return file.fs.open(file.local) if file else None
            except OSError as error:
                raise GitError(f"object {object_id}: {reason(error)}") from error

        return Objects(open_loose, list(self._packs(files, stack)), self._limit)

    def _alternate(self, top: str, line: str, outer: str) -> str:
        """Only what is in the evidence already can be meant. An image of one volume has no drive letter."""
        is_absolute = line[:1] == "/" or line[1:3] == ":/"
        spellings = [outer + line, outer + line[2:], f"{outer}/{line[:1]}{line[2:]}"] if is_absolute else []
        wanted = [posixpath.dirname(posixpath.normpath(path)) for path in spellings or [f"{top}/objects/{line}"]]
        folded = {folder.lower(): folder for folder in self._folders} if line[1:3] == ":/" else {}
        return next(filter(self._folders.__contains__, (folded.get(path.lower(), path) for path in wanted)), "")

    def _packs(self, files: Dict[str, File], stack: contextlib.ExitStack) -> Iterator[Pack]:
        for name, pack in sorted(files.items()):
            if name.startswith("objects/pack/") and name.endswith(".pack"):
                index = files.get(name[: -len("pack")] + "idx")
                try:
                    if not index:
                        raise GitError("its index is not in the evidence")
                    streams = [stack.enter_context(file.fs.open(file.local)) for file in (pack, index)]
                    yield Pack(streams[0], streams[1], 32 if re.search(r"[0-9a-f]{64}\.pack", name) else 20)
                except (OSError, GitError) as error:
                    self._problem(pack.path, reason(error))

    def _referenced(self, repository: Repository) -> Iterator[Snapshot]:
        """A repository of the agent's own is all snapshots, so there the parents of a commit count too."""
        pending = list(self._references(repository))
        seen: Set[str] = set()
        while pending:
            name, object_id = pending.pop()
            dated = _DATED_REFERENCE.search(name)
            if (object_id in seen and not dated) or not object_id.strip("0"):
                continue
            seen.add(object_id)
            try:
                commit = repository.objects.commit(object_id)
            except GitError as error:
                self._problem(repository.top, f"a snapshot: {error}")
                continue
            if commit:
                yield Snapshot(commit.seconds * 1000, commit.tree, uncertainty=999)
                # Of a stash, the first two parents are the project's last commit and its index, and not files on disk.
                parents = commit.parents if repository.references == "refs/" else commit.parents[2:3]
                pending += [("", parent) for parent in parents]
            elif dated:
                yield Snapshot(int(dated.group(1)), object_id)

    def _references(self, repository: Repository) -> Iterator[Tuple[str, str]]:
        is_own = repository.references == "refs/"
        for name, file in sorted(repository.files.items()):
            if name == "packed-refs":
                yield from (pair for pair in self._packed_references(file) if pair[0].startswith(repository.references))
            elif name.startswith(repository.references) or (is_own and name.startswith(("HEAD", "logs/"))):
                words = (word for line in self._text(file.path).splitlines() for word in line.split(" ")[:2])
                yield from ((name, word) for word in words if OBJECT_ID.fullmatch(word))

    def _text(self, path: str) -> str:
        file = self._files.get(path)
        try:
            return decode(file.fs.read(file.local, _MOST_TEXT)) if file else ""
        except OSError as error:
            self._problem(path, reason(error))
            return ""


def _take_named(repository: Repository, named: List[Named]) -> Iterable[Snapshot]:
    """Two checkouts of a project can have the same tree, so the folder must agree as well."""
    top = repository.work_tree.replace("\\", "/").rstrip("/").lower() + "/"
    taken, left = [], []
    for one in named:
        is_here = not one.project or (one.project.replace("\\", "/").lower() + "/").startswith(top)
        try:
            commit = repository.objects.commit(one.tree) if is_here else None
        except GitError:
            is_here = False
        if is_here:
            taken.append(Snapshot(one.milliseconds, commit.tree if commit else one.tree, one.session_id))
        else:
            left.append(one)
    named[:] = left
    return taken


def _name(path: bytes) -> str:
    return path.decode("utf-8", "surrogateescape")
