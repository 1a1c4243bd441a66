"""`--redact`: copying a timeline's three files with every secret replaced."""

import functools
import itertools
import os
from typing import Any, Callable, Iterator

from ..outputs import create_private
from ..results import inventory_json
from ..results.rowformat import dump, read_own
from .scan import Redactor

# Fields with a fixed vocabulary, and the ids that rows are joined by.
_NEVER_SECRET = {"timestamp_utc", "time_basis", "event_id", "turn_type", "action", "sha256", "tool_use_id"}


def copy(source: str, target: str) -> Callable[[str], str]:
    """Returns the function that redacts a text. A secret that is recognised once goes wherever else it stands."""
    redactor = Redactor()
    head, inputs = inventory_json.read(os.path.join(source, inventory_json.NAME))
    for part in itertools.chain([head], inputs):
        for text in _strings(part):
            redactor.learn(text)
    for row in read_own(os.path.join(source, "timeline.jsonl")):
        redactor.learn(row["text"])
        redactor.learn(row["target"])
    clean = _remembering(redactor.redact)
    for name in ("timeline.jsonl", "sessions.jsonl"):
        with create_private(os.path.join(target, name), 1 << 20) as file:
            file.writelines(dump(_walk(record, clean)) + b"\n" for record in read_own(os.path.join(source, name)))
    cleaned = (_walk(found, clean) for found in inventory_json.read(os.path.join(source, inventory_json.NAME))[1])
    inventory_json.write(os.path.join(target, inventory_json.NAME), _walk(head, clean), cleaned)
    return clean


def _remembering(redact: Callable[[str], str]) -> Callable[[str], str]:
    """Most fields repeat from row to row."""
    cached = functools.lru_cache(maxsize=4096)(redact)
    return lambda text: cached(text) if len(text) < 300 else redact(text)


def _walk(value: Any, clean: Callable[[str], str]) -> Any:
    if isinstance(value, dict):
        return {clean(key): item if key in _NEVER_SECRET else _walk(item, clean) for key, item in value.items()}
    if isinstance(value, list):
        return [_walk(item, clean) for item in value]
    return clean(value) if isinstance(value, str) else value


def _strings(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, (dict, list)):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item)
