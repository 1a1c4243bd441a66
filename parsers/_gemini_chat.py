"""Gemini CLI's transcript: a log of changes, or in older releases (and early Qwen Code) one JSON document.

The log repeats itself. A message is written again when its tools finish; a resume lists the whole history again, at
times with new stamps; a compaction writes it again under new ids. Each event is taken from where it first stands.
"""

import re
from typing import Any, Dict, List, Optional, Set

from . import _gemini_calls as calls
from . import _gemini_parts as parts
from ._content import dig, text_of
from ._contract import Events, Held, Session, Source
from ._gemini_project import matching, project_of
from ._gemini_said import fingerprint, transcribed
from ._time import borrowed

Record = Dict[str, Any]
SIGNATURE = (b'{"sessionId":"', b'{"id":"', b'{"$set":{"', b'{"$rewindTo":"')
_MODELS = ("gemini", "qwen")
_NOTICES = ("info", "warning", "error")
_CANNED = ("Got it. Thanks for the", "Binary content received. Proceeding with analysis.")
_AFTER_SUMMARY = "Got it. Thanks for the additional context!"
_WORKSPACE = re.compile(r"^  - (.+)$", re.MULTILINE)


def is_chat_line(record: Record) -> bool:
    if "id" in record:
        is_message = record.get("type") in ("user", "gemini") and list(record)[:4] == [
            "id",
            "timestamp",
            "type",
            "content",
        ]
        return is_message and (record["type"] == "gemini" or isinstance(dig(record, "content", 0), dict))
    change = record.get("$set")
    if isinstance(change, dict):
        return set(change) in ({"lastUpdated"}, {"sessionId"}) or bool(dig(change, "messages", 0, "timestamp"))
    return "projectHash" in record or "$rewindTo" in record


class Chat:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.session = Session(source)
        self.is_subagent = False
        self.is_blank = True  # until the model has said something
        self.digest: Any = None
        self.seen: Set[Any] = set()  # the messages, and the calls of each, that have made their rows
        self.said: Set[int] = set()
        self.copied: Set[int] = set()  # apart until the copy ends, because it may say one thing twice
        self.answered: Set[Any] = set()
        self.held: Optional[Held] = None

    def header(self, record: Record) -> None:
        if self.session.id and record["sessionId"] != self.session.id:
            self.session = Session(self.source, project=self.session.project if self.source.name else "")
        session, folders = self.session, self.source.parts[:-1]
        session.id, session.time = record["sessionId"], session.time or record.get("startTime")
        session.title = record.get("summary") or session.title
        self.digest = record.get("projectHash")
        session.project = session.project or project_of(self.source, self.digest)
        self.is_subagent = record.get("kind") == "subagent" or folders[-2:-1] == ["chats"]
        session.parent = folders[-1] if folders[-2:-1] == ["chats"] else ""
        self.source.used()

    def line(self, record: Record) -> Events:
        if "type" in record or "id" in record:
            yield from self.message(record)
        elif "$set" in record:
            yield from self._change(record["$set"])
        elif "$rewindTo" in record:
            yield from self.release()
            text = f"rewound: message {record['$rewindTo']} and those after it were undone"
            yield self.session.system("session", text, key=record["$rewindTo"], target="rewind")
        elif "sessionId" in record:
            yield from self.release()
            self.header(record)
        else:
            self.source.unknown(next(iter(record), ""))

    def _change(self, fields: Record) -> Events:
        self.session.title = fields.get("summary") or self.session.title
        if "messages" in fields:
            yield from self.release()
            written = text_of(fields.get("lastUpdated"))
            yield from self.source.each(fields["messages"], self._listed, written, ref="$set.messages")
            self.end_copy()

    def end_copy(self) -> None:
        self.said |= self.copied
        self.copied.clear()

    @property
    def is_copying(self) -> bool:
        return self.session.rank > self.source.rank

    def _remember(self, *marks: int) -> None:
        (self.copied if self.is_copying else self.said).update(marks)

    def _listed(self, written: str, message: Record) -> Events:
        """A message of a whole list, which matters only if its own line is not there."""
        if message["id"] not in self.seen:
            time = message.get("timestamp")
            restamped = text_of(time)[:22] == written[:22]
            yield from self._copy(message, borrowed(time) if restamped else time)
            self.seen.add(message["id"])

    def message(self, message: Record) -> Events:
        if not self.session.id and self.source.name:  # the header is lost
            self.header({"sessionId": self.source.stem})
        kind, content = message["type"], message["content"]
        is_copy = kind in _MODELS and isinstance(content, list) and "model" not in message
        if is_copy and self.is_blank and self.source.name:
            # A new session that opens with a history has loaded a saved chat, which happened in another session.
            self.said.update(transcribed(self.source, before=text_of(self.session.time) or "0"))
        self.is_blank = self.is_blank and kind not in _MODELS
        if is_copy and self.held and text_of(content).startswith(_AFTER_SUMMARY):
            summary, self.held = self.held, None
            yield from self.source.each([summary], self._summary)
        yield from self.release(is_copy)
        if is_copy:
            yield from self._copy(message, borrowed(message.get("timestamp")))
            self.seen.add(message["id"])
        elif kind == "user":
            self.held = self.source.hold(message)  # only what follows tells a prompt from a copy of one
        else:
            yield from self._events(message, message.get("timestamp"), parts.parts_of(content))

    def release(self, is_copy: bool = False) -> Events:
        held, self.held = self.held, None
        if held:
            yield from self.source.each([held], self._held, is_copy)

    def _summary(self, message: Record) -> Events:
        key, content = message["id"], parts.parts_of(message["content"])
        self.seen.add(key)
        self.said.update(map(fingerprint, content))
        yield self.session.system("compaction", content, borrowed(message.get("timestamp")), key=key)

    def _held(self, is_copy: bool, message: Record) -> Events:
        time, content = message.get("timestamp"), parts.parts_of(message["content"])
        return self._copy(message, borrowed(time)) if is_copy else self._events(message, time, content)

    def _copy(self, message: Record, time: Any) -> Events:
        """The parts of a repeated history that nothing before it holds."""
        fresh = []
        for part in parts.parts_of(message["content"]):
            if "functionResponse" in part or fingerprint(part) not in self.said:
                fresh.append(part)
            elif "functionCall" in part:
                self.answered.add(part["functionCall"].get("id"))
        self.session.rank += 1
        try:
            yield from self._events(message, time, fresh)
        finally:
            self.session.rank -= 1

    def saved(self, message: Record) -> Events:
        """A message of a saved chat, which is in the model's own shape."""
        kind = "user" if message["role"] == "user" else "gemini"
        return self._copy({"id": None, "type": kind, "content": message["parts"]}, None)

    def _events(self, message: Record, time: Any, content: List[parts.Part]) -> Events:
        kind, key = message["type"], message["id"]
        is_new = key is None or key not in self.seen
        self.seen.add(key)
        if kind in _MODELS:
            self.session.model = message.get("model") or self.session.model
            yield from self._thoughts(message, time)
            yield from self._reply(content, time, key, is_new)
            yield from self._tool_calls(message, time)
        elif kind == "user":
            yield from self._user(message, content, time) if is_new else ()
        elif kind in _NOTICES:
            yield self.session.system("other", content, time, key=key, name=kind)
        else:
            self.source.unknown(kind)

    def _user(self, message: Record, content: List[parts.Part], time: Any) -> Events:
        session, key = self.session, message["id"]
        words = [part for part in content if "functionResponse" not in part]
        self._remember(*map(fingerprint, words))
        for response in (part["functionResponse"] for part in content if "functionResponse" in part):
            yield from self._response(response, time, _key(key, response))
        text = "\n".join(map(parts.part_text, words))
        if text.startswith("<session_context>"):
            key = (key, str(session.id))  # this message has the same id in every session
            session.project = session.project or matching(self.digest, _WORKSPACE.findall(text))
        if self.is_subagent:
            yield session.system("context", text, time, key=key, actor="agent")
        elif len(words) < len(content):
            yield session.system("context", text, time, key=key) if not self.is_copying else None
        else:
            yield from parts.prompt(session, words, time, key, message.get("displayContent"))

    def _thoughts(self, message: Record, time: Any) -> Events:
        for index, thought in enumerate(message.get("thoughts") or ()):
            key, subject = (message["id"], "thought", index), thought.get("subject")
            if key not in self.seen:
                self.seen.add(key)
                text = "\n".join(filter(None, (subject and f"**{subject}**", thought.get("description"))))
                yield self.session.thinking(text, thought.get("timestamp") or time, key=key)

    def _reply(self, content: List[parts.Part], time: Any, key: Any, is_new: bool) -> Events:
        for part in content:
            mark = fingerprint(part)
            if not is_new and mark in self.said:
                continue
            self._remember(mark)
            call, text = part.get("functionCall"), text_of(part.get("text"))
            if call:
                self.answered.discard(call.get("id"))
                yield self.session.call(call["name"], call.get("id"), call.get("args"), time, key=_key(key, call))
            elif text.startswith(_CANNED) and self.is_copying:
                continue
            elif part.get("thought"):
                yield self.session.thinking(text, time, key=key and (key, "thought", 0))
            else:
                yield self.session.assistant(parts.part_text(part), time, key=key)

    def _tool_calls(self, message: Record, time: Any) -> Events:
        for index, (call, began) in enumerate(calls.with_start(message.get("toolCalls") or (), time)):
            place, key = (message["id"], text_of(call.get("id")), index), _key(message["id"], call)
            if place not in self.seen:
                self.seen.add(place)
                self._remember(fingerprint({"functionCall": call}))
                yield calls.call_of(self.session, call, began, key)
            if (place, "result") not in self.seen and calls.has_ended(call):
                self.seen.add((place, "result"))
                self.answered.add(call.get("id"))
                yield calls.result_of(self.session, call, key)

    def _response(self, response: Record, time: Any, key: Any) -> Events:
        """The model's copy of a result, for when the call's own record of it is missing."""
        call_id = response.get("id")
        if call_id in self.answered or (self.is_copying and not self._awaits(call_id)):
            return
        self.answered.add(call_id)
        yield calls.result_in(self.session, response, time, key)

    def _awaits(self, call_id: Any) -> bool:
        return bool(self.session.tool_of(call_id or self.session.last_call))


def _key(message_id: Any, call: Record) -> Any:
    return message_id and call.get("id") and (message_id, str(call["id"]))


def read_log(source: Source) -> Events:
    chat = Chat(source)
    yield from source.each(source.jsonl(), chat.line)
    yield from chat.release()


def read_document(source: Source) -> Events:
    chat, document = Chat(source), source.json()
    chat.header({"sessionId": source.stem, **document})
    yield from source.each(document["messages"], chat.message, ref="messages")
    yield from chat.release()
