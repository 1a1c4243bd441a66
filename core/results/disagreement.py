"""Whether two stores' rows for one event contradict each other. Any difference that an agent makes itself does not."""

import difflib
import os
import re
from typing import Any, Callable, Dict, List, Tuple

Row = Dict[str, Any]
# What stands in one store for text that was masked, cut, pasted, attached or linked.
_STAND_IN = re.compile(
    r"(?i)[\[<{(][^\]>})\n]{0,60}(?:redact|mask|secret|hidden|truncat|omitted|pasted|image|audio|sha256)"
    r"|redacted|truncated|\*\*\*|xxxx|[\u2026\u2022\u2588\ufffd]|\.\.\.|\]\(|\{\"type\""
)
_MARKUP = re.compile(r"</?[a-z][\w-]*[ >]|::[a-z][\w-]*\{|[\u3010\ue200]")
_SHELL_WRAPPER = re.compile(r"(?i)(?:sh|cmd|powershell)(?:\.exe)?[-/]|\[console\]")
_QUOTING = re.compile(r"""[\s'"\\]""")
_AROUND = 40  # characters on each side of a difference in which a stand-in explains it
_MOST_LINES = 30
_ALIKE = 0.5


def differ(ours: Row, theirs: Row) -> bool:
    """`ours` is the transcript's, and `theirs` the second store's."""
    return _BY_TURN_TYPE[ours["turn_type"]](ours, theirs)


def are_alike(one: str, other: str) -> bool:
    return difflib.SequenceMatcher(None, one[:500], other[:500], autojunk=False).ratio() >= _ALIKE


def excerpts(one: str, other: str, around: int = _AROUND) -> Tuple[str, str]:
    """The stretch in which two texts differ, and a little of what they share. No word is cut, as it may be a secret."""
    start = len(os.path.commonprefix([one, other]))
    end = len(os.path.commonprefix([one[start:][::-1], other[start:][::-1]]))
    start = one.rfind(" ", 0, max(0, start - around)) + 1

    def stretch(text: str) -> str:
        stop = text.find(" ", len(text) - end + around)
        return text[start : stop if stop >= 0 else None]

    return stretch(one), stretch(other)


def _is_explained(one: str, other: str) -> bool:
    return any(map(_STAND_IN.search, excerpts(one, other)))


def _bare(text: str) -> str:
    return "".join(text.split())


def _prompts_differ(ours: Row, theirs: Row) -> bool:
    sent, typed = ours["text"], theirs["text"]
    # Prompts that waited in a queue are joined line by line, and an editor adds lines of its own.
    is_joined = _bare(typed) in _bare(sent) and ("<" in sent or sent.strip().count("\n") > typed.strip().count("\n"))
    return not is_joined and _bare(sent) != _bare(typed) and not _is_explained(sent, typed)


def _replies_differ(ours: Row, theirs: Row) -> bool:
    """The copy for the screen has its markup taken out."""
    return not any(map(_MARKUP.search, excerpts(ours["text"], theirs["text"]))) and _prompts_differ(ours, theirs)


def _calls_differ(ours: Row, theirs: Row) -> bool:
    one, other = ours["target"], theirs["target"]
    if ours["action"] != theirs["action"] or not one or not other or _is_explained(one, other):
        return False
    if ours["action"] in ("write", "delete"):  # one store has whole paths
        return set(_file_names(other)).isdisjoint(_file_names(one))
    short, long = sorted((_QUOTING.sub("", one), _QUOTING.sub("", other)), key=len)
    is_wrapped = long.endswith(short) and bool(_SHELL_WRAPPER.search(long[: len(long) - len(short)]))
    return ours["action"] == "shell" and short != long and not is_wrapped


def _file_names(paths: str) -> List[str]:
    return [re.split(r"[/\\]", path.strip())[-1].lower() for path in paths.split("\n")]


def _results_differ(ours: Row, theirs: Row) -> bool:
    """Either store may lack some of a command's output. So only a line that each has in another form counts."""
    if ours["exit_code"] is None or theirs["exit_code"] is None:
        return False
    if (ours["exit_code"] == 0) != (theirs["exit_code"] == 0):
        return True
    one, other = ours["text"], theirs["text"]
    if other.strip() in one or "\x1b" in one + other:
        return False
    only_ours, only_theirs = _lines_not_in(one, other), _lines_not_in(other, one)
    if any(map(_STAND_IN.search, only_ours + only_theirs)) or "truncated" in one + other:
        return False
    return any(are_alike(line, their) for line in only_ours for their in only_theirs if _are_rivals(line, their))


def _are_rivals(line: str, other: str) -> bool:
    """Not a line that was cut short, nor a header that only looks like some of the output."""
    return not other.startswith(line) and not line.startswith(other) and not line.endswith(":")


def _lines_not_in(text: str, other: str) -> List[str]:
    known = {line.strip() for line in other.splitlines()}
    return [line for line in map(str.strip, text.splitlines()) if line and line not in known][:_MOST_LINES]


_BY_TURN_TYPE: Dict[str, Callable[[Row, Row], bool]] = {
    "user": _prompts_differ,
    "assistant": _replies_differ,
    "tool_use": _calls_differ,
    "tool_result": _results_differ,
}
