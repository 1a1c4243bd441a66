import contextlib
import sqlite3

from fixtures import flowise

import support


def test_an_execution_and_its_chat_give_each_event_once_and_in_order(tmp_path):
    flowise.build(tmp_path)
    found = support.Timeline(tmp_path)
    for chat, command, recovered in (("agent", "date", ""), ("cleared", "id", "secondary")):
        assert found.pick("turn_type", "target", "recovered", session_id=chat) == [
            ("user", "", recovered),
            ("tool_use", f"https://{chat}.example", recovered),
            ("tool_use", command, recovered),
            ("tool_result", "", recovered),
            ("assistant", "", recovered),
        ]
    assert found.result_of(found.one(target="ls"))["outcome"] == "error"


def test_only_the_built_in_chat_proves_a_person(tmp_path):
    flowise.build(tmp_path)
    found = support.Timeline(tmp_path)
    assert sorted(found.pick("text", "actor", turn_type="user")) == [
        ("date?", "person"),
        ("list", ""),
        ("uptime?", ""),
        ("who?", ""),
    ]
    assert found.pick("target", session_id="") == [("files-server",), ("tidy up",), ("https://docs.example",)]
    assert not found.where("made-up-secret")


def test_a_damaged_execution_leaves_the_calls_that_the_reply_has(tmp_path):
    flowise.build(tmp_path)
    with contextlib.closing(sqlite3.connect(str(tmp_path / flowise.DATABASE))) as db:
        db.executescript("UPDATE execution SET executionData = '[{' WHERE id = 'e1'")
    found = support.Timeline(tmp_path)
    assert found.one(target="date")["action"] == "shell"
    assert "1 damaged record" in found.problems[0]


def test_a_memory_fills_in_for_a_chat_that_is_gone(tmp_path):
    flowise.build(tmp_path)
    rows = [row for row in support.Timeline(tmp_path).rows if row["source_ref"].startswith("checkpoints")]
    assert {(row["session_id"], row["time_basis"], row["recovered"]) for row in rows} == {
        ("remembered", "session", "secondary")
    }
    assert [(row["turn_type"], row["action"], row["timestamp_utc"][11:16]) for row in rows] == [
        ("user", "", "09:41"),
        ("tool_use", "shell", "09:44"),
        ("tool_result", "", "09:44"),
        ("system", "context", "09:44"),
    ]


def test_a_prompt_that_names_no_execution_is_not_repeated_from_it(tmp_path):
    prompt = flowise.turn("a", "who?", "", {})[:1]
    execution = flowise.execution("e1", "a", "who?", "id", "You.")
    support.write_db(tmp_path / flowise.DATABASE, flowise.SCHEMA, chat_message=prompt, execution=[execution])
    assert support.Timeline(tmp_path).pick("text", turn_type="user") == [("who?",)]
