"""A standing choice is one finding, whatever the number of sessions."""

import pytest
from doubleagent.core.report import build
from findings_support import Rows, built_in_rules

import made_up
import support

OFF = {"action": "permission", "target": "bypassPermissions", "approval": "off"}


def unasked(*sessions):
    rows = Rows()
    for session in sessions:
        rows.add("system", session_id=session, **OFF).shell("ls", session_id=session)
    return rows


def approvals(rows):
    return [finding for finding in rows.findings() if finding["rule"] == "approvals-off"]


def test_approvals_off_is_one_low_finding_for_each_host_user_and_agent():
    rows = unasked("a", "b").add("system", **{**OFF, "target": "yolo"}, session_id="c")
    rows.add("system", user="lee", **OFF).add("system", agent="other", **OFF).add("system", host="h2", **OFF)
    found = [(finding["severity"], finding["sessions"], finding["events"]) for finding in rows.findings()]
    assert found == [("low", ["a", "b", "c"], ["e1", "e4", "e7"]), *(("low", ["s"], [f"e{n}"]) for n in (8, 9, 10))]


def test_it_is_high_beside_harm_and_stands_in_that_session():
    (finding,) = approvals(unasked("a", "b").shell("rm -rf ~", session_id="b"))
    assert (finding["severity"], finding["session_id"], finding["sessions"]) == ("high", "b", ["a", "b"])
    assert finding["events"] == ["e4", "e7", "e1"] and "home-or-root-deleted" in finding["why"]


@pytest.mark.parametrize(
    "rows",
    [
        unasked("s").shell("rm -rf ~", "denied"),
        unasked("s").shell("rm -rf ~", actor="person"),
        unasked("s").shell("rm -rf ~", session_id="asked"),
        Rows().shell("rm -rf ~").add("system", **OFF),
    ],
)
def test_harm_that_it_did_not_allow_leaves_it_low(rows):
    assert [finding["severity"] for finding in approvals(rows)] == ["low"]


def test_settings_are_joined_across_the_partitions_of_a_report(tmp_path):
    rows = unasked(*"abcdefghijkl")
    for session in "abcdefghijkl":
        rows.add("system", action="hook", target="lint" if session < "g" else "notify", session_id=session)
    rows[:] = [made_up.row(**row) for row in rows]
    made_up.write_timeline(tmp_path, rows)
    build.write(str(tmp_path), built_in_rules(), 1, False, None)
    found = support.read_jsonl(tmp_path / "findings.jsonl")
    assert ["".join(finding["sessions"]) for finding in found] == ["abcdefghijkl", "abcdef", "ghijkl"]


def test_within_a_severity_what_worked_comes_first():
    rows = Rows().shell("rm -rf ~", "denied").shell("crontab jobs", "error").shell("cat .env")
    assert [(f["severity"], f["outcome"]) for f in rows.findings()] == [("low", o) for o in ("ok", "error", "denied")]
