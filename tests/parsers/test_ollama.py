import contextlib
import sqlite3

from fixtures import ollama

import support


def change(path, script):
    with contextlib.closing(sqlite3.connect(str(path))) as db:
        db.executescript("PRAGMA secure_delete=OFF;" + script)


def test_a_chat_pairs_results_by_order(tmp_path):
    ollama.build(tmp_path)
    found = support.Timeline(tmp_path)
    calls = found.where(turn_type="tool_use")
    assert [(c["target"], found.result_of(c)["text"], found.result_of(c)["outcome"]) for c in calls] == [
        ("tides", "At noon.", "ok"),
        ("https://tides.example", "Error: no such host", "error"),
    ]
    assert found.pick("timestamp_utc", "model", text="Noon.") == [("2026-10-01T09:30:05.123Z", "tiny:1b")]
    assert found.pick("timestamp_utc", "time_basis", user="bob") == [("2026-10-01T09:31:00.000Z", "record")]
    assert "4 bytes" in found.one(target="coast.png")["text"]


def test_the_typed_history_is_no_copy_of_the_apps_chats(tmp_path):
    ollama.build(tmp_path)
    found = support.Timeline(tmp_path)
    assert sorted(found.pick("time_basis", text="when is high tide?")) == [("file",), ("record",)]
    assert found.one(action="slash_command")["target"] == "/bye"


def test_models_exposure_and_logged_requests(tmp_path):
    ollama.build(tmp_path)
    name = "tmp/ollama-request-logs-1/20261001T093000.250000000Z-000001_api_chat_body.json"
    support.write(tmp_path / name, {"model": "tiny:1b", "messages": [{"role": "user", "content": "over the API"}]})
    found = support.Timeline(tmp_path)
    assert found.one(tool_name="model")["target"] == "models.example/team/tiny:1b"
    assert found.one(tool_name="model_instructions")["text"] == "Be brief."
    assert found.one(tool_name="integration")["target"] == "codex"
    assert found.one(action="permission")["tool_name"] == "expose"
    assert found.one("over the API")["timestamp_utc"] == "2026-10-01T09:30:00.250Z"


def test_the_copies_that_saving_leaves_are_not_called_deleted(tmp_path):
    ollama.build(tmp_path)
    change(
        tmp_path / ollama.APP,
        """INSERT INTO messages SELECT id + 10, chat_id, role, content, thinking, model_name, created_at, NULL
               FROM messages WHERE id > 1;
           UPDATE tool_calls SET message_id = 12; DELETE FROM messages WHERE id < 10;""",
    )
    found = support.Timeline(tmp_path, "--recover")
    assert found.pick("text", recovered="deleted") == [("when is high tide?",)]


def test_a_newer_schema_is_named_and_still_read(tmp_path):
    ollama.build(tmp_path)
    change(tmp_path / ollama.APP, "UPDATE settings SET schema_version = 99")
    found = support.Timeline(tmp_path)
    assert "schema version 99" in found.problems[0] and found.one(text="Noon.")


def test_calls_outlive_their_message_with_the_result_that_they_hold(tmp_path):
    ollama.build(tmp_path)
    script = "DELETE FROM messages WHERE id < 5; UPDATE tool_calls SET function_result = 'At noon.' WHERE id = 1"
    change(tmp_path / ollama.APP, script)
    found = support.Timeline(tmp_path)
    assert found.pick("target", "session_id", "time_basis", turn_type="tool_use") == [
        ("tides", "", "file"),
        ("https://tides.example", "", "file"),
    ]
    assert found.result_of(found.one(target="tides"))["text"] == "At noon."
    assert found.one(target="coast.png")["session_id"] == ""
    assert len(support.Timeline(tmp_path, "--recover").where(turn_type="tool_use")) == 2


def test_a_result_in_a_message_is_not_repeated_from_its_call(tmp_path):
    ollama.build(tmp_path)
    change(tmp_path / ollama.APP, "DELETE FROM messages WHERE id = 4; UPDATE tool_calls SET function_result = 'kept'")
    found = support.Timeline(tmp_path)
    assert [found.result_of(call)["text"] for call in found.where(turn_type="tool_use")] == ["At noon.", "kept"]
