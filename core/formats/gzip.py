"""Gzip as a stream of bounded pieces."""

import zlib
from typing import BinaryIO, Iterator

from .text import CHUNK, chunks_of

MAGIC = b"\x1f\x8b\x08"
WINDOW_BITS = 16 + zlib.MAX_WBITS  # how zlib is asked for gzip's header and checksum


def chunks(file: BinaryIO) -> Iterator[bytes]:
    """Decompress every stream of a file. Yields what it can, then raises ValueError."""
    inflater = zlib.decompressobj(WINDOW_BITS)
    try:
        for data in chunks_of(file):
            while data:
                inflater = zlib.decompressobj(WINDOW_BITS) if inflater.eof else inflater
                yield inflater.decompress(data, CHUNK)
                data = inflater.unused_data.lstrip(b"\0") if inflater.eof else inflater.unconsumed_tail
        yield inflater.flush()
    except zlib.error:
        raise ValueError("the gzip data is corrupt") from None
    if not inflater.eof:
        raise ValueError("the gzip data is cut off")
