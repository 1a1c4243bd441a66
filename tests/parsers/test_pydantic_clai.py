from fixtures import pydantic_clai
from parsed import timeline_of

import support

found = timeline_of(pydantic_clai.build)


def test_commands_called_from_code_get_their_own_rows(found):
    calls = found.where(action="shell")
    assert [
        (call["target"], call["actor"], call["time_basis"], found.result_of(call)["outcome"]) for call in calls
    ] == [
        ("ls gone", "agent", "record", "error"),
        ("rm x", "agent", "session", ""),
        ("id", "person", "session", "ok"),
    ]
    assert calls[0]["timestamp_utc"] == "2026-09-21T10:00:02.000Z"
    assert [found.result_of(call)["outcome"] for call in found.where(action="code")] == ["ok", "error"]


def test_a_call_by_code_that_then_failed_is_known_from_the_step_log(found):
    assert found.pick("action", "target", "time_basis", tool_use_id="c2__2") == [("write", "", "record")]


def test_second_stores_give_only_what_the_conversation_lacks(found):
    assert sorted(found.pick("text", recovered="secondary")) == [
        ("of a deleted session",),
        ("one-shot brief",),
        ("only here",),
        ("rewound",),
    ]


def test_briefs_memories_and_imports_are_not_prompts(found):
    assert found.pick("text", turn_type="user", recovered="") == [("tidy up",)]
    assert found.pick("text", action="context") == [
        ("Remember.",),
        ("count files",),
        ("one-shot brief",),
        ("said elsewhere",),
    ]
    assert found.pick("session_id", parent_session_id="s1") == [("t1",), ("t2",)]


def test_a_large_value_is_put_back(found):
    assert found.pick("text", "git_branch", turn_type="assistant") == [("A long reply.", "main")]


def test_a_tool_of_a_configured_server_is_an_mcp_call(tmp_path):
    home = tmp_path / "home/alice/.config/pydantic-clai2"
    call = {"part_kind": "tool-call", "tool_name": "my_docs_find_page", "tool_call_id": "c"}
    row = {"id": "s", "metadata": {}, "messages": [pydantic_clai.message(0, call)]}
    support.write_db(home / "sessions.db", pydantic_clai.SCHEMA, conversations=[row])
    support.write(home / "mcp.json", {"servers": {"my": {"command": "a"}, "my_docs": {"command": "b"}}})
    assert support.Timeline(tmp_path).pick("target", action="mcp") == [("my_docs/find_page",)]


def test_settings_give_no_credential(found):
    assert found.pick("target", action="mcp_server") == [("docs-mcp",)]
    assert not found.where("made-up-key")
