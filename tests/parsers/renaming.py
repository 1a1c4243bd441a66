"""Renaming one field, table or column throughout an image, as a new release of an agent might."""

import contextlib
import re
import sqlite3

_FIELD = re.compile(rb'"([A-Za-z_]\w*)\\*"\s*:')


def _is_database(data):
    return data.startswith(b"SQLite format 3")


@contextlib.contextmanager
def _opened(path):
    with contextlib.closing(sqlite3.connect(str(path), isolation_level=None)) as db:
        db.text_factory = bytes
        db.execute("PRAGMA synchronous=OFF")
        yield db


def _columns(db):
    tables = [name.decode() for (name,) in db.execute("SELECT name FROM sqlite_master WHERE type = 'table'")]
    return [(table, row[1].decode()) for table in tables for row in db.execute(f'PRAGMA table_info("{table}")')]


def names_in(files):
    """What can be renamed in `files`, which gives the bytes of each path: (kind, name) pairs."""
    found = set()
    for path, data in files.items():
        found.update(("field", name.decode()) for name in _FIELD.findall(data))
        if _is_database(data):
            with _opened(path) as db:
                found.update(pair for table, name in _columns(db) for pair in (("table", table), ("column", name)))
    return sorted(pair for pair in found if not pair[1].startswith("sqlite_"))


def rename(files, kind, old, rng):
    """Write `files` again, with a made-up name of the same length, so that no stored length or offset changes."""
    new = "zq"[: len(old)] + "".join(rng.choice("jkqvwxz") for _ in old[2:])
    for path, data in files.items():
        if kind == "field":
            data = re.sub(rb'"%b(\\*"\s*:)' % old.encode(), rb'"%b\1' % new.encode(), data)
        path.write_bytes(data)
    for path, data in files.items():  # only now, so that each database has its -wal
        if kind != "field" and _is_database(data):
            with _opened(path) as db:
                for table, column in _columns(db):
                    with contextlib.suppress(sqlite3.Error):  # a table comes up once for each of its columns
                        if (kind, table) == ("table", old):
                            db.execute(f'ALTER TABLE "{table}" RENAME TO "{new}"')
                        elif (kind, column) == ("column", old):
                            db.execute(f'ALTER TABLE "{table}" RENAME COLUMN "{column}" TO "{new}"')


def conversation(found):
    """How many rows of conversation have any text."""
    return sum(row["turn_type"] != "system" and row["text"] not in ("", "{}") for row in found.rows)


def warnings(found):
    lines = (found.out + found.err).splitlines()
    return [line for line in lines if line.startswith(("problem", "unknown", "damaged", "unparsed"))]
