"""One run's search for indicators, from the results to ioc_hits.jsonl."""

import os
from typing import Any, Callable, Dict, Iterable, List, NamedTuple, Sequence, Tuple

from ..outputs import whole_file
from ..results import inventory_json
from ..results.rowformat import dump
from . import in_results, reach
from .in_results import CONTEXT, Hide, Hit
from .matcher import Stored

NAME = "ioc_hits.jsonl"
FIELDS = (
    *("indicator", "kind", "label", "host", "user", "agent", "event_id", "source_file", "timestamp_utc", "excerpt"),
    *("session_id", "guest", "found_in"),
)
Record = Dict[str, Any]


class Hunt(NamedTuple):
    stored: Stored
    unused: int  # how many entries of the lists
    swept: Sequence[Record]  # for each input whose files were searched; see core/sweep/files.py
    keeps: Callable[[Hit, bool], bool]  # whether the filters keep a hit in a file, and in one that is a transcript

    def search(
        self, directory: str, components: Sequence[Record], hide: Hide, jobs: int
    ) -> Tuple[List[Hit], List[str]]:
        """Writes the file. Returns the hits, and the lines that sum them up."""
        matcher = self.stored.load()
        rows = in_results.in_rows(directory, self.stored, hide, jobs)
        of_components = in_results.in_components(components, matcher, hide)
        hits = _distinct(rows.hits, [*of_components, *self._in_files(directory, components, hide)])
        for hit in hits:
            one = matcher.indicators[hit["number"]]
            hit.update(indicator=hide(one.spelling), kind=one.kind, label=hide(one.label))
        with whole_file(os.path.join(directory, NAME)) as file:
            file.writelines(dump({name: hit[name] for name in FIELDS}) + b"\n" for hit in hits)
        lines = reach.counted(matcher.indicators, self.unused, hits)
        lines += reach.searched(directory, rows, components, self.swept)
        return hits, lines + reach.of_unknown_version(matcher.indicators, components)

    def _in_files(self, directory: str, components: Sequence[Record], hide: Hide) -> List[Hit]:
        blank = dict.fromkeys(CONTEXT, "")
        hits = [{**blank, **hit, "excerpt": hide(hit["excerpt"])} for one in self.swept for hit in one["hits"]]
        swept = set(map(_place, hits))  # with their times, which the inventory lacks
        hits += (
            hit for hit in in_results.in_inventory(directory, self.stored.load(), hide) if _place(hit) not in swept
        )
        inputs = inventory_json.read(os.path.join(directory, inventory_json.NAME))[1] if hits else ()
        transcripts = {(one.get("host"), file["path"]) for one in inputs for file in one["sources"] if file.get("rows")}
        transcripts -= {(one["host"], one["source_file"]) for one in components}
        return [hit for hit in hits if self.keeps(hit, _place(hit)[1:] in transcripts)]


def _place(hit: Hit) -> Tuple[Any, ...]:
    return hit["number"], hit["host"], hit["source_file"]


def _distinct(in_rows: List[Hit], in_files: Iterable[Hit]) -> List[Hit]:
    """Every row, and each file once for an indicator that none of its rows has."""
    hits, seen = list(in_rows), set(map(_place, in_rows))
    for hit in sorted(in_files, key=lambda hit: hit["found_in"] == "text"):
        whose = (*_place(hit), *([] if hit["source_file"] else [hit["user"], hit["excerpt"]]))
        if whose not in seen:
            seen.add(whose)
            hits.append(hit)
    return sorted(hits, key=lambda hit: (hit["timestamp_utc"] or "~", *_place(hit)[::-1], hit["event_id"]))
