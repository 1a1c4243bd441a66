from fixtures import letta
from parsed import timeline_of

import support

found = timeline_of(letta.build)


def test_reminders_and_typed_commands_are_taken_out_of_prompts(found):
    prompts = found.pick("text", "git_branch", turn_type="user", session_id="local-conv-9")
    assert prompts[:2] == [("explain <system-reminder>x</system-reminder>", "dev"), ("next", "dev")]
    assert found.pick("actor", "action", "time_basis", target="id") == [("person", "shell", "session")]
    assert found.one(action="permission", target="unrestricted")["approval"] == "off"


def test_outcomes_come_from_the_text(found):
    results = found.pick("outcome", "exit_code", turn_type="tool_result", session_id="local-conv-9", actor="agent")
    assert results == [("error", 2), ("denied", None), ("", None)]


def test_a_fork_and_a_side_transcript_repeat_nothing(found):
    assert found.one("Sure.")["session_id"] == "local-conv-9"
    assert found.one("in the cloud")["recovered"] == "secondary"
    assert found.result_of(found.one(target="pwd"))["outcome"] == "ok"


def test_who_drove_each_conversation(found):
    session = found.session("local-conv-9")
    assert (session["channel"], session["sender"]) == ("slack", "U7 (Eve)")
    brief = found.one("Search the code")
    assert (brief["action"], brief["session_id"], brief["parent_session_id"]) == (
        "context",
        "default:agent-2",
        "local-conv-9",
    )


def test_the_oldest_format_and_a_lost_transcript(found):
    assert found.result_of(found.one(action="read", target="a"))["text"] == "A"
    assert found.pick("session_id", target="transcript_deleted") == [("local-conv-2",)]


def test_settings(found):
    assert found.pick("target", action="hook") + found.pick("target", action="schedule") == [("notify",), ("report",)]
    assert found.one(target="Bash(git:*)")["approval"] == "partial"
    assert found.where("hidden-key") == []


def test_an_output_that_was_moved_to_a_file_is_whole(tmp_path):
    home = tmp_path / "home/alice/.letta"
    support.write(home / "projects/srv_café/agent-tools/bash-1.txt", "start, middle and end")
    stub = "start\n[Full output written to: /home/alice/.letta/projects/srv_café/agent-tools/bash-1.txt]"
    letta.conversation(home / "lc-local-backend", "c", [letta.header("c"), letta.result(1, "c0", "Bash", stub)])
    assert support.Timeline(tmp_path).one(turn_type="tool_result")["text"].endswith("start, middle and end")
