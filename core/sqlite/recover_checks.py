"""Recovery's checks on whether a record from freed space has been partly overwritten."""

import io
import itertools
import json
import re
from typing import Any, List, Optional

from ..formats import protobuf, zstd
from . import pages
from .pages import Cell
from .sql import RawText

# Whatever overwrites a record brings a header of small bytes. Terminal output has bells, backspaces and escapes.
_NOT_TEXT = re.compile("[\0-\x06\x0e-\x1a\x1c-\x1f]")
_TAGGED = re.compile("\0[a-z]{3,9}:")  # how some agents mark encoded content
# An interior cell starts with a page number, and is small enough to overwrite nothing but a record's last number.
_PAGE_NUMBER = re.compile(b"\0\0\0[^\0]")
_SMALLEST = {1: 0, 2: 1 << 7, 3: 1 << 15, 4: 1 << 23, 5: 1 << 31, 6: 1 << 47}
_ZEROED = bytes(8)
_MOST_TO_UNPACK = 64 << 20


def sound_values(cell: Cell, body: bytes, encoding: str) -> Optional[List[Any]]:
    """The values in `body`, or None if one is not as SQLite and an agent would have written it."""
    found = pages.values(cell.serials, body, encoding)
    ends = itertools.accumulate(map(pages.value_size, cell.serials))
    numbers = (body[end - pages.value_size(serial) : end] for serial, end in zip(cell.serials, ends) if 4 < serial < 8)
    return found if all(map(_sound, cell.serials, found)) and not any(map(_PAGE_NUMBER.search, numbers)) else None


def _sound(serial: int, value: Any) -> bool:
    if isinstance(value, str):
        return not isinstance(value, RawText) and not _NOT_TEXT.search(value, 1 if _TAGGED.match(value) else 0)
    if isinstance(value, bytes):
        return not value.endswith(_ZEROED)
    if isinstance(value, float):
        return 1e-30 < abs(value) < 1e30 or value == 0
    if serial in _SMALLEST:  # an integer is always stored in the fewest bytes that hold it
        return bool(max(value, ~value) >= _SMALLEST[serial] and value not in (0, 1))
    return True


def proves_its_length(value: Any) -> bool:
    """Whether a value is a document that ends exactly where it should, as one spliced from two would not."""
    try:
        if isinstance(value, bytes) and value.startswith(zstd.MAGIC):
            return bool(sum(map(len, zstd.chunks(io.BytesIO(value), _MOST_TO_UNPACK))))
        if isinstance(value, (str, bytes)) and value[:1] in ("{", "[", b"{", b"["):
            return json.loads(value) is not None
        return isinstance(value, bytes) and sum(1 for _ in protobuf.fields(value)) > 1
    except (ValueError, RecursionError):
        return False
