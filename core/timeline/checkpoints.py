"""The checkpoints that let a run over many host archives resume."""

import contextlib
import itertools
import json
import os
import sys
from typing import Any, Dict, Iterator, Optional, Tuple

from .. import outputs
from ..results.rowformat import digest, dump, read_own
from ..results.spool import Extent
from ..version import VERSION
from ..windows import extended
from .input_reader import ParsedInput
from .missing_transcripts import Retention

RESUME_FOLDER = ".doubleagent-resume"


class Checkpoints:
    """What each finished input gave, on disk beside the spools. Inventories are read back from here one at a time."""

    def __init__(self, folder: str, options: Tuple[Any, ...]) -> None:
        self.folder = folder
        self._options = options

    def name(self, path: str, number: int) -> str:
        """Names the input as it is now, and how it is read. A folder has no one time of change, so is never reused."""
        try:
            found = os.stat(path)
            state: Any = (found.st_size, found.st_mtime_ns) if os.path.isfile(path) else os.urandom(8)
        except OSError:
            state = os.urandom(8)
        return os.path.join(self.folder, digest(VERSION, self._options, number, os.path.abspath(path), state) + ".done")

    def save(self, name: str, parsed: ParsedInput) -> None:
        """A line for all but the inventories; then for each inventory a line, and one for each of its sources."""
        with outputs.whole_file(name) as file:
            pairs = list(parsed.retention.items()), list(parsed.owners.items())
            file.write(dump([parsed.extents, *pairs, parsed.installed, parsed.swept]) + b"\n")
            for inventory in parsed.inventories:
                file.write(dump({**inventory, "sources": len(inventory["sources"])}) + b"\n")
                file.writelines(dump(source) + b"\n" for source in inventory["sources"])

    def load(self, name: str) -> Optional[ParsedInput]:
        try:
            with open(name, "rb") as file:
                extents, retention, owners, installed, swept = json.loads(file.readline().decode("utf-8"))
        except (OSError, ValueError):
            return None
        return ParsedInput(
            _inventories(name),
            [Extent(*extent) for extent in extents],
            {tuple(whose): Retention(*values) for whose, values in retention},
            {tuple(key): [tuple(owner) for owner in found] for key, found in owners},
            installed,
            swept,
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
    folder = os.path.join(extended(output), RESUME_FOLDER)
    os.makedirs(folder, mode=0o700, exist_ok=True)
    finished = False
    try:
        yield folder
        finished = True
    finally:
        if finished or not any(name.endswith(".done") for name in os.listdir(folder)):
            outputs.remove_tree(folder)
