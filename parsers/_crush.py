"""Crush's database. The early OpenCode, written in Go, is its ancestor and has the same tables."""

import re
from typing import Any, Dict, List, Optional, Set, Tuple

from ._content import describe_base64, dig, maybe_json, text_of
from ._contract import Events, Session, Source
from ._edits import Edit, attaching
from ._time import borrowed

_EXIT_CODE = re.compile(r"(?:\A|\n)Exit code (-?\d{1,10})\s*(?:<cwd>[^\n]*</cwd>\s*)?\Z")
_ABORTED = re.compile(r"Command was aborted before completion\s*(?:<cwd>[^\n]*</cwd>\s*)?\Z")
_REFUSALS = {"User denied permission": "person", "Permission denied": "", "Tool call blocked by hook": "rule"}
_REQUEUED = "The previous session was interrupted because it got too long"
_ORDINARY_ENDS = ("end_turn", "tool_use", "stop", "unknown", "")


def read_database(source: Source) -> Events:
    db = source.database()
    if db.tables() and "parts" not in db.columns("messages"):
        source.problem("unknown schema: it has no messages table with a parts column")
    reader = _Reader(source)
    yield from source.each(db.rows("sessions"), reader.on_session)
    yield from source.each(db.rows("messages", order_by=("created_at",)), reader.on_message)
    if any(session.wants_contents for session in reader.sessions.values()):
        for row in db.rows("files", order_by=("created_at",)):
            # A new file starts with an empty version. In whole seconds, a time does not tell before from after.
            if row.get("content") and row.get("path"):
                kept = Edit(row["path"], "stored", after=row["content"])
                yield reader.session(row.get("session_id")).files(
                    [kept], borrowed(row.get("created_at")), key=row.get("id")
                )


class _Reader:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.sessions: Dict[Any, Session] = {}
        self.summaries: Dict[Any, Any] = {}
        self.headless = _headless_sessions(source)

    def session(self, session_id: Any) -> Session:
        if session_id not in self.sessions:
            started = "headless" if session_id in self.headless else ""
            self.sessions[session_id] = Session(self.source, session_id, started=started)
            if not self.source.project and self.source.parts[:-1] in ([".crush"], [".opencode"]):
                self.sessions[session_id].project = self.source.base  # it was run in the home itself
        return self.sessions[session_id]

    def on_session(self, row: Dict[str, Any]) -> Events:
        session = self.session(row["id"])
        session.title, session.parent = row.get("title"), row.get("parent_session_id")
        session.time = row.get("created_at")
        self.summaries[row["id"]] = row.get("summary_message_id")
        yield session.system("session", f"session created: {text_of(session.title)}", session.time, key=row["id"])

    def on_message(self, row: Dict[str, Any]) -> Events:
        session = self.session(row["session_id"])
        session.model = row.get("model") or session.model
        if row["role"] not in ("user", "assistant", "tool", "system"):
            self.source.unknown(f"role:{row['role']}")
            return
        is_summary = row.get("is_summary_message") or self.summaries.get(session.id) == row["id"]
        parts = self.source.loads(row["parts"])
        message = {**row, "is_summary_message": is_summary, "time": _time(row, parts)}
        yield from self.source.each(enumerate(parts), self.on_part, session, message, ref="parts")

    def on_part(self, session: Session, message: Dict[str, Any], numbered: Tuple[int, Any]) -> Events:
        index, part = numbered
        handle = _PARTS.get(part["type"])
        if handle is None:
            self.source.unknown(f"part:{part['type']}")
            return
        for event in handle(session, message, part["data"], message["time"]):
            if event:
                event.key = (message["id"], index)
                yield event


def _time(row: Dict[str, Any], parts: Any) -> Any:
    """A reply's row dates from the start of the request, and finishes only once its tools have run."""
    thought_until = next(filter(None, (dig(part, "data", "finished_at") for part in parts)), None)
    has_calls = any(dig(part, "type") == "tool_call" for part in parts)
    return thought_until or (None if has_calls else row.get("finished_at")) or row["created_at"]


def _headless_sessions(source: Source) -> Set[str]:
    log = source.near("logs/crush.log")
    try:
        lines = [line for line in log.peek().lines() if "non-interactive run" in line] if log else []
    except OSError:  # it is reported where the log itself is read
        lines = []
    return {text_of(dig(maybe_json(line), "session_id")) for line in lines}


def _on_text(session: Session, message: Dict[str, Any], data: Dict[str, Any], time: Any) -> Events:
    text = text_of(data["text"])
    is_subagent = bool(session.parent) or "$$" in str(session.id)
    if message["is_summary_message"]:
        yield session.system("compaction", text, time)
    elif message["role"] == "assistant":
        yield session.assistant(text, time)
    elif message["role"] != "user" or is_subagent or text.startswith(_REQUEUED):
        yield session.system("context", text, time, actor="agent" if is_subagent else "")
    else:
        yield session.user(text, time)


def _on_reasoning(session: Session, _message: Dict[str, Any], data: Dict[str, Any], time: Any) -> Events:
    yield session.thinking(data["thinking"], data.get("started_at") or time)


def _on_call(session: Session, _message: Dict[str, Any], data: Dict[str, Any], time: Any) -> Events:
    yield session.call(data["name"], data.get("id"), data.get("input"), time)


def _on_result(session: Session, _message: Dict[str, Any], data: Dict[str, Any], time: Any) -> Events:
    text = text_of([data["content"], describe_base64(data["data"], data["mime_type"]) if data.get("data") else ""])
    result = session.result(data["tool_call_id"], text, time, name=data.get("name"))
    refusal = next((start for start in _REFUSALS if text.startswith(start)), None)
    if data.get("is_error"):
        result.outcome, result.approval = ("denied", _REFUSALS[refusal]) if refusal else ("error", "")
    elif result.tool_name in ("bash", "job_output"):
        result.outcome, result.exit_code = _judge_command(result.tool_name, text, maybe_json(data.get("metadata")))
    elif "is_error" in data and not result.tool_name.startswith("mcp_"):  # a server's own error flag is not stored
        result.outcome = "ok"
    if session.wants_edits and result.tool_name in ("edit", "multiedit", "write"):
        result.edits = _changed(maybe_json(data.get("metadata")))
    yield result


def _changed(metadata: Any) -> List[Edit]:
    before, after = dig(metadata, "old_content"), dig(metadata, "new_content")
    if before or after:
        return [Edit("", "modify" if before else "create", before, after or "")]
    diff = text_of(dig(metadata, "diff"))
    return [Edit(operation="modify", patch=diff)] if diff and "\n@@ -0,0 " not in diff else []


def _judge_command(tool: str, text: str, metadata: Any) -> Tuple[str, Optional[int]]:
    """Crush adds a last line for every failure, so a finished command without one succeeded."""
    failed = _EXIT_CODE.search(text[-5000:])
    if failed and int(failed.group(1)):
        return "error", int(failed.group(1))
    if _ABORTED.search(text[-5000:]):
        return "error", None
    finished = tool == "bash" and dig(metadata, "end_time") and not dig(metadata, "background")
    return "ok" if finished or dig(metadata, "done") or (tool == "bash" and text == "no output") else "", None


def _on_typed_command(session: Session, _message: Dict[str, Any], data: Dict[str, Any], time: Any) -> Events:
    yield session.call("shell_command", "", {"command": data["command"]}, time, actor="person")
    yield session.result(session.last_call, data.get("output"), time, actor="person", exit_code=data.get("exit_code"))


def _on_attachment(session: Session, _message: Dict[str, Any], data: Dict[str, Any], time: Any) -> Events:
    content = describe_base64(text_of(data.get("Data") or data.get("url")), text_of(data.get("MIMEType")))
    yield attaching(session.system("context", f"attached: {content}", time, target=data.get("Path")))


def _on_finish(session: Session, _message: Dict[str, Any], data: Dict[str, Any], time: Any) -> Events:
    if data["reason"] not in _ORDINARY_ENDS:
        text = text_of([f"the turn ended: {data['reason']}", data.get("message"), data.get("details")])
        yield session.system("other", text, time)


_PARTS = {
    "text": _on_text,
    "reasoning": _on_reasoning,
    "tool_call": _on_call,
    "tool_result": _on_result,
    "shell_command": _on_typed_command,
    "image_url": _on_attachment,
    "binary": _on_attachment,
    "finish": _on_finish,
}
