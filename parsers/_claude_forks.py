"""The records that `claude --fork-session` copied. They keep their ids and times, and nothing marks them as copies.

What gives them away is the head of the file, which is written first and already knows the fork's own first prompt: a
headless run queues it there, and an interactive one lists a snapshot for every prompt up to it.
"""

import itertools
from typing import Any, Dict, Optional

from ._content import text_of
from ._contract import Source, Unreadable

Record = Dict[str, Any]
_LONGEST_HEAD = 1000


class Inheritance:
    def __init__(self) -> None:
        self.first_id: Any = None
        self.writer: Any = None  # the session that the last copied reply names; after /clear it is an earlier one
        self.has_replies = False
        self.is_over = False  # no later record can be a copy, or name the parent
        self._queued_at = ""
        self._snapshots = 0
        self._own_from: Any = None

    def note_head(self, record: Record) -> None:
        if self.first_id:
            return
        if record.get("type") == "file-history-snapshot":
            self._snapshots += 1
            self._own_from = record.get("messageId") if self._snapshots > 1 else None
        elif record.get("operation") == "enqueue":
            self._queued_at = self._queued_at or text_of(record.get("timestamp"))

    def predates_run(self, record: Record) -> bool:
        return "" < text_of(record.get("timestamp")) < self._queued_at if self._queued_at else False

    def is_copy(self, record: Record) -> bool:
        """To be asked of each conversation record, in order."""
        self.first_id = self.first_id or record.get("uuid")
        if not (self._own_from or self._queued_at):
            self.is_over = bool(self.first_id) and not self.has_replies
            return False
        if record.get("uuid") == self._own_from:
            self._own_from = None
        if not (self._own_from or self.predates_run(record)):
            self._queued_at = ""
            return False
        if record["type"] == "assistant":
            self.has_replies, self.writer = True, record.get("session_id")
        return True

    def parent(self, source: Source) -> str:
        """Of the transcripts that start with the same record, the one that the copies name, or else the original."""
        self.has_replies = False
        beside = (other for other in source.find("*.jsonl") if other.parts[:-1] == source.parts[:-1])
        kin = {other.stem: _starts_with_copy(other, self.first_id) for other in beside if other is not source}
        if kin.get(text_of(self.writer)) is not None:
            return text_of(self.writer)
        originals = [name for name, is_copy in kin.items() if is_copy is False]
        return originals[0] if len(originals) == 1 else ""


def _starts_with_copy(source: Source, first_id: Any) -> Optional[bool]:
    """None unless the first conversation record has this id."""
    inheritance = Inheritance()
    try:
        for record in itertools.islice(source.peek().jsonl(), _LONGEST_HEAD):
            if "uuid" in record and "type" in record:
                return (inheritance.is_copy(record) or "forkedFrom" in record) if record["uuid"] == first_id else None
            inheritance.note_head(record)
    except (OSError, Unreadable):  # reported where that file itself is read
        pass
    return None
