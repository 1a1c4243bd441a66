"""Prime Agent keeps pi's sessions, with those of its subagents. It works through Python cells, of which only one that
starts with `%%bash` is shown as a command, and only its own `edit` function as a write. It asks for no approval.
"""

import re
from typing import Any, Iterable, Optional, Set

from ._content import dig, text_of
from ._contract import Event, Events, Parser, Session, Source, Store, Tool
from ._pi import Record, Transcript, Verdict, session_id_in
from ._settings import hook, list_of, providers_setting, schedule, script_store, servers_setting, settings_store
from ._time import borrowed

_SHELL_CELL = re.compile(r"\s*%%bash\b[^\n]*\n")
_EXIT = re.compile(r"Command exited with code (-?\d{1,10})\s*\Z")
_UNCHECKED = re.compile(r"--bg\b|--no-raise-error\b")  # with these, a cell succeeds whatever its command does
_CELL_EXIT = re.compile(r"returned non-zero exit status (\d{1,10})\.\Z")
# In autonomous mode the program keeps the model going with messages in the user's role.
_STEERING = ("No human input is available in autonomous mode.", "Autonomous quality gate failed (attempt ")
_BOOKKEEPING = ("service_tier_change", "child_usage_attributed", "session_state", "agent_status", "git_state")


class PrimeTranscript(Transcript):
    def __init__(self, source: Source) -> None:
        super().__init__(source, session_id_in(source.name))
        self.is_subagent = False
        self._shell_cells: Set[str] = set()
        self._unchecked_cells: Set[str] = set()

    def on_header(self, header: Record) -> Events:
        self.is_subagent = bool(header.get("rlmDepth"))
        return super().on_header(header)

    def on_user(self, message: Record) -> Events:
        text = text_of(message["content"])
        if text.startswith(_STEERING):
            yield self.context(text, actor="program")
        elif self.is_subagent:
            yield self.context(text, actor="agent")
        else:
            yield from self.expanded_prompt(text)

    def on_injection(self, holder: Record) -> Events:
        if holder.get("customType") == "session_slash_command":
            line = holder["content"]
            yield self.session.system("slash_command", line, self.time, key=self.key, target=line.split()[0])
        else:
            yield from super().on_injection(holder)

    def on_other(self, entry: Record) -> Iterable[Optional[Event]]:
        return () if entry["type"] in _BOOKKEEPING else super().on_other(entry)

    def call(self, name: Any, call_id: Any, arguments: Any, index: int = 0) -> Event:
        event = super().call(name, call_id, arguments, index)
        magic = _SHELL_CELL.match(event.target) if name == "ipython" else None
        if magic:
            event.action, event.target = "shell", event.target[magic.end() :]
            (self._unchecked_cells if _UNCHECKED.search(magic[0]) else self._shell_cells).add(event.tool_use_id)
        return event

    def on_result(self, message: Record) -> Events:
        """A cell lists each edit once it is on disk, so they stand even if the cell then fails."""
        for number, change in enumerate(list_of(dig(message, "details", "diffs")), 1):
            event = self.call("edit", f"{message['toolCallId']}:{number}", change)
            event.time, event.outcome = borrowed(self.time), "ok"
            yield event
        yield from super().on_result(message)

    def judge(self, name: str, text: str, message: Record) -> Verdict:
        call_id = text_of(message["toolCallId"])
        if dig(message, "details", "status") in ("error", "aborted"):
            ended = _CELL_EXIT.search(text_of(dig(message, "details", "error", "evalue"))[-200:])
            return Verdict("error", ended[1] if ended and call_id in self._shell_cells else None)
        if call_id in self._unchecked_cells and not message.get("isError"):
            return Verdict("")
        ran = _EXIT.search(text[-200:]) if message.get("isError") is True else None
        return Verdict("error", ran[1]) if ran else super().judge(name, text, message)


def read_session(source: Source) -> Events:
    return PrimeTranscript(source).read(source.jsonl())


def _loads(session: Session, name: str, items: Any) -> Events:
    return (hook(session, name, dig(item, "source") or item) for item in list_of(items))


def _prefix(session: Session, name: str, command: Any) -> Events:
    yield hook(session, name, command)


def read_jobs(source: Source) -> Events:
    return source.each(source.json()["jobs"], _on_job, source, ref="jobs")


def _on_job(source: Source, job: Record) -> Events:
    yield schedule(Session(source, project=job.get("cwd")), job.get("id"), job["prompt"], job, job.get("createdAt"))


PARSER = Parser(
    agent="prime-agent",
    validated="source",
    checked_version="0.8.0",
    stores=[
        Store(("agent/sessions/**/*.jsonl", "session-artifacts/**/sub-*/*.jsonl"), read_session),
        settings_store(
            "agent/settings.json",
            {"mcpServers": servers_setting, "packages": _loads, "extensions": _loads, "shellCommandPrefix": _prefix},
        ),
        settings_store("agent/models.json", {"providers": providers_setting}),
        Store(("agent/cron-jobs.json", "session-artifacts/**/scheduled-jobs.json"), read_jobs),
        script_store(("agent/extensions/*.[jt]s", "agent/extensions/*/index.[jt]s"), "extension"),
    ],
    tools={"ipython": Tool("code", "code"), "bash": Tool("shell", "command"), "edit": Tool("write", "path")},
)
