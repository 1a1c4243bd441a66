from fixtures import grok_build
from parsed import timeline_of

import support

found = timeline_of(grok_build.build)


def test_prompts_and_replies(found):
    assert sorted(found.pick("text", "recovered", turn_type="user")) == [("build it", ""), ("wipe it", "secondary")]
    assert found.one("a task has ended")["action"] == "context"
    assert found.pick("text", "project_path", turn_type="assistant") == [("On it right now", "/srv/my app")]


def test_outcomes_and_who_ran_each_command(found):
    calls = found.where(action="shell")
    assert [(call["target"], call["actor"], found.result_of(call)["outcome"]) for call in calls] == [
        ("make", "agent", "error"),
        ("rm -r out", "agent", "denied"),
        ("id", "person", "ok"),
    ]
    assert sorted(found.pick("session_id", "approval", action="permission")) == [("", "off"), ("s1", "off")]


def test_a_subagent_and_what_outlives_a_session(found):
    assert found.pick("action", "parent_session_id", session_id="s4") == [("context", "s1")]
    assert found.one("indexed words")["session_id"] == "s2"
    assert found.one(session_id="s3")["action"] == "session"


def test_restore_takes_the_copies_made_for_a_rewind(tmp_path):
    grok_build.build(tmp_path / "image")
    support.run("restore", tmp_path / "image", "-o", tmp_path / "out")
    (version,) = support.read_jsonl(tmp_path / "out/restored.jsonl")
    assert version["path"] == "/srv/my app/app.ini"
    assert (tmp_path / "out" / version["file"]).read_bytes() == b"port = 1\n"


def test_the_models_copy_alone_is_a_gap(tmp_path):
    grok_build.build(tmp_path)
    for name in ("s1", "s2"):
        support.write_jsonl(tmp_path / grok_build.FOLDER / name / "chat_history.jsonl", [{"type": "user"}])
    gaps = support.Timeline(tmp_path).inventory["inputs"][0]["gaps"]
    assert [gap["path"].split("/")[-2] for gap in gaps] == ["s2"]
