"""The conversations, or composers, in Cursor's global database. One bubble is in memory at a time."""

import base64
import contextlib
import itertools
import re
from typing import Any, Dict, Iterator, List, Set

from ._content import dig, maybe_json, text_of
from ._contract import Events, Row, Source, Tally
from ._cursor_bubbles import Bubble, Bubbles, time_of
from ._cursor_index import Index, project_of
from ._protobuf import Message
from ._time import borrowed
from ._tools import path_of
from ._vscdb import is_backup

TABLE = "cursorDiskKV"
_CHILDREN = re.compile(r'"subagentComposerIds":\s*(\[\s*"[^\]]*\])')


class Composers:
    """`met` is told of the stored model messages that belong to a conversation."""

    def __init__(self, source: Source, index: Index, met: Tally) -> None:
        self.source, self.index, self.met = source, index, met
        self.db = source.database()
        self.ids: Set[str] = set()  # of those that the database still has anything of

    def read(self) -> Events:
        if self.db.has(TABLE) and not {"key", "value"} <= set(self.db.columns(TABLE)):
            self.source.problem(f"unknown schema: its {TABLE} table lacks the key or the value column")
        unread = dict.fromkeys(self._survey())
        for composer_id, keys in itertools.groupby(self.keys("bubbleId:", ordered=True), _composer_of):
            unread.pop(composer_id, None)
            yield from self._conversation(composer_id, dict.fromkeys(keys))
        for composer_id in unread:
            yield from self._conversation(composer_id, {})

    def keys(self, prefix: str, ordered: bool = False) -> Iterator[str]:
        rows = self.db.rows(TABLE, prefix=("key", prefix), order_by=("key",) * ordered, columns=("key",))
        return (text_of(row["key"]) for row in rows)

    def rows(self, key: str) -> List[Row]:
        """The row with this key, if there is one with a value. Cursor also deletes by writing NULL."""
        row = self.db.first(TABLE, key=key)
        if row is not None and row["value"] is None:
            self.source.ignore()
        return [] if row is None or row["value"] is None else [row]

    def stored_text(self, key: str) -> str:
        return text_of(dig(self.db.first(TABLE, key=key), "value")) if key.startswith("composer.content.") else ""

    def _survey(self) -> Iterator[str]:
        """Every composer's id. Only a parent may say that one is a subagent, so that is noted first."""
        for row in self.db.rows(TABLE, prefix=("key", "composerData:")):
            composer_id = text_of(row["key"]).partition(":")[2]
            children = _CHILDREN.search(text_of(row["value"]))
            for child in maybe_json(children.group(1)) if children else ():
                self.index.parents[text_of(child)] = composer_id
            yield composer_id

    def _conversation(self, composer_id: str, keys: Dict[str, None]) -> Events:
        conversation = _Conversation(self, composer_id, keys)
        yield from self.source.each(self.rows(f"composerData:{composer_id}"), conversation.on_composer)
        yield from conversation.read_bubbles()


def _composer_of(key: str) -> str:
    return key.split(":", 2)[1]


class _Conversation:
    def __init__(self, composers: Composers, composer_id: str, keys: Dict[str, None]) -> None:
        self._composers, self._source, self._id = composers, composers.source, composer_id
        self._prefix = f"bubbleId:{composer_id}:"
        self._unread = keys
        self._listed: Dict[str, Any] = {}  # with the type that the list gives each
        self._found: Set[str] = set()
        self._strays: Dict[str, Any] = {}
        self._session = session = composers.index.session(self._source, composer_id)
        if is_backup(self._source):
            session.secondary, session.rank = True, 1
        self._bubbles = Bubbles(session, composers.stored_text)
        self._bubbles.is_subagent = composers.index.is_subagent(composer_id)

    def on_composer(self, row: Row) -> Events:
        source, session = self._source, self._session
        composer = source.loads(row["value"])
        session.title = composer.get("name") or session.title
        session.time = composer.get("createdAt") or session.time
        session.project = project_of(composer) or session.project
        session.parent = dig(composer, "subagentInfo", "parentComposerId") or session.parent
        session.branch = composer.get("createdOnBranch")
        self._composers.ids.add(self._id)
        self._note_messages(composer.get("conversationState"))
        for capability in composer.get("capabilities") or ():
            tools = maybe_json(dig(capability, "data", "bubbleDataMap"))
            self._bubbles.tool_data.update(tools if isinstance(tools, dict) else {})
        self._list(composer.get("fullConversationHeadersOnly"))
        mapped = composer.get("conversationMap") or {}
        in_order = dict.fromkeys([*(name for name in self._listed if name in mapped), *mapped])
        yield from source.each(composer.get("conversation") or (), self._on_inline, ref="conversation")
        bubbles = ({"bubbleId": name, **mapped[name]} for name in in_order if isinstance(mapped[name], dict))
        yield from source.each(bubbles, self._on_inline, ref="conversationMap")
        summary = dig(composer, "latestConversationSummary", "summary", "summary")
        yield session.system("compaction", summary, borrowed(composer.get("lastUpdatedAt")), key=(self._id, "summary"))

    def _note_messages(self, state: Any) -> None:
        with contextlib.suppress(ValueError):  # an aid to matching copies, which have other marks too
            for digest in Message(base64.b64decode(text_of(state).lstrip("~"))).blobs(1):
                self._composers.met.add("blob", digest.hex())

    def _list(self, headers: Any) -> None:
        self._listed.update((text_of(dig(header, "bubbleId")), dig(header, "type")) for header in headers or ())

    def _on_page(self, row: Row) -> None:
        self._list(self._source.loads(row["value"]))
        self._bubbles.marks_prompts = True
        self._source.used()

    def _on_inline(self, bubble: Bubble) -> Events:
        name = text_of(bubble.get("bubbleId")) or self._source.ref
        if self._prefix + name in self._unread:  # the row is the later form of it
            self._listed[name] = None
            return
        self._found.add(name)
        yield from self._bubbles.read(name, bubble)

    def read_bubbles(self) -> Events:
        source, composers = self._source, self._composers
        pages = composers.db.rows(TABLE, prefix=("key", f"composerConvHeaders:{self._id}:"), order_by=("key",))
        yield from source.each((page for page in pages if page["value"]), self._on_page)
        yield from source.each((row for key in self._keys_in_order() for row in composers.rows(key)), self._on_row)
        if self._found:
            composers.ids.add(self._id)
        source.ref = f"{TABLE}:key=composerData:{self._id}"
        yield from self._remarks()
        source.ref = ""

    def _keys_in_order(self) -> Iterator[str]:
        """Those that the conversation lists, and then the others as they were stored."""
        for key in (self._prefix + name for name in self._listed):
            if key in self._unread:
                del self._unread[key]
                yield key
        if self._unread:
            stored = (key for key in self._composers.keys(self._prefix) if key in self._unread)
            yield from dict.fromkeys([*stored, *self._unread])

    def _on_row(self, row: Row) -> Events:
        name = text_of(row["key"])[len(self._prefix) :]
        self._found.add(name)
        bubble, before = self._source.loads(row["value"]), self._source.events
        bubble.setdefault("type", self._listed.get(name))
        own_name = text_of(bubble.get("bubbleId", name))
        self._found.add(own_name)
        self._session.project = self._session.project or _sole_workspace(bubble)
        yield from self._bubbles.read(name, bubble)
        if self._listed and self._source.events > before and not {name, own_name} & self._listed.keys():
            self._strays[name] = time_of(bubble)

    def _remarks(self) -> Events:
        session, missing = self._session, self._listed.keys() - self._found
        if session.secondary:
            return
        if self._strays:
            text = "rewound or replaced: the conversation no longer lists the messages " + ", ".join(self._strays)
            yield session.system("session", text, borrowed(next(iter(self._strays.values()))))
        if missing and not self._found:
            yield session.trace("its record in the editor's database", session.time, certain=False)
        elif missing:
            yield session.system("session", f"the database lacks {len(missing)} of this conversation's messages")


def _sole_workspace(bubble: Bubble) -> str:
    uris = bubble.get("workspaceUris")
    return path_of(uris[0]) if isinstance(uris, list) and len(uris) == 1 else ""
