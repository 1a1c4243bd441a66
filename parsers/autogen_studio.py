"""AutoGen Studio keeps each run's messages and tool calls in SQLite, in local time. A run's own record fills in for
messages that are gone, and alone has its reasoning and the code that an executor ran.

There is no project, exit code or approval. Tools are the team author's own, so their actions are told from their names.
"""

from typing import Any, Dict, Set

from . import _settings
from ._content import describe_base64, dig, maybe_json, required_text, text_of
from ._contract import IGNORE, Events, Parser, Row, Session, Source, Store, Tool
from ._platform import COMMON_TOOLS, Chats, column_of, expect_column, mappings_in, optional_json, read_tables
from ._time import borrowed

Message = Dict[str, Any]
_NEVER_SAVED = ("ThoughtEvent", "CodeGenerationEvent", "CodeExecutionEvent", "MemoryQueryEvent")  # as messages
_SHELL_LANGUAGES = ("sh", "bash", "shell", "pwsh", "powershell", "ps1")


class Reader:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.chats = Chats(self._open)
        self.people: Dict[Any, Set[str]] = {}  # per session, the agents that stand for the person
        self.runs_with_messages: Set[Any] = set()

    def _open(self, number: Any) -> Session:
        source = self.source
        # Each release starts a database of its own, and numbers from 1 again.
        session = Session(source, f"{source.stem}-{number}", title=column_of(source, "session", number, "name"))
        team = maybe_json(column_of(source, "team", column_of(source, "session", number, "team_id"), "component"))
        proxies = (part for part in mappings_in(team) if text_of(part.get("provider")).endswith("UserProxyAgent"))
        self.people[session.id] = {"user", *(text_of(dig(proxy, "config", "name")) for proxy in proxies)}
        return session

    def on_row(self, row: Row) -> Events:
        self.runs_with_messages.add(row.get("run_id"))
        return self.on_message(self.chats[row["session_id"]], row["created_at"], self.source.loads(row["config"]))

    def on_run(self, row: Row) -> Events:
        session, ended = self.chats[row["session_id"]], borrowed(row.get("updated_at"))
        messages = dig(optional_json(self.source, row.get("team_result")), "task_result", "messages") or []
        if row["id"] in self.runs_with_messages:
            messages = [message for message in messages if dig(message, "type") in _NEVER_SAVED]
        else:
            session.secondary = True
            if dig(messages, 0, "source") != "user":
                task = dig(optional_json(self.source, row.get("task")), "content")
                yield session.user(_content(task), row["created_at"], actor="person")
        yield from self.source.each(messages, self.on_message, session, ended, ref="team_result")
        session.secondary = False
        yield session.system("other", row.get("error_message"), ended, name="error")

    def on_message(self, session: Session, time: Any, message: Message) -> Events:
        author, time = required_text(message["source"]), message.get("created_at") or time
        kind = text_of(message.get("type")) or _untyped_kind(message.get("content"))
        kind = "TextMessage" if kind.startswith("StructuredMessage") else kind
        if author == "llm_call_event":  # repeats the whole conversation
            session.model = dig(maybe_json(message["content"]), "response", "model") or session.model
        elif author in self.people[session.id] and MESSAGES.get(kind) is on_speech:
            yield session.user(_content(message["content"]), time, actor="person")
        else:
            yield from (MESSAGES.get(kind) or self.source.unknown(kind) or IGNORE)(session, message, time)


def _untyped_kind(content: Any) -> str:
    if dig(content, 0, "call_id") is not None:
        return "ToolCallExecutionEvent"
    return "TextMessage" if dig(content, 0, "arguments") is None else "ToolCallRequestEvent"


def _content(content: Any) -> str:
    if isinstance(content, list):
        return text_of([_content(part) for part in content])
    if isinstance(dig(content, "data"), str):
        return describe_base64(content["data"], "image")
    return _content(content["content"]) if dig(content, "content") else text_of(content)


def on_speech(session: Session, message: Message, time: Any) -> Events:
    yield session.assistant(_content(message["content"]), time)


def on_thought(session: Session, message: Message, time: Any) -> Events:
    yield session.thinking(message["content"], time)


def on_notice(session: Session, message: Message, time: Any) -> Events:
    yield session.system("other", message["content"], time, name=message["type"], target=message.get("target"))


def on_calls(session: Session, message: Message, time: Any) -> Events:
    for call in message["content"]:
        yield session.call(call["name"], call.get("id"), call.get("arguments"), time)


def on_results(session: Session, message: Message, time: Any) -> Events:
    """Code that fails is not flagged, so a result without the flag is no proof of success."""
    for result in message["content"]:
        call_id, outcome = result.get("call_id"), "error" if result.get("is_error") else ""
        yield session.result(call_id, result.get("content"), time, name=result.get("name"), outcome=outcome)


def on_code(session: Session, message: Message, time: Any) -> Events:
    """All the blocks of one reply are run together, and have one result."""
    blocks = message.get("code_blocks") or ()
    yield session.assistant(message["content"], time)
    if blocks:
        action = "shell" if all(block.get("language") in _SHELL_LANGUAGES for block in blocks) else "code"
        code = text_of([block["code"] for block in blocks])
        yield session.call("CodeExecutor", "", {"code_blocks": blocks}, time, action=action, target=code)


def on_code_result(session: Session, message: Message, time: Any) -> Events:
    result = message["result"]
    yield session.result(session.last_call, result.get("output"), time, exit_code=result.get("exit_code"))


MESSAGES: Dict[str, Any] = {
    **dict.fromkeys(("TextMessage", "MultiModalMessage"), on_speech),
    "CodeGenerationEvent": on_code,
    "CodeExecutionEvent": on_code_result,
    **dict.fromkeys(("SelectSpeakerEvent", "SelectorEvent"), IGNORE),
    "ThoughtEvent": on_thought,
    "ToolCallRequestEvent": on_calls,
    "ToolCallExecutionEvent": on_results,
    **dict.fromkeys(("StopMessage", "HandoffMessage", "MemoryQueryEvent"), on_notice),
    **dict.fromkeys(("ToolCallSummaryMessage", "UserInputRequestedEvent", "ModelClientStreamingChunkEvent"), IGNORE),
}


def on_team(session: Session, row: Row) -> Events:
    for part in mappings_in(session.source.loads(row["component"])):
        config: Any = part.get("config")
        if dig(config, "server_params"):
            yield _settings.mcp_server(session, part.get("label"), config["server_params"])
        yield _settings.model_endpoint(session, "base_url", dig(config, "base_url") or dig(config, "azure_endpoint"))


def read_database(source: Source) -> Events:
    expect_column(source, "message", "config")
    reader = Reader(source)
    yield from source.each(source.database().rows("message"), reader.on_row)
    yield from source.each(source.database().rows("run"), reader.on_run)
    yield from read_tables(source, {"team": on_team})


PARSER = Parser(
    agent="autogen-studio",
    validated="source",
    stores=[Store(".autogenstudio/*.db", read_database)],
    tools={**COMMON_TOOLS, "CodeExecutor": Tool("code", "code"), "fetch_webpage": Tool("web", "url")},
)
