"""Which rows report.html carries, and how much of their text."""

import collections
import heapq
import operator
from typing import AbstractSet, BinaryIO, Counter, Dict, Iterable, List, NamedTuple, Optional, Set, Tuple

from .. import outputs
from ..findings import annotations
from ..results import rowformat
from ..results.saved_rows import KEY_FIELDS, Row, SessionKey, session_of
from ..secrets.known import Known
from . import data_blocks
from .partition import Split

NEWEST_ROWS = 200000
NOTABLE_ROWS = 50000  # older rows that are kept because they are notable
FINDING_SESSION_ROWS = 50000  # older rows that are kept because their session has a finding
TEXT_BUDGET = 32 * 10**6  # characters, shared among the newest rows
CITED_TEXT_BUDGET = 8 * 10**6
_ROOMS = (100000, 50000, 20000, 10000, 5000, 2000, 1000, 500, 250)
_BYTES_BESIDE_TEXT = 600  # about what the other fields of a line take
_NOTABLE_ACTIONS = frozenset(("permission", "mcp_server", "hook", "schedule", "session"))
_SESSION_ID = KEY_FIELDS.index("session_id")
_owner = operator.itemgetter("host", "guest", "user", "agent")
_event_id_in, _session_id_in = rowformat.field_reader("event_id"), rowformat.field_reader("session_id")


class Plan(NamedTuple):
    rows: int  # in the timeline
    older: int  # how many come before the newest
    room: int  # characters of text on a row


class Packed(NamedTuple):
    """What `pack` made of one partition's rows."""

    path: str  # the newest ones, as the page carries them
    tally: Counter[Tuple[str, ...]]  # of the older ones
    notable: List[List[int]]  # the lines of each notable older row and of its result


class Notable(NamedTuple):
    lines: AbstractSet[int]
    is_cut: bool


def plan(split: Split) -> Plan:
    return Plan(split.rows, split.rows - len(split.last_lengths), room_within(split.last_lengths, TEXT_BUDGET))


def room_within(lengths: Iterable[int], budget: int) -> int:
    """The most text per row that keeps all these lines within the budget."""
    texts = collections.Counter(max(0, length - _BYTES_BESIDE_TEXT) // 50 * 50 for length in lengths)
    fits = (room for room in _ROOMS if sum(min(size, room) * count for size, count in texts.items()) <= budget)
    return next(fits, _ROOMS[-1])


class _OpenCalls:
    """Calls in the page whose result has not come yet. The page needs the result too, for the outcome."""

    def __init__(self) -> None:
        self.by_session: Dict[str, Dict[Tuple[str, ...], List[int]]] = {}

    def add(self, row: Row, lines: List[int]) -> None:
        if row["turn_type"] == "tool_use":
            self.by_session.setdefault(row["session_id"], {})[(*session_of(row), row["tool_use_id"])] = lines

    def answered_by(self, row: Row) -> Optional[List[int]]:
        """The lines that were given with the call, if this row is the result of one."""
        calls = self.by_session.get(row["session_id"])
        if not calls or row["turn_type"] != "tool_result":
            return None
        lines = calls.pop((*session_of(row), row["tool_use_id"]), None)
        if not calls:
            del self.by_session[row["session_id"]]
        return lines


def pack(rows: Iterable[Tuple[int, Row]], path: str, plan: Plan, known: Known) -> Packed:
    """Write the newest of some numbered rows. Count the older ones, and note those that matter most."""
    packed, open_calls = Packed(path, collections.Counter(), []), _OpenCalls()
    with outputs.create_private(path) as file:
        writer = data_blocks.BlockWriter(file, known)
        for number, row in rows:
            if number > plan.older:
                writer.add(number, row, plan.room)
                continue
            packed.tally[(*_owner(row), row["timestamp_utc"][:10], row["time_basis"], row["recovered"])] += 1
            call = open_calls.answered_by(row)
            if call:
                call.append(number)
            elif len(packed.notable) <= NOTABLE_ROWS and _is_notable(row):
                packed.notable.append([number])
                open_calls.add(row, packed.notable[-1])
        writer.flush()
    return packed


def notable_of(partitions: Iterable[Packed]) -> Notable:
    """The earliest notable rows of all partitions, as far as they fit."""
    kept: Set[int] = set()
    for lines in heapq.merge(*(part.notable for part in partitions)):
        if len(kept) >= NOTABLE_ROWS:
            return Notable(kept, True)
        kept.update(lines)
    return Notable(kept, False)


def _is_notable(row: Row) -> bool:
    """Settings, traces of deletion, recovered rows and calls to other hosts."""
    if row["recovered"]:
        return True
    if row["turn_type"] == "system":
        return row["action"] in _NOTABLE_ACTIONS or not row["session_id"]
    return row["turn_type"] == "tool_use" and bool(annotations.hosts(row))


def whole_sessions(findings: Iterable[Row], sessions: Iterable[Row]) -> Set[SessionKey]:
    """The sessions of these findings, in their order, as far as they fit."""
    sizes = dict.fromkeys(map(session_of, findings), 0)
    for session in sessions:
        if session_of(session) in sizes:
            sizes[session_of(session)] = sum(session["counts"].values())
    chosen, left = set(), FINDING_SESSION_ROWS
    for key, size in sizes.items():
        if 0 < size <= left:
            chosen.add(key)
            left -= size
    return chosen


def cited_room(plan: Plan, cited: AbstractSet[str]) -> int:
    return max(plan.room, min(_ROOMS[0], CITED_TEXT_BUDGET // max(1, 2 * len(cited))))


def pack_chosen(
    timeline: str,
    out: BinaryIO,
    plan: Plan,
    cited: AbstractSet[str],
    sessions: AbstractSet[SessionKey],
    notable: Notable,
    known: Known,
) -> int:
    """Write the cited rows and their results with more text, and the older rows that are notable or of `sessions`.

    In the page a row replaces an earlier copy of itself. Returns how many rows the page then holds.
    """
    writer, open_calls, room = data_blocks.BlockWriter(out, known), _OpenCalls(), cited_room(plan, cited)
    session_ids, unseen, added = {session[_SESSION_ID] for session in sessions}, set(cited), 0
    with open(timeline, "rb", buffering=1 << 20) as lines:
        for number, line in enumerate(lines, 1):
            is_older = number <= plan.older
            if not (is_older or unseen or open_calls.by_session):
                break
            # Decoding every line again would cost several times as much as peeking at two fields.
            is_cited = bool(unseen) and _event_id_in(line) in unseen
            session_id = _session_id_in(line) if open_calls.by_session or (is_older and sessions) else None
            may_stay = is_older and (number in notable.lines or session_id in session_ids)
            if not (is_cited or may_stay or session_id in open_calls.by_session):
                continue
            row = rowformat.load(line)
            unseen.discard(row["event_id"])
            if open_calls.answered_by(row) or is_cited:
                open_calls.add(row, [number])
                writer.add(number, row, room)
            elif may_stay and (number in notable.lines or session_of(row) in sessions):
                writer.add(number, row, plan.room)
            else:
                continue
            if is_older:
                added += 1
    writer.flush()
    return plan.rows - plan.older + added
