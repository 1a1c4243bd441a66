"""Which rows reach report.html, read from its data without a browser."""

import json
import re

import pytest
from doubleagent.core.report import data_blocks, row_choice

import made_up
from made_up import call, finding, row


@pytest.fixture
def carried(tmp_path, monkeypatch):
    """The lines of the timeline that the page holds when it has room for only two newest rows."""
    monkeypatch.setattr(row_choice, "NEWEST_ROWS", 2)
    monkeypatch.setattr(data_blocks, "_BLOCK_ROWS", 3)

    def build(older, findings=lambda: ()):
        made_up.write_timeline(tmp_path, [*older, row(session_id="new"), row(session_id="new")])
        shown = made_up.write_page(tmp_path, findings())
        blocks = re.findall(r'data-name="rows">(.*)</script>', (tmp_path / "report.html").read_text(encoding="utf-8"))
        lines = sorted({packed[0] for block in blocks for packed in json.loads(block)["rows"]})
        assert shown == len(lines)
        assert lines[-2:] == [len(older) + 1, len(older) + 2]
        return lines[:-2]

    return build


def test_notable_older_rows_stay(carried):
    older = [
        row(),
        *call("shell", "ls"),
        *call("shell", "curl https://a.example"),
        row("system", action="permission", target="all", approval="off"),
        row("system", action="context"),
        row(recovered="deleted"),
        row("system", action="other", session_id=""),
    ]
    assert carried(older) == [4, 5, 6, 8, 9]


def test_notable_rows_have_a_limit_that_the_page_knows_of(carried, monkeypatch, tmp_path):
    monkeypatch.setattr(row_choice, "NOTABLE_ROWS", 1)
    assert carried([*call("web", "https://a.example"), *call("web", "https://b.example")]) == [1, 2]
    assert b'"isNotableCut":true' in (tmp_path / "report.html").read_bytes()


def test_the_limit_keeps_the_earliest_notable_rows_of_all_sessions(carried, monkeypatch):
    monkeypatch.setattr(row_choice, "NOTABLE_ROWS", 5)
    assert carried([row(recovered="deleted", session_id=f"s{number}") for number in range(20)]) == [1, 2, 3, 4, 5]


@pytest.mark.parametrize("session_id", ["plain", 'odd "\\ \ud800 caf\u00e9'])
def test_a_cited_call_brings_its_result_however_long_its_session(carried, monkeypatch, session_id):
    monkeypatch.setattr(row_choice, "FINDING_SESSION_ROWS", 1)
    mine, copied = (call("shell", "ls", user=user, session_id=session_id) for user in ("alice", "bob"))
    decoy = row(text=json.dumps({"event_id": f"e{2:023x}"}), session_id=session_id)
    older = [decoy, mine[0], *copied, mine[1], *call("shell", "ls", session_id=session_id)]
    assert carried(older, lambda: [finding([mine[0]])]) == [2, 5]


def test_sessions_with_findings_are_whole_while_they_fit_the_most_severe_first(carried, monkeypatch):
    monkeypatch.setattr(row_choice, "FINDING_SESSION_ROWS", 4)
    older = [row(session_id=name) for name in "aaabbbccc"]
    assert carried(older, lambda: [finding([older[0]], severity="low"), finding([older[4]])]) == [1, 4, 5, 6]


def test_the_first_sight_of_a_secret_is_carried(carried):
    assert carried([row(), row(text="use AKIA" + "MADEUP7Q2XK4ZT5W"), row()]) == [2]


@pytest.mark.parametrize("rows, room", [(100, 100000), (3000, 10000), (200000, 250)])
def test_long_texts_share_the_budget(rows, room):
    assert row_choice.room_within([10**6] * rows, row_choice.TEXT_BUDGET) == room
