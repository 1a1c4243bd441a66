"""OpenClaw's trace of each run. It repeats the conversation, cut short, so it serves when the transcript is gone."""

from typing import Any, Set

from ._content import dig, text_of
from ._contract import Events, Source
from ._openclaw_transcript import About, OpenClawTranscript
from ._pi import Record
from ._settings import list_of
from ._time import borrowed

RANK = 3
_SCHEDULED_TRIGGERS = ("cron", "heartbeat")


class Trajectory:
    """The trace of one session. Without `with_speech`, another store has its prompts and replies."""

    def __init__(self, source: Source, session_id: Any, key: Any, with_speech: bool = True) -> None:
        self._transcript = OpenClawTranscript(source, session_id, About(text_of(key)))
        self._transcript.rank_as(RANK)
        self._transcript.session.secondary = True
        self._with_speech = with_speech
        self._trigger: Any = None
        self._has_tool_events = False
        self._in_snapshots: Set[str] = set()

    def on_record(self, record: Record) -> Events:
        transcript, session = self._transcript, self._transcript.session
        session.project = record.get("workspaceDir") or session.project
        session.model = record.get("modelId") or session.model
        transcript.time = record["ts"]
        transcript.key = ("trajectory", session.id, record["ts"], record.get("seq"))
        for event in self._events(record["type"], record.get("data") or {}):
            if event:
                event.fallback = True
            yield event

    def _events(self, kind: str, data: Record) -> Events:
        """The trace has many more types, all of them diagnostics."""
        transcript, session = self._transcript, self._transcript.session
        if kind == "session.started":
            self._trigger = data.get("trigger")
        elif kind == "prompt.submitted":
            yield session.trace("its trajectory", transcript.time)
            yield from self._on_prompt(data.get("prompt")) if self._with_speech else ()
        elif kind == "tool.call":
            self._has_tool_events = True
            yield transcript.call(data["name"], data.get("toolCallId"), data.get("args", data.get("arguments")))
        elif kind == "tool.result":
            yield from transcript.on_result(_as_message(data))
        elif kind == "model.completed":
            yield from () if self._has_tool_events else self._on_snapshot(data.get("messagesSnapshot"))
            for index, text in enumerate(data.get("assistantTexts") or () if self._with_speech else ()):
                yield session.assistant(text, borrowed(transcript.time), key=transcript.part(index))

    def _on_prompt(self, prompt: Any) -> Events:
        transcript = self._transcript
        if self._trigger in _SCHEDULED_TRIGGERS:
            yield transcript.session.user(prompt, transcript.time, key=transcript.key, actor="program")
        else:  # the rows for its context are left out: they would repeat a transcript's
            yield from (e for e in transcript.on_user({"content": prompt}) if e and e.turn_type == "user")

    def _on_snapshot(self, messages: Any) -> Events:
        """Older releases have calls only in the copy of the whole conversation that ends each run."""
        transcript, ended, key = self._transcript, self._transcript.time, self._transcript.key
        is_new = False  # a result goes with the reply before it, since its own time changes from copy to copy
        for index, message in enumerate(list_of(messages)):
            role, stamp, transcript.key = dig(message, "role"), dig(message, "timestamp"), (key, index)
            if role == "assistant":
                is_new = text_of(stamp) not in self._in_snapshots
                self._in_snapshots.add(text_of(stamp))
                transcript.time = borrowed(stamp)  # of the request, not of the reply
                for block in message["content"] if is_new else ():
                    if dig(block, "type") == "toolCall":
                        yield transcript.call(block["name"], block.get("id"), block.get("arguments"))
            elif role == "toolResult" and is_new:
                transcript.time = stamp
                yield from transcript.on_result(message)
        transcript.time, transcript.key = ended, key


def _as_message(data: Record) -> Record:
    result = data.get("result", data.get("output"))
    content = dig(result, "content") or result
    failed = not data["success"] if "success" in data else data.get("isError")
    message = {"toolCallId": data.get("toolCallId"), "toolName": data.get("name"), "isError": failed}
    return {**message, "content": content, "details": dig(result, "details")}
