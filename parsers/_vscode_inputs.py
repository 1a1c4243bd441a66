"""The last 40 inputs of each chat box in a workspace of VS Code. They have no times, and outlive their chats."""

import contextlib
import posixpath
from typing import Any, Dict, Iterator, Set

from ._content import text_of, to_json
from ._contract import Events, Session, Source
from ._files import Unreadable
from ._members import members
from ._typed import typed_input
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
    for stored in _chats(source) if texts else ():
        texts = {text for text in texts if not _holds(stored, to_json(text)[1:-1])}
        if not texts:
            break
    return texts


def _holds(stored: str, quoted: str) -> bool:
    """As a whole string, or with the white space that the editor trims."""
    return any(f'"{quoted}{end}' in stored for end in ('"', ' "', '\\n"', '\\r\\n"'))


def _chats(source: Source) -> Iterator[str]:
    folder = posixpath.dirname(source.relative)
    user = folder.rpartition("workspaceStorage/")[0]
    places = tuple(place.lower() for place in (*(f"{folder}/{name}" for name in _OWN_COPIES), user + _WITHOUT_FOLDER))
    for name in source.unit.scope.files():
        other = source.near(f"/{name}") if name.lower().startswith(places) else None
        with contextlib.suppress(OSError, Unreadable):  # its own reader reports that
            yield other.peek().text() if other else ""
    live = source.near("state.vscdb") if is_backup(source) else None
    for database, keys in ((source, r"interactive\.sessions"), (live, rf"interactive\.sessions|{KEY}")):
        with contextlib.suppress(OSError, Unreadable):
            yield from (text_of(row["value"]) for row in (item_rows(database, keys) if database else ()))
