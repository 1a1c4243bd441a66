"""A timeline divided by session, so that several processes can each decode and judge a partition."""

import binascii
import collections
import contextlib
import functools
import os
import struct
from typing import Callable, Deque, Iterator, List, NamedTuple, Tuple

from ..outputs import create_private
from ..results import rowformat
from ..results.saved_rows import Row

_PARTITIONS = 8  # fixed, so that no result depends on --jobs
_session_id_in = rowformat.field_reader("session_id")
_PLACE = struct.Struct("<3q")  # a row's line number, offset and length


class Partition(NamedTuple):
    timeline: str
    places: str  # the file that lists its rows


class Split(NamedTuple):
    partitions: List[Partition]  # the largest first, so that the cores finish together
    rows: int
    last_lengths: Deque[int]


def split(timeline: str, work_dir: str, last: int) -> Split:
    """Note where each partition's rows lie, without decoding any, and how long the `last` rows are."""
    partitions = [Partition(timeline, os.path.join(work_dir, f"places-{index}")) for index in range(_PARTITIONS)]
    sizes, number, offset = [0] * _PARTITIONS, 0, 0
    lengths: Deque[int] = collections.deque(maxlen=last)
    with contextlib.ExitStack() as stack:
        files = [stack.enter_context(create_private(part.places)) for part in partitions]
        for number, line in enumerate(stack.enter_context(open(timeline, "rb", 1 << 20)), 1):
            index, length = _partition_of(_session_id_in(line)), len(line)
            files[index].write(_PLACE.pack(number, offset, length))
            lengths.append(length)
            sizes[index] += length
            offset += length
    return Split([part for _, part in sorted(zip(sizes, partitions), reverse=True)], number, lengths)


@functools.lru_cache(maxsize=1024)
def _partition_of(session_id: str) -> int:
    """The choice decides the order of the page's blocks, so it is by a checksum that is the same in every run."""
    start_as_written = rowformat.dump(session_id).split(b'"')[1][:200]
    return binascii.crc32(start_as_written) % _PARTITIONS


def rows(part: Partition, on_row: Callable[[Row], object]) -> Iterator[Tuple[int, Row]]:
    """A partition's rows in order, each with its line number. Each goes to `on_row` first."""
    with open(part.places, "rb") as places, open(part.timeline, "rb", 0) as timeline:
        for packed in iter(lambda: places.read(_PLACE.size), b""):
            number, offset, length = _PLACE.unpack(packed)
            row = rowformat.load(rowformat.read_at(timeline, offset, length))
            on_row(row)
            yield number, row
