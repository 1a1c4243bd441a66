from fixtures import crewai
from parsed import timeline_of

found = timeline_of(crewai.build, "--timezone", "+02:00")


def test_each_step_of_the_run_appears_once(found):
    rows = [row for row in found.where(session_id="t0") if row["turn_type"] != "system"]
    assert [(row["turn_type"], row["target"] or row["text"], row["outcome"]) for row in rows] == [
        ("user", "tidy up", ""),
        ("tool_use", "ls", ""),
        ("tool_result", "a.py", ""),
        ("assistant", "All tidy.", ""),
        ("user", "report", ""),
        ("thinking", "Thought: look", ""),
        ("tool_use", "a.py", ""),
        ("tool_result", "Error executing tool: no", "error"),
        ("thinking", "Thought: enough", ""),
        ("assistant", "Nothing to report.", ""),
    ]


def test_only_the_answer_has_a_time_of_its_own_which_is_utc(found):
    assert found.pick("timestamp_utc", "time_basis", text="All tidy.") == [("2026-09-21T10:00:00.000Z", "record")]
    assert found.pick("time_basis", "actor", "project_path", text="tidy up") == [("session", "program", "")]


def test_a_flows_states_are_kept(found):
    assert found.pick("tool_name", "text", session_id="f1") == [("begin", '{"n": 1}')]
