"""secrets.csv: each distinct secret in a timeline, what it is, who saw it and where it went."""

from typing import Dict, Iterable, Iterator, List, Set, Tuple

from ..formats import csvcell
from ..outputs import whole_file
from ..results.saved_rows import Row, SessionKey, session_of
from .known import Known, Sighting
from .naming import name_before

_WITNESSES = ("users", "agents", "models", "hosts", "seen_in")
_TRAIL = ("names", "files", "sent_to")
COLUMNS = ("kind", "masked", "fingerprint", "first", "last", *_WITNESSES, "events", "first_event_id", *_TRAIL)
_PLACES = {"user": "prompt", "assistant": "reply", "thinking": "reply", "tool_use": "call", "tool_result": "output"}


class _ListedSecret:
    __slots__ = ("events", "first", "kind", "last", "masked", "seen")

    def __init__(self, sighting: Sighting, row: Row) -> None:
        self.kind, self.masked, self.last = sighting.kind, sighting.masked, row["timestamp_utc"]
        # Undated last. Sessions are read apart, so a tie between two is settled by their names.
        self.first = (row["timestamp_utc"] or "~", session_of(row), row["event_id"])
        self.events = 1
        place = _PLACES.get(row["turn_type"], "context" if row["session_id"] else "configuration")
        self.seen = set(zip(_WITNESSES, (row["user"], row["agent"], row["model"], row["host"], place)))
        if place == "configuration":
            self.seen.add(("files", row.get("source_file", "")))

    def add(self, later: "_ListedSecret") -> None:
        self.first = min(self.first, later.first, key=lambda first: first[:2])
        self.masked, self.last = self.masked or later.masked, max(self.last, later.last)
        self.events += later.events
        self.seen |= later.seen


class RotationList:
    """Takes a timeline's rows in order. Its memory grows with the distinct secrets, not with the rows."""

    def __init__(self, known: Known) -> None:
        self.known = known
        self._listed: Dict[str, _ListedSecret] = {}
        # Prompts and outputs often name no model: the one that answers next in the session is the one that saw them.
        self._unanswered: Dict[SessionKey, Set[str]] = {}

    def feed(self, row: Row) -> List[Sighting]:
        """Record the secrets in a row, and return them, each once."""
        if self._unanswered and row["model"] and row["turn_type"] in ("assistant", "thinking", "tool_use"):
            for fingerprint in self._unanswered.pop(session_of(row), ()):
                self.note(fingerprint, "models", [row["model"]])
        seen = [(text, one) for text in (row["target"], row["text"]) if text for one in self.known.sightings(text)]
        if not seen:
            return []
        distinct = {sighting.fingerprint: sighting for _, sighting in reversed(seen)}
        self._add((fingerprint, _ListedSecret(sighting, row)) for fingerprint, sighting in distinct.items())
        for text, sighting in seen:
            self.note(sighting.fingerprint, "names", [name_before(text, sighting.start)])
        if row["session_id"] and row["turn_type"] in ("user", "tool_result", "system"):
            self._unanswered.setdefault(session_of(row), set()).update(distinct)
        return sorted(distinct.values(), key=lambda sighting: (sighting.start, sighting.fingerprint))

    def note(self, fingerprint: str, column: str, names: Iterable[str]) -> None:
        """Add to a list of a secret that `feed` has returned."""
        self._listed[fingerprint].seen.update((column, name) for name in names)

    def merge(self, other: "RotationList") -> None:
        """Add what another list gathered from other sessions."""
        self._add(other._listed.items())

    def _add(self, secrets: Iterable[Tuple[str, _ListedSecret]]) -> None:
        for fingerprint, secret in secrets:
            if self._listed.setdefault(fingerprint, secret) is not secret:
                self._listed[fingerprint].add(secret)

    def finish(self) -> Iterator[Dict[str, str]]:
        """The rows of secrets.csv, earliest first."""
        for fingerprint, secret in sorted(self._listed.items(), key=lambda item: (item[1].first[0], item[0])):
            first, _, event_id = secret.first
            row = {"kind": secret.kind, "masked": secret.masked, "fingerprint": fingerprint, "first": first.strip("~")}
            row.update(last=secret.last, events=str(secret.events), first_event_id=event_id)
            for column in (*_WITNESSES, *_TRAIL):
                row[column] = "; ".join(sorted(name for of, name in secret.seen if name and of == column))
            yield {**row, **{column: self.known.mask_text(row[column]) for column in _TRAIL}}

    def write(self, out_path: str, redacted: bool = False) -> int:
        """Write secrets.csv and return how many it lists. With `redacted`, no character of a secret is shown."""
        with whole_file(out_path) as file:
            file.write(csvcell.line(COLUMNS))
            for row in self.finish():
                file.write(csvcell.line(["" if redacted and name == "masked" else row[name] for name in COLUMNS]))
        return len(self._listed)
