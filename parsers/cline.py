"""Cline keeps sessions under `.cline`, and older tasks there or in the editor that hosts its extension. Indexes, the
hub's events and logs outlive a deleted session.

A task's two files are joined: times and approvals come from what the person saw, arguments and results from what the
model saw. Older releases store no exit code, so a command there has no outcome. A result that covers several commands
has the exit code of the first that failed.
"""

from typing import Any, Dict

from . import _cline_survivors as survivors
from . import _cline_tasks, _settings
from ._cline_sessions import read_compaction, read_transcript
from ._cline_settings import read_state
from ._cline_tools import MCP_NAMES, TOOLS
from ._content import dig
from ._contract import Events, Parser, Session, Source, Store
from ._settings import script_store

_JOB_COLUMNS = (
    "title",
    "name",
    "schedule_expr",
    "cron_pattern",
    "event_type",
    "timezone",
    "enabled",
    "removed",
    "mode",
)


def read_session_database(source: Source) -> Events:
    yield from source.each(source.database().rows("sessions"), survivors.on_session_row, source)
    yield from source.each(source.database().rows("schedules"), on_job, source)


def read_jobs(source: Source) -> Events:
    db = source.database()
    yield from source.each(db.rows("cron_specs"), on_job, source)
    yield from source.each(db.rows("cron_runs"), on_job_run, source)


def on_job(source: Source, row: Dict[str, Any]) -> Events:
    session = Session(source, project=row.get("workspace_root"))
    definition = {column: row[column] for column in (*_JOB_COLUMNS, "prompt") if row.get(column) is not None}
    yield _settings.schedule(session, row.get("title") or row.get("name"), row["prompt"], definition)


def on_job_run(source: Source, row: Dict[str, Any]) -> Events:
    if row.get("session_id"):
        session = Session(source, row["session_id"], started="scheduled")
        yield session.system("session", f"started by the scheduled job {row['spec_id']}", row.get("started_at"))


def read_job_file(source: Source) -> Events:
    """Markdown: the schedule in its front matter, and the prompt below."""
    text = source.text()
    prompt = text.split("\n---", 1)[-1] if text.startswith("---") else text
    yield _settings.schedule(Session(source), source.stem, prompt.strip(), text)


def read_connectors(source: Source) -> Events:
    """The chat services that may drive the agent. The other columns hold their tokens."""
    rows = source.database().rows("connector_connections", columns=("channel", "enabled", "last_connected_at"))
    session = Session(source)
    return source.each(rows, lambda row: [session.system("other", dict(row), name="connector", target=row["channel"])])


def read_providers(source: Source) -> Events:
    session = Session(source)
    for name, provider in (source.config().get("providers") or {}).items():
        source.ref = f"providers.{name}.settings.baseUrl"
        yield _settings.model_endpoint(session, source.ref, dig(provider, "settings", "baseUrl"))


PARSER = Parser(
    agent="cline",
    validated="capture",
    stores=[
        Store("sessions/*/*.messages.json", read_transcript),
        Store("sessions/*/*.compaction.json", read_compaction),
        Store("data/sessions/*/*.json", survivors.read_manifest, rank=6, secondary=True),
        Store(("db/sessions.db", "sessions/sessions.db"), read_session_database, rank=6, secondary=True),
        Store("db/hub-events*.db", survivors.read_hub_events, secondary=True),
        Store("logs/hooks.jsonl", survivors.read_hook_log, rank=3, secondary=True),
        Store("user_input_history.jsonl", survivors.read_history, rank=4, secondary=True),
        Store("db/session-search.db", survivors.read_search_index, rank=5, secondary=True),
        Store("logs/cline-core-*.log", survivors.read_old_log, rank=2, secondary=True, fallback=True),
        *_cline_tasks.stores(("saoudrizwan.claude-dev",), records_approvals=True),
        Store("db/cron.db", read_jobs),
        Store(".cline/cron/*.md", read_job_file),
        Store("db/connectors.db", read_connectors),
        Store("settings/providers.json", read_providers),
        Store("data/globalState.json", read_state),
        script_store((".cline/hooks/*", "Cline/Hooks/*", ".clinerules/hooks/*")),
        script_store((".cline/plugins/*.[jt]s", ".cline/plugins/*/index.[jt]s"), "plugin"),
    ],
    tools=TOOLS,
    mcp_names=MCP_NAMES,
    skips=("data/locks.db", "db/teams.db", "db/tasks.db", "db/hub-runs*.db", "data/checkpoints/**"),
)
