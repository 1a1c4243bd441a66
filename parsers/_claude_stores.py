"""The stores of a Claude Code folder, which programs that are built on it keep too under another name."""

import re
from functools import partial
from itertools import chain
from typing import Any, Callable, Dict, List, Mapping, Optional, Tuple, Union

from . import _settings
from ._claude import SIGNATURE, is_claude_record, read_settings, read_with_parent, typed_line
from ._content import dig, required_text
from ._contract import Event, Events, Files, Group, Session, Source, Store
from ._file_history import nameless_backups

_PASTE = re.compile(r"\[(?:Pasted text|\.\.\.Truncated text) #(\d{1,9})[^\]]{0,40}\]")
_UUID = r"([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})"
_LEFTOVER_PATH = re.compile(rf"(?:^|/)(file-history|todos|tasks|session-env)/{_UUID}[-/]|/{_UUID}/(tool-results)/")
_OLD_HISTORY_RANK = 4

SKIPS = ("mcp-logs-*/*.jsonl", "sessions/*.json", "subagents/**", "telemetry/**")
_POLICY = ("managed-settings.json", "managed-settings.d/*.json")
_LEFTOVERS = ("file-history/*/*", "todos/*.json", "tasks/*/*", "session-env/*/*", "projects/*/*/tool-results/*")


# What outlives a transcript: typed prompts, and files named after the session


def _read_history(source: Source) -> Events:
    return source.each(source.jsonl(), _on_history_line, source)


def _on_history_line(source: Source, line: Dict[str, Any]) -> Events:
    session = Session(source, line.get("sessionId"), project=line.get("project"), started="interactive")
    event = _history_prompt(session, line)
    yield event
    if event and event.turn_type == "user":  # a command alone, such as /exit, starts no transcript
        yield session.trace("history.jsonl", line.get("timestamp"))


def _read_old_history(source: Source, project: str, entries: List[Any]) -> Events:
    """Early releases kept typed prompts in `.claude.json`, newest first and with no times."""
    session = Session(source, project=project)
    session.rank += _OLD_HISTORY_RANK
    session.secondary = True

    def on_entry(numbered: Tuple[int, Any]) -> Events:
        index, entry = numbered
        source.ref = f"projects.{project}.history[{index}]"
        yield _history_prompt(session, entry if isinstance(entry, dict) else {"display": entry})

    return source.each(reversed(list(enumerate(entries))), on_entry)


def _history_prompt(session: Session, line: Dict[str, Any]) -> Optional[Event]:
    text = _PASTE.sub(lambda match: _pasted(session.source, line, match[1]) or match[0], required_text(line["display"]))
    event = typed_line(session, text, line.get("timestamp"))
    if event and _PASTE.search(text):
        event.fallback = True  # without the pasted text it cannot be matched to the transcript's copy
    return event


def _pasted(source: Source, line: Dict[str, Any], number: str) -> Optional[str]:
    """A long paste is kept in the line itself, or in a cache under its hash."""
    content = dig(line, "pastedContents", number, "content")
    if isinstance(content, str):
        return content
    cached = source.near(f"paste-cache/{dig(line, 'pastedContents', number, 'contentHash')}.txt")
    try:
        return cached.text() if cached else None
    except OSError as error:
        (cached or source).fail(error)
        return None


def _read_leftovers(files: Files) -> Events:
    return files.each(_on_leftover)


def _on_leftover(source: Source) -> Events:
    match = _LEFTOVER_PATH.search(source.relative)
    if match:
        folder, session_id = match[1] or match[4], match[2] or match[3]
        # Every start leaves an empty to-do list and an environment, even one that goes no further.
        certain = folder != "session-env" and source.size > len("[]")
        yield Session(source, session_id).trace(f"a file in {folder}/", certain=certain)


# MCP servers, hooks, scheduled tasks and `.claude.json`


def _read_mcp(source: Source) -> Events:
    settings = source.config("json")
    return _settings.mcp_servers(Session(source), settings.get("mcpServers"))


def _read_hooks(source: Source) -> Events:
    return _settings.hooks(Session(source), source.config("json").get("hooks"))


def _read_schedule(source: Source) -> Events:
    document, session = source.json(), Session(source)

    def on_task(task: Dict[str, Any]) -> Events:
        yield _settings.schedule(session, task.get("id"), task["prompt"], task, task.get("createdAt"))

    return source.each(document["tasks"] if isinstance(document, dict) else document, on_task, ref="tasks")


def _read_state(source: Source, added: Mapping[str, _settings.Rule]) -> Events:
    """`.claude.json` or a backup of it. A backup adds only what has since been removed."""
    state = source.config("json")
    seen: Dict[Any, int] = {}
    for event in chain(_settings.setting_rows(Session(source), state, added), _state_events(source, state)):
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
    yield from source.each((state.get("projects") or {}).items(), _project_state, source)


def _project_state(source: Source, pair: Any) -> Events:
    path, project = pair
    source.ref = where = f"projects.{path}"
    session = Session(source, project=path)
    yield _settings.standing_permission(session, "allowedTools", project.get("allowedTools"), "partial")
    yield from _settings.mcp_servers(session, project.get("mcpServers"), f"{where}.mcpServers")
    if dig(project, "lastTotalOutputTokens"):
        last = Session(source, project.get("lastSessionId"), project=path)
        yield last.trace(source.name, project.get("lastStartTime"), certain=False)
    yield from _read_old_history(source, path, project.get("history") or [])


def stores(
    name: str,
    read: Callable[[Source], Events],
    carves: bool = False,
    settings: Optional[Mapping[str, _settings.Rule]] = None,
) -> List[Union[Store, Group]]:
    """`name` is the folder's, less its dot. No record says which program wrote it, so only one of them `carves`.

    `settings` has rules for those that Claude Code lacks.
    """
    read_state = partial(_read_state, added=settings or {})
    return [
        Store(
            ("projects/*/*/subagents/**/agent-*.jsonl", "projects/*/agent-*.jsonl"),
            lambda source: read_with_parent(source, read),
        ),
        Store(
            "projects/*/*.jsonl",
            read,
            signature=SIGNATURE if carves else (),
            confirms=is_claude_record,
        ),
        Store((f".{name}*/history.jsonl", "/history.jsonl"), _read_history, rank=2, secondary=True, witness="prompts"),
        Group(
            _LEFTOVERS,
            lambda files: chain(_read_leftovers(files), nameless_backups(files)),
            lambda _: "all",
            secondary=True,
        ),
        Store(f".{name}.json", read_state),
        Store((f".{name}.json.backup*", f".{name}.json.corrupted*"), read_state, secondary=True),
        Store(
            (f".{name}*/settings.json", f".{name}*/settings.local.json", "/settings.json", *_POLICY),
            partial(read_settings, added=settings),
        ),
        Store(("/.mcp.json", "managed-mcp.json", "plugins/cache/**/.mcp.json"), _read_mcp),
        Store("plugins/cache/**/hooks/hooks.json", _read_hooks),
        Store(f".{name}*/scheduled_tasks.json", _read_schedule),
    ]
