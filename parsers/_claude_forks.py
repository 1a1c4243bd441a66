"""Transcripts in Claude Code's format, from programs whose `entrypoint` does not say who gave the prompts."""

from typing import Any, Dict, Iterator

from ._contract import Source


def without_entrypoint(source: Source) -> Iterator[Dict[str, Any]]:
    for record in source.jsonl():
        record.pop("entrypoint", None)
        yield record
