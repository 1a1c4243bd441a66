"""A responder's verdicts on findings: a CSV, as the page or a spreadsheet saves it."""

import csv
import io
import itertools
import re
from typing import Dict, Iterator, NamedTuple, Tuple

from .. import outputs, terminal
from ..errors import Fatal
from ..formats import csvcell
from ..formats.text import decode

UNMATCHED = "verdicts-unmatched.csv"
_COLUMNS = ("id", "verdict", "note")
_VERDICTS = ("confirmed", "benign", "")
_UNDECODED = re.compile("[\udc80-\udcff]")
_ROWS_TO_HEADER = 10  # a title, or Excel's `sep=;`, may stand above it


class Mark(NamedTuple):
    verdict: str = ""
    note: str = ""


def write(path: str, marks: Dict[str, Mark]) -> None:
    with outputs.whole_file(path) as file:
        file.write(csvcell.BOM + csvcell.line(_COLUMNS))
        file.writelines(csvcell.line((name, *mark)) for name, mark in marks.items())


def read(path: str) -> Dict[str, Mark]:
    try:
        with open(path, "rb") as file:
            text = decode(file.read())
        if _UNDECODED.search(text):
            terminal.say(f"note: {path} is not UTF-8, so some letters of its notes read as \\xNN; save it as CSV UTF-8")
        return _marks(_UNDECODED.sub(lambda byte: f"\\x{ord(byte.group()) & 0xFF:02x}", text))
    except OSError as error:
        raise Fatal.from_os(error, path) from error
    except (ValueError, csv.Error) as error:
        raise Fatal(f"--verdicts {path}: {error}") from error


def _marks(text: str) -> Dict[str, Mark]:
    marks: Dict[str, Mark] = {}
    for line, cells in _rows(text):
        name, verdict = cells["id"].strip().lower(), cells["verdict"].strip().lower()
        mark = Mark(verdict, csvcell.unguard(cells.get("note", "").replace("\r\n", "\n")))
        if verdict not in _VERDICTS:
            raise ValueError(f"line {line}: the verdict is {cells['verdict']!r}; use confirmed, benign or nothing")
        if any(mark) and not name:
            raise ValueError(f"line {line}: a verdict or note has no id")
        if any(mark) and marks.setdefault(name, mark) != mark:
            raise ValueError(f"line {line}: {name} already has another verdict or note")
    return marks


def _rows(text: str) -> Iterator[Tuple[int, Dict[str, str]]]:
    """Excel separates cells by a comma, a semicolon or a tab, by the locale and the type that was chosen."""
    for separator in ",;\t":
        lines = io.StringIO(text, newline="")
        above = csv.reader(lines, delimiter=separator, skipinitialspace=True)
        spelled = ([name.strip().lower() for name in cells] for cells in itertools.islice(above, _ROWS_TO_HEADER))
        header = next((names for names in spelled if "id" in names and "verdict" in names), None)
        if header:
            # Strictly, or a quote that is never closed would swallow the verdicts below it.
            reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
            for cells in reader:
                line = above.line_num + reader.line_num
                if any(cells[len(header) :]):
                    raise ValueError(f"line {line}: more cells than the header has; put the note in quotes")
                yield line, {"id": "", "verdict": "", **dict(zip(header, cells))}
            return
    raise ValueError("it needs to be CSV, with a header that names the columns id, verdict and note")
