"""The older Kiro IDE. A session's file has its prompts; the work is in a file per execution, of two generations."""

import hashlib
from typing import Any, Dict, Set, Tuple

from . import _time
from ._chat import blocks_of
from ._content import between, dig, required_text, text_of
from ._contract import Events, Files, Session, Source
from ._settings import list_of
from ._transcripts import fingerprint, peek_json

Record = Dict[str, Any]
SESSIONS = "kiro.kiroagent/workspace-sessions/*/*.json"
EXECUTIONS = "kiro.kiroagent/*/414d1636299d2b9e4ce7e17fb11f63e9/*"
CHATS = "kiro.kiroagent/*/*.chat"
_INDEX = "sessions.json"
_INJECTED = ("<identity>", "# System Prompt", "# Identity", "## Included Rules", "<EnvironmentContext>")
_STUBS = ("On it.", "I will follow these instructions.")
_OUTCOMES = {"Success": "ok", "Accepted": "ok", "Rejected": "denied", "Error": "error", "Canceled": "error"}
_BOOKKEEPING = ("model", "intentClassification")


def read_executions(files: Files) -> Events:
    store = _Store(files)
    yield from files.matching(EXECUTIONS).each(store.read_execution)
    yield from Files(sorted(files.matching(CHATS), key=lambda source: source.mtime)).each(store.read_chat)
    yield from files.matching(SESSIONS).each(store.read_session)


class _Store:
    def __init__(self, files: Files) -> None:
        self.owners: Dict[str, str] = {}  # the session of each execution
        self.projects: Dict[str, str] = {}  # by session id, and by the hash that names a project's folder
        self.created: Dict[str, Any] = {}
        self.starts: Dict[str, Any] = {}  # of the executions that were read
        self.prompted: Set[str] = set()  # executions whose own file gave their prompt
        self.turns: Dict[str, str] = {}  # the session of each run of prompts that a chat file has given
        for source in files.matching(SESSIONS):
            document = peek_json(source)
            for header in list_of(document) or [document]:
                self._learn(text_of(dig(header, "sessionId")), header)

    def _learn(self, session_id: str, header: Any) -> None:
        project = text_of(dig(header, "workspaceDirectory") or dig(header, "workspacePath"))
        if project:
            folder = hashlib.sha256(project.encode("utf-8", "surrogatepass")).hexdigest()[:32]
            self.projects[session_id] = self.projects[folder] = project
        self.created[session_id] = dig(header, "dateCreated") or self.created.get(session_id)
        for entry in list_of(dig(header, "history")):
            if dig(entry, "executionId"):
                self.owners[text_of(entry["executionId"])] = session_id

    def read_execution(self, source: Source) -> Events:
        execution = source.json()
        if "executions" in execution:
            return
        name = text_of(execution.get("executionId")) or source.name
        session_id = text_of(execution.get("chatSessionId")) or self.owners.get(name, name)
        project = self.projects.get(session_id) or self.projects.get(source.parts[-3])
        session = Session(source, session_id, project=project, time=execution.get("startTime"))
        yield from source.each(execution["actions"], _on_action, session, ref="actions")
        self.starts[name] = execution.get("startTime")

    def read_chat(self, source: Source) -> Events:
        """Each file repeats the turns before its own."""
        document, folder = source.json(), source.parts[-2]
        name, metadata = text_of(document.get("executionId")) or source.stem, document.get("metadata")
        chains = [folder]
        for entry in document["chat"]:
            if _prompt_in(entry):
                chains.append(fingerprint([chains[-1], _prompt_in(entry)]))
        known = [chain for chain in chains[1:-1] if chain in self.turns]
        session_id = self.owners.get(name) or (self.turns[known[-1]] if known else name)
        session = Session(source, session_id, project=self.projects.get(folder), model=dig(metadata, "modelId"))
        session.time = self.starts[name] = dig(metadata, "startTime")
        turn = 0

        def on_entry(entry: Record) -> Events:
            nonlocal turn
            turn += bool(_prompt_in(entry))
            if not known or turn > len(known):
                yield from _on_chat_entry(session, entry)

        yield from source.each(document["chat"], on_entry, ref="chat")
        self.turns.update(dict.fromkeys(chains[1:], session_id))
        if turn:
            self.prompted.add(name)

    def read_session(self, source: Source) -> Events:
        document = source.json()
        if source.name == _INDEX:
            yield from source.each(document, _on_listed, source, ref="sessions")
            return
        session_id = text_of(document.get("sessionId")) or source.stem
        session = Session(source, session_id, project=self.projects.get(session_id), title=document.get("title"))
        session.model, session.time = document.get("selectedModel"), self.created.get(session_id)
        history = document["history"]
        yield from source.each(zip(history, [*history[1:], {}]), self._on_entry, session, ref="history")

    def _on_entry(self, session: Session, pair: Tuple[Record, Any]) -> Events:
        entry, following = pair
        role, text = entry["message"]["role"], text_of(blocks_of(entry["message"].get("content") or []))
        execution = text_of(entry.get("executionId") or (dig(following, "executionId") if role == "user" else ""))
        time = _time.borrowed(self.starts.get(execution))
        if role == "user":
            yield None if execution in self.prompted else session.user(text, time)
        elif role != "assistant":
            yield session.system("context", text, time)
        elif execution not in self.starts:
            completions = [dig(log, "completion") for log in list_of(entry.get("promptLogs"))]
            yield session.assistant(text_of(completions) or text if text in ("", *_STUBS) else text, time)


def _on_listed(source: Source, header: Record) -> Events:
    session = Session(source, header["sessionId"], project=header.get("workspaceDirectory"), title=header.get("title"))
    if not source.near(f"{session.id}.json"):
        yield session.trace("the list of sessions", header.get("dateCreated"), certain=False)


def _prompt_in(entry: Any) -> str:
    text = text_of(dig(entry, "content")) if dig(entry, "role") in ("human", "user") else ""
    typed = between(text, "kiro-ide-message")
    if typed is None:
        typed = "" if text.lstrip().startswith(_INJECTED) else text.split("<EnvironmentContext>")[0]
    return typed.strip()


def _on_chat_entry(session: Session, entry: Record) -> Events:
    role, text = entry["role"], text_of(entry.get("content"))
    if _prompt_in(entry):
        yield session.user(_prompt_in(entry))
    elif role in ("bot", "assistant"):
        yield None if text in _STUBS else session.assistant(text)
    elif role == "tool":
        yield session.result("", text) if text else None
    elif not text.lstrip().startswith(_INJECTED[:3]):
        yield session.system("context", text)


def _on_action(session: Session, action: Record) -> Events:
    kind, time, output = required_text(action["actionType"]), action.get("emittedAt"), action.get("output")
    if kind in ("say", "reasoning"):
        yield (session.assistant if kind == "say" else session.thinking)(dig(output, "message"), time)
    elif kind == "summarization":
        yield session.system("compaction", dig(output, "content") or output, time)
    elif kind not in _BOOKKEEPING:
        outcome, exit_code = _OUTCOMES.get(text_of(action.get("actionState")), ""), dig(output, "exitCode")
        if kind == "runCommand" and outcome == "ok":
            outcome = ""
        yield session.call(kind, action.get("actionId"), action.get("input"), time, outcome="" if output else outcome)
        if output:
            text = dig(output, "output") if kind == "runCommand" and dig(output, "output") is not None else output
            ended = action.get("endTime") or _time.borrowed(time)
            yield session.result(
                session.last_call, text, ended, outcome=outcome, exit_code=None if exit_code == -1 else exit_code
            )
