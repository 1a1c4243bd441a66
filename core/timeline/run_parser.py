"""Running parsers on one unit of work."""

import contextlib
import functools
import pickle
from typing import AbstractSet, Any, Dict, Iterator, List, NamedTuple, Optional, Sequence, Tuple, Union

from .. import workers
from ..contract.declarations import Event, Files, Group, Parser, Source, Store
from ..contract.drift import Drift
from ..contract.tools import Tools
from ..contract.unit import Databases, Scope, SourceFile, Unit
from ..gaps import Gap
from ..real_files import Unreadable, open_evidence
from . import plugins, tasks
from .clock import Clock
from .missing_transcripts import Retention
from .row_writer import Origin, Owner, RowWriter
from .tasks import ParsedUnit, Settings


class Part(NamedTuple):
    """What one store does in a task."""

    order: str
    parser: str
    store: int


class Task(NamedTuple):
    """The same files for one parser or, in turn, for several."""

    settings: Settings
    parts: List[Part]
    files: List[SourceFile]
    host: str
    user: str
    guest: str
    zone: Any
    base: str
    is_project: bool
    table: str  # a pickle of the base's files and the evidence's projects, loaded if a parser asks for them
    hashed_apart: AbstractSet[str]  # the large files, each of which is hashed once, by a task of its own


class StoreRun:
    """A store at work: the unit that its sources share, and the way from its events to the spool."""

    def __init__(
        self, settings: Settings, parser: Parser, store: Union[Store, Group], order: str, owner: Owner, scope: Scope
    ) -> None:
        origin = Origin(owner, parser.agent, order, store.secondary, store.fallback, edits=settings.edits)
        origin = origin._replace(witness=store.witness, is_witnessed=any(other.witness for other in parser.stores))
        self.writer = RowWriter(tasks.own_spool(settings), origin, settings.filters, workers.pulse)
        self.unit = Unit(
            scope,
            Tools(parser.tools, parser.mcp_names),
            max(store.rank, 1) if store.secondary or store.fallback else store.rank,
            settings.limits,
            settings.work_dir,
            settings.recover,
            workers.pulse,
            self.writer.describe,
        )
        self.unit.edits = settings.edits
        self._store = store

    def read(self, sources: Sequence[Source], zone: Any) -> None:
        self.unit.current = sources[0]
        clock = Clock(zone, self.writer.write)
        try:
            try:
                clock.run(self._events(sources))
            finally:
                clock.finish()
                self.writer.flush()
        except OSError:
            raise  # the spool cannot be written: no fault of this file
        except (Exception, SystemExit) as error:  # the parser yielded something that is not an event, or quit
            sources[0].fail(Unreadable(f"parser fault: {type(error).__name__}: {error}"))
        finally:
            self.unit.close()

    def _events(self, sources: Sequence[Source]) -> Iterator[Optional[Event]]:
        """The parser's events. Its failures end here; the spool's, such as a full disk, arise outside and go on up."""
        store = self._store
        if isinstance(store, Store):
            yield from Files(sources).each(store.read)
            return
        try:
            yield from store.read(Files(sources))
        except Exception as error:
            sources[0].fail(error)


def size(task: Union[Task, SourceFile]) -> int:
    return task.size if isinstance(task, SourceFile) else sum(entry.size for entry in task.files)


def run(task: Union[Task, SourceFile]) -> Union[List[ParsedUnit], str]:
    """The result of each part of a task, or the hash of a large file."""
    if isinstance(task, SourceFile):
        with contextlib.suppress(OSError):  # its parser reports why
            return _sha256(task)
        return ""
    parsed, has_changed = _run_parts(task, Databases())
    return _run_parts(task, Databases(are_busy=True))[0] if has_changed else parsed


def _run_parts(task: Task, databases: Databases) -> Tuple[List[ParsedUnit], bool]:
    """Also says whether a database changed meanwhile. The rows of a result that is not handed on are never read."""
    with contextlib.closing(databases):
        scope = Scope(
            task.base, task.is_project, lambda: _table(task.table)[0], lambda: _table(task.table)[1], databases
        )
        return [_run_part(task, part, scope) for part in task.parts], databases.have_changed()


def _run_part(task: Task, part: Part, scope: Scope) -> ParsedUnit:
    parser = plugins.load(part.parser)
    store = parser.stores[part.store]
    store_run = StoreRun(task.settings, parser, store, part.order, lambda _: (task.host, task.user, task.guest), scope)
    unit = store_run.unit
    unit.drift = Drift(functools.partial(plugins.vocabulary, part.parser), functools.partial(plugins.vocabulary, ""))
    store_run.read([Source(unit, entry) for entry in task.files], task.zone)
    unit.look_for_drift()
    sources = [unit.sources[relative] for relative in sorted(unit.sources)]
    records = [tasks.source_record(source.path, _hash(source, task), parser.agent, source.ledger) for source in sources]
    is_lost = (source.ledger.failed or (source.ledger.drift and not source.events) for source in sources if source.size)
    unreadable = not store.secondary and any(is_lost)
    return ParsedUnit(
        tasks.own_spool(task.settings).finish_task(),
        records,
        [f"{source.path}: {line}" for source in sources for line in source.ledger.problem_lines()],
        [f"{source.path}: {line}" for source in sources for line in source.ledger.notes],
        Retention(store_run.writer.latest, parser.retention_days or None, unit.retention_days, unreadable),
        tuple(store_run.writer.session_ids) if task.settings.notes_owners else (),
        tuple(
            Gap(kind, source.path, source.size, why, advice)
            for source in sources
            for kind, why, advice in source.ledger.gaps
        ),
    )


@functools.lru_cache(maxsize=1)
def _table(path: str) -> Tuple[Dict[str, SourceFile], List[str]]:
    with open(path, "rb") as file:
        table: Tuple[Dict[str, SourceFile], List[str]] = pickle.load(file)  # written by this run; never evidence
    return table


def _hash(source: Source, task: Task) -> str:
    try:
        return "" if source.path in task.hashed_apart else _sha256(source.entry)
    except OSError as error:
        source.fail(error)
        return ""


def _sha256(entry: SourceFile) -> str:
    with open_evidence(entry.local, 0) as file:
        return tasks.sha256_of(file)
