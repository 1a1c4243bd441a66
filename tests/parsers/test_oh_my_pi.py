from fixtures import oh_my_pi
from parsed import timeline_of

import support

found = timeline_of(oh_my_pi.build)


def test_only_the_persons_words_are_prompts(found):
    assert sorted(found.pick("text", "recovered", turn_type="user")) == [
        ("a lost prompt", "secondary"),
        ("tidy up", ""),
    ]
    assert found.one("go on with the list")["actor"] == found.one("find the tests")["actor"] == "agent"
    assert found.session("s1")["title"] == "Tidying"


def test_calls_appear_once_with_their_outcome(found):
    assert found.pick("action", "target", turn_type="tool_use") == [("shell", "ls x"), ("write", "a.txt")]
    results = found.pick("outcome", "exit_code", "approval", turn_type="tool_result")
    assert results == [("error", 2, ""), ("denied", None, "person")]
    assert not found.where("tool_execution_start")


def test_settings_come_without_their_key(found):
    assert found.one(action="permission")["approval"] == "partial"
    assert found.where(target="http://models.test") and not found.where("hush-1")


def test_a_moved_folder_is_not_taken_for_pis(tmp_path):
    oh_my_pi.build(tmp_path / "image")
    (tmp_path / "image/home/ann/.omp").rename(tmp_path / "image/home/ann/.other")
    assert support.run("collect", "-q", "--deep", "-r", tmp_path / "image", "-o", tmp_path / "out").code == 0
    assert support.Timeline(next((tmp_path / "out").glob("*.tar.gz"))).one(target="ls x")["agent"] == "oh-my-pi"


def test_a_write_to_a_tools_address_is_that_tools_call(tmp_path):
    calls = [
        *oh_my_pi.run("c1", "write", {"path": "xd://mcp__my_ledger_look_up", "content": '{"key": "k"}'}, "paid"),
        *oh_my_pi.run("c2", "write", {"path": "xd://ssh", "content": '{"command": "id"}'}, "uid=1"),
        *oh_my_pi.run("c3", "read", {"path": "https://example.test/a"}, "a page"),
    ]
    oh_my_pi.transcript(tmp_path / f"{oh_my_pi.SESSION}.jsonl", "s1", calls)
    support.write(tmp_path / oh_my_pi.AGENT / "mcp.json", {"mcpServers": {"my_ledger": {"command": "ledger"}}})
    assert support.Timeline(tmp_path).pick("action", "target", turn_type="tool_use") == [
        ("mcp", "my_ledger/look_up"),
        ("shell", "id"),
        ("web", "https://example.test/a"),
    ]


def test_restore_gives_a_whole_read_and_both_sides_of_an_edit(tmp_path):
    def read(size):
        return {"totalLines": 1, "displayContent": {"text": "é"}, "fileSize": size}

    calls = [
        *oh_my_pi.run("c1", "read", {"path": "a"}, "é", isError=False, details=read(3)),
        *oh_my_pi.run("c2", "read", {"path": "c"}, "é", isError=False, details=read(90)),
        *oh_my_pi.run("c3", "edit", {"path": "b"}, "done", isError=False, details={"oldText": "1", "newText": "2"}),
    ]
    oh_my_pi.transcript(tmp_path / f"image/{oh_my_pi.SESSION}.jsonl", "s1", calls)
    support.run("restore", tmp_path / "image", "-o", tmp_path / "out")
    versions = support.read_jsonl(tmp_path / "out/restored.jsonl")
    assert [(tmp_path / "out" / one["file"]).read_bytes().decode() for one in versions] == ["é\n", "1", "2"]
