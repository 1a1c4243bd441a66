import importlib

import pytest
from parsed import timeline_of

import support

fixture = importlib.import_module("fixtures.continue")

timeline = timeline_of(fixture.build)


def test_every_record_is_understood_and_no_key_is_copied(timeline):
    timeline.assert_clean()
    assert timeline.where("made-up-key") == []


def test_rows_borrow_the_time_in_the_index(timeline):
    assert timeline.pick("session_id", "timestamp_utc", "time_basis", contains="tidy up") == [
        ("s1", "2026-09-21T14:13:20.000Z", "session")
    ]


@pytest.mark.parametrize(
    ("target", "expected"),
    [
        ("ls gone", ("shell", "agent", "error", 2)),
        ("false", ("shell", "agent", "", None)),
        ("a.sh", ("write", "agent", "denied", None)),
        ("whoami", ("shell", "person", "", None)),
        ("make", ("shell", "agent", "error", 3)),
        ("docs/find", ("mcp", "agent", "ok", None)),
    ],
)
def test_each_call_has_one_result(timeline, target, expected):
    call = timeline.one(target=target)
    result = timeline.result_of(call)
    assert (call["action"], call["actor"], result["outcome"], result["exit_code"]) == expected


def test_a_fork_has_only_its_own_turns(timeline):
    assert timeline.pick("text", "parent_session_id", session_id="a-fork", turn_type="user") == [("another way", "s1")]


def test_equal_sessions_with_counted_ids_are_not_forks(tmp_path):
    history = [fixture.said("user", "go"), fixture.called("call_0", "Bash", {"command": "id"}, "done")]
    for name in ("one", "two"):
        fixture.session(tmp_path / "home/alice/.continue", name, "/srv/app", history)
    assert len(support.Timeline(tmp_path).where(target="id")) == 2


def test_a_state_without_its_call_is_damage_and_costs_only_its_turn(tmp_path):
    orphan = {"message": {"role": "assistant", "content": ""}, "toolCallStates": [{"toolCallId": "gone"}]}
    fixture.session(tmp_path / "home/alice/.continue", "one", "/srv/app", [orphan, fixture.said("user", "go")])
    found = support.Timeline(tmp_path)
    assert found.pick("text", turn_type="user") == [("go",)]
    assert "the state of a tool call that the message does not hold" in found.out


def test_editor_session(timeline):
    assert timeline.one("build it", turn_type="user")["project_path"] == "c:\\work\\my app"
    assert timeline.one("int a;")["action"] == "context"
    assert timeline.one("try make")["turn_type"] == "thinking"


def test_second_stores_fill_in_only_what_is_gone(timeline):
    assert timeline.one("So far.")["action"] == "compaction"
    assert sorted(timeline.pick("turn_type", "target", "exit_code", recovered="secondary", session_id="")) == [
        ("system", "/compact", None),
        ("tool_result", "", 9),
        ("tool_use", "id", None),
        ("user", "", None),
    ]
    assert timeline.pick("session_id", target="transcript_deleted") == [("gone",)]


def test_settings(timeline):
    assert sorted(timeline.pick("action", "target", session_id="", recovered="")) == [
        ("mcp_server", "docs-server"),
        ("other", "http://llm.example.test"),
        ("permission", "Bash"),
    ]
