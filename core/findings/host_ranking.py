"""Which host to open first. Different kinds of harm count, and repeats of one kind only break ties."""

from typing import Dict, Iterable, List, NamedTuple, Tuple

from ..results.saved_rows import Row
from . import incidents
from .rules import SEVERITIES


class RankedHost(NamedTuple):
    host: str
    high: int  # these counts leave out what is marked benign
    medium: int
    low: int
    incidents: int
    reason: str


def ranked(findings: Iterable[Row], hosts: Iterable[str] = ()) -> List[RankedHost]:
    """From the lines of findings.jsonl, worst first. `hosts` adds those that have no finding."""
    by_host: Dict[str, List[Row]] = {host: [] for host in hosts}
    for finding in findings:
        own = by_host.setdefault(finding["host"], [])
        if finding.get("verdict") != "benign":
            own.append(finding)
    order = sorted(sorted(by_host), key=lambda host: _weight(by_host[host]), reverse=True)
    return [_described(host, by_host[host]) for host in order]


def _weight(findings: List[Row]) -> Tuple[int, ...]:
    high, medium = (_happened(findings, severity) for severity in SEVERITIES[:2])
    return (
        any(finding.get("verdict") == "confirmed" for finding in findings),
        bool(high),
        max((len(one.categories()) for one in incidents.listed(findings) if one.severity == "high"), default=0)
        + len(_categories(high)),
        len({finding["rule"] for finding in high}),
        len(_categories(medium)),
        *(len(high), len(medium), *_counts(findings)),
    )


def _happened(findings: List[Row], severity: str) -> List[Row]:
    return [finding for finding in findings if finding["severity"] == severity and incidents.counts(finding)]


def _categories(findings: List[Row]) -> List[str]:
    in_time_order = sorted(findings, key=lambda finding: finding["timestamp_utc"] or "~")
    return list(dict.fromkeys(finding["category"].replace("_", " ") for finding in in_time_order))


def _counts(findings: List[Row]) -> List[int]:
    return [sum(finding["severity"] == severity for finding in findings) for severity in SEVERITIES]


def _described(host: str, findings: List[Row]) -> RankedHost:
    confirmed = [finding for finding in findings if finding.get("verdict") == "confirmed"]
    grounds = (("confirmed", confirmed), *((name, _happened(findings, name)) for name in SEVERITIES[:2]))
    reasons = [f"{label}: {', '.join(_categories(found))}" for label, found in grounds if found]
    fallback = "only low findings, or calls that failed or were denied" if findings else "no open findings"
    high, medium, low = _counts(findings)
    return RankedHost(host, high, medium, low, len(incidents.listed(findings)), (reasons or [fallback])[0])
