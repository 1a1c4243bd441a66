"""What n8n's memory nodes handed to a model. It reaches back to turns whose executions were pruned or never saved."""

import collections
from typing import Any, Counter, Dict, List, Set, Tuple

from ._chat import langchain_message, unwrapped
from ._content import dig, text_of
from ._contract import Events, Held, Session, Source
from ._platform import mappings_in
from ._settings import list_of
from ._time import borrowed
from ._transcripts import fingerprint

_SPEECH = ("user", "assistant")
_SPOKEN_ROLES = ("human", "ai")


class Memory:
    """Each run repeats a window of the chat, and the window names no chat. So messages are known by their text."""

    def __init__(self) -> None:
        self._told: Set[str] = set()
        self._most: Dict[str, int] = {}  # per text, how often one window has held it
        self._waiting: List[Held] = []

    def noting(self, events: Events) -> Events:
        for event in events:
            if event and event.turn_type in _SPEECH:
                self._told.add(_mark(event.text))
            yield event

    def on_run(self, session: Session, given: List[Any], returned: List[Any], time: Any) -> None:
        """A turn that a run saves is its own execution's, though the workflow may have reworded the prompt."""
        for saved in (item for item in given if dig(item, "action") == "saveContext"):
            parts = mappings_in([saved.get("input"), saved.get("output")])
            self._told.update(_mark(text) for part in parts for text in part.values() if isinstance(text, str))
        for item in (item for item in returned if dig(item, "action") == "loadMemoryVariables"):
            window: Counter[str] = collections.Counter()
            for message in list_of(item.get("chatHistory")):
                role, fields = unwrapped(message)
                mark = _mark(fields.get("content"))
                window[mark] += 1
                if role in _SPOKEN_ROLES and mark not in self._told and window[mark] > self._most.get(mark, 0):
                    self._most[mark] = window[mark]
                    self._waiting.append(session.source.hold((session, time, mark, message)))

    def lost_turns(self, source: Source) -> Events:
        """Asked last, since executions are not read in order. They lie in the first execution that recalled them."""

        def on_message(recalled: Tuple[Session, Any, str, Dict[str, Any]]) -> Events:
            session, time, mark, message = recalled
            session.secondary, session.started = True, ""
            return iter(()) if mark in self._told else langchain_message(session, borrowed(time), message)

        return source.each(self._waiting, on_message)


def _mark(content: Any) -> str:
    return fingerprint(text_of(content).strip())
