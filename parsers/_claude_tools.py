"""Claude Code's tools, and how their results say what happened."""

import re
from typing import Any, Dict, Optional, Tuple

from ._content import dig
from ._tools import Tool

TOOLS = {
    **dict.fromkeys(("Bash", "PowerShell"), Tool("shell", "command")),
    "Monitor": Tool("shell", "command"),
    "REPL": Tool("code", "code"),
    "Workflow": Tool("code", ("script", "scriptPath", "name")),
    **dict.fromkeys(("Read", "View"), Tool("read", "file_path")),
    "NotebookRead": Tool("read", "notebook_path"),
    **dict.fromkeys(("Write", "Edit", "MultiEdit", "Replace"), Tool("write", "file_path")),
    "NotebookEdit": Tool("write", "notebook_path"),
    **dict.fromkeys(("Glob", "Grep", "GlobTool", "GrepTool"), Tool("search", ("path", "pattern"))),
    "LS": Tool("search", "path"),
    "LSP": Tool("search", "filePath"),
    **dict.fromkeys(("WebFetch", "web_fetch"), Tool("web", "url")),
    **dict.fromkeys(("WebSearch", "web_search"), Tool("web", "query")),
    "Artifact": Tool("other", ("url", "file_path")),
    **dict.fromkeys(("Agent", "Task"), Tool("subagent", ("subagent_type", "description"))),
    "SendMessage": Tool("other", ("to", "recipient")),
    "Skill": Tool("other", ("skill", "command")),
    "SlashCommand": Tool("other", "command"),
    "CronCreate": Tool("other", "prompt"),
    "ListMcpResourcesTool": Tool("mcp", "server"),
    "ReadMcpResourceTool": Tool("mcp", lambda arguments: f"{arguments['server']}/{arguments['uri']}"),
}

_APPROVALS = {
    "bypassPermissions": "off",
    "acceptEdits": "partial",
    "auto": "partial",
    "default": "on",
    "plan": "on",
    "dontAsk": "on",  # what would be asked is refused
}
_EXIT_CODE = re.compile(r"(?:Error: )?Exit code (-?\d{1,10})\b")
_MEANINGS_OF_EXIT_1 = ("No matches found", "Files differ", "Condition is false", "Some directories were inaccessible")
_RULE_DENIALS = ("permission-rule", "automode-blocked", "automode-unavailable", "automode-parsing-error")
_MARKS_REFUSALS_SINCE = [2, 1, 328]
_REFUSED_BY_PERSON = re.compile(r"The user doesn't want to (?:proceed|take this action)|User rejected tool use")
_REFUSED_BY_RULE = re.compile(
    r"(?:<tool_use_error>)?(?:Permission (?:to use|to read|for this) .{0,4000}?denied"
    r"|Claude requested permissions to|This command requires approval|This call was denied"
    r"|This Bash command contains multiple operations|PreToolUse:\S{1,200} hook (?:blocking )?error"
    r"|\S{1,200} operation blocked by hook|\S{1,40} in '.{1,1000}?' was blocked)",
    re.DOTALL,
)


def approval_of(mode: Any) -> str:
    return _APPROVALS.get(mode, "") if isinstance(mode, str) else ""


def judge(record: Dict[str, Any], block: Dict[str, Any], text: str) -> Tuple[str, Optional[int], str]:
    """The outcome, exit code and approval of a result. An exit code is stored only when it is not zero."""
    decision = record.get("permissionDecision")
    approval = ""
    if isinstance(decision, dict) and decision.get("source"):
        approval = "person" if str(decision["source"]).startswith("user") else "rule"
    if block.get("is_error"):
        exit_code = _EXIT_CODE.match(text)
        if exit_code:
            return "error", int(exit_code.group(1)), approval
        if _was_stopped(record):
            return "error", None, approval
        if _REFUSED_BY_PERSON.match(text):
            return "denied", None, approval or "person"
        refused = dig(decision, "decision") == "reject" or _REFUSED_BY_RULE.match(text)
        refused = refused or record.get("toolDenialKind") in _RULE_DENIALS
        return "denied" if refused else "error", None, approval
    detail = record.get("toolUseResult")
    if type(detail) is dict:
        if detail.get("interrupted"):
            return "error", None, approval
        if detail.get("returnCodeInterpretation") in _MEANINGS_OF_EXIT_1:
            return "error", 1, approval
        # Started, not finished; or another non-zero exit that the program chose not to call an error.
        if detail.get("backgroundTaskId") or detail.get("isAsync") or detail.get("returnCodeInterpretation"):
            return "", None, approval
    return "ok", None, approval


def _was_stopped(record: Dict[str, Any]) -> bool:
    """Escape during a call leaves the same words as a refusal. Only later releases mark which of the two it was."""
    if record.get("toolDenialAfterRun"):
        return True
    if record.get("toolDenialKind") != "user-rejected" or record.get("toolDenialBeforeRun"):
        return False
    release = [int(number) for number in re.findall(r"\d{1,9}", str(record.get("version")))]
    return release >= _MARKS_REFUSALS_SINCE and dig(record, "permissionDecision", "decision") != "reject"
