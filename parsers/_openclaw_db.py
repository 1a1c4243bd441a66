"""An OpenClaw agent's database: transcripts, their archives, and the copies in its search index and its trace."""

import io
import itertools
from typing import Any, Dict, Iterable, Iterator, Set, Tuple

from ._content import dig, maybe_json, text_of
from ._contract import MIB, Events, Row, Source
from ._openclaw_trajectory import RANK, Trajectory
from ._openclaw_transcript import About, OpenClawTranscript
from ._transcripts import check_version

_NEWEST_SCHEMA = 23
_ARCHIVES = ("session_transcript_archives", "session_transcript_cold_archives")
_TRACE = "trajectory_runtime_events"
_INDEX = "session_transcript_fts_content"
_TEXT, _SESSION, _ENTRY, _ROLE, _TIME = ("c0", "c1", "c2", "c3", "c4")  # the index's columns


def archived(transcript: OpenClawTranscript, reason: Any, time: Any) -> Events:
    """Routine pruning archives a session as deleted too, so this is no sign of tampering."""
    text, session = f"The transcript was archived ({text_of(reason)}).", transcript.session
    yield session.system("session", text, time, key=("archived", session.id), target="archived")


def _by_session(rows: Iterable[Row], column: str = "session_id") -> Any:
    return itertools.groupby(rows, lambda row: text_of(row.get(column)))


class AgentDatabase:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._db = source.database()
        self._transcribed: Set[str] = set()
        self._indexed: Set[str] = set()
        self._traced: Set[str] = set()

    def read(self) -> Events:
        source, db = self._source, self._db
        check_version(source, dig(db.first("schema_meta"), "schema_version"), _NEWEST_SCHEMA)
        for session_id, rows in _by_session(db.rows("transcript_events", order_by=("session_id", "seq"))):
            yield from self._read_session(session_id, rows)
        for table in _ARCHIVES:
            yield from source.each(db.rows(table), self._on_archive)
        yield from self._without_transcript()
        yield from source.each(db.rows("session_pending_inputs"), self._on_pending)
        yield from source.each(db.rows("session_windows"), self._on_window)

    def _read_session(self, session_id: str, rows: Iterable[Row]) -> Events:
        """A transcript, then what the other tables have of the rows that it has lost."""
        transcript, is_whole = self._open(session_id), True
        self._transcribed.add(session_id)
        tool_rows: Set[Tuple[str, str]] = set()
        for event in filter(None, self._source.each(rows, self._on_event, transcript)):
            tool_rows.add((event.turn_type, event.tool_use_id))
            is_whole = is_whole and not self._source.recovered
            yield event
        indexed = self._db.rows(_INDEX, where={_SESSION: session_id})
        for event in filter(None, itertools.chain(transcript.breaks(), self._fill_from_index(transcript, indexed))):
            is_whole = False
            yield event
        if is_whole:  # the trace is many times the transcript's size, so it is decoded only when needed
            return
        self._traced.add(session_id)
        traced = self._db.rows(_TRACE, where={"session_id": session_id}, order_by=("seq",))
        for event in filter(None, self._read_trace(session_id, traced, False)):
            event.fallback = False
            yield None if (event.turn_type, event.tool_use_id) in tool_rows else event

    def _open(self, session_id: Any, key: Any = None, is_copy: bool = False) -> OpenClawTranscript:
        db = self._db
        window: Dict[str, Any] = db.first("session_windows", session_id=session_id) or {}
        key = text_of(window.get("session_key") or key)
        node: Dict[str, Any] = db.first("session_nodes", session_key=key) or {}
        entry = maybe_json(node.get("entry_json"))
        entry = {**(entry if isinstance(entry, dict) else {}), "channel": window.get("channel")}
        parent = node.get("fork_source_session_id") or self._parent_of(window)
        transcript = OpenClawTranscript(self._source, session_id, About(key, entry, parent))
        if is_copy:
            transcript.rank_as(RANK)
            transcript.session.secondary = True
        return transcript

    def _parent_of(self, window: Dict[str, Any]) -> Any:
        """A child names its parent's key. The session is the one that held that key when the child began."""
        key, began = window.get("spawned_by") or window.get("parent_session_key"), window.get("created_at")
        if not key or not isinstance(began, int):
            return key
        holders = self._db.rows("session_windows", where={"session_key": key}, order_by=("created_at",))
        earlier = [row for row in holders if isinstance(row.get("created_at"), int) and row["created_at"] <= began]
        return earlier[-1].get("session_id") if earlier else key

    def _inflate(self, blob: bytes, limit_mib: int) -> Iterator[bytes]:
        from ._zstd import chunks

        return chunks(io.BytesIO(blob), limit_mib * MIB)

    def _on_event(self, transcript: OpenClawTranscript, row: Row) -> Events:
        stored = row.get("event_json")
        if stored is None:
            stored = b"".join(self._inflate(row["event_zstd"], self._source.limits.max_document_mib))
        return transcript.on_entry(self._source.loads(stored))

    def _on_archive(self, row: Row) -> Events:
        source, blob = self._source, row["archive_blob"]
        if blob is None:  # it is in a file
            return
        transcript = self._open(row["session_id"], row.get("session_key"))
        transcript.rank_as(1)
        self._transcribed.add(text_of(row["session_id"]))
        is_plain = row.get("encoding") == "identity"
        chunks = [blob] if is_plain else self._inflate(blob, source.limits.max_decompressed_mib)
        yield from transcript.read(source.jsonl_in(chunks))
        yield from archived(transcript, row.get("reason") or "cold", row.get("created_at") or row.get("archived_at"))

    def _fill_from_index(
        self, transcript: OpenClawTranscript, rows: Iterable[Row], is_fallback: bool = False
    ) -> Events:
        """The prompts and replies that the search index still has, but the transcript does not."""
        session = transcript.session
        session.rank, session.secondary, session.model = RANK, True, ""

        def on_row(row: Row) -> Events:
            if transcript.has(row[_ENTRY]):
                return
            transcript.time, transcript.key = row[_TIME], ("index", row[_ENTRY])
            for event in transcript.on_message({"message": {"role": row[_ROLE], "content": row[_TEXT]}}):
                if event:
                    event.fallback = is_fallback
                yield event

        return self._source.each(rows, on_row)

    def _without_transcript(self) -> Events:
        for session_id, rows in _by_session(self._db.rows(_INDEX, order_by=(_SESSION,)), _SESSION):
            if session_id not in self._transcribed:
                self._indexed.add(session_id)
                yield from self._fill_from_index(self._open(session_id), rows, True)
        for session_id, rows in _by_session(self._db.rows(_TRACE, order_by=("session_id", "seq"))):
            if session_id not in self._transcribed:
                yield from self._read_trace(session_id, rows, session_id not in self._indexed)
            elif session_id not in self._traced:
                self._source.ignore(sum(1 for _ in rows))

    def _read_trace(self, session_id: str, rows: Iterable[Row], with_speech: bool) -> Events:
        key = dig(self._db.first("session_windows", session_id=session_id), "session_key")
        return self._source.each(rows, self._on_trace, Trajectory(self._source, session_id, key, with_speech))

    def _on_trace(self, trajectory: Trajectory, row: Row) -> Events:
        return trajectory.on_record(self._source.loads(row["event_json"]))

    def _on_pending(self, row: Row) -> Events:
        """A prompt that was accepted, but that no run has taken up."""
        if not row.get("consumed_event_id") and not row.deleted:
            transcript = self._open(row["session_id"], row.get("session_key"), is_copy=True)
            transcript.time = row.get("accepted_at")
            yield from transcript.on_user(self._source.loads(row["message_json"]))

    def _on_window(self, row: Row) -> Events:
        if text_of(row["session_id"]) not in self._transcribed:
            session = self._open(row["session_id"], is_copy=True).session
            written = row.get("transcript_updated_at")
            yield session.trace("session_windows", written or row.get("updated_at"), certain=bool(written))
