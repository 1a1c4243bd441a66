"""The directories that catalog entries are relative to."""

from typing import NamedTuple


class Base(NamedTuple):
    """As files are reported under it."""

    kind: str  # home, project, volume or system
    path: str  # on the examined host
    user: str
    inferred: bool


class Site(NamedTuple):
    """A home or project, as it is searched."""

    user: str
    path: str  # on the examined host
    local: str
