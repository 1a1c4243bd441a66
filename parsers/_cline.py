"""The tools and settings that Cline shares with its forks Roo Code, Kilo Code and PearAI.

A result has no status of its own: its outcome is read from the words that the extension puts at its start.
"""

import re
from typing import Any, Callable, Dict, List, Optional, Tuple

from . import _settings
from ._content import dig, maybe_json, text_of
from ._contract import Events, Session, Source, Tool
from ._edits import Edit, block_edits, numbered_read, usual_edits
from ._tools import command_line, patch_paths

_NESTED_PATH = re.compile(r"<path>([^<]{1,2000})</path>")
_PATH_KEYS = ("path", "absolutePath", "file_path", "filePath", "target_file")
_NUMBERED = numbered_read(r" *(\d+) \| ?")
_SAVED_FILE = re.compile(r'<final_file_content path="[^\n]*">\n')
_WRITERS = ("write_to_file", "replace_in_file", "apply_diff", "insert_content", "search_and_replace", "search_replace")
_MORE_WRITERS = ("edit", "edit_file", "fast_edit_file", "write_file", "new_rule", "generate_image", "editor")
# Roo Code's `mcp--server--tool`, Cline's `server__tool`, and its earlier `<server's uid>0mcp0tool`.
MCP_NAMES = r"(?:mcp(?:--|__))?(.+?)(?:--|__|0mcp0)(.+)"
# Tools that only speak to the person, and the argument that holds the words.
SPOKEN = {
    "attempt_completion": "result",
    "ask_followup_question": "question",
    "plan_mode_respond": "response",
    "plan_mode_response": "response",
    "act_mode_respond": "response",
}
SUMMARIES = ("condense", "summarize_task")
_EXIT_CODE = re.compile(
    r"Command (?:failed with exit code |executed successfully \(exit code |executed in terminal[^\n]{0,2000}?"
    r"(?:\n[^\n]{0,300}?)?Exit code: |executed in '[^\n]{0,2000}?(?:\n[^\n]{0,300}?)?Exit code: )(-?\d{1,10})"
)
_KILLED = re.compile(r"Command (?:terminated by signal|executed in [^\n]{0,2000}?Process terminated by signal)")
_BLOCKED = re.compile(
    r"(?:The tool execution failed with the following error:\n<error>\n)?"
    r"(?:Access to [^\n]{1,2000} is blocked by the \.\w+ignore file|Command execution blocked by CLINE_COMMAND_PERM)"
)
_APPROVED_NOTE = re.compile(r'\{"status":"approved",[^\n]*\n+|The user approved this op.*?</feedback>\s*', re.DOTALL)
_FAILURES = ("The tool execution failed", "Error executing ", "Error: ", "Unable to apply diff", "<error_details>")
_SUCCESSES = ("The content was successfully saved", "<file_write_result>", "Changes successfully applied")

_YOLO = ("yoloModeToggled", "yoloMode", "autoApproveAllToggled")
_ENDPOINT = re.compile(r"\w*(?:BaseUrl|BedrockEndpoint)")


# Tools, and how a call ended


def _whole_file(call: Dict[str, Any]) -> List[Edit]:
    """The extensions take a fence off the text, and decide for themselves how it ends."""
    return [Edit(operation="write", after=None if call["content"].startswith("```") else call["content"], rebuilt=True)]


def _editor_edits(call: Dict[str, Any]) -> List[Edit]:
    is_new = not call.get("old_text") and call.get("insert_line") is None
    return [Edit(operation="create", after=call["new_text"])] if is_new else usual_edits("editor", "write", call)


def _saved_file(text: str, _: Any) -> Optional[Edit]:
    """Cline quotes the file as it was saved, after any change by the person or by the editor's formatter."""
    start = _SAVED_FILE.search(text)
    content, end, _ = text[start.end() :].rpartition("\n</final_file_content>") if start else ("", "", "")
    return Edit(after=content, rebuilt=True) if end else None


def _paths(call: Any) -> List[str]:
    """A path, or a batch of them in any of the shapes that the tools accept."""
    if isinstance(call, list):
        return [path for item in call for path in _paths(item)]
    if not isinstance(call, dict):
        return [call] if isinstance(call, str) else []
    nested = [path.strip() for path in _NESTED_PATH.findall(text_of(call.get("args")))]
    return nested or _paths([call.get(key) for key in (*_PATH_KEYS, "files", "file_paths", "paths")])


def _only_file(text: str, call: Any) -> Optional[Edit]:
    files = dig(call, "files")
    return _NUMBERED(text, files[0]) if isinstance(files, list) and len(files) == 1 else None


def _commands(call: Any) -> str:
    if isinstance(call, list):
        return "\n".join(map(_commands, call))
    if not isinstance(call, dict):
        return text_of(call)
    if "commands" in call:
        return _commands(call["commands"])
    return command_line([call.get("command") or call["cmd"], *(call.get("args") or ())])


def _on_server(key: str) -> Callable[[Any], str]:
    return lambda call: "/".join(filter(None, (call["server_name"], call.get(key))))


TOOLS = {
    **dict.fromkeys(("execute_command", "attempt_completion"), Tool("shell", "command")),
    **dict.fromkeys(("run_commands", "bash"), Tool("shell", _commands)),
    "read_file": Tool("read", _paths),
    "read_files": Tool("read", _paths, returns=_only_file),
    **dict.fromkeys((*_WRITERS, *_MORE_WRITERS), Tool("write", _paths)),
    "write_to_file": Tool("write", _paths, _whole_file, _saved_file),
    **dict.fromkeys(
        ("replace_in_file", "apply_diff"), Tool("write", _paths, lambda call: block_edits(call["diff"]), _saved_file)
    ),
    "editor": Tool("write", _paths, _editor_edits),
    "apply_patch": Tool("write", lambda call: patch_paths(dig(call, "input") or dig(call, "patch") or call)),
    "delete_file": Tool("delete", _paths),
    **dict.fromkeys(
        ("search_files", "codebase_search", "search_codebase"), Tool("search", ("regex", "query", "queries"))
    ),
    **dict.fromkeys(("list_files", "list_code_definition_names"), Tool("search", "path")),
    **dict.fromkeys(("browser_action", "web_fetch", "web_search"), Tool("web", ("url", "query"))),
    "fetch_web_content": Tool("web", lambda call: [request["url"] for request in call["requests"]]),
    "use_mcp_tool": Tool("mcp", _on_server("tool_name")),
    "access_mcp_resource": Tool("mcp", _on_server("uri")),
    **dict.fromkeys(("new_task", "use_subagents"), Tool("subagent", "mode")),
    **dict.fromkeys(("spawn_agent", "team_spawn_teammate", "team_run_task"), Tool("subagent", ("agentId", "task"))),
    **dict.fromkeys(("skill", "skills", "use_skill"), Tool("other", ("skill", "skill_name"))),
    "run_slash_command": Tool("other", "command"),
    "switch_mode": Tool("other", "mode_slug"),
    "read_command_output": Tool("other", "artifact_id"),
}


def judge(action: str, text: str) -> Tuple[str, Optional[int]]:
    """The outcome and exit code of a task's result, from the words that the extension puts at its start."""
    note = _APPROVED_NOTE.match(text)
    text = text[note.end() :] if note else text
    if action == "read":  # what follows is the file's own text
        document = maybe_json(text) if text.startswith('{"status":"') else None
    else:
        document = maybe_json(text.partition("\n")[0])
    status = dig(document, "status")
    if text.startswith("The user denied this operation") or status == "denied" or is_blocked(text):
        return "denied", None
    code = _EXIT_CODE.match(text) if action == "shell" else None
    if code:
        return "error" if int(code.group(1)) else "ok", int(code.group(1))
    failures = _FAILURES[:2] if action == "read" else _FAILURES
    if status == "error" or text.startswith(failures) or (action == "shell" and _KILLED.match(text)):
        return "error", None
    return "ok" if action == "write" and (text.startswith(_SUCCESSES) or dig(document, "operation")) else "", None


def is_blocked(text: str) -> bool:
    """Whether an ignore file or a command rule refused the call."""
    return bool(_BLOCKED.match(text)) or text.startswith('{"status":"error","type":"access_denied"')


# Settings. The same state holds keys, so only the settings named here are read.


def read_mcp_settings(source: Source) -> Events:
    return _settings.mcp_servers(Session(source), source.config().get("mcpServers"))


def read_state(source: Source) -> Events:
    return state_rows(Session(source), source.config())


def state_rows(session: Session, state: Dict[str, Any]) -> Events:
    for setting in _YOLO:
        if state.get(setting) is True:
            yield _settings.standing_permission(session, setting, True, "off")
    actions = dig(state, "autoApprovalSettings", "actions")
    if isinstance(actions, dict) and dig(state, "autoApprovalSettings", "enabled") is not False:
        allowed = [name for name, value in actions.items() if value is True]
        yield _settings.standing_permission(session, "autoApprovalSettings", allowed, "partial")
    if state.get("autoApprovalEnabled") is True:
        allowed = [name for name, value in state.items() if name.startswith("alwaysAllow") and value is True]
        yield _settings.standing_permission(session, "autoApprovalEnabled", allowed, "partial")
        if state.get("alwaysAllowExecute") is True:
            yield _settings.standing_permission(session, "allowedCommands", state.get("allowedCommands"), "partial")
    for setting, value in state.items():
        if _ENDPOINT.fullmatch(setting):
            yield _settings.model_endpoint(session, setting, value)
