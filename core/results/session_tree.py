"""Which session started which."""

from typing import Dict, Iterable, Iterator

from .saved_rows import Row, SessionKey, session_of


class SessionTree:
    def __init__(self, sessions: Iterable[Row]) -> None:
        self._parents: Dict[SessionKey, SessionKey] = {
            session_of(session): session_of({**session, "session_id": session["parent_session_id"]})
            for session in sessions
            if session.get("parent_session_id")
        }

    def lineage(self, key: SessionKey) -> Iterator[SessionKey]:
        """The session, its parent, and so on. Evidence may hold a loop."""
        seen = set()
        while key not in seen:
            yield key
            seen.add(key)
            key = self._parents.get(key, key)

    def root(self, key: SessionKey) -> SessionKey:
        return list(self.lineage(key))[-1]
