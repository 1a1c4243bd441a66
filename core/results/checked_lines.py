"""Reading a saved timeline.jsonl or sessions.jsonl. Another program may have changed it, so each line is checked."""

import re
from typing import Any, BinaryIO, Dict, Iterator, List, Tuple

from ..errors import Fatal
from ..formats import times
from ..formats.strict_json import loads
from ..formats.text import from_utf8, utf8_stream
from .rowformat import BLANK, SESSION_FIELDS, TURN_TYPES

_TYPES = {name: (int, type(None)) if blank is None else (type(blank),) for name, blank in BLANK.items()}
_SHAPES = {
    "event_id": re.compile("[0-9a-f]{24}"),
    "timestamp_utc": re.compile(r"(?:\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z)?", re.ASCII),
    "turn_type": re.compile("|".join(TURN_TYPES)),
    "recovered": re.compile("|secondary|deleted|carved"),
}
_BLANK_SESSION: Dict[str, Any] = {
    **dict.fromkeys((*SESSION_FIELDS, "first", "title", "first_prompt", "guest"), ""),
    "counts": {},
}
_MAX_PROBLEMS = 20


def records(path: str, problems: List[str]) -> Iterator[Tuple[int, Dict[str, Any]]]:
    """The objects in a saved JSON Lines output, with their line numbers. Each bad line is a problem."""
    with _open(path) as file:
        for number, line in enumerate(utf8_stream(file), 1):
            try:
                record = loads(from_utf8(line)) if line.strip() else {}
                if not isinstance(record, dict):
                    raise ValueError("not a JSON object")
            except ValueError as error:
                _report(problems, f"{path}: line {number}: {error}")
                continue
            if record:
                yield number, record


def rows(path: str, problems: List[str]) -> Iterator[Dict[str, Any]]:
    """The rows of a saved timeline, each with every field."""
    for number, record in records(path, problems):
        row = {**BLANK, **record, "timestamp_utc": _in_utc(record.get("timestamp_utc", ""))}
        wrong = [name for name, types in _TYPES.items() if type(row[name]) not in types]
        wrong = wrong or [name for name, shape in _SHAPES.items() if not shape.fullmatch(row[name])]
        if wrong or not 0 <= row["sequence"] < 1 << 31:
            _report(problems, f"{path}: line {number}: not a timeline row, because of its {(wrong or ['sequence'])[0]}")
        else:
            yield row


def sessions(path: str, problems: List[str]) -> Iterator[Dict[str, Any]]:
    """The lines of a saved sessions.jsonl, with the fields that can be relied on."""
    for number, record in records(path, problems):
        session = {**_BLANK_SESSION, **record, "first": _in_utc(record.get("first", ""))}
        wrong = [name for name, blank in _BLANK_SESSION.items() if type(session[name]) is not type(blank)]
        if wrong or not _SHAPES["timestamp_utc"].fullmatch(session["first"]):
            _report(problems, f"{path}: line {number}: not a session, because of its {(wrong or ['first'])[0]}")
        else:
            yield session


def _in_utc(time: Any) -> Any:
    """PowerShell rewrites the times in JSON that passes through it. One that says its offset is still exact."""
    is_rewritten = isinstance(time, str) and not _SHAPES["timestamp_utc"].fullmatch(time) and "T" in time
    stamp = times.parse(time) if is_rewritten else None
    return times.iso(stamp.milliseconds) if stamp and not stamp.is_local else time


def _open(path: str) -> BinaryIO:
    try:
        return open(path, "rb", 1 << 20)  # type: ignore[return-value,unused-ignore]
    except OSError as error:
        raise Fatal.from_os(error, path) from error


def _report(problems: List[str], line: str) -> None:
    if len(problems) <= _MAX_PROBLEMS:
        problems.append(line if len(problems) < _MAX_PROBLEMS else "more bad lines are not listed")
