"""Hermes's `state.db`, which holds every session."""

import itertools
from typing import Any, Dict, Iterable, Iterator, Set

from ._content import dig, maybe_json, text_of
from ._contract import Events, Row, Session, Source
from ._gateway import Driver, sender_label
from ._hermes_copies import marked
from ._hermes_messages import on_message, split_summary, started_by
from ._transcripts import check_version

_NEWEST_SCHEMA = 22
_IS_COPY = " is a copy"  # no column has such a name


class _Conversation:
    def __init__(self, source: Source, session_id: str) -> None:
        self._source, self._db = source, source.database()
        self._facts: Dict[str, Any] = self._db.first("sessions", id=session_id) or {}
        facts = self._facts
        self.session = Session(
            source,
            session_id,
            project=facts.get("cwd") or facts.get("git_repo_root"),
            parent=facts.get("parent_session_id"),
            branch=facts.get("git_branch"),
            model=facts.get("model"),
            title=facts.get("title"),
            started=started_by(facts.get("source") or ("cron" if session_id.startswith("cron_") else "")),
            time=facts.get("started_at"),
        )
        delegator = dig(maybe_json(facts.get("model_config")), "_delegate_from")
        self._is_subagent = bool(delegator) or facts.get("source") == "subagent"
        if self._is_subagent:
            self.session.parent, self.session.started = self.session.parent or delegator, ""
            # Its own row names no folder: it works in its parent's.
            parent = self._db.first("sessions", id=text_of(self.session.parent))
            self.session.project = self.session.project or dig(parent, "cwd")
        self._is_undone = False
        self.is_live = False  # whether any of its rows was not recovered from free space

    def read(self, rows: Iterable[Row]) -> Events:
        session, facts = self.session, self._facts
        yield from self._source.each(self._marked(rows), self._on_row)
        if session.started == "remote":
            session.secondary = not self.is_live  # so that this row does not pass for a transcript
            self._source.ref = getattr(facts, "ref", "")
            sender = sender_label(facts.get("user_id"), dig(maybe_json(facts.get("origin_json")), "user_name"))
            yield Driver(session).is_now(facts["source"], sender, session.time, (session.id, "channel"))

    def _marked(self, rows: Iterable[Row]) -> Iterator[Row]:
        parent = text_of(self.session.parent)
        inherited = self._db.rows("messages", where={"session_id": parent}) if parent and not self._is_subagent else ()
        for row, is_copy in marked(rows, inherited):
            row[_IS_COPY] = is_copy
            self.is_live = self.is_live or not row.deleted
            yield row

    def _on_row(self, row: Row) -> Events:
        session, time = self.session, row.get("timestamp")
        key = (session.id, time, row.get("tool_call_id")) if time else None
        if row[_IS_COPY]:
            summary = split_summary(row)[0]
            yield from on_message(session, {"role": "user", "content": summary}, time, key) if summary else ()
            return
        is_undone = row.get("active") == 0 and not row.get("compacted")
        if is_undone and not self._is_undone:
            text = "The turn that starts here was later taken back; its commands had already run."
            yield session.system("session", text, time, key=key and (key, "rewind"), target="rewind")
        self._is_undone = is_undone
        yield from on_message(session, row, time, key, self._is_subagent)


def read_database(source: Source) -> Events:
    db = source.database()
    check_version(source, dig(db.first("schema_version"), "version"), _NEWEST_SCHEMA)
    with_messages: Set[str] = set()
    messages = db.rows("messages", order_by=("session_id", "id"))
    for session_id, rows in itertools.groupby(messages, lambda row: text_of(row.get("session_id"))):
        conversation = _Conversation(source, session_id)
        yield from conversation.read(rows)
        if conversation.is_live:
            with_messages.add(session_id)

    def on_session(row: Row) -> Events:
        if text_of(row["id"]) in with_messages:
            source.used()
        elif row.get("message_count"):
            session = _Conversation(source, text_of(row["id"])).session
            yield session.trace("the sessions table", row.get("ended_at") or row.get("started_at"))

    yield from source.each(db.rows("sessions"), on_session)
