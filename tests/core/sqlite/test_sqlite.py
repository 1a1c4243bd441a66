"""Look-ups in sound and damaged databases."""

import sqlite3
import subprocess
import sys

import pytest
from doubleagent.core.real_files import Unreadable
from doubleagent.core.sqlite.live import Live
from sqlite_kit import PAGE, fill, page_of, patch, reading, tuples, writing

import support

NOTES = "CREATE TABLE notes (id TEXT PRIMARY KEY, topic TEXT, rank INTEGER, body TEXT)"
ROWS = [("c", "x", 2, "third"), ("a", "y", 1, "first"), ("b", "x", 1, "second"), ("bb", None, 1, "fourth")]


@pytest.fixture
def path(tmp_path):
    return tmp_path / ("a b%20#.db" if support.WINDOWS else "a b%20?#.db")  # Windows allows no `?` in a name


def ids(rows):
    return [row["id"] for row in rows]


@pytest.mark.parametrize("encoding", ["UTF-8", "UTF-16le", "UTF-16be"])
def test_filters_and_order(path, encoding):
    with writing(path, f"PRAGMA encoding='{encoding}'; PRAGMA user_version=7; {NOTES}") as db:
        fill(db, "notes", ROWS)
    with reading(path) as db:
        assert (db.tables(), db.has("NOTES"), db.has("other"), db.user_version) == (["notes"], True, False, 7)
        assert db.columns("notes") == ["id", "topic", "rank", "body"]
        assert tuples(db.rows("notes")) == ROWS
        assert ids(db.rows("notes", order_by=["rank"])) == ["a", "b", "bb", "c"]
        assert ids(db.rows("notes", where={"topic": "x"})) == ["c", "b"]
        assert ids(db.rows("notes", where={"topic": None})) == ["bb"]
        assert ids(db.rows("notes", prefix=("id", "b"))) == ["b", "bb"]
        assert ids(db.rows("notes", prefix=("id", "%"))) == []
        row = db.first("notes", topic="x", rank=1)
        assert (row["body"], row.ref, row.deleted) == ("second", "notes:id=b", False)


def test_what_is_missing_reads_as_nothing(path):
    with writing(path, NOTES) as db:
        fill(db, "notes", ROWS)
    with reading(path) as db:
        assert (list(db.rows("other")), db.columns("other"), db.first("other", id=1)) == ([], [], None)
        row = next(db.rows("notes", columns=["body", "newer"], order_by=["newer"], where={"newer": None}))
        assert (dict(row), row["newer"], row.ref) == ({"body": "third"}, None, "notes:id=c")
        for odd in ({"newer": 1}, {"id": {"a": 1}}, {"rank": 1 << 70}, {"id": "\ud800"}):
            assert db.first("notes", **odd) is None


def test_tables_without_rowid_and_with_a_column_named_rowid(path):
    schema = 'CREATE TABLE w (body, b, a, PRIMARY KEY (a, b)) WITHOUT ROWID; CREATE TABLE "r`" (rowid TEXT)'
    with writing(path, schema) as db:
        fill(db, "w", [("late", 1, 2), ("early", 9, 1), ("last", 2, 2)])
        fill(db, '"r`"', [("z",), ("y",)])
    with reading(path) as db:
        assert [row.ref for row in db.rows("w")] == ["w:a=1,b=9", "w:a=2,b=1", "w:a=2,b=2"]
        assert [row["body"] for row in db.rows("w", where={"a": 2}, order_by=["body"])] == ["last", "late"]
        assert tuples(db.rows("r`")) == [("z",), ("y",)]


def test_secret_rows_are_never_returned(path):
    with writing(path, "CREATE TABLE ItemTable (key TEXT UNIQUE, value BLOB)") as db:
        fill(
            db, "ItemTable", [('secret://{"extensionId":"x"}', "token"), ("seen", "kept"), ("secret://gone", "x" * 99)]
        )
        db.execute("DELETE FROM ItemTable WHERE key='secret://gone'")
    with reading(path, recover=True) as db:
        assert tuples(db.rows("ItemTable", columns=["value"])) == [("kept",)]
        assert tuples(db.rows("ItemTable", prefix=("key", "se"))) == [("seen", "kept")]


def test_invalid_text_stays_visible_and_still_finds_its_row(path):
    with writing(path, "CREATE TABLE w (id TEXT PRIMARY KEY, body) WITHOUT ROWID") as db:
        db.execute("INSERT INTO w VALUES (CAST(x'61ff' AS TEXT), 1), ('b', 2)")
    with reading(path) as db:
        assert tuples(db.rows("w", order_by=["body"])) == [("a\udcff", 1), ("b", 2)]


def test_nested_lookups_on_an_unindexed_column_do_linear_work(path, monkeypatch):
    ticks = []
    monkeypatch.setattr(Live, "_tick", lambda live: ticks.append(setattr(live, "ticks", live.ticks + 1)))
    with writing(path, "CREATE TABLE parent (id); CREATE TABLE child (parent, n)") as db:
        fill(db, "parent", ((n,) for n in range(2000)))
        fill(db, "child", ((n % 2000, n) for n in range(6000)))
    with reading(path) as db:
        for parent in db.rows("parent"):
            first = parent["id"]
            assert [row["n"] for row in db.rows("child", where={"parent": first})] == [
                first,
                first + 2000,
                first + 4000,
            ]
        assert [row["n"] for row in db.rows("child", order_by=["n"])] == list(range(6000))
    assert 0 < len(ticks) < 2000  # a pass over the table for each parent would take 36,000


@pytest.mark.parametrize("order", [(), ("rank",)])
def test_an_oversized_value_costs_only_its_row(path, order):
    with writing(path, NOTES) as db:
        fill(db, "notes", [ROWS[1], ("huge", "x", 1, "é" * 600_000), ROWS[2]])
    with reading(path, max_document_mib=1) as db:
        assert ids(db.rows("notes", order_by=order)) == ["a", "b"]
        (reason,) = db.report.lost
        assert "row 2" in reason and "--max-document-mib 1" in reason


@pytest.mark.parametrize("suffix", ["", " WITHOUT ROWID"])
@pytest.mark.parametrize("order", [(), ("rank",)])
def test_a_corrupt_page_costs_only_its_rows(path, suffix, order):
    rows = [(f"{n:05}", "x", n, f"body {n:05} " + "." * 90) for n in range(1500)]
    with writing(path, NOTES + suffix) as db:
        fill(db, "notes", rows)
    starts = [page_of(path, "body 00400 "), page_of(path, "body 00500 ")]
    spoilt = b"".join(path.read_bytes()[start : start + PAGE] for start in starts)
    for start in starts:
        patch(path, start, bytes(PAGE))
    with reading(path) as db:
        for _ in range(2):
            found = tuples(db.rows("notes", order_by=order))
            missing = set(rows) - set(found)
            assert found == [row for row in rows if row not in missing]
            assert missing and all(row[3].encode() in spoilt for row in missing)
        pages = [reason for reason in db.report.lost if "page" in reason]
        assert pages == [f"table notes: rows on or under corrupt page {at // PAGE + 1}" for at in starts]


def test_a_corrupt_index_costs_nothing(path):
    with writing(path, NOTES) as db:
        fill(db, "notes", ROWS)
    patch(path, 2 * PAGE, bytes(PAGE))
    with reading(path) as db:
        assert (db.first("notes", id="b")["body"], db.report.lost) == ("second", [])


def test_a_corrupt_page_of_the_schema_leaves_the_tables_before_it(path):
    with writing(path, NOTES + "".join(f";CREATE TABLE t{n} ({'c' * 500})" for n in range(30))) as db:
        fill(db, "notes", ROWS)
    patch(path, path.read_bytes().rindex(b"CREATE TABLE t29") // PAGE * PAGE, bytes(PAGE))
    with reading(path) as db:
        assert tuples(db.rows("notes")) == ROWS
        assert db.report.problems[0].startswith("the list of tables is damaged")


def test_a_file_cut_short_gives_the_rows_that_are_there(path):
    with writing(path, "CREATE TABLE t (body)") as db:
        fill(db, "t", (("." * 1000,) for _ in range(40)))
    path.write_bytes(path.read_bytes()[: 7 * PAGE])
    with reading(path) as db:
        assert len(list(db.rows("t"))) == 20
        assert db.report.problems == [f"the database is cut short: {7 * PAGE} of {12 * PAGE} bytes are there"]


def test_a_view_is_never_run_and_a_definition_too_new_costs_only_its_table(path):
    endless = "CREATE VIEW v AS WITH RECURSIVE n(x) AS (SELECT 1 UNION ALL SELECT x FROM n) SELECT x FROM n"
    with writing(path, f"CREATE TABLE future (a); {NOTES}; {endless}") as db:
        fill(db, "notes", ROWS)
    path.write_bytes(path.read_bytes().replace(b"CREATE TABLE future (a)", b"CREATE TABLE future ?a?"))
    with reading(path) as db:
        assert (list(db.rows("v")), list(db.rows("future")), tuples(db.rows("notes"))) == ([], [], ROWS)
        view, future = db.report.problems
        assert "v is not read: it is a view" in view and "future is not read" in future


def test_a_statement_that_never_ends_is_stopped(path):
    with writing(path, NOTES):
        pass
    with reading(path) as db, pytest.raises(sqlite3.OperationalError, match="interrupted"):
        list(db._live.execute("WITH RECURSIVE n(x) AS (SELECT 1 UNION ALL SELECT x FROM n) SELECT count(*) FROM n"))
    assert db.report.pulses > 100


@pytest.mark.parametrize(
    "content, why",
    [
        (bytes(n * 167 % 256 for n in range(PAGE)), "^encrypted"),
        (b'{"json": true}', "^not a SQLite database"),
        (b"SQLite format 3\0\x10", "cut short inside its header"),
        (b"SQLite format 3\0" + b"\xff" * PAGE, "header or schema is damaged"),
    ],
    ids=["encrypted", "json", "cut", "garbage"],
)
def test_a_file_that_cannot_be_read_says_why(path, content, why):
    path.write_bytes(content)
    with pytest.raises(Unreadable, match=why), reading(path):
        pass


def test_an_empty_file_is_just_empty(path):
    path.write_bytes(b"")
    with reading(path, recover=True) as db:
        assert (db.tables(), list(db.rows("notes")), db.report.problems) == ([], [], [])


def test_a_python_without_sqlite3_says_so():
    code = (
        "import sys; sys.modules['_sqlite3'] = None; from doubleagent.parsers import _sqlite;"
        "_sqlite.Database('x', {}, None, '.', None)"
    )
    done = subprocess.run([sys.executable, "-B", "-c", code], cwd=str(support.ROOT), stderr=subprocess.PIPE)
    assert b"Unreadable: this Python was built without the sqlite3 module" in done.stderr
