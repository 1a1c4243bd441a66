"""Streaming readers of lines and of JSON Lines. Each moves its source's position as it goes."""

from typing import TYPE_CHECKING, Any, BinaryIO, Dict, Iterator, List, Set

from ._json import scan
from ._limits import MIB, LimitError
from ._text import CHUNK, from_utf8

if TYPE_CHECKING:
    from ._source import Source


def lines(source: "Source", stream: BinaryIO) -> Iterator[str]:
    """Each line with its ending. Only LF ends one: U+2028 and its kin are text."""
    limit_mib = source.unit.limits.max_line_mib
    limit, readline = limit_mib * MIB, stream.readline
    number = offset = 0
    while True:
        line = readline(limit + 1)
        if not line:
            return
        number += 1
        source.line = number
        length = len(line)
        if length <= limit or line[-1] == 10:
            try:
                text = line.decode()
            except UnicodeDecodeError:
                text = from_utf8(line)
            yield text
        else:
            while line and line[-1] != 10:
                line = readline(CHUNK)
                length += len(line)
                source.pulse()
            what = f"the line of {length} bytes at offset {offset}"
            source.damaged(str(LimitError(what, "max_line_mib", limit_mib)), always_report=True)
        offset += length


def json_lines(source: "Source", stream: BinaryIO) -> Iterator[Dict[str, Any]]:
    """Each JSON object. Whatever else a line holds is counted as damaged."""
    max_depth = source.unit.limits.max_depth
    first_keys: Set[str] = set()
    texts = lines(source, stream)
    for text in texts:
        try:
            record, end = scan(text, 0, max_depth)
        except ValueError:
            record, end = None, 0
        if type(record) is dict and text[end:] in ("\n", "\r\n", ""):
            if source.line < 1000 and record:
                first_keys.add(next(iter(record)))
            yield record
        elif not text.isspace():
            from ._json_salvage import line_records

            text = _gather(source, texts) if text.rstrip() == "{" else text
            yield from line_records(text, first_keys, max_depth, source.damaged)


def _gather(source: "Source", texts: Iterator[str]) -> str:
    """A record that was pretty-printed over many lines, as `jq .` leaves it, up to the next closing in column one."""
    first, room = source.line, source.unit.limits.max_line_mib * MIB
    parts: List[str] = ["{"]
    for text in texts:
        parts.append(text)
        room -= len(text)
        if text[0] in "{}" or room < 0:
            break
    source.line = first
    return "".join(parts)
