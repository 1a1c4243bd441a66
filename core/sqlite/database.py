"""A database as parsers see it: rows by table and column. Damaged and deleted rows are handled here for all."""

import contextlib
import itertools
import shutil
import tempfile
from typing import TYPE_CHECKING, Any, Dict, Iterator, List, Optional, Sequence, Set, Tuple

from ..limits import MIB, Limits
from ..real_files import Row, Unreadable, reason
from . import snapshot
from .sql import Query, Table, Values, quote, quote_all, storable

if TYPE_CHECKING:
    from .recover import Recovery

try:
    from . import scratch
    from .live import ERRORS, Live

    _MISSING = ""
except ImportError:
    _MISSING = "this Python was built without the sqlite3 module; use another to read databases"

_SECRET = "secret://"
_SAMPLE_ROWS = 8


class Database:
    """A SQLite file with its sidecars, as last committed. Raises Unreadable if nothing can be read.

    `report` takes `damaged(reason)` for a lost record, `problem(message)`, `note(message)` and `pulse()`.
    """

    def __init__(
        self,
        local: str,
        sidecars: Dict[str, str],
        report: Any,
        work_dir: str,
        limits: Limits,
        recover: bool = False,
        is_busy: bool = False,
    ) -> None:
        if _MISSING:
            raise Unreadable(_MISSING)
        self.user_version = 0
        self.missed_tables: Set[str] = set()  # that were asked for and are not there
        self.missed_columns: Set[Tuple[str, str]] = set()  # without which a look-up could find nothing
        self.absent_columns: Set[Tuple[str, str]] = set()  # that were only to be read
        self._report = report
        self._is_busy = is_busy
        self._live: Optional[Live] = None
        self._recovery: Optional[Recovery] = None
        with contextlib.ExitStack() as self._cleanup:
            try:
                self._open(local, sidecars, work_dir, limits, recover)
            except (OSError, *ERRORS) as error:
                raise Unreadable(reason(error)) from None
            self._cleanup = self._cleanup.pop_all()

    def _open(self, local: str, sidecars: Dict[str, str], work_dir: str, limits: Limits, recover: bool) -> None:
        folder = tempfile.mkdtemp(prefix="sqlite-", dir=work_dir)
        self._cleanup.callback(shutil.rmtree, folder, ignore_errors=True)
        path = snapshot.committed_file(local, sidecars, folder, self._report, self._is_busy)
        self.is_snapshot = path != local  # so a later write to the evidence does no harm
        log = sidecars.get("-wal") if self.is_snapshot else None
        if not self.is_snapshot:
            path = snapshot.sparing_copy(local, folder, self._report)
        size = snapshot.check_header(path, self._report)
        if not size:
            return
        self._live = live = Live(path, size, self._report, limits)
        self._cleanup.callback(live.connection.close)
        self.user_version = live.user_version
        with contextlib.suppress(*ERRORS):
            live.connection.execute("PRAGMA temp_store_directory='" + work_dir.replace("'", "''") + "'")
        self._finder = scratch.Finder(live, folder, self._report.pulse)
        self._cleanup.callback(self._finder.close)
        if recover:
            from .recover import Recovery

            self._recovery = Recovery(live, self._finder, folder, self._report)
            self._cleanup.callback(self._recovery.close)
            self._recovery.gather(local, log, limits.max_document_mib * MIB)

    def close(self) -> None:
        self._cleanup.close()

    def tables(self) -> List[str]:
        listed = self._live.schema.values() if self._live else ()
        return [name for kind, name, _, _ in listed if kind == "table" and not name.startswith("sqlite_")]

    def has(self, table: str) -> bool:
        is_there = self._live is not None and table.lower() in self._live.schema
        if not is_there:
            self.missed_tables.add(table)
        return is_there

    def forget_misses(self) -> None:
        self.missed_tables, self.missed_columns, self.absent_columns = set(), set(), set()

    def sample(self, table: str) -> List[Dict[str, Any]]:
        """A few rows of a table that no parser has asked for, so that its damage is not reported."""
        live = self._live
        found = live.table(table, quietly=True) if live else None
        with contextlib.suppress(*ERRORS):
            if live and found:
                rows = live.execute(f"SELECT {quote_all(found.names)} FROM {quote(found.name)} LIMIT {_SAMPLE_ROWS}")
                return [dict(zip(found.names, values)) for values in rows]
        return []

    def columns(self, table: str) -> List[str]:
        found = self._live.table(table) if self._live and self.has(table) else None
        return found.names if found else []

    def first(self, table: str, **equal: Any) -> Optional[Row]:
        """The first live row with these values, else the first deleted one."""
        deleted = None
        for row in self.rows(table, where=equal):
            if not row.deleted:
                return row
            deleted = row if deleted is None else deleted
        return deleted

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
        found = live.table(table) if live and self.has(table) else None
        query = _query(found, where or {}, prefix, order_by) if found else None
        if found and not query:
            known = [name.lower() for name in found.names]
            asked = [*(where or ()), *(prefix or ())[:1]]
            self.missed_columns.update((table, name) for name in asked if name.lower() not in known)
        if not live or not found or not query:
            return
        maker = _RowMaker(found, columns)
        self.absent_columns.update((table, name) for name in columns or () if name not in maker.wanted)
        if self._recovery and self._recovery.has_rows(found):
            rows = self._with_deleted(live, self._recovery, found, query, maker)
        elif query.filtered or query.order:
            rows = (maker.fetch(live, address) for address in self._finder.addresses(found, query))
        else:
            rows = itertools.starmap(maker.make, live.scan(found, maker.names))
        try:
            yield from (row for row in rows if row is not None)
        except ERRORS as error:  # the evidence's own errors never get this far
            raise Unreadable(f"table {found.name} could not be indexed: {error}; see --work-dir") from None

    def _with_deleted(
        self, live: "Live", recovery: "Recovery", table: Table, query: Query, maker: "_RowMaker"
    ) -> Iterator[Optional[Row]]:
        def add_deleted(index: scratch.Index) -> None:
            for number, row in recovery.rows(table):
                named = {**dict(zip(table.names, row.values)), table.rowid: row.place, table.alias: row.place}
                index.add(tuple(named[name] for name in table.address), number, [named[name] for name in index.columns])

        for *address, number in self._finder.index(table, query, add_deleted).find(query):
            if number:
                record, values = recovery.row(number)
                named = {**dict(zip(table.names, values)), table.rowid: record.rowid, table.alias: record.rowid}
                yield maker.make((), tuple(named[name] for name in maker.names), record.where)
            else:
                yield maker.fetch(live, tuple(address))


class _RowMaker:
    """Turns values into rows. It reads a row's key as well as the columns asked for, to say where the row lay."""

    def __init__(self, table: Table, columns: Optional[Sequence[str]]) -> None:
        self._table = table
        self._key = table.keys[0] if table.keys else ()
        known = {name.lower(): name for name in table.names}
        self.wanted = table.names if columns is None else [name for name in columns if name.lower() in known]
        self.names = [known[name.lower()] for name in self.wanted]
        guarded = [*self._key, *([known["key"]] if "key" in known else [])]
        self.names += [name for name in guarded if name not in self.names]
        self.names = self.names or [table.rowid]
        self._guarded = [self.names.index(name) for name in dict.fromkeys(guarded)]
        self._select = quote_all(self.names)

    def fetch(self, live: "Live", address: Values) -> Optional[Row]:
        values = live.fetch(self._table, self._select, address)
        return self.make(address, values) if values else None

    def make(self, address: Values, values: Values, recovered_from: str = "") -> Optional[Row]:
        for place in self._guarded:
            value = values[place]
            if isinstance(value, (str, bytes)) and value[: len(_SECRET)] in (_SECRET, _SECRET.encode()):
                return None
        row = Row(zip(self.wanted, values))
        if recovered_from:
            row.ref, row.deleted = f"{self._table.name}:{recovered_from}", True
            return row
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
