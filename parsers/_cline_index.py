"""The lists of tasks that Cline and its forks keep: in files, and in the editor's own database."""

import re
from typing import Any, Dict, Sequence

from ._cline_settings import state_rows
from ._content import dig, text_of
from ._contract import Events, Files, Session, Source
from ._time import borrowed, parse
from ._transcripts import peek_json
from ._vscdb import item_rows

INDEX_FILES = ("state/taskHistory.json", "tasks/_index.json", "tasks/*/history_item.json")
_PROJECT_KEYS = ("cwdOnTaskInitialization", "workspace", "shadowGitConfigWorkTree", "cwd")
Index = Dict[str, Dict[str, Any]]


def task_session(source: Source, task_id: str, item: Dict[str, Any]) -> Session:
    """Older ids are the time of the start. An item's own time is that of the last activity."""
    return Session(
        source,
        task_id,
        project=next(filter(None, map(item.get, _PROJECT_KEYS)), ""),
        parent=item.get("parentTaskId"),
        model=item.get("modelId"),
        title=text_of(item.get("task")).strip().partition("\n")[0][:200],
        time=parse(task_id) or item.get("ts"),
    )


def _items(document: Any) -> Any:
    return document.get("entries", [document]) if isinstance(document, dict) else document


def load_index(near: Source, root: str) -> Index:
    index: Index = {}
    for path in ("/.cline/data/state/taskHistory.json", *(f"/{root}/{name}" for name in INDEX_FILES[:2])):
        items = _items(peek_json(near.near(path)))
        if isinstance(items, list):
            index.update((text_of(item["id"]), item) for item in items if dig(item, "id"))
    return index


def read_index(source: Source) -> Events:
    return source.each(_items(source.json()), _on_item, source, ref="$")


def _on_item(source: Source, item: Dict[str, Any]) -> Events:
    session = task_session(source, text_of(item["id"]), item)
    session.rank = 2
    yield session.trace("the task history", item.get("ts"))
    prompt = None if session.parent else session.user(item.get("task"), borrowed(session.time), key=(session.id, 0))
    if prompt:
        prompt.fallback = True
        yield prompt


def read_editor_state(near: Source, root: str, extensions: Sequence[str], index: Index) -> Events:
    """The extension's row in the editor's database and in its backup: older indexes, and the settings."""
    found = (near.near(f"/{root}/../{name}") for name in ("state.vscdb", "state.vscdb.backup"))
    return Files(filter(None, found)).each(_read_database, extensions, index)


def _read_database(extensions: Sequence[str], index: Index, source: Source) -> Events:
    return source.each(item_rows(source, "|".join(map(re.escape, extensions))), _on_state, source, index)


def _on_state(source: Source, index: Index, row: Dict[str, Any]) -> Events:
    state = source.loads(row["value"])
    if source.name == "state.vscdb":
        yield from state_rows(Session(source), state)
    source.recovered = source.recovered or "secondary"
    yield from source.each(state.get("taskHistory") or (), _on_listed, source, index, ref="taskHistory")


def _on_listed(source: Source, index: Index, item: Dict[str, Any]) -> Events:
    index.setdefault(text_of(item["id"]), item)
    return _on_item(source, item)
