"""A bubble: one item of a conversation in Cursor's editor. That of a tool holds both the call and its result."""

from typing import Any, Callable, Dict, List, Optional, Tuple

from ._chat import outline
from ._content import dig, maybe_json, text_of
from ._contract import Events, Session
from ._cursor_speech import prompt, twinned
from ._cursor_tools import mcp_target
from ._time import borrowed

Bubble = Dict[str, Any]
_IS_USER = {1: True, 2: False, "user": True, "ai": False, "assistant": False}
_EPOCH_MILLISECONDS = 10**12  # `timingInfo` also holds readings of a stopwatch
_REFUSALS = ("skip", "reject", "rejectAndTellWhatToDoDifferently")


class Bubbles:
    """The reader of one conversation's bubbles. `stored_text` gives the value of another key of the database."""

    def __init__(self, session: Session, stored_text: Callable[[str], str] = lambda _key: "") -> None:
        self.session = session
        self.is_subagent = False
        self.marks_prompts = False  # whether this layout names the model or the mode on every typed prompt
        self.tool_data: Dict[str, Any] = {}  # by bubble, where the conversation holds it in the bubble's place
        self._stored_text = stored_text

    def read(self, bubble_id: str, bubble: Bubble) -> Events:
        session, time, key = self.session, time_of(bubble), (self.session.id, bubble_id)
        session.model = dig(bubble, "modelInfo", "modelName") or bubble.get("modelType") or session.model
        tool = maybe_json(bubble.get("toolFormerData") or self.tool_data.get(bubble_id))
        is_user = _IS_USER.get(bubble.get("type") or bubble.get("role"), False if tool else None)
        if is_user is None:
            session.current_source.unknown(f"bubble:{bubble.get('type')}")
        elif is_user:
            yield from self._user(bubble, time, key)
        else:
            is_call = bool(tool) and any(map(tool.get, ("name", "tool", "rawArgs", "params")))
            yield session.thinking(_thinking(bubble), time, key=key)
            yield session.assistant(_reply(bubble, is_call), time, key=key)
            if is_call:
                yield from self._tool(bubble, tool, time, key)
            for index, listed in enumerate(() if is_call else bubble.get("toolResults") or ()):
                yield from self._tool({}, _as_tool(listed), time, (session.id, f"{bubble_id}-{index}"))
        yield session.system("other", outline(bubble.get("errorDetails")), time, key=(key, "error"), name="error")
        summary = dig(maybe_json(bubble.get("conversationSummary")), "summary")
        yield session.system("compaction", summary, time, key=(session.id, "summary"))

    def read_all(self, bubbles: Any, ref: str) -> Events:
        source = self.session.current_source

        def on_bubble(bubble: Bubble) -> Events:
            return self.read(text_of(bubble.get("bubbleId") or bubble.get("id")) or source.ref, bubble)

        return source.each(bubbles or (), on_bubble, ref=ref)

    def _user(self, bubble: Bubble, time: Any, key: Any) -> Events:
        text = _text(bubble) or _rich_text(maybe_json(bubble.get("richText"))).strip()
        is_marked = "modelInfo" in bubble or "agentMode" in bubble
        if bubble.get("isSimulatedMsg") or (self.marks_prompts and not is_marked):
            yield self.session.system("context", text, time, key=key)
        else:
            # With its text in the key, a prompt that was edited since the backup is kept in both wordings.
            yield prompt(self.session, text, time, (key, text), self.is_subagent)
        yield self.session.system("context", _attachments(bubble), time, key=(key, "attached"), name="attachments")

    def _tool(self, bubble: Bubble, tool: Dict[str, Any], time: Any, key: Any) -> Events:
        session, params, result = self.session, maybe_json(tool.get("params")), maybe_json(tool.get("result"))
        arguments = _arguments(maybe_json(tool.get("rawArgs")), params)
        name = tool.get("name") or f"tool {tool.get('tool')}"
        if isinstance(arguments, dict) and not (tool.get("rawArgs") or "streamingContent" in arguments):
            written = self._stored_text(text_of(dig(result, "afterContentId"))) or "\n".join(_code(bubble))
            arguments = {**arguments, "contents": written} if written else arguments
        call = session.call(name, tool.get("toolCallId") or key[1], arguments, time, key=key)
        if dig(params, "tools", 0, "serverName"):
            call.action, call.target = "mcp", mcp_target(params)
        elif dig(arguments, "command") and not tool.get("name"):
            call.action, call.target = "shell", text_of(arguments["command"])
        exit_code = next(
            (code for code in (dig(result, "exitCodeV2"), dig(result, "exitCode")) if code is not None), None
        )
        outcome, approval = _verdict(tool, result, call.action == "shell", exit_code)
        call.approval = approval
        yield twinned(call)
        text = "\n".join(filter(None, (_result_text(result), outline(maybe_json(tool.get("error"))))))
        if text or outcome or exit_code is not None or tool.get("status") == "cancelled":
            yield session.result(
                call.tool_use_id,
                text or ("[cancelled]" if tool.get("status") == "cancelled" else ""),
                bubble.get("completedAtMs") or borrowed(time),
                key=key,
                outcome=outcome,
                exit_code=None if outcome == "denied" else exit_code,
                approval=approval,
            )


def time_of(bubble: Bubble) -> Any:
    stored = bubble.get("createdAt") or bubble.get("startedAtMs") or bubble.get("timestamp")
    readings = (dig(bubble, "timingInfo", name) for name in ("clientRpcSendTime", "clientSettleTime", "clientEndTime"))
    return stored or next((ms for ms in readings if isinstance(ms, (int, float)) and ms > _EPOCH_MILLISECONDS), None)


def _text(bubble: Bubble) -> str:
    return text_of(bubble.get("text") or bubble.get("rawText") or bubble.get("content") or dig(bubble, "delegate", "a"))


def _rich_text(node: Any) -> str:
    """The text of the input box's tree, which is all that some old prompts have."""
    if not isinstance(node, dict):
        return text_of(node)
    inside = "".join(map(_rich_text, node.get("children") or [node.get("root") or node.get("text")]))
    return inside + "\n" * (node.get("type") in ("paragraph", "linebreak"))


def _thinking(bubble: Bubble) -> str:
    blocks = [maybe_json(bubble.get("thinking")), *(bubble.get("allThinkingBlocks") or ())]
    texts = (text_of(block.get("text") if isinstance(block, dict) else block) for block in blocks)
    return "\n".join(filter(None, dict.fromkeys(texts)))


def _code(bubble: Bubble) -> List[str]:
    return [text_of(block["content"]) for block in bubble.get("codeBlocks") or () if dig(block, "content")]


def _reply(bubble: Bubble, is_call: bool) -> str:
    """Older bubbles keep the code of a reply apart from its text."""
    text = _text(bubble)
    code = [] if is_call else [f"```\n{block}\n```" for block in _code(bubble) if block.strip() not in text]
    return "\n".join(filter(None, (text, *code)))


def _attachments(bubble: Bubble) -> str:
    context = bubble.get("context") or bubble
    kinds = ("fileSelections", "selections", "folderSelections", "selectedImages", "externalLinks")
    items = [item for kind in kinds for item in dig(context, kind) or ()]
    names = (
        dig(item, "uri", "fsPath")
        or dig(item, "uri", "path")
        or dig(item, "relativePath")
        or dig(item, "path")
        or dig(item, "url")
        for item in items
    )
    return "\n".join(dict.fromkeys(map(text_of, filter(None, names))))


def _as_tool(listed: Dict[str, Any]) -> Dict[str, Any]:
    """An item of `toolResults`, which is how the server's messages hold a call."""
    return {"name": listed.get("toolName"), "params": listed.get("args"), "result": listed.get("content"), **listed}


def _arguments(raw: Any, params: Any) -> Any:
    """The model's arguments, with what the editor's own form of them adds or changes, such as an edited command."""
    if not isinstance(params, dict):
        return raw or params
    merged = dict(raw) if isinstance(raw, dict) else {"input": raw} if raw else {}
    said = list(merged.values())
    merged.update((name, value) for name, value in params.items() if name != "parsingResult" and value not in said)
    return merged


def _result_text(result: Any) -> str:
    if not isinstance(result, dict):
        return outline(result)
    if isinstance(result.get("output"), str):
        return outline([result["output"], result.get("stderr"), result.get("error")])
    return outline({**result, "result": maybe_json(result.get("result"))})


def _verdict(tool: Dict[str, Any], result: Any, is_shell: bool, exit_code: Optional[int]) -> Tuple[str, str]:
    """The outcome, and who decided. A refused call is `completed` too, and an option is a preset until `Done`."""
    extra = maybe_json(tool.get("additionalData"))
    status, review, decision = dig(extra, "status"), dig(extra, "reviewData"), tool.get("userDecision")
    chosen = dig(review, "selectedOption") if dig(review, "status") == "Done" else None
    if decision == "rejected" or chosen in _REFUSALS:
        return "denied", "person"
    if status == "rejected" or dig(result, "rejected"):
        return "denied", ""
    approval = "person" if chosen or (decision == "accepted" and not review) else ""
    if exit_code is not None:
        return "", approval
    if tool.get("error") or "error" in (tool.get("status"), status):
        return "error", approval
    succeeded = status == "success" or (tool.get("status") == "completed" and not is_shell and bool(result))
    return "ok" if succeeded else "", approval
