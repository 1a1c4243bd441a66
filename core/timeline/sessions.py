"""One pass over each session's entries: number its rows, settle its traces, and sum it up for sessions.jsonl."""

from typing import Any, Callable, Dict, Iterable, List, Optional, Tuple

from ..results import rowformat
from . import entries, missing_transcripts
from .entries import BODY, CONTEXT, EDITS, KIND, TIME, TURN_TYPES
from .filters import Filters
from .missing_transcripts import Retention, Trace
from .spool import Spool, SpoolReader

Whose = Tuple[str, ...]  # host, user, agent; for retention, then the guest
_UNDATED = entries.UNDATED.encode()
_LISTED = 1000  # models, modes and files per session
_TITLE_LENGTH = 100


class Sessions:
    """Gives `emit` an `entries.time_line` for each row that is kept, and `emit_edits` any `entries.edits_line`."""

    def __init__(
        self,
        reader: SpoolReader,
        spool: Spool,
        filters: Filters,
        retention: Dict[Whose, Retention],
        emit: Callable[[bytes], None],
        emit_edits: Callable[[bytes], None],
    ) -> None:
        self.reader = reader
        self.spool = spool
        self.filters = filters
        self.retention = retention
        self.emit = emit
        self.emit_edits = emit_edits
        self.rows_by_owner: Dict[Whose, int] = {}
        self.sessions_by_owner: Dict[Whose, int] = {}
        self.filtered = 0
        self.undated_filtered = 0

    def read(self, place: bytes) -> Dict[str, Any]:
        return rowformat.load(self.reader.get(place))

    def read_row(self, place: bytes) -> Dict[str, Any]:
        return rowformat.load(self.reader.get(place) + rowformat.ending(0))

    def take(self, session: bytes, tails: Iterable[bytes]) -> Optional[bytes]:
        """Go through one session. Returns its line for sessions.jsonl, after a sort key and a space, if it has one."""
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
        return (state.first or _UNDATED) + session + b" " + rowformat.dump(summary) + b"\n"


class _Session:
    def __init__(self, sessions: Sessions, session: bytes) -> None:
        self.sessions = sessions
        self.session = session
        self.sequence = 0
        self.edits = 0
        self.counts = dict.fromkeys(rowformat.TURN_TYPES, 0)
        self.first = self.last = self.last_seen = self.first_prompt = b""
        self.contexts: Dict[bytes, None] = {}
        self.modes: Dict[str, None] = {}
        self.facts: Dict[str, Any] = {}
        self.trace: Optional[Trace] = None
        self.has_transcript = False
        self.best_rank = b"99"  # of the stores that hold any of its conversation

    def run(self, tails: Iterable[bytes]) -> None:
        for tail in tails:
            kind = tail[KIND].decode()
            if kind in TURN_TYPES:
                self._row(kind, tail)
            else:
                self._about(kind, tail)

    def _keep(self, turn_type: str, time: bytes, context: bytes, place: bytes) -> None:
        self.counts[turn_type] += 1
        if context not in self.contexts and len(self.contexts) < 10 * _LISTED:
            self.contexts[context] = None
        if time != _UNDATED:
            self.first = self.first or time
            self.last = time
        if not self.first_prompt and turn_type == "user":
            self.first_prompt = place
        self.sessions.emit(entries.time_line(time, self.session, self.sequence, place))

    def _row(self, kind: str, tail: bytes) -> None:
        flags, turn_type = entries.flags_of(tail), TURN_TYPES[kind]
        if flags & entries.FALLBACK and self.best_rank < entries.rank_by_store(tail) and turn_type != "system":
            return
        self.sequence += 1  # before the filters, so that they change no row
        if flags & entries.HAS_SEQUENCE:  # the rows of a saved timeline keep their numbers
            self.sequence = max(self.sequence, entries.number_of(tail))
        if kind == entries.PERMISSION and len(self.modes) < _LISTED:
            self.modes[self.sessions.read_row(tail[BODY])["target"]] = None
        if flags & entries.KEPT:
            self._keep(turn_type, tail[TIME], tail[CONTEXT], tail[BODY])
            if tail[EDITS]:
                self._keep_edits(tail)
            return
        self.sessions.filtered += 1
        if tail[TIME] == _UNDATED:
            self.sessions.undated_filtered += 1
        else:
            self.last_seen = tail[TIME]

    def _keep_edits(self, tail: bytes) -> None:
        self.edits += 1
        self.sessions.emit_edits(entries.edits_line(tail, self.edits))

    def _about(self, kind: str, tail: bytes) -> None:
        if kind == entries.FACTS:
            for name, value in self.sessions.read(tail[BODY]).items():
                self.facts[name] = self.facts.get(name) or value
        elif kind == entries.FILES:
            self._keep_edits(tail)
        elif kind == entries.PRESENCE:
            flags = entries.flags_of(tail)
            if flags & entries.IN_TRANSCRIPT:
                self.has_transcript = True
            if flags & entries.HAS_CONVERSATION:
                self.best_rank = min(self.best_rank, entries.rank_by_store(tail))
        elif not self.has_transcript:
            trace = Trace(**self.sessions.read(tail[BODY]))
            self.trace = max(self.trace or trace, trace, key=Trace.strength)

    def add_trace(self) -> None:
        if self.has_transcript or not self.trace:
            return
        sessions, trace = self.sessions, self.trace
        context_place = trace.context.encode()
        context = sessions.read(context_place)
        retention = sessions.retention.get(
            (context["host"], context["user"], context["agent"], context["guest"]), Retention()
        )
        row = missing_transcripts.row(trace, context, max(self.last, self.last_seen).decode(), retention)
        match = sessions.filters.match
        if not sessions.filters.in_window(row):
            sessions.filtered += 1
        elif not match or match.search(row["text"]) or match.search(row["target"]):
            self.sequence += 1
            time = row["timestamp_utc"].encode() or _UNDATED
            self._keep("system", time, context_place, sessions.spool.put(rowformat.body_of(row)).encode())

    def summary(self) -> Dict[str, Any]:
        contexts, facts = [self.sessions.read(place) for place in self.contexts], self.facts

        def distinct(name: str) -> List[str]:
            return list(dict.fromkeys(context[name] for context in contexts if context[name]))[:_LISTED]

        return {
            **{name: contexts[0][name] for name in rowformat.SESSION_FIELDS},
            "guest": contexts[0]["guest"],
            "parent_session_id": next(iter(distinct("parent_session_id")), facts.get("parent", "")),
            "project_path": next(iter(distinct("project_path")), facts.get("project", "")),
            "title": facts.get("title", ""),
            "first_prompt": self._first_prompt(),
            "first": self.first.decode(),
            "last": self.last.decode(),
            "models": distinct("model"),
            **{name: facts.get(name, "") for name in ("started", "channel", "sender")},
            "permission_modes": list({**dict.fromkeys(facts.get("permission_modes", ())), **self.modes}),
            "counts": self.counts,
            "source_files": distinct("source_file"),
        }

    def _first_prompt(self) -> str:
        """Its first words. A word is never cut, so that redaction still knows a secret among them."""
        text = self.sessions.read_row(self.first_prompt)["text"] if self.first_prompt else ""
        words = " ".join(text[: 4 * _TITLE_LENGTH].split())
        return words if len(words) <= _TITLE_LENGTH else words[: _TITLE_LENGTH + 1].rpartition(" ")[0] + " ..."
