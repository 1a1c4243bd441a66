import difflib
import random

import pytest
from doubleagent.core.contract.edit_arguments import usual_edits
from doubleagent.core.contract.edits import Edit
from doubleagent.core.files import diffs, patches


@pytest.mark.parametrize(
    ("text", "edit", "wanted"),
    [
        ("a\r\nb\r\n", {"replacements": [("a\nb", "a\nx\nb", False)]}, "a\r\nx\r\nb\r\n"),
        ("a a", {"replacements": [("a", "b", False)]}, None),
        ("a a", {"replacements": [("a", "b", True)]}, "b b"),
        ("a", {"replacements": [("", "b", False)]}, None),
        ("x\nf:\nx\n", {"patch": "@@ f:\n-x\n+y\n"}, "x\nf:\ny\n"),
        ("x\nx\n", {"patch": "@@\n-x\n+y\n*** End of File\n"}, "x\ny\n"),
        ("xx\n", {"patch": "@@\n-x\n+y\n"}, None),
        ("a\nb\n", {"patch": "@@ -1,1 +1,1 @@\n-b\n+c\n"}, None),
        ("a\nb\n", {"patch": "@@ -1,2 +1,2 @@\n-a\n+c\n"}, None),
        ("a\n", {"patch": "--- f\n+++ f\n@@ -1,2 +1,2 @@\n-a\n+c\n \n"}, "c\n"),
    ],
)
def test_an_edit_fits_exactly_or_not_at_all(text, edit, wanted):
    assert patches.applied(text, edit) == wanted


def test_diffs_lead_from_before_to_after_as_do_those_of_the_standard_library():
    rng = random.Random(1)
    for _ in range(300):
        old = [f"{rng.randrange(12)}\n" for _ in range(rng.randrange(40))]
        new = [rng.choice([line] * 8 + ["", "new\n" + line]) for line in old] + ["last\n"]
        before, after = "".join(old), "".join(new)
        assert patches.applied(before, {"patch": "".join(difflib.unified_diff(old, after.splitlines(True)))}) == after
        before, after = before[: rng.choice([-1, None])], after[: rng.choice([-1, None])]
        diff = diffs.unified("f", "modify", {"before": before, "after": after})
        assert patches.applied(before, {"patch": diff}) == after


ENVELOPE = """*** Begin Patch
*** Add File: a
+x
*** Update File: b
*** Move to: c
@@
-y
*** Delete File: d
*** End Patch"""


@pytest.mark.parametrize(
    ("name", "arguments", "wanted"),
    [
        ("write_file", {"path": "f", "content": ""}, [Edit("", "write", after="")]),
        ("editor", {"command": "create", "path": "f", "file_text": "x"}, [Edit("", "write", after="x")]),
        ("append_to_file", {"path": "f", "content": "x"}, []),
        ("write_file", {"path": "f", "content": "x", "mode": "append"}, []),
        ("write_file", {"path": "f", "content": "x", "append": True}, []),
        ("edit", {"edits": [{"oldText": "a", "newText": ""}]}, [Edit("", "modify", replacements=[("a", "", False)])]),
        (
            "apply_patch",
            ENVELOPE,
            [
                Edit("a", "create", after="x\n"),
                Edit("b", "modify", patch="@@\n-y\n", moved_to="c"),
                Edit("d", "delete"),
            ],
        ),
    ],
)
def test_the_usual_arguments(name, arguments, wanted):
    assert usual_edits(name, "write", arguments) == wanted
