"""The reader of registry hives."""

import io
import os

import pytest
from doubleagent.core.formats.hive import Hive
from hive_kit import hive, log
from volume_kit import mutants, noise

VALUES = {"text": "Größe", "number": 7, "имя": b"\1\2\3\4\5", "": "", "long": noise(40_000)}


def version(number, **header):
    return hive({"Key": {"version": number}}, **header)


@pytest.mark.parametrize("list_mark", [b"li", b"lf", b"lh", b"ri"])
def test_keys_and_values_read_back(list_mark):
    found = Hive(io.BytesIO(hive({"A\\First": {}, "A\\Ключ": VALUES}, list_mark=list_mark)))
    assert found.values(found.find("a\\КЛЮЧ")) == VALUES
    assert [key.name for key in found.keys(found.find("A"))] == ["First", "Ключ"]
    assert found.find("A\\Absent\\Below") is None
    assert not found.is_damaged and not found.is_dirty


@pytest.mark.parametrize(
    ("logs", "wanted", "is_dirty"),
    [
        ([], 1, True),
        ([log(5, version(2), version(3))], 3, False),
        ([log(6, version(3)), log(5, version(2))], 3, False),
        ([log(2, version(0))], 1, True),
        ([log(5, version(2)), log(8, version(3))], 2, True),
        ([log(5, version(2), version(3))[:-4] + b"torn"], 2, True),
    ],
    ids=["no log", "one log", "both logs", "an old log", "a gap", "a torn entry"],
)
def test_logs_carry_on_from_the_hive(logs, wanted, is_dirty):
    found = Hive(io.BytesIO(version(1, begun=6)))
    found.replay(logs)
    assert (found.values(found.find("Key")), found.is_dirty) == ({"version": wanted}, is_dirty)


def test_a_damaged_key_costs_only_itself():
    found = Hive(io.BytesIO(hive({"Lost": {"a": 1}, "Kept": {"b": 2}}).replace(b"nk", b"??", 1)))
    assert found.find("Lost") is None and found.is_damaged
    assert found.values(found.find("Kept")) == {"b": 2}


def test_mutated_hives_and_logs_raise_only_value_errors():
    paths = [f"A\\B{number}" for number in range(8)]
    data = hive({path: {**VALUES, "long": bytes(17000)} for path in paths}, begun=6, list_mark=b"ri")
    rounds, noticed = int(os.environ.get("FUZZ_ROUNDS", 300)), 0
    for mutant, journal in zip(mutants(bytes(data), rounds, seed=14), mutants(log(5, version(1)), rounds, seed=15)):
        try:
            found = Hive(io.BytesIO(mutant))
        except ValueError:
            continue
        found.replay([journal])
        for key in filter(None, map(found.find, paths)):
            found.values(key)
        noticed += found.is_damaged
    assert noticed > 50
