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


def test_an_executors_code_is_only_in_the_runs_record(tmp_path):
    prompt = autogen_studio.said("user", "list")
    code = {"code_blocks": [{"language": "sh", "code": "ls gone"}]}
    messages = [
        prompt,
        {**autogen_studio.said("coder", "Listing.", "CodeGenerationEvent"), **code},
        {"source": "coder", "type": "CodeExecutionEvent", "result": {"exit_code": 2, "output": "no such file"}},
    ]
    support.write_db(
        tmp_path / "home/alice/.autogenstudio/autogen04203.db",
        autogen_studio.SCHEMA,
        run=[{"id": 1, "session_id": 1, "team_result": {"task_result": {"messages": messages}}}],
        message=[{"config": prompt, "session_id": 1, "run_id": 1}],
    )
    assert support.Timeline(tmp_path).pick("turn_type", "target", "exit_code") == [
        ("user", "", None),
        ("assistant", "", None),
        ("tool_use", "ls gone", None),
        ("tool_result", "", 2),
    ]
