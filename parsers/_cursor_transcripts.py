"""The copy of each conversation that Cursor writes for its agent to read: no results, ids, models or approvals."""

import re
from typing import Any, Dict, Iterator, List, Optional, Tuple

from ._chat import blocks_of, outline
from ._content import dig, text_of
from ._contract import Event, Events, Session, Source
from ._cursor import twinned, user_message

JSONL = "agent-transcripts/**/*.jsonl"
_FOLDER = re.compile(r"(.*?([^/]*))/agent-transcripts/", re.IGNORECASE)
_FILLER = re.compile(r"(?:\s{0,2}\[REDACTED\])\Z")
_MARKER = re.compile(r"(user|assistant):\s*\Z|\[(Thinking|Tool call|Tool result)\] ?(.*)|(Turn ended): (.*)", re.DOTALL)
_ARGUMENT = re.compile(r" {1,4}(\w{1,40})(?:: |=)(.*)", re.DOTALL)
_AFTER_COMMAND = (
    "description",
    "working_directory",
    "block_until_ms",
    "timeout",
    "is_background",
    "explanation",
    "required_permissions",
)


def _slug(path: str) -> str:
    return re.sub(r"[^a-z0-9]+", "-", path.lower()).strip("-")


def _session(source: Source) -> Session:
    """The folder's name cannot be turned back into a path, but a known path can be tested against it."""
    folder = _FOLDER.match(source.relative)
    project = folder and source.lookup(f"/{folder.group(1)}/.workspace-trusted").get("workspacePath")
    if folder and not project:
        fitting = {path for path in source.known_projects() if _slug(path) == folder.group(2).lower()}
        project = fitting.pop() if len(fitting) == 1 else ""
    parent = source.parts[-3] if source.parts[-2] == "subagents" and len(source.parts) > 2 else ""
    return Session(source, source.stem, project=project, parent="" if parent == "agent-transcripts" else parent)


def _as_copies(events: Events) -> Events:
    """Prompts, commands and edits are matched one by one. The rest counts only if no better store has the session."""
    for event in filter(None, events):
        event.fallback = event.twin is None
        # The same transcript may lie both in a folder of its own and beside it.
        event.key = (event.session.id, event.source.name, event.line, event.ref, event.action, event.tool_use_id)
        yield event


def _reply(session: Session, text: str, time: Any = None) -> Optional[Event]:
    """`[REDACTED]` at the end stands for reasoning that the model withheld."""
    while _FILLER.search(text[-12:]):
        text = text[: -len("[REDACTED]")].rstrip()
    return session.assistant(text, time)


def read_jsonl(source: Source) -> Events:
    return _as_copies(source.each(source.jsonl(), _HANDLERS, _session(source), by=_kind))


def _kind(record: Dict[str, Any]) -> Any:
    return record.get("role") or record["type"]


def _content(record: Dict[str, Any]) -> List[Any]:
    message = record.get("message", record)
    return blocks_of(message.get("content", message.get("text")) if isinstance(message, dict) else message)


def _on_message(session: Session, record: Dict[str, Any]) -> Events:
    source, time = session.source, record.get("timestamp")
    session.model = dig(record, "message", "model") or record.get("model") or session.model
    blocks = _content(record)
    if _kind(record) == "user":
        yield from user_message(session, text_of([block for block in blocks if not _is_result(block)]), time)
        blocks = list(filter(_is_result, blocks))
    yield from source.each(blocks, _BLOCKS, session, time, ref="content")


def _is_result(block: Any) -> bool:
    return bool(dig(block, "type") == "tool_result")


def _on_text(session: Session, time: Any, block: Dict[str, Any]) -> Events:
    yield _reply(session, text_of(block["text"]), time)


def _on_thinking(session: Session, time: Any, block: Dict[str, Any]) -> Events:
    yield session.thinking(block.get("thinking") or block.get("text"), time)


def _call(session: Session, name: Any, arguments: Any, time: Any = None, call_id: Any = None) -> Event:
    source = session.source
    call_id = call_id or f"derived-{source.line}-" + "-".join(re.findall(r"\d+", source.ref) or "0")
    return twinned(session.call(name, call_id, arguments, time))


def _on_call(session: Session, time: Any, block: Dict[str, Any]) -> Events:
    yield _call(session, block["name"], block.get("input"), time, block.get("id"))


def _on_result(session: Session, time: Any, block: Dict[str, Any]) -> Events:
    call_id, outcome = block.get("tool_use_id") or session.last_call, "error" if block.get("is_error") else ""
    yield session.result(call_id, outline(block.get("content")), time, outcome=outcome)


def _on_end(session: Session, record: Dict[str, Any]) -> Events:
    if record.get("status") != "success":
        yield _ended(session, ": ".join(text_of(record[name]) for name in ("status", "error") if record.get(name)))


def _ended(session: Session, how: str) -> Optional[Event]:
    return session.system("session", f"turn ended: {how}", twin=f"{session.id} {how.rstrip('.')}")


_BLOCKS = {"text": _on_text, "thinking": _on_thinking, "tool_use": _on_call, "tool_result": _on_result}
_HANDLERS = {"user": _on_message, "assistant": _on_message, "tool": _on_message, "turn_ended": _on_end}


def read_json(source: Source) -> Events:
    document, session = source.json(), _session(source)

    def on_call(call: Dict[str, Any]) -> Events:
        yield _call(session, call["toolName"], call.get("args"))

    def on_message(message: Dict[str, Any]) -> Events:
        if message["role"] == "user":
            yield from user_message(session, text_of(message.get("text")))
        else:
            yield _reply(session, text_of(message.get("text")))
            yield session.thinking(text_of(message.get("thinking")).replace("[REDACTED]", ""))
            yield from source.each(message.get("toolCalls") or (), on_call, ref="toolCalls")

    messages = document["messages"] if isinstance(document, dict) else document
    return _as_copies(source.each(messages, on_message, ref="messages"))


def read_text(source: Source) -> Events:
    return _as_copies(source.each(_sections(source), _on_section, _session(source)))


def _sections(source: Source) -> Iterator[Any]:
    """Each marker with its first line and the lines under it. In a person's turn only the next turn is a marker."""
    kind, head, first, in_query = "", "", 1, False
    body: List[str] = []
    for line in source.lines():
        number, marker = source.line, _MARKER.match(line)
        if marker and (kind != "user" or (marker.group(1) and not in_query)):
            source.line = first
            yield kind, head, body
            kind, head = marker.group(1) or marker.group(2) or marker.group(4), marker.group(3) or marker.group(5) or ""
            body, first = [], number
        else:
            body.append(line)
            in_query = kind == "user" and (in_query or "<user_query>" in line) and "</user_query>" not in line
    source.line = first
    yield kind, head, body


def _on_section(session: Session, section: Tuple[str, str, List[str]]) -> Events:
    kind, head, lines = section
    text = "\n".join(lines).strip("\n")
    if kind == "user":
        yield from user_message(session, text)
    elif kind == "assistant":
        yield _reply(session, text)
    elif kind == "Tool call":
        name = head.strip().partition("***")[0]  # a raw patch follows the name directly
        call = _call(session, name, _arguments(lines) if name == head.strip() else f"{head[len(name) :]}\n{text}")
        call.text = text if name == head.strip() else call.text
        yield call
    elif kind == "Turn ended":
        yield None if head.startswith("success") else _ended(session, head)
    elif kind:
        yield from _indented(session, kind, head, lines)
    elif text.strip():
        raise ValueError("text before the first turn")


def _indented(session: Session, kind: str, head: str, lines: List[str]) -> Events:
    """Nothing marks where reasoning ends and the reply starts, except that the former may be indented."""
    end = next((index for index, line in enumerate(lines) if line[:1].strip()), len(lines))
    body = "\n".join(line[2:] if line.startswith("  ") else line for line in lines[:end]).strip()
    if kind == "Thinking":
        yield session.thinking(f"{head}\n{body}".strip())
    elif body:
        yield session.result(session.last_call, body, name=head)
    yield _reply(session, "\n".join(lines[end:]).strip())


def _arguments(lines: List[str]) -> Dict[str, str]:
    """Values are written raw, so a line of a long command may look like the next argument."""
    values: Dict[str, List[str]] = {}
    name = ""
    for line in lines:
        match = _ARGUMENT.match(line)
        if match and match.group(1) not in values and (name != "command" or match.group(1) in _AFTER_COMMAND):
            name, line = match.groups()
        values.setdefault(name, []).append(line)
    return {name: "\n".join(value).strip() for name, value in values.items()}


# From the most to the least exact.
READERS = ((JSONL, read_jsonl), ("agent-transcripts/**/*.json", read_json), ("agent-transcripts/**/*.txt", read_text))
