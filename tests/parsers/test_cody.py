import pytest
from fixtures import cody, editors
from parsed import timeline_of

import support

timeline = timeline_of(cody.build)


def test_no_credential_is_copied(timeline):
    timeline.assert_clean()
    assert timeline.one(action="mcp_server")["target"] == "db-mcp"
    assert timeline.where("made-up-credential") == []


def test_prompts_take_the_time_of_their_chat_and_the_backup_adds_a_deleted_one(timeline):
    assert timeline.pick("text", "timestamp_utc", "time_basis", "recovered", turn_type="user")[:3] == [
        ("Build it", "2025-07-23T09:00:00.000Z", "session", "secondary"),
        ("Build it", "2025-07-24T17:07:57.000Z", "session", ""),
        ("From JetBrains", "2025-07-25T08:00:00.000Z", "session", ""),
    ]


def test_a_result_is_not_a_prompt(timeline):
    result = timeline.result_of(timeline.one(action="shell", target="make"))
    assert (result["outcome"], result["exit_code"], result["model"]) == ("error", 2, "model-a")
    assert timeline.one("tool output")["action"] == "context"


def test_the_early_xml(timeline):
    assert timeline.pick("turn_type", "text", session_id="early") == [("user", "Is 1 < 2?"), ("assistant", "Yes.")]


@pytest.mark.parametrize("editor", ["Code", "Cursor", "Windsurf", "PearAI", "Kiro", "Antigravity"])
def test_both_extensions_are_found_in_every_editor(tmp_path, editor):
    items = {
        "sourcegraph.cody-ai": {cody.HISTORY: cody.history({cody.STARTED: [cody.turn({"text": "To Cody"})]})},
        "rjmacarthy.twinny": {"twinny.conversations": {"a": {"messages": [{"role": "user", "content": "To Twinny"}]}}},
    }
    editors.state(tmp_path / "home/alice/.config" / editor / "User/globalStorage/state.vscdb", items)
    assert support.Timeline(tmp_path).pick("agent", "text") == [("cody", "To Cody"), ("twinny", "To Twinny")]
    assert support.Timeline(tmp_path, "--agent", "cody").pick("text") == [("To Cody",)]
