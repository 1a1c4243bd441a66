"""What `timeline` and `report` print: notes, problems, the window, and what was found."""

import collections
import os
import re
from typing import Any, Callable, Dict, List, Tuple

from .. import gaps, terminal
from ..results import inventory_json, saved_rows
from ..terminal import plural
from . import newer_releases
from .merge import Totals
from .sessions import Whose

_LISTED = 2000  # notes and problems; inventory.json has them all
_EXAMPLES = 5
_UNFOLDED = 2
_TABLE_ROWS = 40
_ROUTINE = re.compile(r"(time zone) \S+, from [^;,]*$|(archive sha256 verified): |(found only in projects), ")


class Summary:
    def __init__(self) -> None:
        self.totals = Totals({}, {}, 0, 0, "", "")
        self.resumed = 0
        self._unlisted = self._unreadable = self._damaged_files = 0
        self._listed = {"notes": 0, "problems": 0}  # apart, so that notes never crowd out a problem
        self._inputs = 0
        self._files = self._records = self._damaged = self._unparsed = 0
        self._unknown: Dict[str, int] = {}
        self._other_tools: Dict[str, int] = {}
        self._unparsed_examples: List[str] = []
        self._newer: List[str] = []
        self._labelled: List[Any] = []
        self._nameless: Dict[str, None] = {}  # the inputs whose rows have no host
        self._gaps: List[Tuple[str, gaps.Gap]] = []

    def add(self, inventory: Dict[str, Any]) -> None:
        self._inputs += 1
        self._unreadable += inventory.get("kind") == "unreadable"
        if inventory.get("homes") and not inventory.get("host"):
            self._nameless[inventory.get("input", "")] = None
        self._gaps += [(inventory.get("input", ""), gap) for gap in gaps.from_records(inventory.get("gaps"))]
        for kind in ("notes", "problems"):
            room = max(0, _LISTED - self._listed[kind])
            self._listed[kind] += len(inventory[kind])
            self._labelled += [(kind, inventory.get("input", ""), str(line)) for line in inventory[kind][:room]]
            self._unlisted += len(inventory[kind][room:])
        for source in inventory["sources"]:
            self._files += 1
            self._records += source["records"]
            self._damaged += source["damaged"]
            self._damaged_files += bool(source["damaged"])
            for counts, key in ((self._unknown, "unknown"), (self._other_tools, "other_tools")):
                for kind, count in source.get(key, {}).items():
                    name = f"{source['parser']} {kind}"
                    counts[name] = counts.get(name, 0) + count
        self._unparsed += len(inventory["unparsed"])
        self._unparsed_examples += [file["path"] for file in inventory["unparsed"]][:_EXAMPLES]
        del self._unparsed_examples[_EXAMPLES:]

    def add_sessions(self, directory: str) -> None:
        self._newer = newer_releases.lines(saved_rows.read(directory, "sessions.jsonl"))

    @property
    def rows(self) -> int:
        return sum(self.totals.rows.values())

    def about_nameless_hosts(self) -> List[str]:
        if len(self._nameless) < 2:
            return []
        names = ", ".join(list(self._nameless)[:_EXAMPLES]) + (", ..." if len(self._nameless) > _EXAMPLES else "")
        return [
            f"WARNING {len(self._nameless):,} inputs name no host, so they count as one ({names}); "
            "to tell them apart, make a timeline of each with --host, and merge those"
        ]

    def lines(self, kind: str) -> List[str]:
        """The notes or the problems. With several inputs, each names its own."""
        found = (
            f"{path}: {line}" if self._inputs > 1 and not line.startswith((path, "parsers/")) else line
            for of, path, line in self._labelled
            if of == kind
        )
        return list(dict.fromkeys(found)) + (self.about_nameless_hosts() if kind == "notes" else [])

    def show(self, window_line: str, clean: Callable[[str], str]) -> None:
        """`clean` is applied to whatever comes from the evidence."""
        named = (gap._replace(path=f"{path}: {gap.path}") if self._inputs > 1 else gap for path, gap in self._gaps)
        for line in gaps.lines(named, "inventory.json"):
            terminal.say(clean(line))
        for line in self.lines("problems"):
            terminal.say(f"problem: {clean(line)}")
        if self._unlisted:
            terminal.say(f"problem: {self._unlisted:,} more notes and problems are in inventory.json")
        for line in _folded(self.lines("notes")):
            terminal.say(f"note: {clean(line)}")
        if self.resumed:
            terminal.say(f"note: {plural(self.resumed, 'input')} taken from the interrupted run")
        terminal.say(window_line)
        self._table()
        for label, text in self._counts():
            terminal.say(f"{label + ':':<11} {clean(text)}")

    def _table(self) -> None:
        totals = self.totals
        owners = sorted(totals.rows)
        if not owners:
            return
        terminal.say()
        rows = [
            [*(name or "-" for name in whose), f"{totals.sessions.get(whose, 0):,}", f"{totals.rows[whose]:,}"]
            for whose in owners[:_TABLE_ROWS]
        ]
        terminal.table(("HOST", "USER", "AGENT", "SESSIONS", "ROWS"), rows, right=(3, 4))
        if len(owners) > _TABLE_ROWS:
            terminal.say(f"and {len(owners) - _TABLE_ROWS:,} more")
        terminal.say()

    def _counts(self) -> List[Any]:
        totals = self.totals
        span = f", {totals.first} to {totals.last}" if totals.first else ""
        lines = [
            ("read", f"{plural(self._records, 'record')} in {plural(self._files, 'file')}"),
            ("timeline", f"{plural(self.rows, 'row')} in {plural(sum(totals.sessions.values()), 'session')}{span}"),
        ]
        if self._gaps:
            lines.append(("not read", f"{plural(len(self._gaps), 'place')} that may hold agent evidence; see above"))
        if self._unreadable:
            lines.append(("not read", f"{plural(self._unreadable, 'input')} that could not be opened; see above"))
        if totals.filtered:
            undated = f", {totals.undated_filtered:,} of them undated" if totals.undated_filtered else ""
            lines.append(("filtered", f"{plural(totals.filtered, 'row')} left out{undated}"))
        lines += [("newer", line) for line in self._newer]
        if self._other_tools:
            calls = plural(sum(self._other_tools.values()), "call")
            lines.append(("unjudged", f"{calls} of tools with no known action: {_commonest(self._other_tools)}"))
        if self._unknown:
            records = plural(sum(self._unknown.values()), "record")
            lines.append(("unknown", f"{records} of unknown types: {_commonest(self._unknown)}"))
        if self._damaged:
            lines.append(
                (
                    "damaged",
                    f"{plural(self._damaged, 'record')} could not be read, in {plural(self._damaged_files, 'file')}",
                )
            )
        if self._unparsed:
            lines.append(("unparsed", f"{plural(self._unparsed, 'transcript-like file')} taken by no parser:"))
            lines += [("unparsed", path) for path in self._unparsed_examples]
        return lines


def of_folder(directory: str) -> Summary:
    """For an output that was cut down after it was made."""
    summary = Summary()
    for inventory in inventory_json.read(os.path.join(directory, inventory_json.NAME))[1]:
        summary.add(inventory)
    rows: Dict[Whose, int] = collections.Counter()
    sessions: Dict[Whose, int] = collections.Counter()
    times: List[str] = []
    for session in saved_rows.read(directory, "sessions.jsonl"):
        whose = session["host"], session["user"], session["agent"]
        rows[whose] += sum(session["counts"].values())
        sessions[whose] += 1
        times += filter(None, (session["first"], session["last"]))
    summary.totals = Totals(rows, sessions, 0, 0, min(times, default=""), max(times, default=""))
    summary.add_sessions(directory)
    return summary


def _folded(notes: List[str]) -> List[str]:
    """A routine note that many inputs have is shown once, after the others."""
    kinds: Dict[object, List[str]] = {}
    others: List[str] = []
    for note in notes:
        routine = None if "WARNING" in note else _ROUTINE.search(note)
        (kinds.setdefault(routine.groups(), []) if routine else others).append(note)
    for alike in kinds.values():
        is_many = len(alike) > _UNFOLDED
        others += [f"{alike[0]} (and {len(alike) - 1:,} more of this kind, in inventory.json)"] if is_many else alike
    return others


def _commonest(counts: Dict[str, int]) -> str:
    commonest = sorted(counts.items(), key=lambda item: (-item[1], item[0]))[:_EXAMPLES]
    return ", ".join(f"{name} ({count:,})" for name, count in commonest)
