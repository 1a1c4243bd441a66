import functools
import io
import random

import pytest
from doubleagent.core.formats import leveldb, lmdb
from doubleagent.core.real_files import Unreadable
from fixtures import stores
from fuzz_kit import mutate, rounds

PUT = b"\x01" + bytes(7)
LONG = bytes(range(256)) * 300


def read(reader, *data):
    damage = []
    return list(reader(*data, damage.append)), damage


def test_a_log_record_spans_blocks_and_a_cut_one_is_reported():
    log = stores.leveldb_log((b"a", b"1"), (b"b", LONG))
    assert read(leveldb.log_entries, log) == ([(b"a", b"1"), (b"b", LONG)], [])
    for length in (40_000, len(log) - 9):
        assert read(leveldb.log_entries, log[:length]) == ([(b"a", b"1")], ["a LevelDB record is cut off"])


def test_a_table_in_snappy_with_copies_that_overlap_their_source():
    plain = stores.leveldb_block(b"k" + PUT, b"ab" * 20)
    literal, copies = bytes([13 << 2]) + plain[:14], bytes([4 << 2 | 1, 2, 29 << 2 | 2, 2, 0])
    block = stores.varint(len(plain)) + literal + copies + bytes([7 << 2]) + plain[-8:]
    assert read(leveldb.table_entries, stores.leveldb_table(block, 1)) == ([(b"k", b"ab" * 20)], [])
    wrong = block.replace(copies, bytes([4 << 2 | 1, 99]))
    assert read(leveldb.table_entries, stores.leveldb_table(wrong, 1)) == ([], ["corrupt Snappy data"])


def test_a_deletion_in_a_table_is_no_value():
    assert read(leveldb.table_entries, stores.leveldb_table(stores.leveldb_block(b"k" + bytes(8), b""))) == ([], [])


def test_lmdb_gives_the_later_commit_and_reports_a_bad_page():
    values = {b"ab": LONG, b"cd": b"2"}
    data = stores.lmdb(b"things", values)
    assert read(lmdb.entries, io.BytesIO(data), b"things", 10**6) == (list(values.items()), [])
    cut = io.BytesIO(data[: 3 * stores.PAGE])
    assert read(lmdb.entries, cut, b"things", 10**6) == ([], ["page 3 is corrupt or cut off"])


def test_other_files_are_named_for_what_they_are_not():
    with pytest.raises(Unreadable, match="not an LMDB file"):
        read(lmdb.entries, io.BytesIO(LONG), b"things", 10**6)
    with pytest.raises(Unreadable, match="not a whole LevelDB table"):
        read(leveldb.table_entries, LONG)


@pytest.mark.parametrize("kind", ["log", "table", "snappy", "lmdb"])
def test_seeded_damage_is_refused_or_reported(kind):
    block = stores.leveldb_block(b"k" + PUT, b"ab" * 20)
    packed = stores.varint(len(block)) + bytes([len(block) - 1 << 2]) + block
    reader, data = {
        "log": (leveldb.log_entries, stores.leveldb_log((b"a", b"1"), (b"b", b"2" * 50))),
        "table": (leveldb.table_entries, stores.leveldb_table(block)),
        "snappy": (leveldb.table_entries, stores.leveldb_table(packed, 1)),
        "lmdb": (
            lambda data, damaged: lmdb.entries(io.BytesIO(data), b"t", 10**6, damaged),
            stores.lmdb(b"t", {b"ab": b"1"}),
        ),
    }[kind]
    assert read(reader, data)[0]
    used, noticed = [at for at, byte in enumerate(data) if byte], 0
    for rng in map(random.Random, rounds(300)):
        try:
            found, damage = read(reader, mutate(data, rng, functools.partial(rng.choice, used)))
        except (Unreadable, ValueError) as error:
            found, damage = [], [error]
        assert sum(len(value) for _, value in found) <= 30 * len(data)
        noticed += bool(damage)
    assert noticed
