"""One pass over each session's entries: number its rows, settle its traces, and sum it up for sessions.jsonl."""

import json
from typing import Any, Callable, Dict, Iterable, List, Optional, Tuple

from ..results.rowformat import body_of, dump
from . import missing_transcripts
from . import spool as layout
from .duplicates import standing
from .filters import Filters
from .spool import BODY, CONTEXT, FLAG, KIND, ORDER, TIME, Spool, SpoolReader

Whose = Tuple[str, str, str]  # host, user, agent
_TURN_TYPES = {ord(kind): turn_type for turn_type, kind in layout.KINDS.items()}
_TURN_TYPES[ord(layout.PERMISSION)] = "system"
_PERMISSION, _FACTS, _PRESENCE = ord(layout.PERMISSION), ord(layout.FACTS), ord(layout.PRESENCE)
_UNDATED = layout.UNDATED.encode()
_PLAIN = {ord(layout.DIGITS[layout.KEPT | exact]) for exact in (0, layout.EXACT_TIME)}
_LISTED = 1000  # models, modes and files per session
_TITLE_LENGTH = 100


class Sessions:
    """Feeds `emit` one line per kept row: its time, session, sequence and place, ready to be sorted by time."""

    def __init__(
        self,
        reader: SpoolReader,
        spool: Spool,
        filters: Filters,
        habits: Dict[Whose, missing_transcripts.Habits],
        emit: Callable[[bytes], None],
    ) -> None:
        self.reader = reader
        self.spool = spool
        self.filters = filters
        self.habits = habits
        self.emit = emit
        self.rows_by_owner: Dict[Whose, int] = {}
        self.sessions_by_owner: Dict[Whose, int] = {}
        self.filtered = 0
        self.undated_filtered = 0

    def read(self, place: bytes) -> Any:
        return json.loads(self.reader.get(place).decode("utf-8"))

    def take(self, session: bytes, tails: Iterable[bytes]) -> Optional[bytes]:
        """Go through one session. Returns its line for sessions.jsonl, behind a sort key, if it has one."""
        state = _Session(self, session)
        state.run(tails)
        state.add_trace()
        if not state.contexts:
            return None
        summary = state.summary()
        whose = (summary["host"], summary["user"], summary["agent"])
        self.rows_by_owner[whose] = self.rows_by_owner.get(whose, 0) + sum(summary["counts"].values())
        if not summary["session_id"]:
            return None
        self.sessions_by_owner[whose] = self.sessions_by_owner.get(whose, 0) + 1
        return (state.first or _UNDATED) + session + dump(summary) + b"\n"


class _Session:
    def __init__(self, owner: Sessions, session: bytes) -> None:
        self.owner = owner
        self.session = session
        self.sequence = 0
        self.counts = dict.fromkeys(_TURN_TYPES, 0)
        self.first = self.last = self.last_seen = self.first_prompt = b""
        self.contexts: Dict[bytes, None] = {}
        self.modes: Dict[str, None] = {}
        self.facts: Dict[str, Any] = {}
        self.traces: List[Dict[str, Any]] = []
        self.has_transcript = False
        self.best_standing = b"99"  # of the stores that hold any of its conversation

    def run(self, tails: Iterable[bytes]) -> None:
        kind_at, flag_at = KIND.start, FLAG.start
        for tail in tails:
            kind = tail[kind_at]
            if kind not in _TURN_TYPES:
                self._about(kind, tail)
            elif tail[flag_at] in _PLAIN and kind != _PERMISSION:
                self.sequence += 1
                self._keep(kind, tail[TIME], tail[CONTEXT], tail[BODY])
            else:
                self._special_row(kind, tail)

    def _keep(self, kind: int, time: bytes, context: bytes, place: bytes) -> None:
        self.counts[kind] += 1
        if context not in self.contexts and len(self.contexts) < 10 * _LISTED:
            self.contexts[context] = None
        if time != _UNDATED:
            self.first = self.first or time
            self.last = time
        if not self.first_prompt and _TURN_TYPES[kind] == "user":
            self.first_prompt = place
        self.owner.emit(b"%b%b%08x%b%d}\n" % (time, self.session, self.sequence, place, self.sequence))

    def _special_row(self, kind: int, tail: bytes) -> None:
        flag = layout.flag_of(tail)
        if flag & layout.FALLBACK and self.best_standing < standing(tail) and _TURN_TYPES[kind] != "system":
            return
        # Rows are numbered before they are filtered, and an earlier timeline's keep their numbers.
        self.sequence = max(self.sequence + 1, int(tail[ORDER][-8:], 16) if flag & layout.HAS_SEQUENCE else 0)
        if kind == _PERMISSION and len(self.modes) < _LISTED:
            self.modes[_row(self.owner.reader.get(tail[BODY]))["target"]] = None
        if flag & layout.KEPT:
            self._keep(kind, tail[TIME], tail[CONTEXT], tail[BODY])
            return
        self.owner.filtered += 1
        if tail[TIME] == _UNDATED:
            self.owner.undated_filtered += 1
        else:
            self.last_seen = tail[TIME]

    def _about(self, kind: int, tail: bytes) -> None:
        if kind == _FACTS:
            for name, value in self.owner.read(tail[BODY]).items():
                self.facts[name] = self.facts.get(name) or value
        elif kind == _PRESENCE:
            flag = layout.flag_of(tail)
            if flag & layout.IN_TRANSCRIPT:
                self.has_transcript = True
            if flag & layout.HAS_CONVERSATION:
                self.best_standing = min(self.best_standing, standing(tail))
        elif not self.has_transcript:
            self.traces = [missing_transcripts.best([*self.traces, self.owner.read(tail[BODY])])]

    def add_trace(self) -> None:
        if self.has_transcript or not self.traces:
            return
        owner, (trace,) = self.owner, self.traces
        context_place = trace["context"].encode()
        context = owner.read(context_place)
        habits = owner.habits.get((context["host"], context["user"], context["agent"]), missing_transcripts.Habits())
        row = missing_transcripts.row(trace, context, max(self.last, self.last_seen).decode(), habits)
        match = owner.filters.match
        if not owner.filters.in_window(row["timestamp_utc"], row["time_basis"]):
            owner.filtered += 1
        elif not match or match.search(row["text"]) or match.search(row["target"]):
            self.sequence += 1
            time = row["timestamp_utc"].encode() or _UNDATED
            self._keep(ord(layout.KINDS["system"]), time, context_place, owner.spool.put(body_of(row)).encode())

    def summary(self) -> Dict[str, Any]:
        contexts, facts = [self.owner.read(place) for place in self.contexts], self.facts

        def distinct(name: str) -> List[str]:
            return list(dict.fromkeys(context[name] for context in contexts if context[name]))[:_LISTED]

        counts = dict.fromkeys(layout.KINDS, 0)
        for kind, count in self.counts.items():
            counts[_TURN_TYPES[kind]] += count
        return {
            **{name: contexts[0][name] for name in ("host", "user", "agent", "session_id")},
            "parent_session_id": next(iter(distinct("parent_session_id")), facts.get("parent", "")),
            "project_path": next(iter(distinct("project_path")), facts.get("project", "")),
            "title": facts.get("title", ""),
            "first_prompt": self._first_prompt(),
            "first": self.first.decode(),
            "last": self.last.decode(),
            "models": distinct("model"),
            **{name: facts.get(name, "") for name in ("started", "channel", "sender")},
            "permission_modes": list({**dict.fromkeys(facts.get("permission_modes", ())), **self.modes}),
            "counts": counts,
            "source_files": distinct("source_file"),
        }

    def _first_prompt(self) -> str:
        """Its first words. A word is never cut, so that redaction still knows a secret among them."""
        text = _row(self.owner.reader.get(self.first_prompt))["text"] if self.first_prompt else ""
        words = " ".join(text[: 4 * _TITLE_LENGTH].split())
        return words if len(words) <= _TITLE_LENGTH else words[: _TITLE_LENGTH + 1].rpartition(" ")[0] + " ..."


def _row(body: bytes) -> Any:
    return json.loads(body.decode("utf-8") + "0}")
