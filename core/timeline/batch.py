"""A folder of host archives as one input, and the checkpoints that let a run over many of them resume."""

import argparse
import contextlib
import itertools
import json
import os
import re
import sys
from typing import Any, Dict, Iterator, List, NamedTuple, Optional, Sequence

from .. import catalog, outputs
from ..results.rowformat import digest, dump, read_own
from ..version import VERSION
from . import saved_timeline
from .intake import Intake
from .missing_transcripts import Habits
from .spool import Extent

RESUME_FOLDER = ".doubleagent-resume"
_ARCHIVE = re.compile(r"(.+?)\.(?:zip|tar|tgz|tbz2?|txz|tzst|tar\.(?:gz|bz2|xz|lzma|zst))", re.IGNORECASE | re.DOTALL)
_SYSTEM_FOLDERS = {"home", "users", "root", "etc", "var", "tmp", "srv", "fs", "c", "[root]", "uploads"}
_CLUTTER = {"lost+found", "system volume information", "$recycle.bin", "__macosx"}
# Options that only shape the outputs. A change in any other makes what was parsed before useless.
_AFTER_PARSING = {"inputs", "output", "argv", "command", "format", "redact", "jobs", "rules", "work_dir", "carve"}


class Input(NamedTuple):
    path: str
    in_batch: bool  # found in a folder rather than named, so that its failure does not stop the others


def expand(paths: Sequence[str], output: str) -> List[Input]:
    found = []
    for path in paths:
        members = _members(path, output, 2) if os.path.isdir(path) and not _stands_alone(path) else None
        found += [Input(member, True) for member in members] if members else [Input(path, False)]
    return found


def _stands_alone(path: str) -> bool:
    is_collection = os.path.isfile(os.path.join(path, "manifest.jsonl")) and os.path.isdir(os.path.join(path, "fs"))
    return is_collection or saved_timeline.find(path) is not None


def _members(folder: str, output: str, levels: int) -> Optional[List[str]]:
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
        if _stands_alone(entry.path):
            members += [] if entry.name in unpacked else [entry.path]
            continue
        inner = _members(entry.path, output, levels - 1) if levels and name not in _SYSTEM_FOLDERS else None
        if inner is None or (not inner and os.listdir(entry.path)):
            return None
        members += inner
    return sorted(members)


def _is_same(path: str, other: str) -> bool:
    return bool(other) and os.path.realpath(path) == os.path.realpath(other)


class Checkpoints:
    """What each finished input gave, on disk beside the spools. Inventories are read back from here one at a time."""

    def __init__(self, folder: str, args: argparse.Namespace) -> None:
        self.folder = folder
        self._options = sorted((name, repr(value)) for name, value in vars(args).items() if name not in _AFTER_PARSING)
        self._options.append(("carve", repr(bool(args.carve))))

    def name(self, path: str, number: int) -> str:
        """Names the input as it is now, and how it is read. A folder has no one time of change, so is never reused."""
        try:
            found = os.stat(path)
            state: Any = (found.st_size, found.st_mtime_ns) if os.path.isfile(path) else os.urandom(8)
        except OSError:
            state = os.urandom(8)
        return os.path.join(self.folder, digest(VERSION, self._options, number, os.path.abspath(path), state) + ".done")

    def save(self, name: str, intake: Intake) -> None:
        """A line for the rest of the intake; then for each inventory a line, and one for each of its sources."""
        with outputs.whole_file(name) as file:
            file.write(dump([intake.extents, list(intake.habits.items()), list(intake.owners.items())]) + b"\n")
            for inventory in intake.inventories:
                file.write(dump({**inventory, "sources": len(inventory["sources"])}) + b"\n")
                file.writelines(dump(source) + b"\n" for source in inventory["sources"])

    def load(self, name: str) -> Optional[Intake]:
        try:
            with open(name, "rb") as file:
                extents, habits, owners = json.loads(file.readline().decode("utf-8"))
        except (OSError, ValueError):
            return None
        return Intake(
            _inventories(name),
            [Extent(*extent) for extent in extents],
            {tuple(whose): Habits(*values) for whose, values in habits},
            {tuple(key): [tuple(owner) for owner in found] for key, found in owners},
        )


def _inventories(checkpoint: str) -> Iterator[Dict[str, Any]]:
    records = read_own(checkpoint)
    for inventory in itertools.islice(records, 1, None):
        sources = itertools.islice(records, inventory["sources"])
        inventory["sources"] = [{sys.intern(name): value for name, value in source.items()} for source in sources]
        yield inventory


@contextlib.contextmanager
def resumable(output: str) -> Iterator[str]:
    """A private folder that outlives a run which stops early, if that run finished any input."""
    folder = os.path.join(outputs.extended(output), RESUME_FOLDER)
    os.makedirs(folder, mode=0o700, exist_ok=True)
    finished = False
    try:
        yield folder
        finished = True
    finally:
        if finished or not any(name.endswith(".done") for name in os.listdir(folder)):
            outputs.remove_tree(folder)
