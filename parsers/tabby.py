"""A Tabby server keeps the chats of all its users, each session naming its `sender`, and logs code completions.
Backups fill in threads that were since deleted.

The row's `user` owns the server's folder, and need not be the one who chatted. Tabby runs no tools, and stores no model
with a chat. A developer's machine holds only the server's address. Chats from an editor's side bar last 7 days.
"""

from typing import Any, Dict

from ._content import dig, maybe_json, text_of, to_json
from ._contract import Events, Parser, Row, Session, Source, Store
from ._platform import Chats, column_of, expect_column, without_twin
from ._settings import model_endpoint, scrub
from ._time import utc

_ATTACHMENTS = ("attachment", "code_attachments", "client_code_attachments", "doc_attachments")
_EVENTS = ("completion", "select", "chat_completion")
_NOISE = ("view", "dismiss")
_ENDPOINTS = ("server.endpoint", *(f"model.{use}.http.api_endpoint" for use in ("chat", "completion", "embedding")))


def read_database(source: Source) -> Events:
    database = source.database()
    expect_column(source, *(("thread_messages", "content") if database.has("thread_messages") else ("users", "email")))

    def account(user_id: Any) -> str:
        return text_of(column_of(source, "users", user_id, "email")) or (f"user {user_id}" if user_id else "")

    def open_thread(thread_id: Any) -> Session:
        session = Session(source, f"thread-{thread_id}")
        session.sender = account(column_of(source, "threads", thread_id, "user_id"))
        return session

    def on_thread(row: Row) -> Events:
        session, time = threads[row["id"]], row["created_at"]
        text = f"sender: {session.sender}" + (" (an ephemeral thread)" if row.get("is_ephemeral") else "")
        yield session.system("session", text, utc(time), key=("thread", row["id"], time))

    def on_user_event(row: Row) -> Events:
        key = ("event", row["id"], row["created_at"])
        return on_event(no_thread, source.loads(row["payload"]), account(row["user_id"]), utc(row["created_at"]), key)

    def on_page(row: Row) -> Events:
        """A page is a document that the model wrote on a person's request, and that either may have edited since."""
        session = Session(source, f"page-{row['page_id'] or row['id']}")
        session.sender = account(row["author_id"])
        key = (session.id, row["page_id"], row["id"], row["created_at"])
        yield session.system("other", [row["title"], row["content"]], utc(row["created_at"]), key=key, name="page")

    threads, no_thread = Chats(open_thread), Session(source)
    yield from source.each(database.rows("threads"), on_thread)
    yield from source.each(database.rows("thread_messages"), lambda row: on_message(threads[row["thread_id"]], row))
    yield from source.each(database.rows("user_events"), on_user_event)
    for table in ("pages", "page_sections"):
        yield from source.each(database.rows(table), on_page)


def on_message(session: Session, row: Row) -> Events:
    time, key = utc(row["created_at"]), (row["id"], row["created_at"])
    if row["role"] == "user":
        yield without_twin(session.user(row["content"], time, key=key, actor="person"))
    elif row["role"] == "assistant":
        yield session.assistant(row["content"], time, key=key)
    else:
        session.source.unknown(f"role:{row['role']}")
    for column in _ATTACHMENTS:
        attached = maybe_json(row.get(column))
        if any(attached.values()) if isinstance(attached, dict) else attached not in (None, "", "null", []):
            yield session.system("context", to_json(attached), time, key=(key, "attached"), name=column)


def on_event(session: Session, event: Dict[str, Any], user: Any, time: Any, key: Any = None) -> Events:
    """The editor asks for a completion at every pause in typing, so none is a prompt."""
    ((kind, details),) = event.items()
    if kind in _EVENTS:
        segments = dig(details, "segments")
        if dig(segments, "git_url"):
            segments["git_url"] = scrub(segments["git_url"])
        text, twin = to_json({"user": user, kind: details}), f"{kind} {dig(details, 'completion_id')}"
        yield session.system("other", text, time, key=key, twin=twin, target=dig(segments, "filepath"), name=kind)
    elif kind not in _NOISE:
        session.source.unknown(kind)


def read_events(source: Source) -> Events:
    session = Session(source)
    return source.each(source.jsonl(), lambda line: on_event(session, line["event"], line.get("user"), line["ts"]))


def read_config(source: Source) -> Events:
    session, settings = Session(source), source.config()
    return (model_endpoint(session, name, dig(settings, *name.split("."))) for name in _ENDPOINTS)


PARSER = Parser(
    agent="tabby",
    validated="source",
    stores=[
        Store("ee/*.backup-*.sqlite", read_database, rank=2, secondary=True),
        Store(("ee/db.sqlite", "ee/dev-db*.sqlite"), read_database),
        Store("events/*.json", read_events, rank=1),  # the database has the same events, with the user's address
        Store((".tabby/config.toml", ".tabby-client/agent/config.toml", "/config.toml"), read_config),
    ],
)
