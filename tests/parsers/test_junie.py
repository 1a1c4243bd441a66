import json

import pytest
from fixtures import junie
from parsed import timeline_of

import support

found = timeline_of(junie.build)


def test_each_step_is_one_call_and_only_evidence_makes_it_ok(found):
    calls = [(call, found.result_of(call)) for call in found.where(turn_type="tool_use", session_id="s1")]
    assert [(call["action"], call["target"], result["outcome"], result["approval"]) for call, result in calls] == [
        ("shell", "make", "error", "person"),
        ("shell", "rm -r out", "denied", "person"),
        ("read", "app.ini", "", ""),
        ("write", "app.ini", "ok", ""),
        ("delete", "old.txt", "ok", ""),
        ("mcp", "ledger/lookup", "", ""),
        ("shell", "id", "", ""),
    ]
    assert found.one('"k1"')["action"] == "mcp"
    assert found.one("It is paid")["text"] == "[summary] It is paid"


def test_a_replayed_step_keeps_its_own_times(found):
    rows = found.where(tool_use_id="t1")
    assert [(row["timestamp_utc"][17:19], row["source_line"]) for row in rows] == [("24", 5), ("26", 7)]


def test_prompts_include_a_headless_task_and_no_approval(found):
    assert sorted(found.pick("session_id", "text", "project_path", turn_type="user")) == [
        ("s1", "build it and tidy up", "/srv/app"),
        ("s1", "the second one", "/srv/app"),
        ("s2", "count the files", "/srv/app"),
    ]
    assert found.one("from a hook")["action"] == "context"
    assert found.where("made-up-secret") == []


def test_subagents_lost_sessions_and_settings(found):
    assert found.pick("session_id", "parent_session_id", target="ls", turn_type="tool_use") == [("s1/a7", "s1")]
    assert found.one(session_id="s3")["action"] == "session"
    assert found.one(action="hook")["target"] == "./start.sh"
    assert "git" in found.one(action="permission")["text"] and "rm" not in found.one(action="permission")["text"]


@pytest.mark.parametrize("last", [{"task": {"description": "and deploy"}}, {"issue": {"text": "and deploy"}}])
def test_a_state_in_another_shape_is_a_problem_even_where_the_log_has_prompts(tmp_path, last):
    junie.build(tmp_path)
    state = junie.block("AgentState", blob=json.dumps({"lastAgentState": last}))
    support.write(tmp_path / junie.HOME / "sessions/s1/state.json", state)
    (problem,) = support.Timeline(tmp_path).problems
    assert "s1/state.json" in problem and "format may have changed" in problem


def test_restore_gives_both_versions_of_a_changed_file(tmp_path):
    junie.build(tmp_path / "image")
    support.run("restore", tmp_path / "image", "-o", tmp_path / "out")
    restored = {path.read_bytes() for path in (tmp_path / "out").rglob("*") if path.is_file()}
    assert {b"port = 1\n", b"port = 2\n", b"old\n"} <= restored


def test_the_older_plugins_sessions_are_a_gap(tmp_path):
    kept = "Users/ann/Library/Caches/JetBrains/GoLand2025.2/projects/app.1a/matterhorn/.matterhorn/issues/chain-1.json"
    support.write(tmp_path / kept, {"name": "made up"})
    gaps = support.Timeline(tmp_path).inventory["inputs"][0]["gaps"]
    assert [(gap["kind"], gap["path"]) for gap in gaps] == [("no_parser", f"/{kept}")]
