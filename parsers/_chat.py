"""Whole messages as events, in the shapes that many agents share: OpenAI's, Anthropic's and LangChain's.

An agent with a shape of its own may still want `blocks_of` for its content and `outline` for its tools' results.
"""

from typing import Any, Callable, Dict, List, Optional, Tuple

from ._content import dig, required_text, text_of, to_json
from ._contract import Event, Events, Session
from ._speakers import sift

# From a tool's name and its result's text to the outcome and exit code. An agent's own markers say these.
Judge = Callable[[str, str], Tuple[str, Optional[int]]]
# From the text in a user message to its events, for agents that put context and commands there too.
Prompt = Callable[[Session, str, Any, Any], Events]

_ROLES = {"HumanMessage": "human", "AIMessage": "ai", "ToolMessage": "tool", "SystemMessage": "system"}
_EMPTY: Any = (None, "", [], {})


def no_verdict(_tool: str, _text: str) -> Tuple[str, Optional[int]]:
    return "", None


def plain_prompt(session: Session, text: str, time: Any, key: Any) -> Events:
    yield session.user(text, time, key=key)


def openai_message(
    session: Session,
    message: Dict[str, Any],
    time: Any = None,
    *,
    key: Any = None,
    judge: Judge = no_verdict,
    prompt: Prompt = plain_prompt,
) -> Events:
    """One Chat Completions message: `role`, `content`, and `tool_calls` or `tool_call_id`."""
    role, content = message["role"], message.get("content")
    if role == "user":
        words = yield from sift(session, message["content"], time, key)
        yield from prompt(session, text_of(words), time, key)
    elif role == "assistant":
        yield session.thinking(message.get("reasoning_content") or message.get("reasoning"), time, key=key)
        yield session.assistant(content, time, key=key)
        legacy = [{"function": message["function_call"]}] if message.get("function_call") else []
        for index, call in enumerate(message.get("tool_calls") or legacy):
            function = call["function"]
            yield session.call(function["name"], call.get("id"), function.get("arguments"), time, key=_nth(key, index))
    elif role in ("tool", "function"):
        call_id = message.get("tool_call_id") or session.last_call
        yield _result(session, call_id, content, time, key, judge, message.get("name"), False)
    elif role in ("system", "developer"):
        yield session.system("context", content, time, key=key)
    else:
        session.current_source.unknown(f"role:{role}")


def anthropic_message(
    session: Session,
    message: Dict[str, Any],
    time: Any = None,
    *,
    key: Any = None,
    judge: Judge = no_verdict,
    prompt: Prompt = plain_prompt,
) -> Events:
    """One Messages API message, whose `content` is a string or blocks. `prompt` is called once per block of text."""
    role, content = message["role"], message["content"]
    if role not in ("user", "assistant"):
        session.current_source.unknown(f"role:{role}")
        return
    for index, block in enumerate([{"type": "text", "text": content}] if isinstance(content, str) else content):
        kind, part = block["type"], _nth(key, index)
        if kind in ("text", "image", "document") and role == "user":
            yield from prompt(session, text_of(block), time, part)
        elif kind in ("text", "image", "document"):
            yield session.assistant(block, time, key=part)
        elif kind in ("thinking", "reasoning", "redacted_thinking"):
            yield session.thinking(block.get("thinking") or block.get("text"), time, key=part)
        elif kind in ("tool_use", "server_tool_use"):
            yield session.call(block["name"], block.get("id"), block.get("input"), time, key=part)
        elif kind.endswith("tool_result"):
            failed = block.get("is_error") is True
            yield _result(session, block["tool_use_id"], block.get("content"), time, part, judge, "", failed)
        else:
            session.current_source.unknown(f"block:{kind}")


def _nth(key: Any, index: int) -> Any:
    return None if key is None else (key, index)


def _result(
    session: Session, call_id: Any, content: Any, time: Any, key: Any, judge: Judge, name: Any, failed: bool
) -> Event:
    text = text_of(content)
    outcome, exit_code = judge(session.tool_of(call_id) or text_of(name), text)
    outcome = "error" if failed and outcome != "denied" else outcome
    return session.result(call_id, text, time, key=key, name=name, outcome=outcome, exit_code=exit_code)


def unwrapped(message: Dict[str, Any]) -> Tuple[str, Dict[str, Any]]:
    """A LangChain message's role and fields, from `{id: [..., class], kwargs}` or from `{type, data}`."""
    if "kwargs" in message:
        name = required_text(message["id"][-1]).replace("Chunk", "")
        return _ROLES.get(name, name), message["kwargs"]
    return required_text(message["type"]), message.get("data") or message


def langchain_message(session: Session, time: Any, message: Dict[str, Any]) -> Events:
    """One message as LangChain for JavaScript serialises it."""
    role, fields = unwrapped(message)
    content = fields.get("content")
    if role == "human" and not fields.get("name"):
        words = yield from sift(session, content, time)
        yield session.user(words, time)
    elif role in ("human", "system"):  # a human message with a name was written by another agent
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
        session.current_source.unknown(f"message:{role}")


def blocks_of(content: Any) -> List[Any]:
    """Content as a list of typed blocks. Bare text becomes one, blank text is left out, and None raises."""
    if content is None:
        raise ValueError("a message without its content")
    blocks = map(_typed, content if isinstance(content, list) else [content])
    return [block for block in blocks if not _is_blank(block)]


def _typed(block: Any) -> Any:
    if isinstance(block, str):
        return {"type": "text", "text": block}
    is_bare = isinstance(block, dict) and not block.get("type") and isinstance(block.get("text"), str)
    return {**block, "type": "text"} if is_bare else block


def _is_blank(block: Any) -> bool:
    """Whether it is a text block with every field empty. Some agents keep the words in a field other than `text`."""
    if not isinstance(block, dict) or block.get("type") != "text":
        return False
    return not any(value for name, value in block.items() if name != "type")


def outline(value: Any) -> str:
    """A structured result as one `name: value` after another, so that JSON's escapes do not hinder a search.

    Content blocks give their text, and binary payloads their description.
    """
    if isinstance(value, list):
        return "\n".join(filter(None, map(outline, value)))
    if not isinstance(value, dict):
        return text_of(value)
    block = text_of(value)
    if not block.startswith("{") or block != to_json(value):
        return block
    return "\n".join(f"{name}: {outline(member)}" for name, member in value.items() if member not in _EMPTY)
