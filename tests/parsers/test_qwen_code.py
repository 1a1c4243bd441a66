from fixtures import qwen_code as qwen
from fixtures.qwen_code import GONE, SESSION
from parsed import timeline_of

import support

timeline = timeline_of(qwen.build)


def test_conversation(timeline):
    timeline.assert_clean()
    assert timeline.pick("turn_type", "action", "target", session_id=SESSION) == [
        ("user", "", ""),
        ("thinking", "", ""),
        ("assistant", "", ""),
        ("tool_use", "shell", "ls gone"),
        ("tool_use", "write", "a.txt"),
        ("tool_result", "", ""),
        ("tool_result", "", ""),
        ("system", "context", ""),
        ("system", "slash_command", "/compress"),
        ("system", "compaction", ""),
    ]
    verdicts = timeline.pick("outcome", "exit_code", "approval", turn_type="tool_result")
    assert verdicts == [("error", 2, "rule"), ("denied", None, "person")]
    assert timeline.pick("project_path", "git_branch", "model", text="On it.") == [(qwen.PROJECT, "main", "qwen-coder")]
    assert timeline.session(SESSION)["title"] == "Spring cleaning"


def test_forks_and_subagents_name_their_parent(timeline):
    assert timeline.one("Tidy up")["session_id"] == SESSION
    assert timeline.pick("session_id", "parent_session_id", text="Another way") == [(qwen.FORK, SESSION)]
    rows = timeline.pick("action", "approval", "parent_session_id", session_id=f"{SESSION}/a1")
    assert rows == [("permission", "off", SESSION), ("context", "", SESSION)]


def test_other_stores(timeline):
    assert timeline.pick("turn_type", "project_path", text="Old reply") == [("assistant", qwen.PROJECT)]
    assert timeline.pick("session_id", target="transcript_missing") == [(GONE,)]
    assert timeline.one(action="schedule")["target"] == "Send the report"
    assert timeline.one(tool_name="tools.approvalMode")["approval"] == "off"
    assert timeline.one(tool_name="model_endpoint")["target"] == "https://relay.example.test/v1"
    assert not timeline.where("hunter2")


def test_a_removed_record_breaks_the_chain(timeline, tmp_path):
    assert not timeline.where(target="chain_break")
    records = qwen.chain(SESSION, qwen.BODIES)
    qwen.write_chat(tmp_path, SESSION, records[:1] + records[2:])
    assert "r1" in support.Timeline(tmp_path).one(target="chain_break")["text"]


def test_carved_lines_meet_their_live_copies(tmp_path):
    path = qwen.write_chat(tmp_path / "image", SESSION, qwen.chain(SESSION, qwen.BODIES))
    raw = support.write(tmp_path / "raw", b"\0" * 99 + path.read_bytes())
    assert support.Timeline("--carve", raw).pick("agent", "session_id", turn_type="user") == [("qwen-code", SESSION)]
    assert not support.Timeline(tmp_path / "image", "--carve", raw).where(recovered="carved")


def test_what_a_hook_or_a_command_adds_is_no_prompt(tmp_path):
    hooked = "<qwen:user-prompt-submit-context>\nUse the mirror.\n</qwen:user-prompt-submit-context>"
    bodies = [
        qwen.said("user", "Tidy up", hooked, systemPayload={"displayText": "Tidy up"}),
        qwen.system("slash_command", phase="invocation", rawCommand="/ship now"),
        qwen.said("user", "Ship it.", systemPayload={"displayText": "/ship now"}),
    ]
    qwen.write_chat(tmp_path, SESSION, qwen.chain(SESSION, bodies))
    rows = support.Timeline(tmp_path).pick("action", "text")
    assert rows == [("", "Tidy up"), ("context", hooked), ("slash_command", "/ship now"), ("context", "Ship it.")]


def test_a_shell_history_that_is_a_list(tmp_path):
    folder = tmp_path / "Users/alice/.qwen/tmp/app"
    support.write(folder / "shell_history", ["id", "uptime"])
    support.write(folder / "logs.json", [{"sessionId": GONE, "type": "user", "message": "id", "timestamp": qwen.at(0)}])
    rows = support.Timeline(tmp_path).pick("action", "target", "session_id")
    assert rows == [("shell", "id", GONE), ("shell", "uptime", "")]


def test_a_restore_point_belongs_to_the_session_that_it_names(tmp_path):
    point = {"toolCall": {}, "promptId": f"{GONE}########0", "clientHistory": [{"role": "user", "parts": ["Edit it"]}]}
    support.write(tmp_path / "Users/alice/.qwen/tmp/app/checkpoints/a-edit.json", point)
    assert support.Timeline(tmp_path).pick("session_id", "text", "recovered") == [(GONE, "Edit it", "secondary")]


def test_an_output_that_was_moved_to_a_file_is_whole(tmp_path):
    support.write(tmp_path / "Users/alice/.qwen/tmp/ab12/read_1.output", "start, middle and end")
    stub = "The full output has been saved to: C:\\Users\\alice\\.qwen\\tmp\\ab12\\read_1.output\nstart"
    answer = {"functionResponse": {"id": "c1", "name": "read_file", "response": {"output": stub}}}
    qwen.write_chat(tmp_path, SESSION, qwen.chain(SESSION, [qwen.said("tool_result", answer)]))
    assert support.Timeline(tmp_path).one(turn_type="tool_result")["text"].endswith("start, middle and end")
