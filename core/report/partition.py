"""A timeline divided by session, so that several processes can each decode and judge a part."""

import binascii
import collections
import contextlib
import json
import os
import re
import struct
from typing import Any, Callable, Deque, Dict, Iterator, List, NamedTuple, Tuple

from ..outputs import create_private
from ..results.rowformat import read_at

_SHARES = 8  # fixed, so that no result depends on --jobs
_BATCH_BYTES = 1 << 16
_SESSION_ID = re.compile(rb'"session_id": ?"([^"]{0,200})')
_PLACE = struct.Struct("<3q")  # a row's line number, offset and length
_decode: Callable[[str, int], Tuple[Dict[str, Any], int]] = json.JSONDecoder().scan_once  # type: ignore[attr-defined]


class Share(NamedTuple):
    timeline: str
    places: str  # the file that lists its rows


class Split(NamedTuple):
    shares: List[Share]  # the largest first, so that the cores finish together
    rows: int
    last_lengths: Deque[int]


def split(timeline: str, work_dir: str, last: int) -> Split:
    """Note where each share's rows lie, without decoding any, and how long the `last` rows are."""
    shares = [Share(timeline, os.path.join(work_dir, f"places-{index}")) for index in range(_SHARES)]
    sizes, number, offset = [0] * _SHARES, 0, 0
    lengths: Deque[int] = collections.deque(maxlen=last)
    with contextlib.ExitStack() as stack:
        files = [stack.enter_context(create_private(share.places)) for share in shares]
        for number, line in enumerate(stack.enter_context(open(timeline, "rb", 1 << 20)), 1):
            session, length = _SESSION_ID.search(line), len(line)
            index = binascii.crc32(session.group(1)) % _SHARES if session else 0
            files[index].write(_PLACE.pack(number, offset, length))
            lengths.append(length)
            sizes[index] += length
            offset += length
    return Split([share for _, share in sorted(zip(sizes, shares), reverse=True)], number, lengths)


def batches(share: Share) -> Iterator[List[Tuple[int, Dict[str, Any]]]]:
    """A share's rows in order, each with its line number. Keeping to one step for a few rows suits the caches."""
    batch, room = [], _BATCH_BYTES
    with open(share.places, "rb") as places, open(share.timeline, "rb", 0) as timeline:
        for packed in iter(lambda: places.read(1024 * _PLACE.size), b""):
            for number, offset, length in _PLACE.iter_unpack(packed):
                batch.append((number, _decode(read_at(timeline, offset, length).decode(), 0)[0]))
                room -= length
                if room < 0:
                    yield batch
                    batch, room = [], _BATCH_BYTES
    yield batch
