"""The Devin CLI's database of messages, which form a tree, and the transcripts that it exports."""

import itertools
from typing import Any, Dict, Iterator, Optional, Set

from ._content import dig, text_of
from ._contract import Event, Events, Row, Session, Source
from ._history import typed_input
from ._platform import expect_column

_APPROVALS = {"normal": "on", "accept-edits": "partial", "bypass": "off", "dangerous": "off"}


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


def _session(source: Source, session_id: Any, row: Optional[Row] = None) -> Session:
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
        yield _session(source, row["id"], row).trace("the table of sessions", row["last_activity_at"], certain=False)


def _on_typed(source: Source, sessions: Dict[Any, Session], row: Row) -> Events:
    if row["session_id"] not in sessions:
        session = sessions[row["session_id"]] = _session(source, row["session_id"])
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
        self._id, self._session = session_id, _session(source, session_id, self._row)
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
        yield from _message(self._session, message, time, (self._id, name))
        if row["node_id"] in self._chain:
            self._on_chain.add(name)
        elif source.events > before and not row.deleted:
            self._off_chain[name] = None


def _ancestors(parents: Dict[Any, Any], node: Any) -> Iterator[Any]:
    """Each node is given up as it is passed, so a cycle ends."""
    while node in parents:
        yield node
        node = parents.pop(node)


def _message(session: Session, message: Dict[str, Any], time: Any, key: Any) -> Events:
    role, content, metadata = message["role"], message.get("content"), message.get("metadata")
    if role == "user" and (dig(metadata, "is_user_input") or "is_user_input" not in (metadata or {})):
        yield session.user(content, time, key=key)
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
        yield _result(session, message, time, key)
    else:
        session.source.unknown(f"role:{role}")


def _result(session: Session, message: Dict[str, Any], time: Any, key: Any) -> Event:
    call_id, extensions = message.get("tool_call_id"), dig(message, "metadata", "extensions")
    exit_code = dig(extensions, "chisel/terminal_output", "exit", "exit_code")
    success = dig(extensions, "chisel/tool_result_meta", "success")
    outcome = "error" if success is False else "ok" if success and session.tool_of(call_id) != "exec" else ""
    return session.result(call_id, message.get("content"), time, key=key, outcome=outcome, exit_code=exit_code)


def read_transcript(source: Source) -> Events:
    document = source.json()
    session = Session(source, document.get("session_id") or source.stem, model=dig(document, "agent", "model_name"))
    return source.each(document["steps"], _on_step, session, ref="steps")


def _on_step(session: Session, step: Dict[str, Any]) -> Events:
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
    for result in dig(step, "observation", "results") or ():
        yield session.result(result.get("source_call_id") or session.last_call, result.get("content"))
