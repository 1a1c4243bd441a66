"""The account of one file: what became of each record."""

import os
from typing import Any, Dict, List, Tuple

from ..real_files import Unreadable, reason

_MAX_KINDS = 100
_MAX_MESSAGES = 20
_MAX_SIGNS = 5


class Ledger:
    def __init__(self) -> None:
        self.used = 0
        self.ignored = 0
        self.damaged = 0
        self.rows = 0
        self.unknown: Dict[str, int] = {}
        self.drift: Dict[str, int] = {}  # signs that the format has changed
        self.other_tools: Dict[str, int] = {}  # calls of tools that the parser does not list
        self.first_damage = ""
        self.problems: List[str] = []
        self.notes: List[str] = []
        self.gaps: List[Tuple[str, str, str]] = []  # kind, why and advice
        self.failed = False

    @property
    def records(self) -> int:
        return self.used + self.ignored + self.damaged + sum(self.unknown.values())

    def add_unknown(self, kind: Any) -> None:
        _count(self.unknown, str(kind)[:80])

    def add_drift(self, sign: str) -> None:
        _count(self.drift, sign[:200])

    def add_other_tool(self, name: str) -> None:
        _count(self.other_tools, name[:80])

    def add_damage(self, place: str, why: str, always_report: bool) -> None:
        self.damaged += 1
        described = f"{place}: {why}" if place else why
        if not self.first_damage:
            self.first_damage = described
        elif always_report:
            self.add_message(self.problems, described)

    @staticmethod
    def add_message(messages: List[str], message: str) -> None:
        if message not in messages and len(messages) <= _MAX_MESSAGES:
            messages.append(message if len(messages) < _MAX_MESSAGES else "more of the same are not listed")

    def problem_lines(self) -> List[str]:
        lines = []
        if self.damaged:
            count = "1 damaged record" if self.damaged == 1 else f"{self.damaged} damaged records, the first"
            lines.append(f"{count}: {self.first_damage}")
        if self.drift:
            signs = "; ".join(f"{sign} ({count})" for sign, count in sorted(self.drift.items())[:_MAX_SIGNS])
            lines.append(f"its format may have changed, so rows may be missing or incomplete: {signs}")
        return lines + self.problems


def _count(counts: Dict[str, int], name: str) -> None:
    if name not in counts and len(counts) >= _MAX_KINDS:
        name = "(others)"
    counts[name] = counts.get(name, 0) + 1


def explain(error: Exception) -> str:
    """Why a record could not be handled, in words that do not depend on the Python version."""
    if os.environ.get("DOUBLEAGENT_DEBUG"):
        import traceback

        traceback.print_exc()
    if isinstance(error, KeyError):
        return f"no field {str(error)[:80]}"
    if isinstance(error, (TypeError, AttributeError, IndexError)):
        return "a field is missing, null or of another type"
    if isinstance(error, (OSError, Unreadable, ValueError)):
        return reason(error)[:300]
    return f"{type(error).__name__}: {str(error)[:200]}"
