"""Prime Agent keeps pi's sessions, with those of its subagents. It works through Python cells, of which only one that
starts with `%%bash` is shown as a command, and it asks for no approval.
"""

import re
from typing import Any, Iterable, Optional

from ._content import dig
from ._contract import Event, Events, Parser, Session, Source, Store, Tool
from ._pi import Record, Transcript, Verdict, session_id_in
from ._settings import hook, list_of, provider_endpoints, script_store, servers_setting, settings_store

_SHELL_CELL = re.compile(r"\s*%%bash\b[^\n]*\n")
_EXIT = re.compile(r"Command exited with code (-?\d{1,10})\s*\Z")
_BOOKKEEPING = ("service_tier_change", "child_usage_attributed", "session_state", "agent_status", "git_state")


class PrimeTranscript(Transcript):
    is_subagent = False

    def on_header(self, header: Record) -> Events:
        self.is_subagent = bool(header.get("rlmDepth"))
        return super().on_header(header)

    def on_user(self, message: Record) -> Events:
        if self.is_subagent:
            yield self.context(message["content"], actor="agent")
        else:
            yield from super().on_user(message)

    def on_other(self, entry: Record) -> Iterable[Optional[Event]]:
        return () if entry["type"] in _BOOKKEEPING else super().on_other(entry)

    def call(self, name: Any, call_id: Any, arguments: Any, index: int = 0) -> Event:
        event = super().call(name, call_id, arguments, index)
        magic = _SHELL_CELL.match(event.target) if name == "ipython" else None
        if magic:
            event.action, event.target = "shell", event.target[magic.end() :]
        return event

    def judge(self, name: str, text: str, message: Record) -> Verdict:
        if dig(message, "details", "status") in ("error", "aborted"):
            return Verdict("error")
        ran = _EXIT.search(text[-200:]) if message.get("isError") is True else None
        return Verdict("error", ran[1]) if ran else super().judge(name, text, message)


def read_session(source: Source) -> Events:
    return PrimeTranscript(source, session_id_in(source.name)).read(source.jsonl())


def _loads(session: Session, name: str, items: Any) -> Events:
    return (hook(session, name, dig(item, "source") or item) for item in list_of(items))


def _providers(session: Session, name: str, providers: Any) -> Events:
    return provider_endpoints(session, {name: providers}, name)


PARSER = Parser(
    agent="prime-agent",
    validated="source",
    checked_version="0.8.0",
    stores=[
        Store(("agent/sessions/**/*.jsonl", "session-artifacts/**/sub-*/*.jsonl"), read_session),
        settings_store(
            "agent/settings.json", {"mcpServers": servers_setting, "packages": _loads, "extensions": _loads}
        ),
        settings_store("agent/models.json", {"providers": _providers}),
        script_store(("agent/extensions/*.[jt]s", "agent/extensions/*/index.[jt]s"), "extension"),
    ],
    tools={"ipython": Tool("code", "code"), "bash": Tool("shell", "command"), "edit": Tool("write", "path")},
)
