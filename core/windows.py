"""What Windows needs and `os` does not give: paths of any length, and opening a file without holding it."""

import functools
import os
import sys
from typing import Any

LONG = "\\\\?\\"  # lifts the limit of 260 characters, and turns off every rewriting of the path
_LONG_SHARE = LONG + "UNC\\"
_GENERIC_READ, _SHARE_ALL, _OPEN_EXISTING = 0x80000000, 7, 3


def extended(path: str) -> str:
    """The absolute path, in the form that Windows takes at any length."""
    path = os.path.abspath(path)
    if os.name != "nt":
        return path
    if path.startswith((LONG, "\\\\.\\")):
        return LONG + path[len(LONG) :]
    return _LONG_SHARE + path[2:] if path.startswith("\\\\") else LONG + path


def plain(path: str) -> str:
    """An extended path as people write it."""
    if path.startswith(_LONG_SHARE):
        return "\\\\" + path[len(_LONG_SHARE) :]
    return path[len(LONG) :] if path.startswith(LONG) and path[5:6] == ":" else path


if sys.platform == "win32":

    def open_shared(path: str) -> int:
        """A descriptor for reading. Unlike `os.open`'s, it lets a running agent rename or delete its own file."""
        import ctypes
        import msvcrt

        handle = _create_file()(path, _GENERIC_READ, _SHARE_ALL, None, _OPEN_EXISTING, 0, None)
        if handle == -1:
            error = ctypes.WinError(ctypes.get_last_error())
            error.filename = path
            raise error
        return msvcrt.open_osfhandle(handle, os.O_RDONLY | os.O_NOINHERIT)

    @functools.lru_cache(maxsize=None)
    def _create_file() -> Any:
        import ctypes
        from ctypes.wintypes import DWORD, HANDLE, LPCWSTR, LPVOID

        call = ctypes.WinDLL("kernel32", use_last_error=True).CreateFileW
        call.argtypes, call.restype = (LPCWSTR, DWORD, DWORD, LPVOID, DWORD, DWORD, HANDLE), ctypes.c_ssize_t
        return call
