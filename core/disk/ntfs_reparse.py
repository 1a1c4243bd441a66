"""Reparse points: links, and files whose contents only a driver of Windows can give."""

import errno
import struct
from typing import Optional

from ..real_files import IN_THE_CLOUD
from .file_runs import HOLE, Contents, Stored, damaged
from .ntfs_compression import Overlaid
from .ntfs_records import DATA, ENCRYPTED, REPARSE, Record, Table, text_of

_JUNCTION, _SYMLINK, _WSL_LINK = 0xA0000003, 0xA000000C, 0xA000001D
LINKS = (_JUNCTION, _SYMLINK, _WSL_LINK)
_CLOUD, _ANY_PROVIDER = 0x9000001A, 0xF000
_OVERLAY, _OVERLAY_STREAM = 0x80000017, "WofCompressedData"
# The size of a chunk, by the overlay's version, its provider, the provider's version and the algorithm.
_XPRESS_UNITS = {struct.pack("<4I", 1, 2, 1, kind): size for kind, size in ((0, 4096), (2, 8192), (3, 16384))}
_ELSEWHERE = {
    _OVERLAY: "packed by Windows (WOF) with LZX or into a WIM; copy it from the volume mounted on Windows",
    0x80000013: "deduplicated by Windows Server; copy it from the volume mounted on Windows",
}
_OFFLINE, RECALLED = 0x1000, 0x440000  # Windows flags; the last for fetching on opening or on reading
_LONGEST = 16384 + 8


def _value(table: Table, record: Record) -> bytes:
    if not record.pieces(REPARSE):
        return b""
    contents = table.contents(record.pieces(REPARSE))
    return contents.exactly(0, min(contents.size, _LONGEST))


def tag_of(table: Table, record: Record) -> int:
    return int.from_bytes(_value(table, record)[:4], "little")


def link_text(table: Table, record: Record) -> str:
    """With forward slashes, as in `C:/Users/alice`. A mounted volume keeps the spelling of Windows."""
    value = _value(table, record)
    tag, size, start, length = struct.unpack_from("<IH2xHH", value)
    if tag == _WSL_LINK:
        return value[12 : 8 + size].decode("utf-8", "surrogateescape") or _old_wsl_link(table, record)
    start += 20 if tag == _SYMLINK else 16
    text = text_of(value[start : start + length])
    if text.startswith("\\??\\") and text[5:6] != ":":
        return text
    return (text[4:] if text.startswith("\\??\\") else text).replace("\\", "/")


def _old_wsl_link(table: Table, record: Record) -> str:
    contents = table.contents(record.pieces(DATA))
    return contents.exactly(0, min(contents.size, _LONGEST)).decode("utf-8", "surrogateescape")


def contents_of(table: Table, record: Record) -> Contents:
    """What a program on Windows would read, or OSError."""
    unit = tag_of(table, record) == _OVERLAY and _XPRESS_UNITS.get(_value(table, record)[8:24])
    reason = None if unit else _why_unreadable(table, record)
    if reason:
        raise OSError(errno.ENOTSUP, reason)
    contents = table.contents(record.pieces(DATA))
    return Overlaid(table.contents(record.pieces(DATA, _OVERLAY_STREAM)), unit, contents.size) if unit else contents


def _why_unreadable(table: Table, record: Record) -> Optional[str]:
    """Why a file's clusters are not its contents."""
    flags, tag, pieces = record.standard()[4], tag_of(table, record), record.pieces(DATA)
    if flags & ENCRYPTED or any(piece.flags & ENCRYPTED for piece in pieces):
        return "encrypted with EFS; it opens only with its user's key"
    if tag in _ELSEWHERE:
        return _ELSEWHERE[tag]
    if not record.is_whole and not tag and flags & 0x400:
        raise damaged("the record that says what kind of file it is, is missing")
    if not tag:
        return None
    contents = table.contents(pieces)
    has_holes = isinstance(contents, Stored) and any(r.place == HOLE and r.start < contents.size for r in contents.runs)
    if not has_holes and not flags & (_OFFLINE | RECALLED):
        return None
    return IN_THE_CLOUD if tag & ~_ANY_PROVIDER == _CLOUD else f"a placeholder (reparse tag {tag:#x}) without contents"
