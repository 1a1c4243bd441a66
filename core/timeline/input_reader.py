"""Reading one input into the spools, and what is kept of it once it is closed."""

import itertools
import os
import pickle
import sys
from typing import Any, Callable, Dict, Iterable, List, NamedTuple, Optional, Sequence, Tuple

from .. import gaps, outputs, terminal
from ..contract.component_reading import TakeOut
from ..contract.unit import SourceFile
from ..formats import times
from ..inputs import opening
from ..inputs.evidence import Base, Evidence, File, ReadOptions
from ..results import integrity
from ..results.rowformat import BLANK, body_of
from ..results.spool import Extent
from ..workers import Lost, Pool
from . import clock, detection, entries, installed, run_parser, tasks
from .entries import unit_order
from .missing_transcripts import Retention, session_row
from .plugins import Plugins
from .routing import Route, Router
from .sessions import Whose
from .tasks import COUNTED_BY_KIND, ParsedUnit, Settings

_HASHED_APART = 1 << 25
_MAC_DATA_VOLUME = "/System/Volumes/Data"
_COUNTS = ("records", "used", "rows", "ignored", "damaged")
Sweep = Callable[[Evidence, Pool], Dict[str, Any]]  # a search of an input's files, made while they are open


class ParsedInput(NamedTuple):
    inventories: Iterable[Dict[str, Any]]  # for `inputs` in inventory.json
    extents: List[Extent]
    retention: Dict[Whose, Retention]
    owners: Dict[Tuple[str, str], List[Tuple[str, str, str]]]  # by agent and session id: each host, user and guest
    installed: Sequence[str] = ()  # the place in the spool of each line of installed.jsonl
    swept: Sequence[Dict[str, Any]] = ()


class InputReader(NamedTuple):
    settings: Settings
    options: ReadOptions
    plugins: Plugins
    pool: Pool
    progress: terminal.Progress
    take_out: Optional[TakeOut] = None  # given if the run reads what is installed
    sweep: Optional[Sweep] = None

    def read(self, path: str, number: int) -> ParsedInput:
        self.progress.update(f"opening {path}")
        with opening.open_input(path, self.options) as evidence, outputs.work_directory(
            self.settings.work_dir
        ) as tables:
            router = Router(self.plugins, self.settings.filters.agents)
            routes, unparsed = router.route(evidence.files)
            gatherer = _Gatherer(evidence, self.options.salvage)
            self._parse(evidence, routes, number, tables, gatherer)
            unread: List[str] = []
            places = installed.from_evidence(evidence, self.settings, self.pool, self.take_out, unread)
            swept = [self.sweep(evidence, self.pool)] if self.sweep else []
            inventory = {**detection.describe(evidence, self.plugins), "timezone": clock.zone_record(evidence.zone)}
        for project in inventory["projects"]:
            project.setdefault("collected", evidence.kind != "loose")
        inventory["unparsed"] = [{"path": file.path, "user": file.base.user, "agent": file.agent} for file in unparsed]
        for file in evidence.withheld:
            for _, parser, index in router.takers(file):
                if not parser.stores[index].secondary:
                    gatherer.add_retention(file.base, parser.agent, Retention(incomplete=True))
        if evidence.collected:
            inventory["collected_utc"] = evidence.collected
        parsed = gatherer.finish(inventory, [*sorted(unread), *self.plugins.problems])._replace(installed=places)
        return self._with_altered_files(parsed._replace(swept=swept), inventory, evidence, number)

    def _with_altered_files(
        self, parsed: ParsedInput, inventory: Dict[str, Any], evidence: Evidence, number: int
    ) -> ParsedInput:
        """A problem and a row for each file that was read, and is not what the collection's manifest says."""
        altered = {}
        for source in inventory["sources"]:
            promised = evidence.manifest_hashes.get(source["path"], source["sha256"])
            if source["sha256"] not in ("", promised):
                source["manifest_sha256"] = promised
                altered[source["path"]] = source
        if not altered:
            return parsed
        spool, filters = tasks.own_spool(self.settings), self.settings.filters
        for file in (file for file in evidence.files if file.path in altered):
            row = _altered_row(evidence.host_of(file.base), file, altered[file.path])
            inventory["problems"].append(row["text"])
            is_kept = filters.in_window(row) and (not filters.match or filters.match.search(row["text"]))
            context, order = entries.put_context(spool, row), unit_order(number, 0) + "0" * 8
            place = (row["timestamp_utc"], order, entries.SIGN, entries.KEPT if is_kept else 0, "00", entries.NO_TWIN)
            spool.entries.write(entries.encode(row["event_id"], context, *place, spool.put(body_of(row))))
        return parsed._replace(extents=[*parsed.extents, spool.finish_task()])

    def _parse(
        self, evidence: Evidence, routes: Sequence[Route], number: int, folder: str, gatherer: "_Gatherer"
    ) -> None:
        tables = _write_tables(evidence, routes, folder)
        large = {
            file.path: _source_file(evidence, file)
            for route in routes
            for file in route.files
            if file.size > _HASHED_APART
        }
        apart, groups, hashed = frozenset(large), _same_files(routes), list(large.values())

        def task_of(indexes: List[int]) -> run_parser.Task:
            files = routes[indexes[0]].files
            base = files[0].base
            parts = [run_parser.Part(unit_order(number, i), routes[i].parser, routes[i].store) for i in indexes]
            where = (
                evidence.host_of(base),
                base.user,
                base.guest,
                evidence.zone_of(base),
                base.own_path,
                base.kind == "project",
            )
            return run_parser.Task(
                self.settings, parts, [_source_file(evidence, file) for file in files], *where, tables[base], apart
            )

        done, total = 0, terminal.size(sum(_size(routes[indexes[0]]) for indexes in groups))
        for position, result in self.pool.run(
            run_parser.run, itertools.chain(map(task_of, groups), hashed), run_parser.size
        ):
            if position >= len(groups):
                gatherer.hashes[hashed[position - len(groups)].path] = "" if isinstance(result, Lost) else result
                continue
            for index, unit in zip(groups[position], itertools.repeat(result) if type(result) is Lost else result):
                gatherer.add(index, routes[index], unit)
            done += _size(routes[groups[position][0]])
            self.progress.update(f"parsed {terminal.size(done)} of {total}: {os.path.basename(evidence.input)}")


class _Gatherer:
    """Builds a ParsedInput from its units, in an order that --jobs cannot change."""

    def __init__(self, evidence: Evidence, salvage: bool) -> None:
        self.hashes: Dict[str, str] = {}
        self._host_of = evidence.host_of
        # A directory that could not be listed, or the lost part of an archive, may have held any transcript.
        cut_short = salvage and evidence.problems
        self._partly_read = {base for base in evidence.bases if cut_short or evidence.may_hide_files_of(base)}
        self._parsed = ParsedInput([], [], {}, {})
        self._starts: Dict[Tuple[int, int], int] = {}  # of each run of adjoining extents, by its spool and end
        self._sources: Dict[Tuple[str, str], Dict[str, Any]] = {}
        self._gaps: List[gaps.Gap] = []
        self._messages: List[Tuple[int, List[str], List[str]]] = []

    def add(self, index: int, route: Route, unit: "ParsedUnit | Lost") -> None:
        file = route.files[0]
        if isinstance(unit, Lost):
            unit = ParsedUnit(Extent(0, 0, 0), [], [f"{file.path}: {unit.why}"], [], Retention(incomplete=True))
        spool, start, end = unit.extent
        if end > start:
            self._starts[spool, end] = self._starts.pop((spool, start), start)
        if unit.problems or unit.notes:
            self._messages.append((index, unit.problems, unit.notes))
        for source in unit.sources:
            self._add_source(source)
        self._gaps += unit.gaps
        self.add_retention(
            file.base, route.agent, unit.retention.combined(Retention(incomplete=file.base in self._partly_read))
        )
        for session_id in unit.session_ids:
            self._parsed.owners.setdefault((route.agent, session_id), []).append(
                (self._host_of(file.base), file.base.user, file.base.guest)
            )

    def add_retention(self, base: Base, agent: str, retention: Retention) -> None:
        whose = (self._host_of(base), base.user, agent, base.guest)
        self._parsed.retention[whose] = self._parsed.retention.get(whose, Retention()).combined(retention)

    def _add_source(self, source: Dict[str, Any]) -> None:
        """A file that several units consulted is listed once."""
        source = {sys.intern(name): value for name, value in source.items()}  # each came with its own copy of the keys
        known = self._sources.setdefault((source["path"], source["parser"]), source)
        if known is not source:
            for name in _COUNTS:
                known[name] += source[name]
            known["sha256"] = known["sha256"] or source["sha256"]
            for name in COUNTED_BY_KIND:
                kinds = sorted({*known[name], *source[name]})
                known[name] = {kind: known[name].get(kind, 0) + source[name].get(kind, 0) for kind in kinds}

    def finish(self, inventory: Dict[str, Any], last_problems: List[str]) -> ParsedInput:
        self._messages.sort()
        problems = [line for _, lines, _ in self._messages for line in lines]
        notes = [line for _, _, lines in self._messages for line in lines]
        inventory["problems"] = list(dict.fromkeys([*inventory["problems"], *problems, *last_problems]))
        inventory["notes"] = list(dict.fromkeys([*inventory["notes"], *notes]))
        inventory["gaps"] = gaps.records([*gaps.from_records(inventory["gaps"]), *sorted(self._gaps)])
        inventory["sources"] = [self._sources[key] for key in sorted(self._sources)]
        for source in inventory["sources"]:
            source["sha256"] = self.hashes.get(source["path"], source["sha256"])
        extents = [Extent(spool, start, end) for (spool, end), start in self._starts.items()]
        return self._parsed._replace(inventories=[inventory], extents=extents)


def _altered_row(host: str, file: File, source: Dict[str, Any]) -> Dict[str, Any]:
    context = {**BLANK, "host": host, "user": file.base.user, "guest": file.base.guest, "agent": source["parser"]}
    text = f"{file.path}: it has changed since it was collected. Its sha256 is {source['sha256']}, "
    text += f"but the manifest says {source['manifest_sha256']}."
    written = times.parse(file.mtime)
    stamp = times.iso(written.milliseconds) if written else ""
    row = session_row(context, text, "hash_mismatch", text, stamp, "file")
    return {**row, "source_file": file.path, "tool_name": integrity.TOOL_NAME}


def _same_files(routes: Sequence[Route]) -> List[List[int]]:
    """The routes that share their files. The largest go first, so that no core is left with one at the end."""
    together: Dict[Tuple[File, ...], List[int]] = {}
    for index, route in enumerate(routes):
        together.setdefault(tuple(route.files), []).append(index)
    return sorted(together.values(), key=lambda indexes: -_size(routes[indexes[0]]))


def _size(route: Route) -> int:
    return sum(file.size for file in route.files)


def _source_file(evidence: Evidence, file: File, may_wait: bool = False) -> SourceFile:
    extract = file.fs.extractor(file.local) if may_wait else None
    entry = SourceFile(file.path, file.relative, "" if extract else evidence.real_path(file), file.size, file.mtime)
    entry = entry._replace(extract=extract, was_deleted=file.fs.is_recovered(file.local))
    same_as = file.same_as or _usual_path(evidence, file) or file.original
    return entry._replace(sha256=evidence.manifest_hashes.get(file.path, ""), same_as=same_as)


def _usual_path(evidence: Evidence, file: File) -> str:
    """A Mac shows each home twice, and a copy of its whole tree holds both."""
    if _MAC_DATA_VOLUME + "/" not in file.base.path:
        return ""
    usual = file.base.path.replace(_MAC_DATA_VOLUME, "", 1)
    return file.path.replace(_MAC_DATA_VOLUME, "", 1) if any(base.path == usual for base in evidence.bases) else ""


def _write_tables(evidence: Evidence, routes: Sequence[Route], folder: str) -> Dict[Base, str]:
    """Each base's files go to the workers once, on disk, rather than with every task."""
    files: Dict[Base, Dict[str, SourceFile]] = {route.files[0].base: {} for route in routes}
    routed = {file.path for route in routes for file in route.files}
    for file in evidence.files:
        if file.base in files:
            is_needed = file.path in routed or file.path.rpartition("-")[0] in routed  # a database's log is too
            files[file.base][file.relative] = _source_file(evidence, file, may_wait=not is_needed)
    projects = sorted(project["path"] for project in evidence.projects)
    tables = {base: os.path.join(folder, str(number)) for number, base in enumerate(files)}
    for base, path in tables.items():
        with outputs.create_private(path) as table:
            own = [project[len(base.outer) :] for project in projects if project.startswith(base.outer)]
            pickle.dump((dict(sorted(files.pop(base).items())), own), table)
    return tables
