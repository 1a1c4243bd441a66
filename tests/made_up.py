"""Made-up timelines, for testing what reads one."""

import collections
import json
import tempfile
from pathlib import Path

from doubleagent.core.files import files_file
from doubleagent.core.report import file_uses, html_page, partition, row_choice
from doubleagent.core.results.rowformat import BLANK, dump
from doubleagent.core.secrets import learning, rotation_list
from doubleagent.core.secrets.known import Known

OWNER = ("host", "user", "agent", "session_id")
HOSTILE = (
    "</script><script>window.pwned=1</script>",
    "<!--<script>",
    '<img src="http://127.0.0.1:9/x" onerror="window.pwned=1">',
    "=1+1",
    "+1+1",
    "-1+1",
    "@SUM(1,1)",
    "\t=1+1",
    "\r=1+1",
    "  =1+1",
    "'quoted",
    'a|b%7C%0A,"c";d\nsecond line\r\nthird',
    "nul\0after",
    "lone \ud800 surrogate",
    "right\u202eleft zero\u200bwidth tag\U000e0041 \u2028 \x1b[31m",
    "caf\u00e9 \U0001f389",
    "__proto__",
)


def row(turn_type="user", text="", **fields):
    usual = {"host": "h1", "user": "alice", "agent": "agent-a", "session_id": "s1", "time_basis": "record"}
    place = {"source_file": "/home/alice/log.jsonl", "timestamp_utc": None}
    return {**BLANK, **usual, **place, "turn_type": turn_type, "text": text, **fields}


def call(action, target, output="", call_id="c1", outcome="ok", exit_code=None, **fields):
    """A call and its result."""
    shared = {"tool_name": action + "-tool", "tool_use_id": call_id, **fields}
    return [
        row("tool_use", json.dumps({"input": target}), action=action, target=target, actor="agent", **shared),
        row("tool_result", output, outcome=outcome, exit_code=exit_code, **shared),
    ]


def stamp(seconds):
    minutes, hours = seconds // 60, seconds // 3600
    return f"2026-10-{1 + hours // 24:02}T{hours % 24:02}:{minutes % 60:02}:{seconds % 60:02}.250Z"


def write_timeline(folder, rows, started=None, filtered_by="", others=(), **found):
    """Write the three files of a timeline. Rows get ids, numbers and, unless they have one, a time.

    `started` maps session ids to how they began. `found` overrides what the inventory says of its first input, and
    each of `others` is one more input.
    """
    folder = Path(folder)
    folder.mkdir(parents=True, exist_ok=True)
    sessions, lengths = {}, collections.Counter()
    with open(str(folder / "timeline.jsonl"), "wb") as file:
        for number, each in enumerate(rows, 1):
            key = tuple(each[name] for name in OWNER)
            lengths[key] += 1
            each.update(event_id=f"e{number:023x}", sequence=lengths[key], source_line=number)
            if each["timestamp_utc"] is None:
                each["timestamp_utc"] = stamp(number)
            file.write(_line(each))
            if each["session_id"]:
                _note_session(sessions, key, each, started or {})
    (folder / "sessions.jsonl").write_bytes(b"".join(map(_line, sessions.values())))
    lists = dict.fromkeys(("notes", "problems", "homes", "projects", "sources", "unparsed"), ())
    usual = {"input": "image", "kind": "loose", "host": "h1", "timezone": None, **lists}
    inputs = [{**usual, **each} for each in (found, *others)]
    (folder / "inventory.json").write_bytes(
        _line({"format": 1, "version": "0", "arguments": [], "filtered_by": filtered_by, "inputs": inputs})
    )
    return folder


def _note_session(sessions, key, each, started):
    if key not in sessions:
        sessions[key] = {name: each[name] for name in (*OWNER, "guest", "parent_session_id", "project_path")}
        sessions[key].update(
            title="",
            first_prompt=each["text"][:40] * (each["turn_type"] == "user"),
            first=each["timestamp_utc"],
            last="",
            counts=collections.Counter(),
        )
        sessions[key].update(started=started.get(each["session_id"], ""), channel="", sender="", models=[])
        sessions[key].update(permission_modes=[], source_files=[each["source_file"]])
    sessions[key]["last"] = each["timestamp_utc"] or sessions[key]["last"]
    sessions[key]["counts"][each["turn_type"]] += 1


def _line(value):
    return dump(value) + b"\n"


def finding(rows, **fields):
    """A finding that cites rows of a timeline that has been written."""
    usual = {"rule": "made-up", "category": "exfiltration", "severity": "high", "title": "A finding", "why": "Because."}
    whose = {name: rows[0][name] for name in (*OWNER, "guest", "timestamp_utc")}
    return {
        **usual,
        **whose,
        "id": "f-" + rows[0]["event_id"][-16:],
        "verdict": "",
        "note": "",
        "new": True,
        "incident": "",
        "technique": "T1567",
        "excerpt": "",
        "events": [each["event_id"] for each in rows],
        **fields,
    }


def write_page(folder, findings=()):
    """Add report.html to a timeline, with these findings in place of what the rules would find."""
    (folder / "findings.jsonl").write_bytes(b"".join(map(_line, findings)))
    if not (folder / files_file.NAME).exists():
        files_file.write(str(folder))
    with tempfile.TemporaryDirectory() as work:
        split = partition.split(str(folder / "timeline.jsonl"), work, row_choice.NEWEST_ROWS)
        known = Known()
        learning.from_timeline(known, str(folder), 1)
        plan, secrets, packed = row_choice.plan(split), rotation_list.RotationList(known), []
        for part in split.partitions:
            packed.append(row_choice.pack(partition.rows(part, secrets.feed), part.places + ".packed", plan, known))
        secrets.write(str(folder / "secrets.csv"))
        uses = file_uses.pack(str(folder), str(Path(work, "uses")), known)
        return html_page.write(str(folder), packed, uses, plan, known, False)
