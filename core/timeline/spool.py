"""Where rows wait to be sorted.

A row's JSON is written once, to a spool. Only a short entry that points to it is sorted, so the cost of sorting does
not depend on how long the texts are. Entries are lines of fixed-width ASCII fields, ordered so that sorting the bytes
groups what each step of the merge needs.
"""

import itertools
import os
from typing import BinaryIO, Dict, Iterator, List, NamedTuple

from ..outputs import create_private
from ..results.rowformat import read_at


def _fields(**widths: int) -> List[slice]:
    ends = list(itertools.accumulate(widths.values()))
    return [slice(end - width, end) for end, width in zip(ends, widths.values())]


# An entry's head identifies the event, and goes once its copies have been dropped. A scope is a host, user and agent.
KEY, SCOPE, COPY_TIER, CONTENT = _fields(key=16, scope=12, tier=2, content=8)
HEAD = CONTENT.stop
# Its tail places the row. A tier is how the row was found (LIVE...), then its store's rank.
SESSION, TIME, ORDER, KIND, FLAG, TIER, TWIN, CONTEXT, BODY = _fields(
    session=16, time=24, order=18, kind=1, flag=1, tier=2, twin=16, context=24, body=24
)

LIVE, DELETED, CARVED = "0", "1", "2"
UNDATED = "~" * 24  # sorts after every time
BEFORE_ROWS = "!" * 24  # in place of a time, for an entry about a session as a whole
NO_HEAD = "#" * HEAD  # for the same
NO_TWIN = "-" * 16
NOWHERE = "0" * 24
KINDS = {"user": "u", "assistant": "a", "thinking": "t", "tool_use": "c", "tool_result": "r", "system": "s"}
PERMISSION, FACTS, PRESENCE, TRACE = "p", "F", "P", "T"
# The bits of FLAG, one of DIGITS: for a row, and for a PRESENCE entry.
DIGITS = "0123456789abcdefghijklmnopqrstuv"
KEPT, FALLBACK, EXACT_TIME, HAS_SEQUENCE, UNSURE_SESSION = 1, 2, 4, 8, 16
IN_TRANSCRIPT, HAS_CONVERSATION = 1, 2


def flag_of(tail: bytes) -> int:
    return int(tail[FLAG], len(DIGITS))


class Extent(NamedTuple):
    """The entries that one finished task wrote. Those of a task that died are in no extent, and never read."""

    spool: int
    start: int
    end: int


class Spool:
    """One process's pair of append-only files."""

    def __init__(self, directory: str) -> None:
        for number in itertools.count():
            try:
                self.bodies = create_private(_path(directory, number, "rows"), 1 << 20)
                break
            except FileExistsError:
                continue
        self.entries = create_private(_path(directory, number, "entries"), 1 << 18)
        self.number = number
        self.offset = 0
        self._start = 0

    def put(self, body: bytes) -> str:
        """Store bytes, and return their place: spool, offset and length in 4, 12 and 8 digits."""
        place = (self.number << 80 | self.offset << 32 | len(body)).to_bytes(12, "big").hex()
        self.offset += self.bodies.write(body)
        return place

    def finish_task(self) -> Extent:
        self.bodies.flush()
        self.entries.flush()
        start, self._start = self._start, self.entries.tell()
        return Extent(self.number, start, self._start)

    def close(self) -> None:
        with self.bodies, self.entries:
            pass


class SpoolReader:
    def __init__(self, directory: str) -> None:
        self._directory = directory
        self._open: Dict[bytes, BinaryIO] = {}

    def entries(self, extent: Extent) -> Iterator[List[bytes]]:
        """The entries of an extent, in batches."""
        with open(_path(self._directory, extent.spool, "entries"), "rb") as file:
            file.seek(extent.start)
            left = extent.end - extent.start
            while left > 0:
                batch = file.read(min(left, 1 << 20))
                batch += b"" if batch.endswith(b"\n") else file.readline()
                if not batch:
                    raise OSError(f"{file.name} has been cut short")
                left -= len(batch)
                yield batch.splitlines(True)

    def get(self, place: bytes) -> bytes:
        file = self._open.get(place[:4]) or self._open_spool(place[:4])
        where = int(place[4:24], 16)
        return read_at(file, where >> 32, where & 0xFFFFFFFF)

    def close(self) -> None:
        while self._open:
            self._open.popitem()[1].close()

    def _open_spool(self, number: bytes) -> BinaryIO:
        if len(self._open) >= 128:
            self.close()
        file = self._open[number] = open(_path(self._directory, int(number, 16), "rows"), "rb", 0)  # noqa: SIM115
        return file


def _path(directory: str, number: int, suffix: str) -> str:
    return os.path.join(directory, f"{number}.{suffix}")
