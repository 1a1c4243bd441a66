"""Fold repeated hits into findings, and word them by who acted and how it ended."""

import re
from typing import Any, Callable, Dict, Iterator, List, NamedTuple, Sequence, Tuple

from ..results.rowformat import SESSION_FIELDS
from ..results.saved_rows import SessionKey
from .rules import SEVERITIES, Hit, Rule

MAX_EVENTS = 100  # listed for one finding; `count` goes on
MAX_SUBJECTS = 20  # findings of one rule in one session, after which the rest share one
MAX_FINDINGS = 20000  # in one partition, after which each user's further findings of a rule become one
_EXCERPT, _KEPT = 400, 800  # more is kept than shown, so that a secret learnt later is still whole when it is masked
_INVISIBLE = re.compile("[\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufeff\U000e0100-\U000e01ef]")
_TAGS = re.compile("[\U000e0000-\U000e007f]{1,4096}")
_CALLS_ENDING = {
    "ok": ("", ""),
    "": ("", " The evidence does not say whether it worked."),
    "error": (" (failed)", " It ended in an error, though part of it may have run."),
    "denied": (" (denied)", " It was denied and did not run."),
}


class CitedRow(NamedTuple):
    """As much of a row as a finding needs."""

    session: SessionKey
    event_id: str
    time: str
    actor: str
    is_call: bool = False


class _Finding:
    __slots__ = ("count", "event", "events", "excerpt", "is_mixed", "last", "outcome", "rule", "subject")

    def __init__(self, rule: Rule, event: CitedRow, outcome: str, subject: str, excerpt: str) -> None:
        self.rule, self.event, self.outcome, self.subject, self.excerpt = rule, event, outcome, subject, excerpt
        self.events: List[str] = []
        self.count, self.last, self.is_mixed = 0, "", False


class FindingGroups:
    def __init__(self, hide: Callable[[str], str]) -> None:
        self._hide = hide
        self._findings: Dict[Tuple[Any, ...], _Finding] = {}
        self._subjects: Dict[Tuple[Any, ...], int] = {}

    def add(self, hit: Hit, event: CitedRow, excerpt: str, outcome: str = "", before: Sequence[str] = ()) -> None:
        """`before` are the events that led to this one."""
        scope = (hit.rule.id, outcome, event.is_call and event.actor == "person", event.session)
        subject = hit.fact.subject
        key: Tuple[Any, ...] = (*scope, subject if len(subject) <= _KEPT else (subject[:_KEPT], len(subject)))
        is_mixed = False
        if key not in self._findings:
            if len(self._findings) >= MAX_FINDINGS:
                key, is_mixed = (*scope[:3], event.session[:3]), True
            elif self._subjects.get(scope, 0) >= MAX_SUBJECTS:
                key, is_mixed = scope, True
            else:
                self._subjects[scope] = self._subjects.get(scope, 0) + 1
        finding = self._findings.get(key)
        if not finding:
            shown = (self._hide(text)[:_KEPT] for text in (subject.replace("\u2423", " "), excerpt))
            finding = self._findings[key] = _Finding(hit.rule, event, outcome, *shown)
            finding.is_mixed = is_mixed
        if event.time and event.time < (finding.event.time or "~") and not is_mixed:
            finding.event = event  # calls settle in the order of their results
        finding.count += 1
        finding.last = max(finding.last, event.time)
        for event_id in (*before, event.event_id):
            if len(finding.events) < MAX_EVENTS and event_id not in finding.events:
                finding.events.append(event_id)

    def merge(self, other: "FindingGroups") -> None:
        """Add the findings of another partition. They are of other sessions, so none folds into one of these."""
        self._findings.update({(len(self._findings), key): finding for key, finding in other._findings.items()})

    def finish(self, hide: Callable[[str], str]) -> Iterator[Dict[str, Any]]:
        """Most severe first, then by time. `hide` also knows the secrets that turned up after a finding was made."""

        def order(finding: _Finding) -> Tuple[Any, ...]:
            event = finding.event
            return _rank(finding), event.time or "~", event.session, event.event_id, finding.rule.id, finding.subject

        return (_record(finding, hide) for finding in sorted(self._findings.values(), key=order))


def _rank(finding: _Finding) -> int:
    steps_down = {"denied": 2, "error": 1}.get(finding.outcome, 0)
    return min(SEVERITIES.index(finding.rule.severity) + steps_down, len(SEVERITIES) - 1)


def _record(finding: _Finding, hide: Callable[[str], str]) -> Dict[str, Any]:
    rule, event = finding.rule, finding.event
    title, why = rule.title, rule.why
    if event.is_call:
        if event.actor == "person":
            title, why = title + " (typed by the person)", why + " The person typed this; the agent did not choose it."
        ending = _CALLS_ENDING.get(finding.outcome, ("", ""))
        title, why = title + ending[0], why + ending[1]
    if finding.is_mixed:
        why += " There were too many to list apart: this finding stands for all further ones, and shows the first."
    return {
        "rule": rule.id,
        "category": rule.category,
        "severity": SEVERITIES[_rank(finding)],
        "title": title,
        "why": why,
        "technique": rule.technique,
        "timestamp_utc": event.time,
        **dict(zip(SESSION_FIELDS, event.session)),
        "excerpt": _shortened(hide(finding.excerpt)),
        "events": finding.events,
        "subject": _shortened(hide(finding.subject)),
        "actor": event.actor,
        "outcome": finding.outcome,
        "count": finding.count,
        "last_utc": finding.last,
    }


def _shortened(text: str) -> str:
    return text if len(text) <= _EXCERPT else text[: _EXCERPT - 1] + "\u2026"


def made_visible(text: str) -> str:
    """Spell out the characters that a reader cannot see but a model can."""
    text = _TAGS.sub(lambda run: "[hidden: " + "".join(chr(ord(tag) & 0x7F) for tag in run.group()) + "]", text)
    return _INVISIBLE.sub(lambda match: f"<U+{ord(match.group()):04X}>", text)
