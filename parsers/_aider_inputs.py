"""Aider's input history, the only file with a time for each prompt and command, and the rows for what was typed."""

import binascii
import bisect
import collections
import contextlib
import re
from typing import Any, Deque, Dict, List, Optional

from ._aider_blocks import HEADER
from ._contract import Event, Events, Session, Source, Unreadable
from ._history import Entry, written
from ._time import parse

CHAT, INPUTS = ".aider.chat.history.md", ".aider.input.history"
# These commands send the rest of their line to the model.
ASKING = re.compile(r"/(?:ask|code|architect|context|help)\s+(\S.*)", re.DOTALL)
_COMMAND = re.compile(r"(?:!|/(?:run|test)\s|/(?=git\s))\s*(\S.*)", re.DOTALL)
_ANSWERS = ("y", "n", "a", "s", "d", "yes", "no", "all", "skip", "")
_BRACE = re.compile(r"\{(\w*)")
_SECOND_WRITE_MS = 20


def typed(session: Session, text: str, time: Any, actor: Optional[str] = None) -> Optional[Event]:
    """The row for a line of input. `actor` is given where the evidence leaves it in doubt."""
    who = ("program" if session.started == "headless" else "person") if actor is None else actor
    command = _COMMAND.match(text)
    if command:
        line = command.group(1)
        return session.call("run", None, line, time, twin=twin_of(text), actor=who, action="shell", target=line)
    if text.startswith("/") and not ASKING.match(text):
        return session.system("slash_command", text, time, twin=twin_of(text), actor=who, target=text.split()[0])
    return session.user(text, time, twin=twin_of(text), actor=actor)


def open_session(source: Source, start: str) -> Session:
    """Aider has no session ids, so one is made of the start time and the folder."""
    folder = source.path[: -len(source.name)].rstrip("/\\")
    place = binascii.crc32(folder.encode("utf-8", "backslashreplace"))
    name = re.sub(r"[-:]", "", start).replace(" ", "T")
    return Session(source, f"{name}-{place:08x}", project=folder, time=start)


class Starts:
    """When each session of the chat history beside a file began."""

    def __init__(self, source: Source) -> None:
        chat = source.near(CHAT)
        self.times: List[str] = []
        with contextlib.suppress(OSError, Unreadable):  # reported where the chat history itself is read
            found = map(HEADER.match, chat.peek().lines() if chat else ())
            self.times = sorted(header.group(1) for header in found if header)

    def before(self, time: str) -> str:
        index = bisect.bisect_right(self.times, time)
        return self.times[index - 1] if index else ""


def entries(source: Source) -> List[Entry]:
    found: List[Entry] = []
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


def _is_second_write(first: Entry, second: Entry) -> bool:
    """With its line editor on, Aider saves the commands that it runs twice over."""
    one, other = (parse(first.time), parse(second.time)) if first.text == second.text else (None, None)
    return bool(one and other and 0 <= other.milliseconds - one.milliseconds < _SECOND_WRITE_MS)


def twin_of(text: str) -> str:
    return text if "\n" not in text else "\n".join(line.strip() for line in text.splitlines())


class Clock:
    """Finds the time of each line of a chat history in the input history, by its text and its order."""

    def __init__(self, chat: Source) -> None:
        self._places: Dict[Any, Deque[int]] = collections.defaultdict(collections.deque)
        self._entries: List[Entry] = []
        self._next = 0
        self._last = ""
        inputs, starts = chat.near(INPUTS), Starts(chat)
        with contextlib.suppress(OSError, Unreadable):  # reported where the input history itself is read
            self._entries = [entry for entry in entries(inputs.peek()) if entry.text] if inputs else []
        for index, entry in enumerate(self._entries):
            self._places[starts.before(entry.time), twin_of(entry.text)].append(index)

    def time_of(self, start: str, text: str) -> Optional[str]:
        places = self._places.get((start, twin_of(text)))
        repeats, self._last = text == self._last, text
        # The line editor does not save a line that repeats the one before, so a later entry is not this one's.
        if not places or (repeats and not all(self._is_answer(index) for index in range(self._next, places[0]))):
            return None
        self._next = places.popleft() + 1
        return self._entries[self._next - 1].time

    def _is_answer(self, index: int) -> bool:
        return self._entries[index].text.lower() in _ANSWERS


def read_inputs(source: Source) -> Events:
    starts, found = Starts(source), entries(source)
    sessions: Dict[str, Session] = {}

    def on_entry(entry: Entry) -> Events:
        source.line = entry.line
        if entry.text.lower() in _ANSWERS:  # to Aider's own questions
            return
        known = starts.before(entry.time)
        start = known or found[0].time[:19]
        session = sessions[start] = sessions.get(start) or open_session(source, start)
        # A command that the model proposed is saved just as if the person had typed it.
        yield typed(session, entry.text, entry.time, "" if entry.text.startswith("/run ") else None)
        if not known:
            yield session.trace(source.name, entry.time, certain=False)

    return source.each(found, on_entry)
