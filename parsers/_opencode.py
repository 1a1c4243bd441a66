"""OpenCode's sessions, messages and parts as events, whichever store held them. Kilo Code's CLI has the same."""

import re
from typing import Any, Container, Dict, NamedTuple, Optional, Sequence, Set, Tuple

from ._content import describe_base64, dig, text_of, to_json
from ._contract import IGNORE, Event, Events, Session, Source, Tool
from ._time import borrowed
from ._tools import patch_paths
from ._transcripts import saved_output

_PATH = ("filePath", "file_path", "path")
TOOLS = {
    **dict.fromkeys(("bash", "shell", "background_process", "interactive_terminal"), Tool("shell", "command")),
    **dict.fromkeys(("read", "view", "lsp"), Tool("read", _PATH)),
    **dict.fromkeys(("write", "edit", "multiedit"), Tool("write", _PATH)),
    **dict.fromkeys(("patch", "apply_patch"), Tool("write", lambda call: patch_paths(list(call.values())))),
    **dict.fromkeys(("grep", "glob", "codebase_search", "semantic_search"), Tool("search", ("pattern", "query"))),
    **dict.fromkeys(("list", "ls"), Tool("search", "path")),
    **dict.fromkeys(("webfetch", "fetch", "websearch", "codesearch", "sourcegraph"), Tool("web", ("url", "query"))),
    **dict.fromkeys(("task", "subagent", "agent"), Tool("subagent", ("subagent_type", "agent", "description"))),
    "execute": Tool("code", "code"),
    "skill": Tool("other", "name"),
}
_TYPED_COMMAND = "The following tool was executed by the user"
_REFUSALS = {
    "The user rejected permission": "person",
    "The user has specified a rule which prevents": "rule",
}
_STOPPED = re.compile(
    r"_?metadata>\n(?:User aborted the command|\w+ tool terminated command after exceeding)[^<]*</\w+>\s*\Z"
)
_SAVED_OUTPUT = re.compile(r"Full output saved to: .{0,1000}?[/\\](tool-output[/\\]tool_\w{1,100})")
_SUBAGENT_TITLE = re.compile(r" subagent\)\Z|\AChild session - ")
_PART_ID = re.compile(r"prt_([0-9a-f]{9})[0-9a-f]{3}")
_QUICKEST_ANSWER_MS = 250
_NO_ROW = ("step-finish", "snapshot", "agent")


class Message(NamedTuple):
    role: str = ""
    created: Any = None
    model: Any = ""
    is_summary: bool = False


class Forks:
    """Finds the parts that a fork copied. Copies get new ids, but keep their times and so predate their session.

    Sessions must come oldest first. `copied_times` bounds memory: only messages of those times are remembered.
    """

    def __init__(self, copied_times: Optional[Container[Any]] = None) -> None:
        self._copied_times = copied_times
        self._owners: Dict[int, Tuple[Any, bool]] = {}

    def is_repeat(self, session: Session, message: Message, part: Dict[str, Any], is_subagent: bool) -> bool:
        if self._copied_times is not None and message.created not in self._copied_times:
            return False
        is_copy = predates(message.created, session.time)
        content = [part.get(name) for name in ("type", "text", "callID", "url", "prompt", "files")]
        mark = hash((message.created, message.role, to_json(content)))
        owner, owner_is_copy = self._owners.setdefault(mark, (session.id, is_copy))
        if not is_copy or owner == session.id:
            return False
        if not owner_is_copy and not is_subagent:
            session.parent = owner
        return True


def predates(time: Any, other: Any) -> bool:
    return isinstance(time, (int, float)) and isinstance(other, (int, float)) and time < other


class Shared(NamedTuple):
    """What the sessions of one store have in common."""

    forks: Forks
    mcp_servers: Sequence[str]
    session_ids: Container[Any]


class Conversation:
    """One session. Give it the session's record, then its messages, then their parts in order."""

    def __init__(self, source: Source, session_id: Any, shared: Shared) -> None:
        self.session = Session(source, session_id)
        self.shared = shared
        self.messages: Dict[Any, Message] = {}
        self.with_steps: Set[Any] = set()  # messages that are certainly the model's, even if their record is gone
        self.is_subagent = False
        self.prompts = 0
        self.typed_command_follows = False

    def on_session(self, info: Dict[str, Any]) -> Events:
        session, rules = self.session, info.get("permission") or []
        session.project, session.title = info.get("directory") or session.project, info.get("title")
        session.parent, session.time = info.get("parentID"), dig(info, "time", "created")
        # A client can name any parent. The agent's own children lie beside theirs, and say what they are.
        is_titled = _SUBAGENT_TITLE.search(text_of(session.title))
        self.is_subagent = bool(session.parent and (is_titled or session.parent in self.shared.session_ids))
        # `run` has nobody to put questions to, and so creates its sessions with these two denied.
        denied = {dig(rule, "permission") for rule in rules if dig(rule, "action") == "deny"}
        if {"question", "plan_exit"} <= denied and not self.is_subagent:
            session.started = "headless"
        facts = {name: info[name] for name in ("title", "version", "agent", "permission") if info.get(name)}
        yield session.system("session", f"session created: {to_json(facts)}", session.time, key=(session.id, "start"))
        changed = borrowed(dig(info, "time", "updated"))
        url, undone = dig(info, "share", "url"), dig(info, "revert", "messageID")
        if url:
            yield session.system("session", f"session shared at {url}", changed, target=url, key=(session.id, "share"))
        if undone:
            text = f"the turns from message {undone} on were undone"
            yield session.system("session", text, changed, target="rewind", key=(session.id, "revert"))

    def on_message(self, info: Dict[str, Any]) -> Events:
        session, source = self.session, self.session.current_source
        if info["role"] not in ("user", "assistant") or "parts" in info:
            source.unknown("message with inline parts" if "parts" in info else f"role:{info['role']}")
            return
        model = info.get("modelID") or dig(info, "model", "modelID") or ""
        message = Message(info["role"], dig(info, "time", "created"), model, info.get("summary") is True)
        self.messages[info["id"]] = message
        session.project = session.project or dig(info, "path", "cwd")
        if info.get("error") and not predates(message.created, session.time):
            text = f"{dig(info, 'error', 'name')}: {text_of(dig(info, 'error', 'data', 'message'))}"
            yield session.system("other", text, dig(info, "time", "completed") or message.created, key=info["id"])
        else:
            source.used()

    def on_part(self, part: Dict[str, Any]) -> Events:
        kind, message = part["type"], self.messages.get(part["messageID"], Message())
        if kind == "step-start":
            self.with_steps.add(part["messageID"])
        elif kind not in _PARTS:
            self.session.current_source.unknown(f"part:{kind}")
        elif kind not in _NO_ROW and not self.shared.forks.is_repeat(self.session, message, part, self.is_subagent):
            self.session.model = message.model
            yield from _PARTS[kind](self, message, part)

    def prompt(self, text: Any, time: Any, key: Any) -> Optional[Event]:
        if self.is_subagent:
            return self.session.system("context", text, time, key=key, actor="agent")
        self.prompts += 1
        # A session that `run` began may have been continued by hand.
        return self.session.user(text, time, key=key, actor=None if self.prompts == 1 else "")

    def tool(self, name: Any, call_id: Any, state: Dict[str, Any], times: Sequence[Any], key: Any) -> Events:
        """A call, and its result if it has ended."""
        session = self.session
        actor = "person" if self.typed_command_follows and name == "bash" else "agent"
        self.typed_command_follows = False
        call = session.call(name, call_id, state.get("input") or state.get("raw"), times[0], key=key, actor=actor)
        server = next((server for server in self.shared.mcp_servers if call.tool_name.startswith(server + "_")), None)
        if server and call.tool_name not in TOOLS:
            call.action, call.target = "mcp", f"{server}/{call.tool_name[len(server) + 1 :]}"
        if actor == "person":
            call.twin = call.target
        yield call
        metadata = state.get("metadata") or state.get("structured")
        output = state.get("output") or state.get("content") or dig(metadata, "output")
        if state["status"] not in ("completed", "error") and not output:
            return
        error = text_of(dig(state, "error", "message") or state.get("error"))
        text = text_of([error, output, state.get("attachments")])
        exit_code = dig(metadata, "exit") if call.action == "shell" else None
        result = session.result(call.tool_use_id, text, times[1], key=key, actor=actor, exit_code=exit_code)
        _judge(result, call, state["status"], error, dig(metadata, "approval"))
        result.text += saved_output(result.source, text, _SAVED_OUTPUT)
        yield result


def _judge(result: Event, call: Event, status: Any, error: str, approval: Any) -> None:
    refuser = next((who for start, who in _REFUSALS.items() if start in error[:120]), "")
    was_stopped = call.action == "shell" and result.exit_code is None and _STOPPED.search(result.text[-600:])
    if status == "error":
        result.outcome = "denied" if refuser else "error"
    elif was_stopped or call.tool_name == "invalid":  # that tool stands in for a call that the model got wrong
        result.outcome = "error"
    elif status == "completed" and call.action != "shell":
        result.outcome = "ok"
    if refuser == "rule" or dig(approval, "rule", "action") == "allow":
        result.approval = "rule"
    elif dig(approval, "source") == "manual":
        result.approval = "person"
    # `run` refuses by itself whatever would need an answer, in a person's words, even in a session begun by hand.
    elif refuser and call.session.started != "headless" and not _is_instant(call.time, result.time):
        result.approval = refuser


def _is_instant(asked: Any, answered: Any) -> bool:
    return type(asked) is type(answered) is int and 0 < answered - asked < _QUICKEST_ANSWER_MS


def _time(message: Message, part: Dict[str, Any]) -> Any:
    if message.role == "user":
        return message.created
    start, packed = dig(part, "time", "start"), _PART_ID.match(text_of(part["id"]))
    if packed and predates(message.created, start) and start == dig(part, "time", "end"):
        # Older releases overwrite a reply's start with its end. The id still has the low 36 bits of the start.
        return min(start, message.created + (int(packed.group(1), 16) - message.created) % (1 << 36))
    return start or borrowed(part.get("stored") or message.created)


def _on_text(talk: Conversation, message: Message, part: Dict[str, Any]) -> Events:
    session, text, time, key = talk.session, part["text"], _time(message, part), part["id"]
    if dig(part, "metadata", "kilocode.lifecycle") == "transient":
        return  # Kilo Code shows its progress as a text that it removes again
    if message.role == "user" or part.get("synthetic"):
        talk.typed_command_follows = bool(part.get("synthetic")) and text == _TYPED_COMMAND
    if part.get("synthetic"):
        yield None if text == _TYPED_COMMAND else session.system("context", text, time, key=key)
    elif message.is_summary:
        yield session.system("compaction", text, time, key=key)
    elif message.role == "user":
        yield talk.prompt(text, time, key)
    elif message.role or part["messageID"] in talk.with_steps:
        yield session.assistant(text, time, key=key)
    else:
        yield session.system("other", text, time, key=key, target="text of a lost message; its author is not known")


def _on_reasoning(talk: Conversation, message: Message, part: Dict[str, Any]) -> Events:
    yield talk.session.thinking(part["text"], _time(message, part), key=part["id"])


def _on_tool(talk: Conversation, message: Message, part: Dict[str, Any]) -> Events:
    state = part["state"]
    start = dig(state, "time", "start") or _time(message, part)
    return talk.tool(part["tool"], part.get("callID"), state, (start, dig(state, "time", "end")), part["id"])


def attachment(session: Session, file: Dict[str, Any], time: Any, key: Any) -> Optional[Event]:
    url = text_of(file.get("url") or file.get("uri"))
    content = describe_base64(url) if url.startswith("data:") else url
    name = dig(file, "source", "path") or file.get("filename") or file.get("name")
    return session.system("context", f"attached: {content}", time, key=key, target=name)


def _on_file(talk: Conversation, message: Message, part: Dict[str, Any]) -> Events:
    yield attachment(talk.session, part, _time(message, part), part["id"])


def _on_patch(talk: Conversation, message: Message, part: Dict[str, Any]) -> Events:
    files = text_of(part["files"])
    yield talk.session.system("other", f"files changed during the step:\n{files}", _time(message, part), key=part["id"])


def _on_compaction(talk: Conversation, message: Message, part: Dict[str, Any]) -> Events:
    text = "automatic compaction" if part.get("auto") else "compaction requested"
    yield talk.session.system("compaction", text, _time(message, part), key=part["id"])


def _on_subtask(talk: Conversation, message: Message, part: Dict[str, Any]) -> Events:
    command = part.get("command")
    action, target = ("slash_command", f"/{command}") if command else ("context", part.get("agent"))
    yield talk.session.system(action, part["prompt"], _time(message, part), key=part["id"], target=target)


def _on_retry(talk: Conversation, message: Message, part: Dict[str, Any]) -> Events:
    text = f"request retried: {text_of(dig(part, 'error', 'data', 'message'))}"
    yield talk.session.system("other", text, dig(part, "time", "created"), key=part["id"])


_PARTS: Dict[str, Any] = {
    "text": _on_text,
    "reasoning": _on_reasoning,
    "tool": _on_tool,
    "file": _on_file,
    "patch": _on_patch,
    "compaction": _on_compaction,
    "subtask": _on_subtask,
    "retry": _on_retry,
    **dict.fromkeys(_NO_ROW, IGNORE),
}


def mcp_server_names(source: Source) -> Sequence[str]:
    """The home's MCP servers as they prefix their tools, longest first. Nothing else marks an MCP call."""
    names: Set[str] = set()
    for folder in ("opencode", "kilo"):
        for name in ("config.json", f"{folder}.json", f"{folder}.jsonc") if folder in source.parts else ():
            servers = source.lookup(f"/.config/{folder}/{name}").get("mcp")
            names.update(re.sub(r"[^a-zA-Z0-9_-]", "_", key) for key in (servers if isinstance(servers, dict) else ()))
    return sorted(names, key=lambda name: (-len(name), name))
