"""Continue's files, from its CLI and its editor extensions. PearAI's chat is a fork with the same ones.

A session has the whole conversation but no times. The input history and the logs have times but name no session, and
outlive one that was deleted or compacted.
"""

import hashlib
import re
from typing import Any, Dict, Iterator, List, Optional, Set, Tuple, Union

from . import _settings
from ._content import describe_base64, dig, text_of
from ._contract import IGNORE, Event, Events, Files, Group, Session, Source, Store, Tool
from ._edits import framed_read
from ._history import typed_input
from ._speakers import sift
from ._tools import path_of
from ._transcripts import expect, peek_json

_PATH = ("filepath", "file_path", "filePath")
_WRITERS = ("create_new_file", "edit_existing_file", "edit_file", "single_find_and_replace", "multi_edit")
_EDITOR_TOOLS = {
    "run_terminal_command": Tool("shell", "command"),
    **dict.fromkeys(("read_file", "read_file_range", "read_currently_open_file", "view_diff"), Tool("read", _PATH)),
    **dict.fromkeys((*_WRITERS, "search_and_replace_in_file"), Tool("write", _PATH)),
    "create_rule_block": Tool("write", "name"),
    **dict.fromkeys(("grep_search", "exact_search", "codebase"), Tool("search", "query")),
    "file_glob_search": Tool("search", "pattern"),
    **dict.fromkeys(("ls", "view_subdirectory", "view_repo_map"), Tool("search", ("dirPath", "directory_path"))),
    **dict.fromkeys(("fetch_url_content", "search_web"), Tool("web", ("url", "query"))),
}
TOOLS = {
    **_EDITOR_TOOLS,
    **{f"builtin_{name}": tool for name, tool in _EDITOR_TOOLS.items()},
    "Bash": Tool("shell", "command"),
    "Read": Tool("read", (*_PATH, "path"), returns=framed_read(r"Content of [^\n]*:\n(.*)")),
    "Diff": Tool("read", (*_PATH, "path")),
    **dict.fromkeys(("Write", "Edit", "MultiEdit"), Tool("write", _PATH)),
    **dict.fromkeys(("Search", "List"), Tool("search", ("pattern", "dirpath"))),
    **dict.fromkeys(("Fetch", "UploadArtifact"), Tool("web", ("url", *_PATH))),
    "Subagent": Tool("subagent", "subagent_name"),
    "Skills": Tool("other", "skill_name"),
}
_REFUSALS = {"Permission denied by user": "person", "Command blocked by security policy": "rule"}
_EXIT_CODE = re.compile(r"(?:Error executing tool \w+: )?Error \(exit code (-?\d{1,10})\)")
_EDITOR_EXIT_CODE = re.compile(r"Command failed with exit code (-?\d{1,10})")
_TYPED_COMMAND_ID = re.compile(r"shell-\d{13}-[a-z0-9]{1,6}")
_RANDOM_ID_LENGTH = 10  # shorter ids, such as call_0, are counters

SKIPS = ("index/**", "dev_data/**")
_LOG_LINE = re.compile(r"(\d{4}-\d\d-\d\d \S+) \[\w+\] \[\w+\]: (Tool call denied|Tool execution failed) (\{.*)")


# Sessions


def _read_index(source: Source) -> Events:
    return source.each(source.json(), _on_index_entry, source, ref="$")


def _on_index_entry(source: Source, entry: Dict[str, Any]) -> Events:
    project = path_of(entry.get("workspaceDirectory"))
    session = Session(source, entry["sessionId"], project=project, title=entry.get("title"))
    yield session.trace("sessions.json", entry.get("dateCreated"))


def _read_sessions(files: Files) -> Events:
    """All sessions are one unit: the index dates them, and a fork shows only beside its original."""
    entries = _settings.list_of(peek_json(files[0].near("sessions.json")))
    created = {text_of(dig(entry, "sessionId")): text_of(dig(entry, "dateCreated")) for entry in entries}
    oldest_first = Files(sorted(files, key=lambda source: created.get(source.stem) or "~"))
    return oldest_first.each(_read_session, created, {})


def _read_session(created: Dict[str, str], owners: Dict[bytes, Any], source: Source) -> Events:
    document = source.json()
    session_id, history = document.get("sessionId") or source.stem, document["history"]
    project = path_of(document.get("workspaceDirectory"))
    session = Session(source, session_id, project=project, title=document.get("title"), time=created.get(source.stem))
    copied = 0
    for count, mark in _turn_marks(history):
        if owners.setdefault(mark, session_id) != session_id:
            copied, session.parent = count, owners[mark]
    yield session.system("session", f"session saved: {text_of(session.title)}")
    yield from _History(session, copied).read(history, "history")
    yield from _History(session).read(document.get("perplexityHistory") or [], "perplexityHistory")


def _turn_marks(history: List[Any]) -> Iterator[Tuple[int, bytes]]:
    """After each turn with a random call id, the number of items so far and their hash. Only a fork repeats one."""
    digest, has_random_id = hashlib.sha256(), False
    for index, item in enumerate(history):
        digest.update(ascii(dig(item, "message")).encode())
        has_random_id = has_random_id or len(text_of(dig(item, "message", "toolCalls", 0, "id"))) >= _RANDOM_ID_LENGTH
        if has_random_id and dig(history, index + 1, "message", "role") in ("user", None):
            yield index + 1, digest.digest()
            has_random_id = False


class _History:
    """The editors store a result twice: in the call's state, and as a `tool` message after it."""

    def __init__(self, session: Session, copied: int = 0) -> None:
        self.session = session
        self.copied = copied  # how many items to come are a fork's copies
        self.answered: Set[Any] = set()
        self.waiting: Dict[Any, Dict[str, Any]] = {}  # states whose result only the `tool` message has
        self.after_summary = False

    def read(self, items: List[Any], ref: str) -> Events:
        handlers: Dict[str, Any] = {
            "user": self.on_user,
            "assistant": self.on_assistant,
            "thinking": self.on_thinking,
            "tool": self.on_tool,
            "system": self.on_system,
            "copy": IGNORE,
        }
        return self.session.source.each(items, handlers, by=self.role, ref=ref)

    def role(self, item: Dict[str, Any]) -> Any:
        if self.copied:
            self.copied -= 1
            return "copy"
        logged = dig(item, "promptLogs", -1)
        model = dig(item, "message", "usage", "model") or dig(logged, "completionOptions", "model")
        self.session.model = model or dig(logged, "modelTitle") or self.session.model
        return item["message"]["role"]

    def on_user(self, item: Dict[str, Any]) -> Events:
        session, content = self.session, (yield from sift(self.session, item["message"]["content"]))
        # The CLI says this itself after compacting in mid-turn; a person could have too.
        unsure = self.after_summary and content == "continue"
        self.after_summary = False
        yield session.system("context", content) if unsure else session.user(_content(content))
        for attached in item.get("contextItems") or ():
            target = path_of(dig(attached, "uri", "value")) or attached.get("name")
            yield session.system("context", attached.get("content"), target=target)

    def on_assistant(self, item: Dict[str, Any]) -> Events:
        session, message, summary = self.session, item["message"], item.get("conversationSummary")
        self.after_summary = self.after_summary or bool(summary)
        yield session.thinking(dig(item, "reasoning", "text"))
        if not summary or summary != message.get("content"):
            yield session.assistant(_content(message.get("content")))
        states = item.get("toolCallStates") or ([item["toolCallState"]] if item.get("toolCallState") else [])
        stated = [state.get("toolCallId") for state in states]
        calls = [{"toolCall": call} for call in message.get("toolCalls") or () if call.get("id") not in stated]
        for state in (*states, *calls):
            yield from self.on_call(state, message)
        yield session.system("context", item.get("citations"), target="citations" if item.get("citations") else "")
        yield session.system("compaction", summary)

    def on_call(self, state: Dict[str, Any], message: Dict[str, Any]) -> Events:
        sent = (call for call in message.get("toolCalls") or () if call.get("id") == state.get("toolCallId"))
        stored = state.get("toolCall") or next(sent, None)
        if not stored:
            raise ValueError("the state of a tool call that the message does not hold")
        typed = _TYPED_COMMAND_ID.fullmatch(text_of(stored.get("id")))
        arguments = stored["function"].get("arguments") or state.get("parsedArgs")
        call = self.session.call(stored["function"]["name"], stored.get("id"), arguments)
        call.actor, call.twin = "person" if typed else "agent", call.target or call.tool_name
        uri = text_of(dig(state, "tool", "uri"))
        if uri.startswith("mcp://"):
            from urllib.parse import unquote

            call.action, call.target = "mcp", unquote(uri[len("mcp://") :])
        yield call
        self.answered.discard(call.tool_use_id)
        if state.get("output") or state.get("status") in ("canceled", "errored"):
            self.answered.add(call.tool_use_id)
            yield self.result(call.tool_use_id, [dig(item, "content") for item in state.get("output") or ()], state)
        else:
            self.waiting[call.tool_use_id] = state

    def on_tool(self, item: Dict[str, Any]) -> Events:
        call_id = item["message"].get("toolCallId") or self.session.last_call
        if call_id not in self.answered:
            yield self.result(call_id, item["message"]["content"], self.waiting.pop(call_id, {}))

    def result(self, call_id: str, content: Any, state: Dict[str, Any]) -> Event:
        result = self.session.result(call_id, content)
        result.outcome, result.exit_code = _judge(result.tool_name, result.text, state)
        result.approval = _REFUSALS.get(result.text, "") if result.outcome == "denied" else ""
        result.actor = "person" if _TYPED_COMMAND_ID.fullmatch(call_id) else "agent"
        result.twin = result.text if result.outcome == "error" else None  # the log repeats errors
        return result

    def on_thinking(self, item: Dict[str, Any]) -> Events:
        yield self.session.thinking(item["message"].get("content"))

    def on_system(self, item: Dict[str, Any]) -> Events:
        yield self.session.system("context", item["message"].get("content"))


def _judge(tool: str, text: str, state: Dict[str, Any]) -> Tuple[str, Optional[int]]:
    status, summary = state.get("status"), text_of(dig(state, "output", 0, "status"))
    failed = _EDITOR_EXIT_CODE.match(summary) or (_EXIT_CODE.match(text) if status == "errored" else None)
    if status == "canceled":
        return "denied" if text in _REFUSALS or not text else "error", None
    if failed or status == "errored" or summary.startswith("Command failed"):
        return "error", int(failed.group(1)) if failed else None
    # The CLI calls a command done even if it failed, as long as it wrote nothing to stderr.
    is_command = tool in TOOLS and TOOLS[tool].action == "shell"
    return "ok" if status == "done" and (not is_command or summary == "Command completed") else "", None


def _content(content: Any) -> Any:
    if not isinstance(content, list):
        return content
    return [describe_base64(dig(part, "imageUrl", "url")) if dig(part, "imageUrl", "url") else part for part in content]


# The input history, the logs and the settings


def _read_history(source: Source) -> Events:
    return source.each(source.json(), _on_typed, Session(source), ref="$")


def _on_typed(session: Session, entry: Dict[str, Any]) -> Events:
    yield typed_input(session, entry["text"], entry.get("timestamp"), shell_tool="Bash")


def _read_log(source: Source) -> Events:
    return source.each(source.lines(), _on_log_line, Session(source))


def _on_log_line(session: Session, line: str) -> Events:
    match = _LOG_LINE.match(line)
    if not match:
        return
    time, details = match.group(1), session.source.loads(match.group(3))
    if match.group(2) == "Tool call denied":
        call = session.call(details["name"], "", details.get("arguments"), time, outcome="denied")
        call.approval, call.twin = "rule" if details.get("reason") == "policy" else "person", call.target
        yield call
        return
    text, name = text_of(dig(details, "error", "error")), dig(details, "error", "name")
    if text and text not in _REFUSALS:
        outcome, exit_code = _judge(name, text, {"status": "errored"})
        yield session.result("", text, time, name=name, outcome=outcome, exit_code=exit_code, twin=text)


def _read_tool_usage(source: Source) -> Events:
    """The editors log each call for analytics, with its time but not its session."""
    return source.each(source.jsonl(), _on_tool_usage, Session(source))


def _on_tool_usage(session: Session, record: Dict[str, Any]) -> Events:
    expect(session.current_source, record, "toolCallArgs")
    time, refused = record.get("timestamp"), record.get("accepted") is False
    call = session.call(record["functionName"], record.get("toolCallId"), record.get("toolCallArgs"), time)
    call.twin = call.target or call.tool_name
    call.outcome = "denied" if refused else "error" if record.get("succeeded") is False else ""
    yield call


def _read_config(source: Source) -> Events:
    config, session = source.config(), Session(source)
    servers = config.get("mcpServers")
    if isinstance(servers, list):  # an entry may only name a block of the hub
        servers = [{"name": server["uses"], **server} if dig(server, "uses") else server for server in servers]
    yield from _settings.mcp_servers(session, servers)
    ref = "experimental.modelContextProtocolServers"
    yield from _settings.mcp_servers(session, dig(config, *ref.split(".")), ref)
    yield from _settings.hooks(session, config.get("hooks"))
    yield from source.each(config.get("models") or (), _on_model, session, ref="models")


def _on_model(session: Session, model: Dict[str, Any]) -> Events:
    yield _settings.model_endpoint(session, "apiBase", model.get("apiBase"))


def _read_permissions(source: Source) -> Events:
    rules, session = source.config(), Session(source)
    for setting in ("allow", "ask", "exclude"):
        source.ref = setting
        granted = "off" if rules.get(setting) == ["*"] else "partial"
        yield _settings.standing_permission(session, setting, rules.get(setting), granted if setting == "allow" else "")


def stores(folder: str) -> List[Union[Store, Group]]:
    configs = ["config.yaml", "config.json", "settings*.json", "mcpServers/*.y*ml", "mcpServers/*.json"]
    configs += ("agents/*.yaml", "assistants/*.yaml", ".configs/*/config.json")
    return [
        Store(f"{folder}/sessions/sessions.json", _read_index, secondary=True),
        Group(f"{folder}/sessions/*.json", _read_sessions, lambda path: path.rpartition("/")[0]),
        Store(f"{folder}/input_history.json", _read_history, secondary=True),
        Store(f"{folder}/dev_data/**/toolUsage.jsonl", _read_tool_usage, secondary=True),
        Store(f"{folder}/logs/cn*.log", _read_log, secondary=True),
        Store([*(f"{folder}/{name}" for name in configs), ".continuerc.json"], _read_config),
        Store(f"{folder}/permissions.yaml", _read_permissions),
        _settings.script_store(f"{folder}/config.ts", "config"),
    ]
