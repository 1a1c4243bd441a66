"""The directories that catalog entries are relative to."""

from typing import NamedTuple


class Base(NamedTuple):
    """As files are reported under it."""

    kind: str  # home, project, volume or system
    path: str  # on the examined host
    user: str
    inferred: bool
    guest: str = ""  # such as `wsl:Ubuntu`; empty for the host itself
    outer: str = ""  # the start of `path` that leads to the guest's root

    @property
    def own_path(self) -> str:
        """As programs inside the guest know it."""
        return (self.path[len(self.outer) :] or "/") if self.outer else self.path


class Site(NamedTuple):
    """A home or project, as it is searched."""

    user: str
    path: str  # on the examined host
    local: str


def outside(prefix: str, path: str) -> str:
    """A guest's path as its host has it. `prefix` is `OUTER!`, or the folder that is the guest's root."""
    if path == "/" and prefix and not prefix.endswith("!"):
        return prefix
    return prefix + path if path.startswith("/") or not prefix else f"{prefix}/{path}"
