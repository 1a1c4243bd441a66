"""What `report` prints about the case: the hosts to open first, the incidents, the verdicts, and what is new."""

import collections
import os
from typing import Counter, Iterator, List

from ..findings import host_ranking, incidents
from ..findings.casework import Casework
from ..findings.rules import SEVERITIES
from ..report import unread
from ..results import inventory_json, saved_rows, verdicts_file
from ..results.saved_rows import Row
from ..terminal import plural

_HOSTS, _INCIDENTS, _STEPS, _IDS = 10, 3, 8, 10  # on the screen; findings.jsonl has them all


def lines(directory: str, case: Casework) -> List[str]:
    findings = [
        {**one, "why": "", "excerpt": "", "subject": ""} for one in saved_rows.read(directory, "findings.jsonl")
    ]
    hosts = {session["host"] for session in saved_rows.read(directory, "sessions.jsonl")}
    not_read: Counter[str] = collections.Counter()
    for found in inventory_json.read(os.path.join(directory, inventory_json.NAME))[1]:
        not_read.update(place["host"] for place in unread.places(found) if place["kind"] != "unreadable_input")
    ranked = host_ranking.ranked(findings, {*hosts, *not_read})
    return [*_casework(findings, case), *_hosts(ranked, not_read), *_incidents(findings)]


def _casework(findings: List[Row], case: Casework) -> Iterator[str]:
    if case.has_baseline:
        new = [finding["severity"] for finding in findings if finding["new"]]
        yield f"new:        {', '.join(f'{new.count(name):,} {name}' for name in SEVERITIES)} not in the baseline"
    if case.marks:
        verdicts = [finding["verdict"] for finding in findings]
        yield f"verdicts:   {verdicts.count('confirmed'):,} confirmed, {verdicts.count('benign'):,} benign"
    unmatched = case.unmatched()
    if unmatched:
        named = ", ".join(unmatched[:_IDS]) + (", ..." if unmatched[_IDS:] else "")
        kept = f"kept in {verdicts_file.UNMATCHED}" if case.keeps_unmatched else "left out of this exhibit"
        yield f"note: --verdicts has {plural(len(unmatched), 'id')} of no finding in this run, {kept}: {named}"


def _hosts(ranked: List[host_ranking.RankedHost], not_read: Counter[str]) -> Iterator[str]:
    for place, host in enumerate(ranked[:_HOSTS] if ranked[1:] else (), 1):
        counts = f"{host.high:,} high, {host.medium:,} medium, {host.low:,} low"
        caution = f"; {plural(not_read[host.host], 'place')} not read" if not_read[host.host] else ""
        yield f"{f'host {place}:':<11} {host.host or '-'} ({counts}); {host.reason}{caution}"
    if ranked[_HOSTS:]:
        yield f"hosts:      {len(ranked) - _HOSTS:,} more rank below these"


def _incidents(findings: List[Row]) -> Iterator[str]:
    found = incidents.listed(findings)
    for incident in found[:_INCIDENTS]:
        first = incident.steps[0]
        whose = (
            f"{first['user'] or '-'} on {first['host'] or '-'}, {first['agent']} session {first['session_id'] or '-'}"
        )
        yield f"incident:   {incident.severity}, {whose}"
        gravest = sorted(incident.steps, key=lambda step: SEVERITIES.index(step["severity"]))[:_STEPS]
        for step in (step for step in incident.steps if step in gravest):
            yield f"            {step['timestamp_utc'] or '(undated)'}  {step['severity']:<6}  {step['title']}"
        if incident.steps[_STEPS:]:
            yield f"            and {plural(len(incident.steps) - _STEPS, 'more step')}"
    if found[_INCIDENTS:]:
        yield f"incidents:  {len(found) - _INCIDENTS:,} more; see `incident` in findings.jsonl"
