from fixtures import goose
from parsed import timeline_of
from tool_runs import runs

import support

timeline = timeline_of(goose.build)


def test_calls_appear_once_though_the_file_was_imported(timeline):
    assert runs(timeline, session_id="s1") == [
        ("shell", "ls", "", None, ""),
        ("shell", "false", "error", 1, ""),
        ("shell", "rm x", "denied", None, "person"),
        ("read", "a.txt", "ok", None, ""),
        ("mcp", "docs/find", "ok", None, ""),
    ]
    assert timeline.one(turn_type="tool_result", tool_use_id="c1")["text"] == "a.txt"


def test_forks_and_compactions_repeat_no_prompt(timeline):
    assert timeline.pick("text", "session_id", turn_type="user", recovered="", user="alice") == [
        ("list", "s1"),
        ("tidy", "s1"),
        ("status", "s3"),
        ("status", "s3"),
    ]
    assert timeline.one("So far")["action"] == "compaction"
    assert timeline.one("count files", action="context")["parent_session_id"] == "s1"


def test_what_is_known_of_sessions(timeline):
    mode = timeline.one(target="approve")
    assert (mode["timestamp_utc"], mode["project_path"]) == ("2026-09-21T14:14:00.000Z", "/srv/café app")
    assert [timeline.session("s3")[name] for name in ("started", "channel", "sender")] == ["remote", "telegram", "42"]
    assert timeline.pick("session_id", target="transcript_missing") == [("cleared",)]
    assert timeline.one("from Windows")["user"] == "bob"


def test_history_and_request_logs_give_only_what_is_lost(timeline):
    rows = timeline.where(recovered="secondary")
    assert sorted(row["target"] or row["text"] for row in rows) == [
        "/exit",
        "All erased.",
        "erase my notes",
        "expiré",
        "first\nsecond \\n",
        "gone",
        "shred notes",
        "消して",
    ]
    assert timeline.one("消して")["timestamp_utc"] == "2026-09-21T14:14:00.000Z"


def test_settings(timeline):
    assert timeline.where("made-up-key") == []
    assert sorted(timeline.pick("action", "target", session_id="", recovered="")) == [
        ("mcp_server", "docs-server --quiet"),
        ("other", "https://llm.example.test"),
        ("other", "telegram user 42"),
        ("permission", "shell"),
        ("permission", "smart_approve"),
        ("schedule", "back up"),
    ]


def test_the_blocks_of_the_first_releases(tmp_path):
    call = {"Ok": {"name": "developer__shell", "arguments": {"command": "ls"}}}
    said = [
        ("user", {"Text": {"text": "list"}}),
        ("assistant", {"ToolRequest": {"id": "c1", "tool_call": call}}),
        ("user", {"ToolResponse": {"id": "c1", "tool_result": {"Err": {"ExecutionError": "no shell"}}}}),
    ]
    lines = [{"role": role, "created": goose.T, "content": [block]} for role, block in said]
    support.write_jsonl(tmp_path / "home/alice/.config/goose/sessions/old.jsonl", lines)
    found = support.Timeline(tmp_path)
    found.assert_clean()
    assert found.pick("text", turn_type="user") == [("list",)]
    assert runs(found) == [("shell", "ls", "error", None, "")]
