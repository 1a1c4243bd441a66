"""Codex's tools, and what their output says of how they ended. Open Interpreter's Rust tool has the same ones."""

import re
from typing import Any, Dict, NamedTuple, Optional, Tuple

from ._content import dig, maybe_json, text_of
from ._tools import Tool, patch_paths

# Early releases name an MCP tool `server__tool`, later ones `mcp__server__tool`.
MCP_NAMES = r"(?:mcp__)?(.+?)__(.+)"
_PATCH_COMMANDS = ("apply_patch", "applypatch")
_KEPT_FILE = re.compile(r"^\*\*\* (?:Add|Update) File: ", re.MULTILINE)
# Only these lines come before `Output:`, so that nothing a command printed is taken for its exit code.
_HEADER = re.compile(
    r"(?:(?:Chunk ID: |Wall time|Original token count: |Total output lines: |Warning: truncated output).{0,80}\n"
    r"|(?:Process exited with code|Exit code:) (?P<code>-?\d{1,12})\n"
    r"|(?P<running>(?:Process|Script) running with (?:session|cell) ID .{1,80})\n"
    r"|Script (?P<script>completed|failed|terminated)\n){1,8}Output:\n?"
)
# For output with no header, which is Codex's own message: the opening words, the outcome, and who decided.
_MESSAGES = (
    (r"(?:(?:exec command|patch) )?rejected by user|user (?:rejected|cancelled) MCP tool call", "denied", "person"),
    (r"\w+ failed.{0,4000}?Rejected\(\\?\"rejected by user", "denied", "person"),
    (
        r"\w+ failed.{0,4000}?Rejected\(|`.{1,4000}?` rejected: |(?:exec command|patch) rejected|approval policy is "
        r"|(?:Command|Tool call|MCP tool call) blocked by |This action was rejected|rejected by configuration",
        "denied",
        "rule",
    ),
    (
        r"\w+ (?:verification )?failed(?::| for `)|failed (?:to parse function arguments|in sandbox)|unsupported call: "
        r"|unsupported custom tool call: |execution error: |unable to locate image|tool call (?:error|failed)"
        r"|(?:Wall time: .{1,30}\n)?aborted(?: by user|\Z)",
        "error",
        "",
    ),
)
_ANY_MESSAGE = re.compile("|".join(f"({pattern})" for pattern, _, _ in _MESSAGES), re.DOTALL)


class Verdict(NamedTuple):
    outcome: str = ""
    exit_code: Optional[int] = None
    approval: str = ""
    printed: Optional[str] = None  # for a command that is still running: its output so far


def _patch_of(arguments: Any) -> str:
    return text_of(arguments.get("input") or arguments.get("patch") if isinstance(arguments, dict) else arguments)


def web_target(action: Any) -> Any:
    return dig(action, "url") or dig(action, "queries") or dig(action, "query")


def _browsed(arguments: Dict[str, Any]) -> Any:
    steps = [step for steps in arguments.values() if isinstance(steps, list) for step in steps]
    return [dig(step, "q") or dig(step, "ref_id") for step in steps]


_SHELL = Tool("shell", ("cmd", "command"))
_AGENT = Tool("subagent", ("task_name", "agent_type", "target", "id"))
TOOLS = {
    **dict.fromkeys(("shell", "container.exec", "local_shell", "shell_command", "exec_command"), _SHELL),
    **dict.fromkeys(("spawn_agent", "send_input", "send_message", "followup_task", "resume_agent"), _AGENT),
    "spawn_agents_on_csv": Tool("subagent", "csv_path"),
    "unified_exec": Tool("shell", "input"),
    "write_stdin": Tool("shell", "chars"),
    "apply_patch": Tool("write", lambda arguments: patch_paths(_patch_of(arguments))),
    "exec": Tool("code"),
    "js_repl": Tool("code"),
    "read_file": Tool("read", ("file_path", "path")),
    "view_image": Tool("read", "path"),
    "list_dir": Tool("search", ("dir_path", "path")),
    "grep_files": Tool("search", "pattern"),
    "web_search": Tool("web", web_target),
    "web.run": Tool("web", _browsed),
    "read_mcp_resource": Tool("mcp", lambda arguments: "{server}/{uri}".format_map(arguments)),
    "list_mcp_resources": Tool("mcp", "server"),
    "list_mcp_resource_templates": Tool("mcp", "server"),
    "request_plugin_install": Tool("other", "tool_id"),
}


def full_name(namespace: Any, name: str) -> str:
    """A tool's name with its namespace, where the name alone would not say what it is."""
    if namespace == "web":
        return f"web.{name}"
    if isinstance(namespace, str) and namespace.startswith("mcp__"):
        return f"{namespace.rstrip('_')}__{name.lstrip('_')}"
    return name


def reclassify(name: str, arguments: Any) -> Tuple[str, Optional[str]]:
    """The action and target of a call whose arguments overrule the table; otherwise ("", None)."""
    if name == "write_stdin" and not dig(arguments, "chars"):
        return "other", ""  # it only waits for more output
    if name == "apply_patch":
        patch = _patch_of(arguments)
    elif dig(arguments, "command", 0) in _PATCH_COMMANDS:
        patch = text_of(dig(arguments, "command", 1))
    else:
        return "", None
    only_deletes = "*** Delete File: " in patch and not _KEPT_FILE.search(patch)
    return "delete" if only_deletes else "write", patch_paths(patch)


def read_output(output: Any) -> Tuple[str, Verdict]:
    """The text of a call's output, and what it says of the outcome."""
    if isinstance(output, dict) and "content" in output:
        output = output["content"]
    text = text_of(output)
    if text.startswith('{"output"'):
        wrapped = maybe_json(text)
        code = dig(wrapped, "metadata", "exit_code")
        if type(code) is int:
            return text_of(wrapped["output"]), Verdict(exit_code=code)
    header = _HEADER.match(text)
    if header:
        code, running, script = header.group("code", "running", "script")
        outcome = "" if not script else "ok" if script == "completed" else "error"
        return text, Verdict(outcome, int(code) if code else None, printed=text[header.end() :] if running else None)
    message = _ANY_MESSAGE.match(text)
    if message and message.lastindex:
        _, outcome, approval = _MESSAGES[message.lastindex - 1]
        return text, Verdict(outcome, approval=approval)
    return text, Verdict()
