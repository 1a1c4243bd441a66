"""Agent Zero's console log, in HTML. It outlives a deleted chat, but names no chat and dates only its own start."""

import html
import re
from typing import Dict, Iterator, List

from ._agent_zero_chat import call_event
from ._contract import Events, Session, Source
from ._time import borrowed

_SPAN = re.compile(r'<span style="[^"]*">([^<]*(?:<br>[^<]*)*)</span>')
_HEADING = re.compile(r"(User message)[^\n:]*:|[\w ]+: (Using tool|Response from tool) '([^']+)'")
_ARGUMENT = re.compile(r"([A-Z][\w ]*): ")
_STARTED = re.compile(r"\d{8}_\d{6}")
_PIECES = 200  # what follows a heading for longer is streamed output


def _sections(source: Source) -> Iterator[List[str]]:
    """Each heading, with the pieces of text that were printed after it."""
    section: List[str] = []
    for line in source.lines():
        for span in _SPAN.finditer(line):
            text = html.unescape(span.group(1).replace("<br>", "\n"))
            if _HEADING.fullmatch(text[:300]):
                yield from [section] if section else ()
                section = [text]
            elif section and len(section) < _PIECES:
                section.append(text)
    yield from [section] if section else ()


def _arguments(pieces: List[str]) -> Dict[str, str]:
    pieces, arguments = [piece for piece in pieces if piece], {}
    for label, value in zip(pieces[::2], pieces[1::2]):
        name = _ARGUMENT.fullmatch(label)
        if not name:
            break
        arguments[name.group(1).lower().replace(" ", "_")] = value
    return arguments


def read_console(source: Source) -> Events:
    started = _STARTED.search(source.name)
    session, time = Session(source), borrowed(started and started.group())

    def on_section(section: List[str]) -> Events:
        heading = _HEADING.fullmatch(section[0][:300])
        is_prompt, verb, name = heading.groups() if heading else (None, None, None)
        if is_prompt and section[1:]:
            yield session.user(section[1][2:] if section[1].startswith("> ") else section[1], time)
        elif verb == "Using tool":
            yield call_event(session, str(name), None, _arguments(section[1:]), time)

    return source.each(_sections(source), on_section, ref="sections")
