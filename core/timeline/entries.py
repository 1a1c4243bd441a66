"""The short lines that are sorted in place of rows: how each is written, and where its fields lie.

An entry has fixed-width ASCII fields, ordered so that sorting the bytes groups what each step of the merge needs.
"""

import itertools
from typing import Any, Dict, List, NamedTuple, Tuple

from ..results import integrity, rowformat
from ..results.rowformat import SESSION_FIELDS, digest, dump
from ..results.spool import PLACE_WIDTH, Spool, length_of


def _fields(**widths: int) -> List[slice]:
    ends = list(itertools.accumulate(widths.values()))
    return [slice(end - width, end) for end, width in zip(ends, widths.values())]


# An entry's head identifies the event, and is cut off once its copies are dropped. WHOSE is a host, user and agent.
KEY, WHOSE, HEAD_RANK, CONTENT = _fields(key=16, whose=12, rank=2, content=8)
HEAD = CONTENT.stop
# Its tail places the row. ORDER is the input's number, the unit's within the input, and the event's within the unit.
SESSION, TIME, ORDER, KIND, FLAGS, RANK, TWIN, CONTEXT, BODY = _fields(
    session=16, time=24, order=18, kind=1, flags=1, rank=2, twin=16, context=PLACE_WIDTH, body=PLACE_WIDTH
)
EDITS = slice(BODY.stop, -1)  # the place of the row's line in edits.jsonl; most entries end before it
# The last sort, by time, has lines of its own. After these fields come the bytes that end the row.
_TIME, _SESSION, _SEQUENCE, _BODY = _fields(time=24, session=16, sequence=8, body=PLACE_WIDTH)

# The kinds of entry: rows, by their turn type, then three that are about a session as a whole.
KINDS = dict(zip(rowformat.TURN_TYPES, "uatcrs"))
PERMISSION = "p"  # a system row, which sessions.jsonl also lists
SIGN = "i"  # a system row that says a check of integrity failed
GONE = "g"  # a system row that says the transcript is gone; only a saved timeline brings these
_LISTED_KINDS = (PERMISSION, SIGN)
TURN_TYPES = {
    **{kind: turn_type for turn_type, kind in KINDS.items()},
    **dict.fromkeys((*_LISTED_KINDS, GONE), "system"),
}
FACTS, PRESENCE, TRACE = "F", "P", "T"
FILES = "E"  # no row: only a line of edits.jsonl
# The bits of FLAGS: for a row, and for a PRESENCE entry.
KEPT, FALLBACK, EXACT_TIME, HAS_SEQUENCE, UNSURE_SESSION, WITNESS = 1, 2, 4, 8, 16, 32
DROPPED_COPY = WITNESS | HAS_SEQUENCE  # no row, but held against the one that it is a copy of. No witness is saved
IN_TRANSCRIPT, HAS_CONVERSATION, LISTS_PROMPTS, COPIES_ALL, IN_MANIFEST = 1, 2, 4, 8, 16
_NO_FLAGS = ord("0")
_FLAGS_AT: int = FLAGS.start
_FLAG_DIGITS = [chr(_NO_FLAGS + flags) for flags in range(64)]

MAX_INPUTS = 0xFFFF
UNDATED = "~" * 24  # sorts after every time
NO_KEY = "#" * 16
NO_TWIN = "-" * 16
NOWHERE = "0" * PLACE_WIDTH
CARVED_MARK = "~"  # starts the WHOSE of a carved row, so that it sorts after every live copy
_BEFORE_ROWS = "!" * 24  # sorts before every time
_HOW_FOUND = {"": "0", "secondary": "0", "deleted": "1", "carved": "2"}
# The fields that stay the same for many rows. sessions.jsonl is made from them without reading those rows.
CONTEXT_FIELDS = (*SESSION_FIELDS, "guest", "parent_session_id", "project_path", "git_branch", "model", "source_file")


class Context(NamedTuple):
    """What an entry holds of its row's CONTEXT_FIELDS."""

    whose: str
    session: str
    place: str


def put_context(spool: Spool, row: Dict[str, Any]) -> Context:
    whose = digest(row["host"], row["user"], row["agent"], *guest_part(row))[:12]
    return Context(whose, session_of(row), spool.put(dump({name: row[name] for name in CONTEXT_FIELDS})))


def session_of(record: Dict[str, Any]) -> str:
    return digest(*(record[name] for name in SESSION_FIELDS), *guest_part(record))


def guest_part(record: Dict[str, Any]) -> Tuple[str, ...]:
    """What a guest adds to a digest. The host itself adds nothing, so that its ids stay as they were released."""
    return (record["guest"],) if record["guest"] else ()


def kind_of(row: Dict[str, Any]) -> str:
    action = row["action"]
    if action == "session" and row["target"] in integrity.CHECK_OF_SIGN:
        return SIGN
    return PERMISSION if action == "permission" else KINDS[row["turn_type"]]


def twin_of(context: Context, kind: str, text: str) -> str:
    return digest(context.whose[1:], kind, " ".join(text.split()))


def needs_body(kind: str, flags: int) -> bool:
    """A session's permission modes and failed checks are listed whatever the filters."""
    return bool(flags & KEPT) or kind in _LISTED_KINDS


def rank(recovered: str, store_rank: int) -> str:
    """How a row was found, then its store's rank. Of the copies that share a key, the lowest is kept."""
    return _HOW_FOUND[recovered] + str(min(store_rank, 9))


def unit_order(input_number: int, unit_number: int) -> str:
    """The start of ORDER."""
    return f"{input_number:04x}{min(unit_number, 0xFFFFFF):06x}"


def encode(
    event_id: str, context: Context, time: str, order: str, kind: str, flags: int, rank: str, twin: str, body: str
) -> bytes:
    whose, session, context_place = context
    return (
        f"{event_id[:16]}{whose}{rank}{event_id[16:]}"
        f"{session}{time or UNDATED}{order}{kind}{_FLAG_DIGITS[flags]}{rank}{twin}{context_place}{body}\n"
    ).encode()


def about_session(
    kind: str, session: str, order: str = "", body: str = NOWHERE, flags: int = 0, rank: str = "00"
) -> bytes:
    """An entry that is no row. It has no copies, and comes before the session's rows."""
    context = Context("#" * 12, session, NOWHERE)
    return encode(NO_KEY + "#" * 8, context, _BEFORE_ROWS, order.ljust(18, "0"), kind, flags, rank, NO_TWIN, body)


def about_files(row: Dict[str, Any], context: Context, order: str, rank: str, edits: str) -> bytes:
    """The entry of a line of edits.jsonl that belongs to no row. Its copies are dropped as a row's are."""
    return encode(row["event_id"], context, row["timestamp_utc"], order, FILES, KEPT, rank, NO_TWIN, NOWHERE + edits)


def flags_of(tail: bytes) -> int:
    return tail[_FLAGS_AT] - _NO_FLAGS


def as_dropped_copy(tail: bytes) -> bytes:
    return tail[: FLAGS.start] + _FLAG_DIGITS[flags_of(tail) | DROPPED_COPY].encode() + tail[FLAGS.stop :]


def input_of(tail: bytes) -> int:
    """The number of the input. A saved timeline has it in the unit's place, so that its rows sort last."""
    number = int(tail[ORDER][:4], 16)
    return int(tail[ORDER][4:10], 16) if number == MAX_INPUTS else number


def number_of(tail: bytes) -> int:
    """The end of ORDER. With HAS_SEQUENCE, it is the row's sequence."""
    return int(tail[ORDER][-8:], 16)


def rank_by_store(tail: bytes) -> bytes:
    """The rank with the store's digit first, for twins and fallbacks: a deleted transcript row outranks a history's."""
    return tail[RANK][::-1]


def time_line(time: bytes, session: bytes, sequence: int, body: bytes) -> bytes:
    """A kept row's line in the last sort."""
    return b"%b%b%08x%b%b" % (time, session, sequence, body, rowformat.ending(sequence))


def edits_line(tail: bytes, number: int) -> bytes:
    """What is sorted for a line of edits.jsonl, the `number`th of its session. It ends with that line's place."""
    return b"%b%d%b%08x%b\n" % (tail[TIME], tail[KIND] == FILES.encode(), tail[SESSION], number, tail[EDITS])


def split_time_line(line: bytes) -> Tuple[bytes, bytes]:
    """The place of the row's body, and the bytes that end the row."""
    return line[_BODY], line[_BODY.stop :]


def time_of(line: bytes) -> str:
    return line[_TIME].decode()


def row_length(line: bytes) -> int:
    body, ending = split_time_line(line)
    return length_of(body) + len(ending)
