"""Text for a spreadsheet cell: never a formula, never too long, always valid UTF-8."""

import codecs
from typing import Iterable

BOM = codecs.BOM_UTF8  # without it, Excel reads a file in the local code page
MAX_UNITS = 32767  # Excel's limit, which counts UTF-16 code units
CUT_MARK = " [cut: {:,} more characters]"
# Some locales also take the full-width signs for a formula. An apostrophe is guarded so that dropping one
# leading apostrophe always gives the original back.
_GUARDED = frozenset("=+-@\t\r\n'\uff1d\uff0b\uff0d\uff20")


def plain(text: str) -> str:
    """`text` with NUL and lone surrogates, which other programs drop or refuse, spelled as escapes."""
    return text.encode("utf-8", "backslashreplace").decode("utf-8").replace("\0", "\\x00")


def cell(value: object) -> str:
    """What to hand to `csv.writer`. Numbers stay numbers, None is empty, and a cut cell says that it is cut."""
    return fit(guard(value))


def guard(value: object) -> str:
    """`cell` without the length limit."""
    if not isinstance(value, str):
        return "" if value is None else str(value)
    text = plain(value)
    # An importer that trims spaces would uncover a formula behind them.
    return "'" + text if text.lstrip(" ")[:1] in _GUARDED else text


def unguard(text: str) -> str:
    """The text of a cell that `guard` may have written. An apostrophe that guards nothing is someone's own."""
    return text[1:] if text[:1] == "'" and text[1:].lstrip(" ")[:1] in _GUARDED else text


def fit(text: str) -> str:
    """Cut guarded text to the length of a cell."""
    if len(text) * 2 <= MAX_UNITS:
        return text
    units = text[: MAX_UNITS + 1].encode("utf-16-le")
    if len(units) <= MAX_UNITS * 2:
        return text
    room = MAX_UNITS - len(CUT_MARK.format(len(text)))
    kept = units[: room * 2].decode("utf-16-le", "ignore")  # drops half a pair at the cut
    return kept + CUT_MARK.format(len(text) - len(kept))


def line(values: Iterable[object]) -> bytes:
    """One CSV record of safe cells, as UTF-8 with its CRLF."""
    return join(map(cell, values))


def join(cells: Iterable[str]) -> bytes:
    """One CSV record of cells that are already safe."""
    return (",".join(map(_quote, cells)) + "\r\n").encode("utf-8")


def _quote(text: str) -> str:
    # Import dialogs split on semicolons and tabs too, unless they are quoted.
    if '"' in text or "," in text or "\n" in text or "\r" in text or ";" in text or "\t" in text:
        return '"' + text.replace('"', '""') + '"'
    return text
