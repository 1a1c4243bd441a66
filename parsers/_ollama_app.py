"""The database of Ollama's desktop app."""

import binascii
from typing import Any, Dict, List

from ._content import describe_bytes, text_of
from ._contract import Events, Session, Source
from ._files import Row
from ._platform import Chats, column_of, expect_column, read_tables
from ._settings import standing_permission
from ._time import utc

_NEWEST_SCHEMA = 18
_EXPOSURES = {"expose": "the server listens on every interface", "browser": "the server accepts any web origin"}


def read_database(source: Source) -> Events:
    expect_column(source, "messages", "chat_id")
    yield from read_tables(source, {"settings": _on_settings})
    reader = _Reader(source)
    yield from source.each(source.database().rows("messages", order_by=("chat_id", "id")), reader.on_message)


def _on_settings(session: Session, row: Row) -> Events:
    if (row.get("schema_version") or 0) > _NEWEST_SCHEMA:
        session.source.problem(f"unknown schema version {row['schema_version']}; the newest known is {_NEWEST_SCHEMA}")
    for name, meaning in _EXPOSURES.items():
        if row.get(name):
            yield standing_permission(session, name, meaning, "")


class _Reader:
    """Saving a chat deletes and reinserts its messages, so a message is known by its time and not by its id."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.chats = Chats(lambda chat: Session(source, chat, title=column_of(source, "chats", chat, "title")))
        self.unanswered: List[str] = []  # a result names no call, and follows in order
        self.previous: Dict[str, Any] = {}

    def on_message(self, row: Row) -> Events:
        session, role, time = self.chats[row["chat_id"]], row["role"], utc(row["created_at"])
        key = (row["chat_id"], row["created_at"] if time else row["id"])
        session.model = row.get("model_name") or session.model
        if role != "tool" or not self._follows(row):
            self.unanswered = []
        self.previous = {"chat_id": row["chat_id"], "id": row["id"], "deleted": row.deleted}
        if role == "user":
            yield session.user(row["content"], time, key=key, actor="person")
        elif role == "assistant":
            yield session.thinking(row.get("thinking"), time, key=key)
            yield session.assistant(row["content"], time, key=key)
        elif role == "tool":
            text = text_of(row["content"] or row.get("tool_result"))
            outcome = "error" if text.startswith("Error: ") else "ok"
            yield session.result(
                self.unanswered.pop(0) if self.unanswered else "", text, time, key=key, outcome=outcome
            )
        else:
            self.source.unknown(f"role:{role}")
        yield from self.source.each(enumerate(self._children("tool_calls", row)), self._on_call, session, time, key)
        yield from self.source.each(self._children("attachments", row), _on_attachment, session, time, key)

    def _follows(self, row: Row) -> bool:
        """Between two deleted rows others may be lost, and then order proves nothing."""
        same_run = (self.previous.get("chat_id"), self.previous.get("deleted")) == (row["chat_id"], row.deleted)
        return same_run and (not row.deleted or (row["id"] or 0) - 1 == self.previous["id"])

    def _children(self, table: str, message: Row) -> List[Row]:
        rows = self.source.database().rows(table, where={"message_id": message["id"]})
        if not message.deleted:
            return [row for row in rows if not row.deleted]
        # Each update of the message wrote them again.
        return list({tuple(value for name, value in row.items() if name != "id"): row for row in rows}.values())

    def _on_call(self, session: Session, time: Any, key: Any, numbered: Any) -> Events:
        index, call = numbered
        call_id = f"derived-{binascii.crc32(ascii(key).encode('ascii')):08x}-{index + 1}"  # the same in every copy
        self.unanswered.append(call_id)
        yield session.call(call["function_name"], call_id, call["function_arguments"], time, key=(key, index))


def _on_attachment(session: Session, time: Any, key: Any, row: Row) -> Events:
    text = f"attached: {describe_bytes(row['data'])}"
    yield session.system("context", text, time, key=(key, row["filename"]), target=row["filename"])
