"""One file of the evidence, as a parser sees it: ways to read it, and the account of every record in it."""

import posixpath
from typing import (
    TYPE_CHECKING,
    Any,
    BinaryIO,
    Callable,
    Dict,
    Iterable,
    Iterator,
    List,
    Mapping,
    NamedTuple,
    Optional,
    Sequence,
    Tuple,
    Union,
)

from ..formats.strict_json import loads
from ..formats.text import decode, stream_of, utf8_stream
from ..real_files import Row, Unreadable, reason
from . import documents
from .account import Account
from .drift import WHOLE
from .event import Event, Events
from .ledger import explain
from .lines import json_lines, text_lines
from .patterns import matches
from .tally import Tally
from .unit import SourceFile, Unit

if TYPE_CHECKING:
    from ..sqlite.database import Database

Handler = Callable[..., Optional[Iterable[Optional[Event]]]]
SIDECARS = ("-wal", "-journal")


def IGNORE(*_: Any) -> Tuple[()]:
    """The handler for a type of record that is known, and deliberately gives no row."""
    return ()


class Held(NamedTuple):
    """A record and the place it came from, to be given to `each` later."""

    record: Any
    source: "Source"
    line: int
    ref: str
    recovered: str


class Source(Account):
    def __init__(self, unit: Unit, entry: SourceFile) -> None:
        super().__init__(unit, entry)
        self.path = entry.path  # on the examined host
        self.relative = entry.relative  # under its home, project or volume, with forward slashes
        self.parts = entry.relative.split("/")
        self.name = self.parts[-1]
        self.stem = self.name.rsplit(".", 1)[0] or self.name
        self.size = entry.size
        self.mtime = entry.mtime
        self.base = unit.scope.base
        self.project = unit.scope.base if unit.scope.is_project else ""  # for a file inside a project
        self.rank = unit.rank  # of its store
        unit.sources[entry.relative] = self

    # Reading. A gzip or zstd file is decompressed, and any text encoding is decoded.

    def open(self) -> BinaryIO:
        """The file's bytes as a stream, which the framework closes."""
        stream = documents.open_stream(self)
        self.unit.to_close.append(stream)
        return stream

    def lines(self) -> Iterator[str]:
        """Each line, without its LF or CRLF."""
        with documents.open_stream(self) as stream:
            for line in text_lines(self, utf8_stream(stream)):
                yield line[:-2] if line.endswith("\r\n") else line.rstrip("\n")

    def jsonl(self) -> Iterator[Dict[str, Any]]:
        """Each JSON object of a JSON Lines file. Damage is counted, and whole records next to it are kept."""
        with documents.open_stream(self) as stream:
            yield from json_lines(self, utf8_stream(stream))

    def data(self) -> bytes:
        return documents.read_whole(self)

    def text(self) -> str:
        return decode(self.data())

    def json(self) -> Any:
        """The file as one JSON document. Of a damaged one, the whole records are kept and the rest is counted."""
        document = documents.read_json(self, self.text())
        self.unit.drift.documents.append((self.ledger, document))
        return document

    def config(self, language: str = "") -> Dict[str, Any]:
        """A settings file in `json` (with comments, as JSON5), `toml` or `yaml`; by default as its name says."""
        return documents.read_config(self, self.text(), language or self.name.rsplit(".", 1)[-1].lower())

    def database(self) -> "Database":
        """The file as a SQLite database, with its WAL. With --recover its rows include deleted ones."""
        # A copy such as `state.db.bak` goes by its original's name, but must never be given the original's log.
        own = self.path.replace("\\", "/").rpartition("/")[2]
        name = own if own.startswith(self.name) else self.name
        found = ((suffix, self.near(name + suffix)) for suffix in SIDECARS)
        sidecars = {suffix: other.entry.local for suffix, other in found if other}
        return self.unit.database(self.entry.local, sidecars, self)

    def loads(self, value: Any) -> Any:
        """Decode the JSON in a string or bytes, such as a database value. Raises ValueError, as a handler should."""
        if value is None:
            raise ValueError("null where JSON was expected")
        return loads(value, self.limits.max_depth) if isinstance(value, (str, bytes)) else value

    def json_in(self, text: str) -> Any:
        """As `json`, for a whole document that lies inside this file, such as a database value."""
        return documents.read_json(self, text)

    def jsonl_in(self, chunks: Iterable[bytes]) -> Iterator[Dict[str, Any]]:
        """As `jsonl`, for a transcript that lies inside this file."""
        return json_lines(self, stream_of(iter(chunks)))

    # Other files of the same home, project or volume.

    def near(self, path: str) -> Optional["Source"]:
        """The file at a path relative to this one's folder, or with a leading `/` to the base. None if absent."""
        joined = posixpath.normpath(posixpath.join("/", posixpath.dirname(self.relative), path))
        entry = self.unit.scope.files().get(joined.lstrip("/"))
        return entry and self._other(entry)

    def lookup(self, path: str) -> Dict[str, Any]:
        """The settings or metadata in a file `near` this one. Empty if it is absent, or unreadable (and reported)."""
        other = self.near(path)
        try:
            return other.config() if other else {}
        except (OSError, Unreadable, ValueError) as error:
            (other or self).problem(reason(error))
            return {}

    def find(self, patterns: Union[str, Sequence[str]]) -> "Files":
        """Every file of the base that matches. This goes through them all, so call it once per unit."""
        entries = self.unit.scope.files().values()
        return Files(self._other(entry) for entry in entries if matches(patterns, entry.relative))

    def names(self) -> Iterable[str]:
        """The relative path of every file of the base. Unlike `find`, this lists none of them as read."""
        return self.unit.scope.files().keys()

    def known_projects(self) -> Sequence[str]:
        """Every project path in the evidence, for formats that store only a hash of theirs."""
        return self.unit.scope.projects()

    def peek(self) -> "Source":
        """The same file for a first look ahead: what is read through it is not counted a second time."""
        uncounted = Source(self.unit, self.entry)
        self.unit.sources[self.relative] = self
        return uncounted

    def _other(self, entry: SourceFile) -> "Source":
        other = self.unit.sources.get(entry.relative) or Source(self.unit, entry)
        if other.entry.extract:
            other.entry = other.entry._replace(local=other.entry.extract(other.problem), extract=None)
        return other

    # Accounting.

    def each(
        self,
        records: Iterable[Any],
        handler: Union[Handler, Mapping[Any, Any]],
        *state: Any,
        by: Union[str, Callable[[Any], Any]] = "type",
        ref: str = "",
    ) -> Events:
        """Yield the events of `handler(*state, record)` for each record, and account for the record.

        One that makes an event is used, one that makes none is ignored, and one whose handler raises is damaged
        and costs nothing else. `handler` may be a table, chosen `by` a field or a function; a type that it lacks is
        unknown. `ref` names a list inside a document, for `source_ref`. Calls of `each` may nest.
        """
        if isinstance(records, (str, dict)):
            raise TypeError(f"{ref or 'a field'} is not a list")
        unit, table = self.unit, None if callable(handler) else handler
        drift = unit.drift
        before = Held(None, unit.current, self.line, self.ref, self.recovered)
        prefix = f"{self.ref}.{ref}" if self.ref and ref else ref
        try:
            for index, record in enumerate(records):
                unit.current = source = self
                if ref:
                    self.ref = f"{prefix}[{index}]"
                if type(record) is not dict:
                    source, record = self._stand_at(record)
                verdicts, events, blanks = unit.verdicts, source.events, drift.blanks
                try:
                    handle: Any = handler
                    if table is not None:
                        kind = record[by] if isinstance(by, str) else by(record)
                        handle = table.get(kind) or source.unknown(kind) or IGNORE
                    yield from handle(*state, record) or ()
                except Exception as error:
                    source.damaged(explain(error))
                    continue
                if drift.blanks != blanks:
                    drift.blanks = blanks  # so that the record around this one is not searched too
                    drift.came_out_empty(source.ledger, record)
                if source.events != events:
                    source.ledger.used += 1
                    if not drift.kinds >= WHOLE:
                        drift.records.append((source.ledger, record))
                elif unit.verdicts == verdicts:
                    source.ignore()
        finally:
            unit.current = before.source
            self.line, self.ref, self.recovered = before[2:]

    def _stand_at(self, record: Any) -> Tuple["Source", Any]:
        if isinstance(record, Held):
            source = self.unit.current = record.source
            source.line, source.ref, source.recovered = record[2:]
            return source, record.record
        if isinstance(record, Row):
            self.ref, self.recovered = record.ref, "deleted" if record.deleted else ""
        return self, record

    def focus(self) -> None:
        """Make this the file that new events name as their source. `each` does so by itself."""
        self.unit.current = self

    def tally(self) -> Tally:
        """A new count of texts, kept on disk until the unit ends, for telling repeats in a store of any size."""
        tally = Tally(self.unit.work_dir, self.pulse)
        self.unit.to_close.append(tally)
        return tally

    def hold(self, record: Any) -> Held:
        """Keep the current record, with its place, for a later `each`, which will account for it."""
        self.unit.verdicts += 1
        if isinstance(record, Row):
            return Held(record, self, 0, record.ref, "deleted" if record.deleted else "")
        return Held(record, self, self.line, self.ref, self.recovered)

    def keeps_transcripts_for(self, days: Any) -> None:
        """Report a setting that overrides the parser's `retention_days`."""
        if type(days) in (int, float) and 0 <= days < 10**6:
            self.unit.retention_days = int(days)


class Files(List[Source]):
    """The files of a group, in order of their paths."""

    def matching(self, patterns: Union[str, Sequence[str]]) -> "Files":
        return Files(source for source in self if matches(patterns, source.relative))

    def first(self, patterns: Union[str, Sequence[str]]) -> Optional[Source]:
        return next(iter(self.matching(patterns)), None)

    def each(self, handler: Handler, *state: Any) -> Events:
        """Yield the events of `handler(*state, source)` for each file. One that fails costs nothing else."""
        for source in self:
            unit, before = source.unit, source.unit.current
            unit.current = source
            records, verdicts = source.ledger.records, unit.verdicts
            try:
                yield from handler(*state, source) or ()
            except Exception as error:
                source.fail(error)
            unit.current = before
            # A file that was not gone through record by record is one record itself.
            if source.ledger.records == records and not source.ledger.failed and source.size:
                if source.events:
                    source.used()
                elif unit.verdicts == verdicts:
                    source.ignore()
