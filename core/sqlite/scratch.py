"""Scratch databases of our own, which filter and sort where the evidence has no sound index."""

import contextlib
import itertools
import os
import pickle
import sqlite3
import tempfile
from typing import Any, Callable, Dict, Iterable, Iterator, Optional, Sequence, Tuple

from .live import ERRORS, Live
from .sql import Query, Table, Values, bind, quote, quote_all, text

_BATCH = 5000
_FREE_LOOKUPS = 3  # a private index costs about this many passes over a table
_WASTED_TICKS = 200
_ROWS_PER_TICK = 20
_DELETED = "number if deleted"  # with spaces, so that no agent's column has the same name
_ADDRESS = "address {}"
Lookup = Tuple[str, Tuple[str, ...], Tuple[str, ...]]


def connect(folder: str, name: str, pulse: Callable[[], None], schema: str = "") -> sqlite3.Connection:
    connection = sqlite3.connect(os.path.join(folder, name), isolation_level=None)
    connection.text_factory = text
    connection.set_progress_handler(pulse, 100_000)
    connection.executescript(
        f"PRAGMA journal_mode=OFF; PRAGMA synchronous=OFF; PRAGMA cache_size=-8000; {schema} BEGIN"
    )
    return connection


class Index:
    """The index that one kind of look-up needs, where the evidence has none, or a damaged one."""

    def __init__(self, connection: sqlite3.Connection, name: str, table: Table, query: Query) -> None:
        self._connection = connection
        self._name = name
        self._address = [_ADDRESS.format(number) for number in range(len(table.address))]
        self.columns = list(dict.fromkeys(query.filtered + query.order))
        affinity = {column.name: column.affinity for column in table.columns}
        columns = [*map(quote, self._address), quote(_DELETED)]
        columns += [f"{quote(name)} {affinity[name]}" for name in self.columns]
        connection.execute(f"CREATE TABLE {name} ({','.join(columns)})")
        if query.filtered:
            connection.execute(f"CREATE INDEX {name}_by ON {name} ({quote_all(query.filtered)})")

    def add(self, address: Values, deleted: int, values: Sequence[Any]) -> None:
        """`deleted` is a recovered row's number, or 0."""
        marks, parameters = bind((*address, deleted, *values[: len(self.columns)]))
        self._connection.execute(f"INSERT INTO {self._name} VALUES ({','.join(marks)})", parameters)

    def find(self, query: Query) -> Iterator[Values]:
        """The address of each match, followed by its `deleted`."""
        found = [*self._address, _DELETED]
        clauses, parameters = query.clauses(found)
        return self._connection.execute(f"SELECT {quote_all(found)} FROM {self._name} {clauses}", parameters)


class Finder:
    """Finds rows through the evidence's own indexes while that works and is cheap, and then through private ones."""

    def __init__(self, live: Live, folder: str, pulse: Callable[[], None]) -> None:
        self._live, self._folder, self._pulse = live, folder, pulse
        self._connection: Optional[sqlite3.Connection] = None
        self._indexes: Dict[Tuple[Lookup, bool], Index] = {}
        self._names = (f"index{number}" for number in itertools.count())
        self._waste: Dict[Lookup, Tuple[int, int]] = {}

    def close(self) -> None:
        if self._connection:
            self._connection.close()

    def addresses(self, table: Table, query: Query) -> Iterable[Values]:
        """Only addresses are sorted, so that large values never pass through the sorter."""
        live, lookup = self._live, (table.name, query.filtered, query.order)
        uses, wasted = self._waste.get(lookup, (0, 0))
        if (lookup, False) not in self._indexes and live.utf8 and (uses < _FREE_LOOKUPS or wasted < _WASTED_TICKS):
            before = live.ticks
            with contextlib.suppress(*ERRORS):
                spool = Spool(live.addresses(table, query), self._folder)
                wasted += max(0, live.ticks - before - 1 - spool.count // _ROWS_PER_TICK)
                self._waste[lookup] = (uses + 1, wasted)
                return spool
        return (found[:-1] for found in self.index(table, query).find(query))

    def index(self, table: Table, query: Query, add_deleted: Optional[Callable[[Index], None]] = None) -> Index:
        key = ((table.name, query.filtered, query.order), bool(add_deleted))
        if key not in self._indexes:
            self._connection = self._connection or connect(self._folder, "indexes", self._pulse)
            index = Index(self._connection, next(self._names), table, query)
            for address, values in self._live.scan(table, index.columns):
                index.add(address, 0, values)
            if add_deleted:
                add_deleted(index)
            self._indexes[key] = index
        return self._indexes[key]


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
