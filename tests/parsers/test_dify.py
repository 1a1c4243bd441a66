from fixtures import dify

import support


def test_only_a_job_that_exited_has_an_exit_code(tmp_path):
    dify.build(tmp_path)
    found = support.Timeline(tmp_path)
    assert sorted(found.pick("text", "outcome", "exit_code", turn_type="tool_result")) == [
        ("output of j1", "error", 3),
        ("output of j2", "error", None),
        ("output of j3", "", None),
        ("output of unlisted", "", None),
    ]
    assert found.pick("action", "timestamp_utc", "project_path", "actor", target="run j1") == [
        ("shell", "2026-10-01T09:30:00.000Z", "/workspace/café", "")
    ]


def test_half_removed_jobs_still_appear(tmp_path):
    dify.build(tmp_path)
    found = support.Timeline(tmp_path)
    assert found.one(target="run unlisted")["time_basis"] == "file"
    assert found.one("script is gone")["session_id"] == "gone"
