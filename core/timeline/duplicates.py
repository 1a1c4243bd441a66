"""Dropping the copies of an event: those that share its key, and twins in a lesser store that share only its text."""

import bisect
import itertools
from typing import Dict, Iterable, Iterator, List, Set, Tuple

from ..formats import times
from . import entries
from .entries import HEAD, HEAD_RANK, KEY, KIND, ORDER, SESSION, TIME, TWIN, WHOSE, rank_by_store

# How far apart two stores may date one prompt when no session id ties them. A prompt can wait in a queue.
_TWIN_MILLISECONDS = 10 * 60_000
_SAME_MOMENT_MILLISECONDS = 1000
_SAVED_MILLISECONDS = 2000
_NEIGHBOURS = 8
_WHEN = slice(HEAD + TIME.start, HEAD + ORDER.stop)
_INPUT = slice(ORDER.start, ORDER.start + 4)
_TYPED = (entries.KINDS["user"].encode(), entries.KINDS["system"].encode())  # their twin is their text
_DATED_HISTORY = entries.UNSURE_SESSION | entries.EXACT_TIME
_NO_KEY, _CARVED_MARK = entries.NO_KEY.encode(), entries.CARVED_MARK.encode()


def without_key_copies(lines: Iterable[bytes]) -> Iterator[bytes]:
    """From sorted entries, the tails of those to keep: per key and owner the best rank; per text the earliest."""
    held = b""
    for entry in lines:
        if entry[KEY] != held[KEY] or entry[KEY] == _NO_KEY:
            pass
        elif entry[WHOSE] != held[WHOSE]:
            if entry[WHOSE].startswith(_CARVED_MARK):
                continue  # raw bytes have no sure owner or agent, so a live copy under any owner replaces them
        elif entry[HEAD_RANK] != held[HEAD_RANK]:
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
    return tail[TWIN] + rank_by_store(tail) + tail


def without_twins(lines: Iterable[bytes]) -> Iterator[bytes]:
    """From sorted `by_twin` lines, the tails to keep. A better row cancels at most one per lesser store."""
    for _, group in itertools.groupby(lines, lambda line: line[:16]):
        better: List[bytes] = []
        for rank, same in itertools.groupby(group, lambda line: line[16:18]):
            tails = _once_across_inputs([line[18:] for line in same])
            kept = _unmatched(tails, better) if better and not rank.startswith(b"0") else tails
            better += kept
            if len(kept) < len(tails):
                yield from _dropped_witnesses(tails, set(kept))
        yield from better


def _dropped_witnesses(tails: List[bytes], kept: Set[bytes]) -> Iterator[bytes]:
    witnesses = (tail for tail in tails if tail not in kept and entries.flags_of(tail) & entries.WITNESS)
    return map(entries.as_dropped_copy, witnesses)


def _once_across_inputs(tails: List[bytes]) -> List[bytes]:
    """A history's lines move up as its oldest are dropped, so across collections only the time matches them."""
    if len(tails) == 1:
        return tails
    kept: List[bytes] = []
    moments: Dict[bytes, Dict[bytes, List[bytes]]] = {}
    for tail in tails:
        if tail[KIND] in _TYPED and entries.flags_of(tail) & _DATED_HISTORY == _DATED_HISTORY:
            moments.setdefault(tail[SESSION] + tail[TIME], {}).setdefault(tail[_INPUT], []).append(tail)
        else:
            kept.append(tail)
    return sorted(kept + [tail for by_input in moments.values() for tail in max(by_input.values(), key=len)])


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
            if (same_session or _may_be_copy(tail, better[index], gap))
            and (gap <= _SAVED_MILLISECONDS or not _is_saved(tail))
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
        if _is_saved(tail) or (not same_session and not _lacks_session_and_time(tail)):
            continue
        pool = pools.get(tail[SESSION] if same_session else b"", [])
        while pool and number in left:
            index = pool.pop()[1]
            if index not in taken:
                del left[number]
                taken.add(index)


def _may_be_copy(tail: bytes, better: bytes, gap: int) -> bool:
    """Whether rows of two sessions are one event. If both are sure of their session, only the same time shows it."""
    flags = entries.flags_of(tail)
    is_timed = flags & entries.flags_of(better) & entries.EXACT_TIME
    if flags & entries.UNSURE_SESSION:
        return not is_timed or gap <= _TWIN_MILLISECONDS
    return bool(is_timed) and gap <= _SAME_MOMENT_MILLISECONDS


def _is_saved(tail: bytes) -> bool:
    """An earlier run has paired its rows off already, and what it left must not be paired with the same rows again."""
    return bool(entries.flags_of(tail) & entries.HAS_SEQUENCE)


def _lacks_session_and_time(tail: bytes) -> bool:
    return entries.flags_of(tail) & (entries.UNSURE_SESSION | entries.EXACT_TIME) == entries.UNSURE_SESSION


def _milliseconds(tail: bytes) -> int:
    stamp = times.parse(tail[TIME].decode())
    return stamp.milliseconds if stamp else 0
