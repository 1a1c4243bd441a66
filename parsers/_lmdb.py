"""The entries of one named table in an LMDB file, as a 64-bit, little-endian machine writes it."""

from ..core.formats.lmdb import entries

__all__ = ["entries"]
