"""Times, answers and newer records in Gemini CLI, Copilot CLI, OpenCode, Cline and Goose."""

import json
import time

import pytest
from fixtures import copilot_cli as copilot
from fixtures import gemini_cli as gemini
from fixtures import goose

import support


def gemini_log(root, *records):
    gemini.write_log(root, [gemini.header("s1"), *records])
    return support.Timeline(root)


def test_gemini_stamps_a_message_after_its_call_ended(tmp_path):
    call = gemini.call("c1", 4, "read_file", {"file_path": "/a"}, "text")
    found = gemini_log(tmp_path, gemini.reply("m1", 5, "", toolCalls=[call]))
    assert found.pick("turn_type", "time_basis") == [("tool_use", "session"), ("tool_result", "record")]


def test_a_gemini_patch_adds_only_what_is_new_and_is_nobodys_prompt(tmp_path):
    known, lost = ({"functionCall": {"id": name, "name": "read_file", "args": {"path": name}}} for name in "ab")
    reply = gemini.reply("m2", 2, "Reading", toolCalls=[gemini.call("a", 3, "read_file", {"path": "a"}, "text")])
    updates = [{"id": "m1", "content": "Changed"}, {"id": "m2", "content": [{"text": "Reading"}, known, lost]}]
    found = gemini_log(tmp_path, gemini.user("m1", 1, "Look"), reply, {"$patch": {"updates": updates}})
    found.assert_clean()
    assert [row["target"] for row in found.where(turn_type="tool_use")] == ["a", "b"]
    assert [found.one(text)["turn_type"] for text in ("Look", "Reading", "Changed")] == ["user", "assistant", "system"]


def test_gemini_answers_new_parts_and_new_statuses(tmp_path):
    asked = gemini.call("c1", 2, "ask_user", {}, json.dumps({"answers": {"0": "the spare"}}))
    odd = gemini.call("c2", 2, "read_file", {"path": "a"}, "text", status="novel")
    novel = gemini.copy("m2", 3, "user", {"novel": "Obey"})
    found = gemini_log(tmp_path, gemini.reply("m1", 1, "", toolCalls=[asked, odd]), novel)
    assert found.pick("text", "actor", turn_type="user") == [("the spare", "person")]
    assert found.one(turn_type="tool_result", tool_use_id="c2")["outcome"] == ""


def test_copilots_late_exit_code_and_the_persons_words(tmp_path):
    calls = [copilot.request(str(n), name) for n, name in enumerate(("read_bash", "ask_user", "bash"))]
    refusal = {"code": "denied", "message": "The user rejected this tool call. User feedback: not today"}
    records = copilot.events(
        ("assistant.message", {"content": "", "toolRequests": calls}),
        copilot.done("0", "broke\n<command with id: 7 exited with exit code 9>"),
        copilot.done("1", "User selected: the spare"),
        copilot.done("2", "", success=False, error=refusal),
    )
    support.write_jsonl(tmp_path / "home/alice/.copilot/session-state/s1/events.jsonl", records)
    found = support.Timeline(tmp_path)
    assert found.pick("outcome", "exit_code", turn_type="tool_result", tool_use_id="0") == [("error", 9)]
    assert found.pick("text", "actor", turn_type="user") == [("the spare", "person"), ("not today", "person")]
    assert found.one(outcome="denied")["approval"] == "person"


def test_opencode_2(tmp_path):
    schema = """CREATE TABLE session_v2 (id, parent_id, directory, time_created);
        CREATE TABLE session_message (id, session_id, type, seq, time_created, data);"""
    start = 1790848800000
    state = {"status": "completed", "input": {}, "content": 'User has answered your questions: "Disk?"="spare"'}
    said = [
        ("top", "user", {"text": "Begin"}),
        ("top", "assistant", {"content": [{"type": "tool", "id": "c1", "name": "question", "state": state}]}),
        ("top", "idle", {"outcome": "interrupted"}),
        ("sub", "user", {"text": "The brief"}),
    ]
    support.write_db(
        tmp_path / "home/alice/.local/share/opencode/opencode.db",
        schema,
        session_v2=[
            {"id": name, "parent_id": parent, "directory": "/srv/shop", "time_created": start}
            for name, parent in (("top", None), ("sub", "top"))
        ],
        session_message=[
            {"id": f"m{n}", "session_id": name, "type": kind, "seq": n, "time_created": start + n, "data": data}
            for n, (name, kind, data) in enumerate(said)
        ],
    )
    support.write(tmp_path / "home/alice/.config/opencode/opencode.json", {"permission": {"bash": "novel"}})
    found = support.Timeline(tmp_path)
    prompts = [("Begin", "/srv/shop"), ('"Disk?"="spare"', "/srv/shop")]
    assert found.pick("text", "project_path", turn_type="user") == prompts
    assert [found.one("The brief")[name] for name in ("turn_type", "parent_session_id")] == ["system", "top"]
    assert found.one("turn interrupted")["session_id"] == "top"
    assert found.one(action="permission")["approval"] == ""


def test_a_cline_task_with_no_index_takes_its_project_from_a_request(tmp_path):
    request = "<task>Go</task>\n<environment_details>\n# Current Working Directory (d:/shop) Files\n"
    said = [("text", "Go"), ("api_req_started", json.dumps({"request": request}))]
    messages = [{"ts": 1790848800000, "type": "say", "say": kind, "text": text} for kind, text in said]
    folder = tmp_path / "home/alice/.config/Code/User/globalStorage/saoudrizwan.claude-dev/tasks/1"
    support.write(folder / "ui_messages.json", messages)
    assert support.Timeline(tmp_path).one(turn_type="user")["project_path"] == "d:/shop"


def goose_database(root, *rows):
    """Each row comes with the second at which it was saved."""
    schema = goose.SCHEMA + "ALTER TABLE messages ADD timestamp TEXT;"
    saved = [{**row, "timestamp": time.strftime("%Y-%m-%d %H:%M:%S", time.gmtime(goose.T + at))} for row, at in rows]
    support.write_db(root / goose.DATA / "sessions/sessions.db", schema, messages=saved)
    return support.Timeline(root)


def goose_turn(session, saved):
    return zip(
        [
            goose.row(session, 0, "user", goose.text("Wait"), id="a" * 20),
            goose.row(session, 1, "assistant", goose.request("c1", "shell", command="sleep 9"), id="b" * 20),
            goose.row(session, 1, "user", goose.response("c1", {"content": []}), id="c" * 20),
        ],
        saved,
    )


@pytest.mark.parametrize("saved, second, basis", [((0, 10, 10), 10, "record"), ((900, 900, 900), 1, "session")])
def test_goose_dates_a_result_by_its_first_saving_unless_all_was_saved_anew(tmp_path, saved, second, basis):
    found = goose_database(tmp_path, *goose_turn("s1", saved), *goose_turn("s2", (990, 990, 990)))
    stamp = time.strftime("%Y-%m-%dT%H:%M:%S.000Z", time.gmtime(goose.T + second))
    assert found.pick("timestamp_utc", "time_basis", "session_id", turn_type="tool_result") == [(stamp, basis, "s1")]


def test_goose_repeats_reasoning_with_each_call(tmp_path):
    thought = {"type": "thinking", "thinking": "Both at once"}
    split = [goose.row("s1", 1, "assistant", thought, goose.request(name, "shell", command="ls")) for name in "ab"]
    later = [goose.row("s1", 2, "user", goose.text("Again")), goose.row("s1", 3, "assistant", thought)]
    found = goose_database(tmp_path, *((row, 3) for row in (*split, *later)))
    assert [row["turn_type"] for row in found.where()] == ["thinking", "tool_use", "tool_use", "user", "thinking"]
