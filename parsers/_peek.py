"""A look at a file that is read, and accounted for, elsewhere."""

import contextlib
from typing import Any, Callable, Container, Dict, Iterable, Iterator, Optional, Sequence, Union

from ._event import Event
from ._files import Unreadable
from ._source import Files, Source


def peek_json(source: Optional[Source]) -> Any:
    """The file's JSON, or None if it is absent or unreadable: its own reader reports that."""
    try:
        return source.peek().json() if source else None
    except (OSError, Unreadable, ValueError):
        return None


def peek_settings(source: Source, patterns: Union[str, Sequence[str]]) -> Iterator[Dict[str, Any]]:
    """Each readable settings file under the same base that matches."""
    for other in source.find(patterns):
        with contextlib.suppress(OSError, Unreadable, ValueError):
            yield other.peek().config()


def peek_events(
    source: Source,
    patterns: Union[str, Sequence[str]],
    read: Callable[[Source], Iterable[Optional[Event]]],
    besides: Container[Source] = (),
) -> Iterator[Event]:
    """The events of other files under the same base, to compare with and not to yield."""
    return filter(None, Files(other.peek() for other in source.find(patterns) if other not in besides).each(read))
