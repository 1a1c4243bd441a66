"""The GitHub Copilot app writes its conversations as Copilot CLI does, and they appear under `copilot-cli`. Its own
database adds each session's project and permission mode, scheduled tasks, and signs of deleted sessions.

The database holds no prompts or calls. Its sign-in columns are never read.
"""

from typing import Any, Dict, Optional, Tuple

from . import _settings
from ._content import dig, text_of, to_json
from ._contract import Events, Parser, Row, Session, Source, Store
from ._time import borrowed
from ._transcripts import check_version

_NEWEST_SCHEMA = 194
_SESSION_FACTS = ("title", "session_type", "permission_mode", "remote_control_enabled", "archived_at")


class App:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.database = source.database()
        self._sessions: Dict[Any, Session] = {}

    def session(self, session_id: Any, workspace_id: Any = None) -> Session:
        if session_id not in self._sessions:
            workspace_id = workspace_id or self._field(
                "workspace_session_aliases", "workspace_id", session_id=session_id
            )
            project_id = self._field("workspaces", "project_id", id=workspace_id)
            session = self._sessions[session_id] = Session(self.source, session_id)
            session.project = self._field("projects", "main_repo_path", id=project_id)
            session.branch = self._field("workspaces", "branch", id=workspace_id)
            if not self.has_transcript(session_id):
                session.secondary, session.rank = True, 1
        return self._sessions[session_id]

    def _field(self, table: str, name: str, **equal: Any) -> Any:
        return None if None in equal.values() else dig(self.database.first(table, **equal), name)

    def has_transcript(self, session_id: Any) -> bool:
        return self.source.near(f"session-state/{session_id}/events.jsonl") is not None

    def on_session(self, row: Row) -> Events:
        session = self.session(row["id"])
        session.title, session.model, session.parent = (
            row.get("title"),
            row.get("model"),
            row.get("forked_from_session_id"),
        )
        facts = {name: row[name] for name in _SESSION_FACTS if row.get(name)}
        yield session.system("session", f"Session of the Copilot app {to_json(facts)}", row.get("created_at"))
        mode = "auto_approve" if row.get("auto_approve") else row.get("permission_mode")
        approval = "off" if mode in ("auto_approve", "allow-all") else ""
        yield session.permission(mode, approval, borrowed(row.get("updated_at")))

    def on_activity(self, row: Row) -> Events:
        """Activity and checkpoints outlive their session."""
        if row["session_id"] and not self.has_transcript(row["session_id"]):
            session, time = self.session(row["session_id"], row.get("workspace_id")), row.get("created_at")
            yield session.trace("the Copilot app's database", time)
            # The start of a reply. The whole of it may be in Copilot CLI's search index, so this is not a turn.
            yield session.system("other", row.get("preview"), time, name=row.get("activity_type"))

    def on_project(self, row: Row) -> Events:
        session = Session(self.source, project=row["main_repo_path"])
        for script in ("setup_script", "run_script"):
            yield _settings.hook(session, script, row.get(script))
        yield session.system("context", row.get("instructions"), name="instructions")
        if row.get("auto_approve"):
            yield _settings.standing_permission(session, "auto_approve", True, "off")

    def on_task(self, row: Row) -> Events:
        triggers = self.database.rows("my_copilot_scheduled_task_triggers", where={"task_id": row["id"]})
        definition = {**row, "triggers": [dict(trigger) for trigger in triggers if not trigger.deleted]}
        yield _settings.schedule(
            Session(self.source), row.get("title"), row["prompt"], definition, row.get("created_at")
        )

    def on_task_run(self, row: Row) -> Events:
        time = row.get("dispatched_at") or row.get("scheduled_for")
        prompt = _settings.scrub(row["prompt_snapshot"])
        text = f"Scheduled task {text_of(row.get('task_id'))}: {text_of(row.get('status'))}"
        yield Session(self.source).system("other", text, time, actor="program", name="scheduled_run", target=prompt)

    def on_automation(self, row: Row) -> Events:
        yield _settings.schedule(Session(self.source), row.get("name"), row["prompt"], dict(row))

    def on_settings(self, row: Row) -> Events:
        yield Session(self.source).system("context", row.get("instructions"), name="instructions")


# Each table, its handler, and for one that also holds credentials, the only columns to read.
_TABLES: Tuple[Tuple[str, Any, Optional[Tuple[str, ...]]], ...] = (
    ("sessions", App.on_session, None),
    ("activity_items", App.on_activity, None),
    ("session_checkpoints", App.on_activity, None),
    ("projects", App.on_project, None),
    ("my_copilot_scheduled_tasks", App.on_task, None),
    ("my_copilot_scheduled_task_invocations", App.on_task_run, None),
    ("session_automations", App.on_automation, None),
    ("settings", App.on_settings, ("instructions",)),
)


def read_database(source: Source) -> Events:
    app = App(source)
    check_version(source, app.database.user_version, _NEWEST_SCHEMA)
    for table, handler, columns in _TABLES:
        yield from source.each(app.database.rows(table, columns=columns), handler, app)


PARSER = Parser(
    agent="copilot-desktop",
    validated="notes",
    checked_version="1.1.30",
    stores=[Store(".copilot/data.db", read_database)],
    skips=("repo-metadata-cache.db", ".copilot/repos/**", ".copilot/chats/**", "com.github.githubapp/**"),
)
