"""Messages as LangChain for JavaScript serialises them, which is how n8n and Flowise keep a model's memory."""

from typing import Any, Dict, Tuple

from ._content import dig, required_text, text_of
from ._contract import Events, Session

_ROLES = {"HumanMessage": "human", "AIMessage": "ai", "ToolMessage": "tool", "SystemMessage": "system"}


def unwrapped(message: Dict[str, Any]) -> Tuple[str, Dict[str, Any]]:
    """The role and the fields, from `{id: [..., class], kwargs}` or from `{type, data}`."""
    if "kwargs" in message:
        name = required_text(message["id"][-1]).replace("Chunk", "")
        return _ROLES.get(name, name), message["kwargs"]
    return required_text(message["type"]), message.get("data") or message


def langchain_message(session: Session, time: Any, message: Dict[str, Any]) -> Events:
    role, fields = unwrapped(message)
    content = fields.get("content")
    if role == "human" and not fields.get("name"):
        yield session.user(content, time)
    elif role in ("human", "system"):  # a named one is what an agent told the next
        yield session.system("context", content, time, name=fields.get("name"))
    elif role == "ai":
        blocks = content if isinstance(content, list) else [content]
        yield session.thinking([dig(block, "thinking") for block in blocks], time)
        yield session.assistant([block for block in blocks if dig(block, "type") in (None, "text")], time)
        for call in fields.get("tool_calls") or ():
            yield session.call(call["name"], call.get("id"), call.get("args"), time)
    elif role == "tool":
        outcome = "error" if fields.get("status") == "error" else ""
        yield session.result(
            fields.get("tool_call_id"), text_of(content), time, name=fields.get("name"), outcome=outcome
        )
    else:
        session.unit.current.unknown(f"message:{role}")
