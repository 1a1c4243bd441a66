"""Gzip gives all that comes before any damage."""

import gzip
import io

import pytest
from doubleagent.core.formats.gzip import chunks

TEXT = b"".join(b"line %d\n" % number for number in range(300_000))
PACKED = gzip.compress(TEXT)


def test_streams_follow_each_other_across_padding():
    assert b"".join(chunks(io.BytesIO(PACKED + bytes(200_000) + gzip.compress(b"end")))) == TEXT + b"end"


@pytest.mark.parametrize(
    "data, why", [(PACKED[:-8] + bytes(4) + PACKED[-4:], "corrupt"), (PACKED[:-3], "cut off")], ids=["checksum", "cut"]
)
def test_damage_at_the_end_costs_no_text(data, why):
    read = []
    with pytest.raises(ValueError, match=why):
        for chunk in chunks(io.BytesIO(data)):
            read.append(chunk)
    assert b"".join(read) == TEXT
