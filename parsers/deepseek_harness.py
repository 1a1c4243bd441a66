"""DeepSeek Harness keeps one event log for each session and subagent, with the calls that its scripts made, hook runs
and the sandbox mode. It does not show whether a person or a program gave a prompt or answered for an approval. A reply
that a crash cut short, its schedules, and the long outputs that it moves to the temporary folder are not read.

Early releases store an exit code only when it is not zero. A later one that resumes their session copies the log into
its own format, numbers the events anew, and leaves the old file beside the new.
"""

import re
from typing import Any, Dict, List, Optional, Set, Tuple

from ._content import dig, text_of, to_json
from ._contract import Event, Events, Held, Parser, Session, Source, Store, Tool
from ._edits import numbered_read, writes
from ._formats import yaml
from ._settings import hook, list_of, mcp_server
from ._speakers import Answers, sift
from ._time import borrowed
from ._transcripts import check_version

Record = Dict[str, Any]

_NEWEST_FORMAT = 4
_SANDBOXES = {"danger-full-access": "off", "workspace-write": "partial", "read-only": "on"}
_EXIT = re.compile(r"\[(?:exit code:|Command finished with exit code) (-?\d{1,10})\]\s*\Z")
_JOB_EXIT = re.compile(r"exit code: (-?\d{1,10})")
_STOPPED = re.compile(
    r"\[(?:(?:shell )?killed by signal|timed out|stopped: |sandbox: )[^\n]*\]\s*\Z|\AYour command timed out"
)
_UNFINISHED = re.compile(
    r"\Astarted background job|with a fresh current directory and environment\.\Z|stop it with job_kill\.\Z"
)
_SHORTENED = " Full formatted result stored at: "
_RENAMED = {"tool/code-dispatch-start": "tool/ptc-dispatch-start", "tool/code-dispatch": "tool/ptc-dispatch"}
_ANSWERS = Answers(questions={"ask_user_question": lambda text: text if text.startswith('{"answers"') else ""})
_NOTES = {
    "compaction/summary": ("compaction", "summary"),
    "feedback/record": ("other", "text"),
    "command/done": ("other", "text"),
    "team/message/queued": ("context", "message"),
}
_FACTS = (
    "deliverables/presented",
    "feedback/message-delete",
    "feedback/message-put",
    "goal/change",
    "model/selection",
    "schedule/change",
    "plan/mode",
    "permission/preset",
    "hook/invoked",
    "subagent/catalog",
    "team/member",
    "team/task",
)
_BOOKKEEPING = """
    agent-preset/selected assistant/attempt assistant/chunk compaction/end compaction/prune compaction/start
    image/offload job/registered llm/retry llm/retry-started reasoning-chunks request/context
    session-log-deepseek/delivery-accepted session/title-llm-request step/end step/start subagent/model-selection-policy
    system/message team/message/delivered text-chunks todo/write tool-call-chunks tool-workflow/agent-end
    tool-workflow/agent-start tool-workflow/run-end tool-workflow/run-start turn/start web/deepseek-search-llm-request
    workspace/changes
""".split()  # noqa: SIM905


def _inherited_count(source: Source) -> int:
    """How many events a fork took over. The fork of a fork also has its parent's mark, so the last one counts."""
    ends = (line for line in source.peek().jsonl() if dig(line, "type") == "session/end-seed")
    marks = [line.get("seq") for line in ends if dig(line, "data", "inherited")]
    if marks and type(marks[-1]) is int:
        return marks[-1]
    source.problem("a fork has no mark where its own events start, so its parent's may be given as its own")
    return 0


def _id_of(data: Record) -> str:
    """An event's own id, unless a conversion of the log made it up."""
    found = text_of(data.get("subCallId") or data.get("callId") or dig(data, "message", "id") or data.get("id"))
    return "" if found.startswith("legacy-") else found


def _shell_outcome(text: str, job: Optional[Record]) -> Tuple[str, Optional[int]]:
    """A command's outcome and exit code. Its job's record is believed first, since a command can print any marker."""
    rest, _, last_line = text.rpartition("\n")
    text = rest if last_line.startswith("(") and _SHORTENED in last_line else text
    found = _JOB_EXIT.match(text_of(job.get("detail"))) if job else _EXIT.search(text[-100:])
    code = int(found[1]) if found else None
    if code or _STOPPED.search(text) or (job and job["status"] != "completed"):
        return "error", code
    return "" if code is None and _UNFINISHED.search(text) else "ok", code


class Log:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.session = Session(source, source.parts[-2])
        self.kind = self.policy = self.directory = ""
        self.time: Any = None
        self.key: Any = None
        self.simultaneous: Dict[Tuple[str, str], int] = {}  # how many of each event this millisecond has had
        self.inherited = 0  # how many events a fork took over from its parent
        self.is_subagent = self.was_subagent = False  # this session, and the one that its inherited events are from
        self.asked: Dict[Any, Any] = {}  # the call that each request for approval is about
        self.refused: Dict[Any, str] = {}  # by call: who refused it, if that is known
        self.jobs: Dict[Any, Record] = {}  # by call: how its job ended
        self.waiting: List[Held] = []  # records that give a row only if nothing later tells of them
        self.told: Set[Any] = set()  # the ids of messages that were delivered, and of jobs that a result gave

    def read(self) -> Events:
        yield from self.source.each(self.source.jsonl(), self.on_line)
        yield from self.source.each(self.waiting, self.on_waiting)

    def on_line(self, line: Record) -> Events:
        self.kind, number = _RENAMED.get(line["type"]) or line["type"], line.get("seq")
        self.session.rank = self.source.rank + (type(number) is int and number < self.inherited)
        is_rewrite = self.kind == "tool/result" and isinstance(line.get("surfaceOp"), dict)  # shortened for the model
        if self.kind == "session":
            yield from self.on_header(line)
        elif self.kind in _HANDLERS and not is_rewrite:
            self.set_moment(line.get("time"), line["data"])
            yield from _HANDLERS[self.kind](self, line["data"]) or ()
        elif not is_rewrite and self.kind not in _BOOKKEEPING:
            self.source.unknown(self.kind)

    def set_moment(self, time: Any, data: Record) -> None:
        """The key holds only what both a fork and a conversion keep of an event."""
        if time != self.time:
            self.time, self.simultaneous = time, {}
        name = self.kind, _id_of(data) or self.subagent()  # subagents that start together log equal events
        self.simultaneous[name] = self.simultaneous.get(name, 0) + 1
        self.key = (time, *name, self.simultaneous[name]) if time else None

    def subagent(self) -> str:
        """The subagent that the current event happened in, if any."""
        if self.session.rank == self.source.rank:
            return text_of(self.session.id) if self.is_subagent else ""
        return text_of(self.session.parent) if self.was_subagent else ""

    def on_header(self, header: Record) -> Events:
        session = self.session
        check_version(self.source, header.get("version"), _NEWEST_FORMAT)
        session.id, session.project, session.time = header["id"], header.get("cwd"), header.get("createdAt")
        session.parent, self.is_subagent = header.get("parentSession"), header.get("origin") == "subagent"
        self.inherited = _inherited_count(self.source) if header.get("isSeeded") else int(header.get("seedLength") or 0)
        yield session.system("session", "session started", session.time, key=(session.id, "start"), target="start")

    def system(self, action: str, text: Any, **more: Any) -> Optional[Event]:
        return self.session.system(action, text, self.time, key=self.key, **more)

    def unless_told(self, name: Any, text: Any, target: str) -> None:
        self.waiting.append(self.source.hold((name, text, target, self.time, self.session.rank)))

    def on_waiting(self, waiting: Tuple[Any, Any, str, Any, int]) -> Events:
        name, text, target, time, self.session.rank = waiting
        if name not in self.told:
            yield self.session.system("other", text, time, key=(name, time), target=target)

    def on_queue(self, data: Record) -> None:
        for message in data["inserted"]:
            if dig(message, "source", "kind") in ("user", "user-question-reply"):
                self.unless_told(message["id"], message["content"], "queued and not sent")

    def on_job_end(self, job: Record) -> None:
        self.jobs[dig(job, "toolCall", "callId")] = job
        self.unless_told(job["jobId"], to_json(job), "job ended")

    def on_descriptor(self, _: Record) -> None:
        self.was_subagent = True

    def on_seed_end(self, data: Record) -> Events:
        if data.get("inherited"):
            self.was_subagent = False
            if self.directory and self.session.rank == self.source.rank:  # the row that said so stays with the parent
                yield from self.on_directory({"cwd": self.directory})

    def on_directory(self, data: Record) -> Events:
        before, self.directory = self.directory, data["cwd"]
        if before or self.directory != self.session.project:
            yield self.system("session", f"working directory: {self.directory}", target=self.directory, name="cwd")

    def on_user(self, message: Record) -> Events:
        self.told.add(message.get("id"))
        sender = message["source"]
        content = yield from sift(self.session, message["content"], self.time, self.key)
        if sender["kind"] == "user-question-reply":
            answers = {"answers": self.source.loads(text_of(content))["answers"]}
            yield self.session.user(to_json(answers), self.time, key=self.key, actor="person")
        elif sender["kind"] != "user":
            yield self.system("context", content, name=sender["kind"])
        elif self.subagent() and "rpcId" not in sender:  # with one, it was sent from the web page
            yield self.system("context", content, actor="agent")
        else:
            yield self.session.user(content, self.time, key=self.key)

    def on_developer(self, data: Record) -> Events:
        blocks = data["message"]["content"]
        yield self.system("context", [one for one in blocks if one["type"] not in ("tool-addition", "tool-removal")])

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
        self.jobs.pop(call.tool_use_id, None)  # some models use an id again
        if name == "str_replace_editor" and re.search(r'"command": ?"view"', call.text):
            call.action, call.edits = "read", ()
        yield call

    def on_result(self, data: Record) -> Events:
        message, cause = data.get("message", data), dig(data, "error", "code")
        if cause == "TOOL_NOT_STARTED":  # so there is no call
            yield self.system("other", message["content"], target="call not started")
            return
        for block in message["content"] if message.get("role") == "user" else [message]:  # wrapped until format 4
            call_id = block.get("toolCallId") or block.get("subCallId") or block["callId"]
            result = self.session.result(call_id, block["content"], self.time, key=self.key)
            self.judge(result, block.get("isError"), cause)
            yield from _ANSWERS.with_words(result)

    def judge(self, result: Event, failed: Any, cause: Any) -> None:
        call_id = result.tool_use_id
        if cause == "TOOL_OUTCOME_UNKNOWN":  # written after a crash, as an error, at the time of the event before it
            result.time = borrowed(self.time)
        elif cause == "AUTO_REVIEW_DENIED":
            result.outcome, result.approval = "denied", "rule"
        elif failed and call_id in self.refused:
            result.outcome, result.approval = "denied", self.refused.pop(call_id)
        elif failed:
            result.outcome = "error"
        elif result.tool_name in _SHELLS:
            job = self.jobs.pop(call_id, None)
            outcome, result.exit_code = _shell_outcome(result.text, job)
            result.outcome = "" if outcome == "ok" and failed is None and result.exit_code is None else outcome
            if job:
                self.told.add(job["jobId"])
        elif failed is False:
            result.outcome = "ok"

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
        # Not `session.permission`, which would drop a fork's own mode as a repeat of the one that it inherited.
        event = self.system("permission", f"permission mode: {data['mode']}", target=data["mode"])
        if event:
            event.approval = _SANDBOXES.get(data["mode"], "")
        yield event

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


def read_cache(source: Source) -> Events:
    """What its list of sessions shows of one, which stays when the log is removed."""

    def on_cached(cached: Record) -> Events:
        identity, rows = cached["record"]["identity"], cached["record"]["rows"]
        title, first = dig(rows, "title", "val"), rows["titleInput"]["val"]["first"]
        session = Session(source, source.stem, project=identity.get("cwd"), title=title, time=identity["createdAt"])
        if title or first:  # a session that nothing was said in need not have a log
            yield session.trace("the cache of sessions", session.time, certain=False)
        if first and not identity.get("isSeeded") and not dig(rows, "subagent", "val", "identity"):
            yield session.user(first["text"], borrowed(session.time))

    return source.each([source.json()], on_cached)


def read_patch(source: Source) -> Events:
    """A list of changes to the plugins that it loads. One with a `serverName` is its client for an MCP server."""
    session = Session(source)

    def on_change(change: Record) -> Events:
        for plugin in list_of(change.get("insert")) or [change]:
            state = {"disabled": plugin["disabled"]} if "disabled" in plugin else {}
            if dig(plugin, "config", "serverName"):
                yield mcp_server(session, plugin["config"]["serverName"], {**plugin["config"], **state})
            elif "insert" in change:
                yield hook(session, "plugin", {"command": plugin["name"], **state})

    return source.each(list_of(yaml.loads(source.text())), on_change)


_HANDLERS: Dict[str, Any] = {
    **dict.fromkeys(_NOTES, Log.on_note),
    **dict.fromkeys(_FACTS, Log.on_fact),
    **dict.fromkeys(("tool/call", "tool/ptc-dispatch-start"), Log.on_call),
    **dict.fromkeys(("tool/result", "tool/ptc-dispatch"), Log.on_result),
    "agent/inbox/spliced": Log.on_queue,
    "job/settled": Log.on_job_end,
    "subagent/descriptor": Log.on_descriptor,
    "session/end-seed": Log.on_seed_end,
    "working-directory/change": Log.on_directory,
    "user/message": Log.on_user,
    "developer/message": Log.on_developer,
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
    validated="capture",
    checked_version="0.2.1-rc.2",
    stores=[
        Store(("sessions/**/session*.jsonl", "sessions/**/session*.jsonl.zstd"), lambda source: Log(source).read()),
        Store("storages/session_projcache/sessions/*.json", read_cache, secondary=True, fallback=True),
        Store((".dsh/cordis.patch.yml", "profiles/*/cordis.patch.yml"), read_patch),
    ],
    tools={
        **dict.fromkeys(_SHELLS, Tool("shell", "command")),
        "terminal_send": Tool("shell", "text"),
        **dict.fromkeys(("run_code", "cordis_define", "workflow"), Tool("code", ("code", "script"))),
        "read": Tool("read", "file_path", returns=numbered_read(r"(\d+): ", _WHOLE_FILE)),
        **dict.fromkeys(("read_image", "lsp"), Tool("read", "file_path")),
        "write": Tool("write", "file_path", edits=writes("content")),
        **dict.fromkeys(("edit", "str_replace_editor"), Tool("write", ("file_path", "path"))),
        **dict.fromkeys(("glob", "grep"), Tool("search", ("path", "pattern"))),
        **dict.fromkeys(("web_fetch", "web_search"), Tool("web", ("url", "queries", "query"))),
        **dict.fromkeys(
            ("subagent", "subagent_fork", "subagent_codex", "spawn_teammate", "ralph"),
            Tool("subagent", ("description", "objective")),
        ),
        "read_mcp_resource": Tool("mcp", lambda call: "{server}/{uri}".format_map(call)),
        **dict.fromkeys(
            ("skill", "schedule_create", "schedule_update", "terminal_open", "working_directory", "create_worktree"),
            Tool("other", ("name", "prompt", "cd")),
        ),
    },
)
