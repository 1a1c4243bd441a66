"""Kiro CLI's event log, `sessions/cli/<id>.jsonl`, with the header and the input history beside it."""

import contextlib
import itertools
from typing import Any, Dict, Iterator, Optional

from . import _kiro_results, _time
from ._content import dig, maybe_json, text_of, to_json
from ._contract import IGNORE, Events, Held, Session, Source
from ._history import read_line_history
from ._settings import list_of
from ._transcripts import Repeats, peek_json

Record = Dict[str, Any]
_MARKERS = {
    "Clear": "The conversation was cleared.",
    "ResetTo": "The conversation was rewound.",
    "CancelledPrompt": "The latest prompt was cancelled.",
}


def _describe(session: Session, header: Any) -> Session:
    session.project, session.title = dig(header, "cwd"), dig(header, "title")
    session.model = dig(header, "session_state", "rts_model_state", "model_info", "model_id")
    session.time = dig(header, "created_at")
    # `session_created_reason` says "subagent" of a person's own sessions too, so only a parent's id counts.
    if dig(header, "session_created_reason") in (None, "subagent"):
        session.parent = dig(header, "parent_session_id")
    return session


def read_header(source: Source) -> Events:
    header = source.json()
    session = _describe(Session(source, source.stem), header)
    if dig(header, "session_state", "conversation_metadata", "user_turn_metadatas"):
        yield session.trace(
            "its header file", header.get("updated_at"), certain=not source.near(source.stem + ".jsonl")
        )
    permissions = dig(header, "session_state", "permissions")
    for setting in ("trusted_tools", "allowed_commands"):
        granted, source.ref = dig(permissions, setting), f"session_state.permissions.{setting}"
        if granted:
            time = _time.borrowed(header.get("updated_at"))
            yield session.permission(granted, "partial", time, text=to_json({setting: granted}))


def read_typed(source: Source) -> Events:
    session = _describe(Session(source, source.stem), peek_json(source.near(source.stem + ".json")))
    return read_line_history(source, session, "shell")


def read_log(source: Source) -> Events:
    log = _Log(source)
    # A conversation taken over from the database keeps its id, and stays there too.
    return Repeats().keyed(source.each(_joined(source), HANDLERS, log, by=log.kind_of), log.id)


class _Log(Session):
    def __init__(self, source: Source) -> None:
        super().__init__(source, source.stem)
        header = peek_json(source.near(source.stem + ".json"))
        _describe(self, header)
        self.servers = _mcp_calls(source)
        turns = dig(header, "session_state", "conversation_metadata", "user_turn_metadatas")
        self.turn_ends = {
            text_of(dig(turn, "message_ids", -1)): _time.parse(dig(turn, "end_timestamp")) for turn in list_of(turns)
        }

    def kind_of(self, record: Record) -> Any:
        if record.get("version", "v1") != "v1":
            self.source.problem(f"unknown log version {text_of(record['version'])[:40]}")
        return record["kind"]

    def time_of(self, message: Record) -> Any:
        end = self.turn_ends.get(text_of(message.get("message_id")) or "none")
        # Cut to seconds as prompts are, or the next prompt could come before this turn's end.
        return dig(message, "meta", "timestamp") or (end and _time.borrowed(end.milliseconds // 1000))


def _mcp_calls(source: Source) -> Dict[str, str]:
    """Only a call's result says which server the tool belongs to."""
    targets = {}
    for line in source.peek().lines():
        results = dig(maybe_json(line), "data", "results") if '"Mcp"' in line else None
        for call_id, result in results.items() if isinstance(results, dict) else ():
            with contextlib.suppress(AttributeError):
                tool = {key.replace("_", "").lower(): name for key, name in dig(result, "tool", "kind", "Mcp").items()}
                targets[call_id] = f"{tool.get('servername', '')}/{tool.get('toolname', '')}"
    return targets


def _joined(source: Source) -> Iterator[Held]:
    """A reply can be written in pieces: consecutive lines with one id."""
    held: Optional[Held] = None
    for record in source.jsonl():
        if held and _reply_id(record) and _reply_id(record) == _reply_id(held.record):
            held.record["data"]["content"] += record["data"]["content"]
            source.used()
            continue
        earlier, held = held, source.hold(record)
        if earlier:
            yield earlier
    if held:
        yield held


def _reply_id(record: Record) -> Any:
    is_reply = record.get("kind") == "AssistantMessage" and isinstance(dig(record, "data", "content"), list)
    return is_reply and record["data"].get("message_id")


def _on_message(log: _Log, record: Record) -> Events:
    message = record["data"]
    time = log.time_of(message)
    content = message["content"]
    content = [{"kind": "text", "data": content}] if isinstance(content, str) else content
    for spoken, blocks in itertools.groupby(content, lambda block: dig(block, "kind") in ("text", "image")):
        if not spoken:
            yield from log.source.each(blocks, BLOCKS, log, time, by="kind")
            continue
        texts = [text_of(_kiro_results.value_of(block)) for block in blocks if "data" in block or len(block) > 1]
        if record["kind"] == "AssistantMessage":
            yield _kiro_results.reply(log, "".join(texts), time)
        elif record["kind"] == "Prompt":
            yield _kiro_results.prompt(log, text_of(texts), time)
        else:
            yield log.system("context", texts, time)
    context = dig(message, "meta", "additional_context") or dig(message, "meta", "additionalContext")
    yield log.system("context", context, time)


def _on_thinking(log: _Log, time: Any, block: Record) -> Events:
    yield log.thinking(block["data"].get("text") if isinstance(block["data"], dict) else block["data"], time)


def _on_call(log: _Log, time: Any, block: Record) -> Events:
    call = block["data"]
    server = log.servers.get(text_of(call.get("toolUseId")))
    yield log.call(
        call["name"], call.get("toolUseId"), call.get("input"), time, action=server and "mcp" or "", target=server
    )


def _on_result(log: _Log, time: Any, block: Record) -> Events:
    result = block["data"]
    yield _kiro_results.result(log, result.get("toolUseId"), result.get("status"), result.get("content"), time)


def _on_compaction(log: _Log, record: Record) -> Events:
    yield log.system("compaction", dig(record, "data", "summary") or "The conversation was compacted.")


def _on_marker(log: _Log, record: Record) -> Events:
    yield log.system("session", [_MARKERS[record["kind"]], record.get("data")])


BLOCKS = {"thinking": _on_thinking, "redactedThinking": IGNORE, "toolUse": _on_call, "toolResult": _on_result}
HANDLERS = {
    **dict.fromkeys(("Prompt", "AssistantMessage", "ToolResults"), _on_message),
    **dict.fromkeys(_MARKERS, _on_marker),
    "Compaction": _on_compaction,
}
