"""gptme: each conversation with its branches, and the log of events that repeats it. Calls lie inside the text of a
reply, in one of three formats. Times are local; where the log of events has the same message, it gives the offset.
"""

import json
import re
from typing import Any, Dict, Iterator, List, NamedTuple, Optional, Tuple

from ._content import dig, text_of
from ._contract import Events, Parser, Session, Source, Store, Tool
from ._edits import Edit, attaching, numbered_read
from ._history import read_inputs, read_line_history, typed_input
from ._settings import endpoint_setting, hook, members, model_endpoint, servers_setting, setting_rows
from ._time import parse, utc

Record = Dict[str, Any]

_THOUGHT = re.compile(r"\s*<(think|thinking)>(.*?)</\1>", re.DOTALL)
_NATIVE_CALL = re.compile(r"^@([^\r\n(]+)\(([\w:.-]+)\):\s*(?=\{)", re.MULTILINE)
_XML_CALL = re.compile(r"<tool-use>\s*<(\w+)(?: \w+=[\"'](.*?)[\"'])?>\n?(.*?)</\1>\s*</tool-use>", re.DOTALL)
_FENCE = re.compile(r"^(`{3,})([^`\n]*)$", re.MULTILINE)
_PATCH = re.compile(r"<<<<<<< ORIGINAL\n(.*?)\n=======\n(.*?)\n?>>>>>>> UPDATED", re.DOTALL)
_PLACEHOLDER = re.compile(r"^\s*(?:#|//|\") ?\.\.\.", re.MULTILINE)
_RETURN_CODE = re.compile(r"\nReturn code: (-?\d{1,10})\s*\Z")
_REFUSALS = (
    (re.compile(r"Declined by user|Execution declined by user|\w+ aborted: user "), "person"),
    (re.compile(r"Command denied"), "rule"),
)
# How the result of each tool opens when the tool has run.
_DONE = {
    "shell": ("Ran command", "Ran allowlisted command"),
    "ipython": ("Executed code block",),
    "read": ("````",),
    "save": ("Saved to ",),
    "append": ("Appended to ",),
    "patch": ("Patch successfully applied",),
    "morph": ("Edit successfully applied",),
}
# The tools that a fenced block calls, and the argument that its body is.
_BODIES = {
    **dict.fromkeys(("shell", "tmux", "gh"), "command"),
    **dict.fromkeys(("save", "append", "read", "mcp", "todo", "memory", "complete", "watch", "choice"), "content"),
    **dict.fromkeys(("patch", "patch_many", "morph", "hashline_edit"), "patch"),
    "ipython": "code",
}
_QUARTER_HOUR_MS = 900_000


class Call(NamedTuple):
    start: int
    end: int
    name: str
    id: Optional[str]
    arguments: Any


def native_calls(text: str) -> Iterator[Call]:
    end = 0
    for match in _NATIVE_CALL.finditer(text):
        if match.start() >= end:
            try:
                arguments, end = json.JSONDecoder().raw_decode(text, match.end())
            except ValueError:
                continue  # gptme does not run it either, and the reply keeps its text
            yield Call(match.start(), end, match.group(1), match.group(2), arguments)


def _written_call(start: int, end: int, name: str, path: str, body: str) -> Call:
    arguments = {_BODIES.get(name, "content"): body, **({"path": path} if path else {})}
    return Call(start, end, name, None, arguments)


def xml_calls(text: str) -> Iterator[Call]:
    for match in _XML_CALL.finditer(text):
        yield _written_call(match.start(), match.end(), *match.groups(""))


def fenced_calls(text: str) -> Iterator[Call]:
    """Blocks nest: a fence with a language opens one, and a bare fence closes the last."""
    opened: List[Any] = []
    for fence in _FENCE.finditer(text):
        if fence.group(2).strip() or not opened:
            if not opened or len(fence.group(1)) >= len(opened[0].group(1)):
                opened.append(fence)
        elif len(fence.group(1)) >= len(opened[-1].group(1)):
            first = opened.pop()
            name, _, path = first.group(2).strip().partition(" ")
            name = "ipython" if name == "py" else name
            if not opened and name in _BODIES:
                yield _written_call(first.start(), fence.end(), name, path, text[first.end() + 1 : fence.start() - 1])


class Conversation(Session):
    def __init__(self, source: Source) -> None:
        up = "../" if source.parts[-2] in ("branches", "views") else ""
        chat = source.lookup(up + "config.toml").get("chat") or {}
        super().__init__(source, source.parts[-3 if up else -2], project=chat.get("workspace"), title=chat.get("name"))
        self.started = "headless" if chat.get("interactive") is False else ""
        self.format, self.asks_nothing = chat.get("tool_format"), chat.get("no_confirm") is True
        self.waiting: List[Tuple[str, str]] = []  # the tool and id of each call that has no result yet
        self.offsets = _offsets(source.near(up + "events.jsonl"))

    def calls_in(self, text: str) -> List[Call]:
        native = list(native_calls(text))
        if native or self.format == "tool":
            return native
        return list(xml_calls(text) if self.format == "xml" else fenced_calls(text))


def _offsets(events: Optional[Source]) -> Dict[str, int]:
    """The offset from UTC, in milliseconds, for each local hour in which a message was logged."""
    found: Dict[str, int] = {}
    for event in events.peek().jsonl() if events else ():
        stamp = text_of(dig(event, "payload", "message", "timestamp"))
        wall, logged = parse(utc(stamp)), parse(event.get("ts"))
        if wall and logged and _is_local(stamp):
            apart = wall.milliseconds - logged.milliseconds
            offset = round(apart / _QUARTER_HOUR_MS) * _QUARTER_HOUR_MS
            if abs(apart - offset) < 5000 and abs(offset) <= 56 * _QUARTER_HOUR_MS:  # else it was logged late
                found.setdefault(stamp[:13], offset)
    return found


def _is_local(stamp: str) -> bool:
    return not re.search(r"[Z+-]", stamp[10:])


def on_message(session: Conversation, message: Record) -> Events:
    time = stamp = message["timestamp"]
    offset = session.offsets.get(stamp[:13]) if _is_local(stamp) else None
    wall = parse(utc(stamp))
    if wall and offset is not None:
        time = wall.milliseconds - offset
    handler = ROLES.get(message["role"])
    if handler:
        yield from handler(session, message, text_of(message["content"]), time, stamp)
    else:
        session.source.unknown(f"role:{message['role']}")


def on_user(session: Conversation, message: Record, text: str, time: Any, key: Any) -> Events:
    session.waiting = []
    if session.asks_nothing:
        yield session.permission("no_confirm", "off", time, key=key)
    if text.startswith("<system>"):
        yield session.system("context", text, time, key=key, actor="program")
        return
    event = typed_input(session, text, time) if text.startswith("/") else session.user(text, time, key=key)
    yield attaching(event, *message["files"]) if message.get("files") else event


def on_reply(session: Conversation, message: Record, text: str, time: Any, key: Any) -> Events:
    session.model, session.waiting = dig(message, "metadata", "model") or session.model, []
    thought = _THOUGHT.match(text)
    if thought:
        yield session.thinking(thought.group(2).strip(), time, key=key)
        text = text[thought.end() :]
    calls = session.calls_in(text)
    edges = [0, *(edge for call in calls for edge in call[:2]), len(text)]
    yield session.assistant([text[start:end].strip() for start, end in zip(edges[::2], edges[1::2])], time, key=key)
    for index, call in enumerate(calls):
        yield session.call(call.name, call.id, call.arguments, time, key=(key, index))
        session.waiting.append((call.name, session.last_call))


def on_system(session: Conversation, message: Record, text: str, time: Any, key: Any) -> Events:
    approval = next((who for words, who in _REFUSALS if words.match(text)), "")
    call_id = message.get("call_id") or _answered(session, dig(message, "metadata", "tool"), text, bool(approval))
    if call_id:
        session.waiting = [call for call in session.waiting if call[1] != call_id]
        tool = session.tool_of(call_id)
        ended = _RETURN_CODE.search(text[-40:]) if tool == "shell" else None
        # Neither a command nor code says that it succeeded, only that it ran.
        is_done = tool not in ("shell", "ipython") and text.startswith(_DONE.get(tool, ()))
        outcome = "denied" if approval else "ok" if is_done else "error" if text.startswith("Error") else ""
        code = ended and ended.group(1)
        yield session.result(call_id, text, time, key=key, outcome=outcome, exit_code=code, approval=approval)
    elif text.startswith("You are gptme"):  # the vendor's prompt, whose examples of calls never ran
        version = re.match(r"You are gptme v(\d[\d.]*\d)", text)
        session.ran_version(version and version.group(1))
    else:
        event = session.system("context", text, time, key=key)
        yield attaching(event, *message["files"]) if message.get("files") else event


def _answered(session: Conversation, tool: Any, text: str, is_refusal: bool) -> str:
    """The call that a system message without an id is the result of. Hints and warnings come in the same role."""
    for index, (name, call_id) in enumerate(session.waiting):
        if name == tool or is_refusal or text.startswith((*_DONE.get(name, ()), "Error")):
            del session.waiting[: index + 1]
            return call_id
    return ""


ROLES = {"user": on_user, "assistant": on_reply, "system": on_system}


def read_conversation(source: Source) -> Events:
    return source.each(source.jsonl(), on_message, Conversation(source))


def read_events(source: Source) -> Events:
    def on_list(session: Conversation, event: Record) -> Events:
        listed = event.get("messages") or dig(event, "payload", "messages") or ()
        return source.each(listed, on_message, session, ref="messages")

    handlers = {
        "message_append": lambda session, event: on_message(session, event["payload"]["message"]),
        "message_edit": on_list,
        "checkpoint": on_list,
        "undo": lambda session, event: [session.system("session", "messages undone", event["ts"], target="rewind")],
    }
    return source.each(source.jsonl(), handlers, Conversation(source))


def _addresses(session: Session, name: str, value: Any) -> Events:
    for variable, address in members(value):
        if variable.endswith(("_BASE_URL", "_API_BASE", "_PROXY_URL")):
            yield from endpoint_setting(session, f"{name}.{variable}", address)


def _providers(session: Session, name: str, value: Any) -> Events:
    return (model_endpoint(session, f"{name}.{item.get('name')}.base_url", item.get("base_url")) for item in value)


_SETTINGS: Dict[str, Any] = {
    "env": _addresses,
    "providers": _providers,
    "mcp.servers": servers_setting,
    "context_cmd": lambda session, name, value: [hook(session, name, value)],
}


def read_settings(source: Source) -> Events:
    return setting_rows(Session(source), source.config(), _SETTINGS)


def _patched(arguments: Record) -> List[Edit]:
    """A line of dots stands for text that is not given, so such a patch cannot be replayed."""
    steps = [] if _PLACEHOLDER.search(arguments["patch"]) else _PATCH.findall(arguments["patch"])
    return [Edit("", "modify", replacements=[(old, new, False) for old, new in steps])]


def _saved(arguments: Record) -> List[Edit]:
    content = arguments["content"]
    return [Edit(operation="write", after=content if content.endswith("\n") else content + "\n")]


PARSER = Parser(
    agent="gptme",
    validated="capture",
    checked_version="0.35.1",
    stores=[
        Store("logs/*/conversation.jsonl", read_conversation),
        Store(("logs/*/lossless.jsonl", "logs/*/branches/*.jsonl"), read_conversation, rank=1),
        Store("logs/*/events.jsonl", read_events, rank=2),
        Store("logs/*/views/*.jsonl", read_conversation, rank=3),
        Store("gptme/history.pt", read_inputs, rank=4, secondary=True),
        Store("gptme/history", lambda source: read_line_history(source, Session(source)), rank=5, secondary=True),
        Store(("gptme/config.toml", "gptme/config.local.toml", "gptme.toml", "gptme.local.toml"), read_settings),
    ],
    tools={
        **dict.fromkeys(("shell", "tmux"), Tool("shell", "command")),
        **dict.fromkeys(
            ("append", "morph", "hashline_edit", "patch_many"),
            Tool("write", ("path", "paths"), edits=lambda _call: [Edit(operation="modify")]),
        ),
        "save": Tool("write", "path", edits=_saved),
        "patch": Tool("write", "path", edits=_patched),
        "read": Tool("read", ("path", "content"), returns=numbered_read(r" *(\d+)\t", r"````[^\n]*\n(.*)\n````")),
        "ipython": Tool("code", "code"),
        "gh": Tool("web", ("url", "path", "command")),
        "browser": Tool("web", ("url", "query")),
        "subagent": Tool("subagent", "prompt"),
    },
    mcp_names=r"([^.]+)\.(.+)",
    skips=("model_selection_trace.json", "logs/*/files/*"),
)
