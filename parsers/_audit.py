"""What a transcript's own numbers and dates say of whether it was edited. See docs/integrity.md.

An audit watches the records go by, and gives its rows when the file has been read.
"""

from typing import Any, Callable, Dict, Iterable, Iterator, List, NamedTuple, Optional, Set

from ._content import dig
from ._contract import Events, Session, Source
from ._time import parse

Record = Dict[str, Any]
_WELL_BEFORE_MS = 10 * 60_000
_SOON_AFTER_MS = 60 * 60_000
_LONGEST_EXCURSION = 4  # records; a clock that is set back stays so for longer
_MOST_SIGNS = 100

_CODEX_CALLS = ("function_call", "custom_tool_call", "local_shell_call")
_CODEX_OPENERS = ("task_started", "turn_started", "thread_settings_applied", "turn_aborted", "token_count")


class _Sign(NamedTuple):
    target: str
    text: str
    line: int
    record: Record


def _milliseconds(stamp: Any) -> int:
    parsed = parse(stamp)
    return parsed.milliseconds if parsed else 0


class _Audit:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._signs: List[_Sign] = []
        self._latest = ""  # the time of the last record that was in order
        self._early: Optional[_Sign] = None
        self._early_records = 0

    def _note(self, sign: _Sign) -> None:
        if len(self._signs) < _MOST_SIGNS:
            self._signs.append(sign)

    def _went_back(self, record: Record, stamp: str, floor: str) -> None:
        """A record dated before the one that it follows. `floor` is the earliest that it could rightly be dated."""
        self._early_records += 1
        if not self._early and 0 < _milliseconds(stamp) < _milliseconds(floor) - _WELL_BEFORE_MS:
            text = f"This record is dated {stamp}, but the one that it follows is dated {self._latest}, "
            text += "and those after it carry on from there."
            self._early = _Sign("backdated", text, self._source.line, record)
        if self._early_records > _LONGEST_EXCURSION:
            self._forget_dates(stamp)

    def _came_back(self, stamp: str) -> None:
        if self._early and _milliseconds(stamp) - _milliseconds(self._latest) < _SOON_AFTER_MS:
            self._note(self._early)
        self._forget_dates(stamp)

    def _forget_dates(self, stamp: str) -> None:
        self._latest, self._early, self._early_records = stamp, None, 0

    def _events(self, session_of: Callable[[Record], Session]) -> Events:
        for sign in self._signs:
            self._source.line = sign.line
            yield session_of(sign.record).contradiction(sign.target, sign.text, sign.record.get("timestamp"))


class ChainAudit(_Audit):
    """For Claude Code's records, each of which names its parent."""

    def __init__(self, source: Source) -> None:
        super().__init__(source)
        self._is_closed = False

    def watching(self, records: Iterable[Record]) -> Iterator[Record]:
        previous, prompted, record = None, "", {}
        for record in records:
            uuid, stamp = record.get("uuid"), record.get("timestamp")
            if uuid and type(stamp) is str:
                if record.get("parentUuid") != previous:  # a rewind, a compaction, a parallel call or a subagent
                    self._forget_dates(stamp)
                    prompted = prompted if record.get("parentUuid") else ""
                elif stamp < self._latest:
                    # A queued message or a parallel call's result is written late, but is not older than its turn.
                    self._went_back(record, stamp, min(prompted, self._latest) if _is_spoken(record) else "")
                elif self._early_records:
                    self._came_back(stamp)
                else:
                    self._latest = stamp
                if record.get("type") == "user" and not self._early_records and _is_prompt(record):
                    prompted = stamp
                previous = uuid
            yield record
        self._is_closed = "uuid" not in record and record.get("type") != "file-history-snapshot"

    def signs(self, sessions: Iterable[Session], session_of: Callable[[Record], Session]) -> Events:
        for session in sessions:
            session.checked("chain", "dates")
            session.was_read_whole(is_closed=self._is_closed)
        return self._events(session_of)


def _is_spoken(record: Record) -> bool:
    if record.get("type") == "assistant":
        return bool(dig(record, "message", "model") != "<synthetic>")
    return record.get("type") == "user" and ("toolUseResult" in record or _is_prompt(record))


def _is_prompt(record: Record) -> bool:
    if "toolUseResult" in record or record.get("isMeta") or record.get("isCompactSummary"):
        return False
    content = dig(record, "message", "content")
    text = content if isinstance(content, str) else dig(content, 0, "text")
    return isinstance(text, str) and not text.lstrip().startswith(("<", "[", "/", "This session is being continued"))


class RolloutAudit(_Audit):
    """For Codex's lines, which newer releases number."""

    def __init__(self, source: Source) -> None:
        super().__init__(source)
        self._next: Optional[int] = None
        self._skipped: List[_Sign] = []
        self._numbers: Set[int] = set()  # of the lines that came out of order
        self._has_two_writers = False
        self._is_part = False
        self._own_from: Any = None  # a subagent is given only some of its parent's lines

    def watching(self, records: Iterable[Record]) -> Iterator[Record]:
        previous: Record = {}
        for record in records:
            number, stamp = record.get("ordinal"), record.get("timestamp")
            if record.get("type") == "session_meta":
                self._is_part = self._is_part or bool(previous or dig(record, "payload", "history_base"))
                self._own_from = self._own_from or dig(record, "payload", "subagent_history_start_ordinal")
            if number == self._next and number is not None:
                self._next = number + 1
            elif number is not None or self._next is not None:
                self._out_of_step(previous, record)
            if type(stamp) is not str or record.get("type") == "session_meta":  # an import is older than its header
                pass
            elif stamp < self._latest:
                self._went_back(record, stamp, self._latest if _is_act(record) else "")
            elif self._early_records:
                self._came_back(stamp)
            else:
                self._latest = stamp
            previous = record
            yield record

    def _out_of_step(self, previous: Record, record: Record) -> None:
        number, expected, line = record.get("ordinal"), self._next, self._source.line
        is_inherited = type(number) is type(self._own_from) is int and number <= self._own_from
        if expected is None or is_inherited or previous.get("type") == "session_meta":
            pass  # a fork carries on from its parent's number
        elif type(number) is int and number > expected:
            if not self._has_two_writers and "ordinal" in previous:
                lost = f"{expected} to {number - 1}" if number > expected + 1 else str(expected)
                text = (
                    f"The lines are numbered, and this one, {number}, follows {expected - 1}. Not in the file: {lost}."
                )
                self._skipped.append(_Sign("number_gap", text, line, {**record, "lost": expected}))
                del self._skipped[_MOST_SIGNS:]
        elif _may_open_a_turn(previous, record):
            # A resume may count from too low a number, or not at all, and two terminals may share a thread.
            self._has_two_writers = True
        elif not self._has_two_writers and "ordinal" in previous:
            what = f"has the number {number}" if type(number) is int else "has no number"
            text = f"The lines are numbered, and this one {what} in mid-turn, where {expected} was due."
            self._note(_Sign("number_repeated", text, line, record))
        if type(number) is int:
            self._numbers.add(number)
            self._next = number + 1

    def signs(self, thread: Session) -> Events:
        """A damaged line leaves a gap too, and a line that comes late fills one."""
        if self._next is not None and not self._source.has_damage:
            thread.checked("numbering")
            for gap in self._skipped:
                if gap.record["lost"] not in self._numbers:
                    self._note(gap)
        if self._latest:
            thread.checked("dates")
        if not self._is_part:
            thread.was_read_whole()
        return self._events(lambda _: thread)


def _may_open_a_turn(previous: Record, record: Record) -> bool:
    if dig(record, "payload", "type") in _CODEX_OPENERS or dig(record, "payload", "role") == "user":
        return True
    return not (_is_act(record) or _is_act(previous))


def _is_act(record: Record) -> bool:
    """A call, its output, or the words of a person or the model."""
    payload = record.get("payload")
    if record.get("type") != "response_item" or not isinstance(payload, dict):
        return False
    if payload.get("type") != "message":
        return str(payload.get("type")).replace("_output", "") in _CODEX_CALLS
    is_injected = str(dig(payload, "content", 0, "text")).lstrip().startswith(("<", "#"))
    return payload.get("role") == "assistant" or (payload.get("role") == "user" and not is_injected)
