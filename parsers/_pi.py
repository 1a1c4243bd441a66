"""The session format of pi, which OpenClaw and Letta Code write too: a header, then entries that form a tree.

Every entry is read, not only the live branch: the commands on an abandoned one really ran.
"""

import re
from typing import Any, Dict, Iterable, List, NamedTuple, Optional, Set

from ._content import dig, text_of, to_json
from ._contract import Event, Events, Session, Source
from ._edits import Edit, plain_read
from ._speakers import Answers, sift
from ._time import borrowed, parse
from ._transcripts import Chain, check_version, expect

Record = Dict[str, Any]

READ = plain_read(
    r"\[Showing lines \d|\[\d+ more lines in file|\A\[Line \d+ is |\ARead image file|\[Read output capped"
)

SIGNATURE = (
    b'{"type":"session","version":',
    b'{"type":"message","id":"',
    b'{"type":"compaction","id":"',
    b'{"type":"branch_summary","id":"',
    b'{"type":"model_change","id":"',
)
_NEWEST_VERSION = 4
_SKILL = re.compile(r'<skill name="([^"]+)" location="[^"]+">\n.*?\n</skill>', re.DOTALL)
_ATTACHED_FILE = re.compile(r'<file name="[^"]+">.*?</file>\n?', re.DOTALL)
_SESSION_FILE = re.compile(r"(?:.*[/\\])?(?:\d{4}-[\dTZ-]+_)?(.+?)(?:\.jsonl.*)?", re.DOTALL)


class Verdict(NamedTuple):
    outcome: str
    exit_code: Any = None
    approval: str = ""


def session_id_in(path: Any) -> str:
    """The id in the name of a session file."""
    match = _SESSION_FILE.fullmatch(text_of(path)[-1000:])
    return match.group(1) if match else ""


class Transcript:
    """Reads entries. An agent's subclass says how its prompts are wrapped and how its tools report failure."""

    answers = Answers()
    marks_branches = True

    def __init__(self, source: Source, session_id: Any = "") -> None:
        self.source = source
        self.session = Session(source, session_id)
        self.time: Any = None  # of the entry in hand
        self.key: Any = None
        self._rank = self.session.rank
        self._began = 0
        self._last_id: Any = None
        self._chain = Chain(source)
        self._ids: Set[int] = set()

    def read(self, entries: Iterable[Any]) -> Events:
        yield from self.source.each(entries, self.on_entry)
        yield from self.breaks()

    def breaks(self) -> Events:
        return self._chain.breaks()

    def has(self, entry_id: Any) -> bool:
        return hash(text_of(entry_id)) in self._ids

    def rank_as(self, rank: int) -> None:
        self.session.rank = self._rank = rank

    def on_entry(self, entry: Record) -> Events:
        kind = entry["type"]
        self.time, self.key = entry.get("timestamp"), self.key_of(entry)
        if kind != "session":
            yield self._follow(entry)
        handler = _ENTRIES.get(kind)
        yield from getattr(self, handler)(entry) if handler else self.on_other(entry)

    def key_of(self, entry: Record) -> Any:
        """A fork repeats entries with their ids and times. The ids alone are short enough to recur."""
        return (entry.get("id"), entry["timestamp"]) if entry.get("timestamp") else None

    def part(self, *names: Any) -> Any:
        """The key of one of several events of the entry in hand."""
        return self.key and (self.key, *names)

    def _follow(self, entry: Record) -> Optional[Event]:
        """Place an entry in the tree. Gives a row where the conversation went back to an earlier point."""
        stamp = parse(self.time) if self._began else None
        inherited = bool(stamp and stamp.milliseconds < self._began)
        self.session.rank = self._rank + 1 if inherited else self._rank  # the session in which it happened keeps it
        parent, last, self._last_id = entry.get("parentId"), self._last_id, entry.get("id")
        # A fork, and whatever was recovered, are expected to have gaps.
        checked = not inherited and not self.source.recovered
        known = checked and self.has(parent)
        self._ids.add(hash(text_of(self._last_id)))
        link = {"uuid": entry.get("id"), "parentUuid": parent if checked else None, "timestamp": self.time}
        self._chain.add(self.session, link)
        is_root = checked and entry.get("parentId", "") is None
        if self.marks_branches and last and parent != last and (known or is_root):
            text = f"The conversation went back to {parent or 'its start'}; the entries after that were left behind."
            return self.session.system("session", text, self.time, key=self.part("rewind"), target="rewind")
        return None

    def on_header(self, header: Record) -> Events:
        if self._last_id:  # carved files may lie end to end
            self.session, self._last_id = Session(self.source), None
        session = self.session
        check_version(self.source, header.get("version"), _NEWEST_VERSION)
        session.id = self.id_of(header)
        session.project, session.time = header.get("cwd") or session.project, self.time
        origin = session_id_in(header.get("parentSession") or header.get("branchedFrom"))
        session.parent = session.parent or origin
        stamp = parse(self.time)
        self._began = stamp.milliseconds if stamp else 0
        text = f"session forked from {origin}" if origin else "session started"
        yield session.system("session", text, self.time, key=self.key, target="fork" if origin else "start")

    def id_of(self, header: Record) -> Any:
        return header["id"]

    def on_other(self, entry: Record) -> Iterable[Optional[Event]]:
        if entry["type"] not in ("thinking_level_change", "usage"):
            self.source.unknown(entry["type"])
        return ()

    def on_model(self, entry: Record) -> Iterable[Optional[Event]]:
        self.session.model = entry.get("modelId") or entry["model"]
        self.source.used()
        return ()

    def on_name(self, entry: Record) -> Iterable[Optional[Event]]:
        self.session.title = entry.get("name") or self.session.title
        self.source.used()
        return ()

    def on_summary(self, holder: Record) -> Events:
        yield self.session.system("compaction", holder["summary"], self.time, key=self.key, target="summary")

    def on_injection(self, holder: Record) -> Events:
        """What an extension put before the model."""
        yield self.session.system("context", holder["content"], self.time, key=self.key, name=holder.get("customType"))

    def on_remark(self, entry: Record) -> Events:
        """A bookmark, an extension's own data, or a change to what the model sees of an earlier entry."""
        facts = {name: value for name, value in entry.items() if name not in ("id", "parentId", "timestamp")}
        action = "context" if entry["type"] == "context_edit" else "other"
        yield self.session.system(action, to_json(facts), self.time, key=self.key, name=entry.get("customType"))

    def on_message(self, entry: Record) -> Events:
        message = entry["message"]
        self.time = self.time or message.get("timestamp")
        handler = _ROLES.get(message["role"])
        if message["role"] == "user":
            message["content"] = yield from sift(self.session, message["content"], self.time, self.key)
        if handler:
            yield from getattr(self, handler)(message)
        else:
            self.source.unknown(f"role:{message['role']}")

    def on_system(self, message: Record) -> Events:
        """The vendor's prompt is in `sections`, beside the instruction files, which alone can have been planted."""
        yield self.context(message.get("content"), "content")
        for name, text in (message.get("sections") or {}).items():
            if name not in _VENDOR_SECTIONS and not (name == "preamble" and _VENDOR_PREAMBLE.match(text_of(text))):
                yield self.context(text, name)

    def context(self, text: Any, *part: Any, actor: str = "") -> Optional[Event]:
        return self.session.system("context", text, self.time, key=self.part("context", *part), actor=actor)

    def on_user(self, message: Record) -> Events:
        yield self.session.user(message["content"], self.time, key=self.key)

    def expanded_prompt(self, text: str) -> Events:
        """A prompt, apart from the skill or the files that the program put before it."""
        session = self.session
        skill = _SKILL.match(text)
        if skill:
            command = "/skill:" + skill.group(1)
            yield session.system("slash_command", command, self.time, key=self.key, actor="person", target=command)
        start, inserted = 0, skill or _ATTACHED_FILE.match(text)
        while inserted:
            yield self.context(inserted.group(), start)
            start = inserted.end()
            inserted = _ATTACHED_FILE.match(text, start)
        yield session.user(text[start:].lstrip("\n") if start else text, self.time, key=self.key)

    def on_assistant(self, message: Record) -> Events:
        session, content = self.session, message["content"]
        session.model = message.get("model") or session.model
        for index, block in enumerate([{"type": "text", "text": content}] if isinstance(content, str) else content):
            kind = dig(block, "type")
            if kind == "toolCall":
                yield self.call(block.get("name"), block.get("id"), block.get("arguments"), index)
            elif kind == "thinking":
                expect(self.source, block, "thinking")
                yield session.thinking(block.get("thinking"), self.time, key=self.part(index))
            elif kind in ("text", "image"):
                yield session.assistant(block, self.time, key=self.part(index))
            else:
                self.source.unknown(f"block:{kind}")
        reason = message.get("stopReason")
        if reason in ("error", "aborted"):
            yield session.system("other", message.get("errorMessage"), self.time, key=self.key, target=reason)

    def call(self, name: Any, call_id: Any, arguments: Any, index: int = 0) -> Event:
        return self.session.call(name, call_id, arguments, self.time, key=self.part(call_id or index))

    def on_result(self, message: Record) -> Events:
        call_id, text = message["toolCallId"], text_of(message["content"])
        expect(self.source, message.get("nestedCalls"), "calls")
        yield from self._inner_calls(dig(message, "nestedCalls", "calls") or ())
        name = text_of(message.get("toolName")) or self.session.tool_of(call_id)
        verdict = self.judge(name, text, message)._asdict()
        result = self.session.result(call_id, text, self.time, key=self.part(call_id), name=name, **verdict)
        result.edits = self.kept_of_files(name, message.get("details")) or result.edits
        yield from self.answers.with_words(result)

    def kept_of_files(self, name: str, details: Any) -> List[Edit]:
        """An edit's patch has the lines around it, which must fit as well."""
        return [Edit(patch=details["patch"])] if name == "edit" and dig(details, "patch") else []

    def _inner_calls(self, calls: Iterable[Record]) -> Events:
        """The calls that a script made. They are stored when it ends, without their output."""
        for call in calls:
            event = self.call(call["name"], call.get("id"), call.get("arguments"))
            event.time = borrowed(self.time)
            if call.get("error"):
                yield event
                key = self.part(event.tool_use_id)
                verdict = self.judge(event.tool_name, text_of(call["error"]), {"isError": True})._asdict()
                yield self.session.result(event.tool_use_id, call["error"], event.time, key=key, **verdict)
            else:
                event.outcome = call["status"] if call.get("status") in ("ok", "error") else ""
                yield event

    def judge(self, name: str, text: str, message: Record) -> Verdict:
        failed = message.get("isError")
        return Verdict("error" if failed is True else "ok" if failed is False else "")

    def on_typed_command(self, message: Record) -> Events:
        expect(self.source, message, "output")
        outcome = "error" if message.get("cancelled") else ""
        yield from self.typed_command(
            message["command"], message.get("output"), Verdict(outcome, message.get("exitCode"))
        )

    def typed_command(self, command: Any, output: Any, verdict: Verdict, index: int = 0) -> Events:
        session, key = self.session, self.part("typed", index)
        arguments, target = {"command": command}, text_of(command)
        yield session.call("bash", None, arguments, self.time, key=key, actor="person", action="shell", target=target)
        yield session.result(session.last_call, output, self.time, key=key, actor="person", **verdict._asdict())


_VENDOR_SECTIONS = ("tools", "rules", "docs", "model", "cwd")
_VENDOR_PREAMBLE = re.compile(r"You are an? (?:expert )?coding assistant")
_ENTRIES = {
    "session": "on_header",
    "message": "on_message",
    "model_change": "on_model",
    "session_info": "on_name",
    "compaction": "on_summary",
    "branch_summary": "on_summary",
    "custom_message": "on_injection",
    "custom": "on_remark",
    "label": "on_remark",
    "context_edit": "on_remark",
}
_ROLES = {
    "user": "on_user",
    "assistant": "on_assistant",
    "toolResult": "on_result",
    "system": "on_system",
    "bashExecution": "on_typed_command",
    "custom": "on_injection",
    "hookMessage": "on_injection",
    "compactionSummary": "on_summary",
    "branchSummary": "on_summary",
}
