"""Goose's messages, which have one shape in its session files, its database and its request logs."""

import itertools
from typing import Any, Dict, Optional, Tuple

from ._chat import blocks_of
from ._content import dig, text_of, to_json
from ._contract import IGNORE, Event, Events, Session, Source
from ._history import typed_input
from ._transcripts import Repeats

Block = Dict[str, Any]

# What Goose makes the model say after a summary, in its present and its earlier wording.
CONTINUATIONS = ("Your context was compacted", "The previous message contains a summary")
_ASKED_FOR_COMPACTION = "Your context was compacted at the user's request"
_REFUSALS = ("The user has declined to run this tool", "Let the user know the tool call was skipped")
_COMMANDS = ("/compact", "/summarize", "/clear", "/prompt", "/prompts")
_SPOKEN = ("text", "image", "document")
_SHORTEST_UNIQUE_ID = 20


class Conversation(Session):
    def __init__(self, source: Source, id: Any = "", **facts: Any) -> None:
        super().__init__(source, id, twins=True, **facts)
        self.is_subagent = False
        self.repeats = Repeats()
        self.answers: Dict[str, str] = {}  # what the person said when asked about a call
        self.last_prompt = ""
        self.may_replay = False  # an automatic compaction ends by repeating the latest prompt

    def remark(self, action: str, text: Any, time: Any, actor: str = "") -> Optional[Event]:
        return self.system(action, text, time, actor=actor, twin=text_of(text))


def on_message(chat: Conversation, message: Dict[str, Any], is_summary: bool = False) -> Events:
    role, content, time = message["role"], message["content"], message.get("created")
    if role not in ("user", "assistant"):
        chat.source.unknown(f"role:{role}")
        return
    metadata = message.get("metadata")
    inference = dig(metadata, "inference")
    chat.model = dig(inference, "resolvedModel") or dig(inference, "requestedModel") or chat.model
    hidden = dig(metadata, "userVisible") is False or bool(dig(metadata, "turnContext"))
    voice = "summary" if is_summary or dig(metadata, "compactionSummary") else "hidden" if hidden else role
    # A fork keeps the ids and times of the messages that it copies.
    name = text_of(message.get("id"))
    scope = name if len(name) >= _SHORTEST_UNIQUE_ID else chat.id
    yield from chat.repeats.keyed(_blocks(chat, voice, map(_upgraded, blocks_of(content)), time), scope, time)


def _upgraded(block: Any) -> Any:
    """The first releases wrap a block in its type, and a call or a result in `Ok` or `Err`."""
    kind, body = next(iter(block.items())) if isinstance(block, dict) and len(block) == 1 else ("", None)
    if not kind[:1].isupper() or not isinstance(body, dict):
        return block
    block = {**body, "type": kind[0].lower() + kind[1:]}
    for old, new in (("tool_call", "toolCall"), ("tool_result", "toolResult")):
        if old in block:
            wrapper = block.pop(old)
            failure = dig(wrapper, "Err")
            block[new] = {"status": "error", "error": failure} if failure else {"value": dig(wrapper, "Ok")}
    return block


def _blocks(chat: Conversation, voice: str, blocks: Any, time: Any) -> Events:
    for spoken, run in itertools.groupby(blocks, lambda block: dig(block, "type") in _SPOKEN):
        if spoken:
            yield _speech(chat, voice, text_of(list(run)), time)
        else:
            yield from chat.source.each(run, BLOCKS, chat, time)


def _speech(chat: Conversation, voice: str, text: str, time: Any) -> Optional[Event]:
    may_replay, chat.may_replay = chat.may_replay, False
    if voice == "summary":
        return chat.remark("compaction", text, time)
    if voice == "hidden":
        chat.may_replay = text.startswith(CONTINUATIONS) and not text.startswith(_ASKED_FOR_COMPACTION)
        return chat.remark("context", text, time)
    if voice == "assistant":
        return chat.assistant(text, time)
    if chat.is_subagent or (may_replay and text == chat.last_prompt):
        return chat.remark("context", text, time, "agent" if chat.is_subagent else "")
    if text.split(" ", 1)[0] in _COMMANDS:
        return typed_input(chat, text, time)
    chat.last_prompt = text
    return chat.user(text, time)


def _on_thinking(chat: Conversation, time: Any, block: Block) -> Events:
    yield chat.thinking(block.get("thinking") or block.get("text"), time)


def _on_request(chat: Conversation, time: Any, block: Block) -> Events:
    wrapper = block["toolCall"]
    if wrapper.get("status") == "error":  # the model's call could not be parsed
        yield chat.call("", block.get("id"), wrapper, time)
        return
    call = wrapper.get("value", wrapper)
    yield with_editor_action(chat.call(call["name"], block.get("id"), call.get("arguments"), time))


def with_editor_action(call: Event) -> Event:
    """The older editor tool both reads and writes."""
    if call.tool_name.endswith("text_editor") and '"command": "view"' in call.text:
        call.action = "read"
    return call


def _on_response(chat: Conversation, time: Any, block: Block) -> Events:
    call_id, wrapper = text_of(block.get("id")), block["toolResult"]
    wrapper = wrapper if isinstance(wrapper, dict) else {"value": wrapper}
    value = wrapper.get("value", wrapper)
    structured = dig(value, "structuredContent")
    text = _output(value.get("content") if isinstance(value, dict) else value) or text_of(
        wrapper.get("error") or structured
    )
    outcome, _ = judge(chat.tool_of(call_id), text)
    exit_code, answer = dig(structured, "exit_code"), chat.answers.pop(call_id, "")
    if "deny" in answer:
        outcome = "denied"
    elif not outcome and (wrapper.get("status") == "error" or dig(value, "isError")):
        outcome = "error"
    elif not outcome and exit_code is None and not chat.tool_of(call_id).endswith("shell"):
        outcome = "ok"  # the older shell tool reports success whatever the command's status
    yield chat.result(call_id, text, time, outcome=outcome, exit_code=exit_code, approval="person" if answer else "")


def judge(_tool: str, text: str) -> Tuple[str, Optional[int]]:
    return "denied" if text.startswith(_REFUSALS) else "", None


def _output(items: Any) -> str:
    """A tool may give its output twice, for the model and for the screen."""
    if not isinstance(items, list):
        return text_of(items)
    for_model = [item for item in items if dig(item, "annotations", "audience") != ["user"]]
    return text_of([dig(item, "resource", "text") or item for item in for_model or items])


def _on_action(chat: Conversation, time: Any, block: Block) -> Events:
    data = block.get("data", block)
    if data.get("actionType") == "toolConfirmationResponse":
        chat.answers[data["id"]] = text_of(data.get("permission")).lower()
    yield chat.remark("other", to_json(data), time)


def _on_notice(chat: Conversation, time: Any, block: Block) -> Events:
    yield chat.remark("other", block.get("msg") or block.get("message"), time)


def _on_compaction(chat: Conversation, time: Any, block: Block) -> Events:
    yield chat.remark("compaction", block["msg"], time)


BLOCKS: Dict[str, Any] = {
    **dict.fromkeys(("thinking", "reasoning"), _on_thinking),
    "redactedThinking": IGNORE,
    **dict.fromkeys(("toolRequest", "frontendToolRequest"), _on_request),
    "toolResponse": _on_response,
    **dict.fromkeys(("actionRequired", "toolConfirmationRequest"), _on_action),
    **dict.fromkeys(("systemNotification", "error", "contextLengthExceeded"), _on_notice),
    **dict.fromkeys(("summarizationRequested", "conversationCompacted"), _on_compaction),
}
