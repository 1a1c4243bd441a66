"""Copying one file into the archive while its agent may still be writing to it."""

import hashlib
import os
from typing import BinaryIO, Callable, NamedTuple, Optional, Tuple

from ..archive.tar_writer import TarWriter, header, padding
from ..fs.file_system import FileSystem
from ..real_files import reason

_WHOLE = 4 << 20  # a file up to this size is read before its header is written, so the two always agree
_CHUNK = 1 << 20
_ATTEMPTS = 4
_SHRANK = "the file shrank while it was read"


class Copy(NamedTuple):
    size: int = 0
    sha256: str = ""  # of the archived bytes; empty if nothing was archived
    error: str = ""  # why nothing was, or what is special about the copy
    stat: Optional[os.stat_result] = None  # once open, before any reading


class OutOfTime(Exception):
    """The time budget ended during a copy, which has been taken back."""


def copy_file(
    tar: TarWriter,
    fs: FileSystem,
    local: str,
    name: str,
    is_late: Callable[[], bool],
    listed: Optional[os.stat_result] = None,
) -> Copy:
    """Archive a file as far as it reached when it was opened. Only a failure to write the archive raises OSError.

    `listed` is how the walk saw it, at a path free of links.
    """
    try:
        file = fs.open(local, buffering=0)
    except OSError as error:
        return Copy(error=reason(error))
    with file:
        status = fs.status_once_open(local, file)
        if listed and not os.path.samestat(listed, status) and fs.passes_link(local):
            return Copy(error="a folder above it became a link after it was listed")
        size, why = status.st_size, ""
        for _ in range(_ATTEMPTS):
            length, digest, fault = _attempt(tar, file, name, size, int(status.st_mtime), is_late)
            why = fault or why
            if digest:
                return Copy(length, digest, why and f"{length} of {status.st_size} bytes: {why}", status)
            if fault and not length and size <= _WHOLE:
                break
            # A header that promised more than there was is taken back: padding would invent bytes.
            size = length or min(size, _WHOLE)
    return Copy(error=why, stat=status)


def _attempt(
    tar: TarWriter, file: BinaryIO, name: str, size: int, mtime: int, is_late: Callable[[], bool]
) -> Tuple[int, str, str]:
    """How many of `size` bytes could be read, their hash if they were archived, and why no more could be."""
    if size <= _WHOLE:
        data, fault = _read(file, 0, size)
        if fault and fault != _SHRANK and not data:
            return 0, "", fault
        tar.add(name, data, mtime)
        return len(data), hashlib.sha256(data).hexdigest(), fault
    mark, digest, done = tar.mark(), hashlib.sha256(), 0
    tar.write(header(name, size, mtime))
    while done < size:
        if is_late():
            tar.rewind(mark)
            raise OutOfTime
        data, fault = _read(file, done, min(_CHUNK, size - done))
        done += len(data)
        if fault:
            tar.rewind(mark)
            return done, "", fault
        digest.update(data)
        tar.write(data)
    tar.write(padding(size))
    return size, digest.hexdigest(), ""


def _read(file: BinaryIO, offset: int, count: int) -> Tuple[bytes, str]:
    data = b""
    try:
        file.seek(offset)
        while len(data) < count:
            more = file.read(count - len(data))
            if not more:
                return data, _SHRANK
            data += more
    except OSError as error:
        return data, reason(error)
    return data, ""
