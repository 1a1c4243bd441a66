"""Dropping the copies of an event: those that share its key, and twins in a lesser store that share only its text."""

import bisect
import itertools
from typing import Dict, Iterable, Iterator, List, Set, Tuple

from ..formats import times
from . import spool as layout
from .spool import COPY_TIER, HEAD, KEY, ORDER, SCOPE, SESSION, TIER, TIME, TWIN

# How far apart two stores may date one prompt when no session id ties them. A prompt can wait in a queue.
_TWIN_MILLISECONDS = 10 * 60_000
_SAME_MOMENT_MILLISECONDS = 1000
_NEIGHBOURS = 8
_WHEN = slice(HEAD + TIME.start, HEAD + ORDER.stop)
_NO_HEAD = layout.NO_HEAD.encode()
_CARVED_SCOPE = ord("~")


def without_key_copies(entries: Iterable[bytes]) -> Iterator[bytes]:
    """From sorted entries, the tails of those to keep: per key and scope the best tier, and per text the earliest."""
    held = b""
    for entry in entries:
        if entry[KEY] != held[KEY] or entry.startswith(_NO_HEAD):
            pass
        elif entry[SCOPE] != held[SCOPE]:
            if entry[SCOPE.start] == _CARVED_SCOPE:
                continue  # raw bytes have no sure owner or agent, so a copy anywhere is the live one
        elif entry[COPY_TIER] != held[COPY_TIER]:
            continue
        elif entry[:HEAD] == held[:HEAD]:
            held = entry if entry[_WHEN] < held[_WHEN] else held
            continue
        if held:
            yield held[HEAD:]
        held = entry
    if held:
        yield held[HEAD:]


def by_twin(tail: bytes) -> bytes:
    """The line to sort for `without_twins`."""
    return tail[TWIN] + standing(tail) + tail


def without_twins(lines: Iterable[bytes]) -> Iterator[bytes]:
    """From sorted `by_twin` lines, the tails to keep. A better row cancels at most one per lesser store."""
    for _, group in itertools.groupby(lines, lambda line: line[:16]):
        better: List[bytes] = []
        for rank, same in itertools.groupby(group, lambda line: line[16:18]):
            tails = [line[18:] for line in same]
            kept = _unmatched(tails, better) if better and not rank.startswith(b"0") else tails
            better += kept
        yield from better


def standing(tail: bytes) -> bytes:
    """The store's rank, then how the row was found: a deleted row of the transcript still outranks a history."""
    return tail[TIER][::-1]


def _unmatched(tails: List[bytes], better: List[bytes]) -> List[bytes]:
    """Pair off the closest in time first: within a session, then across sessions where the times allow."""
    left, taken = dict(enumerate(tails)), set()
    for same_session in (True, False):
        pools: Dict[bytes, List[Tuple[int, int]]] = {}
        for index, tail in enumerate(better):
            if index not in taken:
                pools.setdefault(tail[SESSION] if same_session else b"", []).append((_milliseconds(tail), index))
        for pool in pools.values():
            pool.sort()
        pairs = sorted(
            (gap, number, index)
            for number, tail in left.items()
            for gap, index in _nearest(pools.get(tail[SESSION] if same_session else b"", []), tail)
            if same_session or _may_be_copy(tail, better[index], gap)
        )
        for _, number, index in pairs:
            if number in left and index not in taken:
                del left[number]
                taken.add(index)
        _pair_the_rest(left, taken, pools, same_session)
    return list(left.values())


def _nearest(pool: List[Tuple[int, int]], tail: bytes) -> Iterator[Tuple[int, int]]:
    moment = _milliseconds(tail)
    middle = bisect.bisect_left(pool, (moment, -1))
    return ((abs(other - moment), index) for other, index in pool[max(0, middle - _NEIGHBOURS) : middle + _NEIGHBOURS])


def _pair_the_rest(
    left: Dict[int, bytes], taken: Set[int], pools: Dict[bytes, List[Tuple[int, int]]], same_session: bool
) -> None:
    """Rows with no time of their own all crowd round one moment, so most have no near partner. Any will do."""
    for number, tail in list(left.items()):
        pool = pools.get(tail[SESSION] if same_session else b"", []) if same_session or _is_adrift(tail) else []
        while pool and number in left:
            index = pool.pop()[1]
            if index not in taken:
                del left[number]
                taken.add(index)


def _may_be_copy(tail: bytes, better: bytes, gap: int) -> bool:
    """Whether rows of two sessions can be one event. A transcript knows its session: only the time can say so."""
    flag = layout.flag_of(tail)
    is_timed = flag & layout.flag_of(better) & layout.EXACT_TIME
    if flag & layout.UNSURE_SESSION:
        return not is_timed or gap <= _TWIN_MILLISECONDS
    return bool(is_timed) and gap <= _SAME_MOMENT_MILLISECONDS


def _is_adrift(tail: bytes) -> bool:
    return layout.flag_of(tail) & (layout.UNSURE_SESSION | layout.EXACT_TIME) == layout.UNSURE_SESSION


def _milliseconds(tail: bytes) -> int:
    stamp = times.parse(tail[TIME].decode())
    return stamp.milliseconds if stamp else 0
