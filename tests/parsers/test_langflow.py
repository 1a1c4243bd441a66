from fixtures import langflow

import support


def test_a_reply_gives_its_calls_and_does_not_repeat_the_prompt(tmp_path):
    langflow.build(tmp_path)
    found = support.Timeline(tmp_path)
    assert found.pick("turn_type", "text", "outcome", session_id="live") == [
        ("user", "add", ""),
        ("tool_use", '{"python_code": "1 + 1"}', ""),
        ("tool_result", "2", ""),
        ("assistant", "Two.", ""),
        ("thinking", "Divide.", ""),
        ("tool_use", "{}", ""),
        ("tool_result", "by zero", "error"),
        ("assistant", "Cannot.", ""),
    ]
    assert found.pick("timestamp_utc", "model", text="Two.", session_id="live") == [
        ("2026-10-01T09:30:00.000Z", "model-a")
    ]


def test_a_deleted_chat_leaves_its_prompt_and_calls(tmp_path):
    langflow.build(tmp_path)
    found = support.Timeline(tmp_path)
    assert found.pick("turn_type", "target", "recovered", session_id="deleted") == [
        ("user", "", "secondary"),
        ("assistant", "", "secondary"),
        ("user", "", "secondary"),
        ("tool_use", "1 + 1", "secondary"),
    ]
    assert sorted(found.pick("action", "target", session_id="")) == [
        ("mcp_server", "files-server"),
        ("schedule", "Sums"),
    ]
    assert not found.where("made-up-secret")


def test_builds_add_what_a_deleted_chats_runs_lack(tmp_path):
    langflow.build(tmp_path)
    rows = [row for row in support.Timeline(tmp_path).rows if row["source_ref"].startswith("vertex_build")]
    assert [(row["session_id"], row["turn_type"], row["text"]) for row in rows] == [
        ("deleted", "assistant", "Two."),
        ("deleted", "user", "again"),
    ]
