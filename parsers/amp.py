"""Amp kept each thread in a file until about March 2026. Current releases keep threads on the vendor's server, and
leave only undated prompts and the ids of threads, which are what to ask the vendor for.

A reply and its calls carry the time at which the model finished. A refusal is recorded, but an approval is not, and a
subagent's own turns are not kept.
"""

import re
from typing import Any, Dict, List

from . import _settings, _time
from ._content import describe_base64, dig, text_of, to_json
from ._contract import IGNORE, Events, Files, Group, Parser, Session, Source, Store, Tool
from ._peek import peek_json
from ._scripts import script_store
from ._tools import patch_paths, path_of
from ._typed import typed_input

Record = Dict[str, Any]
_SHELLS = ("Bash", "shell_command", "run_terminal_command")
_OUTCOMES = {"done": "ok", "error": "error", "cancelled": "error", "rejected-by-user": "denied"}
_THREAD_ID = re.compile(r"(?:^|/)(T-[^/.]+)")


class Thread(Session):
    def __init__(self, source: Source, document: Record) -> None:
        super().__init__(source, document.get("id") or source.stem, title=document.get("title"))
        start = dig(document, "env", "initial")
        self.time = document.get("created")
        self.project = path_of(dig(start, "trees", 0, "uri"))
        self.branch = text_of(dig(start, "trees", 0, "repository", "ref")).replace("refs/heads/", "", 1)
        self.model = next((tag[6:] for tag in map(text_of, items(dig(start, "tags"))) if tag.startswith("model:")), "")
        client = text_of(dig(start, "platform", "client"))
        self.started = "headless" if "Execute Mode" in client else "interactive" if client else ""
        self.is_subagent = bool(document.get("mainThreadID"))
        self.parent = document.get("mainThreadID") or document.get("originThreadID")
        self.origin = first_origin(source, document) or self.id  # a fork repeats its origin's messages
        self.tool_times = {
            text_of(dig(trace, "context", "messageId")): trace.get("endTime")
            for trace in items(dig(document, "meta", "traces"))
            if dig(trace, "name") == "tools"
        }
        self.caller = ""  # the id of the latest assistant message


def first_origin(source: Source, document: Any) -> str:
    """The thread that a fork, or a fork of a fork, goes back to."""
    origins = [""]
    while text_of(dig(document, "originThreadID")) not in origins:
        origins.append(text_of(document["originThreadID"]))
        document = peek_json(source.near(origins[-1] + ".json"))
    return origins[-1]


def items(value: Any) -> List[Any]:
    return value if isinstance(value, list) else []


def read_thread(source: Source) -> Events:
    document = source.json()
    return source.each(document["messages"], on_message, Thread(source, document), ref="messages")


def on_message(thread: Thread, message: Record) -> Events:
    role, content = message["role"], message["content"]
    time = dig(message, "meta", "sentAt") or dig(message, "usage", "timestamp")
    if role == "assistant":
        thread.model, thread.caller = dig(message, "usage", "model") or thread.model, text_of(message.get("messageId"))
    blocks = [{"type": "text", "text": content}] if isinstance(content, str) else content
    for index, event in enumerate(thread.source.each(blocks, BLOCKS, thread, role, time)):
        if event and role == "info" and "messageId" in message:
            event.key = (thread.origin, text_of(message["messageId"]), index)
        elif event and (time or event.tool_use_id):
            event.key = (thread.origin, text_of(time), text_of(message.get("messageId")), event.tool_use_id, index)
        yield event
    for attached in items(dig(message, "fileMentions", "files")):
        yield thread.system("context", dig(attached, "content"), time, target=path_of(dig(attached, "uri")))


def on_text(thread: Thread, role: str, time: Any, block: Record) -> Events:
    if role == "assistant":
        yield thread.assistant(block, time)
    elif role == "user" and not thread.is_subagent and not block.get("hidden"):
        yield thread.user(block, time)
    else:
        yield thread.system("context", block, time, actor="agent" if role == "user" and thread.is_subagent else "")


def on_thinking(thread: Thread, _role: str, time: Any, block: Record) -> Events:
    yield thread.thinking(block.get("thinking"), time)


def on_call(thread: Thread, _role: str, time: Any, block: Record) -> Events:
    yield thread.call(block["name"], block.get("id"), block.get("input") or block.get("inputIncomplete") or {}, time)


def on_result(thread: Thread, _role: str, time: Any, block: Record) -> Events:
    call_id = block.get("toolUseID") or block["tool_use_id"]
    run = block.get("run") or {"result": block["content"]}
    yield from result(thread, call_id, run, thread.tool_times.get(thread.caller) or _time.borrowed(time), "agent")


def result(thread: Thread, call_id: Any, run: Record, time: Any, actor: str) -> Events:
    value, outcome = run.get("result"), _OUTCOMES.get(text_of(run.get("status")), "")
    error = dig(run, "error", "message") or run.get("error") or run.get("reason")
    if outcome == "ok" and dig(value, "success") is False:
        outcome = "error"
    elif outcome == "ok" and thread.tool_of(call_id) in _SHELLS:
        outcome = ""  # done, whatever the exit code
    text = text_of([readable(value), error]) or text_of(dig(run, "progress", "output"))
    yield thread.result(call_id, text, time, actor=actor, outcome=outcome, exit_code=dig(value, "exitCode"))


def readable(value: Any) -> Any:
    """A result's main text as it is, and then the rest of it."""
    main = next((key for key in ("output", "content", "diff") if isinstance(dig(value, key), str)), None)
    if main is None or value.get("isImage"):
        return {**value, main: describe_base64(value[main], "image")} if main else value
    return [value[main], {key: item for key, item in value.items() if key not in (main, "exitCode")}]


def on_typed_command(thread: Thread, _role: str, time: Any, block: Record) -> Events:
    yield thread.call("Bash", "", block["args"], time, actor="person")
    yield from result(thread, thread.last_call, block.get("toolRun") or {}, _time.borrowed(time), "person")


def on_summary(thread: Thread, _role: str, time: Any, block: Record) -> Events:
    yield thread.system("compaction", dig(block, "summary", "summary") or block["summary"], time)


BLOCKS = {
    **dict.fromkeys(("text", "image"), on_text),
    "thinking": on_thinking,
    "redacted_thinking": IGNORE,
    **dict.fromkeys(("tool_use", "server_tool_use"), on_call),
    "tool_result": on_result,
    "manual_bash_invocation": on_typed_command,
    "summary": on_summary,
}


def read_history(source: Source) -> Events:
    return source.each(source.lines(), on_input, source)


def on_input(source: Source, line: str) -> Events:
    """Early releases wrote each input as a bare JSON string."""
    record = source.loads(line) if line.strip() else ""
    text = record if isinstance(record, str) else record["text"]
    session = Session(source, project=dig(record, "cwd"))
    yield typed_input(session, "!" + text.lstrip("$") if text.startswith("$") else text, None, "Bash")


def thread_named(path: str) -> str:
    match = _THREAD_ID.search(path)
    return match.group(1) if match else ""


def read_leftovers(files: Files) -> Events:
    """Logs and snapshots are named after their thread."""
    source = max(files, key=lambda file: file.mtime)
    source.unit.current = source
    yield Session(source, thread_named(source.relative)).trace("its log or its snapshots", certain=False)


def read_settings(source: Source) -> Events:
    config, session = source.config(), Session(source)
    yield from _settings.mcp_servers(session, config.get("amp.mcpServers"), "amp.mcpServers")
    yield from source.each(config.get("amp.permissions") or (), on_rule, session, ref="amp.permissions")
    yield from source.each(config.get("amp.hooks") or (), on_hook, session, ref="amp.hooks")
    for setting, approval in (("amp.dangerouslyAllowAll", "off"), ("amp.commands.allowlist", "partial")):
        source.ref = setting
        yield _settings.standing_permission(session, setting, config.get(setting) or None, approval)
    source.ref = "amp.url"
    yield _settings.model_endpoint(session, source.ref, config.get(source.ref))


def on_rule(session: Session, rule: Record) -> Events:
    approval = {"allow": "partial", "ask": "on", "reject": "on"}.get(rule["action"], "")
    yield _settings.standing_permission(session, "amp.permissions", to_json(rule), approval)


def on_hook(session: Session, hook: Record) -> Events:
    yield _settings.hook(session, dig(hook, "on", "event"), hook)


_REMOTE_CODE = ("read_github", "search_github", "glob_github", "list_directory_github", "commit_search")
_SUBAGENTS = ("Task", "oracle", "librarian", "code_review", "handoff", "start_thread")
_SEARCHES = ("Grep", "glob", "list_directory", "finder", "codebase_search_agent", "get_diagnostics")

PARSER = Parser(
    agent="amp",
    validated="sample",
    stores=[
        Store("threads/*.json", read_thread),
        Store("amp/history.jsonl", read_history, secondary=True),
        Group(("logs/threads/T-*.log", "file-changes/T-*/*", "terminal/T-*/*"), read_leftovers, thread_named, 1, True),
        Store(("*amp/settings.json", "*amp/settings.jsonc", "managed-settings.json"), read_settings),
        script_store(("*amp/plugins/*.ts", "*amp/plugins/*.js"), "plugin"),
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
