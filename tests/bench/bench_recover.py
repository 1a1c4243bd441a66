"""How many deleted messages come back from real agents' databases, and whether anything false does.

Usage: bench_recover.py FOLDER [-v]. Every SQLite file under FOLDER is copied, and its messages are deleted in
several ways with secure_delete off. A message counts as whole if all its bytes are still in the files, but for
the first four, which freeing it may overwrite. "Older" counts earlier versions of rows whose last is overwritten.
"""

import collections
import contextlib
import os
import re
import shutil
import sqlite3
import sys
import tempfile
from pathlib import Path

sys.dont_write_bytecode = True
sys.path.insert(0, str(Path(__file__).resolve().parents[2]))

from doubleagent.core.limits import Limits  # noqa: E402
from doubleagent.core.sqlite import (  # noqa: E402
    database,
    pages,
)

MESSAGES = re.compile(
    r"(\w+_)?(messages?|parts?|turns|events?|items|steps)|history|threads|conversations\w*|message_nodes|cursorDiskKV"
)
SESSIONS = re.compile(r"sessions?")
# Each gives the conditions of the DELETE statements for a table's rows, which are committed one by one.
WAYS = {
    "table cleared": lambda rows: [""],
    "all rows, one statement": lambda rows: ["WHERE " + " OR ".join(rows)],
    "all rows, one by one": lambda rows: ["WHERE " + row for row in rows],
    "later half": lambda rows: ["WHERE " + " OR ".join(rows[len(rows) // 2 :])],
    "every other row": lambda rows: ["WHERE " + " OR ".join(rows[::2])],
}
LEAST_SHARE = 0.95


class Quiet:
    def __getattr__(self, name):
        return lambda *_: None


def databases(folder):
    for path in sorted(Path(folder).rglob("*")):
        if path.is_file() and not path.is_symlink():
            with path.open("rb") as stream:
                if stream.read(16) == b"SQLite format 3\0":
                    yield path


def copy(source, target):
    for suffix in ("", "-wal"):
        with contextlib.suppress(FileNotFoundError):
            os.remove(f"{target}{suffix}")
        with contextlib.suppress(FileNotFoundError):
            shutil.copyfile(f"{source}{suffix}", f"{target}{suffix}")


def read(path, deleted):
    sidecars = {"-wal": f"{path}-wal"} if os.path.exists(f"{path}-wal") else {}
    with contextlib.closing(database.Database(str(path), sidecars, Quiet(), str(path.parent), Limits(), deleted)) as db:
        return {table: [row for row in db.rows(table) if row.deleted == deleted] for table in db.tables()}


def stored_pieces(path, table):
    """For each row of a table, in stored order, its cell and overflow pages. `path` has no WAL."""
    with contextlib.closing(sqlite3.connect(str(path))) as db:
        (root,) = db.execute("SELECT rootpage FROM sqlite_master WHERE name=?", [table]).fetchone()
    with path.open("rb") as stream:
        form = pages.format_of(stream.read(100))
        page_at = pages.reader(stream, form)
        for step in pages.walk(form, page_at, root, bytearray(path.stat().st_size // form.size + 1)):
            cells = [step[0].cell(step[1])] if isinstance(step, tuple) else [] if step.interior else step.cells()
            for cell in cells:
                page = step[0] if isinstance(step, tuple) else step
                pieces, following = [page.data[cell.start + (8 if page.interior else 4) : cell.end]], cell.overflow
                for left in range(cell.missing, 0, 4 - form.usable):
                    pieces.append(page_at(following)[: min(4 + left, form.usable)])
                    following = pages.number(pieces[-1], 0, 4)
                yield pieces


def conditions(db, table):
    """A condition that picks each row, in stored order."""
    key = ["rowid"]
    try:
        db.execute(f'SELECT rowid FROM "{table}"').fetchall()
    except sqlite3.OperationalError:
        key = [row[1] for row in sorted(db.execute(f'PRAGMA table_info("{table}")'), key=lambda r: r[5]) if row[5]]
    test = "||' AND '||".join(f"'{name}='||quote({name})" for name in key)
    return [found for (found,) in db.execute(f'SELECT {test} FROM "{table}" ORDER BY {",".join(key)}')]


def delete(source, target, tables, way, keep_log):
    """Leave at `target` what a collector would find while the agent runs (`keep_log`), or after it has quit."""
    scratch = target.with_name("scratch")
    copy(source, scratch)
    with contextlib.closing(sqlite3.connect(str(scratch), isolation_level=None)) as db:
        db.executescript("PRAGMA secure_delete=OFF; PRAGMA synchronous=OFF; PRAGMA wal_autocheckpoint=0")
        for table in tables:
            rows = conditions(db, table)
            for condition in WAYS[way](rows) if rows else ():
                db.execute(f'DELETE FROM "{table}" {condition}')
        if keep_log:
            return copy(scratch, target)
    return copy(scratch, target)


def same(recovered, original):
    """Equal, but for an INTEGER PRIMARY KEY, whose bytes a deletion may overwrite."""
    differing = [name for name in original if recovered[name] != original[name]]
    return not differing or (
        len(differing) == 1 and recovered[differing[0]] is None and type(original[differing[0]]) is int
    )


def logged_as_removed(row, tables):
    """Whether the agent's own event log says that it removed this row."""
    events = (str(list(event.values())) for event in tables.get("event", ()))
    return any(f'"{row["id"]}"' in event and "removed" in event for event in events)


def measure(source, work, totals, verbose):
    untouched, closed, after = work / "untouched", work / "closed", work / "after"
    copy(source, untouched)
    before, already = read(untouched, False), read(untouched, True)
    for table, rows in already.items():
        if rows and (MESSAGES.fullmatch(table) or SESSIONS.fullmatch(table)):
            for row in rows:
                real = logged_as_removed(row, before)
                totals["untouched"]["real" if real else "false"] += 1
                print(f"{source}: untouched, it gains {row.ref}, {'which the agent deleted' if real else 'FALSELY'}")
        elif rows and verbose:
            print(f"{source}: the agent itself deleted {len(rows)} row(s) from {table}")
    tables = [table for table, rows in before.items() if rows and MESSAGES.fullmatch(table)]
    delete(source, closed, [], "", False)
    pieces = {table: list(stored_pieces(closed, table)) for table in tables}
    totals["untouched"]["databases"] += 1
    for way, keep_log in ((way, keep_log) for way in WAYS for keep_log in (True, False) if tables):
        delete(source, after, tables, way, keep_log)
        if keep_log and not os.path.exists(f"{after}-wal"):
            continue
        label = f"{way}, {'WAL kept' if keep_log else 'closed'}"
        for kind, _, row in outcomes(after, before, already, pieces):
            totals[label][kind] += 1
            if kind == "false" or (verbose and kind == "missed"):
                print(f"{source} [{label}]: {kind} {row.ref}")


def outcomes(after, before, already, pieces):
    original = after.with_name("closed").read_bytes()
    live, recovered = read(after, False), read(after, True)
    data = b"".join(path.read_bytes() for path in after.parent.glob("after*"))
    for table, rows in before.items():
        found = recovered[table]
        for row, parts in zip(rows, pieces.get(table) or [None] * len(rows)):
            if row in live[table]:
                continue
            match = next((other for other in found if same(other, row)), None)
            if match is not None:
                found.remove(match)
            if parts:
                yield "deleted", table, row
                if all(part in data for part in parts):
                    yield "missed" if match is None else "back", table, row
        for row in found if "_fts" not in table else ():  # a search index rewrites its own rows at each deletion
            if not any(same(row, old) for old in already[table]):
                yield "older" if is_older_version(row, rows, live[table], original) else "false", table, row


def is_older_version(row, rows, live, original):
    """Whether it has a deleted row's key, and values that the untouched file already held."""
    key = next(iter(row))
    gone = {old[key] for old in rows} - {kept[key] for kept in live}
    stored = b"".join(v.encode() if isinstance(v, str) else v for v in row.values() if isinstance(v, (str, bytes)))
    return row[key] in gone and stored in original


def main(folder, verbose=False):
    totals = collections.defaultdict(collections.Counter)
    with tempfile.TemporaryDirectory() as work:
        for source in databases(folder):
            measure(source, Path(work), totals, verbose)
    untouched = totals.pop("untouched", collections.Counter())
    print(f"{untouched['databases']} untouched databases: conversation tables gain {untouched['false']} false rows,")
    print(f"and {untouched['real']} that the agent logged as removed")
    print(f"{'':36}{'deleted':>8}{'whole':>8}{'back':>8}{'share':>8}{'older':>8}{'false':>8}")
    good = bool(totals) and not untouched["false"]
    for label, count in [*sorted(totals.items()), ("all", sum(totals.values(), collections.Counter()))]:
        whole = count["back"] + count["missed"]
        share = count["back"] / max(whole, 1)
        print(
            f"{label:36}{count['deleted']:8}{whole:8}{count['back']:8}{share:8.1%}{count['older']:8}{count['false']:8}"
        )
        good = good and share >= LEAST_SHARE and not count["false"]
    return 0 if good else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1], "-v" in sys.argv) if len(sys.argv) > 1 else __doc__)
