"""Telling the messages that Hermes wrote again from those that happened again.

Compaction and branching insert copies of the messages that they keep, with new ids and often new times. Nothing marks
a copy, but all are written in one burst: beside a summary, or at the start of a session that continues another.
"""

import collections
from typing import Any, Counter, Iterable, Iterator, List, Set, Tuple

from ._content import dig, maybe_json, text_of
from ._contract import Row
from ._hermes_messages import split_summary
from ._settings import list_of

_BURST_SECONDS = 0.25
_BURST_ROWS = 20_000


def _fingerprint(row: Row) -> int:
    """A copy may have its output or arguments shortened, so calls and results go by their ids."""
    ids = [text_of(dig(call, "id")) for call in list_of(maybe_json(row.get("tool_calls")))]
    identity = text_of(row.get("tool_call_id")) or " ".join(ids).strip() or split_summary(row)[1].strip()
    return hash((text_of(row.get("role")), identity))


def _time(row: Row) -> Any:
    return row["timestamp"] if isinstance(row.get("timestamp"), (int, float)) else 0


def _bursts(rows: Iterable[Row]) -> Iterator[List[Row]]:
    """Runs of rows with no wait between them. One also ends where the compacted rows do."""
    burst: List[Row] = []
    latest = 0
    for row in rows:
        is_boundary = burst and burst[-1].get("compacted") and not row.get("compacted") and row.get("active")
        if burst and (_time(row) > latest + _BURST_SECONDS or is_boundary or len(burst) >= _BURST_ROWS):
            yield burst
            burst = []
        burst.append(row)
        latest = max(latest, _time(row))
    if burst:
        yield burst


def marked(rows: Iterable[Row], inherited: Iterable[Row]) -> Iterator[Tuple[Row, bool]]:
    """Each row of one session, and whether it is a copy. `inherited` are the rows of the session that it continues."""
    seen: Counter[int] = collections.Counter()
    dated: Set[Tuple[int, Any]] = set()
    for row in inherited:
        if not row.deleted:
            seen[_fingerprint(row)] += 1
            dated.add((_fingerprint(row), _time(row)))
    continues = bool(seen)
    for burst in _bursts(rows):
        may_replay = continues or any(split_summary(row)[0] for row in burst)
        continues = False
        copied: Counter[int] = collections.Counter()
        for row in burst:
            mark = _fingerprint(row)
            is_copy = (may_replay and copied[mark] < seen[mark]) or (mark, _time(row)) in dated
            if not row.deleted:  # so that a recovered row never displaces a live one
                (copied if is_copy else seen)[mark] += 1
                dated.add((mark, _time(row)))
            yield row, is_copy
