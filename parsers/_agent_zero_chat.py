"""An Agent Zero chat: its log, with what only the histories still have put in its place."""

from typing import Any, Dict, Iterator, List, Tuple

from ._agent_zero_steps import CODE_TOOL, Record, Step, call_mark, from_history, from_log, is_group
from ._content import dig, text_of
from ._contract import Event, Events, Session, Source
from ._gateway import Driver, sender_label
from ._time import borrowed

_LOG_CAP = 1000
_CUT = " Characters hidden >>"
_RUNTIMES = {"terminal": "shell", "python": "code", "nodejs": "code"}
_CHANNELS = {
    "telegram": ("telegram_user_id", "telegram_username"),
    "whatsapp": ("wa_sender_number", "wa_sender_name"),
    "email": ("email_sender", "email_sender"),
}


def call_event(session: Session, name: str, call_id: Any, arguments: Any, time: Any) -> Event:
    event = session.call(name, call_id, arguments, time, twin=call_mark(name, arguments))
    if name == CODE_TOOL:
        event.action = _RUNTIMES.get(text_of(dig(arguments, "runtime")).strip().lower(), "other")
        event.target = text_of(dig(arguments, "code"))
    elif name == "text_editor":
        event.action = {"read": "read", "write": "write", "patch": "write"}.get(
            text_of(dig(arguments, "action")), "other"
        )
    return event


def _messages(history: Any) -> Iterator[Record]:
    """The messages and summaries of a history, oldest first."""
    pending = [history.get("current"), *(history.get("topics") or [])[::-1], *(history.get("bulks") or [])[::-1]]
    while pending:
        node = pending.pop()
        if is_group(node):
            yield from [node] if node.get("summary") else ()
            pending += (node.get("records") or node.get("messages") or [])[::-1]
        elif node:
            yield node


def _merge(logged: List[Step], remembered: List[Step]) -> List[Step]:
    """Match from the end, since it is the start that the log loses. A step with no match goes before the next."""
    places: Dict[Tuple[Any, ...], List[int]] = {}
    for index, step in enumerate(logged):
        places.setdefault(step.mark(), []).append(index)
    before: Dict[int, List[Step]] = {}
    following: Dict[Any, int] = {}
    for step in reversed(remembered):
        matches, place = places.get(step.mark(), []), following.get(step.agent, len(logged))
        while matches and matches[-1] >= place:
            matches.pop()
        if matches:
            following[step.agent] = matches[-1]
            _complete(logged[matches.pop()], step)
        else:
            step.time = borrowed(logged[place].time) if place < len(logged) else None
            before.setdefault(place, []).append(step)
    runs = ([*before.get(index, [])[::-1], *logged[index : index + 1]] for index in range(len(logged) + 1))
    return [step for run in runs for step in run]


def _complete(logged: Step, whole: Step) -> None:
    if whole.text and (_CUT in logged.text or not logged.text):
        logged.text, logged.has_result = whole.text, True
    if logged.kind == "call" and _CUT in text_of(logged.arguments):
        logged.arguments = whole.arguments


class Chat:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._chat = source.json()
        self._logged: List[Step] = []
        self._remembered: List[Step] = []
        self._sessions: Dict[int, Session] = {}

    def read(self) -> Events:
        source, chat = self._source, self._chat
        items = dig(chat, "log", "logs") or ()
        main = self._session(0)
        yield from source.each(items, self._on_item, ref="log.logs")
        yield from source.each(chat.get("agents") or (), self._on_agent, ref="agents")
        driver = Driver(main)
        for channel, keys in _CHANNELS.items():
            sender = sender_label(*(dig(chat, "data", key) for key in keys))
            yield driver.is_now(channel, sender, main.time) if sender else None
        steps = _merge(self._logged, self._remembered)
        self._mark_greeting(steps, len(items) < _LOG_CAP)
        for step in steps:
            source.ref = step.ref
            yield from self._events(step)

    def _session(self, agent: int) -> Session:
        if agent not in self._sessions:
            chat, source = self._chat, self._source
            chat_id = text_of(chat.get("id")) or (source.parts[-2] if source.stem == "chat" else source.stem)
            project = text_of(dig(chat, "data", "project"))
            session = self._sessions[agent] = Session(source, chat_id, time=chat.get("created_at"))
            session.project = dig(chat, "data", "acp_cwd") or (project and f"/a0/usr/projects/{project}")
            if agent:
                session.id, session.parent = f"{chat_id}/A{agent}", chat_id + f"/A{agent - 1}" * (agent > 1)
            else:
                session.title, session.started = chat.get("name"), "scheduled" if chat.get("type") == "task" else ""
        return self._sessions[agent]

    def _on_item(self, item: Record) -> None:
        steps = from_log(item)
        if steps is None:
            self._source.unknown(item["type"])
            return
        for step in self._kept(steps):
            step.time, step.is_logged = item.get("timestamp"), True
            self._logged.append(step)

    def _on_agent(self, agent: Record) -> Events:
        history = self._source.loads(agent["history"]) if agent.get("history") else {}
        return self._source.each(_messages(history), self._on_message, int(agent.get("number") or 0), ref="history")

    def _on_message(self, agent: int, message: Record) -> None:
        for step in self._kept(from_history(agent, message)):
            last = self._remembered[-1] if self._remembered else None
            if step.kind == "result" and last and last.kind == "call" and last.agent == agent and not last.has_result:
                last.text, last.has_result = step.text, True
            else:
                self._remembered.append(step)

    def _kept(self, steps: Iterator[Step]) -> List[Step]:
        kept = [step for step in steps if step.text.strip() or step.kind in ("call", "result")]
        for step in kept:
            step.ref = self._source.ref
        if kept:
            self._source.used()
        return kept

    @staticmethod
    def _mark_greeting(steps: List[Step], is_whole: bool) -> None:
        """A chat opens with a canned reply, and canned thoughts, that no model wrote."""
        for step in steps[:2]:
            if step.kind not in ("thinking", "reply") or (step.is_logged and not is_whole):
                return
            step.kind, step.name = "status", "greeting"

    def _events(self, step: Step) -> Events:
        session, time = self._session(step.agent), step.time
        session.secondary = not step.is_logged and step.kind in ("user", "thinking", "reply", "call", "result")
        if step.kind == "call":
            event = call_event(session, step.name, step.id, step.arguments, time)
            if step.is_mcp:
                event.action, event.target = "mcp", step.name.replace(".", "/", 1)
            yield event
            if step.has_result:
                yield session.result(event.tool_use_id, step.text, borrowed(time))
        elif step.kind == "result":
            yield session.result(None, step.text, time, name=step.name)
        elif step.kind in ("user", "thinking", "reply"):
            maker: Any = {"user": session.user, "thinking": session.thinking, "reply": session.assistant}[step.kind]
            yield maker(step.text, time, twin=step.text.split("\n[attached: ")[0])
        else:
            action = {"summary": "compaction", "context": "context"}.get(step.kind, "other")
            yield session.system(action, step.text, time, name=step.name, actor="agent" if step.name == "brief" else "")
