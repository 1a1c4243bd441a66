"""A look at a file that is read, and accounted for, elsewhere."""

from typing import Any, Optional

from ._files import Unreadable
from ._source import Source


def peek_json(source: Optional[Source]) -> Any:
    """The file's JSON, or None if it is absent or unreadable: its own reader reports that."""
    try:
        return source.peek().json() if source else None
    except (OSError, Unreadable, ValueError):
        return None
