"""The paths that columns of an agent's database hold."""

import contextlib
import re
from typing import Iterator, Sequence

from ..fs.root import Root
from ..outputs import work_directory
from ..sqlite.database import Database
from .references import SearchOptions, quoted_paths, values_of

# table.column, table.column.key or table=row.column.key; the name of a row may hold dots.
_COLUMN = re.compile(r"(\w+)(?:=(.+)(?=\.\w+\.\w+\Z))?\.(\w+)(?:\.(\w+))?\Z")


class _Report:
    """Passes on what may have cost a path. Whoever parses the database reports the rest."""

    def __init__(self, path: str, options: SearchOptions) -> None:
        self._path, self._options, self._said = path, options, False

    def problem(self, message: str) -> None:
        if not self._said:
            self._options.problem(self._path, f"{message}; places that it names may be missed")
        self._said = True

    damaged = problem

    def note(self, message: str) -> None:
        pass

    def pulse(self) -> None:
        pass


def values(root: Root, local: str, columns: Sequence[str], options: SearchOptions) -> Iterator[str]:
    report = _Report(root.host_path(local), options)
    suffixes = [suffix for suffix in ("-wal", "-journal") if root.is_file(local + suffix)]
    sidecars = {suffix: root.fs.real_file(local + suffix, report.problem) for suffix in suffixes}
    with work_directory(options.work_dir) as folder, contextlib.closing(
        Database(root.fs.real_file(local, report.problem), sidecars, report, folder, options.limits)
    ) as database:
        for column in filter(None, map(_COLUMN.match, columns)):
            table, row_name, name, key = column.groups()
            for row in database.rows(table, where={"key": row_name} if row_name else None, columns=[name]):
                yield from _in_cell(row[name], key)


def _in_cell(cell: object, key: str) -> Iterator[str]:
    """A cell holds JSON with `key`, a JSON list of paths, or one path a line."""
    data = cell.encode("utf-8", "surrogatepass") if isinstance(cell, str) else cell
    if not isinstance(data, bytes):
        return
    if key:
        yield from values_of(data, [key], only_json=True)
    elif data.startswith(b"["):
        yield from (path for path, _ in quoted_paths(data))
    else:
        yield from data.decode("utf-8", "surrogateescape").split("\n")
