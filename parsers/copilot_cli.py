"""GitHub Copilot CLI logs every event of a session with its time, including approvals, subagents and commands that the
person typed. A search index beside the logs keeps each prompt and final reply after a session is deleted.

The log does not say whether a run was interactive. A rewind removes events and leaves no mark. Sessions of the Copilot
app are written here too, and say so in their first row.
"""

from typing import Any, Dict, Optional, Set, Tuple

from . import _settings
from ._content import dig, maybe_json, text_of
from ._contract import Event, Events, Parser, Session, Source, Store, Tool
from ._copilot import REFUSALS, SIGNATURE, LoggedPrompts, exit_code_in, is_event, read_events, read_session_store
from ._edits import backup_of, plain_read
from ._history import typed_input
from ._time import borrowed
from ._tools import patch_paths

Record = Dict[str, Any]

_OUTCOMES = {"success": "ok", "failure": "error", "rejected": "denied", "denied": "denied"}
_SHELLS = ("bash", "powershell", "local_shell")

_APP = "github/autopilot"
_SETTINGS = ("config", "settings", "settings.local", "mcp-config", "lsp-config", "permissions-config")


# The first releases: one JSON document a session, whose `timeline` is what the screen showed


class _Screen:
    def __init__(self, session: Session) -> None:
        self.session = session
        self._requested: Set[Any] = set()

    def on_prompt(self, entry: Record) -> Events:
        yield self.session.user(entry["text"], entry["timestamp"])

    def on_reply(self, entry: Record) -> Events:
        yield self.session.assistant(entry["text"], entry["timestamp"])

    def on_notice(self, entry: Record) -> Events:
        yield self.session.system("other", entry["text"], entry["timestamp"], name=entry["type"])

    def on_tool(self, entry: Record) -> Events:
        """A result replaces its request and keeps the request's time, so it has none of its own."""
        call_id, name = entry["callId"], entry["name"]
        actor = "person" if name == "local_shell" else "agent"
        if entry["type"] == "tool_call_requested" or call_id not in self._requested:
            self._requested.add(call_id)
            call = self.session.call(name, call_id, entry.get("arguments"), entry["timestamp"], actor=actor)
            call.twin = call.target.strip() if actor == "person" else None
            yield call
        if entry["type"] == "tool_call_completed":
            self._requested.discard(call_id)
            kind, text = entry["result"]["type"], text_of(dig(entry, "result", "log"))
            verdict: Record = {"outcome": _OUTCOMES[kind], "approval": REFUSALS.get(kind, "")}
            if name in _SHELLS and kind == "success":
                verdict = {"exit_code": exit_code_in(text)}
            yield self.session.result(call_id, text, actor=actor, **verdict)


_SCREEN_HANDLERS = {
    "user": _Screen.on_prompt,
    "copilot": _Screen.on_reply,
    **dict.fromkeys(("info", "error"), _Screen.on_notice),
    **dict.fromkeys(("tool_call_requested", "tool_call_completed"), _Screen.on_tool),
}


def _read_first_format(source: Source) -> Events:
    document = source.json()
    session = Session(source, document.get("sessionId") or source.stem, model=document.get("selectedModel"))
    return source.each(document["timeline"], _SCREEN_HANDLERS, _Screen(session), ref="timeline")


# Later releases: the event log, the files beside it, and the settings


def _read_log(source: Source) -> Events:
    session = Session(source, source.stem)
    if source.name == "events.jsonl":
        workspace = source.lookup("workspace.yaml")
        session.id, session.project, session.branch = source.parts[-2], workspace.get("cwd"), workspace.get("branch")
        session.title = workspace.get("name") or workspace.get("summary")
        if workspace.get("client_name") == _APP:
            yield session.system("session", "Started by the Copilot app", borrowed(workspace.get("created_at")))
    yield from map(_viewing, read_events(source, session))


def _read_first_log(source: Source) -> Events:
    return map(_viewing, _read_first_format(source))


def _viewing(event: Optional[Event]) -> Optional[Event]:
    """Older releases have one tool that both reads and writes files."""
    if (
        event
        and event.tool_name == "str_replace_editor"
        and event.action
        and dig(maybe_json(event.text), "command") == "view"
    ):
        event.action = "read"
    return event


def _read_workspace(source: Source) -> Events:
    """A folder is made ahead of a session that may never be used. Only one that got a name had a prompt."""
    workspace = source.config()
    title = workspace.get("name") or workspace.get("summary")
    if title:
        session = Session(source, source.parts[-2], project=workspace.get("cwd"), title=title)
        yield session.trace(source.name, workspace.get("updated_at"), certain=not workspace.get("user_named"))


def _read_snapshots(source: Source) -> Events:
    session = Session(source, source.parts[-3], project=source.lookup("../workspace.yaml").get("cwd"))
    logged = LoggedPrompts(source.near("../events.jsonl"))

    def on_snapshot(snapshot: Dict[str, Any]) -> Events:
        if not logged.take(snapshot["userMessage"]):
            yield session.user(snapshot["userMessage"], borrowed(snapshot.get("timestamp")))
        if session.wants_contents:
            yield from _backups(session, snapshot)

    return source.each(source.json()["snapshots"], on_snapshot, ref="snapshots")


def _backups(session: Session, snapshot: Record) -> Events:
    """They are of the files as they were at a prompt. The snapshot is dated only when that turn has ended."""
    for file in (snapshot.get("files") or {}).values():
        name = text_of(dig(file, "preimage", "backupFile") or dig(file, "backupFile"))
        if name and dig(file, "path"):
            kept = session.source.near(f"backups/{name}")
            made = borrowed(kept.mtime if kept else snapshot.get("timestamp"))
            yield session.files([backup_of(file["path"], kept)], made, key=(file["path"], name))


def _read_history(source: Source) -> Events:
    """What was typed, newest first, with no time and no session."""
    session = Session(source)

    def on_line(numbered: Tuple[int, str]) -> Events:
        source.ref = f"commandHistory[{numbered[0]}]"
        yield typed_input(session, numbered[1], None, "local_shell")

    return source.each(reversed(list(enumerate(source.json()["commandHistory"]))), on_line)


def _read_settings(source: Source) -> Events:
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
    yield from source.each((settings.get("locations") or {}).items(), _on_location, source)


def _on_location(source: Source, pair: Any) -> Events:
    project, grants = pair
    source.ref, session = f"locations.{project}", Session(source, project=project)
    for name, value in grants.items():
        yield _settings.standing_permission(session, name, value, "partial")


def _edited(arguments: Any) -> Optional[str]:
    return patch_paths(dig(arguments, "input") or dig(arguments, "patch") or text_of(arguments))


PARSER = Parser(
    agent="copilot-cli",
    validated="capture",
    checked_version="1.0.102",
    stores=[
        Store(
            ("session-state/*/events.jsonl", "session-state/*.jsonl"), _read_log, signature=SIGNATURE, confirms=is_event
        ),
        Store("history-session-state/*.json", _read_first_log, rank=1, fallback=True),
        Store("session-store.db", read_session_store, secondary=True),
        Store("session-state/*/workspace.yaml", _read_workspace, rank=2, secondary=True),
        Store("session-state/*/rewind*-snapshots/index.json", _read_snapshots, rank=2, secondary=True),
        Store("command-history-state.json", _read_history, rank=3, secondary=True),
        Store(
            [f"{folder}/{name}.json" for folder in (".copilot", ".github/copilot") for name in _SETTINGS],
            _read_settings,
        ),
        Store((".copilot/hooks/*.json", ".github/hooks/*.json", ".github/mcp.json"), _read_settings),
        Store(("installed-plugins/**/hooks.json", "installed-plugins/**/.mcp.json"), _read_settings),
        _settings.script_store(
            (".copilot/extensions/*/extension.*js", ".github/extensions/*/extension.*js"), "extension"
        ),
    ],
    tools={
        **dict.fromkeys(("bash", "powershell", "local_shell"), Tool("shell", "command")),
        **dict.fromkeys(("write_bash", "write_powershell"), Tool("shell", "input")),
        **dict.fromkeys(
            ("view", "show_file"), Tool("read", "path", returns=plain_read(r"too large to read|\A\s*diff --git"))
        ),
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
