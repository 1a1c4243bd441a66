"""The databases of Cursor's editor in one home. They are read together because each completes the others."""

from typing import Any, Dict, Optional, Set

from . import _cursor_leftovers as leftovers
from . import _cursor_transcripts as transcripts
from ._content import text_of
from ._contract import Event, Events, Files, Row, Session, Source
from ._cursor_bubbles import Bubbles
from ._cursor_composers import TABLE, Composers
from ._cursor_index import Index
from ._cursor_messages import Messages, as_message, marks_of
from ._cursor_settings import STATE_ITEMS, remote_control
from ._transcripts import peek_events
from ._vscdb import is_backup, read_items, workspace_of

_DATABASES = ("state.vscdb", "state.vscdb.backup")
FILES = (*_DATABASES, *leftovers.FILES)
_CHATS = r"workbench\.panel\.aichat\.view\.aichat\.chatdata|workbench\.panel\.chat\.view\.chat\.chatdata"


def read(files: Files) -> Events:
    return _Editor(files).read()


class _Editor:
    def __init__(self, files: Files) -> None:
        self._met = files[0].tally()
        self._leftovers = files.matching(leftovers.FILES)
        files = Files(sorted(files.matching(_DATABASES), key=is_backup))
        self._workspaces = files.matching("workspaceStorage/*/*")
        self._globals = Files(source for source in files if source not in self._workspaces)
        self._index = Index()
        self._present: Set[str] = set()
        self._prompts: Dict[Source, Dict[str, Any]] = {}

    def read(self) -> Events:
        yield from self._workspaces.each(self._workspace)
        yield from self._globals.each(self._global)
        live = Files(source for source in self._globals if not is_backup(source) and not source.ledger.failed)
        if live:
            yield from self._index.traces(live[0], self._present)
        yield from self._noting_for_leftovers(live.each(self._stray_messages))
        yield from self._noting_for_leftovers(Files(self._prompts).each(self._stray_prompts))
        if self._leftovers:
            yield from leftovers.read(self._leftovers, self._met)

    def _noting_for_leftovers(self, events: Events) -> Events:
        for event in events:
            if event and self._leftovers:
                leftovers.note(self._met, event)
            yield event

    def _noting(self, events: Events) -> Events:
        """Remember what the conversations hold, for the stores whose records name no conversation."""
        for event in self._noting_for_leftovers(events):
            if event and event.turn_type in ("user", "assistant", "thinking", "system"):
                self._met.add("text", event.text)
            elif event and event.turn_type == "tool_use":
                self._met.add("call", event.tool_use_id)
            yield event

    def _workspace(self, source: Source) -> Events:
        try:
            if not is_backup(source):
                yield from self._noting(self._index.read(source))
            items = {_CHATS: _old_chats, r"aiService\.(?:prompts|generations)": self._keep_prompts}
            yield from self._noting(read_items(source, items))
            yield from self._composers(source)
        finally:
            source.database().close()  # there may be more workspaces than a process can hold files

    def _global(self, source: Source) -> Events:
        if not is_backup(source):
            yield from self._index.read(source)
            yield from read_items(source, STATE_ITEMS)
            yield from remote_control(source)
        yield from self._noting(read_items(source, {_CHATS: _old_chats}))
        yield from self._composers(source)

    def _composers(self, source: Source) -> Events:
        composers = Composers(source, self._index, self._met)
        try:
            yield from self._noting(composers.read())
        finally:
            self._present.update(() if is_backup(source) else composers.ids)

    def _stray_messages(self, source: Source) -> Events:
        """The messages as sent to the model, which outlive their conversation but do not name it."""
        session = Session(source)
        session.secondary, session.rank = True, 5
        messages, rows = Messages(session), source.database().rows(TABLE, prefix=("key", "agentKv:blob:"))
        if next(source.database().rows(TABLE, prefix=("key", "agentKv:blob:"), columns=("key",)), None):
            self._note_transcripts(source)

        def on_blob(row: Row) -> Events:
            message = as_message(source, row["value"])
            if not message or self._met.has("blob", text_of(row["key"]).rpartition(":")[2]):
                return
            if not any(self._met.has(kind, mark) for kind, mark in marks_of(message)):
                yield from filter(self._is_new, messages.read(message))

        return source.each(rows, on_blob)

    def _note_transcripts(self, source: Source) -> None:
        def read_if_gone(transcript: Source) -> Events:
            return iter(()) if transcript.stem in self._present else transcripts.read_jsonl(transcript)

        for event in peek_events(source, transcripts.JSONL, read_if_gone):
            self._met.add("transcript", _opening(event))

    def _is_new(self, event: Optional[Event]) -> bool:
        if event is None or event.turn_type == "system":
            return False
        return event.turn_type == "tool_result" or not self._met.has("transcript", _opening(event))

    def _keep_prompts(self, source: Source, key: str, value: Any) -> Events:
        self._prompts.setdefault(source, {})[key.rpartition(".")[2].lower()] = source.hold(value)
        return iter(())

    def _stray_prompts(self, source: Source) -> Events:
        """A workspace's two lists of recent prompts. One has times, and the other reaches further back."""
        session = Session(source, project=workspace_of(source), started="interactive")
        session.secondary, session.rank = True, 5
        dated: Dict[str, int] = {}

        def on_prompt(entry: Dict[str, Any]) -> Events:
            text, time = text_of(entry.get("textDescription") or entry.get("text")), entry.get("unixMs")
            if entry.get("type") == "apply" or (is_backup(source) and self._met.has("listed", text)):
                return
            self._met.add("listed", text)
            is_recent = bool(time) or "textDescription" in entry
            dated[text] = dated.get(text, 0) + (1 if is_recent else -1)
            if (is_recent or dated[text] < 0) and not self._met.take("text", text):
                yield session.user(text, time, twin=f"listed {text}")

        lists = [held for _, held in sorted(self._prompts[source].items())]
        return source.each(lists, lambda entries: source.each(entries, on_prompt, ref="$"))


def _opening(event: Event) -> str:
    """What a transcript has of a message too: it adds the reasoning to a reply's end."""
    return event.text.strip().partition("\n")[0] if event.turn_type in ("assistant", "thinking") else event.text


def _old_chats(source: Source, _key: str, value: Any) -> Events:
    """The chat panel of 2024, whose only time is that of each tab's last prompt."""

    def on_tab(tab: Dict[str, Any]) -> Events:
        session = Session(source, tab.get("tabId") or source.ref, project=workspace_of(source), started="interactive")
        session.title, session.time = tab.get("chatTitle"), tab.get("lastSendTime")
        session.rank = int(is_backup(source))
        return Bubbles(session).read_all(tab.get("bubbles"), "bubbles")

    return source.each(value.get("tabs") or (), on_tab, ref="tabs")
