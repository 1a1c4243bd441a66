"""Recovery's shapes: what the records of each table and index look like, to tell whose a stray record is."""

import os
import re
from typing import Any, Dict, FrozenSet, Iterable, List, Optional, Sequence, Set, Tuple

from .pages import Cell, Format, value_size
from .sql import Column, Table, affinity_of

NULL, INTEGER, REAL, TEXT, BLOB = 1, 2, 4, 8, 16
_NUMBER_KINDS = (NULL, *[INTEGER] * 6, REAL, INTEGER, INTEGER, 0, 0)
_USUAL_KINDS = {
    "INTEGER": INTEGER | REAL,
    "REAL": INTEGER | REAL,
    "NUMERIC": INTEGER | REAL | TEXT,
    "TEXT": TEXT,
    "BLOB": INTEGER | REAL | TEXT | BLOB,
}
# A label that ids and documents of one table tend to start with: `msg_`, `bubbleId:`, `{"role"`.
_LABEL = re.compile(rb'[A-Za-z]{3,24}[-_:./]|[\[{]{1,2}\s{0,8}"\w{1,24}"')
_MAX_LABELS = 500
_MAX_FIRSTS = 32
_CONSTRAINT = re.compile(r"\s*(?:CONSTRAINT|PRIMARY|UNIQUE|CHECK|FOREIGN)\b", re.IGNORECASE)
_DEFINITION = re.compile(r"""\s*(?:"[^"]*"|`[^`]*`|\[[^\]]*\]|\S+)\s*(\w*)""")
_CREATE = re.compile(r"""CREATE TABLE [`"'\[]?(\w+)[^\0-\x08(]{0,9}\([^\0-\x08]*""")
Label = Tuple[int, bytes]


def kind_of(serial: int) -> int:
    return _NUMBER_KINDS[serial] if serial < 12 else TEXT if serial & 1 else BLOB


class Shape:
    """The records of one tree. `table` is None for a tree that is only a rival: an index, or a dropped table."""

    def __init__(self, name: str, kinds: List[int], in_table: bool, table: Optional[Table] = None) -> None:
        self.name, self.kinds, self.in_table, self.table = name, kinds, in_table, table
        self.sql = ""
        self.widths = {len(kinds)}  # rows from before an ADD COLUMN are narrower
        self.firsts: Set[int] = {0} if kinds[:1] == [NULL] else set()  # the serial types seen in the first column
        self.labels: Set[Label] = set()
        self.emptied = False  # it has no rows, but its first page shows that it had
        self.pristine = False
        self.damaged = False

    def fits(self, serials: Sequence[int], own_page: bool = False) -> bool:
        """On the tree's `own_page`, a record may be of a width, or have one value of a type, not yet seen there."""
        if len(serials) not in self.widths and not (own_page and self._could_have_been(len(serials))):
            return False
        odd = [kind_of(serial) for serial, kinds in zip(serials, self.kinds) if not kind_of(serial) & kinds]
        return not odd or (
            own_page and len(odd) == 1 and odd != [NULL] and len(serials) > 3 and self._alias_fits(serials)
        )

    def _alias_fits(self, serials: Sequence[int]) -> bool:
        return not any(serial for serial, kinds in zip(serials, self.kinds) if kinds == NULL)

    def _could_have_been(self, width: int) -> bool:
        """Whether the columns past `width` could have been added later."""
        if not self.table or not len(self.kinds) / 2 < width < len(self.kinds):
            return False
        return all(column.default or not column.required for column in self.table.record[width:])

    def learn(self, cell: Cell, form: Format) -> None:
        """Take in a record that is known to be of this tree."""
        if len(cell.serials) > len(self.kinds):
            return
        self.widths.add(len(cell.serials))
        for place, serial in enumerate(cell.serials):
            self.kinds[place] |= kind_of(serial)
        if value_size(cell.serials[0]) and len(self.firsts) < _MAX_FIRSTS:
            self.firsts.add(cell.serials[0])
        if len(self.labels) < _MAX_LABELS:
            self.labels |= labels_of(cell, form)

    def grew_from(self, sql: str) -> bool:
        """Whether an earlier definition is this one, but for columns added since."""
        start = len(os.path.commonprefix([sql, self.sql]))
        return self.sql.endswith(sql[start:].lstrip()) and len(sql) <= len(self.sql)


def of_table(table: Table) -> Shape:
    kinds = [NULL if column.name == table.alias else _kinds(column) for column in table.record]
    return Shape(table.name, kinds, bool(table.rowid), table)


def of_index(name: str, table: Table, columns: Sequence[Optional[str]]) -> Shape:
    """A column without a name is the rowid if it comes last, else an expression."""
    known = {column.name: _kinds(column) for column in table.columns}
    kinds = [known.get(column or "", NULL | _USUAL_KINDS["BLOB"]) for column in columns]
    return Shape(name, kinds[:-1] + [INTEGER] if table.rowid else kinds, False)


def of_schema() -> Shape:
    return Shape("sqlite_master", [TEXT, TEXT, TEXT, INTEGER, TEXT | NULL], True)


def definitions_in(freed: str) -> List[Tuple[str, str]]:
    """The name and SQL of each table that freed space in the schema still defines."""
    return [(found.group(1), found.group()) for found in _CREATE.finditer(freed)]


def of_dropped(name: str, sql: str) -> Shape:
    """A rough reading of CREATE TABLE. It can only keep records from being attributed, never attribute them."""
    inside = re.sub(r"--[^\n]*|'[^']*'", "", sql).partition("(")[2].rpartition(")")[0]
    for _ in range(8):
        inside = re.sub(r"\([^()]*\)", "", inside)
    found = (_DEFINITION.match(part) for part in inside.split(",") if not _CONSTRAINT.match(part))
    kinds = [NULL | _USUAL_KINDS[affinity_of(part.group(1))] for part in found if part]
    return Shape(name, kinds, "ROWID" not in sql.upper().rpartition(")")[2])


def _kinds(column: Column) -> int:
    usual = TEXT | BLOB if "BLOB" in column.declared else _USUAL_KINDS[column.affinity]
    return usual if column.required else usual | NULL


def labels_of(cell: Cell, form: Format) -> FrozenSet[Label]:
    found, at = [], 0
    for place, serial in enumerate(cell.serials):
        end = at + value_size(serial)
        start = cell.body[at : min(end, at + 80)] if serial >= 12 else b""
        label = _LABEL.match(start if form.encoding == "utf-8" else start.replace(b"\0", b""))
        if label:
            found.append((place, label.group()))
        at = end
    return frozenset(found)


def choose(rivals: Iterable[Shape], labels: FrozenSet[Label], hint: Optional[Shape]) -> Optional[Shape]:
    """Of the trees that a record fits, the one it came from, or None if nothing tells them apart."""
    shapes = list(rivals)
    known: Dict[Any, FrozenSet[Label]] = {shape: labels & shape.labels for shape in shapes}
    shapes = [shape for shape in shapes if not any(known[shape] < other for other in known.values())]
    if hint in shapes:
        return hint
    if any(shape.emptied for shape in shapes):
        shapes = [shape for shape in shapes if not shape.pristine]
    return shapes[0] if len(shapes) == 1 else None
