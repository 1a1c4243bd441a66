from fixtures import tabby

import support


def test_a_backup_adds_only_the_deleted_thread_even_with_an_equal_prompt(tmp_path):
    tabby.build(tmp_path)
    found = support.Timeline(tmp_path, "--timezone", "+05:30")
    assert sorted(found.pick("session_id", "recovered", "timestamp_utc", turn_type="user")) == [
        ("thread-1", "", "2026-10-01T09:30:00.000Z"),
        ("thread-2", "secondary", "2026-10-01T09:30:00.000Z"),
    ]
    assert found.session("thread-1")["sender"] == "carol@example.com"
    assert "x = 1" in found.one(session_id="thread-1", action="context")["text"]


def test_a_completion_appears_once_and_is_no_prompt(tmp_path):
    tabby.build(tmp_path)
    found = support.Timeline(tmp_path)
    assert sorted(found.pick("tool_name", "target", session_id="")) == [
        ("completion", "app.py"),
        ("model_endpoint", "https://tabby.example"),
        ("select", ""),
    ]
    assert "carol@example.com" in found.one(tool_name="completion")["text"]
    assert not found.where("made-up-secret")


def test_a_page_and_its_sections_appear_once(tmp_path):
    tabby.build(tmp_path)
    found = support.Timeline(tmp_path)
    assert found.pick("text", session_id="page-1") == [("Deploys\nHow we deploy.",), ("Rollback\nRevert.",)]
    assert found.session("page-1")["sender"] == "carol@example.com"
