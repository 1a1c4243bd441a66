"""OpenHands keeps each event of a conversation in a file of its own, in local time. The CLI and the older application
are both read, in a home or in a Docker volume.

The confirmation policy and the model are those of the latest launch. Nothing says whether a run was headless. The
agent's commands may also appear in the user's shell history, as if typed.
"""

import re
from typing import Any, Dict, Optional, Set, Tuple

from . import _settings
from ._content import dig, text_of, to_json
from ._contract import IGNORE, Event, Events, Files, Group, Parser, Session, Source, Store, Tool
from ._edits import Edit, numbered_read
from ._speakers import sift
from ._tools import patch_paths
from ._transcripts import expect, peek_json

Record = Dict[str, Any]

# It numbers the lines after it has clipped them, so only the notice shows a gap.
_VIEW = numbered_read(
    r" *(\d+)\t", r"Here's the result of running `cat -n` on [^\n]*:\n(?!.*<response clipped>)(.*)", hides_end=False
)

_STATE_FILES = ("base_state.json", "meta.json", "metadata.json")
_CONVERSATION_FILES = [
    f"{top}/**/{file}"
    for top in ("*conversations", "sessions")
    for file in ("events/*.json", "event_cache/*.json", *_STATE_FILES)
]
_SETTINGS_FILES = [
    f"{folder}/{name}.json" for folder in (".openhands*", "") for name in ("agent_settings", "settings", "mcp")
]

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
_SDK_NOISE = (
    "CondensationRequest",
    "ConversationStateUpdateEvent",
    "LLMCompletionLogEvent",
    "StreamingDeltaEvent",
    "TokenEvent",
)

_ACTORS = {"agent": "agent", "user": "person", "environment": "program"}
_NOT_ARGUMENTS = ("thought", "confirmation_state")
_OLDER_SUCCESSES = ("read", "write", "edit", "browse")
_RECALLED = ("repo_instructions", "additional_agent_instructions", "conversation_instructions", "microagent_knowledge")

_EVENT_NUMBER = re.compile(r"(?:event-)?(\d{1,12})[-.]")
_UNDASHED = re.compile(r"([0-9a-f]{8})([0-9a-f]{4})([0-9a-f]{4})([0-9a-f]{4})([0-9a-f]{12})")
_APPROVAL = {"NeverConfirm": "off", "ConfirmRisky": "partial", "AlwaysConfirm": "on"}


# The events of the SDK, which the CLI and the newer application write.


class _SdkConversation:
    def __init__(self, session: Session) -> None:
        self.session = session
        self.spoken: Set[Any] = set()  # calls that were only a way to say something, and have no result worth a row
        self.relayed: Set[Any] = set()


def _on_system_prompt(talk: _SdkConversation, event: Record) -> Events:
    """The dynamic part holds the project's instruction files."""
    yield talk.session.system("context", event.get("dynamic_context"), event["timestamp"], key=event["id"])


def _thoughts(holder: Record) -> Any:
    blocks = [block.get("thinking") for block in holder.get("thinking_blocks") or ()]
    return holder.get("reasoning_content") or text_of(blocks) or dig(holder, "responses_reasoning_item", "summary")


def _on_message(talk: _SdkConversation, event: Record) -> Events:
    session, message, time, key = talk.session, event["llm_message"], event["timestamp"], event["id"]
    text = _content_text((yield from sift(session, message["content"], time, key)))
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


def _content_text(content: Any) -> str:
    if not isinstance(content, list):
        return text_of(content)
    return text_of(
        [[{"url": url} for url in block["image_urls"]] if dig(block, "image_urls") else block for block in content]
    )


def _on_action(talk: _SdkConversation, event: Record) -> Events:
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


def _on_observation(talk: _SdkConversation, event: Record) -> Events:
    seen = event["observation"]
    if event["tool_call_id"] in talk.spoken:
        return
    exit_code = seen.get("exit_code", dig(seen, "metadata", "exit_code"))
    failed = seen.get("is_error", seen.get("error"))
    is_command = "exit_code" in seen or "metadata" in seen  # `is_error` is false even if the command failed
    outcome = "error" if failed else "ok" if failed is False and not is_command else ""
    text = _content_text(seen.get("content")) or seen.get("output") or seen.get("message") or seen.get("error")
    result = _result(
        talk, event, text, outcome=outcome, exit_code=None if exit_code == -1 else exit_code
    )  # -1: running
    if outcome == "ok" and isinstance(seen.get("new_content"), str):  # with LF for every line end
        result.edits = [Edit(before=seen.get("old_content"), after=seen["new_content"])]
    yield result


def _viewed(text: str, arguments: Any) -> Optional[Edit]:
    is_all = dig(arguments, "command") == "view" and not dig(arguments, "view_range")
    return _VIEW(text, {"path": arguments.get("path")}) if is_all else None


def _result(talk: _SdkConversation, event: Record, text: Any, **verdict: Any) -> Event:
    place = {"key": event["id"], "name": event.get("tool_name")}
    return talk.session.result(event["tool_call_id"], text, event["timestamp"], **place, **verdict)


def _on_rejection(talk: _SdkConversation, event: Record) -> Events:
    expect(talk.session.current_source, event, "rejection_reason")
    decider = "rule" if event.get("rejection_source") == "hook" else "person"
    yield _result(talk, event, event.get("rejection_reason"), outcome="denied", approval=decider)


def _on_error(talk: _SdkConversation, event: Record) -> Events:
    yield _result(talk, event, event["error"], outcome="error")


def _on_relayed_call(talk: _SdkConversation, event: Record) -> Events:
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


def _on_hook(talk: _SdkConversation, event: Record) -> Events:
    facts = {
        name: event.get(name) for name in ("exit_code", "blocked", "reason", "stdout", "stderr", "additional_context")
    }
    about = {"name": event.get("hook_event_type"), "target": _settings.scrub(event["hook_command"])}
    yield talk.session.system("hook", to_json(facts), event["timestamp"], key=event["id"], actor="program", **about)


def _on_condensation(talk: _SdkConversation, event: Record) -> Events:
    text = event.get("summary") or "Earlier events were dropped from the model's context"
    yield talk.session.system("compaction", text, event["timestamp"], key=event["id"])


def _on_notice(talk: _SdkConversation, event: Record) -> Events:
    text = " ".join(text_of(event[name]) for name in ("kind", "code", "detail") if event.get(name))
    yield talk.session.system("session", text, event["timestamp"], key=event["id"])


_SDK_EVENTS: Dict[str, Any] = {
    **dict.fromkeys(_SDK_NOISE, IGNORE),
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


# The events of the application before 1.0: actions, and the observations that name them as their cause.


class _OlderStream:
    def __init__(self, session: Session) -> None:
        self.session = session
        self.calls: Dict[Any, Tuple[str, str, str]] = {}  # from an action's number to its call, actor and approval
        self.waiting: Optional[Tuple[str, str]] = None  # the id and text of a call that awaits confirmation
        self.delegation: Any = None
        self.main = session


def _older_kind(event: Record) -> str:
    return f"action:{event['action']}" if "action" in event else f"observation:{event['observation']}"


def _on_older_message(stream: _OlderStream, event: Record) -> Events:
    session, text, time = stream.session, event["args"]["content"], event["timestamp"]
    if event["source"] == "agent":
        yield session.assistant(text, time)
    elif event["source"] == "user" and not (session.parent and text.startswith("TASK: ")):
        yield session.user(text, time)
    else:
        yield session.system("context", text, time, actor="agent" if session.parent else "program")


def _on_older_speech(stream: _OlderStream, event: Record) -> Events:
    session, args, time = stream.session, event["args"], event["timestamp"]
    if event["action"] == "think":
        yield session.thinking(args["thought"], time)
    else:
        said = [args.get("thought"), args.get("final_thought"), args.get("outputs")]
        yield session.assistant(list(dict.fromkeys(map(text_of, said))), time)


def _on_older_call(stream: _OlderStream, event: Record) -> Events:
    session, args, time, name = stream.session, event["args"], event["timestamp"], event["action"]
    arguments = {key: value for key, value in args.items() if key not in _NOT_ARGUMENTS}
    text, actor = to_json(arguments), _ACTORS.get(event["source"], "")
    waiting, stream.waiting = stream.waiting, None
    if waiting and waiting[1] == text and args.get("confirmation_state") in ("confirmed", "rejected"):
        stream.calls[event["id"]] = (waiting[0], actor, "person")  # once decided, the action is written again
        return
    response = dig(event, "tool_call_metadata", "model_response")
    session.model = dig(response, "model") or session.model
    call_id = dig(event, "tool_call_metadata", "tool_call_id") or f"event-{event['id']}"
    # Each of several parallel calls carries the whole response.
    key = dig(response, "id") and (session.id, response["id"])
    yield session.thinking(dig(response, "choices", 0, "message", "reasoning_content"), time, key=key)
    yield session.assistant(args.get("thought"), time)
    yield session.call(name, call_id, arguments, time, actor=actor)
    stream.calls[event["id"]] = (call_id, actor, "")
    if args.get("confirmation_state") == "awaiting_confirmation":
        stream.waiting = (call_id, text)
    if name == "delegate":  # the delegate writes into the same stream until it is done
        stream.delegation = event["id"]
        stream.session = Session(
            session.source, f"{session.id}/{event['id']}", parent=session.id, project=session.project
        )


def _on_older_result(stream: _OlderStream, event: Record) -> Events:
    kind, cause, time = event["observation"], event.get("cause"), event["timestamp"]
    if kind == "delegate":
        stream.session, cause = stream.main, stream.delegation
    if kind == "error" and cause not in stream.calls:
        yield stream.session.system("other", event["content"], time, name="error")
        return
    call_id, actor, approval = stream.calls.pop(cause, ("", "", ""))
    call_id = call_id or dig(event, "tool_call_metadata", "tool_call_id") or ""
    exit_code = (
        dig(event, "extras", "metadata", "exit_code")
        if dig(event, "extras", "metadata")
        else dig(event, "extras", "exit_code")
    )
    verdict: Record = {"outcome": _older_outcome(kind, event), "exit_code": None if exit_code == -1 else exit_code}
    approval = "person" if kind == "user_rejected" else approval
    text = event["content"] or dig(event, "extras", "outputs")
    yield stream.session.result(call_id, text, time, actor=actor or "agent", name=kind, approval=approval, **verdict)


def _older_outcome(kind: str, event: Record) -> str:
    if kind == "user_rejected":
        return "denied"
    if kind == "error" or dig(event, "extras", "error") is True:
        return "error"
    if kind in _OLDER_SUCCESSES:
        return "error" if text_of(event["content"]).startswith("ERROR:") else "ok"
    return ""


def _on_recall(stream: _OlderStream, event: Record) -> Events:
    extras = event["extras"]
    stream.session.branch = extras.get("repo_branch") or stream.session.branch
    stream.session.project = extras.get("working_dir") or stream.session.project
    yield stream.session.system("context", [extras.get(name) for name in _RECALLED], event["timestamp"])


def _on_older_condensation(stream: _OlderStream, event: Record) -> Events:
    text = dig(event, "args", "summary") or event.get("content") or event["message"]
    yield stream.session.system("compaction", text, event["timestamp"])


def _kinds(family: str, names: str, handler: Any) -> Dict[str, Any]:
    return {f"{family}:{name}": handler for name in names.split()}


_OLDER_EVENTS = {
    **_kinds("action", "system null start recall change_agent_state condensation_request loop_recovery", IGNORE),
    **_kinds("action", "run run_ipython read write edit browse browse_interactive", _on_older_call),
    **_kinds("action", "call_tool_mcp delegate task_tracking", _on_older_call),
    **_kinds("action", "think finish reject", _on_older_speech),
    **_kinds("observation", "null think agent_state_changed loop_detection", IGNORE),
    **_kinds("observation", "run run_ipython read write edit browse mcp delegate task_tracking", _on_older_result),
    **_kinds("observation", "download error success user_rejected", _on_older_result),
    "action:message": _on_older_message,
    "action:condensation": _on_older_condensation,
    "observation:condense": _on_older_condensation,
    "observation:recall": _on_recall,
}


# A conversation's folder, of either kind.


def _folder_of(relative: str) -> str:
    return re.sub(r"/(?:events/|event_cache/)?[^/]*\Z", "", relative)


def _session_id(folder_name: str) -> str:
    """The SDK names a folder after the conversation's UUID, without the dashes."""
    match = _UNDASHED.fullmatch(folder_name)
    return "-".join(match.groups()) if match else folder_name


def _in_order(source: Source) -> Tuple[int, str]:
    """By number. The newer application names its copies by id, so those go by time."""
    number = _EVENT_NUMBER.match(source.name) if source.parts[-2] in ("events", "event_cache") else None
    if number:
        return int(number.group(1)), ""
    return 0, text_of(dig(peek_json(source), "timestamp"))


def read_conversation(files: Files) -> Events:
    folder, first = _folder_of(files[0].relative), files[0]
    *above, name = folder.split("/")
    about: Dict[str, Any] = {}
    for file_name in reversed(_STATE_FILES):
        about.update(first.lookup(f"/{folder}/{file_name}"))
    is_older = not about.get("agent") and any(source.stem.replace("-", "").isdigit() for source in files)
    session = Session(first, name if is_older else _session_id(name), title=about.get("title"))
    session.parent = _session_id(above[-2]) if above[-1:] == ["subagents"] else ""
    session.project, session.branch = dig(about, "workspace", "working_dir"), about.get("selected_branch")
    session.model = dig(about, "agent", "llm", "model") or about.get("llm_model")
    events = Files(sorted((source for source in files if source.name not in _STATE_FILES), key=_in_order))
    if is_older:
        yield from _read_older(events, session)
    else:
        yield from events.each(_on_sdk_file, _SdkConversation(session))
    yield from files.matching("base_state.json").each(_on_state, session, about)
    if not events:
        yield from files.each(_on_remains, session, about)


def _on_sdk_file(talk: _SdkConversation, source: Source) -> Events:
    return source.each([source.json()], _SDK_EVENTS, talk, by="kind")


def _read_older(files: Files, session: Session) -> Events:
    """Pages in `event_cache` repeat the events, and fill in for files that are gone."""
    stream = _OlderStream(session)
    present = {source.stem for source in files if source.parts[-2] == "events"}
    yield from files.each(_on_older_file, stream, present)


def _on_older_file(stream: _OlderStream, present: Set[str], source: Source) -> Events:
    if source.parts[-2] == "events":
        return source.each([source.json()], _OLDER_EVENTS, stream, by=_older_kind)
    page = source.json()
    lost = [event for event in page if text_of(dig(event, "id")) not in present]
    source.ignore(len(page) - len(lost))
    source.recovered = "secondary"
    return source.each(lost, _OLDER_EVENTS, stream, by=_older_kind)


def _on_state(session: Session, state: Dict[str, Any], source: Source) -> Events:
    policy = text_of(dig(state, "confirmation_policy", "kind"))
    if session.last_stamp:
        yield session.permission(
            policy, _APPROVAL.get(policy, ""), text=f"confirmation policy of the latest launch: {policy}"
        )
    # The same settings are saved with every conversation.
    plain = Session(source, project=session.project)
    for event in (
        *_agent_settings(plain, state.get("agent")),
        *_settings.hooks(plain, state.get("hook_config"), "hook_config"),
    ):
        if event:
            event.key = (session.project, event.text)
        yield event


def _on_remains(session: Session, about: Dict[str, Any], source: Source) -> Events:
    if about.get("last_user_message_id") or about.get("total_tokens"):
        remains = Session(source, session.id, project=session.project, title=session.title)
        remains.secondary, remains.rank = True, 1
        yield remains.trace(source.name, about.get("last_updated_at"))


# Settings, and the editor's copies for undo.


def _agent_settings(session: Session, agent: Any) -> Events:
    session.current_source.ref = "llm.base_url"
    yield _settings.model_endpoint(session, "llm.base_url", dig(agent, "llm", "base_url") or dig(agent, "llm_base_url"))
    yield from _settings.mcp_servers(session, dig(agent, "mcp_config", "mcpServers"), "mcp_config.mcpServers")


def read_settings(source: Source) -> Events:
    settings, session = source.config("json"), Session(source)
    yield from _agent_settings(session, settings.get("agent_settings") or settings)
    yield from _settings.mcp_servers(session, settings.get("mcpServers"))
    for kind in ("stdio_servers", "sse_servers", "shttp_servers"):
        yield from _settings.mcp_servers(session, dig(settings, "mcp_config", kind), f"mcp_config.{kind}")
    if settings.get("confirmation_mode") is False:
        source.ref = "confirmation_mode"
        yield _settings.standing_permission(session, source.ref, False, "off")


def read_hooks(source: Source) -> Events:
    table = source.config("json")
    return _settings.hooks(Session(source), table.get("hooks", table))


def read_undo_copy(source: Source) -> Events:
    entry = source.json()
    path, _, version = entry["key"].rpartition(".")
    if version.isdigit():
        text = f"The editor kept this text of {path} for undo:\n{text_of(entry['value'])}"
        yield Session(source).system("other", text, target=path, name="editor_history")


PARSER = Parser(
    agent="openhands",
    validated="capture",
    checked_version="1.16.0",
    stores=[
        Group((*_CONVERSATION_FILES, "v1_conversations/*/*.json"), read_conversation, _folder_of),
        Store(_SETTINGS_FILES, read_settings),
        Store((".openhands*/hooks.json", "plugins/installed/*/hooks/hooks.json"), read_hooks),
        Store("oh_editor_history_*/*.json", read_undo_copy, secondary=True),
        _settings.script_store((".openhands/setup.sh", ".openhands/pre-commit.sh")),
    ],
    tools={
        **dict.fromkeys(("terminal", "execute_bash", "bash", "run"), Tool("shell", "command")),
        "run_ipython": Tool("code", "code"),
        **dict.fromkeys(("read", "read_file"), Tool("read", ("path", "file_path"))),
        "file_editor": Tool("write", "path", returns=_viewed),
        **dict.fromkeys(("str_replace_editor", "planning_file_editor"), Tool("write", "path")),
        **dict.fromkeys(("write", "edit", "write_file"), Tool("write", ("path", "file_path"))),
        "apply_patch": Tool("write", lambda call: patch_paths(call["patch"])),
        **dict.fromkeys(("grep", "glob", "list_directory"), Tool("search", ("pattern", "dir_path"))),
        **dict.fromkeys(("browse", "browse_interactive", "browser_navigate"), Tool("web", ("url", "browser_actions"))),
        **{
            f"browser_{verb}": Tool("web")
            for verb in ("click", "type", "get_state", "get_content", "scroll", "go_back")
        },
        "call_tool_mcp": Tool("mcp", "name"),
        **dict.fromkeys(("task", "delegate"), Tool("subagent", ("prompt", "tasks", "inputs"))),
    },
    skips=("TASKS.json", "init.json", "llm_registry.json", "exp_config.json", "owner_lease.json", "openhands.db"),
)
