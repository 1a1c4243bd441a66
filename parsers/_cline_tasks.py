"""The task folders of Cline's extension and first CLI, and of its forks Roo Code, Kilo Code and PearAI."""

import re
from typing import Any, Dict, List, Optional, Sequence, Tuple, Union

from ._cline_api import ApiHistory
from ._cline_index import INDEX_FILES, load_index, read_editor_state, read_index, task_session
from ._cline_merge import merge
from ._cline_settings import read_mcp_settings
from ._cline_step import Step
from ._cline_tools import is_blocked, judge
from ._cline_ui import UiMessages
from ._content import dig, text_of
from ._contract import Event, Events, Files, Group, Source, Store
from ._time import borrowed
from ._transcripts import peek_json

_MESSAGE_FILES = ("ui_messages.json", "api_conversation_history.json", "claude_messages.json")
_MCP_FILES = "settings/*mcp_settings.json"
_ROOT_END = re.compile(r"(?:^|/)(?:tasks/[^/]+|settings)/[^/]+\Z", re.IGNORECASE)
_THINKING = re.compile(r"\A\s*<(think(?:ing)?)>(.*?)(?:</\1>|\Z)", re.DOTALL)


def stores(extensions: Sequence[str], records_approvals: bool = False) -> List[Union[Store, Group]]:
    """`extensions` are the ids under which editors keep its state. One unit is a whole storage folder.

    `records_approvals` says that the interface shows a call as a question only if the person had to answer it.
    """

    def read(files: Files) -> Events:
        root = _root(files[0].relative)
        index = load_index(files[0], root)
        yield from files.matching(_MCP_FILES).each(read_mcp_settings)
        yield from read_editor_state(files[0], root, extensions, index)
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
    return [Store(INDEX_FILES, read_index, rank=2, secondary=True), Group(patterns, read, _root)]


def _root(path: str) -> str:
    return _ROOT_END.sub("", path)


class _Task:
    def __init__(self, files: Files, task_id: str, item: Any, records_approvals: bool) -> None:
        self.files = files
        self.records_approvals = records_approvals
        own_item = peek_json(files[0].near("history_item.json"))
        self.session = task_session(files[0], task_id, own_item if isinstance(own_item, dict) else item or {})
        self.api: List[Step] = []
        self.ui: List[Step] = []
        self.calls: Dict[Optional[Step], Tuple[Event, Step]] = {}  # by their results
        self.prompts = 0
        self.count = 0

    def read(self) -> Events:
        session, first = self.session, self.files[0]
        # The old name is read only where the file that replaced it is missing.
        yield from Files(sorted(self.files, key=lambda file: file.name == "claude_messages.json")).each(self.load)
        session.model = session.model or dig(first.lookup("task_metadata.json"), "model_usage", 0, "model_id")
        if first.lookup("settings.json").get("yoloModeToggled") is True:
            (first.near("settings.json") or first).focus()
            yield session.permission("yolo", "off", borrowed(session.time), key=(session.id, "yolo"))
        for step in merge(self.api, self.ui, session):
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
            ui = UiMessages(source)
            self.ui = ui.steps
            yield from source.each(records, ui.on_message, ref="$")
        else:
            api = ApiHistory(source)
            self.api = api.steps
            yield from source.each(records, api.on_message, ref="$")
            self.session.project = self.session.project or api.project

    def events(self, step: Step) -> Events:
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

    def result(self, step: Step, key: Any) -> Event:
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
