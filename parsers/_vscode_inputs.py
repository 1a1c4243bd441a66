"""The last 40 inputs of each chat box in a workspace of VS Code. They have no times, and outlive their chats."""

import contextlib
import json
import posixpath
from typing import Any, Dict, Iterator, Set

from ._content import chunks_of, text_of, to_json, utf8_stream
from ._contract import Events, Session, Source, Unreadable
from ._history import typed_input
from ._settings import members
from ._vscdb import is_backup, item_rows, workspace_of

KEY = "memento/interactive-session"
_OWN_COPIES = ("chatSessions/", "github.copilot-chat/transcripts/", "github.copilot-chat/debug-logs/")
_WITHOUT_FOLDER = "globalStorage/emptyWindowChatSessions/"


def read(source: Source, _key: str, state: Any) -> Events:
    session = Session(source, project=workspace_of(source))
    session.secondary, session.rank = True, 7
    boxes = {name: entries for name, entries in members(state, "history") if isinstance(entries, list)}
    lost = _not_in_chats(source, {_text(entry) for entries in boxes.values() for entry in entries} - {""})

    def on_entry(last: Any, entry: Dict[str, Any]) -> Events:
        text = _text(entry)
        if text not in lost:
            return
        if entry is last and "inputText" not in entry:  # older releases end the list with what the box held
            yield session.system("other", text, name="input_box", actor="person")
        else:
            event = typed_input(session, text, None)
            if event:
                event.twin = None  # `lost` has ruled out copies; an equal text elsewhere is another prompt
            yield event

    for name, entries in boxes.items():
        yield from source.each(entries, on_entry, entries[-1] if entries else None, ref=f"history.{name}")


def _text(entry: Any) -> str:
    return text_of(entry.get("inputText") or entry.get("text") if isinstance(entry, dict) else entry).strip()


def _not_in_chats(source: Source, texts: Set[str]) -> Set[str]:
    """An input names no chat, so its JSON string is looked for in the workspace's chats, which need no decoding."""
    spellings = {text: _spellings(text) for text in texts}
    longest = max((len(spelling) for known in spellings.values() for spelling in known), default=0)
    tail = b""
    for chunk in _chats(source) if texts else ():
        stored = tail + chunk
        tail = stored[-longest - 8 :]
        spellings = {text: known for text, known in spellings.items() if not any(_holds(stored, one) for one in known)}
        if not spellings:
            break
    return set(spellings)


def _spellings(text: str) -> Set[bytes]:
    """Without the closing quote."""
    return {quoted[:-1].encode("utf-8", "backslashreplace") for quoted in (to_json(text), json.dumps(text))}


def _holds(stored: bytes, opening: bytes) -> bool:
    """As a whole string, or with the white space that the editor trims."""
    return opening in stored and any(opening + end in stored for end in (b'"', b' "', b'\\n"', b'\\r\\n"'))


def _chats(source: Source) -> Iterator[bytes]:
    """The stored chats, piece by piece. Their own readers report any that cannot be read."""
    folder = posixpath.dirname(source.relative)
    places = [f"{folder}/{name}".lower() for name in _OWN_COPIES]
    if not workspace_of(source):
        places.append((folder.rpartition("workspaceStorage/")[0] + _WITHOUT_FOLDER).lower())
    starts = tuple(places)
    names = (name for name in source.names() if name.lower().startswith(starts))
    for other in filter(None, (source.near(f"/{name}") for name in names)):
        with contextlib.suppress(OSError, Unreadable), other.peek().open() as stream:
            yield from chunks_of(utf8_stream(stream))
    live = source.near("state.vscdb") if is_backup(source) else None
    for database, keys in ((source, r"interactive\.sessions"), (live, rf"interactive\.sessions|{KEY}")):
        with contextlib.suppress(OSError, Unreadable):
            for row in item_rows(database, keys) if database else ():
                yield text_of(row["value"]).encode("utf-8", "backslashreplace")
