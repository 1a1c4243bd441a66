"""Cursor keeps the editor's conversations in `state.vscdb`, each of the CLI's in a `store.db`, and a transcript of both
that outlives a delete. A transcript has no results or approvals, so in it a skipped command looks like one that ran.

Where a database has the session too, its transcript adds only the prompts, commands and edits that the database lacks.
A transcript's one time is the minute of each prompt, and it does not set reasoning apart from replies. Commands that
ran unasked leave no mark of that. An edit is `denied` also if the person rejected it on review, after it was made.
Messages that outlive a conversation in the editor's database name neither it nor a time. Commands that the person
typed into the CLI have no time either, and follow the rest of their session.

The file of a shell that the agent started gives a call if no conversation has its command, and else a `terminal` row
with the output. So does a terminal tab of the editor, which does not say who typed in it. Cursor removes these files
when it quits. Its copies of edited files are not read.
"""

from typing import Set, Tuple

from . import _cursor_cli, _cursor_editor, _cursor_transcripts
from ._content import text_of
from ._contract import Events, Group, Parser, Row, Session, Source, Store
from ._cursor import MCP_NAMES, SETTINGS_STORE, TOOLS
from ._platform import expect_column

_TRACKED = {"ai_code_hashes": "write", "ai_deleted_files": "delete"}


# The databases for code statistics and for search, which keep something of conversations that are gone


def _read_tracking(source: Source) -> Events:
    """One call, named after its table, for each file that a conversation is recorded to have changed."""
    db = source.database()
    for column in ("conversationId", "fileName"):
        expect_column(source, "ai_code_hashes", column)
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


def _read_search_index(source: Source) -> Events:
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


PARSER = Parser(
    agent="cursor",
    validated="sample",
    stores=[
        Group(_cursor_editor.FILES, _cursor_editor.read, lambda _path: ""),
        Store(_cursor_cli.STORE, _cursor_cli.read_store),
        *(Store(*reader, rank=rank, secondary=True) for rank, reader in enumerate(_cursor_transcripts.READERS, 2)),
        Store(_cursor_cli.HISTORY, _cursor_cli.read_history, rank=6, secondary=True, fallback=True),
        Store(("chats/*/*/meta.json", "acp-sessions/*/meta.json"), _cursor_cli.read_meta, secondary=True),
        Store("ai-code-tracking.db", _read_tracking, rank=6, secondary=True, fallback=True),
        Store("conversation-search.db", _read_search_index, secondary=True),
        SETTINGS_STORE,
    ],
    tools=TOOLS,
    mcp_names=MCP_NAMES,
    skips=("AgentStores/**", "agent-stores/**", "User/History/**"),
)
