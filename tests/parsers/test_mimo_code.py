"""MiMo Code: its own tools, and who sent what it keeps in the user's role."""

import json

import pytest
from fixtures import mimo_code
from fixtures.opencode import SCHEMA, info, session, tables, text, tool

import support


def read(root, *conversation):
    path = root / "home/alice/.local/share/mimocode/mimocode.db"
    support.write_db(path, SCHEMA, session=[session("s", 0)], **tables(s=conversation))
    return support.Timeline(root)


def reply(*parts):
    return info("assistant", 1), parts


def test_it_is_not_blamed_for_what_it_imported(tmp_path):
    mimo_code.build(tmp_path)
    found = support.Timeline(tmp_path)
    assert {row["agent"] for row in found.rows} == {"mimo-code"}
    assert found.result_of(found.one(action="shell", target="make"))["exit_code"] == 2
    assert len(found.where(turn_type="tool_use")) == 1
    assert found.one("rm old", turn_type="system")["target"] == "/home/alice/s.jsonl"
    assert found.pick("text", turn_type="user") == [("go on",)]
    assert found.one("find the rule")["actor"] == "agent"


def test_a_script_gives_a_row_for_each_call_and_a_damaged_one_costs_no_other(tmp_path):
    inner = [
        {"seq": 1, **tool("exec_command", "c:1", {"command": "make"}, 20, output="no rule", metadata={"exit": 2})},
        {"seq": 2},
        {"seq": 3, **tool("bash", "c:3", {"command": "id"}, 30, output="uid=1000", metadata={"exit": 0})},
    ]
    metadata = {"status": "completed", "sub_parts": inner}
    found = read(tmp_path, reply(tool("exec", "c", {"code": "build()"}, 10, 50, output="done", metadata=metadata)))
    calls = found.where(turn_type="tool_use")
    assert [(call["action"], call["target"], found.result_of(call)["outcome"]) for call in calls] == [
        ("code", "build()", "ok"),
        ("shell", "make", "error"),
        ("shell", "id", "ok"),
    ]
    assert [source["damaged"] for source in found.sources] == [1]


def test_a_script_whose_list_of_calls_is_missing_is_reported(tmp_path):
    metadata = {"status": "completed", "exec_schema": 1}
    found = read(tmp_path, reply(tool("exec", "c", {"code": "go()"}, 10, output="x", metadata=metadata)))
    assert "no field sub_parts" in str(found.problems)


@pytest.mark.parametrize("name", ["exec", "tool_script"])
@pytest.mark.parametrize(("status", "outcome"), [("code_error", "error"), ("timeout", "error"), ("paused", "")])
def test_a_script_is_judged_by_its_own_status(tmp_path, name, status, outcome):
    found = read(tmp_path, reply(tool(name, "c", {"code": "go()"}, 10, output="x", metadata={"status": status})))
    assert found.one(turn_type="tool_result")["outcome"] == outcome


SPAWN = {"action": "spawn", "subagent_type": "explore", "prompt": "look"}


@pytest.mark.parametrize(
    ("name", "arguments", "meaning"),
    [
        ("actor", {"operation": SPAWN}, ("subagent", "explore")),
        ("actor", {"operation": json.dumps(SPAWN)}, ("subagent", "explore")),
        ("actor", {"script": "actor wait a-1"}, ("subagent", "actor wait a-1")),
        ("task", {"operation": {"action": "list"}}, ("other", "")),
        ("notebook_edit", {"notebook_path": "/srv/a.ipynb"}, ("write", "/srv/a.ipynb")),
        ("view_image", {"path": "/srv/a.png"}, ("read", "/srv/a.png")),
        ("notebook_find", {"key": "a"}, ("mcp", "notebook/find")),
    ],
)
def test_what_a_call_does(tmp_path, name, arguments, meaning):
    support.write(tmp_path / "home/alice/.config/mimocode/mimocode.json", {"mcp": {"notebook": {"command": ["nb"]}}})
    found = read(tmp_path, reply(tool(name, "c", arguments, 10, output="x")))
    assert found.pick("action", "target", turn_type="tool_use") == [meaning]


def test_hooks_automations_and_checkpoints_are_not_the_person(tmp_path):
    found = read(
        tmp_path,
        (info("user", 1), [text("by hand")]),
        (info("user", 2, provenance={"machine": "automation"}), [text("nightly")]),
        (info("user", 3, provenance={"hookPhase": "post"}), [text("try again")]),
        (info("user", 4), [{"type": "checkpoint", "checkpointNumber": 2}]),
    )
    found.assert_clean()
    assert found.pick("text", "actor", turn_type="user") == [("by hand", ""), ("nightly", "program")]
    assert found.one("try again", action="context")["actor"] == "program"
    assert found.one("checkpoint 2")["action"] == "compaction"
