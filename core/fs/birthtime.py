"""When a file was created. Linux records it, but only `statx` tells, and Python has no call for that."""

import functools
import os
import struct
import sys
from typing import Callable

_CURRENT_DIRECTORY, _NO_FOLLOW, _WANT_BIRTH = -100, 0x100, 0x800
_STATX_SIZE = 256
_MASK_AND_BIRTH = struct.Struct("=I76xq")


def of(local: str, status: os.stat_result) -> int:
    """Epoch seconds, or 0 where the system or the file system does not say."""
    platform: str = sys.platform
    if platform == "linux":
        return _statx()(local)
    # Before Python 3.12, Windows gives the creation time as ctime.
    return max(0, int(getattr(status, "st_birthtime", status.st_ctime if platform == "win32" else 0)))


@functools.lru_cache(maxsize=None)
def _statx() -> Callable[[str], int]:
    try:
        import ctypes

        call = ctypes.CDLL(None).statx
    except (ImportError, OSError, AttributeError):  # a Python without ctypes, or a C library from before 2018
        return lambda local: 0
    answer = ctypes.create_string_buffer(_STATX_SIZE)

    def birth(local: str) -> int:
        if call(_CURRENT_DIRECTORY, os.fsencode(local), _NO_FOLLOW, _WANT_BIRTH, answer):
            return 0
        mask, seconds = _MASK_AND_BIRTH.unpack_from(answer.raw)
        return int(seconds) if mask & _WANT_BIRTH else 0

    return birth
