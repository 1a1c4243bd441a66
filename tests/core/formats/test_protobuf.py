import random
import struct

import pytest
from doubleagent.core.formats.protobuf import Message, fields
from fuzz_kit import mutate, rounds

# 1: 150, 2: "hé", 3: {1: 1790000000, 2: 999999999}, 4: [1, 300] packed, 4: 7, 5: -2, 6: 1.5, 7: {1: "a"}, 7: {2: "b"}
SAMPLE = bytes.fromhex("089601 120368c3a9 1a0c0880f7c4d50610ff93ebdc03 220301ac02 2007 28feffffffffffffffff01")
SAMPLE += b"\x31" + struct.pack("<d", 1.5) + b"\x3a\x03\x0a\x01a\x3a\x03\x12\x01b"


def test_accessors():
    message = Message(SAMPLE)
    assert (message.integer(1), message.text(2), message.integer(5), message.real(6)) == (150, "hé", -2, 1.5)
    assert (message.timestamp(3), message.integers(4)) == (1790000000.999999, [1, 300, 7])
    assert [item.numbers() for item in message.messages(7)] == [[1], [2]]
    assert (message.text(7, 1), message.texts(7, 2), message.has(7, 2)) == ("a", ["b"], True)


def test_what_is_absent_or_of_another_type_is_empty():
    message = Message(SAMPLE)
    assert (message.text(1), message.integer(2), message.blob(9, 9), message.timestamp(9)) == ("", None, b"", None)
    assert not message.message(9) and not Message(None) and not message.has(1, 1)


def test_groups_of_any_depth_are_passed_over():
    inside = b"\x13" * 5000 + b"\x14" * 5000
    assert list(fields(b"\x0b" + inside + b"\x0c\x1d\x01\0\0\0")) == [(1, 3, inside), (3, 5, 1)]


@pytest.mark.parametrize(
    "tail", [b"\x12\x05ab", b"\x08", b"\x08" + b"\xff" * 11, b"\x00\x00", b"\x0f", b"\x0c", b"\x0b"]
)
def test_damage_comes_after_the_fields_before_it(tail):
    found = fields(b"\x08\x01" + tail)
    assert next(found) == (1, 0, 1)
    with pytest.raises(ValueError, match="protobuf"):
        next(found)


@pytest.mark.parametrize("seed", rounds(3))
def test_mutated_data_gives_values_or_a_value_error(seed):
    rng, refused = random.Random(seed), 0
    for _ in range(500):
        try:
            message = Message(mutate(SAMPLE, rng))
            message.timestamp(3), message.integers(4), message.real(6), message.texts(7, 1)
        except ValueError as error:
            refused += "protobuf" in str(error)
    assert 0 < refused < 500
