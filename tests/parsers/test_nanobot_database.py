from fixtures import nanobot
from parsed import timeline_of

from file_stories import Restored

MAIN = "cli:direct@01234567"

found = timeline_of(nanobot.build_database, "--timezone", "+02:00")


def test_an_imported_prompt_appears_once_and_an_archived_reply_is_unpacked(found):
    assert found.pick("text", "timestamp_utc", "project_path", turn_type="user", session_id=MAIN) == [
        ("pay the bills", "2026-09-21T13:59:59.998Z", "/srv/app")
    ]
    assert found.one("Paying.")["session_id"] == MAIN
    assert found.pick("session_id", target="start").count((MAIN,)) == 1


def test_what_an_agent_sent_is_no_prompt(found):
    assert found.pick("text", "actor", action="context") == [("check the sums", "agent"), ("drop the table", "agent")]
    assert found.where("sent by a session") == []


def test_a_subagent_has_its_parent_and_borrows_the_time_of_its_end(found):
    reply = found.one("Checked.")
    assert reply["parent_session_id"] == MAIN
    assert (reply["timestamp_utc"], reply["time_basis"]) == ("2026-09-21T14:00:30.500Z", "session")


def test_the_settings_show_where_the_name_of_a_server_ends(found):
    assert found.pick("target", action="mcp", turn_type="tool_use") == [("my.bank/pay_bill",)]


def test_an_unfinished_turn_and_a_queued_prompt(found):
    assert found.pick("session_id", target="halt") == [(MAIN,)]
    assert found.one("and the rent")["target"] == "queued and not sent"


def test_the_web_copy_gives_a_cleared_session(found):
    assert found.pick("text", recovered="secondary") == [("typed before /new",), ("Shown before /new.",)]


def test_restore_follows_a_read_and_a_patch_but_not_a_dry_run_or_an_addition(tmp_path):
    def patch(second, result, old, new, action="replace"):
        change = {"path": "a.txt", "action": action, "old_text": old, "new_text": new}
        return nanobot.step(second, "apply_patch", {"edits": [change]}, result)

    messages = [
        *nanobot.step(1, "read_file", {"path": "a.txt"}, "1| one\n2| \n3| end\n\n(End of file — 3 lines total)"),
        *patch(2, "Patch applied:\n- update a.txt (+1/-1)", "one", "two"),
        *patch(3, "Patch dry-run succeeded:\n- update a.txt (+1/-1)", "two", "three"),
        *patch(4, "Patch applied:\n- update a.txt (+1/-0)", "", "more", action="add"),
    ]
    nanobot.database(tmp_path / "image/home/carol/.nanobot/sessions/w", {"cli:direct": messages})
    versions = Restored(tmp_path / "image", tmp_path / "out").versions
    assert versions == {"/srv/app/a.txt": [b"one\n\nend\n", b"two\n\nend\n"]}
