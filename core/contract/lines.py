"""Streaming readers of lines and of JSON Lines. Each moves its source's position as it goes."""

from typing import Any, BinaryIO, Dict, Iterator, List, Optional, Set, Tuple

from ..formats.strict_json import is_deeper, scan_unchecked
from ..formats.text import CHUNK, from_utf8
from ..limits import MIB, LimitError
from .account import Account

_BATCH_SIZE = 1 << 18
_Batch = List[Tuple[int, Dict[str, Any]]]  # records with their line numbers


def text_lines(source: Account, stream: BinaryIO) -> Iterator[str]:
    """Each line with its ending. Only LF ends one: U+2028 and its kin are text."""
    limit_mib = source.limits.max_line_mib
    limit, readline = limit_mib * MIB, stream.readline
    number = offset = 0
    while True:
        line = readline(limit + 1)
        if not line:
            return
        number += 1
        source.line = number
        length = len(line)
        if length <= limit or line.endswith(b"\n"):
            yield from_utf8(line)
        else:
            while line and not line.endswith(b"\n"):
                line = readline(CHUNK)
                length += len(line)
                source.pulse()
            what = f"the line of {length} bytes at offset {offset}"
            source.damaged(str(LimitError(what, "max_line_mib", limit_mib)), always_report=True)
        offset += length


def json_lines(source: Account, stream: BinaryIO) -> Iterator[Dict[str, Any]]:
    """Each JSON object. Whatever else a line holds is counted as damaged."""
    first_keys: Set[str] = set()
    texts = text_lines(source, stream)
    room: Optional[int] = 1  # small at first, for a parser that wants only the header
    while room:
        batch: _Batch = []
        try:
            odd_text = _decode_some(source, texts, room, batch)
        finally:  # a read error must not cost the lines before it
            reached = source.line
            batch = _not_too_deep(source, batch)
            if reached < 1000:
                first_keys.update([next(iter(record), "") for _, record in batch])
            for source.line, record in batch:
                yield record
            source.line = reached
        if odd_text and not odd_text.isspace():
            from ..formats.json_salvage import line_records

            opener = odd_text.rstrip()
            if opener == "{" or (opener == "[" and reached == 1):
                odd_text = _gather(source, opener, texts)
            yield from line_records(odd_text, first_keys, source.limits.max_depth, source.damaged)
        room = None if odd_text is None else min(room * 64, _BATCH_SIZE)


def _decode_some(source: Account, texts: Iterator[str], room: int, batch: _Batch) -> Optional[str]:
    """Decode a run of lines, which suits the processor's caches better than one at a time.

    Returns the line that ended the run by not being one object, "" if the run is long enough, or None at the end.
    """
    for text in texts:
        try:
            record, end = scan_unchecked(text, 0)
        except (ValueError, StopIteration, RecursionError, MemoryError):
            return text
        if type(record) is not dict or text[end:] not in ("\n", "\r\n", ""):
            return text
        batch.append((source.line, record))
        room -= end
        if room <= 0:
            return ""
    return None


def _not_too_deep(source: Account, batch: _Batch) -> _Batch:
    """Measuring all the records at once costs much less than measuring each."""
    max_depth = source.limits.max_depth
    if not is_deeper([record for _, record in batch], max_depth + 1):
        return batch
    kept = []
    for source.line, record in batch:
        if is_deeper(record, max_depth):
            source.damaged(str(LimitError("JSON nesting", "max_depth", max_depth)))
        else:
            kept.append((source.line, record))
    return kept


def _gather(source: Account, opener: str, texts: Iterator[str]) -> str:
    """A value that was pretty-printed over many lines, as `jq` leaves it, up to the next closing in column one."""
    first, room = source.line, source.limits.max_line_mib * MIB
    parts: List[str] = [opener]
    for text in texts:
        parts.append(text)
        room -= len(text)
        if text[0] in ("{}" if opener == "{" else "]") or room < 0:
            break
    source.line = first
    return "".join(parts)
