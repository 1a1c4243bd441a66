"""A read is the file only if the agent showed all of it. Each agent has its own frame, and its own notice of a cut."""

import json

import pytest
from doubleagent.core.timeline import plugins

PATH = {"path": "a.txt"}
FILE = "one\n\n3\tthree\n"
NUMBERED = "1\tone\n2\t\n3\t3\tthree"
VIEW, SHOWN = {"command": "view", "security_risk": "LOW", **PATH}, "Here's the result of running `cat -n` on a.txt:\n"


def hermes(content, truncated=False):
    return json.dumps({"content": content, "truncated": truncated})


WHOLE = [
    ("cline", "read_files", {"files": [PATH]}, "1 | one\n2 | \n3 | 3\tthree"),
    ("continue", "Read", PATH, f"Content of a.txt:\n{FILE}"),
    ("deepagents_code", "read_file", PATH, f"@@ lines 1-3 of 3 @@\n{FILE[:-1]}"),
    ("deepagents_code", "read_file", PATH, NUMBERED),
    ("factory_droid", "Read", PATH, FILE),
    ("gptme", "read", PATH, f"````a.txt\n{NUMBERED}\n````"),
    ("hermes", "read_file", PATH, hermes("1|one\n2|\n3|3\tthree\n4|")),
    ("letta", "Read", PATH, f"{NUMBERED}\n4\t"),
    ("openhands", "file_editor", VIEW, f"{SHOWN}{NUMBERED}\n4\t\n"),
    ("qwen_code", "read_file", PATH, FILE),
    ("zed", "read_file", PATH, FILE),
]
PARTS = [
    ("cline", "read_files", {"files": [PATH]}, "1 | one\n\n[Showing lines 1-1 of 3. Use start_line to go on.]"),
    ("cline", "read_files", {"files": [{**PATH, "end_line": 1}]}, "1 | one"),
    ("cline", "read_files", {"files": [PATH, {"path": "empty.txt"}]}, "1 | one"),
    ("continue", "Read", PATH, "Error executing tool Read: File is too large to read"),
    ("deepagents_code", "read_file", PATH, "@@ lines 1-1 of 3 | next offset 1 @@\none"),
    ("factory_droid", "Read", PATH, "one\n\n<system-reminder>[Showing lines 1-1 of 3 total lines]</system-reminder>"),
    ("factory_droid", "Read", {**PATH, "limit": 1}, "one"),
    ("gptme", "read", {**PATH, "end_line": 1}, "````a.txt\n1\tone\n````"),
    ("hermes", "read_file", PATH, hermes("1|one\n2|", truncated=True)),
    ("hermes", "read_file", PATH, hermes("1|KEY=«redacted:sk-…»\n2|")),
    ("letta", "Read", PATH, "1\tone\n\n[File truncated: showing lines 1-1 of 3 total lines.]"),
    ("letta", "Read", PATH, "1\tkey: KEY=<REDACTED>\n2\t"),
    ("openclaw", "read", PATH, "KEY=sk-mad…klmn\n"),
    ("openclaw", "read", PATH, 'password: "***"\n'),
    ("openhands", "file_editor", VIEW, f"{SHOWN}1\to<response clipped><NOTE>Only a part.</NOTE>ee\n2\t\n"),
    ("openhands", "file_editor", {**VIEW, "view_range": [1, 1]}, f"{SHOWN}1\tone\n"),
    ("zed", "read_file", PATH, "# First 1KB of a.txt (file too large to show full content)\n\none"),
]


def read(parser, tool, arguments, text):
    return plugins.load(parser).tools[tool].returns(text, arguments)


@pytest.mark.parametrize("case", WHOLE, ids=lambda case: case[0])
def test_a_whole_read_gives_the_file_and_says_that_its_line_ends_may_differ(case):
    edit = read(*case)
    assert (edit.after, edit.rebuilt) == (FILE, True)


@pytest.mark.parametrize("case", PARTS, ids=lambda case: case[0])
def test_a_part_is_no_file(case):
    edit = read(*case)
    assert edit is None or edit.after is None


@pytest.mark.parametrize("parser, tool", [("openclaw", "write"), ("hermes", "write_file")])
def test_a_write_that_was_stored_with_a_mask_gives_no_contents(parser, tool):
    def written(content):
        (edit,) = plugins.load(parser).tools[tool].edits({**PATH, "content": content})
        return edit.after

    assert written("KEY=sk-mad…klmn\n") is None
    assert written("Note: ***bold***, and so on…\n***\n") == "Note: ***bold***, and so on…\n***\n"


def test_goose_names_the_two_texts_of_an_edit_in_its_own_way():
    (edit,) = plugins.load("goose").tools["edit"].edits({**PATH, "before": "one", "after": "two"})
    assert (edit.replacements, edit.before, edit.after) == ([("one", "two", False)], None, None)
