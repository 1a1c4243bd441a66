"""Turning one unit's events into rows in a spool. This is the hot path: it runs once for every event."""

from binascii import crc32
from hashlib import blake2b
from typing import Any, Callable, Dict, List, NamedTuple, Set, Tuple

from ..contract.content import text_of
from ..contract.declarations import Event, Session
from ..contract.edits import CONTENTS, Edit
from ..results import edits_file
from ..results.rowformat import Encoder, dump, inside_quotes
from ..results.spool import Spool
from . import entries
from .filters import Filters, Matcher
from .missing_transcripts import Trace

_EXACT = ("record", "local")  # the bases of a time that the record itself gives
_REMEMBERED = 50_000
_WITNESSES = {"": 0, "prompts": entries.LISTS_PROMPTS, "all": entries.COPIES_ALL}
_BATCH_SIZE = 1 << 18

Owner = Callable[[str], Tuple[str, str, str]]  # from a session's id to its host, user and guest


class Origin(NamedTuple):
    """What all the rows of a unit share."""

    owner: Owner
    agent: str
    order: str  # see entries.unit_order
    secondary: bool
    fallback: bool
    edits: int = 0  # how much of them the run keeps; see contract/edits.py
    witness: str = ""  # as the store declares it
    is_witnessed: bool = False  # whether any store of its parser is a witness


class _Shared(NamedTuple):
    """The parts of a row and of its entry that change only when the session's attributes do."""

    encoder: Encoder
    recovered: str
    context: entries.Context
    rank: str
    seed: int  # of the checksum in an event's id
    kinds: Set[str]  # of the rows that have been written with it
    fields: Dict[str, Any]


class RowWriter:
    def __init__(self, spool: Spool, origin: Origin, filters: Filters, pulse: Callable[[], None]) -> None:
        self.latest = ""  # the newest time that a record itself gives
        self.session_ids: Set[str] = set()
        self._spool = spool
        self._origin = origin
        self._window = filters if filters.since or filters.until else None
        self._matcher = filters.match and Matcher(filters.match)
        self._pulse = pulse
        self._shared: Dict[Tuple[str, ...], _Shared] = {}
        self._last: _Shared
        self._last_values: Any = None
        self._at_place: Dict[Tuple[Any, ...], int] = {}
        self._generation = 0
        self._batch: List[Tuple[Event, int, str, str]] = []
        self._batch_size = 0
        self._facts_written = 0

    def write(self, event: Event, number: int, stamp: str, basis: str) -> None:
        """Rows are made in batches: switching between the parser and this code for each costs a tenth more."""
        self._batch.append((event, number, stamp, basis))
        self._batch_size += len(event.text) + 1000
        if self._batch_size > _BATCH_SIZE:
            self.flush()

    def flush(self) -> None:
        batch, self._batch, self._batch_size = self._batch, [], 0
        for waiting in batch:
            self._write(*waiting)
        self._pulse()

    def _write(self, event: Event, number: int, stamp: str, basis: str) -> None:
        shared = self._last if event.context == self._last_values else self._shared_by(event)
        if basis in _EXACT and stamp > self.latest and event.turn_type != edits_file.NO_ROW:
            self.latest = stamp
        if event.turn_type == "trace":
            self._write_trace(event, shared, stamp, basis)
            return
        row = _own_fields(event, stamp, basis)
        text = inside_quotes(row["text"])
        identity = self._name_by_place(event, stamp if basis == "record" else "") if event.key is None else event.key
        key = blake2b(f"{event.turn_type}{identity!a}".encode(), digest_size=8).hexdigest()
        row["event_id"] = event_id = key + crc32(text, shared.seed).to_bytes(4, "big").hex()
        if event.turn_type == edits_file.NO_ROW:
            self._write_files(event, row, shared, number)
            return
        kind, flags = entries.kind_of(row), self._flags(event, row, shared)
        twin, needs_body = entries.NO_TWIN, entries.needs_body(kind, flags)
        if event.twin is not None:
            twin = entries.twin_of(shared.context, kind, text_of(event.twin))
            needs_body = needs_body or self._origin.is_witnessed  # so that no filter hides an edit
        body = self._spool.put(shared.encoder.body(row, text)) if needs_body else entries.NOWHERE
        if event.edits and self._origin.edits and flags & entries.KEPT:
            body += self._put_edits(event, row, shared)
        if kind not in shared.kinds:
            self._mark_present(event, shared, kind)
        order = self._origin.order + number.to_bytes(4, "big").hex()
        entry = entries.encode(event_id, shared.context, stamp, order, kind, flags, shared.rank, twin, body)
        self._spool.entries.write(entry)
        event.source.ledger.rows += 1

    def _write_files(self, event: Event, row: Dict[str, Any], shared: _Shared, number: int) -> None:
        if self._flags(event, row, shared) & entries.KEPT:
            order, place = self._origin.order + number.to_bytes(4, "big").hex(), self._put_edits(event, row, shared)
            self._spool.entries.write(entries.about_files(row, shared.context, order, shared.rank, place))

    def _put_edits(self, event: Event, row: Dict[str, Any], shared: _Shared) -> str:
        edits = event.edits if self._origin.edits == CONTENTS else map(_for_a_diff, event.edits)
        return self._spool.put(edits_file.encode({**shared.fields, **row}, map(Edit._asdict, edits)))

    def _flags(self, event: Event, row: Dict[str, Any], shared: _Shared) -> int:
        is_matched = not self._matcher or self._matcher.keeps(shared.context.session, row)
        flags = entries.KEPT if is_matched and (not self._window or self._window.in_window(row)) else 0
        if row["time_basis"] in _EXACT:
            flags |= entries.EXACT_TIME
        if event.fallback or self._origin.fallback:
            flags |= entries.FALLBACK
        if self._origin.secondary or shared.recovered == "secondary" or not event.context[0]:
            flags |= entries.UNSURE_SESSION
            if self._origin.witness and shared.recovered == "secondary" and event.is_witness:
                flags |= entries.WITNESS
        return flags

    def describe(self, session: Session) -> None:
        """Record what a session's rows do not say: its title, how it was started, and by whom."""
        names = ("title", "started", "channel", "sender", "parent", "project")
        facts: Dict[str, Any] = {name: _word(getattr(session, name)) for name in names}
        facts.update(session.integrity, agent_versions=list(session.agent_versions))
        session_id = _word(session.id)
        if session_id and any(facts.values()):
            key = entries.session_of(self._session_key(session_id))
            self._facts_written += 1
            order = f"{session.rank}{self._origin.order}{self._facts_written:07x}"  # the best store's facts win
            self._spool.entries.write(entries.about_session(entries.FACTS, key, order, self._spool.put(dump(facts))))

    def _session_key(self, session_id: str) -> Dict[str, Any]:
        host, user, guest = self._origin.owner(session_id)
        return {"host": host, "user": user, "agent": self._origin.agent, "session_id": session_id, "guest": guest}

    def _name_by_place(self, event: Event, stamp: str) -> Tuple[Any, ...]:
        """An event with no key is named by where it lies, so that the same file given twice yields it once."""
        place = (event.source.entry.same_as or event.source.path, event.line, event.ref)
        if len(self._at_place) >= _REMEMBERED:
            self._at_place.clear()
            self._generation += 1
        nth = self._at_place[place] = self._at_place.get(place, 0) + 1
        return (*place, nth, self._generation, _word(event.context[0]), stamp)

    def _shared_by(self, event: Event) -> _Shared:
        words = tuple(map(_word, event.context))
        if words not in self._shared:
            if len(self._shared) >= _REMEMBERED // 10:
                self._shared.clear()
            self._shared[words] = self._new_shared(*words)
        self._last_values, self._last = event.context, self._shared[words]
        return self._last

    def _new_shared(
        self, session_id: str, parent: str, project: str, branch: str, model: str, rank: str, path: str, recovered: str
    ) -> _Shared:
        if len(self.session_ids) < _REMEMBERED:
            self.session_ids.add(session_id)
        row = self._session_key(session_id)
        row.update(parent_session_id=parent, project_path=project, git_branch=branch, model=model, source_file=path)
        row.update(recovered=recovered or ("secondary" if self._origin.secondary else ""))
        context = entries.put_context(self._spool, row)
        seed = crc32(context.whose.encode())
        if recovered == "carved":
            context = context._replace(whose=entries.CARVED_MARK + context.whose[1:])
        return _Shared(Encoder(row), row["recovered"], context, entries.rank(recovered, int(rank)), seed, set(), row)

    def _mark_present(self, event: Event, shared: _Shared, kind: str) -> None:
        """Tell the merge, ahead of a session's rows, that this store has it: for traces and for fallback stores."""
        shared.kinds.add(kind)
        flags = 0 if shared.recovered else entries.IN_TRANSCRIPT
        if entries.TURN_TYPES[kind] != "system":
            flags |= entries.HAS_CONVERSATION
        if event.source.entry.sha256 and not shared.recovered:
            flags |= entries.IN_MANIFEST
        flags |= _WITNESSES[self._origin.witness]
        _, session, context = shared.context
        entry = entries.about_session(entries.PRESENCE, session, self._origin.order, context, flags, shared.rank)
        self._spool.entries.write(entry)

    def _write_trace(self, event: Event, shared: _Shared, stamp: str, basis: str) -> None:
        recovered = "" if shared.recovered == "secondary" else shared.recovered
        is_certain = event.outcome == "certain"
        trace = Trace(stamp, basis, event.text, is_certain, shared.context.place, event.line, event.ref, recovered)
        order, body = f"{self._origin.order}{event.line:08x}", self._spool.put(dump(trace._asdict()))
        entry = entries.about_session(entries.TRACE, shared.context.session, order, body, rank=shared.rank)
        self._spool.entries.write(entry)


def _for_a_diff(edit: Edit) -> Edit:
    is_unchanged = edit.operation in ("read", "attach", "run", "stored")
    return edit._replace(after=None, excerpt="") if is_unchanged else edit


def _own_fields(event: Event, stamp: str, basis: str) -> Dict[str, Any]:
    """What a row does not share with others, less its id and its sequence."""
    row: Dict[str, Any] = {
        "actor": event.actor,
        "turn_type": event.turn_type,
        "tool_name": event.tool_name,
        "tool_use_id": event.tool_use_id,
        "action": event.action,
        "target": event.target,
        "outcome": event.outcome,
        "approval": event.approval,
        "text": event.text,
    }
    for name, value in row.items():
        if type(value) is not str:  # a parser passed on a value of the evidence as it found it
            row[name] = text_of(value)
    row["timestamp_utc"], row["time_basis"] = stamp, basis
    row["source_line"], row["source_ref"] = event.line, str(event.ref)
    row["exit_code"] = event.exit_code if type(event.exit_code) is int else None
    return row


def _word(value: Any) -> str:
    """An id, name or path as a string. A value of another shape is not one."""
    return value if type(value) is str else str(value) if type(value) is int else ""
