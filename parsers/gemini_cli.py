"""Gemini CLI keeps one transcript per session and subagent, and per project a log of prompts, a shell history and
saved chats that outlive them.

A transcript shows prompts, replies, thoughts and finished calls; a call that never finished is not written. It holds no
branch or approval mode, and does not say whether a person or a script gave a prompt. Older releases name a project
only by a hash: it is given here when a path elsewhere in the evidence has that hash, and is otherwise empty.
"""

from . import _gemini
from ._contract import Parser, Store, Tool

_AGENTS = ("invoke_agent", "delegate_to_agent", "codebase_investigator", "generalist", "cli_help", "browser_agent")
_HARMLESS = "complete_task enter_plan_mode list_background_processes read_background_output update_topic write_todos"

PARSER = Parser(
    agent="gemini-cli",
    validated="capture",
    checked_version="0.72.0",
    stores=[
        Store(
            "chats/**/*.jsonl",
            _gemini.read_chat_log,
            signature=_gemini.SIGNATURE,
            confirms=_gemini.is_chat_line,
        ),
        Store("chats/**/*.json", _gemini.read_chat_document),
        *_gemini.HISTORY_STORES,
        *_gemini.settings_stores(".gemini", "gemini-cli", "GeminiCli"),
    ],
    tools={
        **_gemini.TOOLS,
        **dict.fromkeys(_AGENTS, Tool("subagent", "agent_name")),
        **dict.fromkeys(_HARMLESS.split(), Tool("other")),
        "activate_skill": Tool("other", "name"),
        "get_internal_docs": Tool("read", "path"),
    },
    mcp_names=r"mcp_([^_]+)_(.+)|(.+?)__(.+)",
    skips=("tmp/*/logs/*", "tmp/*/*/tasks/*", "tmp/*/memory/**", "extensions/**", "skills/**", "history/**"),
    retention_days=30,
)
