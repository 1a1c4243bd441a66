from fixtures import windsurf
from parsed import timeline_of

timeline = timeline_of(windsurf.build)


def test_settings_are_read_without_their_credentials(timeline):
    timeline.assert_clean()
    assert sorted(timeline.pick("target", session_id="")) == [("./check.sh",), ("https://db.example.org",)]
    assert timeline.where("made-up-credential") == []


def test_a_cascade_file_is_reported_as_encrypted(timeline):
    found = timeline.pick("session_id", "timestamp_utc", "time_basis", target="encrypted")
    assert found == [("locked", "2026-09-21T14:13:20.000Z", "file")]
    assert any("encrypted" in note for note in timeline.inventory["inputs"][0]["notes"])


def test_a_command_in_a_hook_transcript_is_not_blamed_on_the_agent(timeline):
    calls = [(call, timeline.result_of(call)) for call in timeline.where(session_id="hooked", turn_type="tool_use")]
    assert [(c["actor"], c["action"], c["target"], r["outcome"], r["exit_code"]) for c, r in calls] == [
        ("agent", "write", "/Users/alice/my app/a.py", "ok", None),
        ("", "shell", "make", "error", 2),
        ("agent", "shell", "halt", "denied", None),
        ("agent", "mcp", "memory", "error", None),
        ("agent", "other", "", "ok", None),
    ]


def test_the_tree_gives_each_message_once_and_marks_retries(timeline):
    assert timeline.pick("text", "project_path", session_id="s1", turn_type="user") == [("Build it", "C:\\app")]
    assert timeline.one("A first try")["source_ref"].endswith("message_id=retried")
    assert timeline.one("no longer has")["text"].endswith("messages retried")
    assert timeline.pick("outcome", "exit_code", session_id="s1", turn_type="tool_result") == [("error", 2)]
    assert timeline.one(action="permission")["approval"] == "off"
    assert timeline.one("removed from the list")["session_id"] == "s1"


def test_second_stores_fill_in(timeline):
    assert timeline.one(target="dir")["actor"] == "person"
    assert timeline.one("Known from the history")["recovered"] == "secondary"
    assert timeline.one("Exported prompt")["session_id"] == "exported"
    assert timeline.one("My session row is gone")["session_id"] == "orphan"
