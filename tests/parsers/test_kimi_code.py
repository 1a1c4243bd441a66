from fixtures import kimi_code
from parsed import timeline_of

import support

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


def test_a_session_from_kimi_cli_has_no_times_of_its_own(tmp_path):
    sent, kept = kimi_code.prompt("an old prompt")
    reply = {"type": "context.append_message", "message": {"role": "assistant", "content": kimi_code.words("Done.")}}
    records = [{"type": "metadata", "created_at": kimi_code.START}, {**sent, "time": kimi_code.START}, kept, reply]
    support.write_jsonl(tmp_path / kimi_code.SESSION / "agents/main/wire.jsonl", records)
    rows = support.Timeline(tmp_path).pick("text", "time_basis")
    assert rows == [("an old prompt", "session"), ("Done.", "session")]


def test_restore_gives_the_copy_and_the_write(tmp_path):
    kimi_code.build(tmp_path / "image")
    assert support.run("restore", tmp_path / "image", "-o", tmp_path / "out").code == 0
    assert [path.read_bytes() for path in sorted((tmp_path / "out").rglob("a.txt.*"))] == [b"old\n", b"new\n"]


def test_a_command_that_a_hook_stopped_never_ran(tmp_path):
    records = kimi_code.run("c1", "Bash", {"command": "mkdir x"}, "Blocked by PreToolUse hook", isError=True)
    kimi_code.wire(tmp_path / kimi_code.SESSION / "agents/main/wire.jsonl", records)
    assert support.Timeline(tmp_path).pick("outcome", "approval", turn_type="tool_result") == [("denied", "rule")]
