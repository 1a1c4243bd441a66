"""The history file of the prompt_toolkit line editor: `# <local time>`, then each line of the input behind a `+`."""

import re
from typing import Iterator, List, NamedTuple

from ._event import Events
from ._session import Session
from ._source import Source
from ._typed import typed_input

_STAMP = re.compile(r"# (\d{4}-\d\d-\d\d \d\d:\d\d:\d\d(?:\.\d+)?)\s*$")


class Entry(NamedTuple):
    time: str
    text: str
    line: int


def written(source: Source) -> Iterator[Entry]:
    time, number = "", 0
    lines: List[str] = []
    for index, line in enumerate(source.lines(), 1):
        stamp = _STAMP.match(line)
        if line.startswith("+"):
            number = number or index
            lines.append(line[1:])
        elif stamp:
            yield from [Entry(time, "\n".join(lines).strip(), number)] if lines else ()
            time, number, lines = stamp.group(1), index, []
        elif line.strip():
            source.damaged("a line that is neither a time nor input")
    yield from [Entry(time, "\n".join(lines).strip(), number)] if lines else ()


def read_inputs(source: Source, twin_length: int = 0) -> Events:
    """Each input as a prompt or slash command. With `twin_length`, only so much of a prompt identifies it."""
    session = Session(source)

    def on_entry(entry: Entry) -> Events:
        source.line = entry.line
        event = typed_input(session, entry.text, entry.time)
        if event and twin_length and event.turn_type == "user":
            event.twin = entry.text[:twin_length]
        yield event

    return source.each(written(source), on_entry)
