"""The summary's lines on a search: for what, through what, and what it could not reach."""

import collections
import os
from typing import Any, Dict, List, Sequence, Set, Tuple

from ..results import inventory_json
from ..results.installed_file import SCRIPT
from ..terminal import plural
from .in_results import Hit, Rows
from .kinds import KINDS, Indicator

_NAMED, _DAY = 3, len("2000-01-01")
_NOT_SEARCHED = "note: not searched for indicators: "
Record = Dict[str, Any]


def counted(indicators: Sequence[Indicator], unused: int, hits: Sequence[Hit]) -> List[str]:
    counts = collections.Counter(one.kind for one in indicators)
    by_kind = ", ".join(f"{counts[kind]:,} {kind}" for kind in KINDS if counts[kind])
    found = f"{len({hit['number'] for hit in hits}):,} found, in {plural(len(hits), 'hit')}"
    lines = [f"indicators: {len(indicators):,} searched for ({by_kind}); {found}"]
    return lines + [f"{_NOT_SEARCHED}{unused:,} of the lists' entries, each named in a warning"] * bool(unused)


def searched(directory: str, rows: Rows, components: Sequence[Record], swept: Sequence[Record]) -> List[str]:
    times = [time for span in rows.spans.values() for time in span]
    span = f"sessions from {min(times)} to {max(times)}" if times else "no session with a time of its own"
    listed = plural(sum(one["kind"] != SCRIPT for one in components), "component")
    files = plural(sum(one["files"] for one in swept), "file")
    lines = [
        f"searched:   {plural(rows.total, 'row')}, {listed} and {files}, with {span};"
        " nothing outside that span is cleared",
        *_shorter_spans(rows.spans, {one["host"] for one in components}),
    ]
    head, inputs = inventory_json.read(os.path.join(directory, inventory_json.NAME))
    if head.get("filtered_by"):
        lines.append(f"{_NOT_SEARCHED}what {head['filtered_by']} leaves out")
    saved, damaged = [], []
    for one in inputs:
        saved += [str(one.get("input"))] if one.get("kind") == "timeline" else []
        damaged += [str(one.get("input"))] if one["problems"] or one.get("gaps") else []
    if saved:
        lines.append(
            f"{_NOT_SEARCHED}the text of files, withheld settings and all hashes but SHA-256 behind the saved output"
            f" {_some(saved)}; give the evidence itself"
        )
    if damaged:
        lines.append(f"{_NOT_SEARCHED}what could not be read in {_some(damaged)}")
    by_cause: Dict[str, List[str]] = {}
    for path, cause in (pair for one in swept for pair in one["unsearched"]):
        by_cause.setdefault(cause, []).append(path)
    for cause, paths in sorted(by_cause.items()):
        lines.append(f"{_NOT_SEARCHED}the text of {plural(len(paths), 'file')} ({cause}): {_some(paths)}")
    return lines


def _shorter_spans(spans: Dict[str, Tuple[str, str]], hosts: Set[str]) -> List[str]:
    """One host's year of transcripts does not clear another that has kept a week."""
    if not spans:
        return []
    first_day = min(spans.values())[0][:_DAY]
    starts = sorted(((first[:_DAY], host or "-") for host, (first, _) in spans.items()), reverse=True)
    later = [f"{host or '-'} (none)" for host in sorted(hosts.difference(spans))]
    later += [f"{host} ({day})" for day, host in starts if day > first_day]
    return [f"note: the sessions of some hosts begin later: {_some(later)}"] * bool(later)


def of_unknown_version(indicators: Sequence[Indicator], components: Sequence[Record]) -> List[str]:
    """A server that `npx` starts with no version may have been the listed one, so that silence would mislead."""
    listed = {one.value for one in indicators if one.version}
    unknown = [
        f"{one[field]} in {one['source_file'] or one['host']}"
        for one in components
        for field in ("origin", "name")
        if one[field].lower() in listed and not one["version"][:1].isdigit()
    ]
    return [f"note: listed by version, and installed in one that is not known: {_some(unknown)}"] * bool(unknown)


def _some(names: List[str]) -> str:
    names = list(dict.fromkeys(names))
    return ", ".join(names[:_NAMED]) + (f" and {len(names) - _NAMED:,} more" if len(names) > _NAMED else "")
