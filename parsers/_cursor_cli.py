"""A conversation of Cursor's CLI: a database of blobs, in which a root lists the messages and the turns.

The messages have the content. The turns have the times and the commands that the person typed. A blob that the root no
longer lists was rewound or summarised; the store does not say which.
"""

import contextlib
import hashlib
from typing import Any, Callable, Dict, Iterator, List, NamedTuple, Optional, Set, Tuple

from ._content import dig, text_of
from ._contract import Events, Row, Session, Source
from ._cursor import APPROVAL_MODES, Messages, as_message, marks_of, prompt, twin_of, twinned
from ._platform import expect_column
from ._protobuf import BYTES, Message, fields

Fetch = Callable[[bytes], Message]

_CALL_ID, _STARTED, _COMPLETED = 57, 59, 60
_NOT_TOOLS = (54, _CALL_ID, _STARTED, _COMPLETED)
_SUCCESS = 1

STORE = "*/store.db"
HISTORY = ("chats/*/*/prompt_history.json", "acp-sessions/*/prompt_history.json")


# The protobuf turns. Field numbers are those of `agent.v1` in Cursor's own SDK.


class _ToolKind(NamedTuple):
    name: str
    arguments: Dict[int, str]
    refusals: Tuple[int, ...] = ()  # the cases of its result that mean denied


_TOOL_KINDS = {
    1: _ToolKind("Shell", {1: "command", 2: "working_directory"}, (4, 7)),
    3: _ToolKind("Delete", {1: "path"}, (6,)),
    4: _ToolKind("Glob", {1: "target_directory", 2: "glob_pattern"}),
    5: _ToolKind("Grep", {1: "pattern", 2: "path", 3: "glob"}),
    8: _ToolKind("Read", {1: "path"}),
    12: _ToolKind("Edit", {1: "path", 6: "contents"}, (6,)),
    13: _ToolKind("LS", {1: "path"}),
    15: _ToolKind("CallMcpTool", {1: "name", 4: "server", 5: "toolName"}, (3, 4)),
    16: _ToolKind("SemanticSearch", {1: "query"}),
    18: _ToolKind("WebSearch", {1: "search_term"}),
    19: _ToolKind("Task", {1: "description", 2: "prompt"}),
    24: _ToolKind("Fetch", {1: "url"}),
    37: _ToolKind("WebFetch", {1: "url"}),
}


def _times_of(turn: Message, fetch: Fetch) -> Iterator[Tuple[str, str, Optional[int]]]:
    """The times that newer releases keep here alone, each with the kind and the mark of its message."""
    user = fetch(turn.blob(1, 1))
    yield "text", user.text(1), user.integer(25)
    for step in map(fetch, turn.blobs(1, 2)):
        yield "text", step.text(1, 1), step.integer(1, 2)
        yield "text", step.text(3, 1), step.integer(3, 3)
        yield "call", step.text(2, _CALL_ID), step.integer(2, _STARTED)
        yield "result", step.text(2, _CALL_ID), step.integer(2, _COMPLETED)


def _typed_command(session: Session, turn: Message, fetch: Fetch) -> Events:
    """A turn in which the person ran a command."""
    command, output = fetch(turn.blob(2, 1)).text(1), fetch(turn.blob(2, 2))
    if command:
        yield twinned(session.call("Shell", "", {"command": command}, actor="person"))
    if command and turn.blob(2, 2):
        text = output.text(1) + output.text(2)
        yield session.result(session.last_call, text, actor="person", exit_code=output.integer(3))


def _turn_events(session: Session, turn: Message, fetch: Fetch) -> Events:
    user = fetch(turn.blob(1, 1))
    if user.integer(5):
        yield session.system("context", user.text(1), user.integer(25))
    else:
        yield prompt(session, user.text(1), user.integer(25))
    yield from session.current_source.each(turn.blobs(1, 2), lambda step_id: _step_events(session, fetch(step_id)))


def _step_events(session: Session, step: Message) -> Events:
    yield session.thinking(step.text(3, 1), step.integer(3, 3))
    yield session.assistant(step.text(1, 1), step.integer(1, 2))
    call = step.message(2)
    for number in (number for number in call.numbers() if number not in _NOT_TOOLS):
        kind, tool = _TOOL_KINDS.get(number, _ToolKind(f"tool {number}", {})), call.message(number)
        arguments: Dict[str, Any] = {name: tool.text(1, at) for at, name in kind.arguments.items() if tool.has(1, at)}
        if number == 15 or not kind.arguments:
            arguments["arguments"] = [text for blob in tool.blobs(1, 2) or tool.blobs(1) for text in _strings(blob)]
        yield twinned(session.call(kind.name, call.text(_CALL_ID), arguments, call.integer(_STARTED)))
        if tool.has(2):
            yield from _step_result(session, kind, tool, call.integer(_COMPLETED))


def _step_result(session: Session, kind: _ToolKind, tool: Message, time: Optional[int]) -> Events:
    case = min(tool.message(2).numbers(), default=0)
    outcome = "denied" if case in kind.refusals else ""
    if kind.name == "Shell" and case in (1, 2):
        body = tool.message(2, case)
        exit_code = body.integer(3) or (0 if case == _SUCCESS and not tool.integer(2, 102) else None)  # 102: background
        text, outcome = body.text(5) + body.text(6), "" if case == _SUCCESS else "error"
        yield session.result(session.last_call, text, time, outcome=outcome, exit_code=exit_code)
    else:
        yield session.result(session.last_call, "\n".join(_strings(tool.blob(2))), time, outcome=outcome)


def _strings(data: bytes, depth: int = 12) -> Iterator[str]:
    """The texts in a message whose schema is not known."""
    text = data.decode("utf-8", "replace")
    is_text = "\ufffd" not in text and "".join(text.split()).isprintable()
    try:
        inner = [value for _, wire, value in fields(data) if wire == BYTES and isinstance(value, bytes)]
    except ValueError:
        inner = []
    if inner and depth and not (is_text and text[0].isprintable()):
        for value in inner:
            yield from _strings(value, depth - 1)
    elif text and "\ufffd" not in text and (is_text or len(text) > 16):
        yield text


# The store, and the files beside it


def _session(source: Source) -> Session:
    """The folder above a conversation's is named by the MD5 of the working directory."""
    meta, folder = source.lookup("meta.json"), "/".join(source.parts[-3:-2])
    hashed = (path for path in source.known_projects() if _md5(path) == folder)
    project = meta.get("cwd") or next(hashed, "")
    return Session(source, source.parts[-2], project=project, title=meta.get("title"), time=meta.get("createdAtMs"))


def _md5(path: str) -> str:
    with contextlib.suppress(ValueError):  # a Python in FIPS mode has none
        return hashlib.md5(path.encode("utf-8", "replace")).hexdigest()
    return ""


def read_store(source: Source) -> Events:
    expect_column(source, "blobs", "data")
    return _Store(source).read()


class _Store:
    def __init__(self, source: Source) -> None:
        self._source, self._db, self._session = source, source.database(), _session(source)
        self._messages = Messages(self._session, self._time_of)
        self._root = Message()
        self._times: Dict[Tuple[str, int], List[int]] = {}
        self._marks: Set[int] = set()
        self._strays: List[str] = []
        self._has_conversation = False

    def read(self) -> Events:
        source = self._source
        if self._db.has("blobs") and not self._db.has("meta"):
            source.problem("its format may have changed: with no table meta, messages may be missing or out of order")
        yield from source.each(self._db.rows("meta"), self._on_meta)
        yield from source.each(self._rows(self._root.blobs(8)), self._note_times)
        listed = self._listed()
        yield from source.each(self._rows(listed), self._on_message)
        known = {digest.hex() for digest in listed}
        yield from source.each((row for row in self._db.rows("blobs") if row["id"] not in known), self._on_stray)
        if listed and self._strays:
            text = "rewound or summarised: the conversation no longer lists the messages " + ", ".join(self._strays)
            yield self._session.system("session", text)
        yield from source.each(self._rows(self._root.blobs(8)), self._on_turn)

    def _on_meta(self, row: Row) -> Events:
        if text_of(row["key"]) != "0":
            return
        value, session = text_of(row["value"]), self._session
        meta = self._source.loads(value if value.lstrip().startswith("{") else bytes.fromhex(value))
        session.id = meta.get("agentId") or session.id
        session.title, session.time = session.title or meta.get("name"), meta.get("createdAt") or session.time
        session.parent, session.model = dig(meta, "subagentInfo", "parentAgentId"), meta.get("lastUsedModel")
        runs_everything = meta.get("isRunEverything") or meta.get("mode") == "auto-run"
        mode = "unrestricted" if runs_everything else text_of(meta.get("approvalMode"))
        yield session.permission(mode, APPROVAL_MODES.get(mode, ""), text=f"permission mode when last saved: {mode}")
        self._root = self._fetch(bytes.fromhex(text_of(meta.get("latestRootBlobId") or "")))
        self._source.used()

    def _rows(self, digests: List[bytes]) -> Iterator[Row]:
        for digest in digests:
            row = self._db.first("blobs", id=digest.hex())
            if row is None:
                self._source.damaged(f"blob {digest.hex()[:64]} is listed, but is not in the store")
            else:
                yield row

    def _fetch(self, digest: bytes) -> Message:
        return Message(next((row["data"] for row in self._rows([digest] if digest else [])), None))

    def _listed(self) -> List[bytes]:
        """The ids of the messages in order, beginning with those that summaries have replaced."""
        current = self._root.blobs(1)
        archived: List[bytes] = []
        archives = self._rows(self._root.blobs(13))
        list(self._source.each(archives, lambda row: archived.extend(Message(row["data"]).blobs(1))))
        kept = set(current)
        return [digest for digest in archived if digest not in kept] + current

    def _note_times(self, row: Row) -> None:
        for kind, mark, time in _times_of(Message(row["data"]), self._fetch):
            if mark and time:
                self._times.setdefault((kind, hash(mark.strip())), []).append(time)

    def _time_of(self, kind: str, mark: str) -> Any:
        times = self._times.get((kind, hash(mark.strip())))
        return times.pop(0) if times else None

    def _on_message(self, row: Row) -> Events:
        message = as_message(self._source, row["data"])
        if message:
            self._marks.update(_hashes(message))
            for event in filter(None, self._messages.read(message)):
                self._has_conversation |= event.turn_type != "system"
                yield event

    def _on_stray(self, row: Row) -> Events:
        """A message that the root has dropped, unless it is an earlier form of one that it lists."""
        message, before = as_message(self._source, row["data"]), self._source.events
        if message and not (self._root.has(1) and self._marks.issuperset(_hashes(message))):
            yield from self._on_message(row)
        if self._source.events > before:
            self._strays.append(text_of(row["id"]))

    def _on_turn(self, row: Row) -> Events:
        turn = Message(row["data"])
        yield from _typed_command(self._session, turn, self._fetch)
        if not self._has_conversation:
            yield from _turn_events(self._session, turn, self._fetch)


def _hashes(message: Dict[str, Any]) -> Iterator[int]:
    return (hash((text_of(message["role"]), mark)) for mark in marks_of(message))


def read_meta(source: Source) -> Events:
    if not source.near("store.db"):
        time = source.config("json").get("updatedAtMs")
        yield _session(source).trace("its meta.json", time, certain=False)


def read_history(source: Source) -> Events:
    session = _session(source)

    def on_prompt(text: Any) -> Events:
        yield session.user(text, actor="person", twin=twin_of(session, text))

    return source.each(source.json(), on_prompt, ref="$")
