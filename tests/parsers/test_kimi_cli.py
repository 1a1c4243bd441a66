from fixtures import kimi_cli
from parsed import timeline_of

found = timeline_of(kimi_cli.build)


def test_the_context_adds_only_what_the_events_lack(found):
    assert found.one("tidy up", project_path="/srv/app")["time_basis"] == "record"
    assert found.one("Looking.")["source_file"].endswith("wire.jsonl")
    assert found.result_of(found.one(target="ls x"))["exit_code"] == 2
    assert found.one("only in the context", session_id="s2")["time_basis"] != "record"


def test_a_refusal_and_its_words(found):
    result = found.result_of(found.one(action="write"))
    assert (result["outcome"], result["approval"]) == ("denied", "person")
    assert found.one(turn_type="user", text="keep it")["actor"] == "person"


def test_a_subagent_without_a_log_is_read_from_its_parents(found):
    assert found.one(target="id")["session_id"] == "s1/a1"


def test_the_state_never_shows_that_approvals_were_on(found):
    assert found.pick("session_id", "approval", action="permission") == [("s2", "off")]
