"""`messages.jsonl`, which the current Kiro IDE and the third generation of its CLI write."""

import re
from typing import Any, Dict, Set

from . import _time
from ._content import dig, text_of, to_json
from ._contract import IGNORE, Events, Session, Source
from ._kiro_results import SHELLS, prompt
from ._transcripts import peek_json

Record = Dict[str, Any]
_EXIT_CODE = re.compile(r"Exit Code: (-?\d{1,10})\s*\Z")
_UNKNOWN_EXIT = "-1"  # what the terminal reports when it could not tell


class _Chat(Session):
    def __init__(self, source: Source, folder: str, header: Any) -> None:
        super().__init__(source, dig(header, "id") or folder, title=dig(header, "title"), time=dig(header, "createdAt"))
        self.project = dig(header, "workspacePaths", 0) or dig(header, "rootPaths", 0) or dig(header, "cwd")
        self.model = dig(header, "modelId")
        self.written: Dict[str, Set[str]] = {}
        self.questions: Dict[str, str] = {}
        self.answers: Dict[str, str] = {}


def read_header(source: Source) -> Events:
    header = source.json()
    chat = _Chat(source, source.parts[-2], header)
    if text_of(header.get("schemaVersion", "1")).split(".")[0] != "1":
        source.problem(f"unknown schema version {text_of(header['schemaVersion'])[:40]}")
    if not source.near("messages.jsonl"):
        yield chat.trace("its header file", header.get("lastModifiedAt"), certain=False)
    elif isinstance(header.get("autopilot"), bool):
        mode, approval = ("autopilot", "partial") if header["autopilot"] else ("supervised", "on")
        text = f"permission mode when the session was last saved: {mode}"
        yield chat.permission(mode, approval, _time.borrowed(header.get("lastModifiedAt")), text=text)


def read_messages(source: Source) -> Events:
    if source.name == "messages.jsonl":
        chat = _Chat(source, source.parts[-2], peek_json(source.near("session.json")))
    else:
        chat = _Chat(source, source.parts[-3], peek_json(source.near("../session.json")))
        chat.id, chat.parent, chat.title = source.stem, chat.id, ""
    return source.each(source.jsonl(), _on_line, chat)


def _on_line(chat: _Chat, record: Record) -> Events:
    payload = record.get("payload", record)
    kind = payload["role"] if payload.get("type") in (None, "message") else payload["type"]
    handle = HANDLERS.get(kind) or chat.source.unknown(kind) or IGNORE
    yield from handle(chat, payload, record.get("timestamp"))


def _on_user(chat: _Chat, payload: Record, time: Any) -> Events:
    chat.written.clear()
    yield prompt(chat, text_of([payload["content"], payload.get("images"), payload.get("documents")]), time)


def _on_assistant(chat: _Chat, payload: Record, time: Any) -> Events:
    operation, content = payload.get("operationType"), payload["content"]
    if operation == "Summary":
        yield chat.system("compaction", content, time)
    elif content != "...":  # stands for reasoning that is not shown
        yield (chat.thinking if operation == "Reasoning" else chat.assistant)(content, time)


def _on_call(chat: _Chat, payload: Record, time: Any) -> Events:
    """A call is written again each time that its status changes."""
    call_id, arguments = text_of(payload.get("toolCallId")), payload.get("args")
    versions = chat.written.setdefault(call_id, set())
    if call_id and versions and (not arguments or to_json(arguments) in versions):
        return
    versions.add(to_json(arguments))
    answer = chat.answers.get(call_id, "")
    refused = "reject" in answer or payload.get("status") in ("denied", "rejected")
    name = payload.get("toolName") or payload["actionType"]
    yield chat.call(name, call_id, arguments, time, outcome="denied" if refused else "", approval=answer and "person")


def _on_result(chat: _Chat, payload: Record, time: Any) -> Events:
    call_id, text = text_of(payload.get("toolCallId")) or chat.last_call, text_of(payload.get("content"))
    answer, is_shell = chat.answers.get(call_id, ""), chat.tool_of(call_id) in SHELLS
    match = _EXIT_CODE.search(text[-100:]) if is_shell else None
    exit_code = match.group(1) if match and match.group(1) != _UNKNOWN_EXIT else None
    outcome = "ok" if payload.get("success") is True and not is_shell else ""
    if "reject" in answer or payload.get("success") is False:
        outcome = "denied" if "reject" in answer else "error"
    yield chat.result(call_id, text, time, outcome=outcome, exit_code=exit_code, approval=answer and "person")


def _on_question(chat: _Chat, payload: Record, time: Any) -> Events:
    chat.questions[text_of(payload.get("toolCallId"))] = question = text_of(payload.get("question"))
    yield chat.system("other", f"Asked: {question}", time, name=payload.get("interactionType"))


def _on_answer(chat: _Chat, payload: Record, time: Any) -> Events:
    call_id, answer = text_of(payload.get("toolCallId")), text_of(payload.get("selectedOption"))
    chat.answers[call_id] = answer
    text = f"Answered {answer or text_of(payload.get('outcome'))}: {chat.questions.pop(call_id, call_id)}"
    yield chat.system("other", text, time, actor=answer and "person")


def _on_context(chat: _Chat, payload: Record, time: Any) -> Events:
    yield chat.system("context", payload.get("content") or payload, time)


def _on_other(chat: _Chat, payload: Record, time: Any) -> Events:
    yield chat.system("other", to_json(payload), time, name=payload["type"])


HANDLERS: Dict[str, Any] = {
    **dict.fromkeys(("user", "human"), _on_user),
    **dict.fromkeys(("assistant", "bot"), _on_assistant),
    "tool_call": _on_call,
    "tool_result": _on_result,
    "tool": lambda chat, payload, time: [chat.result(payload.get("toolCallId"), payload["content"], time)],
    "pending_interaction": _on_question,
    "interaction_resolved": _on_answer,
    **dict.fromkeys(("system", "steering_inclusion"), _on_context),
    **dict.fromkeys(("sub_agent_start", "sub_agent_complete"), _on_other),
    **dict.fromkeys(("turn_start", "turn_end", "usage_summary", "session_metadata"), IGNORE),
    **dict.fromkeys(("session_start", "session_event"), IGNORE),
}
