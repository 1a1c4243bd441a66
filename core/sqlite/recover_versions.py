"""Recovery's comparison of two rows without a key: are they different rows, or versions of one?"""

import re
from typing import Any, Iterator, List, Sequence, Tuple

_FIXED_NAME = re.compile(r"(?:_id|Id|ID|_key|uuid)$|[Cc]reat")  # of a column that updates leave alone
_LARGE = 1 << 24  # a number above this is a time or an id, not a count or a flag
_LONG = 8
_OPENING = 24
_CLOSERS = "\"'}] \n"
ALL, BUT_ONE, VALUE, OPENING = range(4)
Mark = Tuple[int, int, int]  # its kind, its column and a hash


def is_time(value: Any) -> bool:
    if isinstance(value, str):
        return 19 <= len(value) <= 35 and value[4] == value[7] == "-" and value[13] == ":"
    return isinstance(value, (int, float)) and value > _LARGE


def times(values: Sequence[Any]) -> Tuple[Tuple[int, Any], ...]:
    """A row's times, the latest first, in a form that any two rows can compare."""
    return tuple(sorted(((isinstance(value, str), value) for value in values if is_time(value)), reverse=True))


def size(values: Sequence[Any]) -> int:
    return sum(len(value) if isinstance(value, (str, bytes)) else 1 for value in values if value is not None)


def grew(old: Any, new: Any) -> bool:
    """Whether a value is what a streamed one was earlier: nothing yet, or its start."""
    if isinstance(old, str) and isinstance(new, str):
        return new.startswith(old.rstrip(_CLOSERS))
    return (
        old is None or bool(old == new) or (isinstance(old, bytes) and isinstance(new, bytes) and new.startswith(old))
    )


def conflicts(first: Sequence[Any], second: Sequence[Any]) -> List[bool]:
    return [not grew(one, other) and not grew(other, one) for one, other in zip(first, second)]


def share_a_time(first: Sequence[Any], second: Sequence[Any]) -> bool:
    return any(is_time(one) and one == other for one, other in zip(first, second))


def unrelated(names: Sequence[str], first: Sequence[Any], second: Sequence[Any]) -> bool:
    """Whether two rows differ in a way that no update explains: in an id or a time of creation, and more."""
    differing = [name for name, differs in zip(names, conflicts(first, second)) if differs]
    return len(differing) > 1 and any(map(_FIXED_NAME.search, differing)) and not share_a_time(first, second)


def one_row(first: Sequence[Any], second: Sequence[Any]) -> bool:
    """Whether two rows made at the same time differ only as updates would make them: in growth, counts and flags."""
    texts = [
        (one, other) for one, other in zip(first, second) if not isinstance(one, (int, float)) and not is_time(one)
    ]
    return share_a_time(first, second) and (
        all(grew(one, other) for one, other in texts) or all(grew(other, one) for one, other in texts)
    )


def marks(values: Sequence[Any]) -> Iterator[Mark]:
    """What a row is likely to have in common with its other versions. The hashes hold within one process."""
    hashes = [hash((value,)) if value is not None else 1 for value in values]
    yield ALL, 0, hash(tuple(hashes))
    for place, value in enumerate(values):
        yield BUT_ONE, place, hash((*hashes[:place], *hashes[place + 1 :]))
        length = len(value) if isinstance(value, (str, bytes)) else 0
        if length >= _LONG or is_time(value):
            yield VALUE, place, hashes[place]
        if length >= _OPENING:
            yield OPENING, place, hash(value[:_OPENING])
