import pytest
from fixtures import claude_code as made

import support


@pytest.fixture
def out(tmp_path):
    records = [made.prompt("go\x1b[2J\nnow"), made.call("1", command="seq 100"), made.result("1", "line\n" * 100)]
    made.transcript(tmp_path / "image", records, "abc-1")
    made.transcript(tmp_path / "image", [made.prompt("日本語")], "abd-2", start=9)
    support.run("timeline", tmp_path / "image", "-o", tmp_path / "out")
    return tmp_path / "out"


def test_the_list_of_sessions_is_aligned(out):
    assert support.run("show", out).out.splitlines() == [
        "FIRST (UTC)          USER   AGENT        SESSION  PROMPTS  CALLS  TITLE",
        "2026-10-01 09:30:00  alice  claude-code  abc-1          1      1  go\\x1b[2J now",
        "2026-10-01 09:30:09  alice  claude-code  abd-2          1      0  日本語",
    ]


def test_one_session_reads_as_text_with_no_terminal_escape(out):
    text = support.run("show", out, "abc").out
    assert "user  (by person)\n    go\\x1b[2J\n    now\n" in text
    assert "    $ seq 100\n" in text and "日本語" not in text
    assert (text.count("line\n"), support.run("show", out, "abc", "--full").out.count("line\n")) == (30, 100)


def test_an_ambiguous_or_unknown_session(out):
    assert support.run("show", out, "ab")[::2] == (2, "error: 2 sessions start with 'ab', such as abc-1 and abd-2\n")
    assert support.run("show", out, "zz").code == 1
    assert support.run("show", out / "nothing").err.endswith("sessions.jsonl: no such file or directory\n")
