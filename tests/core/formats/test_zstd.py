"""The zstd decoder against the zstd program, and its two back ends against each other."""

import base64
import io
import json
import random
import struct
import subprocess

import pytest
from doubleagent.core.formats import zstd
from doubleagent.core.formats.xxhash import XXH64
from doubleagent.core.limits import MIB, LimitError
from fuzz_kit import mutate, rounds

import support


def compress(data, *options):
    command = [support.need("zstd"), "-qc", *options]
    return subprocess.run(command, input=data, stdout=subprocess.PIPE, check=True).stdout


def attempt(data, limit):
    pieces = []
    try:
        pieces.extend(zstd.chunks(io.BytesIO(data), limit))
    except (zstd.ZstdError, LimitError) as error:
        return b"".join(pieces), str(error)
    return b"".join(pieces), ""


def decode(data, limit=64 * MIB):
    """What was decoded and the error, which must be the same with `compression.zstd` as without."""
    result, library = attempt(data, limit), zstd.native_library
    if library():
        zstd.native_library = lambda: None
        try:
            assert attempt(data, limit) == result
        finally:
            zstd.native_library = library
    return result


def noise(rng, size):
    return rng.getrandbits(8 * size + 8).to_bytes(size + 1, "little")[:size]


def transcript(rng, lines):
    words = [base64.b32encode(noise(rng, 5))[: rng.randrange(2, 9)].decode().lower() for _ in range(300)]
    records = ({"n": n, "text": " ".join(rng.choices(words, k=rng.randrange(40)))} for n in range(lines))
    return "".join(json.dumps(record) + "\n" for record in records).encode()


def mixture(rng):
    makers = [
        lambda size: noise(rng, size),
        lambda size: base64.b64encode(noise(rng, size)),
        lambda size: noise(rng, rng.randrange(1, 9)) * size,
        lambda size: bytes(rng.choices(range(9), [2**n for n in range(9)], k=size)),
        lambda size: transcript(rng, size // 100),
    ]
    return b"".join(rng.choice(makers)(rng.choice([0, 3, 90, 2000, 40_000])) for _ in range(rng.randrange(1, 6)))


@pytest.mark.parametrize("options", ["--fast=5", "-1", "-3 --no-check", "-9", "-19", "-3 --long=28"])
def test_levels(options):
    data = transcript(random.Random(1), 2500) + bytes(300_000)
    assert decode(compress(data, *options.split())) == (data, "")


@pytest.mark.parametrize("seed", rounds(25))
def test_seeded_data(seed):
    rng = random.Random(seed)
    data = mixture(rng)
    options = [f"-{rng.randrange(1, 16)}", *rng.choice([[], [f"--stream-size={len(data)}"]])]
    assert decode(compress(data, *options)) == (data, "")


def test_several_frames_and_skippable_ones():
    skippable = struct.pack("<II", 0x184D2A5F, 3) + b"abc"
    assert decode(skippable + compress(b"one ") + compress(b"") + skippable + compress(b"two")) == (b"one two", "")
    assert decode(b"") == (b"", "")


def test_truncated_data_gives_its_whole_blocks():
    data = transcript(random.Random(2), 2500)
    found, error = decode(compress(data)[:-50])
    assert (found, error) == (data[: 256 * 1024], "the zstd data is cut short")


def test_each_fault_is_named():
    good = compress(b"some words", "--stream-size=10")
    assert decode(b"plain text") == (b"", "not zstd data")
    assert decode(good + b"tail") == (b"some words", "something else follows the zstd data")
    assert decode(good[:-8]) == (b"some w", "the zstd data is cut short")
    assert "fails its checksum" in decode(good.replace(b"words", b"wards"))[1]
    assert "states 11 bytes but holds 10" in decode(good[:5] + b"\x0b" + good[6:])[1]
    assert "needs a dictionary" in decode(zstd.MAGIC + b"\x21\x07\x00")[1]


def test_output_stops_at_the_limit():
    found, error = decode(compress(bytes(3 * MIB)), MIB)
    assert len(found) == MIB and "--max-decompressed-mib 1" in error
    assert decode(compress(bytes(MIB)), MIB)[1] == ""


def test_the_checksum_does_not_depend_on_how_data_is_split():
    assert XXH64().digest() == 0xEF46DB3751D8E999
    data, pieces = noise(random.Random(3), 1000), XXH64()
    for start in range(0, len(data), 37):
        pieces.update(data[start : start + 37])
    assert struct.pack("<Q", pieces.digest())[:4] == compress(data)[-4:]


@pytest.mark.parametrize("seed", rounds(6))
def test_damage_is_an_error_or_harmless(seed):
    rng = random.Random(seed)
    data = transcript(rng, rng.choice([3, 40]))
    checked, unchecked = compress(data), compress(data, "--no-check")
    for _ in range(60):
        damaged = mutate(checked, rng)
        found, error = decode(damaged)
        assert error or found == data or not damaged
        assert len(decode(mutate(unchecked, rng))[0]) <= 128 * 1024
