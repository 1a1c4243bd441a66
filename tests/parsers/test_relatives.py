"""Agents that keep another's format: what they share with it, and what each does differently."""

import importlib

import pytest
from fixtures import claude_code, pi

import support


@pytest.fixture
def read(tmp_path):
    def timeline(name):
        importlib.import_module(f"fixtures.{name}").build(tmp_path)
        found = support.Timeline(tmp_path)
        assert {row["agent"] for row in found.rows} == {name.replace("_", "-")}
        return found

    return timeline


def test_qoder_does_not_say_who_prompted(read):
    found = read("qoder")
    assert found.pick("text", "actor", turn_type="user") == [("build it", "")]
    assert found.result_of(found.one(action="shell", target="make all"))["exit_code"] == 2
    assert found.one("/srv/other") and found.one("notes-server")


def test_openclaude_has_a_history_that_outlives_a_transcript(read):
    found = read("openclaude")
    assert found.one("build it")["actor"] == "person"
    assert found.one("wipe it")["session_id"] == claude_code.GONE
    assert found.one("green tests")["turn_type"] == "system"


def test_cherry_studio_gives_a_growing_reply_once(read):
    found = read("cherry_studio")
    assert found.pick("text", turn_type="assistant") == [("I will list it",), ("I will stop",)]
    assert found.result_of(found.one(action="shell", target="ls"))["text"] == "a.txt"
    assert found.one(turn_type="user")["actor"] == ""


def test_qclaw_is_read_as_openclaw(read):
    found = read("qclaw")
    assert found.result_of(found.one(action="shell", target="id"))["text"] == "uid=1000"


def test_prime_agent_shows_shell_cells_failures_and_briefs(read):
    found = read("prime_agent")
    assert found.result_of(found.one(action="shell", target="id"))["outcome"] == "ok"
    assert found.result_of(found.one(action="code", target="1/0"))["outcome"] == "error"
    assert found.one("count the files", action="context", actor="agent")["parent_session_id"] == pi.FIRST
    assert found.one("npm:helper") and found.one("models.example")


def test_mimo_code_is_not_blamed_for_what_it_imported(read):
    found = read("mimo_code")
    assert found.result_of(found.one(action="shell", target="make"))["exit_code"] == 2
    assert len(found.where(turn_type="tool_use")) == 1
    assert found.one("rm old", turn_type="system")["target"] == "/home/alice/s.jsonl"
    assert found.pick("text", turn_type="user") == [("go on",)]
    assert found.one("find the rule")["actor"] == "agent"


def test_trae_gives_each_event_once_and_no_notice_as_a_prompt(read):
    found = read("trae")
    assert found.pick("text", turn_type="user") == [("who am I",)]
    assert found.one("too many processes")["action"] == "context"
    assert found.result_of(found.one(action="shell", target="id"))["text"] == "uid=1000"
    assert found.one("notes-server")
