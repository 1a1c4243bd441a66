"""Deep Agents Code: the messages of each thread and subagent in its LangGraph checkpoints, and the approval mode of
each step. A message has no time of its own, so it takes that of the checkpoint that completed its step.
"""

import re
from typing import Any, Dict, List, Optional, Tuple

from ._chat import blocks_of
from ._content import dig, required_text, text_of
from ._contract import Event, Events, Parser, Session, Source, Store, Tool
from ._edits import framed_read, numbered_read
from ._history import typed_input
from ._msgpack import Extension, unpack
from ._settings import (
    grants,
    hook,
    hooks,
    mcp_target,
    provider_endpoints,
    servers_setting,
    setting_rows,
    settings_store,
)
from ._speakers import sift
from ._time import borrowed
from ._transcripts import peek_json

Record = Dict[str, Any]

_MODES = {"yolo": "off", "auto": "partial", "manual": "on"}
_ROLES = {"user": "human", "assistant": "ai"}
_ENDED = re.compile(r"\[Command (?:succeeded|failed) with exit code (-?\d{1,10})\]\s*\Z")
_REFUSALS = {
    "User rejected the tool call": "person",
    r"Auto denied \[|Shell command rejected|\S+ blocked by hook: |This MCP action requires approval": "rule",
}
_MCP_SETTINGS = ".deepagents/.mcp.json"
_TYPED_COMMAND = re.compile(
    r"<user_shell_command>\n<command>\n(.*?)\n</command>\n<result>\nExit code: (\S+)\nOutput:\n"
    r"(.*)\n</result>\n</user_shell_command>",
    re.DOTALL,
)
_CALL_BLOCKS = ("function_call", "tool_use", "tool_call")  # `tool_calls` repeats these
_UUID_EPOCH_MS = 12_219_292_800_000


def read_database(source: Source) -> Events:
    database = source.database()
    threads: Dict[Tuple[Any, Any], Session] = {}
    completed_by: Dict[Any, Any] = {}
    last: Dict[Tuple[Any, Any], Any] = {}

    def thread_of(row: Any) -> Session:
        thread, space = name = row["thread_id"], row["checkpoint_ns"]
        if name not in threads:
            threads[name] = Session(source, f"{thread}/{space}" if space else thread, twins=True)
            threads[name].parent = thread if space else ""
        return threads[name]

    def on_checkpoint(row: Any) -> Events:
        session = thread_of(row)
        completed_by.setdefault(row["parent_checkpoint_id"], required_text(row["checkpoint_id"]))
        last[row["thread_id"], row["checkpoint_ns"]] = row["checkpoint_id"]
        facts = source.loads(row["metadata"])
        session.project = facts.get("cwd") or session.project
        session.branch = facts.get("git_branch") or session.branch
        mode = facts.get("approval_mode")
        yield session.permission(mode, _MODES.get(mode, ""), time_in(row["checkpoint_id"]))

    def on_write(row: Any) -> Events:
        before = row["checkpoint_id"]
        time = time_in(completed_by[before]) if before in completed_by else borrowed(time_in(before))
        return messages(thread_of(row), decoded(source, row["type"], row["value"]), time)

    def on_last(row: Any) -> Events:
        """Earlier releases also keep the whole list in each checkpoint, which outlives a lost write."""
        listed = decoded(source, row["type"], row["checkpoint"])["channel_values"].get("messages")
        return repeated(thread_of(row), listed, time_in(row["checkpoint_id"]))

    if database.has("writes") and not database.has("checkpoints"):
        source.problem("there is no table checkpoints, so the messages have no project and no exact time")
    columns = ("thread_id", "checkpoint_ns", "checkpoint_id", "parent_checkpoint_id", "metadata")
    yield from source.each(database.rows("checkpoints", order_by=["checkpoint_id"], columns=columns), on_checkpoint)
    writes = database.rows("writes", where={"channel": "messages"}, order_by=["checkpoint_id"])
    yield from source.each(writes, on_write)
    rows = (
        database.first("checkpoints", thread_id=thread, checkpoint_ns=space, checkpoint_id=checkpoint)
        for (thread, space), checkpoint in last.items()
    )
    yield from source.each(filter(None, rows), on_last)


def time_in(checkpoint_id: Any) -> Optional[int]:
    """A checkpoint's id is a UUID of version 6, which starts with its time."""
    found = re.match(r"([0-9a-f]{8})-([0-9a-f]{4})-6([0-9a-f]{3})-", text_of(checkpoint_id))
    return int("".join(found.groups()), 16) // 10_000 - _UUID_EPOCH_MS if found else None


def decoded(source: Source, encoding: str, value: Any) -> Any:
    return unpack(value) if encoding == "msgpack" else None if encoding == "null" else source.loads(value)


def messages(session: Session, value: Any, time: Any) -> Events:
    """A write holds a message, a list of them, or a replacement for the whole list."""
    if isinstance(value, Extension):
        value = unpack(value.data)
        if isinstance(dig(value, 0), str):  # an object: its module, class and fields
            value = value[2]
        else:
            yield from repeated(session, value, time)
            return
    if isinstance(value, list):
        yield from session.source.each(value, lambda item: messages(session, item, time))
    elif value is not None and ("value" in value or "__overwrite__" in value):
        yield from repeated(session, value.get("value") or value.get("__overwrite__"), time)
    elif value is not None:
        role = value.get("role") or value["type"]
        handler = HANDLERS.get(_ROLES.get(role, role))
        if handler:
            yield from handler(session, value, time)
        elif role != "remove":
            session.source.unknown(f"message:{role}")


def repeated(session: Session, listed: Any, time: Any) -> Events:
    rank, session.rank = session.rank, session.source.rank + 1
    try:
        yield from messages(session, listed, borrowed(time))
    finally:
        session.rank = rank


def on_human(session: Session, message: Record, time: Any) -> Events:
    key, made_by = message.get("id"), dig(message, "additional_kwargs", "lc_source")
    text = text_of((yield from sift(session, message["content"], time, key)))
    typed = _TYPED_COMMAND.fullmatch(text)
    if typed:  # it is stored with the next prompt, some time after it ran
        command, code, output = typed.groups()
        time = borrowed(time)
        yield session.call("execute", None, {"command": command}, time, key=key, actor="person")
        yield session.result(session.last_call, output, time, key=key, actor="person", exit_code=code)
    elif session.parent or made_by or text.startswith("[SYSTEM]"):
        action = "compaction" if made_by == "summarization" else "context"
        actor = "agent" if session.parent else ""
        yield session.system(action, text, time, key=key, twin=text, name=made_by, actor=actor)
    else:
        yield session.user(text, time, key=key)


def on_reply(session: Session, message: Record, time: Any) -> Events:
    key = message.get("id")
    session.model = dig(message, "response_metadata", "model_name") or session.model
    yield session.thinking(dig(message, "additional_kwargs", "reasoning_content"), time, key=key)
    for block in blocks_of(message["content"]):
        if block["type"] in ("reasoning", "thinking", "redacted_thinking"):
            thought = block.get("summary") or block.get("reasoning") or block.get("thinking")
            yield session.thinking(thought, time, key=key)
        elif block["type"] == "text":
            yield session.assistant(block["text"], time, key=key)
        elif block["type"] not in _CALL_BLOCKS:
            session.source.unknown(f"block:{block['type']}")
            yield session.system("other", block, time, key=key, name=block["type"])
    calls: List[Record] = [*(message.get("tool_calls") or ()), *(message.get("invalid_tool_calls") or ())]
    for call in calls:
        event = session.call(call["name"], call["id"], call["args"], time, key=key and (key, call["id"]))
        if event.action == "other":
            event.target = mcp_target([peek_json(session.source.near(f"/{_MCP_SETTINGS}"))], event.tool_name)
            event.action = "mcp" if event.target else "other"
        yield event


def on_result(session: Session, message: Record, time: Any) -> List[Event]:
    """The status says only that the tool answered: a failed command and a failed edit are a "success" too."""
    call_id, text, name = message["tool_call_id"], text_of(message["content"]), message.get("name")
    code, status = dig(message, "artifact", "exit_code"), message.get("status")
    ended = _ENDED.search(text[-100:]) if code is None and name == "execute" else None
    code = ended.group(1) if ended else code
    approval = next((who for words, who in _REFUSALS.items() if status == "error" and re.match(words, text)), "")
    if approval:
        outcome = "denied"
    elif status == "error" or (code is None and text.startswith("Error")):
        outcome = "error"
    else:
        outcome = "ok" if status == "success" and name not in ("execute", "shell") else ""
    key = message.get("id")
    return [session.result(call_id, text, time, key=key, name=name, outcome=outcome, exit_code=code, approval=approval)]


HANDLERS: Dict[str, Any] = {
    "human": on_human,
    "ai": on_reply,
    "AIMessageChunk": on_reply,
    "tool": on_result,
    "system": lambda session, message, time: [
        session.system("context", message["content"], time, key=message.get("id"))
    ],
}


def read_history(source: Source) -> Events:
    session = Session(source)
    return source.each(
        source.lines(), lambda line: [typed_input(session, source.loads(line), None, "execute")] if line else ()
    )


def read_config(source: Source) -> Events:
    session, settings = Session(source), source.config()
    yield from provider_endpoints(session, settings, "models", "providers")
    yield from setting_rows(session, settings, {"shell.allow_list": grants("partial")})


def _hooks(session: Session, name: str, value: Any) -> Events:
    if isinstance(value, dict):
        return hooks(session, value, name)
    return (hook(session, ",".join(item.get("events") or ["*"]), item) for item in value)


_FRAMED = framed_read(r"@@ lines 1-\d+ of \d+ @@\n(.*)", hides_end=True)  # a part would name the next offset
_NUMBERED = numbered_read(r" *(\d+)\t", most=100)  # in earlier releases

PARSER = Parser(
    agent="deepagents-code",
    validated="capture",
    checked_version="0.2.2",
    stores=[
        Store((".deepagents/.state/sessions.db", ".deepagents/sessions.db"), read_database),
        Store((".deepagents/.state/history.jsonl", ".deepagents/history.jsonl"), read_history, rank=2, secondary=True),
        Store(".deepagents/config.toml", read_config),
        settings_store(".deepagents/hooks.json", {"hooks": _hooks}),
        settings_store(_MCP_SETTINGS, {"mcpServers": servers_setting}),
    ],
    tools={
        **dict.fromkeys(("execute", "shell"), Tool("shell", "command")),
        **dict.fromkeys(("write_file", "edit_file"), Tool("write", "file_path")),
        **dict.fromkeys(("glob", "grep"), Tool("search", "pattern")),
        **dict.fromkeys(("fetch_url", "http_request", "web_search"), Tool("web", ("url", "query"))),
        "read_file": Tool("read", "file_path", returns=lambda *read: _FRAMED(*read) or _NUMBERED(*read)),
        "delete": Tool("delete", ("file_path", "path")),
        "ls": Tool("search", "path"),
        "task": Tool("subagent", "description"),
        "js_eval": Tool("code", "code"),
    },
)
