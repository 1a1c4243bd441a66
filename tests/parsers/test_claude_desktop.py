import shutil

import pytest
from fixtures import claude_desktop
from fixtures.claude_desktop import ACCOUNT, SESSION

import support


@pytest.fixture
def image(tmp_path):
    claude_desktop.build(tmp_path)
    return tmp_path


def test_the_audit_log_adds_only_what_the_transcript_lacks(image):
    found = support.Timeline(image)
    found.assert_clean()
    assert found.pick("text", "recovered", turn_type="user") == [
        ("Sort the receipts", ""),
        ("Now shred them", "secondary"),
    ]
    assert found.pick("text", turn_type="assistant") == [("Sorted.",)]
    call = found.one(turn_type="tool_use")
    assert (call["action"], call["target"], call["session_id"]) == ("shell", "ls mnt/Tax", SESSION)
    assert (call["project_path"], found.result_of(call)["text"]) == ("/Users/alice/Tax", "a.pdf")
    assert found.one("refused Write")["actor"] == "person"
    assert found.session(SESSION)["title"] == "Receipts"


def test_the_record_keeps_the_first_prompt_of_a_deleted_session(image):
    shutil.rmtree(str(image / ACCOUNT / SESSION))
    rows = support.Timeline(image).pick("text", "recovered", "time_basis", turn_type="user")
    assert rows == [("Sort the receipts", "secondary", "session")]


def test_settings_and_the_code_tab(image):
    found = support.Timeline(image)
    assert found.one(action="schedule")["target"] == "File the week's receipts."
    assert found.one(action="mcp_server")["target"] == "files.exe"
    assert found.one(user="bob", action="permission")["approval"] == "off"
    assert found.session("local_0b")["project_path"] == "C:\\src"
    assert not found.where("stored-credential")
