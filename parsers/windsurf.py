"""Windsurf (now Devin Desktop) encrypts its Cascade conversations, which are reported with their id and file time.
The transcripts that it writes for a hook, and the sessions of the Devin CLI, are plain and are read.

A hook transcript has no times, ids or model. It also lists commands that the person typed in the editor's terminal,
with nothing to tell them from the agent's, so a command's `actor` is empty unless the person refused it.
"""

from typing import Any, Dict, Iterable

from . import _devin, _settings
from ._chat import outline
from ._content import required_text, text_of
from ._contract import Events, Files, Group, Parser, Session, Source, Store, Tool
from ._settings import grants, hooks_setting, servers_setting, settings_store
from ._tools import path_of

_OUTPUTS = ("output", "content", "result", "error", "total_results", "original_content")
_VERDICTS = ("exit_code", "user_rejected", "acknowledgement_type")
_ENVELOPE = ("type", "status", "timestamp")
_OUTCOMES = {"done": "ok", "error": "error"}


def _read_cascades(files: Files) -> Events:
    stored = [source for source in files if source.size]
    if stored:
        stored[0].note(f"Cascade conversations are encrypted: this folder's {len(stored)} are listed, but not read")
    return files.each(_list_cascade)


def _list_cascade(source: Source) -> Events:
    if source.size:
        text = f"An encrypted Cascade conversation of {source.size} bytes. The time is that of the file's last change."
        yield Session(source, source.name.split(".")[0]).system("session", text, target="encrypted")


def _read_transcript(source: Source) -> Events:
    return source.each(source.jsonl(), _on_step, Session(source, source.stem, started="interactive"))


def _on_step(session: Session, step: Dict[str, Any]) -> Events:
    kind, time = required_text(step["type"]), step.get("timestamp")
    body = step.get(kind) or {name: value for name, value in step.items() if name not in (kind, *_ENVELOPE)}
    if kind == "user_input":
        yield session.user(required_text(body["user_response"]), time)
        yield session.system("context", outline(body.get("rules_applied")), time, name="rules_applied")
    elif kind == "planner_response":
        yield session.thinking(body.get("thinking"), time)
        yield session.assistant(body.get("response"), time)
    elif kind in ("error_message", "system_message", "ephemeral_message", "checkpoint"):
        yield session.system("other", outline(body), time, name=kind)
    else:
        yield from _tool_step(session, kind, body, step)


def _tool_step(session: Session, kind: str, body: Dict[str, Any], step: Dict[str, Any]) -> Events:
    time, refused = step.get("timestamp"), bool(body.get("user_rejected"))
    arguments = {name: value for name, value in body.items() if name not in (*_OUTPUTS, *_VERDICTS)}
    actor = "" if kind == "run_command" and not refused else "agent"
    yield session.call(kind, "", arguments, time, actor=actor)
    answer = {name: body[name] for name in (*_OUTPUTS, "acknowledgement_type") if name in body}
    text = text_of(answer.pop("output", None) or answer.pop("content", None))
    outcome = _OUTCOMES.get(text_of(step.get("status")), "")
    if refused or text_of(body.get("acknowledgement_type")).endswith("REJECT"):
        outcome = "denied"
    elif kind == "run_command" and outcome == "ok":
        outcome = ""  # `done` says only that it ended
    yield session.result(
        session.last_call,
        [text, outline(answer)],
        time,
        actor=actor,
        outcome=outcome,
        exit_code=None if refused else body.get("exit_code"),
        approval="person" if outcome == "denied" else "",
    )


def _read_bare_hooks(source: Source) -> Events:
    settings = source.config("json")
    return _settings.hooks(Session(source), settings.get("hooks", settings))


def _path(arguments: Any) -> str:
    return path_of(next(filter(None, map(arguments.get, ("path", "file_path", "notebook_path"))), ""))


def _mcp(arguments: Any) -> str:
    names: Iterable[Any] = (arguments.get("server_name"), arguments.get("tool_name") or arguments.get("uri"))
    return "/".join(map(text_of, filter(None, names)))


_TOOLS = {
    **dict.fromkeys(("run_command", "exec"), Tool("shell", ("command", "command_line"))),
    **dict.fromkeys(("view_file", "view_code_item", "read", "notebook_read"), Tool("read", _path)),
    **dict.fromkeys(("code_action", "write_to_file", "write", "edit", "notebook_edit"), Tool("write", _path)),
    "list_directory": Tool("search", _path),
    **dict.fromkeys(("find", "grep_search", "grep", "glob", "find_file_by_name"), Tool("search", ("pattern", "query"))),
    **dict.fromkeys(("read_url_content", "search_web", "webfetch", "web_search"), Tool("web", ("url", "query"))),
    **dict.fromkeys(("mcp_tool", "mcp_call_tool", "list_resources", "read_resource"), Tool("mcp", _mcp)),
    "run_subagent": Tool("subagent", ("title", "task")),
}
_SETTINGS = {
    "mcpServers": servers_setting,
    "hooks": hooks_setting,
    "permissions.allow": grants("partial"),
    "windsurf.cascadeCommandsAllowList": grants("partial"),
}

PARSER = Parser(
    agent="windsurf",
    validated="sample",
    stores=[
        Group(("cascade/*.pb", "cascade/*.pb.archived"), _read_cascades, lambda path: path.rpartition("/")[0]),
        Store("transcripts/*.jsonl", _read_transcript),
        Store("cli*/sessions.db", _devin.read_database),
        Store("cli*/transcripts/*.json", _devin.read_transcript, secondary=True, fallback=True),
        Store("hooks.v1.json", _read_bare_hooks),
        settings_store(
            ("mcp_config*.json", "hooks.json", "devin/config*.json", ".devin/config*.json", "User/settings.json"),
            _SETTINGS,
        ),
    ],
    tools=_TOOLS,
    skips=("state.vscdb", "User/History/**"),
)
