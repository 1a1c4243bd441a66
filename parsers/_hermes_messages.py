"""One Hermes message, in the Chat Completions shape, as events."""

import re
from typing import Any, Dict, Optional, Tuple

from ._chat import openai_message
from ._content import dig, maybe_json, text_of, to_json
from ._contract import Event, Events, Session
from ._time import borrowed

Message = Dict[str, Any]

LOGGED_LENGTH = 80  # the log keeps this much of a prompt, so this much is what all stores share
_STARTED = {
    **dict.fromkeys(("tui", "desktop", "acp"), "interactive"),
    **dict.fromkeys(("api_server", "webhook", "batch", "kanban", "tool"), "headless"),
    **dict.fromkeys(("", "cli", "local", "subagent", "unknown"), ""),  # `cli` is a one-shot run too
    "cron": "scheduled",
}
_LIST_CONTENT = "\0json:"
_SUMMARY = re.compile(r"\[CONTEXT (?:COMPACTION|SUMMARY\]).*?(?:--- END OF CONTEXT SUMMARY[^\n]*\s*|\Z)", re.DOTALL)
_BEFORE_SUMMARY = re.compile(r"\[PRIOR CONTEXT[^\n]*\n(.*?)\s*\[END OF PRIOR CONTEXT[^\n]*\s*(.*)", re.DOTALL)
_NOTE = re.compile(r"\[(?:System note:|Note: |IMPORTANT: You are running as a scheduled).*?\](?:\n\n|\s*\Z)", re.DOTALL)
_INJECTED = re.compile(
    r"\[(?:System: |SYSTEM: |ASYNC DELEGATION|Your active task list was preserved"
    r"|IMPORTANT: (?:Background process|MCP servers|The user (?:has invoked|launched)|The following skill|Watch))"
    r"|You've reached the maximum number of tool-calling iterations"
)
_SKILL_INSTRUCTION = "The user has provided the following instruction alongside the skill invocation:"
_STEER = re.compile(r"\[OUT-OF-BAND USER MESSAGE[^\n]*\n(.*?)\n\[/OUT-OF-BAND USER MESSAGE\]\s*", re.DOTALL)
_PENDING = ("pending_approval", "approval_required")


def started_by(platform: Any) -> str:
    return _STARTED.get(text_of(platform), "remote")


def split_summary(message: Message) -> Tuple[str, str]:
    """The summary in a message, and its own text: compaction may merge its summary into a message that it keeps."""
    content = message.get("content")
    if isinstance(content, bytes):
        content = content.decode("utf-8", "replace")
    if isinstance(content, str) and content.startswith(_LIST_CONTENT):
        content = maybe_json(content[len(_LIST_CONTENT) :])
    text = text_of(content)
    if message.get("role") == "tool":
        return "", text
    merged, summary = _BEFORE_SUMMARY.match(text), _SUMMARY.match(text)
    if merged:
        return merged.group(2), merged.group(1)
    return (summary.group().strip(), text[summary.end() :]) if summary else ("", text)


def on_message(session: Session, message: Message, time: Any, key: Any, is_subagent: bool = False) -> Events:
    role = message["role"]
    summary, text = split_summary(message)
    yield session.system("compaction", summary, time, key=key and (key, "summary"), target="summary" * bool(summary))
    if role == "user" and (is_subagent or message.get("observed")):  # `observed`: group chat not addressed to it
        yield session.system("context", text, time, key=key, actor="agent" if is_subagent else "person")
    elif role == "user":
        yield from on_prompt(session, text, time, key)
    elif role == "tool":
        yield from on_result(session, message, text, time, key)
    elif role == "assistant":
        calls = session.source.loads(message["tool_calls"]) if message.get("tool_calls") else ()
        thoughts = message.get("reasoning_content") or message.get("reasoning")
        yield from openai_message(session, {"role": role, "content": text, "reasoning": thoughts}, time, key=key)
        for index, call in enumerate(calls):
            function = call.get("function") or call
            call_id, part = call.get("id") or call.get("call_id"), key and (key, index)
            yield session.call(function["name"], call_id, function.get("arguments"), time, key=part)
    elif role not in ("system", "session_meta"):
        session.source.unknown(f"role:{role}")


def on_prompt(session: Session, text: str, time: Any, key: Any) -> Events:
    start, note = 0, _NOTE.match(text)
    while note:
        start = note.end()
        note = _NOTE.match(text, start)
    notes, text = text[:start], text[start:]
    if _INJECTED.match(text):
        injected, _, text = text.partition(_SKILL_INSTRUCTION) if "has invoked" in text[:40] else (text, "", "")
        notes, text = notes + injected, text.strip()
    yield session.system("context", notes.strip(), time, key=key)
    yield session.user(text, time, key=key, twin=text[:LOGGED_LENGTH])


def on_result(session: Session, message: Message, text: str, time: Any, key: Any) -> Events:
    """A result is one line of JSON. What follows it is from Hermes, since a tool's output cannot leave the JSON."""
    head, _, rest = text.partition("\n\n")
    result = maybe_json(head)
    call_id, name = message.get("tool_call_id") or session.last_call, message.get("tool_name") or message.get("name")
    if not isinstance(result, dict):
        outcome = "error" if text.startswith("Error executing tool") else ""
        yield session.result(call_id, text, time, key=key, name=name, outcome=outcome)
        return
    is_mcp = text_of(name or session.tool_of(call_id)).startswith("mcp_")
    steer = None if is_mcp else _STEER.fullmatch(rest)
    event = session.result(call_id, [_readable(result, head), "" if steer else rest], time, key=key, name=name)
    _judge(event, result)
    yield event
    if steer:
        yield session.user(steer.group(1), borrowed(time), key=key, actor="person")


def _readable(result: Message, stored: str) -> str:
    """A command's output as it was printed, then whatever else the result says."""
    if not isinstance(result.get("output"), str):
        return stored
    others = {
        name: value for name, value in result.items() if name not in ("output", "exit_code") and value is not None
    }
    return text_of([result["output"], to_json(others) if others else ""])


def _judge(event: Event, result: Message) -> None:
    status, error, code = result.get("status"), text_of(result.get("error")), result.get("exit_code")
    approval = text_of(result.get("approval"))
    if status in _PENDING:
        return
    if status == "blocked" or error.startswith(("BLOCKED", "Write denied", "Access denied")):
        event.outcome, event.approval = "denied", _refuser(error)
        return
    event.approval = "person" if "approved by the user" in approval else "rule" if approval else ""
    # Hermes itself writes -1 for a command that it could not run, and 0 for one that it has only started.
    if type(code) is int and code != -1 and "pid" not in result:
        event.exit_code = code
    event.outcome = _outcome(result, error, event.exit_code)


def _refuser(error: str) -> str:
    if re.search(r"(?i)user denied|denied by user", error[:300]):
        return "person"
    return "" if "timed out" in error[:300] or not error.startswith("BLOCKED") else "rule"


def _outcome(result: Message, error: str, code: Optional[int]) -> str:
    if error or code or result.get("success") is False or result.get("status") in ("error", "timeout"):
        return "error"
    succeeded = result.get("success") is True or result.get("status") == "success" or "bytes_written" in result
    return "ok" if code == 0 or succeeded or dig(result, "total_lines") is not None else ""
