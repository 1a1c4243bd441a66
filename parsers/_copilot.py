"""The event log and the search index that Copilot CLI, the Copilot app and Copilot Chat share.

The log has every event with its time. Every key comes from the record alone, so that a fork's copy or a carved record
matches the original. The index keeps only each prompt and its last reply, but outlives the log.
"""

import contextlib
import re
from typing import Any, Dict, List, NamedTuple, Optional, Set, Tuple

from ._content import between, dig, required_text, text_of, to_json
from ._contract import IGNORE, Event, Events, Held, Row, Session, Source, Unreadable
from ._edits import Edit, attaching, numbered_read
from ._speakers import Answers, words_after
from ._time import borrowed
from ._transcripts import check_version

Record = Dict[str, Any]

_EXIT_CODE = re.compile(r"<(?:[^<>\n]{1,140} )?(?:completed|exited) with exit code (-?\d{1,10})>\s*\Z")
_STILL_RUNNING = re.compile(r"<command (?:with (?:shellId|id)|started|is still running)[^<>]{0,500}>\s*\Z")
_SHELLS = ("bash", "powershell", "local_shell", "run_in_terminal")
REFUSALS = {"rejected": "person", "denied": "rule"}
_ANSWERS = Answers(
    refusal=words_after(r"The user rejected this tool call\. User feedback: "),
    questions={"ask_user": words_after(r"User (?:responded|selected):")},
)
_BY_PERSON = ("approved-for-session", "approved-for-location", "denied-interactively-by-user")
_APPROVAL = {"allow-all": "off", "assisted": "partial", "manual": "on"}
_OLDER_MODES = {"on": "allow-all", "auto": "assisted", "off": "manual", True: "allow-all", False: "manual"}
_NOTICES = """abort session.error session.warning session.info session.mode_changed session.handoff
session.task_complete session.remote_steerable_changed session.schedule_cancelled session.snapshot_rewind
session.import_legacy subagent.failed subagent.selected"""
_NOISE = """assistant.turn_start assistant.turn_end assistant.intent assistant.usage session.usage_record
session.usage_checkpoint session.usage_info session.idle session.title_changed session.plan_changed
session.workspace_file_changed session.compaction_start session.schedule_rearmed session.autopilot_objective_changed
session.session_limits_changed session.binary_asset session.canvas.recorded session.canvas.removed hook.start
subagent.started subagent.configured subagent.completed subagent.deselected tool_search.activated
external_tool.requested external_tool.completed tool.execution_partial_result tool.execution_progress"""
SIGNATURE = tuple(
    b'{"type":"%s' % family
    for family in b"session. user.message system. assistant. tool. permission. skill. subagent. hook. abort".split()
)

_NEWEST_SCHEMA = 8
_COMPARED_LENGTH = 200


# The event log


class _Log:
    """What is known of one log so far. Subagents write into their parent's."""

    def __init__(self, main: Session) -> None:
        self.main = main
        self.children: Dict[str, Session] = {}
        self.announced: Dict[Tuple[str, Any], int] = {}  # calls with a row and no result yet; ids can repeat
        self.typed: Set[Any] = set()  # calls that the person made
        self.asked: Dict[Any, Any] = {}  # from a permission request to its call
        self.decided: Dict[Any, Tuple[bool, str]] = {}  # from a call to whether it was refused, and who decided
        self.unanswered: Dict[Any, Held] = {}  # by call: a request for permission that was cancelled

    def session_of(self, record: Record) -> Session:
        main, agent = self.main, text_of(record.get("agentId") or dig(record, "data", "parentToolCallId"))
        if not agent:
            return main
        if agent not in self.children:
            child_id = f"{main.id}/{agent}" if main.id else ""
            self.children[agent] = Session(main.source, child_id, parent=main.id)
        child = self.children[agent]
        child.project, child.branch = main.project, main.branch
        return child


class _Step(NamedTuple):
    """One record, with the log and the session that it belongs to."""

    log: _Log
    session: Session
    kind: str
    data: Record
    time: Any
    id: Any
    previous: Any

    def system(self, action: str, text: Any, **more: Any) -> Optional[Event]:
        return self.session.system(action, text, self.time, key=self.id, **more)


def read_events(source: Source, session: Session) -> Events:
    """The events of a log. `session` holds what is known from elsewhere; the log's own header overrides it."""
    log = _Log(session)
    yield from source.each(source.jsonl(), _on_record, log)
    yield from source.each(log.unanswered.values(), _never_ran)


def is_event(record: Record) -> bool:
    """Whether a record found in raw bytes belongs to such a log."""
    return (
        record["type"] in _HANDLERS
        and isinstance(record["data"], dict)
        and {"id", "timestamp", "parentId"} <= set(record)
    )


def _on_record(log: _Log, record: Record) -> Events:
    kind = record["type"]
    if kind.startswith("model."):  # the traffic behind a reply or a summary, which has a record of its own
        return
    handler = _HANDLERS.get(kind) or log.main.source.unknown(kind) or IGNORE
    if handler is not IGNORE:
        where = (record.get("timestamp"), record.get("id"), record.get("parentId"))
        yield from handler(_Step(log, log.session_of(record), kind, record["data"], *where)) or ()


def _on_start(at: _Step) -> Events:
    session, data = at.session, at.data
    if data.get("sessionId") and session.id and not session.source.name:
        # Raw bytes can hold one log right after another.
        session = at.log.main = Session(session.source)
        at.log.children.clear()
    session.id = data.get("sessionId") or session.id
    session.parent = data.get("detachedFromSpawningParentSessionId") or session.parent
    session.model = data.get("selectedModel") or session.model
    _move(session, data.get("context") or {})
    check_version(session.source, data.get("version"), 1)
    session.ran_version(data.get("copilotVersion"))
    facts = {name: data[name] for name in ("producer", "copilotVersion", "remoteSteerable") if data.get(name)}
    yield at._replace(session=session).system("session", f"{at.kind} {to_json(facts) if facts else ''}".strip())


def _move(session: Session, context: Record) -> None:
    if context.get("cwd"):
        session.project, session.branch = context["cwd"], context.get("branch") or ""


def _on_model(at: _Step) -> None:
    at.session.model = at.data.get("newModel") or at.data.get("chosenModel") or at.data.get("model") or ""


def _on_mode(at: _Step) -> Events:
    data = at.data
    mode = (
        data.get("mode")
        or _OLDER_MODES.get(data.get("allowAllPermissionMode"))
        or _OLDER_MODES[data["allowAllPermissions"]]
    )
    yield at.session.permission(mode, _APPROVAL.get(mode, ""), at.time, key=at.id)


def _on_prompt(at: _Step) -> Events:
    text, origin = required_text(at.data["content"]), text_of(at.data.get("source"))
    if at.session is not at.log.main or origin.startswith("agent-"):
        yield at.system("context", text, actor="agent")
    elif origin.startswith("schedule"):
        yield at.session.user(text, at.time, key=at.id, actor="program")
    elif at.data.get("isAutopilotContinuation") or origin not in ("", "user") and not origin.startswith("command"):
        yield at.system("context", text, name=origin)
    else:
        yield at.session.user(text, at.time, key=at.id)
    attached = [_attachment(item) for item in at.data.get("attachments") or ()]
    event = at.session.system("context", attached, at.time, key=at.id and (at.id, "attached"), name="attachments")
    yield attaching(event, *(dig(item, "path") or dig(item, "filePath") for item in at.data.get("attachments") or ()))


def _attachment(item: Any) -> str:
    return text_of(item) if dig(item, "data") else to_json(item)


def _on_system_prompt(at: _Step) -> Events:
    yield at.system("context", between(text_of(at.data["content"]), "custom_instruction"), name="instructions")


def _on_reply(at: _Step) -> Events:
    session, data = at.session, at.data
    session.model = data.get("model") or session.model
    yield session.thinking(data.get("reasoningText"), at.time, key=at.id)
    yield session.assistant(data["content"], at.time, key=at.id, twin=text_of(data["content"]))
    for request in data.get("toolRequests") or ():
        yield _call(at, request["name"], request, at.id)


def _on_reasoning(at: _Step) -> Events:
    yield at.session.thinking(at.data["content"], at.time, key=at.id)


def _call(at: _Step, name: Any, call: Record, message_id: Any, actor: str = "agent") -> Event:
    call_id = call["toolCallId"]
    at.log.announced[at.session.id, call_id] = at.log.announced.get((at.session.id, call_id), 0) + 1
    key = message_id and (message_id, call_id)
    event = at.session.call(name, call_id, call.get("arguments"), at.time, key=key, actor=actor)
    if call.get("mcpServerName"):
        event.action, event.target = "mcp", f"{call['mcpServerName']}/{call.get('mcpToolName') or name}"
    return event


def _on_tool_start(at: _Step) -> Events:
    """This repeats the request, if that survives. It follows the request, so its parent's id gives the same key."""
    if (at.session.id, at.data["toolCallId"]) not in at.log.announced:
        yield _call(at, at.data["toolName"], at.data, at.previous or at.id)


def _on_typed_tool(at: _Step) -> Events:
    at.log.typed.add(at.data["toolCallId"])
    event = _call(at, at.data["toolName"], at.data, at.id, "person")
    event.twin = event.target.strip()
    yield event


def _on_tool_end(at: _Step) -> Events:
    data, log, call_id = at.data, at.log, at.data["toolCallId"]
    parts = [text_of(dig(data, "result", "content")), text_of(dig(data, "error", "message") or data.get("error"))]
    text = "\n".join(dict.fromkeys(filter(None, parts)))
    refused, decider = log.decided.pop(call_id, (False, ""))
    refuser = REFUSALS.get(text_of(dig(data, "error", "code")))
    if refuser and text.startswith("The user rejected this tool call"):
        refuser = "person"  # a refusal that came with words has the code of a rule's
    outcome, exit_code = ("denied", None) if refused or refuser else _verdict(at.session.tool_of(call_id), data, text)
    actor = "person" if data.get("isUserRequested") or call_id in log.typed else "agent"
    waiting = log.announced.pop((at.session.id, call_id), 0) - 1
    if waiting > 0:
        log.announced[at.session.id, call_id] = waiting
    log.typed.discard(call_id)
    log.unanswered.pop(call_id, None)
    verdict: Record = {"outcome": outcome, "exit_code": exit_code, "approval": decider or refuser or ""}
    result = at.session.result(call_id, text, at.time, key=at.id, actor=actor, **verdict)
    if at.session.wants_edits:
        result.edits = _files_in(result, text_of(dig(data, "result", "detailedContent")))
    yield from _ANSWERS.with_words(result)


def _files_in(result: Event, shown: str) -> List[Edit]:
    """The screen has every view and edit as a diff. That alone tells a numbered list from a view with line numbers."""
    is_diff = shown.lstrip().startswith("diff --git")
    if result.tool_name in ("edit", "str_replace", "insert"):
        return [Edit(patch=shown)] if is_diff else []
    if not result.edits:
        return []
    on_screen = "\n".join(line[1:].rstrip("\r") for line in shown.partition(" @@\n")[2].split("\n"))
    if is_diff and on_screen.rstrip() == result.text.replace("\r\n", "\n").rstrip():
        return list(result.edits)
    return list(filter(None, [numbered_read(r"(\d+)\. ?", hides_end=False)(result.text, {})]))


def exit_code_in(output: str) -> Optional[str]:
    found = _EXIT_CODE.search(output[-300:])
    return found.group(1) if found else None


def _verdict(tool: str, data: Record, text: str) -> Tuple[str, Any]:
    """`success` says that the tool ran, and is true for a command that failed."""
    exit_code = dig(data, "shellExecution", "exitCode")
    is_shell = not tool or tool.endswith(_SHELLS)
    if exit_code is None and is_shell:
        exit_code = exit_code_in(text)
    if data.get("success") is False:
        return "error", exit_code
    if exit_code is not None or is_shell or _STILL_RUNNING.search(text[-600:]):
        return "", exit_code
    return "ok" if data.get("success") is True else "", None


def _on_question(at: _Step) -> None:
    at.log.asked[at.data["requestId"]] = dig(at.data, "permissionRequest", "toolCallId")


def _on_decision(at: _Step) -> Events:
    data = at.data
    asked_for = at.log.asked.pop(data.get("requestId"), None)
    kind, origin = required_text(data["result"]["kind"]), text_of(data.get("decisionSource"))
    refused = kind.startswith("denied")
    by_person = origin.startswith("human") or (kind in _BY_PERSON and not origin)
    decider = "person" if by_person else "rule" if refused or origin else ""
    call_id = data.get("toolCallId") or asked_for
    at.log.decided[call_id] = (refused, decider)
    if kind == "cancelled" and call_id:
        at.log.unanswered[call_id] = at.session.source.hold([at, call_id])
    yield at.system("other", to_json(data), name=at.kind, target=kind, actor="person" if by_person else "")


def _never_ran(cancelled: List[Any]) -> Events:
    """Escape at the question ends the turn, and the call gets no record of its end."""
    at, call_id = cancelled
    text = f"not run: the request for permission was cancelled ({text_of(at.data['result'].get('reason'))})"
    yield at.session.result(call_id, text, at.time, key=at.id, outcome="denied")


def _on_compaction(at: _Step) -> Events:
    yield at.system("compaction", at.data.get("summaryContent") or f"{at.kind} {to_json(at.data)}")


def _on_context(at: _Step) -> Events:
    yield at.system("context", at.data["content"], name=at.data.get("name") or at.kind, target=at.data.get("path"))


def _on_schedule(at: _Step) -> Events:
    yield at.system("schedule", to_json(at.data), target=at.data["prompt"], name=at.data.get("id"))


def _on_hook_end(at: _Step) -> Events:
    """Only what a hook answered is kept: its input repeats the conversation."""
    answer = {name: at.data[name] for name in ("output", "error") if at.data.get(name)}
    yield at.system("context", answer, name=f"hook {at.data['hookType']}", actor="program")


def _on_shutdown(at: _Step) -> Events:
    yield at.system(
        "session", " ".join(filter(None, (at.kind, at.data.get("shutdownType"), at.data.get("errorReason"))))
    )


def _on_notice(at: _Step) -> Events:
    yield at.system(
        "other" if at.kind.endswith(("error", "warning", "info")) else "session", to_json(at.data), name=at.kind
    )


_HANDLERS: Dict[str, Any] = {
    **dict.fromkeys(_NOISE.split(), IGNORE),
    **dict.fromkeys(_NOTICES.split(), _on_notice),
    **dict.fromkeys(("session.start", "session.resume"), _on_start),
    **dict.fromkeys(("session.model_change", "session.auto_mode_resolved"), _on_model),
    **dict.fromkeys(("session.compaction_complete", "session.truncation", "session.context_cleared"), _on_compaction),
    **dict.fromkeys(("skill.invoked", "system.notification"), _on_context),
    "session.context_changed": lambda at: _move(at.session, at.data),
    "session.permissions_changed": _on_mode,
    "session.schedule_created": _on_schedule,
    "session.shutdown": _on_shutdown,
    "user.message": _on_prompt,
    "system.message": _on_system_prompt,
    "assistant.message": _on_reply,
    "assistant.reasoning": _on_reasoning,
    "tool.user_requested": _on_typed_tool,
    "tool.execution_start": _on_tool_start,
    "tool.execution_complete": _on_tool_end,
    "permission.requested": _on_question,
    "permission.completed": _on_decision,
    "hook.end": _on_hook_end,
}


# The search index: `session-store.db`


class LoggedPrompts:
    """The prompts that an event log still has. Second stores hold injected ones like typed ones, and may cut them."""

    def __init__(self, log: Optional[Source]) -> None:
        self.exists = log is not None
        self._left: Dict[str, int] = {}
        with contextlib.suppress(OSError, Unreadable, ValueError):  # the log's own reader reports these
            for line in log.peek().lines() if log else ():
                if log and '"user.message"' in line[:100]:
                    self._add(log, line)

    def _add(self, log: Source, line: str) -> None:
        with contextlib.suppress(ValueError, LookupError, TypeError, AttributeError):
            start = log.loads(line)["data"]["content"].strip()[:_COMPARED_LENGTH]
            self._left[start] = self._left.get(start, 0) + 1

    def take(self, prompt: Any) -> bool:
        """Use up one of the log's copies of this prompt. False if none is left."""
        start = text_of(prompt).strip()[:_COMPARED_LENGTH]
        self._left[start] = self._left.get(start, 0) - 1
        return self._left[start] >= 0


class _SearchIndex:
    def __init__(self, source: Source) -> None:
        self.source = source
        self._sessions: Dict[Any, Tuple[Session, LoggedPrompts]] = {}

    def open(self, session_id: Any) -> Tuple[Session, LoggedPrompts]:
        source = self.source
        if session_id not in self._sessions:
            row: Any = source.database().first("sessions", id=session_id) or {}
            session = Session(
                source, session_id, project=row.get("cwd"), branch=row.get("branch"), title=row.get("summary")
            )
            self._sessions[session_id] = session, LoggedPrompts(source.near(f"session-state/{session_id}/events.jsonl"))
        return self._sessions[session_id]


def read_session_store(source: Source) -> Events:
    """The turns that the event logs have lost. Its `Store` must be `secondary`."""
    database, index = source.database(), _SearchIndex(source)
    check_version(source, dig(database.first("schema_version"), "version"), _NEWEST_SCHEMA)
    yield from source.each(database.rows("turns"), _on_turn, index)
    yield from source.each(database.rows("session_files"), _on_file, index)


def _on_turn(index: _SearchIndex, row: Row) -> Events:
    """The row is written when the turn ends, or later, so its time is neither the prompt's nor the reply's."""
    session, logged = index.open(row["session_id"])
    if not logged.take(row["user_message"]):
        time, reply = borrowed(row["timestamp"]), text_of(row["assistant_response"])
        yield session.user(row["user_message"], time)
        yield session.assistant(reply, time, twin=reply)
        yield session.trace(index.source.name, row["timestamp"])


def _on_file(index: _SearchIndex, row: Row) -> Events:
    session, logged = index.open(row["session_id"])
    path, tool = row["file_path"], text_of(row.get("tool_name"))
    if not logged.exists:
        text = f"The session's {tool or 'unnamed'} tool touched {path}"
        yield session.system("other", text, row.get("first_seen_at"), target=path, name=tool)
