"""A private database beside the evidence, for what must be sorted or indexed and may not fit in memory."""

import itertools
import os
import pickle
import sqlite3
import tempfile
from typing import Any, Callable, Iterable, Iterator, Sequence

from ._sqlite_sql import Query, Table, Values, bind, quote, quote_all, text

_BATCH = 5000
_PLACE = "place in table"  # column names that no agent would choose
_ADDRESS = "address {}"


def connect(folder: str, name: str, pulse: Callable[[], None]) -> sqlite3.Connection:
    connection = sqlite3.connect(os.path.join(folder, name), isolation_level=None)
    connection.text_factory = text
    connection.set_progress_handler(pulse, 100_000)
    connection.executescript("PRAGMA journal_mode=OFF; PRAGMA synchronous=OFF; PRAGMA cache_size=-8000; BEGIN")
    return connection


def insert(connection: sqlite3.Connection, table: str, values: Iterable[Any]) -> None:
    marks, parameters = bind(values)
    connection.execute(f"INSERT INTO {table} VALUES ({','.join(marks)})", parameters)


class Index:
    """The index that one kind of look-up needs, where the evidence has none or its own is damaged."""

    def __init__(self, connection: sqlite3.Connection, name: str, table: Table, query: Query) -> None:
        self._connection = connection
        self._name = name
        self._address = [_ADDRESS.format(number) for number in range(len(table.address))]
        self.columns = list(dict.fromkeys(query.filtered + query.order))
        affinity = {column.name: column.affinity for column in table.columns}
        columns = [f"{quote(_PLACE)} INTEGER PRIMARY KEY", *map(quote, self._address), "deleted_row_number"]
        columns += [f"{quote(name)} {affinity[name]}" for name in self.columns]
        connection.execute(f"CREATE TABLE {name} ({','.join(columns)})")
        if query.filtered:
            connection.execute(f"CREATE INDEX {name}_by ON {name} ({quote_all(query.filtered)})")

    def add(self, address: Values, deleted: int, values: Sequence[Any]) -> None:
        """`deleted` is a recovered row's number, or 0. Rows that tie come back in the order of adding."""
        insert(self._connection, self._name, (None, *address, deleted, *values[: len(self.columns)]))

    def find(self, query: Query) -> Iterator[Values]:
        """The address of each match, followed by its `deleted`."""
        clauses, parameters = query.clauses([_PLACE])
        select = quote_all(self._address)
        return self._connection.execute(f"SELECT {select},deleted_row_number FROM {self._name} {clauses}", parameters)


class Spool:
    """All the results of a statement, taken at once so that it cannot fail after some have been handed out."""

    def __init__(self, results: Iterator[Values], folder: str) -> None:
        self._first = list(itertools.islice(results, _BATCH))
        self.count = len(self._first)
        self._batches = 0
        if self.count == _BATCH:
            self._file = tempfile.TemporaryFile(dir=folder)  # noqa: SIM115
            for batch in iter(lambda: list(itertools.islice(results, _BATCH)), []):
                pickle.dump(batch, self._file)
                self._batches += 1
                self.count += len(batch)

    def __iter__(self) -> Iterator[Values]:
        yield from self._first
        if len(self._first) == _BATCH:
            with self._file:
                self._file.seek(0)
                for _ in range(self._batches):
                    yield from pickle.load(self._file)
