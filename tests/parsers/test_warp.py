from fixtures import warp
from parsed import timeline_of

import support

found = timeline_of(warp.build)


def test_calls_and_their_outcomes(found):
    calls = found.where(turn_type="tool_use", session_id="c1")
    assert [(call["action"], call["target"], found.result_of(call)["outcome"]) for call in calls] == [
        ("shell", "make", "error"),
        ("shell", "rm -r out/tmp", "ok"),  # as the person edited it
        ("shell", "curl example.test", "denied"),
        ("shell", "make serve", ""),
        ("write", "app.ini\nrun.sh", "ok"),
        ("mcp", "ledger/lookup", "error"),
        ("read", ".env", ""),
        ("other", "", "ok"),
    ]
    assert '"key": "k-9"' in found.one(action="mcp", turn_type="tool_use")["text"]
    assert found.one(action="permission")["approval"] == "off"


def test_who_spoke_once_despite_the_fork_and_the_list_of_prompts(found):
    assert sorted(found.pick("session_id", "text", "actor", "recovered", turn_type="user")) == [
        ("c0", "wipe it", "", "secondary"),
        ("c1", "build it and tidy up", "person", ""),
        ("c1", "the second one", "person", ""),
    ]
    brief, reply = found.one("look for the port"), found.one("changed now")
    assert (brief["action"], brief["actor"], brief["parent_session_id"]) == ("context", "agent", "c1")
    assert (reply["project_path"], reply["git_branch"], reply["model"]) == ("/srv/app", "main", "m-1")


def test_the_terminals_tables_add_only_the_agents_lost_commands(found):
    rows = found.where(turn_type="tool_use", recovered="secondary")
    assert [(row["session_id"], row["target"], row["timestamp_utc"][11:16]) for row in rows] == [
        ("c0", "whoami", "14:13"),
        ("terminal-7", "make", "14:50"),
    ]
    assert found.where("typed by hand") == found.where("made-up-secret") == []
    assert sorted(found.pick("tool_name", action="mcp_server")) == [("ledger",), ("notes",)]


def test_new_kinds_and_damage_are_counted(tmp_path):
    task = warp.task("c1", "t1", [{77: {1: "new"}}, {4: {1: "k1", 99: {1: "new"}}}, {3: {1: "still here"}}])
    torn = {**task, "task": task["task"][:-5], "conversation_id": "c2"}
    support.write_db(
        tmp_path / "home/alice/.local/state/warp-terminal/warp.sqlite", warp.SCHEMA, agent_tasks=[task, torn]
    )
    odd = support.Timeline(tmp_path)
    assert [(source["unknown"], source["damaged"]) for source in odd.sources] == [({"message:77": 1, "tool:99": 1}, 1)]
    assert odd.one("still here")["session_id"] == "c1"


def test_a_block_gives_the_result_that_its_conversation_never_saved(tmp_path):
    tables = {"agent_tasks": [warp.task("c1", "t1", warp.MAIN[:4])], "blocks": [warp.shown("k1", "c1", b"make")]}
    support.write_db(tmp_path / "home/alice/.local/state/warp-terminal/warp.sqlite", warp.SCHEMA, **tables)
    cut = support.Timeline(tmp_path)
    result = cut.result_of(cut.one(turn_type="tool_use"))
    assert (result["text"], result["outcome"], result["recovered"]) == ("done", "ok", "secondary")
    cut.assert_clean()
