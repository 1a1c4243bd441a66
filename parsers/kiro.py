"""Kiro's IDE and CLI, and Amazon Q before them, have used five stores, and all are read. The CLI's log dates only
prompts and records no approvals; the current IDE records approvals, and dates a call when it finished.

Amazon Q keeps one conversation per directory and overwrites it. The oldest IDE chats hold tool output without the
calls. The CLI words a refusal and an interruption alike, so a call that it marks as cancelled is an `error`.
"""

import collections
import contextlib
import hashlib
import itertools
import re
from typing import Any, Counter, Dict, Iterator, Optional, Set, Tuple

from . import _settings, _time
from ._chat import blocks_of
from ._content import between, describe_bytes, dig, maybe_json, required_text, text_of, to_json
from ._contract import IGNORE, Event, Events, Files, Group, Held, Parser, Row, Session, Source, Store, Tool
from ._history import read_line_history, typed_input
from ._speakers import sift
from ._transcripts import Repeats, check_version, expect, fingerprint, peek_json

Record = Dict[str, Any]

_SHELLS = ("shell", "execute_bash", "execute_cmd", "execute_pwsh", "executeBash", "executePwsh", "executeCmd")
_INTERRUPTED = "The user interrupted the tool execution"
_SESSION_FILES = "kiro.kiroagent/workspace-sessions/*/*.json"
_EXECUTION_FILES = "kiro.kiroagent/*/414d1636299d2b9e4ce7e17fb11f63e9/*"
_CHAT_FILES = "kiro.kiroagent/*/*.chat"
_READS = ("read", "fs_read", "fsRead", "imageRead", "read_file", "read_files", "readFile", "readFiles", "read_code")
_WRITES = ("write", "fs_write", "fsWrite", "fs_append", "str_replace", "create", "replace", "append", "edit_code")
_SEARCHES = ("grep", "glob", "ls", "code", "search", "grep_search", "file_search", "list_directory", "knowledge")
_SUBAGENTS = ("subagent", "use_subagent", "agent_crew", "delegate", "invoke_sub_agent", "invokeSubAgent")

_PROGRAM_REPLIES = ("Tool uses were interrupted, waiting for", "Response timed out - message took too long")
_PROGRAM_PROMPTS = (
    _INTERRUPTED,
    "I deny this tool request. Ask a follow up",
    "You took too long to respond - try to split",
    "The generated tool was too large, try again",
    "[SYSTEM NOTE: This is an automated",
)
_REFUSED_BY_PERSON = re.compile(r"Tool use was denied by the user|User denied tool execution")
_REFUSED_BY_RULE = re.compile(r"Tool use (?:with \S{1,200} )?was rejected because the arguments")
_CLI_EXIT_STATUS = re.compile(r"(?:exit (?:status|code): )?(-?\d{1,10})")

_CLI_TURNS = ("session_state", "conversation_metadata", "user_turn_metadatas")
_CLI_MARKERS = {
    "Clear": "The conversation was cleared.",
    "ResetTo": "The conversation was rewound.",
    "CancelledPrompt": "The latest prompt was cancelled.",
}

_TOOL_LIST = "\n[Tool uses: "
_BUILT_IN_SERVER = "native___"
_ANSWERS = ("y", "n", "t")  # to the question whether a tool may run

_IDE_EXIT_CODE = re.compile(r"Exit Code: (-?\d{1,10})\s*\Z")
_UNKNOWN_EXIT = "-1"  # what the terminal reports when it could not tell

_SESSION_INDEX = "sessions.json"
_INJECTED = ("<identity>", "# System Prompt", "# Identity", "## Included Rules", "<EnvironmentContext>")
_CANNED_REPLIES = ("On it.", "I will follow these instructions.")
_AUTONOMY = {"Supervised": "on", "Autopilot": "partial"}
_ACTION_OUTCOMES = {"Success": "ok", "Accepted": "ok", "Rejected": "denied", "Error": "error", "Canceled": "error"}
_BOOKKEEPING_ACTIONS = ("model", "intentClassification")


# What the stores share: tool results, and the messages that the program words itself.


def _prompt_event(session: Session, text: str, time: Any) -> Optional[Event]:
    if text.startswith(_PROGRAM_PROMPTS):
        return session.system("context", text, time)
    return session.system("context", text, time, actor="agent") if session.parent else session.user(text, time)


def _reply_event(session: Session, text: str, time: Any) -> Optional[Event]:
    return session.system("other", text, time) if text.startswith(_PROGRAM_REPLIES) else session.assistant(text, time)


def _result_event(session: Session, call_id: Any, status: Any, items: Any, time: Any, refused: bool = False) -> Event:
    """A command's status is success even when it failed, so its exit status decides."""
    values = [_value_of(item) for item in items] if isinstance(items, list) else [items]
    ran: Dict[str, Any] = next((value for value in values if isinstance(value, dict) and "exit_status" in value), {})
    text = text_of([[ran.get("stdout"), ran.get("stderr")] if value is ran else value for value in values])
    exit_status = _CLI_EXIT_STATUS.fullmatch(text_of(ran.get("exit_status")))
    outcome, approval = {"success": "ok", "error": "error"}.get(text_of(status).lower(), ""), ""
    if outcome != "ok" and (refused or _REFUSED_BY_PERSON.match(text)):
        outcome, approval = "denied", "person"
    elif outcome != "ok" and _REFUSED_BY_RULE.match(text):
        outcome, approval = "denied", "rule"
    elif text_of(ran.get("exit_status")).startswith("signal"):
        outcome = "error"
    elif outcome == "ok" and (ran or session.tool_of(call_id) in _SHELLS):
        outcome = ""
    exit_code = exit_status and exit_status.group(1)
    return session.result(call_id, text, time, outcome=outcome, exit_code=exit_code, approval=approval)


def _value_of(item: Any) -> Any:
    """The value in `{kind, data}` or in `{Text: ...}`, with a picture described."""
    if isinstance(item, dict):
        item = item["data"] if "kind" in item and "data" in item else item.get("Text", item.get("Json", item))
    pixels = dig(item, "source", "data") or dig(item, "source", "Bytes")
    return (
        describe_bytes(bytes(pixels), f"image/{text_of(item.get('format')).lower()}") if type(pixels) is list else item
    )


# The CLI's event log, `sessions/cli/<id>.jsonl`, with the header and the input history beside it.


def _described_by_header(session: Session, header: Any) -> Session:
    session.project, session.title = dig(header, "cwd"), dig(header, "title")
    session.model = dig(header, "session_state", "rts_model_state", "model_info", "model_id")
    session.time = dig(header, "created_at")
    # `session_created_reason` says "subagent" of a person's own sessions too, so only a parent's id counts.
    if dig(header, "session_created_reason") in (None, "subagent"):
        session.parent = dig(header, "parent_session_id")
    return session


def read_cli_header(source: Source) -> Events:
    header = source.json()
    session = _described_by_header(Session(source, source.stem), header)
    if dig(header, *_CLI_TURNS):
        yield session.trace(
            "its header file", header.get("updated_at"), certain=not source.near(source.stem + ".jsonl")
        )
    permissions = dig(header, "session_state", "permissions")
    for setting in ("trusted_tools", "allowed_commands"):
        granted, source.ref = dig(permissions, setting), f"session_state.permissions.{setting}"
        if granted:
            time = _time.borrowed(header.get("updated_at"))
            yield session.permission(granted, "partial", time, text=to_json({setting: granted}))


def read_cli_history(source: Source) -> Events:
    session = _described_by_header(Session(source, source.stem), peek_json(source.near(source.stem + ".json")))
    return read_line_history(source, session, "shell")


def read_cli_log(source: Source) -> Events:
    log = _CliLog(source)
    # A conversation taken over from the database keeps its id, and stays there too.
    return Repeats().keyed(source.each(_joined_replies(source), _CLI_RECORDS, log, by=log.kind_of), log.id)


class _CliLog(Session):
    def __init__(self, source: Source) -> None:
        super().__init__(source, source.stem)
        header = peek_json(source.near(source.stem + ".json"))
        _described_by_header(self, header)
        self.servers = _mcp_calls(source)
        turns = dig(header, *_CLI_TURNS)
        self.turn_ends = {
            text_of(dig(turn, "message_ids", -1)): _time.parse(dig(turn, "end_timestamp"))
            for turn in _settings.list_of(turns)
        }

    def kind_of(self, record: Record) -> Any:
        check_version(self.source, record.get("version"), ("v1",))
        return record["kind"]

    def time_of(self, message: Record) -> Any:
        end = self.turn_ends.get(text_of(message.get("message_id")) or "none")
        # Cut to seconds as prompts are, or the next prompt could come before this turn's end.
        return dig(message, "meta", "timestamp") or (end and _time.borrowed(end.milliseconds // 1000))


def _mcp_calls(source: Source) -> Dict[str, str]:
    """Only a call's result says which server the tool belongs to."""
    targets = {}
    for line in source.peek().lines():
        results = dig(maybe_json(line), "data", "results") if '"Mcp"' in line else None
        for call_id, result in results.items() if isinstance(results, dict) else ():
            with contextlib.suppress(AttributeError):
                tool = {key.replace("_", "").lower(): name for key, name in dig(result, "tool", "kind", "Mcp").items()}
                targets[call_id] = f"{tool.get('servername', '')}/{tool.get('toolname', '')}"
    return targets


def _joined_replies(source: Source) -> Iterator[Held]:
    """A reply can be written in pieces: consecutive lines with one id."""
    held: Optional[Held] = None
    for record in source.jsonl():
        if held and _reply_id(record) and _reply_id(record) == _reply_id(held.record):
            held.record["data"]["content"] += record["data"]["content"]
            source.used()
            continue
        finished, held = held, source.hold(record)
        if finished:
            yield finished
    if held:
        yield held


def _reply_id(record: Record) -> Any:
    is_reply = record.get("kind") == "AssistantMessage" and isinstance(dig(record, "data", "content"), list)
    return is_reply and record["data"].get("message_id")


def _on_cli_message(log: _CliLog, record: Record) -> Events:
    message = record["data"]
    time = log.time_of(message)
    content = message["content"]
    content = [{"kind": "text", "data": content}] if isinstance(content, str) else content
    for spoken, blocks in itertools.groupby(content, lambda block: dig(block, "kind") in ("text", "image")):
        if not spoken:
            yield from log.source.each(blocks, _CLI_BLOCKS, log, time, by="kind")
            continue
        texts = [text_of(_value_of(block)) for block in blocks if "data" in block or len(block) > 1]
        if record["kind"] == "AssistantMessage":
            yield _reply_event(log, "".join(texts), time)
        elif record["kind"] == "Prompt":
            yield _prompt_event(log, text_of(texts), time)
        else:
            yield log.system("context", texts, time)
    context = dig(message, "meta", "additional_context") or dig(message, "meta", "additionalContext")
    yield log.system("context", context, time)


def _on_cli_thinking(log: _CliLog, time: Any, block: Record) -> Events:
    yield log.thinking(block["data"].get("text") if isinstance(block["data"], dict) else block["data"], time)


def _on_cli_call(log: _CliLog, time: Any, block: Record) -> Events:
    call = block["data"]
    server = log.servers.get(text_of(call.get("toolUseId")))
    yield log.call(
        call["name"], call.get("toolUseId"), call.get("input"), time, action="mcp" if server else "", target=server
    )


def _on_cli_result(log: _CliLog, time: Any, block: Record) -> Events:
    result = block["data"]
    yield _result_event(log, result.get("toolUseId"), result.get("status"), result.get("content"), time)


def _on_compaction(log: _CliLog, record: Record) -> Events:
    yield log.system("compaction", dig(record, "data", "summary") or "The conversation was compacted.")


def _on_marker(log: _CliLog, record: Record) -> Events:
    yield log.system("session", [_CLI_MARKERS[record["kind"]], record.get("data")])


_CLI_BLOCKS = {
    "thinking": _on_cli_thinking,
    "redactedThinking": IGNORE,
    "toolUse": _on_cli_call,
    "toolResult": _on_cli_result,
}
_CLI_RECORDS = {
    **dict.fromkeys(("Prompt", "AssistantMessage", "ToolResults"), _on_cli_message),
    **dict.fromkeys(_CLI_MARKERS, _on_marker),
    "Compaction": _on_compaction,
}


# The conversations in `data.sqlite3`, from Amazon Q and the CLI. The tables of credentials are never opened.


def read_database(source: Source) -> Events:
    for table in ("conversations_v2", "conversations"):
        yield from source.each(source.database().rows(table), _on_saved_chat, source)


def _on_saved_chat(source: Source, row: Row) -> Events:
    state = source.json_in(text_of(row["value"]))
    chat = _SavedChat(source, state.get("conversation_id") or row["conversation_id"], project=row["key"])
    chat.model = dig(state, "model_info", "model_id") or state.get("model")
    chat.servers = _servers_by_tool(state)
    history = state.get("history") or []
    chat.time = row["created_at"] or dig(history, 0, "user", "timestamp")
    summary = state.get("latest_summary")
    if summary:
        time = dig(summary, 1, "stream_end_timestamp_ms")
        yield chat.system("compaction", summary[0] if isinstance(summary, list) else summary, time, key=(chat.id, 0))
    # A tangent sets the main conversation aside, and starts from a copy of it.
    aside = [entry for entry in dig(state, "tangent_state", "main_history") or () if entry not in history]
    repeats = Repeats()
    yield from repeats.keyed(source.each(aside, _on_saved_turn, chat, ref="tangent_state.main_history"), chat.id)
    yield from repeats.keyed(source.each(history, _on_saved_turn, chat, ref="history"), chat.id)
    if state.get("next_message"):
        yield from repeats.keyed(_on_saved_user(chat, None, state["next_message"]), chat.id)
    expect(source, state, "transcript")
    yield from _plain_copy(chat, state.get("transcript") or [])


class _SavedChat(Session):
    def __init__(self, source: Source, id: Any, project: Any) -> None:
        super().__init__(source, id, project=project)
        self.said: Counter[str] = collections.Counter()
        self.servers: Dict[str, str] = {}


def _servers_by_tool(state: Record) -> Dict[str, str]:
    """The MCP server of each tool that was on offer when the conversation was last saved."""
    offered = (
        (server, tool)
        for server, _ in _settings.members(state, "tools")
        for _, tool in _settings.members(state, "tools", server)
    )
    names = ((server, text_of(dig(tool, "ToolSpecification", "name"))) for server, tool in offered)
    return {name: server for server, name in names if name and server != _BUILT_IN_SERVER}


def _on_saved_turn(chat: _SavedChat, entry: Any) -> Events:
    """The first releases store a pair, the later ones an object."""
    user, assistant = entry[:2] if isinstance(entry, list) else (entry.get("user"), entry.get("assistant"))
    request = dig(entry, "request_metadata")
    chat.model = dig(request, "model_id") or chat.model
    requested = _time.borrowed(dig(request, "request_start_timestamp_ms"))
    yield from chat.source.each([user] if user else (), _on_saved_user, chat, requested)
    time = dig(request, "stream_end_timestamp_ms")
    for kind, body in (assistant or {}).items():
        if kind not in ("Response", "ToolUse"):
            chat.source.unknown(f"assistant:{kind}")
            continue
        text = text_of(body.get("content"))
        chat.said[text.strip()] += 1
        yield chat.thinking(dig(body, "thinking", "text"), time)
        yield _reply_event(chat, text, time)
        for call in body.get("tool_uses") or ():
            event = chat.call(call["name"], call.get("id"), call.get("args", call.get("orig_args")), time)
            if event.tool_name in chat.servers:
                own_name = text_of(call.get("orig_name") or event.tool_name).rpartition("___")[2]
                event.action, event.target = "mcp", f"{chat.servers[event.tool_name]}/{own_name}"
            yield event


def _on_saved_user(chat: _SavedChat, requested: Any, user: Record) -> Events:
    time = user.get("timestamp") or requested
    chat.project = chat.project or dig(user, "env_context", "env_state", "current_working_directory")
    for kind, body in user["content"].items():
        if kind not in ("Prompt", "ToolUseResults", "CancelledToolUses"):
            chat.source.unknown(f"user:{kind}")
            continue
        text = text_of(body.get("prompt"))
        # Any answer but yes refuses the waiting calls, and becomes the next prompt.
        refused = kind == "CancelledToolUses" and bool(text) and not text.startswith(_INTERRUPTED)
        for item in body.get("tool_use_results") or ():
            yield _result_event(chat, item.get("tool_use_id"), item.get("status"), item.get("content"), time, refused)
        chat.said[text.strip()] += 1
        yield _prompt_event(chat, text, time)
    yield chat.system("context", user.get("additional_context"), time)
    yield chat.system("context", list(map(_value_of, user.get("images") or ())), time, name="attachments")


def _plain_copy(chat: _SavedChat, lines: Any) -> Events:
    """What only `transcript` still has: turns that a compaction dropped, and the person's own commands."""
    copy = Session(chat.source, chat.id, project=chat.project, time=chat.time)
    copy.secondary = True
    # The history holds the latest turns, so of equal texts it is the earliest that are missing from it.
    surplus = collections.Counter(_plain_text(text_of(line)) for line in lines) - chat.said

    def on_line(line: str) -> Events:
        text = _plain_text(line)
        if surplus[text] <= 0 or text.lower() in _ANSWERS:
            return
        surplus[text] -= 1
        if line.startswith("> "):
            yield typed_input(copy, text, None, "execute_bash")
        else:
            yield _reply_event(copy, text, None) if _TOOL_LIST in line else copy.system("other", text)

    return Repeats().keyed(chat.source.each(lines, on_line, ref="transcript"), chat.id, "transcript")


def _plain_text(line: str) -> str:
    return (line[2:].replace("> \n", "\n") if line.startswith("> ") else line.rsplit(_TOOL_LIST, 1)[0]).strip()


def read_q_history(source: Source) -> Events:
    return read_line_history(source, Session(source), "execute_bash")


# `messages.jsonl`, which the current IDE and the third generation of the CLI write.


class _IdeChat(Session):
    def __init__(self, source: Source, folder: str, header: Any) -> None:
        super().__init__(source, dig(header, "id") or folder, title=dig(header, "title"), time=dig(header, "createdAt"))
        self.project = dig(header, "workspacePaths", 0) or dig(header, "rootPaths", 0) or dig(header, "cwd")
        self.model = dig(header, "modelId")
        self.written: Dict[str, Set[str]] = {}
        self.questions: Dict[str, str] = {}
        self.answers: Dict[str, str] = {}


def read_ide_header(source: Source) -> Events:
    header = source.json()
    chat = _IdeChat(source, source.parts[-2], header)
    check_version(source, text_of(header.get("schemaVersion", "1")).split(".")[0], ("1",))
    if not source.near("messages.jsonl"):
        yield chat.trace("its header file", header.get("lastModifiedAt"), certain=False)
    elif isinstance(header.get("autopilot"), bool):
        mode, approval = ("autopilot", "partial") if header["autopilot"] else ("supervised", "on")
        text = f"permission mode when the session was last saved: {mode}"
        yield chat.permission(mode, approval, _time.borrowed(header.get("lastModifiedAt")), text=text)


def read_messages(source: Source) -> Events:
    if source.name == "messages.jsonl":
        chat = _IdeChat(source, source.parts[-2], peek_json(source.near("session.json")))
    else:
        chat = _IdeChat(source, source.parts[-3], peek_json(source.near("../session.json")))
        chat.id, chat.parent, chat.title = source.stem, chat.id, ""
    return source.each(source.jsonl(), _on_ide_line, chat)


def _on_ide_line(chat: _IdeChat, record: Record) -> Events:
    payload = record.get("payload", record)
    kind = payload["role"] if payload.get("type") in (None, "message") else payload["type"]
    handle = _IDE_RECORDS.get(kind) or chat.source.unknown(kind) or IGNORE
    yield from handle(chat, payload, record.get("timestamp"))


def _on_ide_user(chat: _IdeChat, payload: Record, time: Any) -> Events:
    chat.written.clear()
    yield _prompt_event(chat, text_of([payload["content"], payload.get("images"), payload.get("documents")]), time)


def _on_ide_assistant(chat: _IdeChat, payload: Record, time: Any) -> Events:
    operation, content = payload.get("operationType"), payload["content"]
    if operation == "Summary":
        yield chat.system("compaction", content, time)
    elif content != "...":  # stands for reasoning that is not shown
        yield (chat.thinking if operation == "Reasoning" else chat.assistant)(content, time)


def _on_ide_call(chat: _IdeChat, payload: Record, time: Any) -> Events:
    """A call is written again each time that its status changes."""
    call_id, arguments = text_of(payload.get("toolCallId")), payload.get("args")
    versions = chat.written.setdefault(call_id, set())
    if call_id and versions and (not arguments or to_json(arguments) in versions):
        return
    versions.add(to_json(arguments))
    answer = chat.answers.get(call_id, "")
    refused = "reject" in answer or payload.get("status") in ("denied", "rejected")
    name = payload.get("toolName") or payload["actionType"]
    yield chat.call(name, call_id, arguments, time, outcome="denied" if refused else "", approval=answer and "person")


def _on_ide_result(chat: _IdeChat, payload: Record, time: Any) -> Events:
    call_id, text = text_of(payload.get("toolCallId")) or chat.last_call, text_of(payload.get("content"))
    answer, is_shell = chat.answers.get(call_id, ""), chat.tool_of(call_id) in _SHELLS
    match = _IDE_EXIT_CODE.search(text[-100:]) if is_shell else None
    exit_code = match.group(1) if match and match.group(1) != _UNKNOWN_EXIT else None
    outcome = "ok" if payload.get("success") is True and not is_shell else ""
    if "reject" in answer or payload.get("success") is False:
        outcome = "denied" if "reject" in answer else "error"
    yield chat.result(call_id, text, time, outcome=outcome, exit_code=exit_code, approval=answer and "person")


def _on_question(chat: _IdeChat, payload: Record, time: Any) -> Events:
    chat.questions[text_of(payload.get("toolCallId"))] = question = text_of(payload.get("question"))
    yield chat.system("other", f"Asked: {question}", time, name=payload.get("interactionType"))


def _on_answer(chat: _IdeChat, payload: Record, time: Any) -> Events:
    call_id, answer = text_of(payload.get("toolCallId")), text_of(payload.get("selectedOption"))
    chat.answers[call_id] = answer
    text = f"Answered {answer or text_of(payload.get('outcome'))}: {chat.questions.pop(call_id, call_id)}"
    yield chat.system("other", text, time, actor=answer and "person")


def _on_context(chat: _IdeChat, payload: Record, time: Any) -> Events:
    yield chat.system("context", payload.get("content") or payload, time)


def _on_other(chat: _IdeChat, payload: Record, time: Any) -> Events:
    yield chat.system("other", to_json(payload), time, name=payload["type"])


_IDE_RECORDS: Dict[str, Any] = {
    **dict.fromkeys(("user", "human"), _on_ide_user),
    **dict.fromkeys(("assistant", "bot"), _on_ide_assistant),
    "tool_call": _on_ide_call,
    "tool_result": _on_ide_result,
    "tool": lambda chat, payload, time: [chat.result(payload.get("toolCallId"), payload["content"], time)],
    "pending_interaction": _on_question,
    "interaction_resolved": _on_answer,
    **dict.fromkeys(("system", "steering_inclusion"), _on_context),
    **dict.fromkeys(("sub_agent_start", "sub_agent_complete"), _on_other),
    **dict.fromkeys(("turn_start", "turn_end", "usage_summary", "session_metadata"), IGNORE),
    **dict.fromkeys(("session_start", "session_event"), IGNORE),
}


# The older IDE. A session's file has its prompts; the work is in a file per execution, of two generations.


def read_executions(files: Files) -> Events:
    store = _OlderIde(files)
    yield from files.matching(_EXECUTION_FILES).each(store.read_execution)
    yield from Files(sorted(files.matching(_CHAT_FILES), key=lambda source: source.mtime)).each(store.read_chat)
    yield from files.matching(_SESSION_FILES).each(store.read_session)


class _OlderIde:
    def __init__(self, files: Files) -> None:
        self.owners: Dict[str, str] = {}  # the session of each execution
        self.projects: Dict[str, str] = {}  # by session id, and by the hash that names a project's folder
        self.created: Dict[str, Any] = {}
        self.starts: Dict[str, Any] = {}  # of the executions that were read
        self.prompted: Set[str] = set()  # executions whose own file gave their prompt
        self.turns: Dict[str, str] = {}  # the session of each run of prompts that a chat file has given
        for source in files.matching(_SESSION_FILES):
            document = peek_json(source)
            for header in _settings.list_of(document) or [document]:
                self._learn(text_of(dig(header, "sessionId")), header)

    def _learn(self, session_id: str, header: Any) -> None:
        project = text_of(dig(header, "workspaceDirectory") or dig(header, "workspacePath"))
        if project:
            folder = hashlib.sha256(project.encode("utf-8", "surrogatepass")).hexdigest()[:32]
            self.projects[session_id] = self.projects[folder] = project
        self.created[session_id] = dig(header, "dateCreated") or self.created.get(session_id)
        for entry in _settings.list_of(dig(header, "history")):
            if dig(entry, "executionId"):
                self.owners[text_of(entry["executionId"])] = session_id

    def read_execution(self, source: Source) -> Events:
        execution = source.json()
        if "executions" in execution:
            return
        name = text_of(execution.get("executionId")) or source.name
        session_id = text_of(execution.get("chatSessionId")) or self.owners.get(name, name)
        project = self.projects.get(session_id) or self.projects.get(source.parts[-3])
        session = Session(source, session_id, project=project, time=execution.get("startTime"))
        yield from source.each(execution["actions"], _on_action, session, ref="actions")
        self.starts[name] = execution.get("startTime")

    def read_chat(self, source: Source) -> Events:
        """Each file repeats the turns before its own."""
        document, folder = source.json(), source.parts[-2]
        name, metadata = text_of(document.get("executionId")) or source.stem, document.get("metadata")
        chains = [folder]
        for entry in document["chat"]:
            if _prompt_in(entry):
                chains.append(fingerprint([chains[-1], _prompt_in(entry)]))
        known = [chain for chain in chains[1:-1] if chain in self.turns]
        session_id = self.owners.get(name) or (self.turns[known[-1]] if known else name)
        session = Session(source, session_id, project=self.projects.get(folder), model=dig(metadata, "modelId"))
        session.time = self.starts[name] = dig(metadata, "startTime")
        turn = 0

        def on_entry(entry: Record) -> Events:
            nonlocal turn
            if _prompt_in(entry):
                turn += 1
            if not known or turn > len(known):
                yield from _on_chat_entry(session, entry)

        yield from source.each(document["chat"], on_entry, ref="chat")
        self.turns.update(dict.fromkeys(chains[1:], session_id))
        if turn:
            self.prompted.add(name)

    def read_session(self, source: Source) -> Events:
        document = source.json()
        if source.name == _SESSION_INDEX:
            yield from source.each(document, _on_listed, source, ref="sessions")
            return
        session_id = text_of(document.get("sessionId")) or source.stem
        session = Session(source, session_id, project=self.projects.get(session_id), title=document.get("title"))
        session.model, session.time = document.get("selectedModel"), self.created.get(session_id)
        history = document["history"]
        yield from source.each(zip(history, [*history[1:], {}]), self._on_entry, session, ref="history")

    def _on_entry(self, session: Session, pair: Tuple[Record, Any]) -> Events:
        entry, following = pair
        role, blocks = entry["message"]["role"], blocks_of(entry["message"].get("content") or [])
        text = text_of((yield from sift(session, blocks)) if role == "user" else blocks)
        execution = text_of(entry.get("executionId") or (dig(following, "executionId") if role == "user" else ""))
        time = _time.borrowed(self.starts.get(execution))
        if role == "user":
            yield None if execution in self.prompted else session.user(text, time)
        elif role != "assistant":
            yield session.system("context", text, time)
        elif execution not in self.starts:
            completions = [dig(log, "completion") for log in _settings.list_of(entry.get("promptLogs"))]
            yield session.assistant(text_of(completions) or text if text in ("", *_CANNED_REPLIES) else text, time)


def _on_listed(source: Source, header: Record) -> Events:
    session = Session(source, header["sessionId"], project=header.get("workspaceDirectory"), title=header.get("title"))
    if not source.near(f"{session.id}.json"):
        yield session.trace("the list of sessions", header.get("dateCreated"), certain=False)


def _prompt_in(entry: Any) -> str:
    text = text_of(dig(entry, "content")) if dig(entry, "role") in ("human", "user") else ""
    typed = between(text, "kiro-ide-message")
    if typed is None:
        typed = "" if text.lstrip().startswith(_INJECTED) else text.split("<EnvironmentContext>")[0]
    return typed.strip()


def _on_chat_entry(session: Session, entry: Record) -> Events:
    role, text = entry["role"], text_of(entry.get("content"))
    if _prompt_in(entry):
        yield session.user(_prompt_in(entry))
    elif role in ("bot", "assistant"):
        yield None if text in _CANNED_REPLIES else session.assistant(text)
    elif role == "tool":
        yield session.result("", text) if text else None
    elif not text.lstrip().startswith(_INJECTED[:3]):
        yield session.system("context", text)


def _on_action(session: Session, action: Record) -> Events:
    kind, time, output = required_text(action["actionType"]), action.get("emittedAt"), action.get("output")
    if kind in ("say", "reasoning"):
        yield (session.assistant if kind == "say" else session.thinking)(dig(output, "message"), time)
    elif kind == "summarization":
        yield session.system("compaction", dig(output, "content") or output, time)
    elif kind not in _BOOKKEEPING_ACTIONS:
        outcome, exit_code = _ACTION_OUTCOMES.get(text_of(action.get("actionState")), ""), dig(output, "exitCode")
        if kind == "runCommand" and outcome == "ok":
            outcome = ""
        yield session.call(kind, action.get("actionId"), action.get("input"), time, outcome="" if output else outcome)
        if output:
            text = dig(output, "output") if kind == "runCommand" and dig(output, "output") is not None else output
            ended = action.get("endTime") or _time.borrowed(time)
            yield session.result(
                session.last_call, text, ended, outcome=outcome, exit_code=None if exit_code == -1 else exit_code
            )


# Settings, and the targets of tools.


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
    return source.each(config.get("hooks") or [config], _on_hook, Session(source), ref="hooks")


def _on_hook(session: Session, hook: Dict[str, Any]) -> Events:
    action = hook.get("then") or hook.get("action") or {}
    yield _settings.hook(session, dig(hook, "when", "type") or hook.get("trigger"), {**hook, **action})


def read_permissions(source: Source) -> Events:
    config, session = source.config(), Session(source, project=source.lookup(".trust-migration.json").get("root"))
    return source.each(config.get("rules") or [config], _on_rule, session, ref="rules")


def _on_rule(session: Session, rule: Dict[str, Any]) -> Events:
    approval = {"allow": "partial", "ask": "on", "deny": "on"}.get(text_of(rule.get("effect")), "")
    yield _settings.standing_permission(session, "rules", to_json(rule) if rule else None, approval)


def read_editor_settings(source: Source) -> Events:
    config, session = source.config(), Session(source)
    for setting in ("kiroAgent.trustedCommands", "kiroAgent.trustedTools", "kiroAgent.agentAutonomy"):
        source.ref, value = setting, config.get(setting)
        approval = _AUTONOMY.get(text_of(value), "") if setting.endswith("Autonomy") else "partial"
        yield _settings.standing_permission(session, setting, value, approval)


def _paths_in(arguments: Dict[str, Any]) -> Any:
    """A read names one path, a list of them, or a list of operations."""
    items = arguments.get("operations") or arguments.get("files") or arguments.get("ops") or [arguments]
    keys = ("path", "paths", "image_paths", "file_path")
    return [item if isinstance(item, str) else [item.get(key) for key in keys] for item in items]


def _aws_command(arguments: Dict[str, Any]) -> Any:
    options = [[f"--{name.lstrip('-')}", value] for name, value in (arguments.get("parameters") or {}).items()]
    words = [word for option in options for word in option if word not in ("", None)]
    return ["aws", arguments["service_name"], arguments["operation_name"], *words]


PARSER = Parser(
    agent="kiro",
    validated="sample",
    stores=[
        Store("sessions/cli/*.jsonl", read_cli_log),
        Store("sessions/cli/*.json", read_cli_header, secondary=True),
        Store("sessions/cli/*.history", read_cli_history, secondary=True),
        Store("data.sqlite3", read_database),
        Store(("sessions/**/*/messages.jsonl", "sessions/*/*/sub-executions/*.jsonl"), read_messages),
        Store("sessions/**/*/session.json", read_ide_header),
        Group(
            (_SESSION_FILES, _EXECUTION_FILES, _CHAT_FILES),
            read_executions,
            lambda path: path.lower().split("kiro.kiroagent")[0],
        ),
        Store(".cli_bash_history", read_q_history, rank=2, secondary=True),
        Store(("mcp.json", ".kiro/agents/*.json", "cli-agents/*.json", "*amazonq/agents/*.json"), read_agent),
        Store(("hooks/*.kiro.hook", ".kiro/hooks/*.json"), read_hook),
        Store(("settings/permissions.yaml", "workspace-roots/*/permissions.yaml"), read_permissions),
        Store(("User/settings.json", "Machine/settings.json"), read_editor_settings),
    ],
    tools={
        **dict.fromkeys((*_SHELLS, "runCommand", "run_command"), Tool("shell", "command")),
        **dict.fromkeys(("control_bash_process", "control_pwsh_process", "controlProcess"), Tool("shell", "command")),
        **dict.fromkeys(("use_aws", "aws"), Tool("shell", _aws_command)),
        **dict.fromkeys(_READS, Tool("read", _paths_in)),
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
