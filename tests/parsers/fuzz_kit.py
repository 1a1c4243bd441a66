"""What the seeded tests of the byte-level readers share."""

import os


def rounds(quick):
    """The seeds of a fuzz test. DOUBLEAGENT_FUZZ multiplies their number."""
    return range(quick * int(os.environ.get("DOUBLEAGENT_FUZZ", "1")))


def mutate(data, rng, focus=None):
    """Cut the data, or change a few bytes of it, more often those at the offsets that `focus` draws."""
    data = bytearray(data)
    if not data or rng.random() < 0.1:
        return bytes(data[: rng.randrange(len(data) + 1)])
    for _ in range(rng.choice([1, 1, 2, 5])):
        at = (focus() if focus and rng.random() < 0.7 else rng.randrange(len(data))) % len(data)
        data[at] = rng.choice([0, 255, rng.randrange(256), data[at] ^ 1 << rng.randrange(8)])
    return bytes(data)
