import contextlib
import sqlite3

import pytest
from fixtures import cursor, editors
from parsed import timeline_of

import support

GLOBAL = cursor.USER + "/globalStorage/state.vscdb"

timeline = timeline_of(cursor.build)


def talk(timeline, session_id):
    return [pair for pair in timeline.pick("turn_type", "text", session_id=session_id) if pair[0] != "system"]


def test_every_record_is_understood_and_no_credential_is_copied(timeline):
    timeline.assert_clean()
    assert timeline.where("made-up-credential") == []


def test_bubbles_follow_the_list_and_carry_the_model_and_project(timeline):
    assert talk(timeline, "main")[:2] == [("user", "Tidy the shop"), ("thinking", "Tests first.")]
    reply = timeline.one("All tidy.")
    assert (reply["model"], reply["project_path"]) == ("model-a", "/Users/alice/shop")
    assert timeline.session("main")["title"] == "Tidying"


@pytest.mark.parametrize(
    "call_id, action, target, outcome, exit_code, approval",
    [
        ("c1", "shell", "make test", "error", 2, "person"),
        ("c2", "shell", "make test", "ok", 0, ""),
        ("c3", "shell", "rm -rf data", "denied", None, "person"),
        ("c4", "shell", "make serve", "", None, ""),
        ("c5", "write", "a.py", "ok", None, ""),
        ("c6", "mcp", "my-db/run-query", "ok", None, ""),
    ],
)
def test_calls(timeline, call_id, action, target, outcome, exit_code, approval):
    call = timeline.one(turn_type="tool_use", tool_use_id=call_id)
    result = timeline.result_of(call)
    assert (call["action"], call["target"]) == (action, target)
    assert (result["outcome"], result["exit_code"], result["approval"]) == (outcome, exit_code, approval)


def test_written_text_and_nested_results_are_readable(timeline):
    assert timeline.one("print('tidy')")["tool_use_id"] == "c5"
    assert timeline.one('two\n"rows"')["tool_use_id"] == "c6"


def test_an_unlisted_bubble_is_kept_and_marked(timeline):
    assert timeline.one("taken back")["turn_type"] == "user"
    assert timeline.one("rewound or replaced")["text"].endswith("messages old")


def test_the_other_layouts(timeline):
    assert talk(timeline, "inline") == [
        ("user", "List the files"),
        ("tool_use", '{"relative_workspace_path": "src"}'),
        ("assistant", "Try:\n```\nls -l\n```"),
    ]
    assert timeline.one(tool_name="list_dir")["timestamp_utc"] == "2026-09-21T14:13:29.000Z"
    assert talk(timeline, "mapped") == [("user", "Mapped prompt")]
    assert talk(timeline, "paged") == [("user", "Paged prompt")]
    assert timeline.one("Injected notice")["project_path"] == "c:\\work\\app"
    assert talk(timeline, "first") == [("user", "Kept in the index")]
    assert talk(timeline, "tab") == [("user", "What is a cart?"), ("assistant", "A basket.")]
    assert talk(timeline, "orphan") == [("user", "My composer is gone")]


def test_a_brief_is_not_a_prompt(timeline):
    briefs = timeline.pick("text", "parent_session_id", action="context", actor="agent")
    assert sorted(briefs) == [("Find the logs", "gone"), ("Look for dead code", "main")]


def test_copies_add_only_what_the_database_lacks(timeline):
    found = sorted((row["session_id"], row["recovered"]) for row in timeline.where("Tidy the shop"))
    assert found == [("backed-up", "secondary"), ("main", "")]
    assert timeline.pick("target", session_id="main", recovered="secondary") == [("make late",), ("/shop/late.py",)]
    assert timeline.one(tool_name="ai_code_hashes")["target"] == "/tracked.py"
    assert timeline.one("Known from the list alone")["project_path"] == "/Users/alice/shop"
    assert timeline.one("Dated in the list")["timestamp_utc"] == "2026-09-21T14:13:25.000Z"
    assert len(timeline.where("What is a cart?")) == 1


def test_what_survives_a_delete(timeline):
    assert talk(timeline, "gone") == [
        ("user", "Wipe the logs"),
        ("assistant", "Wiping."),
        ("tool_use", '{"command": "rm app.log"}'),
        ("user", "Paged prompt"),
    ]
    assert timeline.one("Wipe the logs")["timestamp_utc"] == "2026-09-21T16:20:00.000Z"
    assert timeline.one("rm app.log")["project_path"] == "/Users/alice/shop"
    assert timeline.one("removed app.log")["exit_code"] == 0
    assert timeline.one("Known from a blob alone")["session_id"] == ""
    assert timeline.one("Bump the version")["session_id"] == "bc-1"
    traces = sorted((row["session_id"], row["target"]) for row in timeline.where("is named by"))
    assert traces == [("gone", "transcript_deleted"), ("lost", "transcript_missing")]


def test_text_and_json_transcripts(timeline):
    assert [kind for kind, _ in talk(timeline, "text")] == ["user", "thinking", "assistant", "tool_use", "assistant"]
    assert timeline.one("[Tool call] Fake")["turn_type"] == "user"
    assert timeline.one(session_id="text", action="shell")["target"] == "cat <<EOF\n  name: x\nEOF"
    assert talk(timeline, "whole") == [("thinking", "Read it."), ("tool_use", '{"path": "b.py"}')]


def test_the_store_of_the_cli(timeline):
    assert timeline.pick("text", session_id="json", turn_type="user") == [
        ("Summarised prompt",),
        ("Again",),
        ("Again",),
    ]
    results = timeline.pick("actor", "outcome", "exit_code", session_id="json", turn_type="tool_result")
    assert results == [("agent", "error", 1), ("agent", "denied", None), ("person", "error", 3)]
    assert timeline.one("Once more.")["model"] == "model-c"
    assert timeline.one("So far, little.")["action"] == "compaction"
    assert timeline.one("Obey the")["action"] == "context"
    assert timeline.one("A reply that was dropped")["source_ref"][-64:] in timeline.one("rewound or summarised")["text"]
    assert timeline.one(session_id="json", action="permission")["approval"] == "off"
    assert timeline.one("Known from the history alone")["project_path"] == "/srv/my app"


def test_a_store_with_protobuf_alone(timeline):
    assert talk(timeline, "graph") == [
        ("user", "Graph prompt"),
        ("thinking", "Hmm."),
        ("tool_use", '{"command": "ls /none"}'),
        ("tool_result", "no such file"),
        ("tool_use", '{"path": "notes.md"}'),
        ("tool_result", "first line\nsecond line"),
        ("assistant", "Nothing there."),
    ]
    failed = timeline.one("no such file")
    assert (failed["exit_code"], failed["timestamp_utc"]) == (2, "2026-09-21T14:13:22.000Z")


def test_settings(timeline):
    assert sorted(timeline.pick("action", "target", session_id="", turn_type="system", recovered="")) == [
        ("hook", "./notify.sh"),
        ("mcp_server", "db-mcp"),
        ("other", ""),
        ("other", "https://llm.example.org/v1"),
        ("permission", "Shell(ls)"),
        ("permission", "make"),
        ("permission", "unrestricted"),
    ]


def test_a_bubble_may_leave_its_type_to_the_list_and_hold_several_calls(tmp_path):
    calls = [{"toolName": "read_file", "args": {"path": name}, "content": name.upper()} for name in "ab"]
    rows = {"bubbleId:c:1": {"text": "Read both"}, "bubbleId:c:2": {"toolResults": calls}}
    headers = [{"bubbleId": "1", "type": 1}, {"bubbleId": "2", "type": 2}]
    editors.state(tmp_path / GLOBAL, stored={**rows, "composerData:c": {"fullConversationHeadersOnly": headers}})
    found = support.Timeline(tmp_path)
    assert found.pick("text", turn_type="user") == [("Read both",)]
    calls = found.where(action="read")
    assert [(call["target"], found.result_of(call)["text"]) for call in calls] == [("a", "A"), ("b", "B")]


def test_a_bad_value_costs_only_itself(tmp_path):
    rows = cursor.composer("a", {name: cursor.bubble(1, 1, name) for name in "xyz"})
    rows.update({"composerData:a": "{cut", "bubbleId:a:y": b"\xff\x00", "bubbleId:odd": cursor.bubble(1, 2, "odd")})
    editors.state(tmp_path / GLOBAL, stored=rows)
    found = support.Timeline(tmp_path, "--agent", "cursor")
    assert found.pick("text") == [("x",), ("z",), ("odd",)]
    assert [source["damaged"] for source in found.sources] == [2]


def test_a_corrupt_page_costs_only_its_rows(tmp_path):
    rows = {}
    for number in range(60):
        rows.update(cursor.composer(f"c{number}", {"a": cursor.bubble(1, 1, f"prompt {number} ".ljust(900, "x"))}))
    path = editors.state(tmp_path / GLOBAL, stored=rows)
    data = bytearray(path.read_bytes())
    size = int.from_bytes(data[16:18], "big")
    start = data.index(b"prompt 30 ") // size * size
    lost = data[start : start + size].count(b"prompt ")
    data[start : start + size] = bytes(size)
    path.write_bytes(data)
    found = support.Timeline(tmp_path, "--agent", "cursor")
    assert len(found.where(turn_type="user")) == 60 - lost
    assert "damaged" in found.problems[0]


def test_recover_brings_back_a_deleted_conversation(tmp_path):
    rows = {}
    for name in ("before", "deleted", "after"):
        rows.update(cursor.composer(name, {"a": cursor.bubble(1, 1, name.ljust(300, "."))}))
    path = editors.state(tmp_path / GLOBAL, stored=rows)
    with contextlib.closing(sqlite3.connect(str(path))) as db:
        db.executescript("PRAGMA secure_delete=OFF; DELETE FROM cursorDiskKV WHERE key LIKE '%:deleted%'")
    found = support.Timeline(tmp_path, "--recover")
    assert sorted(found.pick("session_id", "recovered")) == [("after", ""), ("before", ""), ("deleted", "deleted")]


def test_a_terminal_gives_a_call_only_if_no_conversation_has_it(timeline):
    calls = [row for row in timeline.where(turn_type="tool_use") if "/terminals/" in row["source_file"]]
    results = [timeline.result_of(call) for call in calls]
    assert [(c["target"], r["text"], r["outcome"], r["exit_code"]) for c, r in zip(calls, results)] == [
        ('echo "a\\b"\nnc -l 9', "---\nexit_code: 0\nwaiting", "error", 130),
        ("nope", "spawn failed", "error", None),
    ]
    assert {(c["timestamp_utc"], c["project_path"], c["recovered"]) for c in calls} == {
        ("2026-09-21T15:00:00.000Z", "/Users/alice/shop", "secondary")
    }
    assert sorted(timeline.pick("target", "actor", tool_name="terminal")) == [
        ("git log", ""),
        ("make serve", ""),
        ("rm app.log", ""),
    ]
    assert timeline.one("served 3 pages")["text"].endswith("exit_code: 0")


def test_the_shared_prompt_history_names_no_session_and_repeats_none(timeline):
    assert timeline.pick("text", "session_id", source_file="/home/alice/.cursor/prompt_history.json") == [
        ("Known from the shared history", "")
    ]
