"""Crush keeps its sessions in a database inside each project, with times to the second. It records a refusal, but no
approval, and a failed command only as a line in its output.

A call carries the time of the model request that made it. Deleting a session overwrites its rows, so only the
write-ahead log can bring them back. The log names the sessions of `crush run`, which approves every call.
"""

from typing import Any, Dict

from . import _settings
from ._content import dig
from ._contract import Events, Parser, Session, Source, Store, Tool
from ._crush import read_database
from ._edits import numbered_read

_CODE_LOOKUPS = ("lsp_references", "lsp_definition", "lsp_call_hierarchy", "lsp_symbols", "lsp_diagnostics")


def read_log(source: Source) -> Events:
    return source.each(source.jsonl(), on_log_record, source)


def on_log_record(source: Source, record: Dict[str, Any]) -> Events:
    if record.get("msg") == "Created session for non-interactive run":
        yield Session(source, record["session_id"], started="headless").trace("the log", record.get("time"))


def read_config(source: Source) -> Events:
    config, session = source.config(), Session(source)
    yield from _settings.mcp_servers(session, config.get("mcp"), "mcp")
    yield from _settings.hooks(session, config.get("hooks"))
    yield from source.each((config.get("lsp") or {}).items(), on_language_server, session)
    yield from source.each((config.get("providers") or {}).items(), on_provider, session)
    source.ref = "permissions.allowed_tools"
    yield _settings.standing_permission(session, source.ref, dig(config, "permissions", "allowed_tools"), "partial")


def on_language_server(session: Session, pair: Any) -> Events:
    name, server = pair
    session.source.ref = f"lsp.{name}"
    if server.get("command"):
        yield _settings.hook(session, "lsp", {**server, "command": [server["command"], *(server.get("args") or ())]})


def on_provider(session: Session, pair: Any) -> Events:
    session.source.ref = setting = f"providers.{pair[0]}.base_url"
    yield _settings.model_endpoint(session, setting, dig(pair[1], "base_url"))


PARSER = Parser(
    agent="crush",
    validated="capture",
    checked_version="0.46.1",
    stores=[
        Store("crush.db", read_database),
        Store("logs/crush*.log", read_log, secondary=True),
        Store(("crush.json", ".crush.json"), read_config),
        _settings.script_store(("crushrc", ".crushrc"), "start"),
    ],
    tools={
        **dict.fromkeys(("bash", "shell_command"), Tool("shell", "command")),
        "view": Tool("read", "file_path", returns=numbered_read(r" *(\d+)\|", r"<file>\n(.*?)\n</file>.*")),
        **dict.fromkeys(("write", "edit", "multiedit"), Tool("write", "file_path")),
        **dict.fromkeys(("lsp_rename", "lsp_replace_symbol"), Tool("write", ("file_path", "path"))),
        **dict.fromkeys(("grep", "glob", "ls"), Tool("search", ("pattern", "path"))),
        **dict.fromkeys(_CODE_LOOKUPS, Tool("search", ("symbol", "file_path"))),
        **dict.fromkeys(("fetch", "web_fetch", "download", "agentic_fetch"), Tool("web", ("url", "prompt"))),
        **dict.fromkeys(("web_search", "sourcegraph"), Tool("web", "query")),
        "list_mcp_resources": Tool("mcp", "mcp_name"),
        "read_mcp_resource": Tool("mcp", lambda call: f"{call['mcp_name']}/{call['uri']}"),
        "agent": Tool("subagent", "prompt"),
        **dict.fromkeys(("job_output", "job_kill"), Tool("other", "shell_id")),
    },
    mcp_names=r"mcp_([^_]+)_(.+)",
)
