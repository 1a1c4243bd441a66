"""A timeline row: its fields, its encoder and its decoder. Every other JSON output is written the same way."""

import hashlib
import json
import operator
import os
import re
from json.encoder import encode_basestring as quote
from typing import Any, BinaryIO, Callable, Dict, Iterator, Optional

FORMAT = 1
# In the order written. The time is first for log indexers, and `sequence` last because it is known last.
FIELDS = (
    "timestamp_utc",
    "time_basis",
    "event_id",
    "host",
    "user",
    "agent",
    "session_id",
    "parent_session_id",
    "project_path",
    "git_branch",
    "model",
    "actor",
    "turn_type",
    "tool_name",
    "tool_use_id",
    "action",
    "target",
    "outcome",
    "approval",
    "exit_code",
    "text",
    "source_file",
    "source_line",
    "source_ref",
    "recovered",
    "guest",
    "sequence",
)
BLANK: Dict[str, Any] = {**dict.fromkeys(FIELDS, ""), "exit_code": None, "source_line": 0, "sequence": 0}
TURN_TYPES = ("user", "assistant", "thinking", "tool_use", "tool_result", "system")
SESSION_FIELDS = ("host", "user", "agent", "session_id")  # together they name a session
# Valid inside JSON, but many readers split lines on them.
_LINE_BREAKS = tuple((char.encode("utf-8"), b"\\u%04x" % ord(char)) for char in "\x85\u2028\u2029")
# Makes a NUL of each control character that needs a `\u` escape or is rare.
_RARE_CONTROLS = bytes(byte if byte >= 32 or byte in b"\n\t\r" else 0 for byte in range(256))
_compact = json.JSONEncoder(ensure_ascii=False, check_circular=False, separators=(",", ":")).encode
_decode = json.JSONDecoder().raw_decode


def to_utf8(encoded_json: str) -> bytes:
    """JSON text as UTF-8, with a lone surrogate as its `\\u` escape."""
    data = encoded_json.encode("utf-8", "backslashreplace")
    return data if len(data) == len(encoded_json) else _without_line_breaks(data)


def inside_quotes(text: str) -> bytes:
    """`dump(text)` less its quotes. On a long text, a few `replace` calls take half the time of the JSON encoder."""
    if len(text) > 100:
        try:
            data = text.encode()
        except UnicodeEncodeError:
            return to_utf8(quote(text))[1:-1]
        if 0 not in data.translate(_RARE_CONTROLS):
            escaped = data.replace(b"\\", b"\\\\").replace(b'"', b'\\"').replace(b"\n", b"\\n")
            escaped = escaped.replace(b"\t", b"\\t").replace(b"\r", b"\\r")
            return escaped if len(data) == len(text) else _without_line_breaks(escaped)
    return to_utf8(quote(text))[1:-1]


def _without_line_breaks(data: bytes) -> bytes:
    for raw, escaped in _LINE_BREAKS:
        if raw[-1] in data:  # one byte is found much faster than several
            data = data.replace(raw, escaped)
    return data


def dump(value: Any, indent: Optional[int] = None) -> bytes:
    return to_utf8(json.dumps(value, ensure_ascii=False, indent=indent) if indent else _compact(value))


class Encoder:
    """Writes a row's line, less its `ending`. The fields in `shared` are encoded once, and each row gives the rest."""

    def __init__(self, shared: Dict[str, Any]) -> None:
        own = [name for name in FIELDS[:-1] if name not in shared and name != "text"]
        # JSON holds no control character, so two of them can mark where the values and the text go.
        values = {**dict.fromkeys(own, "\1"), **{name: _json(shared[name]) for name in shared}, "text": '"\0"'}
        line = "{" + "".join(f'"{name}":{values[name]},' for name in FIELDS[:-1]) + '"sequence":'
        self._pieces = re.split("(\1)", line)  # every second one is a value's place
        self._values = operator.itemgetter(*own)

    def body(self, row: Dict[str, Any], text: Optional[bytes] = None) -> bytes:
        """`text` is `inside_quotes(row["text"])`, if the caller has that already."""
        pieces = self._pieces.copy()
        pieces[1::2] = [quote(value) if type(value) is str else _json(value) for value in self._values(row)]
        return to_utf8("".join(pieces)).replace(b"\0", inside_quotes(row["text"]) if text is None else text, 1)


def _json(value: Any) -> str:
    if value is None:
        return "null"
    if type(value) is int:
        return str(value)
    return quote(value) if type(value) is str else dump(value).decode()


body_of = Encoder({}).body


def ending(sequence: int) -> bytes:
    """The rest of a row's line. Its sequence is known only once its session has been sorted."""
    return b"%d}\n" % sequence


def load(line: bytes) -> Dict[str, Any]:
    """A row, or another object, from a line that this run wrote."""
    record: Dict[str, Any] = _decode(line.decode("utf-8"))[0]
    return record


def field_reader(name: str) -> Callable[[bytes], str]:
    """A function that gives one text field of a row's line, several times faster than `load` gives them all."""
    # Inside a JSON string a quote is escaped, so this matches only the field itself.
    search = re.compile(rb'"%b": ?("[^"\\]*(?:\\.[^"\\]*)*")' % name.encode()).search

    def read(line: bytes) -> str:
        found = search(line)
        token = found.group(1).decode("utf-8") if found else ""
        return str(json.loads(token)) if "\\" in token else token[1:-1]

    return read


def read_at(file: BinaryIO, offset: int, length: int) -> bytes:
    if hasattr(os, "pread"):  # one system call instead of two; Windows lacks it
        return os.pread(file.fileno(), length, offset)
    file.seek(offset)
    return file.read(length)


def read_own(path: str) -> Iterator[Dict[str, Any]]:
    """The objects of a JSON Lines file that this run wrote."""
    with open(path, "rb", 1 << 20) as file:
        yield from map(load, file)


def digest(*parts: Any) -> str:
    """Sixteen hex digits that stand for `parts`, the same on every Python."""
    return hashlib.blake2b(ascii(parts).encode(), digest_size=8).hexdigest()
