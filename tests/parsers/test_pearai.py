from fixtures import pearai

import support


def test_chat_search_pane_and_agent(tmp_path):
    pearai.build(tmp_path)
    timeline = support.Timeline(tmp_path)
    timeline.assert_clean()
    assert {row["agent"] for row in timeline.rows} == {"pearai"}
    assert [(row["turn_type"], row["target"] or row["text"]) for row in timeline.where(time_basis="session")][1:] == [
        ("user", "hello"),
        ("assistant", "Hello."),
        ("user", "search this"),
        ("user", "list"),
        ("thinking", "easy"),
        ("tool_use", "ls"),
    ]
    assert timeline.one("Hello.")["model"] == "m"
    assert timeline.one(action="mcp_server")["target"] == "serve"
