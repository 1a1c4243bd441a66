"""The task folders of Cline's extension and first CLI, and of its forks Roo Code, Kilo Code and PearAI.

A task is stored twice. The model's view has the exact arguments and results; the person's has the times, the approvals
and the prompts as typed. Either may hold steps that the other has lost, so both are read into steps and then joined.
The two share no ids, so steps are paired by their content and order.
"""

import re
from typing import Any, Dict, Iterator, List, NamedTuple, Optional, Sequence, Tuple, Union

from ._cline import SPOKEN, SUMMARIES, TOOLS, is_blocked, judge, read_mcp_settings, state_rows
from ._content import between, describe_base64, dig, maybe_json, text_of
from ._contract import Event, Events, Files, Group, Session, Source, Store
from ._time import borrowed, parse
from ._transcripts import peek_json
from ._vscdb import item_rows

Index = Dict[str, Dict[str, Any]]

# The model's view
_NOT_XML = ("edit", "editor", "bash", "skill", "skills")  # native only, and too likely in prose
_OTHER_XML = ("update_todo_list", "fetch_instructions", "load_mcp_documentation", "report_bug", "generate_explanation")
_XML_NAMES = "|".join(name for name in (*TOOLS, *SPOKEN, *SUMMARIES, *_OTHER_XML) if name not in _NOT_XML)
_XML_CALL = re.compile(f"<({_XML_NAMES})>(?=\\s*(?:<|\\Z))")
_XML_ARGUMENT = re.compile(r"<([a-zA-Z_]\w{0,40})>")
_XML_BODIES = ("content", "diff", "args", "code_edit", "result", "response")  # may quote their own closing tag
_RESULT_HEADER = re.compile(r"\[([\w-]{1,80})(?:\]|[ :].{0,100000}?\]) Result:[ \n]?", re.DOTALL)
_PROMPT_TAG = re.compile(r"<(task|feedback|answer|user_message)>")
# Only after these words are tags the person's. Anywhere else they may be part of a file or a web page.
_LEAD_IN = re.compile(
    r"\s*(?:(?:The user|You seem to be|New instructions for task|New message to respond|\[The user has switched"
    r"|\[TASK RESUMPTION\])[^<]{0,2000}|)\Z"
)
_INJECTED_OPENINGS = (
    "<environment_details>",
    "# task_progress",
    "# TODO LIST",
    "# TODO: ",
    "[ERROR] You did not use a tool",
)
_CONTEXT_OPENINGS = (
    "[",
    "<",
    "Subtask ",
    "Tool result:",
    "Skipping tool",
    "Tool [",
    "Files attached by",
    "Tool repetition",
)
_PROJECT = re.compile(r"^# Current Work(?:ing|space) Directory \((.*)\) Files", re.MULTILINE)
_MODEL = re.compile(r"^<model>(.*)</model>", re.MULTILINE)

# The interface's names for tools, and the model's.
_UI_TOOL_NAMES = {
    "readFile": "read_file",
    "editedExistingFile": "replace_in_file",
    "appliedDiff": "apply_diff",
    "newFileCreated": "write_to_file",
    "insertContent": "insert_content",
    "searchAndReplace": "search_and_replace",
    "fileDeleted": "delete_file",
    "deleteFile": "delete_file",
    "searchFiles": "search_files",
    "codebaseSearch": "codebase_search",
    "listFilesTopLevel": "list_files",
    "listFilesRecursive": "list_files",
    "listCodeDefinitionNames": "list_code_definition_names",
    "webFetch": "web_fetch",
    "webSearch": "web_search",
    "newTask": "new_task",
    "generateImage": "generate_image",
    "useSkill": "use_skill",
}
_NOT_CALLS = ("finishTask", "summarizeTask", "imageGenerated")
_SYSTEM_ROWS = {
    "other": "error api_req_failed diff_error command_permission_denied clineignore_error rooignore_error "
    "kilocodeignore_error condense_context_error mistake_limit_reached auto_approval_max_req_reached "
    "mcp_notification user_feedback_diff user_edit_todos report_bug payment_required_prompt",
    "context": "conditional_rules_applied",
    "compaction": "condense condense_context sliding_window_truncation summarize_task compaction",
    "session": "deleted_api_reqs api_req_deleted resume_task resume_completed_task",
}
_UI_ACTIONS = {kind: action for action, kinds in _SYSTEM_ROWS.items() for kind in kinds.split()}
_SESSION_TEXTS = {
    "deleted_api_reqs": "the task was restored to a checkpoint, and the turns after it were deleted",
    "api_req_deleted": "the task was restored to a checkpoint, and the turns after it were deleted",
    "resume_task": "the task was reopened or interrupted",
    "resume_completed_task": "the completed task was reopened",
}
_UI_NOISE = re.compile(
    r"api_req_(?:finished|retried|retry_delayed|rate_limit_wait)|checkpoint_(?:created|saved)|shell_integration_\w+"
    r"|mcp_server_request_started|load_mcp_documentation|info|task_progress|hook_output(?:_stream)?|error_retry"
    r"|subagent(?:_usage)?|too_many_tools_warning|browser_session_status|generate_explanation|image|invalid_model"
)
_RESULT_LINE = re.compile(r"^\[\w{1,80}(?: for [^\n]{1,4000}?)?\] Result:", re.MULTILINE)
_APPENDED = re.compile(r"\n+(?:<environment_details>|# task_progress |# TODO LIST )")

# Joining the two views
_REWRITTEN = re.compile(r"</?think(?:ing)?>|\(see below for [a-z ]{1,40}\)|&(?:amp|lt|gt|quot);|[\W_]")
_PAIRED = ("prompt", "reply", "thought", "compaction", "context")
_MENTION = re.compile(r"(?:\A|\s)[@/]\w|@/")
_LOOK_AHEAD = 50
_MARK_LENGTH = 300
_ENOUGH_WORDS = 8  # letters; fewer are found in any text by chance

# The lists of tasks
_INDEX_FILES = ("state/taskHistory.json", "tasks/_index.json", "tasks/*/history_item.json")
_PROJECT_KEYS = ("cwdOnTaskInitialization", "workspace", "shadowGitConfigWorkTree", "cwd")

# A storage folder and its tasks
_MESSAGE_FILES = ("ui_messages.json", "api_conversation_history.json", "claude_messages.json")
_MCP_FILES = "settings/*mcp_settings.json"
_ROOT_END = re.compile(r"(?:^|/)(?:tasks/[^/]+|settings)/[^/]+\Z", re.IGNORECASE)
_THINKING = re.compile(r"\A\s*<(think(?:ing)?)>(.*?)(?:</\1>|\Z)", re.DOTALL)


# A step of either view


class _Step:
    """`kind` is prompt, reply, thought, call, result, or the action of a system row."""

    def __init__(self, source: Source, kind: str, text: Any, time: Any, model: Any = "", name: str = "") -> None:
        self.kind = kind
        self.text = text  # for a call, its arguments
        self.time = time
        self.model = model
        self.name = text_of(name)  # a call's tool, or a system row's target
        self.call_id: Any = ""
        self.asked: Optional[bool] = None  # whether the interface put the call to the person
        self.failed = False
        self.result: Optional[_Step] = None
        self.place = source.hold(None)


# The model's view: `api_conversation_history.json`


class _ApiHistory:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.steps: List[_Step] = []
        self.project = ""
        self.model: Any = ""
        self.time: Any = None
        self.open_calls: List[_Step] = []
        self.unfinished: Optional[_Step] = None  # a result whose text is in the next block
        self.tags_prompts = False

    def add(self, kind: str, text: Any, name: str = "") -> _Step:
        self.steps.append(_Step(self.source, kind, text, self.time, self.model, name))
        return self.steps[-1]

    def on_message(self, message: Dict[str, Any]) -> None:
        self.time, self.unfinished = message.get("ts"), None
        self.model = dig(message, "modelInfo", "modelId") or message.get("model") or self.model
        if message.get("type") == "reasoning":
            self.add("thought", message.get("text") or [dig(part, "text") for part in message.get("summary") or ()])
        elif message.get("isSummary") or message.get("isTruncationMarker"):
            self.add("compaction", text_of(message["content"]))
        elif message["role"] in ("user", "assistant"):
            self.on_content(message["role"], message["content"], message.get("reasoning_content"))
        else:
            self.source.unknown(f"role:{message['role']}")
            return
        self.source.used()

    def on_content(self, role: str, content: Any, reasoning: Any) -> None:
        blocks = [{"type": "text", "text": content}] if isinstance(content, str) else content
        if role == "assistant":
            self.open_calls = []
        if reasoning and not any(block["type"] in ("thinking", "reasoning") for block in blocks):
            self.add("thought", reasoning)
        for block in blocks:
            kind = block["type"]
            if kind == "text":
                (self.on_user_text if role == "user" else self.on_reply)(text_of(block["text"]))
            elif kind in ("thinking", "reasoning"):
                self.add("thought", block.get("thinking") or block.get("text"))
            elif kind == "tool_use":
                self.on_call(block["name"], block.get("input"), block.get("id"))
            elif kind == "tool_result":
                self.on_result(text_of(block.get("content")), block.get("tool_use_id"), block.get("is_error") is True)
            elif kind in ("image", "document"):
                self.add("context", text_of(block))
            elif kind not in ("redacted_thinking", "thoughtSignature"):
                self.source.unknown(f"block:{kind}")

    def on_reply(self, text: str) -> None:
        for prose, name, arguments in _split_reply(text):
            if prose.strip():
                self.add("reply", prose.strip())
            if name:
                self.on_call(name, arguments, "")

    def on_call(self, name: str, arguments: Any, call_id: Any) -> None:
        if name in SPOKEN and dig(arguments, SPOKEN[name]):
            step = self.add("reply", text_of(arguments[SPOKEN[name]]), name)
            if arguments.get("command"):  # a completion may offer a command that shows its result
                self.add("call", {"command": arguments["command"]}, name)
        elif name in SUMMARIES:
            step = self.add("compaction", dig(arguments, "context") or "compaction", name)
        else:
            step = self.add("call", arguments, name)
        step.call_id = call_id
        self.open_calls.append(step)

    def on_user_text(self, text: str) -> None:
        unfinished, self.unfinished = self.unfinished, None
        if text.lstrip().startswith(_INJECTED_OPENINGS):
            self.on_environment(text)
        elif unfinished:
            unfinished.text = text
            self.find_prompt(text, unfinished.name)
        elif _RESULT_HEADER.match(text):
            self.on_result(text, None, False)
        elif not self.find_prompt(text, "") and text.strip():
            # A history that never tags its prompts was not written by the extension's own loop.
            is_prompt = not self.tags_prompts and not text.lstrip().startswith(_CONTEXT_OPENINGS)
            self.add("prompt" if is_prompt else "context", text)

    def on_environment(self, text: str) -> None:
        project, model = _PROJECT.search(text), _MODEL.search(text)
        self.project = self.project or (project.group(1) if project else "")
        self.model = model.group(1) if model else self.model

    def on_result(self, text: str, call_id: Any, failed: bool) -> None:
        header = _RESULT_HEADER.match(text)
        name, text = (header.group(1), text[header.end() :]) if header else ("", text)
        waiting = [call for call in self.open_calls if (call.call_id == call_id if call_id else call.name == name)]
        call = waiting[0] if waiting else None
        result = _Step(self.source, "result", text, self.time, self.model, call.name if call else name)
        result.call_id, result.failed = call_id, failed
        if call:
            self.open_calls.remove(call)
            call.result = result
        if (call.kind == "call") if call else name not in SPOKEN:
            self.steps.append(result)
        if header and not text and not call_id:
            self.unfinished = result
        self.find_prompt(text, result.name)

    def find_prompt(self, text: str, tool: str) -> bool:
        """Add the person's words, if the text is one of the forms that carry them. `tool` names a result's call."""
        status: Any = maybe_json(text.partition("\n")[0]) if text.startswith('{"status":"') else None
        if dig(status, "status") in ("denied", "approved", "guidance") and status.get("feedback"):
            self.add("prompt", text_of(status["feedback"]))
            return True
        tag = _PROMPT_TAG.search(text)
        if not tag:
            return False
        before = text[: tag.start()]
        if tool and tool not in SPOKEN:
            if not before.startswith(("The user denied this operation and", "The user approved this operation and")):
                return False
        elif not _LEAD_IN.match(before) and not before.startswith("<explicit_instructions"):
            return False
        self.tags_prompts = True
        if not tool and before.startswith("<explicit_instructions"):
            self.add("context", before)
        words, closed, after = text[tag.end() :].partition(f"\n</{tag.group(1)}>")
        self.add("prompt", (words if closed else between(text, tag.group(1)) or "").strip())
        if not tool and after.strip():  # the files and pages that the prompt mentions
            self.on_attached(after)
        return True

    def on_attached(self, text: str) -> None:
        attached, marker, details = text.partition(_INJECTED_OPENINGS[0])
        self.add("context", attached.strip())
        self.on_environment(marker + details)


def _split_reply(text: str) -> Iterator[Tuple[str, str, Dict[str, str]]]:
    """Each XML call, with the prose before it. Nothing is escaped, so tags are found by name."""
    position = 0
    while True:
        opening = _XML_CALL.search(text, position)
        if not opening:
            yield text[position:], "", {}
            return
        closing = f"</{opening.group(1)}>"
        end = text.find(closing, opening.end())
        end = len(text) if end < 0 else end
        yield text[position : opening.start()], opening.group(1), _xml_arguments(text[opening.end() : end])
        position = end + len(closing)


def _xml_arguments(body: str) -> Dict[str, str]:
    arguments: Dict[str, str] = {}
    opening = _XML_ARGUMENT.search(body)
    while opening:
        name = opening.group(1)
        closing = f"</{name}>"
        end = (body.rfind if name in _XML_BODIES else body.find)(closing, opening.end())
        end = len(body) if end < 0 else end
        value = body[opening.end() : end]
        value = value if name in ("content", "diff") else value.strip()
        arguments[name] = f"{arguments[name]}\n{value}" if name in arguments else value
        opening = _XML_ARGUMENT.search(body, end + len(closing))
    return arguments


# The person's view: `ui_messages.json`


class _UiMessages:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.steps: List[_Step] = []
        self.message: Dict[str, Any] = {}
        self.model: Any = ""
        self.calls: List[_Step] = []  # the calls of the current request
        self.reply: Optional[_Step] = None  # the latest reply to the current request
        self.is_first = True
        self.project = ""

    def add(self, kind: str, text: Any, name: str = "") -> _Step:
        self.steps.append(_Step(self.source, kind, text, self.message.get("ts"), self.model, name))
        return self.steps[-1]

    def on_message(self, message: Dict[str, Any]) -> None:
        is_first, self.is_first, self.message = self.is_first, False, message
        kind = message.get("say") or message.get("ask") or message["type"]
        self.model = dig(message, "modelInfo", "modelId") or self.model
        text = text_of(message.get("text"))
        handle = _UI_HANDLERS.get("task" if is_first and kind == "text" else kind)
        if handle:
            handle(self, text)
        elif kind in _UI_ACTIONS:
            summary = dig(message, "contextCondense", "summary")
            self.add(_UI_ACTIONS[kind], _SESSION_TEXTS.get(kind) or summary or text or kind, kind)
        elif not _UI_NOISE.fullmatch(kind):
            self.source.unknown(f"{message.get('type')}:{kind}")
        if handle or kind in _UI_ACTIONS:
            self.source.used()

    def on_prompt(self, text: str) -> None:
        self.add("prompt", text)
        self.reply = None
        for image in self.message.get("images") or ():
            self.add("context", describe_base64(image))

    def on_reply(self, text: str) -> None:
        if self.reply and text.startswith(self.reply.text):  # a streamed reply can be left behind as it grows
            self.reply.text = text
        else:
            self.reply = self.add("reply", text)

    def on_completion(self, text: str) -> None:
        self.add("reply", re.sub(r"HAS_CHANGES\Z", "", text))

    def on_question(self, text: str) -> None:
        asked = maybe_json(text)
        self.add("reply", asked.get("question") or asked.get("response") if isinstance(asked, dict) else text)

    def on_thought(self, text: str) -> None:
        self.add("thought", text or self.message.get("reasoning"))

    def on_call(self, name: str, arguments: Any) -> None:
        self.calls.append(self.add("call", arguments, name))
        self.calls[-1].asked = self.message.get("type") == "ask"

    def on_command(self, text: str) -> None:
        self.on_call("execute_command", {"command": re.sub(r"REQ_APP\Z", "", text)})

    def on_tool(self, text: str) -> None:
        shown = self.source.loads(text)
        name = _UI_TOOL_NAMES.get(shown["tool"], shown["tool"])
        batch = shown.get("batchFiles") or shown.get("batchDiffs") or shown.get("batchDirs")
        if batch:
            shown["files"] = [dig(item, "path") for item in batch]
        if name in ("web_fetch", "web_search"):
            shown["url"] = shown.get("path")
        if name not in _NOT_CALLS:
            self.on_call(name, shown)

    def on_mcp(self, text: str) -> None:
        shown = self.source.loads(text)
        names = {"server_name": shown.pop("serverName"), "tool_name": shown.pop("toolName", None)}
        self.on_call(shown.pop("type", "use_mcp_tool"), {**names, **shown})

    def on_browser_launch(self, text: str) -> None:
        self.on_call("browser_action", {"action": "launch", "url": text})

    def on_browser_action(self, text: str) -> None:
        self.on_call("browser_action", maybe_json(text))

    def on_browser_result(self, text: str) -> None:
        shown = maybe_json(text)
        if dig(shown, "screenshot"):
            shown["screenshot"] = describe_base64(shown["screenshot"])
        self.on_output(text_of(shown))

    def on_subagents(self, text: str) -> None:
        self.on_call("use_subagents" if text.startswith("{") else "new_task", maybe_json(text))

    def on_output(self, text: str) -> None:
        call = self.calls[-1] if self.calls else None
        if call and call.result and isinstance(call.result.text, list):
            call.result.text.append(text)
        elif text:
            result = self.add("result", [text])
            if call and not call.result:
                call.result = result

    def on_request(self, text: str) -> None:
        """A request opens with the results of the last one's calls, as the model got them, refusals included."""
        calls, self.calls, self.reply = self.calls, [], None
        whole = text_of(dig(maybe_json(text), "request"))
        request, project = _APPENDED.split(whole, maxsplit=1)[0], _PROJECT.search(whole)
        self.project = self.project or (project.group(1) if project else "")
        for call, output in _results_in_request(calls, request):
            if not call.result:
                call.result = self.add("result", "")
                call.result.time = borrowed(call.result.time)
            call.result.text = output.strip("\n")

    def on_hook(self, text: str) -> None:
        self.add("hook", text, text_of(dig(maybe_json(text), "hookName")))


def _results_in_request(calls: List[_Step], request: str) -> Iterator[Tuple[_Step, str]]:
    """Among several calls, a result belongs to the one that its heading names."""
    first = _RESULT_HEADER.match(request)
    if first and len(calls) == 1 and first.group(1) not in SPOKEN:
        yield calls[0], request[first.end() :]
        return
    waiting, found = list(calls), []
    for header in _RESULT_LINE.finditer(request) if first else ():
        call = next((call for call in waiting if _is_named(call, header.group())), None)
        if call:
            waiting.remove(call)
        found.append((call, header))
    for (call, header), end in zip(found, [later.start() for _, later in found[1:]] + [len(request)]):
        if call:
            yield call, request[header.end() : end]


def _is_named(call: _Step, heading: str) -> bool:
    subject = next(filter(None, (dig(call.text, key) for key in ("command", "regex", "server_name", "path"))), None)
    return bool(subject) and f"{subject}'" in heading.replace("\\", "/") + heading


_UI_HANDLERS = {
    **dict.fromkeys(("task", "user_feedback"), _UiMessages.on_prompt),
    "text": _UiMessages.on_reply,
    **dict.fromkeys(("completion_result", "plan_completion_result"), _UiMessages.on_completion),
    **dict.fromkeys(
        ("followup", "plan_mode_respond", "plan_mode_response", "act_mode_respond"), _UiMessages.on_question
    ),
    "reasoning": _UiMessages.on_thought,
    "command": _UiMessages.on_command,
    "tool": _UiMessages.on_tool,
    "use_mcp_server": _UiMessages.on_mcp,
    "browser_action_launch": _UiMessages.on_browser_launch,
    "browser_action": _UiMessages.on_browser_action,
    "browser_action_result": _UiMessages.on_browser_result,
    **dict.fromkeys(("use_subagents", "new_task"), _UiMessages.on_subagents),
    **dict.fromkeys(
        ("command_output", "mcp_server_response", "subtask_result", "codebase_search_result"), _UiMessages.on_output
    ),
    "api_req_started": _UiMessages.on_request,
    **dict.fromkeys(("hook", "hook_status"), _UiMessages.on_hook),
}


# Joining the two views


class _Mark(NamedTuple):
    """What both files say alike of a step."""

    kind: str
    action: str
    words: str


def _merge_steps(api: List[_Step], ui: List[_Step], session: Session) -> List[_Step]:
    """The model's steps with the interface's times, and between them the steps that only the interface has."""
    if not api or not ui:
        return api or ui
    own_steps, shown_steps = ([step for step in steps if _can_pair(step)] for steps in (api, ui))
    partners = _partners(own_steps, shown_steps, session)
    repeats = {_take_over(own, shown) for own, shown in partners.items()} | set(partners.values())
    places = {step: index for index, step in enumerate(ui)}
    merged: List[_Step] = []
    done, last_call = 0, None
    for step in [*api, None]:
        upto = len(ui) if step is None else places[partners[step]] if step in partners else done
        for shown in ui[done:upto]:
            if _is_part_of(shown, last_call, session):
                repeats.add(shown.result)
            elif shown not in repeats:
                merged.append(shown)
        done = max(done, upto)
        if step:
            merged.append(step)
            last_call = step if step.kind == "call" else last_call
    return merged


def _can_pair(step: _Step) -> bool:
    return step.kind == "call" or (step.kind in _PAIRED and bool(step.text))


def _take_over(own: _Step, shown: _Step) -> Optional[_Step]:
    """Complete a step from its partner. Returns the partner's result if that is a repeat as well."""
    own.time, own.model, own.asked = shown.time or own.time, shown.model or own.model, shown.asked
    if own.kind == "prompt":  # the model's copy has its mentions and commands rewritten
        own.text, own.place = shown.text, shown.place
    if not own.result:
        own.result = shown.result
        return None
    if shown.result and not own.result.time:
        own.result.time = shown.result.time
    return shown.result


def _is_part_of(shown: _Step, call: Optional[_Step], session: Session) -> bool:
    """The interface shows a call that touches several files once for each."""
    if shown.kind != "call" or call is None:
        return False
    action, targets = session.classify(call.name, call.text)
    own = _mark(shown, session)
    names = [_squeeze(_file_name(path)) for path in targets.split("\n")]
    return action in ("read", "write") and own.action == action and own.words in names[1:]


def _partners(api: List[_Step], ui: List[_Step], session: Session) -> Dict[_Step, _Step]:
    """Runs of equal steps are the anchors. Between them, steps that are merely alike pair off in order."""
    from difflib import SequenceMatcher

    left, right = ([_mark(step, session) for step in steps] for steps in (api, ui))
    pairs: List[Tuple[int, int]] = []
    # From the end, since it is the start that the model's copy loses to compaction.
    for tag, i, i_end, j, j_end in SequenceMatcher(None, left[::-1], right[::-1]).get_opcodes():
        own, shown = range(len(left) - i_end, len(left) - i), range(len(right) - j_end, len(right) - j)
        pairs += zip(own, shown) if tag == "equal" else _pair_alike(left, right, own, shown)
    partners = {api[i]: ui[j] for i, j in pairs}
    _pair_crossed(partners, list(zip(api, left)), list(zip(ui, right)))
    _pair_rewritten_prompts(partners, api, ui)
    return partners


def _pair_alike(left: List[_Mark], right: List[_Mark], own: range, shown: range) -> Iterator[Tuple[int, int]]:
    free = list(shown)
    for i in own:
        near = free[:_LOOK_AHEAD]
        found = [j for j in near if right[j] == left[i]] or [j for j in near if _alike(left[i], right[j])]
        if found:
            free.remove(found[0])
            yield i, found[0]


def _pair_crossed(partners: Dict[_Step, _Step], api: List[Tuple[_Step, _Mark]], ui: List[Tuple[_Step, _Mark]]) -> None:
    """Equal steps that the files order differently, such as reasoning and the reply that it streamed beside."""
    taken = set(partners.values())
    free: Dict[_Mark, List[_Step]] = {}
    for step, mark in ui:
        if step not in taken:
            free.setdefault(mark, []).append(step)
    for step, mark in reversed(api):
        if step not in partners and free.get(mark):
            partners[step] = free[mark].pop()


def _pair_rewritten_prompts(partners: Dict[_Step, _Step], api: List[_Step], ui: List[_Step]) -> None:
    """The model gets a prompt's mentions and slash commands in other words, or not at all."""
    taken = set(partners.values())
    typed = [step for step in ui if step.kind == "prompt" and step not in taken and _MENTION.search(step.text)]
    sent = [step for step in api if step.kind == "prompt" and step not in partners]
    partners.update(zip(reversed(sent), reversed(typed)))


def _alike(own: _Mark, shown: _Mark) -> bool:
    if own.kind != shown.kind or own.action != shown.action:
        return False
    if own.kind == "compaction" or own.action in ("other", "subagent", "search"):
        return True
    shorter, longer = sorted((own.words, shown.words), key=len)
    # Prose may have been cut short in one file. Commands that differ at all are different commands.
    return own.kind != "call" and len(shorter) >= _ENOUGH_WORDS and shorter[:40] in longer


def _mark(step: _Step, session: Session) -> _Mark:
    if step.kind != "call":
        return _Mark(step.kind, "", _squeeze(text_of(step.text)))
    action, target = session.classify(step.name, step.text)
    if action in ("read", "write", "delete"):
        return _Mark("call", action.replace("delete", "write"), _squeeze(_file_name(target.partition("\n")[0])))
    return _Mark("call", action, _squeeze(target))


def _file_name(path: str) -> str:
    return re.split(r"[/\\]", path)[-1]


def _squeeze(text: str) -> str:
    return _REWRITTEN.sub("", text[: 4 * _MARK_LENGTH])[:_MARK_LENGTH]


# The lists of tasks, in files and in the editor's database


def _task_session(source: Source, task_id: str, item: Dict[str, Any]) -> Session:
    """Older ids are the time of the start. An item's own time is that of the last activity."""
    return Session(
        source,
        task_id,
        project=next(filter(None, map(item.get, _PROJECT_KEYS)), ""),
        parent=item.get("parentTaskId"),
        model=item.get("modelId"),
        title=text_of(item.get("task")).strip().partition("\n")[0][:200],
        time=parse(task_id) or item.get("ts"),
    )


def _index_items(document: Any) -> Any:
    return document.get("entries", [document]) if isinstance(document, dict) else document


def _load_index(near: Source, root: str) -> Index:
    index: Index = {}
    for path in ("/.cline/data/state/taskHistory.json", *(f"/{root}/{name}" for name in _INDEX_FILES[:2])):
        items = _index_items(peek_json(near.near(path)))
        if isinstance(items, list):
            index.update((text_of(item["id"]), item) for item in items if dig(item, "id"))
    return index


def _read_index(source: Source) -> Events:
    return source.each(_index_items(source.json()), _on_index_item, source, ref="$")


def _on_index_item(source: Source, item: Dict[str, Any]) -> Events:
    session = _task_session(source, text_of(item["id"]), item)
    session.rank = 2
    yield session.trace("the task history", item.get("ts"))
    prompt = None if session.parent else session.user(item.get("task"), borrowed(session.time), key=(session.id, 0))
    if prompt:
        prompt.fallback = True
        yield prompt


def _read_editor_state(near: Source, root: str, extensions: Sequence[str], index: Index) -> Events:
    """The extension's row in the editor's database and in its backup: older indexes, and the settings."""
    found = (near.near(f"/{root}/../{name}") for name in ("state.vscdb", "state.vscdb.backup"))
    return Files(filter(None, found)).each(_read_editor_database, extensions, index)


def _read_editor_database(extensions: Sequence[str], index: Index, source: Source) -> Events:
    return source.each(item_rows(source, "|".join(map(re.escape, extensions))), _on_editor_state, source, index)


def _on_editor_state(source: Source, index: Index, row: Dict[str, Any]) -> Events:
    state = source.loads(row["value"])
    if source.name == "state.vscdb":
        yield from state_rows(Session(source), state)
    source.recovered = source.recovered or "secondary"
    yield from source.each(state.get("taskHistory") or (), _on_listed, source, index, ref="taskHistory")


def _on_listed(source: Source, index: Index, item: Dict[str, Any]) -> Events:
    index.setdefault(text_of(item["id"]), item)
    return _on_index_item(source, item)


# A storage folder and its tasks


def stores(extensions: Sequence[str], records_approvals: bool = False) -> List[Union[Store, Group]]:
    """`extensions` are the ids under which editors keep its state. One unit is a whole storage folder.

    `records_approvals` says that the interface shows a call as a question only if the person had to answer it.
    """

    def read(files: Files) -> Events:
        root = _storage_folder(files[0].relative)
        index = _load_index(files[0], root)
        yield from files.matching(_MCP_FILES).each(read_mcp_settings)
        yield from _read_editor_state(files[0], root, extensions, index)
        tasks: Dict[str, Files] = {}
        for source in files.matching("tasks/*/*"):
            tasks.setdefault(source.parts[-2], Files()).append(source)
        for task_id, own in tasks.items():
            try:
                yield from _Task(own, task_id, index.get(task_id), records_approvals).read()
            except Exception as error:  # one task must not cost the others in its folder
                own[0].fail(error)

    # Every installation has the MCP file, so the editor's index is read even after all tasks were deleted.
    patterns = (*(f"tasks/*/{name}" for name in _MESSAGE_FILES), _MCP_FILES)
    return [Store(_INDEX_FILES, _read_index, rank=2, secondary=True), Group(patterns, read, _storage_folder)]


def _storage_folder(path: str) -> str:
    return _ROOT_END.sub("", path)


class _Task:
    def __init__(self, files: Files, task_id: str, item: Any, records_approvals: bool) -> None:
        self.files = files
        self.records_approvals = records_approvals
        own_item = peek_json(files[0].near("history_item.json"))
        self.session = _task_session(files[0], task_id, own_item if isinstance(own_item, dict) else item or {})
        self.api: List[_Step] = []
        self.ui: List[_Step] = []
        self.calls: Dict[Optional[_Step], Tuple[Event, _Step]] = {}  # by their results
        self.prompts = 0
        self.count = 0

    def read(self) -> Events:
        session, first = self.session, self.files[0]
        # The old name is read only where the file that replaced it is missing.
        yield from Files(sorted(self.files, key=lambda file: file.name == "claude_messages.json")).each(self.load)
        metadata = first.lookup("task_metadata.json")
        session.model = session.model or dig(metadata, "model_usage", 0, "model_id")
        session.ran_version(dig(metadata, "environment_history", 0, "cline_version"))
        if first.lookup("settings.json").get("yoloModeToggled") is True:
            (first.near("settings.json") or first).focus()
            yield session.permission("yolo", "off", borrowed(session.time), key=(session.id, "yolo"))
        for step in _merge_steps(self.api, self.ui, session):
            source = step.place.source
            source.focus()
            source.ref, session.model = step.place.ref, step.model or session.model
            try:
                yield from self.events(step)
            except (AttributeError, LookupError, TypeError, ValueError) as error:
                source.damaged(f"a step of an unexpected shape ({type(error).__name__})")

    def load(self, source: Source) -> Events:
        records = source.json()
        is_old_name = source.name == "claude_messages.json"
        is_ui = dig(records, 0, "type") in ("say", "ask") if is_old_name else source.name.startswith("ui_")
        if self.ui if is_ui else self.api:
            return
        if is_ui:
            ui = _UiMessages(source)
            self.ui = ui.steps
            yield from source.each(records, ui.on_message, ref="$")
            self.session.project = self.session.project or ui.project
        else:
            api = _ApiHistory(source)
            self.api = api.steps
            yield from source.each(records, api.on_message, ref="$")
            self.session.project = self.session.project or api.project

    def events(self, step: _Step) -> Events:
        session, time = self.session, step.time
        self.count += 1
        key = (session.id, self.count)  # a task that was copied to another editor is the same task
        if step.kind == "prompt":
            self.prompts += 1
            if session.parent and self.prompts == 1:
                yield session.system("context", step.text, time, key=key, actor="agent")
            else:
                yield session.user(step.text, time, key=key)
        elif step.kind == "reply":
            text = text_of(step.text)
            thought = _THINKING.match(text)
            yield session.thinking(thought and thought.group(2).strip(), time, key=key)
            yield session.assistant(text[thought.end() :].lstrip() if thought else text, time, key=key)
        elif step.kind == "thought":
            yield session.thinking(step.text, time, key=key)
        elif step.kind == "call":
            call = session.call(step.name, step.call_id, step.text, time, key=key)
            call.approval = "rule" if self.records_approvals and step.asked is False else ""
            self.calls[step.result] = (call, step)
            yield call
        elif step.kind == "result":
            yield self.result(step, key)
        else:
            yield session.system(step.kind, step.text, time, key=key, name=step.name)

    def result(self, step: _Step, key: Any) -> Event:
        call, call_step = self.calls.pop(step, (None, None))
        call_id = call.tool_use_id if call else step.call_id
        result = self.session.result(call_id, step.text, step.time, key=key, name=step.name)
        result.outcome, result.exit_code = judge(call.action if call else "", result.text)
        if step.failed and result.outcome != "denied":
            result.outcome = "error"
        if is_blocked(result.text):
            result.approval = "rule"
        elif self.records_approvals and call_step and call_step.asked is not None:
            result.approval = "person" if call_step.asked else "rule"
        return result
