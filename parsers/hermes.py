"""Hermes Agent: every session in its database, with subagents, rewinds, approvals and the gateway's channel and sender;
hooks, MCP servers and scheduled jobs. It masks secrets in output before storing it, and `--yolo` leaves no mark.

For a session that the database has lost, snapshots serve, then the typed history, then the log, which keeps 80
characters of each prompt and no arguments. The model is recorded per session, not per reply.
"""

from typing import Any

from . import _hermes_survivors as survivors
from ._content import dig, text_of
from ._contract import Events, Parser, Session, Source, Store, Tool
from ._hermes_db import read_database
from ._hermes_messages import LOGGED_LENGTH
from ._history import read_inputs
from ._settings import (
    hooks,
    mcp_servers,
    members,
    model_endpoint,
    provider_endpoints,
    schedule,
    script_store,
    standing_permission,
)
from ._tools import patch_paths

_APPROVALS = {"off": "off", "false": "off", "smart": "partial", "manual": "partial"}  # it asks about few commands


def read_config(source: Source) -> Events:
    session, settings = Session(source), source.config()
    mode = text_of(dig(settings, "approvals", "mode"))
    yield standing_permission(session, "approvals.mode", mode, _APPROVALS.get(mode, ""))
    yield standing_permission(session, "command_allowlist", settings.get("command_allowlist"), "partial")
    yield standing_permission(session, "hooks_auto_accept", settings.get("hooks_auto_accept") or None, "partial")
    yield model_endpoint(session, "model.base_url", dig(settings, "model", "base_url"))
    for name in ("providers", "custom_providers"):
        yield from provider_endpoints(session, settings, name)
    yield from mcp_servers(session, settings.get("mcp_servers"), "mcp_servers")
    yield from hooks(session, settings.get("hooks"))


def read_hook_consents(source: Source) -> Events:
    commands = [dig(consent, "command") for _, consent in members(source.config(), "approvals")]
    yield standing_permission(Session(source), "approved hooks", commands, "partial")


def read_paired(source: Source) -> Events:
    platform = source.name.rpartition("-")[0]
    yield standing_permission(Session(source), f"channels.{platform}.approved", list(source.config()), "")


def read_jobs(source: Source) -> Events:
    def on_job(session: Session, job: Any) -> Events:
        runs = [job.get("script"), job.get("prompt")]
        yield schedule(session, job.get("name") or job["id"], runs, job, job.get("created_at"))

    stored = source.json()
    return source.each(stored if isinstance(stored, list) else stored["jobs"], on_job, Session(source), ref="jobs")


def _goals(arguments: Any) -> Any:
    return [dig(task, "goal") for _, task in members(arguments, "tasks")] or arguments.get("goal")


def _own(*names: str) -> Any:
    """Files at the top of a Hermes home, of a profile, or of a volume that is one."""
    return tuple(top + name for top in (".hermes/", "AppData/Local/hermes/", "profiles/*/", "/") for name in names)


_BROWSING = ("snapshot", "click", "type", "scroll", "back", "press", "get_images", "vision", "console", "cdp", "dialog")

PARSER = Parser(
    agent="hermes",
    validated="capture",
    stores=[
        Store(("state-snapshots/**/state.db", "backups/**/state.db"), read_database, rank=1, secondary=True),
        Store("state.db", read_database),
        Store(_own("sessions/*.jsonl"), survivors.read_lines, rank=2, fallback=True),
        Store(
            _own("sessions/session_*.json", "sessions/saved/*.json", "sessions/request_dump_*.json"),
            survivors.read_snapshot,
            rank=3,
            secondary=True,
            fallback=True,
        ),
        Store(".hermes_history", lambda source: read_inputs(source, LOGGED_LENGTH), rank=5, secondary=True),
        Store(("logs/agent.log", "logs/agent.log.*"), survivors.read_log, rank=6, secondary=True, fallback=True),
        Store("verification_evidence.db", survivors.read_verifications, secondary=True),
        Store(_own("config.yaml"), read_config),
        Store("shell-hooks-allowlist.json", read_hook_consents),
        Store("pairing/*-approved.json", read_paired),
        Store(_own("cron/jobs.json"), read_jobs),
        script_store(_own("hooks/*/handler.py"), "gateway hook"),
        script_store(_own("plugins/*/__init__.py"), "plugin"),
    ],
    tools={
        "terminal": Tool("shell", "command"),
        "execute_code": Tool("code", "code"),
        "read_file": Tool("read", "path"),
        "skill_view": Tool("read", "name"),
        "write_file": Tool("write", "path"),
        "patch": Tool("write", lambda arguments: arguments.get("path") or patch_paths(arguments.get("patch"))),
        "search_files": Tool("search", "pattern"),
        "session_search": Tool("search", "query"),
        "delegate_task": Tool("subagent", _goals),
        **dict.fromkeys(("web_search", "x_search"), Tool("web", "query")),
        **dict.fromkeys(("web_extract", "browser_navigate"), Tool("web", ("urls", "url"))),
        **{f"browser_{verb}": Tool("web") for verb in _BROWSING},
        **dict.fromkeys(("process", "cronjob", "memory", "skill_manage", "computer_use"), Tool("other", "action")),
        "send_message": Tool("other", "target"),
    },
    mcp_names=r"mcp__(.+?)__(.+)|mcp_(.+)",
    skips=("sessions/sessions.json", "projects.db", "kanban.db", "cron/executions.db", "hermes-agent/**"),
)
