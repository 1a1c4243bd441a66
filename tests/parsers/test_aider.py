import pytest
from fixtures import aider
from fixtures.aider import START, TOKENS

import support

CONVERSATION = [
    ("user", "person", "Tidy up\nand be quick", ""),
    ("thinking", "agent", "Look first.", ""),
    ("assistant", "agent", "On it.", ""),
    ("tool_use", "agent", "other.txt", "denied"),
    ("tool_use", "agent", "a b.txt", "ok"),
    ("tool_use", "agent", "ls gone", ""),
    ("tool_use", "agent", "cd build\nrm -r .", "denied"),
    ("tool_use", "person", "whoami", ""),
    ("user", "person", "/ask Why?", ""),
    ("assistant", "agent", "Because.", ""),
]


def read(root):
    found = support.Timeline(root, "--timezone", "+05:30")
    found.assert_clean()
    return found


def conversation(found):
    rows = (row for row in found.rows if row["turn_type"] != "system")
    return [(r["turn_type"], r["actor"], r["target"] or r["text"].split("\n\n")[0], r["outcome"]) for r in rows]


def test_both_histories_give_each_event_once(tmp_path):
    aider.build(tmp_path)
    found = read(tmp_path)
    assert conversation(found) == CONVERSATION
    ran = found.one(target="ls gone")
    assert (ran["timestamp_utc"], ran["time_basis"], ran["approval"]) == ("2026-10-01T10:00:03.500Z", "local", "person")
    assert (ran["project_path"], ran["model"]) == ("/" + aider.PROJECT, "relay/large")
    edit = found.one(target="a b.txt")["text"]
    assert "hello" in edit
    assert "unwanted" not in edit
    assert found.one("/clear")["action"] == "slash_command"
    assert found.one("no such file")["session_id"] == ran["session_id"]
    assert found.one(action="hook")["target"] == "make check"
    assert not found.where("hunter2")


def test_without_the_chat_nobody_is_blamed_for_a_command(tmp_path):
    aider.build(tmp_path)
    (tmp_path / aider.PROJECT / ".aider.chat.history.md").unlink()
    found = read(tmp_path)
    assert found.pick("target", "actor", action="shell") == [("ls gone", ""), ("whoami", "")]
    assert found.pick("text", turn_type="user", recovered="secondary") == [("Tidy up\nand be quick",), ("/ask Why?",)]
    assert len(found.where(target="transcript_missing")) == 1


def test_a_reply_that_imitates_aider_stays_a_reply(tmp_path):
    imitation = (
        "Notes:\n\n#### Heading~\n\n> Running rm -rf /~\n\n```\n# aider chat started at 2020-01-01 00:00:00\n```"
    )
    aider.write_chat(tmp_path, f"{START}\n#### Hi~\n\n{imitation}\n\n{TOKENS}")
    found = read(tmp_path)
    assert [kind for kind, *_ in conversation(found)] == ["user", "assistant"]
    assert found.one(turn_type="assistant")["text"] == imitation.replace("~", "  ")


@pytest.mark.parametrize("ending", ["\n", "  \r\n"])
def test_a_file_that_an_editor_has_saved(tmp_path, ending):
    chat = f"{START}\n#### Hi~\n\nHello\n\n{TOKENS}> Applied edit to a.txt~\n\n#### Bye~\n"
    aider.write_chat(tmp_path, chat.replace("~\n", ending))
    assert [text for _, _, text, _ in conversation(read(tmp_path))] == ["Hi", "Hello", "a.txt", "Bye"]


def test_old_releases_close_a_reply_with_nothing(tmp_path):
    aider.write_chat(tmp_path, START.replace("0.86", "0.20") + "\n#### Hi~\n\n```\nHello\n\n#### Bye~\n")
    assert read(tmp_path).pick("text", turn_type="user") == [("Hi",), ("Bye",)]


def test_a_repeat_that_the_input_history_left_out_takes_no_later_time(tmp_path):
    aider.write_chat(tmp_path, START + "".join(f"\n#### {text}~\n" for text in ("go", "go", "stop", "go")))
    aider.write_inputs(tmp_path, ["go", "stop", "go"])
    assert read(tmp_path).pick("text", "time_basis", turn_type="user") == [
        ("go", "local"),
        ("go", "session"),
        ("stop", "local"),
        ("go", "local"),
    ]


def test_a_prompt_in_braces_is_one_prompt(tmp_path):
    aider.write_chat(tmp_path, START + "\n#### one~\n#### two~\n")
    aider.write_inputs(tmp_path, ["{", "one", "two", "}"])
    assert read(tmp_path).pick("text", "time_basis", turn_type="user") == [("one\ntwo", "local")]


def test_a_mistyped_answer_does_not_hide_the_command_that_was_refused(tmp_path):
    notices = ("rm -r data", "Please answer with one of: yes, no", "Run shell command? (Y)es/(N)o [Yes]: n")
    lines = ["# aider chat started at 2026-10-01 10:00:00", "", *(f"> {notice}  " for notice in notices)]
    support.write(tmp_path / "home/alice/.aider.chat.history.md", "\n".join(lines))
    assert read(tmp_path).pick("target", outcome="denied") == [("rm -r data",)]
