"""`session-store.db`, the search index that Copilot CLI and Copilot Chat keep: each prompt and its last reply."""

import contextlib
from typing import Any, Dict, Optional, Tuple

from ._content import dig, text_of
from ._contract import Events, Row, Session, Source, Unreadable
from ._time import borrowed
from ._transcripts import check_version

_NEWEST_SCHEMA = 8
_COMPARED = 200


class LoggedPrompts:
    """The prompts that an event log still has. Second stores hold injected ones like typed ones, and may cut them."""

    def __init__(self, log: Optional[Source]) -> None:
        self.exists = log is not None
        self._left: Dict[str, int] = {}
        with contextlib.suppress(OSError, Unreadable, ValueError):  # the log's own reader reports these
            for line in log.peek().lines() if log else ():
                if log and '"user.message"' in line[:100]:
                    self._add(log, line)

    def _add(self, log: Source, line: str) -> None:
        with contextlib.suppress(ValueError, LookupError, TypeError, AttributeError):
            start = log.loads(line)["data"]["content"].strip()[:_COMPARED]
            self._left[start] = self._left.get(start, 0) + 1

    def take(self, prompt: Any) -> bool:
        """Whether the log has this prompt, once more than was asked before."""
        start = text_of(prompt).strip()[:_COMPARED]
        self._left[start] = self._left.get(start, 0) - 1
        return self._left[start] >= 0


class _Index:
    def __init__(self, source: Source) -> None:
        self.source = source
        self._sessions: Dict[Any, Tuple[Session, LoggedPrompts]] = {}

    def open(self, session_id: Any) -> Tuple[Session, LoggedPrompts]:
        source = self.source
        if session_id not in self._sessions:
            row: Any = source.database().first("sessions", id=session_id) or {}
            session = Session(
                source, session_id, project=row.get("cwd"), branch=row.get("branch"), title=row.get("summary")
            )
            self._sessions[session_id] = session, LoggedPrompts(source.near(f"session-state/{session_id}/events.jsonl"))
        return self._sessions[session_id]


def read_store(source: Source) -> Events:
    """For a store that is `secondary`."""
    database, index = source.database(), _Index(source)
    check_version(source, dig(database.first("schema_version"), "version"), _NEWEST_SCHEMA)
    yield from source.each(database.rows("turns"), _on_turn, index)
    yield from source.each(database.rows("session_files"), _on_file, index)


def _on_turn(index: _Index, row: Row) -> Events:
    """The row is written when the turn ends, or later, so its time is neither the prompt's nor the reply's."""
    session, logged = index.open(row["session_id"])
    if not logged.take(row["user_message"]):
        time, reply = borrowed(row["timestamp"]), text_of(row["assistant_response"])
        yield session.user(row["user_message"], time)
        yield session.assistant(reply, time, twin=reply)
        yield session.trace(index.source.name, row["timestamp"])


def _on_file(index: _Index, row: Row) -> Events:
    session, logged = index.open(row["session_id"])
    path, tool = row["file_path"], text_of(row.get("tool_name"))
    if not logged.exists:
        text = f"The session's {tool or 'unnamed'} tool touched {path}"
        yield session.system("other", text, row.get("first_seen_at"), target=path, name=tool)
