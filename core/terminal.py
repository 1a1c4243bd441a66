"""Printing that is safe for hostile text and works in any locale."""

import contextlib
import errno
import io
import os
import re
import sys
import time
import unicodedata
from typing import Any, Callable, Iterable, Iterator, List, Optional, Sequence, TextIO

# Controls, which can carry terminal escapes; bidirectional overrides and tags, which hide text; lone surrogates.
_UNSAFE = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\U000e0000-\U000e007f]",
)
_filters: List[Callable[[str], str]] = []


@contextlib.contextmanager
def filtered(clean: Callable[[str], str]) -> Iterator[None]:
    """Within the block, all text passes through `clean` before it is printed."""
    _filters.append(clean)
    try:
        yield
    finally:
        _filters.pop()


def safe(text: str) -> str:
    """`text` with anything that a terminal would act on spelled as an escape. Newlines and tabs stay."""
    for clean in _filters:
        text = clean(text)
    return _UNSAFE.sub(lambda match: match.group().encode("unicode_escape").decode("ascii"), text)


def one_line(text: str) -> str:
    return safe(text).replace("\n", "\\n").replace("\t", "\\t")


def say(text: str = "") -> None:
    """Print one line on stdout. A newline inside it is escaped, so evidence cannot forge a line."""
    _write(sys.stdout, one_line(text) + "\n")


def warn(text: str) -> None:
    """Print one line on stderr."""
    _write(sys.stderr, one_line(text) + "\n")


def say_lines(text: str) -> None:
    """Print text on stdout with its newlines and tabs."""
    _write(sys.stdout, safe(text) + "\n")


def write_bytes(data: bytes) -> None:
    """Send machine-readable UTF-8 to stdout unchanged."""
    buffer = getattr(sys.stdout, "buffer", None)
    if buffer is None:
        sys.stdout.write(data.decode("utf-8", "replace"))
        return
    with _noticing_a_closed_pipe():
        sys.stdout.flush()
        buffer.write(data)
        buffer.flush()


def flush() -> None:
    if sys.stdout is not None:  # as under pythonw
        with _noticing_a_closed_pipe():
            sys.stdout.flush()


def in_utf8(stream: TextIO) -> TextIO:
    """A file or a pipe gets UTF-8, since the locale's encoding may lack the letters of a name."""
    if not isinstance(stream, io.TextIOWrapper) or stream.isatty() or "PYTHONIOENCODING" in os.environ:
        return stream
    by_line = stream is sys.stderr or getattr(stream, "write_through", False)
    return open(stream.fileno(), "w", 1 if by_line else -1, encoding="utf-8", errors="backslashreplace", closefd=False)


def table(header: Sequence[str], rows: Iterable[Sequence[Any]], right: Sequence[int] = ()) -> None:
    """Print aligned columns. Those whose indexes are in `right` are aligned right."""
    cells: List[List[str]] = [[one_line(str(cell)) for cell in row] for row in (header, *rows)]
    widths = [max(_width(row[column]) for row in cells) for column in range(len(header))]
    for row in cells:
        gaps = (" " * (width - _width(cell)) for cell, width in zip(row, widths))
        padded = (gap + cell if column in right else cell + gap for column, (cell, gap) in enumerate(zip(row, gaps)))
        say("  ".join(padded).rstrip())


def size(count: float) -> str:
    for unit in ("B", "KiB", "MiB", "GiB"):
        if count < 1024:
            return f"{count:.0f} B" if unit == "B" else f"{count:.1f} {unit}"
        count /= 1024
    return f"{count:.1f} TiB"


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


class Progress:
    """One line on stderr that rewrites itself, shown only on a terminal. Leaving the `with` block clears it."""

    def __init__(self, enabled: bool = True) -> None:
        self._enabled = enabled and sys.stderr is not None and sys.stderr.isatty()
        self._shown = 0
        self._next = 0.0

    def __enter__(self) -> "Progress":
        return self

    def __exit__(self, *_: object) -> None:
        self.clear()

    def update(self, text: str) -> None:
        if self._enabled and time.monotonic() >= self._next:
            self._next = time.monotonic() + 0.1
            self._draw(one_line(text)[:78])

    def clear(self) -> None:
        if self._shown:
            self._draw("")

    def _draw(self, text: str) -> None:
        _write(sys.stderr, "\r" + text + " " * (self._shown - _width(text)) + "\r")
        sys.stderr.flush()
        self._shown = _width(text)


def _width(text: str) -> int:
    return sum(0 if unicodedata.combining(c) else 2 if unicodedata.east_asian_width(c) in "WF" else 1 for c in text)


def _write(stream: Optional[TextIO], text: str) -> None:
    if stream is not None:
        encoding = getattr(stream, "encoding", None) or "utf-8"
        with _noticing_a_closed_pipe():
            stream.write(text.encode(encoding, "backslashreplace").decode(encoding))


@contextlib.contextmanager
def _noticing_a_closed_pipe() -> Iterator[None]:
    """Windows calls a write to one an invalid argument."""
    try:
        yield
    except OSError as error:
        if os.name == "nt" and error.errno == errno.EINVAL:
            raise BrokenPipeError(errno.EPIPE, os.strerror(errno.EPIPE)) from error
        raise
