"""The project of a Gemini CLI folder. Older releases keep only the SHA-256 of its path, so candidates are hashed."""

import hashlib
import itertools
import re
from typing import Any, Iterable, Iterator

from ._content import decode, dig
from ._contract import Source, Unreadable

_HASH = re.compile(r"[0-9a-f]{64}")
# A path inside a JSON string: from a slash or a drive letter to the end of the line or the string.
_PATH = re.compile(r"(?:(?<![^\s\"'=:(n])/|[A-Za-z]:\\\\)(?:[^\"\\\n]|\\\\){1,400}")
_PATH_END = re.compile(r"[/\\\s:,;'`)]|\.(?:\s|$)|$")
_INNER_FOLDERS = ("chats", "checkpoints", "tool-outputs")
_SEARCHED_BYTES = 1 << 20
_MOST_CANDIDATES = 50_000


def folder_of(source: Source) -> str:
    """The project's folder under `tmp`, as a path from the base; empty for carved records."""
    parts = source.parts[:-1]
    inner = next((index for index, part in enumerate(parts) if part in _INNER_FOLDERS), len(parts))
    return "/" + "/".join(parts[:inner]) if parts else ""


def project_of(source: Source, digest: Any = None) -> str:
    """`digest` is the hash that a transcript's header gives."""
    folder = folder_of(source)
    name = folder.rpartition("/")[2]
    marker = source.near(f"{folder}/.project_root") if folder else None
    marked = "".join(_read(marker, 8192)).strip() if marker else ""
    if marked:
        return marked
    registry = dig(source.lookup(f"{folder}/../../projects.json"), "projects") if folder else None
    registry = registry if isinstance(registry, dict) else {}
    named = next((path for path, slug in registry.items() if slug == name), "")
    digest = name if _HASH.fullmatch(name) else digest
    if named or not digest:
        return named
    mentioned = (path for text in _read(source, _SEARCHED_BYTES) for path in _paths_in(text)) if folder else ()
    return matching(digest, itertools.chain(registry, source.known_projects(), mentioned))


def matching(digest: str, candidates: Iterable[str]) -> str:
    for path in itertools.islice(candidates, _MOST_CANDIDATES):
        for form in _forms(path):
            if digest in (_hashed(form), _hashed(form.lower())):  # Qwen Code lowers a Windows path first
                return form
    return ""


def _forms(path: str) -> Iterator[str]:
    yield path
    drive = re.match(r"/?([A-Za-z]):?[/\\]", path)
    if drive:
        rest = path[drive.end() :].replace("/", "\\")
        yield from (f"{letter}:\\{rest}" for letter in (drive.group(1).upper(), drive.group(1).lower()))


def _hashed(path: str) -> str:
    return hashlib.sha256(path.encode("utf-8", "replace")).hexdigest()


def _paths_in(text: str) -> Iterator[str]:
    """Every prefix that could be a folder. Only a matching hash makes one the project."""
    seen = set()
    for match in _PATH.finditer(text):
        path = match.group().replace("\\\\", "\\")
        for end in _PATH_END.finditer(path, 1):
            prefix = path[: end.start()]
            if prefix not in seen:
                seen.add(prefix)
                yield prefix


def _read(source: Source, size: int) -> Iterator[str]:
    """The start of a file, or nothing if it cannot be read."""
    try:
        data = source.peek().open().read(size)
    except (OSError, Unreadable):
        return
    yield decode(data)
