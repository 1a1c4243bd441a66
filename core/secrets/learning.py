"""Learn the secrets of a timeline, on all cores, before anything is judged, cut or copied."""

import functools
import os
from typing import Dict, Iterable, Tuple

from .. import workers
from ..results import inventory_json, saved_rows
from .known import Known
from .scan import MARKER, PART

REDACTIONS = "redactions"  # in an input's record in inventory.json: the kind of each secret that was taken out


def from_timeline(known: Known, directory: str, jobs: int) -> None:
    path = os.path.join(directory, "timeline.jsonl")
    for learnt in workers.run_all(functools.partial(_from_lines, path), saved_rows.parts_of(path), jobs):
        known.merge(learnt)
    for found in inventory_json.read(os.path.join(directory, inventory_json.NAME))[1]:
        if isinstance(found.get(REDACTIONS), dict):
            known.redacted.update({name: str(kind) for name, kind in found[REDACTIONS].items()})


def _from_lines(path: str, part: Tuple[int, int]) -> Known:
    known = Known()
    for line in saved_rows.lines_within(path, *part):
        target, text = saved_rows.target_and_text(line)
        known.learn(text)
        if target:
            known.learn(target)
    return known


def unlisted_redactions(timelines: Iterable[str]) -> Dict[str, str]:
    """The markers in saved timelines that were redacted by a version which did not list what it took out."""
    kinds: Dict[str, str] = {}
    for path in filter(_is_redacted_without_list, timelines):
        with open(path, encoding="utf-8", errors="replace") as lines:
            kinds.update((name, kind) for line in lines for kind, name in MARKER.findall(line) if kind != PART)
    return kinds


def _is_redacted_without_list(timeline: str) -> bool:
    try:
        head = inventory_json.read(os.path.join(os.path.dirname(timeline), inventory_json.NAME))[0]
        return "redacted" not in head and any(str(word).startswith("--red") for word in head["arguments"])
    except (OSError, ValueError, LookupError, TypeError):
        return False  # reading it as an input has reported that
