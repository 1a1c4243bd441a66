"""From Antigravity's steps to events. A reply makes the calls, and later steps hold their results."""

import re
from typing import Any, Dict, Optional, Tuple

from ._antigravity_steps import Call, Step
from ._content import dig
from ._contract import Event, Events, Session, Source
from ._tools import arguments_of

_PREAMBLE = r"\s*(?:(?:Created|Completed) At: \S+\s+){0,2}"
_VERDICT = re.compile(
    _PREAMBLE + r"The command (?:(completed successfully)|(?:failed with exit code:|exited with code) (-?\d{1,10}))"
)
_FAILURE = re.compile(_PREAMBLE + r"(?:Encountered error in (?:step|tool) execution|Error invalid tool call)")
_REFUSAL = re.compile(r"[Uu]ser denied permission|[Pp]ermission denied for \w{1,40}\(|[Uu]ser rejected")
_COMMAND_TOOL = "run_command"
_SYSTEM_ACTIONS = {"context": "context", "notice": "context", "error": "other", "checkpoint": "compaction"}


class Conversation(Session):
    def __init__(self, source: Source, id: str) -> None:
        super().__init__(source, id)
        self.is_subagent = False
        self._waiting: Dict[str, Event] = {}  # calls with no result yet, oldest first

    def events(self, step: Step, name: Tuple[Any, ...], number: Any) -> Events:
        """`name` is the same for every copy of the step, and `number` is its place in the conversation."""
        self.model, self.title = step.model or self.model, self.title or step.title
        for index, event in enumerate(self._events(step, number)):
            if event:
                event.key = (*name, index)
            yield event

    def _events(self, step: Step, number: Any) -> Events:
        if step.kind == "prompt":
            self._waiting.clear()
            is_brief = self.is_subagent
            yield (
                self.system("context", step.text, step.time, actor="agent")
                if is_brief
                else self.user(step.text, step.time)
            )
        elif step.kind == "reply":
            self._waiting.clear()
            yield self.thinking(step.thinking, step.time)
            yield self.assistant(step.text, step.time)
            for index, call in enumerate(step.calls):
                yield self._call(call, f"step-{number}-{index}", step.time)
        elif step.kind == "tool" or (step.kind == "error" and self._waiting and "tool call" in step.text):
            yield from self._on_tool(step, number)
        elif step.kind in _SYSTEM_ACTIONS:
            yield self.system(_SYSTEM_ACTIONS[step.kind], step.text, step.time)
        elif step.kind != "noise":
            self.current_source.unknown(step.kind)

    def _call(self, call: Call, derived_id: str, time: Any, actor: str = "agent") -> Event:
        arguments = arguments_of(call.arguments)
        self.project = self.project or dig(arguments, "Cwd")
        event = self._waiting[call.id or derived_id] = self.call(
            call.name, call.id or derived_id, arguments, time, actor=actor
        )
        return event

    def _on_tool(self, step: Step, number: Any) -> Events:
        actor = "person" if step.by_person else "agent"
        call_id = self._answered(step)
        if not call_id and step.calls:
            yield self._call(step.calls[0], f"step-{number}", step.time, actor)
            call_id = self.last_call
        self._waiting.pop(call_id, None)
        if not call_id and step.by_person:  # something that the person did in the editor
            yield self.system("context", step.text, step.time, actor=actor)
            return
        outcome, exit_code = _outcome(step, step.is_command or self.tool_of(call_id) == _COMMAND_TOOL)
        time = step.ended or step.time
        approval = "person" if step.was_asked else ""
        yield self.result(
            call_id, step.text, time, actor=actor, outcome=outcome, exit_code=exit_code, approval=approval
        )

    def _answered(self, step: Step) -> str:
        """The transcripts have no ids: there, results come in the order of their calls."""
        if step.calls and step.calls[0].id:
            return step.calls[0].id if self.tool_of(step.calls[0].id) else ""
        waiting = () if step.by_person else self._waiting.items()
        return next((name for name, call in waiting if not step.is_command or call.tool_name == _COMMAND_TOOL), "")


def _outcome(step: Step, is_command: bool) -> Tuple[str, Optional[int]]:
    """A step is done even when its command failed."""
    verdict = _VERDICT.match(step.text) if is_command else None
    exit_code = int(verdict.group(2)) if verdict and verdict.group(2) else step.exit_code
    failed = step.state == "failed" or _FAILURE.match(step.text)
    if step.state == "refused" or (failed and not verdict and _REFUSAL.search(step.text[:1000])):
        return "denied", None
    if failed or exit_code:
        return "error", exit_code
    succeeded = (verdict or exit_code == 0) if is_command else step.state == "done"
    return "ok" if succeeded else "", exit_code
