import csv
import io

import pytest
from doubleagent.core.formats import csvcell


@pytest.mark.parametrize("text", ["=1", "+1", "-1", "@a", "\t=1", "\r=1", "\n=1", "  =1", "\uff1d1", "'a"])
def test_what_could_start_a_formula_gets_one_apostrophe(text):
    assert csvcell.cell(text) == "'" + text


@pytest.mark.parametrize(
    "value, expected", [(-1, "-1"), (None, ""), ("", ""), ("a=b", "a=b"), ("a\0b", "a\\x00b"), ("\udc80", "\\udc80")]
)
def test_other_values(value, expected):
    assert csvcell.cell(value) == expected


@pytest.mark.parametrize("text", ["x" * 32768, "\U0001f389" * 16384, "x" + "\U0001f389" * 20000])
def test_a_long_cell_fits_excel_and_counts_what_it_lost(text):
    cell = csvcell.cell(text)
    kept, mark = cell.split(" [cut: ")
    assert 32700 < len(cell.encode("utf-16-le")) // 2 <= 32767
    assert text.startswith(kept)
    assert mark == f"{len(text) - len(kept):,} more characters]"


def test_a_cell_at_the_limit_is_whole():
    assert csvcell.cell("x" * 32767) == "x" * 32767


def test_a_line_reads_back():
    values = ["a,b", 'say "x"', "one\ntwo", "x\ry", "a;b", "caf\u00e9"]
    line = csvcell.line(values)
    assert line.endswith(b"\r\n")
    assert list(csv.reader(io.StringIO(line.decode("utf-8"), newline=""))) == [values]
