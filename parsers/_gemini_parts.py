"""Tools and message parts as Gemini CLI has them. Qwen Code began as a fork of it, and has them too."""

import re
from typing import Any, Dict, List, Optional, Tuple

from ._content import dig, text_of
from ._contract import Event, Events, Session
from ._tools import Tool
from ._transcripts import saved_output

Part = Dict[str, Any]
SHELL = "run_shell_command"
_URL = re.compile(r"https?://[^\s<>\"'`]{1,2000}")
_FILE = ("file_path", "absolute_path", "path")
TOOLS = {
    SHELL: Tool("shell", "command"),
    "read_file": Tool("read", _FILE),
    "read_many_files": Tool("read", ("paths", "include")),
    "write_file": Tool("write", _FILE),
    "replace": Tool("write", _FILE),
    "save_memory": Tool("write"),
    "list_directory": Tool("search", ("dir_path", "path")),
    **dict.fromkeys(("glob", "grep_search", "search_file_content"), Tool("search", "pattern")),
    "web_fetch": Tool(
        "web", lambda call: call.get("url") or [url.rstrip(".,;)") for url in _URL.findall(call["prompt"])]
    ),
    "google_web_search": Tool("web", "query"),
    "read_mcp_resource": Tool("mcp", "uri"),
    "list_mcp_resources": Tool("mcp", "serverName"),
}

_SAVED_OUTPUT = re.compile(
    r"(?:For full output see|full output has been saved to|Full output saved to): .{0,1000}?[/\\]"
    r"(tmp[/\\][\w.-]{1,200}[/\\]"
    r"(?:tool-(?:output|result)s[/\\](?:session-[\w-]{1,100}[/\\])?[\w.-]{1,200}\.txt|[\w.-]{1,200}\.output))"
)
_REFUSALS = (
    ("person", re.compile(r"\[Operation Cancelled\] (?:Reason: )?User (?:denied|did not allow)")),
    (
        "rule",
        re.compile(
            r"Command injection detected|Command substitution using|Tool execution (?:denied|blocked|for )"
            r"|Command(?:\(s\)| '.{1,2000}') (?:is blocked|not in the allowed)|Permission denied by hook"
            r"|Qwen Code requires permission|(?:Tool|This) \".{1,200}\" (?:requires permission|invocation was denied)"
            r"|Path not in workspace: |File path must be within one of the workspace"
            # A headless run withholds the tools that it would have to ask about.
            r"|Tool \"(?:run_shell_command|write_file|replace|web_fetch)\" not found"
        ),
    ),
)
# The lines that the shell tool puts after what the command printed.
_TRAILER = ("Exit Code", "Signal", "Background PIDs", "Process Group PGID")
_ENDINGS = (("\n\n<hook_context>", "</hook_context>"), ("</untrusted_context>", "</untrusted_context>"))
_CODE = re.compile(r"-?\d{1,12}|\(none\)")
_ABORTED = re.compile(r"(?:<untrusted_context>\n)?Command (?:was (?:automatically )?cancelled|timed out)")
_INJECTED_OPENINGS = (
    "<session_context>",
    "<loaded_context>",
    "<qwen:user-prompt-submit-context>",
    "<qwen:session-start-context",
    "This is the Gemini CLI. We are setting up",
    "This is the Qwen Code. We are setting up",
    "Here is the user's editor context",
    "Here is a summary of changes in the user's editor context",
    "Here's the folder structure of the current working directories",
    "I'm currently working in the directory: ",
    "I'm currently working in the following directories",
    "System: Please continue",
    "System: Potential loop detected",
    "[Function Response: ",
)
_REFERENCED_FILES = "--- Content from referenced files ---"
_LEADING_CONTEXT = re.compile(r"\s*<(hook_context|system-reminder)>.*</\1>", re.DOTALL)
_NUDGE = "Please continue."
_TYPED_COMMAND = re.compile(
    r"I ran the following shell command:\n```sh\n(.*?)\n```\n\nThis produced the following result:\n```\n(.*)\n```\Z",
    re.DOTALL,
)
_TYPED_FAILURE = re.compile(r"Command (?:exited with code (-?\d{1,12})\.|was cancelled\.|terminated by signal: )")
SLASH_COMMAND = re.compile(r"/[A-Za-z?][\w:.-]*(?:\s|$)")
_ESCAPE = re.compile(r"\\([\\`])")


def parts_of(content: Any) -> List[Part]:
    """Content may be a string, a part, or a list of either."""
    listed = content if isinstance(content, list) else [content] if content else []
    return [part if isinstance(part, dict) else {"text": text_of(part)} for part in listed]


def part_text(part: Part) -> str:
    return text_of(part.get("text", part))


def response_text(response: Any) -> str:
    """The text of a `functionResponse`, and of any files that came with it."""
    body = response.get("response")
    if isinstance(body, dict):
        known = [body[name] for name in ("output", "content", "error") if name in body]
        body = known or body
    return text_of([body, response.get("parts")])


def with_saved_output(result: Event) -> Event:
    """Call this once the result is judged: the verdict is at the end of what the model was shown."""
    result.text += saved_output(result.source, result.text, _SAVED_OUTPUT)
    return result


def judge(tool: str, text: str, failed: bool, display: Any = None) -> Tuple[str, Optional[int], str]:
    """Outcome, exit code and who refused. Short of `failed`, the status says nothing of a shell command."""
    if failed or tool == SHELL:
        for approval, refusal in _REFUSALS:
            if refusal.match(text):
                return "denied", None, approval
    if tool != SHELL:
        return "error" if failed else "ok", None, ""
    trailer = _trailer(text)
    code, signal = trailer.get("Exit Code"), trailer.get("Signal")
    if not trailer or not _CODE.fullmatch(code or "0"):
        return "error" if failed or _ABORTED.match(text) else "", None, ""
    if code and not signal and _printed_it(f"Exit Code: {code}", text, display):
        code = None
    if code == "(none)" or (signal not in (None, "0", "(none)") and code in (None, "0")):
        return "error", None, ""
    if failed and code is None:
        return "error", None, ""
    exit_code = int(code or 0)  # later releases leave the line out when it is 0
    return "error" if exit_code or failed else "ok", exit_code, ""


def _trailer(text: str) -> Dict[str, str]:
    for opening, closing in _ENDINGS:
        text = text.rpartition(opening)[0] if text.endswith(closing) else text
    lines, found = text[-1000:].rstrip().split("\n"), {}
    for label in reversed(_TRAILER):
        if len(lines) > 1 and lines[-1].startswith(label + ": "):
            found[label] = lines.pop()[len(label) + 2 :]
    return found


def _printed_it(line: str, text: str, display: Any) -> bool:
    return isinstance(display, str) and display.count(line) == text.count(line)


def split_prompt(parts: List[Part]) -> Tuple[List[Part], List[str]]:
    """The parts that were typed, and the texts that the agent put around them."""
    typed, added = [], []
    for index, part in enumerate(parts):
        text = text_of(part.get("text"))
        # Some releases join these to the prompt, and some give them parts of their own.
        leading = _LEADING_CONTEXT.match(text)
        words, marker, files = text[leading.end() if leading else 0 :].partition(_REFERENCED_FILES)
        added += [leading.group()] if leading else []
        if words.lstrip().startswith(_INJECTED_OPENINGS) or words == _NUDGE:
            added.append(words)
        elif leading or marker:
            typed += [{"text": words.strip()}] if words.strip() else []
        else:
            typed.append(part)
        if marker:
            added.append("\n".join([marker + files, *map(part_text, parts[index + 1 :])]))
            break
    return typed, added


def prompt(session: Session, parts: List[Part], time: Any, key: Any, display: Any = None) -> Events:
    """A message in the user's role. `display` is what was typed, where the agent expanded it."""
    typed, added = split_prompt(parts)
    text = "\n".join(map(part_text, typed))
    command = _TYPED_COMMAND.match(text)
    shown = "\n".join(map(part_text, parts_of(display))).strip()
    if command:
        line, output = (_ESCAPE.sub(r"\1", piece) for piece in command.groups())
        yield typed_command(session, line, time, key)
        failure = _TYPED_FAILURE.match(output)
        outcome, code = ("error", failure.group(1)) if failure else ("", None)
        yield session.result(session.last_call, output, time, key=key, actor="person", outcome=outcome, exit_code=code)
    elif "<state_snapshot>" in text and text.rstrip().endswith("</state_snapshot>"):
        yield session.system("compaction", text, time, key=key)
    elif SLASH_COMMAND.match(shown) and not text.lstrip().startswith(shown):  # a template may end with its command
        yield slash_command(session, shown, time, key)
        added.insert(0, text)
    else:
        words = "\n".join(text_of(part.get("text")) for part in typed).strip()
        yield session.user(text, time, key=key, twin=shown or words)
    for context in added:
        yield session.system("context", context, time, key=key)


def typed_command(session: Session, line: str, time: Any = None, key: Any = None) -> Event:
    twin = "!" + line.strip()
    return session.call("shell_mode", None, line, time, key=key, twin=twin, actor="person", action="shell", target=line)


def slash_command(session: Session, line: str, time: Any, key: Any = None) -> Optional[Event]:
    return session.system("slash_command", line, time, key=key, twin=line, actor="person", target=line.split()[0])


def has_failed(response: Any) -> bool:
    return bool(dig(response, "response", "error"))
