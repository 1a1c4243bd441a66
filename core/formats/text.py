"""Text as people and Windows save it: UTF-8 or UTF-16, with or without a byte order mark."""

import codecs
import io
from typing import Any, BinaryIO, Iterable, Iterator, Tuple

CHUNK = 1 << 16  # small enough to come from the heap: larger buffers are mapped and faulted in afresh each time
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)


def sniff(head: bytes) -> Tuple[str, int]:
    """The encoding of a text that starts with `head`, and the length of its byte order mark."""
    for mark, encoding in _MARKS:
        if head.startswith(mark):
            return encoding, len(mark)
    # Unmarked UTF-16 has a NUL in every other byte. A run of NULs left by a crash has them in all.
    even, odd = head[0:16:2], head[1:16:2]
    if len(head) >= 4 and all(even) and not any(odd):
        return "utf-16-le", 0
    if len(head) >= 4 and all(odd) and not any(even):
        return "utf-16-be", 0
    return "utf-8", 0


def from_utf8(data: bytes) -> str:
    """Decode UTF-8, keeping lone surrogates. A byte that is not UTF-8 is kept as one too: U+DC00 plus its value."""
    try:
        return data.decode("utf-8", "surrogatepass")
    except UnicodeDecodeError:
        return data.decode("utf-8", "surrogateescape")


def decode(data: bytes) -> str:
    """A whole file's text, without its byte order mark."""
    encoding, mark = sniff(data[:16])
    if encoding == "utf-8":
        return from_utf8(data[mark:])
    return from_utf8(b"".join(_transcode([data[mark:]], encoding)))


def utf8_stream(stream: BinaryIO) -> BinaryIO:
    """The rest of a buffered stream as UTF-8 with no byte order mark, whatever it was saved as."""
    encoding, mark = sniff(stream.peek(16)[:16])  # type: ignore[attr-defined]
    stream.read(mark)
    return stream if encoding == "utf-8" else stream_of(_transcode(chunks_of(stream), encoding))


def chunks_of(stream: BinaryIO) -> Iterator[bytes]:
    return iter(lambda: stream.read(CHUNK), b"")


def stream_of(chunks: Iterable[bytes]) -> BinaryIO:
    """A buffered stream over pieces of bytes, such as a decompressor's."""
    return io.BufferedReader(_Chunks(iter(chunks)), CHUNK)


def _transcode(chunks: Iterable[bytes], encoding: str) -> Iterator[bytes]:
    decoder = codecs.getincrementaldecoder(encoding)("replace")
    for chunk in chunks:
        yield decoder.decode(chunk).encode("utf-8")
    yield decoder.decode(b"", True).encode("utf-8")


class _Chunks(io.RawIOBase):
    def __init__(self, chunks: Iterator[bytes]) -> None:
        self._chunks = chunks
        self._rest = memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        while not self._rest:
            chunk = next(self._chunks, None)
            if chunk is None:
                return 0
            self._rest = memoryview(chunk)
        count = min(len(buffer), len(self._rest))
        buffer[:count] = self._rest[:count]
        self._rest = self._rest[count:]
        return count
