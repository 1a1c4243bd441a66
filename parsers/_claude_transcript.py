"""Claude Code's transcript, which Claude Desktop also writes: one record a line, each with its session and time."""

import re
from typing import Any, Dict, List, Optional, Tuple

from . import _claude_notices as notices
from . import _claude_speech as speech
from ._claude_forks import Inheritance
from ._claude_tools import approval_of, judge
from ._content import required_text, text_of
from ._contract import IGNORE, Event, Events, Held, Session, Source
from ._transcripts import Chain, saved_output

Record = Dict[str, Any]
SIGNATURE = (b'{"parentUuid":', b'{"type":"permission-mode"')
_SAVED_OUTPUT = re.compile(r"[/\\]([\w-]{1,100}[/\\]tool-results[/\\][\w.-]{1,200})")
_BOOKKEEPING = """
    agent-color agent-name agent-setting api-request api-request-blob api-request-resumed api-request-shape
    artifact-autoreact-ledger artifact-comment-monitor atis-latch attribution-snapshot content-replacement continued-in
    cost-state data-flow-incomplete data-flow-records derived-from dev-mods ended-by-model file-history-delta
    fork-context-ref frame-link history-suppression isolation-latch last-prompt memory-mode mode
    observer-ref placement relocated repl-mode resume-head-vouch session-owner summary tag tools-used
    worktree-state
""".split()  # noqa: SIM905


def is_claude_record(record: Record) -> bool:
    has_place = "uuid" in record and "isSidechain" in record and "parts" not in (record.get("message") or ())
    return "sessionId" in record and (has_place or "permissionMode" in record)


class Transcript:
    """Reads one file. `session_id` and `project`, if given, replace what its records say."""

    def __init__(self, source: Source, session_id: str = "", project: str = "", started: str = "") -> None:
        self.source = source
        self._fixed = (session_id, project, started)
        self._sessions: Dict[Any, Session] = {}
        self._sidechains: Dict[Any, Any] = {}
        self._directories: Dict[int, Any] = {}
        self._queue: List[Tuple[str, Held]] = []
        self._chain = Chain(source)
        self._inheritance = Inheritance()

    def read(self) -> Events:
        source = self.source
        yield from source.each(source.jsonl(), HANDLERS, self)
        yield from source.each([held for _, held in self._queue], Transcript._never_delivered, self)
        if not source.recovered:
            yield from self._chain.breaks()

    def session_of(self, record: Record) -> Session:
        own = self._fixed[0] or record.get("sessionId") or self.source.stem
        parent = ""
        if record.get("isSidechain"):
            parent, own = own, record.get("agentId") or self._sidechain_of(record)
        session = self._sessions.get(own)
        if session is None:
            session = self._sessions[own] = Session(self.source, own, parent=parent, project=self._fixed[1])
            session.started = "" if parent else self._fixed[2]
        return session

    def _sidechain_of(self, record: Record) -> Any:
        """Old releases put subagents in the parent's file, with no id. Each is named after its first record."""
        root = self._sidechains.pop(record.get("parentUuid"), None) or record["uuid"]
        self._sidechains[record["uuid"]] = root
        return root

    def _enter(self, record: Record) -> Tuple[Session, Optional[Event]]:
        """The session of a conversation record, brought up to date, and a row if its working directory moved."""
        session = self.session_of(record)
        self._chain.add(session, record)
        session.branch = record.get("gitBranch") or session.branch
        session.rank = self.source.rank + self._is_copy(session, record)
        if not session.started and not record.get("isSidechain") and "entrypoint" in record:
            session.started = speech.started(record["entrypoint"])
        directory = record.get("cwd")
        if directory == self._directories.get(id(session)) or not isinstance(directory, str):
            return session, None
        return session, self._moved(session, record, directory)

    def _is_copy(self, session: Session, record: Record) -> bool:
        """Whether a fork took the record over from its parent, which keeps the event if it is still there."""
        inheritance = self._inheritance
        if "forkedFrom" in record:
            session.parent = session.parent or record["forkedFrom"]["sessionId"]
            return True
        if inheritance.is_over or not self.source.name:  # carved records have no head
            return False
        if inheritance.is_copy(record):
            if inheritance.predates_run(record):
                record.pop("entrypoint", None)  # the fork wrote its own over it
            return True
        if inheritance.has_replies and not self._fixed[0]:
            session.parent = session.parent or inheritance.parent(self.source)
        return False

    def _moved(self, session: Session, record: Record, directory: str) -> Optional[Event]:
        before, self._directories[id(session)] = self._directories.get(id(session)), directory
        if not self._fixed[1] and not _is_within(directory, session.project):
            session.project = directory
        if before is None or directory.lower() == before.lower():
            return None
        text, time = f"working directory: {directory}", record.get("timestamp")
        return session.system("session", text, time, key=record.get("uuid"), target=directory, name="cwd")

    def on_user(self, record: Record) -> Events:
        session, moved = self._enter(record)
        time, key, content = record.get("timestamp"), record.get("uuid"), record["message"]["content"]
        if moved:
            yield moved
        if "permissionMode" in record and session.rank == self.source.rank:
            yield session.permission(record["permissionMode"], approval_of(record["permissionMode"]), time, key=key)
        if isinstance(content, str):
            yield from self._noting_delivery(speech.said(session, record, content, time, key))
            return
        rest = [block for block in content if block["type"] != "tool_result"]
        for block in content:
            if block["type"] == "tool_result":
                yield self._result(session, record, block, time, key)
        if rest:
            yield from self._noting_delivery(speech.said(session, record, rest, time, key))

    def _result(self, session: Session, record: Record, block: Record, time: Any, key: Any) -> Event:
        call_id, text = block["tool_use_id"], text_of(block.get("content"))
        outcome, exit_code, approval = judge(record, block, text)
        if text.startswith("<persisted-output>"):
            text += saved_output(self.source, text, _SAVED_OUTPUT)
        key = key and (key, call_id)
        return session.result(call_id, text, time, key=key, outcome=outcome, exit_code=exit_code, approval=approval)

    def on_assistant(self, record: Record) -> Events:
        session, moved = self._enter(record)
        time, key, message = record.get("timestamp"), record.get("uuid"), record["message"]
        content, model = message["content"], message.get("model")
        if moved:
            yield moved
        if model == "<synthetic>":  # the program's own words, such as an API error
            yield session.system("other", content, time, key=key)
            return
        session.model = model or session.model
        for block in [{"type": "text", "text": content}] if isinstance(content, str) else content:
            kind = block["type"]
            if kind in ("tool_use", "server_tool_use", "mcp_tool_use"):
                call_id = block.get("id")
                yield session.call(block["name"], call_id, block.get("input"), time, key=key and (key, call_id))
            elif kind == "text":
                yield session.assistant(required_text(block["text"]), time, key=key)
            elif kind in ("thinking", "redacted_thinking"):
                yield session.thinking(block.get("thinking"), time, key=key)
            elif kind.endswith("_tool_result"):
                yield session.result(block.get("tool_use_id"), block.get("content"), time, key=key)
            else:
                self.source.unknown(f"block:{kind}")

    def on_attachment(self, record: Record) -> Events:
        session, moved = self._enter(record)
        yield moved
        yield from self._noting_delivery(notices.attachment(session, record, record.get("timestamp")))

    def on_system(self, record: Record) -> Events:
        session, moved = self._enter(record)
        yield moved
        yield from self._noting_delivery(notices.system(session, record, record.get("timestamp")))

    def on_progress(self, record: Record) -> None:
        self._chain.add(self.session_of(record), {"uuid": record.get("uuid")})

    def on_snapshot(self, record: Record) -> None:
        self._inheritance.note_head(record)

    def on_mode(self, record: Record) -> Events:
        mode = record["permissionMode"]
        yield self.session_of(record).permission(mode, approval_of(mode))

    def on_title(self, record: Record) -> None:
        session = self.session_of(record)
        session.title = record.get("customTitle") or session.title or record.get("aiTitle")

    def on_link(self, record: Record) -> Events:
        """A pull request that the session opened, or the remote-control session that can drive it."""
        link = record.get("prUrl") or record.get("bridgeSessionId")
        session, kind = self.session_of(record), record["type"]
        if link:
            yield session.system(
                "session", f"{kind}: {link}", record.get("timestamp"), key=(session.id, link), name=kind
            )

    # A prompt typed while the agent works is queued. Usually a later record delivers it; if none does, this is all.

    def on_queue(self, record: Record) -> Events:
        self._inheritance.note_head(record)
        text = text_of(record.get("content")).strip()
        if record["operation"] == "enqueue" and text and not speech.is_injected(text):
            self._queue.append((text, self.source.hold(record)))
        elif record["operation"] == "popAll" and self._deliver(text):
            time = record.get("timestamp")
            yield self.session_of(record).system("other", text, time, twin=text, actor="person", name="never sent")

    def _noting_delivery(self, events: Events) -> Events:
        for event in events:
            if event and self._queue:
                self._deliver(event.twin or event.text)
            yield event

    def _deliver(self, text: str) -> bool:
        """Take from the queue what `text` delivers: one prompt, or several joined by newlines."""
        rest, waiting = f"\n{text.strip()}\n", []
        for queued, held in self._queue[-100:]:
            form = next((form for form in (f"\n{queued}\n", f"\n!{queued}\n") if form in rest), None)
            if form:
                rest = rest.replace(form, "\n", 1)
                self.source.ignore()
            else:
                waiting.append((queued, held))
        delivered = len(waiting) < len(self._queue[-100:])
        self._queue[-100:] = waiting
        return delivered

    def _never_delivered(self, record: Record) -> Events:
        session, time = self.session_of(record), record.get("timestamp")
        yield session.user(record["content"], time, key=time and ("queued", time))


HANDLERS: Dict[str, Any] = {
    **dict.fromkeys(_BOOKKEEPING, IGNORE),
    "user": Transcript.on_user,
    "assistant": Transcript.on_assistant,
    "attachment": Transcript.on_attachment,
    "system": Transcript.on_system,
    "file-history-snapshot": Transcript.on_snapshot,
    "progress": Transcript.on_progress,
    "permission-mode": Transcript.on_mode,
    "custom-title": Transcript.on_title,
    "ai-title": Transcript.on_title,
    "pr-link": Transcript.on_link,
    "bridge-session": Transcript.on_link,
    "queue-operation": Transcript.on_queue,
}


def read_with_parent(source: Source) -> Events:
    """A subagent's transcript, which also shows that its parent had one."""
    last = None
    for event in Transcript(source).read():
        last = event or last
        yield event
    if last and last.session.parent:
        parent = Session(source, last.session.parent, project=last.session.project)
        yield parent.trace("a subagent's transcript", last.time)


def _is_within(path: str, folder: Any) -> bool:
    if not folder:
        return False
    if "\\" in path or path[1:2] == ":":
        path, folder = (text.lower().replace("\\", "/") for text in (path, folder))
    return (path + "/").startswith(folder.rstrip("/") + "/")
