"""OpenClaw: transcripts in SQLite and in the older files, archives of deleted sessions, the channel and sender of each
prompt, approvals, schedules and who may give orders. It masks secrets before storing, so a stored command can differ
from the one that ran, and an incognito session is never written.

Where a transcript is gone, the search index and the trajectory give what they kept. The log in the temp folder is not
read: it prints replies with nothing to tell them from other console output. In older releases the sender is named only
inside the prompt's own text. Their files cannot be told from pi's by content, so `--carve` reports them as pi's.
"""

import posixpath
import re
from typing import Any, Dict

from . import _openclaw_settings as settings
from ._content import dig, text_of
from ._contract import Events, Files, Group, Parser, Session, Source, Store, Tool
from ._gateway import read_jobs
from ._openclaw_db import AgentDatabase, archived
from ._openclaw_trajectory import RANK, Trajectory
from ._openclaw_transcript import About, OpenClawTranscript
from ._pi import Record, session_id_in
from ._settings import members, script_store
from ._tools import patch_paths
from ._transcripts import peek_json

_ARCHIVE = re.compile(r"\.jsonl\.(deleted|reset|bak)\.(\d{4}-[\dT.-]+Z)?")
_PATH = ("path", "file_path", "filePath")


def _abouts(index: Any) -> Dict[str, About]:
    """From `sessions.json`. A parent is named by its key, so it is the session that holds that key now, if older."""
    abouts = {}
    for key, entry in members(index):
        parent_key = text_of(dig(entry, "spawnedBy") or dig(entry, "parentSessionKey"))
        began, parent_began = dig(entry, "sessionStartedAt"), dig(index, parent_key, "sessionStartedAt")
        is_newer = isinstance(began, int) and isinstance(parent_began, int) and parent_began > began
        parent = parent_key if is_newer else dig(index, parent_key, "sessionId") or parent_key
        abouts[text_of(dig(entry, "sessionId"))] = About(str(key), entry, parent)
    return abouts


def read_files(files: Files) -> Events:
    abouts = _abouts(peek_json(files[0].near("sessions.json")))

    def on_file(source: Source) -> Events:
        session_id, archive = session_id_in(source.name), _ARCHIVE.search(source.name)
        about = abouts.get(session_id) or abouts.get(session_id[:36]) or About()  # a topic's file has a suffix
        transcript = OpenClawTranscript(source, session_id, about)
        transcript.rank_as(0 if source.name.endswith(".jsonl") and ".checkpoint." not in source.name else 1)
        yield from transcript.read(source.jsonl())
        if archive:
            source.line = 0
            yield from archived(transcript, *archive.groups())

    return files.each(on_file)


def read_cold(source: Source) -> Events:
    """A cold archive, which is named after its hash."""
    return OpenClawTranscript(source, "", About()).read(source.jsonl())


def read_index(source: Source) -> Events:
    def on_entry(pair: Any) -> Events:
        source.ref, entry = pair
        session = Session(source, entry.get("sessionId"), title=entry.get("label") or entry.get("displayName"))
        yield session.trace(source.name, entry.get("updatedAt"), certain=bool(entry.get("outputTokens")))

    return source.each(source.config().items(), on_entry)


def read_trajectory(source: Source) -> Events:
    trajectories: Dict[str, Trajectory] = {}

    def on_record(record: Record) -> Events:
        session_id = record["sessionId"]
        if session_id not in trajectories:
            trajectories[session_id] = Trajectory(source, session_id, record.get("sessionKey"))
        return trajectories[session_id].on_record(record)

    return source.each(source.jsonl(), on_record)


def _own(*names: str) -> Any:
    """Files at the top of a state directory, or of a volume that is one."""
    return tuple(top + name for top in (".openclaw*/", ".clawdbot*/", ".moltbot/", "/") for name in names)


PARSER = Parser(
    agent="openclaw",
    validated="capture",
    stores=[
        Store("openclaw-agent.sqlite", lambda source: AgentDatabase(source).read()),
        Store("*.trajectory.jsonl*", read_trajectory, rank=RANK, secondary=True),
        Store("sessions/cold/*.jsonl*", read_cold, rank=1),
        Group(
            _own(
                *(f"{folder}/*.jsonl{end}" for folder in ("agents/*/sessions", "sessions") for end in ("", ".[drbmz]*"))
            ),
            read_files,
            posixpath.dirname,
        ),
        Store("sessions/sessions.json", read_index, secondary=True),
        Store("state/openclaw.sqlite", settings.read_state),
        Store(("openclaw.json", "clawdbot.json", "moltbot.json"), settings.read_config),
        Store("exec-approvals.json", settings.read_approval_rules),
        Store("credentials/*-allowFrom.json", settings.read_allowed_senders),
        Store("cron/jobs.json", read_jobs),
        Store("cron/runs/*.jsonl", settings.read_runs),
        Store("logs/commands.log", settings.read_commands),
        script_store("hooks/*/handler.[jt]s", "hook"),
    ],
    tools={
        **dict.fromkeys(("exec", "bash"), Tool("shell", "command")),
        **dict.fromkeys(("code_execution", "tool_search_code"), Tool("code", ("code", "task"))),
        **dict.fromkeys(("read", "memory_get", "view_image", "image", "pdf"), Tool("read", (*_PATH, "image", "pdf"))),
        **dict.fromkeys(("write", "edit"), Tool("write", _PATH)),
        **dict.fromkeys(("grep", "find", "ls"), Tool("search", ("pattern", "path"))),
        **dict.fromkeys(("memory_search", "sessions_search"), Tool("search", "query")),
        **dict.fromkeys(("web_search", "x_search", "web_fetch"), Tool("web", ("url", "query"))),
        "browser": Tool("web", ("url", "targetUrl")),
        "apply_patch": Tool("write", lambda arguments: patch_paths(dig(arguments, "input") or arguments)),
        "sessions_spawn": Tool("subagent", ("label", "task")),
        "sessions_send": Tool("other", ("sessionKey", "label")),
        "message": Tool("other", ("target", "to", "channel")),
        **dict.fromkeys(("process", "cron", "automations", "gateway", "nodes", "terminal"), Tool("other", "action")),
    },
    mcp_names=r"(?:mcp__)?(.+?)__(.+)",
    skips=(
        "*lock.sqlite",
        "*.generation-writer.sqlite",
        "openclaw-quarantine.sqlite",
        "*.trajectory-path.json",
        "logs/*.jsonl",
        "memory/*.sqlite",
    ),
    retention_days=30,
)
