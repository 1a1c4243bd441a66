"""Finding whole JSON records in raw bytes, by how they start."""

import re
from typing import Any, BinaryIO, Callable, Dict, Iterator, NamedTuple, Optional, Sequence, Tuple, Union

from ..formats.strict_json import scan
from ..inputs.disks import Salvage
from ..limits import MIB, Limits

Readable = Union[BinaryIO, Salvage]

BUFFER = 1 << 20
_BLANK = bytes(BUFFER)
# A record in a JSON Lines file holds no raw control character, so the first one ends any record that starts before it.
_CONTROL = re.compile(rb"[\x00-\x1f]")
_WORK = 1 << 26  # characters that failures may cost on one stretch of text, so that hostile bytes stay linear


class Found(NamedTuple):
    offset: int
    data: bytes
    record: Optional[Dict[str, Any]]  # None for a start with no whole record behind it


def find(
    stream: Readable, signatures: Sequence[bytes], limits: Limits, seen: Callable[[bytes], None]
) -> Iterator[Found]:
    """Each place where a signature starts. `seen` is given every byte of the stream once, in order."""
    starts = re.compile(b"|".join(map(re.escape, signatures)))
    overlap, longest = max(map(len, signatures)) - 1, limits.max_line_mib * MIB
    buffer, base, ended = b"", 0, False
    while not ended:
        chunk = stream.read(max(BUFFER, len(buffer)))  # growing by doubling keeps a long record linear
        seen(chunk)
        if chunk == _BLANK and not any(buffer):  # most of a guest's disk, which claims a terabyte
            buffer, base = b"", base + len(buffer) + len(chunk)
            continue
        buffer, ended, position = buffer + chunk, not chunk, 0
        while True:
            start = starts.search(buffer, position)
            if not start:
                position = max(position, len(buffer) - overlap)
                break
            stop = _CONTROL.search(buffer, start.start())
            if not stop and not ended and len(buffer) - start.start() <= longest:
                position = start.start()
                break
            end = stop.start() if stop else len(buffer)
            stretch = buffer[start.start() : end]
            yield from _in_stretch(stretch, base + start.start(), starts, limits.max_depth)
            position = end
        buffer, base = buffer[position:], base + position


def _in_stretch(data: bytes, offset: int, starts: Any, max_depth: int) -> Iterator[Found]:
    """The records in one stretch of text. Usually that is one line; in memory, several may touch."""
    whole = whole_record(data, max_depth)
    if whole is not None:
        yield Found(offset, data, whole)
        return
    text = data.decode("latin-1")  # one character a byte, so that positions are offsets
    attempts, start = 2 + _WORK // len(data), starts.match(data)
    while start:
        record, end = _at(data, text, start.start(), max_depth) if attempts > 0 else (None, start.end())
        if record is None:
            attempts -= 1
        yield Found(offset + start.start(), data[start.start() : end], record)
        start = starts.search(data, end)


def whole_record(data: bytes, max_depth: int) -> Optional[Dict[str, Any]]:
    """The object that `data` is, in strict UTF-8 with nothing after it."""
    try:
        text = data.decode("utf-8")
        record, end = scan(text, 0, max_depth)
    except ValueError:
        return None
    return record if end == len(text) and isinstance(record, dict) else None


def _at(data: bytes, text: str, start: int, max_depth: int) -> Tuple[Optional[Dict[str, Any]], int]:
    try:
        end = scan(text, start, max_depth)[1]
    except ValueError:
        return None, start + 1
    return whole_record(data[start:end], max_depth), end
