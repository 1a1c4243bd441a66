from fixtures import zed
from parsed import timeline_of
from tool_runs import runs

import support

timeline = timeline_of(zed.build)


def test_outcomes_come_from_the_start_of_the_output(timeline):
    assert runs(timeline, session_id="new") == [
        ("shell", "false", "error", 1, ""),
        ("shell", "cat log", "ok", None, ""),
        ("shell", "rm x", "denied", None, "person"),
    ]
    assert runs(timeline, session_id="first") == [("read", "a", "ok", None, "")]


def test_only_typed_text_is_a_prompt(timeline):
    assert sorted(timeline.pick("text", turn_type="user")) == [
        ("café?",),
        ("fix [@/srv/app/a.py]",),
        ("from LMDB",),
        ("read it",),
    ]
    assert timeline.one("count files", action="context")["parent_session_id"] == "new"
    assert timeline.one("print(1)", action="context")["target"] == "/srv/app/a.py"


def test_messages_borrow_the_start_of_their_thread(timeline):
    assert timeline.pick("timestamp_utc", "time_basis", "project_path", action="compaction") == [
        ("2026-09-21T14:00:00.000Z", "session", "/srv/app")
    ]
    assert timeline.session("new")["last"] == "2026-09-21T15:00:00.123Z"


def test_the_sidebar_and_settings(timeline):
    assert timeline.pick("session_id", target="transcript_missing") == [("gone",)]
    assert timeline.one(session_id="acp")["tool_name"] == "gemini"
    assert timeline.where("made-up-key") == []
    assert sorted(timeline.pick("target", "approval", action="permission")) == [
        ("agent.always_allow_tool_actions", "off"),
        ("unsandboxed", "partial"),
    ]
    assert timeline.one(action="mcp_server")["target"] == "docs-server"


def test_a_cut_value_keeps_its_first_messages_and_the_other_threads(tmp_path):
    later = {"version": "9.0.0", "messages": [{"User": {"content": [{"Text": "later"}]}}]}
    threads = [zed.thread("cut", zed.compressed(zed.current())[:450]), zed.thread("next", zed.compressed(later))]
    support.write_db(tmp_path / zed.DATA / "threads/threads.db", zed.SCHEMA, threads=threads)
    found = support.Timeline(tmp_path)
    assert sorted(found.pick("session_id", turn_type="user")) == [("cut",), ("next",)]
    assert found.sources[0]["damaged"] and any("version 9.0.0 is not known" in line for line in found.problems)


def test_a_tool_that_is_not_built_in_is_an_mcp_servers(timeline):
    assert timeline.pick("action", "target", session_id="foreign", turn_type="tool_use") == [
        ("mcp", "docs/lookup"),
        ("mcp", "my-db/query"),
        ("mcp", "guess"),
        ("other", ""),
        ("other", ""),
    ]


def test_a_shared_thread_is_marked(timeline):
    assert timeline.pick("session_id", target="imported") == [("foreign",)]
    assert timeline.session("foreign")["started"] == ""
