"""The conversations in `data.sqlite3`, from Amazon Q and Kiro CLI. The tables of credentials are never opened."""

import collections
from typing import Any, Counter, Dict

from . import _kiro_results, _time
from ._content import dig, text_of
from ._contract import Events, Row, Session, Source
from ._history import typed_input
from ._settings import members
from ._transcripts import Repeats

Record = Dict[str, Any]
_TOOL_LIST = "\n[Tool uses: "
_BUILT_IN = "native___"
_ANSWERS = ("y", "n", "t")  # to the question whether a tool may run


def read_database(source: Source) -> Events:
    for table in ("conversations_v2", "conversations"):
        yield from source.each(source.database().rows(table), _on_row, source)


def _on_row(source: Source, row: Row) -> Events:
    state = source.json_in(text_of(row["value"]))
    chat = _Chat(source, state.get("conversation_id") or row["conversation_id"], project=row["key"])
    chat.model = dig(state, "model_info", "model_id") or state.get("model")
    chat.servers = _servers(state)
    history = state.get("history") or []
    chat.time = row["created_at"] or dig(history, 0, "user", "timestamp")
    summary = state.get("latest_summary")
    if summary:
        time = dig(summary, 1, "stream_end_timestamp_ms")
        yield chat.system("compaction", summary[0] if isinstance(summary, list) else summary, time, key=(chat.id, 0))
    # A tangent sets the main conversation aside, and starts from a copy of it.
    aside = [entry for entry in dig(state, "tangent_state", "main_history") or () if entry not in history]
    repeats = Repeats()
    yield from repeats.keyed(source.each(aside, _on_entry, chat, ref="tangent_state.main_history"), chat.id)
    yield from repeats.keyed(source.each(history, _on_entry, chat, ref="history"), chat.id)
    if state.get("next_message"):
        yield from repeats.keyed(_on_user(chat, None, state["next_message"]), chat.id)
    yield from _plain_copy(chat, state.get("transcript") or [])


class _Chat(Session):
    def __init__(self, source: Source, id: Any, project: Any) -> None:
        super().__init__(source, id, project=project)
        self.said: Counter[str] = collections.Counter()
        self.servers: Dict[str, str] = {}


def _servers(state: Record) -> Dict[str, str]:
    """The MCP server of each tool that was on offer when the conversation was last saved."""
    offered = ((server, tool) for server, _ in members(state, "tools") for _, tool in members(state, "tools", server))
    names = ((server, text_of(dig(tool, "ToolSpecification", "name"))) for server, tool in offered)
    return {name: server for server, name in names if name and server != _BUILT_IN}


def _on_entry(chat: _Chat, entry: Any) -> Events:
    """The first releases store a pair, the later ones an object."""
    user, assistant = entry[:2] if isinstance(entry, list) else (entry.get("user"), entry.get("assistant"))
    request = dig(entry, "request_metadata")
    chat.model = dig(request, "model_id") or chat.model
    requested = _time.borrowed(dig(request, "request_start_timestamp_ms"))
    yield from chat.source.each([user] if user else (), _on_user, chat, requested)
    time = dig(request, "stream_end_timestamp_ms")
    for kind, body in (assistant or {}).items():
        if kind not in ("Response", "ToolUse"):
            chat.source.unknown(f"assistant:{kind}")
            continue
        text = text_of(body.get("content"))
        chat.said[text.strip()] += 1
        yield chat.thinking(dig(body, "thinking", "text"), time)
        yield _kiro_results.reply(chat, text, time)
        for call in body.get("tool_uses") or ():
            event = chat.call(call["name"], call.get("id"), call.get("args", call.get("orig_args")), time)
            if event.tool_name in chat.servers:
                own_name = text_of(call.get("orig_name") or event.tool_name).rpartition("___")[2]
                event.action, event.target = "mcp", f"{chat.servers[event.tool_name]}/{own_name}"
            yield event


def _on_user(chat: _Chat, requested: Any, user: Record) -> Events:
    time = user.get("timestamp") or requested
    chat.project = chat.project or dig(user, "env_context", "env_state", "current_working_directory")
    for kind, body in user["content"].items():
        if kind not in ("Prompt", "ToolUseResults", "CancelledToolUses"):
            chat.source.unknown(f"user:{kind}")
            continue
        text = text_of(body.get("prompt"))
        # Any answer but yes refuses the waiting calls, and becomes the next prompt.
        refused = kind == "CancelledToolUses" and bool(text) and not text.startswith(_kiro_results.INTERRUPTED)
        for item in body.get("tool_use_results") or ():
            yield _kiro_results.result(
                chat, item.get("tool_use_id"), item.get("status"), item.get("content"), time, refused
            )
        chat.said[text.strip()] += 1
        yield _kiro_results.prompt(chat, text, time)
    yield chat.system("context", user.get("additional_context"), time)
    yield chat.system("context", list(map(_kiro_results.value_of, user.get("images") or ())), time, name="attachments")


def _plain_copy(chat: _Chat, lines: Any) -> Events:
    """What only `transcript` still has: turns that a compaction dropped, and the person's own commands."""
    copy = Session(chat.source, chat.id, project=chat.project, time=chat.time)
    copy.secondary = True
    # The history holds the latest turns, so of equal texts it is the earliest that are missing from it.
    surplus = collections.Counter(_plain_text(text_of(line)) for line in lines) - chat.said

    def on_line(line: str) -> Events:
        text = _plain_text(line)
        if surplus[text] <= 0 or text.lower() in _ANSWERS:
            return
        surplus[text] -= 1
        if line.startswith("> "):
            yield typed_input(copy, text, None, "execute_bash")
        else:
            yield _kiro_results.reply(copy, text, None) if _TOOL_LIST in line else copy.system("other", text)

    return Repeats().keyed(chat.source.each(lines, on_line, ref="transcript"), chat.id, "transcript")


def _plain_text(line: str) -> str:
    return (line[2:].replace("> \n", "\n") if line.startswith("> ") else line.rsplit(_TOOL_LIST, 1)[0]).strip()
