from fixtures import mini_swe_agent
from parsed import timeline_of

found = timeline_of(mini_swe_agent.build)


def test_the_task_comes_without_its_template_and_with_a_borrowed_time(found):
    assert sorted(text for (text,) in found.pick("text", turn_type="user")) == [
        "a lost prompt",
        "build it",
        "keep it",
        "tidy up",
    ]
    assert found.one("tidy up")["time_basis"] == "session"


def test_only_a_refusal_is_denied_and_no_filler_is_an_exit_code(found):
    results = found.pick("outcome", "exit_code", turn_type="tool_result", session_id="last_mini_run")
    assert results == [("error", 2), ("denied", None), ("", None)]


def test_version_1_has_its_commands_in_the_reply(found):
    assert found.result_of(found.one(target="make"))["outcome"] == "ok"
