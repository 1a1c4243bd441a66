"""The state folder of OpenClaw, which QClaw keeps too: transcripts, indexes, approvals, schedules and settings."""

import io
import itertools
import posixpath
import re
from typing import Any, Dict, Iterable, Iterator, List, NamedTuple, Optional, Set, Tuple, Union

from . import _zstd
from ._content import dig, maybe_json, text_of, to_json
from ._contract import MIB, Event, Events, Files, Group, Row, Session, Source, Store, Tool
from ._gateway import Driver, channel_access, on_job, read_jobs, sender_label
from ._masks import minding_masks
from ._pi import READ, Record, Transcript, Verdict, session_id_in
from ._settings import (
    hook,
    list_of,
    mcp_servers,
    members,
    provider_endpoints,
    schedule,
    script_store,
    standing_permission,
)
from ._time import borrowed
from ._tools import patch_paths
from ._transcripts import check_version, expect, peek_json

_COPY_RANK = 3
_PATH_ARGUMENTS = ("path", "file_path", "filePath")

_SESSION_KEY = re.compile(r"(?:agent:[^:]+:)?([^:]*)(?::(?:[^:]+:)?(direct|dm|group|channel):(.+))?.*", re.DOTALL)
_STARTED = {"cron": "scheduled", "hook": "headless"}
_LOCAL_CHANNELS = ("webchat", "cli", "tui", "internal", "heartbeat", "cron", "unknown")
_INSERTED = re.compile(
    r"(?:[A-Z][^\n]{0,80}(?:\(untrusted[^\n)]*\):|⟦openclaw:ctx⟧)[ \t]*\n```json\n(.*?)\n```"
    r"|<<<BEGIN_OPENCLAW_INTERNAL_CONTEXT>>>.*?<<<END_OPENCLAW_INTERNAL_CONTEXT>>>"
    r"|System(?: \(untrusted\))?: \[\d{4}-[^\n]*(?:\nSystem(?: \(untrusted\))?: [^\n]*)*)\s*",
    re.DOTALL,
)
_TIME_PREFIX = r"(?:\[\w{3} \d{4}-[^\]\n]{0,40}\] )?"
_SCHEDULED = re.compile(
    _TIME_PREFIX + r"(?:\[cron:|\[OpenClaw (?:heartbeat poll|cron wake)\]|Read HEARTBEAT\.md if it exists"
    r"|Follow the heartbeat monitor scratch)"
)
_FROM_GATEWAY = re.compile(
    _TIME_PREFIX + r"(?:\[OpenClaw [a-z ]+\]|\[Subagent Context\]|\[Inter-session message\]|\[System Message\]"
    r"|A new session was started via /new|Pre-compaction memory flush|OpenClaw runtime context)"
)
_BOOKKEEPING = re.compile(r"model-snapshot|google-turn-ordering.*|openclaw[.:](?:.*cache.*|bootstrap-context.*)")
_NESTED_CALL = "openclaw.nested-tool.v1"
_WRAPPER_TOOL = "tool_call"
_OUTCOMES = {
    **dict.fromkeys(("running", "approval-pending", "accepted", "waiting"), ""),
    **dict.fromkeys(("error", "failed", "timeout"), "error"),
    **dict.fromkeys(("approval-unavailable", "blocked", "forbidden", "denied"), "denied"),
}
_REFUSED = re.compile(r"exec denied|elevated is not available", re.IGNORECASE)

_SCHEDULED_TRIGGERS = ("cron", "heartbeat")

_NEWEST_SCHEMA = 23
_ARCHIVE_TABLES = ("session_transcript_archives", "session_transcript_cold_archives")
_TRACE_TABLE = "trajectory_runtime_events"
_INDEX_TABLE = "session_transcript_fts_content"
_INDEX_TEXT, _INDEX_SESSION, _INDEX_ENTRY, _INDEX_ROLE, _INDEX_TIME = ("c0", "c1", "c2", "c3", "c4")

_ARCHIVE_SUFFIX = re.compile(r"\.jsonl\.(deleted|reset|bak)\.(\d{4}-[\dT.-]+Z)?")

_APPROVALS = {
    "security": {"full": "off", "allowlist": "partial", "deny": "on"},
    "mode": {"full": "off", "auto": "partial", "allowlist": "partial", "ask": "on", "deny": "on"},
    "ask": {"always": "on", "on-miss": "partial"},
}
_DECISION_FACTS = ("status", "decision", "resolver_kind", "resolver_id", "source_tool_call_id")
_DEVICE_FACTS = ("device_id", "display_name", "platform", "role", "remote_ip")


# A transcript's entries: pi's, with the sender, the gateway's own messages and the real exit code added.


class _Listing(NamedTuple):
    """What an index knows of a session."""

    key: str = ""  # such as `agent:main:telegram:direct:42`; it outlives the sessions that pass through it
    details: Any = None
    parent: Any = ""


class _OpenClawTranscript(Transcript):
    marks_branches = False  # its bookkeeping makes side branches too; a real move has a `leaf` entry

    def __init__(self, source: Source, session_id: Any, listing: _Listing) -> None:
        super().__init__(source, session_id)
        session, entry = self.session, listing.details
        match = _SESSION_KEY.fullmatch(listing.key)
        kind, chat_type, peer = match.groups("") if match else ("", "", "")
        session.started, session.parent = _STARTED.get(kind, ""), listing.parent
        session.title = dig(entry, "label") or dig(entry, "displayName")
        self.is_subagent = kind == "subagent"
        channel = (kind if chat_type else "") or dig(entry, "origin", "provider") or dig(entry, "channel")
        # All direct chats share the key `main`, whose entry names only the latest of them.
        is_fixed = bool(chat_type) or not (kind == "main" or session.started or self.is_subagent)
        self._channel = channel if is_fixed else ""
        self._peer = peer if chat_type in ("direct", "dm") else ""
        self._driver = Driver(session)
        self._unwrapped: Dict[str, Verdict] = {}

    def on_other(self, entry: Record) -> Iterable[Optional[Event]]:
        kind, session = entry["type"], self.session
        if kind == "reset":
            text = f"The context was cleared ({text_of(entry.get('reason'))}); earlier entries are kept."
            return [session.system("session", text, self.time, key=self.key, target="reset")]
        if kind == "leaf":
            text = f"The live branch now ends at {text_of(entry.get('targetId')) or 'its start'}."
            moved = entry.get("targetId") != entry.get("parentId")
            return [session.system("session", text, self.time, key=self.key, target="branch")] if moved else ()
        return super().on_other(entry)

    def on_remark(self, entry: Record) -> Events:
        if not _BOOKKEEPING.fullmatch(text_of(entry.get("customType"))):
            yield from super().on_remark(entry)

    def on_user(self, message: Record) -> Events:
        text, start = text_of(message["content"]), 0
        facts = {**message, **(message.get("__openclaw") or {})}
        inserted = _INSERTED.match(text)
        while inserted:
            yield self.context(inserted.group().strip(), start)
            facts = {**_sender_facts(inserted.group(), inserted.group(1)), **facts}
            start = inserted.end()
            inserted = _INSERTED.match(text, start)
        yield from self._on_prompt(text[start:], facts)

    def _on_prompt(self, text: str, facts: Record) -> Events:
        origin = dig(facts, "provenance", "kind") or "external_user"
        sender = sender_label(facts.get("senderId"), facts.get("senderName") or facts.get("senderUsername"))
        if not facts.get("senderId") and _SCHEDULED.match(text):
            yield self.session.user(text, self.time, key=self.key, actor="program")
        elif origin == "inter_session" or (self.is_subagent and not sender):
            yield self.context(text, "brief", actor="agent")
        elif origin != "external_user" or (not facts.get("senderId") and _FROM_GATEWAY.match(text)):
            yield self.context(text, "gateway", actor="program")
        else:
            channel = dig(facts, "transport", "channel") or facts.get("sourceChannel") or self._channel
            if channel not in _LOCAL_CHANNELS:
                yield self._driver.is_now(channel, sender or self._peer, self.time, self.part("channel"))
            yield self.session.user(text, self.time, key=self.key, actor="person" if sender else None)

    def on_assistant(self, message: Record) -> Events:
        if message.get("provider") == "openclaw" and message.get("model") in ("delivery-mirror", "gateway-injected"):
            yield self.session.system("other", message["content"], self.time, key=self.key, target=message["model"])
        else:
            yield from super().on_assistant(message)

    def call(self, name: Any, call_id: Any, arguments: Any, index: int = 0) -> Event:
        event = super().call(name, call_id, arguments, index)
        if name == _WRAPPER_TOOL:  # most tools are reached through this one
            origin, _, inner = text_of(dig(arguments, "id")).rpartition(":")
            action, target = self.session.classify(inner, dig(arguments, "args") or arguments)
            event.action = "mcp" if origin.startswith("mcp") else action
            event.target = target or (inner if event.action in ("mcp", "other") else "")
        elif name == "exec" and dig(arguments, "code"):  # in code mode the same tool runs a script
            event.action, event.target = "code", text_of(arguments["code"])
        return event

    def on_injection(self, holder: Record) -> Events:
        expect(self.source, holder, "customType")
        if holder.get("customType") != _NESTED_CALL:
            yield from super().on_injection(holder)
            return
        call = holder["details"]
        result = {**call["result"], **call}
        parent = text_of(call.get("parentToolCallId"))
        if self.session.tool_of(parent) == _WRAPPER_TOOL:  # already a row, but only this record tells how it ended
            self._unwrapped[parent] = self.judge(call["toolName"], text_of(result["content"]), result)
            self.source.used()
            return
        stored, self.time = self.time, call.get("startedAt") or borrowed(self.time)
        yield self.call(call["toolName"], call["toolCallId"], call.get("input"))
        self.time = call.get("timestamp") or stored
        yield from self.on_result(result)

    def judge(self, name: str, text: str, message: Record) -> Verdict:
        if name == _WRAPPER_TOOL:
            known = self._unwrapped.pop(text_of(message.get("toolCallId")), None)
            if known:
                return known
        details = dig(message, "details", "result", "details") if name == _WRAPPER_TOOL else None
        details = details or message.get("details")
        status, code = text_of(dig(details, "status")), dig(details, "exitCode")
        outcome = _OUTCOMES.get(status)
        if code is not None:
            return Verdict(outcome or "", code)
        if outcome is None:
            is_unproven = name in ("exec", "bash") and not status and message.get("isError") is not True
            outcome = "" if is_unproven else super().judge(name, text, message).outcome
        if outcome == "error" and _REFUSED.match(text_of(dig(details, "error")) or text):
            return Verdict("denied")
        return Verdict(outcome)


def _sender_facts(block: str, payload: Optional[str]) -> Record:
    """Older releases name the sender only in blocks of JSON before the prompt."""
    facts = maybe_json(payload)
    if block.startswith("Conversation info"):
        sender = dig(facts, "sender")
        found = {
            "senderId": dig(facts, "sender_id") or dig(sender, "id"),
            "senderName": dig(sender, "name") if isinstance(sender, dict) else sender,
            "sourceChannel": dig(facts, "channel"),
        }
    elif block.startswith("Sender"):
        found = {"senderId": dig(facts, "id"), "senderName": dig(facts, "name")}
    else:
        found = {}
    return {name: value for name, value in found.items() if value}


# The trace of each run. It repeats the conversation, cut short, so it serves when the transcript is gone.


class _Trajectory:
    """The trace of one session. Without `with_speech`, another store has its prompts and replies."""

    def __init__(self, source: Source, session_id: Any, key: Any, with_speech: bool = True) -> None:
        self._transcript = _OpenClawTranscript(source, session_id, _Listing(text_of(key)))
        self._transcript.rank_as(_COPY_RANK)
        self._transcript.session.secondary = True
        self._with_speech = with_speech
        self._trigger: Any = None
        self._has_tool_events = False
        self._in_snapshots: Set[str] = set()

    def on_record(self, record: Record) -> Events:
        transcript, session = self._transcript, self._transcript.session
        session.project = record.get("workspaceDir") or session.project
        session.model = record.get("modelId") or session.model
        transcript.time = record["ts"]
        transcript.key = ("trajectory", session.id, record["ts"], record.get("seq"))
        for event in self._events(record["type"], record.get("data") or {}):
            if event:
                event.fallback = True
            yield event

    def _events(self, kind: str, data: Record) -> Events:
        """The trace has many more types, all of them diagnostics."""
        transcript, session = self._transcript, self._transcript.session
        if kind == "session.started":
            self._trigger = data.get("trigger")
        elif kind == "prompt.submitted":
            yield session.trace("its trajectory", transcript.time)
            yield from self._on_prompt(data.get("prompt")) if self._with_speech else ()
        elif kind == "tool.call":
            self._has_tool_events = True
            yield transcript.call(data["name"], data.get("toolCallId"), data.get("args", data.get("arguments")))
        elif kind == "tool.result":
            yield from transcript.on_result(_as_message(data))
        elif kind == "model.completed":
            yield from () if self._has_tool_events else self._on_snapshot(data.get("messagesSnapshot"))
            expect(session.current_source, data, "assistantTexts", "truncated")
            for index, text in enumerate(data.get("assistantTexts") or () if self._with_speech else ()):
                yield session.assistant(text, borrowed(transcript.time), key=transcript.part(index))

    def _on_prompt(self, prompt: Any) -> Events:
        transcript = self._transcript
        if self._trigger in _SCHEDULED_TRIGGERS:
            yield transcript.session.user(prompt, transcript.time, key=transcript.key, actor="program")
        else:  # leave out the context rows, which a transcript may have too
            yield from (e for e in transcript.on_user({"content": prompt}) if e and e.turn_type == "user")

    def _on_snapshot(self, messages: Any) -> Events:
        """Older releases have calls only in the copy of the whole conversation that ends each run."""
        transcript, ended, key = self._transcript, self._transcript.time, self._transcript.key
        is_new = False  # a result goes with the reply before it, since its own time changes from copy to copy
        for index, message in enumerate(list_of(messages)):
            role, stamp, transcript.key = dig(message, "role"), dig(message, "timestamp"), (key, index)
            if role == "assistant":
                is_new = text_of(stamp) not in self._in_snapshots
                self._in_snapshots.add(text_of(stamp))
                transcript.time = borrowed(stamp)  # of the request, not of the reply
                for block in message["content"] if is_new else ():
                    if dig(block, "type") == "toolCall":
                        yield transcript.call(block["name"], block.get("id"), block.get("arguments"))
            elif role == "toolResult" and is_new:
                transcript.time = stamp
                yield from transcript.on_result(message)
        transcript.time, transcript.key = ended, key


def _as_message(data: Record) -> Record:
    result = data.get("result", data.get("output"))
    content = dig(result, "content") or result
    failed = not data["success"] if "success" in data else data.get("isError")
    message = {"toolCallId": data.get("toolCallId"), "toolName": data.get("name"), "isError": failed}
    return {**message, "content": content, "details": dig(result, "details")}


def read_trajectory(source: Source) -> Events:
    trajectories: Dict[str, _Trajectory] = {}

    def on_record(record: Record) -> Events:
        session_id = record["sessionId"]
        if session_id not in trajectories:
            trajectories[session_id] = _Trajectory(source, session_id, record.get("sessionKey"))
        return trajectories[session_id].on_record(record)

    return source.each(source.jsonl(), on_record)


# An agent's database: transcripts, their archives, and the copies in its search index and its trace.


def _archive_events(transcript: _OpenClawTranscript, reason: Any, time: Any) -> Events:
    """Routine pruning archives a session as deleted too, so this is no sign of tampering."""
    text, session = f"The transcript was archived ({text_of(reason)}).", transcript.session
    yield session.system("session", text, time, key=("archived", session.id), target="archived")


def _by_session(rows: Iterable[Row], column: str = "session_id") -> Any:
    return itertools.groupby(rows, lambda row: text_of(row.get(column)))


class _AgentDatabase:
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
        for table in _ARCHIVE_TABLES:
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
        indexed = self._db.rows(_INDEX_TABLE, where={_INDEX_SESSION: session_id})
        for event in filter(None, itertools.chain(transcript.breaks(), self._fill_from_index(transcript, indexed))):
            is_whole = False
            yield event
        if is_whole:  # the trace is many times the transcript's size, so it is decoded only when needed
            return
        self._traced.add(session_id)
        traced = self._db.rows(_TRACE_TABLE, where={"session_id": session_id}, order_by=("seq",))
        for event in filter(None, self._read_trace(session_id, traced, False)):
            event.fallback = False
            yield None if (event.turn_type, event.tool_use_id) in tool_rows else event

    def _open(self, session_id: Any, key: Any = None, is_copy: bool = False) -> _OpenClawTranscript:
        db = self._db
        window: Dict[str, Any] = db.first("session_windows", session_id=session_id) or {}
        key = text_of(window.get("session_key") or key)
        node: Dict[str, Any] = db.first("session_nodes", session_key=key) or {}
        entry = maybe_json(node.get("entry_json"))
        entry = {**(entry if isinstance(entry, dict) else {}), "channel": window.get("channel")}
        parent = node.get("fork_source_session_id") or self._parent_of(window)
        transcript = _OpenClawTranscript(self._source, session_id, _Listing(key, entry, parent))
        if is_copy:
            transcript.rank_as(_COPY_RANK)
            transcript.session.secondary = True
        return transcript

    def _parent_of(self, window: Dict[str, Any]) -> Any:
        """A child names its parent's key. The session is the one that held that key when the child began."""
        key, began = window.get("spawned_by") or window.get("parent_session_key"), window.get("created_at")
        if not key or not isinstance(began, int):
            return key
        holders = self._db.rows("session_windows", where={"session_key": key}, order_by=("created_at",))
        older = [row for row in holders if isinstance(row.get("created_at"), int) and row["created_at"] <= began]
        return older[-1].get("session_id") if older else key

    def _inflate(self, blob: bytes, limit_mib: int) -> Iterator[bytes]:
        return _zstd.chunks(io.BytesIO(blob), limit_mib * MIB)

    def _on_event(self, transcript: _OpenClawTranscript, row: Row) -> Events:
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
        yield from _archive_events(
            transcript, row.get("reason") or "cold", row.get("created_at") or row.get("archived_at")
        )

    def _fill_from_index(
        self, transcript: _OpenClawTranscript, rows: Iterable[Row], is_fallback: bool = False
    ) -> Events:
        """The prompts and replies that the search index still has, but the transcript does not."""
        session = transcript.session
        session.rank, session.secondary, session.model = _COPY_RANK, True, ""

        def on_row(row: Row) -> Events:
            if transcript.has(row[_INDEX_ENTRY]):
                return
            transcript.time, transcript.key = row[_INDEX_TIME], ("index", row[_INDEX_ENTRY])
            for event in transcript.on_message({"message": {"role": row[_INDEX_ROLE], "content": row[_INDEX_TEXT]}}):
                if event:
                    event.fallback = is_fallback
                yield event

        return self._source.each(rows, on_row)

    def _without_transcript(self) -> Events:
        for session_id, rows in _by_session(self._db.rows(_INDEX_TABLE, order_by=(_INDEX_SESSION,)), _INDEX_SESSION):
            if session_id not in self._transcribed:
                self._indexed.add(session_id)
                yield from self._fill_from_index(self._open(session_id), rows, True)
        for session_id, rows in _by_session(self._db.rows(_TRACE_TABLE, order_by=("session_id", "seq"))):
            if session_id not in self._transcribed:
                yield from self._read_trace(session_id, rows, session_id not in self._indexed)
            elif session_id not in self._traced:
                self._source.ignore(sum(1 for _ in rows))

    def _read_trace(self, session_id: str, rows: Iterable[Row], with_speech: bool) -> Events:
        key = dig(self._db.first("session_windows", session_id=session_id), "session_key")
        return self._source.each(rows, self._on_trace, _Trajectory(self._source, session_id, key, with_speech))

    def _on_trace(self, trajectory: _Trajectory, row: Row) -> Events:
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


# The files of older releases, and archives.


def _listings(index: Any) -> Dict[str, _Listing]:
    """From `sessions.json`. A parent is named by its key, so it is the session that holds that key now, if older."""
    listings = {}
    for key, entry in members(index):
        parent_key = text_of(dig(entry, "spawnedBy") or dig(entry, "parentSessionKey"))
        began, parent_began = dig(entry, "sessionStartedAt"), dig(index, parent_key, "sessionStartedAt")
        is_newer = isinstance(began, int) and isinstance(parent_began, int) and parent_began > began
        parent = parent_key if is_newer else dig(index, parent_key, "sessionId") or parent_key
        listings[text_of(dig(entry, "sessionId"))] = _Listing(str(key), entry, parent)
    return listings


def read_transcripts(files: Files) -> Events:
    listings = _listings(peek_json(files[0].near("sessions.json")))

    def on_file(source: Source) -> Events:
        session_id, archive = session_id_in(source.name), _ARCHIVE_SUFFIX.search(source.name)
        listing = listings.get(session_id) or listings.get(session_id[:36]) or _Listing()  # a topic's file has a suffix
        transcript = _OpenClawTranscript(source, session_id, listing)
        transcript.rank_as(0 if source.name.endswith(".jsonl") and ".checkpoint." not in source.name else 1)
        yield from transcript.read(source.jsonl())
        if archive:
            source.line = 0
            yield from _archive_events(transcript, *archive.groups())

    return files.each(on_file)


def read_cold(source: Source) -> Events:
    """A cold archive, which is named after its hash."""
    return _OpenClawTranscript(source, "", _Listing()).read(source.jsonl())


def read_index(source: Source) -> Events:
    def on_entry(pair: Any) -> Events:
        source.ref, entry = pair
        session = Session(source, entry.get("sessionId"), title=entry.get("label") or entry.get("displayName"))
        yield session.trace(source.name, entry.get("updatedAt"), certain=bool(entry.get("outputTokens")))

    return source.each(source.config().items(), on_entry)


# What OpenClaw is set to run and allow, from its configuration and its state database.


def _exec_policy(session: Session, prefix: str, policy: Any) -> Events:
    for name, approvals in _APPROVALS.items():
        value = text_of(dig(policy, name))
        approval = "on" if dig(policy, "ask") == "always" else approvals.get(value, "")
        yield standing_permission(session, f"{prefix}.{name}", value, approval)
    allowed = [dig(item, "pattern") or item for _, item in members(policy, "allowlist")]
    yield standing_permission(session, f"{prefix}.allowlist", allowed, "partial")


def read_config(source: Source) -> Events:
    session, settings = Session(source), source.config("json")
    yield from provider_endpoints(session, settings, "models", "providers")
    yield from _exec_policy(session, "tools.exec", dig(settings, "tools", "exec"))
    yield standing_permission(session, "tools.elevated", dig(settings, "tools", "elevated"), "")
    yield from channel_access(session, settings.get("channels"))
    for path in (("internal", "entries"), ("internal", "handlers"), ("mappings",)):
        for name, item in members(settings, "hooks", *path):
            if dig(item, "enabled") is not False:
                trigger = dig(item, "event") or dig(item, "match", "path") or name
                runs = dig(item, "module") or dig(item, "messageTemplate") or name
                yield hook(session, trigger, {"command": runs, **item})
    heartbeat = dig(settings, "agents", "defaults", "heartbeat")
    if heartbeat:
        yield schedule(session, "heartbeat", dig(heartbeat, "prompt"), heartbeat)
    yield from mcp_servers(session, dig(settings, "mcp", "servers"), "mcp.servers")


def _approval_rules(session: Session, rules: Any) -> Events:
    yield from _exec_policy(session, "defaults", dig(rules, "defaults"))
    for name, policy in members(rules, "agents"):
        yield from _exec_policy(session, f"agents.{name}", policy)


def read_approval_rules(source: Source) -> Events:
    return _approval_rules(Session(source), source.config())


def read_allowed_senders(source: Source) -> Events:
    return channel_access(Session(source), {source.name.rpartition("-")[0]: source.config()})


def _on_run(session: Session, run: Record) -> Events:
    time = run.get("runAtMs") or run["ts"]
    yield session.system("other", to_json(run), time, actor="program", target=run.get("jobId"), name="scheduled_run")


def read_runs(source: Source) -> Events:
    return source.each(source.jsonl(), _on_run, Session(source))


def _on_command(session: Session, entry: Record) -> Events:
    command = "/" + entry["action"]
    yield session.system("slash_command", to_json(entry), entry["timestamp"], actor="person", target=command)


def read_commands(source: Source) -> Events:
    return source.each(source.jsonl(), _on_command, Session(source))


def _on_decision(session: Session, row: Record) -> Events:
    asked_in = Session(session.source, row.get("source_session_id") or "")
    asked_in.secondary = bool(asked_in.id)  # it must not pass for that session's transcript
    facts = {name: row.get(name) for name in _DECISION_FACTS}
    text = to_json({**facts, "request": maybe_json(row["presentation_json"])})
    yield asked_in.system(
        "other",
        text,
        row.get("resolved_at_ms") or row.get("created_at_ms"),
        actor="person" if row.get("resolver_kind") in ("device", "channel") else "",
        target=row.get("decision") or row["status"],
        name="approval",
    )


def _on_sender(session: Session, row: Record) -> Events:
    yield standing_permission(session, f"channels.{row['channel_key']}.allowFrom", row["entry"], "")


def _on_device(session: Session, row: Record) -> Events:
    text = to_json({name: row.get(name) for name in _DEVICE_FACTS})
    yield session.system("permission", text, row.get("approved_at_ms"), target=row["device_id"], name="paired device")


def _on_receipt(session: Session, row: Record) -> Events:
    run = {"jobId": row["job_id"], "status": row.get("status"), "error": row.get("error_text")}
    return _on_run(session, {**run, "ts": row["started_at_ms"]})


def _from_json(column: str, handler: Any) -> Any:
    return lambda session, row: handler(session, session.source.loads(row[column]))


# The database also has tables of credentials, which are never opened.
_STATE_TABLES = {
    "cron_jobs": _from_json("job_json", on_job),
    "cron_run_logs": _from_json("entry_json", _on_run),
    "cron_run_receipts": _on_receipt,
    "command_log_entries": _from_json("entry_json", _on_command),
    "exec_approvals_config": _from_json("raw_json", _approval_rules),
    "operator_approvals": _on_decision,
    "channel_pairing_allow_entries": _on_sender,
    "device_pairing_paired": _on_device,
}


def read_state(source: Source) -> Events:
    session = Session(source)
    for table, handler in _STATE_TABLES.items():
        yield from source.each(source.database().rows(table), handler, session)


def _in_state(*names: str) -> Any:
    """Files at the top of a state directory, or of a volume that is one."""
    return tuple(top + name for top in (".openclaw*/", ".clawdbot*/", ".moltbot/", ".qclaw/", "/") for name in names)


STORES: List[Union[Store, Group]] = [
    Store("openclaw-agent.sqlite", lambda source: _AgentDatabase(source).read()),
    Store("*.trajectory.jsonl*", read_trajectory, rank=_COPY_RANK, secondary=True),
    Store("sessions/cold/*.jsonl*", read_cold, rank=1),
    Group(
        _in_state(
            *(f"{folder}/*.jsonl{end}" for folder in ("agents/*/sessions", "sessions") for end in ("", ".[drbmz]*"))
        ),
        read_transcripts,
        posixpath.dirname,
    ),
    Store("sessions/sessions.json", read_index, secondary=True),
    Store("state/openclaw.sqlite", read_state),
    Store(("openclaw.json", "clawdbot.json", "moltbot.json"), read_config),
    Store("exec-approvals.json", read_approval_rules),
    Store("credentials/*-allowFrom.json", read_allowed_senders),
    Store("cron/jobs.json", read_jobs),
    Store("cron/runs/*.jsonl", read_runs),
    Store("logs/commands.log", read_commands),
    script_store("hooks/*/handler.[jt]s", "hook"),
]
_TOOLS = {
    **dict.fromkeys(("exec", "bash"), Tool("shell", "command")),
    **dict.fromkeys(("code_execution", "tool_search_code"), Tool("code", ("code", "task"))),
    **dict.fromkeys(("memory_get", "view_image", "image", "pdf"), Tool("read", (*_PATH_ARGUMENTS, "image", "pdf"))),
    "read": Tool("read", _PATH_ARGUMENTS, returns=READ),
    **dict.fromkeys(("write", "edit"), Tool("write", _PATH_ARGUMENTS)),
    **dict.fromkeys(("grep", "find", "ls"), Tool("search", ("pattern", "path"))),
    **dict.fromkeys(("memory_search", "sessions_search"), Tool("search", "query")),
    **dict.fromkeys(("web_search", "x_search", "web_fetch"), Tool("web", ("url", "query"))),
    "browser": Tool("web", ("url", "targetUrl")),
    "apply_patch": Tool("write", lambda arguments: patch_paths(dig(arguments, "input") or arguments)),
    "sessions_spawn": Tool("subagent", ("label", "task")),
    "sessions_send": Tool("other", ("sessionKey", "label")),
    "message": Tool("other", ("target", "to", "channel")),
    **dict.fromkeys(("process", "cron", "automations", "gateway", "nodes", "terminal"), Tool("other", "action")),
}
TOOLS = minding_masks(_TOOLS)
MCP_NAMES = r"(?:mcp__)?(.+?)__(.+)"
SKIPS = (
    "*lock.sqlite",
    "*.generation-writer.sqlite",
    "openclaw-quarantine.sqlite",
    "*.trajectory-path.json",
    "logs/*.jsonl",
    "memory/*.sqlite",
)
