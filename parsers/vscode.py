"""Copilot Chat in VS Code and its builds: each chat as one JSON file or, from 1.109, as a log of changes that also
keeps undone turns and unsent drafts. Whole arguments and results are stored only once a request has ended.

The editor rewrites a long log as one line, which loses the undone turns. Releases before 1.104 do not say who
approved a call, and those with no time on a round leave only that of the prompt. The extension's transcripts, debug
logs and search index fill in what a chat's own file lacks, or a chat that is gone. Failing those, each
workspace keeps its last 40 inputs, undated.
"""

from typing import Any

from . import _settings
from . import _vscode_chat as chat
from . import _vscode_copies as copies
from . import _vscode_inputs as inputs
from ._content import dig
from ._contract import Events, Parser, Session, Source, Store
from ._settings import endpoint_setting, grants, mode, servers_setting, settings_store
from ._vscdb import is_current, read_items
from ._vscode_tools import MCP_NAMES, TOOLS


def _tasks(session: Session, _name: str, tasks: Any) -> Events:
    """A task that runs when the folder is opened is a way for an agent to persist."""
    return (
        _settings.hook(session, "folderOpen", task)
        for task in tasks
        if dig(task, "runOptions", "runOn") == "folderOpen"
    )


def _standing_grant(source: Source, key: str, value: Any) -> Events:
    return grants("partial")(Session(source), key, value if is_current(source) else None)


_SETTINGS = {
    **dict.fromkeys(("servers", "mcpServers", "mcp.servers"), servers_setting),
    **dict.fromkeys(("chat.tools.global.autoApprove", "chat.tools.autoApprove"), grants("off")),
    **{f"chat.tools.{kind}.autoApprove": grants("partial") for kind in ("terminal", "edits", "urls")},
    "github.copilot.chat.agent.terminal.allowList": grants("partial"),
    "chat.permissions.default": mode(chat.PERMISSION_LEVELS),
    "github.copilot.chat.byok.ollamaEndpoint": endpoint_setting,
    "github.copilot.advanced.debug.overrideCapiUrl": endpoint_setting,
    "tasks": _tasks,
}
_ITEMS = {
    r"interactive\.sessions": copies.old_chats,
    inputs.KEY: inputs.read,
    r"chat\.ChatSessionStore\.index": copies.index,
    r"chat/(?:servers/)?autoconfirm.*": _standing_grant,
}
_SETTINGS_FOLDERS = ("User", "Machine", "User/profiles/*", ".vscode")
_DEBUG_LOGS = ("debug-logs/*/main.jsonl", "debug-logs/*/*Subagent*.jsonl")

PARSER = Parser(
    agent="vscode",
    validated="sample",
    stores=[
        Store([f"{folder}/*.jsonl" for folder in copies.CHAT_FOLDERS], chat.read_log),
        Store([f"{folder}/*.json" for folder in copies.CHAT_FOLDERS], chat.read_json, rank=1),
        Store(("state.vscdb", "state.vscdb.backup"), lambda source: read_items(source, _ITEMS), rank=2),
        Store("github.copilot-chat/transcripts/*.jsonl", copies.read_transcript, rank=4, secondary=True),
        Store(_DEBUG_LOGS, copies.read_debug_log, rank=5, secondary=True, fallback=True),
        Store("github.copilot-chat/session-store.db", copies.read_search_index, rank=6, secondary=True, fallback=True),
        Store("chatEditingSessions/*/state.json", copies.read_edits, secondary=True),
        settings_store(
            [f"{folder}/{name}.json" for folder in _SETTINGS_FOLDERS for name in ("settings", "mcp", "tasks")],
            _SETTINGS,
        ),
    ],
    tools=TOOLS,
    mcp_names=MCP_NAMES,
    skips=(
        "User/History/**",
        "debug-logs/*/title-*.jsonl",
        "debug-logs/*/categorization-*.jsonl",
        "local-index*.db",
        "workspace-chunks.db",
        "codebase-external.sqlite",
    ),
)
