"""Messages as Cursor sends them to the model. The CLI and the editor store them as blobs, named by their hash."""

import re
from typing import Any, Callable, Dict, Iterator, List, Optional, Tuple

from ._chat import blocks_of, outline
from ._content import dig, text_of
from ._contract import Event, Events, Session, Source
from ._cursor_speech import twinned, typed_text, user_message

# From a kind (`text`, `call` or `result`) and a text or call id to its time, where another record has it.
TimeOf = Callable[[str, str], Any]
_EXIT_CODE = re.compile(r"\s*Exit code: (-?\d{1,10})\b")
_OUTCOMES = (
    ("denied", ("rejected", "permissionDenied")),
    ("error", ("failure", "error", "timeout", "spawnError", "fileNotFound")),
    ("ok", ("success",)),
)


def as_message(source: Source, data: Any) -> Optional[Dict[str, Any]]:
    """None for a blob of another kind: a protobuf node, or a file that a tool read."""
    head = data[:200] if isinstance(data, (str, bytes)) else ""
    head = head.decode("latin-1") if isinstance(head, bytes) else head
    if head.startswith("7b22"):
        return as_message(source, bytes.fromhex(text_of(data)))
    if not head.startswith("{"):
        return None
    try:
        message = source.loads(data)
    except ValueError:
        if '"role"' in head:
            raise
        return None
    return message if "role" in message and "content" in message else None


def _blocks(message: Dict[str, Any]) -> List[Any]:
    return blocks_of(message["content"] or [])


def _user_text(message: Dict[str, Any]) -> str:
    return "\n".join(text_of(block) for block in _blocks(message) if block.get("type") == "text")


def marks_of(message: Dict[str, Any]) -> Iterator[Tuple[str, str]]:
    """What tells that another record is of the same message: the ids of its calls, or failing those its text."""
    calls = [text_of(block["toolCallId"]) for block in _blocks(message) if block.get("toolCallId")]
    yield from (("call", call_id) for call_id in calls)
    if not calls and message["role"] == "user":
        yield "text", typed_text(_user_text(message))
    elif not calls:
        yield "text", _user_text(message) or text_of(dig(message, "content", 0, "text"))


class Messages:
    def __init__(self, session: Session, time_of: TimeOf = lambda _kind, _mark: None) -> None:
        self._session, self._time_of = session, time_of

    def read(self, message: Dict[str, Any]) -> Events:
        session, role, options = self._session, message["role"], dig(message, "providerOptions", "cursor")
        if dig(options, "isSummary"):
            yield session.system("compaction", message["content"])
        elif role == "user":
            text = _user_text(message)
            yield from user_message(session, text, self._time_of("text", typed_text(text)))
            attached = [block for block in _blocks(message) if block.get("type") != "text"]
            yield session.system("context", attached, name="attachments")
        elif role in ("assistant", "tool"):
            models = (dig(holder, "providerOptions", "cursor", "modelName") for holder in (message, *_blocks(message)))
            session.model = next(filter(None, models), session.model)
            yield from (self._block(block, dig(options, "highLevelToolCallResult")) for block in _blocks(message))
        elif role != "system":
            session.current_source.unknown(f"role:{role}")

    def _block(self, block: Dict[str, Any], verdict: Any) -> Optional[Event]:
        session, kind, call_id = self._session, block["type"], text_of(block.get("toolCallId"))
        if kind in ("text", "reasoning"):
            speak, text = session.assistant if kind == "text" else session.thinking, text_of(block.get("text"))
            return speak(text, self._time_of("text", text))
        if kind == "tool-call":
            arguments = block.get("args", block.get("input"))
            return twinned(session.call(block["toolName"], call_id, arguments, self._time_of("call", call_id)))
        if kind == "tool-result":
            return self._result(block, call_id, verdict)
        if kind != "redacted-reasoning":
            session.current_source.unknown(f"block:{kind}")
        return None

    def _result(self, block: Dict[str, Any], call_id: str, verdict: Any) -> Event:
        session, name = self._session, text_of(block.get("toolName"))
        output = dig(verdict, "output")
        output = output if isinstance(output, dict) else {}
        text = outline(block.get("result") or block.get("output") or block.get("experimental_content") or output)
        outcome = next((outcome for outcome, cases in _OUTCOMES if output.keys() & cases), "")
        exit_code = dig(output, "success", "exitCode") or dig(output, "failure", "exitCode")
        stated = session.classify(name, {})[0] == "shell" and _EXIT_CODE.match(text)
        exit_code = int(stated.group(1)) if stated else exit_code
        if outcome != "denied" and (exit_code or dig(verdict, "isError") or block.get("isError")):
            outcome = "error"
        time = self._time_of("result", call_id)
        return session.result(call_id, text, time, name=name, outcome=outcome, exit_code=exit_code)
