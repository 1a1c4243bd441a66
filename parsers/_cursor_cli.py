"""A conversation of Cursor's CLI: a database of blobs, in which a root lists the messages and the turns."""

import contextlib
import hashlib
from typing import Any, Dict, Iterator, List, Set, Tuple

from . import _cursor_graph as graph
from ._content import dig, text_of
from ._contract import Events, Row, Session, Source
from ._cursor_messages import Messages, as_message, marks_of
from ._cursor_settings import APPROVAL_MODES
from ._cursor_speech import twin_of
from ._platform import expect_column
from ._protobuf import Message

STORE = "*/store.db"
HISTORY = ("chats/*/*/prompt_history.json", "acp-sessions/*/prompt_history.json")


def _session(source: Source) -> Session:
    """The folder above a conversation's is named by the MD5 of the working directory."""
    meta, folder = source.lookup("meta.json"), "/".join(source.parts[-3:-2])
    hashed = (path for path in source.known_projects() if _md5(path) == folder)
    project = meta.get("cwd") or next(hashed, "")
    return Session(source, source.parts[-2], project=project, title=meta.get("title"), time=meta.get("createdAtMs"))


def _md5(path: str) -> str:
    with contextlib.suppress(ValueError):  # a Python in FIPS mode has none
        return hashlib.md5(path.encode("utf-8", "replace")).hexdigest()
    return ""


def read_store(source: Source) -> Events:
    expect_column(source, "blobs", "data")
    return _Store(source).read()


class _Store:
    def __init__(self, source: Source) -> None:
        self._source, self._db, self._session = source, source.database(), _session(source)
        self._messages = Messages(self._session, self._time_of)
        self._root = Message()
        self._times: Dict[Tuple[str, int], List[int]] = {}
        self._marks: Set[int] = set()
        self._strays: List[str] = []
        self._has_conversation = False

    def read(self) -> Events:
        source = self._source
        yield from source.each(self._db.rows("meta"), self._on_meta)
        yield from source.each(self._rows(self._root.blobs(8)), self._note_times)
        listed = self._listed()
        yield from source.each(self._rows(listed), self._on_message)
        known = {digest.hex() for digest in listed}
        yield from source.each((row for row in self._db.rows("blobs") if row["id"] not in known), self._on_stray)
        if listed and self._strays:
            text = "rewound or summarised: the conversation no longer lists the messages " + ", ".join(self._strays)
            yield self._session.system("session", text)
        yield from source.each(self._rows(self._root.blobs(8)), self._on_turn)

    def _on_meta(self, row: Row) -> Events:
        if text_of(row["key"]) != "0":
            return
        value, session = text_of(row["value"]), self._session
        meta = self._source.loads(value if value.lstrip().startswith("{") else bytes.fromhex(value))
        session.id = meta.get("agentId") or session.id
        session.title, session.time = session.title or meta.get("name"), meta.get("createdAt") or session.time
        session.parent, session.model = dig(meta, "subagentInfo", "parentAgentId"), meta.get("lastUsedModel")
        runs_everything = meta.get("isRunEverything") or meta.get("mode") == "auto-run"
        mode = "unrestricted" if runs_everything else text_of(meta.get("approvalMode"))
        yield session.permission(mode, APPROVAL_MODES.get(mode, ""), text=f"permission mode when last saved: {mode}")
        self._root = self._fetch(bytes.fromhex(text_of(meta.get("latestRootBlobId") or "")))
        self._source.used()

    def _rows(self, digests: List[bytes]) -> Iterator[Row]:
        for digest in digests:
            row = self._db.first("blobs", id=digest.hex())
            if row is None:
                self._source.damaged(f"blob {digest.hex()[:64]} is listed, but is not in the store")
            else:
                yield row

    def _fetch(self, digest: bytes) -> Message:
        return Message(next((row["data"] for row in self._rows([digest] if digest else [])), None))

    def _listed(self) -> List[bytes]:
        """The ids of the messages in order, beginning with those that summaries have replaced."""
        current = self._root.blobs(1)
        archived: List[bytes] = []
        archives = self._rows(self._root.blobs(13))
        list(self._source.each(archives, lambda row: archived.extend(Message(row["data"]).blobs(1))))
        kept = set(current)
        return [digest for digest in archived if digest not in kept] + current

    def _note_times(self, row: Row) -> None:
        for kind, mark, time in graph.times_of(Message(row["data"]), self._fetch):
            if mark and time:
                self._times.setdefault((kind, hash(mark.strip())), []).append(time)

    def _time_of(self, kind: str, mark: str) -> Any:
        times = self._times.get((kind, hash(mark.strip())))
        return times.pop(0) if times else None

    def _on_message(self, row: Row) -> Events:
        message = as_message(self._source, row["data"])
        if message:
            self._marks.update(_hashes(message))
            for event in filter(None, self._messages.read(message)):
                self._has_conversation |= event.turn_type != "system"
                yield event

    def _on_stray(self, row: Row) -> Events:
        """A message that the root has dropped, unless it is an earlier form of one that it lists."""
        message, before = as_message(self._source, row["data"]), self._source.events
        if message and not (self._root.has(1) and self._marks.issuperset(_hashes(message))):
            yield from self._on_message(row)
        if self._source.events > before:
            self._strays.append(text_of(row["id"]))

    def _on_turn(self, row: Row) -> Events:
        turn = Message(row["data"])
        yield from graph.typed_command(self._session, turn, self._fetch)
        if not self._has_conversation:
            yield from graph.conversation(self._session, turn, self._fetch)


def _hashes(message: Dict[str, Any]) -> Iterator[int]:
    return (hash((text_of(message["role"]), mark)) for mark in marks_of(message))


def read_meta(source: Source) -> Events:
    if not source.near("store.db"):
        time = source.config("json").get("updatedAtMs")
        yield _session(source).trace("its meta.json", time, certain=False)


def read_history(source: Source) -> Events:
    session = _session(source)

    def on_prompt(text: Any) -> Events:
        yield session.user(text, actor="person", twin=twin_of(session, text))

    return source.each(source.json(), on_prompt, ref="$")
