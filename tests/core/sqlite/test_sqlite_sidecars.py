"""Databases with a -wal or -journal file."""

import collections
import os
import shutil
import struct
from pathlib import Path

import pytest
from doubleagent.core.sqlite import snapshot
from sqlite_kit import PAGE, fill, patch, reading, tuples, writing

FRAME = 24 + PAGE
JOURNAL_MAGIC = bytes.fromhex("d9d505f920a163d7")


@pytest.fixture
def logged(tmp_path):
    """Two tables in the file. The log has three commits of one frame each: to a, to b, and to a again."""
    path = tmp_path / "db"
    with writing(path, "CREATE TABLE a (n); CREATE TABLE b (n); INSERT INTO a VALUES (10)") as db:
        db.execute("PRAGMA journal_mode=WAL")
        db.executescript("INSERT INTO a VALUES (11); INSERT INTO b VALUES (12); INSERT INTO a VALUES (13)")
    return path


@pytest.fixture
def hot(tmp_path):
    path = tmp_path / "db"
    with writing(path, "PRAGMA cache_size=5; CREATE TABLE a (body)") as db:
        fill(db, "a", [("committed" * 99,)] * 200)
        db.execute("BEGIN")
        db.execute("UPDATE a SET body=replace(body, 'committed', 'abandoned')")
    assert b"abandoned" in path.read_bytes()
    return path


def contents(db):
    return [row["n"] for table in "ab" for row in db.rows(table)]


def state_of(folder):
    return {file.name: (file.read_bytes(), file.stat().st_mtime_ns) for file in folder.iterdir() if file.is_file()}


@pytest.mark.parametrize("recover", [False, True])
def test_the_log_is_read_and_the_evidence_is_unchanged(logged, recover):
    before = state_of(logged.parent)
    with reading(logged, recover) as db:
        assert (contents(db), db.report.problems) == ([10, 11, 13, 12], [])
    assert state_of(logged.parent) == before


@pytest.mark.parametrize("recover", [False, True])
@pytest.mark.parametrize("has_log", [False, True])
@pytest.mark.skipif(not hasattr(os, "O_NOATIME"), reason="only Linux can")
def test_access_times_are_spared(logged, has_log, recover):
    if not has_log:
        Path(f"{logged}-wal").write_bytes(b"")
    paths = [logged, Path(f"{logged}-wal")]
    for path in paths:
        os.utime(str(path), (1e9, 1e9))
    with reading(logged, recover) as db:
        assert (contents(db)[0], db.report.problems) == (10, [])
    assert [path.stat().st_atime for path in paths] == [1e9, 1e9]


def test_a_large_file_is_not_copied_unless_a_sidecar_has_content(logged, monkeypatch):
    monkeypatch.setattr(snapshot, "_LARGEST_SPARED", PAGE)
    Path(f"{logged}-wal").write_bytes(b"")
    Path(f"{logged}-journal").write_bytes(bytes(512))
    before = state_of(logged.parent)
    with reading(logged) as db:
        assert (contents(db), db.report.problems) == ([10], [])
        assert [file for file in db.work.rglob("*") if file.is_file()] == []
    assert state_of(logged.parent) == before


def test_every_table_may_be_in_the_log_of_an_empty_file(tmp_path):
    with writing(tmp_path / "db", "CREATE TABLE a (n); INSERT INTO a VALUES (5)", wal=True):
        pass
    (tmp_path / "db").write_bytes(b"")
    with reading(tmp_path / "db", recover=True) as db:
        assert contents(db) == [5]


@pytest.mark.parametrize(
    "offset, kept, said",
    [
        (32 + FRAME + 500, [10, 11], "frame 2 of the -wal file fails its checksum: the last 2 commit(s) are lost"),
        (32 + FRAME + 8, [10, 11], "frame 2 of the -wal file fails its checksum: the last 1 commit(s) are lost"),
        (32 + 500, [10, 11, 13, 12], "frame 1 of the -wal file fails its checksum; a later frame replaces its page"),
        (32 + 16, [10, 11, 13, 12], "frame 1 of the -wal file fails its checksum; a later frame replaces its page"),
        (12, [10], "its latest rows are missing (its header fails its checksum)"),
        (0, [10], "its header is not that of a write-ahead log"),
    ],
)
def test_damage_to_the_log_is_reported(logged, offset, kept, said):
    patch(f"{logged}-wal", offset, b"\x5a\xa5\x5a\xa5")
    with reading(logged) as db:
        assert contents(db) == kept
        (problem,) = db.report.problems
        assert said in problem


def test_a_log_cut_short_is_reported(logged):
    log = Path(f"{logged}-wal")
    log.write_bytes(log.read_bytes()[:-100])
    with reading(logged) as db:
        assert contents(db) == [10, 11, 12]
        assert "ends inside a frame" in db.report.problems[0]


def test_without_room_for_a_copy_the_loss_is_stated(logged, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: collections.namedtuple("usage", "free")(1 << 20))
    with reading(logged, recover=True) as db:
        assert contents(db) == [10]
        (problem,) = db.report.problems
        assert "latest rows are missing" in problem and "1 MiB are free; see --work-dir" in problem


def test_a_hot_journal_is_rolled_back_in_a_copy(hot):
    before = state_of(hot.parent)
    with reading(hot) as db:
        assert (tuples(db.rows("a")), db.report.problems) == ([("committed" * 99,)] * 200, [])
    assert state_of(hot.parent) == before


def test_the_file_that_a_journal_names_is_not_deleted(hot, tmp_path):
    victim = tmp_path / "victim-mj123456789"
    victim.write_bytes(b"kept\0")
    name = str(victim).encode()
    with open(f"{hot}-journal", "ab") as journal:
        journal.write(struct.pack(">I", (1 << 30) // PAGE + 1) + name + struct.pack(">II", len(name), sum(name)))
        journal.write(JOURNAL_MAGIC)
    with reading(hot) as db:
        assert set(tuples(db.rows("a"))) == {("committed" * 99,)}
    assert victim.read_bytes() == b"kept\0"
