"""DeepSeek Harness keeps one event log for each session and subagent, with the calls that its scripts made, hook runs
and the sandbox mode. It does not show whether a person or a program gave a prompt or answered for an approval. A reply
that a crash cut short, and its settings, are not read.

Releases store an exit code only when it is not zero.
"""

import re
from typing import Any, Dict, List, Optional, Set, Tuple

from ._content import dig, text_of, to_json
from ._contract import Event, Events, Held, Parser, Session, Source, Store, Tool
from ._edits import numbered_read
from ._speakers import Answers, sift
from ._transcripts import check_version

Record = Dict[str, Any]

_NEWEST_FORMAT = 0
_SANDBOXES = {"danger-full-access": "off", "workspace-write": "partial", "read-only": "on"}
_EXIT = re.compile(r"\[exit code: (-?\d{1,10})\]\s*\Z")
_STOPPED = re.compile(r"\[(?:(?:shell )?killed by signal|timed out|sandbox: )[^\n]*\]\s*\Z|\AYour command timed out")
_UNFINISHED = re.compile(r"\Astarted background job|with a fresh current directory and environment\.\Z")
_ANSWERS = Answers(questions={"ask_user_question": lambda text: text if text.startswith('{"answers"') else ""})
_NOTES = {
    "compaction/summary": ("compaction", "summary"),
    "feedback/record": ("other", "text"),
    "command/done": ("other", "text"),
    "team/message/queued": ("context", "message"),
}
_FACTS = (
    "goal/change",
    "schedule/change",
    "plan/mode",
    "permission/preset",
    "hook/invoked",
    "team/member",
    "team/task",
)
_BOOKKEEPING = """
    agent-preset/selected assistant/chunk compaction/end compaction/prune compaction/start llm/retry llm/retry-started
    reasoning-chunks request/context session/end-seed session/title-llm-request step/end step/start subagent/descriptor
    team/message/delivered text-chunks todo/write tool-call-chunks tool-workflow/agent-end tool-workflow/agent-start
    tool-workflow/run-end tool-workflow/run-start turn/start web/deepseek-search-llm-request
""".split()  # noqa: SIM905


class Log:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.session = Session(source, source.parts[-2])
        self.kind = self.policy = ""
        self.time: Any = None
        self.key: Any = None
        self.inherited = 0  # how many events a fork took over from its parent
        self.is_subagent = False
        self.asked: Dict[Any, Any] = {}  # the call that each request for approval is about
        self.refused: Dict[Any, str] = {}  # by call: who refused it, if that is known
        self.queued: List[Held] = []
        self.delivered: Set[Any] = set()

    def read(self) -> Events:
        yield from self.source.each(self.source.jsonl(), self.on_line)
        yield from self.source.each(self.queued, self.on_queued)

    def on_line(self, line: Record) -> Events:
        self.kind, self.time, number = line["type"], line.get("time"), line.get("seq")
        self.key = (self.time, number) if self.time and number is not None else None  # a fork keeps both
        self.session.rank = self.source.rank + (type(number) is int and number < self.inherited)
        is_rewrite = self.kind == "tool/result" and isinstance(line.get("surfaceOp"), dict)  # shortened for the model
        if self.kind == "session":
            yield from self.on_header(line)
        elif self.kind in _HANDLERS and not is_rewrite:
            yield from _HANDLERS[self.kind](self, line["data"]) or ()
        elif not is_rewrite and self.kind not in _BOOKKEEPING:
            self.source.unknown(self.kind)

    def on_header(self, header: Record) -> Events:
        session = self.session
        check_version(self.source, header.get("version"), _NEWEST_FORMAT)
        session.id, session.project, session.time = header["id"], header.get("cwd"), header.get("createdAt")
        session.parent, self.inherited = header.get("parentSession"), int(header.get("seedLength") or 0)
        self.is_subagent = header.get("origin") == "subagent"
        yield session.system("session", "session started", session.time, key=(session.id, "start"), target="start")

    def system(self, action: str, text: Any, **more: Any) -> Optional[Event]:
        return self.session.system(action, text, self.time, key=self.key, **more)

    def on_queue(self, data: Record) -> None:
        for message in data["inserted"]:
            if dig(message, "source", "kind") == "user":
                self.queued.append(self.source.hold((message, self.time)))

    def on_queued(self, queued: Tuple[Record, Any]) -> Events:
        message, time = queued
        if message["id"] not in self.delivered:
            yield self.session.system(
                "other", message["content"], time, key=message["id"], target="queued and not sent"
            )

    def on_user(self, message: Record) -> Events:
        self.delivered.add(message.get("id"))
        content = yield from sift(self.session, message["content"], self.time, self.key)
        if message["source"]["kind"] != "user":
            yield self.system("context", content, name=message["source"]["kind"])
        elif self.is_subagent and self.session.rank == self.source.rank:
            yield self.system("context", content, actor="agent")
        else:
            yield self.session.user(content, self.time, key=self.key)

    def on_assistant(self, data: Record) -> Events:
        session, message = self.session, data.get("message", data)
        session.model = dig(message, "source", "model") or dig(data, "provenance", "model") or session.model
        for block in message["content"]:
            if block["type"] in ("text", "reasoning"):
                speak = session.assistant if block["type"] == "text" else session.thinking
                yield speak(block["text"], self.time, key=self.key)
            elif block["type"] != "tool-call":  # which has an event of its own
                self.source.unknown(f"block:{block['type']}")

    def on_call(self, data: Record) -> Events:
        name, arguments = data["name"], data["arguments"]
        call = self.session.call(name, data.get("subCallId") or data["callId"], arguments, self.time, key=self.key)
        if name == "str_replace_editor" and re.search(r'"command": ?"view"', call.text):
            call.action, call.edits = "read", ()
        yield call

    def on_result(self, data: Record) -> Events:
        for block in data["message"]["content"] if "message" in data else [data]:
            call_id = block.get("toolCallId") or block.get("subCallId") or block["callId"]
            text, failed = text_of(block["content"]), block.get("isError")
            is_shell = self.session.tool_of(call_id) in _SHELLS
            code = _EXIT.search(text[-100:]) if is_shell else None
            result = self.session.result(call_id, text, self.time, key=self.key, exit_code=code and code[1])
            if failed and call_id in self.refused:
                result.outcome, result.approval = "denied", self.refused.pop(call_id)
            elif failed or (is_shell and _STOPPED.search(text)):
                result.outcome = "error"
            elif not code and failed is False and not (is_shell and _UNFINISHED.search(text)):
                result.outcome = "ok"
            yield from _ANSWERS.with_words(result)

    def on_asked(self, data: Record) -> Events:
        self.asked[data["id"]] = data.get("callId")
        yield self.system("other", data.get("reason"), target="approval asked", name=data["toolName"])

    def on_decided(self, data: Record) -> Events:
        call_id, outcome = self.asked.pop(data["id"], None), data["outcome"]
        if outcome in ("rejected", "unavailable"):
            self.refused[call_id] = "rule" if outcome == "unavailable" or self.policy == "never" else ""
        yield self.system("other", outcome, target="approval decided")

    def on_hook(self, data: Record) -> Events:
        if data["point"] == "PreToolUse" and data["decision"] in ("block", "deny"):
            self.refused[self.session.last_call] = "rule"
        yield from self.on_fact(data)

    def on_policy(self, data: Record) -> Events:
        self.policy = data["policy"]  # `never` refuses what would be asked, so it loosens nothing
        return self.on_fact(data)

    def on_sandbox(self, data: Record) -> Events:
        yield self.session.permission(data["mode"], _SANDBOXES.get(data["mode"], ""), self.time, key=self.key)

    def on_command(self, data: Record) -> Events:
        name = "/" + data["name"]
        yield self.system("slash_command", f"{name} {text_of(data.get('args')).strip()}".strip(), target=name)

    def on_title(self, data: Record) -> None:
        self.session.title = data["title"]

    def on_request(self, data: Record) -> None:
        self.session.model = dig(data, "header", "config", "model") or self.session.model

    def on_turn_end(self, data: Record) -> Events:
        if data["reason"]["kind"] != "completed":
            yield from self.on_fact(data["reason"])

    def on_note(self, data: Record) -> Events:
        action, field = _NOTES[self.kind]
        yield self.system(action, data.get(field), name=self.kind)

    def on_fact(self, data: Record) -> Events:
        yield self.system("other", to_json(data), name=self.kind)


_HANDLERS: Dict[str, Any] = {
    **dict.fromkeys(_NOTES, Log.on_note),
    **dict.fromkeys(_FACTS, Log.on_fact),
    **dict.fromkeys(("tool/call", "tool/code-dispatch-start"), Log.on_call),
    **dict.fromkeys(("tool/result", "tool/code-dispatch"), Log.on_result),
    "agent/inbox/spliced": Log.on_queue,
    "user/message": Log.on_user,
    "assistant/message": Log.on_assistant,
    "approval/asked": Log.on_asked,
    "approval/decided": Log.on_decided,
    "approval/policy": Log.on_policy,
    "sandbox/mode": Log.on_sandbox,
    "hook/result": Log.on_hook,
    "command/run": Log.on_command,
    "session/title": Log.on_title,
    "request/header": Log.on_request,
    "turn/end": Log.on_turn_end,
}
_SHELLS = ("bash", "pwsh")
_WHOLE_FILE = r"<path>[^\n]*</path>\n<type>file</type>\n<content>\n(.*)\n\n\(End of file[^\n]*\n</content>"

PARSER = Parser(
    agent="deepseek-harness",
    validated="sample",
    checked_version="0.1.1-rc.2",
    stores=[
        Store(("sessions/**/session*.jsonl", "sessions/**/session*.jsonl.zstd"), lambda source: Log(source).read())
    ],
    tools={
        **dict.fromkeys(_SHELLS, Tool("shell", "command")),
        "terminal_send": Tool("shell", "text"),
        **dict.fromkeys(("run_code", "cordis_define", "workflow"), Tool("code", ("code", "script"))),
        "read": Tool("read", "file_path", returns=numbered_read(r"(\d+): ", _WHOLE_FILE)),
        **dict.fromkeys(("read_image", "lsp"), Tool("read", "file_path")),
        **dict.fromkeys(("write", "edit", "str_replace_editor"), Tool("write", ("file_path", "path"))),
        **dict.fromkeys(("glob", "grep"), Tool("search", ("path", "pattern"))),
        **dict.fromkeys(("web_fetch", "web_search"), Tool("web", ("url", "queries", "query"))),
        **dict.fromkeys(
            ("subagent", "subagent_fork", "subagent_codex", "spawn_teammate", "ralph"),
            Tool("subagent", ("description", "objective")),
        ),
        **dict.fromkeys(("skill", "schedule_create", "terminal_open"), Tool("other", ("name", "prompt"))),
    },
)
