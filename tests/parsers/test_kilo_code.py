from fixtures import kilo_code

import support


def test_the_database_and_the_older_tasks_are_both_read(tmp_path):
    kilo_code.build(tmp_path)
    timeline = support.Timeline(tmp_path)
    timeline.assert_clean()
    assert {row["agent"] for row in timeline.rows} == {"kilo-code"}
    assert timeline.pick("text", "recovered", turn_type="user") == [
        ("lost prompt", "secondary"),
        ("tidy up", ""),
        ("remove it", ""),
    ]
    assert timeline.pick("action", "target", turn_type="tool_use") == [("shell", "ls"), ("delete", "a.py")]
    assert timeline.pick("outcome", "exit_code", "approval", turn_type="tool_result") == [("ok", 0, "rule")]
    assert sorted(timeline.pick("tool_name", "approval", action="permission")) == [
        ("permission", "partial"),
        ("sandbox", ""),
    ]
