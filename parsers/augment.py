"""Auggie, Augment's CLI, keeps one JSON file per session, with its subagents, and an undated prompt history. The
editor extension's own store is collected but not read.

A prompt has no time, and borrows its response's. Refusals are recorded, but approvals and headless runs are not. A
command typed with `!` is only in the prompt history, without its output. A session downloaded from Augment's service
has text alone, and may have taken place on another machine. A fork does not name its parent.
"""

from typing import Any

from . import _settings
from ._augment_session import read_session
from ._content import dig, required_text
from ._contract import Events, Parser, Session, Source, Store, Tool
from ._history import typed_input
from ._tools import patch_paths

_APPROVALS = {"allow": "partial", "ask-user": "on"}


def read_history(source: Source) -> Events:
    session = Session(source)
    return source.each(
        source.jsonl(), lambda line: [typed_input(session, required_text(line["message"]), None, "bash")]
    )


def note_extension_store(source: Source) -> Events:
    source.note("this LevelDB store of the editor extension may hold chats, and is not read")
    yield from ()


def tool_permissions(session: Session, name: str, value: Any) -> Events:
    def on_rule(rule: Any) -> Events:
        kind = dig(rule, "permission", "type")
        event = _settings.standing_permission(session, name, rule, _APPROVALS.get(kind, ""))
        if event:
            event.target = f"{kind} {rule['toolName']} {rule.get('shellInputRegex') or ''}".rstrip()
        yield event

    return session.source.each(value, on_rule)


def startup_script(session: Session, name: str, value: Any) -> Events:
    """It runs before every command."""
    yield _settings.hook(session, name, value)


SETTINGS = {
    "mcpServers": _settings.servers_setting,
    "hooks": _settings.hooks_setting,
    "toolPermissions": tool_permissions,
    "startupScript": startup_script,
}

PARSER = Parser(
    agent="augment",
    validated="source",
    stores=[
        Store(".augment/sessions/*.json", read_session),
        Store(".augment/**prompt-history.jsonl", read_history, rank=2, secondary=True),
        _settings.settings_store(
            ("augment/settings.json", ".augment/settings.json", ".augment/settings.local.json"), SETTINGS
        ),
        Store("augment.vscode-augment/**CURRENT", note_extension_store),
    ],
    tools={
        **dict.fromkeys(("launch-process", "bash", "shell"), Tool("shell", "command")),
        "write-process": Tool("shell", "input_text"),
        **dict.fromkeys(("view", "read"), Tool("read", "path")),
        **dict.fromkeys(("save-file", "str-replace-editor", "write", "edit"), Tool("write", "path")),
        "apply_patch": Tool("write", lambda given: patch_paths(given["input"])),
        "remove-files": Tool("delete", "file_paths"),
        **dict.fromkeys(("grep-search", "grep", "find", "ls"), Tool("search", ("query", "pattern", "path"))),
        **dict.fromkeys(
            ("codebase-retrieval", "codebase-retrieval-raw", "conversation-retrieval", "git-commit-retrieval"),
            Tool("search", ("information_request", "query")),
        ),
        "web-fetch": Tool("web", "url"),
        "web-search": Tool("web", "query"),
    },
)
