"""What the generations of Kiro's CLI share: tool results, and the messages that the program words itself."""

import re
from typing import Any, Dict, Optional

from ._content import describe_bytes, dig, text_of
from ._contract import Event, Session

SHELLS = ("shell", "execute_bash", "execute_cmd", "execute_pwsh", "executeBash", "executePwsh", "executeCmd")
PROGRAM_REPLIES = ("Tool uses were interrupted, waiting for", "Response timed out - message took too long")
INTERRUPTED = "The user interrupted the tool execution"
_PROGRAM_PROMPTS = (
    INTERRUPTED,
    "I deny this tool request. Ask a follow up",
    "You took too long to respond - try to split",
    "The generated tool was too large, try again",
    "[SYSTEM NOTE: This is an automated",
)
_REFUSED_BY_PERSON = re.compile(r"Tool use was denied by the user|User denied tool execution")
_REFUSED_BY_RULE = re.compile(r"Tool use (?:with \S{1,200} )?was rejected because the arguments")
_EXIT_STATUS = re.compile(r"(?:exit (?:status|code): )?(-?\d{1,10})")


def prompt(session: Session, text: str, time: Any) -> Optional[Event]:
    if text.startswith(_PROGRAM_PROMPTS):
        return session.system("context", text, time)
    return session.system("context", text, time, actor="agent") if session.parent else session.user(text, time)


def reply(session: Session, text: str, time: Any) -> Optional[Event]:
    return session.system("other", text, time) if text.startswith(PROGRAM_REPLIES) else session.assistant(text, time)


def result(session: Session, call_id: Any, status: Any, items: Any, time: Any, refused: bool = False) -> Event:
    """A command's status is success even when it failed, so its exit status decides."""
    values = [value_of(item) for item in items] if isinstance(items, list) else [items]
    ran: Dict[str, Any] = next((value for value in values if isinstance(value, dict) and "exit_status" in value), {})
    text = text_of([[ran.get("stdout"), ran.get("stderr")] if value is ran else value for value in values])
    exit_status = _EXIT_STATUS.fullmatch(text_of(ran.get("exit_status")))
    outcome, approval = {"success": "ok", "error": "error"}.get(text_of(status).lower(), ""), ""
    if outcome != "ok" and (refused or _REFUSED_BY_PERSON.match(text)):
        outcome, approval = "denied", "person"
    elif outcome != "ok" and _REFUSED_BY_RULE.match(text):
        outcome, approval = "denied", "rule"
    elif text_of(ran.get("exit_status")).startswith("signal"):
        outcome = "error"
    elif outcome == "ok" and (ran or session.tool_of(call_id) in SHELLS):
        outcome = ""
    exit_code = exit_status and exit_status.group(1)
    return session.result(call_id, text, time, outcome=outcome, exit_code=exit_code, approval=approval)


def value_of(item: Any) -> Any:
    """The value in `{kind, data}` or in `{Text: ...}`, with a picture described."""
    if isinstance(item, dict):
        item = item["data"] if "kind" in item and "data" in item else item.get("Text", item.get("Json", item))
    pixels = dig(item, "source", "data") or dig(item, "source", "Bytes")
    return (
        describe_bytes(bytes(pixels), f"image/{text_of(item.get('format')).lower()}") if type(pixels) is list else item
    )
