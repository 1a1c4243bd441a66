"""Describing tables, and putting names, values and filters into SQL whatever they hold."""

import re
from typing import Any, Iterable, List, NamedTuple, Optional, Sequence, Tuple

from ..formats.text import from_utf8

Values = Tuple[Any, ...]
_ROWID_NAMES = ("rowid", "_rowid_", "oid")
_AFFINITIES = (("INT", "INTEGER"), ("CHAR|CLOB|TEXT", "TEXT"), ("BLOB|^$", "BLOB"), ("REAL|FLOA|DOUB", "REAL"))
_VIRTUAL_COLUMN = 2  # table_xinfo's mark of a generated column that is not stored
_MODULE_COLUMN = 1


class Column(NamedTuple):
    name: str
    declared: str
    affinity: str
    required: bool
    default: Optional[str]  # as SQL
    stored: bool


class Table(NamedTuple):
    name: str
    root: int  # its first page; 0 for a virtual table
    columns: Tuple[Column, ...]
    rowid: str  # a name for the rowid that no column hides; empty for a table WITHOUT ROWID
    alias: str  # the INTEGER PRIMARY KEY, which is the rowid
    keys: Tuple[Tuple[str, ...], ...]  # the primary key, then the unique ones
    indexes: Tuple[Tuple[str, List[Optional[str]]], ...]  # by name, the columns of their entries

    @property
    def names(self) -> List[str]:
        return [column.name for column in self.columns]

    @property
    def record(self) -> List[Column]:
        """The columns in the order that they are stored in."""
        named = {column.name: column for column in self.columns if column.stored}
        first = [named.pop(name) for name in (() if self.rowid else self.keys[0]) if name in named]
        return first + list(named.values())

    @property
    def address(self) -> Tuple[str, ...]:
        """The columns that the table's rows are stored by."""
        return (self.rowid,) if self.rowid else self.keys[0]


class Query(NamedTuple):
    """A look-up, in columns that the table has."""

    equal: Tuple[Tuple[str, Any], ...]
    prefix: Optional[Tuple[str, str]]
    order: Tuple[str, ...]

    @property
    def filtered(self) -> Tuple[str, ...]:
        return tuple(name for name, _ in self.equal) + (self.prefix[:1] if self.prefix else ())

    def clauses(self, ties: Sequence[str]) -> Tuple[str, List[Any]]:
        """The WHERE and ORDER BY clauses with their parameters. Text is compared by its bytes."""
        tests = [(name, "IS", value) for name, value in self.equal]
        if self.prefix:
            name, start = self.prefix
            tests += [(name, ">=", start), (name, "<", RawText.of(_utf8(start) + b"\xff"))]
        marks, parameters = bind(value for _, _, value in tests)
        where = " AND ".join(f"{quote(name)} COLLATE BINARY {op} {mark}" for (name, op, _), mark in zip(tests, marks))
        order = [f"{quote(name)} COLLATE BINARY" for name in self.order] + [quote(name) for name in ties]
        return f"WHERE {where or 1} ORDER BY {','.join(order)}", parameters


class RawText(str):
    """Text that is not UTF-8. It keeps its bytes, so that it still finds its row."""

    raw = b""

    @classmethod
    def of(cls, raw: bytes) -> "RawText":
        made = cls(from_utf8(raw))
        made.raw = raw
        return made


def text(raw: bytes) -> str:
    try:
        return raw.decode("utf-8")
    except UnicodeDecodeError:
        return RawText.of(raw)


def quote(name: str) -> str:
    """Not in double quotes, which SQLite takes for a string when there is no such column."""
    return "`" + name.replace("`", "``") + "`"


def quote_all(names: Iterable[str]) -> str:
    return ",".join(map(quote, names))


def bind(values: Iterable[Any]) -> Tuple[List[str], List[Any]]:
    """A placeholder and a parameter for each value. The module refuses text that it cannot encode."""
    marks, parameters = [], []
    for value in values:
        odd = isinstance(value, str) and (isinstance(value, RawText) or not _encodes(value))
        marks.append("CAST(? AS TEXT)" if odd else "?")
        parameters.append(_utf8(value) if odd else value)
    return marks, parameters


def storable(value: Any) -> bool:
    """Whether a column could hold this value. Parsers look up whatever their JSON held."""
    if isinstance(value, int):
        return -(1 << 63) <= value < 1 << 63
    return value is None or isinstance(value, (str, bytes, float))


def _encodes(value: str) -> bool:
    try:
        value.encode("utf-8")
    except UnicodeEncodeError:
        return False
    return True


def _utf8(value: str) -> bytes:
    return value.raw if isinstance(value, RawText) else value.encode("utf-8", "surrogatepass")


def describe(connection: Any, name: str, root: int) -> Table:
    """Ask SQLite for a table's layout. Raises ValueError if it could not read the definition."""
    found = _pragma(connection, "table_xinfo", name) or [(*row, 0) for row in _pragma(connection, "table_info", name)]
    found = [row for row in found if row[6] != _MODULE_COLUMN]
    if not found:
        raise ValueError("its definition is damaged, or too new for this Python's SQLite")
    columns = tuple(
        Column(row[1], row[2].upper(), affinity_of(row[2]), bool(row[3]), row[4], row[6] != _VIRTUAL_COLUMN)
        for row in found
    )
    primary = tuple(row[1] for row in sorted(found, key=lambda row: row[5]) if row[5])
    keys, indexed_primary, has_rowid = [primary] if primary else [], False, True
    indexes = []
    for _, index, unique, origin, partial in sorted(_pragma(connection, "index_list", name), key=lambda row: row[1]):
        parts = _pragma(connection, "index_xinfo", index)
        indexes.append((index, [part[2] for part in parts]))
        key = tuple(part[2] for part in parts if part[5])
        if origin == "pk":
            indexed_primary, has_rowid = True, any(part[1] == -1 for part in parts)
        elif unique and not partial and all(key) and key not in keys:
            keys.append(key)
    free = [word for word in _ROWID_NAMES if word not in {column.name.lower() for column in columns}]
    alias = primary[0] if primary and not indexed_primary and root else ""
    rowid = next(iter(free), alias) if has_rowid else ""
    if not rowid and not keys:
        raise ValueError("its columns hide every name of the rowid")
    return Table(name, root, columns, rowid, alias, tuple(keys), tuple(indexes))


def _pragma(connection: Any, pragma: str, name: str) -> List[Values]:
    return list(connection.execute(f"PRAGMA {pragma}({quote(name)})"))


def affinity_of(declared: str) -> str:
    if declared.upper() == "ANY":
        return "BLOB"
    return next((kind for pattern, kind in _AFFINITIES if re.search(pattern, declared.upper())), "NUMERIC")
