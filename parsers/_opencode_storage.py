"""OpenCode's older store: one JSON file for each session, message and part."""

from typing import Any, Callable, Dict

from ._content import dig
from ._contract import IGNORE, Events, Files, Group, Source, matches
from ._opencode import Conversation, Forks, Shared, mcp_server_names
from ._transcripts import peek_json

# Each kind in the global layout, and then in the per-project layout that came before it.
_SESSIONS = ("storage/session/*/*.json",)
_SHARES = "storage/session/share/*.json"  # the secrets of shared sessions
_MESSAGES = ("storage/message/*/*.json", "storage/session/message/*/*.json")
_PARTS = ("storage/part/*/*.json", "storage/session/part/*/*/*.json")


def read_storage(files: Files) -> Events:
    yield from files.matching(_SHARES).each(IGNORE)
    records = Files(source for source in files.matching(_SESSIONS) if not matches(_SHARES, source.relative))
    sessions = _by(records, lambda source: source.stem)
    messages = _by(files.matching(_MESSAGES), lambda source: source.parts[-2])
    owners = {source.stem: session_id for session_id, found in messages.items() for source in found}
    parts = _by(files.matching(_PARTS), lambda source: owners.get(source.parts[-2]) or _peek(source, "sessionID"))
    created = {session_id: _peek(found[0], "time", "created") for session_id, found in sessions.items()}
    session_ids = {*sessions, *messages, *parts}
    shared = Shared(Forks(), mcp_server_names(files[0]), session_ids)
    for session_id in sorted(session_ids, key=lambda id: (created.get(id, "").zfill(20), id)):
        own = [found.get(session_id, Files()) for found in (sessions, messages, parts)]
        talk = Conversation([found[0] for found in own if found][0], session_id, shared)
        for found, handler in zip(own, (talk.on_session, talk.on_message, talk.on_part)):
            yield from found.each(_read_file, handler)


def _read_file(handler: Callable[[Dict[str, Any]], Events], source: Source) -> Events:
    return handler({"id": source.stem, "messageID": source.parts[-2], **source.json()})


def _by(files: Files, name: Callable[[Source], str]) -> Dict[str, Files]:
    groups: Dict[str, Files] = {}
    for source in files:
        groups.setdefault(name(source), Files()).append(source)
    return groups


def _peek(source: Source, *keys: str) -> str:
    return str(dig(peek_json(source), *keys) or "")


# The database was filled from these files and keeps their ids, so it wins where both have a part.
STORAGE = Group((*_SESSIONS, *_MESSAGES, *_PARTS), read_storage, lambda path: path.rpartition("storage/")[0], rank=1)
