"""mini-swe-agent: the trajectory of a run, and typed input. Each run overwrites the last one's file. A trajectory has
no session id, so its file's name serves as one; it names no project unless one was configured.
"""

import re
from typing import Any, Dict, List, Optional

from ._content import dig, text_of
from ._contract import Events, Parser, Session, Source, Store, Tool
from ._history import read_inputs
from ._settings import list_of
from ._time import borrowed

Record = Dict[str, Any]

_MODES = {"yolo": "off", "confirm": "on", "human": "on"}
_TASK = re.compile(r"\{\{\s*task\s*\}\}")
_USUAL_TEMPLATE = "Please solve this issue: {{task}}\n\nYou can execute bash commands"
_BLOCK = re.compile(r"```(?:bash|mswea_bash_command)\s*\n(.*?)\n```", re.DOTALL)
_RETURNED = re.compile(r"<returncode>(-?\d{1,10})</returncode>")
_TYPED = re.compile(
    r"(?:The user added a new task|Interrupted by user|Commands? not executed\. The user rejected [^:]*): (.*)",
    re.DOTALL,
)
_REJECTED = re.compile(r"Commands? not executed\. (?:The user rejected|Switching to human mode)")
_NOT_RUN = "action was not executed"


class Run(Session):
    def __init__(self, source: Source, document: Record) -> None:
        config = dig(document, "info", "config")
        self.messages = list_of(document.get("messages"))
        times = (dig(message, "extra", "timestamp") for message in self.messages)
        super().__init__(source, source.name[: -len(".traj.json")], time=next(filter(None, times), None))
        self.project, self.model = dig(config, "environment", "cwd"), dig(config, "model", "model_name")
        self.template = text_of(dig(config, "agent", "instance_template")) or _USUAL_TEMPLATE
        self.ran_version(dig(document, "info", "mini_version"))
        self.has_task, self.index = False, -1
        self.waiting: List[str] = []

    def is_refused(self) -> bool:
        """Whether the results in hand are followed by the person's refusal."""
        after = (message for message in self.messages[self.index :] if dig(message, "role") != "tool")
        return bool(_REJECTED.match(text_of(dig(next(after, None), "content"))))


def read_trajectory(source: Source) -> Events:
    document = source.json()
    run = Run(source, document)

    def numbered() -> Any:
        for index, message in enumerate(document["messages"]):
            run.index = index
            yield message

    yield from source.each(numbered(), ROLES, run, by="role", ref="messages")
    mode = text_of(dig(document, "info", "config", "agent", "mode"))
    unasked = dig(document, "info", "config", "agent", "whitelist_actions")
    approval = "partial" if mode == "confirm" and unasked else _MODES.get(mode, "")
    yield run.permission(mode, approval, borrowed(run.time), text=f"permission mode at the end of the run: {mode}")


def task_in(text: str, template: str) -> str:
    """The task without the template around it. All of the text if the template does not fit."""
    pieces = _TASK.split(template, maxsplit=1)
    if len(pieces) < 2 or not text.startswith(pieces[0]):
        return text
    after = re.split(r"\{[{%#]", pieces[1])[0].rstrip()
    return text[len(pieces[0]) : text.rindex(after) if after and after in text else None]


def on_user(run: Run, message: Record) -> Events:
    """The task, but also what the program says to the model, and results where the model calls no tools."""
    text, extra = text_of(message["content"]), message.get("extra") or {}
    time, typed = extra.get("timestamp"), _TYPED.match(text)
    if not run.has_task:
        run.has_task = True
        yield run.user(task_in(text, run.template), borrowed(run.time))
    elif extra.get("actions"):
        yield from commands(run, extra["actions"], time, "person")
    elif "returncode" in extra or _RETURNED.match(text):
        yield from on_result(run, message)
    else:
        while run.waiting and _REJECTED.match(text):
            yield run.result(run.waiting.pop(0), text, time, outcome="denied", approval="person")
        yield run.user(typed.group(1), time, actor="person") if typed else run.system("context", text, time)


def commands(run: Run, actions: List[Record], time: Any, actor: str) -> Events:
    run.waiting = []
    for index, action in enumerate(actions):
        arguments = {"command": action["command"]}
        yield run.call("bash", action.get("tool_call_id"), arguments, time, key=time and (time, index), actor=actor)
        run.waiting.append(run.last_call)


def on_reply(run: Run, message: Record) -> Events:
    text, time = text_of(message["content"]), dig(message, "extra", "timestamp")
    yield run.thinking(message.get("reasoning_content"), time, key=time)
    yield run.assistant(text, time, key=time)
    actions = dig(message, "extra", "actions")
    if actions is None:  # version 1 runs a reply's block, if it has exactly one
        blocks = _BLOCK.findall(text)
        actions = [{"command": blocks[0].strip()}] if len(blocks) == 1 else []
    yield from commands(run, actions, time, "agent")


def on_result(run: Run, message: Record) -> Events:
    extra = message.get("extra") or {}
    call_id = message.get("tool_call_id") or next(iter(run.waiting), run.last_call)
    run.waiting = [other for other in run.waiting if other != call_id]
    time, trouble = extra.get("timestamp"), extra.get("exception_info")
    text = text_of([extra["raw_output"], trouble] if "raw_output" in extra else message["content"])
    returned = _RETURNED.match(text)
    code: Optional[Any] = extra.get("returncode", returned and returned.group(1))
    # The command that ends a task is said not to have run as well, and its code is a filler.
    outcome = "denied" if trouble == _NOT_RUN and run.is_refused() else ""
    code, approval = None if trouble == _NOT_RUN else code, "person" if outcome else ""
    yield run.result(call_id, text, time, key=time, outcome=outcome, exit_code=code, approval=approval)


def on_exit(run: Run, message: Record) -> Events:
    yield run.system("session", [dig(message, "extra", "exit_status"), message["content"]], target="end")


ROLES = {
    "system": lambda run, message: [run.system("context", message["content"], borrowed(run.time))],
    "user": on_user,
    "assistant": on_reply,
    "tool": on_result,
    "exit": on_exit,
}

PARSER = Parser(
    agent="mini-swe-agent",
    validated="capture",
    checked_version="2.4.6",
    stores=[Store("*.traj.json", read_trajectory), Store("interactive_history.txt", read_inputs, secondary=True)],
    tools={"bash": Tool("shell", "command")},
)
