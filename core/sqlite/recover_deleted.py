"""Recovery's verdict: which of one table's stray records are deleted rows, and which version of each to give."""

import collections
import itertools
import pickle
import re
import sqlite3
from typing import Any, Callable, Counter, Dict, Iterator, List, NamedTuple, Optional, Set, Tuple

from . import recover_versions
from .live import Live
from .recover_records import Record, Slot, digest
from .scratch import Finder
from .sql import Column, Query, Table, Values, quote_all

SCHEMA = """
CREATE TABLE deleted (number INTEGER PRIMARY KEY AUTOINCREMENT, name, row);
CREATE INDEX deleted_by_table ON deleted (name);
CREATE TABLE identity (mark, number, PRIMARY KEY (mark, number)) WITHOUT ROWID;
CREATE TABLE likeness (kind, place, hash, live, last, PRIMARY KEY (kind, place, hash)) WITHOUT ROWID;
"""
_LITERAL = re.compile(r"'((?:[^']|'')*)'|([-+]?[0-9]{1,18})|([-+]?[0-9]+\.[0-9]*)|(TRUE|FALSE)", re.IGNORECASE)
_MARK = "kind=? AND place=? AND hash=?"
_SAMPLE = 1000
_MOST_ALIKE = 50
_LAST = float(1 << 48)


class Deleted(NamedTuple):
    record: Record  # without its values
    values: List[Any]  # in the order of the table's columns, with None for the rowid's alias

    @property
    def place(self) -> float:
        """Its rowid, or if that is lost, a number that sorts it among its neighbours."""
        before, after, _ = self.record.slot
        if self.record.rowid is not None:
            return self.record.rowid
        start = before if before is not None else after - 1 if after is not None else None
        if start is None:
            return _LAST + self.record.position + 0.5
        return start + (self.record.position % 65536 + 1) / 65538


class Judge:
    """Fills the `deleted` table. A record that may be either a deleted row or an earlier version goes to `doubt`."""

    def __init__(
        self, store: sqlite3.Connection, live: Live, finder: Finder, table: Table, doubt: Callable[[bytes], None]
    ) -> None:
        self._store, self._live, self._finder, self._table, self._doubt = store, live, finder, table, doubt
        self._names = table.names
        self._keys = [key for key in table.keys if key != (table.alias,)]
        stored = [column.name for column in table.record]
        self._sources = [stored.index(name) if name in stored else -1 for name in self._names]
        self._numbered_once = "AUTOINCREMENT" in live.definition(table).upper()

    def run(self, records: Callable[[], Iterator[Record]]) -> None:
        """`records` is called for each pass over them."""
        nameless = False
        for row in map(self._as_row, records()):
            if not self._is_named(row):
                nameless = True
                self._store.executemany(
                    "INSERT OR IGNORE INTO likeness VALUES (?,?,?,0,0)", recover_versions.marks(row.values)
                )
            elif not self._is_alive(row):
                self._admit(row)
        if nameless:
            telling, never_deleted = self._count_likenesses()
            for row in map(self._as_row, records()):
                if not self._is_named(row) and not never_deleted and self._stands_apart(row, telling):
                    self._admit(row)
        self._store.execute("DELETE FROM likeness")

    def _as_row(self, record: Record) -> Deleted:
        values = []
        for column, source in zip(self._table.columns, self._sources):
            value = record.values[source] if 0 <= source < len(record.values) else _default(column)
            values.append(float(value) if column.affinity == "REAL" and isinstance(value, int) else value)
        return Deleted(record._replace(values=[]), self._comparable(values))

    def _comparable(self, values: Any) -> List[Any]:
        """Without the columns that are no part of a record."""
        alias = self._table.alias
        return [v if c.stored and c.name != alias else None for c, v in zip(self._table.columns, values)]

    def _key_values(self, row: Deleted) -> List[Tuple[Tuple[str, Any], ...]]:
        named = dict(zip(self._names, row.values))
        named[self._table.alias] = row.record.rowid
        keys = (tuple((name, named.get(name)) for name in key) for key in self._keys)
        return [key for key in keys if all(value is not None for _, value in key)]

    def _is_named(self, row: Deleted) -> bool:
        return row.record.rowid is not None or bool(self._key_values(row))

    def _is_alive(self, row: Deleted) -> bool:
        keys = self._key_values(row)
        if any(any(True for _ in self._finder.addresses(self._table, Query(key, None, ()))) for key in keys):
            return True
        rowid = row.record.rowid
        if rowid is None or not self._live.count(self._table, rowid, rowid):
            return False
        other = self._live_values(rowid)
        if other and self._two_rows(row, other):
            return False
        if (
            other
            and not keys
            and not self._numbered_once
            and recover_versions.conflicts(row.values, other).count(True) > 1
        ):
            self._leave_out(row)
        return True

    def _live_values(self, rowid: int) -> List[Any]:
        return self._comparable(self._live.fetch(self._table, quote_all(self._names), (rowid,)) or ())

    def _leave_out(self, row: Deleted) -> None:
        self._doubt(digest(ascii(row.values).encode()))

    def _two_rows(self, row: Deleted, other: List[Any]) -> bool:
        """Whether a rowid that two rows share was used twice. Their keys, if they have any, differ."""
        if self._numbered_once:
            return False
        keyed = {name for key in self._key_values(row) for name, _ in key}
        if not keyed:
            return recover_versions.unrelated(self._names, row.values, other)
        rest = [(one, two) for name, one, two in zip(self._names, row.values, other) if name not in keyed]
        return not rest or any(one != two for one, two in rest)  # else only the key was changed

    def _count_likenesses(self) -> Tuple[Set[Tuple[int, int]], bool]:
        """Count the live rows that share each mark.

        Returns the marks that tell rows apart in this table, and whether it still has every row it ever had.
        """
        totals: Counter[Tuple[int, int]] = collections.Counter()
        sample: Set[recover_versions.Mark] = set()
        count = 0
        for count, (address, values) in enumerate(self._live.scan(self._table, self._names), 1):
            marks = list(recover_versions.marks(self._comparable(values)))
            counted = [(address[0] if self._table.rowid else 0, *mark) for mark in marks]
            self._store.executemany(f"UPDATE likeness SET live=live+1, last=? WHERE {_MARK}", counted)
            if count <= _SAMPLE:
                sample.update(marks)
                totals.update(mark[:2] for mark in marks)
        distinct = collections.Counter(mark[:2] for mark in sample)
        telling = {mark for mark, total in totals.items() if distinct[mark] > total / 2}
        return telling, self._numbered_once and count == self._live.last_number(self._table)

    def _stands_apart(self, row: Deleted, telling: Set[Tuple[int, int]]) -> bool:
        """Whether a row with neither rowid nor key is too unlike every live row to be a version of one."""
        alike: Dict[int, Set[int]] = {}
        for mark in recover_versions.marks(row.values):
            live, rowid = self._store.execute(f"SELECT live, last FROM likeness WHERE {_MARK}", mark).fetchone()
            if live and mark[0] == recover_versions.ALL:
                return False
            if live and (mark[0] == recover_versions.BUT_ONE or (live == 1 and mark[:2] in telling)):
                alike.setdefault(rowid, set()).add(mark[0])
        missing, present = self._rows_around(row.record.slot)
        vacated = missing and not present and row.record.slot.snug
        apart = bool(missing or not present) and not any(
            self._may_be_version(row, self._live_values(rowid), recover_versions.BUT_ONE in kinds, bool(vacated))
            for rowid, kinds in alike.items()
        )
        if not apart:
            self._leave_out(row)
        return apart

    def _rows_around(self, slot: Slot) -> Tuple[int, int]:
        """How many of the rowids between a record's neighbours are missing from the table, and how many are not."""
        if slot.before is None or slot.after is None or not 0 < slot.after - slot.before < _SAMPLE:
            return 0, 0
        between = slot.after - slot.before - 1
        if not between:  # no row can be missing here, so an update of a live row left the record
            return 0, 1
        present = self._live.count(self._table, slot.before + 1, slot.after - 1)
        return between - present, present

    def _may_be_version(self, row: Deleted, live: List[Any], nearly_equal: bool, vacated: bool) -> bool:
        if vacated:
            return not nearly_equal and recover_versions.one_row(row.values, live)
        return not recover_versions.unrelated(self._names, row.values, live)

    def _admit(self, row: Deleted) -> None:
        """Add a row, or merge it with the other versions of it that are already there."""
        marks = {kind: digest(ascii((self._table.name, kind, what)).encode()) for kind, what in self._identities(row)}
        same: Dict[int, Deleted] = {}
        for kind, mark in marks.items():
            sql = f"SELECT number, row FROM identity JOIN deleted USING (number) WHERE mark=? LIMIT {_MOST_ALIKE}"
            for number, packed in self._store.execute(sql, [mark]).fetchall():
                other = pickle.loads(packed)
                if self._same(kind, row, other):
                    same[number] = other
        if not self._is_named(row):  # else it could merge two rows whose rowids differ
            same = dict(itertools.islice(same.items(), 1))
        for other in same.values():
            row = _better(other, row)
        for number in same:
            self._store.execute("DELETE FROM deleted WHERE number=?", [number])
        added = [min(same, default=None), self._table.name, pickle.dumps(row)]
        kept = self._store.execute("INSERT INTO deleted VALUES (?,?,?)", added).lastrowid
        self._store.executemany(
            "INSERT OR IGNORE INTO identity VALUES (?,?)", [(mark, kept) for mark in marks.values()]
        )

    def _identities(self, row: Deleted) -> Iterator[Tuple[str, Any]]:
        keys = self._key_values(row)
        if keys:
            yield "key", keys[0]
        if row.record.rowid is not None:
            yield "rowid", row.record.rowid
        if not keys:
            yield "content", row.values
            yield from (
                (f"time {place}", value) for place, value in enumerate(row.values) if recover_versions.is_time(value)
            )

    def _same(self, kind: str, row: Deleted, other: Deleted) -> bool:
        if kind in ("key", "rowid"):
            return kind == "key" or not self._two_rows(row, other.values)
        if row.record.rowid is not None and other.record.rowid is not None:
            return False
        return kind == "content" or recover_versions.one_row(row.values, other.values)


def _better(first: Deleted, second: Deleted) -> Deleted:
    """The later of two versions of a row, or failing that the fuller. It gets the rowid that either has."""
    rowids = (first.record.rowid, second.record.rowid)

    def lateness(row: Deleted) -> Values:
        replaced = row.record.rowid if None not in rowids else 0  # INSERT OR REPLACE gives a row a higher rowid
        return row.record.era, recover_versions.times(row.values), replaced, recover_versions.size(row.values)

    best, other = (second, first) if lateness(second) > lateness(first) else (first, second)
    if best.record.rowid is None:
        return best._replace(record=best.record._replace(rowid=other.record.rowid))
    return best


def _default(column: Column) -> Optional[Any]:
    """The value of a column that was added after a row was written. SQLite allows only a constant there."""
    found = _LITERAL.fullmatch(column.default or "")
    if not found or not column.stored:
        return None
    quoted, integer, real, truth = found.groups()
    if quoted is not None:
        return quoted.replace("''", "'")
    value = int(integer) if integer else float(real) if real else int(truth.upper() == "TRUE")
    return str(value) if column.affinity == "TEXT" else value
