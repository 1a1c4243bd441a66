"""Reading one input into the spools, and what is kept of it once it is closed."""

import os
import pickle
from typing import Any, Dict, List, NamedTuple, Sequence, Tuple, Union

from ..parsers._unit import Entry
from . import detect, inputs, outputs, parse, terminal
from .plugins import Plugins
from .records import Base, Evidence, File, ReadOptions
from .routing import Route, Router
from .sessions import Whose
from .spool import Extent
from .tasks import Outcome, Settings
from .traces import Habits
from .workers import Lost, Pool

_HASHED_APART = 1 << 25
_COUNTS = ("records", "used", "rows", "ignored", "damaged")


class Intake(NamedTuple):
    inventories: List[Dict[str, Any]]  # for `inputs` in inventory.json
    extents: List[Extent]
    habits: Dict[Whose, Habits]
    owners: Dict[Tuple[str, str], List[Tuple[str, str]]]  # by agent and session id: each host and user that has it


class Reader(NamedTuple):
    settings: Settings
    options: ReadOptions
    plugins: Plugins
    pool: Pool
    progress: terminal.Progress

    def read(self, path: str, number: int) -> Intake:
        self.progress.update(f"opening {path}")
        with inputs.open_input(path, self.options) as evidence, outputs.work_directory(
            self.settings.work_dir
        ) as tables:
            router = Router(self.plugins, self.settings.filters.agents)
            routes, unparsed = router.route(evidence.files)
            results = self._parse(evidence, routes, number, tables)
            inventory = detect.describe(evidence)
        for project in inventory["projects"]:
            project.setdefault("collected", evidence.kind != "loose")
        inventory["unparsed"] = [{"path": file.path, "user": file.base.user, "agent": file.agent} for file in unparsed]
        intake = Intake([inventory], [], {}, {})
        self._gather(intake, evidence, routes, results)
        for file in evidence.withheld:
            for _, parser, index in router.takers(file):
                if not parser.stores[index].secondary:
                    _add_habits(intake, (evidence.host, file.base.user, parser.agent), Habits(incomplete=True))
        return intake

    def _parse(self, evidence: Evidence, routes: Sequence[Route], number: int, folder: str) -> List[Any]:
        """The Outcome of each route, or a Lost."""
        tables = _write_tables(evidence, {route.files[0].base for route in routes}, folder)
        large = {file.path: _entry(file) for route in routes for file in route.files if file.size > _HASHED_APART}
        apart = frozenset(large)
        together: Dict[Tuple[File, ...], List[int]] = {}
        for index, route in enumerate(routes):
            together.setdefault(tuple(route.files), []).append(index)
        tasks = []
        for files, indexes in together.items():
            base = files[0].base
            parts = [parse.Part(f"{number:04x}{i:06x}", routes[i].parser, routes[i].store) for i in indexes]
            where = (evidence.host, base.user, evidence.zone, base.path, base.kind == "project", tables[base])
            tasks.append(parse.Task(self.settings, parts, [*map(_entry, files)], *where, apart))
        results = self._run([*tasks, *large.values()], os.path.basename(evidence.input))
        hashes = {path: result for path, result in zip(large, results[len(tasks) :]) if isinstance(result, str)}
        outcomes: Dict[int, Any] = {}
        for indexes, result in zip(together.values(), results):
            outcomes.update(zip(indexes, [result] * len(indexes) if isinstance(result, Lost) else result))
        for outcome in outcomes.values():
            for source in () if isinstance(outcome, Lost) else outcome.sources:
                source["sha256"] = hashes.get(source["path"], source["sha256"])
        return [outcomes[index] for index in range(len(routes))]

    def _run(self, tasks: Sequence[Union[parse.Task, Entry]], name: str) -> List[Any]:
        """The result of each task. The largest go first, so that no core is left with one at the end."""
        sizes = [0 if isinstance(task, Entry) else sum(entry.size for entry in task.files) for task in tasks]
        order = sorted(range(len(tasks)), key=lambda index: -sizes[index])
        results: List[Any] = [None] * len(tasks)
        done, total = 0, terminal.size(sum(sizes))
        for position, result in self.pool.run(parse.run, [tasks[index] for index in order]):
            results[order[position]] = result
            done += sizes[order[position]]
            self.progress.update(f"parsed {terminal.size(done)} of {total}: {name}")
        return results

    def _gather(self, intake: Intake, evidence: Evidence, routes: Sequence[Route], results: Sequence[Any]) -> None:
        inventory = intake.inventories[0]
        sources: Dict[Tuple[str, str], Dict[str, Any]] = {}
        problems, notes = list(inventory["problems"]), list(inventory["notes"])
        # A directory that could not be listed, or the lost part of an archive, may have held any transcript.
        cut_short = self.options.salvage and evidence.problems
        blind = {base for base in evidence.bases if cut_short or any(base.path in line for line in evidence.problems)}
        for route, result in zip(routes, results):
            file, agent = route.files[0], route.agent
            whose = (evidence.host, file.base.user, agent)
            if isinstance(result, Lost):
                result = Outcome(Extent(0, 0, 0), [], [f"{file.path}: {result.why}"], [], Habits(incomplete=True))
            if result.extent.end > result.extent.start:
                intake.extents.append(result.extent)
            problems += result.problems
            notes += result.notes
            for source in result.sources:
                _add_source(sources, source)
            _add_habits(intake, whose, result.habits.combined(Habits(incomplete=file.base in blind)))
            for session_id in result.session_ids:
                intake.owners.setdefault((agent, session_id), []).append(whose[:2])
        inventory["problems"] = list(dict.fromkeys(problems + self.plugins.problems))
        inventory["notes"] = list(dict.fromkeys(notes))
        inventory["sources"] = [sources[key] for key in sorted(sources)]


def _entry(file: File) -> Entry:
    return Entry(file.path, file.relative, file.local, file.size, file.mtime)


def _write_tables(evidence: Evidence, bases: Any, folder: str) -> Dict[Base, str]:
    """Each base's files go to the workers once, on disk, rather than with every task."""
    files: Dict[Base, Dict[str, Entry]] = {base: {} for base in bases}
    for file in evidence.files:
        if file.base in files:
            files[file.base][file.relative] = _entry(file)
    projects = sorted(project["path"] for project in evidence.projects)
    tables = {base: os.path.join(folder, str(number)) for number, base in enumerate(files)}
    for base, path in tables.items():
        with outputs.create_private(path) as table:
            pickle.dump((dict(sorted(files.pop(base).items())), projects), table)
    return tables


def _add_habits(intake: Intake, whose: Whose, habits: Habits) -> None:
    intake.habits[whose] = intake.habits.get(whose, Habits()).combined(habits)


def _add_source(sources: Dict[Tuple[str, str], Dict[str, Any]], source: Dict[str, Any]) -> None:
    """A file that several units consulted is listed once."""
    known = sources.setdefault((source["path"], source["parser"]), source)
    if known is not source:
        for name in _COUNTS:
            known[name] += source[name]
        for kind, count in source["unknown"].items():
            known["unknown"][kind] = known["unknown"].get(kind, 0) + count
