"""CLAI, Pydantic AI's terminal agent, keeps its conversations in one database, with a time for each step. Its commands
are called from code, and get rows of their own. It has no approval step.

Snapshots keep what a rewind, compaction or crash left out of a conversation; those rows are marked `secondary`.
Deleting a session removes them too, but leaves each command's output in the project. History imported from another
agent is given as context, not as CLAI's own acts. When code fails, the calls that it had made may be known only by
tool and time: their rows have no target, and the code's row shows what they were.
"""

import itertools
import re
from typing import TYPE_CHECKING, Any, Dict, NamedTuple, Optional, Tuple

from . import _settings
from ._content import describe_bytes, dig, from_utf8, text_of
from ._contract import IGNORE, Event, Events, Parser, Row, Session, Source, Store, Tool
from ._history import typed_input, whole_inputs
from ._time import borrowed
from ._transcripts import check_version, peek_json

if TYPE_CHECKING:
    from ._sqlite import Database

Record = Dict[str, Any]

_OUTCOMES = {"success": "ok", "denied": "denied", "failed": "error", "retried": "error", "interrupted": ""}
_COMMAND_TOOLS = ("shell", "run_command", "start_command", "check_command")
_EXIT = re.compile(r'(?:"exit_code": (-?\d{1,10})\}|\[exit code: (-?\d{1,10})\])\s*\Z')
_OUTPUT_FILE = re.compile(r"[/\\]shell[/\\]([0-9a-f]{32})[/\\]output\.log")
_TYPED_COMMAND = re.compile(
    r"The user ran (?:a|an interactive) local shell command[^\n]{0,200}:\n\$ (.*?)\n"
    r"(?:Exit code (-?\d{1,10})|Interrupted|Shell error: [^\n]*)(?=\n\nstdout:\n|\Z)",
    re.DOTALL,
)
_STARTED_CALLS_HEADING = " nested tool calls started before execution stopped:\n"
_STARTED_CALL = re.compile(r"^- (\w+)\((.{0,2000}?)\) (returned .*|was denied .*|did not finish.*)$", re.MULTILINE)
_SUMMARY = "Summary of previous conversation:"
_EXTERNAL = "__harness_external_media__"
_SETUP_PARTS = ("instruction", "instruction-baseline", "instruction-delta", "instruction-digest")

_IMPORTED = ("claude", "codex")
_DERIVED_ID = re.compile(r"[0-9a-f]{8}-[0-9a-f]{4}-5")  # only an import has a version 5 UUID


# Pydantic AI's messages, as conversations, snapshots and subagent tasks all store them.


class _Chat(NamedTuple):
    session: Session
    database: Optional["Database"]  # for the step log, and for values too large to lie in a message
    is_subagent: bool = False
    imported_from: str = ""


class _Part(NamedTuple):
    chat: _Chat
    session: Session
    message: Record
    part: Record
    time: Any
    key: Any


def _on_message(chat: _Chat, message: Record) -> Events:
    session = chat.session
    session.model = message.get("model_name") or session.model
    if dig(message, "workspace_ref", "provider") == "local":
        session.project = message["workspace_ref"].get("id") or session.project
    return session.current_source.each(enumerate(message["parts"]), _on_part, chat, message, ref="parts")


def _on_part(chat: _Chat, message: Record, numbered: Tuple[int, Record]) -> Events:
    index, part = numbered
    part = _restored(chat, part)
    kind, time = part["part_kind"], part.get("timestamp") or message.get("timestamp")
    # Times are to the microsecond, and stay the same in snapshots and forks.
    key = time and (time, part.get("tool_call_id"), 0 if part.get("timestamp") else index)
    handler = _PARTS.get(kind) or chat.session.current_source.unknown(f"part:{kind}") or IGNORE
    if chat.imported_from and not message.get("run_id") and handler is not IGNORE:
        handler = _on_imported
    yield from handler(_Part(chat, chat.session, message, part, time, key))


def _restored(chat: _Chat, value: Any) -> Any:
    if isinstance(value, list):
        return [_restored(chat, item) for item in value]
    if not isinstance(value, dict):
        return value
    restored = {
        name: _restored(chat, item) for name, item in value.items() if not name.startswith("__harness_external")
    }
    if value.get(_EXTERNAL):
        address = text_of(value.get("__harness_external_uri__") or value.get("uri"))
        row = chat.database and chat.database.first("media", sha256=address.rpartition("/")[2])
        if not row or not isinstance(row["bytes"], bytes):
            restored["content"] = f"[stored apart as {address}, which is not in the evidence]"
        elif value.get("__harness_external_text__"):
            restored["content"] = from_utf8(row["bytes"])
        else:
            restored["content"] = describe_bytes(row["bytes"], text_of(value.get("media_type")))
    return restored


def _content_text(content: Any) -> str:
    if isinstance(content, list):
        return "\n".join(map(_content_text, content))
    is_wrapped = dig(content, "kind") in ("text-content", "binary") and "content" in content
    return text_of(content["content"] if is_wrapped else content)


def _on_imported(at: _Part) -> Events:
    """Another agent did this. It is here only as what the model was told."""
    text = _content_text(at.part.get("content") or at.part.get("args"))
    yield at.session.system(
        "context", text, at.time, key=at.key, name=f"{at.chat.imported_from} {at.part['part_kind']}"
    )


def _on_prompt(at: _Part) -> Events:
    session, content = at.session, at.part["content"]
    text, mark = _content_text(content), dig(content, 0, "metadata")
    typed = _TYPED_COMMAND.match(text)
    if text.startswith(_SUMMARY):
        yield session.system("compaction", text, at.time, key=at.key)
    elif at.part["part_kind"] != "user-prompt" or text_of(dig(mark, "origin") or mark).startswith(
        "pydantic-ai-harness"
    ):
        yield session.system("context", text, at.time, key=at.key)
    elif at.chat.is_subagent:
        yield session.system("context", text, at.time, key=at.key, actor="agent", twin=text)
    elif typed:
        command, exit_code = typed.groups()
        yield session.call(
            "shell",
            f"typed-{at.time}",
            {"command": command},
            borrowed(at.time),
            key=at.key,
            actor="person",
            twin=command,
        )
        output = text[typed.end(1) :].strip()
        yield session.result(session.last_call, output, at.time, key=at.key, actor="person", exit_code=exit_code)
    else:
        yield session.user(text, at.time, key=at.key)


def _on_speech(at: _Part) -> Events:
    say = at.session.thinking if at.part["part_kind"] == "thinking" else at.session.assistant
    yield say(_content_text(at.part["content"]), at.time, key=at.key)


def _on_compaction(at: _Part) -> Events:
    yield at.session.system(
        "compaction", at.part.get("content") or "The provider compacted the history", at.time, key=at.key
    )


def _on_call(at: _Part) -> Events:
    yield at.session.call(at.part["tool_name"], at.part["tool_call_id"], at.part.get("args"), at.time, key=at.key)


def _on_return(at: _Part) -> Events:
    """What code called is recorded with the code's result."""
    calls = dig(at.part, "metadata", "tool_calls") or {}
    for call_id, call in calls.items():
        returned = dig(at.part, "metadata", "tool_returns", call_id)
        time = _logged_call(at, call_id).get("started_at") or borrowed(dig(returned, "timestamp") or at.time)
        key = at.key and (at.key, call_id)
        yield at.session.call(call["tool_name"], call_id, call.get("args"), time, key=key)
        if returned:
            yield _result(at.session, call_id, returned, returned.get("timestamp") or at.time, key)
    if not calls and at.part.get("tool_name") == "run_code" and at.part.get("outcome") != "success":
        yield from _calls_before_failure(at)
    yield _result(at.session, at.part["tool_call_id"], at.part, at.time, at.key)


def _logged_call(at: _Part, call_id: str) -> Record:
    """What the step log has on a call: its tool and times, but not its arguments."""
    database, run_id = at.chat.database, at.message.get("run_id")
    return (database and run_id and database.first("tool_effects", run_id=run_id, tool_call_id=call_id)) or {}


def _calls_before_failure(at: _Part) -> Events:
    """Code that failed loses the record of its calls. The step log has them, and some errors list them, cut short."""
    _, has_list, rest = _content_text(at.part["content"]).rpartition(_STARTED_CALLS_HEADING)
    listed = _STARTED_CALL.findall(rest if has_list else "")
    for index in itertools.count():
        call_id, key = f"{at.part['tool_call_id']}__{index + 1}", at.key and (at.key, index)
        logged = _logged_call(at, call_id)
        time = logged.get("started_at") or borrowed(at.time)
        if index < len(listed):
            name, shown, ending = listed[index]
            outcome = "denied" if ending.startswith("was") else ""
            yield at.session.call(name, call_id, _literal(shown), time, key=key)
            yield at.session.result(call_id, ending, borrowed(at.time), key=key, outcome=outcome)
        elif logged:
            yield at.session.call(logged["tool_name"], call_id, None, time, key=key)
        else:
            return


def _literal(shown: str) -> Any:
    import ast

    try:
        value = ast.literal_eval(shown) if shown.count("{") + shown.count("[") + shown.count("(") < 50 else None
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return shown
    return value if isinstance(value, dict) else shown


def _result(session: Session, call_id: str, part: Record, time: Any, key: Any) -> Event:
    text, name = _content_text(part["content"]), part.get("tool_name")
    outcome = "error" if part.get("part_kind") == "retry-prompt" else _OUTCOMES.get(part.get("outcome") or "", "")
    exit_code = twin = None
    if name in _COMMAND_TOOLS and outcome == "ok":  # the tool succeeds whether or not the command does
        ending, logged = _EXIT.search(text[-100:]), _OUTPUT_FILE.findall(text[-10_000:])
        outcome, exit_code, twin = "", ending and (ending.group(1) or ending.group(2)), logged[-1] if logged else None
    # Compaction blanks old results in the conversation. With the length in the key, a snapshot's whole one is kept too.
    key = key and (key, len(text))
    return session.result(call_id, text, time, key=key, twin=twin, name=name, outcome=outcome, exit_code=exit_code)


def _on_retry(at: _Part) -> Events:
    return _on_return(at) if at.part.get("tool_name") else _on_prompt(at)


_PARTS: Dict[str, Any] = {
    **dict.fromkeys((*_SETUP_PARTS, "tool-availability-delta", "model-settings-delta"), IGNORE),
    **dict.fromkeys(("user-prompt", "system-prompt"), _on_prompt),
    **dict.fromkeys(("text", "thinking", "file"), _on_speech),
    **dict.fromkeys(("tool-call", "builtin-tool-call"), _on_call),
    **dict.fromkeys(("tool-return", "builtin-tool-return"), _on_return),
    **dict.fromkeys(("retry-prompt", "retry-feedback"), _on_retry),
    "compaction": _on_compaction,
}


# The database, and the files of subagent tasks.


def read_database(source: Source) -> Events:
    """An MCP tool is named `server_tool`, so it can be told only while the server is still configured."""
    servers = dig(peek_json(source.near("mcp.json")), "servers")
    prefixes = sorted((f"{name}_" for name in servers), key=len, reverse=True) if isinstance(servers, dict) else []
    for event in _read_tables(source):
        if event and event.turn_type == "tool_use" and event.action == "other":
            prefix = next(filter(event.tool_name.startswith, prefixes), "")
            if prefix:
                event.action, event.target = "mcp", f"{prefix[:-1]}/{event.tool_name[len(prefix) :]}"
        yield event


def _read_tables(source: Source) -> Events:
    chats: Dict[Any, _Chat] = {}
    yield from source.each(source.database().rows("conversations"), _on_conversation, source, chats)
    yield from source.each(source.database().rows("snapshot_messages"), _on_snapshot, source, chats, {})


def _on_conversation(source: Source, chats: Dict[Any, _Chat], row: Row) -> Events:
    about = _metadata_of(source, row["metadata"])
    session = Session(source, row["id"], project=about.get("workspace"), title=about.get("title"))
    session.branch, session.time = dig(about, "checkout", "branch"), row.get("updated_at")
    check_version(source, about.get("schema_version"), 1)
    origin = dig(about, "tags", 0)
    is_import = origin in _IMPORTED and _DERIVED_ID.match(row["id"])
    chat = chats[row["id"]] = _Chat(session, source.database(), imported_from=origin if is_import else "")
    yield from source.each(source.loads(row["messages"]), _on_message, chat, ref="messages")


def _metadata_of(source: Source, value: Any) -> Dict[str, Any]:
    """Damaged metadata must not cost the messages."""
    try:
        return dict(source.loads(value))
    except (ValueError, TypeError):
        source.damaged("the metadata is not a JSON object")
        return {}


def _on_snapshot(source: Source, chats: Dict[Any, _Chat], copies: Dict[Any, _Chat], row: Row) -> Events:
    """In a one-shot run, a subagent's messages are kept nowhere else."""
    message, database = source.loads(row["message"]), source.database()
    run = _run_named(source, message.get("run_id"))
    session_id = run.get("conversation_id") or message.get("conversation_id") or _owner_of(source, row)
    is_subagent = bool(run.get("parent_run_id"))
    if (session_id, is_subagent) not in copies:
        parent = _run_named(source, run.get("parent_run_id")).get("conversation_id")
        session = Session(source, session_id, parent=parent if parent != session_id else "")
        session.secondary, session.rank = True, 1
        known = chats.get(session_id) or chats.get(parent)
        if known:
            session.project, session.branch = known.session.project, known.session.branch
        copies[session_id, is_subagent] = _Chat(session, database, is_subagent, known.imported_from if known else "")
    return _on_message(copies[session_id, is_subagent], message)


def _run_named(source: Source, run_id: Any) -> Dict[str, Any]:
    return (run_id and source.database().first("runs", run_id=run_id)) or {}


def _owner_of(source: Source, message: Row) -> Optional[str]:
    database = source.database()
    link = database.first("snapshot_message_refs", sha256=message["sha256"])
    snapshot = link and database.first("snapshots", seq=link["snapshot_seq"])
    return text_of(snapshot["conversation_id"]) if snapshot else None


def read_task(source: Source) -> Events:
    task = source.json()
    session = Session(
        source, task["id"], parent=task.get("parent_id") or task.get("conversation_id"), title=task.get("agent_name")
    )
    session.project = next(filter(None, (dig(message, "workspace_ref", "id") for message in task["messages"])), "")
    if not task["messages"]:
        yield session.system("context", task["prompt"], task.get("started_at"), actor="agent")
    origin = "imported" if _DERIVED_ID.match(text_of(task.get("conversation_id"))) else ""
    yield from source.each(task["messages"], _on_message, _Chat(session, None, True, origin), ref="messages")


# Typed input, saved output and settings.


def read_inputs(source: Source) -> Events:
    session = Session(source)

    def on_entry(entry: Any) -> Events:
        source.line = entry.line
        yield typed_input(session, entry.text, entry.time, "shell")

    return source.each(whole_inputs(source), on_entry)


def read_output(source: Source) -> Events:
    """The output of a command, which is not named here. A conversation's result names this folder."""
    folder, exit_code = source.parts[-2], source.lookup("status.json").get("exit_code")
    yield Session(source).result(folder, source.text(), twin=folder, name="shell", exit_code=exit_code)


def read_servers(source: Source) -> Events:
    settings = source.config("json")
    name = "servers" if "servers" in settings else "mcpServers"
    return _settings.mcp_servers(Session(source), settings.get(name), name)


def read_plugins(source: Source) -> Events:
    session = Session(source)

    def on_plugin(row: Row) -> Events:
        plugin = _settings.scrub(source.loads(row["declaration"]))
        if plugin.get("enabled") is not False:
            yield session.system("hook", plugin, name="plugin", target=plugin.get("factory") or row["id"])

    return source.each(source.database().rows("plugins"), on_plugin)


PARSER = Parser(
    agent="pydantic-clai",
    validated="capture",
    checked_version="0.62.0",
    stores=[
        Store("sessions.db", read_database),
        Store("sessions.db.tasks/*.json", read_task),
        Store("pydantic-clai2/input-history", read_inputs, rank=2, secondary=True),
        Store(".pydantic-ai-harness/shell/*/output.log", read_output, rank=2, secondary=True),
        Store(("pydantic-clai2/mcp.json", ".clai/mcp_servers.json"), read_servers),
        Store("pydantic-clai2/config.db", read_plugins),
        _settings.script_store("pydantic-clai2/plugins/*.py", "plugin"),
    ],
    tools={
        **dict.fromkeys(("shell", "run_command", "start_command"), Tool("shell", "command")),
        **dict.fromkeys(("run_code", "code_execution"), Tool("code", "code")),
        **dict.fromkeys(("read_file", "file_info"), Tool("read", "path")),
        **dict.fromkeys(("write_file", "edit_file", "create_directory"), Tool("write", "path")),
        **dict.fromkeys(("grep", "search_files", "find_files"), Tool("search", "pattern")),
        **dict.fromkeys(("list_files", "list_directory"), Tool("search", ("glob", "path"))),
        "web_fetch": Tool("web", "url"),
        **dict.fromkeys(("web_search", "duckduckgo_search"), Tool("web", "query")),
        "delegate_task": Tool("subagent", "task"),
        "message_task": Tool("subagent", "message"),
    },
)
