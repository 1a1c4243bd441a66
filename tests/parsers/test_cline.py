import pytest
from fixtures import cline
from fixtures.cline import API, EXTENSION, UI, T, sent, shown
from parsed import timeline_of

import support

timeline = timeline_of(cline.build)


def task(root, ui=None, api=None):
    cline.task(root / EXTENSION / f"tasks/{T}", ui, api)
    timeline = support.Timeline(root)
    timeline.assert_clean()
    return timeline


def story(timeline):
    rows = [row for row in timeline.where(session_id=str(T)) if row["turn_type"] != "system"]
    return [(row["turn_type"], row["action"] or row["outcome"], row["exit_code"]) for row in rows]


STORY = [
    ("user", "", None),
    ("assistant", "", None),
    ("tool_use", "read", None),
    ("tool_result", "", None),
    *[("tool_use", "shell", None), ("tool_result", "error", 2)] * 2,
    ("tool_use", "write", None),
    ("tool_result", "denied", None),
    ("user", "", None),
    ("assistant", "", None),
]


def test_every_record_is_understood_and_no_key_is_copied(timeline):
    timeline.assert_clean()
    assert timeline.where("made-up-key") == []


@pytest.mark.parametrize(("ui", "api"), [(UI, API), (UI, None), (None, API), (UI, API[:1] + API[5:]), (UI, API[:4])])
def test_either_file_or_both_tell_the_story_once(tmp_path, ui, api):
    assert sorted(story(task(tmp_path, ui, api)), key=str) == sorted(STORY, key=str)


def test_a_task_has_the_interfaces_times_and_the_models_arguments(timeline):
    assert timeline.pick("text", "timestamp_utc", "project_path", turn_type="user", session_id=str(T)) == [
        ("fix @/build.xml", "2026-09-21T14:13:20.000Z", "c:/work/app (1)"),
        ("not there", "2026-09-21T14:13:24.200Z", "c:/work/app (1)"),
    ]
    commands = timeline.where(target="make && ls")
    assert [(call["timestamp_utc"][17:], timeline.result_of(call)["approval"]) for call in commands] == [
        ("22.000Z", "person"),
        ("23.000Z", "rule"),
    ]
    assert timeline.one(target="a.xml")["text"] == '{"path": "a.xml", "content": "<content>x</content>"}'


@pytest.mark.parametrize("content", ["<task>x</task>", "The user wrote:\n<feedback>\nx\n</feedback>"])
def test_tags_in_a_file_are_not_a_prompt(tmp_path, content):
    api = [*API[:2], sent("user", f"[read_file for 'build.xml'] Result:\n{content}")]
    assert len(task(tmp_path, api=api).where(turn_type="user")) == 1


def test_a_different_command_in_each_file_stays_two(tmp_path):
    timeline = task(tmp_path, [UI[0], shown(5, "command", "uptime")], [API[0], API[3]])
    assert sorted(timeline.pick("target", turn_type="tool_use")) == [("make && ls",), ("uptime",)]


def test_an_unknown_message_is_counted(tmp_path):
    cline.task(tmp_path / EXTENSION / "tasks/1", [UI[0], shown(1, "novelty")])
    assert [source["unknown"] for source in support.Timeline(tmp_path).sources] == [{"say:novelty": 1}]


def test_session(timeline):
    assert timeline.pick("text", "actor", "git_branch", turn_type="user", session_id="s1") == [
        ("tidy up", "person", "main")
    ]
    assert timeline.pick("action", "target", turn_type="tool_use", session_id="s1") == [
        ("shell", "id\nls gone"),
        ("write", "a.sh"),
        ("mcp", "docs/find"),
    ]
    assert timeline.pick("outcome", "exit_code", "approval", turn_type="tool_result", session_id="s1") == [
        ("error", 2, ""),
        ("denied", None, "person"),
    ]
    assert timeline.pick("text", action="context", session_id="s1") == [("To act mode.",), ("Loop detected.",)]
    assert timeline.one(action="permission", session_id="s1")["approval"] == "off"
    assert timeline.one("So far.")["action"] == "compaction"


def test_forks_and_subagents_name_their_parent(timeline):
    assert timeline.pick("session_id", "turn_type", "text", parent_session_id="s1") == [
        ("s1__agent_1", "system", "count files"),
        ("a-fork", "user", "another way"),
    ]


def test_second_stores_fill_in_only_what_is_gone(timeline):
    rows = timeline.where(recovered="secondary")
    assert sorted(row["target"] or row["text"] for row in rows) == ["deleted task", "faster", "rm x", "uptime", "wipe"]
    assert sorted(timeline.pick("session_id", target="transcript_deleted")) == [
        (str(T + 9),),
        (str(T + 30_000),),
        ("gone",),
    ]


def test_settings(timeline):
    assert sorted(timeline.pick("action", "tool_name", "target", session_id="")) == [
        ("hook", "PreToolUse", "/home/alice/Documents/Cline/Hooks/PreToolUse"),
        ("mcp_server", "docs", "docs-server"),
        ("permission", "yoloModeToggled", "yoloModeToggled"),
        ("schedule", "nightly", "update deps"),
    ]


@pytest.mark.parametrize(
    ("typed", "given", "prompts"),
    [
        ("/deploy now", "now", ["/deploy now"]),
        ("@problems", "Workspace Problems", ["@problems"]),
        ("a", "b", ["a", "b"]),
    ],
)
def test_a_prompt_that_was_rewritten_for_the_model_appears_as_typed(tmp_path, typed, given, prompts):
    timeline = task(tmp_path, [shown(0, "task", typed)], [sent("user", f"<task>\n{given}\n</task>")])
    assert sorted(row["text"] for row in timeline.where(turn_type="user")) == prompts


def test_results_in_a_request_go_to_the_calls_that_they_name(tmp_path):
    reads = [shown(n, "tool", {"tool": "readFile", "path": f"{n}.py"}) for n in (1, 2, 3)]
    request = "[read_file for '1.py'] Result:\none\n\n[read_file for '3.py'] Result:\nthree"
    timeline = task(tmp_path, [UI[0], *reads, shown(9, "api_req_started", {"request": request})])
    assert [timeline.result_of(timeline.one(target=path))["text"] for path in ("1.py", "3.py")] == ["one", "three"]
    assert len(timeline.where(turn_type="tool_result")) == 2


def test_a_reply_left_behind_by_streaming_appears_once(tmp_path):
    ui = [UI[0], shown(1, "text", "On"), shown(2, "text", "On it."), shown(3, "api_req_started", {})]
    timeline = task(tmp_path, [*ui, shown(4, "text", "On it.")])
    assert timeline.pick("text", turn_type="assistant") == [("On it.",), ("On it.",)]


def test_a_deleted_task_keeps_its_prompt_from_the_index_and_its_command_from_the_log(tmp_path):
    cline.build(tmp_path)
    support.write(tmp_path / cline.DATA / "state/taskHistory.json", [{"id": str(T + 30_000), "task": "check load"}])
    rows = support.Timeline(tmp_path).where(session_id=str(T + 30_000), recovered="secondary")
    assert [row["target"] or row["text"] for row in rows] == ["check load", "uptime"]


def test_a_broken_task_costs_no_other(tmp_path):
    support.write(tmp_path / EXTENSION / "tasks/0/ui_messages.json", "not JSON")
    cline.task(tmp_path / EXTENSION / "tasks/1", UI, [sent("assistant", cline.use("c", 5))])
    cline.task(tmp_path / EXTENSION / f"tasks/{T}", UI, API)
    timeline = support.Timeline(tmp_path)
    assert sorted(story(timeline), key=str) == sorted(STORY, key=str)
    assert len(timeline.where(session_id="1", action="shell")) == 2
    assert [problem for problem in timeline.problems if "tasks/0/" in problem]


@pytest.mark.parametrize(
    "content, failed, verdict",
    [
        ('{"error": "This tool call was rejected by the user and not executed."}', True, ("denied", "person")),
        ('{"content": [{"type": "text", "text": "found"}], "isError": false}', False, ("ok", "")),
        ('{"content": [{"type": "text", "text": "no such page"}], "isError": true}', False, ("error", "")),
    ],
)
def test_refusals_and_a_servers_answers(tmp_path, content, failed, verdict):
    answered = cline.message(1, "user", cline.answer("c", content, is_error=failed))
    cline.session(tmp_path / cline.DATA / "sessions", "s", [answered])
    assert support.Timeline(tmp_path).pick("outcome", "approval", turn_type="tool_result") == [verdict]


def test_the_input_historys_times_are_those_of_its_last_save(tmp_path):
    cline.session(tmp_path / cline.DATA / "sessions", "s", cline.MESSAGES[:1])
    typed = [{"prompt": text, "ts": T + 86_400_000} for text in ("tidy up", "only here")]
    support.write_jsonl(tmp_path / cline.DATA / "cache/user_input_history.jsonl", typed)
    rows = support.Timeline(tmp_path).pick("text", "time_basis", turn_type="user")
    assert rows == [("tidy up", "record"), ("only here", "session")]
