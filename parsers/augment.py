"""Auggie, Augment's CLI, keeps one JSON file per session, with its subagents, and an undated prompt history. The
editor extension's own store is collected but not read.

A prompt has no time, and borrows its response's. Refusals are recorded, but approvals and headless runs are not. A
command typed with `!` is only in the prompt history, without its output. A session downloaded from Augment's service
has text alone, and may have taken place on another machine. A fork does not name its parent.
"""

import re
from typing import Any, Dict, List, Optional, Tuple

from . import _settings, _time
from ._content import describe_base64, dig, required_text, text_of, to_json
from ._contract import IGNORE, Events, Parser, Session, Source, Store, Tool
from ._edits import Edit, usual_edits
from ._history import typed_input
from ._platform import without_twin
from ._tools import patch_paths

_Node = Dict[str, Any]

_TEXT_NODE, _CALL_NODE = 0, 5
# A mode puts its instructions before the prompt: how they start, and the words that end them.
_PREAMBLES = (
    ("# For this specific question, follow these ", "\nUser message:\n"),
    ("# Ask mode is now disabled", "\nUser message:\n"),
    ("# Plan Mode Instructions", " User's planning request: "),
    ("# Plan Iteration Instructions", "User's feedback on the plan:\n"),
)
_REFUSALS = {"Tool execution denied by user": "person", "Tool execution denied": "rule"}
_HOOK_REFUSAL = re.compile(r"\ATool execution blocked by hook|PreToolUse:\S+ hook returned blocking error\Z")
_CODE_FIRST = re.compile(r"\A[^\n]*\n<return-code>\s*(-?\d{1,10})\s*</return-code>")
_CODE_LAST = re.compile(r"</output>\s*<return-code>\s*(-?\d{1,10})\s*</return-code>\s*\Z")
_PROCESS_TOOLS = ("launch-process", "read-process", "kill-process", "bash", "shell")
# A file is created just after its first exchange ends. An exchange from well before that was copied in by a fork.
_FIRST_SAVE_MILLISECONDS = 2000

_APPROVALS = {"allow": "partial", "ask-user": "on"}


# A session file: a list of exchanges, each one request to the model and its response, made of nodes.


def read_session(source: Source) -> Events:
    document = source.json()
    history = document["chatHistory"]
    session = Session(
        source,
        document.get("sessionId") or source.stem,
        parent=document.get("parentConversationId"),
        title=document.get("customTitle") or document.get("title"),
        model=dig(document, "agentState", "modelId"),
        time=document.get("created"),
    )
    session.project = next(filter(None, map(_workspace, history)), "")
    if any(dig(entry, "source") == "remote" for entry in history):
        text = "Exchanges were downloaded from Augment's service. They may have taken place on another machine."
        yield session.system("session", text, _time.borrowed(session.time), key=session.id, target="downloaded")
    for name in ("userGuidelines", "workspaceGuidelines"):
        text = dig(document, "agentState", name)
        yield session.system("context", text, _time.borrowed(session.time), key=(session.id, name), name=name)
    yield from source.each(history, _on_exchange, session, False, ref="chatHistory")
    yield from source.each(enumerate(document.get("subAgents") or ()), _on_subagent, session, ref="subAgents")
    yield from source.each(dig(document, "queue", "messages") or (), _on_queued, session, ref="queue.messages")


def _workspace(entry: Any) -> Any:
    nodes = dig(entry, "exchange", "request_nodes")
    folders = (dig(node, "ide_state_node", "workspace_folders", 0) for node in nodes) if type(nodes) is list else ()
    return next((dig(folder, "folder_root") or dig(folder, "repository_root") for folder in folders if folder), "")


def _on_subagent(parent: Session, numbered: Tuple[int, _Node]) -> Events:
    index, agent = numbered
    session = Session(parent.source, f"{parent.id}/subagent-{index + 1}", parent=parent.id, project=parent.project)
    session.title, session.model = agent.get("name"), agent.get("model")
    return parent.source.each(agent["chatHistory"], _on_exchange, session, True, ref="chatHistory")


def _on_queued(session: Session, message: _Node) -> Events:
    text = text_of(message["text"])
    yield session.system("other", f"queued: {text}", key=message.get("id"), name="queued_prompt")


def _on_exchange(session: Session, is_subagent: bool, entry: _Node) -> Events:
    return _Exchange(session, is_subagent, entry).events()


class _Exchange:
    def __init__(self, session: Session, is_subagent: bool, entry: _Node) -> None:
        self.session, self.is_subagent, self.record = session, is_subagent, entry
        self.exchange = exchange = entry["exchange"]
        self.requests = exchange.get("request_nodes") or []
        self.responses = exchange.get("response_nodes") or []
        finished = entry.get("finishedAt")
        self.key = exchange.get("request_id") or (finished or session.id, entry.get("sequenceId") or session.source.ref)
        # A downloaded exchange is stamped with the time of the download.
        self.finished = _time.borrowed(finished) if entry.get("source") == "remote" else finished
        # A request has no time of its own.
        self.sent = _time.borrowed(dig(self.responses, 0, "timestamp_ms") or finished)
        created, ended = _time.parse(session.time), _time.parse(finished)
        is_inherited = created and ended and created.milliseconds - ended.milliseconds > _FIRST_SAVE_MILLISECONDS
        session.rank = 1 if is_inherited else 0
        session.model = exchange.get("model_id") or session.model
        session.project = _workspace(entry) or session.project

    def events(self) -> Events:
        session, each = self.session, self.session.source.each
        yield from each(self.requests, _REQUEST_NODES, self, ref="exchange.request_nodes")
        texts = [
            text_of(dig(node, "text_node", "content")) for node in self.requests if dig(node, "type") == _TEXT_NODE
        ]
        yield from self._prompt(text_of(self.exchange.get("request_message")) or "".join(texts))
        first_call = next((n for n, node in enumerate(self.responses) if dig(node, "type") == _CALL_NODE), None)
        for index, node in enumerate(self.responses):
            if index == first_call:
                yield from self._reply(dig(node, "timestamp_ms"))
            yield from each([node], self._on_response_node, index)
        if first_call is None:
            yield from self._reply(None)
        if self.record.get("completed") is False:
            yield session.system("other", "the exchange was interrupted", self.finished, key=(self.key, "end"))

    def _on_response_node(self, index: int, node: _Node) -> Events:
        source = self.session.source
        source.ref += f".exchange.response_nodes[{index}]"
        handle = _RESPONSE_NODES.get(node["type"]) or source.unknown(f"response_node:{node['type']}") or IGNORE
        yield from handle(self, node, node.get("timestamp_ms") or self.finished, (self.key, index))

    def _prompt(self, text: str) -> Events:
        session = self.session
        if self.record.get("isHistorySummary"):
            yield session.system("compaction", text, self.sent, key=self.key)
            return
        instructions, text = _split_preamble(text)
        yield session.system("context", instructions, self.sent, key=(self.key, "mode"))
        if self.is_subagent or text.lstrip().startswith("<supervisor>"):
            yield session.system("context", text, self.sent, key=self.key, actor="agent" if self.is_subagent else "")
        else:
            prompt = session.user(text, self.sent, key=self.key)
            yield without_twin(prompt) if session.rank else prompt

    def _reply(self, before: Any) -> Events:
        texts = [node for node in self.responses if dig(node, "type") == _TEXT_NODE]
        text = self.exchange.get("response_text") or "".join(text_of(node.get("content")) for node in texts)
        # The whole text is stored after the calls that it leads up to, so it is dated no later than the first of them.
        time = before or dig(texts, 0, "timestamp_ms") or self.finished
        if not self.record.get("isHistorySummary"):
            yield self.session.assistant(text, time, key=self.key)

    def on_result(self, node: _Node) -> Events:
        result = node["tool_result_node"]
        call_id, text = result["tool_use_id"], text_of(result.get("content"))
        started, lasted = result.get("start_time_ms"), result.get("duration_ms")
        time = started + lasted if started and lasted is not None else self.sent
        images = (dig(part, "image_content", "image_data") for part in result.get("content_nodes") or ())
        whole = text_of([text, *(describe_base64(image, "image") for image in images if image)])
        event = self.session.result(call_id, whole, time, key=(self.key, call_id))
        event.outcome, event.exit_code, event.approval = _judge(event.tool_name, text, result.get("is_error"))
        yield event

    def on_attachment(self, node: _Node) -> Events:
        body: _Node = next((value for name, value in node.items() if name.endswith("_node")), {})
        data = body.get("image_data") or body.get("file_data")
        text = f"attached: {describe_base64(data, text_of(body.get('media_type'))) if data else to_json(body)}"
        key = (self.key, "attached", node.get("id"))
        yield self.session.system("context", text, self.sent, key=key, target=body.get("file_name"))

    def on_summary(self, node: _Node) -> Events:
        text = dig(node, "history_summary_node", "summary_text") or dig(node, "text_node", "content")
        yield self.session.system("compaction", text, self.sent, key=self.key)

    def on_thinking(self, node: _Node, time: Any, key: Any) -> Events:
        thought = node["thinking"]
        yield self.session.thinking(thought.get("content") or thought.get("summary"), time, key=key)

    def on_call(self, node: _Node, time: Any, key: Any) -> Events:
        call = node["tool_use"]
        event = self.session.call(call["tool_name"], call.get("tool_use_id"), call.get("input_json"), time, key=key)
        if call.get("mcp_server_name"):
            event.action = "mcp"
            event.target = f"{call['mcp_server_name']}/{call.get('mcp_tool_name') or event.tool_name}"
        elif event.tool_name.startswith("sub-agent"):
            event.action, event.target = "subagent", event.tool_name[len("sub-agent-") :]
        yield event


def _split_preamble(text: str) -> Tuple[str, str]:
    rest = text
    for _ in _PREAMBLES:  # one mode's can wrap another's
        end = next((end for start, end in _PREAMBLES if rest.startswith(start) and end in rest), None)
        rest = rest.partition(end)[2].lstrip("\n") if end else rest
    return text[: len(text) - len(rest)], rest


def _judge(tool: str, text: str, is_error: Any) -> Tuple[str, Optional[int], str]:
    """The outcome, the exit code, and who refused."""
    if tool in _PROCESS_TOOLS:
        code = _CODE_FIRST.match(text) or _CODE_LAST.search(text[-200:])
        if code:
            return "error" if int(code.group(1)) else "ok", int(code.group(1)), ""
    if not is_error:
        return "ok" if is_error is False and tool and tool not in _PROCESS_TOOLS else "", None, ""
    refuser = next((who for start, who in _REFUSALS.items() if text.startswith(start)), "")
    refuser = refuser or ("rule" if _HOOK_REFUSAL.search(text) else "")
    return "denied" if refuser else "error", None, refuser


_REQUEST_NODES = {
    _TEXT_NODE: IGNORE,  # the exchange repeats their text
    1: _Exchange.on_result,
    4: IGNORE,  # the workspace
    10: _Exchange.on_summary,
    **dict.fromkeys((2, 3, 8, 9), _Exchange.on_attachment),
}
_RESPONSE_NODES: Dict[int, Any] = {
    _CALL_NODE: _Exchange.on_call,
    8: _Exchange.on_thinking,
    # Text and its final form, which the exchange repeats; the start of a call; billing and token counts.
    **dict.fromkeys((_TEXT_NODE, 2, 7, 9, 10), IGNORE),
}


# The prompt history, the extension's store and the settings.


def read_history(source: Source) -> Events:
    session = Session(source)
    return source.each(
        source.jsonl(), lambda line: [typed_input(session, required_text(line["message"]), None, "bash")]
    )


def _note_extension_store(source: Source) -> Events:
    source.note("this LevelDB store of the editor extension may hold chats, and is not read")
    yield from ()


def _tool_permissions(session: Session, name: str, value: Any) -> Events:
    def on_rule(rule: Any) -> Events:
        kind = dig(rule, "permission", "type")
        event = _settings.standing_permission(session, name, rule, _APPROVALS.get(kind, ""))
        if event:
            event.target = f"{kind} {rule['toolName']} {rule.get('shellInputRegex') or ''}".rstrip()
        yield event

    return session.source.each(value, on_rule)


def _startup_script(session: Session, name: str, value: Any) -> Events:
    """It runs before every command."""
    yield _settings.hook(session, name, value)


_SETTINGS = {
    "mcpServers": _settings.servers_setting,
    "hooks": _settings.hooks_setting,
    "toolPermissions": _tool_permissions,
    "startupScript": _startup_script,
}


def _replacements(call: Dict[str, Any]) -> List[Edit]:
    """Several in one call have numbered arguments."""
    numbers = [name[len("old_str_") :] for name in call if name.startswith("old_str_") and name[8:].isdigit()]
    steps = [(call[f"old_str_{number}"], call[f"new_str_{number}"], False) for number in numbers]
    return [Edit("", "modify", replacements=steps)] if steps else usual_edits("", "write", call)


PARSER = Parser(
    agent="augment",
    validated="source",
    stores=[
        Store(".augment/sessions/*.json", read_session),
        Store(".augment/**prompt-history.jsonl", read_history, rank=2, secondary=True),
        _settings.settings_store(
            ("augment/settings.json", ".augment/settings.json", ".augment/settings.local.json"), _SETTINGS
        ),
        Store("augment.vscode-augment/**CURRENT", _note_extension_store),
    ],
    tools={
        **dict.fromkeys(("launch-process", "bash", "shell"), Tool("shell", "command")),
        "write-process": Tool("shell", "input_text"),
        **dict.fromkeys(("view", "read"), Tool("read", "path")),
        **dict.fromkeys(("save-file", "write", "edit"), Tool("write", "path")),
        "str-replace-editor": Tool("write", "path", _replacements),
        "apply_patch": Tool("write", lambda given: patch_paths(given["input"])),
        "remove-files": Tool("delete", "file_paths"),
        **dict.fromkeys(("grep-search", "grep", "find", "ls"), Tool("search", ("query", "pattern", "path"))),
        **dict.fromkeys(
            ("codebase-retrieval", "codebase-retrieval-raw", "conversation-retrieval", "git-commit-retrieval"),
            Tool("search", ("information_request", "query")),
        ),
        "web-fetch": Tool("web", "url"),
        "web-search": Tool("web", "query"),
    },
)
