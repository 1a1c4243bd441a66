"""What a parser declares. Each parser file sets `PARSER`; docs/writing-a-parser.md walks through one."""

from ..core.contract.declarations import (
    IGNORE,
    VALIDATION,
    Event,
    Events,
    Files,
    Group,
    Parser,
    Patterns,
    Session,
    Source,
    Store,
    Tool,
)

__all__ = [
    "Event",
    "Events",
    "Files",
    "Group",
    "IGNORE",
    "Parser",
    "Patterns",
    "Session",
    "Source",
    "Store",
    "Tool",
    "VALIDATION",
]
