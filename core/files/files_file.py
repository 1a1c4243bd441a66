"""files.jsonl: a line for each time that a file was read, written or deleted."""

import collections
import fnmatch
import os
from typing import Any, Dict, Iterator, List, Set, Tuple

from .. import workers
from ..outputs import create_private
from ..results.rowformat import SESSION_FIELDS, dump
from ..terminal import plural
from . import actions, commands, diffs, spelling, touches
from .actions import Action
from .touches import Touch

NAME = "files.jsonl"
_OPERATIONS = {"attach": "read", **{name: name for name in ("read", "create", "modify", "delete", "write")}}
_FAILED = ("error", "denied")
_FROM_ROW = (*SESSION_FIELDS, "guest", "actor", "tool_name", "project_path", "source_file")


def write(directory: str) -> List[str]:
    """Add the file to a folder that holds a timeline and its edits, and return the line that sums it up."""
    counts: Dict[str, int] = collections.Counter()
    with create_private(os.path.join(directory, NAME), 1 << 20) as file:
        for line in _lines(directory):
            counts[line["operation"]] += line["outcome"] not in _FAILED
            file.write(dump(line) + b"\n")
    written = counts["create"] + counts["modify"]
    totals = (plural(counts["read"], "read"), plural(written, "write"), plural(counts["delete"], "deletion"))
    return ["files:      " + ", ".join(totals)]


def _lines(directory: str) -> Iterator[Dict[str, Any]]:
    spellings = spelling.Spellings()
    hosts: Dict[Tuple[str, str], _Existing] = collections.defaultdict(_Existing)
    for action in actions.read(directory):
        workers.pulse()
        is_command = action.row["action"] == "shell" and not action.edits
        if action.is_echo or (is_command and not commands.may_name_files(action.row["target"])):
            continue
        existing = hosts[action.row["host"], action.row["guest"]]
        for touch in touches.of(action, spellings).files:
            if touch.operation in _OPERATIONS:
                yield from _lines_of(action, touch, existing)


def _lines_of(action: Action, touch: Touch, existing: "_Existing") -> Iterator[Dict[str, Any]]:
    operation, moved_to = _OPERATIONS[touch.operation], touch.edit.get("moved_to")
    if operation == "write":
        was_there = touch.edit.get("before") or touch.path in existing.files
        operation = "modify" if was_there or not ("after" in touch.edit or touch.via == "command") else "create"
    has_failed = action.outcome in _FAILED
    diff = "" if operation == "read" or has_failed else diffs.unified(touch.path, operation, touch.edit)
    if moved_to:
        yield _line(action, touch.path, "delete", touch.via, "")
    yield _line(action, moved_to or touch.path, "create" if moved_to else operation, touch.via, diff)
    if has_failed:
        return
    if operation == "delete" or moved_to:
        for path in existing.remove(touch.path):
            yield {**_line(action, path, "delete", touch.via, ""), "as_part_of": touch.path}
    if operation != "delete" and not spelling.is_pattern(touch.path):
        existing.add(moved_to or touch.path)


def _line(action: Action, path: str, operation: str, via: str, diff: str) -> Dict[str, Any]:
    row = action.row
    is_typed = via == "command" and row["actor"] == "person"  # no prompt asked for it, and no model chose it
    return {
        "timestamp_utc": row["timestamp_utc"],
        "path": path,
        "operation": operation,
        "via": via,
        "outcome": action.outcome or ("ok" if via == "attachment" else ""),
        **{name: row[name] for name in _FROM_ROW},
        "model": "" if is_typed else row["model"],
        "event_id": row["event_id"] or action.prompt,
        "prompt_event_id": "" if is_typed else action.prompt,
        "as_part_of": "",
        "diff": diff,
    }


class _Existing:
    """The files of one host that have been seen, and not deleted since."""

    def __init__(self) -> None:
        self.files: Set[str] = set()
        self._below: Dict[str, Set[str]] = collections.defaultdict(set)

    def add(self, path: str) -> None:
        if path not in self.files:
            self.files.add(path)
            for folder in spelling.enclosing(path):
                self._below[folder].add(path)

    def remove(self, path: str) -> List[str]:
        """Returns the other files that go with it, if it is a folder or a pattern."""
        gone = sorted(self._below.get(spelling.fixed_folder(path), ()))
        gone = [file for file in gone if file == path or _covers(spelling.comparable(path), spelling.comparable(file))]
        for file in gone:
            self.files.remove(file)
            for folder in spelling.enclosing(file):
                self._below[folder].discard(file)
        return [file for file in gone if file != path]


def _covers(pattern: str, path: str) -> bool:
    """As a shell matches: name by name, and a wildcard passes over a leading dot."""
    wanted, names = pattern.split("/"), path.split("/")
    if "*" in pattern and len(names) != len(wanted):
        return False  # whether it reached into folders depends on the command's options
    return len(names) >= len(wanted) and all(
        name == glob or (glob.count("*") < 4 and name[:1] != "." and fnmatch.fnmatchcase(name, glob))
        for glob, name in zip(wanted, names)
    )
