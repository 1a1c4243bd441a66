from fixtures import kimi_cli
from parsed import timeline_of

import support

found = timeline_of(kimi_cli.build)


def test_the_context_adds_only_what_the_events_lack(found):
    assert found.one("tidy up", project_path="/srv/app")["time_basis"] == "record"
    assert found.one("Looking.")["source_file"].endswith("wire.jsonl")
    assert found.result_of(found.one(target="ls x"))["exit_code"] == 2
    assert found.one("only in the context", session_id="s2")["time_basis"] != "record"


def test_a_refusal_and_its_words(found):
    result = found.result_of(found.one(action="write"))
    assert (result["outcome"], result["approval"]) == ("denied", "person")
    assert found.one(turn_type="user", text="keep it")["actor"] == "person"


def test_a_subagent_without_a_log_is_read_from_its_parents(found):
    assert found.one(target="id")["session_id"] == "s1/a1"


def test_the_state_never_shows_that_approvals_were_on(found):
    assert found.pick("session_id", "approval", action="permission") == [("s2", "off")]


def test_a_command_that_a_hook_stopped_never_ran(tmp_path):
    stopped = {"is_error": True, "output": "", "message": "no", "display": [{"type": "brief", "text": "Hook blocked"}]}
    events = [
        {"type": "ToolCall", "payload": kimi_cli.call("c1", "Shell", command="mkdir x")},
        {"type": "ToolResult", "payload": {"tool_call_id": "c1", "return_value": stopped}},
    ]
    lines = [{"timestamp": 1790000000, "message": event} for event in events]
    support.write_jsonl(tmp_path / kimi_cli.SESSIONS / "s1/wire.jsonl", lines)
    assert support.Timeline(tmp_path).pick("outcome", "approval", turn_type="tool_result") == [("denied", "rule")]


def test_a_bare_name_is_an_mcp_tool_only_where_the_session_says_so(tmp_path):
    servers = [{"name": "books", "tools": ["lookup", "shared"]}, {"name": "mail", "tools": ["shared"]}]
    calls = [kimi_cli.call(name, name) for name in ("lookup", "shared", "asked", "plugin")]
    asked = {"id": "r1", "tool_call_id": "asked", "sender": "asked", "action": "mcp:asked"}
    events = [
        ("StatusUpdate", {"mcp_status": {"servers": servers}}),
        *(("ToolCall", call) for call in calls),
        ("ApprovalRequest", asked),
        ("ApprovalRequest", {"id": "r2", "tool_call_id": "plugin", "sender": "plugin", "action": "plugin:plugin"}),
    ]
    lines = [{"timestamp": 1790000000, "message": {"type": kind, "payload": payload}} for kind, payload in events]
    support.write_jsonl(tmp_path / kimi_cli.SESSIONS / "s1/wire.jsonl", lines)
    support.write_jsonl(tmp_path / kimi_cli.SESSIONS / "s1/context.jsonl", [{"role": "assistant", "tool_calls": calls}])
    found = support.Timeline(tmp_path).pick("action", "target", turn_type="tool_use")
    assert found == [("mcp", "books/lookup"), ("mcp", "shared"), ("mcp", "asked"), ("other", "")]
