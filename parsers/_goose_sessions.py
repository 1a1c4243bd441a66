"""Goose's two stores of sessions: a file each at first, then one database."""

import itertools
from typing import Any, Dict, Iterator, Optional

from . import _time
from ._content import dig, maybe_json, text_of
from ._contract import Events, Row, Session, Source
from ._goose_messages import CONTINUATIONS, Conversation, on_message
from ._platform import expect_column
from ._settings import list_of
from ._transcripts import peek_settings

CONFIG = ("goose/config.yaml", "goose/config/config.yaml")
APPROVAL = {"auto": "off", "smart_approve": "partial", "approve": "on", "chat": "on"}
_STARTED = {"scheduled": "scheduled", "gateway": "remote"}


def read_file(source: Source) -> Events:
    return source.each(source.jsonl(), _on_line, Conversation(source, source.stem))


def _on_line(chat: Conversation, record: Dict[str, Any]) -> Events:
    if "role" in record or "content" in record:
        yield from on_message(chat, record)
    elif record.keys() & {"working_dir", "description", "message_count"}:
        chat.id = record.get("id") or chat.id
        _describe(chat, record)
        chat.source.used()
    else:
        chat.source.unknown(record.get("type", "a line with no role"))


def _describe(chat: Session, header: Dict[str, Any]) -> None:
    kind = text_of(header.get("session_type"))
    chat.project, chat.parent = header.get("working_dir"), header.get("parent_session_id")
    chat.title = header.get("name") or header.get("description")
    chat.model = dig(maybe_json(header.get("model_config_json")), "model_name")
    chat.started = "scheduled" if header.get("schedule_id") else _STARTED.get(kind, "")
    chat.time = _time.utc(header.get("created_at"))


def read_database(source: Source) -> Events:
    database = source.database()
    expect_column(source, "messages", "content_json")
    rows = _marking_summaries(database.rows("messages", order_by=("session_id", "created_timestamp", "id")))
    yield from source.each(rows, _Messages(source).on_row)
    yield from source.each(database.rows("sessions"), _on_session, source)


def _marking_summaries(rows: Iterator[Row]) -> Iterator[Row]:
    """Before summaries had a flag, only the message after one told it from other hidden text."""
    current, ahead = itertools.tee(rows)
    for row, following in itertools.zip_longest(current, itertools.islice(ahead, 1, None), fillvalue=Row()):
        opening = text_of(following["content_json"])[:120]
        continues = following["role"] == "assistant" and any(words in opening for words in CONTINUATIONS)
        row["is_summary"] = continues and dig(maybe_json(row["metadata_json"]), "userVisible") is False
        yield row


class _Messages:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.chat: Optional[Conversation] = None

    def on_row(self, row: Row) -> Events:
        if self.chat is None or self.chat.id != row["session_id"]:
            self.chat = Conversation(self.source, row["session_id"])
            yield from self._open(self.chat, _time.borrowed(row["created_timestamp"]))
        message = {
            "id": row["message_id"],
            "role": row["role"],
            "created": row["created_timestamp"] or _time.borrowed(_time.utc(row["timestamp"])),
            "content": self.source.loads(row["content_json"]),
            "metadata": maybe_json(row["metadata_json"]),
        }
        yield from on_message(self.chat, message, row["is_summary"])

    def _open(self, chat: Conversation, time: Any) -> Events:
        header = self.source.database().first("sessions", id=chat.id) or Row()
        _describe(chat, header)
        chat.is_subagent = header["session_type"] in ("sub_agent", "subagent")
        if header["session_type"] == "gateway":
            pairing = _pairing(self.source, chat.id)
            chat.channel, chat.sender = text_of(pairing.get("platform")), text_of(pairing.get("user_id"))
            text = (
                f"Driven through a gateway. Channel: {chat.channel or 'unknown'}. Sender: {chat.sender or 'unknown'}."
            )
            yield chat.system("session", text, time, key=(chat.id, "gateway"))
        mode, saved = text_of(header["goose_mode"]), _time.borrowed(_time.utc(header["updated_at"]))
        text = f"permission mode when the session was last saved: {mode}"
        yield chat.permission(mode, APPROVAL.get(mode, ""), saved or time, key=(chat.id, "mode"), text=text)


def _pairing(source: Source, session_id: Any) -> Dict[str, Any]:
    pairings = (one for config in peek_settings(source, CONFIG) for one in list_of(config.get("gateway_pairings")))
    return next((pairing for pairing in pairings if dig(pairing, "state", "session_id") == session_id), {})


def _on_session(source: Source, row: Row) -> Events:
    if row["accumulated_total_tokens"] or row["total_tokens"]:
        session = Session(source, row["id"])
        _describe(session, row)
        yield session.trace("a row that counts its tokens", _time.utc(row["updated_at"]), certain=False)
