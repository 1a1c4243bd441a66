"""secrets.csv: each distinct secret in a timeline, and who and what saw it."""

from typing import Dict, Iterator, List, Set, Tuple

from ..formats import csvcell
from ..outputs import whole_file
from ..results.saved_rows import Row, SessionKey, session_of
from .scan import Redactor, Sighting, scan, sightings

_LISTS = ("users", "agents", "models", "hosts", "seen_in")
COLUMNS = ("kind", "masked", "fingerprint", "first", "last", *_LISTS, "events", "first_event_id")
_PLACES = {"user": "prompt", "assistant": "reply", "thinking": "reply", "tool_use": "call", "tool_result": "output"}
_VAGUE_KINDS = ("secret", "password", "authorization", "url_password", "cookie")


class _ListedSecret:
    __slots__ = ("event_id", "events", "first", "kind", "last", "masked", "seen")

    def __init__(self, sighting: Sighting, event_id: str) -> None:
        self.kind, self.masked, self.event_id = sighting.kind, sighting.masked, event_id
        self.first = self.last = ""
        self.events = 0
        self.seen: Set[Tuple[str, str]] = set()  # (column, name)

    def add(self, sighting: Sighting, row: Row) -> None:
        if self.kind in _VAGUE_KINDS and sighting.kind not in _VAGUE_KINDS:
            self.kind = sighting.kind
        self.masked = self.masked or sighting.masked
        self.events += 1
        time = row["timestamp_utc"]
        if time:
            self.first, self.last = min(self.first or time, time), max(self.last, time)
        place = _PLACES.get(row["turn_type"], "context" if row["session_id"] else "configuration")
        self.seen.update(zip(_LISTS, (row["user"], row["agent"], row["model"], row["host"], place)))

    def merged(self, other: "_ListedSecret") -> "_ListedSecret":
        earlier, later = sorted((self, other), key=lambda secret: secret.first or "~")
        if earlier.kind in _VAGUE_KINDS and later.kind not in _VAGUE_KINDS:
            earlier.kind = later.kind
        earlier.masked, earlier.last = earlier.masked or later.masked, max(earlier.last, later.last)
        earlier.events += later.events
        earlier.seen |= later.seen
        return earlier


class RotationList:
    """Takes a timeline's rows in order. Its memory grows with the distinct secrets, not with the rows."""

    def __init__(self) -> None:
        self.known = Redactor()
        self._listed: Dict[str, _ListedSecret] = {}
        # Prompts and outputs often name no model: the one that answers next in the session is the one that saw them.
        self._unanswered: Dict[SessionKey, Set[str]] = {}

    def feed(self, row: Row) -> List[Sighting]:
        """Record the secrets in a row, and return them, each once."""
        if self._unanswered and row["model"] and row["turn_type"] in ("assistant", "thinking", "tool_use"):
            for fingerprint in self._unanswered.pop(session_of(row), ()):
                self._listed[fingerprint].seen.add(("models", row["model"]))
        text, target = row["text"], row["target"]
        seen = self._look(text)
        if target and target not in text:
            seen = self._look(target) + seen
        if not seen:
            return seen
        distinct = {sighting.fingerprint: sighting for sighting in reversed(seen)}
        for fingerprint, sighting in distinct.items():
            if fingerprint not in self._listed:
                self._listed[fingerprint] = _ListedSecret(sighting, row["event_id"])
            self._listed[fingerprint].add(sighting, row)
        if row["session_id"] and row["turn_type"] in ("user", "tool_result", "system"):
            self._unanswered.setdefault(session_of(row), set()).update(distinct)
        return sorted(distinct.values(), key=lambda sighting: (sighting.start, sighting.fingerprint))

    def _look(self, text: str) -> List[Sighting]:
        found = scan(text)
        self.known.learn_found(text, found)
        return sightings(text, found)

    def merge(self, other: "RotationList") -> None:
        """Add what another list gathered from other sessions."""
        self.known.update(other.known.values.items())
        for fingerprint, theirs in other._listed.items():
            ours = self._listed.get(fingerprint)
            self._listed[fingerprint] = ours.merged(theirs) if ours else theirs

    def finish(self) -> Iterator[Dict[str, str]]:
        """The rows of secrets.csv, earliest first."""
        for fingerprint, secret in sorted(self._listed.items(), key=lambda item: (item[1].first or "~", item[0])):
            lists = ["; ".join(sorted(name for of, name in secret.seen if name and of == column)) for column in _LISTS]
            cells = (secret.kind, secret.masked, fingerprint, secret.first, secret.last, *lists)
            yield dict(zip(COLUMNS, (*cells, str(secret.events), secret.event_id)))

    def write(self, out_path: str, redacted: bool = False) -> int:
        """Write secrets.csv and return how many it lists. With `redacted`, no character of a secret is shown."""
        with whole_file(out_path) as file:
            file.write(csvcell.line(COLUMNS))
            for row in self.finish():
                file.write(csvcell.line(["" if redacted and name == "masked" else row[name] for name in COLUMNS]))
        return len(self._listed)
