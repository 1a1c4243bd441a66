"""Writing versions to a folder. A recorded path is hostile, so each name is made anew from harmless characters."""

import hashlib
import os
import re
import unicodedata
from typing import Any, Callable, Dict, Optional, Set

from ..errors import is_full_disk
from ..outputs import create_private
from ..results.rowformat import digest
from .versions import History, Version

INDEX, FOLDER = "restored.jsonl", "files"
_UNSAFE = re.compile(r"[^\w .,+=@()\[\]-]|[ .]$")
# Windows keeps the first for devices, and git would obey the settings in the second.
_RESERVED = re.compile(r"(?:con|prn|aux|nul|com\d|lpt\d) *(?:\.|$)|\.git$", re.IGNORECASE)
_LONGEST_NAME, _LONGEST_PATH = 60, 180  # in characters, of which a name's may take four bytes each


class Writer:
    """Fills a new, empty directory. A name ends in its version's number, so that no system takes it for a program."""

    def __init__(self, directory: str, redact: Optional[Callable[[str], str]] = None) -> None:
        self._redact = redact
        self._directory = directory
        self._taken: Set[str] = set()

    def write(self, file: History, number: int, version: Version, data: bytes) -> Dict[str, Any]:
        """Returns the version's line for the index."""
        about = {"path": file.path, "host": file.host, "guest": file.guest, **version.source}
        if self._redact:
            about = {name: self._redact(value) for name, value in about.items()}
            data = self._redact(data.decode("utf-8", "surrogateescape")).encode("utf-8", "surrogateescape")
        names = [name for name in re.split(r"[/\\]", about["path"].replace(":\\", "/", 1)) if name]
        relative = "/".join([FOLDER, *map(_safe, filter(None, (about["host"] or "host", about["guest"], *names)))])
        relative += f".v{number}"
        if len(relative) > _LONGEST_PATH or not self._put(relative, data):
            name = re.sub(r"[^\w.-]", "_", "".join(names[-1:])[-_LONGEST_NAME:], flags=re.ASCII)
            relative = f"{FOLDER}/~renamed/{digest(relative, len(self._taken))}-{name}.v{number}"
            self._create(relative, data)
        found = {"path": about["path"], "file": relative, "sha256": hashlib.sha256(data).hexdigest(), "size": len(data)}
        return {**found, "basis": version.basis, **about}

    def _put(self, relative: str, data: bytes) -> bool:
        """False if the name would be another's on a disk that ignores case, or if this disk cannot hold it."""
        if _folded(relative) in self._taken:
            return False
        try:
            self._create(relative, data)
        except (OSError, UnicodeError) as error:
            if isinstance(error, OSError) and is_full_disk(error):
                raise
            return False
        return True

    def _create(self, relative: str, data: bytes) -> None:
        *folders, name = relative.split("/")
        folder = self._directory
        for part in folders:  # `makedirs` would make only the last one private
            folder = os.path.join(folder, part)
            if not os.path.isdir(folder):
                os.mkdir(folder, 0o700)
        with create_private(os.path.join(folder, name)) as file:
            file.write(data)
        self._taken.add(_folded(relative))


def _safe(name: str) -> str:
    name = _UNSAFE.sub("_", name[:_LONGEST_NAME])
    return "_" + name if _RESERVED.match(name) else name


def _folded(relative: str) -> str:
    return unicodedata.normalize("NFC", relative).casefold()
