"""An edit as a unified diff. A hunk has line numbers only where the evidence tells them."""

import difflib
import re
from typing import Iterator, List, Tuple

from ..results.edits_file import Edit
from . import patches

_CONTEXT = 3
_MOST_COMPARED = 250_000  # pairs of lines: past this, a changed stretch is shown as removed and added whole
_LINES = re.compile(r"[^\n]*\n|[^\n]+")

_Line = Tuple[str, str]  # its mark and its text


def unified(path: str, operation: str, edit: Edit) -> str:
    """Empty if the edit does not say what changed."""
    body = _body(operation, edit)
    old = "/dev/null" if operation == "create" else path
    new = "/dev/null" if operation == "delete" else edit.get("moved_to", path)
    return f"--- {old}\n+++ {new}\n{body}" if body else ""


def _body(operation: str, edit: Edit) -> str:
    before, after = edit.get("before"), "" if operation == "delete" else edit.get("after")
    if after is None and before is not None:
        after = patches.applied(before, edit)
    if after is not None and (before is not None or operation == "create"):
        return "".join(_numbered(before or "", after))
    if "patch" in edit:
        hunks = patches.hunks_of(edit["patch"]).rstrip("\n") + "\n"
        return hunks if hunks.startswith("@@") else "@@\n" + hunks
    if "replacements" in edit:
        return "".join(_unnumbered(old, new) for old, new, _ in edit["replacements"])
    return _unnumbered("", after) if after else ""


def _unnumbered(old: str, new: str) -> str:
    """The model chose the stretch, so only the lines that it starts and ends with are looked for in both."""
    old_lines, new_lines = (
        text[: -1 if text.endswith("\n") else None].split("\n") if text else [] for text in (old, new)
    )
    head = _alike(old_lines, new_lines)
    tail = _alike(old_lines[head:][::-1], new_lines[head:][::-1])
    old_end, new_end = len(old_lines) - tail, len(new_lines) - tail
    parts = (old_lines[:head], old_lines[head:old_end], new_lines[head:new_end], old_lines[old_end:])
    return "@@\n" + "".join(mark + f"\n{mark}".join(lines) + "\n" for mark, lines in zip(" -+ ", parts) if lines)


def _numbered(before: str, after: str) -> Iterator[str]:
    old, new = _LINES.findall(before), _LINES.findall(after)
    head = _alike(old, new)
    tail = _alike(old[head:][::-1], new[head:][::-1])
    skipped = max(head - _CONTEXT, 0)
    lines = [(" ", line) for line in old[skipped:head]]
    lines += _compared(old[head : len(old) - tail], new[head : len(new) - tail])
    lines += [(" ", line) for line in old[len(old) - tail :][:_CONTEXT]]
    old_at = new_at = skipped
    done = 0
    for start, end in _stretches(lines):
        old_at, new_at, done = old_at + start - done, new_at + start - done, end
        marks = [mark for mark, _ in lines[start:end]]
        old_count, new_count = len(marks) - marks.count("+"), len(marks) - marks.count("-")
        yield f"@@ -{old_at + bool(old_count)},{old_count} +{new_at + bool(new_count)},{new_count} @@\n"
        for mark, line in lines[start:end]:
            yield mark + line if line.endswith("\n") else f"{mark}{line}\n\\ No newline at end of file\n"
        old_at, new_at = old_at + old_count, new_at + new_count


def _alike(old: List[str], new: List[str]) -> int:
    return next((at for at, pair in enumerate(zip(old, new)) if pair[0] != pair[1]), min(len(old), len(new)))


def _compared(old: List[str], new: List[str]) -> Iterator[_Line]:
    blocks = [(len(old), len(new), 0)]
    if 1 < len(old) * len(new) <= _MOST_COMPARED:
        blocks = list(difflib.SequenceMatcher(None, old, new).get_matching_blocks())
    old_at = new_at = 0
    for old_start, new_start, size in blocks:
        yield from (("-", line) for line in old[old_at:old_start])
        yield from (("+", line) for line in new[new_at:new_start])
        old_at, new_at = old_start + size, new_start + size
        yield from ((" ", line) for line in old[old_start:old_at])


def _stretches(lines: List[_Line]) -> List[List[int]]:
    """The start and end of each run of changes, with its context."""
    found: List[List[int]] = []
    for at in (at for at, (mark, _) in enumerate(lines) if mark != " "):
        if not found or at - _CONTEXT > found[-1][1]:
            found.append([max(at - _CONTEXT, 0), 0])
        found[-1][1] = min(at + _CONTEXT + 1, len(lines))
    return found
