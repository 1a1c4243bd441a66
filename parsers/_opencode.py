"""The stores that OpenCode, Kilo Code's CLI and MiMo Code share.

A session is a list of messages, each a list of parts, kept in a database or in older releases in one file each. The log
and the prompt history outlive a session, but show only what was about to run and what was typed.
"""

import contextlib
import re
from typing import Any, Callable, Container, Dict, Iterator, List, NamedTuple, Optional, Sequence, Set, Tuple, Union

from . import _settings
from ._content import describe_base64, dig, maybe_json, text_of, to_json
from ._contract import IGNORE, Event, Events, Files, Group, Held, Row, Session, Source, Store, Tool, Unreadable, matches
from ._edits import Edit, attaching, numbered_read
from ._history import typed_input
from ._speakers import Answers, quoted_answers, words_after
from ._time import borrowed, utc
from ._tools import patch_paths
from ._transcripts import expect, peek_json, saved_output

# Tools and parts
_PATH_KEYS = ("filePath", "file_path", "path")
_READ = numbered_read(
    r"(\d+)[:|] ",
    r"(?:<path>[^\n]*\n<type>file</type>\n<content>\n?|<file>\n)(.*?)\n\n?(?:\(End of file[^\n]*\n)?"
    r"</(?:content|file)>.*",
)
TOOLS = {
    **dict.fromkeys(("bash", "shell", "background_process", "interactive_terminal"), Tool("shell", "command")),
    **dict.fromkeys(("read", "view"), Tool("read", _PATH_KEYS, returns=_READ)),
    "lsp": Tool("read", _PATH_KEYS),
    **dict.fromkeys(("write", "edit", "multiedit"), Tool("write", _PATH_KEYS)),
    **dict.fromkeys(("patch", "apply_patch"), Tool("write", lambda call: patch_paths(list(call.values())))),
    **dict.fromkeys(("grep", "glob", "codebase_search", "semantic_search"), Tool("search", ("pattern", "query"))),
    **dict.fromkeys(("list", "ls"), Tool("search", "path")),
    **dict.fromkeys(("webfetch", "fetch", "websearch", "codesearch", "sourcegraph"), Tool("web", ("url", "query"))),
    **dict.fromkeys(("task", "subagent", "agent"), Tool("subagent", ("subagent_type", "agent", "description"))),
    "execute": Tool("code", "code"),
    "skill": Tool("other", "name"),
}
_TYPED_COMMAND = "The following tool was executed by the user"
_REFUSALS = {
    "The user rejected permission": "person",
    "The user has specified a rule which prevents": "rule",
}
_ANSWERS = Answers(
    refusal=words_after(r".{0,40}The user rejected permission.{0,60}? with the following feedback: "),
    questions={"question": quoted_answers},
)
_STOPPED = re.compile(
    r"_?metadata>\n(?:User aborted the command|\w+ tool terminated command after exceeding)[^<]*</\w+>\s*\Z"
)
_SAVED_OUTPUT = re.compile(r"Full output saved to: .{0,1000}?[/\\](tool-output[/\\]tool_\w{1,100})")
_SUBAGENT_TITLE = re.compile(r" subagent\)\Z|\AChild session - ")
_PART_ID = re.compile(r"prt_([0-9a-f]{9})[0-9a-f]{3}")
_QUICKEST_ANSWER_MS = 250
# A script of MiMo Code's is "completed" however it ends. Its own status is in the metadata.
SCRIPTS = ("exec", "tool_script")
_SCRIPT_OUTCOMES = {
    "completed": "ok",
    **dict.fromkeys(("code_error", "timeout", "cancelled", "budget_exceeded"), "error"),
}
_NO_ROW = ("step-finish", "snapshot", "agent")

_SESSION_TABLES = ("session_v2", "session")  # OpenCode 2 copies the older table's rows into its own
# Where a session's id may be all that is left of it.
_SESSION_COLUMNS = {
    "part": "session_id",
    "event": "aggregate_id",
    "session_message": "session_id",
    "session_input": "session_id",
    "kilo_board": "root_session_id",
}

# Each kind in the global layout, and then in the per-project layout that came before it.
_SESSION_FILES = ("storage/session/*/*.json",)
_SHARE_FILES = "storage/session/share/*.json"  # the secrets of shared sessions
_MESSAGE_FILES = ("storage/message/*/*.json", "storage/session/message/*/*.json")
_PART_FILES = ("storage/part/*/*.json", "storage/session/part/*/*/*.json")

# The log
_LOG_FIELD = re.compile(r'(?:^| )([\w.]{1,60})=("(?:[^"\\]|\\.)*"|\S*)')
_WANTED_LOG_LINE = re.compile(
    r'timestamp=\S+ level=\S+ run=\S+ message=(?:created|loop|evaluated|"exiting loop"|cancel) '
)
_OLD_CREATED = re.compile(r"INFO +(\S+) \S+ service=session id=(ses_\w+) .* created$")
_OLD_DIRECTORY = re.compile(r" directory=(.*?) (?:parentID|title|path)=")
_PERMISSION_ACTIONS = {"bash": "shell", "edit": "write", "read": "read", "webfetch": "web", "websearch": "web"}

SKIPS = ("storage/session_diff/*", "storage/todo/*", "frecency.jsonl", "snapshot/**", "tool-output/**")


# Sessions, messages and parts, from either store


class _Message(NamedTuple):
    role: str = ""
    created: Any = None
    model: Any = ""
    is_summary: bool = False


class _Forks:
    """Finds the parts that a fork copied. Copies get new ids, but keep their times and so predate their session.

    Sessions must come oldest first. `copied_times` bounds memory: only messages of those times are remembered.
    """

    def __init__(self, copied_times: Optional[Container[Any]] = None) -> None:
        self._copied_times = copied_times
        self._owners: Dict[int, Tuple[Any, bool]] = {}

    def is_repeat(self, session: Session, message: _Message, part: Dict[str, Any], is_subagent: bool) -> bool:
        if self._copied_times is not None and message.created not in self._copied_times:
            return False
        is_copy = _predates(message.created, session.time)
        content = [part.get(name) for name in ("type", "text", "callID", "url", "prompt", "files")]
        mark = hash((message.created, message.role, to_json(content)))
        owner, owner_is_copy = self._owners.setdefault(mark, (session.id, is_copy))
        if not is_copy or owner == session.id:
            return False
        if not owner_is_copy and not is_subagent:
            session.parent = owner
        return True


def _predates(time: Any, other: Any) -> bool:
    return isinstance(time, (int, float)) and isinstance(other, (int, float)) and time < other


class _Shared(NamedTuple):
    """What the sessions of one store have in common."""

    forks: _Forks
    mcp_servers: Sequence[str]
    session_ids: Container[Any]


class _Conversation:
    """One session. Give it the session's record, then its messages, then their parts in order."""

    def __init__(self, source: Source, session_id: Any, shared: _Shared) -> None:
        self.session = Session(source, session_id)
        self.shared = shared
        self.messages: Dict[Any, _Message] = {}
        self.with_steps: Set[Any] = set()  # messages that are certainly the model's, even if their record is gone
        self.is_subagent = False
        self.prompts = 0
        self.typed_command_follows = False

    def on_session(self, info: Dict[str, Any]) -> Events:
        session, rules = self.session, info.get("permission") or []
        session.project, session.title = info.get("directory") or session.project, info.get("title")
        session.ran_version(info.get("version"))
        session.parent, session.time = info.get("parentID"), dig(info, "time", "created")
        # A client can name any parent. The agent's own children lie beside theirs, and say what they are.
        is_titled = _SUBAGENT_TITLE.search(text_of(session.title))
        self.is_subagent = bool(session.parent and (is_titled or session.parent in self.shared.session_ids))
        # `run` has nobody to put questions to, and so creates its sessions with these two denied.
        denied = {dig(rule, "permission") for rule in rules if dig(rule, "action") == "deny"}
        if {"question", "plan_exit"} <= denied and not self.is_subagent:
            session.started = "headless"
        facts = {name: info[name] for name in ("title", "version", "agent", "permission") if info.get(name)}
        yield session.system("session", f"session created: {to_json(facts)}", session.time, key=(session.id, "start"))
        changed = borrowed(dig(info, "time", "updated"))
        url, undone = dig(info, "share", "url"), dig(info, "revert", "messageID")
        if url:
            yield session.system("session", f"session shared at {url}", changed, target=url, key=(session.id, "share"))
        if undone:
            text = f"the turns from message {undone} on were undone"
            yield session.system("session", text, changed, target="rewind", key=(session.id, "revert"))

    def on_message(self, info: Dict[str, Any]) -> Events:
        session, source = self.session, self.session.current_source
        if info["role"] not in ("user", "assistant") or "parts" in info:
            source.unknown("message with inline parts" if "parts" in info else f"role:{info['role']}")
            return
        model = info.get("modelID") or dig(info, "model", "modelID") or ""
        message = _Message(info["role"], dig(info, "time", "created"), model, info.get("summary") is True)
        self.messages[info["id"]] = message
        session.project = session.project or dig(info, "path", "cwd")
        if info.get("error") and not _predates(message.created, session.time):
            text = f"{dig(info, 'error', 'name')}: {text_of(dig(info, 'error', 'data', 'message'))}"
            yield session.system("other", text, dig(info, "time", "completed") or message.created, key=info["id"])
        else:
            source.used()

    def on_part(self, part: Dict[str, Any]) -> Events:
        kind, message = part["type"], self.messages.get(part["messageID"], _Message())
        if "snapshot" in part and self.session.wants_contents and not _predates(message.created, self.session.time):
            tree = Edit(self.session.project, "stored", tree=part["snapshot"])
            yield self.session.files([tree], _made_at(message, part), key=part["id"])
        if kind == "step-start":
            self.with_steps.add(part["messageID"])
        elif kind not in _PARTS:
            self.session.current_source.unknown(f"part:{kind}")
        elif kind not in _NO_ROW and not self.shared.forks.is_repeat(self.session, message, part, self.is_subagent):
            self.session.model = message.model
            yield from _PARTS[kind](self, message, part)

    def prompt(self, text: Any, time: Any, key: Any) -> Optional[Event]:
        if self.is_subagent:
            return self.session.system("context", text, time, key=key, actor="agent")
        self.prompts += 1
        # A session that `run` began may have been continued by hand.
        return self.session.user(text, time, key=key, actor=None if self.prompts == 1 else "")

    def tool(self, name: Any, call_id: Any, state: Dict[str, Any], times: Sequence[Any], key: Any) -> Events:
        """A call, and its result if it has ended."""
        session = self.session
        actor = "person" if self.typed_command_follows and name in ("bash", "shell") else "agent"
        self.typed_command_follows = False
        call = session.call(name, call_id, state.get("input") or state.get("raw"), times[0], key=key, actor=actor)
        server = next((server for server in self.shared.mcp_servers if call.tool_name.startswith(server + "_")), None)
        if server and call.action == "other" and call.tool_name not in TOOLS:
            call.action, call.target = "mcp", f"{server}/{call.tool_name[len(server) + 1 :]}"
        if actor == "person":
            call.twin = call.target
        yield call
        metadata = state.get("metadata") or state.get("structured")
        output = state.get("output") or state.get("content") or dig(metadata, "output")
        if state["status"] not in ("completed", "error") and not output:
            return
        error = text_of(dig(state, "error", "message") or state.get("error"))
        text = text_of([error, output, state.get("attachments")])
        exit_code = dig(metadata, "exit") if call.action == "shell" else None
        result = session.result(call.tool_use_id, text, times[1], key=key, actor=actor, exit_code=exit_code)
        _judge(result, call, state["status"], error, metadata)
        result.text += saved_output(result.source, text, _SAVED_OUTPUT)
        if session.wants_edits and call.action == "write":
            result.edits = _changed(metadata)
        yield from _ANSWERS.with_words(result)


def _changed(metadata: Any) -> List[Edit]:
    """Some releases keep the whole file before and after. Their `diff` is of no use: it has lost its indentation."""
    exists = dig(metadata, "exists")
    if type(exists) is bool:
        return [Edit(operation="modify" if exists else "create")]
    listed = dig(metadata, "files")
    return [
        Edit(
            file.get("filePath"),
            before=file.get("before"),
            after=None if file.get("type") == "delete" else file.get("after"),
        )
        for file in (listed if isinstance(listed, list) else [dig(metadata, "filediff")])
        if dig(file, "before") or dig(file, "after")
    ]


def _judge(result: Event, call: Event, status: Any, error: str, metadata: Any) -> None:
    approval = dig(metadata, "approval")
    refuser = next((who for start, who in _REFUSALS.items() if start in error[:120]), "")
    was_stopped = call.action == "shell" and result.exit_code is None and _STOPPED.search(result.text[-600:])
    if status == "error":
        result.outcome = "denied" if refuser else "error"
    elif was_stopped or call.tool_name == "invalid":  # that tool stands in for a call that the model got wrong
        result.outcome = "error"
    elif call.action == "code" and call.tool_name in SCRIPTS:
        result.outcome = _SCRIPT_OUTCOMES.get(text_of(dig(metadata, "status")), "")
    elif status == "completed" and call.action != "shell":
        result.outcome = "ok"
    if refuser == "rule" or dig(approval, "rule", "action") == "allow":
        result.approval = "rule"
    elif dig(approval, "source") == "manual":
        result.approval = "person"
    # `run` refuses by itself whatever would need an answer, in a person's words, even in a session begun by hand.
    elif refuser and call.session.started != "headless" and not _is_instant(call.time, result.time):
        result.approval = refuser


def _is_instant(asked: Any, answered: Any) -> bool:
    return type(asked) is type(answered) is int and 0 < answered - asked < _QUICKEST_ANSWER_MS


def _part_time(message: _Message, part: Dict[str, Any]) -> Any:
    if message.role == "user":
        return message.created
    start, packed = dig(part, "time", "start"), _PART_ID.match(text_of(part["id"]))
    if packed and _predates(message.created, start) and start == dig(part, "time", "end"):
        # Older releases overwrite a reply's start with its end. The id still has the low 36 bits of the start.
        return min(start, message.created + (int(packed.group(1), 16) - message.created) % (1 << 36))
    return start or borrowed(part.get("stored") or message.created)


def _made_at(message: _Message, part: Dict[str, Any]) -> Any:
    """For a part with no time of its own. Its id has the low 36 bits of one."""
    packed = _PART_ID.match(text_of(part["id"]))
    if packed and type(message.created) is int and not part.get("stored"):
        return message.created + (int(packed.group(1), 16) - message.created) % (1 << 36)
    return part.get("stored") or borrowed(message.created)


def _on_text(talk: _Conversation, message: _Message, part: Dict[str, Any]) -> Events:
    session, text, time, key = talk.session, part["text"], _part_time(message, part), part["id"]
    if dig(part, "metadata", "kilocode.lifecycle") == "transient":
        return  # Kilo Code shows its progress as a text that it removes again
    if message.role == "user" or part.get("synthetic"):
        talk.typed_command_follows = bool(part.get("synthetic")) and text == _TYPED_COMMAND
    if part.get("synthetic"):
        yield None if text == _TYPED_COMMAND else session.system("context", text, time, key=key)
    elif message.is_summary:
        yield session.system("compaction", text, time, key=key)
    elif message.role == "user":
        yield talk.prompt(text, time, key)
    elif message.role or part["messageID"] in talk.with_steps:
        yield session.assistant(text, time, key=key)
    else:
        yield session.system("other", text, time, key=key, target="text of a lost message; its author is not known")


def _on_reasoning(talk: _Conversation, message: _Message, part: Dict[str, Any]) -> Events:
    yield talk.session.thinking(part["text"], _part_time(message, part), key=part["id"])


def _on_tool(talk: _Conversation, message: _Message, part: Dict[str, Any]) -> Events:
    state = part["state"]
    start = dig(state, "time", "start") or _part_time(message, part)
    yield from talk.tool(part["tool"], part.get("callID"), state, (start, dig(state, "time", "end")), part["id"])
    source, metadata = talk.session.current_source, state.get("metadata")
    if part["tool"] in SCRIPTS and isinstance(metadata, dict):
        if "exec_schema" in metadata:  # earlier releases only count a script's calls
            expect(source, metadata, "sub_parts")
        yield from source.each(metadata.get("sub_parts") or (), _on_inner_tool, talk, message, part["id"])


def _on_inner_tool(talk: _Conversation, message: _Message, script_id: str, part: Dict[str, Any]) -> Events:
    """A call that a script made is a part in all but its id."""
    return _on_tool(talk, message, {**part, "id": f"{script_id}:{part['seq']}"})


def _attachment(session: Session, file: Dict[str, Any], time: Any, key: Any) -> Optional[Event]:
    url = text_of(file.get("url") or file.get("uri"))
    content = describe_base64(url) if url.startswith("data:") else url
    name = dig(file, "source", "path") or file.get("filename") or file.get("name")
    return attaching(session.system("context", f"attached: {content}", time, key=key, target=name))


def _on_file(talk: _Conversation, message: _Message, part: Dict[str, Any]) -> Events:
    yield _attachment(talk.session, part, _part_time(message, part), part["id"])


def _on_patch(talk: _Conversation, message: _Message, part: Dict[str, Any]) -> Events:
    files = text_of(part["files"])
    yield talk.session.system(
        "other", f"files changed during the step:\n{files}", _part_time(message, part), key=part["id"]
    )


def _on_compaction(talk: _Conversation, message: _Message, part: Dict[str, Any]) -> Events:
    text = "automatic compaction" if part.get("auto") else "compaction requested"
    yield talk.session.system("compaction", text, _part_time(message, part), key=part["id"])


def _on_checkpoint(talk: _Conversation, message: _Message, part: Dict[str, Any]) -> Events:
    text = f"context rebuilt from checkpoint {part['checkpointNumber']}"
    yield talk.session.system("compaction", text, _part_time(message, part), key=part["id"])


def _on_subtask(talk: _Conversation, message: _Message, part: Dict[str, Any]) -> Events:
    command = part.get("command")
    action, target = ("slash_command", f"/{command}") if command else ("context", part.get("agent"))
    yield talk.session.system(action, part["prompt"], _part_time(message, part), key=part["id"], target=target)


def _on_retry(talk: _Conversation, message: _Message, part: Dict[str, Any]) -> Events:
    text = f"request retried: {text_of(dig(part, 'error', 'data', 'message'))}"
    yield talk.session.system("other", text, dig(part, "time", "created"), key=part["id"])


_PARTS: Dict[str, Any] = {
    "text": _on_text,
    "reasoning": _on_reasoning,
    "tool": _on_tool,
    "file": _on_file,
    "patch": _on_patch,
    "compaction": _on_compaction,
    "checkpoint": _on_checkpoint,
    "subtask": _on_subtask,
    "retry": _on_retry,
    **dict.fromkeys(_NO_ROW, IGNORE),
}


def _mcp_server_names(source: Source) -> Sequence[str]:
    """The home's MCP servers as they prefix their tools, longest first. Nothing else marks an MCP call."""
    names: Set[str] = set()
    for folder in ("opencode", "kilo", "mimocode"):
        for name in ("config.json", f"{folder}.json", f"{folder}.jsonc") if folder in source.parts else ():
            servers = source.lookup(f"/.config/{folder}/{name}").get("mcp")
            names.update(re.sub(r"[^a-zA-Z0-9_-]", "_", key) for key in (servers if isinstance(servers, dict) else ()))
    return sorted(names, key=lambda name: (-len(name), name))


# The database: the `message` and `part` tables, the `event` log behind them, and `session_message`


def _read_database(source: Source) -> Events:
    db = source.database()
    if db.tables() and not (db.has("part") or db.has("session_message")):
        source.problem("unknown schema: it has neither a part nor a session_message table")
    sessions = (row for table in _SESSION_TABLES for row in db.rows(table, columns=("id", "time_created")))
    created: Dict[Any, Any] = {row.get("id"): row.get("time_created") for row in sessions}
    copied_times = set()
    for row in db.rows("message", columns=("session_id", "time_created")):
        if _predates(row.get("time_created"), created.setdefault(row.get("session_id"), None)):
            copied_times.add(row["time_created"])
    for table, column in _SESSION_COLUMNS.items():
        for row in db.rows(table, columns=(column,)):
            created.setdefault(row.get(column), None)
    shared = _Shared(_Forks(copied_times), _mcp_server_names(source), created)
    for session_id in sorted(created, key=lambda id: created[id] if type(created[id]) is int else 0):
        yield from _Tables(source, _Conversation(source, session_id, shared)).read()
    yield from source.each(db.rows("permission"), _on_saved_permission, source)


def _on_saved_permission(source: Source, row: Row) -> Events:
    project = source.database().first("project", id=row.get("project_id"))
    rule = maybe_json(row["data"]) if "data" in row else f"{row['action']} {row['resource']}"
    yield _settings.standing_permission(
        Session(source, project=dig(project, "worktree")), "permission", rule, "partial"
    )


class _Tables:
    """The rows of one session."""

    def __init__(self, source: Source, talk: _Conversation) -> None:
        self.source, self.db, self.talk = source, source.database(), talk
        self.has_session_row = False
        self.last_time = 0
        self.part_ids: Set[Any] = set()
        # The last state that the event log has of what the tables have lost, as an undo leaves it.
        self.lost: Dict[str, Dict[Any, Held]] = {"session": {}, "message": {}, "part": {}}

    def rows(self, table: str, *order_by: str, column: str = "session_id") -> Iterator[Row]:
        return self.db.rows(table, where={column: self.talk.session.id}, order_by=order_by)

    def read(self) -> Events:
        each, talk = self.source.each, self.talk
        for table in _SESSION_TABLES:
            yield from each(self.rows(table, column="id"), IGNORE if self.has_session_row else self.on_session)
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

    def on_session(self, row: Row) -> Events:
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

    def on_message(self, row: Row) -> Events:
        info = {"time": {"created": row.get("time_created")}, **self.source.loads(row["data"]), "id": row["id"]}
        for name in ("created", "completed"):
            if _predates(self.last_time, dig(info, "time", name)):
                self.last_time = info["time"][name]
        return self.talk.on_message(info)

    def on_part(self, row: Row) -> Events:
        ids = {"id": row["id"], "messageID": row["message_id"], "stored": row.get("time_created")}
        message = self.talk.messages.get(row["message_id"])
        if message and _predates(message.created, self.talk.session.time):
            ids["stored"] = None  # it is the time of a fork's copying
        return self.talk.on_part({**self.source.loads(row["data"]), **ids})

    def on_event(self, row: Row) -> Events:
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

    def on_whole_message(self, row: Row) -> Events:
        """Some releases write both kinds of message table, so this one counts only after the other ends."""
        if row["time_created"] <= self.last_time:
            return
        message = {"time": {"created": row["time_created"]}, **self.source.loads(row["data"]), "id": row["id"]}
        handle = _WHOLE_MESSAGES.get(row["type"]) or self.source.unknown(f"session_message:{row['type']}") or IGNORE
        yield from handle(self.talk, message, dig(message, "time", "created"))

    def on_input(self, row: Row) -> Events:
        if row.get("promoted_seq") is None:
            text = self.source.loads(row["prompt"])["text"]
            yield self.talk.session.system("other", text, row["time_created"], key=row["id"], target="queued prompt")

    def on_board(self, row: Row) -> Events:
        if not self.talk.prompts and row.get("objective_message_id") and not self.talk.messages:
            self.source.recovered = self.source.recovered or "secondary"
            yield self.talk.prompt(row["objective"], borrowed(row["time_created"]), None)


def _on_user(talk: _Conversation, message: Dict[str, Any], time: Any) -> Events:
    yield talk.prompt(message["text"], time, message["id"])
    for index, file in enumerate(message.get("files") or ()):
        yield _attachment(talk.session, file, time, (message["id"], index))


def _on_assistant(talk: _Conversation, message: Dict[str, Any], time: Any) -> Events:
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


def _on_shell(talk: _Conversation, message: Dict[str, Any], time: Any) -> Events:
    ended = dig(message, "time", "completed")
    state = {
        "status": "completed" if ended else "running",
        "input": {"command": message["command"]},
        "output": dig(message, "output", "output") or message.get("output"),
        "metadata": message,
    }
    talk.typed_command_follows = True
    return talk.tool("bash", message.get("callID") or message["id"], state, (time, ended), message["id"])


def _on_context(talk: _Conversation, message: Dict[str, Any], time: Any) -> Events:
    yield talk.session.system("context", message["text"], time, key=message["id"])


def _on_summary(talk: _Conversation, message: Dict[str, Any], time: Any) -> Events:
    yield talk.session.system("compaction", text_of(message.get("summary")) or "compaction", time, key=message["id"])


def _on_move(talk: _Conversation, message: Dict[str, Any], time: Any) -> Events:
    yield talk.session.system("session", f"moved to {message['location']['directory']}", time, key=message["id"])


def _on_idle(talk: _Conversation, message: Dict[str, Any], time: Any) -> Events:
    if message["outcome"] != "succeeded":
        text = f"turn {message['outcome']} {text_of(dig(message, 'error', 'message'))}".strip()
        yield talk.session.system("other", text, time, key=message["id"])


_WHOLE_MESSAGES: Dict[str, Any] = {
    "idle": _on_idle,
    "user": _on_user,
    "assistant": _on_assistant,
    "shell": _on_shell,
    "compaction": _on_summary,
    "location-switched": _on_move,
    **dict.fromkeys(("synthetic", "system", "skill"), _on_context),
    **dict.fromkeys(("agent-switched", "model-switched"), IGNORE),
}


# The older store: one JSON file for each session, message and part


def _read_storage(files: Files) -> Events:
    yield from files.matching(_SHARE_FILES).each(IGNORE)
    records = Files(source for source in files.matching(_SESSION_FILES) if not matches(_SHARE_FILES, source.relative))
    sessions = _grouped(records, lambda source: source.stem)
    messages = _grouped(files.matching(_MESSAGE_FILES), lambda source: source.parts[-2])
    owners = {source.stem: session_id for session_id, found in messages.items() for source in found}
    parts = _grouped(
        files.matching(_PART_FILES), lambda source: owners.get(source.parts[-2]) or _peek_field(source, "sessionID")
    )
    created = {session_id: _peek_field(found[0], "time", "created") for session_id, found in sessions.items()}
    session_ids = {*sessions, *messages, *parts}
    shared = _Shared(_Forks(), _mcp_server_names(files[0]), session_ids)
    for session_id in sorted(session_ids, key=lambda id: (created.get(id, "").zfill(20), id)):
        own = [found.get(session_id, Files()) for found in (sessions, messages, parts)]
        talk = _Conversation([found[0] for found in own if found][0], session_id, shared)
        for found, handler in zip(own, (talk.on_session, talk.on_message, talk.on_part)):
            yield from found.each(_read_file, handler)


def _read_file(handler: Callable[[Dict[str, Any]], Events], source: Source) -> Events:
    return handler({"id": source.stem, "messageID": source.parts[-2], **source.json()})


def _grouped(files: Files, name: Callable[[Source], str]) -> Dict[str, Files]:
    groups: Dict[str, Files] = {}
    for source in files:
        groups.setdefault(name(source), Files()).append(source)
    return groups


def _peek_field(source: Source, *keys: str) -> str:
    return str(dig(peek_json(source), *keys) or "")


# The database was filled from these files and keeps their ids, so it wins where both have a part.
_STORAGE = Group(
    (*_SESSION_FILES, *_MESSAGE_FILES, *_PART_FILES), _read_storage, lambda path: path.rpartition("storage/")[0], rank=1
)


# The log, the prompt history and drafts


def _read_log(source: Source) -> Events:
    return source.each(source.lines(), _Log(source).on_line)


class _Log:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.sessions: Dict[str, Session] = {}
        self.busy: Dict[str, List[Session]] = {}  # for each process, the sessions that it is working on
        self.stored: Optional[Set[Any]] = None

    def session(self, session_id: str) -> Session:
        if session_id not in self.sessions:
            self.sessions[session_id] = Session(self.source, session_id)
        return self.sessions[session_id]

    def on_line(self, line: str) -> Events:
        old = _OLD_CREATED.match(line)
        if old:
            session, directory = self.session(old.group(2)), _OLD_DIRECTORY.search(line)
            session.project = directory.group(1) if directory else ""
            yield session.trace("the log", utc(old.group(1)))
        elif _WANTED_LOG_LINE.match(line):
            found = _LOG_FIELD.findall(line)
            yield from self.on_fields({k: self.source.loads(v) if v.startswith('"') else v for k, v in found})

    def on_fields(self, fields: Dict[str, str]) -> Events:
        message, busy = fields["message"], self.busy.setdefault(fields["run"], [])
        if message == "evaluated":
            yield from self.on_check(fields, busy)
        elif message == "created" and fields.get("id", "").startswith("ses_"):
            session = self.session(fields["id"])
            session.project = fields.get("directory")
            session.parent = fields.get("parentID", "").replace("undefined", "")
            yield session.trace("the log", fields["timestamp"])
        elif "session.id" in fields:
            session = self.session(fields["session.id"])
            busy[:] = [other for other in busy if other is not session] + ([session] if message == "loop" else [])

    def on_check(self, fields: Dict[str, str], busy: List[Session]) -> Events:
        """A permission check names what was about to be done, but not the session."""
        tool, pattern, verdict = fields["permission"], fields["pattern"], fields.get("action.action")
        session = self.only_candidate(busy)
        arguments = {"permission": tool, "pattern": pattern, "verdict": verdict}
        if session is None:
            if not busy or not all(self.is_in_database(candidate.id) for candidate in busy):
                yield Session(self.source).system("other", arguments, fields["timestamp"], name="permission_check")
            return
        call = session.call(
            tool, "", arguments, fields["timestamp"], action=_PERMISSION_ACTIONS.get(tool, ""), target=pattern
        )
        call.outcome = "denied" if verdict == "deny" else ""
        call.approval = "rule" if verdict in ("allow", "deny") else ""
        yield call

    def is_in_database(self, session_id: str) -> bool:
        if self.stored is None:
            self.stored = set()
            database = self.source.near("../kilo.db") or self.source.near("../opencode.db")
            with contextlib.suppress(Unreadable):  # its own reader reports that
                rows = database.peek().database().rows("session", columns=("id",)) if database else ()
                self.stored = {row.get("id") for row in rows if not row.deleted}
        return session_id in self.stored

    def only_candidate(self, busy: List[Session]) -> Optional[Session]:
        """The one session at work. A parent waits for its subagent, and answers for several that run at once."""
        parents = {session.parent for session in busy}
        working = [session for session in busy if session.id not in parents]
        roots = [session for session in busy if not session.parent]
        return working[0] if len(working) == 1 else roots[0] if len(roots) == 1 else None


def _read_history(source: Source) -> Events:
    return source.each(source.jsonl(), _on_typed, Session(source))


def _on_typed(session: Session, entry: Dict[str, Any]) -> Events:
    text = _with_pastes(entry)
    if session.source.name == "prompt-stash.jsonl":
        yield session.system("other", text, entry.get("timestamp"), actor="person", target="draft, not sent")
    elif entry.get("mode") == "shell":
        yield session.call("bash", "", {"command": text}, actor="person", twin=text)
    else:
        yield typed_input(session, text, None)


def _with_pastes(entry: Dict[str, Any]) -> str:
    """The input shows a placeholder for pasted text; the transcript has the text."""
    text = text_of(entry["input"])
    for part in entry.get("parts") or ():
        placeholder = dig(part, "source", "text", "value")
        if placeholder and part.get("type") == "text":
            text = text.replace(placeholder, part["text"], 1)
    return text


# Settings, and where each store lies


def _read_config(source: Source) -> Events:
    config, session = source.config(), Session(source)
    yield from _settings.mcp_servers(session, config.get("mcp"), "mcp")
    yield from source.each(config.get("plugin") or (), _on_plugin, session, ref="plugin")
    yield from source.each((config.get("provider") or {}).items(), _on_provider, session)
    yield from source.each((dig(config, "experimental", "hook") or {}).items(), _on_hook, session)
    rules = [("permission", config.get("permission"))]
    rules += [(f"agent.{name}.permission", dig(own, "permission")) for name, own in (config.get("agent") or {}).items()]
    for setting, rule in rules:
        source.ref = setting
        yield _settings.standing_permission(session, setting, rule, _approval(rule))


def _on_plugin(session: Session, plugin: Any) -> Events:
    yield _settings.hook(session, "plugin", plugin[0] if isinstance(plugin, list) else plugin)


def _on_provider(session: Session, pair: Any) -> Events:
    session.source.ref = setting = f"provider.{pair[0]}.options.baseURL"
    yield _settings.model_endpoint(session, setting, dig(pair[1], "options", "baseURL"))


def _on_hook(session: Session, pair: Any) -> Events:
    trigger, hooks = pair
    for group in hooks.values() if isinstance(hooks, dict) else [hooks]:  # `file_edited` has a list for each glob
        yield from (_settings.hook(session, trigger, hook) for hook in group)


def _approval(rule: Any) -> str:
    verdicts = _verdicts(rule)
    if set(verdicts) == {"allow"} and (rule == "allow" or dig(rule, "*") == "allow"):
        return "off"
    return "partial" if "allow" in verdicts else "on" if set(verdicts) <= {"ask", "deny"} else ""


def _verdicts(rule: Any) -> List[str]:
    return [word for inner in rule.values() for word in _verdicts(inner)] if isinstance(rule, dict) else [str(rule)]


def stores(name: str) -> List[Union[Store, Group]]:
    """`name` is what the program calls its folders and files."""
    configs = [f"{stem}.{ending}" for stem in (name, "opencode") for ending in ("json", "jsonc")]
    return [
        Store((f"{name}*.db", "opencode*.db"), _read_database),
        _STORAGE,
        Store(("prompt-history.jsonl", "prompt-stash.jsonl"), _read_history, rank=2, secondary=True),
        Store("log/*.log", _read_log, rank=2, secondary=True, fallback=True),
        Store((*configs, f".config/{name}/config.json"), _read_config),
        _settings.script_store(
            [f"*{name}*/{folder}/*.[jt]s" for folder in ("plugin", "plugins", "tool", "tools")], "plugin"
        ),
    ]
