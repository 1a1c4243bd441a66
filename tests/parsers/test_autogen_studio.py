from fixtures import autogen_studio

import support


def test_people_agents_and_runs_without_messages(tmp_path):
    autogen_studio.build(tmp_path)
    found = support.Timeline(tmp_path, "--timezone", "+02:00")
    assert found.pick("turn_type", "text", "recovered", session_id="autogen04202-1") == [
        ("user", "plot it", ""),
        ("tool_use", '{"code": "plot()"}', ""),
        ("tool_result", "NameError", ""),
        ("user", "try again", ""),
        ("assistant", "Plotted.", ""),
        ("user", "and again", "secondary"),
        ("assistant", "Again.", "secondary"),
        ("user", "once more", "secondary"),
        ("system", "no model", ""),
    ]
    assert found.pick("timestamp_utc", "time_basis", "model", "target", action="code") == [
        ("2026-10-01T09:30:00.250Z", "local", "model-a", "plot()")
    ]
    assert found.one(turn_type="tool_result")["outcome"] == ""


def test_a_teams_servers_and_endpoints(tmp_path):
    autogen_studio.build(tmp_path)
    found = support.Timeline(tmp_path)
    assert found.pick("target", session_id="") == [("files-server",), ("https://models.example",)]
    assert not found.where("made-up-secret")
