"""Turning one unit's events into rows in a spool. This is the hot path: it runs once for every event."""

from binascii import crc32
from hashlib import blake2b
from json.encoder import encode_basestring as quote
from typing import Any, Callable, Dict, List, NamedTuple, Set, Tuple

from ..contract.content import text_of
from ..contract.declarations import Event, Session
from ..results.rowformat import digest, dump, inside_quotes, to_utf8
from . import spool as layout
from .filters import Filters, Matcher
from .spool import BEFORE_ROWS, DIGITS, KINDS, NO_HEAD, NO_TWIN, NOWHERE, UNDATED, Spool

_LEVELS = {"": layout.LIVE, "secondary": layout.LIVE, "deleted": layout.DELETED, "carved": layout.CARVED}
_EXACT = ("record", "local")
_FLAGS = {  # by the basis of a row's time
    **dict.fromkeys(_EXACT, layout.KEPT | layout.EXACT_TIME),
    **dict.fromkeys(("assumed_utc", "session", "file", ""), layout.KEPT),
}
_TEXT_FIELDS = ("text", "actor", "tool_name", "tool_use_id", "action", "target", "outcome", "approval")
_REMEMBERED = 50_000
_BATCH_SIZE = 1 << 18

Owner = Callable[[str], Tuple[str, str]]  # from a session's id to its host and user


class Origin(NamedTuple):
    """What all the rows of a unit share."""

    owner: Owner
    agent: str
    order: str  # the first ten digits of ORDER: which input, which unit
    secondary: bool
    fallback: bool


class _Context(NamedTuple):
    """The pieces of a row and of its entry that change only when the session's attributes do."""

    who: str
    source_file: str
    recovered: str
    session: str
    scope: str
    seed: int
    tier: str
    place: str
    marked: Set[str]  # the kinds of row that have been seen with it


def facts_entry(session: str, order: str, place: str) -> bytes:
    return about_session(session, order, layout.FACTS, 0, "00", place)


def about_session(session: str, order: str, kind: str, flag: int, tier: str, place: str) -> bytes:
    return f"{NO_HEAD}{session}{BEFORE_ROWS}{order:0<18}{kind}{flag:x}{tier}{NO_TWIN}{NOWHERE}{place}\n".encode()


class RowWriter:
    def __init__(self, spool: Spool, origin: Origin, filters: Filters, pulse: Callable[[], None]) -> None:
        self.latest = ""  # the newest time that a record itself gives
        self.session_ids: Set[str] = set()
        self._spool = spool
        self._origin = origin
        self._filters = filters if filters.since or filters.until else None
        self._matcher = filters.match and Matcher(filters.match)
        self._is_filtered = bool(self._filters or self._matcher)
        self._shared_flags = layout.FALLBACK if origin.fallback else 0
        self._pulse = pulse
        self._order = origin.order
        self._contexts: Dict[Tuple[str, ...], _Context] = {}
        self._last: _Context
        self._last_values: Any = None
        self._at_place: Dict[Tuple[Any, ...], int] = {}
        self._generation = 0
        self._batch: List[Tuple[Event, int, str, str]] = []
        self._batch_size = 0
        self._facts_written = 0

    def write(self, event: Event, number: int, stamp: str, basis: str) -> None:
        """Rows are made in batches: keeping to one piece of code for a while suits the processor's caches."""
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
        context = self._last if event.context == self._last_values else self._context(event)
        if basis in _EXACT and stamp > self.latest:
            self.latest = stamp
        if event.turn_type == "trace":
            self._write_trace(event, context, stamp, basis)
            return
        try:
            fields, text = _fields(event), inside_quotes(event.text)
        except (TypeError, AttributeError):  # a parser passed on a value of the evidence that is not a string
            for name in _TEXT_FIELDS:
                setattr(event, name, text_of(getattr(event, name)))
            fields, text = _fields(event), inside_quotes(event.text)
        who, source_file, recovered, session, scope, seed, tier, context_place, marked = context
        identity = self._name_by_place(event, stamp if basis == "record" else "") if event.key is None else event.key
        key = blake2b(f"{event.turn_type}{identity!a}".encode(), digest_size=8).hexdigest()
        content = crc32(text, seed).to_bytes(4, "big").hex()
        kind = layout.PERMISSION if event.action == "permission" else KINDS[event.turn_type]
        flag = _FLAGS[basis] | (layout.FALLBACK if event.fallback else self._shared_flags)
        if self._is_filtered and not self._passes(event, session, stamp, basis):
            flag &= ~layout.KEPT
        twin = NO_TWIN
        if event.twin is not None:
            twin = digest(scope[1:], kind, " ".join(text_of(event.twin).split()))
            if self._origin.secondary or recovered == "secondary" or not event.context[0]:
                flag |= layout.UNSURE_SESSION
        place = NOWHERE
        if flag & layout.KEPT or kind == layout.PERMISSION:  # a session's modes are listed whatever the filters
            # A NUL marks the place of the text, since JSON holds none.
            around = to_utf8(
                f'{{"timestamp_utc":"{stamp}","time_basis":"{basis}","event_id":"{key}{content}",{who},{fields}\0'
                f'","source_file":{source_file},"source_line":{event.line},"source_ref":{quote(str(event.ref))},'
                f'"recovered":"{recovered}","sequence":'
            )
            place = self._spool.put(around.replace(b"\0", text, 1))
        if kind not in marked:
            self._mark_present(context, kind)
        self._spool.entries.write(
            f"{key}{scope}{tier}{content}{session}{stamp or UNDATED}{self._order}{number.to_bytes(4, 'big').hex()}"
            f"{kind}{DIGITS[flag]}{tier}{twin}{context_place}{place}\n".encode()
        )
        event.source.ledger.rows += 1

    def _passes(self, event: Event, session: str, stamp: str, basis: str) -> bool:
        matcher = self._matcher
        if matcher and not matcher.keeps(session, event.turn_type, event.tool_use_id, event.text, event.target):
            return False
        return not self._filters or self._filters.in_window(stamp, basis)

    def describe(self, session: Session) -> None:
        """Record what a session's rows do not say: its title, how it was started, and by whom."""
        names = ("title", "started", "channel", "sender", "parent", "project")
        facts = {name: _word(getattr(session, name)) for name in names}
        session_id = _word(session.id)
        if session_id and any(facts.values()):
            hashed = digest(*self._origin.owner(session_id), self._origin.agent, session_id)
            self._facts_written += 1
            order = f"{session.rank}{self._origin.order}{self._facts_written:07x}"  # the best store speaks first
            self._spool.entries.write(facts_entry(hashed, order, self._spool.put(dump(facts))))

    def _name_by_place(self, event: Event, stamp: str) -> Tuple[Any, ...]:
        """An event with no key is named by where it lies, so that the same file given twice yields it once."""
        place = (event.source.path, event.line, event.ref)
        if len(self._at_place) >= _REMEMBERED:
            self._at_place.clear()
            self._generation += 1
        nth = self._at_place[place] = self._at_place.get(place, 0) + 1
        return (*place, nth, self._generation, _word(event.context[0]), stamp)

    def _context(self, event: Event) -> _Context:
        words = tuple(map(_word, event.context))
        context = self._contexts.get(words)
        if context is None:
            if len(self._contexts) >= _REMEMBERED // 10:
                self._contexts.clear()
            context = self._contexts[words] = self._new_context(*words)
        self._last_values, self._last = event.context, context
        return context

    def _new_context(
        self, session_id: str, parent: str, project: str, branch: str, model: str, rank: str, path: str, recovered: str
    ) -> _Context:
        origin = self._origin
        host, user = origin.owner(session_id)
        who = {"host": host, "user": user, "agent": origin.agent, "session_id": session_id}
        who.update(parent_session_id=parent, project_path=project, git_branch=branch, model=model)
        scope = digest(host, user, origin.agent)[:12]
        if len(self.session_ids) < _REMEMBERED:
            self.session_ids.add(session_id)
        return _Context(
            who=",".join(f'"{name}":{quote(value)}' for name, value in who.items()),
            source_file=quote(path),
            recovered=recovered or ("secondary" if origin.secondary else ""),
            session=digest(host, user, origin.agent, session_id),
            scope="~" + scope[1:] if recovered == "carved" else scope,  # so that it sorts after live copies
            seed=crc32(scope.encode()),
            tier=_LEVELS[recovered] + str(min(int(rank), 9)),
            place=self._spool.put(dump({**who, "source_file": path})),
            marked=set(),
        )

    def _mark_present(self, context: _Context, kind: str) -> None:
        """Tell the merge, ahead of a session's rows, that this store has it: for traces and for fallback stores."""
        context.marked.add(kind)
        is_spoken = kind not in (KINDS["system"], layout.PERMISSION)
        flag = (not context.recovered) * layout.IN_TRANSCRIPT | is_spoken * layout.HAS_CONVERSATION
        self._spool.entries.write(about_session(context.session, "", layout.PRESENCE, flag, context.tier, NOWHERE))

    def _write_trace(self, event: Event, context: _Context, stamp: str, basis: str) -> None:
        trace = {"stamp": stamp, "basis": basis, "named_by": event.text, "certain": event.outcome == "certain"}
        trace.update(context=context.place, source_line=event.line, source_ref=event.ref)
        trace.update(recovered="" if context.recovered == "secondary" else context.recovered)
        place = self._spool.put(dump(trace))
        order = f"{self._origin.order}{event.line:08x}"
        self._spool.entries.write(about_session(context.session, order, layout.TRACE, 0, context.tier, place))


def _fields(event: Event) -> str:
    """A row from `actor` to the quote that opens `text`."""
    exit_code = event.exit_code if type(event.exit_code) is int else "null"
    return (
        f'"actor":{quote(event.actor)},"turn_type":"{event.turn_type}","tool_name":{quote(event.tool_name)},'
        f'"tool_use_id":{quote(event.tool_use_id)},"action":{quote(event.action)},'
        f'"target":{quote(event.target)},"outcome":{quote(event.outcome)},'
        f'"approval":{quote(event.approval)},"exit_code":{exit_code},"text":"'
    )


def _word(value: Any) -> str:
    """An id, name or path as a string. A value of another shape is not one."""
    return value if type(value) is str else str(value) if type(value) is int else ""
