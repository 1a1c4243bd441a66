"""A nanobot transcript, and the checkpoint of a turn that never ended."""

import re
from typing import Any, Dict, Optional, Tuple

from ._chat import openai_message
from ._content import dig, text_of
from ._contract import Events, Files, Session, Source, Unreadable, reason
from ._gateway import Driver
from ._time import borrowed, parse

Record = Dict[str, Any]

CHECKPOINT = ".checkpoint.json"
_STARTED = {"cron": "scheduled", "heartbeat": "scheduled", "dream": "scheduled", "api": "headless", "sdk": "headless"}
_LOCAL = ("", "cli", "system", "unified", "websocket")
_RUNTIME_CONTEXT = re.compile(r"\[Runtime Context[^\n]*\n.*?(?:\[/Runtime Context\]|\n\n|\Z)", re.DOTALL)
_SENDER = re.compile(r"^Sender ID: (.+)$", re.MULTILINE)
_EXIT = re.compile(r"(?:^|\n)Exit code: (-?\d{1,10})(?:\nElapsed: \S+)?\s*(?:\[Analyze the error[^\n]*)?\Z")
_REFUSED = re.compile(r"Error: (?:Command blocked|working_dir is outside|Path .* is outside allowed)")


def session_name(key: Any, workspace_id: str) -> str:
    """Keys such as `cli:direct` recur in every workspace. Only the web interface's are unique."""
    key = text_of(key)
    return f"{key}@{workspace_id[:8]}" if key and workspace_id and not key.startswith("websocket:") else key


def note_near(source: Source, path: str) -> str:
    note = source.near(path)
    try:
        return note.peek().text().strip("\r\n") if note else ""
    except (OSError, Unreadable) as error:
        source.problem(f"{path}: {reason(error)}")
        return ""


def judge(tool: str, text: str) -> Tuple[str, Optional[int]]:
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
        project = note_near(source, home)
        folders = [part for part in source.parts[:-1] if part != ".migration-conflicts"]
        self._workspace_id = folders[-1] if folders and folders[-1] != "sessions" else ""
        self._workspace_id = self._workspace_id or note_near(source, "../.nanobot/workspace-id")
        self.session = Session(source, session_name(source.stem, self._workspace_id), project=project)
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
        session.id = session_name(key, self._workspace_id) or session.id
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
        return self._channel not in _LOCAL and self._channel not in _STARTED

    def _on_message(self, message: Record) -> Events:
        session, time = self.session, message.get("timestamp")
        key, stamp = time and (time, message.get("tool_call_id")), parse(time)
        session.rank = self._rank + bool(stamp and stamp.milliseconds < self._began)  # inherited by a fork
        if message["role"] == "user":
            yield from self._on_user(message, time, key)
        elif message.get("injected_event") or message.get("_command"):
            action = "context" if message.get("injected_event") else "other"
            yield session.system(action, message["content"], time, key=key, name=message.get("injected_event"))
        else:  # stamped when the turn ended
            yield from openai_message(session, message, borrowed(time), key=key, judge=judge)

    def _on_user(self, message: Record, time: Any, key: Any) -> Events:
        session = self.session
        text, context = _split_context(text_of(message["content"]), message.get("_runtime_context"))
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
            yield from openai_message(session, message, judge=judge)

    def read_checkpoint(self, source: Source) -> Events:
        saved = source.json()
        if not self.messages:
            self.session.id = session_name(saved.get("session_key"), self._workspace_id) or self.session.id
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
    yield from files.matching("*" + CHECKPOINT).each(transcript.read_checkpoint)
