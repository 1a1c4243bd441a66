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
from ..core.contract.patterns import matches
from ..core.contract.source import Held
from ..core.contract.tally import Tally
from ..core.limits import MIB
from ..core.real_files import Row, Unreadable, reason

__all__ = [
    "IGNORE",
    "MIB",
    "VALIDATION",
    "Event",
    "Events",
    "Files",
    "Group",
    "Held",
    "Parser",
    "Patterns",
    "Row",
    "Session",
    "Source",
    "Store",
    "Tally",
    "Tool",
    "Unreadable",
    "matches",
    "reason",
]
