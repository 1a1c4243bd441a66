from fixtures import twinny
from parsed import timeline_of

timeline = timeline_of(twinny.build, "--timezone", "+02:00")


def test_the_provider_is_named_without_its_key(timeline):
    timeline.assert_clean()
    assert timeline.one(tool_name="model_endpoint")["target"] == "http://llm.example.org:8080"
    assert timeline.one(action="permission")["approval"] == "partial"
    assert timeline.where("made-up-credential") == []


def test_version_3_has_html_prompts_and_no_time(timeline):
    assert timeline.pick("turn_type", "text", "time_basis", session_id="old") == [
        ("user", "Is a < b\nin @a.py?", "file"),
        ("thinking", "Compare.", "file"),
        ("assistant", "Yes.", "file"),
    ]


def test_the_open_chat_is_read_once_with_its_steps(timeline):
    assert timeline.pick("text", session_id="new", turn_type="user") == [("Build it",), ("Stop that",)]
    assert timeline.pick("outcome", session_id="new", turn_type="tool_result") == [("error",), ("denied",)]


def test_what_outlives_a_chat(timeline):
    logged = timeline.pick("target", "timestamp_utc", "time_basis", action="shell", recovered="secondary")
    assert logged == [("git push", "2026-09-21T14:13:22.000Z", "local")]
    assert timeline.pick("target", "project_path", tool_name="changes") == [("a.py", "/Users/alice/app")]
    assert timeline.pick("text", session_id="r1") == [("Relayed",), ("Heard.",)]
