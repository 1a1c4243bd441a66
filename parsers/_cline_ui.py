"""A task's `ui_messages.json`: what the person saw, with the times and the prompts as they were typed."""

import re
from typing import Any, Dict, Iterator, List, Optional, Tuple

from ._cline_api import RESULT_HEADER
from ._cline_step import Step
from ._cline_tools import SPOKEN
from ._content import describe_base64, dig, maybe_json, text_of
from ._contract import Source
from ._time import borrowed

# The interface's names for tools, and the model's.
_TOOL_NAMES = {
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
_ACTIONS = {kind: action for action, kinds in _SYSTEM_ROWS.items() for kind in kinds.split()}
_SESSION_TEXTS = {
    "deleted_api_reqs": "the task was restored to a checkpoint, and the turns after it were deleted",
    "api_req_deleted": "the task was restored to a checkpoint, and the turns after it were deleted",
    "resume_task": "the task was reopened or interrupted",
    "resume_completed_task": "the completed task was reopened",
}
_NOISE = re.compile(
    r"api_req_(?:finished|retried|retry_delayed|rate_limit_wait)|checkpoint_(?:created|saved)|shell_integration_\w+"
    r"|mcp_server_request_started|load_mcp_documentation|info|task_progress|hook_output(?:_stream)?|error_retry"
    r"|subagent(?:_usage)?|too_many_tools_warning|browser_session_status|generate_explanation|image|invalid_model"
)
_RESULT_LINE = re.compile(r"^\[\w{1,80}(?: for [^\n]{1,4000}?)?\] Result:", re.MULTILINE)
_APPENDED = re.compile(r"\n+(?:<environment_details>|# task_progress |# TODO LIST )")


class UiMessages:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.steps: List[Step] = []
        self.message: Dict[str, Any] = {}
        self.model: Any = ""
        self.calls: List[Step] = []  # those of this request
        self.reply: Optional[Step] = None  # its latest
        self.is_first = True

    def add(self, kind: str, text: Any, name: str = "") -> Step:
        self.steps.append(Step(self.source, kind, text, self.message.get("ts"), self.model, name))
        return self.steps[-1]

    def on_message(self, message: Dict[str, Any]) -> None:
        is_first, self.is_first, self.message = self.is_first, False, message
        kind = message.get("say") or message.get("ask") or message["type"]
        self.model = dig(message, "modelInfo", "modelId") or self.model
        text = text_of(message.get("text"))
        handle = _HANDLERS.get("task" if is_first and kind == "text" else kind)
        if handle:
            handle(self, text)
        elif kind in _ACTIONS:
            summary = dig(message, "contextCondense", "summary")
            self.add(_ACTIONS[kind], _SESSION_TEXTS.get(kind) or summary or text or kind, kind)
        elif not _NOISE.fullmatch(kind):
            self.source.unknown(f"{message.get('type')}:{kind}")
        if handle or kind in _ACTIONS:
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
        name = _TOOL_NAMES.get(shown["tool"], shown["tool"])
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
        request = _APPENDED.split(text_of(dig(maybe_json(text), "request")), maxsplit=1)[0]
        for call, output in _results(calls, request):
            if not call.result:
                call.result = self.add("result", "")
                call.result.time = borrowed(call.result.time)
            call.result.text = output.strip("\n")

    def on_hook(self, text: str) -> None:
        self.add("hook", text, text_of(dig(maybe_json(text), "hookName")))


def _results(calls: List[Step], request: str) -> Iterator[Tuple[Step, str]]:
    """Among several calls, a result belongs to the one that its heading names."""
    first = RESULT_HEADER.match(request)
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


def _is_named(call: Step, heading: str) -> bool:
    subject = next(filter(None, (dig(call.text, key) for key in ("command", "regex", "server_name", "path"))), None)
    return bool(subject) and f"{subject}'" in heading.replace("\\", "/") + heading


_HANDLERS = {
    **dict.fromkeys(("task", "user_feedback"), UiMessages.on_prompt),
    "text": UiMessages.on_reply,
    **dict.fromkeys(("completion_result", "plan_completion_result"), UiMessages.on_completion),
    **dict.fromkeys(
        ("followup", "plan_mode_respond", "plan_mode_response", "act_mode_respond"), UiMessages.on_question
    ),
    "reasoning": UiMessages.on_thought,
    "command": UiMessages.on_command,
    "tool": UiMessages.on_tool,
    "use_mcp_server": UiMessages.on_mcp,
    "browser_action_launch": UiMessages.on_browser_launch,
    "browser_action": UiMessages.on_browser_action,
    "browser_action_result": UiMessages.on_browser_result,
    **dict.fromkeys(("use_subagents", "new_task"), UiMessages.on_subagents),
    **dict.fromkeys(
        ("command_output", "mcp_server_response", "subtask_result", "codebase_search_result"), UiMessages.on_output
    ),
    "api_req_started": UiMessages.on_request,
    **dict.fromkeys(("hook", "hook_status"), UiMessages.on_hook),
}
