"""The timeline and the report's lists as CSV, for a spreadsheet."""

import itertools
import os
from typing import Iterable, Iterator, List, Sequence

from .. import outputs, terminal
from ..formats import csvcell
from ..results import saved_rows
from ..results.saved_rows import Row
from . import tags
from .columns import COLUMNS, LISTS

CSV_ROWS = 1048576 - 1  # a worksheet, less the header


def write(directory: str, path: str) -> List[str]:
    notes = _write_table(path, (*COLUMNS, *tags.FIELDS), tags.tagged_rows(directory))
    for name, first_columns in LISTS.items():
        if os.path.exists(os.path.join(directory, name + ".jsonl")):
            rows = saved_rows.read(directory, name + ".jsonl")
            first = list(itertools.islice(rows, 1))
            columns = list(dict.fromkeys(itertools.chain(first_columns, *first)))  # so a new field is never lost
            notes += _write_table(os.path.join(directory, name + ".csv"), columns, itertools.chain(first, rows))
    return notes


def _write_table(path: str, columns: Sequence[str], rows: Iterator[Row]) -> List[str]:
    cut, paths = 0, [path]
    part: Iterable[Row] = rows
    while True:
        cut += _write_sheet(paths[-1], columns, itertools.islice(part, CSV_ROWS))
        following = next(rows, None)
        if following is None:
            break
        part = itertools.chain([following], rows)
        paths.append(f"{os.path.splitext(path)[0]}-{len(paths) + 1}.csv")
    name, notes = os.path.splitext(os.path.basename(path))[0], []
    if paths[1:]:
        names = ", ".join(os.path.basename(other) for other in paths[1:])
        notes.append(f"a worksheet holds {CSV_ROWS:,} rows; the rest are in {names}")
    if cut:
        notes.append(
            f"{terminal.plural(cut, 'row')} cut to {csvcell.MAX_UNITS:,} characters a cell, and marked;"
            f" {name}.jsonl has the whole text"
        )
    return [f"{name}.csv: {note}" for note in notes]


def _write_sheet(path: str, columns: Sequence[str], rows: Iterable[Row]) -> int:
    """Returns how many of its rows are cut."""
    cut = 0
    with outputs.whole_file(path) as file:
        file.write(csvcell.BOM + csvcell.line(columns))
        for row in rows:
            values = map(row.get, columns)
            whole = [csvcell.guard(" ".join(map(str, one)) if isinstance(one, list) else one) for one in values]
            cells = [csvcell.fit(text) for text in whole]
            if cells != whole:
                cut += 1
            file.write(csvcell.join(cells))
    return cut
