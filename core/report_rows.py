"""Which rows report.html carries, and how much of their text."""

import collections
import json
import operator
import re
from array import array
from typing import AbstractSet, BinaryIO, Counter, Dict, Iterable, NamedTuple, Pattern, Set, Tuple

from . import commands_network, outputs, report_blocks
from .exports_rows import Row

NEWEST_ROWS = 200000
NOTABLE_ROWS = 50000  # of the older ones
FINDING_SESSION_ROWS = 50000  # of the older ones
TEXT_BUDGET = 32 * 10**6  # characters, shared among the newest rows
CITED_TEXT_BUDGET = 8 * 10**6
_ROOMS = (100000, 50000, 20000, 10000, 5000, 2000, 1000, 500, 250)
_BYTES_BESIDE_TEXT = 600  # about what the other fields of a line take
_NOTABLE_ACTIONS = frozenset(("permission", "mcp_server", "hook", "schedule", "session"))
# Inside a JSON string a quote is escaped, so these match only the fields themselves.
_EVENT_ID, _SESSION_ID = (
    re.compile(b'"%s": ?("[^"\\\\]*(?:\\\\.[^"\\\\]*)*")' % name) for name in (b"event_id", b"session_id")
)

Session = Tuple[str, ...]
session_of = operator.itemgetter("host", "user", "agent", "session_id")


class Plan(NamedTuple):
    rows: int  # in the timeline
    older: int  # how many come before the newest
    room: int  # characters of text on a row
    notable: AbstractSet[int]  # the lines of the older rows that are packed
    is_notable_cut: bool


def pack(timeline: str, out_path: str) -> Plan:
    """Write the newest rows. Of the older ones, write those that matter most and a tally of all."""
    with open(timeline, "rb", buffering=1 << 20) as lines, outputs.create_private(out_path) as out:
        lengths = array("q", map(len, lines))
        older, room = max(0, len(lengths) - NEWEST_ROWS), _room(lengths[-NEWEST_ROWS:])
        lines.seek(0)
        writer, sieve = report_blocks.RowWriter(out), _Sieve()
        for number, line in enumerate(lines, 1):
            row = json.loads(line.decode("utf-8"))
            if number > older or sieve.keeps(number, row):
                writer.add(number, row, room)
        writer.flush()
        out.write(report_blocks.element("tally", [[*key, count] for key, count in sieve.tally.items()]))
    return Plan(len(lengths), older, room, sieve.kept, sieve.is_cut)


def _room(lengths: Iterable[int]) -> int:
    """The most text per row that keeps all these lines within the budget."""
    texts = collections.Counter(max(0, length - _BYTES_BESIDE_TEXT) // 50 * 50 for length in lengths)
    fits = (room for room in _ROOMS if sum(min(size, room) * count for size, count in texts.items()) <= TEXT_BUDGET)
    return next(fits, _ROOMS[-1])


class _Awaited:
    """The calls that are carried, whose results must be too: the outcome is on the result."""

    def __init__(self) -> None:
        self.calls: Dict[str, Set[Tuple[str, ...]]] = {}  # by session id

    def add(self, row: Row) -> None:
        if row["turn_type"] == "tool_use":
            self.calls.setdefault(row["session_id"], set()).add((*session_of(row), row["tool_use_id"]))

    def is_answer(self, row: Row) -> bool:
        calls = self.calls.get(row["session_id"])
        key = (*session_of(row), row["tool_use_id"])
        if not calls or row["turn_type"] != "tool_result" or key not in calls:
            return False
        calls.remove(key)
        if not calls:
            del self.calls[row["session_id"]]
        return True


class _Sieve:
    """Counts the older rows, and keeps settings, traces of deletion, recovered rows and calls to other hosts."""

    def __init__(self) -> None:
        self.tally: Counter[Tuple[str, ...]] = collections.Counter()
        self.kept: Set[int] = set()
        self.is_cut = False
        self._awaited = _Awaited()

    def keeps(self, number: int, row: Row) -> bool:
        self.tally[(*session_of(row)[:3], row["timestamp_utc"][:10], row["time_basis"], row["recovered"])] += 1
        if not self._awaited.is_answer(row):
            if not _is_notable(row):
                return False
            if len(self.kept) >= NOTABLE_ROWS:
                self.is_cut = True
                return False
            self._awaited.add(row)
        self.kept.add(number)
        return True


def _is_notable(row: Row) -> bool:
    if row["recovered"]:
        return True
    if row["turn_type"] == "system":
        return row["action"] in _NOTABLE_ACTIONS or not row["session_id"]
    return row["turn_type"] == "tool_use" and bool(commands_network.hosts(row))


def whole_sessions(findings: Iterable[Row], sessions: Iterable[Row]) -> Set[Session]:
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


def pack_cited(
    timeline: str, out: BinaryIO, plan: Plan, cited: AbstractSet[str], sessions: AbstractSet[Session]
) -> int:
    """Write the cited rows and their results with more text, and the older rows of `sessions`.

    In the page a row replaces an earlier copy of itself. Returns how many rows the page then holds.
    """
    writer, awaited, room = report_blocks.RowWriter(out), _Awaited(), cited_room(plan, cited)
    session_ids, added = {session[-1] for session in sessions}, 0
    with open(timeline, "rb", buffering=1 << 20) as lines:
        for number, line in enumerate(lines if cited else (), 1):
            # Decoding every line again would cost several times as much as peeking at two fields.
            is_cited = _peek(_EVENT_ID, line) in cited
            is_missing = number <= plan.older and number not in plan.notable
            session_id = _peek(_SESSION_ID, line) if awaited.calls or (is_missing and sessions) else None
            if not (is_cited or session_id in awaited.calls or (is_missing and session_id in session_ids)):
                continue
            row = json.loads(line.decode("utf-8"))
            if awaited.is_answer(row) or is_cited:
                awaited.add(row)
                writer.add(number, row, room)
            elif is_missing and session_of(row) in sessions:
                writer.add(number, row, plan.room)
            else:
                continue
            added += is_missing
    writer.flush()
    return plan.rows - plan.older + len(plan.notable) + added


def _peek(field: Pattern[bytes], line: bytes) -> str:
    found = field.search(line)
    token = found.group(1).decode("utf-8") if found else ""
    return str(json.loads(token)) if "\\" in token else token[1:-1]
