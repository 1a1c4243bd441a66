"""The exports that are lines of text: Timesketch JSON Lines and the Sleuth Kit's bodyfile."""

import json
from typing import List

from .. import outputs, terminal
from ..formats import csvcell
from ..results import saved_rows
from ..results.saved_rows import Row
from . import tags

_LONGEST_TERM = 32766  # bytes that OpenSearch takes as one exact value
# Splunk extracts fields from an event's first 5,000 bytes, so a long value must have no short one after it.
_MAY_BE_LONG = ("tag", "finding_ids", "target", "message", "text")
_MESSAGE_CHARACTERS = 1000
_TIME_DESCRIPTIONS = {
    "record": "Event time",
    "local": "Event time, converted from the host's zone",
    "assumed_utc": "Event time, zone unknown and taken as UTC",
    "session": "Time borrowed from the session",
    "file": "File modification time",
}
# mactime sorts times as ten-digit strings, and drops a row whose time is zero or negative.
_BODYFILE_SECONDS = range(1, 10**10)


def _message(row: Row) -> str:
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


def write_timesketch(directory: str, path: str) -> List[str]:
    undated = long = 0
    with outputs.whole_file(path) as file:
        for row in tags.tagged_rows(directory):
            event = _timesketch_event(row)
            if not event["timestamp_utc"]:
                undated += 1
            long += any(len(event[name].encode()) > _LONGEST_TERM for name in ("target", "text"))
            # ASCII, because some importers split lines at U+2028 or read in the local code page.
            file.write(json.dumps(event, separators=(",", ":")).encode("ascii") + b"\n")
    notes = [f'{terminal.plural(undated, "undated row")} placed at 1970-01-01 as "Not a time"'] if undated else []
    if long:
        notes.append(
            f"{terminal.plural(long, 'row')} with a text over {_LONGEST_TERM:,} bytes, which some versions of"
            " Timesketch refuse; docs/exports.md says how to split them"
        )
    return notes


def _timesketch_event(row: Row) -> Row:
    milliseconds = saved_rows.epoch_milliseconds(row["timestamp_utc"])
    stamp = "" if milliseconds is None else row["timestamp_utc"]
    event = {
        "datetime": (stamp[:-1] or "1970-01-01T00:00:00.000") + "+00:00",
        "timestamp": (milliseconds or 0) * 1000,
        "timestamp_desc": _TIME_DESCRIPTIONS.get(row["time_basis"], "Event time") if stamp else "Not a time",
        "message": _message(row),
        "data_type": f"ai:agent:{row['turn_type']}",
        **row,
        "timestamp_utc": stamp or None,  # an index that has mapped the field as a date refuses an empty string
    }
    event["tag"] = event.pop("tags")  # Timesketch's own name
    for name in _MAY_BE_LONG:
        event[name] = event.pop(name)
    return {
        name: csvcell.plain(value) if isinstance(value, str) else value for name, value in event.items() if value != []
    }


def write_bodyfile(directory: str, path: str) -> List[str]:
    moved = 0
    with outputs.whole_file(path) as file:
        for number, row in enumerate(saved_rows.read(directory), 1):
            seconds = (saved_rows.epoch_milliseconds(row["timestamp_utc"]) or 0) // 1000
            name = f"{_message(row)} (event {row['event_id']})"
            if seconds not in _BODYFILE_SECONDS:
                moved, seconds = moved + 1, 1
                name = f"[real time: {row['timestamp_utc'] or 'unknown'}] {name}"
            elif row["time_basis"] != "record":
                name = f"[time basis: {row['time_basis']}] {name}"
            # mactime decodes %XX. The inode is the row's line, padded so that rows within a second keep their order.
            name = terminal.one_line(name).replace("%", "%25").replace("|", "%7C")
            file.write(f"0|{name}|{number:010}|-/----------|0|0|0{f'|{seconds}' * 4}\n".encode())
    if not moved:
        return []
    return [
        f"{terminal.plural(moved, 'row')} with no time that mactime accepts placed at 1970-01-01 00:00:01, and marked"
    ]
