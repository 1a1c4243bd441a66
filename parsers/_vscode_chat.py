"""One chat of VS Code, from a JSON file, a log of changes, or the oldest releases' row in state.vscdb.

A response is stored twice: as the model's rounds, and as the parts that the editor showed. The rounds have the whole
arguments and results, but exist only once the request has ended. The parts have the approvals. So the rounds lead, and
a part that they lack is placed after the last call that both views have.
"""

import re
from typing import Any, Callable, Dict, Iterable, Iterator, List, Optional, Set, Tuple

from ._chat import outline
from ._content import dig, maybe_json, text_of
from ._contract import Event, Events, Session, Source
from ._settings import list_of, members
from ._speakers import Answers
from ._time import borrowed, parse
from ._tools import Tool, arguments_of, patch_paths, path_of
from ._transcripts import check_version, expect
from ._vscdb import is_backup, workspace_of
from ._vscode_log import ChangeLog, request_id

Part = Dict[str, Any]

# Tools
_FILE, _QUERY = ("filePath", "path", "filePaths", "dirPath"), ("query", "symbolName")
# Either half may hold `_`, so the split is a guess unless the editor's view of the call names the server.
MCP_NAMES = r"mcp_([^_]+)_(.+)"

# One call
_CALL_ID_SUFFIX = re.compile(r"__vscode-\d+\Z")
_EXIT_CODE = re.compile(r"Command exited with code (-?\d{1,10})\s*\Z")
_ESCAPES = re.compile(r"\x1b(?:\[[0-9;?]{0,40}[a-zA-Z]|\][^\x07\x1b]{0,500}(?:\x07|\x1b\\))")
_QUOTED = re.compile(r"`([^`]+)`|\"([^\"]+)\"|(https?://[^\s)\]]+)")
_FILE_LINK = re.compile(r"\]\(((?:file|vscode-remote)://[^)#]+)")
_DENIED, _NOT_NEEDED, _SETTING, _STANDING, _APPROVED, _SKIPPED = range(6)
_DECIDERS = {_SETTING: "rule", _STANDING: "rule", _APPROVED: "person", _SKIPPED: "person"}

# Pairing the two views of a call
_LINK_TARGET = re.compile(r"\]\([^)\s]{0,2000}\)")

# The response to one request
_TEXT_PARTS = (None, "text", "markdown", "markdownContent", "markdownVuln", "inlineReference")
_CALL_PARTS = ("toolInvocationSerialized", "toolInvocation")
_EDIT_PARTS = ("textEditGroup", "notebookEditGroup", "textEdit", "externalEdit")
_NOISE_PARTS = (
    *("undoStop", "codeblockUri", "prepareToolInvocation", "mcpServersStarting", "progressMessage", "progressTask"),
    *("progressTaskSerialized", "command", "extensions", "treeData", "multiDiffData", "usage", "reference"),
    *("clearToPreviousToolInvocation", "disabledClaudeHooks", "autoModeResolution", "codeCitation", "usedContext"),
)
_NOTICE_PARTS = (
    *("warning", "info", "confirmation", "elicitation", "elicitationSerialized", "questionCarousel", "pullRequest"),
    *("workspaceEdit", "planReview", "hook"),
)
_HANDED_OVER = ("isConfirmed", "resultDetails")
_FENCE = re.compile(r"\s*`{3,}\s*")

# The chat and its requests
PERMISSION_LEVELS = {"default": "on", "assisted": "partial", "autoApprove": "off", "autopilot": "off"}
_NEWEST_VERSION = 3
_ADDRESSEE = re.compile(r"\A\s*(?:@\S+\s+)?(?:/[\w.-]+\s+)?")
_ENDINGS = {2: "cancelled", 3: "failed"}


# Tools. The model knows each by one name, and the editor by another.


def _replaced(arguments: Any) -> Any:
    return list(dict.fromkeys(item["filePath"] for item in arguments["replacements"]))


def _task(arguments: Any) -> Any:
    task = arguments["task"]
    return " ".join([task["command"], *(task.get("args") or ())])


# The model's name, what the tool does, and the editor's ids for it.
_TOOL_KINDS = (
    ("run_in_terminal", Tool("shell", "command"), "copilot_runInTerminal runInTerminal"),
    ("send_to_terminal", Tool("shell", "command"), ""),
    ("create_and_run_task", Tool("shell", _task), "copilot_createAndRunTask"),
    ("run_task", Tool("other", "id"), ""),
    ("get_terminal_output", Tool("other", "id"), "copilot_getTerminalOutput"),
    ("run_notebook_cell", Tool("code", _FILE), "copilot_runNotebookCell"),
    ("run_playwright_code", Tool("code", "code"), ""),
    ("read_file", Tool("read", _FILE), "copilot_readFile"),
    ("view_image", Tool("read", _FILE), "copilot_viewImage"),
    ("get_errors", Tool("read", _FILE), "copilot_getErrors"),
    ("get_changed_files", Tool("read", "repositoryPath"), "copilot_getChangedFiles"),
    ("copilot_getNotebookSummary", Tool("read", _FILE), ""),
    ("read_notebook_cell_output", Tool("read", _FILE), "copilot_readNotebookCellOutput"),
    ("list_dir", Tool("search", _FILE), "copilot_listDirectory"),
    ("read_project_structure", Tool("search"), "copilot_readProjectStructure"),
    ("file_search", Tool("search", _QUERY), "copilot_findFiles"),
    ("grep_search", Tool("search", _QUERY), "copilot_findTextInFiles"),
    ("semantic_search", Tool("search", _QUERY), "copilot_searchCodebase"),
    ("search_workspace_symbols", Tool("search", _QUERY), "copilot_searchWorkspaceSymbols"),
    ("list_code_usages", Tool("search", _QUERY), "copilot_listCodeUsages"),
    ("test_search", Tool("search", _FILE), "copilot_findTestFiles"),
    ("create_file", Tool("write", _FILE), "copilot_createFile"),
    ("create_directory", Tool("write", _FILE), "copilot_createDirectory"),
    ("insert_edit_into_file", Tool("write", _FILE), "copilot_insertEdit vscode_editFile vscode_editFile_internal"),
    ("replace_string_in_file", Tool("write", _FILE), "copilot_replaceString"),
    ("multi_replace_string_in_file", Tool("write", _replaced), "copilot_multiReplaceString"),
    ("edit_notebook_file", Tool("write", _FILE), "copilot_editNotebook"),
    ("apply_patch", Tool("write", lambda arguments: patch_paths(arguments["input"])), "copilot_applyPatch"),
    ("fetch_webpage", Tool("web", ("urls", "url")), "copilot_fetchWebPage vscode_fetchWebPage_internal"),
    ("open_simple_browser", Tool("web", "url"), "copilot_openSimpleBrowser"),
    ("open_browser_page", Tool("web", "url"), ""),
    ("navigate_page", Tool("web", "url"), ""),
    ("github_repo", Tool("web", "repo"), "copilot_githubRepo"),
    ("runSubagent", Tool("subagent", ("description", "prompt")), ""),
    ("search_subagent", Tool("subagent", ("description", "query")), ""),
    ("execution_subagent", Tool("subagent", ("description", "query")), ""),
    ("install_extension", Tool("other", "id"), "copilot_installExtension"),
    ("run_vscode_command", Tool("other", "commandId"), "copilot_runVscodeCommand"),
    ("memory", Tool("other", "path"), "copilot_memory"),
)
_MODEL_NAMES: Dict[str, str] = {alias: name for name, _, aliases in _TOOL_KINDS for alias in (name, *aliases.split())}
TOOLS: Dict[str, Tool] = {alias: tool for name, tool, aliases in _TOOL_KINDS for alias in (name, *aliases.split())}


def _answers_in(text: str) -> List[str]:
    given = members(maybe_json(text), "answers")
    words = ((asked, text_of([dig(one, "selected"), dig(one, "freeText")])) for asked, one in given)
    return [f"{asked}: {said}" for asked, said in words if said]


_ANSWERS = Answers(questions=dict.fromkeys(("ask_questions", "vscode_askQuestions"), _answers_in))


# One call, from the model's view of it, the editor's, or both


def _plain_id(call_id: Any) -> str:
    """The model's id, without the counter that the extension adds in some places."""
    return _CALL_ID_SUFFIX.sub("", text_of(call_id))


def _markdown(value: Any) -> str:
    return text_of(value.get("value") if isinstance(value, dict) else value)


def _commands_of(shown: Part) -> List[str]:
    """The forms of a terminal call's command line: first the one that ran, last the one that was asked for."""
    data = shown.get("toolSpecificData")
    line = dig(data, "commandLine")
    forms = [line] if isinstance(line, str) else [dig(line, name) for name in ("userEdited", "toolEdited", "original")]
    if dig(line, "isSandboxWrapped") and not forms[0]:
        forms = [dig(line, "forDisplay"), forms[2]]
    # The editor puts a space before a command, to keep it out of the shell's history.
    *edited, asked_for = [text_of(form) for form in (*forms, dig(data, "command")) if form] or [""]
    return [*(form.lstrip(" ") for form in edited), asked_for] if asked_for else []


class _Call:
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
        return _MODEL_NAMES.get(self.name, self.name)

    def events(self, session: Session, time: Any, key: Any) -> Events:
        shown, own_id = self.shown, self.asked.get("id") or self.shown.get("toolCallId")
        expect(session.current_source, self.asked, "id")
        expect(session.current_source, shown, "invocationMessage")
        state = dig(shown, "toolSpecificData", "terminalCommandState")
        stamp, duration = parse(dig(state, "timestamp")), dig(state, "duration")
        ended = stamp if isinstance(duration, (int, float)) else None  # the stamp is renewed when a command ends
        started = ended.milliseconds - (duration or 0) if ended else stamp
        call = session.call(self.name, _plain_id(own_id), self._arguments(), time or started, key=key)
        self._aim(call)
        text = self._output()
        exit_code = dig(state, "exitCode")
        stated = _EXIT_CODE.search(text[-100:]) if call.action == "shell" and exit_code is None else None
        outcome, call.approval = self._verdict(text)
        caption = _markdown(shown.get("pastTenseMessage"))
        if caption and not self.answer and outcome != "denied":  # written ahead of the call, so it proves nothing
            text = f"[shown as: {caption}]\n{text}".strip()
        yield call
        if text or outcome or exit_code is not None:
            exit_code = None if outcome == "denied" else stated.group(1) if stated else exit_code
            result = session.result(
                call.tool_use_id, text, ended, key=key, outcome=outcome, exit_code=exit_code, approval=call.approval
            )
            yield from _ANSWERS.with_words(result)

    def _arguments(self) -> Any:
        shown, data = self.shown, self.shown.get("toolSpecificData")
        commands = _commands_of(shown)
        given = (dig(data, "rawInput"), dig(shown, "resultDetails", "input"), dig(data, "input"))
        arguments = arguments_of(self.asked.get("arguments") or next(filter(None, given), None))
        if commands and not arguments:
            arguments = {"command": commands[-1]}
        if commands and isinstance(arguments, dict) and commands[0] != arguments.get("command"):
            return {**arguments, "command that ran": commands[0]}
        if arguments is not None or self.asked:
            return arguments
        facts = {name: dig(data, name) for name in ("description", "agentName", "prompt", "todoList")}
        facts.update(shown=_markdown(shown.get("invocationMessage")), edits=[_edit(group) for group in self.edits])
        return {name: value for name, value in facts.items() if value}

    def _aim(self, call: Event) -> None:
        shown, commands = self.shown, _commands_of(self.shown)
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
            call.target = _named_target(shown.get("invocationMessage"))

    def _output(self) -> str:
        shown, data = self.shown, self.shown.get("toolSpecificData")
        text = "\n".join(filter(None, map(_content_text, dig(self.answer, "content") or ()))) or _bare_answer(
            self.answer
        )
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
            listed = list(map(_content_text, output if isinstance(output, list) else [output]))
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
        succeeded = failed is False and not _commands_of(self.shown)
        return "ok" if succeeded or text.startswith("The following files were successfully") else "", approval


def _named_target(line: Any) -> str:
    """The files, else the query or address, that the editor's line about a call names."""
    message = _markdown(line)
    files = [path_of(link) for link in _FILE_LINK.findall(message) or (dig(line, "uris") or {}).values()]
    quoted = None if message.startswith("Using ") else _QUOTED.search(message)
    return "\n".join(dict.fromkeys(files)) or ("".join(quoted.groups("")) if quoted else "")


def _edit(group: Part) -> Dict[str, str]:
    edits = (edit for batch in group.get("edits") or () for edit in (batch if isinstance(batch, list) else [batch]))
    texts = (text_of(dig(edit, "text") or dig(edit, "edit", "text")) for edit in edits)
    return {"path": path_of(group.get("uri")), "text": "\n".join(filter(None, texts))}


def _bare_answer(answer: Any) -> str:
    return "" if isinstance(answer, dict) and "content" in answer else outline(answer)


def _content_text(item: Any) -> str:
    value = item.get("value", item) if isinstance(item, dict) else item
    if dig(item, "mimeType") and dig(item, "isText") is not True and isinstance(value, str):
        return text_of({"mimeType": item["mimeType"], "data": value})
    if dig(value, "node") is None:
        return outline(value)
    pieces: List[str] = []
    for leaf in _leaves(value["node"]):
        starts_line = leaf.get("lineBreakBefore") and pieces and not pieces[-1].endswith("\n")
        pieces.append(("\n" if starts_line else "") + text_of(leaf["text"]))
    return "".join(pieces)


def _leaves(node: Any) -> Iterator[Part]:
    waiting = [node]
    while waiting:
        node = waiting.pop()
        if dig(node, "text"):
            yield node
        waiting += reversed(dig(node, "children") or ())


# Pairing the two views of a call, whose ids and names may differ

_Pair = Callable[[_Call, _Call], Any]


def _letters(text: str) -> str:
    """What stays the same when the editor turns a reply's names into links."""
    return re.sub(r"\W+", "", _LINK_TARGET.sub("", text))


def _same_id(asked: _Call, shown: _Call) -> Any:
    return asked.asked.get("id") and asked.asked["id"] == shown.shown.get("toolCallId")


def _same_model_id(asked: _Call, shown: _Call) -> Any:
    return asked.asked.get("id") and _plain_id(asked.asked["id"]) == _plain_id(shown.shown.get("toolCallId"))


def _same_command(asked: _Call, shown: _Call) -> Any:
    forms = _commands_of(shown.shown)
    return forms and dig(arguments_of(asked.asked.get("arguments")), "command") in forms


def _same_tool(asked: _Call, shown: _Call) -> Any:
    """Older releases trimmed a command before showing it. An unrelated command is another call."""
    if asked.model_name != shown.model_name or _was_invalid(asked):
        return False
    command = _letters(text_of(dig(arguments_of(asked.asked.get("arguments")), "command")))
    forms = list(map(_letters, _commands_of(shown.shown)))
    return not forms or any(form in command or command in form for form in forms)


def _was_invalid(asked: _Call) -> bool:
    """A call whose arguments were refused never reached the editor."""
    return "Your input to the tool was invalid" in text_of(dig(asked.answer, "content", 0, "value"))[:200]


def _alike_names(asked: _Call, shown: _Call) -> Any:
    """For tools that the table lacks: `copilot_getTaskOutput` is `get_task_output`."""
    names = [call.name.replace("copilot_", "").replace("_", "").lower() for call in (asked, shown)]
    return shown.name not in _MODEL_NAMES and (names[0] in names[1] or names[1] in names[0])


def _unnamed(asked: _Call, shown: _Call) -> Any:
    return not (asked.name and shown.name)


def _pair_calls(asked: List[_Call], shown: List[_Call]) -> Dict[_Call, _Call]:
    """From the editor's view of a call to the model's: by the surest test first, and within a test by order."""
    partners: Dict[_Call, _Call] = {}
    taken: Set[_Call] = set()
    own = [call for call in shown if not (call.shown.get("subAgentInvocationId") or call.shown.get("fromSubAgent"))]
    tests: Tuple[_Pair, ...] = (_same_id, _same_model_id, _same_command, _same_tool, _alike_names, _unnamed)
    for test in tests:
        free = [call for call in asked if call not in taken]
        for call in [call for call in own if call not in partners]:
            partner = next((other for other in free if test(other, call)), None)
            if partner:
                free.remove(partner)
                taken.add(partner)
                partners[call] = partner
    return partners


# The response to one request


class _Response:
    """`name` makes the keys of its events; it is None for a request with no id."""

    def __init__(self, session: Session, request: Dict[str, Any], name: Any) -> None:
        self._session, self._source, self._name = session, session.current_source, name
        metadata, parts = dig(request, "result", "metadata"), request.get("response") or []
        if dig(metadata, "toolCallResults"):
            expect(self._source, metadata, "toolCallRounds")
        self._rounds = _objects(dig(metadata, "toolCallRounds"))
        self._calls = [
            [_Call(asked, dig(metadata, "toolCallResults", text_of(asked.get("id")))) for asked in calls]
            for calls in (_objects(turn.get("toolCalls")) for turn in self._rounds)
        ]
        self._said = _letters("".join(text_of(turn.get("response")) for turn in self._rounds))
        self._thought = _letters("".join(_thought(dig(turn, "thinking", "text")) for turn in self._rounds))
        self._children: Dict[str, Session] = {}
        self._count = 0
        self._only_shown = self._align(list(_steps(parts if isinstance(parts, list) else [parts])))

    def events(self) -> Events:
        each = self._source.each
        yield from each(self._only_shown.get(None, ()), self._on_shown)
        yield from each(zip(self._rounds, self._calls), self._on_round, ref="toolCallRounds")

    def _key(self) -> Any:
        self._count += 1
        return self._name and (self._name, self._count)

    def _on_round(self, made: Tuple[Part, List[_Call]]) -> Events:
        session, (turn, calls) = self._session, made
        expect(self._source, turn, "toolCalls")
        time = turn.get("timestamp")
        yield session.thinking(_thought(dig(turn, "thinking", "text")), time, key=self._key())
        yield session.assistant(turn.get("response"), time, key=self._key())
        for call in calls:
            yield from self._source.each([call], lambda call: call.events(session, time, self._key()))
            yield from self._source.each(self._only_shown.get(call, ()), self._on_shown)
        yield session.system("compaction", turn.get("summary"), key=self._name and (self._name, "summary"))

    def _align(self, steps: List[Any]) -> Dict[Optional[_Call], List[Any]]:
        """Give the model's calls their parts. Returns the other steps, by the call that they follow."""
        asked = [call for calls in self._calls for call in calls]
        partners = _pair_calls(asked, [step for step in steps if isinstance(step, _Call)])
        written = " ".join(text_of(call.asked.get("arguments")) for call in asked if _writes(call))
        left: Dict[Optional[_Call], List[Any]] = {}
        last = editing = None
        for step in steps:
            if isinstance(step, _Call) and step in partners:
                last = partners[step]
                last.shown = step.shown
                editing = last if _writes(last) and not last.asked.get("arguments") else None
            elif dig(step, "kind") in _EDIT_PARTS:
                if editing:
                    editing.edits.append(step)
                elif not written or _file_name(step.get("uri")) not in written:
                    edit = _Call(shown={"toolId": step["kind"]})
                    edit.edits.append(step)
                    left.setdefault(last, []).append(edit)
            else:
                editing = step if isinstance(step, _Call) and _writes(step) else editing
                left.setdefault(last, []).append(step)
        return left

    def _on_shown(self, step: Any) -> Events:
        session = self._session
        if isinstance(step, _Call):
            maker = self._maker(step)
            if maker is not session:
                maker.last_stamp = session.last_stamp
            yield from step.events(maker, None, self._key())
        elif isinstance(step, list):
            yield session.assistant(self._unsaid(step), key=self._key())
        elif step["kind"] == "thinking":
            text = _thought(step.get("value"))
            yield None if _letters(text) in self._thought else session.thinking(text, key=self._key())
        else:
            if step["kind"] not in _NOTICE_PARTS:
                self._source.unknown(f"part:{step['kind']}")
            facts = outline({name: _plain(value) for name, value in step.items() if name != "kind"})
            action = "context" if step["kind"] == "hook" else "other"
            yield session.system(action, facts, key=self._key(), name=step["kind"])

    def _maker(self, call: _Call) -> Session:
        """A subagent's calls are shown in its parent's response."""
        session, child = self._session, _plain_id(call.shown.get("subAgentInvocationId"))
        if child and child not in self._children:
            self._children[child] = Session(self._source, child, parent=session.id, project=session.project)
            self._children[child].time = borrowed(session.time)
        return self._children.get(child, session)

    def _unsaid(self, run: List[Part]) -> str:
        """The text of a run of parts, less what the rounds have. Bare fences are how the editor frames an edit."""
        texts = list(map(_part_text, run))
        prose = [text for part, text in zip(run, texts) if dig(part, "kind") != "inlineReference" and _letters(text)]
        new = [text for text in prose if _letters(text) not in self._said]
        if len(new) < len(prose) or (self._said and not prose):
            return "".join(new)
        holds_code = any("```" in text for text in prose)
        return "".join(text for text in texts if holds_code or not _FENCE.fullmatch(text)).strip()


def _objects(items: Any) -> List[Part]:
    return [item for item in list_of(items) if isinstance(item, dict)]


def _plain(value: Any) -> Any:
    return _markdown(value) if dig(value, "value") is not None else value


def _thought(value: Any) -> str:
    return "".join(map(text_of, value)) if isinstance(value, list) else text_of(value)


def _part_text(part: Any) -> str:
    if dig(part, "kind") != "inlineReference":
        return _markdown(dig(part, "content") or dig(part, "text") or part)
    target = part.get("inlineReference")
    name = part.get("name") or dig(target, "name") or _file_name(dig(target, "uri") or target)
    return f"`{name}`"


def _file_name(uri: Any) -> str:
    return re.split(r"[/\\]", path_of(uri))[-1]


def _writes(call: _Call) -> bool:
    return call.name in TOOLS and TOOLS[call.name].action == "write"


def _steps(parts: List[Any]) -> Iterator[Any]:
    """Each call as a Call, each run of text as a list of parts, and other parts as they are."""
    run: List[Any] = []
    calls: Dict[str, _Call] = {}  # the latest of each tool
    for part in parts:
        kind = dig(part, "kind")
        if part is None or kind in _NOISE_PARTS:
            continue
        if kind in _TEXT_PARTS:
            run.append(part)
            continue
        if run:
            yield run
        run, call = [], _Call(shown=part)
        if kind not in _CALL_PARTS:
            yield part
        elif call.name.endswith("_internal") and call.model_name in calls:
            # The extension's tool hands over to the editor's, and only that one asks for approval.
            outer = calls.pop(call.model_name)
            outer.shown = {**outer.shown, **{name: part[name] for name in _HANDED_OVER if name in part}}
        else:
            calls.update({} if call.name.endswith("_internal") else {call.model_name: call})
            yield call
    if run:
        yield run


# The chat and its requests


def with_twins(events: Events, conversation: Any = None) -> Events:
    """The extension's own copies share no id with the editor's, except those of the conversation and of calls."""
    for event in filter(None, events):
        scope = conversation or event.session.id
        if event.tool_use_id:
            event.tool_use_id = _plain_id(event.tool_use_id)
            event.twin = f"{scope} {event.tool_use_id}"
        elif event.turn_type in ("user", "assistant", "thinking"):
            event.twin = f"{scope} {_letters(_ADDRESSEE.sub('', event.text))}"
        yield event


def read_chat_json(source: Source) -> Events:
    document = source.json()
    return read_chat(source, document.get("chat") or document)  # one on its way to another window is wrapped


def read_chat(source: Source, chat: Dict[str, Any]) -> Events:
    reader = _Chat(source, chat)
    yield from source.each(chat["requests"], reader.on_request, ref="requests")
    yield from reader.unsent([dig(chat, "inputState", "inputText")])


def read_chat_log(source: Source) -> Events:
    log = ChangeLog(source)
    reader = _Chat(source, log.chat)
    reader.undone = log.undone
    yield from source.each(log.requests(), reader.on_request)
    yield from reader.unsent(log.drafts)


class _Chat:
    def __init__(self, source: Source, chat: Dict[str, Any]) -> None:
        self.undone: Set[Any] = set()
        self._source, self._chat = source, chat
        self._session = session = Session(source, chat.get("sessionId") or source.stem, started="interactive")
        session.project = path_of(chat.get("workingDirectory")) or workspace_of(source)
        session.title, session.time = chat.get("customTitle") or chat.get("computedTitle"), chat.get("creationDate")
        if is_backup(source):
            session.rank += 1
        self._conversation: Any = None  # the extension's id for the chat, which in older releases is not the editor's
        self._prompts: Set[str] = set()
        check_version(source, chat.get("version"), _NEWEST_VERSION)

    def on_request(self, request: Dict[str, Any]) -> Events:
        session, metadata = self._session, dig(request, "result", "metadata")
        session.model = dig(metadata, "resolvedModel") or request.get("modelId") or ""
        folder = text_of(dig(metadata, "cacheKey"))
        session.project = session.project or (path_of(folder) if folder.count("://") == 1 else "")
        self._conversation = dig(metadata, "sessionId") or self._conversation
        return with_twins(self._request(request), self._conversation)

    def _request(self, request: Dict[str, Any]) -> Events:
        session, time = self._session, request.get("timestamp")
        # A chat is copied when its window changes workspace. The time keeps apart requests whose ids merely count.
        name = (request["requestId"], time or session.id) if request.get("requestId") else None
        level = text_of(dig(request, "modeInfo", "permissionLevel"))
        yield session.permission(level, PERMISSION_LEVELS.get(level, ""), time, key=name and (name, "level"))
        if request_id(request) in self.undone or request.get("shouldBeRemovedOnSend") or request.get("isHidden"):
            text = f"rewound: request {request.get('requestId')}, which follows, was later undone or replaced"
            yield session.system("session", text, borrowed(time), key=name and (name, "undone"))
        yield self._prompt(request, name)
        yield session.system("context", _attached(request), time, key=name and (name, "attached"), name="attachments")
        yield from _Response(session, request, name).events()
        metadata = dig(request, "result", "metadata")
        for summary in dig(metadata, "summaries") or [dig(metadata, "summary")]:
            yield session.system("compaction", dig(summary, "text"), key=name and (name, "summary"))
        yield self._ending(request, name)

    def _prompt(self, request: Dict[str, Any], name: Any) -> Optional[Event]:
        text, time = _request_text(request), request.get("timestamp")
        self._prompts.add(text.strip())
        if request.get("isSystemInitiated"):
            return self._session.system("context", text, time, key=name, actor="program")
        if request.get("message") is None:
            self._source.damaged("a request without its message")
        return self._session.user(text, time, key=name)

    def _ending(self, request: Dict[str, Any], name: Any) -> Optional[Event]:
        how = "cancelled" if request.get("isCanceled") else _ENDINGS.get(dig(request, "modelState", "value"))
        error = text_of(
            dig(request, "result", "errorDetails", "message") or dig(request, "responseErrorDetails", "message")
        )
        text = ": ".join(filter(None, (f"request {how or 'failed'}", error))) if how or error else ""
        return self._session.system("session", text, dig(request, "modelState", "completedAt"), key=name)

    def unsent(self, drafts: Iterable[Any]) -> Events:
        """What the person wrote, but the agent was never given."""
        source, session = self._source, self._session

        def on_text(why: str, text: Any) -> Events:
            text = text_of(text).strip()
            if text and not any(text in prompt for prompt in self._prompts):
                yield session.system("other", text, key=(session.id, why), name=why, actor="person")

        queued = (_request_text(dig(item, "request")) for item in self._chat.get("pendingRequests") or ())
        yield from source.each(queued, on_text, "queued_prompt", ref="pendingRequests")
        yield from source.each(filter(None, drafts), on_text, "unsent_draft")


def _request_text(request: Any) -> str:
    message = dig(request, "message")
    if not isinstance(message, dict):
        return text_of(message)
    return text_of(message.get("text")) or "".join(text_of(dig(part, "text")) for part in message.get("parts") or ())


def _attached(request: Dict[str, Any]) -> str:
    """The files and other things sent with a prompt, instruction files among them."""
    names = []
    for variable in dig(request, "variableData", "variables") or ():
        uri = dig(variable, "value", "uri") or dig(variable, "value")
        names.append(path_of(uri) if dig(uri, "scheme") else text_of(dig(variable, "name")))
    return "\n".join(dict.fromkeys(filter(None, names)))
