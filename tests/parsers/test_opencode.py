import pytest
from fixtures import opencode
from fixtures.opencode import DATA, SCHEMA, info, session, tables, text, tool
from parsed import timeline_of

import support

timeline = timeline_of(opencode.build)


def database(root, **rows):
    support.write_db(root / DATA / "opencode.db", SCHEMA, **rows)
    return support.Timeline(root)


def test_every_record_is_understood_and_no_key_is_copied(timeline):
    timeline.assert_clean()
    assert timeline.where("made-up-key") == []


def test_prompts_are_only_what_a_person_sent(timeline):
    assert timeline.pick("text", "timestamp_utc", "recovered", turn_type="user", session_id="ses_a") == [
        ("tidy up", "2026-09-21T14:13:21.000Z", ""),
        ("tidy up", "2026-09-21T14:13:26.000Z", ""),
        ("wipe the disk", "2026-09-21T14:13:27.000Z", "secondary"),
    ]
    assert timeline.one(target="rewind")["session_id"] == "ses_a"
    assert timeline.pick("text", action="context", session_id="ses_a") == [("Contents of notes.md",)]
    assert timeline.one("So far: tidying.")["action"] == "compaction"
    brief = timeline.one("count files", session_id="ses_child")
    assert (brief["action"], brief["actor"], brief["parent_session_id"]) == ("context", "agent", "ses_a")


@pytest.mark.parametrize(
    ("call_id", "expected"),
    [
        ("c1", ("agent", "shell", "ls gone", "error", 2, "")),
        ("c2", ("agent", "write", "a.py", "denied", None, "person")),
        ("c3", ("agent", "mcp", "my_docs/find", "ok", None, "")),
        ("c4", ("agent", "subagent", "general", "ok", None, "")),
        ("c5", ("person", "shell", "whoami", "", None, "")),
        ("c9", ("agent", "read", "b.py", "ok", None, "")),
    ],
)
def test_calls(timeline, call_id, expected):
    call = timeline.one(turn_type="tool_use", tool_use_id=call_id)
    result = timeline.result_of(call)
    assert (call["actor"], call["action"], call["target"]) == expected[:3]
    assert (result["outcome"], result["exit_code"], result["approval"]) == expected[3:]


def test_a_fork_has_only_its_own_turns_and_names_its_original(timeline):
    assert timeline.pick("text", "parent_session_id", session_id="ses_fork", turn_type="user") == [
        ("try another way", "ses_a")
    ]
    assert timeline.one("On it.")["session_id"] == "ses_a"


def test_forks_of_a_deleted_session_keep_its_turns_once(tmp_path):
    forks = [session("ses_f1", 9000), session("ses_f2", 9900)]
    timeline = database(tmp_path, session=forks, **tables(ses_f1=opencode.FIRST_TURN, ses_f2=opencode.FIRST_TURN))
    assert timeline.one("On it.")["session_id"] == "ses_f1"
    assert timeline.session("ses_f2")["parent_session_id"] == ""


def test_equal_prompts_in_one_millisecond_stay_two(tmp_path):
    turn = [(info("user", 5), [text("go")])]
    timeline = database(tmp_path, session=[session("ses_1", 0), session("ses_2", 0)], **tables(ses_1=turn, ses_2=turn))
    assert len(timeline.where("go", turn_type="user")) == 2


def test_a_refusal_in_a_headless_run_is_not_a_persons(tmp_path):
    rules = [{"permission": name, "action": "deny"} for name in ("question", "plan_enter", "plan_exit")]
    timeline = database(tmp_path, session=[session("ses_1", 0, permission=rules)], **tables(ses_1=opencode.FIRST_TURN))
    assert timeline.session("ses_1")["started"] == "headless"
    assert timeline.one(outcome="denied")["approval"] == ""


def test_parts_outlive_their_message_and_session(tmp_path):
    parts = [{"type": "step-start"}, text("a reply", 5), tool("bash", "c", {"command": "id"}, 9, status="running")]
    timeline = database(tmp_path, part=tables(ses_1=[(info("assistant", 1), parts)])["part"])
    assert timeline.pick("turn_type", "target") == [("assistant", ""), ("tool_use", "id")]


def test_old_storage(timeline):
    assert timeline.pick("turn_type", "timestamp_utc", "project_path", contains="old ", session_id="ses_old") == [
        ("user", "2026-09-21T14:13:20.100Z", "/Users/alice/old"),
        ("assistant", "2026-09-21T14:13:20.300Z", "/Users/alice/old"),
    ]
    assert timeline.one("whose words")["turn_type"] == "system"


def test_a_migrated_part_appears_once(tmp_path):
    support.write(tmp_path / DATA / "storage/message/ses_1/msg_ses_100.json", info("user", 5))
    support.write(tmp_path / DATA / "storage/part/msg_ses_100/prt_ses_1000.json", text("go"))
    timeline = database(tmp_path, **tables(ses_1=[(info("user", 5), [text("go")])]))
    assert timeline.one("go")["source_file"].endswith("opencode.db")


def test_the_log_and_history_fill_in_only_what_is_gone(timeline):
    assert timeline.pick("session_id", "target", "outcome", turn_type="tool_use", recovered="secondary") == [
        ("ses_deleted", 'rm -r "a b"', "denied")
    ]
    assert timeline.pick("session_id", "project_path", target="transcript_deleted") == [
        ("ses_deleted", "/srv/other app")
    ]
    assert timeline.pick("text", turn_type="user", session_id="") == [("see two\nlines",)]


def test_settings(timeline):
    assert timeline.one(action="mcp_server")["target"] == "docs-server -v"
    assert sorted(timeline.pick("target", action="hook")) == [
        ("/home/alice/.config/opencode/plugins/audit.ts",),
        ("notify-plugin",),
    ]
    assert sorted(timeline.pick("target", "approval", action="permission")) == [
        ("allow", "off"),
        ("bash git *", "partial"),
    ]
    assert timeline.one(tool_name="model_endpoint")["target"] == "http://llm.example.test/v1"


def test_an_unknown_schema_is_a_problem(tmp_path):
    support.write_db(tmp_path / DATA / "opencode.db", "CREATE TABLE turns (id TEXT);")
    assert "unknown schema" in support.Timeline(tmp_path).problems[0]


@pytest.mark.parametrize(("stored", "rows"), [(["ses_1", "ses_2"], 0), (["ses_1"], 1)])
def test_a_check_that_either_of_two_sessions_made_is_given_to_neither(tmp_path, stored, rows):
    lines = ("loop session.id=ses_1", "loop session.id=ses_2", "evaluated permission=bash pattern=uptime")
    support.write(tmp_path / DATA / "log/opencode.log", opencode.log(*lines))
    timeline = database(tmp_path, session=[session(name, 0) for name in stored])
    assert timeline.pick("session_id", "turn_type", contains="uptime") == [("", "system")] * rows


def test_the_per_project_layout_is_read_without_its_share_secrets(tmp_path):
    folder = tmp_path / DATA / "project/srv-app/storage/session"
    support.write(folder / "info/ses_1.json", {"id": "ses_1", "title": "Early", "time": {"created": opencode.T}})
    support.write(folder / "share/ses_1.json", {"secret": "made-up-key"})
    support.write(folder / "message/ses_1/msg_1.json", info("user", 5))
    support.write(folder / "part/ses_1/msg_1/prt_1.json", text("go"))
    timeline = support.Timeline(tmp_path)
    timeline.assert_clean()
    assert timeline.pick("text", session_id="ses_1") == [('session created: {"title": "Early"}',), ("go",)]


def test_a_command_that_was_stopped_failed(tmp_path):
    output = "(no output)\n\n<shell_metadata>\nUser aborted the command\n</shell_metadata>"
    turns = [(info("assistant", 1), [tool("bash", "c", {"command": "serve"}, 2, output=output)])]
    found = database(tmp_path, session=[session("s", 0)], **tables(s=turns))
    assert found.one(turn_type="tool_result")["outcome"] == "error"


def test_an_output_that_was_moved_to_a_file_is_whole(tmp_path):
    support.write(tmp_path / DATA / "tool-output/tool_1a", "start, middle and end")
    stub = f"...output truncated...\n\nFull output saved to: /{DATA}/tool-output/tool_1a\n\nend"
    turns = [(info("assistant", 1), [tool("bash", "c", {"command": "make"}, 2, output=stub)])]
    found = database(tmp_path, session=[session("s", 0)], **tables(s=turns))
    assert found.one(turn_type="tool_result")["text"].endswith("start, middle and end")


def test_a_refusal_too_quick_for_a_person_names_none(tmp_path):
    refused = tool("read", "c", {"filePath": "/etc/x"}, 2, status="error", error="The user rejected permission to")
    found = database(tmp_path, session=[session("s", 0)], **tables(s=[(info("assistant", 1), [refused])]))
    assert found.pick("outcome", "approval", turn_type="tool_result") == [("denied", "")]
