"""Findings as tags on the events that they cite."""

import os
from typing import Dict, Iterator, List, Tuple

from ..results import saved_rows
from ..results.saved_rows import Row

FIELDS = ("tags", "finding_ids")
_Event = Tuple[str, str, str]


def tagged_rows(directory: str) -> Iterator[Row]:
    """The timeline's rows, each with a list for both of FIELDS."""
    cited = _cited(directory)
    for row in saved_rows.read(directory):
        findings = cited.get((row["host"], row["user"], row["event_id"]), ())
        row["tags"] = list(dict.fromkeys(tag for _, tags in findings for tag in tags))
        row["finding_ids"] = [name for name, _ in findings]
        yield row


def _cited(directory: str) -> Dict[_Event, List[Tuple[str, List[str]]]]:
    cited: Dict[_Event, List[Tuple[str, List[str]]]] = {}
    if os.path.exists(os.path.join(directory, "findings.jsonl")):
        for finding in saved_rows.read(directory, "findings.jsonl"):
            tags = [finding[name] for name in ("rule", "category", "severity", "verdict") if finding.get(name)]
            for event in finding["events"]:
                cited.setdefault((finding.get("host", ""), finding.get("user", ""), event), []).append(
                    (finding.get("id", ""), tags)
                )
    return cited
