"""Making SQLite files in the states that collectors find them in, and reading them back."""

import contextlib
import os
import shutil
import sqlite3
from pathlib import Path

from doubleagent.core.limits import Limits
from doubleagent.core.sqlite.database import Database

PAGE = 4096
SIDECARS = ("-wal", "-journal")


class Report:
    def __init__(self):
        self.lost, self.problems, self.notes, self.pulses = [], [], [], 0
        self.damaged, self.problem, self.note = self.lost.append, self.problems.append, self.notes.append

    def pulse(self):
        self.pulses += 1


@contextlib.contextmanager
def writing(path, schema="", wal=False):
    """A connection that commits each statement. Leaving takes the files as they are, as from a running agent."""
    scratch = f"{path}.open"
    db = sqlite3.connect(scratch, isolation_level=None)
    db.executescript("PRAGMA secure_delete=OFF; PRAGMA synchronous=OFF; PRAGMA wal_autocheckpoint=0")
    db.executescript(("PRAGMA journal_mode=WAL;" if wal else "") + schema)
    try:
        yield db
        for suffix in ("", *SIDECARS):
            if os.path.exists(scratch + suffix):
                shutil.copyfile(scratch + suffix, f"{path}{suffix}")
    finally:
        db.close()
        os.remove(scratch)


def fill(db, table, rows):
    rows = list(rows)
    db.execute("BEGIN")
    db.executemany(f"INSERT INTO {table} VALUES ({','.join('?' * len(rows[0]))})", rows)
    db.execute("COMMIT")


@contextlib.contextmanager
def reading(path, recover=False, **limits):
    """The database, with what it reported as `.report`."""
    work = Path(f"{path}.work")
    work.mkdir(exist_ok=True)
    report = Report()
    sidecars = {suffix: f"{path}{suffix}" for suffix in SIDECARS if os.path.exists(f"{path}{suffix}")}
    with contextlib.closing(Database(str(path), sidecars, report, str(work), Limits(**limits), recover)) as db:
        db.report, db.work = report, work
        yield db
    assert list(work.iterdir()) == []


def tuples(rows):
    return [tuple(row.values()) for row in rows]


def deleted(path, table):
    with reading(path, recover=True) as db:
        found = tuples(row for row in db.rows(table) if row.deleted)
        assert db.report.problems == []
        return found


def patch(path, offset, data):
    with open(str(path), "r+b") as stream:
        stream.seek(offset)
        stream.write(data)


def page_of(path, text):
    """The offset of the page that holds some text."""
    return Path(path).read_bytes().index(text.encode()) // PAGE * PAGE
