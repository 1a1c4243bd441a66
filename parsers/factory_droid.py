"""Factory Droid keeps one transcript per session, with a time for each message. Its indexes and input history keep
titles and prompts after a transcript is deleted.

Only the latest autonomy mode of a session is stored, and `--skip-permissions-unsafe` leaves no mark. Approvals are not
recorded. A custom model is named by its local alias, which the settings map to an address.
"""

import re
from typing import Any, Dict, Optional, Tuple

from . import _settings
from ._chat import anthropic_message
from ._content import dig, maybe_json, text_of, to_json
from ._contract import IGNORE, Events, Parser, Session, Source, Store, Tool
from ._edits import framed_read
from ._history import typed_input
from ._tools import patch_paths
from ._transcripts import check_version

Record = Dict[str, Any]

_SETTINGS_FILES = ("settings", "settings.local", "config", "hooks", "hooks/hooks", "mcp")

_NEWEST_FORMAT = 2
_EXIT = re.compile(r"\[Process exited with code (-?\d{1,10})\]\s*\Z")
_FAILED = re.compile(r"Error: Command failed \(exit code: (-?\d{1,10})\)")
_ENDED_EARLY = "Exec ended early: insufficient permission"
_REFUSED = re.compile(rf"(?:Error: )?(?:Tool execution (?:cancelled by user|denied by hook)|{_ENDED_EARLY})")
_INJECTED = re.compile(r"\s*<(system-reminder|system-notification)>.*?(?:</\1>|\Z)", re.DOTALL)
_ATTACHED_FILE = re.compile(r"Contents of [^\n]{1,4096}:\n")
_NOTICE = re.compile(r"(?:Error: )?Request (?:interrupted|cancelled) by user\.?")
_BRANCH = re.compile(
    r"^% git (?:status --short --branch\n## (?:No commits yet on )?|rev-parse --abbrev-ref HEAD\n)(\S+?)(?:\.\.\.|$)",
    re.MULTILINE,
)
_APPROVAL = {"normal": "on", "spec": "on", "auto-low": "partial", "auto-medium": "partial", "auto-high": "off"}


# A transcript: a header, then messages in the Anthropic shape.


def _approval_of(mode: Any) -> str:
    return _APPROVAL.get(text_of(mode), "")


class _Transcript:
    def __init__(self, session: Session) -> None:
        self.session = session
        self.is_subagent = False
        self.has_text = False  # whether the current message has had a block of text

    def on_header(self, record: Record) -> None:
        session = self.session
        session.id, session.project = record.get("id") or session.id, record.get("cwd")
        session.parent = record.get("callingSessionId") or record.get("parent")
        named = record.get("sessionTitle")
        session.title = named if named and named != "New Session" else record.get("title")
        self.is_subagent = bool(record.get("callingSessionId"))
        check_version(session.source, record.get("version"), _NEWEST_FORMAT)

    def on_message(self, record: Record) -> Events:
        session, message, time, key = self.session, record["message"], record.get("timestamp"), record.get("id")
        session.model = message.get("modelId") or session.model
        self.has_text = False
        if message.get("hookEventName"):
            yield from _hook_run(session, message, time, key)
        elif _is_notice(message):
            yield session.system("other", message["content"], time, key=key)
        else:
            prompt = _context if message.get("visibility") == "llm_only" else self._prompt
            message = {**message, "role": "user"} if message["role"] == "tool" else message
            for event in anthropic_message(session, message, time, key=key, judge=_judge, prompt=prompt):
                if event and event.turn_type == "tool_result":
                    event.outcome = event.outcome or _outcome_by_flag(message, event.tool_use_id, event.tool_name)
                    event.approval = _refuser(event.text) if event.outcome == "denied" else ""
                yield event

    def _prompt(self, session: Session, text: str, time: Any, key: Any) -> Events:
        end, injected = 0, _INJECTED.match(text)
        while injected:
            end, injected = injected.end(), _INJECTED.match(text, injected.end())
        yield from _context(session, text[:end], time, key and (key, "injected"))
        text = text[end:].lstrip() if end else text
        typed = maybe_json(text) if text.startswith('{"type":"bash_result"') else None
        if isinstance(typed, dict):
            yield from _typed_command(session, typed, time, key)
        elif _NOTICE.fullmatch(text):
            yield session.system("session", text, time, key=key)
        elif self.has_text and _ATTACHED_FILE.match(text):
            yield session.system("context", text, time, key=key)
        elif self.is_subagent:
            yield session.system("context", text, time, key=key, actor="agent")
        else:
            yield session.user(text, time, key=key)
        self.has_text = self.has_text or bool(text)

    def on_compaction(self, record: Record) -> Events:
        yield self.session.system("compaction", record["summaryText"], record.get("timestamp"), key=record.get("id"))

    def on_outcome(self, record: Record) -> Events:
        if record["reason"] != "completed":
            yield self.session.system("session", f"The turn ended: {record['reason']}", key=record.get("turnId"))


_HANDLERS = {
    "session_start": _Transcript.on_header,
    "message": _Transcript.on_message,
    "compaction_state": _Transcript.on_compaction,
    "agent_turn_outcome": _Transcript.on_outcome,
    "todo_state": IGNORE,
    "session_end": IGNORE,
}


def read_transcript(source: Source) -> Events:
    settings = source.lookup(source.stem + ".settings.json")
    tags = [dig(settings, "tags", index, "name") for index in range(8)]
    session = Session(source, source.stem, model=settings.get("model"))
    session.started = "scheduled" if "automation" in tags else "headless" if "exec" in tags else ""
    yield from source.each(source.jsonl(), _HANDLERS, _Transcript(session))
    mode = settings.get("autonomyMode")
    text = f"autonomy mode when the session was last saved: {mode}"
    if "exec" in tags:
        text += "; a headless run that skips all permission checks is recorded as auto-low too"
    unsure = "exec" in tags and mode == "auto-low"
    yield session.permission(mode, "" if unsure else _approval_of(mode), text=text)


def _is_notice(message: Record) -> bool:
    """Whether the words are the program's own, whichever role it gave them."""
    if message["role"] == "system":
        return True
    is_last_word = message["role"] == "assistant" and text_of(dig(message, "content", 0)).startswith(_ENDED_EARLY)
    return (is_last_word or message.get("visibility") == "user_only") and not _has_tools(message)


def _has_tools(message: Record) -> bool:
    return isinstance(message["content"], list) and any(
        str(dig(block, "type")).startswith("tool_") for block in message["content"]
    )


def _context(session: Session, text: str, time: Any, key: Any) -> Events:
    """The branch is recorded only in the output of the commands that open a session."""
    found = _BRANCH.search(text)
    if found and found.group(1) != "HEAD":
        session.branch = found.group(1)
    yield session.system("context", text, time, key=key)


def _typed_command(session: Session, typed: Record, time: Any, key: Any) -> Events:
    command, output = text_of(typed["command"]), [typed.get("stdout"), typed.get("stderr")]
    call_id = key and f"typed-{key[0]}"
    yield session.call("Execute", call_id, {"command": command}, time, key=key, actor="person", twin=command)
    yield session.result(session.last_call, output, time, key=key, actor="person", exit_code=typed.get("exitCode"))


def _hook_run(session: Session, message: Record, time: Any, key: Any) -> Events:
    commands = _settings.scrub([hook["command"] for hook in message.get("hookCommands") or ()])
    text = to_json({"commands": commands, "results": message.get("hookResults")})
    yield session.system("hook", text, time, key=key, actor="program", name=message["hookEventName"], target=commands)


def _judge(tool: str, text: str) -> Tuple[str, Optional[int]]:
    found = (_EXIT.search(text[-100:]) or _FAILED.match(text)) if tool in ("Execute", "") else None
    if found:
        return "", int(found.group(1))
    return "denied" if _REFUSED.match(text) else "", None


def _refuser(text: str) -> str:
    return "person" if "by user" in text[:50] else "rule"


def _outcome_by_flag(message: Record, call_id: str, tool: str) -> str:
    """`is_error: false` shows success, except of a command with no exit code, which was left running."""
    flags = [block.get("is_error") for block in message["content"] if block.get("tool_use_id") == call_id]
    return "ok" if flags[:1] == [False] and tool != "Execute" else ""


# What outlives a transcript: the indexes and the input history.


def read_index(source: Source) -> Events:
    entries = source.json()["entries"]
    return source.each(entries.values() if isinstance(entries, dict) else entries, _on_indexed, source, ref="entries")


def _on_indexed(source: Source, entry: Record) -> Events:
    session = Session(source, entry.get("id") or entry["sessionId"], project=entry.get("cwd"), title=entry.get("title"))
    session.parent = entry.get("callingSessionId")
    session.started = "headless" if entry.get("isExec") else ""
    was_used = bool(entry.get("messageCount") or entry.get("messagesCount"))  # the program removes empty drafts
    named_by = f"{source.name} as {text_of(entry.get('title'))!r}" if entry.get("title") else source.name
    if was_used:
        yield session.trace(named_by, entry.get("modifiedTimeMs") or entry.get("mtime"))


def read_session_settings(source: Source) -> Events:
    if source.config("json").get("assistantActiveTimeMs"):
        yield Session(source, source.name.split(".")[0]).trace("its settings file")


def read_history(source: Source) -> Events:
    return source.each(source.json(), _on_input, Session(source), ref="history")


def _on_input(session: Session, entry: Record) -> Events:
    text = entry["command"]
    is_shell = entry.get("mode") == "bash" and not text.startswith("!")
    yield typed_input(session, "!" + text if is_shell else text, entry.get("timestamp"), "Execute")


# Settings, schedules and background commands.


def read_settings(source: Source) -> Events:
    settings, session = source.config("json"), Session(source)
    is_bare = source.name == "hooks.json" and "hooks" not in settings
    yield from _settings.hooks(session, settings if is_bare else settings.get("hooks"))
    yield from _settings.mcp_servers(session, settings.get("mcpServers"))
    for name in ("customModels", "custom_models"):
        yield from source.each(settings.get(name) or (), _on_model, session, ref=name)
    source.ref = "statusLine"
    yield _settings.hook(session, "statusLine", settings.get("statusLine"))
    source.ref = "commandAllowlist"
    yield _settings.standing_permission(session, source.ref, settings.get(source.ref), "partial")
    source.ref = "autonomyMode"
    mode = dig(settings, "sessionDefaultSettings", "autonomyMode") or settings.get("autonomyMode")
    yield _settings.standing_permission(session, source.ref, mode, _approval_of(mode))


def _on_model(session: Session, model: Record) -> Events:
    name = text_of(model.get("id") or model.get("model"))
    yield _settings.model_endpoint(session, name, model.get("baseUrl") or model.get("base_url"))


def read_cron(source: Source) -> Events:
    job = source.json()
    yield _settings.schedule(Session(source), job.get("id"), job["payload"].get("prompt"), job, job.get("createdAt"))


def read_processes(source: Source) -> Events:
    """Commands that were left running in the background."""
    session = Session(source)

    def on_process(process: Record) -> Events:
        yield session.system(
            "other", _settings.scrub(process), process.get("startTime"), target=process.get("command"), name=source.stem
        )

    document = source.json()
    return source.each(document.get("processes") or document.get("tasks") or (), on_process, ref=source.stem)


_WHOLE_FILE = r"(?!.*(?:<system-reminder>|\[Showing lines ))(.+)"

PARSER = Parser(
    agent="factory-droid",
    validated="capture",
    checked_version="0.215.0",
    stores=[
        Store(".factory*/sessions/**/*.jsonl", read_transcript),
        Store(("session-discovery-index.json", "sessions-index.json"), read_index, secondary=True),
        Store("sessions/**/*.settings.json", read_session_settings, rank=2, secondary=True),
        Store(".factory*/history.json", read_history, secondary=True),
        Store(
            [f"{folder}/{name}.json" for folder in (".factory*", "factory") for name in _SETTINGS_FILES], read_settings
        ),
        Store("crons/**/*.json", read_cron),
        Store(("background-processes.json", "background-tasks.json"), read_processes),
    ],
    tools={
        "Execute": Tool("shell", "command"),
        "Read": Tool("read", "file_path", returns=framed_read(_WHOLE_FILE)),
        **dict.fromkeys(("Create", "Edit", "MultiEdit"), Tool("write", "file_path")),
        "ApplyPatch": Tool("write", lambda call: patch_paths(dig(call, "input") or dig(call, "patch") or call)),
        "LS": Tool("search", "directory_path"),
        **dict.fromkeys(("Grep", "Glob"), Tool("search", ("pattern", "patterns"))),
        "FetchUrl": Tool("web", "url"),
        "WebSearch": Tool("web", ("query", "objective")),
        "Task": Tool("subagent", ("prompt", "description")),
        "Skill": Tool("other", "skill"),
    },
    mcp_names=r"(.+?)___(.+)",
)
