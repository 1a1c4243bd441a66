from fixtures import factory_droid
from parsed import timeline_of

import support

found = timeline_of(factory_droid.build)


def test_only_what_was_typed_is_a_prompt(found):
    assert sorted(found.pick("text", "git_branch", "recovered", turn_type="user")) == [
        ("only here", "", "secondary"),
        ("tidy up @a.py", "fix/a.b", ""),
    ]
    assert found.one("Contents of")["action"] == found.one("Today.")["action"] == "context"
    assert found.pick("text", "actor", parent_session_id="s1") == [("count files", "agent")]


def test_calls_and_their_outcomes(found):
    assert found.pick("action", "target", "actor", turn_type="tool_use")[3:] == [
        ("mcp", "docs/find", "agent"),
        ("write", "a.py", "agent"),
        ("shell", "id", "person"),
    ]
    assert found.pick("outcome", "exit_code", "approval", turn_type="tool_result") == [
        ("error", 2, ""),
        ("denied", None, "person"),
        ("", None, ""),
        ("ok", None, ""),
        ("ok", 0, ""),
    ]


def test_a_headless_low_mode_does_not_claim_that_checks_were_on(found):
    assert found.session("s1")["started"] == "headless"
    assert found.pick("target", "approval", action="permission") == [("auto-low", "")]


def test_an_index_names_the_deleted_session(found):
    assert found.one("wipe it", target="transcript_deleted")["session_id"] == "gone"


def test_settings_give_no_credential(found):
    assert found.pick("target", tool_name="model_endpoint") == [("http://llm.example.test",)]
    assert found.pick("target", action="hook") == [("./check.sh",)]
    assert found.pick("target", action="schedule") == [("triage issues",)]
    assert not found.where("made-up-key")


def test_a_headless_run_that_lacks_permission_refuses_the_call(tmp_path):
    notice = "Exec ended early: insufficient permission to proceed."
    records = factory_droid.transcript(
        {"id": "s"},
        ("assistant", [factory_droid.call("c", "Execute", command="rm -r old")]),
        ("user", [factory_droid.result("c", f"Error: {notice}", True)]),
        ("assistant", factory_droid.text(notice)),
    )
    support.write_jsonl(tmp_path / "home/alice/.factory/sessions/s.jsonl", records)
    rows = support.Timeline(tmp_path).pick("turn_type", "outcome", "approval", contains=notice)
    assert rows == [("tool_result", "denied", "rule"), ("system", "", "")]
