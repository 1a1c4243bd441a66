"""Qwen Code's transcript: a chain of records, each of which names its session and holds parts in Gemini's shape."""

from typing import Any, Dict, Optional

from . import _gemini_parts as parts
from ._content import dig, text_of, to_json
from ._contract import Events, Session
from ._gemini_config import MODES
from ._source import IGNORE, Handler, Source
from ._time import borrowed
from ._transcripts import Chain

Record = Dict[str, Any]
SIGNATURE = (b'{"uuid":"',)
_DECIDERS = {"auto_accept": "rule", "accept": "person", "modify": "person", "reject": "person"}
_TYPED = (None, "mid_turn_user_message", "realtime_message")


def is_record(record: Record) -> bool:
    has_body = isinstance(dig(record, "message", "parts"), list) or "systemPayload" in record
    return has_body and "sessionId" in record and "parentUuid" in record


class _Reader:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.session = Session(source)
        self.decisions: Dict[Any, Any] = {}
        self.chain = Chain(source)
        self.command = ""  # a slash command whose expansion may follow as if it were a prompt
        self.key: Any = None
        self.time: Any = None

    def record(self, record: Record) -> Events:
        is_first = not self.session.id
        self._enter(record)
        self.chain.add(self.session, record)
        if is_first and record.get("isSidechain") and self.source.name:
            yield from self._describe_subagent()
        kind = record["type"]
        table, kind = (_SYSTEM, record["subtype"]) if kind == "system" else (_MESSAGES, kind)
        handle = table.get(kind) or self.source.unknown(kind) or IGNORE
        yield from handle(self, record) or ()

    def _enter(self, record: Record) -> None:
        # A fork's copies keep their ids and times. They belong to the session that they came from.
        origin = dig(record, "forkedFrom", "sessionId")
        owner, agent = record["sessionId"], record.get("isSidechain") and record.get("agentId")
        name = f"{owner}/{agent}" if agent else origin or owner
        if name != self.session.id:
            forked = self.session.rank > self.source.rank and self.session.id
            self.session = Session(self.source, name, parent=owner if agent else forked or "")
            self.session.rank += bool(origin)
        self.session.project, self.session.branch = record.get("cwd"), record.get("gitBranch")
        self.key, self.time = dig(record, "forkedFrom", "messageUuid") or record["uuid"], record.get("timestamp")

    def _describe_subagent(self) -> Events:
        meta = self.source.lookup(f"{self.source.stem}.meta.json")
        self.session.title, mode = meta.get("description"), text_of(meta.get("resolvedApprovalMode"))
        self.session.model = dig(meta, "persistedCliFlags", "model")
        yield self.session.permission(mode, MODES.get(mode, ""), borrowed(self.time))

    def note(self, action: str, text: Any, **fields: Any) -> Any:
        return [self.session.system(action, text, self.time, key=self.key, **fields)]


def _user(reader: _Reader, record: Record) -> Events:
    content, kind = parts.parts_of(record["message"]["parts"]), record.get("subtype")
    text = "\n".join(map(parts.part_text, content))
    shown, command, reader.command = dig(record, "systemPayload", "displayText"), reader.command, ""
    if record.get("isSidechain"):
        yield from reader.note("context", text, actor="agent")
    elif command and text_of(shown).strip() == command:
        yield reader.session.system("context", text, reader.time, key=reader.key)
    elif kind == "cron":
        yield reader.session.user(text, reader.time, key=reader.key, actor="program")
    elif kind in _TYPED and record.get("provenance") in (None, "real_user"):
        yield from parts.prompt(reader.session, content, reader.time, reader.key, shown)
    else:
        yield from reader.note("context", text)


def _assistant(reader: _Reader, record: Record) -> Events:
    session = reader.session
    session.model = record.get("model") or session.model
    for index, part in enumerate(
        parts.parts_of(dig(record, "message", "parts") if "usageMetadata" in record else record["message"]["parts"])
    ):
        call, key = part.get("functionCall"), (reader.key, index)
        if call:
            name, arguments = call["name"], call.get("args")
            # `tool_call` runs another tool, one that was loaded on demand.
            inner = (text_of(dig(arguments, "name")), dig(arguments, "arguments")) if name == "tool_call" else None
            action, target = session.classify(*inner) if inner else ("", None)
            yield session.call(name, call.get("id"), arguments, reader.time, key=key, action=action, target=target)
        else:
            yield (session.thinking if part.get("thought") else session.assistant)(
                parts.part_text(part), reader.time, key=key
            )


def _result(reader: _Reader, record: Record) -> Events:
    content, detail = parts.parts_of(record["message"]["parts"]), record.get("toolCallResult") or {}
    extras = [parts.part_text(part) for part in content if "functionResponse" not in part]
    responses = [part["functionResponse"] for part in content if "functionResponse" in part] or [{}]
    for index, response in enumerate(responses):
        call_id, name = response.get("id") or detail.get("callId"), text_of(response.get("name"))
        text = text_of([parts.response_text(response), *(() if index else extras)])
        failed = parts.has_failed(response) or detail.get("status") in ("error", "cancelled")
        outcome, code, approval = parts.judge(name, text, failed)
        stored: Optional[int] = dig(detail, "resultDisplay", "exitCode")
        decision = reader.decisions.pop(call_id, None)
        if decision == "reject" or detail.get("errorType") == "execution_denied":
            outcome, code = "denied", None
        elif type(stored) is int:
            outcome, code = "error" if stored or failed else "ok", stored
        approval = approval or (_DECIDERS.get(decision, "") if outcome != "denied" or decision == "reject" else "rule")
        key = (reader.key, index)
        result = reader.session.result(
            call_id, text, reader.time, key=key, name=name, outcome=outcome, exit_code=code, approval=approval
        )
        yield parts.with_saved_output(result)


def _telemetry(reader: _Reader, record: Record) -> Events:
    event = record["systemPayload"]["uiEvent"]
    if event.get("decision"):
        reader.decisions[event.get("call_id")] = event["decision"]
        reader.source.used()
    elif text_of(event.get("event.name")).endswith("api_error"):
        yield from reader.note("other", event.get("error_message") or event.get("error"), name="api_error")


def _slash_command(reader: _Reader, record: Record) -> Events:
    payload = record["systemPayload"]
    if payload.get("phase") != "result":
        reader.command = payload["rawCommand"].strip()
        yield parts.slash_command(reader.session, reader.command, reader.time, reader.key)


def _compaction(reader: _Reader, record: Record) -> Any:
    summary = parts.parts_of(dig(record, "systemPayload", "compressedHistory", 0, "parts"))
    return reader.note("compaction", summary or "history compacted")


def _sets(attribute: str, field: str) -> Handler:
    def handle(reader: _Reader, record: Record) -> None:
        setattr(reader.session, attribute, record["systemPayload"].get(field))
        reader.source.used()

    return handle


def _says(action: str, label: str) -> Handler:
    return lambda reader, record: reader.note(action, f"{label}: {to_json(record.get('systemPayload'))}")


_NOISE = """attribution_snapshot file_history_snapshot session_artifact_event session_artifact_snapshot turn_result
    session_sources_snapshot branch_checkpoint goal_runtime goal_turn_end user_text_elements agent_bootstrap
    agent_launch_prompt agent_retry agent_session_ready"""
_MESSAGES: Dict[str, Handler] = {"user": _user, "assistant": _assistant, "tool_result": _result}
_SYSTEM: Dict[str, Handler] = {
    "ui_telemetry": _telemetry,
    "slash_command": _slash_command,
    "chat_compression": _compaction,
    "custom_title": _sets("title", "customTitle"),
    "parent_session": _sets("parent", "parentSessionId"),
    "session_model": _sets("model", "modelId"),
    "rewind": _says("session", "rewound"),
    "session_source": _says("session", "started from"),
    "at_command": _says("context", "files attached"),
    "omni_recall": _says("context", "recalled"),
    "goal_state": _says("context", "goal"),
    "background_task_completed": _says("other", "background task ended"),
}
_SYSTEM.update(dict.fromkeys(_NOISE.split(), IGNORE))


def read_transcript(source: Source) -> Events:
    reader = _Reader(source)
    yield from source.each(source.jsonl(), reader.record)
    if source.name:  # carved records have gaps of their own
        yield from reader.chain.breaks()
