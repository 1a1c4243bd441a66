import pytest
from fixtures import copilot_cli
from parsed import timeline_of

import support

found = timeline_of(copilot_cli.build)


def test_each_call_appears_once_with_its_action(found):
    assert found.pick("action", "target", "actor", turn_type="tool_use", session_id="s1") == [
        ("shell", "ls gone", "agent"),
        ("shell", "rm x", "agent"),
        ("subagent", "count files", "agent"),
        ("mcp", "my-docs/find", "agent"),
        ("shell", "serve", "agent"),
        ("shell", "id", "person"),
    ]


def test_success_of_the_tool_is_not_success_of_the_command(found):
    assert found.pick("tool_use_id", "outcome", "exit_code", "approval", turn_type="tool_result", session_id="s1") == [
        ("c1", "error", 2, ""),
        ("c2", "denied", None, "person"),
        ("c3", "ok", None, ""),
        ("c4", "ok", None, ""),
        ("c5", "", None, ""),
        ("c6", "ok", 0, ""),
    ]


def test_injected_prompts_are_no_user_rows_in_any_store(found):
    assert found.pick("text", "recovered", turn_type="user", session_id="s1") == [("tidy up", "")] * 2
    assert found.one("keep going")["action"] == "context"
    assert found.pick("turn_type", "text", parent_session_id="s1") == [
        ("system", "count files"),
        ("assistant", "Three."),
    ]
    assert found.one("So far")["action"] == "compaction"
    assert found.pick("target", "approval", action="permission", session_id="s1") == [("allow-all", "off")]


def test_second_stores_give_only_what_the_logs_lack(found):
    assert found.pick("session_id", target="transcript_deleted") == [("gone",)]
    assert not found.where(session_id="unused")
    assert found.pick("text", "project_path", "time_basis", session_id="gone", turn_type="user") == [
        ("wipe it", "/srv/old", "session")
    ]
    assert found.pick("target", tool_name="create") == [("/srv/gone.sh",)]
    assert found.pick("text", turn_type="user", session_id="") == [("only here",)]


def test_the_first_format_is_read(found):
    assert found.pick("turn_type", "action", "outcome", "time_basis", session_id="first") == [
        ("user", "", "", "record"),
        ("tool_use", "read", "", "record"),
        ("tool_result", "", "denied", "session"),
    ]


def test_a_cut_log_is_filled_in_from_the_index(tmp_path):
    copilot_cli.build(tmp_path)
    support.write_jsonl(tmp_path / copilot_cli.LOG, copilot_cli.log()[:2])
    assert support.Timeline(tmp_path).one("On it.")["recovered"] == "secondary"


def test_a_carved_start_without_its_request_meets_the_live_call(tmp_path):
    copilot_cli.build(tmp_path / "image")
    disk = support.write_jsonl(tmp_path / "disk", copilot_cli.log()[4:6])
    assert support.Timeline("--carve", disk).pick("target", turn_type="tool_use") == [("ls gone",)]
    assert support.Timeline(tmp_path / "image", "--carve", disk).where(recovered="carved") == []


def test_settings_give_no_credential(found):
    assert found.pick("target", action="mcp_server") == [("docs-mcp",)]
    assert found.pick("target", action="hook") == [("audit.ps1",)]
    assert found.one(tool_name="tool_approvals")["project_path"] == "C:\\app"
    assert not found.where("made-up-key")


def test_an_unknown_version_is_named(tmp_path):
    support.write_jsonl(tmp_path / copilot_cli.LOG, copilot_cli.events(("session.start", {"version": 7})))
    assert "version 7" in support.Timeline(tmp_path).problems[0]


def test_the_history_is_in_typing_order_and_repeats_no_command(found):
    typed = [row["text"] for row in found.where(session_id="", recovered="secondary")]
    assert typed == ["/help", "only here", "/clear"]


@pytest.mark.parametrize("end, outcome", [([], "denied"), ([copilot_cli.done("c", "", success=False)], "error")])
def test_a_call_whose_question_was_cancelled_has_one_result(tmp_path, end, outcome):
    asked = ("assistant.message", {"content": "", "toolRequests": [copilot_cli.request("c", "bash", command="rm x")]})
    cancelled = ("permission.completed", {"toolCallId": "c", "result": {"kind": "cancelled", "reason": "aborted"}})
    support.write_jsonl(tmp_path / copilot_cli.LOG, copilot_cli.events(asked, cancelled, *end))
    assert support.Timeline(tmp_path).pick("tool_name", "outcome", turn_type="tool_result") == [("bash", outcome)]


@pytest.mark.parametrize("call_id", [None, "", "call_0"])
def test_calls_that_share_an_id_or_have_none_appear_once_each(tmp_path, call_id):
    requests = [copilot_cli.request(call_id, "bash", command=command) for command in ("id", "ls")]
    records = [("assistant.message", {"content": "", "toolRequests": requests})]
    for request, output in zip(requests, ("alice", "src")):
        records += [("tool.execution_start", {**request, "toolName": "bash"}), copilot_cli.done(call_id, output)]
    support.write_jsonl(tmp_path / copilot_cli.LOG, copilot_cli.events(*records))
    found = support.Timeline(tmp_path)
    assert found.pick("target", turn_type="tool_use") == [("id",), ("ls",)]
    assert found.pick("text", turn_type="tool_result") == [("alice",), ("src",)]
