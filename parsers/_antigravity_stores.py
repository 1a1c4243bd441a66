"""The files of one Antigravity conversation, read together so that each step counts once."""

import contextlib
import itertools
import re
from typing import Any, Dict, List, Tuple

from . import _time
from ._antigravity_events import Conversation
from ._antigravity_family import Family
from ._antigravity_steps import Step, from_line, from_protobuf
from ._content import dig, maybe_json, text_of
from ._contract import Events, Files, Held, Row, Source, Unreadable
from ._platform import expect_column
from ._protobuf import Message
from ._tools import path_of
from ._transcripts import peek_json

DATABASE = "conversations/*.db"
_LOGS = "brain/*/.system_generated/logs/"
# From the least to the most complete.
_TRANSCRIPTS = (
    _LOGS + "overview.txt",
    _LOGS + "chunks/transcript/*.jsonl",
    _LOGS + "transcript.jsonl",
    _LOGS + "chunks/transcript_full/*.jsonl",
    _LOGS + "transcript_full.jsonl",
)
FILES = (DATABASE, *_TRANSCRIPTS)
_PLACE = re.compile(r"(.*?)(?:conversations/([^/]+)\.db\Z|brain/([^/]+)/)", re.IGNORECASE | re.DOTALL)
_REWOUND = "A later step took the place of the turn that starts here, as happens when a conversation is rewound."
_SUBAGENT_SOURCE = 16
_SAME_STEP_MILLISECONDS = 1500


def place_of(path: str) -> Tuple[str, str]:
    """The agent's folder and the conversation's id."""
    match = _PLACE.match(path)
    return (match.group(1), match.group(2) or match.group(3)) if match else (path, "")


def read_conversations(files: Files) -> Events:
    """All those of one folder, since a parent's transcript is what marks its subagents."""
    family = Family()
    for transcript in files.matching(_TRANSCRIPTS):
        family.learn(_name_of(transcript), transcript)
    for _, own in itertools.groupby(sorted(files, key=_name_of), _name_of):
        yield from _read_conversation(Files(own), family)


def _name_of(source: Source) -> str:
    return place_of(source.relative)[1]


def _read_conversation(files: Files, family: Family) -> Events:
    reader = _Reader(files[0])
    for pattern in _TRANSCRIPTS:
        yield from files.matching(pattern).each(reader.gather_lines, files.matching(pattern))
    reader.find_parent(family)
    yield from files.matching(DATABASE).each(reader.read_database)
    yield from reader.remaining_lines()


def workspace_in(row: Row) -> str:
    return path_of(dig(maybe_json(row["workspace_uris"]), 0))


class _Reader:
    def __init__(self, source: Source) -> None:
        folder, name = place_of(source.relative)
        self.chat = Conversation(source, name)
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
                chat.project, chat.title, chat.parent = workspace_in(row), row["title"], row["parent_conversation_id"]
        chat.project = chat.project or dig(peek_json(source.near(f"{folder}conversations/{chat.id}.meta")), "cwd")
        with contextlib.suppress(OSError, Unreadable):
            if history and not chat.project:
                named = (dig(maybe_json(line), "workspace") for line in history.peek().lines() if chat.id in line)
                chat.project = next(filter(None, named), "")
        latest = peek_json(source.near(folder + "cache/last_conversations.json"))
        if isinstance(latest, dict) and not chat.project:
            chat.project = next((workspace for workspace, name in latest.items() if name == chat.id), "")

    def find_parent(self, family: Family) -> None:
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
        step = from_line(line, "transcript_full" not in source.relative)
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
        number, step = int(row["idx"]), from_protobuf(Message(row["step_payload"]), row["step_type"], row["status"])
        versions = self.lines.get(number, {})
        for name, held in list(versions.items()):
            copy = held.record[1]
            if _is_same(step, copy):
                versions.pop(name).source.ignore()
                step = _completed(step, copy)
        self.stored.append(number)
        # A fork copies steps with their times, to the microsecond. The conversation in which they ran keeps them.
        self.chat.rank = int(bool(step.time) and step.time < self.created - 1)
        key = (step.time if step.time and step.time % 1 else (self.chat.id, step.time), number)
        yield from self.chat.events(step._replace(model=models.get(number, step.model)), key, number)

    def remaining_lines(self) -> Events:
        """The steps that only a transcript has. One whose number the database has given to another was rewound."""
        chat, stored = self.chat, set(self.stored)
        chat.rank, chat.secondary = 0, bool(stored)
        held = [line for number in sorted(self.lines) for line in self.lines[number].values()]
        if any(len(versions) > 1 for versions in self.lines.values()):
            held.sort(key=lambda line: _time.parse(line.record[1].time) or _time.Stamp(0))

        def on_line(pair: Tuple[int, Step]) -> Events:
            number, step = pair
            is_latest = list(self.lines[number].values())[-1].record is pair
            if step.kind == "prompt" and (number in stored or not is_latest):
                yield chat.system("session", _REWOUND, _time.borrowed(step.time))
            yield from chat.events(step, (chat.id, number, text_of(step.time)), number)

        return chat.source.each(held, on_line)


def _on_generation(models: Dict[int, str], row: Row) -> None:
    data = Message(row["data"])
    models.update(dict.fromkeys(data.integers(2), data.text(1, 21) or data.text(1, 19)))


def _is_same(step: Step, copy: Step) -> bool:
    stored, written = _time.parse(step.time), _time.parse(copy.time)
    if not stored or not written or (step.text and step.text.strip() == copy.text.strip()):
        return True
    return abs(stored.milliseconds - written.milliseconds) <= _SAME_STEP_MILLISECONDS


def _completed(step: Step, copy: Step) -> Step:
    """The transcript has each result as the model saw it, which serves where the database's cannot be decoded."""
    if step.kind.startswith("step:"):
        return copy._replace(time=step.time or copy.time)
    if step.kind == "tool" and copy.text and (step.is_rough or not step.text):
        step = step._replace(text=copy.text)
    elif step.is_command and step.exit_code is None and copy.text:
        step = step._replace(text=copy.text if step.text.strip() in copy.text else step.text)
    return step._replace(model=copy.model, time=step.time or copy.time)
