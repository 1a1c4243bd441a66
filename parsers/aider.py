"""Aider keeps two files in each project: every chat as Markdown, and an input history that gives prompts and commands
their times. Each outlives the other.

They show prompts, replies, the edits that were applied and the commands that were run or refused, but no output or exit
code. Times are local, and a reply borrows its prompt's. Sessions have no ids, so theirs are made from the start time.
The Markdown has no escaping: a model that imitates Aider's own lines exactly cannot be told from them. Without the
chat file, a `/run` in the input history may be the person's or the model's.
"""

import re
from typing import Iterator, List, Set

from . import _settings
from ._aider_chat import read_chat
from ._aider_inputs import CHAT, INPUTS, Starts, open_session, read_inputs
from ._contract import Events, Held, Parser, Session, Source, Store

_COMMANDS = ("lint-cmd", "test-cmd", "notifications-command", "load")
_EXCHANGE = re.compile(r"(TO LLM|LLM RESPONSE) (\d{4}-\d\d-\d\d)T(\d\d:\d\d:\d\d)$")
_COMMAND_OUTPUT = ("I ran this command:", "Output from ")


def _read_settings(source: Source) -> Events:
    settings, session = source.config("yaml"), Session(source)
    for name in _COMMANDS:
        commands = settings.get(name)
        for command in commands if isinstance(commands, list) else [commands]:
            yield _settings.hook(session, name, command)
    says_yes = settings.get("yes-always") or settings.get("yes")
    yield _settings.standing_permission(session, "yes-always", bool(says_yes) or None, "partial")
    yield _settings.model_endpoint(session, "openai-api-base", settings.get("openai-api-base"))


def _logged_messages(source: Source) -> Iterator[Held]:
    """Each message of the request log, as its direction, its time and its lines without their roles."""
    direction = time = ""
    held = None
    for line in source.lines():
        exchange = _EXCHANGE.match(line)
        if exchange or line == "-------":
            yield from [held] if held else ()
            direction, time = (exchange.group(1), " ".join(exchange.group(2, 3))) if exchange else (direction, time)
            held = None
        else:
            held = held or source.hold((direction, time, []))
            held.record[2].append(line.partition(" ")[2])
    yield from [held] if held else ()


def _read_requests(source: Source) -> Events:
    """The optional log of whole requests. It is the only place where a command's output can be."""
    starts = Starts(source)
    seen: Set[int] = set()

    def on_message(message: List[str]) -> Events:
        direction, time, lines = message
        start, text = starts.before(time), "\n".join(lines).strip()
        if direction == "LLM RESPONSE" and not start:
            yield open_session(source, time[:10] + " 00:00:00").assistant(text, time)
        elif direction == "TO LLM" and text.startswith(_COMMAND_OUTPUT) and hash((start, text)) not in seen:
            seen.add(hash((start, text)))  # every later request repeats it
            yield open_session(source, start or time[:10] + " 00:00:00").system("context", text, time)

    return source.each(_logged_messages(source), on_message)


PARSER = Parser(
    agent="aider",
    validated="capture",
    stores=[
        Store(CHAT, read_chat),
        Store(INPUTS, read_inputs, rank=1, secondary=True),
        Store(".aider.llm.history", _read_requests, rank=2, secondary=True),
        Store(".aider.conf.yml", _read_settings),
    ],
    skips=(".aider.tags.cache*/**", ".aider/**"),
)
