"""The lists of conversations that Cursor's editor has kept over the years. None is complete, but they name projects."""

from typing import Any, Dict, NamedTuple, Set

from ._content import dig, text_of
from ._contract import Events, Held, Row, Session, Source
from ._cursor_bubbles import Bubbles
from ._tools import path_of
from ._vscdb import read_items, workspace_of

_FACTS = ("name", "createdAt", "lastUpdatedAt", "isArchived", "isSubagent")


class _Entry(NamedTuple):
    project: str
    facts: Dict[str, Any]
    place: Held


def project_of(composer: Dict[str, Any]) -> str:
    workspace = composer.get("workspaceIdentifier")
    return path_of(dig(workspace, "uri") or dig(workspace, "configPath"))


class Index:
    def __init__(self) -> None:
        self.parents: Dict[str, str] = {}
        self._entries: Dict[str, _Entry] = {}
        self._inline: Set[str] = set()

    def read(self, source: Source) -> Events:
        yield from read_items(source, {r"composer\.composer(?:Data|Headers)": self._on_list})
        yield from source.each(source.database().rows("composerHeaders"), self._on_row, source)

    def _on_list(self, source: Source, _key: str, value: Any) -> Events:
        project = workspace_of(source)
        for composer_id in value.get("selectedComposerIds") or ():  # all that a workspace keeps from 3.0 on
            self._entries.setdefault(text_of(composer_id), _Entry(project, {}, Held(None, source, 0, "", "")))
        return source.each(value.get("allComposers") or (), self._add, source, project, ref="allComposers")

    def _on_row(self, source: Source, row: Row) -> Events:
        header = {**source.loads(row["value"] or "{}"), **{name: row[name] for name in row if row[name] is not None}}
        record = source.lookup(f"../workspaceStorage/{row['workspaceId']}/workspace.json")
        return self._add(source, path_of(record.get("folder") or record.get("workspace")), header)

    def _add(self, source: Source, project: str, header: Dict[str, Any]) -> Events:
        composer_id = text_of(header["composerId"])
        earlier = self._entries.get(composer_id)
        project = project_of(header) or project or (earlier.project if earlier else "")
        self._entries[composer_id] = _Entry(project, {name: header.get(name) for name in _FACTS}, source.hold(None))
        parent = dig(header, "subagentInfo", "parentComposerId")
        if parent:
            self.parents[composer_id] = text_of(parent)
        source.used()
        if header.get("conversation"):  # the first releases kept it here
            self._inline.add(composer_id)
            yield from Bubbles(self.session(source, composer_id)).read_all(header["conversation"], "conversation")

    def session(self, source: Source, composer_id: str) -> Session:
        session = Session(source, composer_id, parent=self.parents.get(composer_id), started="interactive")
        entry = self._entries.get(composer_id)
        if entry:
            session.project, session.title = entry.project, entry.facts.get("name")
            session.time = entry.facts.get("createdAt")
        if self.is_subagent(composer_id):
            session.started = ""
        return session

    def is_subagent(self, composer_id: str) -> bool:
        entry = self._entries.get(composer_id)
        return composer_id in self.parents or bool(entry and entry.facts.get("isSubagent"))

    def traces(self, source: Source, present: Set[str]) -> Events:
        """Deleting a conversation archives its entry and removes the name. A draft has no name and was never used."""

        def on_gone(composer_id: str) -> Events:
            facts = self._entries[composer_id].facts
            is_deleted = bool(facts.get("isArchived")) and not facts.get("name")
            if is_deleted or facts.get("name"):
                time = facts.get("lastUpdatedAt") or facts.get("createdAt")
                yield self.session(source, composer_id).trace("the list of conversations", time, certain=is_deleted)

        present = present | self._inline
        gone = [name for name, entry in self._entries.items() if entry.facts and name not in present]
        return source.each((self._entries[name].place._replace(record=name) for name in gone), on_gone)
