from fixtures import copilot_desktop

import support


def test_the_database_adds_what_the_logs_lack(tmp_path):
    copilot_desktop.build(tmp_path)
    found = support.Timeline(tmp_path)
    assert found.pick("agent", turn_type="user") == [("copilot-cli",)]
    assert found.one("Started by the Copilot app")["session_id"] == "s1"
    assert found.pick("approval", "project_path", "git_branch", action="permission") == [
        ("off", "/Users/alice/app", "tidy")
    ]
    assert found.pick("session_id", "project_path", target="transcript_deleted") == [("gone", "/Users/alice/app")]
    assert found.pick("text", tool_name="agent_idle") == [("End of gone.",)]
    assert found.one("daily", action="schedule")["target"] == "triage issues"
    assert found.pick("target", action="hook") == [("make setup",)]
    assert found.where("Be brief.") and not found.where("made-up-key")


def test_a_log_removed_behind_the_apps_back_leaves_a_trace(tmp_path):
    copilot_desktop.build(tmp_path)
    next(tmp_path.rglob("events.jsonl")).unlink()
    assert support.Timeline(tmp_path).one(target="transcript_deleted", session_id="s1")["agent"] == "copilot-desktop"


def test_a_newer_schema_is_named(tmp_path):
    support.write_db(tmp_path / "home/a/.copilot/data.db", copilot_desktop.SCHEMA.replace("194", "200"))
    assert "version 200" in support.Timeline(tmp_path).problems[0]
