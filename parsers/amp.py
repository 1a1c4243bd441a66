"""Amp kept each thread in a file until about March 2026. Current releases keep threads on the vendor's server, and
leave only undated prompts and the ids of threads, which are what to ask the vendor for.

A reply and its calls carry the time at which the model finished. Refusals are recorded, and approvals only by the
releases that keep the person's answer. Some subagents leave their calls, undated, in the result that they return. The
shell history of a thread's terminal does not say who typed.
"""

import re
from typing import Any, Dict

from . import _settings
from ._amp_threads import SHELLS, read_thread
from ._content import dig, to_json
from ._contract import Events, Files, Group, Parser, Session, Source, Store, Tool
from ._history import typed_input
from ._settings import script_store
from ._tools import patch_paths

Record = Dict[str, Any]
_ZSH_STAMP = re.compile(r": (\d{9,11}):\d+;")
_THREAD_ID = re.compile(r"(?:^|/)(T-[^/.]+)")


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
    source.focus()
    yield Session(source, thread_named(source.relative)).trace("its log or its snapshots", certain=False)
    yield from files.matching("terminal/T-*/history").each(read_shell_history)


def read_shell_history(source: Source) -> Events:
    session = Session(source, thread_named(source.relative))

    def on_line(line: str) -> Events:
        stamp = _ZSH_STAMP.match(line)
        command = line[stamp.end() :] if stamp else line
        if command.strip() and not command.startswith("#"):
            call = session.call("Bash", "", {"cmd": command}, stamp and stamp.group(1), actor="")
            call.fallback = True  # a thread's own file has its commands
            yield call

    return source.each(source.lines(), on_line)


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
        **dict.fromkeys(SHELLS, Tool("shell", ("cmd", "command"))),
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
