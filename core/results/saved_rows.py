"""For the steps that follow the timeline: the rows of an output folder, and the session and time of each."""

import json
import operator
import os
from datetime import datetime, timedelta
from typing import Any, Dict, Iterator, List, Optional, Tuple

from .rowformat import SESSION_FIELDS, read_own

Row = Dict[str, Any]
SessionKey = Tuple[str, ...]
KEY_FIELDS = (*SESSION_FIELDS, "guest")  # two containers that one image started may hold the same session
_named = operator.itemgetter(*SESSION_FIELDS)
_value_at = json.JSONDecoder().raw_decode
_PART_BYTES = 1 << 23
_EPOCH = datetime(1970, 1, 1)


def session_of(row: Row) -> SessionKey:
    """The values of KEY_FIELDS. What 2.0.0 saved has no guest."""
    return (*_named(row), row.get("guest", ""))


def read(directory: str, file_name: str = "timeline.jsonl") -> Iterator[Row]:
    return read_own(os.path.join(directory, file_name))


def parts_of(path: str) -> List[Tuple[int, int]]:
    """Ranges of bytes, each a task for one worker."""
    return [(start, start + _PART_BYTES) for start in range(0, os.path.getsize(path), _PART_BYTES)]


def lines_within(path: str, offset: int, end: int) -> Iterator[bytes]:
    """The lines that start within a range of bytes."""
    with open(path, "rb", 1 << 20) as file:
        if offset:
            file.seek(offset - 1)
            offset += len(file.readline()) - 1
        for line in file:
            if offset >= end:
                break
            offset += len(line)
            yield line


def target_and_text(line: bytes) -> Tuple[str, str]:
    """Of a row that this run wrote, without the cost of decoding its other fields."""
    # Inside a JSON string a quote is escaped, so these are the fields themselves.
    rest = line[line.index(b',"target":') + len(b',"target":') :].decode("utf-8")
    target, end = _value_at(rest)
    return target, _value_at(rest, rest.index(',"text":', end) + len(',"text":'))[0]


def epoch_milliseconds(stamp: str) -> Optional[int]:
    """The time of a row, or None if it has none that a calendar knows."""
    if not stamp:
        return None
    year, month, day, hour, minute, second = int(stamp[:4]), *(int(stamp[at : at + 2]) for at in (5, 8, 11, 14, 17))
    try:
        since = datetime(year, month, day, hour, minute, second) - _EPOCH
    except ValueError:  # a saved timeline may have been edited
        return None
    return since // timedelta(milliseconds=1) + int(stamp[20:23])
