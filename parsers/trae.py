"""Trae's CLI 2 keeps Codex's rollouts and prompt history, with calls inside records of its own. It writes its own
notices in the user's role, so all that was sent in that role is context, and a prompt is what the screen showed as one.
The sessions of CLI 1 and the editor's encrypted chats are collected, and are gaps.
"""

from typing import Any, Dict, Iterator, Set

from ._codex import MCP_NAMES, TOOLS
from ._codex_rollout import read_adapted
from ._codex_stores import SKIPS, stores
from ._content import dig, maybe_json, text_of, to_json
from ._contract import Events, Parser, Source, Store, Tool

Record = Dict[str, Any]

_SHOWN = {"user_message": "prompt", "UserMessage": "prompt", "agent_message": "reply", "AgentMessage": "reply"}


class _Adapter:
    """Turns a line into Codex's. One event may be written in two kinds of line, and is then passed on once."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.unpaired: Dict[int, str] = {}  # the kind of line in which each event was last seen
        self.known: Set[int] = set()

    def lines(self, record: Record) -> Iterator[Record]:
        kind, payload = record["type"], record["payload"]
        if kind == "response_item":
            yield from self.item(record, payload)
        elif kind == "history_mutation":
            yield from self.mutation(record, payload)
        elif kind != "event_msg" or self.is_news(payload.get("item") or payload):
            yield record

    def mutation(self, record: Record, payload: Record) -> Iterator[Record]:
        if payload["operation"] not in ("append", "replace"):
            self.source.unknown(f"history_mutation/{payload['operation']}")
            return
        (items,) = (value for value in payload.values() if isinstance(value, list))
        for index, item in enumerate(items):
            if payload["operation"] == "append" or _mark(item) not in self.known:
                yield from self.item({**record, "ordinal": f"{record.get('ordinal')}.{index}"}, item)

    def item(self, record: Record, item: Record) -> Iterator[Record]:
        self.known.add(_mark(item))
        if self.is_first_copy(_mark(item), record["type"]):
            yield {**record, "type": "response_item", "payload": _as_codex(item)}

    def is_news(self, shown: Record) -> bool:
        what, words = _SHOWN.get(shown["type"]), shown.get("message") or shown.get("content")
        return not what or self.is_first_copy(hash((what, text_of(words))), shown["type"])

    def is_first_copy(self, mark: int, kind: str) -> bool:
        if self.unpaired.pop(mark, kind) != kind:
            return False
        self.unpaired[mark] = kind
        return True


def _mark(item: Record) -> int:
    return hash(to_json([item["type"], item.get("role"), item.get("call_id") or item.get("content") or item]))


def _as_codex(item: Record) -> Record:
    if item.get("role") == "user":
        return {**item, "role": "developer"}
    if item.get("name") == "exec" and dig(maybe_json(item.get("arguments")), "command"):
        return {**item, "name": "shell"}  # Codex's `exec` runs a script
    return item


def read_rollout(source: Source) -> Events:
    return read_adapted(source, _Adapter(source).lines)


_ROLLOUTS, *_OTHER_STORES = stores(".trae/cli", carves=False)

PARSER = Parser(
    agent="trae",
    validated="notes",
    stores=[
        Store(_ROLLOUTS.files, read_rollout),
        *_OTHER_STORES,
        *(Store("traecli.toml", store.read) for store in _OTHER_STORES if "/config.toml" in store.files),
    ],
    tools={**TOOLS, "Bash": Tool("shell", "command")},
    mcp_names=MCP_NAMES,
    skips=SKIPS,
)
