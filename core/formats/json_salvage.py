"""The whole records inside damaged JSON: a torn line with the next one glued on, or a document that is cut or holed."""

import re
from typing import Any, Callable, Dict, Iterator, List, Optional, Set, Tuple

from .strict_json import scan, skip_space

_FIRST_KEY = re.compile(r'\{\s{0,200}"([^"\\]{1,80})"\s{0,9}:')
_TOKEN = re.compile(r'[\[\]{}"]')
_STRING_END = re.compile(r'\\.|"', re.DOTALL)
_SCALAR = re.compile(r"[\w.+-]+")
_MAX_LEVELS = 12  # records lie near the top of a document, and each level costs another pass over it
_WORK = 1 << 28  # characters that failed attempts may cost, so that hostile text cannot make the search quadratic
_LOST = object()

Report = Callable[[str], None]


def line_records(text: str, first_keys: Set[str], max_depth: int, damaged: Report) -> Iterator[Dict[str, Any]]:
    """The objects on a line that is not exactly one. `first_keys` are those that the file's records begin with."""
    position, attempts = skip_space(text, 0), 2 + _WORK // (len(text) + 1)
    while position < len(text):
        try:
            record, end = scan(text, position, max_depth)
            # A whole file that another program has turned into one list.
            records = record if isinstance(record, list) and record and not first_keys else [record]
            if not all(isinstance(item, dict) for item in records):
                raise ValueError("not a JSON object")
        except ValueError as error:
            damaged(str(error))
            position, attempts = _next_record(text, position, first_keys, max_depth, attempts)
            continue
        yield from records
        position = skip_space(text, end)


def _next_record(text: str, torn: int, first_keys: Set[str], max_depth: int, attempts: int) -> Tuple[int, int]:
    """Where a whole record follows a torn one. An object nested in the torn record must not pass for one."""
    own = _FIRST_KEY.match(text, torn)
    known = first_keys | {own.group(1)} if own else first_keys
    match = _FIRST_KEY.search(text, torn + 1)
    while match and attempts > 0:
        start = match.start()
        try:
            end = skip_space(text, scan(text, start, max_depth)[1])
        except ValueError:
            end, attempts = start + 1, attempts - 1
        else:
            could_be_nested = text[max(torn, start - 9) : start].rstrip()[-1:] in (":", "[", ",")
            if text[end : end + 1] in ("", "{") and (match.group(1) in known or not could_be_nested):
                return start, attempts
        match = _FIRST_KEY.search(text, end)
    return len(text), attempts


def document(text: str, max_depth: int, damaged: Report) -> Any:
    """What is whole in a document that does not decode. Raises ValueError if nothing is.

    A damaged list keeps its whole items. A damaged object inside a list is a damaged record and goes, since the
    field that it lost may be the one that said who spoke, unless it holds several records itself.
    """
    salvage = _Salvage(text, max_depth)
    value, end = salvage.value(skip_space(text, 0), 0)
    if end is not None and skip_space(text, end) != len(text):
        salvage.losses.append("text after the end of the JSON")
    if value is _LOST:
        raise ValueError(salvage.losses[0] if salvage.losses else "not valid JSON")
    for loss in salvage.losses or ["not valid JSON"]:
        damaged(loss)
    return value


class _Salvage:
    """Each method gives a value or _LOST, and where it ends, or None if that cannot be told."""

    def __init__(self, text: str, max_depth: int) -> None:
        self.text = text
        self.max_depth = max_depth
        self.attempts = 50 + _WORK // (len(text) + 1)
        self.losses: List[str] = []

    def value(self, start: int, level: int, least: int = 1) -> Tuple[Any, Optional[int]]:
        opener = self.text[start : start + 1]
        try:
            return scan(self.text, start, self.max_depth - level)
        except ValueError as error:
            self.attempts -= 1
            cause, known = str(error), len(self.losses)
        if self.attempts > 0 and level < _MAX_LEVELS and opener in ("{", "["):
            value, end = (self._object if opener == "{" else self._list)(start + 1, level + 1)
            if value and (not level or _holds_records(value, least)):
                return value, end
        self.losses[known:] = [f"{cause} at character {start}"]
        return _LOST, self._end_of(start) if self.attempts > 0 else None

    def _object(self, position: int, level: int) -> Tuple[Dict[str, Any], Optional[int]]:
        members: Dict[str, Any] = {}
        while True:
            try:
                key, position = scan(self.text, skip_space(self.text, position), 1)
            except ValueError:
                return members, None
            mark, position = self._mark(position)
            if mark != ":" or not isinstance(key, str):
                return members, None
            value, end = self.value(position, level)
            if value is not _LOST:
                members[key] = value
            mark, position = self._mark(end)
            if mark != ",":
                return members, position if mark == "}" else None

    def _list(self, position: int, level: int) -> Tuple[List[Any], Optional[int]]:
        items: List[Any] = []
        while True:
            start = skip_space(self.text, position)
            item, end = self.value(start, level, least=2)
            if item is not _LOST:
                items.append(item)
            mark, position = self._mark(end)
            if mark == "]":
                return items, position
            if mark != ",":
                sibling = self._next_sibling(start + 1 if item is _LOST or end is None else end, items)
                if sibling is None:
                    return items, None
                position = sibling

    def _mark(self, end: Optional[int]) -> Tuple[str, int]:
        """The punctuation after a value, and where the next one starts."""
        at = len(self.text) if end is None else skip_space(self.text, end)
        return self.text[at : at + 1], skip_space(self.text, at + 1)

    def _end_of(self, start: int) -> Optional[int]:
        """The end of a value that is well bracketed although it does not decode."""
        scalar = _SCALAR.match(self.text, start)
        if scalar:
            return scalar.end()
        depth, token = 0, _TOKEN.match(self.text, start)
        while token:
            end = token.end()
            if token.group() == '"':
                quote = next((m for m in _STRING_END.finditer(self.text, end) if m.group() == '"'), None)
                if not quote:
                    return None
                end = quote.end()
            else:
                depth += 1 if token.group() in "[{" else -1
            if depth <= 0:
                return end
            token = _TOKEN.search(self.text, end)
        return None

    def _next_sibling(self, position: int, items: List[Any]) -> Optional[int]:
        """After a hole, the next object that starts with the same keys as an earlier item."""
        shapes = {tuple(item)[:2] for item in items[-50:] if isinstance(item, dict) and item}
        starts = {shape[0] for shape in shapes}
        for match in _FIRST_KEY.finditer(self.text, position) if shapes else ():
            if self.attempts <= 0:
                break
            if match.group(1) in starts:
                try:
                    if tuple(scan(self.text, match.start(), self.max_depth)[0])[:2] in shapes:
                        return match.start()
                except ValueError:
                    self.attempts -= 1
        return None


def _holds_records(value: Any, least: int) -> bool:
    if isinstance(value, list) and sum(1 for item in value if isinstance(item, dict)) >= least:
        return True
    members = value if isinstance(value, list) else value.values()
    return any(isinstance(member, (dict, list)) and _holds_records(member, least) for member in members)
