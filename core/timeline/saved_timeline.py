"""An earlier timeline as an input, so that timelines merge and refilter without the evidence."""

import contextlib
import itertools
import os
import re
from typing import Any, BinaryIO, Dict, Iterable, Iterator, List, Optional, Tuple

from ..errors import Fatal
from ..formats import times
from ..formats.strict_json import loads
from ..formats.text import from_utf8, utf8_stream
from ..real_files import reason
from ..results import inventory_json
from ..results.rowformat import BLANK, FORMAT, body_of, digest, dump
from . import spool as layout
from . import tasks
from .filters import Matcher
from .intake import Intake
from .row_writer import facts_entry
from .spool import NO_TWIN, NOWHERE, UNDATED
from .tasks import Settings

_TIERS = {"": "00", "secondary": "01", "deleted": "10", "carved": "20"}
_TYPES = {name: (int, type(None)) if blank is None else (type(blank),) for name, blank in BLANK.items()}
_SHAPES = {
    "event_id": re.compile("[0-9a-f]{24}"),
    "timestamp_utc": re.compile(r"(?:\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z)?", re.ASCII),
    "turn_type": re.compile("|".join(layout.KINDS)),
    "recovered": re.compile("|".join(_TIERS)),
}
_WHOSE = ("host", "user", "agent", "session_id")
_CONTEXT = (*_WHOSE, "parent_session_id", "project_path", "git_branch", "model", "source_file")
_BLANK_SESSION: Dict[str, Any] = {**dict.fromkeys((*_WHOSE, "first", "title", "first_prompt"), ""), "counts": {}}
_LISTS = ("notes", "problems", "homes", "projects", "sources", "unparsed")
_SOURCE = (("parser", str), ("records", int), ("damaged", int), ("unknown", dict))
_MAX_PROBLEMS = 20


def find(path: str) -> Optional[str]:
    """The timeline file, if `path` is an output folder or that file itself."""
    file = path if os.path.basename(path) == "timeline.jsonl" else os.path.join(path, "timeline.jsonl")
    if not os.path.isfile(file):
        return None
    if file == path or os.path.isfile(os.path.join(path, "inventory.json")):
        return file
    first = next(records(file, []), None)  # any program may have left a file of that name in a home
    return file if first and "event_id" in first[1] else None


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


def read(path: str, number: int, settings: Settings, host: str, user: str) -> Intake:
    """Put the rows of the timeline file at `path` in the spool. `host` and `user` fill in what they leave empty."""
    folder = os.path.dirname(path)
    problems: List[str] = []
    inventories, filtered_by = _inventories(os.path.join(folder, "inventory.json"), problems)
    copier = _Copier(settings, number, {"host": host, "user": user})
    for row in rows(path, problems):
        copier.add_row(row)
    listed = os.path.join(folder, "sessions.jsonl")
    for session in sessions(listed, problems) if os.path.isfile(listed) else ():
        copier.add_session(session)
    own: Dict[str, Any] = {"input": folder or path, "kind": "timeline", "host": host, "problems": problems}
    if filtered_by:
        own["notes"] = [f"WARNING this timeline holds only the rows that passed {filtered_by}"]
    empty: Dict[str, Any] = {name: [] for name in _LISTS}
    whole = ({**empty, **one} for one in itertools.chain(inventories, [own]))  # its own last, with every problem
    return Intake(whole, [copier.spool.finish_task()], {}, {})


class _Copier:
    def __init__(self, settings: Settings, number: int, defaults: Dict[str, str]) -> None:
        self.spool = tasks.own_spool(settings)
        self._filters = settings.filters
        self._matcher = settings.filters.match and Matcher(settings.filters.match)
        self._order = f"ffff{number:06x}"  # last, so that the evidence's own copy of a row is the one kept
        self._defaults = {name: value for name, value in defaults.items() if value}
        self._contexts: Dict[Tuple[str, ...], Tuple[str, str, str]] = {}

    def add_row(self, row: Dict[str, Any]) -> None:
        if self._filters.agents and row["agent"] not in self._filters.agents:
            return
        self._fill(row)
        session, scope, context = self._context(tuple(row[name] for name in _CONTEXT))
        matched = not self._matcher or self._matcher.keeps(
            session, row["turn_type"], row["tool_use_id"], row["text"], row["target"]
        )
        kept = matched and self._filters.in_window(row["timestamp_utc"], row["time_basis"])
        kind = layout.PERMISSION if row["action"] == "permission" else layout.KINDS[row["turn_type"]]
        place = self.spool.put(body_of(row)) if kept or kind == layout.PERMISSION else NOWHERE
        tier, event_id = _TIERS[row["recovered"]], row["event_id"]
        head = f"{event_id[:16]}{scope}{tier}{event_id[16:]}"
        when = f"{row['timestamp_utc'] or UNDATED}{self._order}{row['sequence']:08x}"
        flag = layout.HAS_SEQUENCE | kept
        self.spool.entries.write(f"{head}{session}{when}{kind}{flag:x}{tier}{NO_TWIN}{context}{place}\n".encode())

    def add_session(self, session: Dict[str, Any]) -> None:
        self._fill(session)
        names = {"title": "title", "started": "started", "channel": "channel", "sender": "sender"}
        names.update(parent="parent_session_id", project="project_path")
        facts: Dict[str, Any] = {fact: str(session.get(name) or "") for fact, name in names.items()}
        modes = session.get("permission_modes")
        facts["permission_modes"] = [str(mode) for mode in modes] if isinstance(modes, list) else []
        hashed = digest(*(session.get(name) for name in _WHOSE))
        self.spool.entries.write(facts_entry(hashed, "0" + self._order, self.spool.put(dump(facts))))

    def _fill(self, record: Dict[str, Any]) -> None:
        for name, value in self._defaults.items():
            record[name] = record.get(name) or value

    def _context(self, values: Tuple[str, ...]) -> Tuple[str, str, str]:
        if values not in self._contexts:
            if len(self._contexts) > 5000:
                self._contexts.clear()
            place = self.spool.put(dump(dict(zip(_CONTEXT, values))))
            self._contexts[values] = (digest(*values[:4]), digest(*values[:3])[:12], place)
        return self._contexts[values]


def _inventories(path: str, problems: List[str]) -> Tuple[Iterable[Dict[str, Any]], str]:
    """The earlier run's inputs and filters, carried along so that its hashes and its gaps stay with the rows."""
    if os.path.isfile(path):
        with _reported(path, problems):
            head, inputs = inventory_json.read(path)
            if str(head["format"]) != str(FORMAT):
                raise Fatal(f"{path}: its format is {head['format']}, and this version reads format {FORMAT}")
            return _sound(path, inputs, problems), head.get("filtered_by", "")
    return [], ""


def _sound(path: str, inputs: Iterable[Any], problems: List[str]) -> Iterator[Dict[str, Any]]:
    with _reported(path, problems):
        for found in inputs:
            if any(type(found.get(name, [])) is not list for name in _LISTS):
                raise TypeError
            if not all(type(source[name]) is kind for source in found.get("sources", ()) for name, kind in _SOURCE):
                raise TypeError
            yield found


@contextlib.contextmanager
def _reported(path: str, problems: List[str]) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        problems.append(f"{path}: {reason(error) if isinstance(error, OSError) else 'not an inventory'}")


def _open(path: str) -> BinaryIO:
    try:
        return open(path, "rb", 1 << 20)  # type: ignore[return-value,unused-ignore]
    except OSError as error:
        raise Fatal.from_os(error, path) from error


def _report(problems: List[str], line: str) -> None:
    if len(problems) <= _MAX_PROBLEMS:
        problems.append(line if len(problems) < _MAX_PROBLEMS else "more bad lines are not listed")
