import pytest
from doubleagent.parsers._msgpack import Extension, unpack
from fixtures import deepagents_code
from parsed import timeline_of

import support

found = timeline_of(deepagents_code.build)


def test_a_message_has_the_time_at_which_its_step_ended(found):
    reply = found.one("Looking.", project_path="/srv/app")
    assert (reply["timestamp_utc"], reply["time_basis"]) == ("2026-09-21T14:13:22.000Z", "record")
    assert found.one("Only in the checkpoint.")["time_basis"] == "session"


def test_the_programs_notices_are_no_prompts(found):
    assert sorted(found.pick("text", turn_type="user")) == [("a lost prompt",), ("tidy up",)]
    assert found.one("[SYSTEM]")["action"] == "context"


def test_the_exit_code_outweighs_the_status(found):
    results = found.pick("outcome", "exit_code", "approval", turn_type="tool_result", actor="agent")
    assert results == [("error", 2, ""), ("denied", None, "person")]
    assert found.one(action="permission")["approval"] == "on"


def test_a_typed_command_is_the_persons(found):
    result = found.result_of(found.one(target="id", actor="person"))
    assert (result["text"], result["outcome"]) == ("uid=7", "ok")


def test_the_short_forms_of_messagepack():
    data = bytes.fromhex("98 07 ff c0 c3 cd0100 cb3ff8000000000000 81a16bc40100 d40509")
    assert unpack(data) == [7, -1, None, True, 256, 1.5, {"k": b"\0"}, Extension(5, b"\t")]


@pytest.mark.parametrize("data", [b"", b"\xc1", b"\xa5ab", b"\xdd\xff\xff\xff\xff", b"\x91" * 500])
def test_damaged_messagepack_is_refused(data):
    with pytest.raises(ValueError, match="MessagePack"):
        unpack(data)


def test_an_mcp_call_is_known_by_its_server_and_a_hook_refuses_as_a_rule(tmp_path):
    messages = [
        deepagents_code.message("ai", "Asking.", tool_calls=[{"id": "c1", "name": "ledger_look_up", "args": {}}]),
        deepagents_code.message("tool", "ledger_look_up blocked by hook: no", tool_call_id="c1", status="error"),
    ]
    written = {"thread_id": "t1", "channel": "messages", "type": "msgpack", "value": deepagents_code.pack(messages)}
    state = tmp_path / deepagents_code.STATE
    support.write_db(state / "sessions.db", deepagents_code.SCHEMA, writes=[written])
    support.write(state.parent / ".mcp.json", {"mcpServers": {"ledger": {"command": "ledger"}}})
    found = support.Timeline(tmp_path)
    result = found.result_of(found.one(action="mcp", target="ledger/look_up"))
    assert (result["outcome"], result["approval"]) == ("denied", "rule")
