"""Antigravity keeps a database of protobuf steps for each conversation, and a transcript that repeats them. Older
conversations are encrypted, and are only reported with their id and the time of their file.

The format is not published. A reply and its calls carry the time at which the model was asked. A rewind deletes steps
from the database; the transcript and the CLI's input history may keep them. A transcript's long values may be cut
short. It marks a subagent's brief as the person's, so if the subagent's database, the list of conversations and the
parent's transcript are all gone, the brief is a `user` row with no actor.
"""

import contextlib
import itertools
import json
import re
from typing import Any, Dict, Iterator, List, NamedTuple, Optional, Sequence, Tuple

from . import _settings, _time
from ._content import between, dig, maybe_json, required_text, text_of
from ._contract import Event, Events, Files, Group, Held, Parser, Row, Session, Source, Store, Tool, Unreadable
from ._edits import Edit, usual_edits
from ._history import typed_input
from ._platform import expect_column
from ._protobuf import BYTES, Message, fields
from ._tools import arguments_of, path_of
from ._transcripts import peek_json

_RESULT_PREAMBLE = r"\s*(?:(?:Created|Completed) At: \S+\s+){0,2}"
_DATABASE = "conversations/*.db"
_LOG_FOLDER = "brain/*/.system_generated/logs/"
# From the least to the most complete.
_TRANSCRIPTS = (
    _LOG_FOLDER + "overview.txt",
    _LOG_FOLDER + "chunks/transcript/*.jsonl",
    _LOG_FOLDER + "transcript.jsonl",
    _LOG_FOLDER + "chunks/transcript_full/*.jsonl",
    _LOG_FOLDER + "transcript_full.jsonl",
)
_CONVERSATION_FILES = (_DATABASE, *_TRANSCRIPTS)
_PATH_ARGUMENTS = ("AbsolutePath", "TargetFile", "File", "file_path", "path")
_EDITS = ("write_to_file", "replace_file_content", "multi_replace_file_content", "create_file", "edit_file")
_SEARCHES = ("grep_search", "find_by_name", "list_dir", "codebase_search", "search_in_file")

_STEP_KINDS = {14: "prompt", 15: "reply", 17: "error", 101: "notice", 23: "checkpoint", 90: "noise", 98: "noise"}
_COMMAND_STEP, _GENERIC_STEP = 21, 132
_TOOL_STEPS = (_COMMAND_STEP, _GENERIC_STEP, 5, 7, 8, 9, 38, 103)
_STEP_STATES = {3: "done", 6: "failed", 7: "failed", 12: "failed"}
_TYPED_BY_PERSON, _INJECTED_SOURCES = 4, (3, 5)
_ENVELOPE_FIELDS = (1, 4, 5, 31, 133)
# Where each type of tool step keeps its output.
_OUTPUT_FIELDS = (
    ((140, 2, 1),),
    ((28, 21, 1),),
    ((28, 4), (28, 5)),
    ((14, 4),),
    ((14, 9),),
    ((13, 3), (13, 5)),
    ((47, 3),),
)
_CONTROL_BYTE = re.compile(rb"[\x00-\x08\x0b\x0c\x0e-\x1a\x1c-\x1f]")

_LINE_KINDS = {
    "USER_INPUT": "prompt",
    "PLANNER_RESPONSE": "reply",
    "ERROR_MESSAGE": "error",
    "SYSTEM_MESSAGE": "notice",
    "CHECKPOINT": "checkpoint",
    "KNOWLEDGE_ARTIFACTS": "context",
    **dict.fromkeys(("EPHEMERAL_MESSAGE", "CONVERSATION_HISTORY", "KNOWLEDGE_GENERATION"), "noise"),
}
_LINE_STATES = {"DONE": "done", "ERROR": "failed", "CANCELED": "failed", "INTERRUPTED": "failed"}
_MODEL_CHANGE = re.compile(r"`Model Selection` from .{1,100}? to (.{1,100}?)\.(?:\s|\Z)")
_TITLE = re.compile(r"^# USER Objective:\n(.{1,200})", re.MULTILINE)
_COMPLETED = re.compile(r"(?:Created At: \S+\s+)?Completed At: (\S+)")
_FIRST_CHECKPOINT = "{{ CHECKPOINT 0 }}"  # written after the first turn, to give the conversation a title

_VERDICT = re.compile(
    _RESULT_PREAMBLE
    + r"The command (?:(completed successfully)|(?:failed with exit code:|exited with code) (-?\d{1,10}))"
)
_FAILURE = re.compile(_RESULT_PREAMBLE + r"(?:Encountered error in (?:step|tool) execution|Error invalid tool call)")
_REFUSAL = re.compile(r"[Uu]ser denied permission|[Pp]ermission denied for \w{1,40}\(|[Uu]ser rejected")
_COMMAND_TOOL = "run_command"
_SYSTEM_ACTIONS = {"context": "context", "notice": "context", "error": "other", "checkpoint": "compaction"}

_SUBAGENT_TOOL = "invoke_subagent"
_SUBAGENT_CREATED = "Created the following subagent"
_SUBAGENT_ID = re.compile(r'"conversationId":\s*"([^"]{1,100})"')
_ANNOUNCEMENT = re.compile(_RESULT_PREAMBLE + _SUBAGENT_CREATED)
_SUBAGENT_START_MILLISECONDS = 10 * 60_000  # how long a subagent may take to start, an approval included

_CONVERSATION_PATH = re.compile(r"(.*?)(?:conversations/([^/]+)\.db\Z|brain/([^/]+)/)", re.IGNORECASE | re.DOTALL)
_REWOUND = "A later step took the place of the turn that starts here, as happens when a conversation is rewound."
_SUBAGENT_SOURCE = 16
_SAME_STEP_MILLISECONDS = 1500

_LOG_NAMES = ("transcript.jsonl", "transcript_full.jsonl")

_GRANTS = (
    ("permissions",),
    ("userSettings", "globalPermissionGrants"),
    ("permissionGrants", "permissionGrants"),
)
_MODES = {"always-proceed": "off", "request-review": "on", "strict": "on", "proceed-in-sandbox": "partial"}


# A step, from its protobuf in the database.


class _Call(NamedTuple):
    name: str
    id: str
    arguments: Any


class _Step(NamedTuple):
    kind: str  # prompt, context, reply, tool, error, notice, checkpoint or noise; else the type that is not known
    time: Any
    text: str = ""
    thinking: str = ""
    calls: Sequence[_Call] = ()  # those that a reply makes, or the one that a tool step runs
    state: str = ""  # done, failed, refused, or empty while it runs
    ended: Any = None
    exit_code: Optional[int] = None
    is_command: bool = False
    was_asked: bool = False
    by_person: bool = False
    is_rough: bool = False  # its text was gathered from a body whose fields are not known
    title: str = ""
    model: str = ""


def _step_from_protobuf(step: Message, step_type: Any, status: Any) -> _Step:
    number, time = step.integer(1) or step_type, step.timestamp(5, 1)
    kind = _STEP_KINDS.get(number, "")
    if kind == "prompt":
        items = "".join(item.text(1) for item in step.messages(19, 3))
        kind = "context" if step.integer(5, 3) in _INJECTED_SOURCES else kind
        return _Step(kind, time, step.text(19, 2) or items or step.text(19, 1))
    if kind == "reply":
        calls = [_call_in(call) for call in step.messages(20, 7)]
        return _Step(kind, time, step.text(20, 1) or step.text(20, 8), step.text(20, 3) or step.text(20, 16), calls)
    if step.has(5, 4) or number in _TOOL_STEPS:
        return _tool_step(step, number, _STEP_STATES.get(step.integer(4) or status, ""))
    if kind == "checkpoint":
        return _Step(kind, time, step.text(30, 5), title=step.text(30, 4))
    return _Step(kind or f"step:{number}", time, step.text(114, 1) or _error_text(step))


def _call_in(call: Message) -> _Call:
    return _Call(call.text(2), call.text(1), call.text(3))


def _error_text(step: Message) -> str:
    errors = (step.message(31), step.message(24, 3))
    return next((error.text(number) for error in errors for number in (9, 1, 3, 2) if error.text(number)), "")


def _tool_step(step: Message, number: Any, state: str) -> _Step:
    typed = step.message(140, 2, 6, 2) if number == _GENERIC_STEP else step
    calls = [_call_in(step.message(5, 4))] if step.has(5, 4) else []
    if not calls and typed.has(28):
        line = typed.text(28, 23) or typed.text(28, 25) or typed.text(28, 1)
        calls = [_Call("run_command", "", {"CommandLine": line, "Cwd": typed.text(28, 2)})]
    output = _output(step) or _output(typed)
    error = _error_text(step)
    is_rough = not (output or error or typed.has(28) or number == _GENERIC_STEP)
    grants = [(grant, 2) for grant in step.messages(133, 2)] + [(grant, 3) for grant in step.messages(133, 1)]
    was_refused = bool(typed.integer(28, 14) or typed.integer(47, 7))
    if was_refused:
        state = "refused"
    elif _STEP_KINDS.get(number) == "error":
        state = "failed"
    if state == "failed" and any(not grant.integer(allow) for grant, allow in grants):
        state = "refused"
    return _Step(
        "tool",
        step.timestamp(5, 1),
        _all_text(step) if is_rough else text_of([output, error]),
        calls=calls,
        state=state,
        ended=step.timestamp(5, 8),
        exit_code=typed.integer(28, 6),
        is_command=typed.has(28),
        was_asked=was_refused,
        by_person=step.integer(5, 3) == _TYPED_BY_PERSON,
        is_rough=is_rough,
    )


def _output(step: Message) -> str:
    for paths in _OUTPUT_FIELDS:
        text = text_of([step.text(*path) for path in paths])
        if text:
            return text
    return text_of([entry.text(1) for entry in step.messages(15, 3)]) or path_of(step.text(15, 1))


def _all_text(step: Message) -> str:
    bodies = (blob for number in step.numbers() if number not in _ENVELOPE_FIELDS for blob in step.blobs(number))
    return text_of(list(dict.fromkeys(text for body in bodies for text in _strings(body, 0))))


def _strings(data: bytes, depth: int) -> List[str]:
    """Plain text can also parse as a protobuf message, so text is tried first."""
    with contextlib.suppress(UnicodeDecodeError):
        if depth and not _CONTROL_BYTE.search(data):
            return [data.decode("utf-8")]
    try:
        values = [value for _, wire, value in fields(data) if wire == BYTES and depth < 8]
    except ValueError:
        return []
    return [text for value in values if isinstance(value, bytes) for text in _strings(value, depth + 1)]


# A step, from its line in a transcript.


def _step_from_line(line: Dict[str, Any], is_abridged: bool) -> _Step:
    name, time, text = required_text(line["type"]), line.get("created_at"), text_of(line.get("content"))
    by_person = line.get("source") == "USER_EXPLICIT"
    kind = _LINE_KINDS.get(name) or ("notice" if line.get("source") == "SYSTEM" else "tool")
    if kind == "prompt":
        model = _MODEL_CHANGE.search(between(text, "USER_SETTINGS_CHANGE") or "")
        request = between(text, "USER_REQUEST")
        kind = kind if by_person or not line.get("source") else "context"
        return _Step(kind, time, (text if request is None else request).strip(), model=model.group(1) if model else "")
    if kind == "reply":
        calls = [
            _Call(text_of(call.get("name")), "", _arguments(call, is_abridged)) for call in line.get("tool_calls") or ()
        ]
        return _Step(kind, time, text, text_of(line.get("thinking")), calls)
    if kind == "checkpoint":
        title = _TITLE.search(text)
        return _Step(
            kind, time, "" if text.startswith(_FIRST_CHECKPOINT) else text, title=title.group(1) if title else ""
        )
    completed = _COMPLETED.match(text)
    return _Step(
        kind,
        time,
        text_of([text, line.get("error") if text_of(line.get("error")) not in text else ""]),
        state="failed" if kind == "error" else _LINE_STATES.get(text_of(line.get("status")), ""),
        ended=completed and _time.parse(completed.group(1)),
        is_command=name == "RUN_COMMAND",
        by_person=by_person,
    )


def _arguments(call: Dict[str, Any], is_abridged: bool) -> Any:
    arguments = call.get("args")
    if not is_abridged or not isinstance(arguments, dict):
        return arguments
    if not any(text_of(value).startswith(('"', "[", "{")) for value in arguments.values()):
        return arguments  # some releases write plain values here too, and the command `false` is no boolean
    return {name: _decoded(value) for name, value in arguments.items()}


def _decoded(value: Any) -> Any:
    """The abridged transcript holds each value as JSON, which it may then have cut short."""
    if not isinstance(value, str):
        return value
    with contextlib.suppress(ValueError, RecursionError):
        decoded = json.loads(value)
        return value if isinstance(decoded, float) else decoded
    if value.startswith('"'):
        with contextlib.suppress(ValueError):
            return json.loads(value + '"', strict=False)
    return value


# From steps to events. A reply makes the calls, and later steps hold their results.


class _Conversation(Session):
    def __init__(self, source: Source, id: str) -> None:
        super().__init__(source, id)
        self.is_subagent = False
        self._waiting: Dict[str, Event] = {}  # calls with no result yet, oldest first

    def events(self, step: _Step, name: Tuple[Any, ...], number: Any) -> Events:
        """`name` is the same for every copy of the step, and `number` is its place in the conversation."""
        self.model, self.title = step.model or self.model, self.title or step.title
        for index, event in enumerate(self._events(step, number)):
            if event:
                event.key = (*name, index)
            yield event

    def _events(self, step: _Step, number: Any) -> Events:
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

    def _call(self, call: _Call, derived_id: str, time: Any, actor: str = "agent") -> Event:
        arguments = arguments_of(call.arguments)
        self.project = self.project or dig(arguments, "Cwd")
        event = self._waiting[call.id or derived_id] = self.call(
            call.name, call.id or derived_id, arguments, time, actor=actor
        )
        return event

    def _on_tool(self, step: _Step, number: Any) -> Events:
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

    def _answered(self, step: _Step) -> str:
        """The transcripts have no ids: there, results come in the order of their calls."""
        if step.calls and step.calls[0].id:
            return step.calls[0].id if self.tool_of(step.calls[0].id) else ""
        waiting = () if step.by_person else self._waiting.items()
        return next((name for name, call in waiting if not step.is_command or call.tool_name == _COMMAND_TOOL), "")


def _outcome(step: _Step, is_command: bool) -> Tuple[str, Optional[int]]:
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


# Subagents. Without a subagent's database, only its parent's transcript shows that its brief was not typed.


def _briefs(arguments: Dict[str, Any]) -> List[Any]:
    subagents = maybe_json(arguments["Subagents"])
    return [dig(item, "Prompt") or item for item in subagents] if isinstance(subagents, list) else [subagents]


class _Parentage:
    def __init__(self) -> None:
        self._parents: Dict[str, str] = {}
        self._briefs: Dict[str, List[Tuple[str, Any]]] = {}  # by text: who wrote it, and when

    def learn(self, conversation: str, transcript: Source) -> None:
        for step in _steps_about_subagents(transcript):
            if step.kind == "tool" and not step.is_command and _ANNOUNCEMENT.match(step.text):
                self._parents.update(dict.fromkeys(_SUBAGENT_ID.findall(step.text), conversation))
            for call in step.calls:
                for brief in (
                    _briefs(call.arguments) if call.name == _SUBAGENT_TOOL and dig(call.arguments, "Subagents") else ()
                ):
                    self._briefs.setdefault(text_of(brief).strip(), []).append((conversation, step.time))

    def parent_of(self, conversation: str, opening: Optional[_Step]) -> str:
        """By its id, or else by a first prompt that repeats a brief just after it was given."""
        parent = self._parents.get(conversation, "")
        if not parent and opening:
            authors = self._briefs.get(opening.text.strip(), ())
            parent = next((name for name, time in authors if _is_just_after(opening.time, time)), "")
        return "" if parent == conversation else parent


def _is_just_after(start: Any, call: Any) -> bool:
    started, called = _time.parse(start), _time.parse(call)
    return not (started and called) or 0 <= started.milliseconds - called.milliseconds <= _SUBAGENT_START_MILLISECONDS


def _steps_about_subagents(transcript: Source) -> Iterator[_Step]:
    """Damage is reported when the transcript itself is read."""
    with contextlib.suppress(OSError, Unreadable):
        for line in transcript.peek().lines():
            if _SUBAGENT_TOOL in line or _SUBAGENT_CREATED in line:
                with contextlib.suppress(AttributeError, LookupError, TypeError, ValueError):
                    yield _step_from_line(transcript.loads(line), "transcript_full" not in transcript.relative)


# The files of one conversation, read together so that each step counts once.


def _place_of(path: str) -> Tuple[str, str]:
    """The agent's folder and the conversation's id."""
    match = _CONVERSATION_PATH.match(path)
    return (match.group(1), match.group(2) or match.group(3)) if match else (path, "")


def read_conversations(files: Files) -> Events:
    """All those of one folder, since a parent's transcript is what marks its subagents."""
    family = _Parentage()
    for transcript in files.matching(_TRANSCRIPTS):
        family.learn(_name_of(transcript), transcript)
    for _, own in itertools.groupby(sorted(files, key=_name_of), _name_of):
        yield from _read_conversation(Files(own), family)


def _name_of(source: Source) -> str:
    return _place_of(source.relative)[1]


def _read_conversation(files: Files, family: _Parentage) -> Events:
    reader = _ConversationFiles(files[0])
    for pattern in _TRANSCRIPTS:
        yield from files.matching(pattern).each(reader.gather_lines, files.matching(pattern))
    reader.find_parent(family)
    yield from files.matching(_DATABASE).each(reader.read_database)
    yield from reader.remaining_lines()


def _workspace_in(row: Row) -> str:
    return path_of(dig(maybe_json(row["workspace_uris"]), 0))


class _ConversationFiles:
    def __init__(self, source: Source) -> None:
        folder, name = _place_of(source.relative)
        self.chat = _Conversation(source, name)
        self.lines: Dict[int, Dict[str, Held]] = {}  # by step number, then by time: a rewind reuses numbers
        self.stored: List[int] = []  # the numbers of the database's steps
        self.created = 0.0
        self._last_number = -1
        self._carried = b""
        self._describe(source, "/" + folder)

    def _describe(self, source: Source, folder: str) -> None:
        """What the indexes say. Their own readers report any damage to them."""
        chat = self.chat
        summaries, history = source.near(folder + "conversation_summaries.db"), source.near(folder + "history.jsonl")
        with contextlib.suppress(OSError, Unreadable, ValueError):
            row = summaries and summaries.peek().database().first("conversation_summaries", conversation_id=chat.id)
            if row:
                chat.project, chat.title, chat.parent = _workspace_in(row), row["title"], row["parent_conversation_id"]
        chat.project = chat.project or dig(peek_json(source.near(f"{folder}conversations/{chat.id}.meta")), "cwd")
        with contextlib.suppress(OSError, Unreadable):
            if history and not chat.project:
                named = (dig(maybe_json(line), "workspace") for line in history.peek().lines() if chat.id in line)
                chat.project = next(filter(None, named), "")
        latest = peek_json(source.near(folder + "cache/last_conversations.json"))
        if isinstance(latest, dict) and not chat.project:
            chat.project = next((workspace for workspace, name in latest.items() if name == chat.id), "")

    def find_parent(self, family: _Parentage) -> None:
        steps = (line.record[1] for number in sorted(self.lines) for line in self.lines[number].values())
        opening = next((step for step in steps if step.kind == "prompt"), None)
        self.chat.parent = self.chat.parent or family.parent_of(self.chat.id, opening)
        self.chat.is_subagent = bool(self.chat.parent)

    def gather_lines(self, siblings: Files, source: Source) -> Events:
        if source is siblings[0]:
            self._last_number = -1
        if source.parts[-3] != "chunks":
            return source.each(source.jsonl(), self._on_line, source)
        return source.each(self._chunk_lines(source, source is siblings[-1]), self._on_line, source)

    def _chunk_lines(self, source: Source, is_last: bool) -> Any:
        """Chunks are cut by size, in the middle of a line."""
        lines = (self._carried + source.data()).split(b"\n")
        self._carried = b"" if is_last else lines.pop()
        if self._carried:
            source.used()
        for source.line, line in enumerate(lines, 1):
            if line.strip():
                yield line

    def _on_line(self, source: Source, record: Any) -> None:
        line = source.loads(record)
        step = _step_from_line(line, "transcript_full" not in source.relative)
        number = line.get("step_index")
        self._last_number = number = number if type(number) is int else self._last_number + 1
        versions = self.lines.setdefault(number, {})
        name = text_of([step.time, line["type"]])
        if name in versions:
            versions[name].source.ignore()
        versions[name] = source.hold((number, step))

    def read_database(self, source: Source) -> Events:
        database = source.database()
        try:
            expect_column(source, "steps", "step_payload")
            yield from self._read_tables(source) if "step_payload" in database.columns("steps") else ()
        finally:
            database.close()  # there may be more conversations than a process can hold files

    def _read_tables(self, source: Source) -> Events:
        database = source.database()
        models: Dict[int, str] = {}
        yield from source.each(database.rows("trajectory_metadata_blob"), self._on_metadata)
        yield from source.each(database.rows("gen_metadata"), _on_generation, models)
        self.chat.is_subagent |= database.first("trajectory_meta", source=_SUBAGENT_SOURCE) is not None
        yield from source.each(database.rows("steps", order_by=("idx",)), self._on_step, models)

    def _on_metadata(self, row: Row) -> None:
        chat, data = self.chat, Message(row["data"])
        chat.time = data.timestamp(2)
        self.created = chat.time or 0.0
        chat.parent, chat.branch = data.text(5) or chat.parent, data.text(1, 4)
        chat.is_subagent = bool(chat.parent)
        folders = [workspace.text(1) for workspace in data.messages(1)] + data.texts(7)
        chat.project = path_of(next(filter(None, folders), "")) or chat.project

    def _on_step(self, models: Dict[int, str], row: Row) -> Events:
        if row["step_format"]:
            self.chat.current_source.problem(f"unknown step format {text_of(row['step_format'])[:40]}")
        number, step = (
            int(row["idx"]),
            _step_from_protobuf(Message(row["step_payload"]), row["step_type"], row["status"]),
        )
        versions = self.lines.get(number, {})
        for name, held in list(versions.items()):
            copy = held.record[1]
            if _is_same_step(step, copy):
                versions.pop(name).source.ignore()
                step = _completed(step, copy)
        self.stored.append(number)
        # A fork copies steps with their times, to the microsecond. The conversation in which they ran keeps them.
        self.chat.rank = 1 if step.time and step.time < self.created - 1 else 0
        key = (step.time if step.time and step.time % 1 else (self.chat.id, step.time), number)
        yield from self.chat.events(step._replace(model=models.get(number, step.model)), key, number)

    def remaining_lines(self) -> Events:
        """The steps that only a transcript has. One whose number the database has given to another was rewound."""
        chat, stored = self.chat, set(self.stored)
        chat.rank, chat.secondary = 0, bool(stored)
        held = [line for number in sorted(self.lines) for line in self.lines[number].values()]
        if any(len(versions) > 1 for versions in self.lines.values()):
            held.sort(key=lambda line: _time.parse(line.record[1].time) or _time.Stamp(0))

        def on_line(pair: Tuple[int, _Step]) -> Events:
            number, step = pair
            is_latest = list(self.lines[number].values())[-1].record is pair
            if step.kind == "prompt" and (number in stored or not is_latest):
                yield chat.system("session", _REWOUND, _time.borrowed(step.time))
            yield from chat.events(step, (chat.id, number, text_of(step.time)), number)

        return chat.source.each(held, on_line)


def _on_generation(models: Dict[int, str], row: Row) -> None:
    data = Message(row["data"])
    models.update(dict.fromkeys(data.integers(2), data.text(1, 21) or data.text(1, 19)))


def _is_same_step(step: _Step, copy: _Step) -> bool:
    stored, written = _time.parse(step.time), _time.parse(copy.time)
    if not stored or not written or (step.text and step.text.strip() == copy.text.strip()):
        return True
    return abs(stored.milliseconds - written.milliseconds) <= _SAME_STEP_MILLISECONDS


def _completed(step: _Step, copy: _Step) -> _Step:
    """The transcript has each result as the model saw it, which serves where the database's cannot be decoded."""
    if step.kind.startswith("step:"):
        return copy._replace(time=step.time or copy.time)
    if step.kind == "tool" and copy.text and (step.is_rough or not step.text):
        step = step._replace(text=copy.text)
    elif step.is_command and step.exit_code is None and copy.text:
        step = step._replace(text=copy.text if step.text.strip() in copy.text else step.text)
    return step._replace(model=copy.model, time=step.time or copy.time)


# Encrypted conversations, the input history and the list of conversations.


def read_encrypted(source: Source) -> Events:
    source.note("encrypted, so its content is not read")
    if source.parts[-2].lower() == "conversations":
        text = f"An encrypted conversation of {source.size} bytes was last written."
        yield Session(source, source.stem).system("session", text, target="encrypted")


def read_history(source: Source) -> Events:
    return source.each(source.jsonl(), _on_input, source)


def _on_input(source: Source, record: Dict[str, Any]) -> Events:
    session = Session(source, record.get("conversationId"), project=record.get("workspace"), started="interactive")
    text, time = record["display"], record.get("timestamp")
    is_shell = record.get("type") == "shell" and not text.startswith("!")
    event = typed_input(session, "!" + text if is_shell else text, time, "run_command")
    yield event
    yield session.trace("the input history", time, certain=bool(event and event.turn_type == "user"))


def read_summaries(source: Source) -> Events:
    yield from source.each(source.database().rows("conversation_summaries"), _on_summary, source)
    yield from source.each(source.database().rows("conversations_fts_content"), _on_indexed, source)


def _on_indexed(source: Source, row: Row) -> Events:
    """The app's search index runs a conversation's messages together, in columns that are only numbered here."""
    database, texts = source.database(), [text_of(value) for name, value in row.items() if name != "id" and value]
    listed = (database.first("conversation_summaries", conversation_id=text) for text in texts if len(text) < 100)
    summary = next(filter(None, listed), None) or Row(conversation_id=row["c0"])
    name = text_of(summary["conversation_id"])
    stores = (f"conversations/{name}.db", *(_LOG_FOLDER.replace("*", name) + log for log in _LOG_NAMES))
    if not any(map(source.near, stores)):
        session, time = (
            Session(source, name, project=_workspace_in(summary)),
            _time.borrowed(summary["last_modified_time"]),
        )
        yield session.system("other", [text for text in texts if text != name], time, name="search_index")


def _on_summary(source: Source, row: Row) -> Events:
    name, title = row["conversation_id"], row["title"] or row["preview"]
    session = Session(source, name, project=_workspace_in(row), parent=row["parent_conversation_id"], title=title)
    if row["step_count"]:
        yield session.trace("the list of conversations", row["last_modified_time"], certain=False)


# Settings.


def read_servers(source: Source) -> Events:
    return _settings.mcp_servers(Session(source), source.config().get("mcpServers"))


def read_hooks(source: Source) -> Events:
    session = Session(source)
    for name, table in source.config().items():
        if isinstance(table, dict):
            yield from _settings.hooks(session, table, name)


def read_grants(source: Source) -> Events:
    config = source.config()
    session = Session(source, project=path_of(dig(config, "projectResources", "resources", 0, "folderUri")))
    lists = [((*path, "allow"), "partial") for path in _GRANTS] + [((*path, "deny"), "on") for path in _GRANTS]
    lists.append((("agent_permissions", "access_grants"), "partial"))
    lists.append((("toolPermission",), _MODES.get(text_of(config.get("toolPermission")), "")))
    for path, approval in lists:
        source.ref = ".".join(path)
        yield _settings.standing_permission(session, source.ref, dig(config, *path), approval)


def _edits(call: Dict[str, Any]) -> List[Edit]:
    if "CodeContent" in call:
        return [Edit(operation="write", after=call["CodeContent"])]
    chunks = arguments_of(call.get("ReplacementChunks")) or ([call] if "TargetContent" in call else [])
    steps = [
        (one["TargetContent"], one["ReplacementContent"], one.get("AllowMultiple") in (True, "true")) for one in chunks
    ]
    return [Edit("", "modify", replacements=steps)] if steps else usual_edits("", "write", call)


PARSER = Parser(
    agent="antigravity",
    validated="sample",
    checked_version="1.2.0",
    stores=[
        Group(_CONVERSATION_FILES, read_conversations, lambda path: _place_of(path)[0]),
        Store(("conversations/*.pb", "implicit/*.pb"), read_encrypted),
        Store("antigravity*/history.jsonl", read_history, rank=2, secondary=True),
        Store("conversation_summaries.db", read_summaries, secondary=True),
        Store((".gemini/*/mcp_config.json", "/.agents/mcp_config.json", "/.agent/mcp_config.json"), read_servers),
        Store((".gemini/*/hooks.json", "/.agents/hooks.json", "/.agent/hooks.json"), read_hooks),
        Store(
            (".gemini/*/settings.json", ".gemini/config/config.json", "config/projects/*.json", "sidecar.json"),
            read_grants,
        ),
    ],
    tools={
        "run_command": Tool("shell", ("CommandLine", "command_line", "command")),
        **dict.fromkeys(
            ("view_file", "view_file_outline", "view_code_item", "client_view_file"), Tool("read", _PATH_ARGUMENTS)
        ),
        **dict.fromkeys(
            (*_EDITS, "client_create_file", "client_edit_file"),
            Tool("write", (*_PATH_ARGUMENTS, "target_file"), _edits),
        ),
        **dict.fromkeys(_SEARCHES, Tool("search", ("Query", "Pattern", "DirectoryPath", "SearchDirectory"))),
        **dict.fromkeys(("search_web", "read_url_content", "open_browser_url"), Tool("web", ("Url", "query", "Query"))),
        "invoke_subagent": Tool("subagent", _briefs),
        "browser_subagent": Tool("subagent", "Task"),
        "execute_browser_javascript": Tool("code", "JavaScriptSource"),
        "call_mcp_tool": Tool("mcp", lambda call: f"{call['ServerName']}/{call['ToolName']}"),
        "read_resource": Tool("mcp", lambda call: f"{call['ServerName']}/{call['Uri']}"),
        "send_command_input": Tool("other", "Input"),
        "send_message": Tool("other", "Recipient"),
    },
    mcp_names=r"mcp_([^_]+)_(.+)",
    skips=("*.vscdb", "antigravity-browser-profile/**", "Antigravity/databases/*"),
)
