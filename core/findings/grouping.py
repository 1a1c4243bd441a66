"""Fold repeated hits into findings, and word them by who acted and how it ended."""

import copy
import re
from typing import Any, Callable, Dict, Iterable, Iterator, List, NamedTuple, Sequence, Tuple

from ..results.saved_rows import KEY_FIELDS, SessionKey
from . import identity
from .rules import FOLDS, SEVERITIES, Hit, Rule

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
_SUCCESS_ORDER = {"error": 1, "denied": 2}
_SESSION_ID = KEY_FIELDS.index("session_id")
_HIGH_BESIDE_HARM = "approvals-off"


class CitedRow(NamedTuple):
    """As much of a row as a finding needs."""

    session: SessionKey
    event_id: str
    time: str
    actor: str
    is_call: bool = False


class CitedFile(NamedTuple):
    """A file that a finding is about, and its uses."""

    owner: SessionKey  # with no session's id
    path: str
    name: str  # of the entry that is meant, in a file that has many
    time: str
    last: str
    sessions: Sequence[SessionKey]
    events: Sequence[str]


class _Finding:
    __slots__ = (
        *("count", "event", "events", "excerpt", "fold", "is_mixed", "last", "outcome", "rule", "sessions", "subject"),
        *("about", "source_file"),
    )

    def __init__(self, rule: Rule, event: CitedRow, outcome: str, subject: str, excerpt: str) -> None:
        self.rule, self.event, self.outcome, self.subject, self.excerpt = rule, event, outcome, subject, excerpt
        self.events: List[str] = []
        self.count, self.last, self.is_mixed = 0, "", False
        self.fold: Tuple[Any, ...] = ()  # what it shares with the findings of other sessions that it will join
        self.about: Tuple[Any, ...] = ()  # what its id is made of, beside the rule and the outcome
        self.source_file = ""  # of a finding about a file
        self.sessions: Sequence[str] = ()  # of those, once they are joined


class FindingGroups:
    def __init__(self, hide: Callable[[str], str]) -> None:
        self._hide = hide
        self._findings: Dict[Tuple[Any, ...], _Finding] = {}
        self._subjects: Dict[Tuple[Any, ...], int] = {}

    def add(
        self, hit: Hit, event: CitedRow, excerpt: str, outcome: str = "", before: Sequence[str] = (), about: str = ""
    ) -> None:
        """`before` are the events that led to this one.

        `about` stands for the subject in the id, where the subject may read differently from run to run.
        """
        scope = (hit.rule.id, outcome, event.is_call and event.actor == "person", event.session)
        subject = hit.fact.subject
        key: Tuple[Any, ...] = (*scope, subject if len(subject) <= _KEPT else (subject[:_KEPT], len(subject)))
        is_mixed = False
        if key not in self._findings:
            if len(self._findings) >= MAX_FINDINGS:
                key, is_mixed = (*scope[:3], event.session[:3]), True
            elif self._subjects.get(scope, 0) >= MAX_SUBJECTS and not hit.rule.once_per:
                key, is_mixed = scope, True
            else:
                self._subjects[scope] = self._subjects.get(scope, 0) + 1
        finding = self._findings.get(key)
        if not finding:
            shown = (self._hide(text)[:_KEPT] for text in (subject.replace("\u2423", " "), excerpt))
            finding = self._findings[key] = _Finding(hit.rule, event, outcome, *shown)
            finding.is_mixed = is_mixed
            about = "" if is_mixed else about or identity.of_subject(subject)
            finding.about = (*key[2:4], about)
            if hit.rule.once_per and not is_mixed:
                fields = dict(zip(KEY_FIELDS, event.session), subject=key[-1])
                finding.fold = (*scope[:3], event.is_call, *(fields[name] for name in FOLDS[hit.rule.once_per]))
                fields["subject"] = about
                finding.about = (scope[2], event.is_call, *(fields[name] for name in FOLDS[hit.rule.once_per]))
        if event.time and event.time < (finding.event.time or "~") and not is_mixed:
            finding.event = event  # calls settle in the order of their results
        finding.count += 1
        finding.last = max(finding.last, event.time)
        for event_id in (*before, event.event_id):
            if len(finding.events) < MAX_EVENTS and event_id not in finding.events:
                finding.events.append(event_id)

    def add_about_file(self, hit: Hit, excerpt: str, file: CitedFile) -> None:
        """One finding for each rule and file. It stands in the first session that used the file, if any did."""
        about = (*file.owner, file.path, file.name)
        finding = self._findings.get((hit.rule.id, about))
        if not finding:
            event = CitedRow(file.sessions[0] if file.sessions else file.owner, "", file.time, "")
            finding = _Finding(hit.rule, event, "", file.name or file.path, self._hide(excerpt)[:_KEPT])
            finding.about, finding.source_file, finding.last = about, file.path, file.last
            finding.events = list(file.events)[:MAX_EVENTS]
            finding.sessions = list(dict.fromkeys(session[_SESSION_ID] for session in file.sessions))
            self._findings[hit.rule.id, about] = finding
        finding.count += 1

    def merge(self, other: "FindingGroups") -> None:
        """Add the findings of another partition. They are of other sessions, so they stay apart until `finish`."""
        self._findings.update({(len(self._findings), key): finding for key, finding in other._findings.items()})

    def finish(self, hide: Callable[[str], str]) -> Iterator[Dict[str, Any]]:
        """Most severe first, then what worked before what did not, then by time.

        `hide` also knows the secrets that turned up after a finding was made.
        """

        def order(finding: _Finding) -> Tuple[Any, ...]:
            return _rank(finding), _SUCCESS_ORDER.get(finding.outcome, 0), _by_time(finding)

        named = sorted(_with_ids(_across_sessions(self._findings.values())), key=lambda pair: order(pair[1]))
        return ({"id": name, **_record(finding, hide)} for name, finding in named)


def _with_ids(findings: Iterable[_Finding]) -> List[Tuple[str, _Finding]]:
    """A call whose result is not yet in the evidence keeps its id once it turns out to have worked."""
    named: Dict[str, _Finding] = {}
    for finding in sorted(findings, key=_by_time):
        parts = [finding.rule.id, _SUCCESS_ORDER.get(finding.outcome, 0), *finding.about]
        while identity.finding_id(parts) in named:
            parts.append(finding.event.event_id)
        named[identity.finding_id(parts)] = finding
    return list(named.items())


def _by_time(finding: _Finding) -> Tuple[Any, ...]:
    event = finding.event
    return event.time or "~", event.session, event.event_id, finding.rule.id, finding.subject


def _across_sessions(findings: Iterable[_Finding]) -> Iterator[_Finding]:
    """Join the findings of each standing choice, which would otherwise come again in every session."""
    folds: Dict[Tuple[Any, ...], List[_Finding]] = {}
    harms: Dict[SessionKey, List[_Finding]] = {}
    for finding in sorted(findings, key=_by_time):
        if finding.event.is_call and finding.event.actor != "person" and _rank(finding) == 0:
            harms.setdefault(finding.event.session, []).append(finding)
        if finding.fold:
            folds.setdefault(finding.fold, []).append(finding)
        else:
            yield finding
    for parts in folds.values():
        yield _joined(parts, harms if parts[0].rule.id == _HIGH_BESIDE_HARM else {})


def _joined(parts: List[_Finding], harms: Dict[SessionKey, List[_Finding]]) -> _Finding:
    """It stands in the first session, or in the first that came to harm, so that no other is marked as high."""
    harmed = [
        (part, harm)
        for part in parts
        for harm in harms.get(part.event.session, ())
        if (harm.last or "~") >= part.event.time
    ]
    whole = copy.copy(harmed[0][0] if harmed else parts[0])
    if harmed:
        names = ", ".join(sorted({harm.rule.id for _, harm in harmed}))
        whole.rule = whole.rule._replace(severity="high", why=f"{whole.rule.why} Later calls raised {names}.")
    cited = [each.event.event_id for pair in harmed for each in pair]
    cited += [event_id for part in parts for event_id in part.events]
    whole.events = list(dict.fromkeys(cited))[:MAX_EVENTS]
    whole.count, whole.last = sum(part.count for part in parts), max(part.last for part in parts)
    whole.sessions = list(dict.fromkeys(filter(None, (part.event.session[_SESSION_ID] for part in parts))))
    return whole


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
    if len(finding.sessions) > 1:
        why += f" It was seen in {len(finding.sessions):,} sessions."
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
        **dict(zip(KEY_FIELDS, event.session)),
        "excerpt": _shortened(hide(finding.excerpt)),
        "events": finding.events,
        "subject": _shortened(hide(finding.subject)),
        "actor": event.actor,
        "outcome": finding.outcome,
        "count": finding.count,
        "last_utc": finding.last,
        "source_file": finding.source_file,
        "sessions": list(finding.sessions or filter(None, [event.session[_SESSION_ID]])),
    }


def _shortened(text: str) -> str:
    return text if len(text) <= _EXCERPT else text[: _EXCERPT - 1] + "\u2026"


def made_visible(text: str) -> str:
    """Spell out the characters that a reader cannot see but a model can."""
    text = _TAGS.sub(lambda run: "[hidden: " + "".join(chr(ord(tag) & 0x7F) for tag in run.group()) + "]", text)
    return _INVISIBLE.sub(lambda match: f"<U+{ord(match.group()):04X}>", text)
