"""A database that its agent is still writing is read again, and is not called damaged."""

import contextlib
import importlib
import sqlite3

import pytest
from doubleagent.core.sqlite import database, snapshot
from sqlite_kit import reading

import support

SCHEMA = "CREATE TABLE notes (text)"


def write_during_copies(monkeypatch, times, write):
    """After each of the first copies of the main file, and so before its log is copied."""
    copy, left = snapshot._copy, [times]

    def interrupted(stream, path, report):
        copy(stream, path, report)
        if path.endswith("copy") and left[0]:
            left[0] -= 1
            write()

    monkeypatch.setattr(snapshot, "_copy", interrupted)
    monkeypatch.setattr(snapshot, "_PAUSE_SECONDS", 0)


@pytest.mark.parametrize("times", [1, 3, 1000])
def test_a_log_that_starts_over_during_the_copy(tmp_path, monkeypatch, times):
    db = sqlite3.connect(str(tmp_path / "busy.db"), isolation_level=None)
    db.executescript(f"PRAGMA journal_mode=WAL; PRAGMA synchronous=OFF; {SCHEMA}; INSERT INTO notes VALUES ('first')")

    def start_over():
        db.executescript("PRAGMA wal_checkpoint(RESTART); INSERT INTO notes VALUES ('more')")

    write_during_copies(monkeypatch, times, start_over)
    with reading(tmp_path / "busy.db") as found:
        if times < snapshot._ATTEMPTS:
            assert [row["text"] for row in found.rows("notes")] == ["first"] + ["more"] * times
            assert found.report.problems == []
        else:
            assert "kept writing" in found.report.problems[-1]
    db.close()


def test_a_database_that_changes_under_its_parser_is_read_again(tmp_path, monkeypatch):
    importlib.import_module("fixtures.hermes").build(tmp_path)
    (path,) = tmp_path.glob("home/*/.hermes/state.db")
    before, rows, written = support.Timeline(tmp_path), database.Database.rows, []

    def rows_after_a_write(self, table, **query):
        if not written:
            written.append(table)
            with contextlib.closing(sqlite3.connect(str(path), isolation_level=None)) as db:
                db.execute("UPDATE messages SET content = content || ? WHERE role = 'user'", [" and more" * 2000])
        return rows(self, table, **query)

    monkeypatch.setattr(database.Database, "rows", rows_after_a_write)
    found = support.Timeline(tmp_path)
    assert found.where(" and more") and not before.where(" and more")
    assert found.problems == [] and found.rows == support.Timeline(tmp_path).rows
