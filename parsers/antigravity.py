"""Antigravity keeps a database of protobuf steps for each conversation, and a transcript that repeats them. Older
conversations are encrypted, and are only reported with their id and the time of their file.

The format is not published. A reply and its calls carry the time at which the model was asked. A rewind deletes steps
from the database; the transcript and the CLI's input history may keep them. A transcript's long values may be cut
short. It marks a subagent's brief as the person's, so if the subagent's database, the list of conversations and the
parent's transcript are all gone, the brief is a `user` row with no actor.
"""

from typing import Any, Dict

from . import _settings
from ._antigravity_family import briefs
from ._antigravity_stores import FILES, place_of, read_conversations, workspace_in
from ._content import dig, text_of
from ._contract import Events, Group, Parser, Row, Session, Source, Store, Tool
from ._history import typed_input
from ._time import borrowed
from ._tools import path_of

_GRANTS = (
    ("permissions",),
    ("userSettings", "globalPermissionGrants"),
    ("permissionGrants", "permissionGrants"),
)
_LOGS = ("transcript.jsonl", "transcript_full.jsonl")
_MODES = {"always-proceed": "off", "request-review": "on", "strict": "on", "proceed-in-sandbox": "partial"}


def read_encrypted(source: Source) -> Events:
    source.note("encrypted, so its content is not read")
    if source.parts[-2].lower() == "conversations":
        text = f"An encrypted conversation of {source.size} bytes was last written."
        yield Session(source, source.stem).system("session", text, target="encrypted")


def read_history(source: Source) -> Events:
    return source.each(source.jsonl(), on_input, source)


def on_input(source: Source, record: Dict[str, Any]) -> Events:
    session = Session(source, record.get("conversationId"), project=record.get("workspace"), started="interactive")
    text, time = record["display"], record.get("timestamp")
    is_shell = record.get("type") == "shell" and not text.startswith("!")
    event = typed_input(session, "!" + text if is_shell else text, time, "run_command")
    yield event
    yield session.trace("the input history", time, certain=bool(event and event.turn_type == "user"))


def read_summaries(source: Source) -> Events:
    yield from source.each(source.database().rows("conversation_summaries"), on_summary, source)
    yield from source.each(source.database().rows("conversations_fts_content"), on_indexed, source)


def on_indexed(source: Source, row: Row) -> Events:
    """The app's search index runs a conversation's messages together, in columns that are only numbered here."""
    database, texts = source.database(), [text_of(value) for name, value in row.items() if name != "id" and value]
    listed = (database.first("conversation_summaries", conversation_id=text) for text in texts if len(text) < 100)
    summary = next(filter(None, listed), None) or Row(conversation_id=row["c0"])
    name = text_of(summary["conversation_id"])
    stores = (f"conversations/{name}.db", *(f"brain/{name}/.system_generated/logs/{log}" for log in _LOGS))
    if not any(map(source.near, stores)):
        session, time = Session(source, name, project=workspace_in(summary)), borrowed(summary["last_modified_time"])
        yield session.system("other", [text for text in texts if text != name], time, name="search_index")


def on_summary(source: Source, row: Row) -> Events:
    name, title = row["conversation_id"], row["title"] or row["preview"]
    session = Session(source, name, project=workspace_in(row), parent=row["parent_conversation_id"], title=title)
    if row["step_count"]:
        yield session.trace("the list of conversations", row["last_modified_time"], certain=False)


def read_servers(source: Source) -> Events:
    return _settings.mcp_servers(Session(source), source.config().get("mcpServers"))


def read_hooks(source: Source) -> Events:
    session = Session(source)
    for name, table in source.config().items():
        if isinstance(table, dict):
            yield from _settings.hooks(session, table, name)


def read_grants(source: Source) -> Events:
    config = source.config()
    session = Session(source, project=path_of(dig(config, "projectResources", "resources", 0, "folderUri")))
    lists = [((*path, "allow"), "partial") for path in _GRANTS] + [((*path, "deny"), "on") for path in _GRANTS]
    lists.append((("agent_permissions", "access_grants"), "partial"))
    lists.append((("toolPermission",), _MODES.get(text_of(config.get("toolPermission")), "")))
    for path, approval in lists:
        source.ref = ".".join(path)
        yield _settings.standing_permission(session, source.ref, dig(config, *path), approval)


_PATHS = ("AbsolutePath", "TargetFile", "File", "file_path", "path")
_EDITS = ("write_to_file", "replace_file_content", "multi_replace_file_content", "create_file", "edit_file")
_SEARCHES = ("grep_search", "find_by_name", "list_dir", "codebase_search", "search_in_file")

PARSER = Parser(
    agent="antigravity",
    validated="sample",
    stores=[
        Group(FILES, read_conversations, lambda path: place_of(path)[0]),
        Store(("conversations/*.pb", "implicit/*.pb"), read_encrypted),
        Store("antigravity*/history.jsonl", read_history, rank=2, secondary=True),
        Store("conversation_summaries.db", read_summaries, secondary=True),
        Store((".gemini/*/mcp_config.json", "/.agents/mcp_config.json", "/.agent/mcp_config.json"), read_servers),
        Store((".gemini/*/hooks.json", "/.agents/hooks.json", "/.agent/hooks.json"), read_hooks),
        Store(
            (".gemini/*/settings.json", ".gemini/config/config.json", "config/projects/*.json", "sidecar.json"),
            read_grants,
        ),
    ],
    tools={
        "run_command": Tool("shell", ("CommandLine", "command_line", "command")),
        **dict.fromkeys(("view_file", "view_file_outline", "view_code_item", "client_view_file"), Tool("read", _PATHS)),
        **dict.fromkeys((*_EDITS, "client_create_file", "client_edit_file"), Tool("write", (*_PATHS, "target_file"))),
        **dict.fromkeys(_SEARCHES, Tool("search", ("Query", "Pattern", "DirectoryPath", "SearchDirectory"))),
        **dict.fromkeys(("search_web", "read_url_content", "open_browser_url"), Tool("web", ("Url", "query", "Query"))),
        "invoke_subagent": Tool("subagent", briefs),
        "browser_subagent": Tool("subagent", "Task"),
        "execute_browser_javascript": Tool("code", "JavaScriptSource"),
        "call_mcp_tool": Tool("mcp", lambda call: f"{call['ServerName']}/{call['ToolName']}"),
        "read_resource": Tool("mcp", lambda call: f"{call['ServerName']}/{call['Uri']}"),
        "send_command_input": Tool("other", "Input"),
        "send_message": Tool("other", "Recipient"),
    },
    mcp_names=r"mcp_([^_]+)_(.+)",
    skips=("*.vscdb", "antigravity-browser-profile/**", "Antigravity/databases/*"),
)
