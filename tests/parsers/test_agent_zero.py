from fixtures import agent_zero
from parsed import timeline_of

found = timeline_of(agent_zero.build)


def test_the_history_gives_what_the_log_has_lost_and_nothing_twice(found):
    assert found.pick("text", "time_basis", "recovered", turn_type="user", session_id="c1") == [
        ("go", "session", "secondary"),
        ("go", "record", ""),
    ]
    assert found.result_of(found.one(target="ls"))["text"] == "old listing"
    whole = found.result_of(found.one(target="make"))
    assert (whole["text"], whole["outcome"], whole["time_basis"]) == (agent_zero.OUTPUT, "", "session")
    assert found.one("Earlier talk")["action"] == "compaction"
    assert found.one("Done.")["project_path"] == "/a0/usr/projects/app"


def test_tools(found):
    assert found.pick("action", "target", turn_type="tool_use", recovered="") == [
        ("shell", "make"),
        ("write", "a.py"),
        ("mcp", "db/query"),
        ("subagent", "Check logs"),
        ("code", "print(1)"),
    ]


def test_a_subordinate_has_its_own_session_and_no_prompt(found):
    brief = found.one("Check logs", session_id="c1/A1")
    assert (brief["action"], brief["actor"], brief["parent_session_id"]) == ("context", "agent", "c1")


def test_a_deleted_chat_leaves_the_console_and_its_long_results(found):
    assert found.one("wipe\nit")["recovered"] == found.one(action="shell", target="shred y")["recovered"] == "secondary"
    assert found.one("orphaned output")["session_id"] == "gone"


def test_a_volume(found):
    assert found.one("from a phone", turn_type="user")["user"] == "docker"
    assert found.one("Welcome!")["turn_type"] == "system"
    assert (found.session("c2")["channel"], found.session("c2")["sender"]) == ("telegram", "42")
    assert [found.one(action=action)["target"] for action in ("schedule", "mcp_server")] == ["report", "db-mcp"]
    assert found.where("hidden-key") == []
