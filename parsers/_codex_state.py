"""What the reader of a Codex rollout remembers from line to line.

A rollout holds most events twice: as sent to the model, and as shown on screen. The first copy makes the rows. The
second waits here, and makes rows only if the first never comes: a command run from code, a damaged line, a crash.
"""

from typing import Any, Dict, Iterable, List, Optional, Tuple

from ._codex_speech import Thread
from ._codex_tools import Verdict
from ._contract import Event, Events, Source
from ._time import borrowed, parse

Waiting = List[Optional[Event]]
_MOST_WAITING = 500
_COPYING_PAUSE_MS = 1000


class Rollout:
    def __init__(self, source: Source, thread_id: str) -> None:
        self.source = source
        self.thread = Thread(source, thread_id)
        self.has_header = False
        self.record: Dict[str, Any] = {}
        self.time: Any = None
        self.verdicts: Dict[str, Verdict] = {}  # from the screen's copy, for an output still to come
        self.shown_outputs: Dict[str, str] = {}  # likewise
        self.running: Dict[str, str] = {}  # what each unfinished command has printed so far
        self.hosted: Optional[str] = None  # the provider's tool that was last called, if that is yet to be shown
        self._typed: Dict[str, List[str]] = {}
        self.waiting_uses: Dict[str, Waiting] = {}
        self._waiting_speech: Dict[str, List[Tuple[str, Waiting]]] = {"user": [], "assistant": [], "thinking": []}
        self._unshown: Dict[str, str] = {}
        self._heirs: List[Thread] = []  # while a fork copies its history: the fork, then its nearer ancestors
        self._last_copied = self._lines_copied = 0
        self.own_from: Any = None  # the ordinal at which a subagent's own history starts

    def step(self, record: Dict[str, Any]) -> None:
        self.record = record
        self.time = record.get("timestamp")
        if self._heirs:
            self._follow_copy(record)

    def key(self, payload: Dict[str, Any]) -> Any:
        """Ids recur with some model servers, so the line's time is part of the key."""
        stamp = self.record.get("timestamp")
        if not stamp:
            return None
        place = self._lines_copied if self._heirs else str(self.record.get("ordinal"))  # a copy's lines share one time
        return str(stamp), str(payload.get("call_id") or payload.get("id") or ""), place

    # A fork may start with a copy of its ancestors' lines, stamped with the time of copying.

    def enter_ancestor(self, thread_id: Any) -> None:
        self._heirs.append(self.thread)
        self.thread = Thread(self.source, thread_id)
        self.thread.rank += 1
        self._follow_copy(self.record)

    def _follow_copy(self, record: Dict[str, Any]) -> None:
        stamp, ordinal = parse(record.get("timestamp")), record.get("ordinal")
        now = stamp.milliseconds if stamp else self._last_copied
        paused = 0 < self._last_copied < now - _COPYING_PAUSE_MS
        self._last_copied = now
        self._lines_copied += 1
        if paused or (type(ordinal) is type(self.own_from) is int and ordinal >= self.own_from):
            self.thread = self._heirs[0]
            self.forget_copy()
        else:
            self.time = borrowed(stamp)

    @property
    def is_copying(self) -> bool:
        return bool(self._heirs)

    def forget_copy(self) -> None:
        self._heirs, self._last_copied, self._lines_copied = [], 0, 0
        self.time = self.record.get("timestamp")

    def start_turn(self, turn_id: Any) -> None:
        """Ids of threads and turns sort by time, so a turn that is younger than a fork is the fork's own."""
        while self._heirs and _is_timed(turn_id) and _is_timed(self._heirs[-1].id) and turn_id > self._heirs[-1].id:
            self.thread = self._heirs.pop()
        if not self._heirs:
            self.time = self.record.get("timestamp")

    # The two copies of what was said.

    def sent(self, kind: str, text: str) -> None:
        waiting = self._waiting_speech[kind]
        others = [entry for entry in waiting if entry[0] not in text]
        self._unshown[kind] = text if len(others) == len(waiting) else ""
        if self._unshown[kind] and kind != "user":
            del others[-1:]  # the screen's copy had markup taken out
        self._waiting_speech[kind] = others

    def shown(self, kind: str, text: str, events: Iterable[Optional[Event]]) -> None:
        text = text.strip()
        if text not in self._unshown.get(kind, ""):
            self._waiting_speech[kind].append((text, list(events)))
        elif kind != "thinking":  # one thought is shown in several parts
            self._unshown[kind] = ""

    def is_first_copy(self, command: str, copy: str) -> bool:
        """For a command that the person typed, whose `sent` and `shown` copies share no id."""
        unpaired = self._typed.setdefault(command.strip(), [])
        if unpaired and unpaired[-1] != copy:
            unpaired.pop()
            return False
        unpaired.append(copy)
        return True

    def is_crowded(self) -> bool:
        return len(self.waiting_uses) + sum(map(len, self._waiting_speech.values())) > _MOST_WAITING

    def release(self) -> Events:
        """The events that only the screen's copy holds."""
        for waiting in self._waiting_speech.values():
            for _, events in waiting:
                yield from events
            waiting.clear()
        for events in self.waiting_uses.values():
            yield from events
        self.waiting_uses.clear()
        self.verdicts.clear()
        self.shown_outputs.clear()


def _is_timed(uuid: Any) -> bool:
    return isinstance(uuid, str) and len(uuid) == 36 and uuid[14] == "7"
