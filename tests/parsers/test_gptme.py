from fixtures import gptme
from parsed import timeline_of

found = timeline_of(gptme.build)


def test_the_log_of_events_gives_the_offset_and_no_second_row(found):
    prompt = found.one("tidy up", project_path="/srv/app")
    assert (prompt["timestamp_utc"], prompt["time_basis"]) == ("2026-10-01T09:00:01.000Z", "record")
    assert found.pick("text", turn_type="user") == [("tidy up",), ("write the notes",)]
    assert found.one(action="permission")["approval"] == "off"


def test_only_what_gptme_would_run_is_a_call(found):
    assert found.pick("target", turn_type="tool_use") == [("ls x",), ("notes.md",), ("rm -r y",)]
    assert found.one("look first")["turn_type"] == "thinking"
    assert found.one("Looking.")["text"] == "Looking."
    assert found.one("shown only")["turn_type"] == "assistant"


def test_results_join_their_calls_with_or_without_ids(found):
    results = [found.result_of(call) for call in found.where(turn_type="tool_use")]
    assert [(row["outcome"], row["exit_code"]) for row in results] == [("error", 2), ("ok", None), ("denied", None)]
    assert found.one("a hint")["action"] == "context"
