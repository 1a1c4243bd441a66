"""A prompt_toolkit history with one entry for each input, as Aider and CLAI need it."""

import re
from typing import Dict, List

from ._contract import Source
from ._history import Input, written
from ._time import parse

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
