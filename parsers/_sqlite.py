"""The one way that parsers read SQLite. They write no SQL, so damaged and deleted rows are handled here for all."""

import contextlib
import shutil
import tempfile
from typing import Any, Dict, Iterable, Iterator, List, Optional, Sequence, Tuple

from . import _sqlite_copy
from ._files import Row, Unreadable, reason
from ._limits import Limits
from ._sqlite_sql import Query, Table, Values, quote_all, storable

try:
    from . import _sqlite_live, _sqlite_side

    _MISSING = ""
except ImportError:
    _MISSING = "this Python was built without the sqlite3 module; use another to read databases"

_SECRET = "secret://"
_FREE_LOOKUPS = 3  # a private index costs about this many passes over a table
_WASTED_TICKS = 200
_ROWS_PER_TICK = 20
Shape = Tuple[str, Tuple[str, ...], Tuple[str, ...]]


class Database:
    """A SQLite file with its sidecars, as last committed. Raises Unreadable if nothing can be read.

    `report` takes `damaged(reason)` for a lost record, `problem(message)`, `note(message)` and `pulse()`.
    """

    def __init__(
        self, local: str, sidecars: Dict[str, str], report: Any, work_dir: str, limits: Limits, recover: bool = False
    ) -> None:
        if _MISSING:
            raise Unreadable(_MISSING)
        self.user_version = 0
        self._report = report
        self._live: Optional[_sqlite_live.Live] = None
        self._side: Any = None
        self._indexes: Dict[Shape, _sqlite_side.Index] = {}
        self._waste: Dict[Shape, Tuple[int, int]] = {}
        with contextlib.ExitStack() as self._cleanup:
            try:
                self._open(local, sidecars, work_dir, limits)
            except OSError as error:
                raise Unreadable(reason(error)) from None
            self._cleanup = self._cleanup.pop_all()

    def _open(self, local: str, sidecars: Dict[str, str], work_dir: str, limits: Limits) -> None:
        self._folder = tempfile.mkdtemp(prefix="sqlite-", dir=work_dir)
        self._cleanup.callback(shutil.rmtree, self._folder, ignore_errors=True)
        path = _sqlite_copy.committed_file(local, sidecars, self._folder, self._report)
        size = _sqlite_copy.check_header(path, self._report)
        if size:
            self._live = _sqlite_live.Live(path, size, self._report, limits)
            self._cleanup.callback(self._live.connection.close)
            self.user_version = self._live.user_version
            with contextlib.suppress(*_sqlite_live.ERRORS):
                self._live.connection.execute("PRAGMA temp_store_directory='%s'" % work_dir.replace("'", "''"))

    def close(self) -> None:
        self._cleanup.close()

    def tables(self) -> List[str]:
        listed = self._live.schema.values() if self._live else ()
        return [name for kind, name, _ in listed if kind == "table" and not name.startswith("sqlite_")]

    def has(self, table: str) -> bool:
        return self._live is not None and table.lower() in self._live.schema

    def columns(self, table: str) -> List[str]:
        found = self._live.table(table) if self._live else None
        return found.names if found else []

    def first(self, table: str, **equal: Any) -> Optional[Row]:
        return next(self.rows(table, where=equal), None)

    def rows(
        self,
        table: str,
        *,
        where: Optional[Dict[str, Any]] = None,
        prefix: Optional[Tuple[str, str]] = None,
        order_by: Sequence[str] = (),
        columns: Optional[Sequence[str]] = None,
    ) -> Iterator[Row]:
        """The rows that equal `where` and whose `prefix` column starts with its text, by `order_by` and then rowid.

        A missing table has no rows, and a missing column is NULL in all of them.
        """
        live = self._live
        found = live.table(table) if live else None
        query = _query(found, where or {}, prefix, order_by) if found else None
        if not live or not found or not query:
            return
        maker = _RowMaker(found, columns)
        if query.filtered or query.order:
            results = self._look_up(live, found, query, quote_all(maker.names))
        else:
            results = live.scan(found, maker.names)
        for address, values in results:
            row = maker.make(address, values)
            if row is not None:
                yield row

    def _look_up(
        self, live: "_sqlite_live.Live", table: Table, query: Query, select: str
    ) -> Iterator[Tuple[Values, Values]]:
        """Addresses are found and sorted first, so that large values never pass through the sorter."""
        for address in self._addresses(live, table, query):
            values = live.fetch(table, select, address)
            if values:
                yield address, values

    def _addresses(self, live: "_sqlite_live.Live", table: Table, query: Query) -> Iterable[Values]:
        shape = (table.name, query.filtered, query.order)
        lookups, wasted = self._waste.get(shape, (0, 0))
        if shape not in self._indexes and live.utf8 and (lookups < _FREE_LOOKUPS or wasted < _WASTED_TICKS):
            before = live.ticks
            with contextlib.suppress(*_sqlite_live.ERRORS):
                spool = _sqlite_side.Spool(live.addresses(table, query), self._folder)
                wasted += max(0, live.ticks - before - 1 - spool.count // _ROWS_PER_TICK)
                self._waste[shape] = (lookups + 1, wasted)
                return spool
        if shape not in self._indexes:
            if not self._side:
                self._side = _sqlite_side.connect(self._folder, "side", self._report.pulse)
                self._cleanup.callback(self._side.close)
            index = _sqlite_side.Index(self._side, f"index{len(self._indexes)}", table, query)
            for address, values in live.scan(table, index.columns):
                index.add(address, 0, values)
            self._indexes[shape] = index
        return (found[:-1] for found in self._indexes[shape].find(query))


class _RowMaker:
    """Turns values into rows. It reads a row's key as well as the columns asked for, to say where the row lay."""

    def __init__(self, table: Table, columns: Optional[Sequence[str]]) -> None:
        self._table = table
        self._key = table.keys[0] if table.keys else ()
        known = {name.lower(): name for name in table.names}
        self._wanted = table.names if columns is None else [name for name in columns if name.lower() in known]
        self.names = [known[name.lower()] for name in self._wanted]
        guarded = [*self._key, *([known["key"]] if "key" in known else [])]
        self.names += [name for name in guarded if name not in self.names]
        self.names = self.names or [table.rowid]
        self._guarded = [self.names.index(name) for name in dict.fromkeys(guarded)]

    def make(self, address: Values, values: Values) -> Optional[Row]:
        for place in self._guarded:
            value = values[place]
            if isinstance(value, (str, bytes)) and value[: len(_SECRET)] in (_SECRET, _SECRET.encode()):
                return None
        row = Row(zip(self._wanted, values))
        key = [(name, values[place]) for name, place in zip(self._key, self._guarded)]
        if not key or any(value is None for _, value in key):
            key = [("rowid", address[0])]
        parts = (f"{name}={value.hex() if isinstance(value, bytes) else value}" for name, value in key)
        row.ref = f"{self._table.name}:{','.join(parts)}"
        return row


def _query(
    table: Table, where: Dict[str, Any], prefix: Optional[Tuple[str, str]], order_by: Sequence[str]
) -> Optional[Query]:
    """A look-up in the table's own column names, or None if no row can match."""
    known = {name.lower(): name for name in table.names}
    if any(value is not None and (name.lower() not in known or not storable(value)) for name, value in where.items()):
        return None
    if prefix and prefix[0].lower() not in known:
        return None
    return Query(
        tuple((known[name.lower()], value) for name, value in where.items() if name.lower() in known),
        (known[prefix[0].lower()], prefix[1]) if prefix else None,
        tuple(known[name.lower()] for name in order_by if name.lower() in known),
    )
