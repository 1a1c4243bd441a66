"""A folder of host archives or disk images, given as one input."""

import os
import re
import stat
from typing import Callable, List, NamedTuple, Optional, Sequence

from .. import catalog
from ..fs.os_files import OsFileSystem, without_links
from ..survey import packed, scan
from ..windows import extended
from .evidence import ReadOptions

_ARCHIVE = re.compile(
    r"(.+?)\.(?:zip|7z|rar|tar|tgz|tbz2?|txz|tzst|tar\.(?:gz|bz2|xz|lzma|zst))", re.IGNORECASE | re.DOTALL
)
_SURELY_DISK = re.compile(r"\.(?:e01|00[12]|dd|a?vhdx?|vmdk|qcow2)$", re.IGNORECASE)  # if not, the run must say so
_SYSTEM_FOLDERS = {"home", "users", "root", "etc", "var", "tmp", "srv", "fs", "c", "[root]", "uploads"}
_CLUTTER = {"lost+found", "system volume information", "$recycle.bin", "__macosx"}
_OUTPUTS = frozenset(("sessions.jsonl", "restored.jsonl"))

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
        beside = os.path.join(path, "timeline.jsonl")
        is_output = all(map(os.path.isfile, (beside, os.path.join(path, "inventory.json"))))
        if is_output and not is_timeline(path) and not _is_same(path, output):
            found.append(Input(beside, False))
    return found


def is_archive(path: str) -> bool:
    return bool(_ARCHIVE.fullmatch(path)) and not os.path.isdir(path)


def holds_evidence(folder: str) -> bool:
    """For an earlier output's folder: whether anything in it is neither an output nor clutter."""
    table = catalog.load().home.folded
    for name in _names_in(folder) or ():
        path = os.path.join(folder, name)
        is_folder = os.path.isdir(path) and name[0] != "." and name.lower() not in _CLUTTER
        if is_folder and _OUTPUTS.isdisjoint(_names_in(path) or _OUTPUTS):
            return True
        if table.step(table.start, name) or _ARCHIVE.fullmatch(name) or _SURELY_DISK.search(name):
            return True
    return False


def _stands_alone(path: str, is_timeline: IsTimeline) -> bool:
    is_collection = os.path.isfile(os.path.join(path, "manifest.jsonl")) and os.path.isdir(os.path.join(path, "fs"))
    return is_collection or bool(is_timeline(path))


def _members(folder: str, output: str, levels: int, is_timeline: IsTimeline) -> Optional[List[str]]:
    """The archives, disks, collections and timelines in a folder. None if anything in it may be evidence itself."""
    names, table = _names_in(folder), catalog.load().home.folded
    if names is None or any(table.step(table.start, name) for name in names) or scan.is_container_image(names):
        return None
    paths = {name: os.path.join(folder, name) for name in sorted(names)}
    folders = {name: path for name, path in paths.items() if os.path.isdir(path)}
    archives = {path: _ARCHIVE.fullmatch(name) for name, path in paths.items() if name not in folders}
    members = [path for path, match in archives.items() if match]
    members += _disks(folder, [name for name, path in paths.items() if path in archives and not archives[path]])
    # A transcript beside the archives must not be lost. Without any, the folder is a loose tree that holds one.
    members += [path for path in archives if members and _is_transcript(path)]
    unpacked = {match.group(1) for match in archives.values() if match}
    for name, path in folders.items():
        if name.lower() in _CLUTTER or name[0] == "." or _is_same(path, output):
            continue
        if _stands_alone(path, is_timeline):
            members += [] if name in unpacked else [path]
            continue
        may_hold_inputs = levels and name.lower() not in _SYSTEM_FOLDERS
        inner = _members(path, output, levels - 1, is_timeline) if may_hold_inputs else None
        if inner is None or (not inner and _names_in(path)):
            return None
        members += inner
    return sorted(members)


def _is_transcript(path: str) -> bool:
    from . import single_file

    try:
        return bool(single_file.read(path, catalog.load(), ReadOptions()))
    except OSError:
        return False


def _disks(folder: str, names: List[str]) -> List[str]:
    """One file for each image. What cannot be read may be one, and its failure is then reported."""
    if not names:
        return []
    from ..disk import disk

    fs, top = OsFileSystem(), extended(without_links(folder))

    def is_disk(local: str) -> bool:
        status = fs.status(local)
        if not (status and stat.S_ISREG(status.st_mode) and status.st_size):
            return False
        try:
            return disk.is_disk(fs, local) or bool(_SURELY_DISK.search(local))
        except OSError:
            return packed.kind_by_name(fs.name(local)) == packed.DISK

    found = filter(is_disk, (fs.child(top, name) for name in names if not name.startswith("._")))
    return [os.path.join(folder, fs.name(local)) for local in disk.whole_images(fs, found)]


def _names_in(folder: str) -> Optional[List[str]]:
    try:
        return OsFileSystem().listdir(extended(without_links(folder)))
    except OSError:
        return None


def _is_same(path: str, other: str) -> bool:
    return bool(other) and without_links(path) == without_links(other)
