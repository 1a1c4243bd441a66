"""llm, the command-line tool: both sets of tables in its log. It keeps no project and no approvals. Its tools are the
user's own functions, so an action is known only for a telling name, and a result without an exception has no outcome.
"""

import re
from typing import Any, Dict, List, Set

from ._content import required_text, text_of, to_json
from ._contract import Events, Parser, Session, Source, Store, Tool
from ._settings import model_endpoint
from ._time import parse, utc

# The file of models is a list, which `config` does not take.
_ADDRESS = re.compile(r"""^[ \t-]*api_base:[ \t]*["']?([^\s"']+)""", re.MULTILINE)


class Log:
    """Messages are stored once under their hash, with no time or thread: those come from the turns that reach them."""

    def __init__(self, source: Source) -> None:
        self.source, self.database = source, source.database()
        self.threads: Dict[Any, Session] = {}
        self.replies: Set[Any] = set()
        self.reached: Set[Any] = set()
        self.turns: Set[Any] = set()

    def session(self, table: str, thread: Any) -> Session:
        if thread not in self.threads:
            row = self.database.first(table, id=thread) if thread else None
            self.threads[thread] = Session(self.source, thread or "", title=row and row["name"])
            self.threads[thread].parent = row and table == "threads" and row["forked_from"] or ""
        return self.threads[thread]

    def chain(self, tip: Any, ends: Any) -> List[Any]:
        """The messages that lead to `tip`, oldest first, from after the nearest one in `ends`."""
        found: Dict[Any, Any] = {}
        while tip and tip not in ends and tip not in found:
            row = self.database.first("messages", hash=tip)
            if row is None:
                self.source.problem(f"a turn names a message that is not in the log: {text_of(tip)}")
                break
            found[tip], tip = row, row["parent_hash"]
        return list(found.values())[::-1]

    def on_turn(self, turn: Any) -> Events:
        session = self.session("threads", turn["thread_id"] or turn["id"])
        session.model = turn["resolved_model"] or turn["model"]
        parent, tip = turn["parent_message_hash"], required_text(turn["tip_message_hash"])
        self.turns.add(turn["id"])
        for message in self.chain(parent, self.replies):
            yield from self.parts(session, utc(turn["datetime_utc"]), message)
        for message in self.chain(tip, [parent]):
            yield from self.parts(session, ended(turn), message)
        self.replies.add(tip)

    def on_stray(self, message: Any) -> Events:
        """A message that no turn leads to, as when its turn was deleted."""
        if message["hash"] not in self.reached:
            yield from self.parts(self.session("threads", None), None, message)

    def parts(self, session: Session, time: Any, message: Any) -> Events:
        self.reached.add(message["hash"])
        rows = self.database.rows("parts", where={"message_hash": message["hash"]}, order_by=["position"])
        return self.source.each(rows, self.on_part, session, message["role"], time)

    def on_part(self, session: Session, role: str, time: Any, part: Any) -> Events:
        kind, payload = part["type"], self.source.loads(part["payload"] or "{}")
        yield from self.fragments(session, time, "part_fragments", part_id=part["id"])
        if kind == "tool_call":
            yield session.call(payload["name"], payload.get("tool_call_id"), payload["arguments"], time)
        elif kind == "tool_result":
            yield result(
                session, payload["name"], payload.get("tool_call_id"), payload["output"], payload.get("exception"), time
            )
        elif kind == "reasoning":
            yield session.thinking(part["text"], time)
        elif kind == "text" and role in ("user", "assistant"):
            speak = session.user if role == "user" else session.assistant
            yield speak(part["text"] or payload and to_json(payload), time)
        else:
            if kind not in ("text", "attachment"):
                self.source.unknown(f"part:{kind}")
            elif role not in ("user", "assistant", "tool", "system"):
                self.source.unknown(f"role:{role}")
            yield session.system("context", part["text"] or to_json(payload), time, name=kind)

    def fragments(self, session: Session, time: Any, table: str, **owner: Any) -> Events:
        """The files and pages that were given with `-f`."""
        for link in self.database.rows(table, where=owner):
            fragment = self.database.first("fragments", id=link["fragment_id"])
            if fragment:
                yield session.system("context", fragment["content"], time, target=fragment["source"])

    def on_response(self, row: Any) -> Events:
        """A request and its reply in the tables of earlier releases. The results in it answer the reply before."""
        if row["id"] in self.turns:
            return
        session, began = self.session("conversations", row["conversation_id"] or row["id"]), utc(row["datetime_utc"])
        session.model, own = row["model"], {"response_id": row["id"]}
        yield session.system("context", row["system"], began, key=("system", session.id))
        yield from self.fragments(session, began, "prompt_fragments", **own)
        for done in self.database.rows("tool_results", where=own):
            yield result(session, done["name"], done["tool_call_id"], done["output"], done["exception"], began)
        yield session.user(row["prompt"], began)
        yield session.thinking(row["reasoning"], ended(row))
        yield session.assistant(required_text(row["response"]), ended(row))
        for call in self.database.rows("tool_calls", where=own):
            yield session.call(call["name"], call["tool_call_id"], call["arguments"], ended(row))


def ended(request: Any) -> Any:
    began = parse(utc(request["datetime_utc"]))
    return began and began.milliseconds + (request["duration_ms"] or 0)


def result(session: Session, name: Any, call_id: Any, output: Any, exception: Any, time: Any) -> Any:
    is_refused = text_of(exception).startswith("CancelToolCall")
    outcome = "denied" if is_refused else "error" if exception else ""
    return session.result(call_id or session.last_call, output or exception, time, name=name, outcome=outcome)


def read_log(source: Source) -> Events:
    log = Log(source)
    if log.database.has("messages") and not log.database.has("turns"):
        source.problem("there is no table turns, so the messages have no session or time")
    yield from source.each(log.database.rows("turns", order_by=["datetime_utc"]), log.on_turn)
    yield from source.each(log.database.rows("messages"), log.on_stray)
    yield from source.each(log.database.rows("responses", order_by=["datetime_utc"]), log.on_response)


def read_models(source: Source) -> Events:
    session = Session(source)
    for address in _ADDRESS.findall(source.text()):
        yield model_endpoint(session, "api_base", address)


def read_switch(source: Source) -> Events:
    yield Session(source).system("other", "Logging is turned off: later prompts are not in the log.", target="logs-off")


PARSER = Parser(
    agent="llm",
    validated="capture",
    checked_version="0.36",
    stores=[
        Store("io.datasette.llm/logs*.db", read_log),
        Store("io.datasette.llm/extra-openai-models.yaml", read_models),
        Store("io.datasette.llm/logs-off", read_switch),
    ],
    tools={
        **dict.fromkeys(
            ("shell", "bash", "run_command", "execute_command", "run_shell"), Tool("shell", ("command", "cmd"))
        ),
        **dict.fromkeys(("write_file", "edit_file"), Tool("write", ("path", "file_path", "filename"))),
        **dict.fromkeys(("fetch_url", "web_search"), Tool("web", ("url", "query"))),
        "read_file": Tool("read", ("path", "file_path", "filename")),
    },
)
