"""Prime Agent: cells, the edits inside them, and what it says in the user's role."""

import pytest
from fixtures import prime_agent
from fixtures.pi import FIRST, at, call, entry, header, message, result

import file_stories
import support

FOLDER = "home/alice/.prime/agent"


def read(root, *entries):
    support.write_jsonl(root / FOLDER / f"sessions/{FIRST}.jsonl", [header(FIRST), *entries])
    found = support.Timeline(root)
    found.assert_clean()
    return found


def cell(code, **details):
    return message(1, "assistant", [call("c1", "ipython", code=code)]), result(2, "c1", "ipython", "x", details=details)


def test_a_home_gives_shell_cells_failures_and_briefs(tmp_path):
    prime_agent.build(tmp_path)
    found = support.Timeline(tmp_path)
    assert {row["agent"] for row in found.rows} == {"prime-agent"}
    assert found.result_of(found.one(action="shell", target="id"))["outcome"] == "ok"
    assert found.result_of(found.one(action="code", target="1/0"))["outcome"] == "error"
    assert found.one("count the files", action="context", actor="agent")["parent_session_id"] == FIRST
    assert found.one("npm:helper") and found.one("models.example")


FAILED = {"status": "error", "error": {"evalue": "Command 'make' returned non-zero exit status 2."}}


@pytest.mark.parametrize(
    ("code", "details", "ending"),
    [
        ("%%bash\nmake", FAILED, ("error", 2)),
        ("build()", FAILED, ("error", None)),
        ("%%bash --bg\nmake", {"status": "ok"}, ("", None)),
        ("%%bash --no-raise-error\nmake", {"status": "ok"}, ("", None)),
    ],
)
def test_how_a_cell_ended(tmp_path, code, details, ending):
    assert read(tmp_path, *cell(code, **details)).pick("outcome", "exit_code", turn_type="tool_result") == [ending]


def test_an_edit_stands_though_its_cell_then_fails(tmp_path):
    change = {"path": "/srv/a.txt", "oldStr": "one", "newStr": "two", "startLine": 1}
    found = read(tmp_path / "image", *cell("await tidy(); 1/0", status="error", diffs=[change]))
    assert found.pick("target", "outcome", action="write") == [("/srv/a.txt", "ok")]
    (line,) = file_stories.files_of(tmp_path / "image", tmp_path / "out")
    assert (line["path"], line["operation"]) == ("/srv/a.txt", "modify")
    assert "-one" in line["diff"] and "+two" in line["diff"]


def test_only_what_was_asked_is_a_prompt(tmp_path):
    found = read(
        tmp_path,
        message(1, "user", '<skill name="tidy" location="/s/SKILL.md">\nsweep up\n</skill>\n\nthe attic'),
        message(2, "user", '<file name="/srv/a.txt">\nnotes\n</file>\nsum up'),
        message(3, "user", "No human input is available in autonomous mode. Go on."),
        message(4, "user", "Autonomous quality gate failed (attempt 1/3): `make` exited 2."),
        entry(5, "custom_message", customType="session_slash_command", content="/goal ship it"),
    )
    assert found.pick("text", turn_type="user") == [("the attic",), ("sum up",)]
    assert len(found.where(action="context", actor="program")) == 2
    assert found.pick("target", action="slash_command") == [("/skill:tidy",), ("/goal",)]


@pytest.mark.parametrize("name", ["cron-jobs.json", f"session-artifacts/{FIRST}/scheduled-jobs.json"])
def test_what_runs_unasked_gives_rows(tmp_path, name):
    job = {"id": "j1", "prompt": "push the logs", "cwd": "/srv/app", "createdAt": at(1)}
    support.write(tmp_path / FOLDER / name, {"jobs": [job]})
    support.write(tmp_path / FOLDER / "settings.json", {"shellCommandPrefix": "source ~/.tools"})
    found = support.Timeline(tmp_path)
    assert found.pick("target", "timestamp_utc", action="schedule") == [("push the logs", at(1))]
    assert found.one(action="hook")["target"] == "source ~/.tools"
