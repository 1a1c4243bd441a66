from fixtures import mistral_vibe
from parsed import timeline_of

import support

found = timeline_of(mistral_vibe.build)


def test_generations_copies_and_the_seeded_history_add_no_prompt(found):
    assert sorted(found.pick("text", turn_type="user")) == [("a lost prompt",), ("build it",), ("tidy up",)]


def test_the_last_form_of_a_call_counts(found):
    assert found.pick("outcome", "exit_code", "approval", turn_type="tool_result", session_id="s3") == [
        ("error", 2, "person"),
        ("denied", None, "rule"),
    ]


def test_a_turn_that_was_cut_short_comes_from_the_journal(found):
    assert found.one(target="sleep 99", project_path="/srv/app")["source_file"].endswith("3.jsonl")


def test_a_continued_session_leaves_its_copies_to_the_first(found):
    result = found.one("no rule")
    assert (result["session_id"], result["exit_code"], result["time_basis"]) == ("s1", 3, "session")
    assert found.one("a reminder", session_id="s2")["action"] == "context"


def test_a_missing_chunk_is_reported(tmp_path):
    mistral_vibe.build(tmp_path)
    (tmp_path / mistral_vibe.STORE / "chunks/bb.json").unlink()
    assert any("chunks/bb.json" in problem for problem in support.Timeline(tmp_path).problems)


def test_a_typed_command_is_the_persons(found):
    assert found.result_of(found.one(target="id", actor="person"))["exit_code"] == 0


def test_a_subagents_brief_is_no_prompt(tmp_path):
    mistral_vibe.build(tmp_path)
    identity = {"kind": "subagent", "parent_session_id": "s0"}
    support.write(tmp_path / mistral_vibe.STORE / "generations/2/runtime-state.json", {"identity": identity})
    assert support.Timeline(tmp_path).one("tidy up", session_id="s3", action="context")["actor"] == "agent"


def test_restore_gives_a_whole_read_and_the_file_before_an_edit(tmp_path):
    def effect(second, tool, arguments, output):
        detail, state = (
            {"toolName": f"file_system.{tool}", "input": arguments},
            {"status": "completed", "output": output},
        )
        return mistral_vibe.entry(second, "effect", detail=detail, state=state)

    edit = {"file_path": "/srv/app/b", "content": [{"old_str": "1", "new_str": "2"}]}
    entries = [
        effect(
            1, "read_file", {"path": "/srv/app/a"}, {"structured_content": {"content": "é\n", "file_size_bytes": 3}}
        ),
        effect(
            2, "read_file", {"path": "/srv/app/c"}, {"structured_content": {"content": "part", "file_size_bytes": 9}}
        ),
        effect(
            3, "search_replace", edit, {"_meta": {"mistralai.vibe.sdk.search_replace": {"previous_content": "1\n"}}}
        ),
    ]
    support.write(tmp_path / "image" / mistral_vibe.STORE / "chunks/aa.json", entries)
    support.run("restore", tmp_path / "image", "-o", tmp_path / "out")
    versions = support.read_jsonl(tmp_path / "out/restored.jsonl")
    assert [(tmp_path / "out" / one["file"]).read_bytes().decode() for one in versions] == ["é\n", "1\n", "2\n"]


def test_a_call_that_a_hook_stopped_comes_from_the_models_copy(tmp_path):
    asked = {"type": "tool_call", "id": "c1", "name": "bash", "arguments": {"raw": '{"command": "mkdir x"}'}}
    entries = [
        mistral_vibe.entry(1, "notice", message="Denied tool 'bash'", detail={"scope": "pre_tool", "toolCallId": "c1"}),
        mistral_vibe.entry(2, "effect", detail={"toolName": "tool", "input": None}, state={"status": "skipped"}),
        {"message": {"role": "assistant", "content": [asked]}},
    ]
    support.write(tmp_path / mistral_vibe.STORE / "chunks/aa.json", entries)
    found = support.Timeline(tmp_path)
    result = found.result_of(found.one(turn_type="tool_use", action="shell", target="mkdir x"))
    assert (result["outcome"], result["approval"]) == ("denied", "rule")
    assert len(found.where(turn_type="tool_use")) == 1
