"""files.jsonl, and the diffs that `show` prints."""

import pytest

import support
from file_stories import PROJECT, Story, files_of, stamp


def pick(lines, *names):
    return [tuple(line[name] for name in names) for line in lines]


def overwriting():
    detail = {"type": "update", "content": "a\nc\n", "originalFile": "a\nb\n", "structuredPatch": []}
    story = Story().prompt("go").write("f", "a\nc\n", detail=detail).edit("f", "c", "d").edit("f", "x", "y", fails=True)
    return story.add("attachment", attachment={"type": "file", "filename": "~/n.md", "content": {}})


def test_tools_and_attachments(tmp_path):
    lines = files_of(overwriting().save(tmp_path / "image"), tmp_path / "out")
    head = f"--- {PROJECT}/f\n+++ {PROJECT}/f\n"
    assert pick(lines, "path", "operation", "via", "outcome", "diff") == [
        (f"{PROJECT}/f", "modify", "tool", "ok", head + "@@ -1,2 +1,2 @@\n a\n-b\n+c\n"),
        (f"{PROJECT}/f", "modify", "tool", "ok", head + "@@\n-c\n+d\n"),
        (f"{PROJECT}/f", "modify", "tool", "error", ""),
        ("/home/ann/n.md", "read", "attachment", "ok", ""),
    ]
    rows = support.read_jsonl(tmp_path / "out/timeline.jsonl")
    assert set(pick(lines, "prompt_event_id", "model", "user")) == {(rows[0]["event_id"], "model-a", "ann")}
    assert lines[0]["event_id"] == rows[1]["event_id"]


@pytest.mark.parametrize(
    ("command", "wanted"),
    [
        ("cat a ../b 2> /dev/null", [("read", "shop/a"), ("read", "b")]),
        ("cd d && echo x > a && echo y >> a2", [("create", "shop/d/a"), ("create", "shop/d/a2")]),
        ("sed -i '' s/a/b/ a", [("modify", "shop/a")]),
        ("mv a b/", [("delete", "shop/a"), ("create", "shop/b/a")]),
        ("rm -r old", [("delete", "shop/old"), ("delete", "shop/old/seen")]),
        ("rm old/*.log", [("delete", "shop/old/*.log")]),
        ("echo 'rm a'; rm $WHAT; ssh far rm a", []),
    ],
)
def test_commands(tmp_path, command, wanted):
    story = Story().call("Read", {"file_path": "old/seen"}).run(command)
    lines = files_of(story.save(tmp_path / "image"), tmp_path / "out")[1:]
    assert pick(lines, "operation", "path", "via") == [(verb, "/srv/" + path, "command") for verb, path in wanted]


@pytest.mark.parametrize(
    "command",
    [
        "git status && cat f",
        "ls | head -n 1 f",
        "echo a>f",
        "git commit -m \"$(cat <<'EOF'\nx\nEOF\nrm f\nEOF\n)\"",
        "curl file:///f",
        "echo a\nrm f",
    ],
)
def test_a_command_that_starts_like_a_harmless_one_is_still_interpreted(tmp_path, command):
    lines = files_of(Story().run(command).save(tmp_path / "image"), tmp_path / "out")
    assert "f" in [line["path"].rpartition("/")[2] for line in lines]


def test_a_windows_file_has_one_path(tmp_path):
    story = Story(project="C:\\Work").call("Read", {"file_path": "c:/Work/Src/a.py"}).edit("src\\A.PY", "a", "b")
    lines = files_of(story.run("cat /c/work/src/a.py").save(tmp_path / "image"), tmp_path / "out")
    assert pick(lines, "path") == [("C:\\Work\\Src\\a.py",)] * 3


def test_a_subagent_keeps_the_prompt_that_it_was_started_under(tmp_path):
    Story().prompt("first").call("Task", {}).prompt("second").add("assistant", message={"content": "Yes."}).write(
        "g", "g"
    ).save(tmp_path / "image")
    helper = Story(second=2, isSidechain=True, agentId="h").prompt("brief")
    helper.second = 20
    lines = files_of(helper.write("f", "f").save(tmp_path / "image", "s1/subagents/agent-h"), tmp_path / "out")
    texts = {row["event_id"]: row["text"] for row in support.read_jsonl(tmp_path / "out/timeline.jsonl")}
    assert [(line["path"][-1], texts[line["prompt_event_id"]]) for line in lines] == [("g", "second"), ("f", "first")]


def test_a_filter_never_blames_an_earlier_prompt(tmp_path):
    story = Story().prompt("about f1").write("f1", "x").prompt("other").write("f2", "x").write("hidden", "x")
    lines = files_of(story.save(tmp_path / "image"), tmp_path / "out", "--match", r"f\d")
    assert [(line["path"][-2:], bool(line["prompt_event_id"])) for line in lines] == [("f1", True), ("f2", False)]
    assert b"hidden" not in (tmp_path / "out/edits.jsonl").read_bytes()


def test_a_report_alone_gives_the_same_again_and_a_timeline_says_what_it_lacks(tmp_path):
    image = overwriting().save(tmp_path / "image")
    lines = files_of(image, tmp_path / "report")
    assert files_of(tmp_path / "report", tmp_path / "again") == lines
    assert files_of(tmp_path / "report", tmp_path / "late", "--since", stamp(4))[0]["diff"] == lines[1]["diff"]
    support.run("timeline", image, "-o", tmp_path / "timeline", "--jobs", "1")
    assert len({(tmp_path / name / "timeline.jsonl").read_bytes() for name in ("report", "timeline")}) == 1
    assert files_of(tmp_path / "timeline", tmp_path / "less")[1] == lines[1]
    assert b"has no edits.jsonl" in (tmp_path / "less/inventory.json").read_bytes()


def test_a_damaged_line_of_saved_edits_costs_only_itself(tmp_path):
    lines = files_of(overwriting().save(tmp_path / "image"), tmp_path / "report")
    with open(str(tmp_path / "report/edits.jsonl"), "ab") as file:
        file.write(b'{"edits": 3}\n{"cut')
    assert files_of(tmp_path / "report", tmp_path / "again") == lines
    assert b"not a record of edits" in (tmp_path / "again/inventory.json").read_bytes()


def test_a_secret_that_only_an_original_holds_is_redacted_in_its_diff(tmp_path):
    secret = "vX9qL2mZ7rT4wK8p"
    detail = {"type": "update", "content": "", "originalFile": f"DB_PASSWORD={secret}\n", "structuredPatch": []}
    (line,) = files_of(Story().write(".env", "", detail=detail).save(tmp_path / "image"), tmp_path / "out", "--redact")
    assert "\n-DB_PASSWORD=" in line["diff"]
    assert [path.name for path in (tmp_path / "out").iterdir() if secret.encode() in path.read_bytes()] == []


@pytest.mark.parametrize(("command", "has_original"), [("report", True), ("timeline", False)])
def test_show_prints_edits_as_diffs(tmp_path, command, has_original):
    support.run(command, overwriting().save(tmp_path / "image"), "-o", tmp_path / "out", "--jobs", "1")
    shown = support.run("show", tmp_path / "out", "s1").out.replace("\r\n", "\n")
    assert ("    -c\n    +d\n" in shown, "    -b\n" in shown, "old_string" in shown) == (True, has_original, False)
