"""The events of the OpenHands application before 1.0: actions, and the observations that name them as their cause."""

from typing import Any, Dict, Optional, Tuple

from ._content import dig, text_of, to_json
from ._contract import IGNORE, Events, Session

Record = Dict[str, Any]

_ACTORS = {"agent": "agent", "user": "person", "environment": "program"}
_BOOKKEEPING = ("thought", "confirmation_state")
_SUCCESSES = ("read", "write", "edit", "browse")
_RECALLED = ("repo_instructions", "additional_agent_instructions", "conversation_instructions", "microagent_knowledge")


class Stream:
    def __init__(self, session: Session) -> None:
        self.session = session
        self.calls: Dict[Any, Tuple[str, str, str]] = {}  # from an action's number to its call, actor and approval
        self.waiting: Optional[Tuple[str, str]] = None  # the id and text of a call that awaits confirmation
        self.delegation: Any = None
        self.main = session


def kind_of(event: Record) -> str:
    return f"action:{event['action']}" if "action" in event else f"observation:{event['observation']}"


def _on_message(stream: Stream, event: Record) -> Events:
    session, text, time = stream.session, event["args"]["content"], event["timestamp"]
    if event["source"] == "agent":
        yield session.assistant(text, time)
    elif event["source"] == "user" and not (session.parent and text.startswith("TASK: ")):
        yield session.user(text, time)
    else:
        yield session.system("context", text, time, actor="agent" if session.parent else "program")


def _on_speech(stream: Stream, event: Record) -> Events:
    session, args, time = stream.session, event["args"], event["timestamp"]
    if event["action"] == "think":
        yield session.thinking(args["thought"], time)
    else:
        said = [args.get("thought"), args.get("final_thought"), args.get("outputs")]
        yield session.assistant(list(dict.fromkeys(map(text_of, said))), time)


def _on_call(stream: Stream, event: Record) -> Events:
    session, args, time, name = stream.session, event["args"], event["timestamp"], event["action"]
    arguments = {key: value for key, value in args.items() if key not in _BOOKKEEPING}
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


def _on_result(stream: Stream, event: Record) -> Events:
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
    verdict: Record = {"outcome": _outcome(kind, event), "exit_code": None if exit_code == -1 else exit_code}
    approval = "person" if kind == "user_rejected" else approval
    text = event["content"] or dig(event, "extras", "outputs")
    yield stream.session.result(call_id, text, time, actor=actor or "agent", name=kind, approval=approval, **verdict)


def _outcome(kind: str, event: Record) -> str:
    if kind == "user_rejected":
        return "denied"
    if kind == "error" or dig(event, "extras", "error") is True:
        return "error"
    if kind in _SUCCESSES:
        return "error" if text_of(event["content"]).startswith("ERROR:") else "ok"
    return ""


def _on_recall(stream: Stream, event: Record) -> Events:
    extras = event["extras"]
    stream.session.branch = extras.get("repo_branch") or stream.session.branch
    stream.session.project = extras.get("working_dir") or stream.session.project
    yield stream.session.system("context", [extras.get(name) for name in _RECALLED], event["timestamp"])


def _on_condensation(stream: Stream, event: Record) -> Events:
    text = dig(event, "args", "summary") or event.get("content") or event["message"]
    yield stream.session.system("compaction", text, event["timestamp"])


def _kinds(family: str, names: str, handler: Any) -> Dict[str, Any]:
    return {f"{family}:{name}": handler for name in names.split()}


HANDLERS = {
    **_kinds("action", "system null start recall change_agent_state condensation_request loop_recovery", IGNORE),
    **_kinds("action", "run run_ipython read write edit browse browse_interactive", _on_call),
    **_kinds("action", "call_tool_mcp delegate task_tracking", _on_call),
    **_kinds("action", "think finish reject", _on_speech),
    **_kinds("observation", "null think agent_state_changed loop_detection", IGNORE),
    **_kinds("observation", "run run_ipython read write edit browse mcp delegate task_tracking", _on_result),
    **_kinds("observation", "download error success user_rejected", _on_result),
    "action:message": _on_message,
    "action:condensation": _on_condensation,
    "observation:condense": _on_condensation,
    "observation:recall": _on_recall,
}
