"""One pass over each session's entries: number its rows, settle its traces, and sum it up for sessions.jsonl."""

from typing import Any, Callable, Dict, Iterable, List, Optional, Set, Tuple

from ..results import integrity, rowformat
from ..results.spool import Spool, SpoolReader
from . import entries, missing_transcripts
from .cross_check import CrossCheck, Sign
from .entries import BODY, CONTEXT, EDITS, KIND, RANK, TIME, TURN_TYPES
from .filters import Filters
from .looks import Looks
from .missing_transcripts import Retention, Trace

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
        looks: Looks,
        emit: Callable[[bytes], None],
        emit_edits: Callable[[bytes], None],
    ) -> None:
        self.reader = reader
        self.spool = spool
        self.filters = filters
        self.retention = retention
        self.looks = looks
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
        state.add_signs()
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
        self.added_contexts: Dict[bytes, Dict[str, Any]] = {}
        self.modes: Dict[str, None] = {}
        self.facts: Dict[str, Any] = {}
        self.trace: Optional[Trace] = None
        self.transcripts: Set[int] = set()  # the inputs that have one
        self.conversation = b""  # the context of some that a transcript holds
        self.naming: Set[int] = set()  # the inputs whose histories or indexes name it
        self.saved_gone: List[bytes] = []  # rows of earlier outputs that say its transcript is gone
        self.witnesses: Dict[bytes, int] = {}
        self.cross_check: Optional[CrossCheck] = None
        self.agent_versions: Set[str] = set()
        self.checks: Set[str] = set()
        self.failed: Set[str] = set()
        self.sign_ids: Set[str] = set()
        self.best_rank = b"99"  # of the stores that hold any of its conversation

    def run(self, tails: Iterable[bytes]) -> None:
        for tail in tails:
            kind = tail[KIND].decode()
            if kind == entries.GONE:
                self.saved_gone.append(tail)
            elif kind in TURN_TYPES:
                self._row(kind, tail)
            else:
                self._about(kind, tail)

    def _keep(self, turn_type: str, time: bytes, context: bytes, place: bytes) -> None:
        self.counts[turn_type] += 1
        if context not in self.contexts and len(self.contexts) < 10 * _LISTED:
            self.contexts[context] = None
        if time != _UNDATED:
            self.first = self.first or time
            self.last = max(self.last, time)
        if not self.first_prompt and turn_type == "user":
            self.first_prompt = place
        self.sessions.emit(entries.time_line(time, self.session, self.sequence, place))

    def _row(self, kind: str, tail: bytes) -> None:
        flags, turn_type = entries.flags_of(tail), TURN_TYPES[kind]
        if self.cross_check:
            self.cross_check.add(tail, flags)
            if flags & entries.DROPPED_COPY == entries.DROPPED_COPY:
                return
        if flags & entries.FALLBACK and self.best_rank < entries.rank_by_store(tail) and turn_type != "system":
            return
        self.sequence += 1  # before the filters, so that they change no row
        if flags & entries.HAS_SEQUENCE:  # the rows of a saved timeline keep their numbers
            self.sequence = max(self.sequence, entries.number_of(tail))
        if kind == entries.PERMISSION and len(self.modes) < _LISTED:
            self.modes[self.sessions.read_row(tail[BODY])["target"]] = None
        elif kind == entries.SIGN:
            self._note_sign(self.sessions.read_row(tail[BODY]))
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
            facts = self.sessions.read(tail[BODY])
            self.agent_versions.update(facts.pop("agent_versions", ()))
            self.checks.update(facts.pop("checks", ()))
            self.failed.update(facts.pop("failed", ()))
            for name, value in facts.items():
                self.facts[name] = self.facts.get(name) or value
        elif kind == entries.FILES:
            self._keep_edits(tail)
        elif kind == entries.PRESENCE:
            self._present(tail, entries.flags_of(tail))
        else:
            self.naming.add(entries.input_of(tail))
            if not self.transcripts:
                trace = Trace(**self.sessions.read(tail[BODY]))
                self.trace = max(self.trace or trace, trace, key=Trace.strength)

    def _present(self, tail: bytes, flags: int) -> None:
        if flags & entries.IN_TRANSCRIPT:
            self.transcripts.add(entries.input_of(tail))
        if flags & entries.HAS_CONVERSATION:
            self.best_rank = min(self.best_rank, entries.rank_by_store(tail))
            if flags & entries.IN_TRANSCRIPT:
                self.conversation = self.conversation or tail[BODY]
        if flags & entries.IN_MANIFEST:
            self.checks.add("manifest")
        if flags & (entries.LISTS_PROMPTS | entries.COPIES_ALL):
            self.witnesses[tail[RANK]] = flags
            self.cross_check = self.cross_check or CrossCheck(self.witnesses, self.sessions.read_row)

    def _note_sign(self, row: Dict[str, Any]) -> None:
        self.failed.add(integrity.CHECK_OF_SIGN[row["target"]])
        self.sign_ids.add(row["event_id"])

    def add_signs(self) -> None:
        """The rows for what the session's second stores contradict."""
        if not self.cross_check:
            return
        whole_at, is_closed = self.facts.get("whole_at", ""), bool(self.facts.get("is_closed"))
        for sign in self.cross_check.signs(whole_at, is_closed, "chain" in self.failed)[:_LISTED]:
            if sign.dropped_copy:
                self._add_row(self.sessions.read_row(sign.dropped_copy[BODY]))
            row = _row_of(sign)
            if row["event_id"] not in self.sign_ids:  # an earlier output may have it
                self._note_sign(row)
                self._add_row(row)
        self.checks |= self.cross_check.made

    def add_trace(self) -> None:
        """The row for a transcript that is gone. What this run finds replaces what an earlier one said."""
        row = self._gone_between_looks() if self.transcripts else self._never_seen()
        looks = self.sessions.looks
        if row:
            self._add_row(row)
        elif self.saved_gone and not looks.has_turned_up(self.transcripts, entries.input_of(self.saved_gone[-1])):
            self._row(entries.GONE, self.saved_gone[-1])

    def _never_seen(self) -> Optional[Dict[str, Any]]:
        if not self.trace:
            return None
        context = self.sessions.read(self.trace.context.encode())
        retention = self.sessions.retention.get(_whose(context), Retention())
        return missing_transcripts.row(self.trace, context, max(self.last, self.last_seen).decode(), retention)

    def _gone_between_looks(self) -> Optional[Dict[str, Any]]:
        looks = self.sessions.looks
        if len(looks) == len(self.transcripts) or not self.conversation:
            return None
        context = self.sessions.read(self.conversation)
        pair = context["session_id"] and looks.first_without(self.transcripts, self.naming, context)
        if not pair:
            return None
        (had, lacks), whose, last = pair, _whose(context), max(self.last, self.last_seen).decode()
        return missing_transcripts.row_between(
            context, last, had.sighting(whose), lacks.sighting(whose), lacks.of(whose)
        )

    def _add_row(self, row: Dict[str, Any]) -> None:
        """One that follows from the others, and so is numbered after them."""
        sessions = self.sessions
        match = sessions.filters.match
        self.sequence += 1
        if not sessions.filters.in_window(row):
            sessions.filtered += 1
        elif not match or match.search(row["text"]) or match.search(row["target"]):
            time, context = row["timestamp_utc"].encode() or _UNDATED, self._place_of(row)
            self._keep(row["turn_type"], time, context, sessions.spool.put(rowformat.body_of(row)).encode())

    def _place_of(self, row: Dict[str, Any]) -> bytes:
        """The context must be read back before the spool is closed, so it is kept here and not there."""
        name = b"+%d" % len(self.added_contexts)
        self.added_contexts[name] = row
        return name

    def summary(self) -> Dict[str, Any]:
        contexts = [self.added_contexts.get(place) or self.sessions.read(place) for place in self.contexts]
        facts, altered = self.facts, self.sessions.looks.altered
        if any((context["host"], context["source_file"]) in altered for context in contexts):
            self.failed.add("manifest")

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
            "agent_versions": sorted(self.agent_versions),
            "integrity": integrity.verdicts(self.checks, self.failed),
        }

    def _first_prompt(self) -> str:
        """Its first words. A word is never cut, so that redaction still knows a secret among them."""
        text = self.sessions.read_row(self.first_prompt)["text"] if self.first_prompt else ""
        words = " ".join(text[: 4 * _TITLE_LENGTH].split())
        return words if len(words) <= _TITLE_LENGTH else words[: _TITLE_LENGTH + 1].rpartition(" ")[0] + " ..."


def _whose(context: Dict[str, Any]) -> Whose:
    return context["host"], context["user"], context["agent"], context["guest"]


def _row_of(sign: Sign) -> Dict[str, Any]:
    about = sign.about
    name, stamp = sign.target + about["event_id"], about["timestamp_utc"]
    row = missing_transcripts.session_row(about, name, sign.target, sign.text, stamp, about["time_basis"])
    return {**row, "tool_name": integrity.TOOL_NAME, **{field: about[field] for field in ("source_line", "source_ref")}}
