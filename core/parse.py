"""Running one parser on one unit of work."""

import functools
import pickle
from typing import Any, Dict, Iterator, List, NamedTuple, Optional, Sequence, Tuple, Union

from ..parsers._contract import Event, Files, Group, Parser, Source, Store
from ..parsers._files import Unreadable, open_evidence
from ..parsers._tools import Tools
from ..parsers._unit import Entry, Scope, Unit
from . import plugins, tasks, workers
from .clock import Clock
from .rows import Origin, Owner, RowWriter
from .tasks import Outcome, Settings
from .traces import Habits


class Task(NamedTuple):
    settings: Settings
    order: str
    parser: str
    store: int
    files: List[Entry]
    host: str
    user: str
    zone: Any
    base: str
    is_project: bool
    table: str  # a pickle of the base's files and the evidence's projects, loaded only if the parser looks around


class Reading:
    """A store at work: the unit that its sources share, and the way from its events to the spool."""

    def __init__(
        self, settings: Settings, parser: Parser, store: Union[Store, Group], order: str, owner: Owner, scope: Scope
    ) -> None:
        origin = Origin(owner, parser.agent, order, store.secondary, store.fallback)
        self.writer = RowWriter(tasks.own_spool(settings), origin, settings.filters, workers.pulse)
        self.unit = Unit(
            scope,
            Tools(parser.tools, parser.mcp_names),
            max(store.rank, int(store.secondary or store.fallback)),
            settings.limits,
            settings.work_dir,
            settings.recover,
            workers.pulse,
            self.writer.describe,
        )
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


def run(task: Task) -> Outcome:
    parser = plugins.load(task.parser)
    store = parser.stores[task.store]
    scope = Scope(task.base, task.is_project, lambda: _table(task.table)[0], lambda: _table(task.table)[1])
    reading = Reading(task.settings, parser, store, task.order, lambda _: (task.host, task.user), scope)
    unit = reading.unit
    reading.read([Source(unit, entry) for entry in task.files], task.zone)
    sources = [unit.sources[relative] for relative in sorted(unit.sources)]
    entries = [tasks.source_entry(source.path, _hash(source), parser.agent, source.ledger) for source in sources]
    unreadable = not store.secondary and any(source.ledger.failed and source.size for source in sources)
    return Outcome(
        tasks.own_spool(task.settings).finish_task(),
        entries,
        [f"{source.path}: {line}" for source in sources for line in source.ledger.problem_lines()],
        [f"{source.path}: {line}" for source in sources for line in source.ledger.notes],
        Habits(reading.writer.latest, parser.retention_days or None, unit.retention_days, unreadable),
        tuple(reading.writer.session_ids),
    )


@functools.lru_cache(maxsize=1)
def _table(path: str) -> Tuple[Dict[str, Entry], List[str]]:
    with open(path, "rb") as file:
        table: Tuple[Dict[str, Entry], List[str]] = pickle.load(file)  # written by this run; never evidence
    return table


def _hash(source: Source) -> str:
    try:
        with open_evidence(source.entry.local, 0) as file:
            return tasks.sha256_of(file)
    except OSError as error:
        source.fail(error)
        return ""
