"""Searching the strings of a JSON text as they were before they were escaped. A call's arguments are such a text."""

import json
import re
from typing import Callable, Iterator, List

from .by_shape import Secret

_START = re.compile(r"""(?:\[\s{0,40})?\{\s{0,40}"|\[?\s{0,40}\"""")
_STRING = re.compile(r'"[^"\\]*(?:\\.[^"\\]*)*"')
_ESCAPE = re.compile(r"\\u[dD][89abAB]\w\w\\u[dD][c-fC-F]\w\w|\\u\w{4}|\\.")


def is_json(text: str) -> bool:
    if not _START.match(text):
        return False
    try:
        json.loads(text)
    except (ValueError, RecursionError):
        return False
    return True


def in_strings(text: str, search: Callable[[str], List[Secret]]) -> Iterator[Secret]:
    """What `search` finds in each string, with its place in `text`."""
    for string in _STRING.finditer(text):
        written = string.group()
        found = search(json.loads(written)) if len(written) > 10 else []
        places = sorted({place for secret in found for place in secret[:2]})
        moved = dict(zip(places, _as_written(written, places)))
        for secret in found:
            yield secret._replace(start=string.start() + moved[secret.start], end=string.start() + moved[secret.end])


def _as_written(written: str, places: List[int]) -> Iterator[int]:
    escapes, longer = _ESCAPE.finditer(written), 1  # the opening quote
    escape = next(escapes, None)
    for place in places:
        while escape and escape.start() < place + longer:
            longer += len(escape.group()) - 1
            escape = next(escapes, None)
        yield place + longer
