from fixtures import llm
from parsed import timeline_of

found = timeline_of(llm.build)


def test_a_message_that_two_threads_share_is_in_both(found):
    assert found.pick("session_id", "timestamp_utc", text="tidy up") == [
        ("t1", "2026-10-01T09:00:00.000Z"),
        ("t2", "2026-10-01T09:02:00.000Z"),
    ]


def test_a_reply_is_dated_at_the_end_of_its_request(found):
    call = found.one(target="ls x")
    assert (call["timestamp_utc"], found.result_of(call)["outcome"]) == ("2026-10-01T09:00:02.000Z", "error")


def test_a_message_without_a_turn_is_kept_without_a_session(found):
    assert found.one("its turn is gone", session_id="")["time_basis"] != "record"


def test_the_tables_of_earlier_releases(found):
    assert found.pick("text", session_id="old") == [("all: app",), ("build it",), ("Built.",)]


def test_settings(found):
    assert found.where(target="logs-off") and found.where(target="http://models.test/v1")
