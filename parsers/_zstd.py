"""Zstandard (RFC 8878): frames and their blocks."""

from ..core.formats.zstd import MAGIC, ZstdError, chunks, native_library

__all__ = ["MAGIC", "ZstdError", "chunks", "native_library"]
