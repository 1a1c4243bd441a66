from fixtures import shellgpt
from parsed import timeline_of

found = timeline_of(shellgpt.build)


def test_a_turns_text_is_put_back_between_its_calls(found):
    rows = found.where(session_id="work")
    assert [
        row["text"] if row["turn_type"] in ("user", "assistant") else row["outcome"] or row["action"] for row in rows
    ] == [
        *("tidy up", "Looking.", "shell", "error", "Again.", "shell", "ok", "All tidy."),
        *("thanks", "Welcome."),
    ]


def test_each_turn_is_dated_by_a_file(found):
    assert found.pick("timestamp_utc", "time_basis", turn_type="user") == [
        ("2026-09-21T14:13:20.000Z", "session"),
        ("2026-09-21T14:23:20.000Z", "file"),
    ]


def test_a_cached_reply_appears_only_if_no_chat_has_it(found):
    assert found.pick("text", recovered="secondary") == [("A lone reply.",)]


def test_an_older_call_is_joined_by_order(found):
    assert found.result_of(found.one(target="dir"))["exit_code"] == 0


def test_settings_give_no_credential(found):
    assert found.pick("target", tool_name="model_endpoint") == [("http://llm.example.test",)]
    assert not found.where("made-up-key")
