from fixtures import chatgpt_desktop

import support


def test_listed_conversations_are_never_prompts(tmp_path):
    chatgpt_desktop.build(tmp_path)
    found = support.Timeline(tmp_path)
    found.assert_clean()
    assert set(found.pick("agent", "turn_type")) == {("chatgpt-desktop", "system")}
    assert found.one("another device")["timestamp_utc"] == "2026-10-01T10:00:00.250Z"
    assert found.one("another machine (ssh)")["project_path"] == "/srv/app"
    assert found.pick("tool_name", "target", action="schedule") == [("Nightly", "Send it")]
    assert found.session("t3")["started"] == "scheduled"
    assert "encrypts" in found.out + found.err


def test_an_unknown_schema_is_a_problem(tmp_path):
    support.write_db(tmp_path / "Users/alice/.codex/sqlite/codex-dev.db", "CREATE TABLE later (id);")
    assert "unknown schema" in support.Timeline(tmp_path).problems[0]
