"""Opening evidence without changing it, following it or hanging on it."""

import errno
import os
import stat
from typing import Any, BinaryIO, Dict

_READ = os.O_RDONLY | sum(getattr(os, name, 0) for name in ("O_NOFOLLOW", "O_NONBLOCK", "O_BINARY"))
_SPARE_ATIME = getattr(os, "O_NOATIME", 0)


class Unreadable(Exception):
    """Nothing more can be read from a file. The message is the reason in its problem line."""


class Row(Dict[str, Any]):
    """A database row that knows where it lay. A column that this schema version lacks reads as None."""

    ref = ""
    deleted = False

    def __missing__(self, column: str) -> None:
        return None


def open_evidence(local: str, buffering: int = -1) -> BinaryIO:
    """Open a regular file for reading. A link, FIFO or device raises OSError."""
    try:
        descriptor = os.open(local, _READ | _SPARE_ATIME)
    except PermissionError as error:
        if error.errno != errno.EPERM:  # only a file's owner may ask to spare its access time
            raise
        descriptor = os.open(local, _READ)
    try:
        if not stat.S_ISREG(os.fstat(descriptor).st_mode):
            raise OSError(errno.EINVAL, "not a regular file", local)
    except OSError:
        os.close(descriptor)
        raise
    return open(descriptor, "rb", buffering=buffering)  # type: ignore[return-value,unused-ignore]


def reason(error: BaseException) -> str:
    """The cause of an error as problem lines give it: for the operating system's, its message in lower case."""
    if isinstance(error, OSError) and error.strerror:
        return error.strerror.lower()
    return str(error) or type(error).__name__
