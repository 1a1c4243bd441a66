"""A problem concerns the base that its path lies in, whatever else its line spells."""

import pytest
from doubleagent.core.inputs.evidence import Problem
from input_kit import collection, make_tree, opened, row


def test_a_file_missing_from_one_home_casts_no_doubt_on_a_home_with_a_shorter_name(tmp_path):
    kept = [row(f"/home/{user}/.claude/history.jsonl", f"/home/{user}", user=user) for user in ("al", "alice")]
    files = collection([*kept, row("/home/alice/.claude/gone")], {one["archive_path"]: "" for one in kept})
    with opened(make_tree(tmp_path, files)) as evidence:
        assert {base.user: evidence.may_hide_files_of(base) for base in evidence.bases} == {"al": False, "alice": True}


@pytest.mark.parametrize(
    "problem, directory, expected",
    [
        (Problem("/home/al/case/home/bob/x", "closed", "/home/bob/x"), "/home/al", False),
        (Problem("x", "a link to /home/al/y", "/home/bob/x"), "/home/al", False),
        (Problem("case/C/Users/al/x", "closed", "C:\\Users\\al\\x"), "C:\\Users\\al", True),
        (Problem("case/.claude", "closed", ".claude"), ".", True),
        (Problem("case/fs/home/al/x", "cut off"), "/home/al", True),
        (Problem("fs/C/Users/al/x", "cut off"), "C:/Users/al", True),
        (Problem("fs/home/alice/x", "cut off"), "/home/al", False),
    ],
)
def test_where_a_problem_lies(problem, directory, expected):
    assert problem.lies_in(directory) is expected
