"""What Claude Code's settings make it run, reach and allow."""

from typing import Any, Dict

from . import _claude_history as history
from . import _settings
from ._claude_tools import approval_of
from ._content import dig
from ._contract import Events, Session, Source

# Settings whose value is a command that the program runs by itself.
_COMMANDS = (
    "statusLine",
    "fileSuggestion",
    "apiKeyHelper",
    "awsAuthRefresh",
    "awsCredentialExport",
    "otelHeadersHelper",
)
_ENDPOINTS = (
    "ANTHROPIC_BASE_URL",
    "ANTHROPIC_BEDROCK_BASE_URL",
    "ANTHROPIC_VERTEX_BASE_URL",
    "ANTHROPIC_FOUNDRY_BASE_URL",
)


def read_settings(source: Source) -> Events:
    settings, session = source.config("json"), Session(source)
    source.keeps_transcripts_for(settings.get("cleanupPeriodDays"))
    return source.each(settings.items(), _setting, source, session)


def _setting(source: Source, session: Session, pair: Any) -> Events:
    name, value = pair
    source.ref = name
    if name == "hooks":
        yield from _settings.hooks(session, value)
    elif name == "mcpServers":
        yield from _settings.mcp_servers(session, value)
    elif name in _COMMANDS:
        yield _settings.hook(session, name, value)
    elif name == "env":
        yield from (_settings.model_endpoint(session, variable, value.get(variable)) for variable in _ENDPOINTS)
    elif name == "permissions":
        mode = value.get("defaultMode")
        yield _settings.standing_permission(session, "permissions.defaultMode", mode, approval_of(mode))
        for rules in ("allow", "additionalDirectories"):
            yield _settings.standing_permission(session, f"permissions.{rules}", value.get(rules), "partial")
    elif name == "enableAllProjectMcpServers" and value is True:
        yield _settings.standing_permission(session, name, value, "partial")
    elif name in ("cleanupPeriodDays", "enabledPlugins") and value != {}:
        yield session.system("other", {name: value}, name=name)


def read_mcp(source: Source) -> Events:
    settings = source.config("json")
    return _settings.mcp_servers(Session(source), settings.get("mcpServers"))


def read_hooks(source: Source) -> Events:
    return _settings.hooks(Session(source), source.config("json").get("hooks"))


def read_schedule(source: Source) -> Events:
    document, session = source.json(), Session(source)

    def on_task(task: Dict[str, Any]) -> Events:
        yield _settings.schedule(session, task.get("id"), task["prompt"], task, task.get("createdAt"))

    return source.each(document["tasks"] if isinstance(document, dict) else document, on_task, ref="tasks")


def read_state(source: Source) -> Events:
    """`.claude.json` or a backup of it. A backup adds only what has since been removed."""
    state = source.config("json")
    seen: Dict[Any, int] = {}
    for event in _state_events(source, state):
        if event and event.key is None:
            name = (event.session.project, event.action, event.text)
            seen[name] = seen.get(name, 0) + 1
            event.key = (*name, seen[name])
        yield event


def _state_events(source: Source, state: Dict[str, Any]) -> Events:
    session = Session(source)
    yield from _settings.mcp_servers(session, state.get("mcpServers"))
    if state.get("bypassPermissionsModeAccepted") is True:
        source.ref = "bypassPermissionsModeAccepted"  # it says that the mode was used once, not that it is on
        yield _settings.standing_permission(session, source.ref, True, "")
    yield from source.each((state.get("projects") or {}).items(), _project, source)


def _project(source: Source, pair: Any) -> Events:
    path, project = pair
    source.ref = where = f"projects.{path}"
    session = Session(source, project=path)
    yield _settings.standing_permission(session, "allowedTools", project.get("allowedTools"), "partial")
    yield from _settings.mcp_servers(session, project.get("mcpServers"), f"{where}.mcpServers")
    if dig(project, "lastTotalOutputTokens"):
        last = Session(source, project.get("lastSessionId"), project=path)
        yield last.trace(source.name, project.get("lastStartTime"), certain=False)
    yield from history.read_old(source, path, project.get("history") or [])
