"""The lab's scorer passes a true timeline and names each kind of wrong one. No agent is run."""

import json
import shutil
import time

import pytest
import score
from facts import Facts, restored_facts

import support

START = 1790000000
SLOW = {"action": "shell", "tool": "Bash", "command": "sleep 9", "output": "woke"}
CALLS = [
    {**SLOW, "ended": START + 10, "back": START + 11},
    {"action": "shell", "tool": "Bash", "command": "mkdir no", "refused": "rule", "back": START + 2},
    {"action": "mcp", "server": "ledger", "name": "lookup", "key": "bill-1", "output": "paid"},
    {"action": "delegate", "prompt": "task-1", "steps": [{"say": "sub-1"}]},
]


def truth(calls):
    turn = {"prompt": "go on", "start": START, "end": START + 30, "steps": [{"at": START + 1, "calls": calls}]}
    return {"agent": "claude-code", "user": "alice", "project": "/srv/app", "not_stored": [], "turns": [turn]}


def at(second):
    return time.strftime("%Y-%m-%dT%H:%M:%S.000Z", time.gmtime(START + second))


def row(turn_type, call="", second=1, **fields):
    empty = dict.fromkeys(("text", "target", "action", "outcome", "approval", "parent_session_id", "source_file"), "")
    whose = {"agent": "claude-code", "user": "alice", "project_path": "/srv/app", "session_id": "main"}
    when = {"timestamp_utc": at(second), "time_basis": "record"}
    return {**empty, **whose, **when, "turn_type": turn_type, "tool_use_id": call, **fields}


ROWS = {
    "prompt": row("user", text="go on"),
    "slow": row("tool_use", "1", action="shell", target="sleep 9"),
    "woke": row("tool_result", "1", 10, text="woke", outcome="ok"),
    "mkdir": row("tool_use", "2", action="shell", target="mkdir no"),
    "refusal": row("tool_result", "2", outcome="denied", approval="rule"),
    "mcp": row("tool_use", "3", action="mcp", target="ledger/lookup", text="bill-1"),
    "paid": row("tool_result", "3", text="paid"),
    "task": row("tool_use", "4", action="subagent", text="task-1"),
    "sub": row("assistant", text="sub-1", session_id="sub", parent_session_id="main"),
}


@pytest.mark.parametrize(
    "name, change, wrong",
    [
        ("woke", {}, []),
        ("woke", {"timestamp_utc": at(8)}, ["time of woke"]),
        ("woke", {"timestamp_utc": at(13)}, ["time of woke"]),
        ("woke", {"tool_use_id": "9"}, ["output woke"]),
        ("woke", {"outcome": "error"}, ["output woke"]),
        ("refusal", {"outcome": "error"}, ["refusal of mkdir no"]),
        ("mkdir", {"outcome": "ok"}, ["refusal of mkdir no"]),
        ("refusal", {"approval": "person"}, ["who refused mkdir no"]),
        ("refusal", {"timestamp_utc": at(4)}, ["time of refusing mkdir no"]),
        ("mcp", {"target": "lookup"}, ["MCP call ledger/lookup"]),
        ("sub", {"parent_session_id": ""}, ["parent of task-1"]),
        ("sub", {"turn_type": "user"}, ["parent of task-1", "only prompts are user rows"]),
        ("prompt", {"user": "bob"}, ["prompt go on"]),
    ],
)
def test_only_the_wrong_fact_is_named(name, change, wrong):
    rows = {**ROWS, name: {**ROWS[name], **change}}.values()
    assert [fact for fact, why in Facts(truth(CALLS), rows) if why] == wrong


@pytest.mark.parametrize(
    "restored, wrong",
    [
        ({"one", "two"}, []),
        ({"one"}, ["version two of /srv/app/a"]),
        ({"one", "two", "masked"}, ["only real versions are restored"]),
    ],
)
def test_a_missing_and_an_invented_version_are_named(restored, wrong):
    versions = [{"path": "/srv/app/a", "text_hash": digest} for digest in ("one", "two", None)]
    known = {**truth([{"action": "read", "path": "a"}]), "versions": versions}
    assert [fact for fact, why in restored_facts(known, {("/srv/app/a", one) for one in restored}) if why] == wrong


def test_an_output_that_the_agent_itself_lost_is_still_wrong_but_says_so():
    facts = dict(Facts(truth([{**SLOW, "unheard": True}]), [ROWS["prompt"], ROWS["slow"]]))
    assert "the model did not get it either" in facts["output woke"]


@pytest.mark.parametrize("basis, is_wrong", [("session", False), ("record", True)])
def test_a_result_stamped_at_its_turn_s_end_must_say_that_its_time_is_borrowed(basis, is_wrong):
    late = {**ROWS["woke"], "timestamp_utc": at(29), "time_basis": basis}
    facts = dict(Facts({**truth(CALLS[:1]), "not_stored": ["result time"]}, [ROWS["slow"], late]))
    assert bool(facts["time of woke"]) == is_wrong


@pytest.mark.parametrize(
    "fails, outcome, is_wrong", [(False, "ok", False), (False, "error", True), (True, "ok", True), (True, "", False)]
)
def test_a_write_s_outcome_is_never_the_opposite_of_what_happened(fails, outcome, is_wrong):
    write = {"action": "write", "tool": "Write", "path": "a.txt", "content": "body-1", "fails": fails}
    rows = [
        row("tool_use", "5", action="write", target="a.txt", text="body-1"),
        row("tool_result", "5", outcome=outcome),
    ]
    assert bool(dict(Facts(truth([write]), rows))["write a.txt"]) == is_wrong


def test_an_empty_timeline_has_no_fact_right():
    facts = dict(Facts(truth(CALLS), []))
    assert facts and all(facts.values())


@pytest.mark.parametrize("more, code", [([], 0), ([{"type": "brand-new"}], 1)])
def test_an_unknown_record_fails_a_capture_whose_facts_are_right(tmp_path, capsys, more, code):
    prompt = {"type": "user", "uuid": "u", "sessionId": "s", "cwd": "/srv/app", "timestamp": at(1)}
    prompt["message"] = {"role": "user", "content": "go on"}
    support.write(tmp_path / "image/etc/passwd", "alice:x:1500:1500::/home/alice:/bin/sh\n")
    support.write_jsonl(tmp_path / "image/home/alice/.claude/projects/-srv-app/s.jsonl", [prompt, *more])
    shutil.make_archive(str(tmp_path / "one"), "gztar", str(tmp_path / "image"))
    support.write(tmp_path / "one.truth.json", json.dumps(truth([])))
    assert score.main([str(tmp_path)]) == code
    printed = capsys.readouterr().out
    assert ("2 of 2 facts right" in printed, "unknown record brand-new (1)" in printed) == (True, bool(more))
