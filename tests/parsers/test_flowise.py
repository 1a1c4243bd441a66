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
    assert sorted(found.pick("text", "actor", turn_type="user")) == [("date?", "person"), ("list", ""), ("who?", "")]
    assert found.pick("target", session_id="") == [("files-server",), ("tidy up",), ("https://docs.example",)]
    assert not found.where("made-up-secret")


def test_a_damaged_execution_leaves_the_calls_that_the_reply_has(tmp_path):
    flowise.build(tmp_path)
    with contextlib.closing(sqlite3.connect(str(tmp_path / flowise.DATABASE))) as db:
        db.executescript("UPDATE execution SET executionData = '[{' WHERE id = 'e1'")
    found = support.Timeline(tmp_path)
    assert found.one(target="date")["action"] == "shell"
    assert "1 damaged record" in found.problems[0]
