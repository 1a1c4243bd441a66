from fixtures import muse_code
from parsed import timeline_of
from tool_runs import runs

import support

timeline = timeline_of(muse_code.build)


def test_a_models_approval_is_not_a_persons(timeline):
    assert runs(timeline) == [("shell", "false", "error", 1, "rule"), ("shell", "rm x", "denied", None, "person")]
    assert timeline.one(action="permission")["approval"] == "off"


def test_each_prompt_appears_once(timeline):
    assert sorted(timeline.pick("text", "session_id", turn_type="user")) == [
        ("lost", "gone"),
        ("stop", "s1"),
        ("tidy", "s1"),
    ]
    assert timeline.pick("action", "parent_session_id", "project_path", session_id="c1") == [
        ("context", "s1", "/srv/app")
    ]
    assert timeline.pick("session_id", "target", action="session") == [("gone", "transcript_deleted")]


def test_a_removed_line_leaves_a_gap(tmp_path):
    log = muse_code.main_log()
    del log[3]
    support.write_jsonl(tmp_path / muse_code.SESSION / "session.jsonl", log)
    assert "3 and 5" in support.Timeline(tmp_path).one(target="chain_break")["text"]


def test_settings(timeline):
    assert timeline.where("made-up-key") == []
    assert sorted(timeline.pick("action", "target", session_id="")) == [
        ("mcp_server", "docs-server"),
        ("schedule", "back up"),
    ]


def test_a_subagents_brief_in_its_parents_log_is_no_prompt(tmp_path):
    log = muse_code.envelopes("s1", *(muse_code.event("run", "started", prompt=text) for text in ("tidy", "count")))
    log[1]["stream"] = {"kind": "session", "id": "c1"}
    support.write_jsonl(tmp_path / muse_code.SESSION / "session.jsonl", log)
    assert support.Timeline(tmp_path).pick("turn_type", "text", "session_id", "parent_session_id") == [
        ("user", "tidy", "s1", ""),
        ("system", "count", "c1", "s1"),
    ]
