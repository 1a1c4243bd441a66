"""A file's contents as runs of bytes on a volume."""

import bisect
import errno
import io
from typing import Any, BinaryIO, List, NamedTuple

from ..limits import GIB

HOLE = -1  # reads as zeros
LOST = -2  # the structure that said where these bytes lie is damaged
_MOST_ZEROS = GIB  # in a row. One wrong bit in a size would otherwise make terabytes of them


class Run(NamedTuple):
    start: int  # in the file
    length: int
    place: int  # on the volume, or HOLE or LOST


def damaged(what: str) -> OSError:
    return OSError(errno.EIO, what)


def read_at(volume: BinaryIO, place: int, length: int) -> bytes:
    """Exactly these bytes, or OSError."""
    data = _read_some(volume, place, length)
    while len(data) < length:
        data += _read_some(volume, place + len(data), length - len(data))
    return data


def _read_some(volume: BinaryIO, place: int, length: int) -> bytes:
    if 0 <= place < 1 << 62:
        volume.seek(place)
        data = volume.read(length)
        if data or not length:
            return data
    raise damaged(f"the volume ends before byte {place}; the image is cut or damaged")


class Contents(io.RawIOBase):
    """A stream over `piece`. A read that meets damage gives what lies before it, and the next one raises."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self.size = size
        self._position = 0
        self._zeros = 0

    def piece(self, start: int, most: int) -> bytes:
        """At least one byte from `start`."""
        raise NotImplementedError

    def exactly(self, start: int, length: int) -> bytes:
        if start + length > self.size:
            raise damaged("a structure points past the end of its file")
        data = b""
        while len(data) < length:
            data += self.piece(start + len(data), length - len(data))
        return data

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = 0) -> int:
        position = offset + (0, self._position, self.size)[whence]
        if position < 0:
            raise OSError(errno.EINVAL, "a position before the start of the file")
        if position != self._position:
            self._position, self._zeros = position, 0
        return position

    def readinto(self, buffer: Any) -> int:
        view, done = memoryview(buffer), 0
        wanted = min(len(view), self.size - self._position)
        while done < wanted:
            try:
                data = self.piece(self._position, wanted - done)
            except OSError:
                if done:
                    break
                raise
            view[done : done + len(data)] = data
            done += len(data)
            self._position += len(data)
        return done

    def _hole(self, length: int) -> bytes:
        if self._zeros >= _MOST_ZEROS:
            raise damaged("more than 1 GiB in a row was never written; the rest was not read")
        self._zeros += length
        return bytes(length)


class Stored(Contents):
    """Runs in order, none over another. What no run covers is `between`, and all from `written` on is zeros."""

    def __init__(self, volume: BinaryIO, runs: List[Run], size: int, written: int, between: int) -> None:
        super().__init__(size)
        self.runs = runs
        self._volume = volume
        self._starts = [run.start for run in runs]
        self._written = written
        self._between = between

    def run_from(self, start: int) -> Run:
        """What is left, from `start` on, of the run that holds it."""
        after = bisect.bisect_right(self._starts, start)
        if after:
            first, length, place = self.runs[after - 1]
            if start < first + length:
                return Run(start, first + length - start, place if place < 0 else place + start - first)
        return Run(start, (self._starts[after] if after < len(self._starts) else self.size) - start, self._between)

    def piece(self, start: int, most: int) -> bytes:
        _, length, place = self.run_from(start)
        if place == LOST:
            raise damaged(f"the map of the file is damaged at byte {start}")
        if place == HOLE or start >= self._written:
            return self._hole(min(length, most))
        self._zeros = 0
        return _read_some(self._volume, place, min(length, most, self._written - start))


class Inline(Contents):
    """Contents that lie within the file's own record."""

    def __init__(self, data: bytes, size: int) -> None:
        super().__init__(size)
        self._data = data

    def piece(self, start: int, most: int) -> bytes:
        if start >= len(self._data):
            raise damaged("the file's record holds less than its size")
        return self._data[start : start + most]
