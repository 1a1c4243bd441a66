"""Messages in the two shapes that many agents store as their model's API defines them."""

from typing import Any, Callable, Dict, Optional, Tuple

from ._content import text_of
from ._event import Event, Events
from ._session import Session

# From a tool's name and its result's text to the outcome and exit code. An agent's own markers say these.
Judge = Callable[[str, str], Tuple[str, Optional[int]]]
# From the text in a user message to its events, for agents that put context and commands there too.
Prompt = Callable[[Session, str, Any, Any], Events]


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
        yield from prompt(session, text_of(message["content"]), time, key)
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
        session.unit.current.unknown(f"role:{role}")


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
        session.unit.current.unknown(f"role:{role}")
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
            session.unit.current.unknown(f"block:{kind}")


def _nth(key: Any, index: int) -> Any:
    return None if key is None else (key, index)


def _result(
    session: Session, call_id: Any, content: Any, time: Any, key: Any, judge: Judge, name: Any, failed: bool
) -> Event:
    text = text_of(content)
    outcome, exit_code = judge(session.tool_of(call_id) or text_of(name), text)
    outcome = "error" if failed and outcome != "denied" else outcome
    return session.result(call_id, text, time, key=key, name=name, outcome=outcome, exit_code=exit_code)
