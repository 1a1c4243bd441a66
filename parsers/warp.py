"""Warp keeps its latest 200 conversations in the terminal's database, with their subagents. Its lists of prompts,
terminal blocks and commands outlive them; of the last two only what the agent ran is read. It records no approval, and
a call that was refused looks like one that was cancelled. Calls that ran on Warp's server are opaque.
"""

import re
from typing import Any, Dict, Iterator, List, NamedTuple, Optional, Set, Tuple

from . import _settings
from ._content import dig, text_of, to_json
from ._contract import Event, Events, Parser, Row, Session, Source, Store, Tool
from ._edits import Edit
from ._platform import expect_column
from ._protobuf import Message
from ._speakers import answer
from ._time import borrowed, parse, utc

Record = Dict[str, Any]
# The text fields of a protobuf message: by number, a name, or a name and a schema. A name that ends in * repeats.
Schema = Dict[int, Any]


class Kind(NamedTuple):
    """One tool. Its call and its result are fields with different numbers."""

    name: str
    result: int
    arguments: Schema = {}
    returns: Schema = {}  # a field that is named `success`, `error` or `denied` gives the outcome


def _either(success: Schema) -> Schema:
    return {1: ("success", success), **_ERROR}


_ERROR = {2: ("error", {1: "message"})}
_FILE = {1: "file_path", 2: "content"}
_FILES = {1: ("files*", _FILE), 2: ("failed_reads*", {1: "path", 2: "message"})}
_RESOURCE = {1: "uri", 2: ("text", {1: "content"})}
_HUNK = {1: "change_context*", 2: "pre_context", 3: "old", 4: "new", 5: "post_context"}
_DIFFS = {
    1: "summary",
    2: ("diffs*", {1: "file_path", 2: "search", 3: "replace"}),
    3: ("new_files*", _FILE),
    4: ("deleted_files*", {1: "file_path"}),
    5: ("v4a_updates*", {1: "file_path", 2: "move_to", 3: ("hunks*", _HUNK)}),
}
_UPDATED = {1: ("updated_files*", _FILE), 2: ("updated*", {1: ("file", _FILE)}), 3: ("deleted*", {1: "file_path"})}
_MCP_RESULT = {1: ("results*", {1: ("text", {1: "text"}), 3: ("resource", _RESOURCE)})}
_ANSWERS = {1: ("answers*", {2: ("choice", {1: "selected_options*", 2: "other_text"})})}
_AGENTS = {1: "summary", 2: "base_prompt", 8: ("agents*", {1: "name", 2: "prompt"})}
_SHELL = "run_shell_command"
_KINDS = {
    2: Kind(_SHELL, 2, {1: "command"}),
    3: Kind("search_codebase", 3, {1: "query", 2: "path_filters*", 3: "path"}, _either({1: ("files*", _FILE)})),
    4: Kind("server", 4),
    5: Kind(
        "read_files",
        5,
        {1: ("files*", {1: "name"})},
        {**_either(_FILES), 3: ("success", {**_FILES, 1: ("files*", {2: ("text", _FILE)})})},
    ),
    6: Kind("apply_file_diffs", 6, _DIFFS, _either(_UPDATED)),
    7: Kind("suggest_plan", 7, {1: "summary"}, {2: ("user_edited_plan", {1: "plan_text"})}),
    8: Kind("suggest_create_plan", 8),
    9: Kind("grep", 9, {1: "queries*", 2: "path"}, _either({1: ("matched_files*", {1: "file_path"})})),
    10: Kind("file_glob", 10, {1: "patterns*", 2: "path"}, _either({1: "matched_files"})),
    11: Kind("read_mcp_resource", 15, {1: "name", 2: "server_id"}, _either({1: ("contents*", _RESOURCE)})),
    12: Kind("call_mcp_tool", 16, {1: "name", 3: "server_id"}, _either(_MCP_RESULT)),
    13: Kind("write_to_long_running_shell_command", 17, {1: "input", 3: "command_id"}),
    14: Kind("suggest_new_conversation", 18),
    15: Kind("file_glob_v2", 19, {1: "patterns*", 2: "path"}, _either({1: ("matched_files*", {1: "file_path"})})),
    16: Kind("suggest_prompt", 20, {1: ("banner", {3: "query"}), 2: ("chip", {1: "prompt"})}),
    17: Kind("open_code_review", 21),
    18: Kind("init_project", 22),
    19: Kind("subagent", 23, {1: "task_id"}),
    20: Kind("read_documents", 24, {1: ("documents*", {1: "document_id"})}, _either({})),
    21: Kind("edit_documents", 25, {1: ("diffs*", {1: "document_id", 2: "search", 3: "replace"})}, _either({})),
    22: Kind("create_documents", 26, {1: ("new_documents*", {1: "content", 2: "title"})}, _either({})),
    23: Kind("read_shell_command_output", 27, {1: "command_id"}),
    24: Kind("use_computer", 28, {1: ("actions*", {6: ("type_text", {1: "text"})}), 3: "summary"}, _either({})),
    25: Kind("insert_review_comments", 29, {1: "repo_path", 2: ("comments*", {2: "author", 4: "comment_body"})}),
    26: Kind("read_skill", 30, {1: "skill_path", 2: "bundled_skill_id", 3: "name"}, _either({1: ("file", _FILE)})),
    27: Kind(
        "request_computer_use",
        31,
        {1: "summary"},
        {1: ("success", {}), 2: ("denied", {}), 3: ("error", {1: "message"})},
    ),
    28: Kind("fetch_conversation", 32, {1: "conversation_id"}, _either({2: "directory_path"})),
    30: Kind("send_message_to_agent", 34, {1: "addresses*", 2: "subject", 3: "message"}, _either({})),
    31: Kind("transfer_shell_command_control_to_user", 35, {1: "reason"}),
    32: Kind("ask_user_question", 36, {1: ("questions*", {2: "question"})}, _either(_ANSWERS)),
    34: Kind("upload_file_artifact", 38, {1: ("file", {1: "file_path"}), 2: "description"}, _either({1: "uid"})),
    35: Kind(
        "run_agents", 39, _AGENTS, {1: ("launched", {}), 2: ("denied", {1: "reason"}), 3: ("error", {1: "message"})}
    ),
    36: Kind("wait_for_events", 40),
    37: Kind("start_recording", 41, {3: "summary"}, _either({})),
    38: Kind("stop_recording", 42, {1: "recording_id"}, _either({})),
}
_BY_RESULT = {kind.result: kind for kind in _KINDS.values()}
_CANCELLED = 14
# By result: the fields for a command that is still running, one that has ended, and one that was not found.
_TERMINAL_RESULTS = {2: (4, 5, 0), 17: (1, 2, 3), 27: (2, 3, 4), 35: (1, 2, 3)}
_OUTCOMES = {"success": "ok", "error": "error", "denied": "denied"}
_FRAME = (1, 7, 8, 11, 13, 14, 29)  # of a message: ids, its time, citations and memories
_BOOKKEEPING = (6, 10, 18, 21, 26, 28)
_QUERIES = {1: "query", 5: "query", 6: "url", 7: "prompt", 8: "repo_path", 9: "instructions"}
_NOTES: Dict[int, Tuple[str, str, Schema]] = {
    9: ("context", "system_query", {number: ("request", {1: name}) for number, name in _QUERIES.items()}),
    16: ("compaction", "summarization", {1: ("conversation", {1: "summary"})}),
    17: ("other", "code_review", {1: ("review", {1: ("comments*", {2: "comment"})})}),
    22: ("other", "artifact", {1: ("created", {1: ("pull_request", {1: "url"}), 3: ("file", {2: "filepath"})})}),
    24: ("context", "messages_from_agents", {1: ("messages*", {2: "sender", 4: "subject", 5: "body"})}),
    27: (
        "other",
        "suggestion",
        {1: ("result", {3: ("prompt", {1: "text"}), 4: ("diff", {1: _DIFFS[2], 2: "summary"})})},
    ),
}
# By a prompt's origin: who gave it, and whether it is context rather than a prompt.
_ORIGINS = {1: ("person", False), 2: ("person", False), 3: ("agent", True), 4: ("", True), 8: ("", True)}
_ORIGINS.update(dict.fromkeys((5, 6, 7), ("program", False)))
_TYPED_INTO_COMMAND = 2
_EXPECTED = (
    ("agent_tasks", "task"),
    ("ai_queries", "input"),
    ("blocks", "stylized_output"),
    ("blocks", "completed_ts"),
)
_COPIES = ("(Fork) ", "(Pre-Rewind) ")
_ESCAPES = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b]*(?:\x07|\x1b\\))|\r(?=\n)")


def _decode(message: Message, schema: Schema) -> Record:
    found: Record = {}
    for number, field in schema.items():
        name, inner = field if isinstance(field, tuple) else (field, None)
        values: List[Any] = (
            message.texts(number) if inner is None else [_decode(part, inner) for part in message.messages(number)]
        )
        if values:
            found[name.rstrip("*")] = values if name.endswith("*") else values[-1]
    return found


def _struct(message: Message) -> Record:
    """A google.protobuf.Struct, which is JSON in protobuf's clothes."""
    return {entry.text(1): _value(entry.message(2)) for entry in message.messages(1)}


def _value(value: Message) -> Any:
    if value.has(5) or value.has(6):
        return _struct(value.message(5)) if value.has(5) else [_value(item) for item in value.messages(6, 1)]
    return value.text(3) if value.has(3) else bool(value.integer(4)) if value.has(4) else value.real(2)


class Task:
    """A conversation, or one of its subagents."""

    def __init__(self, store: "Database", session: Session, conversation: str, messages: List[bytes]) -> None:
        self.store, self.session = store, session
        self.not_typed = store.not_typed.setdefault(conversation, set())
        self.time: Any = None
        self.key: Any = None
        self.awaits_brief = bool(session.parent)
        self.ran = dict(_commands_that_ran(messages))

    def on_message(self, data: bytes) -> Events:
        message = Message(data)
        self.time, self.key = message.timestamp(14), message.text(1) or None
        for number in message.numbers():
            if number in _HANDLERS:
                yield from _HANDLERS[number](self, message.message(number)) or ()
            elif number in _NOTES:
                action, name, schema = _NOTES[number]
                self.not_typed.add((message.text(9, 1, 1) or message.text(27, 1, 3, 1)).strip())
                text = to_json(_decode(message.message(number), schema))
                yield self.session.system(action, text, self.time, key=self.key, name=name)
            elif number not in _FRAME + _BOOKKEEPING:
                self.session.source.unknown(f"message:{number}")

    def on_query(self, query: Message) -> Events:
        session, text, origins = self.session, query.text(1), query.message(6).numbers()
        session.project = query.text(2, 1, 1) or session.project
        session.branch = query.text(2, 11, 1) or session.branch
        self.time = self.time or query.timestamp(2, 4)
        is_brief = self.awaits_brief and query.integer(5) != _TYPED_INTO_COMMAND
        actor, is_context = _ORIGINS.get(origins[0] if origins else 0, ("agent", True) if is_brief else ("", False))
        self.awaits_brief = False
        if is_context:
            self.not_typed.add(text.strip())
            yield session.system("context", text, self.time, key=self.key, actor=actor)
        else:
            yield session.user(text, self.time, key=self.key, actor=actor)

    def on_skill(self, invocation: Message) -> Events:
        name = invocation.text(1, 1, 2)
        yield self.session.system("slash_command", f"/{name}", self.time, key=self.key, target=f"/{name}")
        if invocation.text(2, 1):
            yield from self.on_query(invocation.message(2))

    def on_reply(self, reply: Message) -> Events:
        yield self.session.thinking(reply.text(2), self.time, key=self.key) if reply.has(2) else None
        yield self.session.assistant(reply.text(1), self.time, key=self.key)

    def on_thought(self, thought: Message) -> Events:
        yield self.session.thinking(thought.text(1), self.time, key=self.key)

    def on_model(self, used: Message) -> None:
        self.session.model = used.text(1)

    def on_call(self, call: Message) -> Events:
        call_id, number = call.text(1), max(call.numbers())
        kind = _KINDS.get(number) or self.unknown_tool(number)
        arguments = _decode(call.message(number), kind.arguments)
        if kind.name == "call_mcp_tool":
            arguments["args"] = _struct(call.message(number, 2))
        if kind.name == _SHELL and self.ran.get(call_id, arguments.get("command")) != arguments.get("command"):
            arguments = {"command": self.ran[call_id], "as_proposed_before_the_user_edited_it": arguments["command"]}
        event = self.session.call(kind.name, call_id, arguments, self.time, key=self.key)
        if kind.name == _SHELL:
            self.store.runs[call_id] = (event.target, self.time)
            self.store.unanswered[call_id] = self.session.id
        elif list(arguments.keys() - {"summary"}) == ["deleted_files"]:
            event.action = "delete"
        yield event

    def unknown_tool(self, number: int) -> Kind:
        self.session.source.unknown(f"tool:{number}")
        return Kind(f"tool {number}", number)

    def on_result(self, result: Message) -> Events:
        call_id = result.text(1)
        number = next((number for number in result.numbers() if number not in (1, 11)), 0)
        self.time = self.time or result.timestamp(11, 4)
        self.store.unanswered.pop(call_id, None)
        if number in _TERMINAL_RESULTS:
            yield self.terminal_result(call_id, number, result.message(number))
        elif number == _CANCELLED:
            yield self.session.result(call_id, "[cancelled]", self.time, key=self.key)
        else:
            kind = _BY_RESULT.get(number) or self.unknown_tool(number)
            returned = _decode(result.message(number), kind.returns)
            outcome = next((_OUTCOMES[name] for name in returned if name in _OUTCOMES), "")
            event = self.session.result(call_id, to_json(returned), self.time, key=self.key, outcome=outcome)
            yield event
            for choice in (item["choice"] for item in dig(returned, "success", "answers") or () if "choice" in item):
                yield answer(event, "\n".join([*choice.get("selected_options", ()), choice.get("other_text", "")]))

    def terminal_result(self, call_id: str, number: int, result: Message) -> Event:
        running, ended, lost = _TERMINAL_RESULTS[number]
        session, is_run = self.session, number == _KINDS[2].result
        if is_run and result.has(6):
            return session.result(call_id, "[denied]", self.time, key=self.key, outcome="denied", approval="rule")
        if result.has(running) or result.has(lost):
            outcome = "error" if result.has(lost) else ""
            return session.result(call_id, result.text(running, 1), self.time, key=self.key, outcome=outcome)
        finished = result.message(ended) if result.has(ended) or not is_run else result  # as older releases wrote it
        is_known = result.has(ended) or finished.has(1) or finished.has(2)
        code = (finished.integer(2) or 0) if is_known else None  # a zero may be left out
        time = result.timestamp(ended, 5) or self.time
        return session.result(call_id, finished.text(1), time, key=self.key, exit_code=code)

    def on_search(self, search: Message) -> Events:
        arguments = {"query": search.text(1, 2, 1) or search.text(1, 1, 1)}
        return self.web("web_search", arguments, search, _decode(search.message(1, 2), {2: ("pages*", {1: "url"})}))

    def on_fetch(self, fetch: Message) -> Events:
        urls = fetch.texts(1, 1, 1) or [page.text(1) for page in fetch.messages(1, 2, 1)]
        return self.web("web_fetch", {"urls": urls}, fetch, _decode(fetch.message(1, 2), {1: ("pages*", {2: "title"})}))

    def web(self, name: str, arguments: Record, message: Message, returned: Record) -> Events:
        """These run on Warp's server, and one message is both call and result."""
        yield self.session.call(name, self.key, arguments, self.time, key=self.key)
        if not message.has(1, 1):
            outcome = "error" if message.has(1, 3) else "ok" if name == "web_search" else ""
            yield self.session.result(
                self.session.last_call, to_json(returned), borrowed(self.time), key=self.key, outcome=outcome
            )


_HANDLERS: Dict[int, Any] = {
    2: Task.on_query,
    3: Task.on_reply,
    4: Task.on_call,
    5: Task.on_result,
    15: Task.on_thought,
    19: Task.on_search,
    20: Task.on_fetch,
    23: Task.on_skill,
    25: Task.on_model,
}


def _commands_that_ran(messages: List[bytes]) -> Iterator[Tuple[str, str]]:
    """A person can edit a command before letting it run, and only its result shows that."""
    for data in messages:
        try:
            result = Message(data).message(5)
            if result.text(2, 3):
                yield result.text(1), result.text(2, 3)
        except ValueError:  # reported when the message has its turn
            continue


class Database:
    def __init__(self, source: Source) -> None:
        self.source, self.db = source, source.database()
        self.conversations: Dict[str, Record] = {}
        self.runs: Dict[str, Tuple[str, Any]] = {}  # by call: the command and its time
        self.unanswered: Dict[str, str] = {}  # by call: its session
        self.not_typed: Dict[str, Set[str]] = {}  # by conversation; the list of prompts has these too

    def read(self) -> Events:
        source, rows = self.source, self.db.rows
        for table, column in _EXPECTED if "agent_conversations" in self.db.tables() else ():
            expect_column(source, table, column)
        yield from source.each(rows("agent_conversations"), self.on_conversation)
        yield from source.each(rows("agent_tasks"), self.on_task)
        yield from source.each(rows("ai_queries"), self.on_prompt)
        yield from source.each(rows("blocks"), self.on_block)
        yield from source.each(self.other_commands(), self.on_command)
        yield from source.each(rows("mcp_server_installations"), self.on_server)
        if "ai_blocks" in self.db.tables() and self.db.first("ai_blocks"):
            source.gap("an older release's replies are in the table ai_blocks", "read it by hand", "no_parser")

    def on_conversation(self, row: Row) -> None:
        self.conversations[row["conversation_id"]] = self.source.loads(row["conversation_data"])

    def on_task(self, row: Row) -> Events:
        task, name = Message(row["task"] or b""), row["conversation_id"]
        data, is_root = self.conversations.get(name, {}), not task.text(3, 1)
        session = Session(self.source, name if is_root else f"{name}/{task.text(1)}", title=task.text(2))
        session.parent, session.time = (
            data.get("parent_conversation_id") if is_root else name,
            utc(row["last_modified_at"]),
        )
        session.rank += bool(data.get("forked_from_server_conversation_token") or task.text(2).startswith(_COPIES))
        if not task:
            raise ValueError("a task with nothing in it")
        yield from self.source.each(task.blobs(5), Task(self, session, name, task.blobs(5)).on_message, ref="messages")
        if is_root and data.get("autoexecute_override") == "RunToCompletion":
            text = "permission mode when last saved: RunToCompletion"
            yield session.permission("RunToCompletion", "off", session.time, text=text)

    def second(self, name: Any, project: Any, branch: Any = "") -> Session:
        session = Session(self.source, name, project=project, branch=branch)
        session.rank, session.secondary = self.source.rank + 2, True
        return session

    def on_prompt(self, row: Row) -> Events:
        session, time = self.second(row["conversation_id"], row["working_directory"]), utc(row["start_ts"])
        session.model = row["model_id"]
        for item in self.source.loads(row["input"]):
            if "Query" not in item:
                self.source.unknown(f"input:{next(iter(item))}")
            elif item["Query"]["text"].strip() not in self.not_typed.get(session.id, ()):
                yield session.user(item["Query"]["text"], time)
        yield session.trace("ai_queries", time, certain=False)

    def on_block(self, row: Row) -> Events:
        link = self.source.loads(row["ai_metadata"] or "null") or {}
        call_id = link.get("requested_command_action_id") or link.get("action_id")
        if not call_id or not row["did_execute"]:
            return
        if call_id in self.unanswered:  # a result is saved only once it has been sent to the server
            session = self.second(self.unanswered.pop(call_id), row["pwd"])
            yield _ending(session, call_id, _plain(row["stylized_output"]), row)
        elif call_id not in self.runs:
            session, command = self.second(link["conversation_id"], row["pwd"]), _plain(row["stylized_command"])
            self.runs[call_id] = (command, utc(row["start_ts"]))
            yield from _run(session, call_id, command, _plain(row["stylized_output"]), row)

    def other_commands(self) -> List[Row]:
        """The agent's commands that nothing else has. They name no call, so each known run takes its nearest."""
        by_text: Dict[Any, List[Row]] = {}
        for row in self.db.rows("commands", where={"is_agent_executed": 1}):
            by_text.setdefault(text_of(row["command"]).strip(), []).append(row)
        for command, time in self.runs.values():
            rows = by_text.get(command.strip(), [])
            if rows:
                rows.pop(min((_apart(time, utc(row["start_ts"])), place) for place, row in enumerate(rows))[1])
                self.source.ignore()
        return [row for rows in by_text.values() for row in rows]

    def on_command(self, row: Row) -> Events:
        session = self.second(f"terminal-{row['session_id']}", row["pwd"], row["git_branch"])
        return _run(session, f"command-{row['id']}", row["command"], "[output not kept]", row)

    def on_server(self, row: Row) -> Events:
        settings = self.source.loads(self.source.loads(row["templatable_mcp_server"])["template"]["json"])
        return _settings.mcp_servers(Session(self.source), settings.get("mcpServers", settings))


def _apart(first: Any, second: Any) -> float:
    one, other = parse(first), parse(second)
    return abs(one.milliseconds - other.milliseconds) if one and other else float("inf")


def _plain(stylized: Optional[bytes]) -> str:
    return _ESCAPES.sub("", stylized.decode("utf-8", "replace") if stylized else "").strip()


def _run(session: Session, call_id: str, command: Any, output: str, row: Row) -> Events:
    yield session.call(_SHELL, call_id, {"command": command}, utc(row["start_ts"]), target=command)
    yield _ending(session, call_id, output, row)


def _ending(session: Session, call_id: str, output: str, row: Row) -> Optional[Event]:
    if not row["completed_ts"]:
        return None
    return session.result(call_id, output, utc(row["completed_ts"]), name=_SHELL, exit_code=row["exit_code"])


def _edits(arguments: Record) -> Iterator[Edit]:
    """Warp matches what is to be replaced loosely, so a diff may not fit the file exactly."""
    replacements: Dict[str, List[Tuple[str, str, bool]]] = {}
    for diff in arguments.get("diffs", ()):
        replacements.setdefault(diff["file_path"], []).append((diff.get("search", ""), diff.get("replace", ""), False))
    yield from (Edit(path, "modify", replacements=steps) for path, steps in replacements.items())
    for update in arguments.get("v4a_updates", ()):
        patch = "".join(map(_hunk, update.get("hunks", ())))
        yield Edit(update["file_path"], "modify", patch=patch, moved_to=update.get("move_to", ""))
    yield from (Edit(new["file_path"], "write", after=new.get("content", "")) for new in arguments.get("new_files", ()))
    yield from (Edit(gone["file_path"], "delete") for gone in arguments.get("deleted_files", ()))


def _hunk(hunk: Record) -> str:
    parts = ((" ", "pre_context"), ("-", "old"), ("+", "new"), (" ", "post_context"))
    return "@@\n" + "".join(f"{mark}{line}\n" for mark, name in parts for line in hunk.get(name, "").splitlines())


PARSER = Parser(
    agent="warp",
    validated="source",
    stores=[
        Store("warp.sqlite", lambda source: Database(source).read()),
        _settings.settings_store(".warp/.mcp.json", {"mcpServers": _settings.servers_setting}),
    ],
    tools={
        **{kind.name: Tool("other", ("summary", "name")) for kind in _KINDS.values()},
        _SHELL: Tool("shell", "command"),
        "write_to_long_running_shell_command": Tool("shell", "input"),
        "read_files": Tool("read", lambda arguments: [file["name"] for file in arguments["files"]]),
        "upload_file_artifact": Tool("read", lambda arguments: arguments["file"]["file_path"]),
        "apply_file_diffs": Tool("write", lambda arguments: [edit.path for edit in _edits(arguments)], edits=_edits),
        **dict.fromkeys(
            ("search_codebase", "grep", "file_glob", "file_glob_v2"),
            Tool("search", ("path", "query", "queries", "patterns")),
        ),
        **dict.fromkeys(("web_search", "web_fetch"), Tool("web", ("query", "urls"))),
        **dict.fromkeys(
            ("call_mcp_tool", "read_mcp_resource"),
            Tool("mcp", lambda arguments: "/".join(filter(None, (arguments.get("server_id"), arguments["name"])))),
        ),
        **dict.fromkeys(("subagent", "run_agents"), Tool("subagent", ("summary", "task_id"))),
    },
)
