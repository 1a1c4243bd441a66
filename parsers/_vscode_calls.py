"""One tool call of Copilot Chat, from the model's view of it, the editor's, or both."""

import re
from typing import Any, Dict, Iterator, List, Optional, Tuple

from ._chat import outline
from ._content import dig, text_of
from ._contract import Event, Events, Session
from ._time import parse
from ._tools import arguments_of, path_of
from ._vscode_tools import MODEL_NAMES

Part = Dict[str, Any]
_SUFFIX = re.compile(r"__vscode-\d+\Z")
_EXIT_CODE = re.compile(r"Command exited with code (-?\d{1,10})\s*\Z")
_ESCAPES = re.compile(r"\x1b(?:\[[0-9;?]{0,40}[a-zA-Z]|\][^\x07\x1b]{0,500}(?:\x07|\x1b\\))")
_QUOTED = re.compile(r"`([^`]+)`|\"([^\"]+)\"|(https?://[^\s)\]]+)")
_FILE_LINK = re.compile(r"\]\(((?:file|vscode-remote)://[^)#]+)")
_DENIED, _NOT_NEEDED, _SETTING, _STANDING, _APPROVED, _SKIPPED = range(6)
_DECIDERS = {_SETTING: "rule", _STANDING: "rule", _APPROVED: "person", _SKIPPED: "person"}


def plain_id(call_id: Any) -> str:
    """The model's id, without the counter that the extension adds in some places."""
    return _SUFFIX.sub("", text_of(call_id))


def markdown(value: Any) -> str:
    return text_of(value.get("value") if isinstance(value, dict) else value)


def commands_of(shown: Part) -> List[str]:
    """The forms of a terminal call's command line: first the one that ran, last the one that was asked for."""
    data = shown.get("toolSpecificData")
    line = dig(data, "commandLine")
    forms = [line] if isinstance(line, str) else [dig(line, name) for name in ("userEdited", "toolEdited", "original")]
    if dig(line, "isSandboxWrapped") and not forms[0]:
        forms = [dig(line, "forDisplay"), forms[2]]
    return [text_of(form) for form in (*forms, dig(data, "command")) if form]


class Call:
    def __init__(self, asked: Optional[Part] = None, answer: Any = None, shown: Optional[Part] = None) -> None:
        self.asked = asked or {}  # from the model's round
        self.answer = answer  # what the model was given back
        self.shown = shown or {}  # the part of the response
        self.edits: List[Part] = []  # the editor's record of the changes, for a call whose arguments are not stored

    @property
    def name(self) -> str:
        return text_of(self.asked.get("name") or self.shown.get("toolId"))

    @property
    def model_name(self) -> str:
        return MODEL_NAMES.get(self.name, self.name)

    def events(self, session: Session, time: Any, key: Any) -> Events:
        shown, own_id = self.shown, self.asked.get("id") or self.shown.get("toolCallId")
        state = dig(shown, "toolSpecificData", "terminalCommandState")
        started, duration = parse(dig(state, "timestamp")), dig(state, "duration")
        call = session.call(self.name, plain_id(own_id), self._arguments(), time or started, key=key)
        self._aim(call)
        text = self._output()
        exit_code = dig(state, "exitCode")
        stated = _EXIT_CODE.search(text[-100:]) if call.action == "shell" and exit_code is None else None
        outcome, call.approval = self._verdict(text)
        caption = markdown(shown.get("pastTenseMessage"))
        if caption and not self.answer and outcome != "denied":  # written ahead of the call, so it proves nothing
            text = f"[shown as: {caption}]\n{text}".strip()
        yield call
        if text or outcome or exit_code is not None:
            ended = started.milliseconds + duration if started and isinstance(duration, (int, float)) else None
            exit_code = None if outcome == "denied" else stated.group(1) if stated else exit_code
            yield session.result(
                call.tool_use_id, text, ended, key=key, outcome=outcome, exit_code=exit_code, approval=call.approval
            )

    def _arguments(self) -> Any:
        shown, data = self.shown, self.shown.get("toolSpecificData")
        commands = commands_of(shown)
        given = (dig(data, "rawInput"), dig(shown, "resultDetails", "input"), dig(data, "input"))
        arguments = arguments_of(self.asked.get("arguments") or next(filter(None, given), None))
        if commands and not arguments:
            arguments = {"command": commands[-1]}
        if commands and isinstance(arguments, dict) and commands[0] != arguments.get("command"):
            return {**arguments, "command that ran": commands[0]}
        if arguments is not None or self.asked:
            return arguments
        facts = {name: dig(data, name) for name in ("description", "agentName", "prompt", "todoList")}
        facts.update(shown=markdown(shown.get("invocationMessage")), edits=[_edit(group) for group in self.edits])
        return {name: value for name, value in facts.items() if value}

    def _aim(self, call: Event) -> None:
        shown, commands = self.shown, commands_of(self.shown)
        if commands:
            call.action, call.target = "shell", commands[0]
        elif dig(shown, "source", "type") == "mcp":
            server = text_of(dig(shown, "source", "serverLabel") or dig(shown, "source", "label"))
            prefix = "mcp_" + re.sub(r"[^a-z0-9_.-]+", "_", server.lower())[:13] + "_"
            tool = self.name[len(prefix) :] if self.name.startswith(prefix) else call.target.partition("/")[2]
            call.action, call.target = "mcp", f"{server}/{tool or self.name}"
        elif self.edits:
            call.action, call.target = "write", "\n".join(dict.fromkeys(_edit(group)["path"] for group in self.edits))
        elif not call.target and not self.asked and call.action != "other":
            call.target = _named(shown.get("invocationMessage"))

    def _output(self) -> str:
        shown, data = self.shown, self.shown.get("toolSpecificData")
        text = "\n".join(filter(None, map(_content, dig(self.answer, "content") or ()))) or _bare(self.answer)
        printed = _ESCAPES.sub("", text_of(dig(data, "terminalCommandOutput", "text")))
        if "".join(printed.split()) not in "".join(text.split()):
            text = "\n".join(filter(None, (printed, text)))
        if text:
            return text
        details = shown.get("resultDetails")
        if isinstance(details, list):
            listed = [path_of(dig(item, "uri") or item) for item in details]
        else:
            output = dig(details, "output")
            listed = list(map(_content, output if isinstance(output, list) else [output]))
        return "\n".join(filter(None, (text_of(dig(data, "result") or dig(data, "output")), *listed)))

    def _verdict(self, text: str) -> Tuple[str, str]:
        """A bare `true` does not say who decided, and a denial may come from a hook or from stopping the turn."""
        confirmed = self.shown.get("isConfirmed")
        how = confirmed.get("type") if isinstance(confirmed, dict) else _DENIED if confirmed is False else None
        by_rule = how == _NOT_NEEDED and dig(self.shown, "toolSpecificData", "autoApproveInfo")
        approval = "rule" if by_rule else _DECIDERS.get(how, "") if isinstance(how, int) else ""
        if text.startswith("The user chose to skip the tool call"):
            return "denied", "person"
        if how in (_DENIED, _SKIPPED):
            return "denied", approval
        failed = dig(self.shown, "resultDetails", "isError")
        if failed or text.startswith("ERROR while calling tool"):
            return "error", approval
        succeeded = failed is False and not commands_of(self.shown)
        return "ok" if succeeded or text.startswith("The following files were successfully") else "", approval


def _named(line: Any) -> str:
    """The files, else the query or address, that the editor's line about a call names."""
    message = markdown(line)
    files = [path_of(link) for link in _FILE_LINK.findall(message) or (dig(line, "uris") or {}).values()]
    quoted = None if message.startswith("Using ") else _QUOTED.search(message)
    return "\n".join(dict.fromkeys(files)) or ("".join(quoted.groups("")) if quoted else "")


def _edit(group: Part) -> Dict[str, str]:
    edits = (edit for batch in group.get("edits") or () for edit in (batch if isinstance(batch, list) else [batch]))
    texts = (text_of(dig(edit, "text") or dig(edit, "edit", "text")) for edit in edits)
    return {"path": path_of(group.get("uri")), "text": "\n".join(filter(None, texts))}


def _bare(answer: Any) -> str:
    return "" if isinstance(answer, dict) and "content" in answer else outline(answer)


def _content(item: Any) -> str:
    value = item.get("value", item) if isinstance(item, dict) else item
    if dig(item, "mimeType") and dig(item, "isText") is not True and isinstance(value, str):
        return text_of({"mimeType": item["mimeType"], "data": value})
    if dig(value, "node") is None:
        return outline(value)
    pieces: List[str] = []
    for leaf in _leaves(value["node"]):
        starts_line = leaf.get("lineBreakBefore") and pieces and not pieces[-1].endswith("\n")
        pieces.append("\n" * bool(starts_line) + text_of(leaf["text"]))
    return "".join(pieces)


def _leaves(node: Any) -> Iterator[Part]:
    waiting = [node]
    while waiting:
        node = waiting.pop()
        if dig(node, "text"):
            yield node
        waiting += reversed(dig(node, "children") or ())
