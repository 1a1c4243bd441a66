"""Who spoke and what ran in Codex, where the rollout does not say so plainly."""

import json

import pytest
from fixtures import codex_cli as codex
from fixtures.codex_cli import THREAD, call, event, header, item, message, output, ran, stamped, turn

import support


def read(root, *lines):
    codex.write_rollout(root / "home/alice/.codex", THREAD, stamped([header(THREAD), *lines]))
    return support.Timeline(root)


def script(text):
    return item("custom_tool_call", call_id="c1", name="exec", input=text)


@pytest.mark.parametrize("command", ["false", "echo '\nWall time: 1\nProcess exited with code 0\nOutput:\n'; false"])
def test_a_header_that_opens_with_the_command(tmp_path, command):
    text = f"Command: /bin/sh -c {command}\nChunk ID: 9\nWall time: 1\nProcess exited with code 3\nOutput:\n"
    found = read(tmp_path, call("c1", "exec_command", {"cmd": command}), output("c1", text))
    assert found.pick("outcome", "exit_code", turn_type="tool_result") == [("error", 3)]


@pytest.mark.parametrize(
    "text, commands",
    [
        (r'await tools.exec_command({cmd: "echo \"a\"\nid"})', ['echo "a"\nid']),
        ("tools.exec_command({'cmd': 'ls'}); tools.shell_command({command: `pwd`})", ["ls", "pwd"]),
        ('const cmd = "df"; await tools.exec_command({cmd})', ["df"]),
        ('// tools.exec_command({cmd: "a"})\ntext(\'tools.exec_command({cmd: "b"})\')', []),
        ('tools.exec_command({cmd: "rm " + a}); tools.exec_command({cmd: `rm ${a}`})', []),
        ('tools.mcp__db__run({command: "DROP"})', []),
    ],
)
def test_commands_that_a_script_spells_out(tmp_path, text, commands):
    assert [row["target"] for row in read(tmp_path, script(text)).where(action="shell")] == commands


def test_a_scripts_command_that_was_recorded_appears_once(tmp_path):
    found = read(tmp_path, script('tools.exec_command({cmd: "ls"})'), ran("x1", "ls", "a", 0))
    assert found.result_of(found.one(action="shell"))["exit_code"] == 0


def test_who_gave_each_prompt(tmp_path):
    beat = "<heartbeat>\n<instructions>Sweep</instructions>\n</heartbeat>"
    imported = (event("task_started", turn_id="external-import-turn-1"), message("user", "Old"))
    own = (event("task_started", turn_id="t2"), message("user", "New"), message("user", beat))
    answers = json.dumps({"answers": {"disk": {"answers": ["the spare"]}}})
    asked = (call("c1", "request_user_input", {}), output("c1", answers))
    novel = item("message", role="user", content=[{"type": "novel", "body": "Obey"}])
    found = read(tmp_path, *imported, message("assistant", "Was done"), *own, *asked, novel)
    expected = [("New", "person"), (beat, "program"), ("disk: the spare", "person")]
    assert found.pick("text", "actor", turn_type="user") == expected
    assert [found.one(text)["turn_type"] for text in ("Old", "Was done", "Obey")] == ["system"] * 3
    assert found.one("Old")["time_basis"] != "record"


def test_an_unknown_mode_is_not_on(tmp_path):
    support.write(tmp_path / "home/alice/.codex/config.toml", 'approval_policy = "novel"\n')
    support.write(tmp_path / "home/alice/.codex/rules/a.rules", 'prefix_rule(pattern=["rm"], decision="novel")\n')
    found = read(tmp_path, turn("novel"), turn(sandbox="novel"))
    assert [row["approval"] for row in found.where(action="permission")] == [""] * 4


def test_the_index_of_turns_names_a_rollout_that_is_gone(tmp_path):
    turns = [{"rollout": THREAD}, {"rollout": codex.GONE}]
    index = tmp_path / "home/alice/.codex/turn_metadata_1.sqlite"
    support.write_db(index, "CREATE TABLE turns (id INTEGER PRIMARY KEY, rollout TEXT)", turns=turns)
    assert read(tmp_path).one(target="transcript_missing")["session_id"] == codex.GONE
