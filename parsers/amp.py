"""Amp kept each thread in a file until about March 2026. Current releases keep threads on the vendor's server, and
leave only undated prompts and the ids of threads, which are what to ask the vendor for.

A reply and its calls carry the time at which the model finished. Refusals are recorded, and approvals only by the
releases that keep the person's answer. Some subagents leave their calls, undated, in the result that they return. The
shell history of a thread's terminal does not say who typed.
"""

import itertools
import re
from typing import Any, Dict, List, Optional

from . import _settings, _time
from ._chat import blocks_of
from ._content import describe_base64, dig, required_text, text_of, to_json
from ._contract import IGNORE, Event, Events, Files, Group, Parser, Session, Source, Store, Tool
from ._history import typed_input
from ._tools import patch_paths, path_of
from ._transcripts import expect, peek_json

Record = Dict[str, Any]

_SHELLS = ("Bash", "shell_command", "run_terminal_command")
_REMOTE_CODE = ("read_github", "search_github", "glob_github", "list_directory_github", "commit_search")
_SUBAGENTS = ("Task", "oracle", "librarian", "code_review", "handoff", "start_thread")
_SEARCHES = ("Grep", "glob", "list_directory", "finder", "codebase_search_agent", "get_diagnostics")

_OUTCOMES = {"done": "ok", "error": "error", "cancelled": "error", "rejected-by-user": "denied"}

_ZSH_STAMP = re.compile(r": (\d{9,11}):\d+;")
_THREAD_ID = re.compile(r"(?:^|/)(T-[^/.]+)")


# The file of one thread.


class _Thread(Session):
    def __init__(self, source: Source, document: Record) -> None:
        super().__init__(source, document.get("id") or source.stem, title=document.get("title"))
        start = dig(document, "env", "initial")
        self.time = document.get("created")
        self.project = path_of(dig(start, "trees", 0, "uri"))
        self.branch = text_of(dig(start, "trees", 0, "repository", "ref")).replace("refs/heads/", "", 1)
        self.model = next(
            (tag[6:] for tag in map(text_of, _settings.list_of(dig(start, "tags"))) if tag.startswith("model:")), ""
        )
        client = text_of(dig(start, "platform", "client"))
        self.started = "headless" if "Execute Mode" in client else "interactive" if client else ""
        self.is_subagent = bool(document.get("mainThreadID"))
        self.parent = document.get("mainThreadID") or document.get("originThreadID")
        self.origin = _first_origin(source, document) or self.id  # a fork repeats its origin's messages
        self.tool_times = {
            text_of(dig(trace, "context", "messageId")): trace.get("endTime")
            for trace in _settings.list_of(dig(document, "meta", "traces"))
            if dig(trace, "name") == "tools"
        }
        self.caller = ""  # the id of the latest assistant message


def _first_origin(source: Source, document: Any) -> str:
    """The thread that a fork, or a fork of a fork, goes back to."""
    origins = [""]
    while text_of(dig(document, "originThreadID")) not in origins:
        origins.append(text_of(document["originThreadID"]))
        document = peek_json(source.near(origins[-1] + ".json"))
    return origins[-1]


def read_thread(source: Source) -> Events:
    document = source.json()
    thread = _Thread(source, document)
    yield from source.each(document["messages"], _on_message, thread, ref="messages")
    for queued in _settings.list_of(document.get("queuedMessages")):
        yield _unsent_event(thread, "queued_prompt", dig(queued, "queuedMessage", "content"))
    yield _unsent_event(thread, "unsent_draft", document.get("draft"))


def _unsent_event(thread: _Thread, why: str, content: Any) -> Optional[Event]:
    return thread.system("other", blocks_of(content or []), name=why, actor="person")


def _on_message(thread: _Thread, message: Record) -> Events:
    role, blocks = required_text(message["role"]), blocks_of(message["content"])
    time = dig(message, "meta", "sentAt") or dig(message, "usage", "timestamp")
    if role == "assistant":
        thread.model, thread.caller = dig(message, "usage", "model") or thread.model, text_of(message.get("messageId"))
    for index, event in enumerate(thread.source.each(blocks, _BLOCKS, thread, role, time)):
        if event and role == "info" and "messageId" in message:
            event.key = (thread.origin, text_of(message["messageId"]), index)
        elif event and (time or event.tool_use_id):
            event.key = (thread.origin, text_of(time), text_of(message.get("messageId")), event.tool_use_id, index)
        yield event
    for attached in _settings.list_of(dig(message, "fileMentions", "files")):
        yield thread.system("context", dig(attached, "content"), time, target=path_of(dig(attached, "uri")))


def _on_text(thread: _Thread, role: str, time: Any, block: Record) -> Events:
    if role == "assistant":
        yield thread.assistant(block, time)
    elif role == "user" and not thread.is_subagent and not block.get("hidden"):
        yield thread.user(block, time)
    else:
        yield thread.system("context", block, time, actor="agent" if role == "user" and thread.is_subagent else "")


def _on_thinking(thread: _Thread, _role: str, time: Any, block: Record) -> Events:
    yield thread.thinking(block.get("thinking"), time)


def _on_call(thread: _Thread, _role: str, time: Any, block: Record) -> Events:
    yield thread.call(block["name"], block.get("id"), block.get("input") or block.get("inputIncomplete") or {}, time)


def _on_result(thread: _Thread, _role: str, time: Any, block: Record) -> Events:
    call_id = text_of(block.get("toolUseID") or block.get("tool_use_id"))
    expect(thread.current_source, block, "run", "content")
    run = block.get("run") or {"result": block.get("content"), "status": "error" if block.get("is_error") else ""}
    time = thread.tool_times.get(thread.caller) or _time.borrowed(time)
    yield from _subagent_turns(thread, call_id, _settings.list_of(run.get("progress")), _time.borrowed(time))
    event = _result_event(thread, call_id, run, time)
    if isinstance(dig(block, "userInput", "accepted"), bool):
        event.approval = "person"
    yield event


def _subagent_turns(thread: _Thread, call_id: str, turns: List[Any], time: Any) -> Events:
    """A subagent's calls, which make a session named after the call that started it."""
    if not any(dig(turn, "tool_uses") for turn in turns):
        return
    child = Session(thread.source, call_id, parent=thread.id, project=thread.project, time=time or thread.time)

    def on_use(use: Record) -> Events:
        use_id = use.get("id") or f"{call_id}-{next(numbers)}"  # the same in a fork's copy
        yield child.call(use["tool_name"], use_id, use.get("input"))
        if use.get("status") in _OUTCOMES:
            yield _result_event(child, use_id, use, None)

    numbers = itertools.count(1)
    for turn in turns:
        yield from thread.source.each(_settings.list_of(dig(turn, "tool_uses")), on_use, ref="progress.tool_uses")


def _result_event(thread: Session, call_id: Any, run: Record, time: Any, actor: str = "agent") -> Event:
    if run.get("status") == "done":
        expect(thread.current_source, run, "result")
    value, outcome = run.get("result"), _OUTCOMES.get(text_of(run.get("status")), "")
    error = dig(run, "error", "message") or run.get("error") or run.get("reason")
    if outcome == "ok" and dig(value, "success") is False:
        outcome = "error"
    elif outcome == "ok" and thread.tool_of(call_id) in _SHELLS:
        outcome = ""  # done, whatever the exit code
    text = text_of([_readable(value), error]) or text_of(dig(run, "progress", "output"))
    return thread.result(call_id, text, time, actor=actor, outcome=outcome, exit_code=dig(value, "exitCode"))


def _readable(value: Any) -> Any:
    """A result's main text as it is, and then the rest of it."""
    main = next((key for key in ("output", "content", "diff") if isinstance(dig(value, key), str)), None)
    if main is None or value.get("isImage"):
        return {**value, main: describe_base64(value[main], "image")} if main else value
    return [value[main], {key: item for key, item in value.items() if key not in (main, "exitCode")}]


def _on_typed_command(thread: _Thread, _role: str, time: Any, block: Record) -> Events:
    expect(thread.current_source, block, "toolRun")
    yield thread.call("Bash", "", block["args"], time, actor="person")
    yield _result_event(thread, thread.last_call, block.get("toolRun") or {}, _time.borrowed(time), "person")


def _on_summary(thread: _Thread, _role: str, time: Any, block: Record) -> Events:
    yield thread.system("compaction", dig(block, "summary", "summary") or block["summary"], time)


_BLOCKS = {
    **dict.fromkeys(("text", "image"), _on_text),
    "thinking": _on_thinking,
    "redacted_thinking": IGNORE,
    **dict.fromkeys(("tool_use", "server_tool_use"), _on_call),
    "tool_result": _on_result,
    "manual_bash_invocation": _on_typed_command,
    "summary": _on_summary,
}


# What current releases leave: typed input, logs, snapshots and shell histories.


def read_history(source: Source) -> Events:
    return source.each(source.lines(), _on_input, source)


def _on_input(source: Source, line: str) -> Events:
    """Early releases wrote each input as a bare JSON string."""
    record = source.loads(line) if line.strip() else ""
    text = record if isinstance(record, str) else record["text"]
    session = Session(source, project=dig(record, "cwd"))
    yield typed_input(session, "!" + text.lstrip("$") if text.startswith("$") else text, None, "Bash")


def _thread_named(path: str) -> str:
    match = _THREAD_ID.search(path)
    return match.group(1) if match else ""


def read_leftovers(files: Files) -> Events:
    """Logs and snapshots are named after their thread."""
    source = max(files, key=lambda file: file.mtime)
    source.focus()
    yield Session(source, _thread_named(source.relative)).trace("its log or its snapshots", certain=False)
    yield from files.matching("terminal/T-*/history").each(_read_shell_history)


def _read_shell_history(source: Source) -> Events:
    session = Session(source, _thread_named(source.relative))

    def on_line(line: str) -> Events:
        stamp = _ZSH_STAMP.match(line)
        command = line[stamp.end() :] if stamp else line
        if command.strip() and not command.startswith("#"):
            call = session.call("Bash", "", {"cmd": command}, stamp and stamp.group(1), actor="")
            call.fallback = True  # a thread's own file has its commands
            yield call

    return source.each(source.lines(), on_line)


# Settings.


def read_settings(source: Source) -> Events:
    config, session = source.config(), Session(source)
    yield from _settings.mcp_servers(session, config.get("amp.mcpServers"), "amp.mcpServers")
    yield from source.each(config.get("amp.permissions") or (), _on_rule, session, ref="amp.permissions")
    yield from source.each(config.get("amp.hooks") or (), _on_hook, session, ref="amp.hooks")
    for setting, approval in (("amp.dangerouslyAllowAll", "off"), ("amp.commands.allowlist", "partial")):
        source.ref = setting
        yield _settings.standing_permission(session, setting, config.get(setting) or None, approval)
    source.ref = "amp.url"
    yield _settings.model_endpoint(session, source.ref, config.get(source.ref))


def _on_rule(session: Session, rule: Record) -> Events:
    approval = {"allow": "partial", "ask": "on", "reject": "on"}.get(rule["action"], "")
    yield _settings.standing_permission(session, "amp.permissions", to_json(rule), approval)


def _on_hook(session: Session, hook: Record) -> Events:
    yield _settings.hook(session, dig(hook, "on", "event"), hook)


PARSER = Parser(
    agent="amp",
    validated="sample",
    stores=[
        Store("threads/*.json", read_thread),
        Store("amp/history.jsonl", read_history, secondary=True),
        Group(("logs/threads/T-*.log", "file-changes/T-*/*", "terminal/T-*/*"), read_leftovers, _thread_named, 1, True),
        Store(("*amp/settings.json", "*amp/settings.jsonc", "managed-settings.json"), read_settings),
        _settings.script_store(("*amp/plugins/*.ts", "*amp/plugins/*.js"), "plugin"),
    ],
    tools={
        **dict.fromkeys(_SHELLS, Tool("shell", ("cmd", "command"))),
        **dict.fromkeys(("Read", "read_file", "look_at"), Tool("read", "path")),
        **dict.fromkeys(("edit_file", "create_file", "undo_edit", "format_file"), Tool("write", "path")),
        "apply_patch": Tool("write", lambda call: patch_paths(dig(call, "patchText") or dig(call, "patch") or call)),
        "repl": Tool("code", "objective"),
        **dict.fromkeys(_REMOTE_CODE, Tool("web", ("repository", "query", "pattern"))),
        "delete_file": Tool("delete", "path"),
        **dict.fromkeys(_SEARCHES, Tool("search", ("pattern", "filePattern", "query", "path"))),
        **dict.fromkeys(("read_web_page", "web_search"), Tool("web", ("url", "query", "objective"))),
        **dict.fromkeys(_SUBAGENTS, Tool("subagent", ("prompt", "task", "query", "goal"))),
        "read_mcp_resource": Tool("mcp", lambda call: f"{call['server']}/{call['uri']}"),
    },
)
