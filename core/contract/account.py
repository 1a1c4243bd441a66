"""Where the reading of one file stands, and the verdicts on its records. Every Source is an Account."""

import os
from typing import Any

from ..real_files import Unreadable, reason
from .ledger import Ledger, explain
from .unit import SourceFile, Unit


class Account:
    def __init__(self, unit: Unit, entry: SourceFile) -> None:
        self.unit = unit
        self.entry = entry
        self.limits = unit.limits
        # Where the reader stands. Events take their place from here; set `ref` to name one that `each` cannot know.
        self.line = 0
        self.ref = ""
        self.recovered = ""
        self.events = 0
        self.ledger = Ledger()

    @property
    def has_damage(self) -> bool:
        """Whether a record has been counted as damaged so far."""
        return self.ledger.damaged > 0

    @property
    def has_failed(self) -> bool:
        """Whether the reading had to stop before the end of the file."""
        return self.ledger.failed

    def used(self) -> None:
        """Count a record that makes no event itself, but whose content goes into other records' events."""
        self.unit.verdicts += 1
        self.ledger.used += 1

    def ignore(self, count: int = 1) -> None:
        self.unit.verdicts += 1
        self.ledger.ignored += count

    def unknown(self, kind: Any) -> Any:
        """Count a record, or a block inside one, of a type that the parser does not know."""
        self.unit.verdicts += 1
        self.ledger.add_unknown(kind)

    def damaged(self, why: str, always_report: bool = False) -> None:
        self.unit.verdicts += 1
        self.ledger.add_damage(f"line {self.line}" if self.line else self.ref, why, always_report)

    def problem(self, message: str) -> None:
        """A `problem:` line about this file, such as a schema version that the parser does not know."""
        self.ledger.add_message(self.ledger.problems, message)

    def note(self, message: str) -> None:
        """A `note:` line about this file, such as that a row was left out on purpose."""
        self.ledger.add_message(self.ledger.notes, message)

    def gap(self, why: str, advice: str = "", kind: str = "encrypted") -> None:
        """A `gap:` line: this file may hold conversations that cannot be read. `advice` says how to get at them."""
        if all(kind != known[0] for known in self.ledger.gaps):
            self.ledger.gaps.append((kind, why, advice))

    def pulse(self) -> None:
        """Show that long work which makes no events is still going on."""
        self.unit.pulse()

    def fail(self, error: Exception) -> None:
        """Report that no more can be read from this file."""
        if isinstance(error, (OSError, Unreadable)):
            self.problem(reason(error))
        else:
            self.damaged(explain(error))
        self.ledger.failed = True
        if os.environ.get("DOUBLEAGENT_DEBUG") and not isinstance(error, (OSError, Unreadable)):
            raise error
