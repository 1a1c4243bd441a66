"""edits.jsonl: what the parsers found out about files. A line belongs to one row, and they are in the rows' order.

A line with no `event_id` belongs to no row. It comes after the rows of its time, and its `key` tells copies apart.
"""

import contextlib
import os
import re
from typing import Any, Dict, Iterable, Iterator, List, Mapping, Optional

from . import checked_lines
from .rowformat import SESSION_FIELDS, dump

NAME = "edits.jsonl"
NO_ROW = "files"  # the turn type of an event that gives only such a line
Edit = Dict[str, Any]  # the fields of contract/edits.py that were given
ROW_FIELDS = (
    "timestamp_utc",
    "time_basis",
    "event_id",
    *SESSION_FIELDS,
    "guest",
    "project_path",
    "model",
    "source_file",
)
_TEXTS = ("path", "operation", "before", "after", "patch", "moved_to", "excerpt", "tree")
_MAY_BE_EMPTY = ("before", "after")


def encode(row: Mapping[str, Any], edits: Iterable[Mapping[str, Any]]) -> bytes:
    record = {name: row[name] for name in ROW_FIELDS}
    if row["turn_type"] == NO_ROW:
        record.update(event_id="", key=row["event_id"])
    return dump({**record, "edits": [checked(edit) for edit in edits]}) + b"\n"


def checked(edit: Mapping[str, Any]) -> Edit:
    """Only the fields that say something and have their type: a parser passes on values as it finds them."""
    texts = ((name, edit.get(name)) for name in _TEXTS)
    kept: Edit = {name: text for name, text in texts if type(text) is str and (text or name in _MAY_BE_EMPTY)}
    steps = edit.get("replacements")
    if steps and isinstance(steps, (list, tuple)) and all(map(_is_replacement, steps)):
        kept["replacements"] = steps
    if edit.get("rebuilt"):
        kept["rebuilt"] = True
    return kept


def _is_replacement(step: Any) -> bool:
    return isinstance(step, (list, tuple)) and [type(part) for part in step] == [str, str, bool]


def read_saved(directory: str, problems: List[str]) -> Optional[Iterator[Dict[str, Any]]]:
    """The lines of an earlier output, which anyone may have changed. None if it has no such file."""
    path = os.path.join(directory, NAME)
    return _checked_lines(path, problems) if os.path.isfile(path) else None


def _is_placed(record: Dict[str, Any]) -> bool:
    time = re.fullmatch(r"(?:[-0-9]{10}T[:0-9]{8}\.[0-9]{3}Z)?", record["timestamp_utc"])
    return bool(record["event_id"] or (time and re.fullmatch("[0-9a-f]{24}", record["key"])))


def _checked_lines(path: str, problems: List[str]) -> Iterator[Dict[str, Any]]:
    for number, record in checked_lines.records(path, problems):
        edits = None
        with contextlib.suppress(LookupError, TypeError, AttributeError):
            if all(type(record[name]) is str for name in ROW_FIELDS) and _is_placed(record):
                edits = [checked(edit) for edit in record["edits"]]
        if edits is None:
            problems.append(f"{path}: line {number}: not a record of edits")
        else:
            yield {**record, "edits": edits}
