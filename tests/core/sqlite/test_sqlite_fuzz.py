"""Seeded workloads and seeded damage. Set DOUBLEAGENT_FUZZ to a factor for more rounds."""

import json
import random
from pathlib import Path

import pytest
from doubleagent.core.real_files import Unreadable
from fuzz_kit import mutate, rounds
from sqlite_kit import PAGE, reading, tuples, writing

SCHEMA = """
CREATE TABLE message (id TEXT PRIMARY KEY, session_id TEXT NOT NULL, created INTEGER, updated INTEGER, data TEXT);
CREATE TABLE part (id TEXT PRIMARY KEY, session_id TEXT NOT NULL, created INTEGER, updated INTEGER, data TEXT);
CREATE TABLE turn (id INTEGER PRIMARY KEY, session_id TEXT, role TEXT, body TEXT, created REAL, updated INTEGER);
CREATE TABLE event (session_id TEXT, seq INTEGER, created INTEGER, data TEXT, PRIMARY KEY (session_id, seq))
    WITHOUT ROWID;
CREATE TABLE kv (key TEXT UNIQUE ON CONFLICT REPLACE, value BLOB);
CREATE INDEX turn_by_session ON turn (session_id, created);
"""
WORDS = ["run", "the", "tests", "café", "and", "fix", "what", "fails", "\n", "in", "billing.py", "→", "please"]


class Workload:
    """An agent that adds rows, streams into them and deletes some, remembering every version it ever wrote."""

    def __init__(self, db, rng):
        self.db, self.rng = db, rng
        self.clock = 1_790_000_000_000
        self.live, self.gone = [], []  # each row as its table and its versions

    def words(self):
        return " ".join(self.rng.choices(WORDS, k=self.rng.choice([2, 5, 20, 60, 200, 1500])))

    def row(self, table, text, old=None):
        self.clock += self.rng.randrange(1, 900)
        name, session, now = f"{self.rng.getrandbits(64):016x}", f"ses_{self.rng.randrange(4):012}", self.clock
        data = json.dumps({table: text}, ensure_ascii=False)
        if table == "turn":
            return (
                *(old or (None, session, self.rng.choice(["user", "assistant"])))[:3],
                text,
                old[4] if old else now / 1000,
                now,
            )
        if table == "event":
            return (*(old or (session, now % 10**7, now))[:3], data)
        if table == "kv":
            return (old[0] if old else f"bubbleId:{name}", data)
        return (*(old or (f"{table}_{name}", session, now))[:3], now, data)

    def put(self, table, row):
        done = self.db.execute(f"INSERT OR REPLACE INTO {table} VALUES ({','.join('?' * len(row))})", row)
        return (done.lastrowid, *row[1:]) if table == "turn" else row

    def add(self):
        table, text = self.rng.choice(["message", "part", "turn", "turn", "event", "kv"]), self.words()
        self.live.append([table, text, [self.put(table, self.row(table, text))]])

    def stream(self):
        entry = self.rng.choice(self.live[-5:])
        entry[1] += self.words()
        entry[2].append(self.put(entry[0], self.row(entry[0], entry[1], entry[2][-1])))

    def delete(self):
        start = self.rng.randrange(len(self.live))
        for _ in range(min(self.rng.choice([1, 1, 3, 20]), len(self.live) - start)):
            table, _, versions = entry = self.live.pop(start)
            key = {"event": "session_id=? AND seq=?", "kv": "key=?"}.get(table, "id=?")
            self.db.execute(f"DELETE FROM {table} WHERE {key}", versions[0][: key.count("?")])
            self.gone.append(entry)

    def run(self, steps):
        for _ in range(steps):
            self.db.execute("BEGIN")
            for _ in range(self.rng.choice([1, 1, 4])):
                self.rng.choices([self.add, self.stream, self.delete], [12, 8, 1])[0]() if self.live else self.add()
            self.db.execute("COMMIT")
            if self.rng.random() < 0.01:
                self.db.execute("PRAGMA wal_checkpoint")
        self.delete() if self.live else self.add()


def worked(path, seed, steps):
    rng = random.Random(seed)
    settings = (
        f"PRAGMA page_size={rng.choice([1024, PAGE, PAGE, 16384])}; PRAGMA auto_vacuum={rng.choice([0, 0, 1, 2])};"
    )
    with writing(path, settings + ("PRAGMA journal_mode=WAL;" if seed % 2 else "") + SCHEMA) as db:
        workload = Workload(db, rng)
        workload.run(steps)
    return workload


SPLICE_SEED = 289  # an old cell points to an overflow page that a streamed row has since used and left


@pytest.mark.parametrize("seed", sorted({*rounds(6), SPLICE_SEED}))
def test_each_recovered_row_is_a_version_of_one_deleted_row(tmp_path, seed):
    workload = worked(tmp_path / "db", seed, 120)
    owners = {}
    for number, (table, _, versions) in enumerate(workload.gone):
        for version in versions:
            owners[table, version] = owners[table, (None, *version[1:])] = number
    with reading(tmp_path / "db", recover=True) as db:
        rows = [(table, row) for table in db.tables() for row in db.rows(table)]
        assert (db.report.problems, db.report.lost) == ([], [])
    live = [(table, tuple(row.values())) for table, row in rows if not row.deleted]
    assert sorted(live) == sorted((table, versions[-1]) for table, _, versions in workload.live)
    found = {row.ref: owners.get((table, tuple(row.values()))) for table, row in rows if row.deleted}
    assert [ref for ref, owner in found.items() if owner is None] == []
    assert len(set(found.values())) == len(found)


@pytest.mark.parametrize("seed", rounds(2))
def test_damage_gives_rows_or_a_reason_and_never_an_exception(tmp_path, seed):
    path, rng = tmp_path / "db", random.Random(seed)
    worked(path, seed, 25)
    files = {file: file.read_bytes() for file in (path, Path(f"{path}-wal")) if file.exists()}
    read = 0
    for _ in range(12):
        victim = rng.choice(sorted(files))
        stride = PAGE if victim == path else PAGE + 24
        for file, data in files.items():
            damaged = mutate(data, rng, lambda step=stride: rng.randrange(60) * step + rng.randrange(110))
            file.write_bytes(damaged if file == victim else data)
        try:
            with reading(path, recover=True) as db:
                for table in db.tables():
                    rows = tuples(db.rows(table))
                    read += len(rows)
                    read += len(list(db.rows(table, order_by=db.columns(table)[1:2], prefix=("session_id", "ses"))))
                assert [problem for problem in db.report.problems if "recovery failed" in problem] == []
        except Unreadable as error:
            assert "database" in str(error)
    assert read
