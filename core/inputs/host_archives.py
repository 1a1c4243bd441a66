"""A folder of host archives, given as one input."""

import os
import re
from typing import Callable, List, NamedTuple, Optional, Sequence

from .. import catalog

_ARCHIVE = re.compile(r"(.+?)\.(?:zip|tar|tgz|tbz2?|txz|tzst|tar\.(?:gz|bz2|xz|lzma|zst))", re.IGNORECASE | re.DOTALL)
_SYSTEM_FOLDERS = {"home", "users", "root", "etc", "var", "tmp", "srv", "fs", "c", "[root]", "uploads"}
_CLUTTER = {"lost+found", "system volume information", "$recycle.bin", "__macosx"}

IsTimeline = Callable[[str], object]  # whether a path is an earlier output


class Input(NamedTuple):
    path: str
    in_batch: bool  # found in a folder rather than named, so that its failure does not stop the others


def expand(paths: Sequence[str], output: str, is_timeline: IsTimeline) -> List[Input]:
    found = []
    for path in paths:
        members = (
            _members(path, output, 2, is_timeline)
            if os.path.isdir(path) and not _stands_alone(path, is_timeline)
            else None
        )
        found += [Input(member, True) for member in members] if members else [Input(path, False)]
    return found


def _stands_alone(path: str, is_timeline: IsTimeline) -> bool:
    is_collection = os.path.isfile(os.path.join(path, "manifest.jsonl")) and os.path.isdir(os.path.join(path, "fs"))
    return is_collection or bool(is_timeline(path))


def _members(folder: str, output: str, levels: int, is_timeline: IsTimeline) -> Optional[List[str]]:
    """The archives, collections and timelines in a folder. None if it holds anything that may be evidence itself."""
    try:
        entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
    except OSError:
        return None
    table = catalog.load().home.folded
    if any(table.step(table.start, entry.name) for entry in entries):
        return None
    archives = {entry.path: _ARCHIVE.fullmatch(entry.name) for entry in entries if not entry.is_dir()}
    members = [path for path, match in archives.items() if match]
    unpacked = {match.group(1) for match in archives.values() if match}
    for entry in entries:
        name = entry.name.lower()
        if not entry.is_dir() or name in _CLUTTER or name[0] == "." or _is_same(entry.path, output):
            continue
        if _stands_alone(entry.path, is_timeline):
            members += [] if entry.name in unpacked else [entry.path]
            continue
        inner = (
            _members(entry.path, output, levels - 1, is_timeline) if levels and name not in _SYSTEM_FOLDERS else None
        )
        if inner is None or (not inner and os.listdir(entry.path)):
            return None
        members += inner
    return sorted(members)


def _is_same(path: str, other: str) -> bool:
    return bool(other) and os.path.realpath(path) == os.path.realpath(other)
