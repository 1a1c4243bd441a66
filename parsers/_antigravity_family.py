"""Which of Antigravity's conversations are subagents of which. A transcript marks a brief as typed by the person, so
without the subagent's database only its parent's transcript can say otherwise."""

import contextlib
import re
from typing import Any, Dict, Iterator, List, Optional, Tuple

from . import _time
from ._antigravity_steps import Step, from_line
from ._content import dig, maybe_json, text_of
from ._contract import Source, Unreadable

_TOOL = "invoke_subagent"
_CREATED = "Created the following subagent"
_CHILD = re.compile(r'"conversationId":\s*"([^"]{1,100})"')
_ANNOUNCEMENT = re.compile(r"\s*(?:(?:Created|Completed) At: \S+\s+){0,2}" + _CREATED)
_START_MILLISECONDS = 10 * 60_000  # how long a subagent may take to start, an approval included


def briefs(arguments: Dict[str, Any]) -> List[Any]:
    subagents = maybe_json(arguments["Subagents"])
    return [dig(item, "Prompt") or item for item in subagents] if isinstance(subagents, list) else [subagents]


class Family:
    def __init__(self) -> None:
        self._parents: Dict[str, str] = {}
        self._briefs: Dict[str, List[Tuple[str, Any]]] = {}  # by text: who wrote it, and when

    def learn(self, conversation: str, transcript: Source) -> None:
        for step in _steps_about_subagents(transcript):
            if step.kind == "tool" and not step.is_command and _ANNOUNCEMENT.match(step.text):
                self._parents.update(dict.fromkeys(_CHILD.findall(step.text), conversation))
            for call in step.calls:
                for brief in briefs(call.arguments) if call.name == _TOOL and dig(call.arguments, "Subagents") else ():
                    self._briefs.setdefault(text_of(brief).strip(), []).append((conversation, step.time))

    def parent_of(self, conversation: str, opening: Optional[Step]) -> str:
        """By its id, or else by a first prompt that repeats a brief just after it was given."""
        parent = self._parents.get(conversation, "")
        if not parent and opening:
            authors = self._briefs.get(opening.text.strip(), ())
            parent = next((name for name, time in authors if _is_just_after(opening.time, time)), "")
        return "" if parent == conversation else parent


def _is_just_after(start: Any, call: Any) -> bool:
    started, called = _time.parse(start), _time.parse(call)
    return not (started and called) or 0 <= started.milliseconds - called.milliseconds <= _START_MILLISECONDS


def _steps_about_subagents(transcript: Source) -> Iterator[Step]:
    """The transcript's own reading reports any damage."""
    with contextlib.suppress(OSError, Unreadable):
        for line in transcript.peek().lines():
            if _TOOL in line or _CREATED in line:
                with contextlib.suppress(AttributeError, LookupError, TypeError, ValueError):
                    yield from_line(transcript.loads(line), "transcript_full" not in transcript.relative)
