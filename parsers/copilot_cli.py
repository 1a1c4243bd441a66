"""GitHub Copilot CLI logs every event of a session with its time, including approvals, subagents and commands that the
person typed. A search index beside the logs keeps each prompt and final reply after a session is deleted.

The log does not say whether a run was interactive. A rewind removes events and leaves no mark. Sessions of the Copilot
app are written here too, and say so in their first row.
"""

from typing import Any, Dict, Optional, Tuple

from . import _settings
from ._content import dig, maybe_json, text_of
from ._contract import Event, Events, Parser, Session, Source, Store, Tool
from ._copilot_events import SIGNATURE, is_event, read_events
from ._copilot_history import read_first_format
from ._copilot_store import LoggedPrompts, read_store
from ._history import typed_input
from ._settings import script_store
from ._time import borrowed
from ._tools import patch_paths

_APP = "github/autopilot"


def read_log(source: Source) -> Events:
    session = Session(source, source.stem)
    if source.name == "events.jsonl":
        workspace = source.lookup("workspace.yaml")
        session.id, session.project, session.branch = source.parts[-2], workspace.get("cwd"), workspace.get("branch")
        session.title = workspace.get("name") or workspace.get("summary")
        if workspace.get("client_name") == _APP:
            yield session.system("session", "Started by the Copilot app", borrowed(workspace.get("created_at")))
    yield from map(viewing, read_events(source, session))


def read_first_log(source: Source) -> Events:
    return map(viewing, read_first_format(source))


def viewing(event: Optional[Event]) -> Optional[Event]:
    """Older releases have one tool that both reads and writes files."""
    if (
        event
        and event.tool_name == "str_replace_editor"
        and event.action
        and dig(maybe_json(event.text), "command") == "view"
    ):
        event.action = "read"
    return event


def read_workspace(source: Source) -> Events:
    """A folder is made ahead of a session that may never be used. Only one that got a name had a prompt."""
    workspace = source.config()
    title = workspace.get("name") or workspace.get("summary")
    if title:
        session = Session(source, source.parts[-2], project=workspace.get("cwd"), title=title)
        yield session.trace(source.name, workspace.get("updated_at"), certain=not workspace.get("user_named"))


def read_snapshots(source: Source) -> Events:
    session = Session(source, source.parts[-3], project=source.lookup("../workspace.yaml").get("cwd"))
    logged = LoggedPrompts(source.near("../events.jsonl"))

    def on_snapshot(snapshot: Dict[str, Any]) -> Events:
        if not logged.take(snapshot["userMessage"]):
            yield session.user(snapshot["userMessage"], borrowed(snapshot.get("timestamp")))

    return source.each(source.json()["snapshots"], on_snapshot, ref="snapshots")


def read_history(source: Source) -> Events:
    """What was typed, newest first, with no time and no session."""
    session = Session(source)

    def on_line(numbered: Tuple[int, str]) -> Events:
        source.ref = f"commandHistory[{numbered[0]}]"
        yield typed_input(session, numbered[1], None, "local_shell")

    return source.each(reversed(list(enumerate(source.json()["commandHistory"]))), on_line)


def read_settings(source: Source) -> Events:
    settings, session = source.config("json"), Session(source)
    yield from _settings.mcp_servers(session, settings.get("mcpServers") or settings.get("servers"))
    yield from _settings.hooks(session, settings.get("hooks"))
    source.ref = "statusLine"
    yield _settings.hook(session, "statusLine", settings.get("statusLine"))
    for name, server in (settings.get("lspServers") or {}).items():
        source.ref = f"lspServers.{name}"
        yield _settings.hook(session, "lsp", {**server, "command": [server["command"], *(server.get("args") or ())]})
    for source.ref in ("allowedUrls", "allowed_urls"):
        yield _settings.standing_permission(session, source.ref, settings.get(source.ref), "partial")
    yield from source.each((settings.get("locations") or {}).items(), on_location, source)


def on_location(source: Source, pair: Any) -> Events:
    project, grants = pair
    source.ref, session = f"locations.{project}", Session(source, project=project)
    for name, value in grants.items():
        yield _settings.standing_permission(session, name, value, "partial")


def _edited(arguments: Any) -> Optional[str]:
    return patch_paths(dig(arguments, "input") or dig(arguments, "patch") or text_of(arguments))


_SETTINGS = ("config", "settings", "settings.local", "mcp-config", "lsp-config", "permissions-config")

PARSER = Parser(
    agent="copilot-cli",
    validated="capture",
    stores=[
        Store(
            ("session-state/*/events.jsonl", "session-state/*.jsonl"), read_log, signature=SIGNATURE, confirms=is_event
        ),
        Store("history-session-state/*.json", read_first_log, rank=1, fallback=True),
        Store("session-store.db", read_store, secondary=True),
        Store("session-state/*/workspace.yaml", read_workspace, rank=2, secondary=True),
        Store("session-state/*/rewind*-snapshots/index.json", read_snapshots, rank=2, secondary=True),
        Store("command-history-state.json", read_history, rank=3, secondary=True),
        Store(
            [f"{folder}/{name}.json" for folder in (".copilot", ".github/copilot") for name in _SETTINGS], read_settings
        ),
        Store((".copilot/hooks/*.json", ".github/hooks/*.json", ".github/mcp.json"), read_settings),
        Store(("installed-plugins/**/hooks.json", "installed-plugins/**/.mcp.json"), read_settings),
        script_store((".copilot/extensions/*/extension.*js", ".github/extensions/*/extension.*js"), "extension"),
    ],
    tools={
        **dict.fromkeys(("bash", "powershell", "local_shell"), Tool("shell", "command")),
        **dict.fromkeys(("write_bash", "write_powershell"), Tool("shell", "input")),
        **dict.fromkeys(("view", "show_file"), Tool("read", "path")),
        **dict.fromkeys(("create", "edit", "str_replace", "insert", "str_replace_editor"), Tool("write", "path")),
        "apply_patch": Tool("write", _edited),
        **dict.fromkeys(("grep", "rg", "glob"), Tool("search", "pattern")),
        "web_fetch": Tool("web", "url"),
        "web_search": Tool("web", "query"),
        "task": Tool("subagent", ("prompt", "description")),
        "write_agent": Tool("subagent", "message"),
        "skill": Tool("other", "skill"),
        **dict.fromkeys(("sql", "session_store_sql"), Tool("other", "query")),
    },
    # `server-tool`, where either may hold a hyphen. Newer releases name the two apart, which is then preferred.
    mcp_names=r"(github-mcp-server)-(.+)|([^-]+)-([^-]+)|(.+-.+)",
    skips=("session-state/*/session.db", "session-state/*/files/**", "pkg/**"),
)
