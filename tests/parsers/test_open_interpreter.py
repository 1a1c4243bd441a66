from fixtures import open_interpreter
from parsed import timeline_of

timeline = timeline_of(open_interpreter.build, "--timezone", "+05:30")


def test_a_conversation_borrows_the_time_in_its_name(timeline):
    timeline.assert_clean()
    assert timeline.pick("turn_type", "action", "outcome", session_id=open_interpreter.NAME) == [
        ("user", "", ""),
        ("assistant", "", ""),
        ("tool_use", "code", ""),
        ("tool_result", "", ""),
        ("tool_use", "shell", ""),
        ("tool_result", "", "denied"),
    ]
    assert timeline.pick("timestamp_utc", "time_basis", text="Tidy up") == [("2026-10-01T10:00:00.000Z", "session")]
    assert timeline.result_of(timeline.one(target="dir"))["text"] == "3 files"


def test_ipython_adds_only_the_agents_lost_code(timeline):
    assert timeline.pick("text", recovered="secondary") == [('{"language": "python", "code": "lost()"}',)]


def test_the_rust_tool_and_settings(timeline):
    assert timeline.pick("agent", "action", target="uptime") == [("open-interpreter", "shell")]
    assert timeline.one(action="schedule")["target"] == "Send it"
    assert timeline.one(tool_name="auto_run")["approval"] == "off"
    assert not timeline.where("hunter2")
