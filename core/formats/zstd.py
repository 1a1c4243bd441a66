"""Zstandard (RFC 8878): frames and their blocks.

Frames are always read here, and only whole blocks are handed to a decoder. So `compression.zstd`, where it exists,
changes the speed but neither the output nor the errors.
"""

import contextlib
import functools
import sys
from typing import Any, BinaryIO, Iterator, NamedTuple, Optional, Union

from ..limits import MIB, LimitError
from . import zstd_block, zstd_entropy
from .xxhash import XXH64

MAGIC = b"\x28\xb5\x2f\xfd"
_SKIPPABLE = tuple(magic.to_bytes(4, "little") for magic in range(0x184D2A50, 0x184D2A60))
STARTS = (MAGIC, *_SKIPPABLE)  # what a file of zstd data can begin with
_RAW, _RUN, _COMPRESSED = range(3)
# Decoders differ in how far past a frame's stated window they let a match reach, so both get a generous one.
_WINDOW_LOGS = range(23, 32)
_NATIVE_WINDOW_LOG = 27  # the library sets the whole window aside at once


class ZstdError(ValueError):
    """The data is damaged or cut short."""


class _Header(NamedTuple):
    window_log: int
    size: Optional[int]
    checked: bool


def chunks(stream: BinaryIO, limit: int) -> Iterator[bytes]:
    """Decompress every frame. Yields what it can, then raises ZstdError, or LimitError past `limit` bytes."""
    room = limit
    for chunk in _frames(stream):
        if chunk and room:
            yield chunk[:room]
        room -= len(chunk)
        if room < 0:
            raise LimitError("the decompressed data", "max_decompressed_mib", limit // MIB)


def _frames(stream: BinaryIO) -> Iterator[bytes]:
    problem = "not zstd data"
    for magic in iter(lambda: _read_some(stream, 4), b""):
        if magic == MAGIC:
            yield from _blocks(stream, _header(stream))
        elif magic in _SKIPPABLE:
            size = _number(stream, 4)
            for start in range(0, size, MIB):
                _read(stream, min(MIB, size - start))
        else:
            raise _cut_short() if MAGIC.startswith(magic) else ZstdError(problem)
        problem = "something else follows the zstd data"


def _header(stream: BinaryIO) -> _Header:
    flags = _number(stream, 1)
    if flags & 0x08:
        raise ZstdError("a zstd frame's header is damaged")
    single_segment = bool(flags & 0x20)
    exponent, eighths = (0, 0) if single_segment else divmod(_number(stream, 1), 8)
    if _number(stream, (0, 1, 2, 4)[flags & 3]):
        raise ZstdError("the zstd data needs a dictionary")
    width = (1 if single_segment else 0, 2, 4, 8)[flags >> 6]
    size = _number(stream, width) + (256 if width == 2 else 0)
    window = size if single_segment else (8 + eighths) << (7 + exponent)
    window_log = min(max((window - 1).bit_length(), _WINDOW_LOGS[0]), _WINDOW_LOGS[-1])
    return _Header(window_log, size if width else None, bool(flags & 0x04))


def _blocks(stream: BinaryIO, header: _Header) -> Iterator[bytes]:
    library = native_library() if header.window_log <= _NATIVE_WINDOW_LOG else None
    decoder: Union[_Native, _Pure] = _Native(header, library) if library else _Pure(header)
    total, last = 0, 0
    while not last:
        word = _number(stream, 3)
        last, kind, size = word & 1, word >> 1 & 3, word >> 3
        if kind > _COMPRESSED or size > zstd_block.MAX_SIZE:
            raise _corrupt(total)
        if kind == _COMPRESSED:
            block = decoder.decode(_read(stream, size))
        else:
            block = decoder.keep(_read(stream, 1) * size if kind == _RUN else _read_some(stream, size))
        if block is None:
            raise _corrupt(total)
        total += len(block)
        yield block
        if kind == _RAW and len(block) < size:
            raise _cut_short()
    if header.checked and not decoder.matches(_read(stream, 4)):
        raise ZstdError("the zstd data fails its checksum, so some of what was decoded is wrong")
    if header.size not in (None, total):
        raise ZstdError(f"a zstd frame states {header.size} bytes but holds {total}")


class _Pure:
    def __init__(self, header: _Header) -> None:
        self._blocks = zstd_block.Decoder(1 << header.window_log)
        self._hash = XXH64() if header.checked else None

    def _hashed(self, block: bytes) -> bytes:
        if self._hash:
            self._hash.update(block)
        return block

    def keep(self, block: bytes) -> bytes:
        self._blocks.keep(block)
        return self._hashed(block)

    def decode(self, data: bytes) -> Optional[bytes]:
        try:
            return self._hashed(self._blocks.decode(data))
        except zstd_entropy.Corrupt:
            return None

    def matches(self, checksum: bytes) -> bool:
        return self._hash is not None and self._hash.digest().to_bytes(8, "little")[:4] == checksum


class _Native:
    def __init__(self, header: _Header, library: Any) -> None:
        self._error = library.ZstdError
        self._literals = zstd_block.Literals()
        self._stream = library.ZstdDecompressor()
        self._stream.decompress(MAGIC + bytes([0x04 if header.checked else 0, (header.window_log - 10) << 3]))

    def _feed(self, kind: int, data: bytes) -> bytes:
        return bytes(self._stream.decompress((len(data) << 3 | kind << 1).to_bytes(3, "little") + data))

    def keep(self, block: bytes) -> bytes:
        return self._feed(_RAW, block)

    def decode(self, data: bytes) -> Optional[bytes]:
        try:
            self._literals.read(data)  # the library's fast path turns damaged literals into wrong text, unnoticed
            return self._feed(_COMPRESSED, data)
        except (self._error, zstd_entropy.Corrupt):
            return None

    def matches(self, checksum: bytes) -> bool:
        try:
            self._stream.decompress(b"\1\0\0" + checksum)  # after an empty last block
        except self._error:
            return False
        return True


@functools.lru_cache(maxsize=None)
def native_library() -> Any:
    if sys.version_info >= (3, 14):
        with contextlib.suppress(ImportError):
            from compression import zstd

            return zstd
    return None


def _read_some(stream: BinaryIO, size: int) -> bytes:
    """`size` bytes, or fewer only at the end."""
    data = stream.read(size)
    while 0 < len(data) < size:
        more = stream.read(size - len(data))
        if not more:
            break
        data += more
    return data


def _read(stream: BinaryIO, size: int) -> bytes:
    data = _read_some(stream, size)
    if len(data) < size:
        raise _cut_short()
    return data


def _number(stream: BinaryIO, size: int) -> int:
    return int.from_bytes(_read(stream, size), "little")


def _cut_short() -> ZstdError:
    return ZstdError("the zstd data is cut short")


def _corrupt(total: int) -> ZstdError:
    return ZstdError(f"a zstd block is damaged, {total} decoded bytes into its frame")
