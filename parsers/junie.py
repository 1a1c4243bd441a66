"""Junie, in the terminal or an IDE, logs each step of a session, with both versions of each file that it changed. A
headless run's task is kept only in the session's last state. The log does not say which model took a step, nor whether
a read or an MCP call succeeded. The sessions of its older IDE plugin are collected, and are a gap.
"""

import re
from typing import Any, Dict, List, Optional

from . import _settings
from ._content import dig, text_of, to_json
from ._contract import Events, Files, Group, Parser, Session, Source, Store
from ._jetbrains import KINDS, Steps, kind_of, tools
from ._time import borrowed
from ._transcripts import expect

Record = Dict[str, Any]

_HOOK_OUTPUT = re.compile(r"(?:\s*<additional_context>.*?</additional_context>)*", re.DOTALL)
_NOTICES = ("SystemMessageEvent", "CancelAgentEvent", "TaskContinueStopped", "SkillsStatusEvent")
_BOOKKEEPING = ("SendToAgentEvent", "SessionCostTrajectorySnapshotEvent", "TaskState", "UserMessagesCommittedToHistory")
# A patch repeats the changes of its task. The state and the environment are large, and may hold credentials.
_AGENT_BOOKKEEPING = """
    AgentCurrentStatus AgentPatchCreatedEvent AgentStartedEvent AgentState AuthorizationAvailabilityEvent
    AvailablePullRequestsEvent ContextWindowReportEvent EnvironmentVariables LlmResponseMetadataEvent
    NextPromptSuggestionEvent ShowPlanProgressEvent TipSuggestionCreatedEvent
""".split()  # noqa: SIM905


def _listing(source: Source) -> Record:
    """What the session's summary, or else the index, says of it."""
    summary, index = source.lookup("summary.json"), source.near("../index.jsonl")
    entries = index.peek().jsonl() if index and not summary else ()
    return next((entry for entry in entries if entry.get("sessionId") == source.parts[-2]), summary)


class Log:
    def __init__(self, source: Source) -> None:
        listed = _listing(source)
        self.session = Session(source, source.parts[-2], project=listed.get("projectDir"), time=listed.get("createdAt"))
        self.session.title = listed.get("taskName")
        self.subagents: Dict[str, Session] = {}
        self.prompts: List[str] = []
        self.task_started: Any = None

    def read_events(self, source: Source) -> Events:
        steps = Steps(source, succeeded=("TerminalBlock", "FileChangesBlock"))
        yield from source.each(source.jsonl(), self.on_line, source, steps)
        for subagent in self.subagents.values():
            subagent.project = self.session.project
        yield from steps.events()

    def on_line(self, source: Source, steps: Steps, line: Record) -> None:
        kind, time = line["kind"], line.get("timestampMs")
        if kind == "SessionA2uxEvent":
            self.on_block(source, steps, line["event"]["agentEvent"], time)
        elif kind == "UserPromptEvent":
            steps.later(self.on_prompt, line, time)
        elif kind == "UserResponseEvent":
            steps.later(self.on_decision if steps.answered() else self.on_prompt, line, time)
        elif kind == "UserAsyncResponseEvent":
            steps.later(self.on_answers, line, time)
        elif kind in _NOTICES:
            steps.later(self.on_notice, line, time)
        elif kind == "TaskStartedEvent":
            self.task_started = time
        elif kind == "SessionTitleSetEvent":
            self.session.title = line["name"]
        elif kind not in _BOOKKEEPING:
            source.unknown(kind)

    def on_block(self, source: Source, steps: Steps, block: Record, time: Any) -> None:
        kind, session = kind_of(block), self.session
        if kind in KINDS:
            steps.add(self.session_of(source, block.get("agent")), block, time)
        elif kind == "SuggestPlanEvent":
            steps.later(self.on_notice, block, time)
        elif kind == "CurrentDirectory":
            session.project = session.project or block.get("currentDirectory") or block.get("directory")
        elif kind == "AgentTaskName":
            session.title = session.title or block["name"]
        elif kind not in _AGENT_BOOKKEEPING:
            source.unknown(block["kind"])

    def session_of(self, source: Source, agent: Optional[Record]) -> Session:
        if not agent or agent.get("kind") == "MainAgent":
            return self.session
        name = f"{self.session.id}/{agent['id']}"
        if name not in self.subagents:
            self.subagents[name] = Session(source, name, parent=self.session.id, title=agent.get("name"))
        return self.subagents[name]

    def on_prompt(self, line: Record, time: Any) -> Events:
        sent = text_of(line["prompt"])
        shown = line.get("presentablePrompt") or sent
        self.prompts.append(sent.strip())
        yield self.session.user(shown, time)
        if sent != shown:
            yield self.session.system("context", sent, time)

    def on_decision(self, line: Record, time: Any) -> Events:
        yield self.session.system("other", line["prompt"], time, actor="person", target="approval decided")

    def on_answers(self, line: Record, time: Any) -> Events:
        for entry in line.get("entries") or [line]:
            yield self.session.user(entry.get("answer", entry.get("response")), time)

    def on_notice(self, line: Record, time: Any) -> Events:
        yield self.session.system("other", to_json(line), time, name=line["kind"])

    def read_state(self, source: Source) -> Events:
        state = source.json_in(source.json()["event"]["agentEvent"]["blob"])
        last = state["lastAgentState"]
        expect(source, last, "issue")
        expect(source, dig(last, "issue"), "description")
        text = text_of(dig(last, "issue", "description"))
        added = _HOOK_OUTPUT.match(text)
        task, time = text[added.end() if added else 0 :].strip(), borrowed(self.task_started)
        if not (task or self.prompts):
            source.problem("neither the session's log nor its state holds a prompt")
        elif task and not any(prompt and prompt in task for prompt in self.prompts):
            yield self.session.system("context", added and added[0].strip(), time)
            yield self.session.user(task, time)


def read_session(files: Files) -> Events:
    log = Log(files[0])
    yield from files.matching("events.jsonl").each(log.read_events)
    yield from files.matching("state.json").each(log.read_state)


def read_index(source: Source) -> Events:
    def on_entry(entry: Record) -> Events:
        session = Session(source, entry["sessionId"], project=entry.get("projectDir"), title=entry.get("taskName"))
        yield session.trace(source.name, entry.get("createdAt"), certain=False)

    return source.each(source.jsonl(), on_entry)


def _allowing_rules(session: Session, name: str, kinds: Record) -> Events:
    for kind, table in kinds.items():
        allowing = [rule for rule in table.get("rules") or () if rule["action"] == "allow"]
        yield _settings.standing_permission(session, f"{name}.{kind}", allowing, "partial")


_SETTINGS: Dict[str, _settings.Rule] = {
    "hooks": _settings.hooks_setting,
    "mcpServers": _settings.servers_setting,
    "baseUrl": _settings.endpoint_setting,
    "defaultBehavior": _settings.mode({"allow": "off", "ask": "on"}),
    "rules": _allowing_rules,
}

PARSER = Parser(
    agent="junie",
    validated="sample",
    stores=[
        Group(("sessions/*/events.jsonl", "sessions/*/state.json"), read_session, lambda path: path.rpartition("/")[0]),
        Store("sessions/index.jsonl", read_index, secondary=True),
        _settings.settings_store(
            (".junie/config.json", ".junie/allowlist.json", ".junie/mcp/mcp.json", ".junie/models/*.json"), _SETTINGS
        ),
    ],
    tools=tools(keeps_whole_files=True),
    skips=("sessions/*/transcript.md", "sessions/*/summary.json"),
)
