"""What Claude Code keeps of files beside a result's text: the original of an edit, and attachments."""

from typing import Any, Dict, Iterator, List

from ._content import dig, text_of
from ._edits import Edit, has_long_line, numbered_read, usual_edits

Record = Dict[str, Any]

# A subagent's transcript may have only the text that the model was shown.
READ = numbered_read(
    r" *(\d+)[\t→]", r"(.*?)(?:\n+<system-reminder>\nWhenever you read a file[^<]*</system-reminder>\n?)?", 2000, False
)
_SHOWN_FILES = ("file", "instructions", "nested_memory", "selected_lines_in_ide", "edited_text_file")


def replacing(arguments: Any) -> List[Edit]:
    return [_with_line_ends(edit, "") for edit in usual_edits("Edit", "write", arguments)]


def _with_line_ends(edit: Edit, original: str) -> Edit:
    """Text that is replaced by nothing takes its line end along. Without the original, only that case is tried."""
    steps = [
        (
            old + "\n" if old and not new and old[-1] != "\n" and (not original or old + "\n" in original) else old,
            new,
            every,
        )
        for old, new, every in edit.replacements
    ]
    return edit._replace(replacements=steps)


def in_result(detail: Any) -> List[Edit]:
    """From `toolUseResult`, which has an edit as it was made: a person may have changed it before allowing it."""
    if type(detail) is not dict:
        return []
    if detail.get("type") == "text" and type(detail.get("file")) is dict:
        return [_read(detail["file"], "read")]
    if "structuredPatch" not in detail:
        return []
    original = detail.get("originalFile", detail.get("originalFileContents"))
    original = original if type(original) is str else None
    if detail.get("type") in ("create", "update"):
        operation = "create" if detail["type"] == "create" else "modify"
        patch = "" if original else "".join(_hunks(detail["structuredPatch"]))
        return [Edit("", operation, original or None, detail.get("content"), patch=patch)]
    made = usual_edits("Edit", "write", detail) or [Edit()]
    return [
        _with_line_ends(made[0], original or "")._replace(before=original, operation="create" if original == "" else "")
    ]


def _hunks(hunks: Any) -> Iterator[str]:
    for hunk in hunks if isinstance(hunks, list) else ():
        numbers = (dig(hunk, name) for name in ("oldStart", "oldLines", "newStart", "newLines"))
        yield "@@ -{},{} +{},{} @@\n".format(*numbers) + text_of(dig(hunk, "lines")) + "\n"


def _read(file: Any, operation: str) -> Edit:
    content = dig(file, "content")
    if type(content) is not str or any(file[name] for name in file if "runcat" in name) or has_long_line(content):
        return Edit(operation=operation)
    if file.get("startLine") == 1 and file.get("numLines") == file.get("totalLines") == content.count("\n") + 1:
        return Edit(operation=operation, after=content)
    return Edit(operation=operation, excerpt=content)


def in_attachment(body: Record, path: Any) -> List[Edit]:
    if body["type"] not in _SHOWN_FILES or not path:
        return []
    file = dig(body, "content", "file") if body["type"] == "file" and not body.get("truncated") else None
    changed = [Edit(path, "touch")] if body["type"] == "edited_text_file" else []
    return [*changed, _read(file, "attach")._replace(path=path)]
