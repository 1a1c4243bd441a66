"""Zstandard data inside a file, such as a database value. A Source decompresses a whole file by itself."""

from ..core.formats.zstd import MAGIC, ZstdError, chunks, native_library

__all__ = ["MAGIC", "ZstdError", "chunks", "native_library"]
