"""Transcripts in which each record names the one before it (`uuid`, `parentUuid`), so that a cut leaves a gap."""

from typing import Any, Dict, Set, Tuple

from ._event import Events
from ._session import Session
from ._source import Source

_REMEMBERED = 400_000  # past this many records the file is no longer checked, so that memory stays bounded
_REPORTED = 1000


class Chain:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._seen: Set[int] = set()
        self._missing: Dict[str, Tuple[Session, Any, int]] = {}

    def add(self, session: Session, record: Dict[str, Any]) -> None:
        seen, parent = self._seen, record.get("parentUuid")
        if len(seen) >= _REMEMBERED:
            return
        if type(parent) is str and hash(parent) not in seen and len(self._missing) < _REPORTED:
            # A subagent's or a fork's first record may rightly hang from another file.
            hangs_elsewhere = not seen and (record.get("isSidechain") or "forkedFrom" in record)
            if not hangs_elsewhere:
                self._missing.setdefault(parent, (session, record.get("timestamp"), self._source.line))
        seen.add(hash(record.get("uuid")))

    def breaks(self) -> Events:
        """Asked at the end, because a parent is sometimes written after its child."""
        source = self._source
        cause = "removed or damaged" if source.ledger.damaged else "removed, or never written to this file"
        for parent, (session, time, line) in self._missing.items():
            if hash(parent) not in self._seen:
                source.line = line
                text = f"This record follows {parent}, which is not in the transcript: records before it were {cause}."
                yield session.system("session", text, time, key=("break", parent), target="chain_break")
