"""The step-by-step records of n8n's assistant and agents, for what the messages of their threads lack."""

from typing import Any, Dict, Set, Tuple

from ._content import dig, text_of, to_json
from ._contract import IGNORE, Event, Events, Row, Session, Source
from ._platform import Chats, optional_json
from ._time import borrowed, utc
from ._transcripts import fingerprint

Record = Dict[str, Any]


class Journals:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._told: Set[Tuple[Any, ...]] = set()
        self._spoken: Set[Any] = set()  # the threads whose replies are in their messages
        self._children: Set[Any] = set()
        self._sessions = Chats(self._open)

    def noting(self, events: Events) -> Events:
        for event in events:
            if event and (event.tool_use_id or event.turn_type in ("user", "assistant")):
                self._told.add(_identity(event.session.id, event))
                if event.turn_type == "assistant":
                    self._spoken.add(event.session.id)
            yield event

    def read(self) -> Events:
        database = self._source.database()
        yield from self._source.each(database.rows("instance_ai_events", order_by=("threadId", "seq")), self._on_event)
        yield from self._source.each(database.rows("agent_execution"), self._on_execution)

    def _open(self, ids: Tuple[Any, Any]) -> Session:
        thread, child = ids
        session = Session(self._source, f"{thread}/{child}", parent=thread) if child else Session(self._source, thread)
        session.secondary = not child  # a subagent's steps are kept nowhere else
        return session

    def _new(self, thread: Any, events: Events) -> Events:
        """A reply is stored here in other pieces than in its message, so it counts only where no reply is left."""
        for event in filter(None, events):
            if event.turn_type in ("assistant", "thinking"):
                is_new = bool(event.session.parent) or thread not in self._spoken
            else:
                is_new = _identity(thread, event) not in self._told
            yield event if is_new else None

    def _on_event(self, row: Row) -> Events:
        event, thread = self._source.loads(row["payload"]), row["threadId"]
        kind, agent = event.get("type") or row["type"], event.get("agentId")
        if kind == "agent-spawned":
            self._children.add((thread, agent))
        session = self._sessions[thread, agent if (thread, agent) in self._children else None]
        handle = _EVENTS.get(kind) or self._source.unknown(kind) or IGNORE
        return self._new(thread, iter(handle(session, event.get("ts") or utc(row["createdAt"]), event.get("payload"))))

    def _on_execution(self, row: Row) -> Events:
        thread, time = row["threadId"], utc(row["startedAt"] or row["createdAt"])
        session = self._sessions[thread, None]
        session.model = row["model"]
        session.sender = dig(optional_json(self._source, row["author"]), "name") or session.sender
        if thread not in self._spoken:
            yield from self._new(thread, iter([session.user(row["userMessage"], time)]))
        steps = optional_json(self._source, row["timeline"]) or ()
        yield from self._new(thread, self._source.each(steps, _STEPS, session, ref="timeline"))
        yield session.system("other", row["error"], utc(row["stoppedAt"]) or borrowed(time), name="error")


def _identity(thread: Any, event: Event) -> Tuple[Any, ...]:
    return thread, event.turn_type, event.tool_use_id or fingerprint(event.text.strip())


def _on_failure(session: Session, time: Any, body: Record) -> Events:
    yield session.result(body.get("toolCallId"), body.get("error"), time, outcome="error")


def _remark(name: str) -> Any:
    return lambda session, time, body: [session.system("other", to_json(body), time, name=name)]


_BOOKKEEPING = (
    *("run-start", "run-finish", "agent-completed", "text-delta", "reasoning-delta", "tool-input-start", "status"),
    *("instance-context", "tasks-update", "setup-items", "preferences-applied", "preference-card"),
    *("filesystem-request", "thread-title-updated"),
)
_EVENTS: Dict[str, Any] = {
    "text-block": lambda session, time, body: [session.assistant(body["text"], time)],
    "reasoning-block": lambda session, time, body: [session.thinking(body["text"], time)],
    "tool-call": lambda session, time, body: [session.call(body["toolName"], body["toolCallId"], body["args"], time)],
    "tool-result": lambda session, time, body: [session.result(body["toolCallId"], body.get("result"), time)],
    **dict.fromkeys(("tool-error", "tool-interrupted"), _on_failure),
    **{name: _remark(name) for name in ("agent-spawned", "confirmation-request", "error")},
    **dict.fromkeys(_BOOKKEEPING, IGNORE),
}


def _on_tool_step(session: Session, step: Record) -> Events:
    yield session.call(step["name"], step.get("toolCallId"), step.get("input"), step.get("startTime"))
    if step.get("endTime"):
        outcome = "error" if step.get("success") is False else ""
        yield session.result(session.last_call, text_of(step.get("output")), step["endTime"], outcome=outcome)


def _on_other_step(session: Session, step: Record) -> Events:
    yield session.system("other", to_json(step), step.get("timestamp"), name=step["type"])


_STEPS = {
    "text": lambda session, step: [session.assistant(step["content"], step.get("timestamp"))],
    "reasoning": lambda session, step: [session.thinking(step["content"], step.get("timestamp"))],
    "tool-call": _on_tool_step,
    **dict.fromkeys(("suspension", "hitl-response", "background-task-signal"), _on_other_step),
}
