"""Cursor's databases for code statistics and for search, which keep something of conversations that are gone."""

from typing import Set, Tuple

from ._content import text_of
from ._contract import Events, Row, Session, Source

_TRACKED = {"ai_code_hashes": "write", "ai_deleted_files": "delete"}


def read_tracking(source: Source) -> Events:
    """One call, named after its table, for each file that a conversation is recorded to have changed."""
    db = source.database()
    reported: Set[Tuple[str, ...]] = set()

    def on_change(table: str, row: Row) -> Events:
        session_id = text_of(row["conversationId"] or row["composerId"])
        path = text_of(row["fileName"] or row["gitPath"])
        if session_id and path and row["source"] not in ("human", "tab") and (table, session_id, path) not in reported:
            reported.add((table, session_id, path))
            session = Session(source, session_id, model=row["model"])
            time = row["timestamp"] or row["deletedAt"] or row["createdAt"]
            yield session.call(table, "", {"path": path}, time, action=_TRACKED[table], target=path)

    def on_summary(row: Row) -> Events:
        session = Session(source, row["conversationId"], title=row["title"])
        yield session.trace("its summary in the code statistics", row["updatedAt"], certain=False)

    for table in _TRACKED:
        yield from source.each(db.rows(table), on_change, table)
    yield from source.each(db.rows("conversation_summaries"), on_summary)


def read_search_index(source: Source) -> Events:
    """A cloud agent leaves only its flat text, in which prompts cannot be told from replies."""
    db = source.database()

    def on_conversation(row: Row) -> Events:
        if row["source"] != "cloud-cache":
            return
        content = db.first("conversation_fts_content", id=row["fts_rowid"]) or Row()
        session = Session(source, row["id"], title=row["title"] or content["c0"], started="remote")
        session.time = row["updated_at"]
        yield session.system("session", content["c1"] or session.title, name="cloud_agent_text")

    return source.each(db.rows("conversations"), on_conversation)
