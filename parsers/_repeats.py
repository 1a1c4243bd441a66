"""Keys for stores that copy a conversation without giving its events ids."""

import hashlib
from typing import Any, Dict, Iterable, Optional, Tuple

from ._content import text_of
from ._contract import Event, Events


def fingerprint(text: Any) -> str:
    return hashlib.sha256(text_of(text).encode("utf-8", "surrogatepass")).hexdigest()[:24]


class Repeats:
    """Names an event by its content and how often that came before: copies meet, and true repeats stay apart."""

    def __init__(self) -> None:
        self._counts: Dict[Tuple[Any, ...], int] = {}

    def keyed(self, events: Iterable[Optional[Event]], *scope: Any) -> Events:
        """`scope` must be the same in every copy, and differ between conversations."""
        for event in events:
            if event:
                name = (*map(text_of, scope), event.turn_type, event.tool_use_id, fingerprint(event.text))
                self._counts[name] = self._counts.get(name, 0) + 1
                event.key = (*name, self._counts[name])
            yield event
