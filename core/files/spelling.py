"""One absolute path for a file, however an agent spelled it. The examined host is never consulted."""

import ntpath
import posixpath
import re
from typing import Dict, Iterator, Tuple
from urllib.parse import unquote

from ..results.saved_rows import Row

_WINDOWS = re.compile(r"[A-Za-z]:(?:[/\\]|$)|\\\\")
_DRIVE_AS_FOLDER = re.compile(r"(?:/cygdrive)?/([A-Za-z]):?(?:/|$)")  # as Git Bash and URLs write one
_HOME = re.compile(r"(?:[A-Za-z]:)?(?:/var)?/(?:(?:home|Users)/[^/]+|root)(?=/)")
_PATTERN = re.compile(r"[*?]")


class Spellings:
    """Windows ignores case, so there the first spelling of a path stands for all."""

    def __init__(self) -> None:
        self._first: Dict[Tuple[str, str], str] = {}

    def absolute(self, path: str, row: Row) -> str:
        whole = absolute(path, row["project_path"], row["source_file"])
        return self._first.setdefault((row["host"], whole.lower()), whole) if is_windows(whole) else whole


def absolute(path: str, project: str, source_file: str = "") -> str:
    """A relative path stays so if the project is not known. `source_file` tells where the user's home is."""
    if path.startswith("file:///"):
        path = unquote(path[7:])
    elif "://" in path[:40]:
        return path  # on another machine
    if path == "~" or path.startswith(("~/", "~\\")):
        home = _HOME.match(source_file.replace("\\", "/"))
        if not home:
            return path
        path = home.group() + path[1:]
    if path.startswith(("\\\\?\\", "//?/")) and _WINDOWS.match(path, 4):
        path = path[4:]
    drive = _DRIVE_AS_FOLDER.match(path)
    if drive and (is_windows(project) or path[2:3] == ":"):
        path = f"{drive.group(1)}:/{path[drive.end() :]}"
    if is_windows(path) or is_windows(project):
        whole = ntpath.normpath(ntpath.join(project, path))
        return whole[0].upper() + whole[1:]
    if "://" in project[:40]:
        return f"{project.rstrip('/')}/{path}" if path[:1] != "/" else path
    return posixpath.normpath(posixpath.join(project, path))


def is_windows(path: str) -> bool:
    return bool(_WINDOWS.match(path))


def is_absolute(path: str) -> bool:
    return path.startswith("/") or is_windows(path)


def is_pattern(path: str) -> bool:
    return bool(_PATTERN.search(path))


def comparable(path: str) -> str:
    return path.replace("\\", "/").lower().rstrip("/") if is_windows(path) else path.rstrip("/")


def fixed_folder(path: str) -> str:
    """The path in its `comparable` form, up to the first name that has a wildcard."""
    start = re.split(r"[*?\[{]", comparable(path), maxsplit=1)
    return start[0].rpartition("/")[0] if len(start) > 1 else start[0]


def enclosing(path: str) -> Iterator[str]:
    """The path in its `comparable` form, then each folder above it. The last is empty."""
    path = comparable(path)
    yield path
    while path:
        path = path.rpartition("/")[0]
        yield path
