from fixtures import factory_droid
from parsed import timeline_of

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
