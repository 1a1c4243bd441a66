"""Ollama's desktop app keeps its chats in SQLite, and `ollama run` the last 100 typed lines, undated and without
replies. Model manifests and the agents launched through Ollama are system rows.

Prompts sent over the API are stored only with request logging on. The CLI's agent mode can run commands and saves no
transcript. A multi-line prompt in the typed history is several rows. A call whose message is gone has no chat.
"""

import binascii
import collections
from typing import Any, Counter, Dict, List, NamedTuple, Set, Tuple

from ._content import describe_bytes, text_of, to_json
from ._contract import Events, Parser, Row, Session, Source, Store, Tool
from ._history import typed_input
from ._platform import Chats, column_of, expect_column, read_tables
from ._settings import members, standing_permission
from ._time import borrowed, utc
from ._transcripts import check_version, fingerprint

_NEWEST_SCHEMA = 18
_EXPOSURES = {"expose": "the server listens on every interface", "browser": "the server accepts any web origin"}

_INSTRUCTION_LAYERS = ("application/vnd.ollama.image.system", "application/vnd.ollama.image.messages")


# The desktop app's database.


def read_database(source: Source) -> Events:
    for table, column in (("messages", "content"), ("messages", "thinking"), ("tool_calls", "function_arguments")):
        expect_column(source, table, column)
    yield from read_tables(source, {"settings": _on_settings})
    reader = _MessageRows(source)
    yield from source.each(source.database().rows("messages", order_by=("chat_id", "id")), reader.on_message)
    yield from reader.stored_results()
    yield from reader.orphans()


def _on_settings(session: Session, row: Row) -> Events:
    check_version(session.source, row.get("schema_version"), _NEWEST_SCHEMA)
    for name, meaning in _EXPOSURES.items():
        if row.get(name):
            yield standing_permission(session, name, meaning, "")


class _Call(NamedTuple):
    session: Session
    id: str
    time: Any
    row: Row


class _MessageRows:
    """Saving a chat deletes and reinserts its messages, so a message is known by its time and not by its id."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.chats = Chats(lambda chat: Session(source, chat, title=column_of(source, "chats", chat, "title")))
        self.unanswered: List[_Call] = []  # a result names no call, and follows in order
        self.message_ids: Set[Tuple[Any, bool]] = set()  # each with whether its row was deleted
        self.told: Set[str] = set()  # the calls so far, by their content
        self.same_time: Counter[Any] = collections.Counter()
        self.previous: Dict[str, Any] = {}

    def on_message(self, row: Row) -> Events:
        session, role, time = self.chats[row["chat_id"]], row["role"], utc(row["created_at"])
        moment = (row["chat_id"], row["created_at"] if time else row["id"])
        key = (*moment, 0 if row.deleted else self.same_time[moment])
        if not row.deleted:
            self.same_time[moment] += 1
        self.message_ids.add((row["id"], row.deleted))
        if role != "tool" or not self._follows(row):
            yield from self.stored_results()
        session.model = row.get("model_name") or session.model
        self.previous = {"chat_id": row["chat_id"], "id": row["id"], "deleted": row.deleted}
        if role == "user":
            yield session.user(row["content"], time, key=key, actor="person")
        elif role == "assistant":
            yield session.thinking(row.get("thinking"), time, key=key)
            yield session.assistant(row["content"], time, key=key)
        elif role == "tool":
            text = text_of(row["content"] or row.get("tool_result"))
            call_id = self.unanswered.pop(0).id if self.unanswered else ""
            yield session.result(call_id, text, time, key=key, outcome=_outcome(text))
        else:
            self.source.unknown(f"role:{role}")
        yield from self.source.each(enumerate(self._children("tool_calls", row)), self._on_call, session, time, key)
        yield from self.source.each(self._children("attachments", row), _on_attachment, session, time, key)

    def stored_results(self) -> Events:
        """For the calls that no message answered, the result in their own row."""
        calls, self.unanswered = self.unanswered, []
        held = (self.source.hold(call.row)._replace(record=call) for call in calls if call.row["function_result"])
        return self.source.each(held, _on_stored_result)

    def orphans(self) -> Events:
        """Calls and attachments whose message is gone have no chat and no time."""
        session, database = Session(self.source), self.source.database()

        def on_call(row: Row) -> Events:
            if not (row.deleted and _call_fingerprint(row) in self.told):  # else a copy that saving left
                yield from self._on_call(session, None, ("orphan", row["id"], row["message_id"]), (0, row))
                yield from self.stored_results()

        yield from self.source.each(filter(self._is_orphan, database.rows("tool_calls")), on_call)
        attachments = (row for row in database.rows("attachments") if not row.deleted and self._is_orphan(row))
        yield from self.source.each(attachments, _on_attachment, session, None, "orphan")

    def _is_orphan(self, row: Row) -> bool:
        owners = {(row["message_id"], True), (row["message_id"], row.deleted)}
        return row["message_id"] is None or not owners & self.message_ids

    def _follows(self, row: Row) -> bool:
        """Between two deleted rows others may be lost, and then order proves nothing."""
        same_run = (self.previous.get("chat_id"), self.previous.get("deleted")) == (row["chat_id"], row.deleted)
        return same_run and (not row.deleted or (row["id"] or 0) - 1 == self.previous["id"])

    def _children(self, table: str, message: Row) -> List[Row]:
        rows = self.source.database().rows(table, where={"message_id": message["id"] or -1})
        if not message.deleted:
            return [row for row in rows if not row.deleted]
        # Each update of the message wrote them again.
        return list({tuple(value for name, value in row.items() if name != "id"): row for row in rows}.values())

    def _on_call(self, session: Session, time: Any, key: Any, numbered: Any) -> Events:
        index, call = numbered
        call_id = f"derived-{binascii.crc32(ascii(key).encode('ascii')):08x}-{index + 1}"  # the same in every copy
        self.unanswered.append(_Call(session, call_id, time, call))
        self.told.add(_call_fingerprint(call))
        yield session.call(call["function_name"], call_id, call["function_arguments"], time, key=(key, index))


def _call_fingerprint(call: Row) -> str:
    return fingerprint([call["function_name"], call["function_arguments"]])


def _outcome(text: str) -> str:
    return "error" if text.startswith("Error: ") else "ok" if text else ""


def _on_stored_result(call: _Call) -> Events:
    text = text_of(call.row["function_result"])
    if text != "null":
        yield call.session.result(call.id, text, borrowed(call.time), key=call.id)


def _on_attachment(session: Session, time: Any, key: Any, row: Row) -> Events:
    text = f"attached: {describe_bytes(row['data'])}"
    yield session.system("context", text, time, key=(key, row["filename"]), target=row["filename"])


# The CLI's and the server's files.


def read_history(source: Source) -> Events:
    session = Session(source)
    return source.each(source.lines(), lambda line: [typed_input(session, line, None)])


def read_manifest(source: Source) -> Events:
    """A model that was pulled or created, and the instructions built into it if their blobs are in the evidence."""
    session, manifest = Session(source), source.json()
    name = f"{'/'.join(source.parts[-4:-1])}:{source.name}"
    yield session.system("other", to_json(manifest["layers"]), target=name, name="model")

    def on_layer(layer: Any) -> Events:
        if layer["mediaType"] in _INSTRUCTION_LAYERS:
            blob = source.near("../../../../blobs/" + layer["digest"].replace(":", "-"))
            if blob:
                yield session.system("context", blob.peek().text(), target=name, name="model_instructions")

    yield from source.each(manifest["layers"], on_layer, ref="layers")


def read_config(source: Source) -> Events:
    def on_integration(pair: Any) -> Events:
        agent, settings = pair
        text = f"set up to launch {agent} with the models {to_json(settings.get('models'))}"
        yield Session(source).system("other", text, target=agent, name="integration")

    return source.each(members(source.config(), "integrations"), on_integration, ref="integrations")


def read_request(source: Source) -> Events:
    """A request repeats its conversation and does not say who sent it, so it is kept whole, as a system row."""
    stamp, _, route = source.name[: -len("_body.json")].partition("_")
    body = source.json()
    session = Session(source, model=text_of(body.get("model")))
    yield session.system("other", to_json(body), utc(stamp.partition("-")[0]), target=route, name="api_request")


PARSER = Parser(
    agent="ollama",
    validated="source",
    stores=[
        Store("models/manifests/*/*/*/*", read_manifest),
        Store(("ollama/db.sqlite", ".ollama/db.sqlite", "/db.sqlite"), read_database),
        Store((".ollama/history", "/history"), read_history),
        Store((".ollama/config.json", ".ollama/config/config.json", "/config.json"), read_config),
        Store("*Z-*_body.json", read_request),
    ],
    tools={
        **dict.fromkeys(("web_search", "browser.search"), Tool("web", "query")),
        "web_fetch": Tool("web", "url"),
        "browser.open": Tool("web", lambda given: given["id"] if isinstance(given["id"], str) else ""),
        "browser.find": Tool("search", "pattern"),
    },
)
