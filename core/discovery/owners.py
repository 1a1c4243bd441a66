"""Whose a path is, when it lies outside the tables of any home."""

from typing import Dict, List, Set

from ..fs.root import Root
from .bases import Site

_FIRST_MACOS_UID = 501


class Owners:
    def __init__(self, root: Root, homes: List[Site]) -> None:
        self._root, self._homes = root, homes
        self._namers: Dict[str, Set[str]] = {}

    def note(self, local: str, user: str) -> None:
        """Remember that a user's own files name a path."""
        self._namers.setdefault(local, set()).add(user)

    def of(self, local: str) -> str:
        """The one user whose files name it, else the enclosing home's, else the file's owner, else nobody."""
        namers = self._namers.get(local, set())
        if len(namers) == 1:
            return next(iter(namers))
        around = [home for home in self._homes if self._root.fs.is_within(local, home.local)]
        if around:
            return max(around, key=lambda home: len(home.local)).user
        return self._root.owner(local) or self._macos_owner(local)

    def _macos_owner(self, local: str) -> str:
        """macOS keeps people out of `etc/passwd`, but each of them owns a home."""
        uid = self._uid(local)
        if not self._root.host_path(local).startswith(("/private/", "/var/folders/")) or uid < _FIRST_MACOS_UID:
            return ""
        users = {home.user for home in self._homes if self._uid(home.local) == uid}
        return users.pop() if len(users) == 1 else ""

    def _uid(self, local: str) -> int:
        owner = self._root.owner_id(local)
        return owner if isinstance(owner, int) else -1
