"""Kimi Code: the log of each agent of a session, with approvals, commands typed with `!`, schedules and the copies of
edited files. An exit code is kept only for a command that failed, and a call that a hook stopped with a reason of its
own looks like one that failed.
"""

import html
from collections import Counter
from typing import Any, Dict, Iterable, Optional

from ._chat import blocks_of
from ._content import between, dig, text_of, to_json
from ._contract import IGNORE, Event, Events, Parser, Session, Source, Store, Tool
from ._edits import backup_of, numbered_read
from ._kimi import HOOK_BLOCKED, MODES, Record, common_stores, exit_code_in, reply_part
from ._settings import schedule
from ._speakers import Answers, sift, words_after
from ._time import borrowed

_ANSWERS = Answers(
    words_after(r'Tool "[^"]*" was not run because [^.]*\. Reason: ', r" Try a different approach .{0,100}"),
    {"AskUserQuestion": lambda text: text if '"answers"' in text[:20] and '"note"' not in text else ""},
)
_SLASH_ORIGINS = ("skill_activation", "plugin_command")


class Wire(Session):
    def __init__(self, source: Source) -> None:
        session_id, _, agent = source.parts[-4:-1]
        state = source.lookup("../../state.json")
        self.is_subagent = agent != "main"
        super().__init__(source, session_id, project=state.get("cwd") or state.get("workDir"), title=state.get("title"))
        self.time = state.get("createdAt")
        if self.is_subagent:
            self.id, self.parent = f"{session_id}/{agent}", session_id
        self.created: Any = None
        self.decisions: Dict[str, Any] = {}
        self.unpaired: Dict[str, int] = Counter()

    def is_repeat(self, text: str, side: int) -> bool:
        """An input is logged when it is sent (1) and when it joins the context (-1). Either can be missing."""
        was = self.unpaired[text]
        self.unpaired[text] += side
        return was * side < 0


def read_wire(source: Source) -> Events:
    return source.each(source.jsonl(), HANDLERS, Wire(source))


def on_profile(wire: Wire, record: Record) -> Iterable[Optional[Event]]:
    wire.project = wire.project or dig(record, "environmentDisclosure", "cwd") or record.get("cwd")
    return ()


def on_request(wire: Wire, record: Record) -> Iterable[Optional[Event]]:
    wire.model = record["model"]
    return ()


def on_metadata(wire: Wire, record: Record) -> Iterable[Optional[Event]]:
    wire.created = record.get("created_at")
    return ()


def on_prompt(wire: Wire, record: Record) -> Events:
    """Each prompt of a session that was brought over from Kimi CLI bears the time of the session's start."""
    time = borrowed(wire.created) if record["time"] == wire.created else record["time"]
    return given(wire, record["input"], record.get("origin"), time, record.get("promptId"), 1)


def given(wire: Wire, content: Any, origin: Any, time: Any, key: Any, side: int) -> Events:
    """What came to the model in the user's role. Its origin says whose words it is."""
    if wire.is_repeat(text_of(content), side):
        return
    kind, text = dig(origin, "kind") or "user", text_of((yield from sift(wire, content, time, key)))
    if kind == "shell_command":
        yield typed_command(wire, text, origin, time)
    elif wire.is_subagent and (kind == "user" or dig(origin, "name") == "subagent"):
        yield wire.system("context", text, time, key=key, actor="agent")
    elif kind == "user":
        yield wire.user(text, time, key=key)
    elif kind == "cron_job":
        yield wire.user(text, time, key=key, actor="program")
    elif kind in _SLASH_ORIGINS and origin.get("trigger") == "user-slash":
        name = text_of(origin.get("skillName") or origin.get("commandName"))
        yield wire.system("slash_command", text, time, key=key, actor="person", target=name and f"/{name}")
    else:
        yield wire.system("compaction" if kind == "compaction_summary" else "context", text, time, key=key, name=kind)


def typed_command(wire: Wire, text: str, origin: Record, time: Any) -> Event:
    def inside(tag: str) -> str:
        return html.unescape(between(text, tag) or "").strip()

    if origin["phase"] == "input":
        command = inside("bash-input") or text
        return wire.call("Bash", None, {"command": command}, time, actor="person", twin=command)
    output = [inside("bash-stdout"), inside("bash-stderr")]
    return wire.result(wire.last_call, output, time, actor="person", outcome="error" if origin.get("isError") else "")


def on_message(wire: Wire, record: Record) -> Events:
    """Replies and results come this way only in a session that was brought over from Kimi CLI."""
    message, time = record["message"], record.get("time")
    role, content = message["role"], message["content"]
    if role == "user":
        yield from given(wire, content, message.get("origin"), time, message.get("id"), -1)
    elif role == "assistant":
        for part in blocks_of(content):
            yield from reply_part(wire, part, time)
        for call in message.get("toolCalls") or ():
            function = call.get("function") or call
            yield wire.call(function["name"], call["id"], function["arguments"], time)
    elif role == "tool":
        yield wire.result(message["toolCallId"], content, time, outcome="error" if message.get("isError") else "")
    else:
        yield wire.system("context", content, time, name=role)


def on_loop_event(wire: Wire, record: Record) -> Events:
    event, time = record["event"], record["time"]
    kind = event["type"]
    if kind == "content.part":
        yield from reply_part(wire, event["part"], time, event.get("uuid"))
    elif kind == "tool.call":
        yield wire.call(event["name"], event["toolCallId"], event["args"], time, key=event.get("uuid"))
    elif kind == "tool.result":
        yield from _ANSWERS.with_words(result(wire, event, time))
    elif kind not in ("step.begin", "step.end"):
        wire.source.unknown(f"event:{kind}")


def result(wire: Wire, event: Record, time: Any) -> Event:
    call_id, text = event["toolCallId"], text_of([event["result"]["output"], event["result"].get("note")])
    name, decision = wire.tool_of(call_id), wire.decisions.pop(call_id, None)
    outcome, code, approval = "ok", None, "person" if decision in ("approved", "rejected") else ""
    if event["result"].get("isError") or decision == "rejected":
        outcome, code = "error", exit_code_in(text) if name == "Bash" else None
        if code is None and text.startswith((f'Tool "{name}" was denied', HOOK_BLOCKED)):
            outcome, approval = "denied", "rule"
        elif code is None and (decision == "rejected" or text.startswith(f'Tool "{name}" was not run')):
            outcome = "denied"
    key = event.get("parentUuid")
    return wire.result(call_id, text, time, key=key, outcome=outcome, exit_code=code, approval=approval)


def on_approval(wire: Wire, record: Record) -> Events:
    wire.decisions[record["toolCallId"]] = record["result"]["decision"]
    rule = record.get("sessionApprovalRule")
    if rule:
        yield wire.permission(rule, "partial", record["time"], text=f"allowed for the rest of the session: {rule}")


def on_mode(wire: Wire, record: Record) -> Events:
    yield wire.permission(record["mode"], MODES.get(record["mode"], ""), record["time"])


def on_schedule(wire: Wire, record: Record) -> Events:
    task = record["task"]
    yield schedule(wire, task.get("id"), task.get("prompt"), task, record["time"])


def on_copies(wire: Wire, record: Record) -> Events:
    """The copy of a file that is made before its first edit, or of each edited file at the end of a turn."""
    entries = record["entries"] if "entries" in record else {record["path"]: record["entry"]}
    if wire.wants_contents:
        kept = (backup_of(path, wire.source.near(entry["key"])) for path, entry in entries.items() if entry.get("key"))
        yield wire.files(kept, record["time"])


def noted(action: str, target: str = "") -> Any:
    """A handler that keeps a record's own fields as a row."""

    def handle(wire: Wire, record: Record) -> Events:
        facts = {name: value for name, value in record.items() if name not in ("time", "agentId")}
        yield wire.system(action, record.get("summary") or to_json(facts), record.get("time"), target=target)

    return handle


def on_plugin_start(wire: Wire, record: Record) -> Events:
    yield wire.system("context", record.get("content"), record["time"], name="plugin")


_REMARKS = """turn.cancel task.started task.terminated goal.create goal.clear cron.delete plan_mode.enter plan_mode.exit
plan_mode.cancel swarm_mode.enter swarm_mode.exit tower_mode.enter tower_mode.exit"""
# The `agent.` records repeat a turn at its end, and the `interaction.` ones repeat approvals and answers.
_NOISE = """runtime.set_binding agent.message.appended agent.turn.started agent.turn.ended turn.ended
turn.step.interrupted turn.step.retrying prompt.completed prompt.aborted prompt.steered usage.record llm.tools_snapshot
token_counting.measured token_counting.truncated token_counting.rebased token_counting.turn_recorded cron.cursor
full_compaction.begin full_compaction.cancel full_compaction.complete plan.revision goal.update tools.update_store
tools.set_active_tools tools.reset_active_tools tools.register_user_tool tools.unregister_user_tool mcp.tools_discovered
interaction.request interaction.resolved subagent.spawned subagent.started subagent.completed subagent.failed
subagent.cancelled staleGuard.recorded staleGuard.cleared context.undone"""
HANDLERS = {
    **dict.fromkeys(_NOISE.split(), IGNORE),
    **dict.fromkeys(_REMARKS.split(), noted("other")),
    **dict.fromkeys(("profile.bind", "config.update"), on_profile),
    **dict.fromkeys(("turn.prompt", "turn.steer"), on_prompt),
    **dict.fromkeys(("file_history.tracked", "file_history.checkpoint"), on_copies),
    "metadata": on_metadata,
    "llm.request": on_request,
    "context.append_message": on_message,
    "context.append_loop_event": on_loop_event,
    "context.apply_compaction": noted("compaction", "summary"),
    "context.undo": noted("session", "rewind"),
    "context.clear": noted("session", "clear"),
    "forked": noted("session", "fork"),
    "permission.set_mode": on_mode,
    "permission.record_approval_result": on_approval,
    "permission.rules.add": noted("permission"),
    "plugin.session_start": on_plugin_start,
    "cron.add": on_schedule,
}


def read_index(source: Source) -> Events:
    def on_line(line: Record) -> Events:
        yield Session(source, line["sessionId"], project=line.get("workDir")).trace("the session index", certain=False)

    return source.each(source.jsonl(), on_line)


_WHOLE_READ = (
    r"(.*?)\n?<system>\d+ lines? read from file starting from line 1\. Total lines in file: \d+\."
    r" Requested range complete\. Effective max_chars: \d+\. End of file reached\.</system>"
)

PARSER = Parser(
    agent="kimi-code",
    validated="capture",
    checked_version="2.1.0",
    stores=[
        Store("sessions/*/*/agents/*/wire.jsonl", read_wire),
        Store(".kimi-code/session_index.jsonl", read_index, secondary=True),
        *common_stores(".kimi-code"),
    ],
    tools={
        **dict.fromkeys(("Bash", "Shell"), Tool("shell", "command")),
        **dict.fromkeys(("Write", "Edit", "WriteFile", "StrReplaceFile"), Tool("write", "path")),
        **dict.fromkeys(("ReadMediaFile", "ReadFile"), Tool("read", "path")),
        **dict.fromkeys(("Glob", "Grep"), Tool("search", "pattern")),
        **dict.fromkeys(("WebSearch", "SearchWeb"), Tool("web", "query")),
        **dict.fromkeys(("Agent", "AgentSwarm"), Tool("subagent", ("description", "prompt"))),
        "Read": Tool("read", "path", returns=numbered_read(r" *(\d+)\t", frame=_WHOLE_READ)),
        "FetchURL": Tool("web", "url"),
        "CronCreate": Tool("other", "prompt"),
        "Skill": Tool("other", "skill"),
    },
    skips=("sessions/**/state.json", "sessions/.index-*/**", "agents/*/file-history/*"),
)
