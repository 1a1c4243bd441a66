"""Windsurf (now Devin Desktop) encrypts its Cascade conversations, which are reported with their id and file time.
The transcripts that it writes for a hook, and the sessions of the Devin CLI, are plain and are read.

A hook transcript has no times, ids or model. It also lists commands that the person typed in the editor's terminal,
with nothing to tell them from the agent's, so a command's `actor` is empty unless the person refused it.
"""

import itertools
from typing import Any, Dict, Iterable, Iterator, Optional, Set

from . import _settings
from ._chat import outline
from ._content import dig, required_text, text_of
from ._contract import Event, Events, Files, Group, Parser, Row, Session, Source, Store, Tool
from ._edits import writes
from ._history import typed_input
from ._platform import expect_column
from ._speakers import sift
from ._tools import path_of
from ._transcripts import expect

_SETTINGS = {
    "mcpServers": _settings.servers_setting,
    "hooks": _settings.hooks_setting,
    "permissions.allow": _settings.grants("partial"),
    "windsurf.cascadeCommandsAllowList": _settings.grants("partial"),
}

_OUTPUT_FIELDS = ("output", "content", "result", "error", "total_results", "original_content")
_VERDICT_FIELDS = ("exit_code", "user_rejected", "acknowledgement_type")
_ENVELOPE_FIELDS = ("type", "status", "timestamp")
_OUTCOMES = {"done": "ok", "error": "error"}

_APPROVALS = {"normal": "on", "accept-edits": "partial", "bypass": "off", "dangerous": "off"}


# Cascade: its encrypted conversations, and the transcripts that it writes for a hook.


def read_cascades(files: Files) -> Events:
    stored = [source for source in files if source.size]
    if stored:
        stored[0].note(f"Cascade conversations are encrypted: this folder's {len(stored)} are listed, but not read")
    return files.each(_list_cascade)


def _list_cascade(source: Source) -> Events:
    if source.size:
        text = f"An encrypted Cascade conversation of {source.size} bytes. The time is that of the file's last change."
        yield Session(source, source.name.split(".")[0]).system("session", text, target="encrypted")


def read_hook_transcript(source: Source) -> Events:
    return source.each(source.jsonl(), _on_hook_step, Session(source, source.stem, started="interactive"))


def _on_hook_step(session: Session, step: Dict[str, Any]) -> Events:
    kind, time = required_text(step["type"]), step.get("timestamp")
    body = step.get(kind) or {name: value for name, value in step.items() if name not in (kind, *_ENVELOPE_FIELDS)}
    if kind == "user_input":
        yield session.user(required_text(body["user_response"]), time)
        yield session.system("context", outline(body.get("rules_applied")), time, name="rules_applied")
    elif kind == "planner_response":
        expect(session.current_source, body, "response", "thinking")
        yield session.thinking(body.get("thinking"), time)
        yield session.assistant(body.get("response"), time)
    elif kind in ("error_message", "system_message", "ephemeral_message", "checkpoint"):
        yield session.system("other", outline(body), time, name=kind)
    else:
        yield from _tool_step(session, kind, body, step)


def _tool_step(session: Session, kind: str, body: Dict[str, Any], step: Dict[str, Any]) -> Events:
    time, refused = step.get("timestamp"), bool(body.get("user_rejected"))
    arguments = {name: value for name, value in body.items() if name not in (*_OUTPUT_FIELDS, *_VERDICT_FIELDS)}
    actor = "" if kind == "run_command" and not refused else "agent"
    yield session.call(kind, "", arguments, time, actor=actor)
    answer = {name: body[name] for name in (*_OUTPUT_FIELDS, "acknowledgement_type") if name in body}
    text = text_of(answer.pop("output", None) or answer.pop("content", None))
    outcome = _OUTCOMES.get(text_of(step.get("status")), "")
    if refused or text_of(body.get("acknowledgement_type")).endswith("REJECT"):
        outcome = "denied"
    elif kind == "run_command" and outcome == "ok":
        outcome = ""  # `done` says only that it ended
    yield session.result(
        session.last_call,
        [text, outline(answer)],
        time,
        actor=actor,
        outcome=outcome,
        exit_code=None if refused else body.get("exit_code"),
        approval="person" if outcome == "denied" else "",
    )


# The Devin CLI's database, in which messages form a tree.


def read_database(source: Source) -> Events:
    db = source.database()
    expect_column(source, "message_nodes", "chat_message")
    columns = ("session_id", "node_id", "parent_node_id")
    links = db.rows("message_nodes", order_by=("session_id",), columns=columns)
    read: Set[Any] = set()
    for session_id, rows in itertools.groupby(links, lambda row: row["session_id"]):
        read.add(session_id)
        yield from _Tree(source, session_id, {row["node_id"]: row["parent_node_id"] for row in rows}).read()
    yield from source.each((row for row in db.rows("sessions") if row["id"] not in read), _on_empty, source)
    yield from source.each(db.rows("prompt_history"), _on_typed, source, {})


def _open_session(source: Source, session_id: Any, row: Optional[Row] = None) -> Session:
    row = row or source.database().first("sessions", id=session_id) or Row()
    return Session(
        source,
        session_id,
        project=row["working_directory"],
        model=row["model"],
        title=row["title"],
        time=row["created_at"],
    )


def _on_empty(source: Source, row: Row) -> Events:
    if row["title"] or row["main_chain_id"] is not None:
        yield _open_session(source, row["id"], row).trace(
            "the table of sessions", row["last_activity_at"], certain=False
        )


def _on_typed(source: Source, sessions: Dict[Any, Session], row: Row) -> Events:
    if row["session_id"] not in sessions:
        session = sessions[row["session_id"]] = _open_session(source, row["session_id"])
        session.secondary, session.rank = True, 2
    session, text = sessions[row["session_id"]], text_of(row["content"])
    yield session.trace("the prompt history", row["timestamp"], certain=False)
    if row["is_shell"]:
        yield session.call("exec", "", {"command": text}, row["timestamp"], actor="person")
    else:
        yield typed_input(session, text, row["timestamp"])


class _Tree:
    """Retries branch off, and a compaction copies messages under the same `message_id`."""

    def __init__(self, source: Source, session_id: Any, parents: Dict[Any, Any]) -> None:
        self._source, self._db = source, source.database()
        self._row = self._db.first("sessions", id=session_id) or Row()
        self._id, self._session = session_id, _open_session(source, session_id, self._row)
        self._chain = set(_ancestors(parents, self._row["main_chain_id"]))
        self._on_chain: Set[str] = set()
        self._off_chain: Dict[str, None] = {}

    def read(self) -> Events:
        source, session = self._source, self._session
        if self._row:
            yield from source.each([self._row], self._on_session)
        yield from source.each(self._db.rows("message_nodes", where={"session_id": self._id}), self._on_node)
        left = [name for name in self._off_chain if name not in self._on_chain]
        if left and self._chain:
            text = "retried, rewound or summarised: the conversation no longer has the messages " + ", ".join(left)
            yield session.system("session", text, key=(self._id, "left"))

    def _on_session(self, row: Row) -> Events:
        mode, session = text_of(row["agent_mode"]), self._session
        yield session.permission(mode, _APPROVALS.get(mode, ""), text=f"permission mode when last saved: {mode}")
        if row["hidden"]:
            yield session.system("session", "the session was removed from the list, but its messages remain")

    def _on_node(self, row: Row) -> Events:
        source = self._source
        message = source.loads(row["chat_message"])
        name = text_of(message.get("message_id")) or row.ref
        source.ref, before = f"{row.ref},message_id={name}", source.events
        time = dig(message, "metadata", "created_at") or row["created_at"]
        yield from _message_events(self._session, message, time, (self._id, name))
        if row["node_id"] in self._chain:
            self._on_chain.add(name)
        elif source.events > before and not row.deleted:
            self._off_chain[name] = None


def _ancestors(parents: Dict[Any, Any], node: Any) -> Iterator[Any]:
    """Removes each node from `parents` on the way, so that a cycle cannot loop for ever."""
    while node in parents:
        yield node
        node = parents.pop(node)


def _message_events(session: Session, message: Dict[str, Any], time: Any, key: Any) -> Events:
    role, content, metadata = message["role"], message.get("content"), message.get("metadata")
    if role == "user" and (dig(metadata, "is_user_input") or "is_user_input" not in (metadata or {})):
        words = yield from sift(session, content, time, key)
        yield session.user(words, time, key=key)
    elif role in ("user", "system"):
        yield None if dig(metadata, "is_system_prefix") else session.system("context", content, time, key=key)
    elif role == "assistant":
        session.model = dig(metadata, "generation_model") or session.model
        thinking = message.get("thinking")
        yield session.thinking(thinking.get("thinking") if isinstance(thinking, dict) else thinking, time, key=key)
        yield session.assistant(content, time, key=key)
        for index, call in enumerate(message.get("tool_calls") or ()):
            function = call.get("function") or call
            yield session.call(function["name"], call.get("id"), function.get("arguments"), time, key=(key, index))
    elif role == "tool":
        yield _result_event(session, message, time, key)
    else:
        session.source.unknown(f"role:{role}")


def _result_event(session: Session, message: Dict[str, Any], time: Any, key: Any) -> Event:
    call_id, extensions = message.get("tool_call_id"), dig(message, "metadata", "extensions")
    exit_code = dig(extensions, "chisel/terminal_output", "exit", "exit_code")
    success = dig(extensions, "chisel/tool_result_meta", "success")
    outcome = "error" if success is False else "ok" if success and session.tool_of(call_id) != "exec" else ""
    return session.result(call_id, message.get("content"), time, key=key, outcome=outcome, exit_code=exit_code)


# The transcripts that the Devin CLI exports.


def read_export(source: Source) -> Events:
    document = source.json()
    session = Session(source, document.get("session_id") or source.stem, model=dig(document, "agent", "model_name"))
    return source.each(document["steps"], _on_exported_step, session, ref="steps")


def _on_exported_step(session: Session, step: Dict[str, Any]) -> Events:
    facts = step.get("metadata") or step.get("extra")
    time, text = step.get("timestamp") or dig(facts, "created_at"), step.get("message")
    if dig(facts, "is_user_input") or (step.get("source") == "user" and dig(facts, "is_user_input") is None):
        yield session.user(text, time)
    elif not (step.get("source") or "is_user_input" in (facts or ()) or step.get("tool_calls")):
        raise ValueError("a step that does not say who spoke")
    elif step.get("source") not in ("system", "user"):
        session.model = step.get("model_name") or dig(facts, "generation_model") or session.model
        yield session.thinking(step.get("reasoning_content"), time)
        yield session.assistant(text, time)
    for call in step.get("tool_calls") or ():
        yield session.call(call["function_name"], call.get("tool_call_id"), call.get("arguments"), time)
    expect(session.current_source, step.get("observation"), "results")
    for result in dig(step, "observation", "results") or ():
        yield session.result(result.get("source_call_id") or session.last_call, result.get("content"))


# Settings and tools.


def read_bare_hooks(source: Source) -> Events:
    settings = source.config("json")
    return _settings.hooks(Session(source), settings.get("hooks", settings))


def _path_target(arguments: Any) -> str:
    return path_of(next(filter(None, map(arguments.get, ("path", "file_path", "notebook_path"))), ""))


def _mcp_target(arguments: Any) -> str:
    names: Iterable[Any] = (arguments.get("server_name"), arguments.get("tool_name") or arguments.get("uri"))
    return "/".join(map(text_of, filter(None, names)))


_TOOLS = {
    **dict.fromkeys(("run_command", "exec"), Tool("shell", ("command", "command_line"))),
    **dict.fromkeys(("view_file", "view_code_item", "read", "notebook_read"), Tool("read", _path_target)),
    "code_action": Tool("write", _path_target, writes("new_content")),
    **dict.fromkeys(("write_to_file", "write", "edit", "notebook_edit"), Tool("write", _path_target)),
    "list_directory": Tool("search", _path_target),
    **dict.fromkeys(("find", "grep_search", "grep", "glob", "find_file_by_name"), Tool("search", ("pattern", "query"))),
    **dict.fromkeys(("read_url_content", "search_web", "webfetch", "web_search"), Tool("web", ("url", "query"))),
    **dict.fromkeys(("mcp_tool", "mcp_call_tool", "list_resources", "read_resource"), Tool("mcp", _mcp_target)),
    "run_subagent": Tool("subagent", ("title", "task")),
}

PARSER = Parser(
    agent="windsurf",
    validated="sample",
    stores=[
        Group(("cascade/*.pb", "cascade/*.pb.archived"), read_cascades, lambda path: path.rpartition("/")[0]),
        Store("transcripts/*.jsonl", read_hook_transcript),
        Store("cli*/sessions.db", read_database),
        Store("cli*/transcripts/*.json", read_export, secondary=True, fallback=True),
        Store("hooks.v1.json", read_bare_hooks),
        _settings.settings_store(
            ("mcp_config*.json", "hooks.json", "devin/config*.json", ".devin/config*.json", "User/settings.json"),
            _SETTINGS,
        ),
    ],
    tools=_TOOLS,
    skips=("state.vscdb", "User/History/**"),
)
