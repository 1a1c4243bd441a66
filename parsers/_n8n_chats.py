"""n8n's chats: the chat hub, the workflow builder, and the threads of its assistant and its agents."""

import re
from typing import Any, Dict, Tuple

from ._chat import blocks_of, langchain_message
from ._content import dig, text_of, to_json
from ._contract import IGNORE, Events, Row, Session, Source
from ._n8n_journals import Journals
from ._platform import Chats, column_of
from ._time import borrowed, utc

Part = Dict[str, Any]
_THREADS = {"instance_ai_messages": "instance_ai_threads", "agents_messages": "agents_threads"}
# n8n puts blocks of context before and after what the person wrote.
_LEADING_BLOCK = re.compile(
    r"<((?:thread|editor|credential|agent-preview|instance)-context|thread-artifacts|running-tasks|planning-blueprint"
    r"|planned-task-follow-up|background-task-completed|workflow-(?:verification-follow-up|setup-\w+|test-request))"
    r".*?\n</\1>\s*",
    re.DOTALL,
)
_TRAILING_BLOCK = re.compile(r"</(current-date-time|project-context|past-conversations|ai-preferences)>\Z")
_AUTOMATIC_PROMPT = "(continue)"


def read_chats(source: Source) -> Events:
    def open_hub(chat: Any) -> Session:
        session = Session(source, chat, title=column_of(source, "chat_hub_sessions", chat, "title"))
        session.sender = column_of(source, "user", column_of(source, "chat_hub_sessions", chat, "ownerId"), "email")
        return session

    database, journals = source.database(), Journals(source)
    yield from source.each(database.rows("chat_hub_messages"), _on_hub_message, Chats(open_hub))
    for messages, threads in _THREADS.items():
        yield from journals.noting(source.each(database.rows(messages), _on_thread_message, _threads(source, threads)))
    yield from journals.read()
    yield from source.each(database.rows("workflow_builder_session"), _on_builder_session, source)


def _on_builder_session(source: Source, row: Row) -> Events:
    session = Session(source, row["id"], title=column_of(source, "workflow_entity", row["workflowId"], "name"))
    session.sender, time = column_of(source, "user", row["userId"], "email"), borrowed(utc(row["createdAt"]))
    yield session.system("compaction", row["previousSummary"], time)
    yield from source.each(source.loads(row["messages"]), langchain_message, session, time, ref="messages")


def _threads(source: Source, table: str) -> Chats:
    def open_thread(thread: Any) -> Session:
        session = Session(source, thread, title=column_of(source, table, thread, "title"), twins=True)
        session.sender = column_of(source, "user", column_of(source, table, thread, "resourceId"), "email")
        return session

    return Chats(open_thread)


def _on_hub_message(chats: Chats, row: Row) -> Events:
    session, time, kind = chats[row["sessionId"]], utc(row["createdAt"]), row["type"]
    session.model = row.get("model") or session.model
    replaced = row.get("revisionOfMessageId") or row.get("retryOfMessageId")
    if replaced:
        yield session.system("other", f"the next message takes the place of message {replaced}", time, name="rewind")
    if kind == "human":
        yield session.user(row["content"], time, actor="person")
    elif kind == "ai" and row.get("status") != "error":
        yield session.assistant(row["content"], time)
    elif kind in ("ai", "system", "tool", "generic"):
        yield session.system("other" if kind == "ai" else "context", row["content"], time, name=row.get("name"))
    else:
        session.source.unknown(f"type:{kind}")


def _on_thread_message(chats: Chats, row: Row) -> Events:
    session, time = chats[row["threadId"]], utc(row["createdAt"])
    message = session.source.loads(row["content"])
    if dig(message, "type") == "custom":
        yield session.system("other", to_json(message), time)
        return
    parts = blocks_of(message.get("parts") or message["content"])  # beside `parts`, `content` is only their text
    yield from session.source.each(parts, _PARTS, session, row["role"] or message["role"], time, ref="content")


def _on_text(session: Session, role: str, time: Any, part: Part) -> Events:
    text = part["text"]
    if role == "assistant":
        yield session.assistant(text, time)
        return
    start, end = _typed_span(text) if role == "user" else (0, 0)
    yield session.system("context", text[:start] + text[end:], time)
    typed = text[start:end].strip()
    yield session.system("context", typed, time) if typed == _AUTOMATIC_PROMPT else session.user(typed, time)


def _typed_span(text: str) -> Tuple[int, int]:
    start, end = 0, len(text.rstrip())
    block = _LEADING_BLOCK.match(text)
    while block:
        start = block.end()
        block = _LEADING_BLOCK.match(text, start)
    while True:
        closing = _TRAILING_BLOCK.search(text, max(start, end - 80), end)
        opening = text.rfind(f"\n\n<{closing.group(1)}>", max(start - 2, 0), end) if closing else -1
        if opening < 0:
            return start, max(start, end)
        end = opening


def _on_reasoning(session: Session, _role: str, time: Any, part: Part) -> Events:
    yield session.thinking(part["text"], time)


def _on_call(session: Session, _role: str, time: Any, part: Part) -> Events:
    call_id, state = part.get("toolCallId"), part.get("state")
    yield session.call(part["toolName"], call_id, part.get("input"), time)
    if state in ("resolved", "rejected") or "output" in part:
        output, outcome = part.get("output"), "error" if state == "rejected" else ""
        yield session.result(session.last_call, text_of([output, part.get("error")]), borrowed(time), outcome=outcome)


def _on_result(session: Session, _role: str, time: Any, part: Part) -> Events:
    outcome = "error" if part.get("isError") else ""
    yield session.result(part.get("toolCallId"), part.get("result"), time, name=part.get("toolName"), outcome=outcome)


def _on_attachment(session: Session, _role: str, time: Any, part: Part) -> Events:
    yield session.system("context", part, time, name=part["type"])


_PARTS = {
    "text": _on_text,
    "reasoning": _on_reasoning,
    "tool-call": _on_call,
    "tool-result": _on_result,
    "provider": IGNORE,
    **dict.fromkeys(("file", "citation", "invalid-tool-call"), _on_attachment),
}
