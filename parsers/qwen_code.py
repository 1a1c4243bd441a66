"""Qwen Code keeps one transcript per session and subagent. A usage record, a log of prompts and a shell history
outlive them, and its first releases wrote Gemini CLI's format.

A transcript shows prompts, replies, thoughts, calls, and whether a person or a rule approved each call. The approval
mode is stored only for subagents, and nothing says whether a person or a script gave a prompt.
"""

from typing import Any, Dict, Optional, Set

from . import _settings
from ._content import dig, text_of, to_json
from ._contract import IGNORE, Events, Parser, Session, Source, Store, Tool
from ._edits import Edit
from ._file_history import backups
from ._gemini import (
    ANSWERS,
    APPROVAL_MODES,
    HISTORY_STORES,
    TOOLS,
    WHOLE_READ,
    edits_shown,
    has_failed,
    joined_text,
    judge,
    part_text,
    parts_of,
    project_of,
    prompt_events,
    read_chat_document,
    response_text,
    settings_stores,
    slash_command,
    split_responses,
    with_saved_output,
)
from ._source import Handler
from ._time import borrowed
from ._transcripts import Chain

Record = Dict[str, Any]

_SIGNATURE = (b'{"uuid":"',)
_DECIDERS = {"auto_accept": "rule", "accept": "person", "modify": "person", "reject": "person"}
_TYPED_SUBTYPES = (None, "mid_turn_user_message", "realtime_message")
_NOISE = """attribution_snapshot session_artifact_event session_artifact_snapshot turn_result
    session_sources_snapshot branch_checkpoint goal_runtime goal_turn_end user_text_elements agent_bootstrap
    agent_launch_prompt agent_retry agent_session_ready"""

_WRITE_TOOL = Tool("write", ("file_path", "notebook_path"))
_SUBAGENT_TOOL = Tool("subagent", ("subagent_type", "name", "to"))


# The transcript: a chain of records that each name their session and hold parts in Gemini's shape


def _is_record(record: Record) -> bool:
    has_body = isinstance(dig(record, "message", "parts"), list) or "systemPayload" in record
    return has_body and "sessionId" in record and "parentUuid" in record


class _Transcript:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.session = Session(source)
        self.decisions: Dict[Any, Any] = {}
        self.chain = Chain(source)
        self.backups: Set[str] = set()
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
            if origin:
                self.session.rank += 1
        self.session.project, self.session.branch = record.get("cwd"), record.get("gitBranch")
        self.session.ran_version(record.get("version"))
        self.key, self.time = dig(record, "forkedFrom", "messageUuid") or record["uuid"], record.get("timestamp")

    def _describe_subagent(self) -> Events:
        meta = self.source.lookup(f"{self.source.stem}.meta.json")
        self.session.title, mode = meta.get("description"), text_of(meta.get("resolvedApprovalMode"))
        self.session.model = dig(meta, "persistedCliFlags", "model")
        yield self.session.permission(mode, APPROVAL_MODES.get(mode, ""), borrowed(self.time))

    def note(self, action: str, text: Any, **fields: Any) -> Any:
        return [self.session.system(action, text, self.time, key=self.key, **fields)]


def _user(reader: _Transcript, record: Record) -> Events:
    content, kind = parts_of(record["message"]["parts"]), record.get("subtype")
    text = joined_text(content)
    shown, command, reader.command = dig(record, "systemPayload", "displayText"), reader.command, ""
    if record.get("isSidechain"):
        yield from reader.note("context", text, actor="agent")
    elif command and text_of(shown).strip() == command:
        yield reader.session.system("context", text, reader.time, key=reader.key)
    elif kind == "cron":
        yield reader.session.user(text, reader.time, key=reader.key, actor="program")
    elif kind in _TYPED_SUBTYPES and record.get("provenance") in (None, "real_user"):
        yield from prompt_events(reader.session, content, reader.time, reader.key, shown)
    else:
        yield from reader.note("context", text)


def _assistant(reader: _Transcript, record: Record) -> Events:
    session = reader.session
    session.model = record.get("model") or session.model
    for index, part in enumerate(
        parts_of(dig(record, "message", "parts") if "usageMetadata" in record else record["message"]["parts"])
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
                part_text(part), reader.time, key=key
            )


def _result(reader: _Transcript, record: Record) -> Events:
    content, detail = parts_of(record["message"]["parts"]), record.get("toolCallResult") or {}
    responses, extras = split_responses(content)
    for index, response in enumerate(responses or [{}]):
        call_id, name = response.get("id") or detail.get("callId"), text_of(response.get("name"))
        text = text_of([response_text(response), *(() if index else extras)])
        failed = has_failed(response) or detail.get("status") in ("error", "cancelled")
        outcome, code, approval = judge(name, text, failed)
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
        if outcome == "ok" and detail.get("status") not in ("success", None) and type(stored) is not int:
            result.outcome, result.exit_code = "", None
        if reader.session.wants_edits:
            result.edits = edits_shown(detail.get("resultDisplay")) or result.edits
        yield from ANSWERS.with_words(with_saved_output(result))


def _telemetry(reader: _Transcript, record: Record) -> Events:
    event = record["systemPayload"]["uiEvent"]
    if event.get("decision"):
        reader.decisions[event.get("call_id")] = event["decision"]
        reader.source.used()
    elif text_of(event.get("event.name")).endswith("api_error"):
        yield from reader.note("other", event.get("error_message") or event.get("error"), name="api_error")


def _slash_command(reader: _Transcript, record: Record) -> Events:
    payload = record["systemPayload"]
    if payload.get("phase") != "result":
        reader.command = payload["rawCommand"].strip()
        yield slash_command(reader.session, reader.command, reader.time, reader.key)


def _compaction(reader: _Transcript, record: Record) -> Any:
    summary = parts_of(dig(record, "systemPayload", "compressedHistory", 0, "parts"))
    return reader.note("compaction", summary or "history compacted")


def _sets(attribute: str, field: str) -> Handler:
    def handle(reader: _Transcript, record: Record) -> None:
        setattr(reader.session, attribute, record["systemPayload"].get(field))
        reader.source.used()

    return handle


def _says(action: str, label: str) -> Handler:
    return lambda reader, record: reader.note(action, f"{label}: {to_json(record.get('systemPayload'))}")


_MESSAGES: Dict[str, Handler] = {"user": _user, "assistant": _assistant, "tool_result": _result}


def _file_history(reader: _Transcript, record: Record) -> Events:
    for snapshot in dig(record, "systemPayload", "snapshots") or () if reader.session.wants_contents else ():
        yield from backups(reader.session, "../../../file-history", snapshot["trackedFileBackups"], reader.backups)


_SYSTEM: Dict[str, Handler] = {
    "file_history_snapshot": _file_history,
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


def _read_transcript(source: Source) -> Events:
    reader = _Transcript(source)
    yield from source.each(source.jsonl(), reader.record)
    if source.name:  # carved records have gaps of their own
        yield from reader.chain.breaks()


# Usage records, scheduled tasks and to-do lists


def _read_usage(source: Source) -> Events:
    def on_run(run: Dict[str, Any]) -> Events:
        session = Session(source, run["sessionId"], project=run.get("project"))
        if run.get("models"):  # a run that asked the model nothing has no transcript
            yield session.trace(source.name, run.get("timestamp"), certain=False)

    return source.each(source.jsonl(), on_run)


def _read_schedule(source: Source) -> Events:
    def on_task(session: Session, task: Dict[str, Any]) -> Events:
        yield _settings.schedule(
            session, task.get("name") or task.get("id"), task["prompt"], task, task.get("createdAt")
        )

    tasks = source.json()
    tasks = tasks["tasks"] if isinstance(tasks, dict) else tasks
    return source.each(tasks, on_task, Session(source, project=project_of(source)), ref="tasks")


def _read_todos(source: Source) -> Events:
    yield Session(source, source.stem).trace("todos", source.mtime, certain=False)


def _trimmed_read(text: str, arguments: Any) -> Optional[Edit]:
    """It drops the spaces at the end of each line, so this is not the file as it was stored."""
    read = WHOLE_READ(text, arguments)
    return read and read._replace(rebuilt=True)


PARSER = Parser(
    agent="qwen-code",
    validated="capture",
    checked_version="0.24.4",
    stores=[
        Store(
            ("projects/*/chats/*.jsonl", "projects/*/chats/archive/*.jsonl", "projects/*/subagents/*/*.jsonl"),
            _read_transcript,
            signature=_SIGNATURE,
            confirms=_is_record,
        ),
        Store("tmp/*/chats/*.jsonl", _read_transcript),
        Store("tmp/*/chats/*.json", read_chat_document),
        Store("usage_record.jsonl", _read_usage, rank=1, secondary=True),
        Store("todos/????????-????-*.json", _read_todos, rank=1, secondary=True),
        Store("scheduled_tasks.json", _read_schedule),
        *HISTORY_STORES,
        *settings_stores(".qwen", "qwen-code", "QwenCode"),
    ],
    tools={
        **TOOLS,
        "read_file": TOOLS["read_file"]._replace(returns=_trimmed_read),
        **dict.fromkeys(("edit", "notebook_edit"), _WRITE_TOOL),
        **dict.fromkeys(("agent", "task", "create_sub_session", "send_message", "workflow"), _SUBAGENT_TOOL),
        **dict.fromkeys(("zoom_image", "display_image"), Tool("read", "file_path")),
        "monitor": Tool("shell", "command"),
        "exec": Tool("code"),
        "web_search": Tool("web", "query"),
        "lsp": Tool("search", ("query", "filePath")),
        "skill": Tool("other", "skill"),
        "cron_create": Tool("other", "prompt"),
    },
    mcp_names=r"(?:mcp__)?(.+?)__(.+)",
    skips=(
        "*.meta.json",
        "*.runtime.json",
        "*.worktree.json",
        "sessions/*.json",
        "usage/**",
        "extensions/**",
        "skills/**",
    ),
)
