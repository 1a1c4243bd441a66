"""Reading a collection: its manifest says whose each file is."""

import json
import re
import stat
import unicodedata
from typing import Any, Callable, Dict, Iterator, List, Optional, Set, Tuple

from .. import gaps
from ..archive import manifest
from ..archive.manifest import SUMMARY, Row, text
from ..archive.manifest_gaps import ManifestGaps
from ..catalog import Catalog
from ..discovery import zones
from ..formats import times
from ..formats.text import decode
from ..fs.mapped_root import TreeRoot
from ..fs.os_files import to_local
from ..real_files import is_link, reason
from ..survey.scan import is_finder_litter, listing
from ..terminal import plural
from . import gitmeta, layouts
from .collection_files import Describer, listed
from .evidence import Base, Evidence, File, Problem, ReadOptions

_SHA256 = re.compile(r"[0-9a-f]{64}")
_DEEPEST = 2
_MOST_SUMMARY_BYTES = 64 << 20
_MOST_NAMED = 5
# Why files that the collector saw are not here. Exclusions get no note: every collection has them.
_SKIPPED = {
    "skipped_size": "over its size limit",
    "skipped_secret": "flagged as credentials, which may also hold chats",
    "skipped_time": "after its time ran out",
}
_NEVER_FILES = ("skipped_special", "skipped_unmatched_volume")
_USUAL_LINKS = ".local/bin/"


def find(top: TreeRoot) -> Optional[TreeRoot]:
    """The collection at the top, or in the only folder there, as when an archive is unpacked or packed again."""
    local = top.top
    for _ in range(_DEEPEST + 1):
        below = layouts.folders(top, local)
        is_of_clean_host = not below and top.fs.status(top.child(local, SUMMARY))  # that has no `fs/`
        if ("fs" in below or is_of_clean_host) and top.fs.status(top.child(local, manifest.NAME)):
            return top.below(local)
        if len(below) != 1:
            break
        (local,) = below.values()
    return None


def read(path: str, root: TreeRoot, catalog: Catalog, options: ReadOptions) -> Evidence:
    """Raises OSError if the manifest cannot be read."""
    evidence = Evidence(path, "archive" if root.tree else "collected")
    summary = _read_summary(root, evidence.notes.append)
    is_examiners = text(summary, "hostname_source") == "collector"
    evidence.host = options.host or ("" if is_examiners else text(summary, "hostname"))
    if is_examiners and not options.host:
        evidence.notes.append("the collected image has no host name of its own; --host gives it one")
    evidence.gaps += gaps.from_records(summary.get("gaps"))
    docker = summary.get("docker")
    if "gaps" not in summary and isinstance(docker, dict) and docker.get("docker_desktop"):
        evidence.gaps.append(gaps.Gap("disk", "vm:docker-desktop", 0, "its disk was not read", "use collect --deep"))
    _read_guests(evidence, summary.get("guests"), options)
    setting = zones.of_collection(summary.get("timezone"))
    evidence.zone = zones.choose(options.timezone, setting, None, evidence.notes.append)
    started = times.parse(text(summary, "started"))
    evidence.collected = times.iso(started.milliseconds) if started else ""
    evidence.notes += [f"the collector noted: {note}" for note in listed(summary, "notes")]
    stored_files = _StoredFiles(root, options.salvage)
    reader = _ManifestReader(
        evidence, stored_files, Describer(root.fs, summary, stored_files.rows(lambda _: None), catalog, options.user)
    )
    reader.read()
    unnamed = stored_files.unnamed()
    counts = summary.get("counts")
    promised = manifest.number(counts, "collected") if isinstance(counts, dict) else 0
    if unnamed and not reader.is_damaged and reader.collected_rows < max(1, promised):
        reader.damaged("it is cut short: rows of collected files are missing")
    if unnamed and reader.is_damaged:
        unnamed -= _infer(evidence, root, unnamed, catalog, options)
    if unnamed:
        paths = sorted(root.host_path(local)[1:] for local in unnamed)
        evidence.notes.append(f"WARNING not in the manifest, and not read: {_some(paths)}")
    return evidence


def _read_guests(evidence: Evidence, guests: Any, options: ReadOptions) -> None:
    for guest in (one for one in (guests if isinstance(guests, list) else [guests]) if isinstance(one, dict)):
        evidence.guests[text(guest, "guest")] = text(guest, "workspace")
        setting = zones.of_collection(guest.get("timezone"))
        zone = setting and zones.choose(options.timezone, setting, None, lambda _: None)
        if zone:
            evidence.guest_zones[text(guest, "root")] = zone


def _read_summary(root: TreeRoot, note: Callable[[str], None]) -> Dict[str, Any]:
    try:
        data = root.fs.read(root.child(root.top, SUMMARY), _MOST_SUMMARY_BYTES)
        summary = json.loads(decode(data).strip("\0\x1a\ufeff\r\n"), strict=False)
        if not isinstance(summary, dict):
            raise ValueError("not a JSON object")
    except (OSError, ValueError, RecursionError) as error:
        note(f"{SUMMARY} unreadable: {reason(error)}")
        return {}
    return summary


def _infer(evidence: Evidence, root: TreeRoot, unnamed: Set[str], catalog: Catalog, options: ReadOptions) -> Set[str]:
    """Attribute the files whose manifest rows are lost as a loose tree's would be. Returns those that could be."""
    from . import guests, loose

    guessed = Evidence(evidence.input, "loose")
    loose.read(guessed, root.below(root.child(root.top, "fs")), catalog, options, is_input=False)
    guests.read_folders(guessed, catalog, options)
    known = {base[:3]: base for base in evidence.bases}
    files = [file for file in guessed.files if file.local in unnamed]
    evidence.files += [file._replace(base=known.setdefault(file.base[:3], file.base)) for file in files]
    evidence.bases = list(known.values())
    new_projects = {file.base.path for file in files}.difference(project["path"] for project in evidence.projects)
    evidence.projects += [project for project in guessed.projects if project["path"] in new_projects]
    if files:
        paths = [file.path for file in files]
        evidence.notes.append(f"WARNING attributed by path, since the manifest is damaged: {_some(paths)}")
    return {file.local for file in files}


def _some(paths: List[str]) -> str:
    more = ", ..." if len(paths) > _MOST_NAMED else ""
    return f"{plural(len(paths), 'file')} ({', '.join(paths[:_MOST_NAMED])}{more})"


class _StoredFiles:
    """The files of a collection. No row leads out of it, by its text or through a link."""

    def __init__(self, root: TreeRoot, are_salvaged: bool) -> None:
        self.are_salvaged = are_salvaged  # so a short one may have been cut with its archive
        self._root = root
        self._directories: Dict[str, Optional[str]] = {"": root.top}
        self._named: Set[str] = set()

    def rows(self, problem: Callable[[str], None]) -> Iterator[Row]:
        with self._root.fs.open(self._root.child(self._root.top, manifest.NAME)) as file:
            yield from manifest.rows(file, problem)

    def locate(self, row: Row) -> Optional[Tuple[str, int]]:
        """The local path and size of a row's regular file; None if there is none. Raises OSError for other faults."""
        stored = manifest.stored_path(row)
        if not stored:
            return None
        # Some file systems store a name's accents apart from its letters.
        spellings = dict.fromkeys([stored, unicodedata.normalize("NFD", stored), unicodedata.normalize("NFC", stored)])
        return next(filter(None, map(self._regular_file, spellings)), None)

    def _regular_file(self, stored: str) -> Optional[Tuple[str, int]]:
        tree = self._root.tree
        try:
            local = self._local(stored)
            status = self._root.fs.lstat(local) if local else None
        except (FileNotFoundError, NotADirectoryError, ValueError):
            return None
        if not (local and status and stat.S_ISREG(status.st_mode)):
            return None
        self._named.add(local)
        return None if tree and local in tree.unreadable else (local, status.st_size)

    def unnamed(self) -> Set[str]:
        """The local path of each file under `fs/` that no row has led to."""
        found: Set[str] = set()
        pending = [local for name, local in layouts.folders(self._root, self._root.top).items() if name == "fs"]
        while pending:
            directory = pending.pop()
            try:
                names, below = listing(self._root, directory)
            except OSError:
                continue
            pending += below
            others = {self._root.child(directory, name) for name in names}.difference(below, self._named)
            found.update(filter(self._root.is_file, others))
        return {local for local in found if not is_finder_litter(self._root.fs, local)}

    def _local(self, stored: str) -> Optional[str]:
        if self._root.tree:
            return self._root.tree.file(f"{self._root.tree.path_of(self._root.top)}/{stored}".lstrip("/"))
        path, _, name = stored.rpartition("/")
        missing = []
        while path not in self._directories:
            missing.append(path)
            path = path.rpartition("/")[0]
        local = self._directories[path]
        for path in reversed(missing):
            local = self._child(local, path.rpartition("/")[2])
            local = self._directories[path] = None if local is None or is_link(self._root.fs.lstat(local)) else local
        return self._child(local, name)

    def _child(self, directory: Optional[str], name: str) -> Optional[str]:
        is_path = self._root.fs.sep == "\\" and (":" in name or "\\" in name)
        return None if directory is None or is_path else self._root.child(directory, to_local(name))


class _ManifestReader:
    def __init__(self, evidence: Evidence, stored_files: _StoredFiles, describer: Describer) -> None:
        self._evidence = evidence
        self._stored_files = stored_files
        self._describer = describer
        self._bases: Dict[Base, Base] = {}
        self._skipped: Dict[str, List[str]] = {}
        self._gaps = ManifestGaps()
        self.is_damaged = False
        self.collected_rows = 0

    def read(self) -> None:
        evidence = self._evidence
        seen: Set[Tuple[str, ...]] = set()
        for row in self._stored_files.rows(self.damaged):
            key = (text(row, "path"), text(row, "archive_path"), text(row, "status"))
            if key[2] in ("collected", ""):
                self.collected_rows += 1
            if key not in seen:  # a file may lie in both a home and a project
                seen.add(key)
                self._add(row)
        evidence.bases = list(self._bases)
        evidence.gaps += self._gaps.all()
        users: Dict[str, List[str]] = {path: [] for path in self._describer.projects}
        for base in self._bases:
            if base.kind == "project":
                users.setdefault(base.path, []).append(base.user)
        evidence.projects = gitmeta.describe_projects(users, evidence.files, False, evidence.problems.append)
        for status, paths in sorted(self._skipped.items()):
            evidence.notes.append(f"left out by the collector, {_SKIPPED.get(status, status)}: {_some(paths)}")

    def damaged(self, why: str) -> None:
        self.is_damaged = True
        self._evidence.problems.append(Problem(manifest.NAME, why))

    def _add(self, row: Row) -> None:
        status, file = text(row, "status") or "collected", self._describer.file(row)
        self._gaps.add(row, file.path, file.base.path)
        if not file.path:
            self.damaged("a row names no file")
        elif status == "collected" and text(row, "type") in ("file", ""):
            self._add_collected(row, file._replace(agent=file.agent or "shared"))
        elif status == "symlink":
            self._note_link(file, text(row, "target"))
        elif status.startswith("error"):
            self._withhold(file, f"not collected: {text(row, 'error') or status}")
        elif status != "collected" and status not in _NEVER_FILES:
            self._withhold(file)
            if status != "skipped_excluded":
                self._skipped.setdefault(status, []).append(file.path)

    def _add_collected(self, row: Row, file: File) -> None:
        promised = text(row, "sha256").strip().lower()
        try:
            stored = self._stored_files.locate(row)
        except OSError as error:
            self._withhold(file, reason(error))
            return
        if not stored:
            self._withhold(file, "missing from the collection")
            if _SHA256.fullmatch(promised):  # it still tells what the file was
                self._evidence.manifest_hashes[file.path] = promised
            return
        base = self._bases.setdefault(file.base, file.base)
        self._evidence.files.append(file._replace(base=base, local=stored[0], size=stored[1]))
        is_salvaged = self._stored_files.are_salvaged and stored[1] < file.size
        if text(row, "error"):
            self._evidence.notes.append(f"the collector noted of {file.path}: {text(row, 'error')}")
        elif _SHA256.fullmatch(promised) and not is_salvaged:
            self._evidence.manifest_hashes[file.path] = promised

    def _withhold(self, file: File, problem: str = "") -> None:
        if problem:
            self._evidence.problems.append(Problem(file.path, problem, file.path))
        if file.agent:
            self._evidence.withheld.append(file)

    def _note_link(self, file: File, target: str) -> None:
        """A link inside an agent's directory is usual. One that stands for the directory may hide all of it."""
        self._evidence.links.append((file, target))
        table = self._describer.table(file.base.kind)
        if table.entry(table.descend(file.relative)) and not file.relative.startswith(_USUAL_LINKS):
            self._evidence.notes.append(f"{file.path} is a link to {target}")
