"""Reading a database's live rows through SQLite, so that damage costs only the rows that it touches."""

import os
import sqlite3
import urllib.parse
from typing import Any, Dict, Iterator, List, Optional, Sequence, Set, Tuple, Union

from ..limits import MIB, LimitError, Limits
from ..real_files import Unreadable, open_evidence
from . import pages
from .sql import Query, Table, Values, bind, describe, quote, quote_all, text

# A damaged schema also causes Unicode errors: in a message that quotes it, and in a name that we pass back.
ERRORS = (sqlite3.Error, sqlite3.Warning, UnicodeError, MemoryError, OverflowError)
STEPS_PER_TICK = 1000
_SMALLEST_ROW = 5


class Live:
    """One read-only connection. Views are never run: a query written by the suspect is not evidence."""

    def __init__(self, path: str, size: int, report: Any, limits: Limits) -> None:
        self.path, self.size = path, size
        self.ticks = 0
        self._deadline = self._allowance = 10_000 + size // 10
        self._most_rows = size // _SMALLEST_ROW
        self._report = report
        self._limit = limits.max_document_mib
        self._check_sizes = size > self._limit * MIB
        self._said: Set[str] = set()
        self._tables: Dict[str, Union[Table, str]] = {}
        try:
            self.connection = sqlite3.connect(_uri(path), uri=True, isolation_level=None)
        except ERRORS as error:
            raise Unreadable(f"SQLite cannot open it: {error}") from None
        try:
            self._prepare()
        except ERRORS as error:
            self.connection.close()
            raise Unreadable(f"the database's header or schema is damaged: {error}") from None

    def _prepare(self) -> None:
        self.connection.text_factory = text
        self.connection.set_progress_handler(self._tick, STEPS_PER_TICK)
        if self._check_sizes and hasattr(self.connection, "setlimit"):  # refuses a value before it is in memory
            self.connection.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, min(self._limit * MIB, (1 << 31) - 1))
            self._check_sizes = False
        # writable_schema makes SQLite pass over definitions that it cannot parse, and accept a file cut short.
        for setting in ("writable_schema=ON", "trusted_schema=OFF", "cell_size_check=ON", "mmap_size=0"):
            self.connection.execute(f"PRAGMA {setting}")
        self.user_version = int(self._all("PRAGMA user_version")[0][0])
        listed = self._listed()
        self.utf8 = self._all("PRAGMA encoding")[0][0] == "UTF-8"
        self.schema = {
            name.lower(): (kind, name, root if isinstance(root, int) else 0, str(sql))
            for kind, name, root, sql in listed
            if kind in ("table", "view") and isinstance(name, str)
        }

    def _listed(self) -> List[Values]:
        """The schema's rows, as far as SQLite can read them. It knows no table past a corrupt page of these."""
        listed: List[Values] = []
        try:
            listed.extend(self.execute("SELECT type, name, rootpage, sql FROM sqlite_master"))
        except ERRORS as error:
            if not listed:
                raise
            self._report.problem(f"the list of tables is damaged, so some may be missing: {error}")
        return listed

    def _tick(self) -> bool:
        """Stop a statement that has done more work than a file of this size can call for."""
        self.ticks += 1
        self._report.pulse()
        return self.ticks > self._deadline

    def execute(self, sql: str, parameters: Sequence[Any] = ()) -> Iterator[Values]:
        self._deadline = self.ticks + self._allowance
        for count, values in enumerate(self.connection.execute(sql, parameters)):
            if count > self._most_rows:
                raise sqlite3.DatabaseError("its pages form a loop")
            if self._check_sizes and any(_longer(value, self._limit * MIB) for value in values):
                raise sqlite3.DataError("string or blob too big")
            yield values
            self._deadline = self.ticks + self._allowance

    def _all(self, sql: str, parameters: Sequence[Any] = ()) -> List[Values]:
        return list(self.execute(sql, parameters))

    def _say(self, channel: Any, message: str) -> None:
        """Report a message once, however often a parser reads the table."""
        if message not in self._said:
            self._said.add(message)
            channel(message)

    def table(self, name: str, quietly: bool = False) -> Optional[Table]:
        folded = name.lower()
        if folded in self.schema and folded not in self._tables:
            kind, name, root, _ = self.schema[folded]
            self._deadline = self.ticks + self._allowance
            try:
                if kind == "view":
                    raise ValueError("it is a view, and queries stored in evidence are never run")
                self._tables[folded] = describe(self.connection, name, root)
            except (ValueError, *ERRORS) as error:
                self._tables[folded] = f"table {name} is not read: {error}"
        found = self._tables.get(folded)
        if isinstance(found, str) and not quietly:
            self._say(self._report.problem, found)
        return None if isinstance(found, str) else found

    def definition(self, table: Table) -> str:
        return self.schema[table.name.lower()][3]

    def addresses(self, table: Table, query: Query) -> Iterator[Values]:
        """Where the rows of a look-up lie. Raises one of ERRORS at any damage."""
        clauses, parameters = query.clauses(table.address)
        return self.execute(f"SELECT {quote_all(table.address)} FROM {quote(table.name)} {clauses}", parameters)

    def fetch(self, table: Table, select: str, address: Values) -> Optional[Values]:
        """One row's values. If it cannot be read, it is reported."""
        if table.rowid:
            where, parameters = f"{quote(table.rowid)}=?", list(address)
        else:
            marks, parameters = bind(address)
            where = " AND ".join(f"{quote(name)}={mark}" for name, mark in zip(table.address, marks))
        try:
            found = self._all(f"SELECT {select} FROM {quote(table.name)} WHERE {where} LIMIT 1", parameters)
            if found:
                return found[0]
            why = "it is listed, but not where it should lie"
        except ERRORS as error:
            why = str(LimitError("a value", "max_document_mib", self._limit) if "too big" in str(error) else error)
        self._say(self._report.damaged, f"table {table.name}, row {','.join(map(str, address))[:200]}: {why}")
        return None

    def scan(self, table: Table, names: Sequence[str]) -> Iterator[Tuple[Values, Values]]:
        """Each readable row's address and values, in stored order."""
        width, select, order = len(table.address), quote_all(names or table.address), quote_all(table.address)
        last: Optional[Values] = None
        try:
            for values in self.execute(f"SELECT {order},{select} FROM {quote(table.name)} ORDER BY {order}"):
                if last and table.rowid and values[0] <= last[0]:
                    raise sqlite3.DatabaseError("its rows are out of order")
                last = values[:width]
                yield last, values[width:]
        except ERRORS as error:
            for address in self._addresses_after(table, last, str(error)):
                found = self.fetch(table, select, address)
                if found:
                    yield address, found

    def _addresses_after(self, table: Table, last: Optional[Values], why: str) -> Iterator[Values]:
        """SQLite cannot step over a corrupt page, so from there on the tree is walked here."""
        waiting = last is not None or not table.root
        for page, address in _tree_addresses(self.path, table) if table.root else ():
            self._report.pulse()
            if address is None:
                self._say(self._report.damaged, f"table {table.name}: rows on or under corrupt page {page}")
            elif not waiting:
                yield address
            waiting = waiting and (address is None or address != last)
        if waiting:
            self._say(self._report.damaged, f"table {table.name}: the rest of its rows ({why})")

    def count(self, table: Table, first: int, last: int) -> int:
        """How many rows have a rowid from `first` to `last`."""
        sql = f"SELECT count(*) FROM {quote(table.name)} WHERE {quote(table.rowid)} BETWEEN ? AND ?"
        return int(self._all(sql, [first, last])[0][0])

    def last_number(self, table: Table) -> Any:
        """The highest rowid that a table with AUTOINCREMENT has ever given out."""
        return self._all("SELECT max(seq) FROM sqlite_sequence WHERE name=?", [table.name])[0][0]


def _tree_addresses(path: str, table: Table) -> Iterator[Tuple[int, Optional[Values]]]:
    """Each row's page and address, with None for the address where a row or page cannot be read."""
    with open_evidence(path) as stream:
        form = pages.format_of(stream.read(pages.FILE_HEADER))
        read, seen = pages.reader(stream, form), bytearray(stream.seek(0, os.SEEK_END) // form.size + 1)
        for step in pages.walk(form, read, table.root, seen):
            page, pointers = (
                (step[0], step[1:]) if isinstance(step, tuple) else (step, () if step.interior else step.pointers)
            )
            if not page.kind:
                yield page.number, None
            for pointer in pointers:
                yield page.number, _address(table, page, pointer, read)


def _address(table: Table, page: pages.Page, pointer: int, read: pages.Read) -> Optional[Values]:
    if table.rowid:
        rowid = page.rowid(pointer)
        return None if rowid is None else (rowid,)
    cell = page.cell(pointer)
    if not cell:
        return None
    body = (pages.chain(page.form, read, cell) or (cell.body,))[0]
    return tuple(pages.values(cell.serials[: len(table.address)], body, page.form.encoding)) or None


def _uri(path: str) -> str:
    """With even the separators escaped, SQLite gets the path back unchanged, be it a share or an extended one."""
    return f"file:{urllib.parse.quote(os.fsencode(path), safe='')}?mode=ro&immutable=1"


def _longer(value: Any, limit: int) -> bool:
    if isinstance(value, str) and len(value) > limit // 4:
        value = value.encode("utf-8", "surrogatepass")
    return isinstance(value, bytes) and len(value) > limit
