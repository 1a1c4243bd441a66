"""summary.md: the case in a form that a responder can edit. Text from evidence or notes is never Markdown."""

import os
import re
from typing import Iterable, Iterator, List, Sequence

from .. import gaps, terminal
from ..findings import host_ranking, incidents
from ..outputs import whole_file
from ..results import inventory_json, saved_rows
from ..results.saved_rows import Row
from ..terminal import plural

NAME = "summary.md"


def write(directory: str) -> None:
    head, found = inventory_json.read(os.path.join(directory, inventory_json.NAME))
    sessions = list(saved_rows.read(directory, "sessions.jsonl"))
    with whole_file(os.path.join(directory, NAME)) as file:
        for block in _blocks(directory, head, list(found), sessions):
            file.write(block.encode("utf-8") + b"\n\n")


def _blocks(directory: str, head: Row, inputs: List[Row], sessions: List[Row]) -> Iterator[str]:
    yield "# Summary of AI agent activity"
    yield f"Made by doubleagent {head['version']}. Times are UTC. A finding says where to look, and proves no intent."
    if head.get("filtered_by"):
        yield f"**This covers only the rows that passed** {_text(head['filtered_by'])}."
    yield "Secrets are redacted." if head.get("redacted") else "Secrets are not redacted: handle this as evidence."
    yield from _evidence(inputs, sessions)
    if os.path.exists(os.path.join(directory, "findings.jsonl")):
        findings = list(saved_rows.read(directory, "findings.jsonl"))
        yield from _hosts(findings, [one["host"] for one in (*inputs, *sessions) if one.get("host")])
        yield from _incidents(findings)
        yield from _findings(findings)
    else:
        yield "## Findings\n\nNone were looked for: `report` does that, and `timeline` does not."
    if head.get("exhibit"):
        yield from _exhibit(inputs, sessions)


def _evidence(inputs: List[Row], sessions: List[Row]) -> Iterator[str]:
    yield "## Evidence"
    yield _table(
        ("Input", "Kind", "Host", "Files read", "Records"),
        ((*map(one.get, ("input", "kind", "host")), len(one["sources"]), _total(one, "records")) for one in inputs),
    )
    times = sorted(session[name] for session in sessions for name in ("first", "last") if session[name])
    yield plural(len(sessions), "session") + (f", from {times[0]} to {times[-1]}." if times else ".")
    yield "## Not read"
    lines = [
        f"- {_text(one.get('host') or one.get('input'))}: {_text(line)}" for one in inputs for line in _unread(one)
    ]
    yield "\n".join(lines) or "No gap, damage or unknown record was noticed."


def _total(found: Row, name: str) -> int:
    return sum(source[name] for source in found["sources"])


def _unread(found: Row) -> Iterator[str]:
    yield from (gap.line() for gap in gaps.from_records(found.get("gaps")))
    yield from found["problems"]
    yield from (note for note in found["notes"] if str(note).startswith("WARNING"))
    yield from (f"{file['path']}: it looks like a transcript, and no parser takes it" for file in found["unparsed"])
    for source in found["sources"]:
        if source["damaged"] and not any(source["path"] in problem for problem in found["problems"]):
            yield f"{source['path']}: {plural(source['damaged'], 'damaged record')}"
        if source["unknown"]:
            yield f"{source['path']}: {plural(sum(source['unknown'].values()), 'record')} of an unknown type"


def _hosts(findings: List[Row], hosts: List[str]) -> Iterator[str]:
    yield "## Hosts, worst first"
    yield _table(("Host", "High", "Medium", "Low", "Incidents", "Why"), host_ranking.ranked(findings, hosts))
    yield "Findings that are marked benign are not counted."


def _incidents(findings: List[Row]) -> Iterator[str]:
    for number, incident in enumerate(incidents.listed(findings), 1):
        if number == 1:
            yield "## Incidents"
        yield f"### Incident {number} ({incident.severity}): {_whose(incident.steps[0])}"
        yield "\n".join(
            f"{place}. {step['timestamp_utc'] or 'Undated'}: {_text(step['title'])} ({step['id']})"
            for place, step in enumerate(incident.steps, 1)
        )


def _findings(findings: List[Row]) -> Iterator[str]:
    yield "## Findings"
    yield f"{plural(len(findings), 'finding')}. An excerpt that ends in \u2026 is cut; its events have the whole text."
    for finding in findings:
        yield f"### {finding['severity'].capitalize()}: {_text(finding['title'])}"
        facts = [
            f"Id: {finding['id']}, by rule {_text(finding['rule'])}" + ("" if finding["new"] else "; in the baseline"),
            f"Where: {_whose(finding)}",
            f"When: {finding['timestamp_utc'] or 'unknown'}, seen {plural(finding['count'], 'time')}",
            f"Why: {_text(finding['why'])}",
        ]
        optional = {"Verdict": finding["verdict"], "Note": finding["note"], "File": finding.get("source_file")}
        optional["Events"] = " ".join(finding["events"])
        facts += [f"{label}: {_text(value)}" for label, value in optional.items() if value]
        yield "\n".join(f"- {fact}" for fact in facts)
        yield _block(finding["excerpt"])


def _exhibit(inputs: List[Row], sessions: List[Row]) -> Iterator[str]:
    yield "## Sessions of this exhibit"
    fields = ("host", "user", "agent", "session_id", "parent_session_id", "first", "last")
    header = ("Host", "User", "Agent", "Session", "Parent", "First", "Last")
    yield _table(header, ([session[name] for name in fields] for session in sessions))
    yield "## Source files"
    sources = ((one.get("input"), file.get("path"), file.get("sha256")) for one in inputs for file in one["sources"])
    yield _table(("Input", "File", "SHA-256"), sources)
    yield "Each row of `timeline.jsonl` names its file and line."


def _whose(finding: Row) -> str:
    labels = {"host": "host", "guest": "guest", "user": "user", "agent": "agent", "session": "session_id"}
    return ", ".join(f"{label} {_text(finding[name])}" for label, name in labels.items() if finding.get(name))


def _table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    # A table is split at each bar before code spans are read, and after a backslash some programs lose the escape.
    cells = ([_text(cell).replace("\\|", "\\ |").replace("|", "\\|") for cell in row] for row in rows)
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *cells))


def _text(value: object) -> str:
    """A code span, in which nothing is a link, an image or HTML."""
    if isinstance(value, int):
        return f"{value:,}"
    text = terminal.one_line(str(value or ""))
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    space = " " if "`" in text else ""
    return f"{fence}{space}{text}{space}{fence}" if text.strip() else "-"


def _block(text: str) -> str:
    lines = [f"    {line}" for line in terminal.safe(text).split("\n")]
    return "Excerpt:\n\n" + "\n".join(lines)  # indented, so no line of it can end the block
