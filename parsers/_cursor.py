"""The tools, messages and settings that Cursor's editor, CLI and transcripts share.

The stores have few ids in common, so each prompt, command and edit is given a twin by which its copies match.
"""

import re
from typing import Any, Callable, Dict, Iterator, List, Optional, Tuple

from . import _settings
from ._chat import blocks_of, outline
from ._content import dig, text_of
from ._contract import Event, Events, Session, Source
from ._settings import endpoint_setting, grants, hooks_setting, mode, servers_setting, setting_rows, settings_store
from ._tools import Tool, patch_paths, path_of
from ._vscdb import is_current

# From a kind (`text`, `call` or `result`) and a text or call id to its time, where another record has it.
TimeOf = Callable[[str, str], Any]

# Tools
_PATH_KEYS = (
    *("path", "file_path", "filePath", "target_file", "targetFile", "relativeWorkspacePath", "relative_workspace_path"),
    *("target_notebook", "target_directory", "targetDirectory", "directoryPath", "effectiveUri", "paths"),
)
_QUERY_KEYS = ("pattern", "query", "glob_pattern", "globPattern", "search_term", "searchTerm")
# Either half may hold the separator, so the split is a guess unless the call's parameters name the server.
MCP_NAMES = r"mcp(?:-(.+)-([^-]+)|_([^_]+)_(.+))"

# A user's message
_TIMESTAMP = re.compile(r"<timestamp>([^<]{1,100})</timestamp>")
_DATE = re.compile(
    r"([A-Z][a-z]{2})[a-z]* (\d\d?), (\d{4}),? (?:at )?(\d\d?):(\d\d)(:\d\d)?\s?([AP]M)? "
    r"\((?:UTC|GMT)(?:([+-])(\d\d?)(?::?(\d\d))?)?\)"
)
_MONTHS = "JanFebMarAprMayJunJulAugSepOctNovDec"
# Cursor's own tags are words joined by `_`, which those of HTML never are.
_INJECTED = re.compile(r"\s*<([a-z]+(?:_[a-z]+)+|rules|timestamp|system-reminder)(?:\s[^>]{0,500})?>")
_SUMMARY = "[Previous conversation summary]"
_MENTION = re.compile(r"@\S+")

# Messages as sent to the model
_EXIT_CODE = re.compile(r"\s*Exit code: (-?\d{1,10})\b")
_OUTCOMES = (
    ("denied", ("rejected", "permissionDenied")),
    ("error", ("failure", "error", "timeout", "spawnError", "fileNotFound")),
    ("ok", ("success",)),
)

# Settings
APPROVAL_MODES = {"unrestricted": "off", "allowlist": "partial", "auto-review": "partial"}
_SETTINGS_FILES = ("mcp.json", "hooks.json", "cli-config.json", "cli.json", "permissions.json")
SETTINGS_STORE = settings_store(
    [f"{folder}/{name}" for folder in (".cursor", "cursor", "plugins/local/*") for name in _SETTINGS_FILES],
    {
        "mcpServers": servers_setting,
        "hooks": hooks_setting,
        "approvalMode": mode(APPROVAL_MODES),
        "permissions.allow": grants("partial"),
        "terminalAllowlist": grants("partial"),
        "mcpAllowlist": grants("partial"),
    },
)


# Tools, under the editor's names and the model's


def _path(arguments: Any) -> Any:
    path = next(filter(None, map(arguments.get, _PATH_KEYS)), "")
    return path if isinstance(path, list) else path_of(path)


def _patched(arguments: Any) -> Any:
    if not isinstance(arguments, dict):
        return patch_paths(arguments)
    return patch_paths(arguments.get("input") or arguments.get("patch")) or _path(arguments)


def mcp_target(arguments: Any) -> str:
    call = dig(arguments, "tools", 0) or arguments
    server = next(filter(None, map(call.get, ("server", "serverName", "providerIdentifier", "namespace"))), "")
    tool = next(filter(None, map(call.get, ("toolName", "tool_name", "name", "uri"))), "")
    return "/".join(filter(None, map(text_of, (server, tool))))


_TOOL_KINDS = (
    (Tool("shell", ("command", "cmd")), "Shell Bash run_terminal_cmd run_terminal_command run_terminal_command_v2"),
    (Tool("shell", "chars"), "WriteShellStdin write_shell_stdin"),
    (Tool("read", _path), "Read ReadFile read_file read_file_v2 ReadLints read_lints"),
    (Tool("search", _path), "LS list_dir list_dir_v2"),
    (Tool("write", _path), "Write write write_file create_file Edit StrReplace MultiEdit MultiStrReplace EditNotebook"),
    (Tool("write", _path), "edit_file edit_file_v2 search_replace edit_notebook reapply"),
    (Tool("write", _patched), "ApplyPatch apply_patch"),
    (Tool("delete", _path), "Delete delete_file"),
    (Tool("search", _QUERY_KEYS), "Grep grep rg grep_search ripgrep_search ripgrep_raw_search search"),
    (Tool("search", _QUERY_KEYS), "Glob glob_file_search file_search"),
    (Tool("search", _QUERY_KEYS), "SemanticSearch codebase_search semantic_search_full"),
    (Tool("web", ("url", *_QUERY_KEYS)), "WebSearch web_search WebFetch web_fetch Fetch fetch mcp_web_fetch"),
    (Tool("mcp", mcp_target), "CallMcpTool call_mcp_tool CallDynamicTool FetchMcpResource read_mcp_resource"),
    (Tool("mcp", mcp_target), "ListMcpResources list_mcp_resources"),
    (Tool("subagent", ("description", "name", "prompt")), "Task task task_v2 Subagent"),
)
TOOLS: Dict[str, Tool] = {name: tool for tool, names in _TOOL_KINDS for name in names.split()}


# A user's message: the prompt, its time, and the context wrapped round it


def twin_of(session: Session, text: str) -> str:
    """The session's id keeps equal prompts of other sessions apart. Stores spell mentions differently."""
    return f"{session.id} {_MENTION.sub('@', text)}"


def twinned(event: Event) -> Event:
    """Give a command or an edit its twin. An edit goes by file name, since only some stores have the full path."""
    if event.action == "shell":
        event.twin = f"{event.session.id} {event.target}"
    elif event.action in ("write", "delete") and event.target:
        event.twin = f"{event.session.id} {event.action} " + re.split(r"[/\\]", event.target)[-1]
    return event


def prompt(session: Session, text: str, time: Any = None, key: Any = None, is_brief: bool = False) -> Optional[Event]:
    twin = twin_of(session, text)
    if is_brief or session.parent:
        return session.system("context", text, time, key=key, twin=twin, actor="agent")
    return session.user(text, time, key=key, twin=twin)


def _split_query(text: str) -> Tuple[str, str, str]:
    """What the person typed, with the context before and after it. The context may itself quote Cursor's tags."""
    at = 0
    while True:
        tag = _INJECTED.match(text, at)
        if not tag or tag.group(1) == "user_query":
            break
        end = text.find(f"</{tag.group(1)}>", at)
        if end < 0 and "<user_query>" in text[at:]:
            break
        at = len(text) if end < 0 else end + len(tag.group(1)) + 3
    before, opened, rest = text[at:].partition("<user_query>")
    query, closed, after = rest.rpartition("</user_query>")
    if not opened or (before.strip() and not closed):
        return text[:at], text[at:].strip(), ""
    return (text[:at] + before, query.strip(), after) if closed else (text[:at], rest.strip(), "")


def _typed_text(text: str) -> str:
    return _split_query(text)[1]


def user_message(session: Session, text: str, time: Any = None) -> Events:
    before, typed, after = _split_query(text)
    stamp = _TIMESTAMP.search(before)
    time = time or (stamp and _iso_time(stamp.group(1)))
    if text.lstrip().startswith(_SUMMARY):
        yield session.system("compaction", text, time, twin=twin_of(session, text))
        return
    context = (_TIMESTAMP.sub("", before, 1) + after).strip()
    yield session.system("context", context, time, twin=twin_of(session, context))
    yield prompt(session, typed, time)


def _iso_time(text: str) -> str:
    """`Monday, Oct 19, 2026, 9:20 PM (UTC-4)` as ISO 8601. Another form is passed on, for the clock to judge."""
    match = _DATE.search(text)
    if not match or match.group(1) not in _MONTHS:
        return text
    month, day, year, hour, minute, second, half, sign, zone_hour, zone_minute = match.groups("")
    hours = int(hour) % 12 + (12 if half == "PM" else 0) if half else int(hour)
    date = f"{year}-{_MONTHS.index(month) // 3 + 1:02}-{day:0>2}"
    return f"{date}T{hours:02}:{minute}{second}{sign or '+'}{zone_hour:0>2}:{zone_minute:0>2}"


# Messages as sent to the model, which the CLI and the editor store as blobs named by their hash


def as_message(source: Source, data: Any) -> Optional[Dict[str, Any]]:
    """None for a blob of another kind: a protobuf node, or a file that a tool read."""
    head = data[:200] if isinstance(data, (str, bytes)) else ""
    head = head.decode("latin-1") if isinstance(head, bytes) else head
    if head.startswith("7b22"):
        return as_message(source, bytes.fromhex(text_of(data)))
    if not head.startswith("{"):
        return None
    try:
        message = source.loads(data)
    except ValueError:
        if '"role"' in head:
            raise
        return None
    return message if "role" in message and "content" in message else None


def _blocks(message: Dict[str, Any]) -> List[Any]:
    return blocks_of(message["content"] or [])


def _user_text(message: Dict[str, Any]) -> str:
    return "\n".join(text_of(block) for block in _blocks(message) if block.get("type") == "text")


def marks_of(message: Dict[str, Any]) -> Iterator[Tuple[str, str]]:
    """What tells that another record is of the same message: the ids of its calls, or failing those its text."""
    calls = [text_of(block["toolCallId"]) for block in _blocks(message) if block.get("toolCallId")]
    yield from (("call", call_id) for call_id in calls)
    if not calls and message["role"] == "user":
        yield "text", _typed_text(_user_text(message))
    elif not calls:
        yield "text", _user_text(message) or text_of(dig(message, "content", 0, "text"))


class Messages:
    def __init__(self, session: Session, time_of: TimeOf = lambda _kind, _mark: None) -> None:
        self._session, self._time_of = session, time_of

    def read(self, message: Dict[str, Any]) -> Events:
        session, role, options = self._session, message["role"], dig(message, "providerOptions", "cursor")
        if dig(options, "isSummary"):
            yield session.system("compaction", message["content"])
        elif role == "user":
            text = _user_text(message)
            yield from user_message(session, text, self._time_of("text", _typed_text(text)))
            attached = [block for block in _blocks(message) if block.get("type") != "text"]
            yield session.system("context", attached, name="attachments")
        elif role in ("assistant", "tool"):
            models = (dig(holder, "providerOptions", "cursor", "modelName") for holder in (message, *_blocks(message)))
            session.model = next(filter(None, models), session.model)
            yield from (self._block(block, dig(options, "highLevelToolCallResult")) for block in _blocks(message))
        elif role != "system":
            session.current_source.unknown(f"role:{role}")

    def _block(self, block: Dict[str, Any], verdict: Any) -> Optional[Event]:
        session, kind, call_id = self._session, block["type"], text_of(block.get("toolCallId"))
        if kind in ("text", "reasoning"):
            speak, text = session.assistant if kind == "text" else session.thinking, text_of(block.get("text"))
            return speak(text, self._time_of("text", text))
        if kind == "tool-call":
            arguments = block.get("args", block.get("input"))
            return twinned(session.call(block["toolName"], call_id, arguments, self._time_of("call", call_id)))
        if kind == "tool-result":
            return self._result(block, call_id, verdict)
        if kind != "redacted-reasoning":
            session.current_source.unknown(f"block:{kind}")
        return None

    def _result(self, block: Dict[str, Any], call_id: str, verdict: Any) -> Event:
        session, name = self._session, text_of(block.get("toolName"))
        output = dig(verdict, "output")
        output = output if isinstance(output, dict) else {}
        text = outline(block.get("result") or block.get("output") or block.get("experimental_content") or output)
        outcome = next((outcome for outcome, cases in _OUTCOMES if output.keys() & cases), "")
        exit_code = dig(output, "success", "exitCode") or dig(output, "failure", "exitCode")
        stated = session.classify(name, {})[0] == "shell" and _EXIT_CODE.match(text)
        exit_code = int(stated.group(1)) if stated else exit_code
        if outcome != "denied" and (exit_code or dig(verdict, "isError") or block.get("isError")):
            outcome = "error"
        time = self._time_of("result", call_id)
        return session.result(call_id, text, time, name=name, outcome=outcome, exit_code=exit_code)


# Settings


def _auto_run_modes(session: Session, name: str, modes: Any) -> Events:
    for entry in modes:
        if entry.get("autoRun") or entry.get("fullAutoRun"):
            switch, approval = ("fullAutoRun", "off") if entry.get("fullAutoRun") else ("autoRun", "partial")
            # Running everything is a refinement of auto-run, and may stay set when that is switched off.
            approval = approval if entry.get("autoRun", True) else ""
            yield _settings.standing_permission(session, f"{name}.{entry.get('id')}.{switch}", True, approval)


_STATE_SETTINGS = {
    "composerState.modes4": _auto_run_modes,
    "composerState.useYoloMode": grants("partial"),
    "composerState.yoloEnableRunEverything": grants("off"),
    "composerState.yoloCommandAllowlist": grants("partial"),
    "composerState.mcpAllowedTools": grants("partial"),
    "openAIBaseUrl": endpoint_setting,
}


def _on_state(source: Source, _key: str, state: Any) -> Events:
    return setting_rows(Session(source), state if is_current(source) else {}, _STATE_SETTINGS)


STATE_ITEMS = {r".*persistentStorage\.applicationUser": _on_state}


def remote_control(source: Source) -> Events:
    """The key says enough, and its value may be a credential."""

    def on_row(row: Any) -> Events:
        text = f"this machine is enrolled to be driven remotely ({text_of(row['key'])})"
        yield Session(source).system("other", text, name="remote_control")

    prefix = ("key", "remoteAgentHost.enrolled.")
    return source.each(source.database().rows("ItemTable", prefix=prefix, columns=("key",)), on_row)
