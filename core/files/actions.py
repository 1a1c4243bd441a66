"""What was done to files, in order: each call with its result, its edits and the prompt behind it."""

import collections
import copy
import itertools
import os
from typing import Callable, Deque, Dict, Iterable, Iterator, List, Sequence, Tuple

from ..results import edits_file, rowformat, saved_rows
from ..results.edits_file import Edit
from ..results.saved_rows import Row, SessionKey, session_of

FILE_ACTIONS = ("read", "write", "delete")
OPAQUE_ACTIONS = ("code", "mcp", "hook")  # they may change files, and do not say which
_FOLLOWED = frozenset((*FILE_ACTIONS, "shell", *OPAQUE_ACTIONS))
_SPEECH = (b',"turn_type":"assistant"', b',"turn_type":"thinking"')
_PATHS = ("path", "moved_to")
# How long a call keeps its place in the line while it waits for a result that may never come.
_MOST_WAITING = 20_000
_MOST_WAITING_CHARACTERS = 1 << 25


class Action:
    """`row` is the call's, less its text. For what belongs to no call, `action` and `target` are empty."""

    def __init__(self, row: Row, edits: Sequence[Edit], prompt: str) -> None:
        self.row = row
        self.edits = edits
        self.prompt = prompt
        self.directory: str = row["project_path"]  # what a relative path starts from
        self.outcome: str = row["outcome"]
        self.result = row  # that of its result, once it has come
        self.result_edits: Sequence[Edit] = ()
        self.is_waiting = row["turn_type"] == "tool_use" and not self.outcome
        self.is_echo = False  # a command that ran while other things happened comes again where it ended
        self.size = len(row["target"]) + _size(edits)

    def files(self, absolute: Callable[[str], str]) -> List[Edit]:
        """An edit for each file, with its whole path and its operation, from all that the call and its result say."""
        named = [path for path in self.row["target"].split("\n") if path] if self.row["action"] in FILE_ACTIONS else []
        only = named[0] if len(named) == 1 else ""

        def placed(edits: Sequence[Edit]) -> List[Edit]:
            found = ({"path": only, **edit} for edit in edits if edit.get("operation") != "run")
            return [
                {**edit, **{name: absolute(edit[name]) for name in _PATHS if name in edit}}
                for edit in found
                if edit["path"]
            ]

        edits = placed(self.edits) or placed([{"path": path} for path in named])
        by_path = {edit["path"]: edit for edit in edits}
        for more in placed(self.result_edits):
            if more["path"] in by_path:
                by_path[more["path"]].update(more)
            else:
                edits.append(more)
        return [{"operation": self.row["action"], **edit} for edit in edits]

    def run(self) -> Edit:
        """What is known of a command: its directory as `path`, and what it printed as `after`."""
        edits = (*self.edits, *self.result_edits)
        return {name: value for edit in edits if edit.get("operation") == "run" for name, value in edit.items()}


def read(directory: str) -> Iterator[Action]:
    """From the timeline.jsonl and edits.jsonl that this run wrote."""
    prompts, line = _Prompts(), _Line()
    directories: Dict[SessionKey, str] = {}
    for row, skipped, edits in _rows_with_edits(directory):
        prompt = prompts.behind(row, skipped)
        if row["turn_type"] == "tool_result":
            line.finish(row, edits)
        elif edits or (row["action"] in _FOLLOWED and (row["turn_type"] == "tool_use" or row["session_id"])):
            action = Action(row, edits, prompt)
            action.directory = directories.get(session_of(row), action.directory)
            line.add(action)
        else:
            if row["action"] == "session" and row["tool_name"] == "cwd":
                directories[session_of(row)] = row["target"]
            continue
        yield from line.ready()
    yield from line.actions


class _Line:
    """Actions in the order of their calls, each held until its result has come."""

    def __init__(self) -> None:
        self.actions: Deque[Action] = collections.deque()
        self._waiting: Dict[Tuple[SessionKey, str], Action] = {}
        self._size = 0

    def add(self, action: Action) -> None:
        self.actions.append(action)
        self._size += action.size
        if action.is_waiting:
            key = _call_of(action.row)
            self._waiting.get(key, action).is_waiting = key not in self._waiting  # an id that is used again
            self._waiting[key] = action

    def finish(self, result: Row, edits: Sequence[Edit]) -> None:
        action = self._waiting.pop(_call_of(result), None)
        if action is None:
            return
        action.outcome, action.result, action.result_edits, action.is_waiting = result["outcome"], result, edits, False
        action.size += _size(edits)
        self._size += _size(edits)
        if action.row["action"] not in FILE_ACTIONS and action is not self.actions[-1]:
            echo = copy.copy(action)
            echo.is_echo = True
            self.add(echo)

    def ready(self) -> Iterator[Action]:
        actions = self.actions
        while actions and (
            not actions[0].is_waiting or len(actions) > _MOST_WAITING or self._size > _MOST_WAITING_CHARACTERS
        ):
            action = actions.popleft()
            self._size -= action.size
            if action.is_waiting:
                del self._waiting[_call_of(action.row)]
            yield action


class _Prompts:
    """The latest prompt of each session. A subagent has the one that its parent had when it was briefed."""

    def __init__(self) -> None:
        self._latest: Dict[SessionKey, Tuple[str, int]] = {}  # with the sequence of the session's latest row

    def behind(self, row: Row, skipped: int) -> str:
        """`skipped` counts the rows of its session, since the last one, that were not worth decoding."""
        session = session_of(row)
        prompt, sequence = self._latest.get(session, ("", 0))
        if not row["event_id"]:
            return prompt
        is_brief = row["actor"] == "agent" and (row["action"] == "context" or row["turn_type"] == "user")
        if not is_brief and (row["turn_type"] == "user" or row["action"] == "slash_command"):
            prompt = row["event_id"]
        elif row["sequence"] != sequence + skipped + 1:
            prompt = ""  # a filter took rows away, and a newer prompt may have been among them
        elif row["parent_session_id"] and (is_brief or not sequence):
            prompt = self._latest.get(session_of({**row, "session_id": row["parent_session_id"]}), ("", 0))[0]
        self._latest[session] = prompt, row["sequence"]
        return prompt


def _rows_with_edits(directory: str) -> Iterator[Tuple[Row, int, Sequence[Edit]]]:
    has_edits = os.path.exists(os.path.join(directory, edits_file.NAME))
    records = saved_rows.read(directory, edits_file.NAME) if has_edits else iter(())
    record = next(records, None)
    with open(os.path.join(directory, "timeline.jsonl"), "rb", 1 << 20) as timeline:
        for row, skipped in _without_speech(timeline):
            while record and not record["event_id"] and _when(record) < _when(row):
                yield {**rowformat.BLANK, **record}, 0, record["edits"]
                record = next(records, None)
            if record and record["event_id"] == row["event_id"] and session_of(record) == session_of(row):
                yield row, skipped, record["edits"]
                record = next(records, None)
            else:
                yield row, skipped, ()
    while record:
        yield {**rowformat.BLANK, **record}, 0, record["edits"]
        record = next(records, None)


def _without_speech(timeline: Iterable[bytes]) -> Iterator[Tuple[Row, int]]:
    """Replies and thoughts touch no file, and are only counted."""
    skipped: Dict[bytes, int] = {}
    for line in timeline:
        session = line[line.index(b',"host":') : line.index(b',"parent_session_id":')]
        if line.startswith(_SPEECH, line.index(b',"turn_type":')):
            skipped[session] = skipped.get(session, 0) + 1
        else:
            yield _without_text(line), skipped.pop(session, 0)


def _without_text(line: bytes) -> Row:
    """The text is most of the bytes, and is not needed. Inside a string a quote is escaped, so these are the keys."""
    return rowformat.load(line[: line.index(b',"text":')] + line[line.rindex(b',"source_file":') :])


def _when(row: Row) -> str:
    return row["timestamp_utc"] or "~"


def _call_of(row: Row) -> Tuple[SessionKey, str]:
    return session_of(row), row["tool_use_id"]


def _size(edits: Sequence[Edit]) -> int:
    texts = (text for edit in edits for text in itertools.chain(edit.values(), *edit.get("replacements", ())))
    return sum(len(text) for text in texts if type(text) is str) if edits else 0
