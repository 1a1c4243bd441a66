from fixtures import roo_code
from parsed import timeline_of

timeline = timeline_of(roo_code.build, "--agent", "roo-code")


def test_every_record_is_understood_and_no_key_is_copied(timeline):
    timeline.assert_clean()
    assert timeline.where("made-up-key") == []


def test_native_calls_are_joined_and_nobody_is_said_to_have_approved(timeline):
    calls = timeline.where(turn_type="tool_use")
    verdicts = [tuple(map(timeline.result_of(call).get, ("outcome", "exit_code", "approval"))) for call in calls]
    assert [(call["tool_use_id"], call["action"], call["target"], call["model"]) for call in calls] == [
        ("c1", "read", "a.py\nb.py", "m-1"),
        ("c2", "shell", "make", "m-1"),
        ("c3", "mcp", "docs/find", "m-1"),
    ]
    assert verdicts == [("", None, ""), ("ok", 0, ""), ("denied", None, "")]


def test_prompts_are_only_what_a_person_sent(timeline):
    assert timeline.pick("text", "project_path", turn_type="user", session_id="parent") == [
        ("tidy up", "/Users/alice/app"),
        ("not that", "/Users/alice/app"),
    ]
    assert timeline.one("count files", action="context")["parent_session_id"] == "parent"
    assert timeline.one("So far.")["action"] == "compaction"


def test_the_editors_database_has_a_deleted_task_and_the_settings(timeline):
    assert timeline.one("deleted task", turn_type="user")["recovered"] == "secondary"
    assert timeline.pick("session_id", target="transcript_deleted") == [("gone",)]
    assert timeline.one(tool_name="allowedCommands")["target"] == "*"
