"""Bytes that are read by offset: what each layer of a disk takes from the one below and gives to the one above."""

import abc
import bisect
import errno
import functools
import io
import itertools
import struct
import zlib
from typing import Any, BinaryIO, Callable, List, Sequence, Tuple, cast

from ..real_files import reason

SECTOR = 512
_LARGEST_BLOCK = 1 << 31
_PAGE = 4096  # of a table, as it is read and remembered
_MOST_PAGES = 256


class DiskError(OSError):
    """Bytes that are lost, or a structure that makes no sense. An OSError, since it surfaces in a file's read."""

    def __init__(self, why: str) -> None:
        super().__init__(errno.EIO, why)


class Unsupported(DiskError):
    """A sound structure of a kind that is not read. The message names it."""


class Medium(abc.ABC):
    size = 0

    @abc.abstractmethod
    def _read(self, offset: int, length: int) -> bytes:
        """As `read`, for a range that is known to lie within `size`."""

    def read(self, offset: int, length: int) -> bytes:
        """Exactly `length` bytes, or OSError. Nothing is ever made up for what is lost."""
        if offset < 0 or length < 0 or offset + length > self.size:
            raise DiskError("it lies past the end of the image, which is cut short or damaged")
        return self._read(offset, length) if length else b""

    def peek(self, offset: int, length: int) -> bytes:
        """As much of a range as lies within `size`."""
        return self.read(offset, min(length, self.size - offset)) if 0 <= offset < self.size else b""

    def unpack(self, layout: str, offset: int) -> Tuple[Any, ...]:
        return struct.unpack(layout, self.read(offset, struct.calcsize(layout)))


class Zeros(Medium):
    def __init__(self, size: int) -> None:
        self.size = size

    def _read(self, offset: int, length: int) -> bytes:
        return bytes(length)


class InMemory(Medium):
    def __init__(self, data: bytes) -> None:
        self.size, self._data = len(data), data

    def _read(self, offset: int, length: int) -> bytes:
        return self._data[offset : offset + length]


class Lost(Medium):
    """Stands in for a missing part, so that the other parts keep their offsets."""

    def __init__(self, size: int, why: str) -> None:
        self.size, self._why = size, why

    def _read(self, offset: int, length: int) -> bytes:
        raise DiskError(self._why)


class Slice(Medium):
    def __init__(self, whole: Medium, start: int, size: int) -> None:
        self.size, self._whole, self._start = size, whole, start

    def _read(self, offset: int, length: int) -> bytes:
        return self._whole.read(self._start + offset, length)


class Joined(Medium):
    def __init__(self, parts: Sequence[Medium]) -> None:
        self._parts = parts
        self._ends = list(itertools.accumulate(part.size for part in parts))
        self.size = self._ends[-1] if parts else 0

    def _read(self, offset: int, length: int) -> bytes:
        pieces, end = [], offset + length
        while offset < end:
            index = bisect.bisect_right(self._ends, offset)
            part, stop = self._parts[index], min(end, self._ends[index])
            pieces.append(part.read(offset - self._ends[index] + part.size, stop - offset))
            offset = stop
        return b"".join(pieces)


class Blocks(Medium):
    """A medium of equal blocks, each of which lies somewhere else."""

    def __init__(self, size: int, block_size: int) -> None:
        if not SECTOR <= block_size <= _LARGEST_BLOCK or block_size % SECTOR or size >> 62:
            raise DiskError(f"its header is damaged: it claims {size} bytes in blocks of {block_size}")
        self.size, self.block_size = size, block_size

    @abc.abstractmethod
    def _read_block(self, number: int, start: int, length: int) -> bytes:
        """`length` bytes from `start` within one block."""

    def _read(self, offset: int, length: int) -> bytes:
        pieces = []
        while length:
            number, start = divmod(offset, self.block_size)
            count = min(length, self.block_size - start)
            pieces.append(self._read_block(number, start, count))
            if len(pieces[-1]) != count:
                raise DiskError(f"the image's block at byte {offset - start} is too short")
            offset, length = offset + count, length - count
        return b"".join(pieces)


class Tables:
    """Reads the numbers of an image's tables a page at a time, so that no table has to fit in memory."""

    def __init__(self, file: Medium, layout: str) -> None:
        self._number = struct.Struct(layout)
        self._page = functools.lru_cache(_MOST_PAGES)(lambda start: file.peek(start, _PAGE + self._number.size))

    def entry(self, table: int, index: int) -> int:
        page, at = divmod(table + index * self._number.size, _PAGE)
        data = self._page(page * _PAGE)
        if at + self._number.size > len(data):
            raise DiskError("a table lies past the end of the image, which is cut short or damaged")
        return int(self._number.unpack_from(data, at)[0])


def read_mixed(start: int, length: int, unit: int, source_of: Callable[[int], Medium]) -> bytes:
    """Read from a block whose units, such as sectors, come from different places. Each place spans the block."""
    pieces: List[bytes] = []
    end = start + length
    for source, run in itertools.groupby(range(start // unit, (end - 1) // unit + 1), source_of):
        stop = min(end, (max(run) + 1) * unit)
        pieces.append(source.read(start, stop - start))
        start = stop
    return b"".join(pieces)


def inflate(data: bytes, most: int, window: int = zlib.MAX_WBITS) -> bytes:
    """One compressed block, whatever follows it. With a positive `window`, its checksum is checked too."""
    inflater = zlib.decompressobj(window)
    try:
        plain = inflater.decompress(data, most + 1)
    except zlib.error as error:
        raise DiskError("a compressed block of the image is damaged or fails its checksum") from error
    if len(plain) > most or not inflater.eof:
        raise DiskError("a compressed block of the image is cut short or damaged")
    return plain


class _Raw(io.RawIOBase):
    def __init__(self, medium: Medium) -> None:
        self._medium, self._position = medium, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._position = offset + (0, self._position, self._medium.size)[whence]
        return self._position

    def read(self, size: int = -1) -> bytes:
        data = self._medium.peek(self._position, self._medium.size if size < 0 else size)
        self._position += len(data)
        return data

    def readinto(self, buffer: Any) -> int:
        data = self.read(len(buffer))
        buffer[: len(data)] = data
        return len(data)


def as_stream(medium: Medium) -> BinaryIO:
    """Unbuffered, so that a read fails only for the bytes that it asked for. It is short only at the end."""
    return cast(BinaryIO, _Raw(medium))


class Salvage:
    """Reads a stream to its end in spite of damage. What is lost is counted, by `step`, and reads as `filler`."""

    def __init__(self, stream: BinaryIO, step: int, filler: bytes) -> None:
        self._stream, self._step, self._filler = stream, step, filler
        self._size, self._position = stream.seek(0, io.SEEK_END), 0
        self.lost = 0
        self._first = ""

    def seek(self, position: int) -> None:
        self._position = position

    def read(self, size: int) -> bytes:
        start, end = self._position, max(self._position, min(self._size, self._position + size))
        self._position = end
        try:
            return self._exactly(start, end)
        except OSError:
            edges = [start, *range(start - start % self._step + self._step, end, self._step), end]
            return b"".join(map(self._piece, edges, edges[1:]))

    def summary(self) -> str:
        return f"{self.lost:,} bytes could not be read, the first {self._first}"

    def _exactly(self, start: int, end: int) -> bytes:
        self._stream.seek(start)
        data = self._stream.read(end - start)
        while len(data) < end - start:
            more = self._stream.read(end - start - len(data))
            if not more:
                raise DiskError("it ends too soon")
            data += more
        return data

    def _piece(self, start: int, end: int) -> bytes:
        try:
            return self._exactly(start, end)
        except OSError as error:
            self._first = self._first or f"at offset {start}: {reason(error)}"
            self.lost += end - start
            return self._filler * (end - start)
