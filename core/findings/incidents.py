"""Findings that are steps of one story: they cite the same event, or follow closely in a session and its subagents."""

from typing import Any, Dict, Iterable, List, NamedTuple, Tuple

from ..results.saved_rows import Row, SessionKey, epoch_milliseconds, session_of
from ..results.session_tree import SessionTree
from .rules import SEVERITIES

_CLOSE = 15 * 60 * 1000  # milliseconds from one step to the next


class _Step(NamedTuple):
    time: str
    id: str
    root: SessionKey
    is_weighty: bool
    events: List[str]


class Incident(NamedTuple):
    id: str
    severity: str
    steps: List[Row]  # its findings, in time order

    def categories(self) -> List[str]:
        return list(dict.fromkeys(step["category"] for step in self.steps if counts(step)))


def counts(finding: Row) -> bool:
    """Whether a finding weighs against its host: it is above low, and neither failed, was denied nor is benign."""
    has_happened = finding.get("outcome") not in ("error", "denied")
    return has_happened and finding["severity"] != "low" and finding.get("verdict") != "benign"


def link(findings: Iterable[Row], tree: SessionTree) -> Dict[str, str]:
    """For each finding that is in an incident, the incident's id, which is that of its first step."""
    steps = sorted(
        _Step(
            one["timestamp_utc"] or "~", one["id"], tree.root(session_of(one)), one["severity"] != "low", one["events"]
        )
        for one in findings
        if len(one["sessions"]) <= 1  # a standing choice would tie all its sessions together
    )
    leaders = list(range(len(steps)))

    def leader(index: int) -> int:
        while leaders[index] != index:
            leaders[index] = leaders[leaders[index]]
            index = leaders[index]
        return index

    for pair in _pairs(steps):
        first, second = sorted(map(leader, pair))
        leaders[second] = first
    groups: Dict[int, List[_Step]] = {}
    for index, step in enumerate(steps):
        groups.setdefault(leader(index), []).append(step)
    told = (group for group in groups.values() if group[1:] and any(step.is_weighty for step in group))
    return {step.id: "i" + group[0].id[1:] for group in told for step in group}


def _pairs(steps: List[_Step]) -> Iterable[Tuple[int, int]]:
    citing: Dict[Tuple[SessionKey, str], int] = {}
    latest: Dict[SessionKey, Tuple[int, int]] = {}
    for index, step in enumerate(steps):
        for event in filter(None, step.events):
            yield citing.setdefault((step.root, event), index), index
        is_in_a_session = step.root[3] and step.time != "~"
        now = epoch_milliseconds(step.time) if step.is_weighty and is_in_a_session else None
        if now is not None:
            if step.root in latest and now - latest[step.root][1] <= _CLOSE:
                yield latest[step.root][0], index
            latest[step.root] = index, now


def listed(findings: Iterable[Row]) -> List[Incident]:
    """The incidents among the lines of findings.jsonl, the gravest and widest first. Benign steps are left out."""
    groups: Dict[str, List[Row]] = {}
    for finding in findings:
        if finding.get("incident") and finding.get("verdict") != "benign":
            groups.setdefault(finding["incident"], []).append(finding)
    found = [
        Incident(name, min((step["severity"] for step in steps), key=SEVERITIES.index), sorted(steps, key=_by_time))
        for name, steps in groups.items()
    ]
    return sorted(
        found, key=lambda one: (SEVERITIES.index(one.severity), -len(one.categories()), _by_time(one.steps[0]))
    )


def _by_time(finding: Row) -> Tuple[Any, ...]:
    return finding["timestamp_utc"] or "~", len(finding["events"]), finding["id"]  # a chain after its own last step
