"""The input history of programs that read their prompts with rustyline: one input a line, with no times."""

import re

from ._contract import Events, Session, Source
from ._typed import typed_input

_HEADER = "#V2"
_ESCAPE = re.compile(r"\\([n\\])")


def read_inputs(source: Source, session: Session, shell_tool: str = "") -> Events:
    """With a `shell_tool`, a leading `!` marks a command that the person ran."""
    escaped = False

    def on_line(line: str) -> Events:
        nonlocal escaped
        if source.line == 1 and line == _HEADER:
            escaped = True
            return
        text = _ESCAPE.sub(lambda match: "\n" if match.group(1) == "n" else "\\", line) if escaped else line
        yield typed_input(session, text, None, shell_tool)

    return source.each(source.lines(), on_line)
