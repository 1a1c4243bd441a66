"""OpenClaw's entries: pi's, with the sender, the gateway's own messages and the real exit code added."""

import re
from typing import Any, Dict, Iterable, NamedTuple, Optional

from ._content import dig, maybe_json, text_of
from ._contract import Event, Events, Source
from ._gateway import Driver, sender_label
from ._pi import Record, Transcript, Verdict
from ._time import borrowed

_KEY = re.compile(r"(?:agent:[^:]+:)?([^:]*)(?::(?:[^:]+:)?(direct|dm|group|channel):(.+))?.*", re.DOTALL)
_STARTED = {"cron": "scheduled", "hook": "headless"}
_LOCAL_CHANNELS = ("webchat", "cli", "tui", "internal", "heartbeat", "cron", "unknown")
_INSERTED = re.compile(
    r"(?:[A-Z][^\n]{0,80}(?:\(untrusted[^\n)]*\):|⟦openclaw:ctx⟧)[ \t]*\n```json\n(.*?)\n```"
    r"|<<<BEGIN_OPENCLAW_INTERNAL_CONTEXT>>>.*?<<<END_OPENCLAW_INTERNAL_CONTEXT>>>"
    r"|System(?: \(untrusted\))?: \[\d{4}-[^\n]*(?:\nSystem(?: \(untrusted\))?: [^\n]*)*)\s*",
    re.DOTALL,
)
_TIME_PREFIX = r"(?:\[\w{3} \d{4}-[^\]\n]{0,40}\] )?"
_SCHEDULED = re.compile(
    _TIME_PREFIX + r"(?:\[cron:|\[OpenClaw (?:heartbeat poll|cron wake)\]|Read HEARTBEAT\.md if it exists"
    r"|Follow the heartbeat monitor scratch)"
)
_FROM_GATEWAY = re.compile(
    _TIME_PREFIX + r"(?:\[OpenClaw [a-z ]+\]|\[Subagent Context\]|\[Inter-session message\]|\[System Message\]"
    r"|A new session was started via /new|Pre-compaction memory flush|OpenClaw runtime context)"
)
_BOOKKEEPING = re.compile(r"model-snapshot|google-turn-ordering.*|openclaw[.:](?:.*cache.*|bootstrap-context.*)")
_NESTED = "openclaw.nested-tool.v1"
_WRAPPER = "tool_call"
_OUTCOMES = {
    **dict.fromkeys(("running", "approval-pending", "accepted", "waiting"), ""),
    **dict.fromkeys(("error", "failed", "timeout"), "error"),
    **dict.fromkeys(("approval-unavailable", "blocked", "forbidden", "denied"), "denied"),
}
_REFUSED = re.compile(r"exec denied|elevated is not available", re.IGNORECASE)


class About(NamedTuple):
    """What an index knows of a session."""

    key: str = ""  # such as `agent:main:telegram:direct:42`; it outlives the sessions that pass through it
    entry: Any = None
    parent: Any = ""


class OpenClawTranscript(Transcript):
    marks_branches = False  # it hangs its bookkeeping beside the live branch, and has `leaf` entries for moves

    def __init__(self, source: Source, session_id: Any, about: About) -> None:
        super().__init__(source, session_id)
        session, entry = self.session, about.entry
        match = _KEY.fullmatch(about.key)
        kind, chat_type, peer = match.groups("") if match else ("", "", "")
        session.started, session.parent = _STARTED.get(kind, ""), about.parent
        session.title = dig(entry, "label") or dig(entry, "displayName")
        self.is_subagent = kind == "subagent"
        channel = (kind if chat_type else "") or dig(entry, "origin", "provider") or dig(entry, "channel")
        # All direct chats share the key `main`, whose entry names only the latest of them.
        is_fixed = bool(chat_type) or not (kind == "main" or session.started or self.is_subagent)
        self._channel = channel if is_fixed else ""
        self._peer = peer if chat_type in ("direct", "dm") else ""
        self._driver = Driver(session)
        self._unwrapped: Dict[str, Verdict] = {}

    def on_other(self, entry: Record) -> Iterable[Optional[Event]]:
        kind, session = entry["type"], self.session
        if kind == "reset":
            text = f"The context was cleared ({text_of(entry.get('reason'))}); earlier entries are kept."
            return [session.system("session", text, self.time, key=self.key, target="reset")]
        if kind == "leaf":
            text = f"The live branch now ends at {text_of(entry.get('targetId')) or 'its start'}."
            moved = entry.get("targetId") != entry.get("parentId")
            return [session.system("session", text, self.time, key=self.key, target="branch")] if moved else ()
        return super().on_other(entry)

    def on_remark(self, entry: Record) -> Events:
        if not _BOOKKEEPING.fullmatch(text_of(entry.get("customType"))):
            yield from super().on_remark(entry)

    def on_user(self, message: Record) -> Events:
        text, start = text_of(message["content"]), 0
        facts = {**message, **(message.get("__openclaw") or {})}
        inserted = _INSERTED.match(text)
        while inserted:
            yield self.context(inserted.group().strip(), start)
            facts = {**_sender_facts(inserted.group(), inserted.group(1)), **facts}
            start = inserted.end()
            inserted = _INSERTED.match(text, start)
        yield from self._on_prompt(text[start:], facts)

    def _on_prompt(self, text: str, facts: Record) -> Events:
        origin = dig(facts, "provenance", "kind") or "external_user"
        sender = sender_label(facts.get("senderId"), facts.get("senderName") or facts.get("senderUsername"))
        if not facts.get("senderId") and _SCHEDULED.match(text):
            yield self.session.user(text, self.time, key=self.key, actor="program")
        elif origin == "inter_session" or (self.is_subagent and not sender):
            yield self.context(text, "brief", actor="agent")
        elif origin != "external_user" or (not facts.get("senderId") and _FROM_GATEWAY.match(text)):
            yield self.context(text, "gateway", actor="program")
        else:
            channel = dig(facts, "transport", "channel") or facts.get("sourceChannel") or self._channel
            if channel not in _LOCAL_CHANNELS:
                yield self._driver.is_now(channel, sender or self._peer, self.time, self.part("channel"))
            yield self.session.user(text, self.time, key=self.key, actor="person" if sender else None)

    def on_assistant(self, message: Record) -> Events:
        if message.get("provider") == "openclaw" and message.get("model") in ("delivery-mirror", "gateway-injected"):
            yield self.session.system("other", message["content"], self.time, key=self.key, target=message["model"])
        else:
            yield from super().on_assistant(message)

    def call(self, name: Any, call_id: Any, arguments: Any, index: int = 0) -> Event:
        event = super().call(name, call_id, arguments, index)
        if name == _WRAPPER:  # most tools are reached through this one
            origin, _, inner = text_of(dig(arguments, "id")).rpartition(":")
            action, target = self.session.classify(inner, dig(arguments, "args") or arguments)
            event.action = "mcp" if origin.startswith("mcp") else action
            event.target = target or (inner if event.action in ("mcp", "other") else "")
        elif name == "exec" and dig(arguments, "code"):  # in code mode the same tool runs a script
            event.action, event.target = "code", text_of(arguments["code"])
        return event

    def on_injection(self, holder: Record) -> Events:
        if holder.get("customType") != _NESTED:
            yield from super().on_injection(holder)
            return
        call = holder["details"]
        result = {**call["result"], **call}
        parent = text_of(call.get("parentToolCallId"))
        if self.session.tool_of(parent) == _WRAPPER:  # already a row, but only this record tells how it ended
            self._unwrapped[parent] = self.judge(call["toolName"], text_of(result["content"]), result)
            self.source.used()
            return
        stored, self.time = self.time, call.get("startedAt") or borrowed(self.time)
        yield self.call(call["toolName"], call["toolCallId"], call.get("input"))
        self.time = call.get("timestamp") or stored
        yield from self.on_result(result)

    def judge(self, name: str, text: str, message: Record) -> Verdict:
        if name == _WRAPPER:
            known = self._unwrapped.pop(text_of(message.get("toolCallId")), None)
            if known:
                return known
        details = dig(message, "details", "result", "details") if name == _WRAPPER else None
        details = details or message.get("details")
        status, code = text_of(dig(details, "status")), dig(details, "exitCode")
        outcome = _OUTCOMES.get(status)
        if code is not None:
            return Verdict(outcome or "", code)
        if outcome is None:
            is_unproven = name in ("exec", "bash") and not status and message.get("isError") is not True
            outcome = "" if is_unproven else super().judge(name, text, message).outcome
        if outcome == "error" and _REFUSED.match(text_of(dig(details, "error")) or text):
            return Verdict("denied")
        return Verdict(outcome)


def _sender_facts(block: str, payload: Optional[str]) -> Record:
    """Older releases name the sender only in blocks of JSON before the prompt."""
    facts = maybe_json(payload)
    if block.startswith("Conversation info"):
        sender = dig(facts, "sender")
        found = {
            "senderId": dig(facts, "sender_id") or dig(sender, "id"),
            "senderName": dig(sender, "name") if isinstance(sender, dict) else sender,
            "sourceChannel": dig(facts, "channel"),
        }
    elif block.startswith("Sender"):
        found = {"senderId": dig(facts, "id"), "senderName": dig(facts, "name")}
    else:
        found = {}
    return {name: value for name, value in found.items() if value}
