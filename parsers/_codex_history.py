"""What outlives a Codex rollout: the thread index, the copy of each conversation, and the prompt history."""

import posixpath
import re
from typing import Any, Dict, Iterable

from . import _codex_items as items
from . import _codex_speech as speech
from ._codex_speech import Thread
from ._content import dig, maybe_json, text_of, to_json
from ._contract import Events, Files, Session, Source
from ._settings import scrub
from ._time import borrowed

Record = Dict[str, Any]
_SLASH_COMMAND = re.compile(r"/[a-z][\w:-]*(?:\s|$)")
_FACTS = ("id", "cwd", "git_branch", "model", "name", "source", "originator", "thread_source")
# Per table: the action, the label, and the columns of the text and the time.
_NOTES = {
    "queued_items": ("other", "queued and not yet sent", "payload_json", "created_at_ms"),
    "thread_goals": ("context", "goal", "objective", "created_at_ms"),
    "stage1_outputs": ("context", "memory of this session", "rollout_summary", "generated_at"),
}


def _thread(source: Source, row: Record) -> Thread:
    thread = Thread(
        source,
        row["id"],
        project=row.get("cwd"),
        branch=row.get("git_branch"),
        model=row.get("model"),
        title=row.get("name"),
    )
    if row.get("source"):
        thread.describe(maybe_json(row["source"]), row.get("originator"), row.get("thread_source"))
    return thread


class _Threads:
    """The threads that a second store names, with what the index beside it knows of them."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._known: Dict[Any, Record] = {}
        self._open: Dict[Any, Thread] = {}
        folder = posixpath.dirname(source.relative)
        for index in source.find("state_*.sqlite"):
            if posixpath.dirname(index.relative) == folder:
                # A peek, because damage to the index is reported where the index itself is read.
                list(Files([index.peek()]).each(self._learn))

    def _learn(self, index: Source) -> None:
        self._known.update((row["id"], row) for row in index.database().rows("threads", columns=_FACTS))

    def is_new(self, thread_id: Any) -> bool:
        return thread_id not in self._open

    def get(self, thread_id: Any) -> Thread:
        if thread_id not in self._open:
            self._open[thread_id] = _thread(self._source, self._known.get(thread_id) or {"id": thread_id})
        return self._open[thread_id]


def _rows(source: Source, table: str) -> Iterable[Record]:
    database = source.database()
    if database.tables() and not database.has(table):
        source.problem(f"unknown schema: there is no table {table}")
    return database.rows(table)


def read_index(source: Source) -> Events:
    def on_thread(row: Record) -> Events:
        thread, first = _thread(source, row), text_of(row.get("first_user_message"))
        thread.title = thread.title or text_of(row.get("title"))[:200]
        last_used = row.get("updated_at_ms") or row.get("updated_at")
        yield thread.trace(source.name, last_used, certain=bool(first))  # a rollout is made with the first prompt
        yield from speech.prompt(thread, [first], borrowed(row.get("created_at_ms") or row.get("created_at")))

    def on_enrollment(row: Record) -> Events:
        text = f"enrolled for remote control: {to_json(scrub(dict(row)))}"
        target = scrub(row["websocket_url"])
        yield Session(source).system("other", text, row.get("updated_at"), target=target, name="remote_control")

    yield from source.each(_rows(source, "threads"), on_thread)
    yield from source.each(source.database().rows("remote_control_enrollments"), on_enrollment)


def read_conversations(source: Source) -> Events:
    return source.each(_rows(source, "thread_items"), _stored_item, source, _Threads(source))


def _stored_item(source: Source, threads: _Threads, row: Record) -> Events:
    item, time = source.loads(row["item_json"]), row.get("created_at_ms")
    if threads.is_new(row["thread_id"]):
        yield threads.get(row["thread_id"]).trace(source.name, time)
    thread, kind = threads.get(row["thread_id"]), item["type"].lower()
    if kind == "usermessage":
        yield from speech.prompt(thread, item["content"], time)
    elif kind in ("agentmessage", "plan"):
        yield from speech.reply(thread, item["text"], time)
    elif kind == "reasoning":
        yield speech.thought(thread, speech.reasoning_text(item.get("summary"), item.get("content")), time)
    elif kind in items.USES:
        began, ended = row.get("started_at_ms") or time, row.get("completed_at_ms") or time
        yield from items.events_of(thread, items.USES[kind](item), item.get("id"), began, ended)
    elif kind not in items.ECHOES and not kind.endswith("reviewmode"):
        source.unknown(item["type"])


def read_prompts(source: Source) -> Events:
    def on_entry(threads: _Threads, entry: Record) -> Events:
        thread, text = threads.get(entry.get("session_id") or entry["conversation_id"]), entry["text"].strip()
        if text.startswith("!"):
            yield speech.typed_command(thread, text[1:], entry["ts"])
        elif _SLASH_COMMAND.match(text):
            yield thread.system("slash_command", text, entry["ts"], actor="person", target=text.split()[0])
        else:
            yield thread.user(text, entry["ts"], actor="person")
        yield thread.trace(source.name, entry["ts"], certain=not text.startswith(("!", "/")))

    return source.each(source.jsonl(), on_entry, _Threads(source))


def read_names(source: Source) -> Events:
    def on_name(entry: Record) -> Events:
        thread = Session(source, entry["id"], title=entry.get("thread_name"))
        yield thread.trace(source.name, entry.get("updated_at"), certain=False)

    return source.each(source.jsonl(), on_name)


def read_notes(source: Source) -> Events:
    """The small databases: queued prompts, goals and memories."""

    def on_row(action: str, label: str, column: str, time: str, row: Record) -> Events:
        text = f"{label}: {text_of(row[column])}"
        yield Session(source, row["thread_id"]).system(action, text, row.get(time), twin=text)

    for table, layout in _NOTES.items():
        yield from source.each(source.database().rows(table), on_row, *layout)


def read_imports(source: Source) -> Events:
    def on_import(record: Record) -> Events:
        text = f"imported from another agent, so its first turns did not run here: {to_json(record)}"
        thread = Session(source, record.get("imported_thread_id"))
        yield thread.system("session", text, record.get("imported_at"), target="imported")

    return source.each(source.json()["records"], on_import, ref="records")


def read_desktop_prompts(source: Source) -> Events:
    """The desktop app's undated prompt history. The file holds tokens too, so nothing else is taken from it."""

    def on_prompt(thread: Session, text: str) -> Events:
        if thread.id:
            yield thread.user(text, twin=text.strip(), actor="person")
        else:  # with neither a thread nor a time, it cannot be told from a prompt that a rollout holds
            yield thread.system("other", text, name="prompt_history", actor="person")

    history = dig(source.json(), "electron-persisted-atom-state", "prompt-history") or {}
    for name, prompts in history.items() if isinstance(history, dict) else [("", history)]:
        thread = Session(source, name if speech.UUID.fullmatch(name) else "")
        yield from source.each(prompts, on_prompt, thread, ref=f"prompt-history.{name}".rstrip("."))
