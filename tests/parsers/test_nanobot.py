from fixtures import nanobot
from parsed import timeline_of

MAIN = "cli:direct@01234567"

found = timeline_of(nanobot.build_files, "--timezone", "+02:00")


def test_only_prompts_have_a_time_of_their_own(found):
    assert found.pick("text", "actor", "timestamp_utc", "time_basis", turn_type="user", session_id=MAIN) == [
        ("go", "", "2026-09-21T14:00:01.000Z", "local"),
        ("nightly report", "program", "2026-09-21T14:00:11.000Z", "local"),
        ("go", "", "2026-09-21T14:00:12.000Z", "local"),
    ]
    reply = found.one("Going.")
    assert (reply["time_basis"], reply["project_path"], reply["model"]) == ("session", "/srv/café app", "")
    assert found.one("The child is done")["action"] == found.one("Carry on")["action"] == "context"


def test_only_the_last_line_is_the_exit_code(found):
    assert found.pick("outcome", "exit_code", turn_type="tool_result") == [("error", 2), ("denied", None), ("ok", 0)]


def test_a_killed_turn_is_read_and_a_stale_checkpoint_is_not(found):
    assert found.pick("session_id", "action", target="reboot") == [(MAIN, "shell")]


def test_channel_and_sender(found):
    assert [found.session("telegram:42")[key] for key in ("started", "channel", "sender")] == [
        "remote",
        "telegram",
        "42",
    ]
    assert found.pick("text", turn_type="user", session_id="telegram:42") == [("hi",)]


def test_what_a_cleared_session_leaves(found):
    lost = {text for (text,) in found.pick("text", recovered="secondary")}
    assert lost == {"We talked.", "cleared\naway", "from the browser", "Hello."}


def test_settings(found):
    targets = [found.one(action=action)["target"] for action in ("mcp_server", "schedule", "permission")]
    assert targets == ["db-mcp", "back up", "42"]
    assert found.where("hidden-key") == []
