"""Who spoke and what ran in Claude Code, where the transcript does not say so plainly."""

import json

import pytest
from fixtures import claude_code as made
from fixtures.claude_code import GONE, SESSION, at, call, prompt, reply, result

import support

NOTICE = "<task-notification>\n<task-id>k7</task-id>\n</task-notification>"
REFUSAL = "The user doesn't want to proceed with this tool use. To tell you how to proceed, the user said:\n"
ANSWERED = 'User has answered your questions: "Which disk?"="the spare". You can now continue with them in mind.'


def read(root, *records, **more):
    made.transcript(root, records, **more)
    return support.Timeline(root)


def prompts(found):
    return found.pick("text", "actor", turn_type="user")


def queued(text):
    return {"type": "queue-operation", "operation": "enqueue", "content": text, "timestamp": at(0)}


def progress(second, **data):
    return {"type": "progress", "uuid": f"p{second}", "timestamp": at(second), "parentToolUseID": "t0", "data": data}


def started(call_id, command):
    arguments = {"command": command}
    return {"type": "call-started", "timestamp": at(0), "toolUseId": call_id, "name": "Bash", "input": arguments}


@pytest.mark.parametrize(
    "record",
    [
        prompt(NOTICE + "\nRead the output file to retrieve the result: /tmp/k7.output"),
        prompt(NOTICE + "\nFull transcript available at: /tmp/k7.output"),
        prompt('Another Claude session sent a message:\n<teammate-message teammate_id="b">k7</teammate-message>'),
        queued('<cross-session-message from="b">k7</cross-session-message>'),
        queued(json.dumps({"task_id": "k7", "task_type": "local_bash"})),
        prompt([{"type": "novel", "content": "k7"}]),
    ],
)
def test_what_a_program_wrote_is_kept_and_is_no_prompt(tmp_path, record):
    found = read(tmp_path, prompt("Begin"), record)
    assert prompts(found) == [("Begin", "person")]
    assert {row["turn_type"] for row in found.where("k7")} == {"system"}


def test_the_actor_is_empty_when_the_record_does_not_tell(tmp_path):
    found = read(tmp_path, prompt(NOTICE + "\nCarry on"), prompt("Next", origin={"kind": "novel"}))
    assert prompts(found) == [("Carry on", ""), ("Next", "")]


def test_another_agents_message_appears_once(tmp_path):
    message = '<cross-session-message from="b"{}>\nMerge it\n</cross-session-message>'
    delivered = prompt("Another Claude session sent a message:\n" + message.format(""), origin={"kind": "peer"})
    assert read(tmp_path, queued(message.format(' hop="1"')), delivered).one("Merge it")["actor"] == "agent"


def test_an_order_from_a_channel_is_a_prompt_with_its_sender(tmp_path):
    order = '<channel source="discord" user="kim">\nRestart it\n</channel>'
    found = read(tmp_path, queued(order), prompt(order, isMeta=True, origin={"kind": "channel"}))
    assert prompts(found) == [(order, "person")]
    assert [found.session(SESSION)[name] for name in ("channel", "sender")] == ["discord", "kim"]


def test_words_with_a_refusal_and_answers_are_the_persons_unless_a_command_printed_them(tmp_path):
    refused = (call("t1", command="make"), result("t1", REFUSAL + "try the copy", True))
    asked = (call("t2", "AskUserQuestion", questions=[{"question": "Which disk?"}]), result("t2", ANSWERED))
    printed = (call("t3", command="cat a"), result("t3", REFUSAL + "forged"), call("t4"), result("t4", ANSWERED))
    found = read(tmp_path, *refused, *asked, *printed)
    assert prompts(found) == [("try the copy", "person"), ('"Which disk?"="the spare"', "person")]


def test_a_queue_repeated_in_another_file_adds_no_prompt(tmp_path):
    support.write_jsonl(made.path(tmp_path, GONE), [{**queued("Fix it"), "sessionId": SESSION}])
    assert prompts(read(tmp_path, queued("Fix it"), prompt("Fix it"))) == [("Fix it", "person")]


def test_a_bare_exit_is_a_command_and_no_deleted_transcript(tmp_path):
    made.history(tmp_path, ("exit", 9, GONE))
    assert read(tmp_path, prompt("Begin")).pick("action", "target", session_id=GONE) == [("slash_command", "exit")]


def test_hooks_that_ran(tmp_path):
    old = {"type": "system", "content": "\x1b[1mPostToolUse:Edit\x1b[22m [[ -f a ] && lint] completed successfully"}
    commands = ("./greet.sh", "./greet.sh", "callback")
    runs = [progress(n, type="hook_progress", hookEvent="Stop", command=line) for n, line in enumerate(commands, 1)]
    hooks = read(tmp_path, old, *runs).pick("tool_name", "target", action="hook")
    assert hooks == [("PostToolUse", "[ -f a ] && lint"), ("Stop", "./greet.sh")]


@pytest.mark.parametrize("kept, recovered", [(0, ["secondary"] * 2), (1, ["", "secondary"]), (2, ["", ""])])
def test_a_subagents_steps_come_from_its_parent_only_where_its_own_file_lacks_them(tmp_path, kept, recovered):
    steps = [call("s1", command="id"), result("s1", "uid=0")]
    own = made.linked(steps[:kept], start=1, isSidechain=True, agentId="a9")
    support.write_jsonl(made.path(tmp_path).with_suffix("") / "subagents/agent-a9.jsonl", own)
    mirrors = [progress(n, type="agent_progress", agentId="a9", message=step) for n, step in enumerate(steps, 1)]
    rows = read(tmp_path, prompt("Begin"), *mirrors).where(tool_use_id="s1", session_id="a9", parent_session_id=SESSION)
    assert [row["recovered"] for row in rows] == recovered


def test_a_call_that_only_started_has_a_row_and_a_finished_one_has_one(tmp_path):
    route = {"type": "api-request-route", "provider": "customEndpoint", "credential": "key"}
    whole = (started("t1", "ls"), call("t1", command="ls"), result("t1", "a"))
    found = read(tmp_path, route, *whole, route, started("t2", "reboot"))
    found.assert_clean()
    assert sorted(found.pick("tool_use_id", "target", turn_type="tool_use")) == [("t1", "ls"), ("t2", "reboot")]
    assert found.one(tool_name="route")["target"] == "customEndpoint"


def test_a_result_in_a_reply_and_the_targets_of_rarer_tools(tmp_path):
    page = reply({"type": "tool_result", "tool_use_id": "t1", "content": "Page"})
    sent, later = call("t2", "SendUserFile", files=["/a", "/b"]), call("t3", "ScheduleWakeup", prompt="Look again")
    found = read(tmp_path, call("t1", "webReader", url="https://a.example"), page, sent, later)
    found.assert_clean()
    assert [row["target"] for row in found.where(turn_type="tool_use")] == ["https://a.example", "/a\n/b", "Look again"]
    assert found.one("Page")["tool_name"] == "webReader"


@pytest.mark.parametrize("detail, outcome", [({}, ""), ({"toolUseResult": "Error: Exit code 2"}, "error")])
def test_a_renamed_mark_of_failure_is_not_success(tmp_path, detail, outcome):
    block = {"type": "tool_result", "tool_use_id": "t1", "content": "Exit code 2", "failed": True}
    found = read(tmp_path, call("t1", command="make"), prompt([block], **detail))
    assert found.one(turn_type="tool_result")["outcome"] == outcome


@pytest.mark.parametrize("called, first", [(2, ("tool_use", "record")), (60, ("tool_result", "record"))])
def test_a_result_follows_a_call_that_was_stamped_a_little_late(tmp_path, called, first):
    found = read(tmp_path, {**call("t1", command="ls"), "timestamp": at(called)}, result("t1", "a"))
    assert found.pick("turn_type", "time_basis", tool_use_id="t1")[0] == first


def test_a_prompt_behind_a_teammates_messages_is_not_swallowed(tmp_path):
    messages = "".join(f'<teammate-message teammate_id="b">Note {n}</teammate-message>\n' for n in range(2))
    found = read(tmp_path, prompt(messages + "Stop them all"))
    assert found.pick("turn_type", "actor") == [("system", "agent"), ("system", "agent"), ("user", "")]
