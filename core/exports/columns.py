"""What the export formats share: the timeline's rows, their columns and a one-line account of each."""

import os
from datetime import datetime, timedelta
from typing import Any, Dict, Iterator, Optional

from ..results import rowformat

Row = Dict[str, Any]

# What a reader scans comes first, and the long text last.
COLUMNS = (
    *("timestamp_utc", "time_basis", "host", "user", "agent", "actor", "turn_type", "action", "target", "outcome"),
    *("exit_code", "approval", "tool_name", "tool_use_id", "model", "project_path", "git_branch", "session_id"),
    *("parent_session_id", "sequence", "event_id", "recovered", "source_file", "source_line", "source_ref", "text"),
)
_EPOCH = datetime(1970, 1, 1)
_MESSAGE_CHARACTERS = 1000


def read(directory: str, file_name: str = "timeline.jsonl") -> Iterator[Row]:
    return rowformat.read_own(os.path.join(directory, file_name))


def epoch_milliseconds(stamp: str) -> Optional[int]:
    """The time of a row, or None if it has none that a calendar knows."""
    if not stamp:
        return None
    year, month, day, hour, minute, second = int(stamp[:4]), *(int(stamp[at : at + 2]) for at in (5, 8, 11, 14, 17))
    try:
        since = datetime(year, month, day, hour, minute, second) - _EPOCH
    except ValueError:  # a saved timeline may have been edited
        return None
    return since // timedelta(milliseconds=1) + int(stamp[20:23])


def message(row: Row) -> str:
    """Who did what, in a line. It says so when it is cut."""
    labels = [row["turn_type"], row["action"], row["tool_name"], row["outcome"]]
    if row["exit_code"] is not None:
        labels.append(f"exit {row['exit_code']}")
    if row["actor"]:
        labels.append(f"by {row['actor']}")
    if row["recovered"]:
        labels.append(f"recovered ({row['recovered']})")
    body = row["target"] or row["text"]
    if len(body) > _MESSAGE_CHARACTERS:
        body = f"{body[:_MESSAGE_CHARACTERS]} [cut: {len(body) - _MESSAGE_CHARACTERS:,} more characters]"
    return f"[{row['user']}@{row['host']} {row['agent']}] {' '.join(filter(None, labels))}: {body}"
