from fixtures import amp
from parsed import timeline_of
from tool_runs import runs

import support

timeline = timeline_of(amp.build)


def test_calls_appear_once_though_a_fork_repeats_them(timeline):
    assert runs(timeline, recovered="") == [
        ("shell", "false", "error", 1, ""),
        ("shell", "rm x", "denied", None, ""),
        ("shell", "id", "ok", 0, ""),
    ]
    assert timeline.one(target="id")["actor"] == "person"
    assert timeline.one(turn_type="tool_result", tool_use_id="false")["timestamp_utc"] == "2026-09-21T14:13:22.000Z"


def test_prompts(timeline):
    assert timeline.pick("text", "actor", "project_path", "git_branch", turn_type="user") == [
        ("tidy", "program", "/srv/café app", "dev"),
        ("deploy", "person", "/srv/web", ""),
    ]
    assert timeline.one("So far")["action"] == "compaction"
    assert timeline.one(target="ls")["actor"] == "person"


def test_a_thread_on_the_server_is_named(timeline):
    assert timeline.pick("session_id", target="transcript_missing") == [("T-3",)]


def test_settings(timeline):
    assert timeline.where("made-up-key") == []
    assert timeline.pick("target", "approval", user="bob") == [("docs-server", ""), ("amp.dangerouslyAllowAll", "off")]


def test_a_terminals_history_counts_where_the_thread_is_gone(timeline):
    rows = [row for row in timeline.where(turn_type="tool_use") if "/terminal/" in row["source_file"]]
    assert [(row["session_id"], row["target"], row["actor"], row["time_basis"]) for row in rows] == [
        ("T-3", "make", "", "record")
    ]


def test_a_subagents_calls_an_approval_and_what_was_never_sent(tmp_path):
    use = {"tool_name": "Bash", "input": {"cmd": "make"}, "status": "done", "result": {"exitCode": 2}}
    answer = amp.result("c1", status="done", result="It fails.", progress=[{"message": "", "tool_uses": [use]}])
    messages = [
        {"role": "assistant", "content": [{"type": "tool_use", "id": "c1", "name": "Task", "input": {"prompt": "go"}}]},
        {"role": "user", "content": [{**answer, "userInput": {"accepted": True}}]},
    ]
    queued = [{"queuedMessage": {"content": [{"type": "text", "text": "later"}]}}]
    thread = {"id": "T-1", "messages": messages, "queuedMessages": queued, "draft": "perhaps"}
    support.write(tmp_path / amp.DATA / "threads/T-1.json", thread)
    support.write(
        tmp_path / amp.DATA / "threads/T-2.json", {"id": "T-2", "originThreadID": "T-1", "messages": messages}
    )
    found = support.Timeline(tmp_path)
    assert runs(found, parent_session_id="T-1") == [("shell", "make", "error", 2, "")]
    assert runs(found, session_id="T-1") == [("subagent", "go", "ok", None, "person")]
    assert found.pick("tool_name", "text", actor="person") == [("queued_prompt", "later"), ("unsent_draft", "perhaps")]
