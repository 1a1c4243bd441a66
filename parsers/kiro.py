"""Kiro's IDE and CLI, and Amazon Q before them, have used five stores, and all are read. The CLI's log dates only
prompts and records no approvals; the current IDE records approvals, and dates a call when it finished.

Amazon Q keeps one conversation per directory and overwrites it. The oldest IDE chats hold tool output without the
calls. The CLI words a refusal and an interruption alike, so a call that it marks as cancelled is an `error`.
"""

from typing import Any, Dict

from . import _kiro_cli, _kiro_executions, _kiro_messages, _settings
from ._content import dig, text_of, to_json
from ._contract import Events, Group, Parser, Session, Source, Store, Tool
from ._history import read_line_history
from ._kiro_database import read_database
from ._kiro_results import SHELLS


def read_history(source: Source) -> Events:
    return read_line_history(source, Session(source), "execute_bash")


def read_agent(source: Source) -> Events:
    """An agent's definition, or a file of MCP servers alone."""
    config, session = source.config(), Session(source)
    yield from _settings.mcp_servers(session, config.get("mcpServers"))
    yield from _settings.mcp_servers(session, dig(config, "powers", "mcpServers"), "powers.mcpServers")
    yield from _settings.hooks(session, config.get("hooks"))
    for setting in ("allowedTools", "toolsSettings"):
        source.ref = setting
        yield _settings.standing_permission(session, setting, config.get(setting), "partial")


def read_hook(source: Source) -> Events:
    config = source.config("json")
    return source.each(config.get("hooks") or [config], on_hook, Session(source), ref="hooks")


def on_hook(session: Session, hook: Dict[str, Any]) -> Events:
    action = hook.get("then") or hook.get("action") or {}
    yield _settings.hook(session, dig(hook, "when", "type") or hook.get("trigger"), {**hook, **action})


def read_permissions(source: Source) -> Events:
    config, session = source.config(), Session(source, project=source.lookup(".trust-migration.json").get("root"))
    return source.each(config.get("rules") or [config], on_rule, session, ref="rules")


def on_rule(session: Session, rule: Dict[str, Any]) -> Events:
    approval = {"allow": "partial", "ask": "on", "deny": "on"}.get(text_of(rule.get("effect")), "")
    yield _settings.standing_permission(session, "rules", to_json(rule) if rule else None, approval)


def read_editor_settings(source: Source) -> Events:
    config, session = source.config(), Session(source)
    for setting in ("kiroAgent.trustedCommands", "kiroAgent.trustedTools", "kiroAgent.agentAutonomy"):
        source.ref, value = setting, config.get(setting)
        yield _settings.standing_permission(session, setting, value, "on" if value == "Supervised" else "partial")


def paths_in(arguments: Dict[str, Any]) -> Any:
    """A read names one path, a list of them, or a list of operations."""
    items = arguments.get("operations") or arguments.get("files") or arguments.get("ops") or [arguments]
    keys = ("path", "paths", "image_paths", "file_path")
    return [item if isinstance(item, str) else [item.get(key) for key in keys] for item in items]


def aws_command(arguments: Dict[str, Any]) -> Any:
    options = [[f"--{name.lstrip('-')}", value] for name, value in (arguments.get("parameters") or {}).items()]
    words = [word for option in options for word in option if word not in ("", None)]
    return ["aws", arguments["service_name"], arguments["operation_name"], *words]


_READS = ("read", "fs_read", "fsRead", "imageRead", "read_file", "read_files", "readFile", "readFiles", "read_code")
_WRITES = ("write", "fs_write", "fsWrite", "fs_append", "str_replace", "create", "replace", "append", "edit_code")
_SEARCHES = ("grep", "glob", "ls", "code", "search", "grep_search", "file_search", "list_directory", "knowledge")
_SUBAGENTS = ("subagent", "use_subagent", "agent_crew", "delegate", "invoke_sub_agent", "invokeSubAgent")

PARSER = Parser(
    agent="kiro",
    validated="sample",
    stores=[
        Store("sessions/cli/*.jsonl", _kiro_cli.read_log),
        Store("sessions/cli/*.json", _kiro_cli.read_header, secondary=True),
        Store("sessions/cli/*.history", _kiro_cli.read_typed, secondary=True),
        Store("data.sqlite3", read_database),
        Store(("sessions/**/*/messages.jsonl", "sessions/*/*/sub-executions/*.jsonl"), _kiro_messages.read_messages),
        Store("sessions/**/*/session.json", _kiro_messages.read_header),
        Group(
            (_kiro_executions.SESSIONS, _kiro_executions.EXECUTIONS, _kiro_executions.CHATS),
            _kiro_executions.read_executions,
            lambda path: path.lower().split("kiro.kiroagent")[0],
        ),
        Store(".cli_bash_history", read_history, rank=2, secondary=True),
        Store(("mcp.json", ".kiro/agents/*.json", "cli-agents/*.json", "*amazonq/agents/*.json"), read_agent),
        Store(("hooks/*.kiro.hook", ".kiro/hooks/*.json"), read_hook),
        Store(("settings/permissions.yaml", "workspace-roots/*/permissions.yaml"), read_permissions),
        Store(("User/settings.json", "Machine/settings.json"), read_editor_settings),
    ],
    tools={
        **dict.fromkeys((*SHELLS, "runCommand", "run_command"), Tool("shell", "command")),
        **dict.fromkeys(("control_bash_process", "control_pwsh_process", "controlProcess"), Tool("shell", "command")),
        **dict.fromkeys(("use_aws", "aws"), Tool("shell", aws_command)),
        **dict.fromkeys(_READS, Tool("read", paths_in)),
        **dict.fromkeys(_WRITES, Tool("write", ("path", "file", "file_path"))),
        **dict.fromkeys(("delete", "delete_file", "deleteFile"), Tool("delete", ("targetFile", "path", "file"))),
        **dict.fromkeys(_SEARCHES, Tool("search", ("pattern", "query", "symbol_name", "path"))),
        **dict.fromkeys(("web_fetch", "webFetch", "web_search", "remote_web_search"), Tool("web", ("url", "query"))),
        **dict.fromkeys(_SUBAGENTS, Tool("subagent", ("task", "prompt", "content"))),
        "mcp": Tool("mcp", lambda call: f"{call['serverName']}/{call['toolName']}"),
    },
    mcp_names=r"(.+?)___(.+)|@(.+?)/(.+)|mcp_([^_]+)_(.+)",
    skips=("*.vscdb", "kiro.kiroagent/index/**", "kiro.kiroagent/dev_data/**", "sessions/**/snapshots/**"),
)
