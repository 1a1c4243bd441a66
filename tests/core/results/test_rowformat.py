"""A row's encoder and decoders agree with each other, and with the JSON module."""

import random

from doubleagent.core.results import rowformat

AWKWARD = '\\"\n\t\r\0\x1f\x7f\x85é\u2028\u2029\ud800🎉%'


def test_any_row_is_written_as_the_json_module_would_and_reads_back():
    rng = random.Random(1)
    for _ in range(500):
        alphabet = ["plain text ", '"session_id":"x"', *rng.sample(AWKWARD, 3)]
        row = {
            name: "".join(rng.choices(alphabet, k=rng.randrange(40))) if blank == "" else rng.choice((blank, -1, 7))
            for name, blank in rowformat.BLANK.items()
        }
        line = rowformat.body_of(row) + rowformat.ending(row["sequence"])
        assert line == rowformat.dump(row) + b"\n"
        assert rowformat.load(line) == row
        assert rowformat.field_reader("session_id")(line) == row["session_id"]
