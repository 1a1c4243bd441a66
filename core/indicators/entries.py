"""What one list has given so far: its indicators, and a line for each entry that is none."""

import re
from typing import List

from . import kinds
from .kinds import Indicator

_VERSIONS = re.compile(rf"(?:[\s,;|=]|\bor\b|\band\b)*(?:{kinds.VERSION}(?![\w.+-])(?:[\s,;|=]|\bor\b|\band\b)*)+")


class Entries:
    def __init__(self, path: str) -> None:
        self.path = path
        self.indicators: List[Indicator] = []
        self.unused: List[str] = []
        self.notes: List[str] = []

    def add(self, place: str, spelling: str, label: str = "", kind: str = "") -> None:
        found = kinds.parse(spelling, label, kind)
        if found:
            self.indicators.append(found)
        else:
            self.refuse(place, f"no valid {kind}" if kind else "no indicator", spelling)

    def add_package(self, place: str, name: str, versions: str, label: str) -> None:
        """Versions that cannot be told one by one, as in a range, must not hide the package."""
        if _VERSIONS.fullmatch(versions) and not re.search(r"\.x\b|\d-v?\d+\.", versions):
            for version in re.findall(kinds.VERSION, versions):
                self.add(place, f"{name.strip()}@{version}", label, "package")
            return
        if versions.strip().lower() not in ("", "*", "all", "any"):
            self.notes.append(f"{self.path}: {place}: every version of {name} is searched for, not only {versions}")
        self.add(place, name, label, "package")

    def refuse(self, place: str, why: str, text: str) -> None:
        self.unused.append(f"{self.path}: {place}: {why}: {text.strip()}")
