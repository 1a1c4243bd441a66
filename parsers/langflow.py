"""Langflow keeps the chats of every flow in SQLite, with the agent's calls inside its replies. Traces and the logs of
component runs and builds fill in for a deleted chat.

Calls in a reply borrow its time. There is no project or exit code, and a prompt does not say whether a person or an API
client sent it. A pip install keeps its database outside the home's usual places, so it needs `collect --deep`.
"""

import collections
from typing import Any, Counter, Dict, Optional

from . import _settings
from ._content import dig, required_text, text_of, to_json
from ._contract import IGNORE, Event, Events, Parser, Row, Session, Source, Store, Tool
from ._platform import (
    COMMON_TOOLS,
    Chats,
    column_of,
    expect_column,
    finished_call,
    optional_json,
    read_tables,
    without_twin,
)
from ._settings import servers_setting, settings_store
from ._time import borrowed, utc

Block = Dict[str, Any]
_TRIGGER_FACTS = ("kind", "state", "flow_id", "config", "next_fire_at", "last_fired_at")


def on_message(chats: Chats, row: Row) -> Events:
    session, time = chats[row["session_id"]], utc(row["timestamp"])
    source = session.source
    session.title = session.title or column_of(source, "flow", row.get("flow_id"), "name")
    if required_text(row["sender"]).lower() == "user":
        yield session.user(row["text"], time)
        yield session.system(
            "context", [f"attached: {name}" for name in optional_json(source, row.get("files")) or ()], time
        )
    else:
        session.model = dig(optional_json(source, row.get("properties")), "source", "source") or session.model
        yield from blocks(session, row, optional_json(source, row.get("content_blocks")), "content_blocks")
        if row.get("error") or row.get("category") == "error":
            yield session.system("other", row["text"], time, name="error")
        else:
            yield session.assistant(row["text"], time)
    if row.get("edit"):
        yield session.system("other", "the message before this was edited afterwards", borrowed(time), name="edit")


def blocks(session: Session, row: Row, items: Any, ref: str) -> Events:
    state = (session, row, borrowed(utc(row["timestamp"])))
    return session.source.each(items or (), BLOCKS, *state, by=lambda block: block.get("type", "group"), ref=ref)


def on_group(session: Session, row: Row, _time: Any, block: Block) -> Events:
    return blocks(session, row, block["contents"], "contents")


def on_text(session: Session, row: Row, time: Any, block: Block) -> Events:
    """An agent's steps repeat the prompt and the answer."""
    if dig(block, "header", "title") != "Input" and block["text"].strip() not in text_of(row["text"]):
        yield session.assistant(block["text"], time)


def on_tool(session: Session, row: Row, time: Any, block: Block) -> Events:
    arguments = block.get("tool_input", block.get("input"))
    yield from finished_call(session, block.get("name"), arguments, block.get("output"), block.get("error"), time)
    yield from blocks(session, row, block.get("contents"), "contents")


def on_reasoning(session: Session, _row: Row, time: Any, block: Block) -> Events:
    yield session.thinking(block["text"], time)


def on_other(session: Session, _row: Row, time: Any, block: Block) -> Events:
    yield session.system("other", block, time, name=block["type"])


BLOCKS = {
    "group": on_group,
    "text": on_text,
    "tool_use": on_tool,
    "reasoning": on_reasoning,
    "usage": IGNORE,
    **dict.fromkeys(("error", "code", "json", "human_input", "citation"), on_other),
    **dict.fromkeys(("media", "image", "audio", "video", "file"), on_other),
}


def on_span(chats: Chats, gone: Chats, source: Source, row: Row) -> Events:
    """A live chat has its calls already. A span without a parent is a component being built, not a call."""
    if text_of(row["span_type"]).lower() != "tool" or not row.get("parent_span_id"):
        return
    chat = column_of(source, "trace", row["trace_id"], "session_id")
    if chat not in chats:
        arguments, output = optional_json(source, row.get("inputs")), optional_json(source, row.get("outputs"))
        times = utc(row["start_time"]), utc(row.get("end_time"))
        yield from finished_call(gone[chat], row["name"], arguments, output, row.get("error"), *times)


def on_component_run(chats: Chats, gone: Chats, told: Counter[Any], source: Source, row: Row) -> Events:
    component, time, chat = row["vertex_id"], utc(row["timestamp"]), row.get("session_id")
    inputs = {name: value for name, value in (optional_json(source, row.get("inputs")) or {}).items() if name != "code"}
    if component.startswith("ChatInput"):
        chat = chat or inputs.get("session_id")
        if chat not in chats:
            told[text_of(inputs.get("input_value"))] += 1
            yield lost_prompt(gone, chat, inputs.get("input_value"), time)
        return
    facts = {"inputs": inputs, "outputs": optional_json(source, row.get("outputs")), "error": row.get("error")}
    session = chats[chat] if chat in chats else gone[chat]
    yield session.system("other", to_json(_settings.scrub(facts)), time, target=component, name="component_run")


def on_build(chats: Chats, gone: Chats, told: Counter[Any], source: Source, row: Row) -> Events:
    """The latest builds of each component. Those of a chat's input and output hold its messages."""
    if not text_of(row["id"]).startswith(("ChatInput", "ChatOutput")):
        return
    for message in dig(optional_json(source, row["data"]), "messages") or ():
        chat, text, time = message.get("session_id"), text_of(message["message"]), utc(row["timestamp"])
        if chat in chats:
            continue
        if message.get("sender") != "User":
            yield gone[chat].assistant(text, time) if chat else None  # with no chat, it may be a live one's
        elif told[text]:
            told[text] -= 1
        else:
            yield lost_prompt(gone, chat, text, time)


def lost_prompt(gone: Chats, chat: Any, text: Any, time: Any) -> Optional[Event]:
    """Older releases name no chat, and then the text must be matched against the live ones."""
    prompt = gone[chat].user(text, time)
    return without_twin(prompt) if chat else prompt


def on_trigger(session: Session, row: Row) -> Events:
    facts = {name: row.get(name) for name in _TRIGGER_FACTS}
    facts["config"] = optional_json(session.source, facts["config"])
    flow = column_of(session.source, "flow", row["flow_id"], "name") or row["flow_id"]
    yield _settings.schedule(session, row["name"], flow, facts, utc(row.get("created_at")))


def on_server(session: Session, row: Row) -> Events:
    yield _settings.mcp_server(session, row["name"], session.source.loads(row["config"]), utc(row.get("created_at")))


def on_audit_event(session: Session, row: Row) -> Events:
    facts = {**row, "details": optional_json(session.source, row.get("details"))}
    text = to_json(_settings.scrub(facts))
    yield session.system("other", text, utc(row["timestamp"]), target=row.get("resource_name"), name=row["action"])


def read_database(source: Source) -> Events:
    def open_gone(chat: Any) -> Session:
        session = Session(source, chat or "")
        session.secondary, session.rank = True, 1
        return session

    expect_column(source, "message", "sender")
    database, chats, gone = source.database(), Chats(lambda chat: Session(source, chat)), Chats(open_gone)
    yield from source.each(database.rows("message"), on_message, chats)
    told: Counter[Any] = collections.Counter()  # the prompts that the log of component runs gave
    yield from source.each(database.rows("transaction"), on_component_run, chats, gone, told, source)
    yield from source.each(database.rows("vertex_build"), on_build, chats, gone, told, source)
    yield from source.each(database.rows("span"), on_span, chats, gone, source)
    yield from read_tables(source, {"trigger": on_trigger, "mcp_server": on_server, "audit_events": on_audit_event})


PARSER = Parser(
    agent="langflow",
    validated="source",
    stores=[
        Store(("data/database.db", "langflow*.db"), read_database),
        settings_store("_mcp_servers*.json", {"mcpServers": servers_setting}),
    ],
    tools={
        **COMMON_TOOLS,
        "run_python_repl": Tool("code", "python_code"),
        **dict.fromkeys(("fetch_content", "fetch_content_as_message"), Tool("web", ("urls", "query"))),
        "make_api_request": Tool("web", ("url_input", "curl_input")),
    },
    skips="chroma.sqlite3",
)
