"""The document of one Zed thread, in each of its versions."""

import re
from typing import Any, Dict, Optional, Tuple

from ._content import describe_base64, dig, required_text, text_of, to_json
from ._contract import IGNORE, Event, Events, Session, Source
from ._zed_tools import SHELLS, TOOLS, Servers

Record = Dict[str, Any]
VERSIONS = (None, "0.1.0", "0.2.0", "0.3.0")
_REFUSALS = {
    "person": ("Permission to run tool denied by user",),
    "rule": ("Blocked by ", "Command blocked by security rule"),
}
_FAILED = re.compile(r'Command (?:".*?" )?failed with exit code (-?\d{1,10})', re.DOTALL)
_UNFINISHED = re.compile(
    r'Command (?:".*?" timed out|failed or was interrupted|terminated)|The user stopped', re.DOTALL
)
_NO_SUCH_TOOL = re.compile(r"No tool named |The tool '[^']*' doesn't exist")
_SUCCEEDED = ("```", "Command executed successfully", "Command output too long")


class Thread(Session):
    def __init__(self, source: Source, id: Any, servers: Servers, **facts: Any) -> None:
        super().__init__(source, id, **facts)
        self.servers = servers
        self.answers: Dict[str, Record] = {}  # the results in the message being read


def on_message(session: Thread, message: Any) -> Events:
    if isinstance(message, dict) and "role" in message:
        yield from _on_old_message(session, message)
    else:
        yield from session.source.each([_variant(message)], _MESSAGES, session, by=_tag)


def _variant(value: Any) -> Tuple[Any, Any]:
    """The name and content of a Rust enum's value."""
    return next(iter(value.items())) if isinstance(value, dict) and value else (text_of(value), None)


def _tag(variant: Tuple[Any, Any]) -> Any:
    return variant[0]


def _prompt(session: Session, text: Any) -> Optional[Event]:
    return session.system("context", text, actor="agent") if session.parent else session.user(text)


def _on_user(session: Session, variant: Any) -> Events:
    content = variant[1]["content"]
    parts = list(map(_variant, content if isinstance(content, list) else [{"Text": required_text(content)}]))
    yield _prompt(session, "".join(_typed(kind, body) for kind, body in parts))
    for kind, body in parts:
        if kind == "Mention":
            yield session.system("context", body.get("content"), target=_mentioned(body))


def _mentioned(mention: Record) -> str:
    uri = mention.get("uri")
    place = _variant(uri)[1]
    return text_of(dig(place, "abs_path") or dig(place, "url") or uri)


def _typed(kind: str, body: Any) -> str:
    if kind == "Image":
        return describe_base64(text_of(dig(body, "source")), "image/png")
    return f"[@{_mentioned(body)}]" if kind == "Mention" else text_of(kind if body is None and kind != "Text" else body)


def _on_agent(session: Thread, variant: Any) -> Events:
    source, message = session.source, variant[1]
    results = message.get("tool_results") or {}
    if isinstance(results, dict):
        results = [{"tool_use_id": call_id, **result} for call_id, result in results.items()]
    _expect(session, results)
    content = message.get("content") if results else message["content"]
    yield from source.each([_variant(part) for part in content or ()], _PARTS, session, by=_tag)
    yield from source.each(results, _on_result, session)


def _expect(session: Thread, results: Any) -> None:
    session.answers = {text_of(dig(result, "tool_use_id")): result for result in results}


def _on_call(session: Thread, call: Record) -> Events:
    arguments, answer = call.get("input"), session.answers.get(text_of(call.get("id")))
    if isinstance(arguments, dict) and arguments.keys() == {"type", "value"}:
        arguments = arguments["value"]
    name = required_text(call.get("name") or dig(answer, "tool_name"))
    event = session.call(name, call.get("id"), arguments or call.get("raw_input") or arguments)
    if event.action == "other" and name not in TOOLS and not _NO_SUCH_TOOL.match(_result_text(answer)):
        event.action, event.target = "mcp", session.servers.target(name)
    yield event


def _result_text(result: Any) -> str:
    content = dig(result, "content")
    return text_of([_result_part(part) for part in (content if isinstance(content, list) else [content])])


def _on_result(session: Session, result: Record) -> Events:
    call_id, text = result.get("tool_use_id"), _result_text(result)
    name, failed = session.tool_of(call_id) or result.get("tool_name"), result.get("is_error")
    approval = next((who for who, words in _REFUSALS.items() if failed and text.startswith(words)), "")
    outcome, exit_code = "denied" if approval else "error" if failed else "" if failed is None else "ok", None
    if name in SHELLS and not approval:
        match = _FAILED.match(text)
        exit_code = match and match.group(1)
        if match or _UNFINISHED.match(text):
            outcome = "error"
        elif not failed and not text.startswith(_SUCCEEDED):
            outcome = ""
    text = text or text_of(result.get("output"))
    yield session.result(call_id, text, name=name, outcome=outcome, exit_code=exit_code, approval=approval)


def _result_part(part: Any) -> str:
    kind, body = _variant(part)
    return _typed(kind, body) if kind in ("Text", "Image") else text_of(part)


def _on_old_message(session: Thread, message: Record) -> Events:
    source, role = session.source, required_text(message["role"]).lower()
    segments = message.get("segments") or [{"type": "text", "text": message.get("text")}]
    results = message.get("tool_results") or ()
    _expect(session, results)
    if role == "assistant":
        for segment in segments:
            yield (session.thinking if segment.get("type") == "thinking" else session.assistant)(segment.get("text"))
    else:
        # In the first versions, results arrive in a user message whose text is Zed's own.
        typed = role == "user" and not results and not message.get("is_hidden")
        text = [segment.get("text") for segment in segments]
        yield _prompt(session, text) if typed else session.system("context", text)
    yield session.system("context", message.get("context"))
    yield from source.each(message.get("tool_uses") or (), _on_call, session, ref="tool_uses")
    yield from source.each(results, _on_result, session, ref="tool_results")


def _on_compaction(session: Session, variant: Any) -> Events:
    summary = dig(variant[1], "Summary") or (variant[1] if isinstance(variant[1], str) else "")
    yield session.system("compaction", summary or "The thread was compacted by the model's provider.")


def grants(session: Session, thread: Record, time: Any) -> Optional[Event]:
    """What the person let this thread do outside its sandbox."""
    granted = {name: value for name, value in (thread.get("sandbox_grants") or {}).items() if value}
    return session.permission(", ".join(granted), "partial", time, text=to_json({"sandbox_grants": granted}))


_MESSAGES = {
    "User": _on_user,
    "Agent": _on_agent,
    "Compaction": _on_compaction,
    "Resume": lambda session, _: [session.system("session", "The thread was resumed.")],
}
_PARTS = {
    "Text": lambda session, part: [session.assistant(part[1])],
    "Thinking": lambda session, part: [session.thinking(part[1]["text"] if isinstance(part[1], dict) else part[1])],
    "RedactedThinking": IGNORE,
    "ToolUse": lambda session, part: _on_call(session, part[1]),
}
