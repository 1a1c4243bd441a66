"""OpenCode's database: the `message` and `part` tables, the `event` log behind them, and `session_message`."""

from typing import TYPE_CHECKING, Any, Dict, Iterator, Set

from ._content import dig, maybe_json, text_of
from ._contract import IGNORE, Events, Held, Session, Source
from ._opencode import Conversation, Forks, Shared, attachment, mcp_server_names, predates
from ._settings import standing_permission
from ._time import borrowed

if TYPE_CHECKING:
    from ._contract import Row

# Where a session's id may be all that is left of it.
_SESSION_COLUMNS = {
    "part": "session_id",
    "event": "aggregate_id",
    "session_message": "session_id",
    "session_input": "session_id",
    "kilo_board": "root_session_id",
}


def read_database(source: Source) -> Events:
    db = source.database()
    if db.tables() and not (db.has("part") or db.has("session_message")):
        source.problem("unknown schema: it has neither a part nor a session_message table")
    sessions = db.rows("session", columns=("id", "time_created"))
    created: Dict[Any, Any] = {row.get("id"): row.get("time_created") for row in sessions}
    copied_times = set()
    for row in db.rows("message", columns=("session_id", "time_created")):
        if predates(row.get("time_created"), created.setdefault(row.get("session_id"), None)):
            copied_times.add(row["time_created"])
    for table, column in _SESSION_COLUMNS.items():
        for row in db.rows(table, columns=(column,)):
            created.setdefault(row.get(column), None)
    shared = Shared(Forks(copied_times), mcp_server_names(source), created)
    for session_id in sorted(created, key=lambda id: created[id] if type(created[id]) is int else 0):
        yield from _Tables(source, Conversation(source, session_id, shared)).read()
    yield from source.each(db.rows("permission"), _on_saved_permission, source)


def _on_saved_permission(source: Source, row: "Row") -> Events:
    project = source.database().first("project", id=row.get("project_id"))
    rule = maybe_json(row["data"]) if "data" in row else f"{row['action']} {row['resource']}"
    yield standing_permission(Session(source, project=dig(project, "worktree")), "permission", rule, "partial")


class _Tables:
    """The rows of one session."""

    def __init__(self, source: Source, talk: Conversation) -> None:
        self.source, self.db, self.talk = source, source.database(), talk
        self.has_session_row = False
        self.last_time = 0
        self.part_ids: Set[Any] = set()
        # The last state that the event log has of what the tables have lost, as an undo leaves it.
        self.lost: Dict[str, Dict[Any, Held]] = {"session": {}, "message": {}, "part": {}}

    def rows(self, table: str, *order_by: str, column: str = "session_id") -> Iterator["Row"]:
        return self.db.rows(table, where={column: self.talk.session.id}, order_by=order_by)

    def read(self) -> Events:
        each, talk = self.source.each, self.talk
        yield from each(self.rows("session", column="id"), self.on_session)
        yield from each(self.rows("message", "time_created"), self.on_message)
        parts = self.db.rows("part", where={"session_id": talk.session.id}, columns=("id",))
        self.part_ids = {row.get("id") for row in parts}
        yield from each(self.rows("event", "seq", column="aggregate_id"), self.on_event)
        yield from each(self.lost["session"].values(), talk.on_session)
        yield from each(self.lost["message"].values(), talk.on_message)
        yield from each(self.rows("part", "message_id", "id"), self.on_part)
        yield from each(self.lost["part"].values(), talk.on_part)
        yield from each(self.rows("session_message", "seq", "time_created"), self.on_whole_message)
        yield from each(self.rows("session_input"), self.on_input)
        yield from each(self.rows("kilo_board", column="root_session_id"), self.on_board)

    def on_session(self, row: "Row") -> Events:
        self.has_session_row = True
        info = {
            **row,
            "parentID": row.get("parent_id"),
            "permission": maybe_json(row.get("permission")),
            "revert": maybe_json(row.get("revert")),
            "share": {"url": row.get("share_url")},
            "time": {"created": row.get("time_created"), "updated": row.get("time_updated")},
        }
        return self.talk.on_session(info)

    def on_message(self, row: "Row") -> Events:
        info = {"time": {"created": row.get("time_created")}, **self.source.loads(row["data"]), "id": row["id"]}
        for name in ("created", "completed"):
            if predates(self.last_time, dig(info, "time", name)):
                self.last_time = info["time"][name]
        return self.talk.on_message(info)

    def on_part(self, row: "Row") -> Events:
        ids = {"id": row["id"], "messageID": row["message_id"], "stored": row.get("time_created")}
        message = self.talk.messages.get(row["message_id"])
        if message and predates(message.created, self.talk.session.time):
            ids["stored"] = None  # it is the time of a fork's copying
        return self.talk.on_part({**self.source.loads(row["data"]), **ids})

    def on_event(self, row: "Row") -> Events:
        kind = row["type"].rstrip("0123456789").rstrip(".")
        if kind == "message.part.updated":
            data = self.source.loads(row["data"])
            if data["part"]["id"] not in self.part_ids:
                self.keep("part", {**data["part"], "stored": data.get("time")})
        elif kind == "message.updated":
            info = self.source.loads(row["data"])["info"]
            if info["id"] not in self.talk.messages:
                self.keep("message", info)
        elif kind in ("session.created", "session.updated") and not self.has_session_row:
            self.keep("session", self.source.loads(row["data"])["info"])
        elif kind == "message.removed":
            message_id = self.source.loads(row["data"])["messageID"]
            held = self.lost["message"].get(message_id)
            time = borrowed(dig(held and held.record, "time", "created"))
            text = f"message {message_id} was later removed from the session, as an undo does"
            yield self.talk.session.system("session", text, time, key=row["id"], target="rewind")

    def keep(self, table: str, record: Dict[str, Any]) -> None:
        held = self.source.hold(record)
        if record["id"] in self.lost[table]:
            self.source.ignore()
        self.lost[table][record["id"]] = held._replace(recovered=held.recovered or "secondary")

    def on_whole_message(self, row: "Row") -> Events:
        """Some releases write both kinds of message table, so this one counts only after the other ends."""
        if row["time_created"] <= self.last_time:
            return
        message = {"time": {"created": row["time_created"]}, **self.source.loads(row["data"]), "id": row["id"]}
        handle = _WHOLE_MESSAGES.get(row["type"]) or self.source.unknown(f"session_message:{row['type']}") or IGNORE
        yield from handle(self.talk, message, dig(message, "time", "created"))

    def on_input(self, row: "Row") -> Events:
        if row.get("promoted_seq") is None:
            text = self.source.loads(row["prompt"])["text"]
            yield self.talk.session.system("other", text, row["time_created"], key=row["id"], target="queued prompt")

    def on_board(self, row: "Row") -> Events:
        if not self.talk.prompts and row.get("objective_message_id") and not self.talk.messages:
            self.source.recovered = self.source.recovered or "secondary"
            yield self.talk.prompt(row["objective"], borrowed(row["time_created"]), None)


def _on_user(talk: Conversation, message: Dict[str, Any], time: Any) -> Events:
    yield talk.prompt(message["text"], time, message["id"])
    for index, file in enumerate(message.get("files") or ()):
        yield attachment(talk.session, file, time, (message["id"], index))


def _on_assistant(talk: Conversation, message: Dict[str, Any], time: Any) -> Events:
    session = talk.session
    session.model = dig(message, "model", "id")
    for index, block in enumerate(message["content"]):
        key, start = (message["id"], index), dig(block, "time", "created") or borrowed(time)
        if block["type"] == "tool":
            times = (start, dig(block, "time", "completed"))
            yield from talk.tool(block["name"], block.get("id"), block["state"], times, key)
        elif block["type"] in ("text", "reasoning"):
            yield (session.assistant if block["type"] == "text" else session.thinking)(block["text"], start, key=key)
        else:
            session.source.unknown(f"block:{block['type']}")
    yield session.system("other", dig(message, "error", "message"), time, key=message["id"])


def _on_shell(talk: Conversation, message: Dict[str, Any], time: Any) -> Events:
    ended = dig(message, "time", "completed")
    state = {
        "status": "completed" if ended else "running",
        "input": {"command": message["command"]},
        "output": dig(message, "output", "output") or message.get("output"),
        "metadata": message,
    }
    talk.typed_command_follows = True
    return talk.tool("bash", message.get("callID") or message["id"], state, (time, ended), message["id"])


def _on_context(talk: Conversation, message: Dict[str, Any], time: Any) -> Events:
    yield talk.session.system("context", message["text"], time, key=message["id"])


def _on_summary(talk: Conversation, message: Dict[str, Any], time: Any) -> Events:
    yield talk.session.system("compaction", text_of(message.get("summary")) or "compaction", time, key=message["id"])


def _on_move(talk: Conversation, message: Dict[str, Any], time: Any) -> Events:
    yield talk.session.system("session", f"moved to {message['location']['directory']}", time, key=message["id"])


_WHOLE_MESSAGES: Dict[str, Any] = {
    "user": _on_user,
    "assistant": _on_assistant,
    "shell": _on_shell,
    "compaction": _on_summary,
    "location-switched": _on_move,
    **dict.fromkeys(("synthetic", "system", "skill"), _on_context),
    **dict.fromkeys(("agent-switched", "model-switched"), IGNORE),
}
