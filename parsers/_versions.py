"""Saying that a store is of a version that its parser has not seen."""

from typing import Any

from ._content import text_of
from ._source import Source


def check_version(source: Source, version: Any, newest: int) -> None:
    """A store that names no version is one of the oldest."""
    if version is not None and version not in range(newest + 1):
        source.problem(f"schema version {text_of(version)[:40]} is not known; it is read as far as possible")
