from fixtures import jetbrains_ai
from fixtures.jetbrains_ai import IDE
from parsed import timeline_of

import support

found = timeline_of(jetbrains_ai.build)


def said(found, session_id):
    rows = found.where(session_id=session_id)
    return [(row["turn_type"], row["target"] or row["text"]) for row in rows if row["turn_type"] != "system"]


def test_a_chat_that_two_releases_hold_appears_once(found):
    assert said(found, "c1") == [("user", "is a < b?\nsay so"), ("assistant", 'It is, "mostly" & café')]
    prompt = found.one("say so")
    assert (prompt["project_path"], prompt["time_basis"]) == ("/home/alice/app", "session")
    assert prompt["timestamp_utc"].startswith("2026-09-21T14:13:20")
    assert found.one("Answer briefly")["action"] == "context"
    assert found.one(action="mcp_server")["target"] == "ledger"


def test_an_agents_chat_and_a_command_with_no_exit_code(found):
    assert said(found, "c2")[:3] == [
        ("user", "run the tests"),
        ("assistant", "Running them now"),
        ("tool_use", "go test"),
    ]
    assert found.one("one test has failed")["outcome"] == ""


def test_a_chat_is_left_to_the_agent_that_it_drove_only_while_that_has_it(found, tmp_path):
    assert said(found, "c3") == [("user", "rename the store"), ("assistant", "Renamed")]
    jetbrains_ai.build(tmp_path)
    own = [{"kind": "UserPromptEvent", "prompt": "rename the store"}]
    support.write_jsonl(tmp_path / "home/alice/.junie/sessions" / jetbrains_ai.DRIVEN / "events.jsonl", own)
    both = support.Timeline(tmp_path)
    assert both.one("rename the store")["agent"] == "junie"
    assert both.one(jetbrains_ai.DRIVEN)["session_id"] == "c3"


def test_a_torn_file_keeps_its_whole_messages_and_says_so(tmp_path):
    text = jetbrains_ai.workspace(jetbrains_ai.PLAIN)
    support.write(tmp_path / IDE / "workspace/w1.xml", text[: text.index("mostly")])
    torn = support.Timeline(tmp_path)
    assert torn.pick("text", turn_type="user") == [("is a < b?\nsay so",)]
    assert any("not XML" in problem for problem in torn.problems)


def test_an_ide_with_no_chats_does_not_show_the_agent(tmp_path):
    support.write(tmp_path / IDE / "workspace/w1.xml", "<project />")
    support.write(tmp_path / "home/alice/.claude/settings.json", {})
    assert "jetbrains-ai" not in support.run("detect", tmp_path).out + support.Timeline(tmp_path).out
