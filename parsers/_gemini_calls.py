"""The `toolCalls` of a Gemini CLI message, each of which holds a call and its result."""

import re
from typing import Any, Dict, Iterator, Tuple

from . import _gemini_parts as parts
from ._content import dig, text_of
from ._contract import Event, Session
from ._time import borrowed, parse

Record = Dict[str, Any]
_MCP_LABEL = re.compile(r"(.{1,200}) \((.{1,200}) MCP Server\)")
_FAILURES = ("error", "cancelled")
_BATCH_MS = 100


def with_start(calls: Any, time: Any) -> Iterator[Tuple[Record, Any]]:
    """A call's stamp is when its batch ended. Later batches can join a message, and did not begin at its time."""
    for index, call in enumerate(calls):
        first, ended = (parse(calls[0].get("timestamp")), parse(call.get("timestamp"))) if index else (None, None)
        is_later = first and ended and ended.milliseconds - first.milliseconds > _BATCH_MS
        yield call, borrowed(ended) if is_later else time


def has_ended(call: Record) -> bool:
    return bool(call.get("result")) or call.get("status") in _FAILURES


def call_of(session: Session, call: Record, time: Any, key: Any) -> Event:
    mcp = _MCP_LABEL.fullmatch(text_of(call.get("displayName")))  # the name alone may not show where the server's ends
    action, target = ("mcp", f"{mcp.group(2)}/{mcp.group(1)}") if mcp else ("", None)
    return session.call(call["name"], call.get("id"), call.get("args"), time, key=key, action=action, target=target)


def result_of(session: Session, call: Record, key: Any) -> Event:
    call_id, content = call.get("id") or session.last_call, parts.parts_of(call.get("result"))
    responses = [part["functionResponse"] for part in content if "functionResponse" in part]
    # After a resume, each call of a batch holds the responses of them all.
    own = [response for response in responses if response.get("id") == call_id] or responses
    extras = [parts.part_text(part) for part in content if "functionResponse" not in part]
    display = call.get("resultDisplay")
    text = text_of([*map(parts.response_text, own), *extras]) or text_of(display)
    failed = call.get("status") in _FAILURES or any(map(parts.has_failed, own))
    event = session.result(call_id, text, call.get("timestamp"), key=key, twin=call_id)
    event.outcome, event.exit_code, event.approval = parts.judge(call["name"], text, failed, display)
    if dig(display, "terminateReason") not in (None, "GOAL"):
        event.outcome = "error"  # a subagent that gave up
    return parts.with_saved_output(event)


def result_in(session: Session, response: Record, time: Any, key: Any) -> Event:
    """The model's copy of a result. It gives way to the call's own record, should that follow."""
    call_id, name, text = response.get("id"), text_of(response.get("name")), parts.response_text(response)
    session.rank += 1
    event = session.result(call_id or session.last_call, text, time, key=key, twin=call_id, name=name)
    session.rank -= 1
    event.outcome, event.exit_code, event.approval = parts.judge(name, text, parts.has_failed(response))
    return parts.with_saved_output(event)
