"""The blocks in which Junie and JetBrains AI Assistant log an agent's work.

A block is written again whenever it changes, and once more when its task ends. `Steps` folds these into one step, which
keeps the place and time of its start and of its end.
"""

from typing import Any, Callable, Dict, Iterator, List, Optional, Tuple

from ._content import dig, text_of, to_json
from ._contract import Event, Events, Held, Session, Source, Tool
from ._edits import Edit
from ._tools import arguments_of, patch_paths

Record = Dict[str, Any]

_SPEECH = {"MarkdownBlock": "assistant", "ResultBlock": "assistant", "AgentThoughtBlock": "thinking"}
_NOTES = {"ContextCompactionBlock": "compaction", "AgentFailureEvent": "other", "AgentPlan": "other"}
_QUESTIONS = ("AskRequest", "AskAsyncRequest", "ChoiceRequest")
_CALLS = ("TerminalBlock", "ViewFilesBlock", "FileChangesBlock", "McpBlock", "TestRunBlock", "CustomAgentBlock")
KINDS = frozenset((*_SPEECH, *_NOTES, *_QUESTIONS, *_CALLS, "ToolBlock"))
_ENDINGS = {"COMPLETED": "", "FINISHED": "", "CANCELED": "", "FAILED": "error", "REJECTED": "denied"}
_FRAME = ("kind", "stepId", "agent", "status", "approvalRequest", "cancelRequest")
_OUTPUT = ("output", "presentableOutput", "outputLinesCount", "exitCode", "details")


def kind_of(block: Record) -> str:
    """Without the package that the IDE puts in front, and the ending that most share."""
    return str(block["kind"].rpartition(".")[2].replace("UpdatedEvent", ""))


class Step:
    def __init__(self, session: Session, kind: str, key: Any) -> None:
        self.session, self.kind, self.key = session, kind, key
        self.block: Record = {}
        self.has_ended = False
        self.approval = self.call_id = ""

    def update(self, kind: str, block: Record) -> None:
        if self.kind == "ToolBlock":  # a caption that comes before the block proper
            self.kind = kind
        if "textChunk" in block:
            block = {**block, "text": self.block.get("text", "") + block["textChunk"]}
        if kind == "McpBlock" and block.get("status") == "IN_PROGRESS":  # until the end, `details` is the input
            block = {"input": block.get("details"), **block, "details": None}
        self.block.update(block)


class Steps:
    """Takes a log's records in turn, and gives their events at the end."""

    def __init__(self, source: Source, succeeded: Tuple[str, ...]) -> None:
        """`succeeded` lists the kinds of block that are marked as completed only if they did succeed."""
        self._source, self._succeeded = source, succeeded
        self._steps: Dict[Any, Step] = {}
        self._held: List[Held] = []
        self._waiting: List[Step] = []

    def later(self, make: Callable[..., Events], *arguments: Any) -> None:
        """Keep the place of any other record among the steps."""
        self._held.append(self._source.hold((make, arguments)))

    def add(self, session: Session, block: Record, time: Any = None) -> None:
        kind, name = kind_of(block), block.get("stepId")
        step = self._steps.get(name) if name else None
        is_new = step is None
        if step is None:
            step = self._steps[name] = Step(session, kind, name and (session.id, name))
        step.update(kind, block)
        ends = not step.has_ended and block.get("status") in _ENDINGS
        step.has_ended = step.has_ended or ends
        if block.get("approvalRequest") and not (step.has_ended or step.approval or step in self._waiting):
            self._waiting.append(step)
        if ends and step in self._waiting:
            self._waiting.remove(step)
        if is_new or ends:
            self.later(self._events, step, step.block, time, is_new, ends)
        else:
            self._source.used()

    def answered(self) -> bool:
        """Note a reply of the person's, and say whether a call was waiting for one."""
        if not self._waiting:
            return False
        self._waiting.pop(0).approval = "person"
        return True

    def events(self) -> Events:
        return self._source.each(self._held, lambda held: held[0](*held[1]))

    def _events(self, step: Step, block: Record, time: Any, starts: bool, ends: bool) -> Events:
        session = step.session
        if step.kind in _SPEECH and starts:
            speak = session.assistant if _SPEECH[step.kind] == "assistant" else session.thinking
            yield speak(block.get("result" if step.kind == "ResultBlock" else "text"), time, key=step.key)
        elif step.kind in _NOTES and starts:
            yield session.system(
                _NOTES[step.kind], to_json(_without(block, _FRAME)), time, key=step.key, name=step.kind
            )
        elif step.kind not in _SPEECH and step.kind not in _NOTES:
            if starts:
                yield _call(step, time)
            if ends:
                yield self._result(step, time)

    def _result(self, step: Step, time: Any) -> Event:
        block, status = step.block, step.block["status"]
        # `details` is a model's retelling, and must not pass for what a command printed.
        text = block.get("output") or (block.get("details") and f"[summary] {text_of(block['details'])}")
        result = step.session.result(
            step.call_id,
            text or ("[cancelled]" if status == "CANCELED" else ""),
            time,
            key=step.key,
            outcome=_ENDINGS.get(status, ""),
            exit_code=block.get("exitCode"),
            approval=step.approval,
        )
        if status == "COMPLETED" and step.kind in self._succeeded:
            result.outcome = result.outcome or "ok"
        return result


def _without(block: Record, names: Tuple[str, ...]) -> Record:
    return {name: value for name, value in block.items() if name not in names}


def _call(step: Step, time: Any) -> Event:
    session, block = step.session, step.block
    if step.kind == "McpBlock":
        name, arguments = block["toolName"], arguments_of(text_of(block.get("input")).strip())
        # An IDE that hosts the agent lends it a terminal and an editor through MCP, under the IDE's own name.
        action, target = session.classify(name.rpartition("/")[2], arguments)
        if action == "other":
            action, target = "mcp", name
        call = session.call(name, block.get("stepId"), arguments, time, key=step.key, action=action, target=target)
    else:
        is_command = step.kind == "TerminalBlock"
        arguments = {"command": block.get("command")} if is_command else _without(block, _FRAME + _OUTPUT)
        call = session.call(step.kind, block.get("stepId"), arguments, time, key=step.key)
        if call.action == "write" and block.get("changes") and not any(new for _, new in _paths(block)):
            call.action = "delete"
    step.call_id = call.tool_use_id
    return call


def _paths(arguments: Record) -> Iterator[Tuple[str, str]]:
    for change in arguments["changes"]:
        old = change.get("beforeRelativePath") or change.get("beforePath")
        yield old or "", change.get("afterRelativePath") or change.get("afterPath") or ""


def _changed_files(arguments: Record) -> List[str]:
    return list(dict.fromkeys(path for pair in _paths(arguments) for path in pair if path))


def _viewed_files(arguments: Record) -> List[Optional[str]]:
    return [file.get("relativePath") or file.get("path") for file in arguments["files"]]


def tools(keeps_whole_files: bool) -> Dict[str, Tool]:
    def edits(arguments: Record) -> Iterator[Edit]:
        for change, (old, new) in zip(arguments["changes"], _paths(arguments)):
            before, after = dig(change, "beforeContent", "text"), dig(change, "afterContent", "text")
            operation = "modify" if old and new else "write" if new else "delete"
            edit = Edit(old or new, operation, moved_to=new if old and new != old else "")
            if keeps_whole_files:
                yield edit._replace(before=before, after=after)
            else:
                yield edit._replace(replacements=[(before, after, False)] if before and after is not None else ())

    return {
        "TerminalBlock": Tool("shell", "command"),
        "ViewFilesBlock": Tool("read", _viewed_files),
        "FileChangesBlock": Tool("write", _changed_files, edits=edits),
        "CustomAgentBlock": Tool("subagent", "name"),
        "TestRunBlock": Tool("other", "name"),
        **dict.fromkeys(("ToolBlock", *_QUESTIONS), Tool("other", ("text", "title"))),
        # The IDE's own, over MCP.
        "execute_terminal_command": Tool("shell", "command"),
        "get_file_text_by_path": Tool("read", "pathInProject"),
        **dict.fromkeys(("create_new_file", "replace_text_in_file"), Tool("write", "pathInProject")),
        "apply_patch": Tool("write", lambda arguments: patch_paths(list(arguments.values()))),
    }
