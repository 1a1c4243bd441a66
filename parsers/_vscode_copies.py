"""The records of a Copilot chat that outlive its own file."""

from typing import Any, Dict

from . import _copilot_store
from ._content import dig, maybe_json, text_of
from ._contract import IGNORE, Events, Session, Source
from ._copilot_events import read_events
from ._vscdb import is_current, workspace_of
from ._vscode_chat import read_chat, with_twins

CHAT_FOLDERS = ("chatSessions", "emptyWindowChatSessions", "transferredChatSessions")


def read_transcript(source: Source) -> Events:
    return with_twins(read_events(source, Session(source, source.stem, project=workspace_of(source))))


def read_search_index(source: Source) -> Events:
    """It also lists chats for which the editor writes no file, so a missing one proves no deletion."""
    saved = {found.split("/")[-1].split(".")[0] for found in source.names() if "hatSessions/" in found}
    for event in filter(None, _copilot_store.read_store(source)):
        event.outcome = ""
        if event.session.id not in saved:
            yield event


def read_edits(source: Source) -> Events:
    if dig(source.json(), "initialFileContents"):
        session = Session(source, source.parts[-2], project=workspace_of(source))
        yield session.trace("the record of its edits", certain=False)


def old_chats(source: Source, _key: str, chats: Any) -> Events:
    return source.each(chats, read_chat, source, ref="$")


def index(source: Source, _key: str, value: Any) -> Events:
    def on_entry(entry: Dict[str, Any]) -> Events:
        session = Session(source, entry["sessionId"], project=workspace_of(source), title=entry.get("title"))
        session.rank, session.secondary, time = 5, True, entry.get("lastMessageDate")
        if entry.get("isExternal"):
            text = f"a session that is kept elsewhere, such as in the cloud: {text_of(session.title)}"
            yield session.system("session", text, time, key=(session.id, "external"))
        elif not entry.get("isEmpty") and session.title != "New Chat":
            # Deleting a chat removes its entry too, so only an older copy of the list shows that.
            named_by = "the list of chats" if is_current(source) else "an older list of chats"
            yield session.trace(named_by, time, certain=False)

    entries = ({"sessionId": name, **entry} for name, entry in (value.get("entries") or {}).items())
    return source.each(entries, on_entry, ref="entries")


def read_debug_log(source: Source) -> Events:
    """Long values are cut short in it. A subagent's log lies in its parent's folder."""
    folder = source.parts[-2]
    session = Session(source, folder, project=workspace_of(source))

    def on_entry(entry: Dict[str, Any]) -> Events:
        session.id = entry.get("sid") or folder
        session.parent = folder if source.stem != "main" and session.id != folder else ""
        handler: Any = _DEBUG_HANDLERS.get(entry["type"]) or source.unknown(entry["type"]) or IGNORE
        yield from handler(session, entry, entry.get("attrs") or {}) or ()

    return source.each(source.jsonl(), on_entry)


def _on_prompt(session: Session, entry: Dict[str, Any], facts: Dict[str, Any]) -> Events:
    if session.parent:
        yield session.system("context", facts["content"], entry.get("ts"), actor="agent")
    else:
        yield session.user(facts["content"], entry.get("ts"), twin=f"{session.id} debug")


def _on_request(session: Session, _entry: Dict[str, Any], facts: Dict[str, Any]) -> None:
    session.model = facts.get("model") or session.model


def _on_reply(session: Session, entry: Dict[str, Any], facts: Dict[str, Any]) -> Events:
    messages = maybe_json(facts.get("response"))
    if isinstance(messages, list):
        parts = (part for message in messages for part in message.get("parts") or ())
        messages = [part.get("content") for part in parts if part.get("type") == "text"]
    yield session.assistant(messages, entry.get("ts"))


def _on_tool(session: Session, entry: Dict[str, Any], facts: Dict[str, Any]) -> Events:
    time, outcome = entry.get("ts"), "error" if entry.get("status") == "error" else ""
    yield session.call(entry["name"], entry.get("spanId"), facts.get("args"), time)
    text = [facts.get("result"), facts.get("error")]
    yield session.result(session.last_call, text, time and time + (entry.get("dur") or 0), outcome=outcome)


_DEBUG_NOISE = "session_start turn_start turn_end subagent discovery error generic child_session_ref hook"
_DEBUG_HANDLERS = {
    **dict.fromkeys(_DEBUG_NOISE.split(), IGNORE),
    "user_message": _on_prompt,
    "llm_request": _on_request,
    "agent_response": _on_reply,
    "tool_call": _on_tool,
}
