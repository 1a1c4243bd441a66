from fixtures import openhands
from parsed import timeline_of

from file_stories import Restored

found = timeline_of(openhands.build, "--timezone", "+02:00")


def test_prompts_are_dated_by_the_hosts_zone(found):
    rows = found.pick("text", "timestamp_utc", "time_basis", "project_path", turn_type="user", user="alice")
    assert rows == [("tidy up", "2026-09-21T10:00:00.000Z", "local", "/srv/app")]
    assert found.pick("text", turn_type="assistant", session_id=openhands.ID) == [("On it.",), ("All tidy.",)]
    assert found.pick("text", "action", parent_session_id=openhands.ID) == [("count files", "context")]


def test_calls_and_their_outcomes(found):
    calls = found.where(turn_type="tool_use", session_id=openhands.ID)
    assert [(call["action"], call["target"], found.result_of(call)["outcome"]) for call in calls] == [
        ("shell", "ls gone", "error"),
        ("shell", "serve", ""),
        ("read", "a.py", "ok"),
        ("mcp", "find_page", "denied"),
    ]
    assert found.pick("approval", action="permission") == [("off",)]


def test_the_older_application_writes_a_confirmed_call_twice(found):
    calls = found.where(turn_type="tool_use", session_id="old1")
    assert [(call["target"], call["actor"], found.result_of(call)["outcome"]) for call in calls] == [
        ("rm y", "agent", "denied"),
        ("make", "agent", "error"),
        ("make", "agent", "ok"),
        ("id", "person", "ok"),
    ]


def test_the_event_cache_fills_in_for_a_missing_file(found):
    assert found.pick("text", session_id="old1", recovered="secondary") == [("fix it",)]
    assert found.where(session_id="old1")[0]["text"] == "fix it"


def test_a_conversation_without_events_leaves_a_trace(found):
    assert [row["session_id"] for row in found.rows if row["target"].startswith("transcript_")] == ["gone"]


def test_settings_appear_once_and_give_no_credential(found):
    assert found.pick("target", tool_name="model_endpoint") == [("http://llm.example.test",)]
    assert found.pick("target", "user", action="mcp_server") == [("docs-mcp", "docker")]
    assert found.pick("target", action="hook") == [("./check.sh",)]
    assert not found.where("made-up-key")


def test_an_edit_keeps_the_file_before_and_after(tmp_path):
    openhands.write_events(
        tmp_path / "image" / openhands.CLI,
        openhands.action("c1", "file_editor", command="insert", path="/srv/a.txt", insert_line=1, new_str="two"),
        openhands.observation("c1", "Edited.", old_content="one\n", new_content="one\ntwo\n"),
    )
    versions = Restored(tmp_path / "image", tmp_path / "out").versions
    assert versions == {"/srv/a.txt": [b"one\n", b"one\ntwo\n"]}
