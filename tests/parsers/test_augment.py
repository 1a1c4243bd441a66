from fixtures import augment
from parsed import timeline_of

import support

found = timeline_of(augment.build)


def test_each_prompt_appears_once_in_the_session_where_it_was_typed(found):
    assert sorted(found.pick("text", "session_id", "recovered", turn_type="user")) == [
        ("fix the tests", "a-fork", ""),
        ("fix the tests", "s1", ""),
        ("from a deleted session", "", "secondary"),
        ("why?", "s1", ""),
    ]
    assert found.pick("text", session_id="a-fork") == [("fix the tests",), ("Done.",)]


def test_a_turn_is_in_order_with_honest_times(found):
    assert found.pick("turn_type", "time_basis", "project_path", session_id="s1")[:4] == [
        (turn, "session" if turn == "user" else "record", augment.PROJECT)
        for turn in ("user", "thinking", "assistant", "tool_use")
    ]
    assert found.result_of(found.one(target="make test"))["timestamp_utc"] == "2026-10-01T09:30:11.500Z"


def test_calls_and_their_verdicts(found):
    calls = found.where(turn_type="tool_use", session_id="s1")
    verdicts = [[found.result_of(call)[name] for name in ("outcome", "exit_code", "approval")] for call in calls]
    assert [(call["action"], call["target"], *verdict) for call, verdict in zip(calls, verdicts)] == [
        ("shell", "make test", "error", 2, ""),
        ("delete", "a.txt\nb.txt", "denied", None, "person"),
        ("mcp", "docs/lookup", "denied", None, "rule"),
        ("subagent", "research", "ok", None, ""),
        ("shell", "serve", "", None, ""),
    ]


def test_who_acted(found):
    assert found.pick("turn_type", "actor", parent_session_id="s1") == [("system", "agent"), ("tool_use", "agent")]
    assert found.one(target="git status")["actor"] == "person"
    assert found.one("ask mode guidelines")["action"] == "context"
    assert found.one(action="compaction")["text"] == "A test is flaky."


def test_settings(found):
    assert found.pick("target", action="hook") == [("notify",), ("source env.sh",)]
    assert found.pick("target", "approval", action="permission") == [("allow launch-process", "partial")]
    assert found.one(action="mcp_server")["target"] == "docs-server"
    assert not found.where("made-up-secret")


def test_a_downloaded_session_is_not_dated_by_its_download(tmp_path):
    history = [augment.exchange(1, [], [], "hello", "hi", source="remote")]
    support.write(tmp_path / augment.HOME / "sessions/r.json", {"sessionId": "r", "chatHistory": history})
    found = support.Timeline(tmp_path)
    assert found.one(turn_type="assistant")["time_basis"] == "session"
    assert found.one(target="downloaded")["session_id"] == "r"


def test_the_extension_store_is_said_to_be_unread(tmp_path):
    store = "home/alice/.config/Code/User/workspaceStorage/ab/Augment.vscode-augment/augment-kv-store"
    support.write(tmp_path / store / "CURRENT", "MANIFEST-000001\n")
    assert "is not read" in str(support.Timeline(tmp_path).inventory["inputs"][0]["notes"])
