"""Muse Code appends every event of a session to one log, with times to the microsecond, exit codes, and who decided on
each approval. Its records are numbered, so lines that were removed leave a gap.

The format is not published. An approval by `rule` may be a model's judgement: the decision's own row says which. The
logs of that model's reviews have a false clock, and are left out. The input history has no times.
"""

import contextlib
import itertools
import re
from typing import Any, Dict, List, Optional, Set, Tuple

from . import _settings, _time
from ._content import dig, maybe_json, text_of, to_json
from ._contract import IGNORE, Event, Events, Held, Parser, Row, Session, Source, Store, Tool, Unreadable
from ._edits import replaces
from ._history import typed_input
from ._tools import patch_paths
from ._transcripts import check_version

Record = Dict[str, Any]

_FAILED = "tool failed: "
_MODES = {"yolo": "off", "normal": ""}
_REFUSALS = ("den", "reject", "abort")  # how the words for a refusal start
_EXIT_CODE = re.compile(r'^  "exit_code": (-?\d{1,10}),', re.MULTILINE)
_HEAD_LINES = 20
_FACTS = ("runtime.session.metadata", "runtime.session.route_facts", "session.workspace_branch.observed")
# Families of records that only track the runtime's own work, or repeat a prompt.
_BOOKKEEPING = (
    "task",
    "approval:",
    "session.",
    "tool_batch.",
    "runtime.command_intake.",
    "runtime.user_intent.",
    "runtime.session.",
    "run:model_",
    "run:provider_",
    "run:task_",
    "run:goal_usage",
    "run:resource_usage",
    "run:reasoning_summary_delta",
)


# The session log: numbered envelopes, most of them bookkeeping.


class _Log(Session):
    def __init__(self, source: Source, id: str, parent: Any = "", project: Any = "") -> None:
        super().__init__(source, id, parent=parent, project=project)
        self.streams: Dict[str, _Log] = {id: self}
        self.has_begun = False
        self.at: Any = None  # the time of the current envelope
        self.sequence: Optional[int] = None
        self.gaps: List[str] = []
        self.effects: Dict[str, Any] = {}  # how each call ended
        self.asked: Dict[str, str] = {}  # the call of each pending approval
        self.decisions: Dict[str, Record] = {}
        self.queued: Set[str] = set()

    def owner_of(self, envelope: Record) -> "_Log":
        """A log can also hold its subagents' records, each under a stream of its own."""
        name = text_of(dig(envelope, "stream", "id")) or self.id
        if not self.has_begun:
            self.streams[name], self.has_begun = self, True
        if name not in self.streams:
            self.streams[name] = _Log(self.source, name, self.id, self.project)
            self.streams[name].rank = 1
        return self.streams[name]

    def follow(self, sequence: Any) -> None:
        if type(sequence) is not int:
            self.sequence = None
            return
        if self.sequence is not None and sequence > self.sequence + 1:
            self.gaps.append(f"{self.sequence} and {sequence}")
        self.sequence = max(sequence, self.sequence or 0)

    def prompt(self, text: Any) -> Optional[Event]:
        return self.system("context", text, self.at, actor="agent") if self.parent else self.user(text, self.at)


def _workspace_above(source: Source) -> Any:
    """Only the topmost session of a family records its workspace."""
    top = source.near("/" + source.relative.split("/subagent/")[0] + "/session.jsonl")
    with contextlib.suppress(OSError, Unreadable):
        for record in itertools.islice(top.peek().jsonl() if top else (), _HEAD_LINES):
            root = dig(record, "payload", "record", "workspace_root")
            if root:
                return root
    return ""


def read_log(source: Source) -> Events:
    log = _Log(source, source.parts[-2])
    if source.parts[-3:-2] == ["subagent"] and len(source.parts) > 3:
        log.parent, log.project = source.parts[-4], _workspace_above(source)
    yield from source.each(source.jsonl(), _on_line, log)
    # A gap proves nothing in a damaged log, nor in one whose numbers several streams may share.
    if log.gaps and not source.has_damage and len(set(log.streams.values())) == 1:
        places = "; ".join(log.gaps[:10]) + ("; and more" if len(log.gaps) > 10 else "")
        yield log.system("session", f"The log lacks records between the numbers {places}.", target="chain_break")


def _on_line(log: _Log, line: Record) -> Events:
    if "retained_marker" in line:
        log.follow(dig(line, "position", "sequence"))
    elif "retained_frame" in line:
        children = line.get("children") or line["retained_frame"]["children"]
        yield from log.source.each(children, _on_child, log, ref="children")
    else:
        yield from _on_envelope(log, line)


def _on_child(log: _Log, child: Record) -> Events:
    return _on_line(log, log.source.loads(child["record_json"]))


def _on_envelope(log: _Log, envelope: Record) -> Events:
    log.follow(envelope.get("sequence"))
    log = log.owner_of(envelope)
    check_version(log.source, envelope.get("schema_version"), (1,))
    kind, payload = envelope["payload_type"], envelope["payload"]
    log.at, body = envelope.get("recorded_at"), payload.get("record") or payload
    if kind == "runtime.session":
        kind, body = payload["kind"], payload.get("event") or body
        kind = f"{kind}:{body['kind']}" if kind in ("run", "approval") else kind
    handle = _HANDLERS.get(kind) or (IGNORE if kind.startswith(_BOOKKEEPING) else log.source.unknown(kind)) or IGNORE
    for index, event in enumerate(handle(log, body) or ()):
        if event and envelope.get("id") and log.at:
            event.key = (text_of(envelope["id"]), text_of(log.at), index)
        if event and log.rank:
            event.fallback = True  # the subagent's own log is the better copy
        yield event


def _on_facts(log: _Log, record: Record) -> None:
    log.project = record.get("workspace_root") or log.project or record.get("cwd")
    log.model = record.get("model_id") or record.get("model") or log.model
    log.branch = dig(record, "reference", "name") or log.branch
    log.source.used()


def _on_mode(log: _Log, record: Record) -> Events:
    mode = text_of(record.get("security_mode") or record.get("effective_mode"))
    if record.get("resume"):
        yield log.system("session", "The session was resumed.", log.at)
    yield log.permission(mode, _MODES.get(mode, ""), log.at)


def _on_profile(log: _Log, record: Record) -> Events:
    yield log.permission(dig(record, "resolved_snapshot", "approval"), "", log.at)


def _on_started(log: _Log, event: Record) -> Events:
    text = text_of(event.get("prompt"))
    if text in log.queued:  # it was typed during the run before, and has its row
        log.queued.remove(text)
    else:
        yield log.prompt(text)


def _on_queued(log: _Log, event: Record) -> Events:
    text = text_of(dig(event, "payload", "prompt") or event.get("body") or event.get("payload"))
    if dig(event, "source", "source") == "user_steer":
        log.queued.add(text)
        yield log.prompt(text)
    else:
        yield log.system("context", text, log.at)


def _on_reply(log: _Log, event: Record) -> Events:
    log.queued.clear()
    yield log.assistant(event["text"], log.at)


def _on_thinking(log: _Log, event: Record) -> Events:
    yield log.thinking(event.get("text"), log.at)


def _on_calls(log: _Log, event: Record) -> Events:
    for call in event["tool_calls"]:
        yield log.call(call["name"], call.get("call_id") or call.get("id"), call.get("args"), log.at)


def _on_effect(log: _Log, record: Record) -> None:
    log.effects[record["call_id"]] = dig(record, "outcome", "kind")
    log.source.used()


def _on_results(log: _Log, event: Record) -> Events:
    for result in event["results"]:
        call_id, text = text_of(result.get("tool_call_id") or result.get("call_id")), text_of(result.get("text"))
        effect, decision = log.effects.pop(call_id, ""), log.decisions.pop(call_id, {})
        is_shell = log.tool_of(call_id).startswith(("bash", "powershell"))
        text, exit_code = _command_output(text) if is_shell else (text, None)
        outcome = "ok" if effect == "completed" and not is_shell else ""
        if text_of(dig(decision, "decision", "kind") or decision.get("decision")).lower().startswith(_REFUSALS):
            outcome = "denied"
        elif effect == "failed" or (exit_code is None and text.startswith(_FAILED)):
            outcome = "error"
        yield log.result(call_id, text, log.at, outcome=outcome, exit_code=exit_code, approval=_decider(decision))


def _command_output(text: str) -> Tuple[str, Any]:
    """A command's result is JSON. One that is still running, or whose JSON was cut short, is kept whole."""
    ran = maybe_json(text)
    if not isinstance(ran, dict):
        match = _EXIT_CODE.search(text) if text.startswith("{") else None
        return text, match and match.group(1)
    is_complete = ran.get("exit_code") is not None and "output" in ran and not ran.get("truncated")
    return text_of(ran["output"]) if is_complete else text, ran.get("exit_code")


def _decider(decision: Record) -> str:
    """A model that judges calls is no person."""
    who = text_of(dig(decision, "decision_source", "kind"))
    return "person" if who.startswith(("user", "human")) else "rule" if who else ""


def _on_request(log: _Log, event: Record) -> Events:
    log.asked[text_of(event.get("pending_action_id"))] = text_of(event.get("tool_call_id"))
    text = f"Approval was asked for {text_of(event.get('tool_name'))}: {text_of(event.get('raw_args'))}"
    yield log.system("other", text, log.at, name="approval")


def _on_decision(log: _Log, event: Record) -> Events:
    call_id = log.asked.pop(text_of(event.get("pending_action_id")), "")
    log.decisions[call_id] = event
    said = {"tool_call_id": call_id, "decision": event["decision"], "decision_source": event.get("decision_source")}
    yield log.system("other", to_json(said), log.at, name="approval")


def _on_end_of_run(log: _Log, event: Record) -> Events:
    if event.get("terminal") != "completed":
        yield log.system("other", [f"The run ended: {text_of(event.get('terminal'))}", event.get("reason")], log.at)


def _on_typed_command(log: _Log, record: Record) -> Events:
    yield log.call("bash", record.get("command_id"), {"command": record["command_text"]}, log.at, actor="person")


def _on_typed_result(log: _Log, record: Record) -> Events:
    call_id, text = record.get("command_id") or log.last_call, record.get("visible_output")
    yield log.result(call_id, text, log.at, actor="person", exit_code=record.get("exit_code"))


_HANDLERS: Dict[str, Any] = {
    **dict.fromkeys((*_FACTS, "run.model.configured", "run:model_completed"), _on_facts),
    **dict.fromkeys(("session.opened.observed", "security_mode"), _on_mode),
    "runtime.session.permission_profile_committed": _on_profile,
    "run:started": _on_started,
    "run:inbox_item_queued": _on_queued,
    "run:assistant_message_committed": _on_reply,
    **dict.fromkeys(("run:reasoning_summary_committed", "run:reasoning_committed"), _on_thinking),
    "run:assistant_tool_calls_committed": _on_calls,
    "tool_batch.effect.terminal": _on_effect,
    "run:tool_result_batch_committed": _on_results,
    "approval:requested": _on_request,
    "approval:decision_applied": _on_decision,
    "run:terminal": _on_end_of_run,
    "user_shell.command": _on_typed_command,
    "user_shell.result": _on_typed_result,
}


# What outlives a log: the input history and the index.


def read_history(source: Source) -> Events:
    """An input is a JSON string, and the line after it says where it was typed."""
    inputs: List[Held] = []

    def on_line(line: str) -> None:
        value = source.loads(line) if line.strip() else None
        if isinstance(value, str):
            inputs.append(source.hold({"text": value}))
        elif value is not None:
            inputs[-1].record.setdefault("place", value)
            source.used()

    yield from source.each(source.lines(), on_line)
    yield from source.each(inputs, _on_input, source)


def _on_input(source: Source, record: Dict[str, Any]) -> Events:
    session = Session(source, dig(record, "place", "session"), project=dig(record, "place", "project"))
    session.started = "interactive"
    yield typed_input(session, record["text"], None, "bash")
    yield session.trace("the input history", certain=False)


def read_index(source: Source) -> Events:
    return source.each(source.database().rows("sessions"), _on_indexed, source)


def _on_indexed(source: Source, row: Row) -> Events:
    session = Session(source, row["session_id"], project=row["workspace_root"], model=row["model_id"])
    session.title = row["title"]
    prompt = session.user(row["first_user_prompt"], _time.borrowed(row["created_at_us"]))
    if prompt:
        prompt.fallback = True  # the index may have shortened it
    yield prompt
    yield session.trace("the index of sessions", row["updated_at_us"], certain=bool(row["prompt_count"]))


# Schedules and settings.


def read_jobs(source: Source) -> Events:
    return source.each(source.database().rows("cron_jobs"), _on_job, Session(source))


def _on_job(session: Session, row: Row) -> Events:
    yield _settings.schedule(session, row["id"], row["prompt"], dict(row), row["created_at_ms"])


def read_settings(source: Source) -> Events:
    config, session = source.config(), Session(source)
    for name in ("mcpServers", "mcp_servers"):
        yield from _settings.mcp_servers(session, config.get(name), name)
    yield from _settings.hooks(session, config.get("hooks"))


PARSER = Parser(
    agent="muse-code",
    validated="sample",
    checked_version="0.2.1",
    stores=[
        Store("sessions/**/*/session.jsonl", read_log),
        Store("tui-history.jsonl", read_history, secondary=True),
        Store("session-index.db", read_index, rank=2, secondary=True),
        Store("cron.db", read_jobs),
        Store(("*muse/settings.json", "*muse/hooks.json"), read_settings),
    ],
    tools={
        **dict.fromkeys(("bash", "powershell"), Tool("shell", "command")),
        "read_file": Tool("read", "path"),
        "write_file": Tool("write", "path"),
        "edit_file": Tool("write", "path", replaces("find", "replace")),
        "apply_patch": Tool("write", lambda call: patch_paths(dig(call, "patch") or call)),
        **dict.fromkeys(("search", "grep", "glob"), Tool("search", ("pattern", "query", "path"))),
        **dict.fromkeys(("web_fetch", "web_search"), Tool("web", ("url", "query"))),
        "subagent_spawn": Tool("subagent", ("prompt", "objective", "task")),
        "cron_create": Tool("other", "prompt"),
    },
    skips=("approval-review/*.jsonl", "sessions/**/goals.db", "sessions/.msp-view-v1/**"),
)
