"""The protobuf turns in a store of Cursor's CLI. Field numbers are those of `agent.v1` in Cursor's own SDK."""

from typing import Any, Callable, Dict, Iterator, NamedTuple, Optional, Tuple

from ._contract import Events, Session
from ._cursor_speech import prompt, twinned
from ._protobuf import BYTES, Message, fields

Fetch = Callable[[bytes], Message]
_CALL_ID, _STARTED, _COMPLETED = 57, 59, 60
_NOT_TOOLS = (54, _CALL_ID, _STARTED, _COMPLETED)
_SUCCESS = 1


class _Kind(NamedTuple):
    name: str
    arguments: Dict[int, str]
    refusals: Tuple[int, ...] = ()  # the cases of its result that mean denied


_KINDS = {
    1: _Kind("Shell", {1: "command", 2: "working_directory"}, (4, 7)),
    3: _Kind("Delete", {1: "path"}, (6,)),
    4: _Kind("Glob", {1: "target_directory", 2: "glob_pattern"}),
    5: _Kind("Grep", {1: "pattern", 2: "path", 3: "glob"}),
    8: _Kind("Read", {1: "path"}),
    12: _Kind("Edit", {1: "path", 6: "contents"}, (6,)),
    13: _Kind("LS", {1: "path"}),
    15: _Kind("CallMcpTool", {1: "name", 4: "server", 5: "toolName"}, (3, 4)),
    16: _Kind("SemanticSearch", {1: "query"}),
    18: _Kind("WebSearch", {1: "search_term"}),
    19: _Kind("Task", {1: "description", 2: "prompt"}),
    24: _Kind("Fetch", {1: "url"}),
    37: _Kind("WebFetch", {1: "url"}),
}


def times_of(turn: Message, fetch: Fetch) -> Iterator[Tuple[str, str, Optional[int]]]:
    """The times that newer releases keep here alone, each with the kind and the mark of its message."""
    user = fetch(turn.blob(1, 1))
    yield "text", user.text(1), user.integer(25)
    for step in map(fetch, turn.blobs(1, 2)):
        yield "text", step.text(1, 1), step.integer(1, 2)
        yield "text", step.text(3, 1), step.integer(3, 3)
        yield "call", step.text(2, _CALL_ID), step.integer(2, _STARTED)
        yield "result", step.text(2, _CALL_ID), step.integer(2, _COMPLETED)


def typed_command(session: Session, turn: Message, fetch: Fetch) -> Events:
    """A turn in which the person ran a command."""
    command, output = fetch(turn.blob(2, 1)).text(1), fetch(turn.blob(2, 2))
    if command:
        yield twinned(session.call("Shell", "", {"command": command}, actor="person"))
    if command and turn.blob(2, 2):
        text = output.text(1) + output.text(2)
        yield session.result(session.last_call, text, actor="person", exit_code=output.integer(3))


def conversation(session: Session, turn: Message, fetch: Fetch) -> Events:
    user = fetch(turn.blob(1, 1))
    if user.integer(5):
        yield session.system("context", user.text(1), user.integer(25))
    else:
        yield prompt(session, user.text(1), user.integer(25))
    yield from session.current_source.each(turn.blobs(1, 2), lambda step_id: _step(session, fetch(step_id)))


def _step(session: Session, step: Message) -> Events:
    yield session.thinking(step.text(3, 1), step.integer(3, 3))
    yield session.assistant(step.text(1, 1), step.integer(1, 2))
    call = step.message(2)
    for number in (number for number in call.numbers() if number not in _NOT_TOOLS):
        kind, tool = _KINDS.get(number, _Kind(f"tool {number}", {})), call.message(number)
        arguments: Dict[str, Any] = {name: tool.text(1, at) for at, name in kind.arguments.items() if tool.has(1, at)}
        if number == 15 or not kind.arguments:
            arguments["arguments"] = [text for blob in tool.blobs(1, 2) or tool.blobs(1) for text in _strings(blob)]
        yield twinned(session.call(kind.name, call.text(_CALL_ID), arguments, call.integer(_STARTED)))
        if tool.has(2):
            yield from _result(session, kind, tool, call.integer(_COMPLETED))


def _result(session: Session, kind: _Kind, tool: Message, time: Optional[int]) -> Events:
    case = min(tool.message(2).numbers(), default=0)
    outcome = "denied" if case in kind.refusals else ""
    if kind.name == "Shell" and case in (1, 2):
        body = tool.message(2, case)
        exit_code = body.integer(3) or (0 if case == _SUCCESS and not tool.integer(2, 102) else None)  # 102: background
        text, outcome = body.text(5) + body.text(6), "" if case == _SUCCESS else "error"
        yield session.result(session.last_call, text, time, outcome=outcome, exit_code=exit_code)
    else:
        yield session.result(session.last_call, "\n".join(_strings(tool.blob(2))), time, outcome=outcome)


def _strings(data: bytes, depth: int = 12) -> Iterator[str]:
    """The texts in a message whose schema is not known."""
    text = data.decode("utf-8", "replace")
    is_text = "\ufffd" not in text and "".join(text.split()).isprintable()
    try:
        inner = [value for _, wire, value in fields(data) if wire == BYTES and isinstance(value, bytes)]
    except ValueError:
        inner = []
    if inner and depth and not (is_text and text[0].isprintable()):
        for value in inner:
            yield from _strings(value, depth - 1)
    elif text and "\ufffd" not in text and (is_text or len(text) > 16):
        yield text
