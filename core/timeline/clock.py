"""Giving each event a UTC time, and an honest word for where that time came from."""

import re
from typing import Any, Callable, Dict, Iterable, List, Optional, Tuple

from ..contract.declarations import Event
from ..formats import times
from ..formats.tzif import Zone

# Most times are stored just as the timeline writes them. Days past the 28th take the slow path, which checks them.
_is_ready = re.compile(
    r"20[0-9]{2}-(?:0[1-9]|1[0-2])-(?:0[1-9]|1[0-9]|2[0-8])T(?:[01][0-9]|2[0-3]):[0-5][0-9]:[0-5][0-9]\.[0-9]{3}Z"
).fullmatch
_WAITING_EVENTS = 5000
_WAITING_CHARACTERS = 1 << 23
# How late an agent may stamp a call. A wider gap is a change of the clock or of the record, and is left to be seen.
_LATE_CALL_MILLISECONDS = 5000
_SAVED_ZONE = (1640995200, 2082758400)  # from 2022, before any of the agents, up to 2036

# An event, its number within the unit, its time and that time's basis.
Sink = Callable[[Event, int, str, str], None]


def zone_record(zone: Optional[Zone]) -> Optional[Dict[str, Any]]:
    """A host's zone for inventory.json, so that its clock can be shown where the zone's rules are not at hand."""
    if zone is None:
        return None
    offsets = {times.iso(utc * 1000): offset for utc, offset in zone.changes(*_SAVED_ZONE)}
    return {"name": zone.name, "offsets": offsets, "until": times.iso(_SAVED_ZONE[1] * 1000)}


class Clock:
    """An event with no time borrows the one before it, else its session's, else the next, else its file's."""

    def __init__(self, zone: Any, sink: Sink) -> None:
        self.count = 0
        self._zone = zone
        self._sink = sink
        self._waiting: Dict[int, List[Tuple[Event, int]]] = {}  # by session: leading events that await a dated one
        self._waiting_cost = 0
        self._called: Dict[Tuple[int, str], str] = {}  # the times of calls that have no result yet

    def run(self, events: Iterable[Optional[Event]]) -> None:
        sink, waiting = self._sink, self._waiting
        for event in events:
            if event is None:
                continue
            self.count += 1
            stamp, basis = event.time, "record"
            if type(stamp) is not str or not _is_ready(stamp):
                stamp, basis = self._resolve(stamp)
                if not stamp:
                    self._undated(event)
                    continue
            if event.turn_type == "files":  # only some runs have these, so no row may borrow the time of one
                sink(event, self.count, stamp, basis)
                continue
            if event.tool_use_id:
                stamp, basis = self._in_order(event, stamp, basis)
            event.session.last_stamp = stamp
            if waiting:
                for undated, number in waiting.pop(id(event.session), ()):
                    sink(undated, number, stamp, "session")
            sink(event, self.count, stamp, basis)

    def finish(self) -> None:
        for events in self._waiting.values():
            for event, number in events:
                self._by_file(event, number)
        self._waiting.clear()
        self._waiting_cost = 0

    def _in_order(self, event: Event, stamp: str, basis: str) -> Tuple[str, str]:
        """A result that is stamped just before its call borrows the call's time, so that it follows it."""
        call = (id(event.session), event.tool_use_id)
        if event.turn_type == "tool_use":
            if len(self._called) >= _WAITING_EVENTS:
                self._called.clear()
            self._called[call] = stamp
        elif event.turn_type == "tool_result":
            called = self._called.pop(call, "")
            began, ended = (times.parse(called), times.parse(stamp)) if stamp < called else (None, None)
            if began and ended and began.milliseconds - ended.milliseconds <= _LATE_CALL_MILLISECONDS:
                return called, "session"
        return stamp, basis

    def _resolve(self, value: Any) -> Tuple[str, str]:
        stamp = times.parse(value)
        if stamp is None:
            return "", ""
        milliseconds, basis = stamp.milliseconds, "record"
        if stamp.is_local and self._zone is None:
            basis = "assumed_utc"
        elif stamp.is_local:
            seconds = milliseconds // 1000
            milliseconds, basis = milliseconds + round((self._zone.to_utc(seconds) - seconds) * 1000), "local"
        return times.iso(milliseconds), "session" if stamp.is_borrowed else basis

    def _undated(self, event: Event) -> None:
        if _is_garbled(event.time):
            place = f"line {event.line}" if event.line else event.ref
            event.source.problem(f"{place or 'a record'}: its time cannot be read, so one is borrowed")
        session = event.session
        # Rows outside any session, such as settings, are not each other's neighbours.
        stamp = (session.id and session.last_stamp) or self._resolve(session.time)[0]
        if stamp:
            self._sink(event, self.count, stamp, "session")
        elif not session.id:
            self._by_file(event, self.count)
        else:
            self._waiting.setdefault(id(session), []).append((event, self.count))
            self._waiting_cost += len(event.text) + _WAITING_CHARACTERS // _WAITING_EVENTS
            if self._waiting_cost > _WAITING_CHARACTERS:
                self.finish()

    def _by_file(self, event: Event, number: int) -> None:
        stamp = self._resolve(event.source.mtime)[0]
        self._sink(event, number, stamp, "file" if stamp else "")


def _is_garbled(value: Any) -> bool:
    """Zero, and the dates that stand for it, mean "no time". Anything else that does not parse is damage."""
    if isinstance(value, str):
        return bool(value.strip()) and not value.startswith(("0", "1970", "1969"))
    return bool(value) and not (isinstance(value, (int, float)) and value < 10**8)
