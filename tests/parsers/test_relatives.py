"""Agents that keep another's format: what they share with it, and what each does differently."""

import importlib

import pytest

import support


@pytest.fixture
def read(tmp_path):
    def timeline(name):
        importlib.import_module(f"fixtures.{name}").build(tmp_path)
        found = support.Timeline(tmp_path)
        assert {row["agent"] for row in found.rows} == {name.replace("_", "-")}
        return found

    return timeline


def test_cherry_studio_gives_a_growing_reply_once(read):
    found = read("cherry_studio")
    assert found.pick("text", turn_type="assistant") == [("I will list it",), ("I will stop",)]
    assert found.result_of(found.one(action="shell", target="ls"))["text"] == "a.txt"
    assert found.one(turn_type="user")["actor"] == ""


def test_qclaw_is_read_as_openclaw(read):
    found = read("qclaw")
    assert found.result_of(found.one(action="shell", target="id"))["text"] == "uid=1000"


def test_trae_gives_each_event_once_and_no_notice_as_a_prompt(read):
    found = read("trae")
    assert found.pick("text", turn_type="user") == [("who am I",)]
    assert found.one("too many processes")["action"] == "context"
    assert found.result_of(found.one(action="shell", target="id"))["text"] == "uid=1000"
    assert found.one("notes-server")
