"""Goose keeps the sessions of its CLI and desktop app in one database, and earlier in a file each, with times to the
second. Only a session's last permission mode is kept, and older releases record no exit codes.

Clearing or rewinding a session leaves no marker. The last inputs and the last ten model requests outlast it, with no
times and no session ids. So do the desktop app's last 500 prompts, which have times. A session may have been imported
from another agent.
"""

import posixpath
from typing import Any, Dict

from . import _goose_desktop as desktop
from . import _settings
from ._content import dig, text_of
from ._contract import Events, Group, Parser, Session, Source, Store, Tool
from ._goose_requests import read_requests
from ._goose_sessions import APPROVAL, CONFIG, read_database, read_file
from ._history import read_line_history

_OWN_EXTENSIONS = ("builtin", "platform")
_RULES = {"always_allow": "partial", "ask_before": "on", "never_allow": "on"}


def read_history(source: Source) -> Events:
    return read_line_history(source, Session(source))


def read_config(source: Source) -> Events:
    config, session = source.config(), Session(source)
    extensions = (config.get("extensions") or {}).items()
    servers = {name: server for name, server in extensions if dig(server, "type") not in _OWN_EXTENSIONS}
    yield from _settings.mcp_servers(session, servers, "extensions")
    yield from source.each(config.get("gateway_pairings") or (), on_pairing, session, ref="gateway_pairings")
    for name, value in config.items():
        source.ref = setting = str(name)
        if setting == "GOOSE_MODE":
            yield _settings.standing_permission(session, setting, value, APPROVAL.get(text_of(value), ""))
        elif setting.endswith(("_HOST", "_BASE_URL", "_ENDPOINT")) and not setting.startswith("OTEL_"):
            yield _settings.model_endpoint(session, setting, value)


def on_pairing(session: Session, pairing: Dict[str, Any]) -> Events:
    """The rest of a pairing may hold its code."""
    state = dig(pairing, "state", "state") or ("paired" if dig(pairing, "state", "session_id") else "")
    who = f"{pairing['platform']} user {pairing['user_id']}"
    yield session.system("other", f"Gateway pairing: {who} {state}".strip(), target=who, name="gateway_pairings")


def read_permissions(source: Source) -> Events:
    session = Session(source)
    for owner, lists in source.config().items():
        for rule, approval in _RULES.items():
            source.ref = f"{owner}.{rule}"
            yield _settings.standing_permission(session, source.ref, dig(lists, rule), approval)


def read_trusted_peers(source: Source) -> Events:
    yield _settings.standing_permission(Session(source), "roaming_trust.allowed", source.config().get("allowed"), "")


def read_hooks(source: Source) -> Events:
    return _settings.hooks(Session(source), source.config().get("hooks"))


def read_schedule(source: Source) -> Events:
    jobs = source.json()
    return source.each(jobs["jobs"] if isinstance(jobs, dict) else jobs, on_job, Session(source), ref="jobs")


def on_job(session: Session, job: Dict[str, Any]) -> Events:
    path = text_of(job.get("source"))
    recipe = session.source.lookup("scheduled_recipes/" + path.replace("\\", "/").rsplit("/", 1)[-1])
    yield _settings.schedule(session, job["id"], recipe.get("prompt") or recipe.get("instructions") or path, job)


_EXTENSIONS = {
    "developer": {
        "shell": Tool("shell", "command"),
        **dict.fromkeys(("text_editor", "write", "edit"), Tool("write", "path")),
        **dict.fromkeys(("read", "read_image", "image_processor"), Tool("read", ("path", "source"))),
        **dict.fromkeys(("tree", "analyze"), Tool("search", "path")),
        **dict.fromkeys(("glob", "grep"), Tool("search", ("pattern", "command"))),
        **dict.fromkeys(("list_windows", "screen_capture"), Tool("other", "window_title")),
    },
    "computercontroller": {
        **dict.fromkeys(("automation_script", "computer_control"), Tool("code", ("script", "command"))),
        "web_scrape": Tool("web", "url"),
        "web_search": Tool("web", "query"),
    },
    "code_execution": dict.fromkeys(("execute_code", "execute", "execute_typescript"), Tool("code", "code")),
    "summon": {"delegate": Tool("subagent", ("instructions", "source")), "load": Tool("other", "source")},
    "subagent": dict.fromkeys(("subagent", "execute_task"), Tool("subagent", ("instructions", "subrecipe"))),
    "todo": dict.fromkeys(("todo_write", "todo_read"), Tool("other")),
    "platform": dict.fromkeys(("manage_schedule", "manage_extensions", "search_available_extensions"), Tool("other")),
}

PARSER = Parser(
    agent="goose",
    validated="sample",
    stores=[
        Store("sessions.db", read_database),
        Store(("sessions/*.jsonl", "sessions/*.backup"), read_file, rank=1),
        Group(desktop.FILES, desktop.read_prompts, posixpath.dirname, rank=2, secondary=True),
        Store("logs/llm_request*.jsonl", read_requests, rank=3, secondary=True),
        Store("history.txt", read_history, rank=4, secondary=True),
        Store(CONFIG, read_config),
        Store("permission.yaml", read_permissions),
        Store("roaming_trust.json", read_trusted_peers),
        Store("schedule.json", read_schedule),
        Store("plugins/*/hooks/hooks.json", read_hooks),
    ],
    # Newer releases leave the extension's name off their own tools.
    tools={
        prefix + name: tool
        for extension, tools in _EXTENSIONS.items()
        for name, tool in tools.items()
        for prefix in ("", extension + "__")
    },
    mcp_names=r"(.+?)__(.+)",
    skips=("Goose/DIPS*", "Goose/databases/*"),
)
