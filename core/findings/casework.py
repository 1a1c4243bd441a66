"""What a responder brings to a run: verdicts on findings, and an earlier output to compare with."""

import os
from typing import FrozenSet, List, Optional, Set, Tuple

from ..errors import Fatal
from ..results import checked_lines, verdicts_file
from ..results.saved_rows import Row
from ..results.verdicts_file import UNMATCHED, Mark

# What tells findings apart in an output that was made before they had ids.
_WITHOUT_ID = ("rule", "host", "user", "agent")


class Casework:
    def __init__(
        self, verdicts: Optional[str] = None, baseline: Optional[str] = None, is_exhibit: bool = False
    ) -> None:
        """Reads both at once, so that a mistake is reported before any work, and the run may replace either."""
        self.marks = {} if verdicts is None else verdicts_file.read(verdicts)
        self.keeps_unmatched = not is_exhibit  # there, they are notes on other sessions
        self.has_baseline = baseline is not None
        self._earlier = frozenset() if baseline is None else _read_baseline(baseline)
        self._met: Set[str] = set()

    def applied_to(self, finding: Row) -> Row:
        name = finding["id"]
        if name in self.marks:
            self._met.add(name)
        is_new = not self._earlier or self._earlier.isdisjoint([(name,), *_by_events(finding)])
        return {**finding, **self.marks.get(name, Mark())._asdict(), "new": is_new}

    def unmatched(self) -> List[str]:
        return [name for name in self.marks if name not in self._met]

    def keep_unmatched(self, directory: str) -> None:
        """A verdict outlives a run that lacks its finding, as a narrower one does."""
        if self.keeps_unmatched and self.unmatched():
            verdicts_file.write(
                os.path.join(directory, UNMATCHED), {name: self.marks[name] for name in self.unmatched()}
            )


def _read_baseline(given: str) -> FrozenSet[Tuple[str, ...]]:
    path = os.path.join(given, "findings.jsonl") if os.path.isdir(given) else given
    if os.path.isdir(given) and not os.path.exists(path):
        raise Fatal(f"--baseline {given}: it has no findings.jsonl; give an output folder of `report`")
    problems: List[str] = []
    earlier: Set[Tuple[str, ...]] = set()
    for line, finding in checked_lines.records(path, problems):
        if "rule" not in finding or not isinstance(finding.get("events"), list):
            problems.append(f"{path}: line {line}: not a finding")
            break
        earlier.update([(str(finding["id"]),)] if "id" in finding else _by_events(finding))
    if problems:
        raise Fatal(f"--baseline {problems[0]}")
    return frozenset(earlier)


def _by_events(finding: Row) -> List[Tuple[str, ...]]:
    whose = [str(finding.get(name)) for name in _WITHOUT_ID]
    return [(*whose, str(finding.get("timestamp_utc")), str(event)) for event in finding["events"]]
