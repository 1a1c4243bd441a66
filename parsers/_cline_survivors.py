"""Cline's second stores, which may outlive a session: indexes, the hub's events, logs and the input history."""

import re
from typing import Any, Dict, Optional

from ._cline_sessions import Messages, describe, result, unwrap
from ._content import dig, text_of
from ._contract import Events, Session, Source
from ._history import typed_input
from ._time import borrowed

_OLD_TASK = re.compile(r"\[Task (\d{13})\] Task lock acquired")
_OLD_COMMAND = re.compile(r"\[([\dT:.-]{19,23})\] \S+ INFO Executing command in \w+ terminal: (.*)")


def _has_transcript(source: Source, data_folder: str, session_id: Any) -> bool:
    root, _, agent = text_of(session_id).partition("__")
    return source.near(f"{data_folder}/sessions/{root}/{agent or root}.messages.json") is not None


def read_manifest(source: Source) -> Events:
    if source.stem == source.parts[-2]:
        yield from _on_listed(source, "../..", source.json())
    else:
        source.unknown("a file in a session's folder")


def on_session_row(source: Source, row: Dict[str, Any]) -> Events:
    return _on_listed(source, "..", row)


def _on_listed(source: Source, data_folder: str, manifest: Dict[str, Any]) -> Events:
    session = Session(source, manifest["session_id"])
    describe(session, manifest)
    yield session.trace(source.name, manifest.get("ended_at") or session.time, certain=not manifest.get("is_subagent"))
    if not manifest.get("is_subagent") and not _has_transcript(source, data_folder, session.id):
        prompt = unwrap(text_of(manifest.get("prompt")))[1]
        yield session.user(prompt, borrowed(session.time), key=(session.id, "listed prompt"))


def read_history(source: Source) -> Events:
    """Each save stamps every line anew, so a line's time is only the latest at which it can have been typed."""
    session = Session(source)
    return source.each(source.jsonl(), lambda entry: [typed_input(session, entry["prompt"], borrowed(entry.get("ts")))])


def read_hub_events(source: Source) -> Events:
    return source.each(source.database().rows("hub_events"), _Hub(source).on_row)


class _Hub:
    """A finished run repeats its session's messages with their ids. One that was cut short has only its events."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.sessions: Dict[Any, Session] = {}

    def session(self, session_id: str, agent: Any = None) -> Session:
        is_subagent = dig(agent, "parentAgentId")
        own_id = f"{session_id}__{agent['agentId']}" if is_subagent else session_id
        if own_id not in self.sessions:
            self.sessions[own_id] = Session(self.source, own_id, twins=True)
        if is_subagent:
            self.sessions[own_id].parent, self.sessions[own_id].project = session_id, self.session(session_id).project
        return self.sessions[own_id]

    def on_row(self, row: Dict[str, Any]) -> Events:
        kind, time = row["event"], row.get("created_at")
        if kind not in ("session.created", "run.completed", "assistant.finished", "tool.started", "tool.finished"):
            return
        payload = self.source.loads(row["envelope_json"])["payload"]
        session = self.session(row["session_id"], payload.get("agent"))
        session.rank = 2
        if kind == "session.created":
            session.project = dig(payload, "session", "cwd")
            yield session.trace("the hub's events", time, certain=False)
        elif kind == "run.completed":
            session.rank = 1
            messages = dig(payload, "result", "messages") or ()
            yield from self.source.each(messages, Messages(session).on_message, ref="messages")
        elif kind == "assistant.finished":
            yield session.assistant(payload.get("text"), time)
        elif kind == "tool.started":
            yield session.call(payload["toolName"], payload["toolCallId"], payload.get("input"), time)
        else:
            output = payload.get("output") or payload.get("error")
            yield result(session, payload["toolCallId"], output, time, bool(payload.get("error")))


def read_hook_log(source: Source) -> Events:
    return source.each(source.jsonl(), _on_hook_record, source, {})


def _on_hook_record(source: Source, sessions: Dict[Any, Session], record: Dict[str, Any]) -> Events:
    session_id = dig(record, "sessionContext", "rootSessionId") or record.get("sessionId")
    if not session_id or _has_transcript(source, "..", session_id):
        return
    if session_id not in sessions:
        sessions[session_id] = Session(source, session_id, project=dig(record, "workspaceRoots", 0), twins=True)
    session, kind, time = sessions[session_id], record["hookName"], record.get("ts") or record.get("timestamp")
    if kind == "prompt_submit" and not record.get("parent_agent_id"):
        yield session.user(unwrap(record["userPromptSubmit"]["prompt"])[1], time)
    elif kind == "tool_call":
        yield session.call(record["tool_call"]["name"], record["tool_call"]["id"], record["tool_call"]["input"], time)
    elif kind == "tool_result":
        ended = record["tool_result"]
        yield result(
            session, ended.get("id"), ended.get("output") or ended.get("error"), time, bool(ended.get("error"))
        )
    else:
        yield session.trace("the hook log", time, certain=False)


def read_search_index(source: Source) -> Events:
    """The table behind the full-text index. Its columns are numbered, and a message's blocks are run together."""
    return source.each(source.database().rows("session_search_content"), _on_indexed, source)


def _on_indexed(source: Source, row: Dict[str, Any]) -> Events:
    session_id, role, started, project, text = (row[column] for column in ("c0", "c3", "c4", "c5", "c7"))
    if _has_transcript(source, "..", session_id):
        return
    session = Session(source, session_id, project=project, time=started)
    if role == "session":
        yield session.trace("the search index", started)
    elif role == "user" and text.startswith("text\n<user_input") and "__" not in session_id:
        yield session.user(unwrap(text[len("text\n") :])[1])
    else:
        yield session.system("other", text, target=f"indexed {role} message")


def read_old_log(source: Source) -> Events:
    """The first CLI's core runs one task at a time. Its log has the first line of each command, in local time."""
    session: Optional[Session] = None

    def on_line(line: str) -> Events:
        nonlocal session
        task, command = _OLD_TASK.match(line), _OLD_COMMAND.match(line)
        if task:
            session = Session(source, task.group(1))
            yield session.trace("the core's log", session.id)
        elif command and session:
            yield session.call("execute_command", "", {"command": command.group(2)}, command.group(1))

    return source.each(source.lines(), on_line)
