"""nanobot: transcripts with their channel, unfinished turns, summaries of cleared sessions, MCP servers and scheduled
jobs. It records no model and no approval, and dates only prompts: all else is stamped when its turn ends.

`/new` empties a transcript in place, so the typed history, the web interface's copy and the summary may be all that is
left. One-shot runs in a workspace share one session.
"""

import re
from typing import Any, Dict, List, Optional, Tuple

from ._chat import openai_message
from ._content import dig, text_of
from ._contract import Events, Files, Group, Parser, Session, Source, Store, Tool, Unreadable, reason
from ._gateway import Driver, channel_access, read_jobs
from ._history import read_inputs, typed_input
from ._settings import mcp_servers, members, provider_endpoints, schedule, standing_permission
from ._speakers import sift
from ._time import borrowed, parse

Record = Dict[str, Any]

_CHECKPOINT = ".checkpoint.json"

_STARTED = {"cron": "scheduled", "heartbeat": "scheduled", "dream": "scheduled", "api": "headless", "sdk": "headless"}
_LOCAL_CHANNELS = ("", "cli", "system", "unified", "websocket")
_RUNTIME_CONTEXT = re.compile(r"\[Runtime Context[^\n]*\n.*?(?:\[/Runtime Context\]|\n\n|\Z)", re.DOTALL)
_SENDER = re.compile(r"^Sender ID: (.+)$", re.MULTILINE)
_EXIT = re.compile(r"(?:^|\n)Exit code: (-?\d{1,10})(?:\nElapsed: \S+)?\s*(?:\[Analyze the error[^\n]*)?\Z")
_REFUSED = re.compile(r"Error: (?:Command blocked|working_dir is outside|Path .* is outside allowed)")
_SESSION_SUFFIX = re.compile(r"\.(?:jsonl|checkpoint\.json)\Z")


# A transcript, and the checkpoint of a turn that never ended.


def _session_name(key: Any, workspace_id: str) -> str:
    """Keys such as `cli:direct` recur in every workspace. Only the web interface's are unique."""
    key = text_of(key)
    return f"{key}@{workspace_id[:8]}" if key and workspace_id and not key.startswith("websocket:") else key


def _text_near(source: Source, path: str) -> str:
    note = source.near(path)
    try:
        return note.peek().text().strip("\r\n") if note else ""
    except (OSError, Unreadable) as error:
        source.problem(f"{path}: {reason(error)}")
        return ""


def _judge(tool: str, text: str) -> Tuple[str, Optional[int]]:
    exited = _EXIT.search(text[-300:]) if tool in ("exec", "exec_session", "write_stdin") else None
    if exited:
        return "", int(exited.group(1))
    if _REFUSED.match(text[:2000]):
        return "denied", None
    if tool == "exec":  # with no exit code it is still running, or its output was moved to a file
        return "error" if text.startswith(("Error: ", "Error executing")) else "", None
    return "error" if text.startswith("Error") else "ok" if text.startswith("Successfully ") else "", None


class _Transcript:
    def __init__(self, source: Source) -> None:
        home = "../.workspace" if ".migration-conflicts" in source.parts else ".workspace"
        project = _text_near(source, home)
        folders = [part for part in source.parts[:-1] if part != ".migration-conflicts"]
        self._workspace_id = folders[-1] if folders and folders[-1] != "sessions" else ""
        self._workspace_id = self._workspace_id or _text_near(source, "../.nanobot/workspace-id")
        self.session = Session(source, _session_name(source.stem, self._workspace_id), project=project)
        self._rank = self.session.rank
        self._driver = Driver(self.session)
        self._channel = ""
        self._began = 0
        self.metadata: Any = None
        self.messages = 0

    def on_record(self, record: Record) -> Events:
        kind = record.get("_type")
        if kind == "metadata":
            yield from self._on_header(record)
        elif kind is None:
            self.messages += 1
            yield from self._on_message(record)
        elif kind != "provider_state":
            self.session.source.unknown(kind)

    def _on_header(self, header: Record) -> Events:
        session, key = self.session, text_of(header.get("key"))
        self.metadata = metadata = header.get("metadata")
        session.id = _session_name(key, self._workspace_id) or session.id
        session.time, session.title = header.get("created_at"), dig(metadata, "title")
        session.project = dig(metadata, "workspace_scope", "project_path") or session.project
        self._channel = key.partition(":")[0]
        session.started = _STARTED.get(self._channel, "")
        began = parse(session.time)
        self._began = began.milliseconds if began else 0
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
        key, stamp = time and (time, message.get("tool_call_id")), parse(time)
        is_inherited = stamp and stamp.milliseconds < self._began  # a fork copied it
        session.rank = self._rank + 1 if is_inherited else self._rank
        if message["role"] == "user":
            yield from self._on_user(message, time, key)
        elif message.get("injected_event") or message.get("_command"):
            action = "context" if message.get("injected_event") else "other"
            yield session.system(action, message["content"], time, key=key, name=message.get("injected_event"))
        else:  # stamped when the turn ended
            yield from openai_message(session, message, borrowed(time), key=key, judge=_judge)

    def _on_user(self, message: Record, time: Any, key: Any) -> Events:
        session = self.session
        content = yield from sift(session, message["content"], time, key)
        text, context = _split_context(text_of(content), message.get("_runtime_context"))
        sender = _SENDER.search(context)
        if sender and self._is_remote():
            yield self._driver.is_now("", sender.group(1), time, key and (key, "sender"))
        yield session.system("context", context, time, key=key and (key, "context"))
        if message.get("_automation_turn") or message.get("_cron_turn"):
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

    def on_checkpoint(self, checkpoint: Record) -> Events:
        session = self.session
        for message in filter(
            None, [checkpoint.get("assistant_message"), *checkpoint.get("completed_tool_results", ())]
        ):
            yield from openai_message(session, message, judge=_judge)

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


# What outlives a cleared transcript: its summary and the web interface's copy.


def read_summaries(source: Source) -> Events:
    workspace_id = _text_near(source, "../.nanobot/workspace-id")

    def on_entry(entry: Record) -> Events:
        session, text = Session(source, _session_name(entry.get("session_key"), workspace_id)), entry["content"]
        target = "raw" if text.startswith("[RAW]") else "summary"
        yield session.system("compaction", text, entry.get("timestamp"), twin=text, target=target)

    return source.each(source.jsonl(), on_entry)


def read_web_copy(source: Source) -> Events:
    """What the browser showed. Its other events are progress reports."""
    sessions: Dict[str, Session] = {}
    streamed: List[str] = []

    def on_event(record: Record) -> Events:
        name = f"websocket:{record['chat_id']}"
        session = sessions[name] = sessions.get(name) or Session(source, name)
        kind, time = record["event"], record.get("created_at_ms")
        if kind == "user":
            yield typed_input(session, record["text"], time)
        elif kind == "delta":
            streamed.append(record["text"])
            source.used()
        elif kind == "stream_end" or (kind == "message" and not record.get("kind")):
            reply = session.assistant(record.get("text") or "".join(streamed), time)
            streamed.clear()
            if reply:
                reply.fallback = True
            yield reply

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


PARSER = Parser(
    agent="nanobot",
    validated="capture",
    checked_version="0.3.5",
    stores=[
        Group(".migration-conflicts/*.jsonl", read_session, _session_of, rank=2, secondary=True),
        Group(("sessions/**/*.jsonl", "sessions/**/*" + _CHECKPOINT), read_session, _session_of),
        Store(("webui/*.jsonl", "webui/*.segments/*.jsonl"), read_web_copy, rank=4, secondary=True),
        Store("history/cli_history", read_inputs, rank=5, secondary=True),
        Store("memory/history.jsonl", read_summaries, rank=5, secondary=True),
        Store((".nanobot*/config.json", "/config.json"), read_config),
        Store((".nanobot*/pairing.json", "/pairing.json"), read_paired),
        Store("cron/jobs.json", read_jobs),
        Store("triggers/triggers.json", read_triggers),
    ],
    tools={
        "exec": Tool("shell", ("command", "cmd")),
        "read_file": Tool("read", "path"),
        **dict.fromkeys(("write_file", "edit_file", "notebook_edit"), Tool("write", "path")),
        "apply_patch": Tool("write", _edited_paths),
        **dict.fromkeys(
            ("grep", "glob", "find_files", "list_dir"), Tool("search", ("pattern", "query", "glob", "path"))
        ),
        "search_sessions": Tool("search", "query"),
        **dict.fromkeys(("web_search", "web_fetch"), Tool("web", ("url", "query"))),
        "spawn": Tool("subagent", ("label", "task")),
        "run_cli_app": Tool("other", "name"),
        "message": Tool("other", ("chat_id", "channel")),
        "cron": Tool("other", "action"),
    },
    mcp_names=r"mcp_(.+)",  # nothing shows where the server's name ends
    skips=("llm_usage.sqlite3", "sessions/**/.*.json", "matrix-store/**", "whatsapp-auth/**", "cron/action.jsonl"),
)
