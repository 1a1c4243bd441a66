import json

import pytest
from doubleagent.core.formats.text import CHUNK
from fixtures import editors, vscode
from parsed import timeline_of

import support

timeline = timeline_of(vscode.build)


def test_every_record_is_understood_and_no_credential_is_copied(timeline):
    timeline.assert_clean()
    assert timeline.where("made-up-credential") == []


def test_the_two_views_and_every_copy_give_each_event_once(timeline):
    said = [row for row in timeline.where(session_id="chat") if row["turn_type"] in ("user", "thinking", "assistant")]
    assert [(row["text"], row["recovered"]) for row in said] == [
        ("Check the app", ""),
        ("Plan ahead", ""),
        ("Checking `a.py` now.", ""),
        ("Done.", ""),
        ("Not saved yet", "secondary"),
    ]
    assert (said[0]["project_path"], said[0]["model"]) == ("c:\\work\\my app", "model-a")
    assert (said[1]["timestamp_utc"], said[1]["time_basis"]) == ("2026-09-21T14:13:22.000Z", "record")


def test_each_call_has_its_own_approval_and_outcome(timeline):
    calls = [(call, timeline.result_of(call)) for call in timeline.where(session_id="chat", turn_type="tool_use")]
    assert [(c["action"], c["target"], r["outcome"], r["exit_code"], r["approval"]) for c, r in calls] == [
        ("shell", "never shown", "error", None, ""),
        ("shell", "make check", "error", 2, "person"),
        ("shell", "rm -rf data", "denied", None, "person"),
        ("read", "/srv/app/a.py", "", None, ""),
        ("web", "https://example.org/a", "denied", None, ""),
        ("mcp", "my db/run_query", "ok", None, "rule"),
    ]
    assert calls[3][1]["text"] == "one\ntwo"
    assert timeline.pick("parent_session_id", "target", session_id="sub") == [("chat", "*.md")]


def test_an_undone_turn_is_kept_and_marked(timeline):
    marker, prompt, reply = timeline.where(session_id="log")[:3]
    assert marker["text"].startswith("rewound: request r2") and len(timeline.where("rewound")) == 1
    assert (prompt["text"], prompt["source_line"], reply["text"]) == ("Drop the tables", 3, "Dropped.")
    assert prompt["project_path"] == "vscode-remote://ssh-remote+build/srv/app"


def test_an_unfinished_request_is_read_from_its_parts(timeline):
    assert timeline.pick("text", session_id="log", turn_type="assistant")[1:] == [("Editing `a.py`",)]
    assert timeline.one("x = 1")["target"] == "/srv/app/a.py"
    assert timeline.result_of(timeline.one(target="halt"))["outcome"] == "denied"
    assert timeline.one("request cancelled")["timestamp_utc"] == "2026-09-21T14:13:45.000Z"


def test_drafts_and_injected_requests_are_not_prompts(timeline):
    assert timeline.pick("text", tool_name="unsent_draft") == [("Never sent",)]
    assert timeline.one("The terminal has ended")["action"] == "context"


def test_what_outlives_a_chat(timeline):
    assert timeline.one(session_id="gone", turn_type="user")["text"] == "Check the app"
    assert timeline.one("Known from the debug log")["session_id"] == "debug"
    assert timeline.one("Known from the index")["session_id"] == "indexed"
    assert timeline.pick("text", session_id="oldest") == [("Bare prompt",), ("Bare reply",)]
    assert sorted(timeline.pick("session_id", target="transcript_missing")) == [("edited",), ("indexed",), ("listed",)]


def test_settings(timeline):
    assert sorted(timeline.pick("action", "target", "approval", session_id="", recovered="")) == [
        ("hook", "./up.sh", ""),
        ("mcp_server", "https://db.example.org", ""),
        ("permission", "chat.tools.global.autoApprove", "off"),
        ("permission", "chat/autoconfirm", "partial"),
    ]


def test_a_log_that_lost_lines_keeps_the_rest(tmp_path):
    entries = [
        {"kind": 2, "k": ["requests", 1, "response"], "v": [{"value": "A reply without its request"}]},
        {"kind": 1, "k": ["requests", 10**9, "result"], "v": {}},
        {"kind": 2, "k": ["requests"], "v": [vscode.request("r", 1, "Still here", {"kind": "newer", "note": "kept"})]},
        {"kind": 1, "k": ["version"], "v": 9},
    ]
    support.write_jsonl(tmp_path / vscode.WINDOWS / "globalStorage/emptyWindowChatSessions/cut.jsonl", entries)
    found = support.Timeline(tmp_path)
    assert found.pick("text", session_id="cut") == [("A reply without its request",), ("Still here",), ("note: kept",)]
    assert [(source["damaged"], source["unknown"]) for source in found.sources] == [(2, {"part:newer": 1})]
    assert any("schema version 9 is not known" in problem for problem in found.problems)


def test_the_input_history_gives_only_what_no_chat_has(timeline):
    rows = [row for row in timeline.rows if "memento/interactive-session" in row["source_ref"]]
    assert [(row["turn_type"], row["text"], row["recovered"], row["time_basis"]) for row in rows] == [
        ("user", "Check", "secondary", "file"),
        ("system", "/clear", "secondary", "file"),
        ("user", "Sent inline", "secondary", "file"),
        ("system", "Half a thou", "secondary", "file"),
    ]


@pytest.mark.parametrize("before", [0, CHUNK - 60])
def test_an_input_is_found_in_a_chat_with_no_folder_however_it_is_spelt(tmp_path, before):
    user, text = tmp_path / "home/alice/.config/Code/User", 'café "two"\nlines ' + "long " * 30 + "end"
    chat = {"pad": "x" * before, "requests": [{"message": text + " "}]}
    support.write(user / "globalStorage/emptyWindowChatSessions/a.json", json.dumps(chat, ensure_ascii=not before))
    inputs = {"history": {"copilot": [{"inputText": text}, {"inputText": "gone"}]}}
    editors.state(user / "workspaceStorage/1790000000000/state.vscdb", {"memento/interactive-session": inputs})
    assert support.Timeline(tmp_path).pick("text", recovered="secondary") == [("gone",)]
