import pytest
from doubleagent.core.formats.flatted import Flatted
from doubleagent.core.limits import Limits
from fixtures import n8n
from fixtures.langchain import serialised
from parsed import timeline_of
from tool_runs import runs

import support

found = timeline_of(n8n.build)


def test_an_agent_run_is_in_order_and_a_repeated_command_stays_two(found):
    assert found.pick("turn_type", "action", "exit_code", session_id="agent/1", recovered="") == [
        ("system", "session", None),
        ("user", "", None),
        ("system", "context", None),
        *[("tool_use", "shell", None), ("tool_result", "", 1)] * 2,
        ("assistant", "", None),
    ]
    assert (
        found.pick("target", "actor", "model", session_id="agent/1", action="shell")
        == [("df -h", "agent", "model-a")] * 2
    )


def test_a_scheduled_run_and_its_retry(found):
    calls = [call for call in found.where(turn_type="tool_use") if call["session_id"].startswith("nightly")]
    assert [(c["session_id"], c["target"], c["actor"], found.result_of(c)["outcome"]) for c in calls] == [
        ("nightly/2", "tar cf {{ $json.day }}.tar data", "program", "ok"),
        ("nightly/2", "https://store.example", "program", "error"),
        ("nightly/3", "https://store.example", "program", "ok"),
    ]
    assert found.session("nightly/2")["started"] == "scheduled"
    assert found.one(action="schedule")["tool_name"] == "nightly"
    assert not found.where("made-up-secret")


def test_a_chat_has_the_conversation_and_its_execution_the_calls(found):
    assert found.pick("turn_type", session_id="hub") == [("user",), ("assistant",)]
    assert {turn for (turn,) in found.pick("turn_type", parent_session_id="hub")} == {
        "system",
        "tool_use",
        "tool_result",
    }


def test_injected_context_is_no_prompt(found):
    assert found.one(session_id="t1", turn_type="user")["text"] == "who am I?"
    assert "current-date-time" in found.one("thread-context", action="context")["text"]
    assert found.result_of(found.one(target="whoami"))["text"] == "alice"


def test_the_event_log_fills_in_only_for_pruned_executions(found):
    assert found.pick("session_id", "recovered", tool_name="n8n.workflow.started") == [("old/0", "secondary")]
    assert found.one(tool_name="n8n.audit.workflow.deleted")["timestamp_utc"] == "2026-10-01T09:30:00.000Z"


def test_the_gateway_pairs_overlapping_calls_by_their_duration(found):
    results = [(c["target"], found.result_of(c)) for c in found.where(user="alice", turn_type="tool_use")]
    assert [(target, r["outcome"], r["approval"]) for target, r in results] == [
        ("sleep\n9", "", ""),
        ("rm x", "denied", "person"),
    ]
    assert found.pick("target", "approval", action="permission") == [("ask", "on"), ("git status", "partial")]


def test_a_pinned_node_is_not_said_to_have_run(tmp_path):
    data = n8n.stored("nightly", n8n.NIGHTLY, n8n.NIGHTLY_RUNS, pinData={"Backup": []})
    support.write_db(
        tmp_path / "home/alice/.n8n/database.sqlite", n8n.SCHEMA, execution_data=[{"executionId": 7, **data}]
    )
    found = support.Timeline(tmp_path)
    assert found.pick("action", turn_type="tool_use") == [("web",)]
    assert found.one("did not run")["target"] == "Backup"


def test_flatted_cycles_end_and_bombs_are_refused():
    assert Flatted([{"a": "1"}, {"self": "1", "n": 5}], 40, Limits()).member("a") == {"self": "[circular]", "n": 5}
    bomb = [{"a": "1"}, *([str(index + 2)] * 2 for index in range(60)), "end"]
    with pytest.raises(ValueError, match="beyond all proportion"):
        Flatted(bomb, 900, Limits()).member("a")


def test_a_memory_gives_the_turns_that_no_execution_has_once(found):
    assert found.pick("turn_type", "text", "time_basis", session_id="agent/1", recovered="secondary") == [
        ("user", "my name is Alice", "session"),
        ("assistant", "Hello, Alice.", "session"),
    ]
    assert len(found.where("Alice")) == 2


def test_a_recalled_turn_is_not_repeated_though_its_prompt_was_reworded(tmp_path):
    window = [serialised("HumanMessage", "Task: check the disk"), serialised("AIMessage", "The disk is full.")]
    later = {"Memory": [n8n.run(60, {"action": "loadMemoryVariables", "chatHistory": window}, "ai_memory")]}
    stored = [n8n.stored("agent", n8n.AGENT, its) for its in (later, n8n.AGENT_RUNS)]
    rows = [{"executionId": number, **data} for number, data in enumerate(stored, 1)]
    support.write_db(tmp_path / "home/alice/.n8n/database.sqlite", n8n.SCHEMA, execution_data=rows)
    assert [row["turn_type"] for row in support.Timeline(tmp_path).where("disk")] == ["user", "assistant"]


def test_the_journals_add_subagents_and_threads_without_messages(found):
    assert runs(found, session_id="t1") == [("shell", "whoami", "", None, "")]
    assert runs(found, parent_session_id="t1") == [("shell", "uname", "error", None, "")]
    assert found.pick("turn_type", "outcome", session_id="t2", recovered="secondary") == [
        ("user", ""),
        ("tool_use", ""),
        ("tool_result", "error"),
        ("assistant", ""),
    ]
    assert found.session("t2")["sender"] == "Bob"
    assert found.pick("text", "time_basis", session_id="b1") == [("add a timer", "session"), ("Added.", "session")]
