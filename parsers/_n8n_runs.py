"""The runs of nodes that make up one execution of an n8n workflow."""

import re
from typing import Any, Dict, List, NamedTuple, Set

from ._content import dig, text_of, to_json
from ._contract import Event, Events, Session, Source
from ._flatted import Flatted
from ._n8n_memory import Memory
from ._settings import WITHHELD, scrub
from ._time import borrowed

Json = Dict[str, Any]
TIMERS = ("scheduleTrigger", "cron", "interval")
_STARTS = {"manual": "interactive", "cli": "headless", "evaluation": "headless"}
_SPEAKERS = ("agent", "chainLlm", "chainRetrievalQa", "openAiAssistant")
# Nodes that only pass data along.
_PLUMBING = re.compile(r"set|if|switch|merge|noOp|filter|splitInBatches|splitOut|(?:embeddings|outputParser).*")
_KINDS_BY_CONNECTION = {"ai_languageModel": "lm", "ai_memory": "memory"}
_FROM_MODEL = re.compile(r"""=\{\{\s*(?:/\*[^*]*\*/\s*)?\$fromAI\(\s*['"`]([\w -]+)['"`][^{}]*\}\}\s*""", re.IGNORECASE)
_WHAT_RAN = ("command", "jsCode", "pythonCode", "functionCode")
_NAMED_VALUES = re.compile(r"(?:header|query)Parameters.*|parameters(?:Headers|Query)")


class Run(NamedTuple):
    name: str
    number: int
    data: Any


def kind_of(node: Any) -> str:
    """`n8n-nodes-base.ssh` is `ssh`."""
    return text_of(dig(node, "type")).rpartition(".")[2]


def open_execution(source: Source, workflow_id: Any, execution_id: Any) -> Session:
    """Each instance numbers its executions from 1, so the workflow is part of the id."""
    return Session(source, f"{text_of(workflow_id)}/{execution_id}".lstrip("/"))


class Execution:
    def __init__(self, session: Session, entity: Json, workflow: Json, memory: Memory) -> None:
        """With a parent, which is a chat, the session leaves the prompt and the reply to it."""
        self.session, self.ref, self.memory = session, session.source.ref, memory
        self.nodes = {dig(node, "name"): node for node in workflow.get("nodes") or ()}
        self.pinned: Any = {}
        self.seen: Set[str] = set()
        # A retry, and a manual run of one step, start from copies of earlier runs.
        is_manual = entity.get("mode") == "manual"
        self.lineage = (workflow.get("id"), "manual" if is_manual else str(entity.get("retryOf") or entity.get("id")))
        session.title, session.started = workflow.get("name"), _STARTS.get(text_of(entity.get("mode")), "")

    def events(self, stored: Any) -> Events:
        source = self.session.source
        data = source.loads(stored)
        is_flatted = isinstance(data, list)  # early releases stored plain JSON
        result = Flatted(data, len(stored), source.limits).member("resultData") if is_flatted else data["resultData"]
        self.pinned = result.get("pinData") or {}
        runs = [Run(name, *run) for name, its in (result.get("runData") or {}).items() for run in enumerate(its or ())]
        runs.sort(key=lambda run: _number(dig(run.data, "startTime")))
        for run in runs:
            self._learn_from(self.nodes.get(run.name))
        return source.each(runs, self._on_run)

    def _learn_from(self, node: Any) -> None:
        session = self.session
        if kind_of(node) in TIMERS:
            session.started = session.started or "scheduled"
        elif kind_of(node).startswith("lm"):
            model = dig(node, "parameters", "model") or dig(node, "parameters", "modelName")
            session.model = session.model or text_of(dig(model, "value") or model)

    def _on_run(self, run: Run) -> Events:
        self.session.source.ref = f"{self.ref}.runData.{run.name}[{run.number}]".lstrip(".")
        started, lasted = _number(run.data.get("startTime")), run.data.get("executionTime")
        ended = started + _number(lasted) if started and lasted is not None else borrowed(started)
        for index, event in enumerate(self._run_events(run, started, ended)):
            if event and started:
                event.key = (self.lineage, run.name, run.number, started, index)
            yield event

    def _run_events(self, run: Run, started: Any, ended: Any) -> Events:
        session, node = self.session, self.nodes.get(run.name) or {}
        outputs, error = _items(run.data.get("data")), dig(run.data, "error", "message")
        kind = kind_of(node) or _kind_shown_by(run.data, outputs)
        if run.name in self.pinned or node.get("disabled"):
            yield session.system("other", "the node did not run: it was pinned or disabled", started, target=run.name)
        elif kind in ("chatTrigger", "manualChatTrigger"):
            for item in () if session.parent else outputs:
                session.channel = "chat"
                yield session.user(dig(item, "chatInput") or dig(item, "input"), started)
        elif kind.endswith("Trigger") or kind in ("webhook", "emailReadImap", *TIMERS):
            if any(outputs) and kind not in TIMERS:
                yield session.system("context", to_json(scrub(outputs)), started, target=run.name, name=kind)
        elif kind.startswith("lm"):
            yield from self._model_input(run, started)
        elif kind.startswith("memory"):
            self.memory.on_run(session, _items(run.data.get("inputOverride")), outputs, started)
        elif kind in _SPEAKERS:
            for item in () if session.parent else outputs:
                yield session.assistant(dig(item, "output") or dig(item, "text") or dig(item, "response"), ended)
        elif not _PLUMBING.fullmatch(kind):
            yield from self._call(run, node, started, ended)
            return
        yield session.system("other", error, ended, name="error", target=run.name if error else "")

    def _model_input(self, run: Run, time: Any) -> Events:
        """Only here is the prompt that the workflow put together. Later steps repeat it, with the calls so far."""
        if run.name not in self.seen:
            self.seen.add(run.name)
            messages = [dig(item, "messages") for item in _items(run.data.get("inputOverride"))]
            yield self.session.system("context", messages, time, target=run.name, name="model_input")

    def _call(self, run: Run, node: Json, started: Any, ended: Any) -> Events:
        session, kind = self.session, kind_of(node)
        asked = _items(run.data.get("inputOverride"))
        by_model = "ai_tool" in (run.data.get("inputOverride") or run.data.get("data") or ())
        actor = "agent" if by_model else "program"
        arguments = {"node": run.name, **_parameters(node, dig(asked, 0))}
        if asked:
            arguments["input"] = asked[0] if len(asked) == 1 else asked
        call_id = f"{run.name}#{run.number}"
        action = "write" if kind == "readWriteFile" and arguments.get("operation") == "write" else ""
        yield session.call(kind or run.name, call_id, arguments, started, actor=actor, action=action)
        if run.data.get("data") or run.data.get("error"):
            yield self._result(call_id, run.data, ended, actor, kind)

    def _result(self, call_id: str, data: Json, time: Any, actor: str, kind: str) -> Event:
        outputs, error = _items(data.get("data")), dig(data, "error", "message")
        outputs = dig(outputs, 0, "response") if isinstance(dig(outputs, 0, "response"), list) else outputs
        field = {"executeCommand": "exitCode", "executeCommandTool": "exitCode", "ssh": "code"}.get(kind)
        exit_code = dig(outputs, 0, field) if field and len(outputs) == 1 else None
        # A node that is set to carry on after a failure is marked as a success, with the error as its output.
        failed = data.get("error") or any(dig(item, "error") or (field and dig(item, field)) for item in outputs)
        succeeded = data.get("executionStatus") == "success" and not field
        text = text_of([to_json(outputs) if outputs else "", error])
        outcome = "error" if failed else "ok" if succeeded else ""
        return self.session.result(call_id, text, time, actor=actor, outcome=outcome, exit_code=exit_code)


def _kind_shown_by(data: Json, outputs: List[Any]) -> str:
    """For a node that the stored workflow lacks."""
    kinds = (kind for connection, kind in _KINDS_BY_CONNECTION.items() if dig(data, "data", connection))
    return next(kinds, "chatTrigger" if dig(outputs, 0, "chatInput") and not any(data.get("source") or ()) else "")


def _number(value: Any) -> Any:
    return value if type(value) in (int, float) else 0


def _items(connections: Any) -> List[Any]:
    """The JSON of each item on each branch of each kind of connection."""
    branches = (branch for kind in (connections or {}).values() for branch in kind or ())
    return [dig(item, "json") for branch in branches for item in branch or ()]


def _parameters(node: Json, asked: Any) -> Json:
    """The node's settings. An expression stays as written, unless it only stands for an argument from the model."""
    parameters = {}
    for name, value in (node.get("parameters") or {}).items():
        match = _FROM_MODEL.fullmatch(value) if isinstance(value, str) else None
        if match and dig(asked, match.group(1)) is not None:
            parameters[name] = asked[match.group(1)]
        elif name in _WHAT_RAN:
            parameters[name] = value[1:] if text_of(value).startswith("=") else value
        else:
            parameters[name] = WITHHELD if _NAMED_VALUES.fullmatch(name) else scrub({name: value})[name]
    return parameters
