"""A responder's verdicts on findings: a CSV, as the page or a spreadsheet saves it."""

import csv
import io
from typing import Dict, Iterator, NamedTuple, Tuple

from .. import outputs
from ..errors import Fatal
from ..formats import csvcell
from ..formats.text import decode

UNMATCHED = "verdicts-unmatched.csv"
_COLUMNS = ("id", "verdict", "note")
_VERDICTS = ("confirmed", "benign", "")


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
        return _marks(text)
    except OSError as error:
        raise Fatal.from_os(error, path) from error
    except (ValueError, csv.Error) as error:
        raise Fatal(f"--verdicts {path}: {error}") from error


def _marks(text: str) -> Dict[str, Mark]:
    marks: Dict[str, Mark] = {}
    for line, cells in _rows(text):
        name, verdict = cells["id"].strip().lower(), cells["verdict"].strip().lower()
        mark = Mark(verdict, csvcell.unguard(cells.get("note", "")))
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
        reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator)
        rows = (cells for cells in reader if "".join(cells).strip() and not cells[0].lower().startswith("sep="))
        header = [name.strip().lower() for name in next(rows, [])]
        if "id" in header and "verdict" in header:
            for cells in rows:
                if any(cells[len(header) :]):
                    raise ValueError(f"line {reader.line_num}: more cells than the header has; put the note in quotes")
                yield reader.line_num, {"id": "", "verdict": "", **dict(zip(header, cells))}
            return
    raise ValueError("it needs to be CSV, with a first line that names the columns id, verdict and note")
