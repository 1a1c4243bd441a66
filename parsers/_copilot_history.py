"""The sessions of Copilot CLI's first releases: one JSON document each, whose `timeline` is what the screen showed."""

from typing import Any, Dict, Set

from ._content import dig, text_of
from ._contract import Events, Session, Source
from ._copilot_events import exit_code_in

Entry = Dict[str, Any]

_OUTCOMES = {"success": "ok", "failure": "error", "rejected": "denied", "denied": "denied"}
_DECIDERS = {"rejected": "person", "denied": "rule"}
_SHELLS = ("bash", "powershell", "local_shell")


class _Screen:
    def __init__(self, session: Session) -> None:
        self.session = session
        self._requested: Set[Any] = set()

    def on_prompt(self, entry: Entry) -> Events:
        yield self.session.user(entry["text"], entry["timestamp"])

    def on_reply(self, entry: Entry) -> Events:
        yield self.session.assistant(entry["text"], entry["timestamp"])

    def on_notice(self, entry: Entry) -> Events:
        yield self.session.system("other", entry["text"], entry["timestamp"], name=entry["type"])

    def on_tool(self, entry: Entry) -> Events:
        """A result replaces its request and keeps the request's time, so it has none of its own."""
        call_id, name = entry["callId"], entry["name"]
        actor = "person" if name == "local_shell" else "agent"
        if entry["type"] == "tool_call_requested" or call_id not in self._requested:
            self._requested.add(call_id)
            call = self.session.call(name, call_id, entry.get("arguments"), entry["timestamp"], actor=actor)
            call.twin = call.target.strip() if actor == "person" else None
            yield call
        if entry["type"] == "tool_call_completed":
            self._requested.discard(call_id)
            kind, text = entry["result"]["type"], text_of(dig(entry, "result", "log"))
            verdict: Entry = {"outcome": _OUTCOMES[kind], "approval": _DECIDERS.get(kind, "")}
            if name in _SHELLS and kind == "success":
                verdict = {"exit_code": exit_code_in(text)}
            yield self.session.result(call_id, text, actor=actor, **verdict)


_HANDLERS = {
    "user": _Screen.on_prompt,
    "copilot": _Screen.on_reply,
    **dict.fromkeys(("info", "error"), _Screen.on_notice),
    **dict.fromkeys(("tool_call_requested", "tool_call_completed"), _Screen.on_tool),
}


def read_first_format(source: Source) -> Events:
    document = source.json()
    session = Session(source, document.get("sessionId") or source.stem, model=document.get("selectedModel"))
    return source.each(document["timeline"], _HANDLERS, _Screen(session), ref="timeline")
