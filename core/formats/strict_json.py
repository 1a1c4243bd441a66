"""Strict JSON that decodes the same way on every Python, and refuses what would cost too much or be invalid output."""

import gc
import json
import math
import re
from typing import Any, Callable, Tuple

from ..limits import LimitError, Limits
from .text import decode

_MAX_DIGITS = 600  # under the lowest limit that a Python can be set to put on int()
_DEFAULT_DEPTH = Limits().max_depth
SPACE = re.compile(r"[ \t\r\n\0\ufeff]*")


def _integer(digits: str) -> int:
    if len(digits) > _MAX_DIGITS:
        raise ValueError(f"a number of {len(digits)} digits")
    return int(digits)


def _finite(digits: str) -> float:
    number = float(digits)
    if not math.isfinite(number):
        raise ValueError(f"{digits[:20]} is not a finite number")
    return number


_DECODER = json.JSONDecoder(parse_int=_integer, parse_float=_finite, parse_constant=_finite, strict=False)
scan_unchecked: Callable[[str, int], Tuple[Any, int]] = _DECODER.scan_once  # type: ignore[attr-defined]


def scan(text: str, start: int, max_depth: int) -> Tuple[Any, int]:
    """The value that starts at `start`, and where it ends. Every failure is a ValueError."""
    try:
        value, end = scan_unchecked(text, start)
    except (StopIteration, json.JSONDecodeError):
        # The decoder's own wording differs between Pythons, and outputs must not.
        raise ValueError("not valid JSON") from None
    except RecursionError:
        raise LimitError("JSON nesting", "max_depth", max_depth) from None
    except MemoryError:
        raise ValueError("too large for the memory that is left") from None
    if end - start > 2 * max_depth and is_deeper(value, max_depth):
        raise LimitError("JSON nesting", "max_depth", max_depth)
    return value, end


def is_deeper(value: Any, limit: int) -> bool:
    """How deep the decoder can go depends on the Python, so depth is measured: a level at a time, at C speed."""
    level = [value]
    for _ in range(limit):
        level = gc.get_referents(*level)
        if not level:
            return False
    return any(isinstance(item, (dict, list)) for item in level)


def skip_space(text: str, start: int) -> int:
    """The next position that is not white space, a NUL left by a crash, or a byte order mark."""
    match = SPACE.match(text, start)
    return match.end() if match else start


def loads(text: Any, max_depth: int = _DEFAULT_DEPTH) -> Any:
    """Decode JSON in a string or bytes."""
    if isinstance(text, bytes):
        text = decode(text)
    value, end = scan(text, skip_space(text, 0), max_depth)
    if end != len(text) and skip_space(text, end) != len(text):
        raise ValueError("text after the end of the JSON")
    return value


def maybe_json(value: Any) -> Any:
    """The object or list that a string or bytes holds as JSON; failing that, `value` as it is (bytes as text)."""
    if isinstance(value, bytes):
        value = decode(value)
    if isinstance(value, str) and value[:64].lstrip()[:1] in ("{", "["):
        try:
            return loads(value)
        except ValueError:
            pass
    return value
