"""A long tool output that the agent moved to a file of its own, leaving a part of it and the path in the transcript."""

from typing import Optional, Pattern

from ._source import Source

_NOTICE_LENGTH = 2000


def saved_output(source: Source, text: str, notice: Pattern[str]) -> str:
    """What to add to a result's `text` so that it is whole. Empty if nothing was moved, or the file is gone.

    The group of `notice` is the end of the path, from the folder that the agent keeps such files in. It must allow no
    other: any command can print a notice, and would then have a file of its choice copied into the timeline.
    """
    named = notice.search(text[:_NOTICE_LENGTH]) or notice.search(text[-_NOTICE_LENGTH:])
    saved = _nearest(source, named.group(1).replace("\\", "/")) if named else None
    if not saved or saved.size > source.unit.limits.max_line_mib << 20:
        return ""
    try:
        return f"\n[the whole output, from {saved.path}]\n{saved.text()}"
    except OSError as error:
        saved.fail(error)
        return ""


def _nearest(source: Source, ending: str) -> Optional[Source]:
    """The start of a recorded path cannot be relied on, since the home may have been moved or copied."""
    if ".." in ending.split("/"):
        return None
    folders = ("/".join(["", *source.parts[:depth], ending]) for depth in reversed(range(len(source.parts))))
    return next(filter(None, map(source.near, folders)), None)
