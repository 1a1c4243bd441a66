"""The storage that VS Code and its forks share: a record of each workspace, and the table of keys in state.vscdb."""

import re
from typing import Any, Callable, Dict, Iterator, List, Mapping

from ._content import text_of
from ._contract import Events, Row, Source, Store
from ._platform import expect_column
from ._tools import path_of

EDITORS = ("vscode", "cursor", "windsurf", "pearai", "kiro", "antigravity")
_WORKSPACE = re.compile(r"(?:.*/)?workspaceStorage/[^/]+/", re.IGNORECASE)

ItemHandler = Callable[[Source, str, Any], Events]


def workspace_of(source: Source) -> str:
    """The folder or `.code-workspace` file whose storage holds this file. Empty if there is none."""
    folder = _WORKSPACE.match(source.relative)
    record = source.lookup(f"/{folder.group()}workspace.json") if folder else {}
    return path_of(record.get("folder") or record.get("workspace") or record.get("configuration"))


def is_backup(source: Source) -> bool:
    return source.name.lower().endswith(".backup")


def item_rows(source: Source, pattern: str) -> Iterator[Row]:
    """The rows of ItemTable whose whole key matches, in any case. No other value is read: many are credentials."""
    db, wanted = source.database(), re.compile(pattern, re.IGNORECASE)
    for column in ("key", "value"):
        expect_column(source, "ItemTable", column)
    keys = (text_of(row["key"]) for row in db.rows("ItemTable", columns=("key",)))
    for key in sorted(set(filter(wanted.fullmatch, keys))):
        yield from db.rows("ItemTable", where={"key": key})


def read_items(source: Source, handlers: Mapping[str, ItemHandler]) -> Events:
    """Give each row whose key matches a pattern to its `handler(source, key, decoded value)`."""

    def on_row(row: Row) -> Events:
        key = text_of(row["key"])
        handler = next((found for pattern, found in handlers.items() if re.fullmatch(pattern, key, re.I)), None)
        if handler is None:
            raise ValueError("the table's index leads to the row of another key")
        if is_backup(source):
            source.recovered = source.recovered or "secondary"
        if row["value"]:
            yield from handler(source, key, source.loads(row["value"]))

    return source.each(item_rows(source, "|".join(handlers)), on_row)


def extension_stores(extension: str, handler: Callable[[Source, Dict[str, Any]], Events]) -> List[Store]:
    """The stores for an extension that keeps its chats in its row of the editor's database. Give each event a key."""

    def read(source: Source) -> Events:
        return read_items(source, {re.escape(extension): lambda _source, _key, state: handler(source, state)})

    return [Store("globalStorage/state.vscdb", read), Store("globalStorage/state.vscdb.backup", read, secondary=True)]


def is_current(source: Source) -> bool:
    """Whether the row being read is in force, and not a deleted one or a backup's."""
    return not source.recovered
