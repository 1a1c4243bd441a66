"""Prompt histories: what a person typed, as line editors keep it.

`typed_input` makes the event for an input from any history. `read_inputs` reads the whole file of prompt_toolkit, and
`read_line_history` that of rustyline.
"""

import re
from typing import Any, Dict, Iterator, List, NamedTuple, Optional

from ._contract import Event, Events, Session, Source
from ._time import parse

_SLASH_COMMAND = re.compile(r"/[\w:-]+(?=\s|\Z)")
_STAMP = re.compile(r"# (\d{4}-\d\d-\d\d \d\d:\d\d:\d\d(?:\.\d+)?)\s*$")
_ESCAPED_HEADER = "#V2"
_ESCAPE = re.compile(r"\\([n\\])")


def typed_input(session: Session, text: str, time: Any, shell_tool: str = "") -> Optional[Event]:
    """A prompt or a slash command. With a `shell_tool`, a leading `!` makes the line a command for that tool."""
    slash = _SLASH_COMMAND.match(text)
    if slash:
        return session.system("slash_command", text, time, actor="person", target=slash.group(), twin=text)
    if shell_tool and text.startswith("!"):
        command = text[1:].strip()
        return session.call(shell_tool, "", {"command": command}, time, actor="person", twin=command)
    return session.user(text, time, actor="person")


class Input(NamedTuple):
    time: str
    text: str
    line: int


def written(source: Source) -> Iterator[Input]:
    """The inputs in prompt_toolkit's file. Each is `# <local time>`, then its lines, each behind a `+`."""
    time, number = "", 0
    lines: List[str] = []
    for index, line in enumerate(source.lines(), 1):
        stamp = _STAMP.match(line)
        if line.startswith("+"):
            number = number or index
            lines.append(line[1:])
        elif stamp:
            yield from [Input(time, "\n".join(lines).strip(), number)] if lines else ()
            time, number, lines = stamp.group(1), index, []
        elif line.strip():
            source.damaged("a line that is neither a time nor input")
    yield from [Input(time, "\n".join(lines).strip(), number)] if lines else ()


def read_inputs(source: Source, twin_length: int = 0) -> Events:
    """The events in prompt_toolkit's file. With `twin_length`, only that much of a prompt is its twin."""
    session = Session(source)

    def on_input(typed: Input) -> Events:
        source.line = typed.line
        event = typed_input(session, typed.text, typed.time)
        if event and twin_length and event.turn_type == "user":
            event.twin = typed.text[:twin_length]
        yield event

    return source.each(written(source), on_input)


def read_line_history(source: Source, session: Session, shell_tool: str = "") -> Events:
    """The events in rustyline's file, which has one input a line and no times. See `typed_input` for `shell_tool`."""
    escaped = False

    def on_line(line: str) -> Events:
        nonlocal escaped
        if source.line == 1 and line == _ESCAPED_HEADER:
            escaped = True
            return
        text = _ESCAPE.sub(lambda match: "\n" if match.group(1) == "n" else "\\", line) if escaped else line
        yield typed_input(session, text, None, shell_tool)

    return source.each(source.lines(), on_line)


# A prompt_toolkit history with one entry for each input, as Aider and CLAI need it.

_BRACE = re.compile(r"\{(\w*)")
_SECOND_WRITE_MS = 20


def whole_inputs(source: Source) -> List[Input]:
    """The lines of a prompt in braces are joined, and an input that was saved twice counts once."""
    found: List[Input] = []
    opened: Dict[str, int] = {}  # where a prompt in braces began, by the line that will close it
    for entry in written(source):
        brace = _BRACE.fullmatch(entry.text)
        if found and _is_second_write(found[-1], entry):
            source.ignore()
        elif entry.text in opened:
            start = opened.pop(entry.text)
            found[start:] = [entry._replace(text="\n".join(part.text for part in found[start + 1 :]))]
        else:
            opened = {brace.group(1) + "}": len(found)} if brace else opened
            found.append(entry)
    return found


def _is_second_write(first: Input, second: Input) -> bool:
    """With its line editor on, Aider saves the commands that it runs twice over."""
    one, other = (parse(first.time), parse(second.time)) if first.text == second.text else (None, None)
    return bool(one and other and 0 <= other.milliseconds - one.milliseconds < _SECOND_WRITE_MS)
