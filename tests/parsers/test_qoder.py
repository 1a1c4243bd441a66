"""Qoder: where its records differ from Claude Code's."""

import pytest
from fixtures import qoder
from fixtures.claude_code import SESSION, T0, call, linked, prompt, result

import support


def read(root, *records):
    support.write_jsonl(root / f"home/alice/.qoder/projects/-srv/{SESSION}.jsonl", linked(records))
    found = support.Timeline(root)
    found.assert_clean()
    return found


def test_a_home_gives_its_conversation_and_settings(tmp_path):
    qoder.build(tmp_path)
    found = support.Timeline(tmp_path)
    assert {row["agent"] for row in found.rows} == {"qoder"}
    assert found.pick("text", "actor", turn_type="user") == [("build it", "")]
    assert found.result_of(found.one(action="shell", target="make all"))["exit_code"] == 2
    assert found.one("/srv/other") and found.one("notes-server")


def test_the_mark_of_a_human_does_not_make_a_prompt_a_persons(tmp_path):
    found = read(tmp_path, prompt("go", origin={"kind": "human"}))
    assert found.one(turn_type="user")["actor"] == ""


@pytest.mark.parametrize(
    ("is_error", "marks", "ending"),
    [
        (False, {"toolUseResult": {"kind": "completed", "exitCode": 0}}, ("ok", 0)),
        (True, {"toolUseResult": {"kind": "completed", "exitCode": 3}}, ("error", 3)),
        (False, {"toolUseResult": {"kind": "cancelled", "timedOut": True}}, ("error", None)),
        (False, {"toolUseResult": {"kind": "backgrounded", "pid": 7}}, ("", None)),
        (True, {"toolDenialKind": "user-rejected"}, ("denied", None)),
        (True, {"toolDenialKind": "permission-rule"}, ("denied", None)),
        (True, {"toolDenialKind": "cancelled"}, ("error", None)),
    ],
)
def test_how_a_command_ended(tmp_path, is_error, marks, ending):
    found = read(tmp_path, call("t1", command="make"), result("t1", "words", is_error, **marks))
    assert found.pick("outcome", "exit_code", turn_type="tool_result") == [ending]


def test_results_in_one_record_are_judged_apart(tmp_path):
    blocks = [result(name, "words", name == "t2")["message"]["content"][0] for name in ("t1", "t2")]
    both = prompt(blocks, toolUseResult=[{"kind": "cancelled"}, None], toolDenialKind=[None, "permission-rule"])
    found = read(tmp_path, call("t1", command="make"), call("t2", command="id"), both)
    assert found.pick("tool_use_id", "outcome", turn_type="tool_result") == [("t1", "error"), ("t2", "denied")]


def test_only_a_leaf_that_went_back_is_a_rewind(tmp_path):
    leaf = {"type": "active-leaf", "leafUuid": "u0", "timestamp": T0 + 5000}
    found = read(tmp_path, prompt("go"), leaf, {**leaf, "rewound": True, "timestamp": T0 + 9000})
    assert found.pick("timestamp_utc", target="rewind") == [("2026-10-01T09:30:09.000Z",)]


def test_its_own_settings_give_rows_without_the_key(tmp_path):
    models = [{"model": "m", "apiKey": "hush", "baseURL": "https://models.example/v1"}]
    settings = {"general": {"defaultPermissionMode": "bypass_permissions"}, "modelConfigs": {"customModels": models}}
    support.write(tmp_path / "home/alice/.qoder/settings.json", settings)
    found = support.Timeline(tmp_path)
    assert found.one(action="permission")["approval"] == "off"
    assert found.one(tool_name="model_endpoint")["target"] == "https://models.example/v1"
    assert found.where("hush") == []
