"""nanobot: transcripts in SQLite and in the older files, with their channel, subagents and unfinished turns; summaries
of cleared sessions, MCP servers and scheduled jobs. It records no model and no approval, and dates only prompts: all
else is stamped when its turn ends, or its subagent does.

`/new` empties a transcript in place, so the typed history, the web interface's copy and the summary may be all that is
left. One-shot runs in a workspace share one session.
"""

import re
import zlib
from typing import Any, Dict, List, Optional, Tuple

from ._chat import openai_message
from ._content import dig, text_of
from ._contract import (
    IGNORE,
    Event,
    Events,
    Files,
    Group,
    Parser,
    Row,
    Session,
    Source,
    Store,
    Tool,
    Unreadable,
    reason,
)
from ._edits import Edit, numbered_read
from ._gateway import Driver, channel_access, read_jobs
from ._history import read_inputs, typed_input
from ._settings import mcp_servers, members, provider_endpoints, schedule, standing_permission
from ._speakers import sift
from ._time import borrowed, parse
from ._transcripts import peek_settings

Record = Dict[str, Any]

_CONFIG = (".nanobot*/config.json", "/config.json")
_CHECKPOINT = ".checkpoint.json"
_SET_ASIDE = (".migration-conflicts", "jsonl-backup")  # folders beside a workspace's transcripts
_LARGEST_RECORD = 16 << 20  # it compresses none that is larger
_WEB_COPY = 4  # its rank
_WALL_CLOCK = len("2026-01-31T23:59:59.999999")

_STARTED = {"cron": "scheduled", "heartbeat": "scheduled", "dream": "scheduled", "api": "headless", "sdk": "headless"}
_LOCAL_CHANNELS = ("", "cli", "subagent", "system", "unified", "websocket")
_RUNTIME_CONTEXT = re.compile(r"\[Runtime Context[^\n]*\n.*?(?:\[/Runtime Context\]|\n\n|\Z)", re.DOTALL)
_SENDER = re.compile(r"^Sender ID: (.+)$", re.MULTILINE)
_EXIT = re.compile(r"(?:^|\n)Exit code: (-?\d{1,10})(?:\nElapsed: \S+)?\s*(?:\[(?:Analyze|Consider) th[^\n]*)?\Z")
_REFUSED = re.compile(r"Error: (?:Command blocked|working_dir is outside|Path .* is outside allowed)")
_WORKED = ("Successfully ", "Patch applied:", "1| ")  # the last starts a file that was read
_WHOLE_FILE = r"(.*)\n\n\(End of file — \d+ lines total\)"
_SESSION_SUFFIX = re.compile(r"\.(?:jsonl|checkpoint\.json)\Z")


# A transcript, and the checkpoint of a turn that never ended.


def _session_name(key: Any, workspace_id: str) -> str:
    """Keys such as `cli:direct` recur in every workspace. Only the web interface's and subagents' are unique."""
    key = text_of(key)
    recurs = key and workspace_id and not key.startswith(("websocket:", "subagent:"))
    return f"{key}@{workspace_id[:8]}" if recurs else key


def _wall_clock(time: Any) -> int:
    """In milliseconds. Only some of its times name their zone, so they are compared without it."""
    stamp = parse(text_of(time)[:_WALL_CLOCK])
    return stamp.milliseconds if stamp else 0


def _text_near(source: Source, path: str) -> str:
    note = source.near(path)
    try:
        return note.peek().text().strip("\r\n") if note else ""
    except (OSError, Unreadable) as error:
        source.problem(f"{path}: {reason(error)}")
        return ""


def _server_names(source: Source) -> List[str]:
    tools = [settings.get("tools") for settings in peek_settings(source, _CONFIG)]
    return [name for one in tools for field in ("mcpServers", "mcp_servers") for name, _ in members(one, field)]


def _judge(tool: str, text: str) -> Tuple[str, Optional[int]]:
    exited = _EXIT.search(text[-300:]) if tool in ("exec", "exec_session", "write_stdin") else None
    if exited:
        return "", int(exited.group(1))
    if _REFUSED.match(text[:2000]):
        return "denied", None
    if tool == "exec":  # with no exit code it is still running, or its output was moved to a file
        return "error" if text.startswith(("Error: ", "Error executing")) else "", None
    return "error" if text.startswith("Error") else "ok" if text.startswith(_WORKED) else "", None


class _Transcript:
    def __init__(self, source: Source, key: str = "") -> None:
        folders = [part for part in source.parts[:-1] if part not in _SET_ASIDE]
        project = _text_near(source, "../.workspace" if len(folders) + 1 < len(source.parts) else ".workspace")
        self._workspace_id = folders[-1] if folders and folders[-1] != "sessions" else ""
        self._workspace_id = self._workspace_id or _text_near(source, "../.nanobot/workspace-id")
        self.session = Session(source, _session_name(key or source.stem, self._workspace_id), project=project)
        self._rank = self.session.rank
        self._driver = Driver(self.session)
        self._channel = key.partition(":")[0]
        self._began = 0
        self._ended: Any = None  # of a subagent
        self._servers: Optional[List[str]] = None
        self.metadata: Any = None
        self.messages = 0

    def on_record(self, record: Record) -> Events:
        kind = record.get("_type")
        if kind == "metadata":
            yield from self.on_header(record)
        elif kind is None:
            self.messages += 1
            yield from self._on_message(record)
        elif kind != "provider_state":
            self.session.source.unknown(kind)

    def on_header(self, header: Record) -> Events:
        session, key = self.session, text_of(header.get("key"))
        self.metadata = metadata = header.get("metadata")
        session.id = _session_name(key, self._workspace_id) or session.id
        session.time, session.title = header.get("created_at"), dig(metadata, "title")
        session.project = dig(metadata, "workspace_scope", "project_path") or session.project
        self._channel = key.partition(":")[0]
        session.started = _STARTED.get(self._channel, "")
        if self._channel == "subagent":
            session.parent = _session_name(dig(metadata, "parent_session_key"), self._workspace_id)
            self._ended = dig(metadata, "subagent_task", "completed_at")
        self._began = _wall_clock(session.time) - 1000  # the first prompt is stamped a moment before its session
        yield session.system("session", f"session started: {key}", session.time, key=session.id, target="start")
        if self._is_remote():
            yield self._driver.is_now(self._channel, "", session.time, (session.id, "channel"))
        summary = dig(metadata, "_last_summary")
        if summary:
            text, time = dig(summary, "text") or summary, borrowed(dig(summary, "last_active"))
            yield session.system("compaction", text, time, key=(session.id, "summary"), twin=text_of(text))

    def _is_remote(self) -> bool:
        return self._channel not in _LOCAL_CHANNELS and self._channel not in _STARTED

    def _on_message(self, message: Record) -> Events:
        session, time = self.session, message.get("timestamp")
        key = time and (time, message.get("tool_call_id"))
        is_inherited = 0 < _wall_clock(time) < self._began  # a fork copied it
        session.rank = self._rank + 1 if is_inherited else self._rank
        if message["role"] == "user":
            yield from self._on_user(message, time, key)
        elif message.get("injected_event") or message.get("_command"):
            action = "context" if message.get("injected_event") else "other"
            yield session.system(action, message["content"], time, key=key, name=message.get("injected_event"))
        else:  # stamped when the turn ended
            yield from self._said(message, borrowed(time or self._ended), key)

    def _on_user(self, message: Record, time: Any, key: Any) -> Events:
        session = self.session
        content = yield from sift(session, message["content"], time, key)
        text, context = _split_context(text_of(content), message.get("_runtime_context"))
        sender = _SENDER.search(context)
        if sender and self._is_remote():
            yield self._driver.is_now("", sender.group(1), time, key and (key, "sender"))
        yield session.system("context", context, time, key=key and (key, "context"))
        if self._channel == "subagent" or message.get("session_message"):  # from its parent, or from another session
            yield session.system("context", text, time, key=key, actor="agent", name="brief")
        elif message.get("_automation_turn") or message.get("_cron_turn"):
            yield session.user(text, time, key=key, actor="program")
        elif message.get("_hidden_history") or message.get("injected_event") or text.startswith("[Subagent '"):
            yield session.system("context", text, time, key=key, actor="program")
        elif message.get("_command"):
            command = text.split(" ")[0]
            yield session.system("slash_command", text, time, key=key, twin=text, actor="person", target=command)
        else:
            yield session.user(
                [text, *(f"[attached: {path}]" for path in message.get("media") or ())], time, key=key, twin=text
            )

    def _said(self, message: Record, time: Any = None, key: Any = None) -> Events:
        for event in openai_message(self.session, message, time, key=key, judge=_judge):
            if event and event.turn_type == "tool_use" and event.action == "mcp":
                event.target = self._mcp_target(event.target if event.tool_name == "call_tool" else event.tool_name)
            yield event

    def _mcp_target(self, name: str) -> str:
        """A tool is named `mcp_server_tool`, and only the settings can show where the server's name ends."""
        if self._servers is None:
            self._servers = _server_names(self.session.source)
        prefixes = {re.sub(r"[^A-Za-z0-9-]+", "_", f"mcp_{server}_"): server for server in self._servers}
        found = [f"{server}/{name[len(prefix) :]}" for prefix, server in prefixes.items() if name.startswith(prefix)]
        return found[0] if len(found) == 1 else re.sub("^mcp_", "", name)

    def on_checkpoint(self, checkpoint: Record) -> Events:
        for message in filter(
            None, [checkpoint.get("assistant_message"), *checkpoint.get("completed_tool_results", ())]
        ):
            yield from self._said(message)

    def read_checkpoint(self, source: Source) -> Events:
        saved = source.json()
        if not self.messages:
            self.session.id = _session_name(saved.get("session_key"), self._workspace_id) or self.session.id
        if self.messages <= saved.get("base_message_count", self.messages):  # else the transcript has the turn by now
            yield from self.on_checkpoint(saved["checkpoint"])


def _split_context(text: str, marker: Any) -> Tuple[str, str]:
    """What was typed, and what nanobot added to it."""
    added = text_of(dig(marker, "suffix") or dig(marker, "blocks"))
    if added and text.endswith(added):
        return text[: -len(added)].rstrip("\n"), added
    found = _RUNTIME_CONTEXT.search(text)
    return ((text[: found.start()] + text[found.end() :]).strip("\n"), found.group()) if found else (text, "")


def read_session(files: Files) -> Events:
    transcript = _Transcript(files[-1])

    def on_transcript(source: Source) -> Events:
        yield from source.each(source.jsonl(), transcript.on_record)
        unfinished = dig(transcript.metadata, "runtime_checkpoint")
        if unfinished and len(files) == 1:
            source.line = 1
            yield from transcript.on_checkpoint(unfinished)

    yield from files.matching("*.jsonl").each(on_transcript)
    yield from files.matching("*" + _CHECKPOINT).each(transcript.read_checkpoint)


def _session_of(relative: str) -> str:
    return _SESSION_SUFFIX.sub("", relative)


# The database, which later releases move the transcripts into. It holds the web interface's copy too.


_SPOKEN = ("input", "answer", "answer_segment")
_PROGRESS = (
    *("reasoning", "reasoning_segment", "reasoning_fragment", "answer_fragment", "progress", "tool_activity"),
    *("file_activity", "completion", "fork_boundary", "compaction", "model_request"),
)


class _Database:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._transcripts: Dict[str, _Transcript] = {}

    def read(self) -> Events:
        source, database = self._source, self._source.database()
        if database.has("messages") and not database.has("checkpoints"):
            source.problem("no table checkpoints, so unfinished turns are missing; the format may have changed")
        rows = database.rows
        shown = {**dict.fromkeys(_PROGRESS, IGNORE), **dict.fromkeys(_SPOKEN, self._on_shown)}
        yield from source.each(rows("sessions"), self._on_session)
        yield from source.each(rows("messages", order_by=("session_key", "position")), self._on_message)
        yield from source.each(rows("checkpoints"), self._on_checkpoint)
        yield from source.each(rows("pending_inputs"), self._on_queued)
        yield from source.each(rows("history_entries"), shown, by="kind")

    def _transcript(self, key: str) -> _Transcript:
        if key not in self._transcripts:
            self._transcripts[key] = _Transcript(self._source, key)
        return self._transcripts[key]

    def _record(self, value: Any) -> Any:
        """The records of an archived session are compressed."""
        if isinstance(value, bytes):
            value = zlib.decompressobj().decompress(value, _LARGEST_RECORD).decode()
        return self._source.json_in(value)

    def _on_session(self, row: Row) -> Events:
        header = {"key": row["key"], "created_at": row["created_at"], "metadata": self._record(row["metadata"])}
        return self._transcript(row["key"]).on_header(header)

    def _on_message(self, row: Row) -> Events:
        return self._transcript(row["session_key"]).on_record(self._record(row["record"]))

    def _on_checkpoint(self, row: Row) -> Events:
        return self._transcript(row["session_key"]).on_checkpoint(self._record(row["record"]))

    def _on_queued(self, row: Row) -> Events:
        session, queued = self._transcript(row["session_key"]).session, self._record(row["record"])
        yield session.system("other", queued["content"], queued.get("timestamp"), target="queued and not sent")

    def _on_shown(self, row: Row) -> Events:
        entry, whole = self._record(row["archived_record"] or row["record"]), self._transcript(row["session_key"])
        session = Session(self._source, whole.session.id, project=whole.session.project)
        session.secondary, session.rank = True, _WEB_COPY
        yield _shown(session, entry["content"], entry["created_at_ms"] or None, is_typed=row["kind"] == "input")


# What outlives a cleared transcript: its summary and the web interface's copy.


def read_summaries(source: Source) -> Events:
    workspace_id = _text_near(source, "../.nanobot/workspace-id")

    def on_entry(entry: Record) -> Events:
        session, text = Session(source, _session_name(entry.get("session_key"), workspace_id)), entry["content"]
        target = "raw" if text.startswith("[RAW]") else "summary"
        yield session.system("compaction", text, entry.get("timestamp"), twin=text, target=target)

    return source.each(source.jsonl(), on_entry)


def _shown(session: Session, content: Record, time: Any, is_typed: bool) -> Optional[Event]:
    if content.get("session_message"):  # another session sent it
        return None
    if is_typed:
        return typed_input(session, content["text"], time)
    reply = session.assistant(content.get("text") or "", time)
    if reply:
        reply.fallback = True
    return reply


def read_web_copy(source: Source) -> Events:
    """What the browser showed. Its other events are progress reports."""
    sessions: Dict[str, Session] = {}
    streamed: List[str] = []

    def on_event(record: Record) -> Events:
        name = f"websocket:{record['chat_id']}"
        session = sessions[name] = sessions.get(name) or Session(source, name)
        kind, time = record["event"], record.get("created_at_ms")
        if kind == "user":
            yield _shown(session, record, time, is_typed=True)
        elif kind == "delta":
            streamed.append(record["text"])
            source.used()
        elif kind == "stream_end" or (kind == "message" and not record.get("kind")):
            yield _shown(session, {"text": record.get("text") or "".join(streamed)}, time, is_typed=False)
            streamed.clear()

    return source.each(source.jsonl(), on_event)


# Settings and triggers.


def read_config(source: Source) -> Events:
    session, settings = Session(source), source.config()
    tools = settings.get("tools") or {}
    yield from provider_endpoints(session, settings, "providers")
    yield from channel_access(session, settings.get("channels"))
    yield standing_permission(session, "tools.restrictToWorkspace", tools.get("restrictToWorkspace"), "")
    yield standing_permission(session, "tools.exec.allowPatterns", dig(tools, "exec", "allowPatterns"), "")
    yield from mcp_servers(session, tools.get("mcpServers") or tools.get("mcp_servers"), "tools.mcpServers")


def read_paired(source: Source) -> Events:
    for channel, senders in members(source.config(), "approved"):
        yield standing_permission(Session(source), f"channels.{channel}.approved", senders, "")


def read_triggers(source: Source) -> Events:
    """A trigger lets any local program send the agent a prompt."""

    def on_trigger(session: Session, trigger: Record) -> Events:
        name, runs = trigger.get("name") or trigger["id"], trigger.get("lastMessage")
        yield schedule(session, name, runs, trigger, trigger.get("createdAtMs"))

    return source.each(source.config().get("triggers") or (), on_trigger, Session(source), ref="triggers")


def _edited_paths(arguments: Any) -> Any:
    return list(dict.fromkeys(edit["path"] for edit in arguments["edits"]))


def _patched(arguments: Any) -> List[Edit]:
    """`add` makes a file or appends to one, and the call does not say which."""
    steps = arguments["edits"]
    added = {step["path"] for step in steps if step["action"] != "replace"}

    def of(path: str) -> Edit:
        if path in added:
            return Edit(path, "write")
        pairs = [(step["old_text"], step["new_text"], False) for step in steps if step["path"] == path]
        return Edit(path, "modify", replacements=pairs)

    return [of(path) for path in _edited_paths(arguments)]


PARSER = Parser(
    agent="nanobot",
    validated="capture",
    checked_version="0.5.0",
    stores=[
        Store("sessions/*/sessions.sqlite3", lambda source: _Database(source).read()),
        Group(".migration-conflicts/*.jsonl", read_session, _session_of, rank=2, secondary=True),
        Group(("sessions/**/*.jsonl", "sessions/**/*" + _CHECKPOINT), read_session, _session_of),
        Store(("webui/*.jsonl", "webui/*.segments/*.jsonl"), read_web_copy, rank=_WEB_COPY, secondary=True),
        Store("history/cli_history", read_inputs, rank=5, secondary=True),
        Store("memory/history.jsonl", read_summaries, rank=5, secondary=True),
        Store(_CONFIG, read_config),
        Store((".nanobot*/pairing.json", "/pairing.json"), read_paired),
        Store("cron/jobs.json", read_jobs),
        Store("triggers/triggers.json", read_triggers),
    ],
    tools={
        "exec": Tool("shell", ("command", "cmd")),
        "read_file": Tool("read", "path", returns=numbered_read(r"(\d+)\| ?", _WHOLE_FILE)),
        **dict.fromkeys(("write_file", "edit_file", "notebook_edit"), Tool("write", "path")),
        "apply_patch": Tool("write", _edited_paths, edits=_patched),
        **dict.fromkeys(
            ("grep", "glob", "find_files", "list_dir"), Tool("search", ("pattern", "query", "glob", "path"))
        ),
        **dict.fromkeys(("search_sessions", "tool_search"), Tool("search", "query")),
        "rg": Tool("shell", lambda arguments: ["rg", *arguments["args"]]),  # its options can start any program
        "call_tool": Tool("mcp", "name"),
        **dict.fromkeys(("web_search", "web_fetch"), Tool("web", ("url", "query"))),
        **dict.fromkeys(("spawn", "subagent"), Tool("subagent", ("label", "task", "task_id"))),
        "run_cli_app": Tool("other", "name"),
        "message": Tool("other", ("chat_id", "channel")),
        "cron": Tool("other", "action"),
    },
    mcp_names=r"mcp_(.+)",
    skips=(
        *("llm_usage.sqlite3", "image-dimensions.sqlite3", "cron/action.jsonl"),
        *("sessions/**/.*.json", "matrix-store/**", "whatsapp-auth/**"),
    ),
)
