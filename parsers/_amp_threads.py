"""The file of one Amp thread."""

import itertools
from typing import Any, Dict, List, Optional

from . import _time
from ._chat import blocks_of
from ._content import describe_base64, dig, required_text, text_of
from ._contract import IGNORE, Event, Events, Session, Source
from ._settings import list_of
from ._tools import path_of
from ._transcripts import peek_json

Record = Dict[str, Any]
SHELLS = ("Bash", "shell_command", "run_terminal_command")
_OUTCOMES = {"done": "ok", "error": "error", "cancelled": "error", "rejected-by-user": "denied"}


class Thread(Session):
    def __init__(self, source: Source, document: Record) -> None:
        super().__init__(source, document.get("id") or source.stem, title=document.get("title"))
        start = dig(document, "env", "initial")
        self.time = document.get("created")
        self.project = path_of(dig(start, "trees", 0, "uri"))
        self.branch = text_of(dig(start, "trees", 0, "repository", "ref")).replace("refs/heads/", "", 1)
        self.model = next(
            (tag[6:] for tag in map(text_of, list_of(dig(start, "tags"))) if tag.startswith("model:")), ""
        )
        client = text_of(dig(start, "platform", "client"))
        self.started = "headless" if "Execute Mode" in client else "interactive" if client else ""
        self.is_subagent = bool(document.get("mainThreadID"))
        self.parent = document.get("mainThreadID") or document.get("originThreadID")
        self.origin = first_origin(source, document) or self.id  # a fork repeats its origin's messages
        self.tool_times = {
            text_of(dig(trace, "context", "messageId")): trace.get("endTime")
            for trace in list_of(dig(document, "meta", "traces"))
            if dig(trace, "name") == "tools"
        }
        self.caller = ""  # the id of the latest assistant message


def first_origin(source: Source, document: Any) -> str:
    """The thread that a fork, or a fork of a fork, goes back to."""
    origins = [""]
    while text_of(dig(document, "originThreadID")) not in origins:
        origins.append(text_of(document["originThreadID"]))
        document = peek_json(source.near(origins[-1] + ".json"))
    return origins[-1]


def read_thread(source: Source) -> Events:
    document = source.json()
    thread = Thread(source, document)
    yield from source.each(document["messages"], on_message, thread, ref="messages")
    for queued in list_of(document.get("queuedMessages")):
        yield unsent(thread, "queued_prompt", dig(queued, "queuedMessage", "content"))
    yield unsent(thread, "unsent_draft", document.get("draft"))


def unsent(thread: Thread, why: str, content: Any) -> Optional[Event]:
    return thread.system("other", blocks_of(content or []), name=why, actor="person")


def on_message(thread: Thread, message: Record) -> Events:
    role, blocks = required_text(message["role"]), blocks_of(message["content"])
    time = dig(message, "meta", "sentAt") or dig(message, "usage", "timestamp")
    if role == "assistant":
        thread.model, thread.caller = dig(message, "usage", "model") or thread.model, text_of(message.get("messageId"))
    for index, event in enumerate(thread.source.each(blocks, BLOCKS, thread, role, time)):
        if event and role == "info" and "messageId" in message:
            event.key = (thread.origin, text_of(message["messageId"]), index)
        elif event and (time or event.tool_use_id):
            event.key = (thread.origin, text_of(time), text_of(message.get("messageId")), event.tool_use_id, index)
        yield event
    for attached in list_of(dig(message, "fileMentions", "files")):
        yield thread.system("context", dig(attached, "content"), time, target=path_of(dig(attached, "uri")))


def on_text(thread: Thread, role: str, time: Any, block: Record) -> Events:
    if role == "assistant":
        yield thread.assistant(block, time)
    elif role == "user" and not thread.is_subagent and not block.get("hidden"):
        yield thread.user(block, time)
    else:
        yield thread.system("context", block, time, actor="agent" if role == "user" and thread.is_subagent else "")


def on_thinking(thread: Thread, _role: str, time: Any, block: Record) -> Events:
    yield thread.thinking(block.get("thinking"), time)


def on_call(thread: Thread, _role: str, time: Any, block: Record) -> Events:
    yield thread.call(block["name"], block.get("id"), block.get("input") or block.get("inputIncomplete") or {}, time)


def on_result(thread: Thread, _role: str, time: Any, block: Record) -> Events:
    call_id = text_of(block.get("toolUseID") or block.get("tool_use_id"))
    run = block.get("run") or {"result": block.get("content"), "status": "error" if block.get("is_error") else ""}
    time = thread.tool_times.get(thread.caller) or _time.borrowed(time)
    yield from subagent_turns(thread, call_id, list_of(run.get("progress")), _time.borrowed(time))
    event = result(thread, call_id, run, time)
    if isinstance(dig(block, "userInput", "accepted"), bool):
        event.approval = "person"
    yield event


def subagent_turns(thread: Thread, call_id: str, turns: List[Any], time: Any) -> Events:
    """A subagent's calls, which make a session named after the call that started it."""
    if not any(dig(turn, "tool_uses") for turn in turns):
        return
    child = Session(thread.source, call_id, parent=thread.id, project=thread.project, time=time or thread.time)

    def on_use(use: Record) -> Events:
        use_id = use.get("id") or f"{call_id}-{next(numbers)}"  # the same in a fork's copy
        yield child.call(use["tool_name"], use_id, use.get("input"))
        if use.get("status") in _OUTCOMES:
            yield result(child, use_id, use, None)

    numbers = itertools.count(1)
    for turn in turns:
        yield from thread.source.each(list_of(dig(turn, "tool_uses")), on_use, ref="progress.tool_uses")


def result(thread: Session, call_id: Any, run: Record, time: Any, actor: str = "agent") -> Event:
    value, outcome = run.get("result"), _OUTCOMES.get(text_of(run.get("status")), "")
    error = dig(run, "error", "message") or run.get("error") or run.get("reason")
    if outcome == "ok" and dig(value, "success") is False:
        outcome = "error"
    elif outcome == "ok" and thread.tool_of(call_id) in SHELLS:
        outcome = ""  # done, whatever the exit code
    text = text_of([readable(value), error]) or text_of(dig(run, "progress", "output"))
    return thread.result(call_id, text, time, actor=actor, outcome=outcome, exit_code=dig(value, "exitCode"))


def readable(value: Any) -> Any:
    """A result's main text as it is, and then the rest of it."""
    main = next((key for key in ("output", "content", "diff") if isinstance(dig(value, key), str)), None)
    if main is None or value.get("isImage"):
        return {**value, main: describe_base64(value[main], "image")} if main else value
    return [value[main], {key: item for key, item in value.items() if key not in (main, "exitCode")}]


def on_typed_command(thread: Thread, _role: str, time: Any, block: Record) -> Events:
    yield thread.call("Bash", "", block["args"], time, actor="person")
    yield result(thread, thread.last_call, block.get("toolRun") or {}, _time.borrowed(time), "person")


def on_summary(thread: Thread, _role: str, time: Any, block: Record) -> Events:
    yield thread.system("compaction", dig(block, "summary", "summary") or block["summary"], time)


BLOCKS = {
    **dict.fromkeys(("text", "image"), on_text),
    "thinking": on_thinking,
    "redacted_thinking": IGNORE,
    **dict.fromkeys(("tool_use", "server_tool_use"), on_call),
    "tool_result": on_result,
    "manual_bash_invocation": on_typed_command,
    "summary": on_summary,
}
