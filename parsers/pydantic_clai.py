"""CLAI, Pydantic AI's terminal agent, keeps its conversations in one database, with a time for each step. Its commands
are called from code, and get rows of their own. It has no approval step.

Snapshots keep what a rewind, compaction or crash left out of a conversation; those rows are marked `secondary`.
Deleting a session removes them too, but leaves each command's output in the project. History imported from another
agent is given as context, not as CLAI's own acts. When code fails, the calls that it had made may be known only by
tool and time: their rows have no target, and the code's row shows what they were.
"""

import re
from typing import Any, Dict, Optional

from . import _settings
from ._aider_inputs import entries
from ._clai_messages import Chat, on_message
from ._content import dig, text_of
from ._contract import Events, Parser, Row, Session, Source, Store, Tool
from ._history import typed_input
from ._settings import script_store
from ._transcripts import check_version, peek_json

_IMPORTED = ("claude", "codex")
_DERIVED_ID = re.compile(r"[0-9a-f]{8}-[0-9a-f]{4}-5")  # only an import has a version 5 UUID


def read_database(source: Source) -> Events:
    """An MCP tool is named `server_tool`, so it can be told only while the server is still configured."""
    servers = dig(peek_json(source.near("mcp.json")), "servers")
    prefixes = sorted((f"{name}_" for name in servers), key=len, reverse=True) if isinstance(servers, dict) else []
    for event in read_tables(source):
        if event and event.turn_type == "tool_use" and event.action == "other":
            prefix = next(filter(event.tool_name.startswith, prefixes), "")
            if prefix:
                event.action, event.target = "mcp", f"{prefix[:-1]}/{event.tool_name[len(prefix) :]}"
        yield event


def read_tables(source: Source) -> Events:
    chats: Dict[Any, Chat] = {}
    yield from source.each(source.database().rows("conversations"), on_conversation, source, chats)
    yield from source.each(source.database().rows("snapshot_messages"), on_snapshot, source, chats, {})


def on_conversation(source: Source, chats: Dict[Any, Chat], row: Row) -> Events:
    about = details(source, row["metadata"])
    session = Session(source, row["id"], project=about.get("workspace"), title=about.get("title"))
    session.branch, session.time = dig(about, "checkout", "branch"), row.get("updated_at")
    check_version(source, about.get("schema_version"), 1)
    origin = dig(about, "tags", 0)
    is_import = origin in _IMPORTED and _DERIVED_ID.match(row["id"])
    chat = chats[row["id"]] = Chat(session, source.database(), imported_from=origin if is_import else "")
    yield from source.each(source.loads(row["messages"]), on_message, chat, ref="messages")


def details(source: Source, value: Any) -> Dict[str, Any]:
    """Damaged metadata must not cost the messages."""
    try:
        return dict(source.loads(value))
    except (ValueError, TypeError):
        source.damaged("the metadata is not a JSON object")
        return {}


def on_snapshot(source: Source, chats: Dict[Any, Chat], copies: Dict[Any, Chat], row: Row) -> Events:
    """In a one-shot run, a subagent's messages are kept nowhere else."""
    message, database = source.loads(row["message"]), source.database()
    run = run_named(source, message.get("run_id"))
    session_id = run.get("conversation_id") or message.get("conversation_id") or owner_of(source, row)
    is_subagent = bool(run.get("parent_run_id"))
    if (session_id, is_subagent) not in copies:
        parent = run_named(source, run.get("parent_run_id")).get("conversation_id")
        session = Session(source, session_id, parent=parent if parent != session_id else "")
        session.secondary, session.rank = True, 1
        known = chats.get(session_id) or chats.get(parent)
        if known:
            session.project, session.branch = known.session.project, known.session.branch
        copies[session_id, is_subagent] = Chat(session, database, is_subagent, known.imported_from if known else "")
    return on_message(copies[session_id, is_subagent], message)


def run_named(source: Source, run_id: Any) -> Dict[str, Any]:
    return (run_id and source.database().first("runs", run_id=run_id)) or {}


def owner_of(source: Source, message: Row) -> Optional[str]:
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
    yield from source.each(task["messages"], on_message, Chat(session, None, True, origin), ref="messages")


def read_inputs(source: Source) -> Events:
    session = Session(source)

    def on_entry(entry: Any) -> Events:
        source.line = entry[2]
        yield typed_input(session, entry.text, entry.time, "shell")

    return source.each(entries(source), on_entry)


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
    stores=[
        Store("sessions.db", read_database),
        Store("sessions.db.tasks/*.json", read_task),
        Store("pydantic-clai2/input-history", read_inputs, rank=2, secondary=True),
        Store(".pydantic-ai-harness/shell/*/output.log", read_output, rank=2, secondary=True),
        Store(("pydantic-clai2/mcp.json", ".clai/mcp_servers.json"), read_servers),
        Store("pydantic-clai2/config.db", read_plugins),
        script_store("pydantic-clai2/plugins/*.py", "plugin"),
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
