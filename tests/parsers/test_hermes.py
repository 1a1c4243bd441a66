import contextlib
import sqlite3

from fixtures import hermes
from parsed import timeline_of

import support

found = timeline_of(hermes.build)


def test_copies_go_but_a_prompt_that_was_typed_again_stays(found):
    assert [row["timestamp_utc"][17:19] for row in found.where(turn_type="user", text="go")] == ["21", "25", "40"]
    assert found.pick("text", session_id="branch") == [("another way",)]
    assert found.one("Going.")["project_path"] == "/srv/café app"
    assert found.one(action="compaction")["text"].endswith("go on ---")


def test_outcomes_and_who_decided(found):
    assert found.pick(
        "tool_use_id", "outcome", "exit_code", "approval", turn_type="tool_result", session_id="main"
    ) == [
        ("make", "error", 2, "person"),
        ("rm x", "denied", None, "person"),
        ("serve", "", None, ""),
    ]
    assert found.result_of(found.one(target="make"))["text"].startswith("é\n")


def test_who_spoke(found):
    assert found.one("stop now")["turn_type"] == found.one("look")["turn_type"] == "user"
    assert found.one("Check logs")["action"] == found.one("last turn was cut")["action"] == "context"
    assert [found.session("chat")[key] for key in ("started", "channel", "sender")] == ["remote", "telegram", "42"]
    assert found.one(target="rewind")["sequence"] + 1 == found.one("oops")["sequence"]


def test_second_stores_give_only_what_is_lost(found):
    assert found.one("longer than the log")["recovered"] == ""
    lost = {text for (text,) in found.pick("text", recovered="secondary")}
    assert lost == {"only saved", 'it\'s "gone"', "", "no file", "/yolo"}
    assert found.pick("session_id", target="transcript_deleted") == [("wiped",)]
    assert found.one("no session row")["session_id"] == "orphan"


def test_settings(found):
    assert sorted(found.pick("action", "target", "approval", user="bob")) == [
        ("hook", "audit", ""),
        ("mcp_server", "db-mcp", ""),
        ("permission", "off", "off"),
        ("schedule", "report", ""),
    ]
    assert found.where("hidden-key") == []


def test_a_rewrite_recovers_only_what_it_dropped(tmp_path):
    rows = [hermes.row("s", n, "user", said * 20) for n, said in enumerate(("kept ", "retried "))]
    path = support.write_db(tmp_path / "home/a/.hermes/state.db", hermes.SCHEMA, messages=[*rows, rows[0]])
    with contextlib.closing(sqlite3.connect(str(path))) as db:
        db.executescript("PRAGMA secure_delete=OFF; DELETE FROM messages WHERE id < 3;")
    assert support.Timeline(tmp_path, "--recover").pick("text", "recovered") == [
        ("kept " * 20, ""),
        ("retried " * 20, "deleted"),
    ]


def test_a_subagent_works_in_its_parent_s_project(found):
    assert set(found.pick("project_path", session_id="child")) == {("/srv/café app",)}
