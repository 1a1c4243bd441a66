"""The framework's side of one piece of work: what its sources and sessions share. Parsers do not use this."""

from typing import TYPE_CHECKING, Any, Callable, Dict, List, NamedTuple, Optional, Sequence, Tuple

from ..limits import Limits
from .drift import Drift
from .edits import NO_EDITS
from .tools import Tools

if TYPE_CHECKING:
    from ..sqlite.database import Database

_OPEN_SESSIONS = 4000


class SourceFile(NamedTuple):
    """One file of the evidence."""

    path: str
    relative: str
    local: str
    size: int
    mtime: float
    was_deleted: bool = False  # and recovered whole from a disk image
    sha256: str = ""  # as a collection's manifest gives it
    same_as: str = ""  # the usual path of a file that the evidence holds under two
    # For a file that is still inside a disk image, and so has no `local`: takes `problem`, and gives the path.
    extract: Optional[Callable[[Callable[[str], None]], str]] = None


class Scope(NamedTuple):
    """The home, project or volume that a unit's files lie in."""

    base: str
    is_project: bool
    files: Callable[[], Dict[str, SourceFile]]  # all of its files, by relative path
    projects: Callable[[], Sequence[str]]  # every project that the evidence is known to hold
    databases: "Databases"


class Databases:
    """The open databases. An editor's may be tens of GB and is read by several parsers, so they share one copy."""

    def __init__(self, are_busy: bool = False) -> None:
        self.are_busy = are_busy  # a program is writing to them, so none is read where it lies
        self.open: Dict[str, Tuple[Database, _Relay]] = {}
        self._marks: Dict[str, Any] = {}

    def watch(self, local: str) -> None:
        from ..sqlite.snapshot import mark

        self._marks[local] = mark(local)

    def have_changed(self) -> bool:
        """Whether a program wrote to one that was being read where it lies, or that could not be opened."""
        if not self._marks:
            return False
        from ..sqlite.snapshot import mark

        exposed = (local for local in self._marks if local not in self.open or not self.open[local][0].is_snapshot)
        return any(mark(local) != self._marks[local] for local in exposed)

    def close(self) -> None:
        while self.open:
            database, _ = self.open.popitem()[1]
            database.close()


class _Relay:
    """Passes a database's reports to whichever source is reading it now."""

    def __init__(self, source: Any) -> None:
        self.source = source

    def __getattr__(self, name: str) -> Any:
        return getattr(self.source, name)


class Unit:
    """It only holds the sources and sessions, which are built on it, so it does not know their types."""

    def __init__(
        self,
        scope: Scope,
        tools: Tools,
        rank: int,
        limits: Limits,
        work_dir: str,
        recover: bool,
        pulse: Callable[[], None],
        on_session: Callable[[Any], None],
    ) -> None:
        self.scope = scope
        self.tools = tools
        self.rank = rank
        self.limits = limits
        self.work_dir = work_dir
        self.recover = recover
        self.pulse = pulse
        self.edits = NO_EDITS  # how much of them the run keeps
        self.drift = Drift()
        self.sources: Dict[str, Any] = {}
        self.current: Any  # the source whose record is being handled
        self.verdicts = 0  # rises with every event made and every record judged
        self.derived_ids: Dict[str, int] = {}
        self.retention_days: Optional[int] = None
        self.to_close: List[Any] = []
        self._sessions: List[Any] = []
        self._databases: Dict[Database, Any] = {}  # each with the source that it is
        self._has_named_session = False
        self._on_session = on_session

    def database(self, local: str, sidecars: Dict[str, str], source: Any) -> "Database":
        """The shared copy of a database, which from now on reports to `source`."""
        from ..sqlite.database import Database

        databases = self.scope.databases
        shared = databases.open
        if local not in shared:
            relay = _Relay(source)
            databases.watch(local)
            opened = Database(local, sidecars, relay, self.work_dir, self.limits, self.recover, databases.are_busy)
            shared[local] = opened, relay
        database, relay = shared[local]
        relay.source = source
        if database not in self._databases:
            database.forget_misses()  # they were another parser's
            self._databases[database] = source
        return database

    def opened(self, session: Any) -> None:
        """Hold a session so that facts set late, such as its title, are seen. Old ones go, to bound memory."""
        self._sessions.append(session)
        if len(self._sessions) >= 2 * _OPEN_SESSIONS:
            self._release(_OPEN_SESSIONS)

    def look_for_drift(self) -> None:
        for database, source in self._databases.items():
            self.drift.check_tables(source.ledger, database)
        self.drift.finish(is_transcript=self._has_named_session and not self.rank)

    def close(self) -> None:
        for resource in self.to_close:
            resource.close()
        self._release(len(self._sessions))

    def _release(self, count: int) -> None:
        for session in self._sessions[:count]:
            self._has_named_session = self._has_named_session or bool(session.id)
            self._on_session(session)
        del self._sessions[:count]
