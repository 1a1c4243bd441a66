"""Picking the lines of `--inventory` out of saved console output, among prompts, banners and damage."""

import contextlib
import json
import re
from typing import Any, Callable, Dict, Iterator, List, NamedTuple, Optional, Tuple

from ..formats import times
from ..formats.text import decode, sniff


def _words(value: Any) -> str:
    if not isinstance(value, str):
        raise ValueError("is not text")
    return value


def _count(value: Any) -> int:
    digits = re.fullmatch(r"([0-9]{1,20})(?:\.0+)?", str(value).strip())
    if not digits:
        raise ValueError("is not a whole number")
    return int(digits.group(1))


def _moment(value: Any) -> str:
    """In UTC again: PowerShell rewrites the times in JSON that passes through it, and runs are compared by them."""
    text = _words(value)
    if not text or _UTC_SECOND.fullmatch(text):
        return text
    stamp = times.parse(text)
    if stamp is None or stamp.is_local:
        raise ValueError("is not an ISO 8601 time with a zone")
    return times.iso(stamp.milliseconds)[:19] + "Z"


FIELDS: Dict[str, Dict[str, Callable[[Any], Any]]] = {
    "host": {
        **dict.fromkeys(("host", "collector", "mode"), _words),
        **dict.fromkeys(("users_scanned", "users_unreadable", "docker_volumes", "gaps"), _count),
        "at": _moment,
    },
    "agent": {
        **dict.fromkeys(("host", "user", "agent", "evidence"), _words),
        **dict.fromkeys(("files", "bytes", "projects"), _count),
        **dict.fromkeys(("first", "last"), _moment),
    },
}
_UTC_SECOND = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ")
_REQUIRED = {"host": ("host",), "agent": ("host", "user", "agent")}
_MOST_WRAPS = 200
_MOST_ENVELOPES = 8
_TERMINAL_CODES = re.compile(r"\x1b(?:\[[0-9;?]{0,32}[ -/]?[@-~]|\][^\x07\x1b\n]{0,512}(?:\x07|\x1b\\))|[\0\ufeff]")
_UTF16_LINE = re.compile(rb'\{\x00"\x00(?:..)*?(?:\n\x00|\Z)', re.DOTALL)
_OPENING = re.compile(r'\{\s*(?:"|$)')
_RECORD_START = re.compile(r'\{\s*"type"')
# What only a piece of an inventory line holds, with its quotes escaped or curled or not.
_FRAGMENT = re.compile(
    r'type\W{1,3}:\s*\W{1,2}(?:host|agent)\b|["\u201d](?:evidence|users_scanned|docker_volumes)\W{1,3}:'
    r'|^\{(?:"(?:t|ty|typ|type|type"|type":|type":"(?:h|ho|hos|a|ag|age|agen)?)?)?\s*$'
)
_HOST = re.compile(r'"host"\s*:\s*("(?:[^"\\]|\\.){0,300}")')
_DECODER = json.JSONDecoder()


class Line(NamedTuple):
    number: int
    record: Optional[Dict[str, Any]]  # None for a line that is lost
    problem: str = ""
    host: Optional[str] = None  # of a lost line, if that much is left
    is_host_line: bool = False  # likewise


def text_of(data: bytes) -> Tuple[str, str]:
    """The text of a saved file, and a remark if its encoding had to be guessed."""
    if sniff(data[:16])[0] != "utf-8" and b'"type"' not in data:
        return decode(data), ""
    # Appending with `>>` from two different shells leaves both encodings in one file.
    data = _UTF16_LINE.sub(lambda line: line.group().decode("utf-16-le", "replace").encode("utf-8"), data)
    lines, remark = [], ""
    for line in data.replace(b"\xff\xfe", b"").split(b"\n"):
        try:
            lines.append(line.decode("utf-8"))
        except UnicodeDecodeError:
            lines.append(line.decode("cp1252", "replace"))
            remark = "not UTF-8 or UTF-16, so read as Windows-1252; check names that are not ASCII"
    return "\n".join(lines), remark


def read(text: str, depth: int = 0) -> Iterator[Line]:
    """Each inventory line of a text, whole or not, in order."""
    lines = re.split(r"\r*\n|\r", _TERMINAL_CODES.sub("", text))
    index = column = 0
    while index < len(lines):
        line = lines[index]
        if '{""type""' in line:  # a console's CSV export
            line = lines[index] = line.replace('""', '"')
        opening = _OPENING.search(line, column)
        start = opening.start() if opening else len(line)
        yield from _lost(index + 1, line[column:start])
        if not opening:
            index, column = index + 1, 0
            continue
        value, last, column = _value_at(lines, index, start)
        if value is None:
            following = _OPENING.search(line, start + 1)
            column = following.start() if following else len(line)
            is_indented = line[start:].strip() == "{" and "".join(lines[index + 1 : index + 2]).lstrip()[:1] == '"'
            yield from () if is_indented else _lost(index + 1, line[start:column])
        else:
            is_wrapped = last > index and line[start:].strip() != "{"  # not merely pretty-printed
            problem = f"wrapped over {last - index + 1} lines, and joined again" if is_wrapped else ""
            yield from _records(value, index + 1, problem, depth)
            index = last


def _value_at(lines: List[str], index: int, start: int) -> Tuple[Any, int, int]:
    """The JSON object that starts here, on however many lines, and the line and column where it ends."""
    joined = lines[index][start:]
    for last in range(index, min(index + _MOST_WRAPS, len(lines))):
        if last > index:
            if _RECORD_START.search(lines[last]):
                break
            joined += lines[last]
        if "}" in lines[last]:
            with contextlib.suppress(ValueError, RecursionError):
                value, end = _DECODER.raw_decode(joined)
                return value, last, len(lines[last]) - (len(joined) - end)
    return None, index, start


def _records(value: Any, number: int, problem: str, depth: int) -> Iterator[Line]:
    """A record, or those inside the JSON that a console's export puts around a script's output."""
    if isinstance(value, dict) and _is_record(value):
        yield _checked(value, number, problem)
    elif depth < _MOST_ENVELOPES and isinstance(value, (dict, list)):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _records(inner, number, problem, depth + 1)
    elif isinstance(value, str) and '"' in value:
        yield from (line._replace(number=number) for line in read(value, depth + 1))


def _is_record(value: Dict[str, Any]) -> bool:
    is_typed = value.get("type") in ("host", "agent")
    return is_typed or "users_scanned" in value or {"agent", "evidence", "files"}.issubset(value)


def _checked(record: Dict[str, Any], number: int, problem: str) -> Line:
    kind, host = str(record.get("type")).strip().lower(), record.get("host")
    named = host if isinstance(host, str) else None
    if kind not in FIELDS:
        return Line(number, None, "line not read: its type is neither host nor agent", named, "users_scanned" in record)
    checked = {"type": kind}
    for name, read_field in FIELDS[kind].items():
        try:
            if record.get(name) is not None:
                checked[name] = read_field(record[name])
            elif name in _REQUIRED[kind]:
                raise ValueError("is missing")
        except ValueError as error:
            return Line(number, None, f"{kind} line not read: {name} {error}", named, kind == "host")
    return Line(number, checked, problem)


def _lost(number: int, text: str) -> Iterator[Line]:
    if not _FRAGMENT.search(text):
        return
    named, host = _HOST.search(text), None
    with contextlib.suppress(ValueError):
        host = json.loads(named.group(1)) if named else None
    is_host_line = bool(re.search(r'"type"\s*:\s*"h|users_scanned|docker_volumes', text))
    yield Line(number, None, f"line cut off or damaged, not read: {text.strip()[:100]}", host, is_host_line)
