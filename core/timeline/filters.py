"""The time window and the text match that decide which rows are kept."""

import re
import time
from typing import Any, Dict, NamedTuple, Optional, Pattern, Sequence, Set, Tuple

from ..errors import Fatal
from ..formats import times

_AGE = re.compile(r"(\d{1,9}(?:\.\d{1,6})?) ?([smhdw])", re.ASCII)
_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86400, "w": 604800}
_DATE_ONLY = re.compile(r"\d{4}[-/]?\d\d[-/]?\d\d")
_DAY = 86_400_000
_EARLY = re.compile(r"0+|1970-01-01(?:[T ]00:00(?::00)?Z?)?")


class Filters(NamedTuple):
    since: str = ""  # both ends are included, and are written as the timeline writes times
    until: str = ""
    keep_undated: bool = False
    match: Optional[Pattern[str]] = None
    agents: Tuple[str, ...] = ()
    window_as_given: str = ""
    sessions: Tuple[str, ...] = ()  # applied to the finished timeline, since only that knows each one's subagents

    def identity(self) -> Tuple[Any, ...]:
        """The same for two runs of one command, although an age such as 3d gives each another window."""
        match = self.match and (self.match.pattern, self.match.flags)
        return tuple(self._replace(since="", until="", match=None)), match

    def in_window(self, row: Dict[str, Any]) -> bool:
        stamp: str = row["timestamp_utc"]
        if self.keep_undated and row["time_basis"] in ("", "file"):
            return True  # a file's time says only that the event was no later
        if _still_stands(row):
            return not self.until or stamp <= self.until
        if not stamp:
            return not (self.since or self.until)
        return stamp >= self.since and (not self.until or stamp <= self.until)

    def in_words(self) -> str:
        """The options in force, or nothing if every row is kept."""
        given = [("since", self.since), ("until", self.until), ("match", self.match and self.match.pattern)]
        given += [("agent", agent) for agent in self.agents]
        given += [("session", session) for session in self.sessions]
        return " ".join(f"--{name} {value}" for name, value in given if value)

    def drops_rows_while_parsing(self) -> bool:
        return bool(self._replace(sessions=()).in_words())

    def window_line(self) -> str:
        if not (self.since or self.until):
            return "window: all times"
        undated = "kept" if self.keep_undated else "left out"
        return f"window: {self.since or 'the start'} to {self.until or 'the end'}, undated rows {undated}"


def _still_stands(row: Dict[str, Any]) -> bool:
    """Whether a row says what an agent is set up to run, however long ago that was written, and not that it ran."""
    if row["turn_type"] != "system" or row["action"] not in ("hook", "mcp_server", "schedule"):
        return False
    # A schedule's definition often has the time of its creation. Each of its runs is a program's doing.
    return row["time_basis"] in ("", "file") or (row["action"] == "schedule" and row["actor"] != "program")


class Matcher:
    """Applies --match to rows in conversation order, so that a matched call keeps its result."""

    def __init__(self, pattern: Pattern[str]) -> None:
        self._search = pattern.search
        self._calls: Set[Tuple[str, str]] = set()

    def keeps(self, session: str, row: Dict[str, Any]) -> bool:
        matched = bool(self._search(row["text"]) or (row["target"] and self._search(row["target"])))
        call = (session, row["tool_use_id"])
        if row["turn_type"] == "tool_use":
            (self._calls.add if matched else self._calls.discard)(call)
        return matched or (row["turn_type"] == "tool_result" and call in self._calls)


def parse(
    since: object, until: object, keep_undated: bool, match: Optional[str], ignore_case: bool, agents: Sequence[str]
) -> Filters:
    """From the options as a person gives them. Raises Fatal for a mistake."""
    now = time.time()
    start, end = _resolve("--since", since, now), _resolve("--until", until, now)
    if start and end and start > end:
        raise Fatal(f"--since ({start}) is after --until ({end})")
    try:
        pattern = None if match is None else re.compile(match, re.IGNORECASE if ignore_case else 0)
    except (re.error, RecursionError, OverflowError) as error:
        raise Fatal(f"--match: not a regular expression: {error}") from error
    names = tuple(name.strip() for given in agents for name in given.split(","))
    return Filters(start, end, keep_undated, pattern, names, f"{since} to {until}")


def _resolve(option: str, value: object, now: float) -> str:
    if value is None:
        return ""
    text = str(value).strip().lstrip("@")
    if _EARLY.fullmatch(text):
        return times.iso(0)
    age = _AGE.fullmatch(text)
    if age:
        return times.iso(max(0, int((now - float(age.group(1)) * _SECONDS[age.group(2)]) * 1000)))
    stamp = times.parse(text)
    if stamp is None:
        raise Fatal(f"{option}: {text!r} is not a time; give an ISO date or time, an epoch, or an age such as 3d")
    whole_day = option == "--until" and _DATE_ONLY.fullmatch(text) and not (text.isdigit() and len(text) > 8)
    return times.iso(stamp.milliseconds + (_DAY - 1 if whole_day else 0))
