"""What happened to a file, in the one shape that every agent's records are put into."""

import re
from typing import Any, Callable, Iterable, List, NamedTuple, Optional, Sequence, Tuple

from ..limits import MIB, LimitError
from ..real_files import open_evidence, reason

# How much a run keeps: `timeline` nothing, `report` what a diff needs, and `restore` every byte.
NO_EDITS, CHANGES, CONTENTS = range(3)
# Text that stands for what a tool left out. A file that really holds these words is lost, but none is invented.
_CUT = re.compile(
    r"(?:[\[<(]|\.\.\.|…)[^\n\[<(]{0,80}(?:truncated|omitted|pruned|content cleared)|\ufffd|\0", re.IGNORECASE
)
_LONG_LINE = 2000
_CONVERTED = re.compile(r"\.(?:pdf|ipynb|docx?|xlsx?|pptx?|png|jpe?g|gif|webp|bmp)$", re.IGNORECASE)
_PATH_WORDS = re.compile(r"path|file|uri|description|explanation", re.IGNORECASE)


class Edit(NamedTuple):
    """Give only what the record says. What a result says of a file is added to what its call said."""

    path: str = ""  # as recorded; empty for the call's target
    # read, create, modify, delete, or write if it may be either of those two. Empty for what the call's action says.
    # `run` is a command: `path` is its directory, and `after` exactly what it printed.
    # Outside a call: `attach` (put into the prompt), `stored` (a backup), and `touch` (something else changed it).
    operation: str = ""
    before: Optional[str] = None  # the whole file, exactly
    after: Optional[str] = None  # likewise; for a read, the file that it returned
    replacements: Sequence[Tuple[str, str, bool]] = ()  # in turn: the old text, the new, and whether at every place
    patch: str = ""  # the hunks of a unified diff, with or without line numbers
    moved_to: str = ""
    excerpt: str = ""  # some lines of the file, as from a partial read
    rebuilt: bool = False  # `after` was put together from lines, so that its line ends may not be the file's
    tree: str = ""  # with `stored`: the id of a git tree or commit in the agent's snapshots; `path` is its work tree


Describe = Callable[[Any], Iterable[Edit]]  # from a call's arguments
Returns = Callable[[str, Any], Optional[Edit]]  # from a result's text and its call's arguments


def is_cut(text: str) -> bool:
    """Whether a text shows the usual signs of having been shortened, or decoded with loss."""
    return bool(_CUT.search(text))


def has_long_line(text: str) -> bool:
    """Several tools cut a line at this many characters or bytes, and leave no sure mark."""
    longest = max(map(len, text.encode("utf-8", "replace").split(b"\n"))) if len(text) >= _LONG_LINE // 4 else 0
    sizes = (longest, max(map(len, text.split("\n")))) if longest >= _LONG_LINE else ()
    return any(_LONG_LINE <= size <= _LONG_LINE + len("...") for size in sizes)


def backup_of(path: str, kept: Any) -> Edit:
    """For `session.files`: the source `kept`, byte for byte, is a copy of the file at `path`. None if it is gone."""
    if kept is None:
        return Edit(path, "stored")
    try:
        if kept.size > kept.limits.max_document_mib * MIB:
            raise LimitError("a backup", "max_document_mib", kept.limits.max_document_mib)
        with open_evidence(kept.entry.local) as file:  # a source would unpack a file that is compressed
            return Edit(path, "stored", after=file.read().decode("utf-8", "surrogateescape"))
    except (OSError, LimitError) as error:
        kept.problem(reason(error))
        return Edit(path, "stored")


def asks_for_all(arguments: Any) -> bool:
    """Whether a read names a file that tools show as it is, and nothing that could narrow it."""
    return isinstance(arguments, dict) and all(
        value in (None, "", 0) or (_PATH_WORDS.search(name) and not _CONVERTED.search(str(value)))
        for name, value in arguments.items()
    )


def plain_read(not_the_file: str = "") -> Returns:
    """For a tool that returns the file as it is. `not_the_file` is a regex for its notices, such as of a cut."""

    def returns(text: str, arguments: Any) -> Optional[Edit]:
        if not text or is_cut(text) or (not_the_file and re.search(not_the_file, text)):
            return None
        return Edit(after=text) if asks_for_all(arguments) else None

    return returns


def framed_read(frame: str, hides_end: bool = False) -> Returns:
    """For a tool that shows the lines without numbers, but in a frame or with their ends changed.

    `frame` must match the whole result of a whole file, and no other, with the lines as its group. `hides_end` is true
    if a final newline does not show.
    """

    def returns(text: str, arguments: Any) -> Optional[Edit]:
        framed = re.fullmatch(frame, text, re.DOTALL)
        if not framed or is_cut(text) or has_long_line(text) or not asks_for_all(arguments):
            return None
        return Edit(after=framed.group(1) + "\n" * hides_end, rebuilt=True)

    return returns


def numbered_read(number: str, frame: str = "(.*)", most: int = 0, hides_end: bool = True) -> Returns:
    """For a tool that numbers the lines.

    `number` is a regex for what starts each line, with the number as its group. `frame` must match the whole result
    of a read that reached the end, with the lines as its group. `most` is the count at which it stops unannounced.
    `hides_end` is false if a final newline shows, as a last line that is empty.
    """

    def returns(text: str, arguments: Any) -> Optional[Edit]:
        framed = re.fullmatch(frame, text, re.DOTALL)
        first, lines = unnumbered(framed.group(1) if framed else "", number)
        body = "\n".join(lines)
        if not lines or is_cut(body) or has_long_line(body):
            return None
        if first != 1 or not asks_for_all(arguments) or 0 < most <= len(lines):
            return Edit(excerpt=body)
        return Edit(after=body + "\n" if hides_end and not body.endswith("\n") else body, rebuilt=True)

    return returns


def unnumbered(text: str, number: str) -> Tuple[int, List[str]]:
    """The first number, and the lines without theirs. There are none unless each has the next number."""
    lines, first, start = [], 0, re.compile(number).match
    for index, line in enumerate((text[:-1] if text.endswith("\n") else text).split("\n")):
        match = start(line)
        if not match or (index and int(match.group(1)) != first + index):
            return 0, []
        first = first if index else int(match.group(1))
        lines.append(line[match.end() :])
    return first, lines
