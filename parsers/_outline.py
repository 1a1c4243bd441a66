"""Structured tool results as text to read and search: strings stay as they were printed, without JSON's escapes."""

from typing import Any

from ._content import text_of, to_json

_EMPTY: Any = (None, "", [], {})


def outline(value: Any) -> str:
    """One `name: value` after another. Content blocks give their text, and binary payloads their description."""
    if isinstance(value, list):
        return "\n".join(filter(None, map(outline, value)))
    if not isinstance(value, dict):
        return text_of(value)
    block = text_of(value)
    if not block.startswith("{") or block != to_json(value):
        return block
    return "\n".join(f"{name}: {outline(member)}" for name, member in value.items() if member not in _EMPTY)
