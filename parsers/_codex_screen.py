"""The lines of a Codex rollout that went to the screen: its event messages."""

from typing import Any, Callable, Dict, List

from . import _codex_items as items
from . import _codex_speech as speech
from ._codex_state import Rollout
from ._content import dig, text_of
from ._contract import Events
from ._source import IGNORE, Handler

Payload = Dict[str, Any]


def _prompt(rollout: Rollout, payload: Payload, blocks: List[Any]) -> None:
    if payload.get("kind") in (None, "plain"):  # some releases show injected text too, under another kind
        events = speech.prompt(rollout.thread, blocks, rollout.time, rollout.key(payload))
        rollout.shown("user", speech.typed_text(blocks), events)


def _reply(rollout: Rollout, payload: Payload) -> None:
    text = text_of(payload.get("message") or payload.get("content") or payload.get("text"))
    rollout.shown("assistant", text, speech.reply(rollout.thread, text, rollout.time, rollout.key(payload)))


def _reasoning(rollout: Rollout, payload: Payload) -> None:
    text = payload.get("text") or speech.reasoning_text(payload.get("summary_text"), payload.get("raw_content"))
    rollout.shown("thinking", text, [speech.thought(rollout.thread, text, rollout.time, rollout.key(payload))])


def _use(rollout: Rollout, payload: Payload, use: items.Use) -> Events:
    thread, time, key = rollout.thread, rollout.time, rollout.key(payload)
    call_id = text_of(payload.get("call_id") or payload.get("id"))
    began = thread.rank == rollout.source.rank and dig(rollout.record, "payload", "started_at_ms") or time
    events = items.events_of(thread, use, call_id, began, time, key)
    if use.is_typed:
        yield from events if rollout.is_first_copy(use.target or "", "shown") else ()
    elif call_id in rollout.running:
        # The model was answered before the command ended, so only this line has the rest of it.
        output, printed = text_of(use.output), rollout.running.pop(call_id)
        rest = output[len(printed) :] if output.startswith(printed) else output
        yield thread.result(call_id, rest, time, key=key, outcome=use.verdict.outcome, exit_code=use.verdict.exit_code)
    elif use.name == rollout.hosted:
        rollout.hosted = None
    else:
        rollout.verdicts[call_id], rollout.shown_outputs[call_id] = use.verdict, text_of(use.output)
        if not thread.tool_of(call_id):
            rollout.waiting_uses[call_id] = list(events)
    if rollout.is_crowded():
        yield from rollout.release()


def _using(read: Callable[[Payload], items.Use]) -> Handler:
    return lambda rollout, payload: _use(rollout, payload, read(payload))


def _notice(action: str, label: str, *field: str) -> Handler:
    def handle(rollout: Rollout, payload: Payload) -> Events:
        detail = text_of(dig(payload, *field))
        text = f"{label}: {detail}" if detail else label
        yield rollout.thread.system(action, text, rollout.time, key=rollout.key(payload), twin=text)

    return handle


def _turn_started(rollout: Rollout, payload: Payload) -> Events:
    yield from rollout.release()
    rollout.start_turn(payload.get("turn_id"))
    # A thread that began in one way can be resumed in another.
    trigger, thread = dig(payload, "turn_attribution", "turn_trigger"), rollout.thread
    thread.prompter = "program" if trigger == "exec" else "" if trigger and thread.started == "headless" else None


def _turn_ended(rollout: Rollout, payload: Payload) -> Events:
    if payload.get("error"):
        yield from _notice("other", "turn failed", "error", "message")(rollout, payload) or ()


def _turn_aborted(rollout: Rollout, payload: Payload) -> Events:
    """A fork made in mid-turn closes its copy of that turn with this line, although the turn itself went on."""
    if not rollout.is_copying:
        yield from _notice("other", "turn aborted", "reason")(rollout, payload) or ()


def _renamed(rollout: Rollout, payload: Payload) -> None:
    rollout.thread.title = payload.get("thread_name")
    rollout.source.used()


def _item(rollout: Rollout, payload: Payload) -> Any:
    item = payload["item"]
    rollout.thread.id = rollout.thread.id or payload.get("thread_id")
    handle = _ITEMS.get(item["type"].lower()) or rollout.source.unknown(f"item:{item['type']}") or IGNORE
    return handle(rollout, item)


_REVIEW_BEGAN = _notice("other", "review started", "user_facing_hint")
_REVIEW_ENDED = _notice("other", "review ended", "review_output")
_ITEMS: Dict[str, Handler] = {
    "usermessage": lambda rollout, item: _prompt(rollout, item, item["content"]),
    "agentmessage": _reply,
    "plan": _reply,
    "reasoning": _reasoning,
    "enteredreviewmode": _REVIEW_BEGAN,
    "exitedreviewmode": _REVIEW_ENDED,
    **{kind: _using(read) for kind, read in items.USES.items()},
    **dict.fromkeys(items.ECHOES, IGNORE),
}
_NOISE = """token_count thread_settings_applied context_compacted item_started session_configured shutdown_complete
    agent_reasoning_section_break exec_command_begin patch_apply_begin mcp_tool_call_begin web_search_begin turn_diff
    image_generation_begin view_image_tool_call plan_update sub_agent_activity collab_agent_spawn_end collab_close_end
    collab_agent_interaction_end collab_waiting_end collab_resume_end dynamic_tool_call_request undo_started
    dynamic_tool_call_response background_event"""
EVENT_MESSAGES: Dict[str, Handler] = {
    "item_completed": _item,
    "user_message": lambda rollout, payload: _prompt(rollout, payload, [payload["message"]]),
    "agent_message": _reply,
    "agent_reasoning": _reasoning,
    "agent_reasoning_raw_content": _reasoning,
    "exec_command_end": _using(items.command),
    "patch_apply_end": _using(lambda payload: items.file_change({"changes": {}, **payload})),
    "mcp_tool_call_end": _using(items.mcp_call),
    "web_search_end": _using(items.web_search),
    "image_generation_end": _using(items.image_generation),
    **dict.fromkeys(("task_started", "turn_started"), _turn_started),
    **dict.fromkeys(("task_complete", "turn_complete"), _turn_ended),
    "turn_aborted": _turn_aborted,
    "thread_rolled_back": _notice("session", "rewound; turns undone", "num_turns"),
    "undo_completed": _notice("session", "undo", "message"),
    "thread_goal_updated": _notice("context", "goal", "goal", "objective"),
    "thread_name_updated": _renamed,
    "guardian_assessment": _notice("other", "automatic approval review"),
    "entered_review_mode": _REVIEW_BEGAN,
    "exited_review_mode": _REVIEW_ENDED,
    **{kind: _notice("other", kind, "message") for kind in ("error", "warning", "stream_error")},
}
EVENT_MESSAGES.update(dict.fromkeys(_NOISE.split(), IGNORE))
