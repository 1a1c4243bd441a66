"""n8n keeps every node run of each workflow execution, and its chats, in SQLite. Its event log outlives executions, and
the computer-use gateway logs the commands that a server sent to this machine.

A node that a model chose to run has the actor `agent`, any other `program`. A node's settings are stored as written, so
`{{ expressions }}` in a command or URL are not resolved. Executions are pruned after 14 days by default. A turn
from before that survives where a later run recalled it from a chat memory, and borrows that run's time and session. A
server that uses PostgreSQL leaves only its logs here.
"""

import collections
import re
from typing import Any, Container, Counter, Dict, Iterator, List, NamedTuple, Set, Tuple

from . import _settings
from ._chat import blocks_of, langchain_message, unwrapped
from ._content import dig, text_of, to_json
from ._contract import IGNORE, Event, Events, Files, Group, Held, Parser, Row, Session, Source, Store, Tool
from ._formats import Flatted
from ._platform import Chats, column_of, expect_column, mappings_in, optional_json, read_tables
from ._time import borrowed, parse, utc
from ._transcripts import fingerprint

Record = Dict[str, Any]

_TIMERS = ("scheduleTrigger", "cron", "interval")
_DATABASES = (".n8n/database.sqlite", "/database.sqlite")
_BUNDLES = "workflows/*/executions/*/execution_data/bundle.json"
_EVENT_LOGS = "n8nEventLog*.log"

_EXECUTION_FACTS = ("mode", "status", "retryOf", "stoppedAt", "deletedAt")

_STARTS = {"manual": "interactive", "cli": "headless", "evaluation": "headless"}
_REPLYING_NODES = ("agent", "chainLlm", "chainRetrievalQa", "openAiAssistant")
# Nodes that only pass data along.
_PLUMBING = re.compile(r"set|if|switch|merge|noOp|filter|splitInBatches|splitOut|(?:embeddings|outputParser).*")
_KINDS_BY_CONNECTION = {"ai_languageModel": "lm", "ai_memory": "memory"}
_FROM_MODEL = re.compile(r"""=\{\{\s*(?:/\*[^*]*\*/\s*)?\$fromAI\(\s*['"`]([\w -]+)['"`][^{}]*\}\}\s*""", re.IGNORECASE)
_WHAT_RAN = ("command", "jsCode", "pythonCode", "functionCode")
_NAMED_VALUES = re.compile(r"(?:header|query)Parameters.*|parameters(?:Headers|Query)")

_SPEECH = ("user", "assistant")
_SPOKEN_ROLES = ("human", "ai")

_THREAD_TABLES = {"instance_ai_messages": "instance_ai_threads", "agents_messages": "agents_threads"}
# n8n puts blocks of context before and after what the person wrote.
_LEADING_BLOCK = re.compile(
    r"<((?:thread|editor|credential|agent-preview|instance)-context|thread-artifacts|running-tasks|planning-blueprint"
    r"|planned-task-follow-up|background-task-completed|workflow-(?:verification-follow-up|setup-\w+|test-request))"
    r".*?\n</\1>\s*",
    re.DOTALL,
)
_TRAILING_BLOCK = re.compile(r"</(current-date-time|project-context|past-conversations|ai-preferences)>\Z")
_AUTOMATIC_PROMPT = "(continue)"

_JOURNAL_BOOKKEEPING = (
    *("run-start", "run-finish", "agent-completed", "text-delta", "reasoning-delta", "tool-input-start", "status"),
    *("instance-context", "tasks-update", "setup-items", "preferences-applied", "preference-card"),
    *("filesystem-request", "thread-title-updated"),
)

_GATEWAY_LINE = re.compile(r"\[(\d{4}-[\dT:.-]+Z)\] \[[A-Z ]{5}\] ")
_GATEWAY_REFUSAL = re.compile(r"User (?:permanently )?denied access")


# An instance: its database, bundles and event logs, read together.


class _Instance:
    """A database, and the bundles that hold executions' data when it is set to keep them in files."""

    def __init__(self) -> None:
        self.entities: Dict[str, Dict[str, Any]] = {}
        self.chats: Dict[str, Any] = {}  # the chat that each execution served
        self.stored: Set[str] = set()
        self.memory = _Memory()

    def read_database(self, source: Source) -> Events:
        expect_column(source, "execution_entity", "workflowId")
        database = source.database()
        for row in database.rows("chat_hub_messages", columns=("executionId", "sessionId")):
            self.chats[str(row.get("executionId"))] = row.get("sessionId")
        yield from _read_chats(source)
        yield from source.each(database.rows("execution_entity"), self._on_entity, source)
        yield from source.each(database.rows("execution_data"), self._on_data, source)
        yield from read_tables(source, {"workflow_entity": _on_workflow, "agent_task_definition": _on_task})

    def read_bundle(self, source: Source) -> Events:
        bundle = source.json()
        return self._runs(source, (source.parts[-5], source.parts[-3]), bundle.get("workflowData"), bundle["data"])

    def _on_entity(self, source: Source, row: Row) -> Events:
        self.entities[str(row["id"])] = {name: row.get(name) for name in ("id", "workflowId", "mode", "retryOf")}
        session = _open_execution(source, row["workflowId"], row["id"])
        session.parent = self.chats.get(str(row["id"]))
        text = f"execution: {to_json({name: row[name] for name in _EXECUTION_FACTS if row.get(name)})}"
        yield session.system("session", text, utc(row.get("startedAt") or row.get("createdAt")))
        if row.get("data"):  # early releases had one table
            yield from self._runs(source, (row["workflowId"], row["id"]), row["workflowData"], row["data"])

    def _on_data(self, source: Source, row: Row) -> Events:
        return self._runs(source, (None, row["executionId"]), row["workflowData"], row["data"])

    def _runs(self, source: Source, ids: Tuple[Any, Any], workflow: Any, data: Any) -> Events:
        workflow, entity = optional_json(source, workflow) or {}, self.entities.get(str(ids[1]), {"id": ids[1]})
        session = _open_execution(source, ids[0] or entity.get("workflowId") or workflow.get("id"), ids[1])
        session.parent = self.chats.get(str(ids[1]))
        yield from _Execution(session, entity, workflow, self.memory).events(data)
        self.stored.add(str(ids[1]))


def read_instance(files: Files) -> Events:
    instance = _Instance()
    yield from instance.memory.noting(files.matching(_DATABASES).each(instance.read_database))
    yield from instance.memory.noting(files.matching(_BUNDLES).each(instance.read_bundle))
    yield from instance.memory.lost_turns(files[0])
    yield from files.matching(_EVENT_LOGS).each(_read_event_log, instance.stored)


def _on_workflow(session: Session, row: Row) -> Events:
    """What an active workflow does with nobody there, and what any workflow connects to."""
    nodes = [node for node in session.source.loads(row["nodes"]) if not node.get("disabled")]
    commands = [dig(node, "parameters", "command") for node in nodes if _node_kind(node) in ("executeCommand", "ssh")]
    time = utc(row.get("updatedAt"))
    for node in nodes:
        kind, parameters = _node_kind(node), node.get("parameters") or {}
        if kind in (*_TIMERS, "webhook") and (row.get("active") or row.get("activeVersionId")):
            definition = {"trigger": kind, "parameters": parameters, "nodes": list(map(_node_kind, nodes))}
            yield _settings.schedule(session, row["name"], text_of(commands) or row["name"], definition, time)
        elif kind in ("mcpClientTool", "mcpClient"):
            url = parameters.get("endpointUrl") or parameters.get("sseEndpoint")
            yield _settings.mcp_server(session, node["name"], {"url": url}, time)
        elif kind.startswith("lm"):
            yield _settings.model_endpoint(session, node["name"], dig(parameters, "options", "baseURL"))


def _on_task(session: Session, row: Row) -> Events:
    yield _settings.schedule(session, row["name"], row["objective"], dict(row), utc(row.get("createdAt")))


# The runs of nodes that make up one execution of a workflow.


class _Run(NamedTuple):
    name: str
    number: int
    data: Any


def _node_kind(node: Any) -> str:
    """`n8n-nodes-base.ssh` is `ssh`."""
    return text_of(dig(node, "type")).rpartition(".")[2]


def _open_execution(source: Source, workflow_id: Any, execution_id: Any) -> Session:
    """Each instance numbers its executions from 1, so the workflow is part of the id."""
    return Session(source, f"{text_of(workflow_id)}/{execution_id}".lstrip("/"))


class _Execution:
    def __init__(self, session: Session, entity: Record, workflow: Record, memory: "_Memory") -> None:
        """A session's parent is the chat that it served, and that chat has the rows for the prompt and the reply."""
        self.session, self.ref, self.memory = session, session.source.ref, memory
        self.nodes = {dig(node, "name"): node for node in workflow.get("nodes") or ()}
        self.pinned: Any = {}
        self.seen: Set[str] = set()
        # A retry, and a manual run of one step, start from copies of earlier runs.
        is_manual = entity.get("mode") == "manual"
        self.lineage = (workflow.get("id"), "manual" if is_manual else str(entity.get("retryOf") or entity.get("id")))
        session.title, session.started = workflow.get("name"), _STARTS.get(text_of(entity.get("mode")), "")

    def events(self, stored: Any) -> Events:
        source = self.session.source
        data = source.loads(stored)
        is_flatted = isinstance(data, list)  # early releases stored plain JSON
        result = Flatted(data, len(stored), source.limits).member("resultData") if is_flatted else data["resultData"]
        self.pinned = result.get("pinData") or {}
        runs = [_Run(name, *run) for name, its in (result["runData"] or {}).items() for run in enumerate(its or ())]
        runs.sort(key=lambda run: _number(dig(run.data, "startTime")))
        for run in runs:
            self._learn_from(self.nodes.get(run.name))
        return source.each(runs, self._on_run)

    def _learn_from(self, node: Any) -> None:
        session = self.session
        if _node_kind(node) in _TIMERS:
            session.started = session.started or "scheduled"
        elif _node_kind(node).startswith("lm"):
            model = dig(node, "parameters", "model") or dig(node, "parameters", "modelName")
            session.model = session.model or text_of(dig(model, "value") or model)

    def _on_run(self, run: _Run) -> Events:
        self.session.source.ref = f"{self.ref}.runData.{run.name}[{run.number}]".lstrip(".")
        started, lasted = _number(run.data.get("startTime")), run.data.get("executionTime")
        ended = started + _number(lasted) if started and lasted is not None else borrowed(started)
        for index, event in enumerate(self._run_events(run, started, ended)):
            if event and started:
                event.key = (self.lineage, run.name, run.number, started, index)
            yield event

    def _run_events(self, run: _Run, started: Any, ended: Any) -> Events:
        session, node = self.session, self.nodes.get(run.name) or {}
        outputs, error = _items(run.data.get("data")), dig(run.data, "error", "message")
        kind = _node_kind(node) or _kind_shown_by(run.data, outputs)
        if run.name in self.pinned or node.get("disabled"):
            yield session.system("other", "the node did not run: it was pinned or disabled", started, target=run.name)
        elif kind in ("chatTrigger", "manualChatTrigger"):
            for item in () if session.parent else outputs:
                session.channel = "chat"
                yield session.user(dig(item, "chatInput") or dig(item, "input"), started)
        elif kind.endswith("Trigger") or kind in ("webhook", "emailReadImap", *_TIMERS):
            if any(outputs) and kind not in _TIMERS:
                yield session.system("context", to_json(_settings.scrub(outputs)), started, target=run.name, name=kind)
        elif kind.startswith("lm"):
            yield from self._model_input(run, started)
        elif kind.startswith("memory"):
            self.memory.on_run(session, _items(run.data.get("inputOverride")), outputs, started)
        elif kind in _REPLYING_NODES:
            for item in () if session.parent else outputs:
                yield session.assistant(dig(item, "output") or dig(item, "text") or dig(item, "response"), ended)
        elif not _PLUMBING.fullmatch(kind):
            yield from self._call(run, node, started, ended)
            return
        yield session.system("other", error, ended, name="error", target=run.name if error else "")

    def _model_input(self, run: _Run, time: Any) -> Events:
        """Only here is the prompt that the workflow put together. Later steps repeat it, with the calls so far."""
        if run.name not in self.seen:
            self.seen.add(run.name)
            messages = [dig(item, "messages") for item in _items(run.data.get("inputOverride"))]
            yield self.session.system("context", messages, time, target=run.name, name="model_input")

    def _call(self, run: _Run, node: Record, started: Any, ended: Any) -> Events:
        session, kind = self.session, _node_kind(node)
        asked = _items(run.data.get("inputOverride"))
        by_model = "ai_tool" in (run.data.get("inputOverride") or run.data.get("data") or ())
        actor = "agent" if by_model else "program"
        arguments = {"node": run.name, **_parameters(node, dig(asked, 0))}
        if asked:
            arguments["input"] = asked[0] if len(asked) == 1 else asked
        call_id = f"{run.name}#{run.number}"
        action = "write" if kind == "readWriteFile" and arguments.get("operation") == "write" else ""
        yield session.call(kind or run.name, call_id, arguments, started, actor=actor, action=action)
        if run.data.get("data") or run.data.get("error"):
            yield self._result(call_id, run.data, ended, actor, kind)

    def _result(self, call_id: str, data: Record, time: Any, actor: str, kind: str) -> Event:
        outputs, error = _items(data.get("data")), dig(data, "error", "message")
        outputs = dig(outputs, 0, "response") if isinstance(dig(outputs, 0, "response"), list) else outputs
        field = {"executeCommand": "exitCode", "executeCommandTool": "exitCode", "ssh": "code"}.get(kind)
        exit_code = dig(outputs, 0, field) if field and len(outputs) == 1 else None
        # A node that is set to carry on after a failure is marked as a success, with the error as its output.
        failed = data.get("error") or any(dig(item, "error") or (field and dig(item, field)) for item in outputs)
        succeeded = data.get("executionStatus") == "success" and not field
        text = text_of([to_json(outputs) if outputs else "", error])
        outcome = "error" if failed else "ok" if succeeded else ""
        return self.session.result(call_id, text, time, actor=actor, outcome=outcome, exit_code=exit_code)


def _kind_shown_by(data: Record, outputs: List[Any]) -> str:
    """For a node that the stored workflow lacks."""
    kinds = (kind for connection, kind in _KINDS_BY_CONNECTION.items() if dig(data, "data", connection))
    return next(kinds, "chatTrigger" if dig(outputs, 0, "chatInput") and not any(data.get("source") or ()) else "")


def _number(value: Any) -> Any:
    return value if type(value) in (int, float) else 0


def _items(connections: Any) -> List[Any]:
    """The JSON of each item on each branch of each kind of connection."""
    branches = (branch for kind in (connections or {}).values() for branch in kind or ())
    return [dig(item, "json") for branch in branches for item in branch or ()]


def _parameters(node: Record, asked: Any) -> Record:
    """The node's settings. An expression stays as written, unless it only stands for an argument from the model."""
    parameters = {}
    for name, value in (node.get("parameters") or {}).items():
        match = _FROM_MODEL.fullmatch(value) if isinstance(value, str) else None
        if match and dig(asked, match.group(1)) is not None:
            parameters[name] = asked[match.group(1)]
        elif name in _WHAT_RAN:
            parameters[name] = value[1:] if text_of(value).startswith("=") else value
        else:
            parameters[name] = (
                _settings.WITHHELD if _NAMED_VALUES.fullmatch(name) else _settings.scrub({name: value})[name]
            )
    return parameters


# What memory nodes handed to a model. It reaches back to turns whose executions were pruned or never saved.


class _Memory:
    """Each run repeats a window of the chat, and the window names no chat. So messages are known by their text."""

    def __init__(self) -> None:
        self._told: Set[str] = set()
        self._most: Dict[str, int] = {}  # per text, how often one window has held it
        self._waiting: List[Held] = []

    def noting(self, events: Events) -> Events:
        for event in events:
            if event and event.turn_type in _SPEECH:
                self._told.add(_text_mark(event.text))
            yield event

    def on_run(self, session: Session, given: List[Any], returned: List[Any], time: Any) -> None:
        """A turn that a run saves is its own execution's, though the workflow may have reworded the prompt."""
        for saved in (item for item in given if dig(item, "action") == "saveContext"):
            parts = mappings_in([saved.get("input"), saved.get("output")])
            self._told.update(_text_mark(text) for part in parts for text in part.values() if isinstance(text, str))
        for item in (item for item in returned if dig(item, "action") == "loadMemoryVariables"):
            window: Counter[str] = collections.Counter()
            for message in _settings.list_of(item.get("chatHistory")):
                role, fields = unwrapped(message)
                mark = _text_mark(fields.get("content"))
                window[mark] += 1
                if role in _SPOKEN_ROLES and mark not in self._told and window[mark] > self._most.get(mark, 0):
                    self._most[mark] = window[mark]
                    self._waiting.append(session.source.hold((session, time, mark, message)))

    def lost_turns(self, source: Source) -> Events:
        """Call this last, since executions are not read in order. A turn goes to the first one that recalled it."""

        def on_message(recalled: Tuple[Session, Any, str, Dict[str, Any]]) -> Events:
            session, time, mark, message = recalled
            session.secondary, session.started = True, ""
            return iter(()) if mark in self._told else langchain_message(session, borrowed(time), message)

        return source.each(self._waiting, on_message)


def _text_mark(content: Any) -> str:
    return fingerprint(text_of(content).strip())


# Chats: the chat hub, the workflow builder, and the threads of the assistant and the agents.


def _read_chats(source: Source) -> Events:
    def open_hub(chat: Any) -> Session:
        session = Session(source, chat, title=column_of(source, "chat_hub_sessions", chat, "title"))
        session.sender = column_of(source, "user", column_of(source, "chat_hub_sessions", chat, "ownerId"), "email")
        return session

    database, journals = source.database(), _Journals(source)
    yield from source.each(database.rows("chat_hub_messages"), _on_hub_message, Chats(open_hub))
    for messages, threads in _THREAD_TABLES.items():
        yield from journals.noting(source.each(database.rows(messages), _on_thread_message, _threads(source, threads)))
    yield from journals.read()
    yield from source.each(database.rows("workflow_builder_session"), _on_builder_session, source)


def _on_builder_session(source: Source, row: Row) -> Events:
    session = Session(source, row["id"], title=column_of(source, "workflow_entity", row["workflowId"], "name"))
    session.sender, time = column_of(source, "user", row["userId"], "email"), borrowed(utc(row["createdAt"]))
    yield session.system("compaction", row["previousSummary"], time)
    yield from source.each(source.loads(row["messages"]), langchain_message, session, time, ref="messages")


def _threads(source: Source, table: str) -> Chats:
    def open_thread(thread: Any) -> Session:
        session = Session(source, thread, title=column_of(source, table, thread, "title"), twins=True)
        session.sender = column_of(source, "user", column_of(source, table, thread, "resourceId"), "email")
        return session

    return Chats(open_thread)


def _on_hub_message(chats: Chats, row: Row) -> Events:
    session, time, kind = chats[row["sessionId"]], utc(row["createdAt"]), row["type"]
    session.model = row.get("model") or session.model
    replaced = row.get("revisionOfMessageId") or row.get("retryOfMessageId")
    if replaced:
        yield session.system("other", f"the next message takes the place of message {replaced}", time, name="rewind")
    if kind == "human":
        yield session.user(row["content"], time, actor="person")
    elif kind == "ai" and row.get("status") != "error":
        yield session.assistant(row["content"], time)
    elif kind in ("ai", "system", "tool", "generic"):
        yield session.system("other" if kind == "ai" else "context", row["content"], time, name=row.get("name"))
    else:
        session.source.unknown(f"type:{kind}")


def _on_thread_message(chats: Chats, row: Row) -> Events:
    session, time = chats[row["threadId"]], utc(row["createdAt"])
    message = session.source.loads(row["content"])
    if dig(message, "type") == "custom":
        yield session.system("other", to_json(message), time)
        return
    parts = blocks_of(message.get("parts") or message["content"])  # beside `parts`, `content` is only their text
    yield from session.source.each(parts, _MESSAGE_PARTS, session, row["role"] or message["role"], time, ref="content")


def _on_text(session: Session, role: str, time: Any, part: Record) -> Events:
    text = part["text"]
    if role == "assistant":
        yield session.assistant(text, time)
        return
    start, end = _typed_span(text) if role == "user" else (0, 0)
    yield session.system("context", text[:start] + text[end:], time)
    typed = text[start:end].strip()
    yield session.system("context", typed, time) if typed == _AUTOMATIC_PROMPT else session.user(typed, time)


def _typed_span(text: str) -> Tuple[int, int]:
    start, end = 0, len(text.rstrip())
    block = _LEADING_BLOCK.match(text)
    while block:
        start = block.end()
        block = _LEADING_BLOCK.match(text, start)
    while True:
        closing = _TRAILING_BLOCK.search(text, max(start, end - 80), end)
        opening = text.rfind(f"\n\n<{closing.group(1)}>", max(start - 2, 0), end) if closing else -1
        if opening < 0:
            return start, max(start, end)
        end = opening


def _on_reasoning(session: Session, _role: str, time: Any, part: Record) -> Events:
    yield session.thinking(part["text"], time)


def _on_call(session: Session, _role: str, time: Any, part: Record) -> Events:
    call_id, state = part.get("toolCallId"), part.get("state")
    yield session.call(part["toolName"], call_id, part.get("input"), time)
    if state in ("resolved", "rejected") or "output" in part:
        output, outcome = part.get("output"), "error" if state == "rejected" else ""
        yield session.result(session.last_call, text_of([output, part.get("error")]), borrowed(time), outcome=outcome)


def _on_result(session: Session, _role: str, time: Any, part: Record) -> Events:
    outcome = "error" if part.get("isError") else ""
    yield session.result(part.get("toolCallId"), part.get("result"), time, name=part.get("toolName"), outcome=outcome)


def _on_attachment(session: Session, _role: str, time: Any, part: Record) -> Events:
    yield session.system("context", part, time, name=part["type"])


_MESSAGE_PARTS = {
    "text": _on_text,
    "reasoning": _on_reasoning,
    "tool-call": _on_call,
    "tool-result": _on_result,
    "provider": IGNORE,
    **dict.fromkeys(("file", "citation", "invalid-tool-call"), _on_attachment),
}


# The step-by-step journals of the assistant and the agents, for what the messages of their threads lack.


class _Journals:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._told: Set[Tuple[Any, ...]] = set()
        self._spoken: Set[Any] = set()  # the threads whose replies are in their messages
        self._children: Set[Any] = set()
        self._sessions = Chats(self._open)

    def noting(self, events: Events) -> Events:
        for event in events:
            if event and (event.tool_use_id or event.turn_type in _SPEECH):
                self._told.add(_identity(event.session.id, event))
                if event.turn_type == "assistant":
                    self._spoken.add(event.session.id)
            yield event

    def read(self) -> Events:
        database = self._source.database()
        yield from self._source.each(database.rows("instance_ai_events", order_by=("threadId", "seq")), self._on_event)
        yield from self._source.each(database.rows("agent_execution"), self._on_execution)

    def _open(self, ids: Tuple[Any, Any]) -> Session:
        thread, child = ids
        session = Session(self._source, f"{thread}/{child}", parent=thread) if child else Session(self._source, thread)
        session.secondary = not child  # a subagent's steps are kept nowhere else
        return session

    def _new(self, thread: Any, events: Events) -> Events:
        """A reply is stored here in other pieces than in its message, so it counts only where no reply is left."""
        for event in filter(None, events):
            if event.turn_type in ("assistant", "thinking"):
                is_new = bool(event.session.parent) or thread not in self._spoken
            else:
                is_new = _identity(thread, event) not in self._told
            yield event if is_new else None

    def _on_event(self, row: Row) -> Events:
        event, thread = self._source.loads(row["payload"]), row["threadId"]
        kind, agent = event.get("type") or row["type"], event.get("agentId")
        if kind == "agent-spawned":
            self._children.add((thread, agent))
        session = self._sessions[thread, agent if (thread, agent) in self._children else None]
        handle = _JOURNAL_EVENTS.get(kind) or self._source.unknown(kind) or IGNORE
        return self._new(thread, iter(handle(session, event.get("ts") or utc(row["createdAt"]), event.get("payload"))))

    def _on_execution(self, row: Row) -> Events:
        thread, time = row["threadId"], utc(row["startedAt"] or row["createdAt"])
        session = self._sessions[thread, None]
        session.model = row["model"]
        session.sender = dig(optional_json(self._source, row["author"]), "name") or session.sender
        if thread not in self._spoken:
            yield from self._new(thread, iter([session.user(row["userMessage"], time)]))
        steps = optional_json(self._source, row["timeline"]) or ()
        yield from self._new(thread, self._source.each(steps, _JOURNAL_STEPS, session, ref="timeline"))
        yield session.system("other", row["error"], utc(row["stoppedAt"]) or borrowed(time), name="error")


def _identity(thread: Any, event: Event) -> Tuple[Any, ...]:
    return thread, event.turn_type, event.tool_use_id or fingerprint(event.text.strip())


def _on_failure(session: Session, time: Any, body: Record) -> Events:
    yield session.result(body.get("toolCallId"), body.get("error"), time, outcome="error")


def _remark_handler(name: str) -> Any:
    return lambda session, time, body: [session.system("other", to_json(body), time, name=name)]


_JOURNAL_EVENTS: Dict[str, Any] = {
    "text-block": lambda session, time, body: [session.assistant(body["text"], time)],
    "reasoning-block": lambda session, time, body: [session.thinking(body["text"], time)],
    "tool-call": lambda session, time, body: [session.call(body["toolName"], body["toolCallId"], body["args"], time)],
    "tool-result": lambda session, time, body: [session.result(body["toolCallId"], body.get("result"), time)],
    **dict.fromkeys(("tool-error", "tool-interrupted"), _on_failure),
    **{name: _remark_handler(name) for name in ("agent-spawned", "confirmation-request", "error")},
    **dict.fromkeys(_JOURNAL_BOOKKEEPING, IGNORE),
}


def _on_tool_step(session: Session, step: Record) -> Events:
    yield session.call(step["name"], step.get("toolCallId"), step.get("input"), step.get("startTime"))
    if step.get("endTime"):
        outcome = "error" if step.get("success") is False else ""
        yield session.result(session.last_call, text_of(step.get("output")), step["endTime"], outcome=outcome)


def _on_other_step(session: Session, step: Record) -> Events:
    yield session.system("other", to_json(step), step.get("timestamp"), name=step["type"])


_JOURNAL_STEPS = {
    "text": lambda session, step: [session.assistant(step["content"], step.get("timestamp"))],
    "reasoning": lambda session, step: [session.thinking(step["content"], step.get("timestamp"))],
    "tool-call": _on_tool_step,
    **dict.fromkeys(("suspension", "hitl-response", "background-task-signal"), _on_other_step),
}


# The event log, and the gateway that lets an n8n server use this computer.


def _read_event_log(stored: Container[str], source: Source) -> Events:
    """`stored` has the ids of the executions whose data is in the evidence, and so need nothing from the log."""

    def open_logged(ids: Any) -> Session:
        session = _open_execution(source, *ids)
        session.secondary = True
        return session

    audit, executions = Session(source), Chats(open_logged)

    def on_line(line: Dict[str, Any]) -> Events:
        if line.get("__type") == "$$EventMessageConfirm":
            return
        name, payload = line["eventName"], line.get("payload")
        ids = dig(payload, "workflowId"), dig(payload, "executionId")
        of_execution = bool(ids[1]) and not name.startswith("n8n.audit.")
        if of_execution and str(ids[1]) in stored:
            return
        session = executions[ids] if of_execution else audit
        target = dig(payload, "nodeName") or dig(payload, "workflowName")
        yield session.system(
            "other", to_json(_settings.scrub(payload)), line["ts"], key=line["id"], target=target, name=name
        )

    return source.each(source.jsonl(), on_line)


class _GatewayMessage(NamedTuple):
    time: str
    line: int
    lines: List[str]


def _gateway_messages(source: Source) -> Iterator[_GatewayMessage]:
    """A message may span lines."""
    entry = None
    for number, line in enumerate(source.lines(), 1):
        start = _GATEWAY_LINE.match(line)
        if start:
            yield from [entry] if entry else ()
            entry = _GatewayMessage(start.group(1), number, [line[start.end() :]])
        elif entry:
            entry.lines.append(line)
        elif line.strip():
            source.damaged("a line before the first entry")
    yield from [entry] if entry else ()


def read_gateway_log(source: Source) -> Events:
    session = Session(source, twins=True)
    running: Dict[str, Dict[str, int]] = {}  # per tool, when each unanswered call began

    def on_entry(entry: _GatewayMessage) -> Events:
        source.line = entry.line
        text = "\n".join(entry.lines)
        # The facts are compact JSON, so a space before a brace cannot be inside them.
        start = text.rfind(' {"tool":')
        if start >= 0:
            yield from _on_gateway_tool(session, running, entry.time, source.loads(text[start:]))
        elif "Connected to " in text and ' {"url":' in text:
            url = _settings.scrub(source.loads(text[text.rfind(' {"url":') :])["url"])
            yield session.system("other", f"connected to {url}", entry.time, target=url, name="gateway")

    return source.each(_gateway_messages(source), on_entry)


def _on_gateway_tool(session: Session, running: Dict[str, Dict[str, int]], time: str, facts: Dict[str, Any]) -> Events:
    stamp = parse(time)
    now, calls = stamp.milliseconds if stamp else 0, running.setdefault(facts["tool"], {})
    if "args" in facts:
        yield session.call(facts["tool"], "", facts["args"], time)
        calls[session.last_call] = now
        return
    # The end of a call names only its tool and how long it took. A command may have failed with no error here.
    began, error = now - facts["durationMs"], facts.get("error") or ""
    call_id = min(calls, key=lambda call: abs(calls[call] - began), default="")
    calls.pop(call_id, None)
    outcome, approval = ("denied", "person") if _GATEWAY_REFUSAL.match(error) else ("error" if error else "", "")
    yield session.result(call_id, error, time, name=facts["tool"], outcome=outcome, approval=approval)


def _gateway_modes(session: Session, name: str, value: Any) -> Events:
    for group, mode in value.items():
        yield _settings.standing_permission(
            session, f"{name}.{group}", mode, {"allow": "partial", "ask": "on"}.get(mode, "")
        )


def _gateway_grants(session: Session, name: str, value: Any) -> Events:
    for group, lists in _settings.members(value):
        yield _settings.standing_permission(session, f"{name}.{group}.allow", dig(lists, "allow"), "partial")


def _mcp_target(given: Dict[str, Any]) -> str:
    return "/".join(filter(None, (given["node"], dig(given, "input", "tool") or dig(given, "tool", "value"))))


_NODES = {
    "executeCommand": Tool("shell", "command"),
    "ssh": Tool("shell", "command"),
    **dict.fromkeys(
        ("code", "toolCode", "function", "functionItem"), Tool("code", ("jsCode", "pythonCode", "functionCode"))
    ),
    **dict.fromkeys(("httpRequest", "toolHttpRequest", "rssFeedRead"), Tool("web", "url")),
    **dict.fromkeys(("readBinaryFile", "readBinaryFiles"), Tool("read", ("filePath", "fileSelector"))),
    "writeBinaryFile": Tool("write", "fileName"),
    "mcpClient": Tool("mcp", _mcp_target),
    **dict.fromkeys(("executeWorkflow", "toolWorkflow", "agentTool"), Tool("subagent", "node")),
}

PARSER = Parser(
    agent="n8n",
    validated="source",
    stores=[
        Group((*_DATABASES, _BUNDLES, _EVENT_LOGS), read_instance, lambda _path: ""),
        Store(".n8n-local-gateway/log", read_gateway_log, rank=1),  # a server on this host has the same calls
        _settings.settings_store(
            ".n8n-gateway/settings.json", {"permissions": _gateway_modes, "resourcePermissions": _gateway_grants}
        ),
    ],
    tools={
        **_NODES,
        **{f"{name}Tool": tool for name, tool in _NODES.items()},  # the same node, offered to a model
        "readWriteFile": Tool("read", ("fileSelector", "fileName")),
        "shell_execute": Tool("shell", "command"),
        "read_file": Tool("read", "filePath"),
        **dict.fromkeys(("write_file", "edit_file", "create_directory"), Tool("write", ("filePath", "dirPath"))),
        **dict.fromkeys(("move", "copy_file"), Tool("write", "destinationPath")),
        "delete": Tool("delete", "path"),
        **dict.fromkeys(("list_files", "get_file_tree", "search_files"), Tool("search", ("query", "dirPath"))),
        "browser_navigate": Tool("web", "url"),
    },
)
