"""What a collection or an inventory run tells its operator."""

import contextlib
import time
from typing import List

from .. import terminal


class Log:
    """What a run has to say: on stderr, in the log, and for notes in `collection.json` too."""

    def __init__(self, quiet: bool) -> None:
        self.notes: List[str] = []
        self.progress = terminal.Progress(not quiet)
        self.lines: List[str] = []
        self._quiet = quiet

    def record(self, text: str) -> None:
        """For the log alone."""
        self.lines.append(f"{utc(time.time())} {terminal.one_line(text)}\n")

    def say(self, text: str, always: bool = False) -> None:
        self.record(text)
        if always or not self._quiet:
            with contextlib.suppress(OSError):  # a console that went away must not cost the collection
                self.progress.clear()
                terminal.warn(text)

    def note(self, text: str) -> None:
        self.notes.append(text)
        self.say(f"NOTE: {text}")

    def warn(self, text: str) -> None:
        """Evidence is missing from the result. `-q` does not hide that."""
        self.notes.append(f"WARNING: {text}")
        self.say(f"WARNING: {text}", always=True)


def utc(seconds: float) -> str:
    """Empty for a time that no four-digit year holds."""
    try:
        text = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(seconds))
    except (OverflowError, OSError, ValueError):
        return ""
    return text if len(text) == 20 else ""
