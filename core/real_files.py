"""Opening evidence without changing it, following it or hanging on it."""

import errno
import os
import stat
import sys
from typing import Any, BinaryIO, Dict

from . import windows

IN_THE_CLOUD = "stored in the cloud, not on this disk"
_READ = os.O_RDONLY | sum(getattr(os, name, 0) for name in ("O_NOFOLLOW", "O_NONBLOCK"))
_SPARE_ATIME = getattr(os, "O_NOATIME", 0)
_REPARSE_POINT, _OFFLINE, _RECALL_ON_OPEN, _RECALL_ON_DATA_ACCESS = 0x400, 0x1000, 0x40000, 0x400000
_NAME_SURROGATE = 0x20000000  # in a reparse tag: it stands for another file
_DATALESS = 0x40000000  # in macOS's `st_flags`
_SHARING_VIOLATIONS = (32, 33)


class Unreadable(Exception):
    """Nothing more can be read from a file. The message is the reason in its problem line."""


class Row(Dict[str, Any]):
    """A database row that knows where it lay. A column that this schema version lacks reads as None."""

    ref = ""
    deleted = False

    def __missing__(self, column: str) -> None:
        return None


def is_link(status: os.stat_result) -> bool:
    """Whether an `lstat` result is a symbolic link or a Windows junction."""
    if attributes(status) & _REPARSE_POINT:
        return bool(getattr(status, "st_reparse_tag", _NAME_SURROGATE) & _NAME_SURROGATE)
    return stat.S_ISLNK(status.st_mode)


def is_placeholder(status: os.stat_result) -> bool:
    """Whether reading a file, or listing a folder, would make OneDrive, iCloud or the like download it."""
    bits = attributes(status)
    is_recalled = bits & _RECALL_ON_DATA_ACCESS or (bits & _REPARSE_POINT and bits & (_OFFLINE | _RECALL_ON_OPEN))
    return bool(is_recalled or (getattr(status, "st_flags", None) or 0) & _DATALESS)


def attributes(status: os.stat_result) -> int:
    """Windows' attributes of a file. Other systems lack the field, and a result that was built by hand has None."""
    return getattr(status, "st_file_attributes", None) or 0


def open_evidence(local: str, buffering: int = -1) -> BinaryIO:
    """Open a regular file for reading. A link, FIFO, device or cloud placeholder raises OSError."""
    descriptor = _open(local)
    try:
        if not stat.S_ISREG(os.fstat(descriptor).st_mode):
            raise OSError(errno.EINVAL, "not a regular file", local)
    except OSError:
        os.close(descriptor)
        raise
    return open(descriptor, "rb", buffering=buffering)  # type: ignore[return-value,unused-ignore]


def _open(local: str) -> int:
    if sys.platform == "win32":
        local = local if local.startswith(windows.LONG) else windows.extended(local)
        _look_first(local)
        return windows.open_shared(local)
    if sys.platform == "darwin":
        _look_first(local)
    try:
        return os.open(local, _READ | _SPARE_ATIME)
    except PermissionError as error:
        if error.errno != errno.EPERM:  # only a file's owner may ask to spare its access time
            raise
        return os.open(local, _READ)


def _look_first(local: str) -> None:
    """Where opening a file could follow it or download it, and no flag says not to."""
    status = os.lstat(local)
    if is_placeholder(status):
        raise OSError(errno.EINVAL, IN_THE_CLOUD, local)
    if is_link(status) or not stat.S_ISREG(status.st_mode):
        raise OSError(errno.EINVAL, "not a regular file", local)


def reason(error: BaseException) -> str:
    """The cause of an error as problem lines give it: for the operating system's, its message in lower case."""
    if not (isinstance(error, OSError) and error.strerror):
        return str(error) or type(error).__name__
    code = getattr(error, "winerror", None)
    if code in _SHARING_VIOLATIONS:
        return "in use by another program"
    # Windows words its errors in the machine's language. It calls EINVAL all that C has no name for.
    is_named_by_c = code and error.errno and error.errno != errno.EINVAL
    return (os.strerror(error.errno or 0) if is_named_by_c else error.strerror).lower().rstrip(".")
