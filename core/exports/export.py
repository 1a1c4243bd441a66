"""The timeline in the formats of other tools. Every format keeps every row, and a note says what it could not hold."""

import os
from typing import Callable, Dict, Iterable, List, NamedTuple

from . import database, text_formats, worksheets


class _Format(NamedTuple):
    file_name: str
    write: Callable[[str, str], List[str]]  # (the timeline's folder, the file to write) -> notes


_FORMATS = {
    "csv": _Format("timeline.csv", worksheets.write),
    "timesketch": _Format("timesketch.jsonl", text_formats.write_timesketch),
    "sqlite": _Format("timeline.sqlite", database.write),
    "bodyfile": _Format("timeline.body", text_formats.write_bodyfile),
}
FORMATS: Dict[str, str] = {name: found.file_name for name, found in _FORMATS.items()}


def check(names: Iterable[str]) -> None:
    """Raise `Fatal` if this Python cannot write one of the formats, so that a run can fail before any work."""
    if "sqlite" in names:
        database.load_module()


def write(directory: str, names: Iterable[str]) -> List[str]:
    """Add each named format to a folder that holds a timeline, and return the notes."""
    notes = []
    for name in sorted(set(names), key=list(_FORMATS).index):
        file_name, write_format = _FORMATS[name]
        found = write_format(directory, os.path.join(directory, file_name))
        notes += found if name == "csv" else [f"{file_name}: {note}" for note in found]  # CSV names its several files
    return notes
