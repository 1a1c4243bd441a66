"""Which session is whose subagent, and which sessions an id on the command line means."""

from typing import Dict, Iterable, Iterator, List, Sequence, Set

from ..errors import Fatal
from .saved_rows import KEY_FIELDS, Row, SessionKey, session_of

_ID = KEY_FIELDS.index("session_id")


class SessionTree:
    def __init__(self, sessions: Iterable[Row]) -> None:
        self._keys: List[SessionKey] = []
        self._parents: Dict[SessionKey, SessionKey] = {}
        self._origins_of_forks: Dict[SessionKey, SessionKey] = {}
        for session in sessions:
            self._keys.append(session_of(session))
            if session.get("parent_session_id"):
                # A fork names a parent too. It is prompted, whereas a subagent's brief is never a prompt.
                links = self._origins_of_forks if session["counts"].get("user") else self._parents
                links[self._keys[-1]] = session_of({**session, "session_id": str(session["parent_session_id"])})

    def lineage(self, key: SessionKey) -> Iterator[SessionKey]:
        """The session, the one whose subagent it is, and so on. Evidence may hold a loop."""
        seen = set()
        while key not in seen:
            yield key
            seen.add(key)
            key = self._parents.get(key, key)

    def root(self, key: SessionKey) -> SessionKey:
        return list(self.lineage(key))[-1]

    def ids(self) -> Set[str]:
        return {key[_ID] for key in self._keys} - {""}

    def whole_id(self, wanted: str) -> str:
        """The id itself, or the one that starts so; nothing if there is none. Subagents' ids may start alike."""
        matching = [key for key in self._keys if wanted and key[_ID].startswith(wanted)]
        if any(key[_ID] == wanted for key in matching):
            return wanted
        keys = set(matching)
        ids = sorted(
            {key[_ID] for key in keys if len(keys.intersection(self.lineage(key))) == 1} or {key[_ID] for key in keys}
        )
        if ids[1:]:
            raise Fatal(f"{len(ids)} sessions start with {wanted!r}, such as {' and '.join(ids[:2])}")
        return "".join(ids)

    def with_subagents(self, ids: Sequence[str]) -> Set[SessionKey]:
        """A copied home has one id under more than one user."""
        return {key for key in self._keys if any(above[_ID] in ids for above in self.lineage(key))}

    def forks_of(self, keys: Set[SessionKey]) -> List[str]:
        return sorted(
            {key[_ID] for key, origin in self._origins_of_forks.items() if origin in keys and key not in keys}
        )
