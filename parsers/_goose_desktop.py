"""The last 500 prompts of Goose's desktop app, in its browser storage. They have times, and name no session."""

from typing import Any, Dict, Set, Tuple

from . import _leveldb
from ._content import required_text, text_of
from ._contract import Events, Files, Session, Source
from ._history import typed_input

FILES = ("Local Storage/leveldb/*.log", "Local Storage/leveldb/*.ldb")
_KEY = b"\x00\x01goose-chat-history"  # after the page's origin
_ENCODINGS = {b"\x00": "utf-16-le", b"\x01": "latin-1"}


def read_prompts(files: Files) -> Events:
    """Each prompt writes the whole list again, so older lists may keep prompts that have expired."""
    told: Set[Tuple[str, str]] = set()

    def on_file(source: Source) -> Events:
        read = _leveldb.log_entries if source.name.lower().endswith(".log") else _leveldb.table_entries
        lists = (value for key, value in read(source.data(), source.damaged) if key.endswith(_KEY))
        return source.each(lists, on_list, Session(source), ref="goose-chat-history")

    def on_list(session: Session, value: bytes) -> Events:
        prompts = session.source.loads(value[1:].decode(_ENCODINGS[value[:1]], "surrogatepass"))
        return session.source.each(prompts, on_prompt, session, ref="prompts")

    def on_prompt(session: Session, prompt: Dict[str, Any]) -> Events:
        text, time = required_text(prompt["content"]), prompt.get("timestamp")
        if (text, text_of(time)) not in told:
            told.add((text, text_of(time)))
            yield typed_input(session, text, time)

    return files.each(on_file)
