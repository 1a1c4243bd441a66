"""Deleted rows: what must come back, and what must not."""

import json

import pytest
from sqlite_kit import PAGE, deleted, fill, page_of, patch, reading, tuples, writing

KEYED = "CREATE TABLE message (id TEXT PRIMARY KEY, session_id TEXT NOT NULL, created INTEGER, data TEXT)"
NUMBERED = "CREATE TABLE message (id INTEGER PRIMARY KEY, session_id TEXT NOT NULL, created INTEGER, data TEXT)"
TWINS = "CREATE TABLE ItemTable (key TEXT UNIQUE, value BLOB); CREATE TABLE cursorDiskKV (key TEXT UNIQUE, value BLOB)"
NOON = 1_790_000_000_000
both_journals = pytest.mark.parametrize("wal", [False, True])


@pytest.fixture
def path(tmp_path):
    return tmp_path / "db"


def message(n, size=200, key=None):
    data = json.dumps({"text": f"message {n} ".ljust(size, "x")})
    return (f"msg_{n:05}" if key is None else key, f"session-{n // 10:03}", NOON + 1000 * n, data)


@both_journals
@pytest.mark.parametrize("layout", [KEYED, KEYED + " WITHOUT ROWID", "PRAGMA encoding='UTF-16be';" + KEYED])
@pytest.mark.parametrize("condition", ["", "WHERE created % 3000 = 0"])
def test_deleted_rows_come_back_once_and_in_order(path, wal, layout, condition):
    short = 100 if "ROWID" in layout else 30  # without a rowid, a record under 128 bytes loses too much of its header
    rows = [message(n, short if n % 4 else 300) for n in range(12)]
    with writing(path, layout, wal) as db:
        fill(db, "message", rows)
        count = db.execute(f"DELETE FROM message {condition}").rowcount
    with reading(path, recover=True) as db:
        found = list(db.rows("message", order_by=["created"]))
        assert (tuples(found), sum(row.deleted for row in found)) == (rows, count)
        assert tuples(db.rows("message", where={"session_id": "session-001"}, order_by=["id"])) == rows[10:]
        assert tuples(db.rows("message", prefix=("id", "msg_0000"), order_by=["id"])) == rows[:10]
        assert all(db.first("message", id=row[0])["data"] == row[3] for row in rows)
    with reading(path) as db:
        assert len(list(db.rows("message"))) == len(rows) - count


@both_journals
def test_the_reference_leads_to_the_bytes(path, wal):
    with writing(path, KEYED, wal) as db:
        fill(db, "message", [message(1), message(2)])
        db.execute("DELETE FROM message WHERE id='msg_00001'")
    with reading(path, recover=True) as db:
        words = db.first("message", id="msg_00001").ref.replace(":", " ").split()
    assert words[:2] == ["message", "WAL" if wal else "page"]
    start = 32 + (int(words[3]) - 1) * (PAGE + 24) + 24 if wal else (int(words[2]) - 1) * PAGE
    assert b"msg_00001" in path.with_name("db-wal" if wal else "db").read_bytes()[start + int(words[-1]) :][:20]


def test_a_row_that_lost_its_number_keeps_its_place(path):
    rows = [message(n, key=n) for n in range(1, 10)]
    with writing(path, NUMBERED) as db:
        fill(db, "message", rows)
        db.execute("DELETE FROM message WHERE id IN (1, 4, 5, 8)")
    with reading(path, recover=True) as db:
        expected = [(None, *row[1:]) if row[0] in (1, 4, 5, 8) else row for row in rows]
        assert tuples(db.rows("message")) == tuples(db.rows("message", order_by=["id"])) == expected


@both_journals
def test_freed_pages_and_overflow_chains(path, wal):
    rows = [message(n, 20_000 if n % 10 == 9 else 700) for n in range(60)]
    with writing(path, KEYED + "; CREATE TABLE spare (x); INSERT INTO spare VALUES (zeroblob(9000))", wal) as db:
        fill(db, "message", rows)
        db.execute("DELETE FROM spare")  # so that the freelist's own page is none of the messages'
        db.execute("DELETE FROM message")
    assert deleted(path, "message") == rows


def test_pages_of_the_main_file_that_the_log_replaces(path):
    with writing(path, KEYED) as db:
        fill(db, "message", [message(1), message(2, 9000)])
        db.executescript("PRAGMA journal_mode=WAL; PRAGMA secure_delete=ON; DELETE FROM message")
    assert deleted(path, "message") == [message(1), message(2, 9000)]


def test_frames_that_linger_after_the_log_starts_over(path):
    with writing(path, KEYED + "; CREATE TABLE other (n); PRAGMA secure_delete=ON", wal=True) as db:
        fill(db, "message", [message(1)])
        db.executescript("DELETE FROM message; PRAGMA wal_checkpoint(RESTART); INSERT INTO other VALUES (1)")
    assert deleted(path, "message") == [message(1)]


@both_journals
@pytest.mark.parametrize("layout", [KEYED, NUMBERED])
@pytest.mark.parametrize(
    "statement", ["UPDATE message SET data=?4 WHERE id=?1", "REPLACE INTO message VALUES (?,?,?,?)"]
)
def test_versions_of_a_live_row_are_not_deleted_rows(path, wal, layout, statement):
    with writing(path, layout, wal) as db:
        fill(db, "message", [message(n, key=n) for n in range(1, 6)])
        for size in (300, 350, 100, 900):
            db.execute(statement, message(3, size, key=3))
            db.execute(statement, (*message(1, key=1)[:3], f"another wording altogether, {size}"))
    assert deleted(path, "message") == []


@both_journals
def test_of_a_deleted_row_only_the_last_version_comes_back(path, wal):
    with writing(path, KEYED, wal) as db:
        for n, size in enumerate((200, 400, 600)):
            fill(db, "message", [message(50 + n, 20)])
            db.execute("REPLACE INTO message VALUES (?,?,?,?)", message(1, size))
        db.execute("DELETE FROM message WHERE id='msg_00001'")
    assert deleted(path, "message") == [message(1, 600)]


@pytest.mark.parametrize("layout, keys", [(KEYED, ["msg_old", "msg_new"]), (NUMBERED, [1, 1])])
def test_a_rowid_used_again_hides_nothing(path, layout, keys):
    with writing(path, layout, wal=True) as db:
        fill(db, "message", [message(1, key=keys[0])])
        db.execute("DELETE FROM message")
        fill(db, "message", [message(77, key=keys[1])])
    assert deleted(path, "message") == [message(1, key=keys[0])]


def test_rows_that_were_never_committed_are_not_deleted_rows(path):
    with writing(path, "PRAGMA cache_size=5;" + KEYED, wal=True) as db:
        db.execute("BEGIN")
        db.executemany("INSERT INTO message VALUES (?,?,?,?)", [message(n, 900) for n in range(200)])
    assert b"msg_00010" in path.with_name("db-wal").read_bytes()
    assert deleted(path, "message") == []


@both_journals
def test_tables_of_one_shape_keep_their_own_rows(path, wal):
    bubbles = [(f"bubbleId:{n}", f"bubble {n} " * 40) for n in range(100)]
    with writing(path, TWINS, wal) as db:
        fill(db, "ItemTable", [("workbench.theme", "dark, with a long name"), ("workbench.font", "a very plain one")])
        fill(db, "cursorDiskKV", bubbles)
        db.executescript("DELETE FROM cursorDiskKV; DELETE FROM ItemTable WHERE key='workbench.theme'")
    assert deleted(path, "cursorDiskKV") == bubbles
    assert set(deleted(path, "ItemTable")) <= {("workbench.theme", "dark, with a long name")}


def test_rows_that_fit_two_tables_equally_are_counted_not_guessed(path):
    with writing(path, TWINS) as db:
        for table in ("ItemTable", "cursorDiskKV"):
            fill(db, table, [(f"{n} {table}", f"{n} plain words " * 30) for n in range(100)])
        db.execute("DELETE FROM cursorDiskKV WHERE rowid BETWEEN 20 AND 80")
    with reading(path, recover=True) as db:
        assert not any(row.deleted for row in db.rows("ItemTable"))
        assert len(list(db.rows("cursorDiskKV"))) < 100
        assert "could not be validated, or attributed to one table" in db.report.notes[0]


@both_journals
def test_rows_of_a_dropped_table_go_to_no_other(path, wal):
    with writing(path, KEYED + ";" + KEYED.replace("message", "draft"), wal) as db:
        fill(db, "message", [("1", "session", NOON, "kept")])
        fill(db, "draft", [message(n) for n in range(100)])
        db.execute("DROP TABLE draft")
    assert deleted(path, "message") == []


@both_journals
def test_a_row_from_before_a_column_was_added_gets_its_default(path, wal):
    with writing(path, KEYED, wal) as db:
        fill(db, "message", [message(1), message(2)])
        db.executescript("ALTER TABLE message ADD state TEXT DEFAULT 'it''s'; DELETE FROM message WHERE rowid=1")
    assert deleted(path, "message") == [(*message(1), "it's")]


def test_a_row_that_is_partly_overwritten_is_counted(path):
    with writing(path, KEYED) as db:
        fill(db, "message", [message(1, 900), message(2)])
        db.execute("DELETE FROM message WHERE rowid=1")
        fill(db, "message", [message(3)])
        db.execute("DELETE FROM message WHERE id='msg_00003'")
    with reading(path, recover=True) as db:
        assert tuples(db.rows("message", order_by=["id"])) == [message(2), message(3)]
        assert db.report.notes[0].startswith("recovery left out 1 fragment")


def test_overflow_pages_that_another_row_has_used_are_not_spliced_in(path):
    first, second = [("msg_1", "session", NOON, letter * 9000) for letter in "ab"]
    with writing(path, KEYED + "; CREATE TABLE other (data); INSERT INTO other VALUES (zeroblob(5000))") as db:
        db.execute("DELETE FROM other")
        fill(db, "message", [first, message(2, 10)])
        db.execute("DELETE FROM message WHERE id='msg_1'")
        fill(db, "other", [(second[3] + "b" * 300,)])
        db.execute("DELETE FROM other")
    assert b"msg_1sessio" in path.read_bytes()
    assert deleted(path, "message") == []


@pytest.mark.parametrize("script", ["PRAGMA secure_delete=ON; DELETE FROM message", "DELETE FROM message; VACUUM"])
def test_nothing_comes_back_after_secure_delete_or_vacuum(path, script):
    with writing(path, KEYED) as db:
        fill(db, "message", [message(n) for n in range(100)])
        db.executescript(script)
    assert deleted(path, "message") == []


def test_rows_lost_to_corruption_are_not_called_deleted(path):
    with writing(path, KEYED) as db:
        fill(db, "message", [message(n) for n in range(100)])
    patch(path, page_of(path, "message 1 ") + PAGE, bytes(PAGE))
    patch(path, page_of(path, "message 50 "), bytes(PAGE))
    with reading(path, recover=True) as db:
        assert not any(row.deleted for row in db.rows("message"))
        assert "a missing row may not be a deleted one" in db.report.problems[0]
