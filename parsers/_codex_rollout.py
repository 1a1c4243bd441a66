"""Codex's transcript, the rollout: lines in an envelope, the bare lines of early releases, or one JSON document.

A rollout holds most events twice: as sent to the model, and as shown on screen. The first copy makes the rows. The
second waits, and makes rows only if the first never comes: a command run from code, a damaged line, a crash.
"""

import re
from typing import Any, Callable, Dict, Iterable, List, Optional, Tuple

from ._audit import RolloutAudit
from ._codex import (
    ANSWERS,
    ECHOES,
    USES,
    UUID,
    Thread,
    Use,
    Verdict,
    approval_of,
    command_in,
    command_use,
    file_change_use,
    full_name,
    image_generation_use,
    in_changes,
    is_injected,
    mcp_use,
    prompt_events,
    read_output,
    reasoning_text,
    reclassify,
    reply_events,
    thought_event,
    typed_command_message,
    typed_text,
    use_events,
    web_search_use,
)
from ._codex_script import commands_in
from ._content import between, dig, text_of, to_json
from ._contract import IGNORE, Event, Events, Source
from ._settings import scrub
from ._source import Handler
from ._speakers import unknown_block
from ._time import borrowed, local, parse
from ._tools import arguments_of

Waiting = List[Optional[Event]]
Record = Dict[str, Any]

# What the reader remembers from line to line
_MOST_WAITING = 500
_COPYING_PAUSE_MS = 1000

# Response items
_VENDOR_TEXT = re.compile(
    r"\s*<(?:permissions instructions|collaboration_mode|personality_spec|model_switch|apps_instructions|tools"
    r"|multi_agent_mode|token_budget|rollout_budget|context_window(?:_guidance)?|current_time_reminder)>"
)
_SPOKEN_BLOCKS = (None, "text", "input_text", "output_text", "input_image", "input_audio", "input_file")
_SHORTENED = re.compile(r"…\d{1,12} (?:tokens|chars) truncated…|\[\.\.\. omitted \d")
_SAVED_RULES = ("Approved command prefix saved", "Allowed network rule saved")

# Event messages
_SCREEN_NOISE = """token_count thread_settings_applied context_compacted item_started session_configured
    agent_reasoning_section_break exec_command_begin patch_apply_begin mcp_tool_call_begin web_search_begin turn_diff
    image_generation_begin view_image_tool_call plan_update sub_agent_activity collab_agent_spawn_end collab_close_end
    collab_agent_interaction_end collab_waiting_end collab_resume_end dynamic_tool_call_request undo_started
    dynamic_tool_call_response background_event shutdown_complete"""

# The file and its headers
SIGNATURE = (b'{"timestamp":"',)
_HEADER_FACTS = ("cli_version", "originator", "source", "model_provider", "forked_from_id", "agent_role", "git")


# What the reader remembers from line to line


class _Rollout:
    def __init__(self, source: Source, thread_id: str) -> None:
        self.source = source
        self.thread = Thread(source, thread_id)
        self.has_header = False
        self.record: Dict[str, Any] = {}
        self.time: Any = None
        self.verdicts: Dict[str, Verdict] = {}  # from the screen's copy, for an output still to come
        self.shown_outputs: Dict[str, str] = {}  # the screen's text for such an output
        self.changes: Dict[str, Any] = {}  # and what it says that a patch did
        self.running: Dict[str, str] = {}  # what each unfinished command has printed so far
        self.hosted: Optional[str] = None  # the provider's tool that was last called, if that is yet to be shown
        self.command_breaks: Dict[str, int] = {}  # by call, for commands of several lines
        self.scripted: Dict[str, Waiting] = {}  # by command: those that a script names, until one is seen to run
        self._typed: Dict[str, List[str]] = {}
        self.waiting_uses: Dict[str, Waiting] = {}
        self._waiting_speech: Dict[str, List[Tuple[str, Waiting]]] = {"user": [], "assistant": [], "thinking": []}
        self._unshown: Dict[str, str] = {}
        self._heirs: List[Thread] = []  # while a fork copies its history: the fork, then its nearer ancestors
        self._last_copied = self._lines_copied = 0
        self.own_from: Any = None  # the ordinal at which a subagent's own history starts

    def step(self, record: Dict[str, Any]) -> None:
        self.record = record
        self.time = record.get("timestamp")
        if self._heirs:
            self._follow_copy(record)

    def key(self, payload: Dict[str, Any]) -> Any:
        """Ids recur with some model servers, so the line's time is part of the key."""
        stamp = self.record.get("timestamp")
        if not stamp:
            return None
        place = self._lines_copied if self._heirs else str(self.record.get("ordinal"))  # a copy's lines share one time
        return str(stamp), str(payload.get("call_id") or payload.get("id") or ""), place

    # A fork may start with a copy of its ancestors' lines, stamped with the time of copying.

    def enter_ancestor(self, thread_id: Any) -> None:
        self._heirs.append(self.thread)
        self.thread = Thread(self.source, thread_id)
        self.thread.rank += 1
        self._follow_copy(self.record)

    def _follow_copy(self, record: Dict[str, Any]) -> None:
        stamp, ordinal = parse(record.get("timestamp")), record.get("ordinal")
        now = stamp.milliseconds if stamp else self._last_copied
        paused = 0 < self._last_copied < now - _COPYING_PAUSE_MS
        self._last_copied = now
        self._lines_copied += 1
        if paused or (type(ordinal) is type(self.own_from) is int and ordinal >= self.own_from):
            self.thread = self._heirs[0]
            self.forget_copy()
        else:
            self.time = borrowed(stamp)

    @property
    def is_copying(self) -> bool:
        return bool(self._heirs)

    def forget_copy(self) -> None:
        self._heirs, self._last_copied, self._lines_copied = [], 0, 0
        self.time = self.record.get("timestamp")

    def start_turn(self, turn_id: Any) -> None:
        """Ids of threads and turns sort by time, so a turn that is younger than a fork is the fork's own."""
        while self._heirs and _is_timed(turn_id) and _is_timed(self._heirs[-1].id) and turn_id > self._heirs[-1].id:
            self.thread = self._heirs.pop()
        if not self._heirs:
            self.time = self.record.get("timestamp")

    # The two copies of what was said.

    def sent(self, kind: str, text: str) -> None:
        waiting = self._waiting_speech[kind]
        others = [entry for entry in waiting if entry[0] not in text]
        self._unshown[kind] = text if len(others) == len(waiting) else ""
        if self._unshown[kind] and kind != "user":
            del others[-1:]  # the screen's copy had markup taken out
        self._waiting_speech[kind] = others

    def shown(self, kind: str, text: str, events: Iterable[Optional[Event]]) -> None:
        text = text.strip()
        if text not in self._unshown.get(kind, ""):
            self._waiting_speech[kind].append((text, list(events)))
        elif kind != "thinking":  # one thought is shown in several parts
            self._unshown[kind] = ""

    def is_first_copy(self, command: str, copy: str) -> bool:
        """For a command that the person typed, whose `sent` and `shown` copies share no id."""
        unpaired = self._typed.setdefault(command.strip(), [])
        if unpaired and unpaired[-1] != copy:
            unpaired.pop()
            return False
        unpaired.append(copy)
        return True

    def is_crowded(self) -> bool:
        return len(self.waiting_uses) + sum(map(len, self._waiting_speech.values())) > _MOST_WAITING

    def release(self) -> Events:
        """The events that only the screen's copy holds."""
        for waiting in self._waiting_speech.values():
            for _, events in waiting:
                yield from events
            waiting.clear()
        for events in self.waiting_uses.values():
            yield from events
        for events in self.scripted.values():
            yield from events
        self.scripted.clear()
        self.waiting_uses.clear()
        self.verdicts.clear()
        self.shown_outputs.clear()
        self.changes.clear()


def _is_timed(uuid: Any) -> bool:
    return isinstance(uuid, str) and len(uuid) == 36 and uuid[14] == "7"


# Response items: the lines that went to or came from the model


def _permission(rollout: _Rollout, policy: Any, sandbox: Any) -> Events:
    policy = next(iter(policy), "") if isinstance(policy, dict) else policy
    sandbox = sandbox.get("type") or sandbox.get("mode") if isinstance(sandbox, dict) else sandbox
    mode = ", ".join(filter(None, (policy, sandbox)))
    key = rollout.key({"id": "permission"})
    event = rollout.thread.permission(mode, approval_of(policy, sandbox), rollout.time, key=key)
    if event:
        event.twin = mode
    yield event


def _sent_message(rollout: _Rollout, payload: Record) -> Events:
    role, content = payload["role"], payload["content"]
    blocks = [content] if isinstance(content, str) else list(content)
    if role == "assistant":
        text = text_of(blocks)
        rollout.sent("assistant", text)
        if not dig(rollout.record, "metadata", "compaction_output"):  # the `compacted` line has it too
            yield from reply_events(rollout.thread, text, rollout.time, rollout.key(payload))
    elif role == "user":
        yield from _user_message(rollout, payload, blocks)
    elif role in ("developer", "system"):
        for text in map(text_of, blocks):
            if not _VENDOR_TEXT.match(text):
                yield from _injected(rollout, text, rollout.key(payload))
    else:
        rollout.source.unknown(f"role:{role}")


def _user_message(rollout: _Rollout, payload: Record, blocks: List[Any]) -> Events:
    kinds = dig(payload, "internal_chat_message_metadata_passthrough", "content_item_kinds")
    key, typed = rollout.key(payload), []
    for index, block in enumerate(blocks):
        kind, text = text_of(dig(kinds, index)), text_of(block)
        if dig(block, "type") not in _SPOKEN_BLOCKS:
            yield unknown_block(rollout.thread, block["type"], block, rollout.time, key)
        elif is_injected(text) if kind in ("", "unknown") else not kind.startswith("user."):
            yield from _injected(rollout, text, key)
        else:
            typed.append(block)
    if typed:
        rollout.sent("user", typed_text(typed))
        yield from prompt_events(rollout.thread, typed, rollout.time, key)


def _injected(rollout: _Rollout, text: str, key: Any) -> Events:
    thread, time = rollout.thread, rollout.time
    if text.startswith("<user_shell_command>") and command_in(text):
        if rollout.is_first_copy(command_in(text), "sent"):
            yield from typed_command_message(thread, text, time, key)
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


def _environment(rollout: _Rollout, text: str) -> Events:
    """In the first releases, this text is the only record of the folder and the permissions."""
    if not rollout.thread.project or "payload" not in rollout.record:
        rollout.thread.project = between(text.partition("</cwd>")[0], "cwd") or rollout.thread.project
    if "payload" not in rollout.record:
        yield from _permission(rollout, between(text, "approval_policy"), between(text, "sandbox_mode"))


def _sent_reasoning(rollout: _Rollout, payload: Record) -> Events:
    text = reasoning_text(payload.get("summary"), payload.get("content"))
    rollout.sent("thinking", text)
    yield thought_event(rollout.thread, text, rollout.time, rollout.key(payload))


def _call(rollout: _Rollout, payload: Record, name: str, arguments: Any) -> Events:
    call_id = payload.get("call_id") or payload.get("id")
    rollout.waiting_uses.pop(text_of(call_id), None)
    name, arguments = full_name(payload.get("namespace"), name), arguments_of(arguments)
    action, target = reclassify(name, arguments)
    key = rollout.key(payload)
    call = rollout.thread.call(
        name, call_id, arguments, rollout.time, key=key, twin=call_id, action=action, target=target
    )
    yield call
    if call.action == "shell" and "\n" in call.target:
        rollout.command_breaks[call.tool_use_id] = call.target.count("\n")
    elif call.action == "code":
        _note_scripted(rollout, call)


def _note_scripted(rollout: _Rollout, script: Event) -> None:
    """Some releases keep no record of the commands that a script runs. Those have no outcome, and may not have run."""
    for number, (tool, command) in enumerate(commands_in(script.text), 1):
        call_id, key = f"{script.tool_use_id}/{number}", script.key and (script.key, number)
        arguments = {"cmd": command, "known from": "the script's text; whether it ran is not recorded"}
        call = rollout.thread.call(tool, call_id, arguments, script.time, key=key, twin=call_id)
        rollout.scripted.setdefault(command.strip(), []).append(call)


def _output(rollout: _Rollout, payload: Record) -> Events:
    call_id = text_of(payload.get("call_id"))
    text, verdict = read_output(payload["output"], rollout.command_breaks.pop(call_id, 0))
    shown = rollout.verdicts.pop(call_id, Verdict())
    if shown.outcome and verdict.outcome != "denied":
        verdict = shown if verdict.exit_code is None or shown.outcome == "denied" else verdict
    if verdict.printed is not None:
        rollout.running[call_id] = verdict.printed
    on_screen = rollout.shown_outputs.pop(call_id, "")
    if len(on_screen) > len(text) and _SHORTENED.search(text):
        text += f"\n[the longer copy that was kept for the screen]\n{on_screen}"
    yield from rollout.waiting_uses.pop(call_id, [])[:1]  # if the call's own line is lost
    result = rollout.thread.result(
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
    if call_id in rollout.changes:
        result.edits = in_changes(rollout.changes.pop(call_id))
    yield from ANSWERS.with_words(result)


def _found_tools(rollout: _Rollout, payload: Record) -> Events:
    names = [
        [dig(group, "name"), *(dig(tool, "name") for tool in dig(group, "tools") or ())] for group in payload["tools"]
    ]
    return _output(rollout, {**payload, "output": to_json(names)})


def _hosted_call(rollout: _Rollout, payload: Record) -> Events:
    """A tool that ran at the model's provider."""
    use = (web_search_use if payload["type"] == "web_search_call" else image_generation_use)(payload)
    shown = rollout.waiting_uses.pop(text_of(payload.get("id")), None)
    for call_id, events in list(rollout.waiting_uses.items()):
        if not shown and events[0] and events[0].tool_name == use.name:
            shown = rollout.waiting_uses.pop(call_id)
    rollout.hosted = None if shown else use.name
    yield from use_events(rollout.thread, use, payload.get("id"), rollout.time, rollout.time, rollout.key(payload))


def _agent_mail(rollout: _Rollout, payload: Record) -> Events:
    """A message from one agent of a team to another."""
    content = payload["content"]
    if isinstance(content, list):
        content = ["[encrypted]" if "encrypted_content" in block else block for block in content]
    text = f"from {payload.get('author')} to {payload.get('recipient')}: {text_of(content)}"
    yield rollout.thread.system("context", text, rollout.time, key=rollout.key(payload), twin=text, actor="agent")


def _compaction(rollout: _Rollout, payload: Record) -> Events:
    text = text_of(payload.get("message")) or "history compacted; the summary is not stored in readable form"
    yield rollout.thread.system("compaction", text, rollout.time, key=rollout.key(payload), twin=text)


_RESPONSE_ITEMS: Dict[str, Handler] = {
    "message": _sent_message,
    "agent_message": _agent_mail,
    "reasoning": _sent_reasoning,
    "function_call": lambda rollout, item: _call(rollout, item, item["name"], item["arguments"]),
    "custom_tool_call": lambda rollout, item: _call(rollout, item, item["name"], item["input"]),
    "local_shell_call": lambda rollout, item: _call(rollout, item, "local_shell", item["action"]),
    "tool_search_call": lambda rollout, item: _call(rollout, item, "tool_search", item["arguments"]),
    "tool_search_output": _found_tools,
    **dict.fromkeys(("function_call_output", "custom_tool_call_output", "local_shell_call_output"), _output),
    **dict.fromkeys(("web_search_call", "image_generation_call"), _hosted_call),
    **dict.fromkeys(("compaction", "compaction_summary", "context_compaction"), _compaction),
    **dict.fromkeys(("ghost_snapshot", "additional_tools", "compaction_trigger", "configuration_update"), IGNORE),
}


# Event messages: the lines that went to the screen


def _shown_prompt(rollout: _Rollout, payload: Record, blocks: List[Any]) -> None:
    if payload.get("kind") in (None, "plain"):  # some releases show injected text too, under another kind
        events = prompt_events(rollout.thread, blocks, rollout.time, rollout.key(payload))
        rollout.shown("user", typed_text(blocks), events)


def _shown_reply(rollout: _Rollout, payload: Record) -> None:
    text = text_of(payload.get("message") or payload.get("content") or payload.get("text"))
    rollout.shown("assistant", text, reply_events(rollout.thread, text, rollout.time, rollout.key(payload)))


def _shown_reasoning(rollout: _Rollout, payload: Record) -> None:
    text = payload.get("text") or reasoning_text(payload.get("summary_text"), payload.get("raw_content"))
    rollout.shown("thinking", text, [thought_event(rollout.thread, text, rollout.time, rollout.key(payload))])


def _shown_use(rollout: _Rollout, payload: Record, use: Use) -> Events:
    thread, time, key = rollout.thread, rollout.time, rollout.key(payload)
    call_id = text_of(payload.get("call_id") or payload.get("id"))
    began = thread.rank == rollout.source.rank and dig(rollout.record, "payload", "started_at_ms") or time
    events = use_events(thread, use, call_id, began, time, key)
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
        if "changes" in payload:
            rollout.changes[call_id] = payload["changes"]
        if not thread.tool_of(call_id):
            rollout.waiting_uses[call_id] = list(events)
            del rollout.scripted.get((use.target or "").strip(), [])[-1:]
    if rollout.is_crowded():
        yield from rollout.release()


def _using(read: Callable[[Record], Use]) -> Handler:
    return lambda rollout, payload: _shown_use(rollout, payload, read(payload))


def _notice(action: str, label: str, *field: str) -> Handler:
    def handle(rollout: _Rollout, payload: Record) -> Events:
        detail = text_of(dig(payload, *field))
        text = f"{label}: {detail}" if detail else label
        yield rollout.thread.system(action, text, rollout.time, key=rollout.key(payload), twin=text)

    return handle


def _turn_started(rollout: _Rollout, payload: Record) -> Events:
    yield from rollout.release()
    rollout.start_turn(payload.get("turn_id"))
    # A thread that began in one way can be resumed in another.
    trigger, thread = dig(payload, "turn_attribution", "turn_trigger"), rollout.thread
    thread.enter_turn(payload.get("turn_id"))
    thread.prompter = "program" if trigger == "exec" else "" if trigger and thread.started == "headless" else None


def _turn_ended(rollout: _Rollout, payload: Record) -> Events:
    if payload.get("error"):
        yield from _notice("other", "turn failed", "error", "message")(rollout, payload) or ()


def _turn_aborted(rollout: _Rollout, payload: Record) -> Events:
    """A fork made in mid-turn closes its copy of that turn with this line, although the turn itself went on."""
    if not rollout.is_copying:
        yield from _notice("other", "turn aborted", "reason")(rollout, payload) or ()


def _renamed(rollout: _Rollout, payload: Record) -> None:
    rollout.thread.title = payload.get("thread_name")
    rollout.source.used()


def _shown_item(rollout: _Rollout, payload: Record) -> Any:
    item = payload["item"]
    rollout.thread.id = rollout.thread.id or payload.get("thread_id")
    handle = _SHOWN_ITEMS.get(item["type"].lower()) or rollout.source.unknown(f"item:{item['type']}") or IGNORE
    return handle(rollout, item)


_REVIEW_BEGAN = _notice("other", "review started", "user_facing_hint")
_REVIEW_ENDED = _notice("other", "review ended", "review_output")
_SHOWN_ITEMS: Dict[str, Handler] = {
    "usermessage": lambda rollout, item: _shown_prompt(rollout, item, item["content"]),
    "agentmessage": _shown_reply,
    "plan": _shown_reply,
    "reasoning": _shown_reasoning,
    "enteredreviewmode": _REVIEW_BEGAN,
    "exitedreviewmode": _REVIEW_ENDED,
    **{kind: _using(read) for kind, read in USES.items()},
    **dict.fromkeys(ECHOES, IGNORE),
}
_EVENT_MESSAGES: Dict[str, Handler] = {
    "item_completed": _shown_item,
    "user_message": lambda rollout, payload: _shown_prompt(rollout, payload, [payload["message"]]),
    "agent_message": _shown_reply,
    "agent_reasoning": _shown_reasoning,
    "agent_reasoning_raw_content": _shown_reasoning,
    "exec_command_end": _using(command_use),
    "patch_apply_end": _using(lambda payload: file_change_use({"changes": {}, **payload})),
    "mcp_tool_call_end": _using(mcp_use),
    "web_search_end": _using(web_search_use),
    "image_generation_end": _using(image_generation_use),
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
_EVENT_MESSAGES.update(dict.fromkeys(_SCREEN_NOISE.split(), IGNORE))


# The file and its headers


def read_rollout(source: Source) -> Events:
    rollout, audit = _new_rollout(source), RolloutAudit(source)
    yield from source.each(audit.watching(source.jsonl()), _on_line, rollout)
    yield from rollout.release()
    if not source.recovered:  # carved lines are fragments
        yield from audit.signs(rollout.thread)


def read_adapted(source: Source, adapt: Callable[[Record], Iterable[Record]]) -> Events:
    """A fork's rollout, of which `adapt` turns each line into Codex's. How a fork numbers its lines is not known."""
    rollout = _new_rollout(source)
    yield from source.each(source.jsonl(), lambda record: source.each(adapt(record), _on_line, rollout))
    yield from rollout.release()


def read_document(source: Source) -> Events:
    """The TypeScript releases wrote `{session, items}`, with a time for the session alone."""
    rollout, document = _new_rollout(source), source.json()
    rollout.thread.id = dig(document, "session", "id") or rollout.thread.id
    rollout.thread.time = dig(document, "session", "timestamp")
    yield from source.each(document["items"], _RESPONSE_ITEMS, rollout, ref="items")


def is_rollout_line(record: Record) -> bool:
    return isinstance(record.get("payload"), dict) and str(record.get("type")) in (*_BY_PAYLOAD, *_LINES)


def _new_rollout(source: Source) -> _Rollout:
    named = UUID.search(source.name)
    return _Rollout(source, named.group() if named else "")


def _on_line(rollout: _Rollout, record: Record) -> Any:
    rollout.step(record)
    kind = record.get("type")
    if "payload" in record:
        payload, table = record["payload"], _BY_PAYLOAD.get(str(kind))
        handle = table.get(payload["type"]) if table else _LINES.get(str(kind))
        if not handle:
            return rollout.source.unknown(f"{kind}/{payload['type']}" if table else kind)
        return handle(rollout, payload)
    if kind is None:
        return None if "record_type" in record else _early_header(rollout, record)
    return (_RESPONSE_ITEMS.get(kind) or rollout.source.unknown(kind) or IGNORE)(rollout, record)


def _early_header(rollout: _Rollout, record: Record) -> Events:
    rollout.thread.id = record["id"]
    rollout.thread.project = record.get("cwd")
    rollout.thread.time = rollout.time = local(record["timestamp"])
    return _session_started(rollout, record)


def _header(rollout: _Rollout, payload: Record) -> Events:
    thread_id = payload["id"]
    if rollout.has_header and thread_id == rollout.thread.id:
        rollout.thread.branch = dig(payload, "git", "branch") or rollout.thread.branch
        return
    if rollout.has_header and (rollout.source.name or thread_id == rollout.thread.parent):
        rollout.thread.parent = rollout.thread.parent or thread_id
        rollout.enter_ancestor(thread_id)
    else:
        yield from rollout.release()
        if not rollout.source.name:
            rollout.thread = Thread(rollout.source)  # carved lines of several files may lie side by side
            rollout.forget_copy()
        rollout.own_from = payload.get("subagent_history_start_ordinal")
    rollout.has_header = True
    thread = rollout.thread
    thread.id, thread.project, thread.time = thread_id, payload.get("cwd"), payload.get("timestamp")
    thread.parent = payload.get("parent_thread_id") or payload.get("forked_from_id")
    thread.describe(payload.get("source"), payload.get("originator"), payload.get("thread_source"))
    yield from _session_started(rollout, payload)


def _session_started(rollout: _Rollout, header: Record) -> Events:
    rollout.thread.branch = dig(header, "git", "branch")
    rollout.thread.ran_version(header.get("cli_version"))
    facts = scrub({name: header[name] for name in _HEADER_FACTS if header.get(name)})
    text = f"session started: {to_json(facts)}"
    yield rollout.thread.system("session", text, rollout.time, key=("header", str(header["id"])))
    # The vendor's own prompt says nothing of this thread. One that was put in its place steers all of it.
    if dig(header, "base_instructions", "provenance", "type") == "custom":
        text, key = header["base_instructions"]["text"], ("instructions", str(header["id"]))
        yield rollout.thread.system("context", text, rollout.time, key=key, name="base instructions")


def _turn_context(rollout: _Rollout, payload: Record) -> Events:
    rollout.start_turn(payload.get("turn_id"))
    thread = rollout.thread
    thread.model = payload.get("model") or thread.model
    thread.project = payload.get("cwd") or thread.project
    return _permission(rollout, payload.get("approval_policy"), payload.get("sandbox_policy"))


_BY_PAYLOAD = {"response_item": _RESPONSE_ITEMS, "event_msg": _EVENT_MESSAGES}
_LINES: Dict[str, Handler] = {
    "session_meta": _header,
    "turn_context": _turn_context,
    "compacted": _compaction,
    "inter_agent_communication": _agent_mail,
    **dict.fromkeys(
        ("world_state", "token_usage_record", "inter_agent_communication_metadata", "session_state"), IGNORE
    ),
}
