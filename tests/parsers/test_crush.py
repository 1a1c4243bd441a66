from fixtures import crush
from parsed import timeline_of

import support

timeline = timeline_of(crush.build)


def test_every_record_is_understood_and_no_key_is_copied(timeline):
    timeline.assert_clean()
    assert timeline.where("made-up-key") == []


def test_outcomes_come_from_the_last_line_of_output(timeline):
    calls = timeline.where(turn_type="tool_use")
    assert [(c["target"], c["actor"], *map(timeline.result_of(c).get, ("outcome", "exit_code"))) for c in calls] == [
        ("ls gone", "agent", "error", 2),
        ("cat log", "agent", "ok", None),
        ("serve", "agent", "", None),
        ("rm x", "agent", "denied", None),
        ("docs/find_page", "agent", "", None),
        ("false", "person", "error", 1),
    ]


def test_only_the_prompt_is_a_user_row(timeline):
    assert timeline.pick("text", "user", "project_path", "actor", "timestamp_utc", turn_type="user") == [
        ("tidy up", "alice", "/srv/app", "program", "2026-09-21T14:13:20.000Z")
    ]
    assert timeline.one("count files", action="context")["parent_session_id"] == "s1"
    assert timeline.one("So far")["action"] == "compaction"


def test_the_log_names_a_deleted_session(timeline):
    assert timeline.pick("session_id", target="transcript_deleted") == [("gone",)]


def test_settings(timeline):
    assert sorted(timeline.pick("action", "target", session_id="")) == [
        ("hook", "./check.sh"),
        ("hook", "/home/alice/.config/crush/crushrc"),
        ("mcp_server", "https://docs.example.test/mcp"),
        ("other", "http://llm.example.test"),
        ("permission", "view"),
    ]


def test_the_early_opencode_has_the_same_tables(tmp_path):
    rows = crush.messages(("s1", "assistant", crush.call("c", "view", file_path="a.go")))
    support.write_db(tmp_path / "home/alice/.opencode/opencode.db", crush.SCHEMA, messages=rows)
    assert support.Timeline(tmp_path).pick("agent", "action", "target") == [("opencode", "read", "a.go")]
