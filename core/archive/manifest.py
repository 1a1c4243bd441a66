"""Reading a collection's manifest, ours or another collector's, however it was saved."""

import json
import math
import re
from typing import Any, BinaryIO, Callable, Dict, Iterator, Optional, Tuple

from ..formats.text import utf8_stream
from .member import safe_path

NAME, SUMMARY = "manifest.jsonl", "collection.json"
_LONGEST_LINE = 1 << 20

Row = Dict[str, Any]


def rows(file: BinaryIO, problem: Callable[[str], None]) -> Iterator[Row]:
    """Each row. A line that holds none is told to `problem` as `line N: why`."""
    for number, line in _rejoined(_lines(file, problem)):
        try:
            yield from _rows_of(line)
        except (ValueError, RecursionError):
            problem(f"line {number}: damaged, not a JSON object")


def _lines(file: BinaryIO, problem: Callable[[str], None]) -> Iterator[Tuple[int, str]]:
    stream = utf8_stream(file)
    for number, line in enumerate(iter(lambda: stream.readline(_LONGEST_LINE), b""), 1):
        if len(line) == _LONGEST_LINE and not line.endswith(b"\n"):
            while line and not line.endswith(b"\n"):
                line = stream.readline(_LONGEST_LINE)
            problem(f"line {number}: too long to be a row")
        else:
            # A shell collector writes a name's bytes as they are, and they must still match the file's.
            yield number, line.decode("utf-8", "surrogateescape").strip("\ufeff\0\x1a \t\r\n")


def _rejoined(lines: Iterator[Tuple[int, str]]) -> Iterator[Tuple[int, str]]:
    """Each row on one line again, after `jq` or `ConvertTo-Json` has given every field its own."""
    start, row = 0, ""
    for number, line in lines:
        if row and line.startswith(('"', "}")) and len(row) < _LONGEST_LINE:
            row += line
            continue
        if row:
            yield start, row
        start, row = number, line if line == "{" else ""
        if line not in ("{", "[", "]"):
            yield number, line
    if row:
        yield start, row


def _rows_of(line: str) -> Iterator[Row]:
    """Usually one; more in an array, or where line ends were lost or are bare carriage returns."""
    decoder = json.JSONDecoder(strict=False)
    rest = line
    while rest:
        value, end = decoder.raw_decode(rest)
        for row in value if isinstance(value, list) else [value]:
            if not isinstance(row, dict):
                raise ValueError
            yield row
        rest = rest[end:].lstrip("\ufeff\0 \t\r,")


def text(row: Row, key: str) -> str:
    value = row.get(key)
    return value if isinstance(value, str) else ""


def number(row: Row, key: str) -> float:
    """0 unless the value is a positive number, or the digits of one."""
    try:
        value = float(row.get(key) or 0)
    except (TypeError, ValueError, OverflowError):
        return 0
    return value if math.isfinite(value) and value > 0 else 0


def stored_path(row: Row) -> Optional[str]:
    """Where a row's file lies in the collection, with forward slashes. None if the row points out of `fs/`."""
    stored = text(row, "archive_path") or "fs/" + re.sub(r"^([A-Za-z]):", r"\1", text(row, "path"))
    if not stored.startswith(("fs/", "./fs/")) or is_windows(text(row, "path")):  # elsewhere, \ is part of a name
        stored = stored.replace("\\", "/")
    path = safe_path(stored)
    return path if path and path.startswith("fs/") else None


def is_windows(path: str) -> bool:
    return bool(re.match(r"[A-Za-z]:|\\", path))
