"""What outlives a Claude Code transcript: the prompts that were typed, and files named after the session."""

import re
from typing import Any, Dict, List, Optional, Tuple

from . import _claude_speech as speech
from ._content import dig, required_text
from ._contract import Event, Events, Files, Session, Source

_PASTE = re.compile(r"\[(?:Pasted text|\.\.\.Truncated text) #(\d{1,9})[^\]]{0,40}\]")
_UUID = r"([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})"
_LEFTOVERS = re.compile(rf"(?:^|/)(file-history|todos|tasks|session-env)/{_UUID}[-/]|/{_UUID}/(tool-results)/")
_OLD_HISTORY_RANK = 4


def read(source: Source) -> Events:
    return source.each(source.jsonl(), _on_line, source)


def _on_line(source: Source, line: Dict[str, Any]) -> Events:
    session = Session(source, line.get("sessionId"), project=line.get("project"), started="interactive")
    event = _typed(session, line)
    yield event
    if event and event.turn_type == "user":  # a command alone, such as /exit, starts no transcript
        yield session.trace("history.jsonl", line.get("timestamp"))


def read_old(source: Source, project: str, entries: List[Any]) -> Events:
    """Early releases kept typed prompts in `.claude.json`, newest first and with no times."""
    session = Session(source, project=project)
    session.rank += _OLD_HISTORY_RANK
    session.secondary = True

    def on_entry(numbered: Tuple[int, Any]) -> Events:
        index, entry = numbered
        source.ref = f"projects.{project}.history[{index}]"
        yield _typed(session, entry if isinstance(entry, dict) else {"display": entry})

    return source.each(reversed(list(enumerate(entries))), on_entry)


def _typed(session: Session, line: Dict[str, Any]) -> Optional[Event]:
    text = _PASTE.sub(lambda match: _pasted(session.source, line, match[1]) or match[0], required_text(line["display"]))
    event = speech.typed(session, text, line.get("timestamp"))
    if event and _PASTE.search(text):
        event.fallback = True  # without the pasted text it cannot be matched to the transcript's copy
    return event


def _pasted(source: Source, line: Dict[str, Any], number: str) -> Optional[str]:
    """A long paste is kept in the line itself, or in a cache under its hash."""
    content = dig(line, "pastedContents", number, "content")
    if isinstance(content, str):
        return content
    cached = source.near(f"paste-cache/{dig(line, 'pastedContents', number, 'contentHash')}.txt")
    try:
        return cached.text() if cached else None
    except OSError as error:
        (cached or source).fail(error)
        return None


def read_leftovers(files: Files) -> Events:
    return files.each(_on_leftover)


def _on_leftover(source: Source) -> Events:
    match = _LEFTOVERS.search(source.relative)
    if match:
        folder, session_id = match[1] or match[4], match[2] or match[3]
        # Every start leaves an empty to-do list and an environment, even one that goes no further.
        certain = folder != "session-env" and source.size > len("[]")
        yield Session(source, session_id).trace(f"a file in {folder}/", certain=certain)
