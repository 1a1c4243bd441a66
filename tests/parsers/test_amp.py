import pytest
from fixtures import amp
from tool_runs import runs

import support


@pytest.fixture(scope="module")
def timeline(tmp_path_factory):
    root = tmp_path_factory.mktemp("amp")
    amp.build(root)
    return support.Timeline(root)


def test_calls_appear_once_though_a_fork_repeats_them(timeline):
    assert runs(timeline, recovered="") == [
        ("shell", "false", "error", 1, ""),
        ("shell", "rm x", "denied", None, ""),
        ("shell", "id", "ok", 0, ""),
    ]
    assert timeline.one(target="id")["actor"] == "person"
    assert timeline.one(turn_type="tool_result", tool_use_id="false")["timestamp_utc"] == "2026-09-21T14:13:22.000Z"


def test_prompts(timeline):
    assert timeline.pick("text", "actor", "project_path", "git_branch", turn_type="user") == [
        ("tidy", "program", "/srv/café app", "dev"),
        ("deploy", "person", "/srv/web", ""),
    ]
    assert timeline.one("So far")["action"] == "compaction"
    assert timeline.one(target="ls")["actor"] == "person"


def test_a_thread_on_the_server_is_named(timeline):
    assert timeline.pick("session_id", target="transcript_missing") == [("T-3",)]


def test_settings(timeline):
    assert timeline.where("made-up-key") == []
    assert timeline.pick("target", "approval", user="bob") == [("docs-server", ""), ("amp.dangerouslyAllowAll", "off")]
