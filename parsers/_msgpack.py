"""MessagePack, in which LangGraph keeps its checkpoints."""

import struct
from typing import Any, NamedTuple, Tuple

from ._content import from_utf8

_CONSTANTS = {0xC0: None, 0xC2: False, 0xC3: True}
_NUMBERS = dict(zip(range(0xCA, 0xD4), "fdBHIQbhiq"))
# The kinds whose size follows their first byte, with the format of that size.
_SIZED = {
    first + index: (kind, width)
    for first, kind, widths in (
        (0xC4, "bytes", "BHI"),
        (0xC7, "extension", "BHI"),
        (0xD9, "text", "BHI"),
        (0xDC, "list", "HI"),
        (0xDE, "map", "HI"),
    )
    for index, width in enumerate(widths)
}
# And those whose first byte holds it.
_SMALL = {
    **{0x80 + size: ("map", size) for size in range(16)},
    **{0x90 + size: ("list", size) for size in range(16)},
    **{0xA0 + size: ("text", size) for size in range(32)},
    **{0xD4 + power: ("extension", 2**power) for power in range(5)},
}
_DEEPEST = 100


class Extension(NamedTuple):
    code: int
    data: bytes


def unpack(data: bytes) -> Any:
    """The value at the start of `data`. Raises ValueError if it is damaged."""
    return _value(data, 0, _DEEPEST)[0]


def _take(data: bytes, at: int, size: int) -> Tuple[bytes, int]:
    if at + size > len(data):
        raise ValueError("the MessagePack data ends inside a value")
    return data[at : at + size], at + size


def _number(data: bytes, at: int, layout: str) -> Tuple[Any, int]:
    raw, at = _take(data, at, struct.calcsize(">" + layout))
    return struct.unpack(">" + layout, raw)[0], at


def _value(data: bytes, at: int, depth: int) -> Tuple[Any, int]:
    first, at = _number(data, at, "B")
    if first < 0x80 or first >= 0xE0:
        return first if first < 0x80 else first - 256, at
    if first in _CONSTANTS:
        return _CONSTANTS[first], at
    if first in _NUMBERS:
        return _number(data, at, _NUMBERS[first])
    if first in _SMALL:
        return _sized(data, at, depth, *_SMALL[first])
    if first not in _SIZED:
        raise ValueError(f"no MessagePack value starts at byte {at - 1}")
    kind, width = _SIZED[first]
    size, at = _number(data, at, width)
    return _sized(data, at, depth, kind, size)


def _sized(data: bytes, at: int, depth: int, kind: str, size: int) -> Tuple[Any, int]:
    if kind == "extension":
        raw, at = _take(data, at, size + 1)
        return Extension(raw[0], raw[1:]), at
    if kind in ("text", "bytes"):
        raw, at = _take(data, at, size)
        return from_utf8(raw) if kind == "text" else raw, at
    if not depth:
        raise ValueError("the MessagePack data is nested too deeply")
    items = []
    for _ in range(size * 2 if kind == "map" else size):
        item, at = _value(data, at, depth - 1)
        items.append(item)
    return dict(zip(map(str, items[::2]), items[1::2])) if kind == "map" else items, at
