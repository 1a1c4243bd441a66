"""One step of an Antigravity conversation, from its protobuf in the database or from its line in a transcript."""

import contextlib
import json
import re
from typing import Any, Dict, List, NamedTuple, Optional, Sequence

from . import _time
from ._content import between, required_text, text_of
from ._protobuf import BYTES, Message, fields
from ._tools import path_of


class Call(NamedTuple):
    name: str
    id: str
    arguments: Any


class Step(NamedTuple):
    kind: str  # prompt, context, reply, tool, error, notice, checkpoint or noise; else the type that is not known
    time: Any
    text: str = ""
    thinking: str = ""
    calls: Sequence[Call] = ()  # those that a reply makes, or the one that a tool step runs
    state: str = ""  # done, failed, refused, or empty while it runs
    ended: Any = None
    exit_code: Optional[int] = None
    is_command: bool = False
    was_asked: bool = False
    by_person: bool = False
    is_rough: bool = False  # its text was gathered from a body whose fields are not known
    title: str = ""
    model: str = ""


_KINDS = {14: "prompt", 15: "reply", 17: "error", 101: "notice", 23: "checkpoint", 90: "noise", 98: "noise"}
_COMMAND, _GENERIC = 21, 132
_TOOLS = (_COMMAND, _GENERIC, 5, 7, 8, 9, 38, 103)
_STATES = {3: "done", 6: "failed", 7: "failed", 12: "failed"}
_TYPED_BY_PERSON, _INJECTED = 4, (3, 5)
_ENVELOPE = (1, 4, 5, 31, 133)
# Where each type of tool step keeps its output.
_OUTPUTS = (
    ((140, 2, 1),),
    ((28, 21, 1),),
    ((28, 4), (28, 5)),
    ((14, 4),),
    ((14, 9),),
    ((13, 3), (13, 5)),
    ((47, 3),),
)
_CONTROL = re.compile(rb"[\x00-\x08\x0b\x0c\x0e-\x1a\x1c-\x1f]")


def from_protobuf(step: Message, step_type: Any, status: Any) -> Step:
    number, time = step.integer(1) or step_type, step.timestamp(5, 1)
    kind = _KINDS.get(number, "")
    if kind == "prompt":
        items = "".join(item.text(1) for item in step.messages(19, 3))
        kind = "context" if step.integer(5, 3) in _INJECTED else kind
        return Step(kind, time, step.text(19, 2) or items or step.text(19, 1))
    if kind == "reply":
        calls = [_call(call) for call in step.messages(20, 7)]
        return Step(kind, time, step.text(20, 1) or step.text(20, 8), step.text(20, 3) or step.text(20, 16), calls)
    if step.has(5, 4) or number in _TOOLS:
        return _tool_step(step, number, _STATES.get(step.integer(4) or status, ""))
    if kind == "checkpoint":
        return Step(kind, time, step.text(30, 5), title=step.text(30, 4))
    return Step(kind or f"step:{number}", time, step.text(114, 1) or _error_text(step))


def _call(call: Message) -> Call:
    return Call(call.text(2), call.text(1), call.text(3))


def _error_text(step: Message) -> str:
    errors = (step.message(31), step.message(24, 3))
    return next((error.text(number) for error in errors for number in (9, 1, 3, 2) if error.text(number)), "")


def _tool_step(step: Message, number: Any, state: str) -> Step:
    typed = step.message(140, 2, 6, 2) if number == _GENERIC else step
    calls = [_call(step.message(5, 4))] if step.has(5, 4) else []
    if not calls and typed.has(28):
        line = typed.text(28, 23) or typed.text(28, 25) or typed.text(28, 1)
        calls = [Call("run_command", "", {"CommandLine": line, "Cwd": typed.text(28, 2)})]
    output = _output(step) or _output(typed)
    error = _error_text(step)
    is_rough = not (output or error or typed.has(28) or number == _GENERIC)
    grants = [(grant, 2) for grant in step.messages(133, 2)] + [(grant, 3) for grant in step.messages(133, 1)]
    if typed.integer(28, 14) or typed.integer(47, 7):
        state = "refused"
    elif _KINDS.get(number) == "error":
        state = "failed"
    if state == "failed" and any(not grant.integer(allow) for grant, allow in grants):
        state = "refused"
    return Step(
        "tool",
        step.timestamp(5, 1),
        _all_text(step) if is_rough else text_of([output, error]),
        calls=calls,
        state=state,
        ended=step.timestamp(5, 8),
        exit_code=typed.integer(28, 6),
        is_command=typed.has(28),
        was_asked=bool(typed.integer(28, 14) or typed.integer(47, 7)),
        by_person=step.integer(5, 3) == _TYPED_BY_PERSON,
        is_rough=is_rough,
    )


def _output(step: Message) -> str:
    for paths in _OUTPUTS:
        text = text_of([step.text(*path) for path in paths])
        if text:
            return text
    return text_of([entry.text(1) for entry in step.messages(15, 3)]) or path_of(step.text(15, 1))


def _all_text(step: Message) -> str:
    bodies = (blob for number in step.numbers() if number not in _ENVELOPE for blob in step.blobs(number))
    return text_of(list(dict.fromkeys(text for body in bodies for text in _strings(body, 0))))


def _strings(data: bytes, depth: int) -> List[str]:
    """Text can pass for a message, so whatever reads as text is taken as text."""
    with contextlib.suppress(UnicodeDecodeError):
        if depth and not _CONTROL.search(data):
            return [data.decode("utf-8")]
    try:
        values = [value for _, wire, value in fields(data) if wire == BYTES and depth < 8]
    except ValueError:
        return []
    return [text for value in values if isinstance(value, bytes) for text in _strings(value, depth + 1)]


_LINE_KINDS = {
    "USER_INPUT": "prompt",
    "PLANNER_RESPONSE": "reply",
    "ERROR_MESSAGE": "error",
    "SYSTEM_MESSAGE": "notice",
    "CHECKPOINT": "checkpoint",
    "KNOWLEDGE_ARTIFACTS": "context",
    **dict.fromkeys(("EPHEMERAL_MESSAGE", "CONVERSATION_HISTORY", "KNOWLEDGE_GENERATION"), "noise"),
}
_LINE_STATES = {"DONE": "done", "ERROR": "failed", "CANCELED": "failed", "INTERRUPTED": "failed"}
_MODEL = re.compile(r"`Model Selection` from .{1,100}? to (.{1,100}?)\.(?:\s|\Z)")
_TITLE = re.compile(r"^# USER Objective:\n(.{1,200})", re.MULTILINE)
_COMPLETED = re.compile(r"(?:Created At: \S+\s+)?Completed At: (\S+)")
_FIRST_CHECKPOINT = "{{ CHECKPOINT 0 }}"  # written after the first turn, to give the conversation a title


def from_line(line: Dict[str, Any], is_abridged: bool) -> Step:
    name, time, text = required_text(line["type"]), line.get("created_at"), text_of(line.get("content"))
    by_person = line.get("source") == "USER_EXPLICIT"
    kind = _LINE_KINDS.get(name) or ("notice" if line.get("source") == "SYSTEM" else "tool")
    if kind == "prompt":
        model = _MODEL.search(between(text, "USER_SETTINGS_CHANGE") or "")
        request = between(text, "USER_REQUEST")
        kind = kind if by_person or not line.get("source") else "context"
        return Step(kind, time, (text if request is None else request).strip(), model=model.group(1) if model else "")
    if kind == "reply":
        calls = [
            Call(text_of(call.get("name")), "", _arguments(call, is_abridged)) for call in line.get("tool_calls") or ()
        ]
        return Step(kind, time, text, text_of(line.get("thinking")), calls)
    if kind == "checkpoint":
        title = _TITLE.search(text)
        return Step(
            kind, time, "" if text.startswith(_FIRST_CHECKPOINT) else text, title=title.group(1) if title else ""
        )
    completed = _COMPLETED.match(text)
    return Step(
        kind,
        time,
        text_of([text, line.get("error") if text_of(line.get("error")) not in text else ""]),
        state="failed" if kind == "error" else _LINE_STATES.get(text_of(line.get("status")), ""),
        ended=completed and _time.parse(completed.group(1)),
        is_command=name == "RUN_COMMAND",
        by_person=by_person,
    )


def _arguments(call: Dict[str, Any], is_abridged: bool) -> Any:
    arguments = call.get("args")
    if not is_abridged or not isinstance(arguments, dict):
        return arguments
    if not any(text_of(value).startswith(('"', "[", "{")) for value in arguments.values()):
        return arguments  # some releases write plain values here too, and the command `false` is no boolean
    return {name: _decoded(value) for name, value in arguments.items()}


def _decoded(value: Any) -> Any:
    """The abridged transcript holds each value as JSON, which it may then have cut short."""
    if not isinstance(value, str):
        return value
    with contextlib.suppress(ValueError, RecursionError):
        decoded = json.loads(value)
        return value if isinstance(decoded, float) else decoded
    if value.startswith('"'):
        with contextlib.suppress(ValueError):
            return json.loads(value + '"', strict=False)
    return value
