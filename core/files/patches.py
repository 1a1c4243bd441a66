"""Applying an edit to a file's text. One that does not fit exactly gives nothing: a guess would invent a file."""

import re
from typing import Iterator, List, NamedTuple, Optional, Sequence

from ..results.edits_file import Edit

_NUMBERED = re.compile(r"@@ -(\d{1,9})(?:,(\d{1,9}))? \+\d{1,9}(?:,(\d{1,9}))? @@")


class _Hunk(NamedTuple):
    header: str
    lines: List[str]

    def side(self, mark: str) -> List[str]:
        """The old lines for `-`, the new for `+`. An empty line is context that has lost its space."""
        return [line[1:] for line in self.lines if line[:1] in (mark, " ", "")]

    def lacks_newline(self, mark: str) -> bool:
        return any(line[:1] == "\\" and above[:1] in (mark, " ") for above, line in zip(self.lines, self.lines[1:]))


def applied(text: str, edit: Edit) -> Optional[str]:
    """The agents keep a file's CRLF although their edits have LF."""
    is_crlf = "\r\n" in text and text.count("\r\n") == text.count("\n")
    plain = _with_lf if is_crlf else str
    if "patch" in edit:
        made = _patched(plain(text), plain(edit["patch"]))
    elif "replacements" in edit:
        made = _replaced(plain(text), [(plain(old), plain(new), every) for old, new, every in edit["replacements"]])
    else:
        return None
    return made.replace("\n", "\r\n") if made and is_crlf else made


def _with_lf(text: str) -> str:
    return text.replace("\r\n", "\n")


def _replaced(text: str, replacements: Sequence[Sequence[object]]) -> Optional[str]:
    for old, new, every in ((str(old), str(new), every) for old, new, every in replacements):
        count = text.count(old)  # an empty text fits an empty file once
        if not (count == 1 or (count and every and old)) or count * len(new) > 1 << 28:
            return None
        text = text.replace(old, new)
    return text


def hunks_of(patch: str) -> str:
    """The patch without what stands before its first numbered hunk, such as the names of its files."""
    first = re.search(r"^@@ -\d", patch, re.MULTILINE)
    return patch[first.start() :] if first else patch


def _hunks(patch: str) -> Iterator[_Hunk]:
    hunk = _Hunk("", [])
    for line in hunks_of(patch).rstrip("\n").split("\n"):
        if not line.startswith("@@"):
            hunk.lines.append(line)
            continue
        if hunk.header or hunk.lines:
            yield hunk
        hunk = _Hunk(line, [])
    yield hunk


def _patched(text: str, patch: str) -> Optional[str]:
    lines = text.split("\n")
    has_newline = not lines[-1]
    lines = lines[:-1] if has_newline else lines
    made: List[str] = []
    done = 0
    for hunk in _hunks(patch):
        old, numbered = hunk.side("-"), _NUMBERED.match(hunk.header)
        start = _numbered_start(hunk, numbered.groups("1")) if numbered else _found_start(hunk, lines, done)
        if has_newline and start + len(old) == len(lines) + 1 and hunk.lines[-1:] == [" "]:
            del hunk.lines[-1], old[-1]  # some take what follows the final newline for one more line
        is_sound = all(line[:1] in " +-\\" or line == "*** End of File" for line in hunk.lines)
        if not is_sound or not done <= start <= len(lines) or lines[start : start + len(old)] != old:
            return None
        made += lines[done:start] + hunk.side("+")
        done = start + len(old)
        if not numbered or hunk.lacks_newline("-") or hunk.lacks_newline("+"):
            has_newline = not hunk.lacks_newline("+")
    made += lines[done:]
    return "\n".join(made) + ("\n" if has_newline and made else "")


def _numbered_start(hunk: _Hunk, numbers: Sequence[str]) -> int:
    first, old_count, new_count = map(int, numbers)
    if (old_count, new_count) != (len(hunk.side("-")), len(hunk.side("+"))):
        return -1
    return first - 1 if old_count else first


def _found_start(hunk: _Hunk, lines: List[str], start: int) -> int:
    """An envelope's hunk has no numbers. It goes to the first place that fits, after the line that it names."""
    old, anchor = hunk.side("-"), hunk.header[2:].strip()
    if anchor:
        start = next((at + 1 for at in range(start, len(lines)) if lines[at].strip() == anchor), -1)
    if start < 0 or not hunk.lines:
        return start
    if not old:
        return -1 if anchor else len(lines)  # where it goes after a named line, the agents disagree
    if hunk.lines[-1] == "*** End of File":
        return len(lines) - len(old)
    rest = "\n" + "\n".join(lines[start:]) + "\n"
    found = rest.find("\n" + "\n".join(old) + "\n")
    return found if found < 0 else start + rest.count("\n", 0, found)
