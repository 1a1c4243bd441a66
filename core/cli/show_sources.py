"""For `show`: where each row of a session came from, so that the printout can stand as an exhibit."""

import os
from typing import Any, Dict, Iterator, List, Set, Tuple

from ..results import inventory_json


class Sources:
    def __init__(self, directory: str, problems: List[str]) -> None:
        self.head: Dict[str, Any] = {}
        self._hashes: Dict[Tuple[str, str], Set[str]] = {}
        self._numbers: Dict[Tuple[str, str], int] = {}
        path = os.path.join(directory, inventory_json.NAME)
        try:
            self.head, inputs = inventory_json.read(path) if os.path.isfile(path) else ({}, [])
            for found in inputs:
                for source in found.get("sources", ()):
                    self._hashes.setdefault((found.get("host", ""), source["path"]), set()).add(source["sha256"] or "")
        except (OSError, ValueError, LookupError, TypeError, AttributeError):
            problems.append(f"{path}: not an inventory, so hashes may be missing")

    def cite(self, row: Dict[str, Any]) -> str:
        number = self._numbers.setdefault((row["host"], row["source_file"]), len(self._numbers) + 1)
        places = (f"file {number}", row["source_line"] and f"line {row['source_line']}", row["source_ref"])
        return f"[{', '.join(filter(None, places))}]"

    def lines(self) -> Iterator[str]:
        """To follow the rows that were cited. A file that was collected twice may have two hashes."""
        for (host, path), number in self._numbers.items():
            hashes = self._hashes.get((host, path)) or self._hashes.get(("", path)) or set()
            yield f"{f'file {number}:':<19}{path}  sha256 {' and '.join(sorted(filter(None, hashes))) or 'unknown'}"
        if self.head.get("filtered_by"):
            yield f"{'filtered by:':<19}{self.head['filtered_by']}"
        yield f"{'read by:':<19}doubleagent {self.head.get('version', 'of an unknown version')}"
