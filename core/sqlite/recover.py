"""`--recover`: a database's deleted rows, gathered once into a private database and judged table by table."""

import contextlib
import pickle
import sqlite3
from typing import Any, Dict, Iterator, Optional, Set, Tuple

from ..real_files import open_evidence, reason
from . import pages, recover_deleted, scratch, wal
from .live import ERRORS, Live
from .recover_deleted import Deleted, Judge
from .recover_live import Survey
from .recover_pages import History
from .recover_records import CERTAIN, Harvest, OverBudget, Record, digest
from .sql import Table

_SCHEMA = """
CREATE TABLE stray (number INTEGER PRIMARY KEY, name, record);
CREATE INDEX stray_by_table ON stray (name);
CREATE TABLE claim (image, holder, surety, PRIMARY KEY (image, holder, surety)) WITHOUT ROWID;
CREATE TABLE doubt (digest PRIMARY KEY) WITHOUT ROWID;
"""


class Recovery:
    """Trouble here never costs a live row: it is reported, and what was recovered until then is given."""

    def __init__(self, live: Live, finder: scratch.Finder, folder: str, report: Any) -> None:
        self._live, self._finder, self._report = live, finder, report
        self._store = scratch.connect(folder, "deleted", report.pulse, _SCHEMA + recover_deleted.SCHEMA)
        self._judged: Dict[str, bool] = {}
        self._damaged: Set[str] = set()
        self._doubts = 0

    def close(self) -> None:
        self._store.close()

    def gather(self, original: str, log_path: Optional[str], largest: int) -> None:
        """`log_path` is given if the live database is a copy of `original` with that log applied."""
        with self._guard(), contextlib.ExitStack() as stack:
            committed = stack.enter_context(open_evidence(self._live.path))
            head = committed.read(pages.FILE_HEADER)
            form = pages.format_of(head)
            log = None
            with contextlib.suppress(ValueError):  # it was reported when the copy was made
                log = wal.Log(stack.enter_context(open_evidence(log_path)), self._report.pulse) if log_path else None
            log = log if log and log.page_size == form.size else None
            main = stack.enter_context(open_evidence(original)) if log else committed
            history = History(form, main, log, self._report.pulse)
            survey = Survey(self._live, history, self._live.size // form.size, self._report.pulse)
            self._damaged = {shape.name for shape in survey.shapes if shape.damaged}
            Harvest(history, survey, self._keep, self._doubt, self._report.pulse, largest).run()
        self._note_doubts("could not be validated, or attributed to one table")

    @contextlib.contextmanager
    def _guard(self) -> Iterator[None]:
        try:
            yield
        except OverBudget:
            self._report.problem("recovery stopped early: the freed space refers to the same pages over and over")
        except (OSError, *ERRORS) as error:
            self._report.problem(f"recovery stopped early: {reason(error)}")
        except Exception as error:  # freed space can hold anything, and must not cost the live rows
            self._report.problem(f"recovery failed: {type(error).__name__}: {error}")

    def _keep(self, record: Record) -> None:
        self._store.execute("INSERT INTO stray VALUES (NULL,?,?)", [record.table, pickle.dumps(record)])
        claims = [(image, _holder(record), record.surety) for image in record.overflow]
        self._store.executemany("INSERT OR IGNORE INTO claim VALUES (?,?,?)", claims)

    def _doubt(self, mark: bytes) -> None:
        self._doubts += self._store.execute("INSERT OR IGNORE INTO doubt VALUES (?)", [mark]).rowcount

    def _note_doubts(self, what: str) -> None:
        if self._doubts:
            self._report.note(f"recovery left out {self._doubts} fragment(s) that {what}")
        self._doubts = 0

    def _strays(self, table: Table) -> Iterator[Record]:
        """Leaves out a record if its overflow pages are as likely to be another record's."""
        rival = "SELECT 1 FROM claim WHERE image=? AND holder!=? AND surety>=?"
        for (packed,) in self._store.execute("SELECT record FROM stray WHERE name=? ORDER BY number", [table.name]):
            self._report.pulse()
            record: Record = pickle.loads(packed)
            images = record.overflow if record.surety != CERTAIN else ()
            holder = _holder(record) if images else b""
            if any(self._store.execute(rival, [image, holder, record.surety]).fetchone() for image in images):
                self._doubt(holder)
            else:
                yield record

    def has_rows(self, table: Table) -> bool:
        if table.name not in self._judged:
            self._judged[table.name] = False
            with self._guard():
                self._judge(table)
                found = self._store.execute("SELECT 1 FROM deleted WHERE name=? LIMIT 1", [table.name]).fetchone()
                self._judged[table.name] = bool(found)
            self._note_doubts(f"may be rows deleted from {table.name}, or earlier or overwritten versions of others")
        return self._judged[table.name]

    def _judge(self, table: Table) -> None:
        if table.name in self._damaged:
            raise sqlite3.DatabaseError(f"table {table.name} is damaged, so a missing row may not be a deleted one")
        Judge(self._store, self._live, self._finder, table, self._doubt).run(lambda: self._strays(table))

    def rows(self, table: Table) -> Iterator[Tuple[int, Deleted]]:
        sql = "SELECT number, row FROM deleted WHERE name=? ORDER BY number"
        return ((number, pickle.loads(packed)) for number, packed in self._store.execute(sql, [table.name]))

    def row(self, number: int) -> Deleted:
        (packed,) = self._store.execute("SELECT row FROM deleted WHERE number=?", [number]).fetchone()
        found: Deleted = pickle.loads(packed)
        return found


def _holder(record: Record) -> bytes:
    """The same for copies of one record, wherever they lie."""
    return digest(ascii((record.table, record.values)).encode())
