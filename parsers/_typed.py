"""A line from a terminal's input history, which mixes prompts with the commands of the interface."""

import re
from typing import Any, Optional

from ._contract import Event, Session

_SLASH_COMMAND = re.compile(r"/[\w:-]+(?=\s|\Z)")


def typed_input(session: Session, text: str, time: Any, shell_tool: str = "") -> Optional[Event]:
    """With a `shell_tool`, a leading `!` makes the line a command for that tool."""
    slash = _SLASH_COMMAND.match(text)
    if slash:
        return session.system("slash_command", text, time, actor="person", target=slash.group(), twin=text)
    if shell_tool and text.startswith("!"):
        command = text[1:].strip()
        return session.call(shell_tool, "", {"command": command}, time, actor="person", twin=command)
    return session.user(text, time, actor="person")
