from fixtures import kimi_code
from parsed import timeline_of

found = timeline_of(kimi_code.build)


def test_each_prompt_is_one_row_and_only_a_prompt_is(found):
    prompts = sorted(text for (text,) in found.pick("text", turn_type="user"))
    assert prompts == ["a lost prompt", "keep it", "tidy up", "tidy up"]
    brief = found.one("find the tests", action="context", actor="agent")
    assert (brief["session_id"], brief["project_path"]) == ("session_1/agent-0", "/srv/app")
    assert found.one("Looking.")["model"] == "k2"


def test_results_say_who_decided(found):
    assert found.pick("outcome", "exit_code", "approval", turn_type="tool_result", actor="agent") == [
        ("error", 2, "person"),
        ("denied", None, "person"),
        ("ok", None, ""),
    ]


def test_a_typed_command_is_the_persons(found):
    assert found.result_of(found.one(target="true && id", actor="person"))["text"] == "uid=7"


def test_modes_schedules_endpoints_and_missing_sessions(found):
    assert found.one(action="permission")["approval"] == "on"
    assert found.one(action="schedule")["target"] == "check the queue"
    assert found.where(target="http://models.test/v1") and not found.where("hush-1")
    assert found.pick("session_id", target="transcript_missing") == [("session_2",)]
