from fixtures import deepseek_harness
from parsed import timeline_of

found = timeline_of(deepseek_harness.build)


def test_only_the_prompt_is_a_prompt_and_a_fork_does_not_repeat_it(found):
    assert found.pick("text", "session_id", turn_type="user") == [("build it", "main")]
    assert found.one("the folder is writable")["action"] == "context"
    assert found.one("find the rule", actor="agent")["parent_session_id"] == "main"
    assert found.one("and then deploy")["target"] == "queued and not sent"


def test_outcomes(found):
    results = {call["target"]: found.result_of(call) for call in found.where(turn_type="tool_use")}
    assert {target: (row["outcome"], row["exit_code"]) for target, row in results.items()} == {
        "make": ("error", 2),
        "rm -r out": ("denied", None),
        "id": ("ok", None),
        "/srv/app/a.txt": ("ok", None),
    }
    assert found.one(action="permission")["approval"] == "off"
