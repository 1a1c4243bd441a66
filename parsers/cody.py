"""Sourcegraph Cody keeps its chats in a row of the editor's own database, or for JetBrains in a file. No message has
a time, so each takes that of its chat's start, and no chat records its project.

The row is rewritten whole: a deleted chat survives only in the database's backup. The sign-in token is in another row,
which is never read.
"""

import re
from typing import Any, Dict

from ._chat import outline
from ._content import dig, text_of
from ._contract import Events, Parser, Session, Source, Store, Tool
from ._settings import endpoint_setting, servers_setting, settings_store
from ._tools import path_of
from ._vscdb import EDITORS, extension_stores

_HISTORY = "cody-local-chatHistory-v2"
_EXIT_CODE = re.compile(r"^Exited with code (-?\d{1,10})$", re.MULTILINE)
# The shell tool writes its exit status at the end of its text. That counts, whatever the `status` field says.
_SHELL_ENDINGS = {"<sterr>done</sterr>": "ok", "<sterr>error</sterr>": "error"}
_OUTCOMES = {"done": "ok", "error": "error"}


def _read_history(source: Source, history: Any) -> Events:
    def on_account(pair: Any) -> Events:
        account, chats = pair
        return source.each((chats["chat"] or {}).items(), _on_chat, source, account, ref="chat")

    return source.each((history or {}).items(), on_account, ref=_HISTORY)


def _on_chat(source: Source, account: str, pair: Any) -> Events:
    chat_id, chat = pair
    session = Session(source, chat_id, title=chat.get("chatTitle"), started="interactive")
    session.time = chat.get("lastInteractionTimestamp") or chat_id

    def on_interaction(numbered: Any) -> Events:
        number, interaction = numbered
        human = interaction.get("humanMessage") or {}
        key = (account, chat_id, number, text_of(_text(human)))  # keeps a replaced turn that a backup has
        yield from _human(session, human, key)
        yield from _assistant(session, interaction.get("assistantMessage") or {}, key)

    return source.each(enumerate(chat["interactions"]), on_interaction, ref="interactions")


def _text(message: Dict[str, Any]) -> Any:
    return message.get("text") or [part["text"] for part in message.get("content") or () if part["type"] == "text"]


def _human(session: Session, message: Dict[str, Any], key: Any) -> Events:
    """A message that carries the results of tools is not a prompt."""
    results = [part["tool_result"] for part in message.get("content") or () if part["type"] == "tool_result"]
    items = message.get("contextFiles") or ()
    states = {item.get("toolId"): item for item in items if item.get("type") == "tool-state"}
    for index, result in enumerate(results):
        state = states.get(result["id"], {})
        text = "\n".join(dict.fromkeys(filter(None, (text_of(result.get("content")), text_of(state.get("content"))))))
        outcome, exit_code = _OUTCOMES.get(state.get("status", ""), ""), None
        if session.tool_of(result["id"]) == "run_terminal_command":
            outcome = next((found for ending, found in _SHELL_ENDINGS.items() if text.endswith(ending)), "")
            stated = None if outcome == "ok" else _EXIT_CODE.search(text)
            exit_code = stated and stated.group(1)
        yield session.result(result["id"], text, key=(key, index), outcome=outcome, exit_code=exit_code)
    if results:
        yield session.system("context", _text(message), key=key)
    else:
        yield session.user(_text(message), key=key, twin=repr(key))
    attached = (
        outline(item.get("content")) if item.get("type") == "tool-state" else path_of(item.get("uri"))
        for item in items
        if not (results and item.get("toolId"))
    )
    yield session.system("context", list(dict.fromkeys(attached)), key=(key, "attached"), name="attachments")
    yield from _processes(session, message, (key, "human"))


def _assistant(session: Session, message: Dict[str, Any], key: Any) -> Events:
    session.model = message.get("model") or session.model
    yield session.assistant(_text(message) or [part.get("text") for part in message.get("subMessages") or ()], key=key)
    calls = [part["tool_call"] for part in message.get("content") or () if part["type"] == "tool_call"]
    for index, call in enumerate(calls):
        yield session.call(call["name"], call.get("id"), call.get("arguments"), key=(key, index))
    yield session.system("other", dig(message, "error", "message"), key=(key, "error"), name="error")
    yield from _processes(session, message, (key, "assistant"))


def _processes(session: Session, message: Dict[str, Any], key: Any) -> Events:
    """The only trace of a question put to the person, and of the tools that gather context."""
    for index, process in enumerate(message.get("processes") or ()):
        if process.get("type") in ("confirmation", "tool"):
            text = outline({name: process.get(name) for name in ("title", "content", "state")})
            yield session.system("other", text, key=(key, index), name=process["type"])


def _read_old_history(source: Source) -> Events:
    """The XML of early JetBrains plugins. It is searched, not parsed, so that no entity in it is ever expanded."""

    def on_chat(numbered: Any) -> Events:
        number, chat = numbered
        session = Session(source, _setting(chat, "internalId") or f"{source.path}#{number}", started="interactive")
        session.time = _setting(chat, "updatedAt")
        return source.each(re.split(r"<message\b", chat)[1:], on_message, session, ref="messages")

    def on_message(session: Session, message: str) -> Events:
        speak = {"human": session.user, "assistant": session.assistant}[_setting(message, "speaker").lower()]
        yield speak(_setting(message, "text"))

    text = source.text()
    return source.each(enumerate(re.split(r"<chat\b", text)[1:] or [text]), on_chat, ref="chats")


def _setting(xml: str, name: str) -> str:
    import html

    match = re.search(f'(?:<{name} value|name="{name}" value| {name})="([^"]*)"', xml)
    return html.unescape(match.group(1)) if match else ""


PARSER = Parser(
    agent="cody",
    validated="source",
    reads_agents=EDITORS,
    stores=[
        *extension_stores("sourcegraph.cody-ai", lambda source, state: _read_history(source, state.get(_HISTORY))),
        Store(f"*-globalState/{_HISTORY}", lambda source: _read_history(source, source.json())),
        Store(".idea/cody_history.xml", _read_old_history),
        settings_store(
            ("User/settings.json", ".vscode/settings.json", "cody_settings.json"),
            {"cody.mcpServers": servers_setting, "cody.override.serverEndpoint": endpoint_setting},
        ),
    ],
    tools={
        "run_terminal_command": Tool("shell", "command"),
        "get_file": Tool("read", "name"),
        "get_diagnostic": Tool("read", "name"),
        "code_search": Tool("search", "query"),
        "text_editor": Tool("write", "path"),
    },
)
