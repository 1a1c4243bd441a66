"""nanobot: transcripts with their channel, unfinished turns, summaries of cleared sessions, MCP servers and scheduled
jobs. It records no model and no approval, and dates only prompts: all else is stamped when its turn ends.

`/new` empties a transcript in place, so the typed history, the web interface's copy and the summary may be all that is
left. One-shot runs in a workspace share one session.
"""

import re
from typing import Any, Dict, List

from ._content import dig
from ._contract import Events, Group, Parser, Session, Source, Store, Tool
from ._gateway import channel_access, read_jobs
from ._history import read_inputs, typed_input
from ._nanobot_session import CHECKPOINT, Record, note_near, read_session, session_name
from ._settings import mcp_servers, members, provider_endpoints, schedule, standing_permission

_SUFFIX = re.compile(r"\.(?:jsonl|checkpoint\.json)\Z")


def read_summaries(source: Source) -> Events:
    workspace_id = note_near(source, "../.nanobot/workspace-id")

    def on_entry(entry: Record) -> Events:
        session, text = Session(source, session_name(entry.get("session_key"), workspace_id)), entry["content"]
        target = "raw" if text.startswith("[RAW]") else "summary"
        yield session.system("compaction", text, entry.get("timestamp"), twin=text, target=target)

    return source.each(source.jsonl(), on_entry)


def read_web_copy(source: Source) -> Events:
    """What the browser showed. Its other events are progress reports."""
    sessions: Dict[str, Session] = {}
    streamed: List[str] = []

    def on_event(record: Record) -> Events:
        name = f"websocket:{record['chat_id']}"
        session = sessions[name] = sessions.get(name) or Session(source, name)
        kind, time = record["event"], record.get("created_at_ms")
        if kind == "user":
            yield typed_input(session, record["text"], time)
        elif kind == "delta":
            streamed.append(record["text"])
            source.used()
        elif kind == "stream_end" or (kind == "message" and not record.get("kind")):
            reply = session.assistant(record.get("text") or "".join(streamed), time)
            streamed.clear()
            if reply:
                reply.fallback = True
            yield reply

    return source.each(source.jsonl(), on_event)


def read_config(source: Source) -> Events:
    session, settings = Session(source), source.config()
    tools = settings.get("tools") or {}
    yield from provider_endpoints(session, settings, "providers")
    yield from channel_access(session, settings.get("channels"))
    yield standing_permission(session, "tools.restrictToWorkspace", tools.get("restrictToWorkspace"), "")
    yield standing_permission(session, "tools.exec.allowPatterns", dig(tools, "exec", "allowPatterns"), "")
    yield from mcp_servers(session, tools.get("mcpServers") or tools.get("mcp_servers"), "tools.mcpServers")


def read_paired(source: Source) -> Events:
    for channel, senders in members(source.config(), "approved"):
        yield standing_permission(Session(source), f"channels.{channel}.approved", senders, "")


def read_triggers(source: Source) -> Events:
    """A trigger lets any local program send the agent a prompt."""

    def on_trigger(session: Session, trigger: Record) -> Events:
        name, runs = trigger.get("name") or trigger["id"], trigger.get("lastMessage")
        yield schedule(session, name, runs, trigger, trigger.get("createdAtMs"))

    return source.each(source.config().get("triggers") or (), on_trigger, Session(source), ref="triggers")


def _edited(arguments: Any) -> Any:
    return list(dict.fromkeys(edit["path"] for edit in arguments["edits"]))


def _session_of(relative: str) -> str:
    return _SUFFIX.sub("", relative)


PARSER = Parser(
    agent="nanobot",
    validated="capture",
    stores=[
        Group(".migration-conflicts/*.jsonl", read_session, _session_of, rank=2, secondary=True),
        Group(("sessions/**/*.jsonl", "sessions/**/*" + CHECKPOINT), read_session, _session_of),
        Store(("webui/*.jsonl", "webui/*.segments/*.jsonl"), read_web_copy, rank=4, secondary=True),
        Store("history/cli_history", read_inputs, rank=5, secondary=True),
        Store("memory/history.jsonl", read_summaries, rank=5, secondary=True),
        Store((".nanobot*/config.json", "/config.json"), read_config),
        Store((".nanobot*/pairing.json", "/pairing.json"), read_paired),
        Store("cron/jobs.json", read_jobs),
        Store("triggers/triggers.json", read_triggers),
    ],
    tools={
        "exec": Tool("shell", ("command", "cmd")),
        "read_file": Tool("read", "path"),
        **dict.fromkeys(("write_file", "edit_file", "notebook_edit"), Tool("write", "path")),
        "apply_patch": Tool("write", _edited),
        **dict.fromkeys(
            ("grep", "glob", "find_files", "list_dir"), Tool("search", ("pattern", "query", "glob", "path"))
        ),
        "search_sessions": Tool("search", "query"),
        **dict.fromkeys(("web_search", "web_fetch"), Tool("web", ("url", "query"))),
        "spawn": Tool("subagent", ("label", "task")),
        "run_cli_app": Tool("other", "name"),
        "message": Tool("other", ("chat_id", "channel")),
        "cron": Tool("other", "action"),
    },
    mcp_names=r"mcp_(.+)",  # nothing shows where the server's name ends
    skips=("llm_usage.sqlite3", "sessions/**/.*.json", "matrix-store/**", "whatsapp-auth/**", "cron/action.jsonl"),
)
