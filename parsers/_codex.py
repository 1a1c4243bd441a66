"""The tools, messages and display items that all stores of Codex share. Open Interpreter's Rust tool has them too.

Every store makes its rows through these functions, so that copies of one event match.
"""

import ntpath
import posixpath
import re
from typing import Any, Callable, Dict, List, NamedTuple, Optional, Sequence, Tuple

from ._content import between, describe_base64, dig, maybe_json, text_of
from ._contract import Event, Events, Session
from ._edits import Edit, is_cut, patch_edits, usual_edits
from ._speakers import Answers
from ._time import borrowed
from ._tools import Tool, command_line, patch_paths, path_of, unwrap

Item = Dict[str, Any]

# Early releases name an MCP tool `server__tool`, later ones `mcp__server__tool`.
MCP_NAMES = r"(?:mcp__)?(.+?)__(.+)"
_PATCH_COMMANDS = ("apply_patch", "applypatch")
_KEPT_FILE = re.compile(r"^\*\*\* (?:Add|Update) File: ", re.MULTILINE)
# Only these lines come before `Output:`, so that nothing a command printed is taken for its exit code.
_OUTPUT_HEADER = re.compile(
    r"(?:(?:Chunk ID: |Wall time|Original token count: |Total output lines: |Warning: truncated output).{0,80}\n"
    r"|(?:Process exited with code|Exit code:) (?P<code>-?\d{1,12})\n"
    r"|(?P<running>(?:Process|Script) running with (?:session|cell) ID .{1,80})\n"
    r"|Script (?P<script>completed|failed|terminated)\n){1,8}Output:\n?"
)
_AFTER_COMMAND = re.compile(r"\n(?=Chunk ID: |Wall time)")
# For output with no header, which is Codex's own message: the opening words, the outcome, and who decided.
_OWN_MESSAGES = (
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
_ANY_OWN_MESSAGE = re.compile("|".join(f"({pattern})" for pattern, _, _ in _OWN_MESSAGES), re.DOTALL)
_ASKING_POLICIES = ("untrusted", "unless-trusted", "on-failure", "on-request", "granular", "reject")
_SANDBOXES = ("read-only", "workspace-write", "external-sandbox")
_PATCH_IN_SHELL = re.compile(r"apply_?patch\s+(?:<<\s*(['\"])(\w+)\1\n(.*)\n\2|'([^']*)')\s*", re.DOTALL)
_NOT_THE_FILE = re.compile(r"^(?:Total output lines|Warning: truncated)|^\S*(?:sh|profile|rc): ", re.MULTILINE)
_AGENT = Tool("subagent", ("task_name", "agent_type", "target", "id"))

# What was said
UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_IDE_OPENINGS = ("# Context from my IDE setup", "# Files mentioned by the user", "# In app browser", "# Diff comments")
_IDE_REQUEST = "## My request for Codex:"
_INJECTED_OPENINGS = (
    "# AGENTS.md instructions",
    "Warning: apply_patch was requested via ",
    "Warning: Your account was flagged for potentially",
    "Warning: The maximum number of unified exec processes",
    "Another language model started to solve this problem",
)
_INJECTED_TAG = re.compile(r"<(skill|cron-fire|[a-z]{1,30}(?:_\w{1,60}))[ >]")
_ATTACHMENT_LABEL = re.compile(r"</?(?:image|audio)(?: name=.{1,500})?>")
_PLAN_TAG = re.compile(r"</?proposed_plan>")
_IMPORT_MARK = "<EXTERNAL SESSION IMPORTED>"
_IMPORTED_TURN = "external-import-turn"
_INTERACTIVE_CLIENTS = ("codex_vscode", "codex desktop", "codex-tui", "codex_cli_rs")
_STARTS = {"cli": "interactive", "exec": "headless", "mcp": "headless"}

# Display items for tool use
_OUTCOMES = {"completed": "ok", "failed": "error", "declined": "denied"}
# These only repeat a record that has more to say.
ECHOES = ("subagentactivity", "sleep", "extension", "contextcompaction", "hookprompt", "functioncalloutput")


# Tools, and how a call ended


class Verdict(NamedTuple):
    outcome: str = ""
    exit_code: Optional[int] = None
    approval: str = ""
    printed: Optional[str] = None  # for a command that is still running: its output so far


def _patch_of(arguments: Any) -> str:
    return text_of(arguments.get("input") or arguments.get("patch") if isinstance(arguments, dict) else arguments)


def _web_target(action: Any) -> Any:
    return dig(action, "url") or dig(action, "queries") or dig(action, "query")


def _browsed(arguments: Dict[str, Any]) -> Any:
    steps = [step for steps in arguments.values() if isinstance(steps, list) for step in steps]
    return [dig(step, "q") or dig(step, "ref_id") for step in steps]


def _command_edits(arguments: Any) -> List[Edit]:
    """Older releases have no tool for patches, and catch the command."""
    command, folder = dig(arguments, "cmd") or dig(arguments, "command"), text_of(dig(arguments, "workdir"))
    caught = _PATCH_IN_SHELL.fullmatch(command_line(command))
    patch = dig(command, 1) if dig(command, 0) in _PATCH_COMMANDS else caught and (caught[3] or caught[4])
    if not patch:
        return usual_edits("", "shell", arguments)

    def placed(path: str) -> str:
        return path and (ntpath if "\\" in folder else posixpath).join(folder, path)

    return [edit._replace(path=placed(edit.path), moved_to=placed(edit.moved_to)) for edit in patch_edits(patch)]


def _printed(text: str, arguments: Any) -> Optional[Edit]:
    """Codex reads files with `cat`. A terminal changes the line ends, and a login shell may print errors of its own."""
    header = _OUTPUT_HEADER.match(text)
    is_cat = command_line(dig(arguments, "cmd") or dig(arguments, "command")).startswith("cat ")
    if not is_cat or dig(arguments, "tty") or is_cut(text) or _NOT_THE_FILE.search(text[:1000]):
        return None
    if not header and (text.startswith("Command: ") or len(text) >= 10_000):  # the first releases cut there, unmarked
        return None
    return Edit(operation="run", after=text[header.end() :] if header else text)


def in_changes(changes: Any) -> List[Edit]:
    """The screen's copy of a patch holds all of a file that it deleted."""
    deleted = changes.items() if isinstance(changes, dict) else ()
    found = (
        (path, dig(one, "delete", "content") or (dig(one, "type") == "delete" and one.get("content")))
        for path, one in deleted
    )
    return [Edit(path, "delete", before=content) for path, content in found if content]


_SHELL = Tool("shell", ("cmd", "command"), _command_edits, _printed)
TOOLS = {
    **dict.fromkeys(("shell", "container.exec", "local_shell", "shell_command", "exec_command"), _SHELL),
    **dict.fromkeys(("spawn_agent", "send_input", "send_message", "followup_task", "resume_agent"), _AGENT),
    "spawn_agents_on_csv": Tool("subagent", "csv_path"),
    "unified_exec": Tool("shell", "input"),
    "write_stdin": Tool("shell", "chars"),
    "apply_patch": Tool(
        "write",
        lambda arguments: patch_paths(_patch_of(arguments)),
        lambda arguments: patch_edits(_patch_of(arguments)),
    ),
    "exec": Tool("code"),
    "js_repl": Tool("code"),
    "read_file": Tool("read", ("file_path", "path")),
    "view_image": Tool("read", "path"),
    "list_dir": Tool("search", ("dir_path", "path")),
    "grep_files": Tool("search", "pattern"),
    "web_search": Tool("web", _web_target),
    "web.run": Tool("web", _browsed),
    "read_mcp_resource": Tool("mcp", lambda arguments: "{server}/{uri}".format_map(arguments)),
    "list_mcp_resources": Tool("mcp", "server"),
    "list_mcp_resource_templates": Tool("mcp", "server"),
    "request_plugin_install": Tool("other", "tool_id"),
    "request_user_input": Tool("other", lambda arguments: [asked["question"] for asked in arguments["questions"]]),
}


def _answers_in(text: str) -> List[str]:
    answers = dig(maybe_json(text), "answers")
    given = ((name, text_of(dig(one, "answers"))) for name, one in answers.items()) if isinstance(answers, dict) else ()
    return [f"{name}: {words}" for name, words in given if words]


ANSWERS = Answers(questions={"request_user_input": _answers_in})


def approval_of(policy: Any, sandbox: Any) -> str:
    """Codex has two settings: when it asks, and what its sandbox lets through. Either may be absent."""
    lifted = (policy == "never", sandbox == "danger-full-access")
    if any(lifted):
        return "off" if all(lifted) else "partial"
    return "on" if (not policy or policy in _ASKING_POLICIES) and (not sandbox or sandbox in _SANDBOXES) else ""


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


def read_output(output: Any, command_breaks: int = 0) -> Tuple[str, Verdict]:
    """The text of a call's output, and what it says of the outcome. `command_breaks` counts the command's newlines."""
    if isinstance(output, dict) and "content" in output:
        output = output["content"]
    text = text_of(output)
    if text.startswith('{"output"'):
        wrapped = maybe_json(text)
        code = dig(wrapped, "metadata", "exit_code")
        if type(code) is int:
            return text_of(wrapped["output"]), Verdict(exit_code=code)
    header = _OUTPUT_HEADER.match(text, _header_start(text, command_breaks))
    if header:
        code, running, script = header.group("code", "running", "script")
        outcome = "" if not script else "ok" if script == "completed" else "error"
        return text, Verdict(outcome, int(code) if code else None, printed=text[header.end() :] if running else None)
    message = _ANY_OWN_MESSAGE.match(text)
    if message and message.lastindex:
        _, outcome, approval = _OWN_MESSAGES[message.lastindex - 1]
        return text, Verdict(outcome, approval=approval)
    return text, Verdict()


def _header_start(text: str, command_breaks: int) -> int:
    """Some releases first repeat the command, whose own lines may look like a header."""
    if not text.startswith("Command: "):
        return 0
    end = _AFTER_COMMAND.search(text, len(text) - len(text.split("\n", command_breaks)[-1]))
    return end.end() if end else 0


# What was said, and by whom


class Thread(Session):
    is_subagent = False  # its prompts come from another agent
    prompter: Optional[str] = None  # who gave this turn's prompt, where that differs from how the thread began
    is_imported = False  # this turn was copied from another agent's session, and bears the time of copying

    def enter_turn(self, turn_id: Any) -> None:
        self.is_imported = text_of(turn_id).startswith(_IMPORTED_TURN)

    def imported(self, role: str, text: str, time: Any, key: Any) -> Optional[Event]:
        return self.system("context", text, borrowed(time), key=key, twin=text.strip(), name=f"imported {role}")

    def describe(self, origin: Any, originator: Any, purpose: Any) -> None:
        """Take in the `source`, `originator` and `thread_source` that a rollout and the thread index both hold."""
        self.is_subagent = isinstance(origin, dict) and bool({"subagent", "internal"} & set(origin))
        self.parent = dig(origin, "subagent", "thread_spawn", "parent_thread_id") or self.parent
        if purpose == "automation":
            self.started = "scheduled"
        elif origin in ("vscode", None):  # the label of any program that drives Codex through its server
            self.started = "interactive" if text_of(originator).lower() in _INTERACTIVE_CLIENTS else ""
        else:
            self.started = _STARTS.get(text_of(origin), "")


def is_injected(text: str) -> bool:
    """Whether text in the user's role has the form of what Codex puts there itself."""
    text = text.strip()
    tag = _INJECTED_TAG.match(text)
    return text.endswith(f"</{tag.group(1)}>") if tag else text.startswith(_INJECTED_OPENINGS)


def typed_text(blocks: Sequence[Any]) -> str:
    """The words of a prompt without its attachments, which each store writes differently."""
    texts = (block if isinstance(block, str) else block.get("text") for block in blocks)
    return "\n".join(text for text in texts if text and not _ATTACHMENT_LABEL.fullmatch(text))


def prompt_events(thread: Thread, blocks: Sequence[Any], time: Any, key: Any = None) -> Events:
    text, typed = text_of(list(blocks)), typed_text(blocks).strip()
    if thread.is_imported:
        yield thread.imported("prompt", typed, time, key)
        return
    if thread.is_subagent:
        yield thread.system("context", text, time, key=key, twin=typed, actor="agent")
        return
    if typed.startswith(_IDE_OPENINGS) and _IDE_REQUEST in typed:
        added, _, text = text.partition(_IDE_REQUEST)
        text, typed = text.strip(), typed.partition(_IDE_REQUEST)[2].strip()
        yield thread.system("context", added, time, key=key, twin=added.strip())
    is_heartbeat = typed.startswith("<heartbeat>") and typed.endswith("</heartbeat>")  # an automation's scheduled turn
    yield thread.user(text, time, key=key, twin=typed, actor="program" if is_heartbeat else thread.prompter)


def reply_events(thread: Thread, text: str, time: Any, key: Any = None) -> Events:
    if text == _IMPORT_MARK:
        note = "imported from another agent: the turns before this one did not run here"
        yield thread.system("session", note, time, key=key, twin=note, target="imported")
        return
    if thread.is_imported:
        yield thread.imported("reply", text, time, key)
        return
    # The display copies hold a plan apart from its reply, and no citations of memory.
    for piece in _PLAN_TAG.split(text):
        yield thread.assistant(piece, time, key=key, twin=piece.partition("<oai-mem-citation>")[0].strip())


def reasoning_text(summary: Any, content: Any) -> str:
    parts: List[Any] = [*(summary or ()), *(content or ())]
    return "\n\n".join(filter(None, map(text_of, parts)))


def thought_event(thread: Thread, text: str, time: Any, key: Any = None) -> Optional[Event]:
    return thread.thinking(text, time, key=key, twin=text.strip())


def typed_command(thread: Session, command: str, time: Any, key: Any = None, call_id: Any = None) -> Event:
    """A command that the person ran with `!`."""
    command = command.strip()
    return thread.call(
        "user_shell",
        call_id,
        command,
        time,
        key=key,
        twin="!" + command,
        actor="person",
        action="shell",
        target=command,
    )


def typed_command_message(thread: Thread, text: str, time: Any, key: Any) -> Events:
    """The message by which Codex tells the model of such a command."""
    yield typed_command(thread, command_in(text), time, key)
    output = (between(text, "result") or "").strip("\n")
    code = re.match(r"Exit code: (-?\d+)", output)
    yield thread.result(thread.last_call, output, time, key=key, actor="person", exit_code=code and code.group(1))


def command_in(message: str) -> str:
    return (between(message.partition("\n<result>\n")[0], "command") or "").strip()


# Display items for tool use: in snake case in a rollout, in camel case in the history database


class Use(NamedTuple):
    """One use of a tool, from its start to its end."""

    name: str
    arguments: Any
    action: str = ""
    target: Optional[str] = None
    output: Any = None
    verdict: Verdict = Verdict()
    is_typed: bool = False


def _either(item: Item, *names: str) -> Any:
    return next((item[name] for name in names if item.get(name) is not None), None)


def _status(item: Item) -> Verdict:
    return Verdict("error" if item.get("success") is False else _OUTCOMES.get(text_of(item.get("status")), ""))


def command_use(item: Item) -> Use:
    argv, code = item["command"], _either(item, "exit_code", "exitCode")
    line = unwrap(argv) if isinstance(argv, str) else command_line(argv)
    verdict = _status(item)
    if type(code) is int and verdict.outcome != "denied":
        verdict = Verdict("error" if code else "ok", code)
    elif verdict.outcome == "ok":
        verdict = Verdict()
    output = _either(item, "aggregated_output", "aggregatedOutput", "stdout")
    arguments = {"command": argv, "cwd": path_of(item.get("cwd"))}
    is_typed = item.get("source") in ("user_shell", "userShell")
    return Use("commandExecution", arguments, "shell", line, output, verdict, is_typed)


def file_change_use(item: Item) -> Use:
    changes = item["changes"]
    if isinstance(changes, dict):
        kinds = {path: change.get("type") for path, change in changes.items()}
    else:
        kinds = {change["path"]: dig(change, "kind", "type") for change in changes}
    action = "delete" if set(kinds.values()) == {"delete"} else "write"
    output = [item.get("stdout"), item.get("stderr")]
    return Use("fileChange", {"changes": changes}, action, "\n".join(kinds), output, _status(item))


def mcp_use(item: Item) -> Use:
    call, result, verdict = item.get("invocation") or item, item.get("result"), _status(item)
    failure = dig(item, "error", "message") or dig(result, "Err")
    if dig(result, "Ok"):
        result, verdict = result["Ok"], Verdict("ok")  # type: ignore[index]
    if failure or dig(result, "isError") or dig(result, "is_error"):
        verdict = Verdict("error")
    server, tool = call["server"], call["tool"]
    output = failure or dig(result, "content") or result
    return Use(f"mcp__{server}__{tool}", call.get("arguments"), "mcp", f"{server}/{tool}", output, verdict)


def _dynamic_use(item: Item) -> Use:
    output = _either(item, "content_items", "contentItems", "error")
    return Use(item["tool"], item.get("arguments"), output=output, verdict=_status(item))


def _agent_use(item: Item) -> Use:
    agents = _either(item, "receiver_thread_ids", "receiverThreadIds")
    arguments = {"prompt": item.get("prompt"), "agents": agents}
    action = "subagent" if item.get("prompt") else "other"
    states = _either(item, "agents_states", "agentsStates")
    return Use(item["tool"], arguments, action, text_of(agents), states, _status(item))


def web_search_use(item: Item) -> Use:
    action = item.get("action") or {"query": item.get("query")}
    return Use("web_search", action, "web", text_of(_web_target(action) or item.get("query")), item.get("results"))


def image_generation_use(item: Item) -> Use:
    arguments = {"prompt": _either(item, "revised_prompt", "revisedPrompt")}
    image = describe_base64(item["result"], "image") if item.get("result") else None
    path = text_of(_either(item, "saved_path", "savedPath"))
    return Use("image_generation", arguments, "other", path, image, _status(item))


# By the item's type in lower case.
USES: Dict[str, Callable[[Item], Use]] = {
    "commandexecution": command_use,
    "filechange": file_change_use,
    "mcptoolcall": mcp_use,
    "dynamictoolcall": _dynamic_use,
    "collabagenttoolcall": _agent_use,
    "websearch": web_search_use,
    "imagegeneration": image_generation_use,
    "imageview": lambda item: Use("view_image", {"path": path_of(item["path"])}),
}


def use_events(thread: Thread, use: Use, call_id: Any, began: Any, ended: Any, key: Any = None) -> Events:
    if use.is_typed:
        yield typed_command(thread, use.target or "", began, key, call_id)
    else:
        twin = use.target if use.action == "web" else call_id  # some releases store a search without its id
        yield thread.call(
            use.name, call_id, use.arguments, began, key=key, twin=twin, action=use.action, target=use.target
        )
    if use.output is not None or use.verdict.outcome:
        yield thread.result(
            thread.last_call,
            use.output,
            ended,
            key=key,
            actor="person" if use.is_typed else "agent",
            outcome=use.verdict.outcome,
            exit_code=use.verdict.exit_code,
        )
