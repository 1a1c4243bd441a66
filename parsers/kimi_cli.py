"""Kimi CLI, which Kimi Code replaced: each session's dated events, and the model's undated view of it for what those
lack. Neither names the model. `--print` runs every call unasked and leaves no sign of that, so a mode is reported only
where the session's state says that approvals were off.

An MCP tool goes by its bare name. It is known for one only if the session asked for approval to call it, or listed its
server's tools, as it does when a turn has to wait for a server. Otherwise it is counted as unjudged.
"""

import hashlib
from typing import Any, Dict, Iterable, Optional, Set

from ._chat import blocks_of
from ._content import dig, text_of, to_json
from ._contract import IGNORE, Event, Events, Parser, Session, Source, Store, Tool
from ._edits import Edit, numbered_read
from ._history import typed_input
from ._kimi import HOOK_BLOCKED, Record, common_stores, exit_code_in, reply_part
from ._settings import list_of, standing_permission
from ._speakers import Answers, sift, words_after

_REJECTED = "The tool call is rejected by the user."
_ANSWERS = Answers(
    words_after(r"(?:<system>ERROR: )?The tool call is rejected by the user\. User feedback: ", "</system>"),
    {"AskUserQuestion": lambda text: text.partition("\n")[0] if text.startswith('{"answers": {"') else ""},
)
_INJECTED = ("<system>", "<system-reminder>", "<notification")


class Conversation(Session):
    def __init__(self, source: Source, subagent: str = "") -> None:
        folder, name, *below = source.parts[source.parts.index("sessions") + 1 :]
        name = name if below else source.stem  # the first releases kept one file for each session
        subagent = subagent or (below[1] if len(below) > 2 else "")
        project = _project(source, folder)
        super().__init__(source, f"{name}/{subagent}" if subagent else name, project=project, twins=True)
        self.parent = name if subagent else ""
        self.title = source.lookup("state.json").get("custom_title") if not subagent else ""
        self.asked: Dict[str, str] = {}  # the call that each request for approval is about
        self.answered: Dict[str, str] = {}
        self.children: Dict[str, Conversation] = {}
        self._mcp_tools: Optional[Dict[str, Set[str]]] = None

    def mcp_target(self, tool: str) -> Optional[str]:
        """`server/tool`, the tool alone if its server cannot be told, or None if nothing says that it has one."""
        if self._mcp_tools is None:
            self._mcp_tools = _mcp_tools_in(self.source.near("wire.jsonl"))
        servers = self._mcp_tools.get(tool)
        return None if servers is None else f"{min(servers)}/{tool}" if len(servers) == 1 else tool


def _mcp_tools_in(wire: Optional[Source]) -> Dict[str, Set[str]]:
    """Each with the servers that list it. This looks ahead, because a request for approval comes after its call."""
    found: Dict[str, Set[str]] = {}
    for line in wire.peek().jsonl() if wire else ():
        payload = dig(line, "message", "payload")
        sender = text_of(dig(payload, "sender"))
        if dig(payload, "action") == f"mcp:{sender}":
            found.setdefault(sender, set())
        for server in list_of(dig(payload, "mcp_status", "servers")):
            for tool in list_of(dig(server, "tools")):
                found.setdefault(text_of(tool), set()).add(text_of(dig(server, "name")))
    return found


def _project(source: Source, folder: str) -> str:
    listed = [dig(entry, "path") for entry in list_of(source.lookup("/.kimi/kimi.json").get("work_dirs"))]
    for path in map(text_of, (*listed, *source.known_projects())):
        if hashlib.md5(path.encode("utf-8", "replace")).hexdigest() == folder:
            return path
    return ""


def read_wire(source: Source) -> Events:
    return source.each(source.jsonl(), on_line, Conversation(source))


def on_line(session: Conversation, line: Record) -> Iterable[Optional[Event]]:
    return () if line.get("type") == "metadata" else on_event(session, line["message"], line["timestamp"])


def on_event(session: Conversation, event: Record, time: Any) -> Events:
    handler = HANDLERS.get(event["type"]) or session.source.unknown(event["type"]) or IGNORE
    yield from handler(session, event["payload"], time)


def given(session: Conversation, content: Any, time: Any = None) -> Events:
    text = text_of((yield from sift(session, content, time)))
    if session.parent or text.startswith(_INJECTED):
        yield session.system("context", text, time, twin=text, actor="agent" if session.parent else "")
    elif text.startswith("/"):
        yield typed_input(session, text, time)
    else:
        yield session.user(text, time, key=time)


def on_call(session: Conversation, call: Record, time: Any = None) -> Events:
    function = call["function"]
    event = session.call(function["name"], call["id"], function["arguments"], time, key=time and (time, call["id"]))
    target = session.mcp_target(event.tool_name) if event.action == "other" else None
    if target:
        event.action, event.target = "mcp", target
    yield event


def on_result(session: Conversation, payload: Record, time: Any) -> Events:
    call_id, value = payload["tool_call_id"], payload["return_value"]
    notice = text_of(value.get("message"))
    outcome = "ok" if not value["is_error"] else "denied" if notice.startswith(_REJECTED) else "error"
    # A request that was cancelled is logged as rejected too, so only the result shows a refusal.
    approval = "person" if session.answered.pop(call_id, "").startswith("approve") or outcome == "denied" else ""
    if value["is_error"] and dig(value, "display", 0, "text") == "Hook blocked":
        outcome, approval = "denied", "rule"
    text, code = [value["output"], notice], exit_code_in(notice)
    result = session.result(
        call_id, text, time, key=(time, call_id), outcome=outcome, exit_code=code, approval=approval
    )
    yield from _ANSWERS.with_words(result)


def on_request(session: Conversation, payload: Record, _time: Any) -> Iterable[Optional[Event]]:
    session.asked[payload["id"]] = payload["tool_call_id"]
    return ()


def on_response(session: Conversation, payload: Record, time: Any) -> Events:
    call_id = session.asked.pop(payload["request_id"], "")
    session.answered[call_id] = payload["response"]
    if payload["response"] == "approve_for_session":
        yield session.permission(f"approve_for_session {session.tool_of(call_id)}".strip(), "partial", time)


def on_subagent(session: Conversation, payload: Record, time: Any) -> Events:
    """The parent's log repeats a subagent's events. Earlier releases kept them nowhere else."""
    name = payload.get("agent_id") or payload.get("parent_tool_call_id") or payload["task_tool_call_id"]
    if not session.source.near(f"subagents/{name}/wire.jsonl"):
        if name not in session.children:
            session.children[name] = Conversation(session.source, name)
        yield from on_event(session.children[name], payload["event"], time)


def noted(action: str, name: str) -> Any:
    return lambda session, payload, time: [session.system(action, to_json(payload), time, name=name)]


_NOISE = """TurnEnd StepBegin StepInterrupted StepRetry StatusUpdate CompactionBegin MCPLoadingBegin MCPLoadingEnd
HookTriggered HookRequest QuestionRequest ToolCallRequest"""
HANDLERS: Dict[str, Any] = {
    **dict.fromkeys(_NOISE.split(), IGNORE),
    **dict.fromkeys(("TurnBegin", "SteerInput"), lambda session, said, time: given(session, said["user_input"], time)),
    **dict.fromkeys(("ApprovalResponse", "ApprovalRequestResolved"), on_response),
    **{name: noted("other", name) for name in ("Notification", "PlanDisplay", "HookResolved", "ToolCallPart")},
    "ContentPart": lambda session, part, time: reply_part(session, part, time, time),
    "BtwBegin": lambda session, aside, time: given(session, aside["question"], time),
    "BtwEnd": lambda session, aside, time: [session.assistant(aside["response"] or aside["error"], time)],
    "CompactionEnd": noted("compaction", "CompactionEnd"),
    "ToolCall": on_call,
    "ToolResult": on_result,
    "ApprovalRequest": on_request,
    "SubagentEvent": on_subagent,
}


def read_context(source: Source) -> Events:
    return source.each(source.jsonl(), ROLES, Conversation(source), by="role")


def on_reply(session: Conversation, message: Record) -> Events:
    for part in blocks_of(message.get("content") or []):
        yield from reply_part(session, part)
    for call in message.get("tool_calls") or ():
        yield from on_call(session, call)


def on_output(session: Conversation, message: Record) -> Events:
    text = text_of(message["content"])
    notice = text.partition("</system>")[0] if text.startswith("<system>ERROR:") else ""
    outcome = "denied" if _REJECTED in notice or notice.endswith(HOOK_BLOCKED) else "error" if notice else ""
    result = session.result(message["tool_call_id"], text, outcome=outcome, exit_code=exit_code_in(notice))
    yield from _ANSWERS.with_words(result)


ROLES = {
    **dict.fromkeys(("_system_prompt", "_checkpoint", "_usage"), IGNORE),
    "user": lambda session, message: given(session, message["content"]),
    "assistant": on_reply,
    "tool": on_output,
}


def read_state(source: Source) -> Events:
    session, approval = Conversation(source), source.config().get("approval") or {}
    for name, effect in (("yolo", "off"), ("afk", "off"), ("auto_approve_actions", "partial")):
        yield standing_permission(session, name, approval.get(name) or None, effect)


def _replacements(arguments: Record) -> Iterable[Edit]:
    steps = arguments["edit"] if isinstance(arguments["edit"], list) else [arguments["edit"]]
    return [Edit("", "modify", replacements=[(s["old"], s["new"], bool(s.get("replace_all"))) for s in steps])]


_WHOLE_READ = r"(.*)\n\n\d+ lines read from file starting from line 1\.[^\n]* End of file reached\."

PARSER = Parser(
    agent="kimi-cli",
    validated="capture",
    checked_version="1.49.0",
    stores=[
        Store(("sessions/*/*/wire.jsonl", "sessions/*/*/subagents/*/wire.jsonl"), read_wire),
        Store((".kimi/sessions/*/*.jsonl", ".kimi/sessions/**/context*.jsonl"), read_context, rank=1),
        Store(".kimi/sessions/*/*/state.json", read_state),
        *common_stores(".kimi"),
    ],
    tools={
        **dict.fromkeys(("Shell", "Bash", "CMD"), Tool("shell", "command")),
        **dict.fromkeys(("Glob", "Grep"), Tool("search", "pattern")),
        **dict.fromkeys(("Agent", "Task"), Tool("subagent", ("description", "prompt"))),
        "WriteFile": Tool("write", "path"),
        "StrReplaceFile": Tool("write", "path", edits=_replacements),
        "ReadFile": Tool("read", "path", returns=numbered_read(r" *(\d+)\t", frame=_WHOLE_READ)),
        "ReadMediaFile": Tool("read", "path"),
        "FetchURL": Tool("web", "url"),
        "SearchWeb": Tool("web", "query"),
    },
    skips=("subagents/*/meta.json",),
)
