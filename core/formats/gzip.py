"""Gzip and deflate in bounded pieces, which give all the bytes that come before any damage."""

import itertools
import zlib
from typing import Any, BinaryIO, Iterator, Optional

from .text import CHUNK

MAGIC = b"\x1f\x8b\x08"
WINDOW_BITS = 16 + zlib.MAX_WBITS  # how zlib is asked for gzip's header and checksum
_INPUT = 1 << 16


class Inflater:
    """zlib behind the interface of the bz2 and lzma decompressors."""

    def __init__(self, window_bits: int) -> None:
        self._zlib = zlib.decompressobj(window_bits)
        self._failure: Optional[zlib.error] = None
        self.needs_input = True

    @property
    def eof(self) -> bool:
        return self._zlib.eof

    @property
    def unused_data(self) -> bytes:
        return self._zlib.unused_data

    def decompress(self, data: bytes, most: int) -> bytes:
        if self._failure:
            raise self._failure
        data = data or self._zlib.unconsumed_tail
        before = self._zlib.copy()
        try:
            plain = self._zlib.decompress(data, most)
        except zlib.error as error:
            self._failure, self.needs_input = error, False
            return _up_to_failure(before, data)
        self.needs_input = len(plain) < most and not self._zlib.unconsumed_tail
        return plain


def _up_to_failure(inflater: Any, data: bytes) -> bytes:
    """zlib drops what it decoded in a call that fails, so that call is replayed a byte at a time."""
    plain = bytearray()
    try:
        for index in range(len(data)):
            plain += inflater.decompress(data[index : index + 1])
    except zlib.error:
        pass
    return bytes(plain)


def chunks(file: BinaryIO) -> Iterator[bytes]:
    """Decompress every stream of a file. Yields what it can, then raises ValueError."""
    data = file.read(_INPUT)
    while data:
        inflater = Inflater(WINDOW_BITS)
        while not inflater.eof:
            if inflater.needs_input and not data:
                data = file.read(_INPUT)
                if not data:
                    raise ValueError("the gzip data is cut off")
            try:
                yield inflater.decompress(data, CHUNK)
            except zlib.error:
                raise ValueError("the gzip data is corrupt") from None
            data = b""
        rest = itertools.chain([inflater.unused_data], iter(lambda: file.read(_INPUT), b""))
        data = next(filter(None, (piece.lstrip(b"\0") for piece in rest)), b"")
