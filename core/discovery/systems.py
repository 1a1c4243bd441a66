"""Where Windows and macOS keep what Linux has under one root: on several drives, or on a volume of its own."""

import os
import re
import string
import sys
from typing import Dict, List, Optional

from ..fs.root import Root

# macOS joins this volume to the root with firmlinks, which other systems, and copies, show as empty folders.
DATA_VOLUME = "/System/Volumes/Data"
_IN_PRIVATE = re.compile(r"/(?:etc|tmp|var)(?:/|$)")  # the links that lead there are not on the Data volume
_KINDS_OF_DRIVE = {2: "removable", 3: "fixed", 4: "network", 5: "optical", 6: "RAM"}  # by GetDriveType's answer


def live_top() -> str:
    """On Windows a bare separator would mean the current drive, which may be the responder's stick."""
    return os.environ.get("SYSTEMDRIVE", "C:") + os.sep if sys.platform == "win32" else os.sep


def drive_of(root: Root) -> str:
    """The system drive of a live Windows host, such as `C:`. Empty for any other root."""
    return root.host_path(root.top).partition("/")[0]


def is_windows(root: Root) -> bool:
    """Whether a root is that of Windows, live or in an image. The drive letter makes the names match in any case."""
    return bool(drive_of(root) or root.directory("C:/Windows/System32"))


def drives() -> Dict[str, str]:
    """The kind of each drive of this host, such as {"C:": "fixed"}."""
    kinds: Dict[str, str] = {}
    if sys.platform == "win32":
        import ctypes

        ask = ctypes.windll.kernel32.GetDriveTypeW
        answers = {f"{letter}:": ask(f"{letter}:\\") for letter in string.ascii_uppercase}
        kinds = {drive: _KINDS_OF_DRIVE[answer] for drive, answer in answers.items() if answer in _KINDS_OF_DRIVE}
    return kinds


def tops(root: Root) -> List[str]:
    """The local directories that stand for the host's root: the top, and a Data volume that is not joined to it."""
    data = root.directory(DATA_VOLUME)
    if not data:
        return [root.top]
    users, same = root.directory("/Users"), root.directory(DATA_VOLUME + "/Users")
    return [root.top] if users and same and root.fs.identity(users) == root.fs.identity(same) else [root.top, data]


def spellings(path: str) -> List[str]:
    """A path that a host recorded, then the other places where an image of a Mac may have it."""
    if not path.startswith("/") or path == "/":
        return [path]
    private = ["/private" + path] if _IN_PRIVATE.match(path) else []
    return [path, *private, DATA_VOLUME + (private or [path])[0]]


def directory(root: Root, path: str) -> Optional[str]:
    """As `Root.directory`, under any of a path's spellings."""
    return next(filter(None, map(root.directory, spellings(path))), None)


def is_whole(root: Root) -> bool:
    return any(map(root.resolve, ("/etc/passwd", "/etc/hostname", "/private/etc/passwd", "/Windows/System32")))
