"""The indicators of one `report` run: read before any work, and handed to the two steps that search."""

import functools
from typing import Any, Dict, Sequence, Tuple

from .. import terminal
from ..indicators import lists, matcher
from ..indicators.hunt import Hunt
from ..indicators.kinds import Indicator
from ..results.rowformat import digest
from ..secrets.known import Known
from ..sweep import files
from ..timeline.pipeline import Pipeline

_LONGEST_MESSAGE = 300


class RunIndicators:
    def __init__(self, paths: Sequence[str], pipeline: Pipeline) -> None:
        self._pipeline, self._filters, self._unused = pipeline, pipeline.options.filters, 0
        distinct: Dict[Tuple[str, ...], Indicator] = {}
        for entries in lists.read(paths):
            self._unused += len(entries.unused)
            for kind, lines in (("warning", entries.unused), ("note", entries.notes)):
                for line in lines:
                    terminal.warn(f"{kind}: --ioc {Known().redact(line)[: len(entries.path) + _LONGEST_MESSAGE]}")
            for one in entries.indicators:
                first = distinct.setdefault(one[2:], one)
                if one.label not in first.label:
                    distinct[one[2:]] = first._replace(label="; ".join(filter(None, (first.label, one.label))))
        self._indicators = list(distinct.values())

    def prepare(self, work_dir: str) -> None:
        self._stored = matcher.store(self._indicators, work_dir)
        if self._filters.sessions:  # no hit in a file would be kept, so none may count as searched
            return
        most = self._pipeline.options.reading.limits.max_decompressed_mib
        search = files.Search(self._stored.find, self._stored.load().algorithms, most, self._filters.agents)
        self._pipeline.sweep_with(functools.partial(files.sweep, search), digest([one[2:] for one in self._indicators]))

    def hunt(self) -> Hunt:
        return Hunt(self._stored, self._unused, self._pipeline.swept, self._keeps)

    def _keeps(self, hit: Dict[str, Any], is_transcript: bool) -> bool:
        """A filter judges a transcript row by row. Any other file stands, however long ago it was written."""
        filters = self._filters
        if filters.sessions:  # an exhibit holds those sessions, and nothing else of the host
            return False
        if filters.agents and hit["agent"] not in ("", *filters.agents):
            return False
        if is_transcript and hit["found_in"] == "text" and (filters.since or filters.until or filters.match):
            return False
        if filters.until and hit["timestamp_utc"] > filters.until and not filters.keep_undated:
            return False
        return not filters.match or any(filters.match.search(hit[name]) for name in ("excerpt", "source_file"))
