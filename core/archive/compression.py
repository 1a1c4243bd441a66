"""Decompression in bounded pieces, which gives all the bytes that come before any damage."""

import functools
import sys
from typing import Any, BinaryIO, Callable, Iterator, NamedTuple, Optional, Tuple

from ..formats import gzip, zstd
from ..limits import LimitError
from .member import CHUNK, Damaged, Piece, Unsupported

_INPUT = 1 << 16


def optional_module(name: str) -> Any:
    """`bz2` or `lzma`, which a Python may be built without."""
    try:
        if name == "bz2":
            import bz2

            return bz2
        import lzma

        return lzma
    except ImportError:
        raise Unsupported(f"this Python was built without the {name} module") from None


class Codec(NamedTuple):
    name: str
    magic: Tuple[bytes, ...]
    decoder: Optional[Callable[[], Any]]


CODECS = (
    Codec("gzip", (gzip.MAGIC,), functools.partial(gzip.Inflater, gzip.WINDOW_BITS)),
    Codec("bzip2", tuple(b"BZh%d" % n for n in range(1, 10)), lambda: optional_module("bz2").BZ2Decompressor()),
    Codec("xz", (b"\xfd7zXZ\x00",), lambda: optional_module("lzma").LZMADecompressor()),
    Codec("lzma", (b"\x5d\x00\x00",), lambda: optional_module("lzma").LZMADecompressor()),
    Codec("zstd", zstd.STARTS, None),
)


def sniff(head: bytes) -> Optional[Codec]:
    return next((codec for codec in CODECS if head.startswith(codec.magic)), None)


def decode(file: BinaryIO, decoder: Any, name: str, most_input: int = sys.maxsize) -> Iterator[bytes]:
    """One compressed stream, leaving `file` just past it. Raises Damaged."""
    while not decoder.eof:
        data = b""
        if decoder.needs_input:
            data = file.read(min(_INPUT, most_input))
            most_input -= len(data)
            if not data:
                raise Damaged(f"the {name} data is cut short")
        try:
            plain = decoder.decompress(data, CHUNK)
        except Exception as error:  # each library has an error of its own
            raise Damaged(f"the {name} data is corrupt ({str(error).rpartition(': ')[2].lower()})") from None
        yield plain
    file.seek(-len(decoder.unused_data), 1)


def decode_zstd(file: BinaryIO) -> Iterator[bytes]:
    try:
        yield from zstd.chunks(file, sys.maxsize)  # the archive's own budget bounds it
    except LimitError:
        raise
    except ValueError as error:
        raise Damaged(f"the zstd data is corrupt ({error})") from None


def pieces(file: BinaryIO, codec: Codec) -> Iterator[Piece]:
    """Every stream of a file, since parallel compressors write many. After damage, it goes on at the next one."""
    while True:
        start = file.tell()
        try:
            yield from decode(file, codec.decoder(), codec.name) if codec.decoder else decode_zstd(file)
        except Damaged as damage:
            yield damage
            if not codec.decoder or not _resume(file, codec, start + 1):
                return
            continue
        if not codec.decoder or not _skip_padding(file):
            return
        end = file.tell()
        if not file.read(8).startswith(codec.magic):
            # As gzip does, pass over what trails the last stream. If it held members, the tar has no end marker.
            if not _resume(file, codec, end):
                return
            yield Damaged(f"the {codec.name} data is corrupt at byte {end}")
            continue
        file.seek(end)


def _skip_padding(file: BinaryIO) -> bool:
    """Pass over the zeros that tapes and block copies add, and say whether anything follows."""
    for block in iter(lambda: file.read(512), b""):
        rest = block.lstrip(b"\0")
        if rest:
            file.seek(-len(rest), 1)
            return True
    return False


def _resume(file: BinaryIO, codec: Codec, offset: int) -> bool:
    """Move to the next stream that decodes. Chance puts the magic bytes into any large file."""
    assert codec.decoder
    while True:
        offset = find(file, codec.magic, offset)
        if offset < 0:
            return False
        file.seek(offset)
        trial = decode(file, codec.decoder(), codec.name)
        try:
            next(trial, b""), next(trial, b"")
        except Damaged:
            offset += 1
            continue
        file.seek(offset)
        return True


def find(file: BinaryIO, needles: Tuple[bytes, ...], offset: int) -> int:
    """Where the first of some short byte strings lies, at or after `offset`; -1 if nowhere."""
    while True:
        file.seek(offset)
        block = file.read(_INPUT + 16)
        found = [at for at in map(block.find, needles) if at >= 0]
        if found:
            return offset + min(found)
        if len(block) <= _INPUT:
            return -1
        offset += _INPUT
