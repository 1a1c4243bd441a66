"""Claude Desktop: Cowork's transcripts and audit log, the records of Cowork and Code tab sessions, MCP servers and
scheduled tasks. Ordinary chats stay on the server, and the Code tab's transcripts come out under `claude-code`.

A Cowork session is named after its folder, because the ids inside its files change from run to run. Its audit log
is a second copy of the turns; the log's HMAC cannot be checked offline.
"""

from typing import Any, Dict, Tuple

from . import _settings
from ._claude import TOOLS, Transcript, approval_of, read_settings
from ._content import dig, to_json
from ._contract import IGNORE, Event, Events, Parser, Session, Source, Store, Tool
from ._time import borrowed

Record = Dict[str, Any]
_COWORK = "local-agent-mode-sessions"
_GRANTS = (
    "approvedToolNames",
    "webFetchAllowedUrls",
    "userApprovedFileAccessPaths",
    "fileDeleteApprovedMounts",
    "chromeAllowedDomains",
    "cuAllowedApps",
    "egressAllowedDomains",
    "sessionPermissionUpdates",
)
_DESCRIBED = ("title", "sessionType", "cliSessionId", "cwd", "userSelectedFolders", "scheduledTaskId", "emailAddress")
_ELSEWHERE = ("sshConfig", "wslConfig", "bridgeSessionIds", "steeredByRemoteClient")
_DECISIONS = {"permission_response": "person", "permission_auto_approved": "rule", "permission_auto_denied": "rule"}
_QUIET = ("api_retry", "status", "permission_request", "compact_boundary", "task_started", "task_progress")


def _started(record: Record) -> str:
    if record.get("scheduledTaskId") or record.get("sessionType") == "scheduled":
        return "scheduled"
    if record.get("sessionType") in ("dispatch_child", "radar"):
        return "headless"
    return "remote" if record.get("remoteControlSpawn") else "interactive" if record else ""


def _owner(source: Source) -> Tuple[str, str, str]:
    """The id, project and manner of start of the Cowork session whose folder holds `source`."""
    depth = source.parts.index(".claude", 1) - 1 if ".claude" in source.parts[1:] else len(source.parts) - 2
    folder, beside = source.parts[depth], "/" + "/".join(source.parts[:depth])
    record = source.lookup(f"{beside}/{folder}.json")
    if not record and not folder.startswith("local_"):  # the folder may bear only the id's first eight digits
        other = next(iter(source.find(f"{beside}/local_{folder}*.json")), None)
        record = source.lookup("/" + other.relative) if other else {}
    return record.get("sessionId") or folder, dig(record, "userSelectedFolders", 0) or "", _started(record)


def _matchable(event: Event, started: str) -> Event:
    """The audit log shares only call ids with the transcript, so other events are matched by their text."""
    if event.turn_type in ("tool_use", "tool_result") and event.tool_use_id:
        event.key = (event.session.parent or event.session.id, event.tool_use_id)
    elif event.twin is None and event.action != "permission":
        event.twin = event.text
    if event.turn_type == "user" and started in ("scheduled", "headless"):
        event.actor = "program"
    return event


def read_cowork_transcript(source: Source) -> Events:
    session_id, project, started = _owner(source)
    return (event and _matchable(event, started) for event in Transcript(source, session_id, project, started).read())


class _Audit:
    def __init__(self, source: Source) -> None:
        self.source = source
        session_id, project, self.started = _owner(source)
        self.transcript = Transcript(source, session_id, project, self.started)

    def on_turn(self, line: Record) -> Events:
        if line.get("isReplay"):
            return
        subagent, uuid = line.get("parent_tool_use_id"), line.get("uuid")
        record = {**line, "isSidechain": bool(subagent), "agentId": subagent, "uuid": uuid and f"audit-{uuid}"}
        record.update(timestamp=line.get("timestamp") or line["_audit_timestamp"])
        record.update(toolUseResult=line.get("tool_use_result"))
        handle = self.transcript.on_user if line["type"] == "user" else self.transcript.on_assistant
        yield from (event and _matchable(event, self.started) for event in handle(record))

    def on_system(self, line: Record) -> Events:
        subtype, time, session = line["subtype"], line["_audit_timestamp"], self.transcript.session_of({})
        if subtype == "init":
            session.model = line.get("model") or session.model
            yield session.permission(line.get("permissionMode"), approval_of(line.get("permissionMode")), time)
        elif subtype in _DECISIONS:
            refused = subtype.endswith("denied") or line.get("granted") is False or line.get("decision") == "deny"
            tool, actor = line.get("tool_name"), "person" if _DECISIONS[subtype] == "person" else ""
            text = f"{'refused' if refused else 'allowed'} {tool} ({line.get('decision') or 'automatically'})"
            yield session.system("other", text, time, actor=actor, target=tool, name=subtype)
        elif subtype not in _QUIET:
            self.source.unknown(f"system:{subtype}")


_AUDIT_HANDLERS = {
    "user": _Audit.on_turn,
    "assistant": _Audit.on_turn,
    "system": _Audit.on_system,
    **dict.fromkeys(("result", "rate_limit_event", "tool_use_summary", "tool_progress", "stream_event"), IGNORE),
}


def read_audit(source: Source) -> Events:
    return source.each(source.jsonl(), _AUDIT_HANDLERS, _Audit(source))


def read_record(source: Source) -> Events:
    """A session's record, which lies beside its folder and outlives it."""
    record = source.config("json")
    is_cowork = _COWORK in source.parts
    project = dig(record, "userSelectedFolders", 0) if is_cowork else record.get("originCwd") or record.get("cwd")
    session = Session(
        source,
        record.get("sessionId") or source.stem,
        project=project,
        parent=record.get("parentSessionId"),
        branch=record.get("branch"),
        model=record.get("model"),
        title=record.get("title"),
        started=_started(record),
        time=record.get("createdAt"),
    )
    facts = {name: record[name] for name in (*_DESCRIBED, *_ELSEWHERE) if record.get(name)}
    yield session.system("session", to_json(_settings.scrub(facts)), record.get("createdAt"))
    yield session.permission(record.get("permissionMode"), approval_of(record.get("permissionMode")))
    for grant in _GRANTS:
        yield _settings.standing_permission(session, grant, record.get(grant), "partial")
    yield from _settings.mcp_servers(session, record.get("remoteMcpServersConfig"), "remoteMcpServersConfig")
    session.rank, session.secondary = 2, True
    first_prompt = session.user(record.get("initialMessage"), borrowed(record.get("createdAt")))
    if first_prompt:
        first_prompt.fallback = True
        yield first_prompt


def read_config(source: Source) -> Events:
    config, session = source.config("json"), Session(source)
    yield from _settings.mcp_servers(session, config.get("mcpServers"))
    grants = dig(config, "preferences", "remoteChatFolderGrants")
    yield _settings.standing_permission(session, "remoteChatFolderGrants", grants, "partial")


def read_schedule(source: Source) -> Events:
    session = Session(source)

    def on_task(task: Record) -> Events:
        folders = ("Claude/Scheduled", "Documents/Claude/Scheduled")
        prompt = next(filter(None, (source.near(f"/{folder}/{task['id']}/SKILL.md") for folder in folders)), None)
        runs = prompt.text() if prompt else task.get("filePath")
        yield _settings.schedule(session, task["id"], runs, task, task.get("createdAt"))

    return source.each(source.config("json").get("scheduledTasks") or [], on_task, ref="scheduledTasks")


def read_remote_sessions(source: Source) -> Events:
    """Chats that ran on the server with access to local folders. Nothing else of them is on the host."""

    def on_entry(entry: Record) -> Events:
        session = Session(source, entry["sessionId"], project=dig(entry, "folders", 0), started="remote")
        text = f"A remote session, with no local transcript, was given the folders {to_json(entry.get('folders'))}"
        yield session.system("session", text)

    return source.each(source.config("json").get("entries") or [], on_entry, ref="entries")


PARSER = Parser(
    agent="claude-desktop",
    validated="sample",
    stores=[
        Store(f"{_COWORK}/**/.claude/projects/**/*.jsonl", read_cowork_transcript),
        Store("imported-staging/*.jsonl", lambda source: Transcript(source).read()),
        Store(f"{_COWORK}/**/audit.jsonl", read_audit, secondary=True),
        Store(
            (
                f"{_COWORK}/*/*/local_*.json",
                f"{_COWORK}/*/*/agent/local_*.json",
                "claude-code-sessions/*/*/local_*.json",
            ),
            read_record,
        ),
        Store(f"{_COWORK}/**/.claude/settings.json", read_settings),
        Store("claude_desktop_config.json", read_config),
        Store("*-sessions/*/*/scheduled-tasks.json", read_schedule),
        Store("remote-session-spaces.json", read_remote_sessions),
    ],
    tools={
        **TOOLS,
        "mcp__workspace__bash": Tool("shell", "command"),
        "mcp__workspace__web_fetch": Tool("web", "url"),
    },
    skips=("/Claude/**", "/Documents/Claude/**", "outputs/**", "uploads/**", "Partitions/**", "databases/**"),
)
