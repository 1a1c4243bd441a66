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
