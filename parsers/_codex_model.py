"""The lines of a Codex rollout that went to or came from the model: its response items."""

import re
from typing import Any, Dict, List

from . import _codex_speech as speech
from ._codex_items import events_of, image_generation, web_search
from ._codex_state import Rollout
from ._codex_tools import Verdict, full_name, read_output, reclassify
from ._content import between, dig, text_of, to_json
from ._contract import Events
from ._source import IGNORE, Handler
from ._tools import arguments_of

Payload = Dict[str, Any]
_VENDOR_TEXT = re.compile(
    r"\s*<(?:permissions instructions|collaboration_mode|personality_spec|model_switch|apps_instructions|tools"
    r"|multi_agent_mode|token_budget|rollout_budget|context_window(?:_guidance)?|current_time_reminder)>"
)
_SHORTENED = re.compile(r"…\d{1,12} (?:tokens|chars) truncated…|\[\.\.\. omitted \d")
_SAVED_RULES = ("Approved command prefix saved", "Allowed network rule saved")


def permission(rollout: Rollout, policy: Any, sandbox: Any) -> Events:
    """Codex has two settings: when it asks, and what its sandbox lets through."""
    policy = next(iter(policy), "") if isinstance(policy, dict) else policy
    sandbox = sandbox.get("type") or sandbox.get("mode") if isinstance(sandbox, dict) else sandbox
    lifted = (policy == "never") + (sandbox == "danger-full-access")
    mode = ", ".join(filter(None, (policy, sandbox)))
    key = rollout.key({"id": "permission"})
    event = rollout.thread.permission(mode, ("on", "partial", "off")[lifted], rollout.time, key=key)
    if event:
        event.twin = mode
    yield event


def _message(rollout: Rollout, payload: Payload) -> Events:
    role, content = payload["role"], payload["content"]
    blocks = [content] if isinstance(content, str) else list(content)
    if role == "assistant":
        text = text_of(blocks)
        rollout.sent("assistant", text)
        if not dig(rollout.record, "metadata", "compaction_output"):  # the `compacted` line has it too
            yield from speech.reply(rollout.thread, text, rollout.time, rollout.key(payload))
    elif role == "user":
        yield from _user_message(rollout, payload, blocks)
    elif role in ("developer", "system"):
        for text in map(text_of, blocks):
            if not _VENDOR_TEXT.match(text):
                yield from _injected(rollout, text, rollout.key(payload))
    else:
        rollout.source.unknown(f"role:{role}")


def _user_message(rollout: Rollout, payload: Payload, blocks: List[Any]) -> Events:
    kinds = dig(payload, "internal_chat_message_metadata_passthrough", "content_item_kinds")
    key, typed = rollout.key(payload), []
    for index, block in enumerate(blocks):
        kind, text = text_of(dig(kinds, index)), text_of(block)
        if speech.is_injected(text) if kind in ("", "unknown") else not kind.startswith("user."):
            yield from _injected(rollout, text, key)
        else:
            typed.append(block)
    if typed:
        rollout.sent("user", speech.typed_text(typed))
        yield from speech.prompt(rollout.thread, typed, rollout.time, key)


def _injected(rollout: Rollout, text: str, key: Any) -> Events:
    thread, time = rollout.thread, rollout.time
    if text.startswith("<user_shell_command>") and speech.command_in(text):
        if rollout.is_first_copy(speech.command_in(text), "sent"):
            yield from speech.typed_command_message(thread, text, time, key)
    elif text.startswith("<cron-fire"):
        yield thread.user((between(text, "prompt") or text).strip(), time, key=key, actor="program")
    elif text.startswith(_SAVED_RULES):
        rule = text.partition(":")[2].strip()
        event = thread.system("permission", text, time, key=key, twin=text, actor="person", target=rule)
        if event:
            event.approval = "partial"
        yield event
    else:
        if text.startswith("<environment_context>"):
            yield from _environment(rollout, text)
        yield thread.system("context", text, time, key=key, twin=text)


def _environment(rollout: Rollout, text: str) -> Events:
    """In the first releases, this text is the only record of the folder and the permissions."""
    if not rollout.thread.project or "payload" not in rollout.record:
        rollout.thread.project = between(text.partition("</cwd>")[0], "cwd") or rollout.thread.project
    if "payload" not in rollout.record:
        yield from permission(rollout, between(text, "approval_policy"), between(text, "sandbox_mode"))


def _reasoning(rollout: Rollout, payload: Payload) -> Events:
    text = speech.reasoning_text(payload.get("summary"), payload.get("content"))
    rollout.sent("thinking", text)
    yield speech.thought(rollout.thread, text, rollout.time, rollout.key(payload))


def _call(rollout: Rollout, payload: Payload, name: str, arguments: Any) -> Events:
    call_id = payload.get("call_id") or payload.get("id")
    rollout.waiting_uses.pop(text_of(call_id), None)
    name, arguments = full_name(payload.get("namespace"), name), arguments_of(arguments)
    action, target = reclassify(name, arguments)
    key = rollout.key(payload)
    yield rollout.thread.call(
        name, call_id, arguments, rollout.time, key=key, twin=call_id, action=action, target=target
    )


def _output(rollout: Rollout, payload: Payload) -> Events:
    call_id = text_of(payload.get("call_id"))
    text, verdict = read_output(payload["output"])
    shown = rollout.verdicts.pop(call_id, Verdict())
    if shown.outcome and verdict.outcome != "denied":
        verdict = shown if verdict.exit_code is None or shown.outcome == "denied" else verdict
    if verdict.printed is not None:
        rollout.running[call_id] = verdict.printed
    on_screen = rollout.shown_outputs.pop(call_id, "")
    if len(on_screen) > len(text) and _SHORTENED.search(text):
        text += f"\n[the longer copy that was kept for the screen]\n{on_screen}"
    yield from rollout.waiting_uses.pop(call_id, [])[:1]  # if the call's own line is lost
    yield rollout.thread.result(
        call_id,
        text,
        rollout.time,
        key=rollout.key(payload),
        twin=call_id,
        name=payload.get("name"),
        outcome=verdict.outcome,
        exit_code=verdict.exit_code,
        approval=verdict.approval,
    )


def _found_tools(rollout: Rollout, payload: Payload) -> Events:
    names = [
        [dig(group, "name"), *(dig(tool, "name") for tool in dig(group, "tools") or ())] for group in payload["tools"]
    ]
    return _output(rollout, {**payload, "output": to_json(names)})


def _hosted_call(rollout: Rollout, payload: Payload) -> Events:
    """A tool that ran at the model's provider."""
    use = (web_search if payload["type"] == "web_search_call" else image_generation)(payload)
    shown = rollout.waiting_uses.pop(text_of(payload.get("id")), None)
    for call_id, events in list(rollout.waiting_uses.items()):
        if not shown and events[0] and events[0].tool_name == use.name:
            shown = rollout.waiting_uses.pop(call_id)
    rollout.hosted = None if shown else use.name
    yield from events_of(rollout.thread, use, payload.get("id"), rollout.time, rollout.time, rollout.key(payload))


def agent_mail(rollout: Rollout, payload: Payload) -> Events:
    """A message from one agent of a team to another."""
    content = payload["content"]
    if isinstance(content, list):
        content = ["[encrypted]" if "encrypted_content" in block else block for block in content]
    text = f"from {payload.get('author')} to {payload.get('recipient')}: {text_of(content)}"
    yield rollout.thread.system("context", text, rollout.time, key=rollout.key(payload), twin=text, actor="agent")


def compaction(rollout: Rollout, payload: Payload) -> Events:
    text = text_of(payload.get("message")) or "history compacted; the summary is not stored in readable form"
    yield rollout.thread.system("compaction", text, rollout.time, key=rollout.key(payload), twin=text)


RESPONSE_ITEMS: Dict[str, Handler] = {
    "message": _message,
    "agent_message": agent_mail,
    "reasoning": _reasoning,
    "function_call": lambda rollout, item: _call(rollout, item, item["name"], item["arguments"]),
    "custom_tool_call": lambda rollout, item: _call(rollout, item, item["name"], item["input"]),
    "local_shell_call": lambda rollout, item: _call(rollout, item, "local_shell", item["action"]),
    "tool_search_call": lambda rollout, item: _call(rollout, item, "tool_search", item["arguments"]),
    "tool_search_output": _found_tools,
    **dict.fromkeys(("function_call_output", "custom_tool_call_output", "local_shell_call_output"), _output),
    **dict.fromkeys(("web_search_call", "image_generation_call"), _hosted_call),
    **dict.fromkeys(("compaction", "compaction_summary", "context_compaction"), compaction),
    **dict.fromkeys(("ghost_snapshot", "additional_tools", "compaction_trigger", "configuration_update"), IGNORE),
}
