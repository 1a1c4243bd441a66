"""The timeline, its sessions and its findings as an indexed SQLite database."""

import contextlib
import json
import os
from typing import Any, Iterable, List, NamedTuple, Sequence

from .. import outputs
from ..errors import Fatal
from ..formats import csvcell
from ..results import saved_rows
from ..results.rowformat import SESSION_FIELDS
from ..results.saved_rows import Row
from . import tags
from .columns import COLUMNS


class _Table(NamedTuple):
    name: str
    file_name: str
    columns: Sequence[str]
    indexes: Sequence[str]


_TABLES = (
    _Table(
        "events",
        "timeline.jsonl",
        (*COLUMNS, *tags.FIELDS),
        (
            "event_id",
            "timestamp_utc",
            "session_id, sequence",
            "session_id, tool_use_id",
            "host, user, agent",
            "action, timestamp_utc",
        ),
    ),
    _Table(
        "sessions",
        "sessions.jsonl",
        (
            *SESSION_FIELDS,
            *("parent_session_id", "project_path", "title", "first_prompt", "first", "last", "models", "started"),
            *("channel", "sender", "permission_modes", "counts", "source_files"),
        ),
        ("session_id",),
    ),
    _Table(
        "findings",
        "findings.jsonl",
        (
            *("timestamp_utc", "last_utc", "severity", "category", "rule", "title", "why", "technique"),
            *(*SESSION_FIELDS, "actor", "outcome", "count", "subject", "excerpt", "events"),
            *("id", "verdict", "note", "new", "incident", "sessions", "guest", "source_file"),
        ),
        ("id",),
    ),
)
_INTEGERS = ("sequence", "exit_code", "source_line", "count", "new")
# A few agents reuse ids, so a call's result is the next row that has its id, if that row is a result.
_CALLS_VIEW = """
CREATE VIEW calls AS
SELECT c.line, c.timestamp_utc, c.host, c.user, c.agent, c.actor, c.session_id, c.event_id, c.tool_name, c.action,
  c.target, coalesce(nullif(r.outcome, ''), c.outcome) AS outcome, coalesce(r.exit_code, c.exit_code) AS exit_code,
  c.text AS arguments, r.text AS output, c.recovered, c.source_file, c.source_line
FROM events c LEFT JOIN events r ON r.turn_type = 'tool_result' AND r.line = (
  SELECT n.line FROM events n
  WHERE n.session_id = c.session_id AND n.tool_use_id = c.tool_use_id AND n.tool_use_id != ''
    AND +n.host = c.host AND +n.user = c.user AND +n.agent = c.agent AND +n.sequence > c.sequence
  ORDER BY +n.sequence LIMIT 1)
WHERE c.turn_type = 'tool_use'
"""


def load_module() -> Any:
    try:
        import sqlite3
    except ImportError:
        raise Fatal("--format sqlite needs a Python that was built with the sqlite3 module") from None
    return sqlite3


def write(directory: str, path: str) -> List[str]:
    sqlite3 = load_module()
    with outputs.work_directory(os.path.dirname(path), ".partial-") as work:
        partial = os.path.join(work, "database")
        outputs.create_private(partial).close()
        try:
            with contextlib.closing(sqlite3.connect(partial)) as database:
                _fill(database, directory)
        except sqlite3.Error as error:
            raise Fatal(f"{os.path.basename(path)}: {error}") from error
        os.replace(partial, path)
    return []


def _fill(database: Any, directory: str) -> None:
    database.executescript("PRAGMA journal_mode=OFF; PRAGMA synchronous=OFF;")
    for table in _TABLES:
        if os.path.exists(os.path.join(directory, table.file_name)):
            is_events = table.name == "events"
            _add_table(
                database,
                table,
                tags.tagged_rows(directory) if is_events else saved_rows.read(directory, table.file_name),
            )
    database.execute(_CALLS_VIEW)
    database.commit()


def _add_table(database: Any, table: _Table, rows: Iterable[Row]) -> None:
    columns = ", ".join(f'"{name}" {"INTEGER" if name in _INTEGERS else "TEXT"}' for name in table.columns)
    database.execute(f"CREATE TABLE {table.name} (line INTEGER PRIMARY KEY, {columns})")
    database.executemany(
        f"INSERT INTO {table.name} VALUES (NULL{', ?' * len(table.columns)})",
        ([_value(row.get(name)) for name in table.columns] for row in rows),
    )
    for key in table.indexes:
        database.execute(f"CREATE INDEX {table.name}_by_{key.replace(', ', '_')} ON {table.name} ({key})")


def _value(value: Any) -> Any:
    if isinstance(value, (list, dict)):
        value = json.dumps(value, ensure_ascii=False)
    if isinstance(value, str):
        return csvcell.plain(value)  # LIKE and length() stop at a NUL, which would hide the rest of the text
    return str(value) if isinstance(value, int) and value.bit_length() > 63 else value
