import subprocess

import pytest
from fixtures import codex_cli as codex
from fixtures.codex_cli import THREAD, call, event, header, item, message, output, ran, shown, stamped, turn
from parsed import timeline_of

import support

FORK = "019c0000-0000-7000-8000-000000000009"

timeline = timeline_of(codex.build, "--timezone", "+05:30")


def read(root, *lines):
    codex.write_rollout(root / "home/alice/.codex", THREAD, stamped([header(THREAD), *lines]))
    found = support.Timeline(root)
    found.assert_clean()
    return found


def test_each_event_of_a_thread_appears_once_across_all_stores(timeline):
    timeline.assert_clean()
    rows = [row for row in timeline.where(session_id=THREAD) if row["turn_type"] != "system"]
    assert [(row["turn_type"], row["target"] or row["outcome"] or row["text"]) for row in rows] == [
        ("user", "Tidy up"),
        ("thinking", "Look first.\n\nThen act."),
        ("assistant", "On it."),
        ("tool_use", "ls gone"),
        ("tool_result", "error"),
        ("tool_use", "a b.txt"),
        ("tool_result", "ok"),
        ("tool_use", "tickets/close"),
        ("tool_result", "error"),
        ("tool_use", "whoami"),
        ("tool_result", "ok"),
    ]
    assert {(row["project_path"], row["git_branch"], row["model"], row["recovered"]) for row in rows} == {
        (codex.PROJECT, "main", "gpt-5", "")
    }
    assert timeline.one(target="whoami")["actor"] == "person"
    assert timeline.session(THREAD)["title"] == "Spring cleaning"


def test_injected_text_summaries_and_briefs_are_system_rows(timeline):
    assert timeline.one("Be brief.")["action"] == "context"
    assert timeline.one("So far: tidied.")["action"] == "compaction"
    assert timeline.one("rewound")["action"] == "session"
    brief = timeline.one("Check the tests")
    assert (brief["turn_type"], brief["actor"], brief["parent_session_id"]) == ("system", "agent", THREAD)


def test_a_deleted_rollout_leaves_its_conversation_and_a_trace(timeline):
    assert timeline.pick("text", "recovered", "project_path", session_id=codex.GONE, turn_type="user") == [
        ("Wipe the logs", "secondary", codex.PROJECT),
        ("And the backups", "secondary", codex.PROJECT),
    ]
    assert timeline.result_of(timeline.one(target="rm -r logs"))["exit_code"] == 0
    assert timeline.pick("session_id", target="transcript_deleted") == [(codex.GONE,)]


def test_older_generations(timeline):
    assert timeline.one("Count files")["actor"] == "program"
    assert timeline.one("Counting.")["project_path"] == "C:\\work\\shop"
    result = timeline.result_of(timeline.one(target="dir"))
    assert (result["text"], result["outcome"]) == ("3 files", "ok")
    assert timeline.one(session_id=codex.OLD, action="permission")["approval"] == "off"
    early = timeline.one("Add a file", turn_type="user")
    assert (early["timestamp_utc"], early["time_basis"]) == ("2026-10-01T10:00:00.000Z", "session")
    assert early["project_path"] == "/Users/alice/site"
    assert timeline.pick("action", "target", session_id=codex.EARLY, turn_type="tool_use") == [("write", "a b.txt")]


def test_settings_without_credentials(timeline):
    assert timeline.one(action="mcp_server")["target"] == "npx tickets-mcp"
    assert sorted(timeline.pick("target", action="hook")) == [("./sync",), ("notify-send done",)]
    assert timeline.one(tool_name="model_endpoint")["target"] == "https://relay.example.test/v1"
    assert timeline.one(tool_name="approval_policy")["approval"] == "off"
    assert timeline.one("curl", tool_name="rule")["approval"] == "partial"
    assert not timeline.where("hunter2")


@pytest.mark.parametrize(
    ("text", "verdict"),
    [
        ("Wall time: 1 seconds\nProcess exited with code 0\nOutput:\nExit code: 9\nrejected by user", ("ok", 0, "")),
        ("Wall time: 1 seconds\nOutput:\nProcess exited with code 0\n", ("", None, "")),
        ("exec command rejected by user", ("denied", None, "person")),
        ('exec_command failed: CreateProcess { message: "Rejected(\\"rejected by user', ("denied", None, "person")),
        ('exec_command failed: CreateProcess { message: "Rejected(\\"`rm` rejected: no', ("denied", None, "rule")),
        ("apply_patch verification failed: no file", ("error", None, "")),
        ("something else", ("", None, "")),
    ],
)
def test_outcomes_come_from_the_header_alone(tmp_path, text, verdict):
    found = read(tmp_path, call("c", "exec_command", {"cmd": "x"}), output("c", text))
    assert found.pick("outcome", "exit_code", "approval", turn_type="tool_result") == [verdict]


def test_a_command_that_outlasts_its_call_gets_its_end(tmp_path):
    running = "Wall time: 1 seconds\nProcess running with session ID 4\nOutput:\none\n"
    found = read(tmp_path, call("c", "exec_command", {"cmd": "x"}), output("c", running), ran("c", "x", "one\ntwo", 3))
    assert found.pick("text", "exit_code", turn_type="tool_result") == [(running, None), ("two", 3)]


def test_commands_run_from_code_are_shell_rows(tmp_path):
    found = read(tmp_path, item("custom_tool_call", call_id="c", name="exec", input="run()"), ran("n", "id", "0", 0))
    assert found.pick("action", "target", turn_type="tool_use") == [("code", ""), ("shell", "id")]


def test_the_screen_copy_fills_in_for_a_missing_line(tmp_path):
    typed = "<environment_context>typed to hide</environment_context>"
    lines = [message("user", typed), event("user_message", message=typed), event("agent_message", message="Cut off")]
    found = read(tmp_path, *lines)
    assert found.one(turn_type="user")["text"] == typed
    assert found.one(turn_type="assistant")["text"] == "Cut off"


def test_repeats_and_reused_ids_stay_apart(tmp_path):
    once = [
        message("user", "again"),
        event("user_message", message="again"),
        event("agent_message", message="ok"),
        message("assistant", "ok"),
        call("call_0", "exec_command", {"cmd": "ls"}),
        output("call_0", "same"),
    ]
    found = read(tmp_path, *once, *once)
    kinds = [row["turn_type"] for row in found.rows if row["turn_type"] != "system"]
    assert kinds == ["user", "assistant", "tool_use", "tool_result"] * 2


@pytest.mark.parametrize("order", [1, -1])
def test_a_search_is_one_call_in_either_order(tmp_path, order):
    action = {"type": "search", "query": "tides"}
    lines = [shown("WebSearch", id="w", query="tides", action=action), item("web_search_call", action=action)]
    assert read(tmp_path, *lines[::order]).pick("action", "target", turn_type="tool_use") == [("web", "tides")]


def test_what_an_editor_adds_is_not_the_prompt(tmp_path):
    text = "# Context from my IDE setup:\n\n## Open tabs:\n- a.py\n\n## My request for Codex:\nFix it\n"
    found = read(tmp_path, message("user", text), event("user_message", message=text))
    assert found.pick("text", turn_type="user") == [("Fix it",)]
    assert found.one("Open tabs")["action"] == "context"


@pytest.mark.parametrize("parent_is_kept", [True, False])
def test_a_fork_does_not_repeat_the_history_that_it_copied(tmp_path, parent_is_kept):
    folder = tmp_path / "home/alice/.codex"
    history = [header(THREAD), turn(), message("user", "First"), call("c", "exec_command", {"cmd": "ls"})]
    cut = event("turn_aborted", reason="interrupted")
    own = [cut, event("task_started", turn_id="019d0000-0000-7000-8000-000000000001"), message("user", "Second")]
    if parent_is_kept:
        codex.write_rollout(folder, THREAD, stamped(history))
    codex.write_rollout(folder, FORK, stamped([header(FORK, forked_from_id=THREAD), *history, *own], 30, step=0))
    found = support.Timeline(tmp_path)
    assert sorted(found.pick("text", "session_id", "parent_session_id", "time_basis", turn_type="user")) == [
        ("First", THREAD, "", "record" if parent_is_kept else "session"),
        ("Second", FORK, THREAD, "record"),
    ]
    assert found.one(target="ls")["session_id"] == THREAD
    assert not found.where("aborted")


def test_a_compressed_rollout(tmp_path):
    path = codex.write_rollout(tmp_path / "home/alice/.codex", THREAD, stamped(codex.CURRENT))
    subprocess.run([support.need("zstd"), "-q", "--rm", str(path)], check=True)
    assert support.Timeline(tmp_path).one(turn_type="user")["source_file"].endswith(".jsonl.zst")


def test_the_first_releases_wrote_one_document(tmp_path):
    document = {"session": {"id": "abc", "timestamp": "2025-04-20T10:00:00Z"}, "items": [message("user", "Hi")[1]]}
    support.write(tmp_path / "home/alice/.codex/sessions/rollout-2025-04-20-abc.json", document)
    found = support.Timeline(tmp_path)
    assert found.pick("session_id", "timestamp_utc", turn_type="user") == [("abc", "2025-04-20T10:00:00.000Z")]


def test_carved_lines_meet_their_live_copies(tmp_path):
    path = codex.write_rollout(tmp_path / "image/home/alice/.codex", THREAD, stamped(codex.CURRENT))
    raw = support.write(tmp_path / "raw", b"\0" * 99 + path.read_bytes() + b'{"timestamp":"x","type":"message"}\n')
    assert support.Timeline("--carve", raw).pick("text", "session_id", turn_type="user") == [("Tidy up", THREAD)]
    assert not support.Timeline(tmp_path / "image", "--carve", raw).where(recovered="carved")


def test_an_unknown_record_is_counted(tmp_path):
    codex.write_rollout(tmp_path / "home/alice/.codex", THREAD, stamped([header(THREAD), item("hologram")]))
    assert [source["unknown"] for source in support.Timeline(tmp_path).sources] == [{"response_item/hologram": 1}]


def test_machine_policy(tmp_path):
    support.write(tmp_path / "etc/codex/managed_config.toml", codex.CONFIG)
    assert read(tmp_path).one(action="mcp_server")["source_file"] == "/etc/codex/managed_config.toml"


def test_what_was_cut_from_the_model_s_copy_of_an_output_is_kept(tmp_path):
    printed, head = "start " + "middle " * 20 + "end", "Process exited with code 0\nOutput:\n"
    found = read(
        tmp_path,
        call("c1", "exec_command", '{"cmd": "cat big"}'),
        ran("c1", "cat big", printed, 0),
        output("c1", head + "start…20 tokens truncated…end"),
    )
    assert found.one(turn_type="tool_result")["text"].endswith(printed)


@pytest.mark.parametrize(
    ("provenance", "shown_as"),
    [({"type": "model", "model": "gpt-5"}, []), (None, []), ({"type": "custom"}, ["system"])],
)
def test_base_instructions_have_a_row_only_if_someone_replaced_the_vendor_s(tmp_path, provenance, shown_as):
    """A rollout with no prompt, as a subagent's is, is searched for text that was missed."""
    start = header(THREAD, base_instructions={"text": "Answer in rhyme.", "provenance": provenance})
    codex.write_rollout(tmp_path / "home/alice/.codex", THREAD, stamped([start, message("assistant", "Done, my son.")]))
    found = support.Timeline(tmp_path)
    found.assert_clean()
    assert [row["turn_type"] for row in found.where("Answer in rhyme.")] == shown_as
