"""Flowise keeps the chats of every flow in SQLite, and each step of an agent flow in an execution record that outlives
a cleared chat. The checkpoints of an agent's memory fill in for a chat that has neither.

Calls have no time of their own, and borrow the reply's. There is no project or exit code. A chat that came through the
API or an embedded widget does not say who wrote it. A server that uses PostgreSQL or MySQL leaves no chats here.
"""

import itertools
import operator
from typing import Any, Dict, List, Set

from . import _settings
from ._chat import langchain_message
from ._content import dig, maybe_json, text_of, to_json
from ._contract import IGNORE, Events, Parser, Row, Session, Source, Store, Tool
from ._platform import COMMON_TOOLS, Chats, expect_column, finished_call, mappings_in, optional_json, read_tables
from ._time import borrowed, utc

Step = Dict[str, Any]
_STARTS = {"INTERNAL": "interactive", "EVALUATION": "headless", "SCHEDULED": "scheduled"}
_SPEAKERS = ("agentAgentflow", "llmAgentflow", "directReplyAgentflow")
_ENDPOINT_INPUTS = ("basepath", "basePath", "baseUrl", "baseURL")


class Reader:
    def __init__(self, source: Source) -> None:
        self.source, self.database = source, source.database()
        self.chats = Chats(lambda chat: Session(source, chat))
        self.latest: Dict[Any, Any] = {}  # per session, the time of its latest message
        self.told: Set[Any] = set()  # the executions that were read with their chats
        self.flows = {row["id"]: row.get("name") for row in self.database.rows("chat_flow", columns=("id", "name"))}

    def on_message(self, row: Row) -> Events:
        session = self.chats[row.get("sessionId") or row.get("chatId") or row["chatflowid"]]
        session.title, session.channel = self.flows.get(row["chatflowid"]), row.get("chatType")
        session.started, session.sender = _STARTS.get(session.channel, ""), row.get("leadEmail") or session.sender
        time = self._time(session, utc(row["createdDate"]))
        if row["role"] == "userMessage":
            yield session.user(row["content"], time)
            uploads = optional_json(self.source, row.get("fileUploads")) or ()
            yield session.system("context", [f"attached: {text_of(dig(item, 'name'))}" for item in uploads], time)
        elif row["role"] == "apiMessage":
            yield from self._work(session, row, borrowed(time))
            yield session.thinking(dig(optional_json(self.source, row.get("reasonContent")), "thinking"), time)
            yield session.assistant(row["content"], time)
        else:
            self.source.unknown(f"role:{row['role']}")

    def _time(self, session: Session, time: Any) -> Any:
        """A reply is dated in whole seconds, which can put it just before its prompt."""
        before = self.latest.get(session.id)
        if time and before and 0 < before.milliseconds - time.milliseconds < 1000:
            return borrowed(before)
        self.latest[session.id] = time
        return time

    def _work(self, session: Session, row: Row, time: Any) -> Events:
        """What led to a reply. The execution has every step, and the message only the last one's calls."""
        execution = self.database.first("execution", id=row["executionId"]) if row.get("executionId") else None
        if row.get("executionId") and not self.database.has("execution"):
            session.current_source.problem("its format may have changed: messages name executions, which have no table")
        if execution and isinstance(maybe_json(execution.get("executionData")), list):
            chat = list(self.database.rows("chat_message", where={"executionId": execution["id"]}))
            replies = [message["id"] for message in chat if message["role"] == "apiMessage"]
            if replies[-1] == row["id"]:  # an execution that waited for a person has several replies
                self.told.add(execution["id"])
                said = [text_of(message["content"]) for message in chat]
                yield from self.source.each([execution], self._steps, session, time, said)
            return
        agents = optional_json(self.source, row.get("agentReasoning")) or []
        yield from self.source.each(agents, on_agent, session, time, row["content"], ref="agentReasoning")
        if not any(dig(agent, "usedTools", 0) for agent in agents):  # else the message repeats their calls
            yield from used_tools(session, time, optional_json(self.source, row.get("usedTools")))

    def on_execution(self, row: Row) -> Events:
        """An execution with no reply in a chat: it failed, or its chat was cleared."""
        session = self.chats[row["sessionId"]]
        session.title = session.title or self.flows.get(row.get("agentflowId"))
        said = [text_of(one["content"]) for one in self.database.rows("chat_message", where={"executionId": row["id"]})]
        session.secondary = not said
        unlinked = self.database.rows("chat_message", where={"sessionId": row["sessionId"], "executionId": None})
        said += {_question(row)} & {text_of(one["content"]) for one in unlinked}
        return self._steps(session, borrowed(utc(row["createdDate"])), said, row)

    def _steps(self, session: Session, time: Any, said: List[str], execution: Row) -> Events:
        steps = self.source.loads(execution["executionData"])
        return self.source.each(steps, on_step, session, time, said, [], ref="executionData")

    def read_memories(self) -> Events:
        """Each checkpoint repeats the messages before it, and their ids rise with time."""
        rows = self.database.rows("checkpoints", order_by=("thread_id", "checkpoint_id"))
        for thread, checkpoints in itertools.groupby(rows, lambda row: row["thread_id"]):
            known = thread in self.chats
            yield from self.source.each(checkpoints, IGNORE if known else _Memory(self.source, thread).on_checkpoint)


class _Memory:
    def __init__(self, source: Source, thread: Any) -> None:
        self.session = Session(source, thread)
        self.session.secondary = True
        self.previous: List[Any] = []

    def on_checkpoint(self, row: Row) -> Events:
        """A message borrows the time of the first checkpoint that has it."""
        source = self.session.source
        checkpoint = source.loads(row["checkpoint"])
        messages = dig(checkpoint, "channel_values", "messages") or []
        kept = sum(1 for _ in itertools.takewhile(bool, map(operator.eq, messages, self.previous)))
        self.previous = messages or self.previous
        return source.each(messages[kept:], langchain_message, self.session, borrowed(checkpoint.get("ts")))


def _question(execution: Row) -> str:
    return text_of(dig(maybe_json(execution["executionData"]), 0, "data", "input", "question"))


def used_tools(session: Session, time: Any, uses: Any) -> Events:
    def on_use(use: Step) -> Events:
        return finished_call(
            session, use.get("tool"), use.get("toolInput"), use.get("toolOutput"), use.get("error"), time
        )

    return session.source.each([use for use in uses or () if use is not None], on_use, ref="usedTools")


def on_agent(session: Session, time: Any, reply: Any, agent: Step) -> Events:
    yield from used_tools(session, time, agent.get("usedTools"))
    yield from (session.assistant(text, time) for text in agent.get("messages") or () if text != reply)


def on_step(session: Session, time: Any, said: List[str], spoken: List[str], step: Step) -> Events:
    """`said` is what the chat has already, and `spoken` what earlier steps said."""
    data = step["data"]
    kind, given, content = data.get("name"), data.get("input"), dig(data, "output", "content")
    session.model = (
        dig(given, "agentModelConfig", "modelName") or dig(given, "llmModelConfig", "modelName") or session.model
    )
    yield from used_tools(session, time, dig(data, "output", "usedTools"))
    if data.get("error"):
        yield session.system("other", data["error"], time, name="error", target=step.get("nodeLabel"))
    elif kind == "startAgentflow" and not said:
        yield session.user(dig(given, "question") or dig(given, "form"), time)
    elif kind in _SPEAKERS and text_of(content) not in said:
        is_relayed = kind == "directReplyAgentflow" and text_of(content) in spoken
        spoken.append(text_of(content))
        yield None if is_relayed else session.assistant(content, time)
    elif kind == "toolAgentflow":
        yield from finished_call(
            session, given["selectedTool"], given["toolInputArgs"], content, "", time, actor="program"
        )
    elif kind == "customFunctionAgentflow":
        yield from finished_call(session, kind, given, content, "", time, actor="program")
    elif kind == "httpAgentflow":
        request, response = _settings.scrub(given["http"]), dig(data, "output", "http")
        yield from finished_call(session, kind, request, response, "", time, actor="program")


def on_flow(session: Session, row: Row) -> Events:
    for inputs in mappings_in(session.source.loads(row["flowData"])):
        if inputs.get("mcpServerConfig"):
            server = maybe_json(inputs["mcpServerConfig"])
            # With variables in it the setting is not JSON, and its credentials cannot be told from the rest.
            yield _settings.mcp_server(session, row["name"], server if isinstance(server, dict) else {"unread": True})
        for name in _ENDPOINT_INPUTS:
            yield _settings.model_endpoint(session, name, inputs.get(name))


def on_schedule(session: Session, row: Row) -> Events:
    runs = row.get("defaultInput") or row.get("defaultForm")
    yield _settings.schedule(session, row["targetId"], runs, dict(row), utc(row.get("createdDate")))


def on_server(session: Session, row: Row) -> Events:
    yield _settings.mcp_server(session, row["name"], {"url": row["serverUrl"]}, utc(row.get("createdDate")))


def on_custom_tool(session: Session, row: Row) -> Events:
    text = to_json({"description": row.get("description"), "code": _settings.scrub(row.get("func"))})
    yield session.system("other", text, utc(row.get("updatedDate")), target=row["name"], name="custom_tool")


SETTINGS = {
    "chat_flow": on_flow,
    "schedule_record": on_schedule,
    "custom_mcp_server": on_server,
    "tool": on_custom_tool,
}


def read_database(source: Source) -> Events:
    expect_column(source, "chat_message", "chatflowid")
    reader = Reader(source)
    yield from source.each(reader.database.rows("chat_message"), reader.on_message)
    executions = (row for row in reader.database.rows("execution") if row.get("id") not in reader.told)
    yield from source.each(executions, reader.on_execution)
    yield from reader.read_memories()
    yield from read_tables(source, SETTINGS)


PARSER = Parser(
    agent="flowise",
    validated="source",
    stores=[Store((".flowise/database.sqlite", "/database.sqlite"), read_database)],
    tools={
        **COMMON_TOOLS,
        "customFunctionAgentflow": Tool("code", "code"),
        **dict.fromkeys(("httpAgentflow", "web_scraper_tool", "web-browser"), Tool("web", ("url", "input"))),
    },
)
