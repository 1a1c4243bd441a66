"""Reading a collection: its manifest says whose each file is."""

import json
import os
import stat
from typing import Any, Dict, Iterator, List, Optional, Set, Tuple

from ..parsers._files import open_evidence, reason
from ..parsers._text import decode
from . import gitmeta, manifest, volumes, zones
from .catalog import Catalog, Table
from .errors import Fatal
from .imagefs import is_link, to_local
from .manifest import Row, is_windows, text
from .records import Base, Evidence, File, ReadOptions
from .survey import listing
from .terminal import plural
from .treeroot import TreeRoot
from .walk import respell

SUMMARY = "collection.json"
_MOST_SUMMARY_BYTES = 64 << 20
_BASE_KINDS = ("home", "project", "volume", "system")
# Why files that the collector saw are not here. Exclusions are left out: they are in every collection.
_SKIPPED = {
    "skipped_size": "over its size limit",
    "skipped_secret": "as credential files, some of which also hold chats",
    "skipped_time": "when its time ran out",
}
_FAILED = ("error_copy", "error_read")


class Collection:
    def __init__(self, evidence: Evidence, root: TreeRoot, catalog: Catalog, options: ReadOptions) -> None:
        self._evidence = evidence
        self._root = root
        self._catalog = catalog
        self._options = options
        self._summary: Dict[str, Any] = {}
        self._mount = ""
        self._directories: Dict[str, Optional[str]] = {"": root.top}
        self._bases: Dict[Base, Base] = {}
        self._project_paths: Dict[str, str] = {}  # one spelling of each, by its key
        self._skipped: Dict[str, List[str]] = {}
        self.named: Set[str] = set()  # the local path of every file that a row accounts for
        self.is_damaged = False

    def read(self) -> None:
        self._summary = self._read_summary()
        self._mount = text(self._summary, "root").replace("\\", "/").rstrip("/")
        self._find_bases()
        seen: Set[Tuple[str, str, str]] = set()
        for row in self._rows(self._damaged):
            key = (text(row, "path"), text(row, "archive_path"), text(row, "status"))
            if key not in seen:
                seen.add(key)
                self._add(row)
        evidence, note = self._evidence, self._evidence.notes.append
        evidence.host = self._options.host or text(self._summary, "hostname")
        evidence.zone = zones.choose(
            self._options.timezone, zones.of_collection(self._summary.get("timezone")), None, note
        )
        evidence.bases = list(self._bases)
        evidence.projects = self._projects()
        evidence.notes += self._notes()

    def unnamed(self) -> List[str]:
        """The local path of each file under `fs/` that no row accounts for."""
        found, pending = [], [self._root.child(self._root.top, "fs")]
        while pending:
            directory = pending.pop()
            try:
                names, below = listing(self._root, directory)
            except OSError:
                continue
            pending += below
            children = {self._root.child(directory, name) for name in names}.difference(below, self.named)
            found += [local for local in children if os.path.isfile(local) and not os.path.islink(local)]
        return sorted(found)

    def _read_summary(self) -> Dict[str, Any]:
        try:
            with open_evidence(self._root.child(self._root.top, SUMMARY)) as file:
                summary = json.loads(decode(file.read(_MOST_SUMMARY_BYTES)).strip("\0\x1a\ufeff"), strict=False)
            if not isinstance(summary, dict):
                raise ValueError("not a JSON object")
        except (OSError, ValueError, RecursionError) as error:
            self._evidence.notes.append(f"{SUMMARY} unreadable: {reason(error)}")
            return {}
        return summary

    def _rows(self, problem: Any) -> Iterator[Row]:
        local = self._root.child(self._root.top, manifest.NAME)
        try:
            with open_evidence(local) as file:
                yield from manifest.rows(file, problem)
        except OSError as error:
            raise Fatal.from_os(error, local) from error

    def _damaged(self, why: str) -> None:
        self.is_damaged = True
        self._evidence.problems.append(f"{manifest.NAME}: {why}")

    def _find_bases(self) -> None:
        """A first reading: which bases are projects, and whether paths start with the image's mount point."""
        project_homes = set(self._listed("projects"))
        for row in self._rows(lambda _: None):
            if text(row, "agent") == "project":
                project_homes.add(text(row, "home"))
            if text(row, "path") and not self._is_mounted(text(row, "path")):
                self._mount = ""  # the collector wrote paths as on the host, even those that resemble its mount point
        if text(self._summary, "tool") == "doubleagent":
            self._mount = ""
        self._project_paths = {_key(path): path for path in map(self._on_host, sorted(project_homes)) if path}

    def _listed(self, key: str) -> List[str]:
        """A list of paths in the summary. PowerShell writes a list of one as that one."""
        value = self._summary.get(key)
        items = value if isinstance(value, list) else [value]
        paths = (text(item, "path") if isinstance(item, dict) else item for item in items)
        return [path for path in paths if path and isinstance(path, str)]

    def _is_mounted(self, path: str) -> bool:
        return _below(path, self._mount) is not None

    def _on_host(self, path: str) -> str:
        """A path without the mount point. A drive that was the whole root is the host's own, for all we know."""
        rest = _below(path, self._mount) if self._mount and self._mount[1:] != ":" else None
        return path if rest is None else "/" + rest

    def _add(self, row: Row) -> None:
        status, kind = text(row, "status") or "collected", text(row, "type") or "file"
        file = self._describe(row)
        if not file.path:
            self._damaged("a row names no file")
        elif status == "collected" and kind == "file":
            self._add_collected(row, file)
        elif status in _FAILED:
            self._evidence.problems.append(f"{file.path}: not collected: {text(row, 'error') or status}")
            self._withhold(file)
        elif status == "symlink":
            self._note_link(file, text(row, "target"))
        elif status.startswith("skipped") and status not in ("skipped_special", "skipped_unmatched_volume"):
            self._skipped.setdefault(status, []).append(file.path)
            self._withhold(file)
        if text(row, "archive_path") and status != "collected":
            self._account_for(row)

    def _add_collected(self, row: Row, file: File) -> None:
        try:
            local = self._locate(row)
            size = os.lstat(local).st_size
        except (FileNotFoundError, NotADirectoryError, ValueError):
            why = "missing from the collection"
        except OSError as error:
            why = reason(error)
        else:
            self.named.add(local)
            if not (self._root.tree and local in self._root.tree.unreadable):
                base = self._bases.setdefault(file.base, file.base)
                self._evidence.files.append(file._replace(base=base, local=local, size=size))
                return
            why = "missing from the collection"
        self._evidence.problems.append(f"{file.path}: {why}")
        self._withhold(file)

    def _account_for(self, row: Row) -> None:
        try:
            self.named.add(self._locate(row))
        except (OSError, ValueError):
            return

    def _withhold(self, file: File) -> None:
        if file.agent:
            self._evidence.withheld.append(file)

    def _note_link(self, file: File, target: str) -> None:
        """A link inside an agent's directory is usual. One that stands for the directory hides all of it."""
        table = self._catalog.project if file.base.kind == "project" else self._catalog.home
        if table.entry(table.descend(file.relative)) and not file.relative.startswith(".local/bin/"):
            self._evidence.notes.append(f"{file.path} is a link to {target}")

    def _describe(self, row: Row) -> File:
        path = self._on_host(text(row, "path")) or text(row, "archive_path")[len("fs") :]
        home, agent = self._on_host(text(row, "home")), text(row, "agent")
        if not text(row, "home"):
            home = self._guess_home(path)
        kind = self._kind(row, home)
        home = self._project_paths.get(_key(home), home)
        table = self._catalog.project if kind == "project" else self._catalog.home
        relative = text(row, "relative") or _below(path, home) or _key_name(path)
        entry = table.attribute(relative) or table.folded.attribute(relative)
        if entry and kind != "volume":
            relative = respell(relative, entry.glob)
            agent = entry.agent if agent in ("", "project") else agent
        base = Base(kind, home, text(row, "user") or self._options.user, False)
        agent = agent or ("project" if kind == "project" else "shared" if text(row, "status") not in _FAILED else "")
        return File(base, agent, path, relative, "", int(manifest.number(row, "size")), manifest.number(row, "mtime"))

    def _kind(self, row: Row, home: str) -> str:
        if text(row, "base_kind") in _BASE_KINDS:
            return text(row, "base_kind")
        if _key(home) in self._project_paths:
            return "project"
        return "volume" if _key_name(home) == "_data" and text(row, "user") in (volumes.USER, "") else "home"

    def _guess_home(self, path: str) -> str:
        """For a row that names none: the shortest start of its path under which the catalog knows the rest."""
        plain = _slashes(path)
        for table in (self._catalog.home.folded, self._catalog.project.folded):
            for at in _separators(plain):
                if _knows(table, plain[at + 1 :]):
                    return path[:at] or "/"
        return path[: max(0, plain.rfind("/"))]

    def _locate(self, row: Row) -> str:
        """The local path of a row's regular file. No link on the way is followed."""
        stored = manifest.stored_path(row)
        if stored is None:
            raise FileNotFoundError
        if self._root.tree:
            local = self._root.tree.file(f"{self._root.tree.path_of(self._root.top)}/{stored}".lstrip("/"))
        else:
            parent, _, name = stored.rpartition("/")
            local = self._child(self._directory(parent), name)
        if not local or not stat.S_ISREG(os.lstat(local).st_mode):
            raise FileNotFoundError
        return local

    def _directory(self, path: str) -> Optional[str]:
        missing = []
        while path not in self._directories:
            missing.append(path)
            path = path.rpartition("/")[0]
        local = self._directories[path]
        for path in reversed(missing):
            local = self._child(local, path.rpartition("/")[2])
            local = self._directories[path] = None if local is None or is_link(os.lstat(local)) else local
        return local

    def _child(self, directory: Optional[str], name: str) -> Optional[str]:
        is_path = os.name == "nt" and (":" in name or "\\" in name)
        return None if directory is None or is_path else self._root.child(directory, to_local(name))

    def _projects(self) -> List[Dict[str, Any]]:
        users: Dict[str, List[str]] = {path: [] for path in self._project_paths.values()}
        for base in self._bases:
            if base.kind == "project":
                users.setdefault(base.path, []).append(base.user)
        return gitmeta.describe_projects(users, self._evidence.files, False, self._evidence.problems.append)

    def _notes(self) -> Iterator[str]:
        yield from (f"the collector noted: {note}" for note in self._listed("notes"))
        for status, paths in sorted(self._skipped.items()):
            if status != "skipped_excluded":
                why = _SKIPPED.get(status, f"as {status}")
                yield f"the collector left out {plural(len(paths), 'file')} {why}, such as {paths[0]}"


def _slashes(path: str) -> str:
    return path.replace("\\", "/") if is_windows(path) else path


def _key(path: str) -> str:
    """What two spellings of one directory share."""
    return _slashes(path).rstrip("/").lower() if is_windows(path) else path.rstrip("/")


def _key_name(path: str) -> str:
    return _slashes(path).rstrip("/").rpartition("/")[2]


def _below(path: str, directory: str) -> Optional[str]:
    """The rest of a path that lies at or under a directory, with forward slashes."""
    if is_windows(path) and not directory.startswith("\\"):
        directory = directory.replace("/", "\\") if directory.startswith("/") else directory
    start = _key(directory)
    if (_key(path) + "/").startswith(start + "/"):
        return _slashes(path)[len(_slashes(directory).rstrip("/")) :].strip("/")
    return None


def _separators(path: str) -> List[int]:
    return [at for at, character in enumerate(path) if character == "/"]


def _knows(table: Table, relative: str) -> bool:
    return table.attribute(relative) is not None
