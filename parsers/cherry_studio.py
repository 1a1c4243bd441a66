"""Cherry Studio's agents keep Claude Code's transcripts, which do not show whether a person or a schedule gave a
prompt. Its ordinary chats are in the app's own stores, and are not read.

A reply is written again and again as it grows, and only its last state is given.
"""

from typing import Any, Dict, List, Optional

from ._claude import TOOLS, Transcript
from ._claude_forks import without_entrypoint
from ._claude_stores import SKIPS, stores
from ._content import dig
from ._contract import Event, Events, Parser, Source


class StreamedTranscript(Transcript):
    def __init__(self, source: Source) -> None:
        super().__init__(source)
        self.reply: Any = None  # the id that the states of one reply share
        self.parts: List[Event] = []

    def on_state(self, record: Dict[str, Any]) -> Events:
        reply = record.get("requestId") or dig(record, "message", "id")
        if not reply or reply != self.reply:
            yield from self.release()
        self.reply = reply
        for event in filter(None, self.on_assistant(record)):
            self.parts = [part for part in self.parts if not _grew_into(part, event)] + [event]

    def on_prompt(self, record: Dict[str, Any]) -> Events:
        yield from self.release()
        yield from self.on_user(record)

    def release(self) -> List[Optional[Event]]:
        parts, self.parts = self.parts, []
        return list(parts)


def _grew_into(earlier: Event, later: Event) -> bool:
    if earlier.turn_type != later.turn_type:
        return False
    if later.turn_type == "tool_use":
        return earlier.tool_use_id == later.tool_use_id
    return later.text.startswith(earlier.text)


def read_transcript(source: Source) -> Events:
    transcript = StreamedTranscript(source)
    handlers = {"assistant": StreamedTranscript.on_state, "user": StreamedTranscript.on_prompt}
    yield from transcript.read(without_entrypoint(source), handlers)
    yield from transcript.release()


PARSER = Parser(
    agent="cherry-studio", validated="notes", stores=stores("claude", read_transcript), tools=TOOLS, skips=SKIPS
)
