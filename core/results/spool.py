"""Where rows wait to be sorted.

A row's JSON is written once, to a spool. Only a short entry that points to it is sorted, so the cost of sorting does
not depend on how long the texts are.
"""

import itertools
import os
from typing import BinaryIO, Dict, Iterator, List, NamedTuple

from ..outputs import create_private
from .rowformat import read_at

PLACE_WIDTH = 24  # hex digits: 4 for the spool's number, 12 for the offset and 8 for the length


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
        """Store bytes, and return their place."""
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
        """The entries of an extent, many at a time."""
        with open(_path(self._directory, extent.spool, "entries"), "rb") as file:
            file.seek(extent.start)
            left = extent.end - extent.start
            while left > 0:
                lines = file.read(min(left, 1 << 20))
                lines += b"" if lines.endswith(b"\n") else file.readline()
                if not lines:
                    raise OSError(f"{file.name} has been cut short")
                left -= len(lines)
                yield lines.splitlines(True)

    def get(self, place: bytes) -> bytes:
        file = self._open.get(place[:4]) or self._open_spool(place[:4])
        return read_at(file, int(place[4:16], 16), length_of(place))

    def close(self) -> None:
        while self._open:
            self._open.popitem()[1].close()

    def _open_spool(self, number: bytes) -> BinaryIO:
        if len(self._open) >= 128:
            self.close()
        file = self._open[number] = open(_path(self._directory, int(number, 16), "rows"), "rb", 0)  # noqa: SIM115
        return file


def length_of(place: bytes) -> int:
    return int(place[16:], 16)


def _path(directory: str, number: int, suffix: str) -> str:
    return os.path.join(directory, f"{number}.{suffix}")
