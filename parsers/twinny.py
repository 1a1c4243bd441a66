"""Twinny keeps its chats in a row of the editor's own database. No message has a time and no chat a project; version 4
records when a chat was last saved, and the steps of agent mode.

The same row holds the providers' API keys, which are never copied. Version 3 was checked against its source, and
version 4 is read from second-hand notes alone.
"""

import html
import re
from typing import Any, Dict, Iterable, Iterator, Tuple

from . import _settings
from ._chat import openai_message, outline
from ._content import dig, maybe_json, text_of
from ._contract import Events, Parser, Session, Source, Store, Tool
from ._vscdb import EDITORS, extension_stores, is_current

_THINKING = re.compile(r"\s*<(think(?:ing)?)>(.*?)(?:</\1>|\Z)", re.DOTALL)
_BREAK = re.compile(r"<br ?/?>|</p>|</pre>")
_MARKUP = re.compile(r"</?(?:p|span|pre|code|img)(?: [^<>]*)?>")
_OUTCOMES = {"done": "ok", "failed": "error", "skipped": "denied"}
_STATE_PREFIX = "twinny-global-context-"
_GRANTS = {
    f"{_STATE_PREFIX}{name}": _settings.grants("partial")
    for name in ("autoRunCommands", "alwaysRunCommands", "alwaysRunMcpTools")
}

_LOG_LINE = re.compile(r"(\d{4}-\d\d-\d\d \d\d:\d\d:\d\d\.\d+) \[\w+\] Chat command( skipped)?: (.*)")


# The chats, in the editor's database.


def read_state(source: Source, state: Dict[str, Any]) -> Events:
    if is_current(source):
        yield from _settings.setting_rows(Session(source), state, _GRANTS)
        yield _settings.model_endpoint(
            Session(source), "chat provider", _address(state.get("twinny.active-chat-provider"))
        )
    chats = dict(state.get("twinny.conversations") or {})
    active = state.get("twinny.active-conversation") or {}
    if active.get("messages"):  # the open chat, which may be ahead of the list's copy
        listed = dig(chats, text_of(active.get("id")), "messages") or ()
        chats.update({text_of(active.get("id")) or "active": active} if len(active["messages"]) > len(listed) else {})
    yield from source.each(chats.items(), _on_chat, source, ref="conversations")


def _address(provider: Any) -> str:
    protocol, host, port = (text_of(dig(provider, name)) for name in ("apiProtocol", "apiHostname", "apiPort"))
    return host and f"{protocol or 'http'}://{host}{port and ':' + port}{text_of(dig(provider, 'apiPath'))}"


def _on_chat(source: Source, pair: Any) -> Events:
    chat_id, chat = pair
    session = Session(source, chat_id, title=chat.get("title"), time=chat.get("updatedAt"), started="interactive")
    return source.each(_keyed(chat_id, chat.get("messages") or ()), _on_message, session, ref="messages")


def _keyed(chat_id: str, messages: Iterable[Any]) -> Iterator[Tuple[Any, Any]]:
    """A key names the prompt of its turn, so that a backup keeps a turn that has since been replaced."""
    asked = ""
    for number, message in enumerate(messages):
        asked = text_of(message.get("content")) if dig(message, "role") == "user" else asked
        yield (chat_id, number, asked), message


def _on_message(session: Session, keyed: Any) -> Events:
    key, message = keyed
    role, text = message["role"], text_of(message.get("content"))
    session.model = dig(message, "meta", "model") or session.model
    if role == "user":
        typed = _unmarked(text)
        yield session.user(typed, key=key, twin=typed if is_current(session.source) else repr(key))
        if text_of(message.get("prompt")).strip() != typed:
            yield session.system("context", message.get("prompt"), key=key, name="prompt as sent")
    elif role == "assistant":
        thought = _THINKING.match(text)
        yield session.thinking(thought and thought.group(2).strip(), key=key)
        yield from session.source.each(
            enumerate(message.get("toolSteps") or ()), _on_step, session, key, ref="toolSteps"
        )
        yield session.assistant(text[thought.end() :].strip() if thought else text, key=key)
    elif role != "system":
        session.source.unknown(f"role:{role}")


def _unmarked(text: str) -> str:
    """The input box gives HTML. Only its own tags are removed, since a plain prompt may hold others."""
    return html.unescape(_MARKUP.sub("", _BREAK.sub("\n", text))).strip()


def _on_step(session: Session, message_key: Any, numbered: Any) -> Events:
    number, step = numbered
    key, command = (message_key, number), text_of(step.get("command"))
    if step.get("said"):
        yield session.user(step["summary"], key=key, twin=repr(key))
        return
    call = session.call(step.get("name"), step.get("id"), step.get("args") or command or step.get("summary"), key=key)
    if command:
        call.action, call.target = "shell", command
        call.twin = command if is_current(session.source) else None
    yield call
    outcome = _OUTCOMES.get(step.get("status", ""), "")
    if outcome or step.get("output"):
        outcome = "" if outcome == "ok" and call.action == "shell" else outcome  # `done` says only that it ended
        yield session.result(call.tool_use_id, step.get("output"), key=key, outcome=outcome)


# Beside the chats: a record of each reply's changes, a log, and a gateway's recordings.


def read_changes(source: Source) -> Events:
    record = source.json()
    files = [item for item in record["files"] if item.get("path")]
    summary = [{name: item.get(name) for name in ("path", "status", "undone")} for item in files]
    text = f"reply {record.get('id')} changed files\n{outline(summary)}"
    session = Session(source, project=record.get("root"))
    yield session.system(
        "other", text, record.get("createdAt"), target=[item["path"] for item in files], name="changes"
    )


def read_log(source: Source) -> Events:
    session = Session(source)

    def on_line(line: str) -> Events:
        match = _LOG_LINE.match(line)
        if match:
            time, skipped, command = match.groups()
            outcome = "denied" if skipped else ""
            yield session.call(
                "command", "", {"command": command}, time, action="shell", target=command, twin=command, outcome=outcome
            )

    return source.each(source.lines(), on_line)


def read_recordings(source: Source) -> Events:
    records = source.jsonl() if source.name.endswith(".jsonl") else source.database().rows("recordings")
    return source.each(records, _on_recording, source)


def _on_recording(source: Source, record: Dict[str, Any]) -> Events:
    """Each request repeats its conversation, so only what follows the last reply is new. Completions are not chat."""
    messages = dig(maybe_json(record["request"]), "messages")
    if not messages:
        return
    session = Session(source, record.get("id"), model=record.get("model"), started="remote")
    time = record.get("ts") or record.get("at")
    start = max((index + 1 for index, message in enumerate(messages) if message["role"] == "assistant"), default=0)
    for message in messages[start:]:
        if message["role"] != "system":
            yield from openai_message(session, message, time)
    response = maybe_json(record.get("response"))
    reply = dig(response, "choices", 0, "message")
    if reply:
        yield from openai_message(session, {"role": "assistant", **reply}, time)
    else:
        yield session.assistant(text_of(dig(response, "content") or dig(response, "text") or response), time)


PARSER = Parser(
    agent="twinny",
    validated="source",
    checked_version="3.23.31",
    reads_agents=EDITORS,
    stores=[
        *extension_stores("rjmacarthy.twinny", read_state),
        Store("rjmacarthy.twinny/agent-changes/*.json", read_changes),
        Store("rjmacarthy.twinny/Twinny*.log*", read_log, rank=2, secondary=True),
        Store(
            (".twinny/server/recordings/*.sqlite", ".twinny/server/recordings/jsonl/*.jsonl"),
            read_recordings,
            rank=2,
            secondary=True,
        ),
        _settings.settings_store(
            ("User/settings.json", ".vscode/settings.json"), {"twinny.chatToolsMcpServers": _settings.servers_setting}
        ),
    ],
    # The notes do not list the names, so these are the usual ones. A step with a command is `shell` under any name.
    tools={
        "run_command": Tool("shell", "command"),
        "read_file": Tool("read", "path"),
        **dict.fromkeys(("edit_file", "create_file", "write_file"), Tool("write", "path")),
        "delete_file": Tool("delete", "path"),
        **dict.fromkeys(
            ("grep", "find_files", "search_code", "list_dir"), Tool("search", ("pattern", "query", "path"))
        ),
    },
    skips=("server/usage/*", "server/audit/*"),
)
