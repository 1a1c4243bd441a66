"""Text as people and Windows save it: UTF-8 or UTF-16, with or without a byte order mark."""

from ..core.formats.text import chunks_of, decode, from_utf8, stream_of, utf8_stream

__all__ = ["chunks_of", "decode", "from_utf8", "stream_of", "utf8_stream"]
