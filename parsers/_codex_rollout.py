"""Codex's transcript, the rollout: lines in an envelope, the bare lines of early releases, or one JSON document."""

from typing import Any, Dict

from ._codex_model import RESPONSE_ITEMS, agent_mail, compaction, permission
from ._codex_screen import EVENT_MESSAGES
from ._codex_speech import UUID, Thread
from ._codex_state import Rollout
from ._content import dig, to_json
from ._contract import Events
from ._settings import scrub
from ._source import IGNORE, Handler, Source
from ._time import local

Record = Dict[str, Any]
SIGNATURE = (b'{"timestamp":"',)
_HEADER_FACTS = ("cli_version", "originator", "source", "model_provider", "forked_from_id", "agent_role", "git")


def read_rollout(source: Source) -> Events:
    rollout = _open(source)
    yield from source.each(source.jsonl(), _line, rollout)
    yield from rollout.release()


def read_document(source: Source) -> Events:
    """The TypeScript releases wrote `{session, items}`, with a time for the session alone."""
    rollout, document = _open(source), source.json()
    rollout.thread.id = dig(document, "session", "id") or rollout.thread.id
    rollout.thread.time = dig(document, "session", "timestamp")
    yield from source.each(document["items"], RESPONSE_ITEMS, rollout, ref="items")


def is_rollout_line(record: Record) -> bool:
    return isinstance(record.get("payload"), dict) and str(record.get("type")) in (*_BY_PAYLOAD, *_LINES)


def _open(source: Source) -> Rollout:
    named = UUID.search(source.name)
    return Rollout(source, named.group() if named else "")


def _line(rollout: Rollout, record: Record) -> Any:
    rollout.step(record)
    kind = record.get("type")
    if "payload" in record:
        payload, table = record["payload"], _BY_PAYLOAD.get(str(kind))
        handle = table.get(payload["type"]) if table else _LINES.get(str(kind))
        if not handle:
            return rollout.source.unknown(f"{kind}/{payload['type']}" if table else kind)
        return handle(rollout, payload)
    if kind is None:
        return None if "record_type" in record else _early_header(rollout, record)
    return (RESPONSE_ITEMS.get(kind) or rollout.source.unknown(kind) or IGNORE)(rollout, record)


def _early_header(rollout: Rollout, record: Record) -> Events:
    rollout.thread.id = record["id"]
    rollout.thread.project = record.get("cwd")
    rollout.thread.time = rollout.time = local(record["timestamp"])
    return _began(rollout, record)


def _header(rollout: Rollout, payload: Record) -> Events:
    thread_id = payload["id"]
    if rollout.has_header and thread_id == rollout.thread.id:
        rollout.thread.branch = dig(payload, "git", "branch") or rollout.thread.branch
        return
    if rollout.has_header and (rollout.source.name or thread_id == rollout.thread.parent):
        rollout.thread.parent = rollout.thread.parent or thread_id
        rollout.enter_ancestor(thread_id)
    else:
        yield from rollout.release()
        if not rollout.source.name:
            rollout.thread = Thread(rollout.source)  # carved lines of several files may lie side by side
            rollout.forget_copy()
        rollout.own_from = payload.get("subagent_history_start_ordinal")
    rollout.has_header = True
    thread = rollout.thread
    thread.id, thread.project, thread.time = thread_id, payload.get("cwd"), payload.get("timestamp")
    thread.parent = payload.get("parent_thread_id") or payload.get("forked_from_id")
    thread.describe(payload.get("source"), payload.get("originator"), payload.get("thread_source"))
    yield from _began(rollout, payload)


def _began(rollout: Rollout, header: Record) -> Events:
    rollout.thread.branch = dig(header, "git", "branch")
    facts = scrub({name: header[name] for name in _HEADER_FACTS if header.get(name)})
    text = f"session started: {to_json(facts)}"
    yield rollout.thread.system("session", text, rollout.time, key=("header", str(header["id"])))


def _turn_context(rollout: Rollout, payload: Record) -> Events:
    rollout.start_turn(payload.get("turn_id"))
    thread = rollout.thread
    thread.model = payload.get("model") or thread.model
    thread.project = payload.get("cwd") or thread.project
    return permission(rollout, payload.get("approval_policy"), payload.get("sandbox_policy"))


_BY_PAYLOAD = {"response_item": RESPONSE_ITEMS, "event_msg": EVENT_MESSAGES}
_LINES: Dict[str, Handler] = {
    "session_meta": _header,
    "turn_context": _turn_context,
    "compacted": compaction,
    "inter_agent_communication": agent_mail,
    **dict.fromkeys(
        ("world_state", "token_usage_record", "inter_agent_communication_metadata", "session_state"), IGNORE
    ),
}
