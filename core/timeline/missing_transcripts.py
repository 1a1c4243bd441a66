"""The row for a session that a history or index names, but whose transcript is gone."""

from typing import Any, Dict, NamedTuple, Optional, Tuple

from ..formats import times
from ..results.rowformat import BLANK, digest
from .entries import CONTEXT_FIELDS, guest_part

TARGETS = ("transcript_deleted", "transcript_expired", "transcript_missing")
_RECENT_DAYS = 30
_DAY = 86_400_000


class Retention(NamedTuple):
    """What one user's evidence says of how one agent keeps transcripts."""

    latest: str = ""  # the last time that the agent is known to have run
    default_days: Optional[int] = None  # the age at which it purges transcripts, if it does
    configured_days: Optional[int] = None
    incomplete: bool = False  # a transcript was on the host but could not be read here

    def combined(self, other: "Retention") -> "Retention":
        days = [days for days in (self.configured_days, other.configured_days) if days is not None]
        return Retention(
            max(self.latest, other.latest),
            self.default_days or other.default_days,
            min(days, default=None),
            self.incomplete or other.incomplete,
        )


class Trace(NamedTuple):
    """A mention of a session outside its transcript."""

    stamp: str
    basis: str
    named_by: str
    certain: bool  # that the agent wrote a transcript for it
    context: str  # a place in the spool
    source_line: int
    source_ref: str
    recovered: str

    def strength(self) -> Tuple[bool, bool, str]:
        """Of the mentions of one session, the one that says most is certain, dated by a record, and latest."""
        return self.certain, self.basis not in ("", "file"), self.stamp


class Sighting(NamedTuple):
    """One input, and what dates it."""

    name: str
    collected: str
    latest: str


def row(trace: Trace, context: Dict[str, str], last_row_stamp: str, retention: Retention) -> Dict[str, Any]:
    stamp, basis = trace.stamp, "file" if trace.basis == "file" else "session"
    if last_row_stamp > stamp:
        stamp, basis = last_row_stamp, "session"
    target, why = _explanation(trace, stamp, retention)
    text = f"This session is named by {trace.named_by}, but its transcript is not in the evidence. {why}"
    place = {name: getattr(trace, name) for name in ("source_line", "source_ref", "recovered")}
    return {**session_row(context, "trace", target, text, stamp, basis), **place}


def row_between(context: Dict[str, str], stamp: str, had: Sighting, lacks: Sighting, kept: Retention) -> Dict[str, Any]:
    """For a transcript that one look at a host has, and a later one lacks. `kept` is what the later one says."""
    target, why = _explanation(Trace(stamp, "session", "", True, "", 0, "", ""), stamp, kept)
    if not kept.incomplete and target != "transcript_expired":
        target, why = "transcript_deleted", "The agent's own retention does not explain this."
    start = had.collected or f"{had.latest or stamp}, the latest activity that the first is known to hold,"
    end = lacks.collected or "the time when the second was taken"
    text = f"This session's transcript is in {had.name}, and gone from {lacks.name}. It went between {start} and {end}."
    return session_row(context, "trace", target, f"{text} {why}", stamp, "session")


def session_row(context: Dict[str, Any], name: str, target: str, text: str, stamp: str, basis: str) -> Dict[str, Any]:
    """A row that no parser gave. `name` tells it from the others of its session."""
    owner = (context["host"], context["user"], *guest_part(context))
    return {
        **BLANK,
        **{field: context[field] for field in CONTEXT_FIELDS},
        "timestamp_utc": stamp,
        "time_basis": basis if stamp else "",
        "event_id": digest(context["agent"], name, context["session_id"]) + digest(*owner)[:8],
        "turn_type": "system",
        "action": "session",
        "target": target,
        "text": text,
    }


def _explanation(trace: Trace, stamp: str, retention: Retention) -> Tuple[str, str]:
    if retention.incomplete:
        return "transcript_missing", "Some transcripts were not collected or could not be read; it may be among them."
    used, latest = times.parse(stamp), times.parse(retention.latest)
    # A file time well after all recorded activity is probably the time at which the evidence was copied.
    if not used or not latest or (trace.basis == "file" and used.milliseconds > latest.milliseconds + _DAY):
        return "transcript_missing", "Nothing dates the session, so ordinary retention may explain this."
    age = max(0, latest.milliseconds - used.milliseconds) / _DAY
    days = retention.default_days if retention.configured_days is None else retention.configured_days
    last_used = f"It was last used {age:.0f} days before the agent's latest recorded activity"
    if days is not None and age >= days - 1:  # the purge may have run on a start that left no record
        return "transcript_expired", f"{last_used}, and the agent purges transcripts after {days} days."
    if not trace.certain:
        return "transcript_missing", "The agent does not write a transcript for every session that it names."
    if days is not None:
        return "transcript_deleted", f"{last_used}, inside the {days} days for which the agent keeps transcripts."
    if age <= _RECENT_DAYS:
        return "transcript_deleted", f"{last_used}, and the agent is not known to purge transcripts."
    return "transcript_missing", f"{last_used}; when it was removed is not known."
