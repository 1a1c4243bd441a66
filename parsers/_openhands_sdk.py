"""The events of the OpenHands SDK, which the CLI and the newer application write. Their times are local."""

import re
from typing import Any, Dict, Set

from . import _settings
from ._content import dig, text_of, to_json
from ._contract import IGNORE, Event, Events, Session

Record = Dict[str, Any]

# The SDK sends these to the model in the person's name.
_NUDGE = re.compile(
    r"Your last response did not include a function call|The task appears incomplete \(iteration \d"
    r"|Function '[^'\n]+' not found in available tools|Missing required parameters for function"
    r"|Parameter '[^'\n]+' is (?:not allowed for function|expected to be)"
)
_SPOKEN_ACTIONS = ("finish", "think")
_ACP_ACTIONS = {
    "execute": "shell",
    "read": "read",
    "edit": "write",
    "delete": "delete",
    "search": "search",
    "fetch": "web",
}


class Conversation:
    def __init__(self, session: Session) -> None:
        self.session = session
        self.spoken: Set[Any] = set()  # calls that were only a way to say something, and have no result worth a row
        self.relayed: Set[Any] = set()


def _on_system_prompt(talk: Conversation, event: Record) -> Events:
    """The dynamic part holds the project's instruction files."""
    yield talk.session.system("context", event.get("dynamic_context"), event["timestamp"], key=event["id"])


def _thoughts(holder: Record) -> Any:
    blocks = [block.get("thinking") for block in holder.get("thinking_blocks") or ()]
    return holder.get("reasoning_content") or text_of(blocks) or dig(holder, "responses_reasoning_item", "summary")


def _on_message(talk: Conversation, event: Record) -> Events:
    session, message, time, key = talk.session, event["llm_message"], event["timestamp"], event["id"]
    text = _text(message["content"])
    if message["role"] == "assistant":
        yield session.thinking(_thoughts(message), time, key=key)
        yield session.assistant(text, time, key=key)
    elif event["source"] != "user" or _NUDGE.match(text):
        yield session.system("context", text, time, key=key, actor="program")
    elif session.parent:
        yield session.system("context", text, time, key=key, actor="agent")
    else:
        yield session.user(text, time, key=key)
    yield session.system("context", event.get("extended_content"), time, key=(key, "extended"))


def _text(content: Any) -> str:
    if not isinstance(content, list):
        return text_of(content)
    return text_of(
        [[{"url": url} for url in block["image_urls"]] if dig(block, "image_urls") else block for block in content]
    )


def _on_action(talk: Conversation, event: Record) -> Events:
    session, time, key, name = talk.session, event["timestamp"], event["id"], event["tool_name"]
    action = event.get("action") or {}
    yield session.thinking(_thoughts(event), time, key=key)
    yield session.assistant(event.get("thought"), time, key=key)  # despite its name, this is shown as a reply
    if name in _SPOKEN_ACTIONS and action:
        talk.spoken.add(event["tool_call_id"])
        yield session.thinking(action.get("thought"), time, key=(key, name))
        yield session.assistant(action.get("message"), time, key=(key, name))
        return
    talk.spoken.discard(event["tool_call_id"])
    sent = dig(event, "tool_call", "arguments") or dig(event, "tool_call", "function", "arguments")
    call = session.call(name, event["tool_call_id"], sent or action, time, key=key)
    yield _refined(call, action)


def _refined(call: Event, action: Record) -> Event:
    """The parsed action is what ran: the SDK repairs arguments, and one tool both reads and writes."""
    if str(action.get("kind")).startswith("MCP"):
        call.action, call.target = "mcp", call.tool_name  # the server's name is not stored apart
    elif call.action == "shell":
        call.target = text_of(action.get("command")) or call.target
    elif call.action == "write" and action.get("command") == "view":
        call.action = "read"
    return call


def _on_observation(talk: Conversation, event: Record) -> Events:
    seen = event["observation"]
    if event["tool_call_id"] in talk.spoken:
        return
    exit_code = seen.get("exit_code", dig(seen, "metadata", "exit_code"))
    failed = seen.get("is_error", seen.get("error"))
    is_command = "exit_code" in seen or "metadata" in seen  # `is_error` is false even if the command failed
    outcome = "error" if failed else "ok" if failed is False and not is_command else ""
    text = _text(seen.get("content")) or seen.get("output") or seen.get("message") or seen.get("error")
    yield _result(talk, event, text, outcome=outcome, exit_code=None if exit_code == -1 else exit_code)  # -1: running


def _result(talk: Conversation, event: Record, text: Any, **verdict: Any) -> Event:
    place = {"key": event["id"], "name": event.get("tool_name")}
    return talk.session.result(event["tool_call_id"], text, event["timestamp"], **place, **verdict)


def _on_rejection(talk: Conversation, event: Record) -> Events:
    decider = "rule" if event.get("rejection_source") == "hook" else "person"
    yield _result(talk, event, event.get("rejection_reason"), outcome="denied", approval=decider)


def _on_error(talk: Conversation, event: Record) -> Events:
    yield _result(talk, event, event["error"], outcome="error")


def _on_relayed_call(talk: Conversation, event: Record) -> Events:
    """A call by another agent that OpenHands drives. It is written again at each change of its status."""
    session, call_id, status = talk.session, event["tool_call_id"], event.get("status")
    given = event.get("raw_input")
    has_ended = status in ("completed", "failed")
    if call_id not in talk.relayed and (given or has_ended):
        talk.relayed.add(call_id)
        action = _ACP_ACTIONS.get(event.get("tool_kind") or "", "other")
        target = next(filter(None, (dig(given, name) for name in ("command", "file_path", "path", "url"))), "")
        yield session.call(
            event["title"], call_id, given, event["timestamp"], key=event["id"], action=action, target=text_of(target)
        )
    if has_ended:
        failed = event.get("is_error") or status == "failed"
        yield _result(talk, event, event.get("raw_output") or event.get("content"), outcome="error" if failed else "")


def _on_hook(talk: Conversation, event: Record) -> Events:
    facts = {
        name: event.get(name) for name in ("exit_code", "blocked", "reason", "stdout", "stderr", "additional_context")
    }
    about = {"name": event.get("hook_event_type"), "target": _settings.scrub(event["hook_command"])}
    yield talk.session.system("hook", to_json(facts), event["timestamp"], key=event["id"], actor="program", **about)


def _on_condensation(talk: Conversation, event: Record) -> Events:
    text = event.get("summary") or "Earlier events were dropped from the model's context"
    yield talk.session.system("compaction", text, event["timestamp"], key=event["id"])


def _on_notice(talk: Conversation, event: Record) -> Events:
    text = " ".join(text_of(event[name]) for name in ("kind", "code", "detail") if event.get(name))
    yield talk.session.system("session", text, event["timestamp"], key=event["id"])


_NOISE = (
    "CondensationRequest",
    "ConversationStateUpdateEvent",
    "LLMCompletionLogEvent",
    "StreamingDeltaEvent",
    "TokenEvent",
)
HANDLERS: Dict[str, Any] = {
    **dict.fromkeys(_NOISE, IGNORE),
    **dict.fromkeys(("Condensation", "CondensationSummaryEvent"), _on_condensation),
    **dict.fromkeys(("PauseEvent", "InterruptEvent", "ConversationErrorEvent", "ServerErrorEvent"), _on_notice),
    "SystemPromptEvent": _on_system_prompt,
    "MessageEvent": _on_message,
    "ActionEvent": _on_action,
    "ObservationEvent": _on_observation,
    "UserRejectObservation": _on_rejection,
    "AgentErrorEvent": _on_error,
    "ACPToolCallEvent": _on_relayed_call,
    "HookExecutionEvent": _on_hook,
}
