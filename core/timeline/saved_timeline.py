"""A saved timeline as an input, so that timelines merge and refilter without the evidence."""

import contextlib
import itertools
import os
from typing import Any, Dict, Iterable, Iterator, List, Optional, Set, Tuple

from ..contract.tools import Tools, arguments_of
from ..errors import Fatal
from ..inputs.host_archives import holds_evidence
from ..real_files import reason
from ..results import checked_lines, edits_file, integrity, inventory_json
from ..results.rowformat import BLANK, FORMAT, body_of, dump
from . import entries, installed, missing_transcripts, tasks
from .filters import Matcher
from .input_reader import ParsedInput
from .plugins import Plugins
from .tasks import Settings

_LAST_RANK = 9  # the evidence's own copy of a history's row knows its twin, so it is the one to keep
_SOURCE = (("parser", str), ("records", int), ("damaged", int), ("unknown", dict))
_NO_EDITS = f"this output has no {edits_file.NAME}, so it lacks attachments and the text that a file had before an edit"


def find(path: str) -> Optional[str]:
    """The timeline file, if `path` is an output folder that holds no evidence as well, or that file itself."""
    file = path if os.path.basename(path) == "timeline.jsonl" else os.path.join(path, "timeline.jsonl")
    if not os.path.isfile(file) or (file != path and holds_evidence(path)):
        return None
    if file == path or os.path.isfile(os.path.join(path, "inventory.json")):
        return file
    first = next(checked_lines.records(file, []), None)  # any program may have left a file of that name in a home
    return file if first and "event_id" in first[1] else None


def read(
    path: str, number: int, settings: Settings, host: str, user: str, plugins: Optional[Plugins] = None
) -> ParsedInput:
    """Put the rows of the timeline file at `path` in the spool. `host` and `user` fill in what they leave empty.

    `plugins` is given if the run keeps edits.
    """
    folder = os.path.dirname(path)
    problems: List[str] = []
    inventories, filtered_by = _inventories(os.path.join(folder, "inventory.json"), problems)
    copier = _Copier(settings, number, {"host": host, "user": user}, plugins)
    edits = edits_file.read_saved(folder, problems) if plugins else None
    if edits is not None:
        copier.add_edits(edits)
    for row in checked_lines.rows(path, problems):
        copier.add_row(row)
    listed = os.path.join(folder, "sessions.jsonl")
    for session in checked_lines.sessions(listed, problems) if os.path.isfile(listed) else ():
        copier.add_session(session)
    own: Dict[str, Any] = {"input": folder or path, "kind": "timeline", "host": host, "problems": problems}
    if filtered_by:
        own["notes"] = [f"WARNING this timeline holds only the rows that passed {filtered_by}"]
    if plugins and edits is None:
        own["notes"] = [*own.get("notes", ()), _NO_EDITS]
    extent = copier.spool.finish_task()
    places: List[str] = []
    if plugins:
        defaults = {"host": host, "user": user}
        places = installed.from_saved(folder, settings, defaults, problems, own.setdefault("notes", []))
    # Its own record comes last, because reading the others may add to its problems.
    whole = ({**inventory_json.empty_lists(), **one} for one in itertools.chain(inventories, [own]))
    return ParsedInput(whole, [extent], {}, {}, places)


def edits_in(row: Dict[str, Any], plugins: Plugins) -> List[edits_file.Edit]:
    """For an output that has no edits.jsonl: a call's text is its arguments, which its parser can still explain."""
    if row["turn_type"] != "tool_use" or row["action"] not in ("write", "shell"):
        return []
    table = {name: tool for parser in plugins.own(row["agent"]).values() for name, tool in parser.tools.items()}
    edits = Tools(table, "").edits(row["tool_name"], row["action"], arguments_of(row["text"]))
    return [edits_file.checked(edit._asdict()) for edit in edits]


def _likely_twin(row: Dict[str, Any]) -> str:
    """A row does not keep its twin. This one matches it to most copies in a store that outlived its transcript."""
    turn_type = row["turn_type"]
    if row["recovered"]:
        return str(row["text"]) if turn_type == "user" and row["recovered"] == "secondary" else ""
    if turn_type == "tool_use" and row["actor"] == "person":
        return f"!{row['target']}"
    if turn_type == "system":
        return str(row["text"]) if row["action"] in ("slash_command", "context") else ""
    return str(row["tool_use_id"] or row["text"])


class _Copier:
    def __init__(self, settings: Settings, number: int, defaults: Dict[str, str], plugins: Optional[Plugins]) -> None:
        self._plugins = plugins
        self._edits: Optional[Dict[Tuple[str, str], str]] = None  # the place of each row's, if they were saved
        self.spool = tasks.own_spool(settings)
        self._filters = settings.filters
        self._matcher = settings.filters.match and Matcher(settings.filters.match)
        self._order = entries.unit_order(entries.MAX_INPUTS, number)  # last, so that the evidence's own copy is kept
        self._defaults = {name: value for name, value in defaults.items() if value}
        self._present: Set[Tuple[entries.Context, bool]] = set()
        self._contexts: Dict[Tuple[str, ...], entries.Context] = {}

    def add_row(self, row: Dict[str, Any]) -> None:
        if self._filters.agents and row["agent"] not in self._filters.agents:
            return
        self._fill(row)
        context, kind, flags = self._context(row), entries.kind_of(row), entries.HAS_SEQUENCE
        if (not self._matcher or self._matcher.keeps(context.session, row)) and self._filters.in_window(row):
            flags |= entries.KEPT
        body = self.spool.put(body_of(row)) if entries.needs_body(kind, flags) else entries.NOWHERE
        if self._plugins and flags & entries.KEPT:
            body += self._edits_of(row, context, self._plugins)
        rank = entries.rank(row["recovered"], _LAST_RANK if row["recovered"] == "secondary" else 0)
        time, order = row["timestamp_utc"], f"{self._order}{row['sequence']:08x}"
        if row["action"] == "session" and row["target"] in missing_transcripts.TARGETS:
            kind = entries.GONE
        elif not row["recovered"]:
            self._mark_present(context, row["turn_type"] != "system")
        flags |= entries.EXACT_TIME if row["time_basis"] in ("record", "local") else 0
        twin = _likely_twin(row)
        twin = entries.twin_of(context, kind, twin) if twin else entries.NO_TWIN
        self.spool.entries.write(entries.encode(row["event_id"], context, time, order, kind, flags, rank, twin, body))

    def _mark_present(self, context: entries.Context, is_conversation: bool) -> None:
        if (context, is_conversation) not in self._present:
            self._present.add((context, is_conversation))
            flags = entries.IN_TRANSCRIPT | (entries.HAS_CONVERSATION if is_conversation else 0)
            entry = entries.about_session(entries.PRESENCE, context.session, self._order, context.place, flags)
            self.spool.entries.write(entry)

    def add_edits(self, records: Iterable[Dict[str, Any]]) -> None:
        self._edits = {}
        for number, record in enumerate(records):
            row = {**BLANK, **{name: record[name] for name in edits_file.ROW_FIELDS}}
            self._fill(row)
            if row["event_id"]:
                place = self.spool.put(edits_file.encode(row, record["edits"]))
                self._edits[entries.session_of(row), row["event_id"]] = place
                continue
            paths = "\n".join(edit.get("path", "") for edit in record["edits"])
            row.update(turn_type=edits_file.NO_ROW, event_id=record["key"], text=paths)
            is_wanted = not self._filters.agents or row["agent"] in self._filters.agents
            if is_wanted and self._filters.in_window(row) and (not self._matcher or self._matcher.keeps("", row)):
                place, order = self.spool.put(edits_file.encode(row, record["edits"])), f"{self._order}{number:08x}"
                self.spool.entries.write(entries.about_files(row, self._context(row), order, "00", place))

    def _edits_of(self, row: Dict[str, Any], context: entries.Context, plugins: Plugins) -> str:
        if self._edits is not None:
            return self._edits.get((context.session, row["event_id"]), "")
        edits = edits_in(row, plugins)
        return self.spool.put(edits_file.encode(row, edits)) if edits else ""

    def add_session(self, session: Dict[str, Any]) -> None:
        self._fill(session)
        names = {"title": "title", "started": "started", "channel": "channel", "sender": "sender"}
        names.update(parent="parent_session_id", project="project_path")
        facts: Dict[str, Any] = {fact: str(session.get(name) or "") for fact, name in names.items()}
        for name in ("permission_modes", "agent_versions"):
            facts[name] = list(map(str, session[name])) if isinstance(session.get(name), list) else []
        facts.update(checks=integrity.saved(session, "passed"), failed=integrity.saved(session, "failed"))
        key, body = entries.session_of(session), self.spool.put(dump(facts))
        self.spool.entries.write(entries.about_session(entries.FACTS, key, "0" + self._order, body))

    def _fill(self, record: Dict[str, Any]) -> None:
        for name, value in self._defaults.items():
            record[name] = record.get(name) or value

    def _context(self, row: Dict[str, Any]) -> entries.Context:
        values = tuple(row[name] for name in entries.CONTEXT_FIELDS)
        if values not in self._contexts:
            if len(self._contexts) > 5000:
                self._contexts.clear()
                self._present.clear()
            self._contexts[values] = entries.put_context(self.spool, row)
        return self._contexts[values]


def _inventories(path: str, problems: List[str]) -> Tuple[Iterable[Dict[str, Any]], str]:
    """The saved run's inputs and filters, carried along so that its hashes and its gaps stay with the rows."""
    if os.path.isfile(path):
        with _reported(path, problems):
            head, inputs = inventory_json.read(path)
            if str(head["format"]) != str(FORMAT):
                raise Fatal(f"{path}: its format is {head['format']}, and this version reads format {FORMAT}")
            return _checked(path, inputs, problems), head.get("filtered_by", "")
    return [], ""


def _checked(path: str, inputs: Iterable[Any], problems: List[str]) -> Iterator[Dict[str, Any]]:
    with _reported(path, problems):
        for found in inputs:
            if any(type(found.get(name, [])) is not list for name in inventory_json.LISTS):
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
