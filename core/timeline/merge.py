"""From the spools to timeline.jsonl and sessions.jsonl, by three external sorts: by key, by session, by time."""

import bisect
import contextlib
import itertools
import operator
import os
from typing import Dict, Iterable, Iterator, List, NamedTuple, Tuple

from ..errors import Fatal
from ..outputs import create_private
from ..results import edits_file
from ..results.spool import PLACE_WIDTH, Extent, Spool, SpoolReader
from ..sorter import Sorter
from ..workers import Lost, Pool
from . import duplicates, entries
from .looks import Looks
from .missing_transcripts import Retention
from .sessions import Sessions, Whose
from .tasks import Settings

_SLICE_ROWS = 4000
_NO_TWIN = entries.NO_TWIN.encode()


class Totals(NamedTuple):
    rows: Dict[Whose, int]
    sessions: Dict[Whose, int]
    filtered: int
    undated_filtered: int
    first: str
    last: str


def write(
    settings: Settings,
    extents: Iterable[Extent],
    retention: Dict[Whose, Retention],
    looks: Looks,
    directory: str,
    pool: Pool,
    keeps_edits: bool = False,
) -> Totals:
    """Write both files in `directory`, and edits.jsonl if the run keeps edits."""
    spools, work_dir, filters = settings.spools, settings.work_dir, settings.filters
    by_time, summaries, edits = (Sorter(work_dir) for _ in range(3))
    with contextlib.closing(SpoolReader(spools)) as reader:
        with contextlib.closing(Spool(spools)) as spool:
            sessions = Sessions(reader, spool, filters, retention, looks, by_time.add, edits.add)
            unique = _unique(reader, extents, work_dir)
            for session, tails in itertools.groupby(unique, operator.itemgetter(entries.SESSION)):
                summaries.extend(filter(None, [sessions.take(session, tails)]))
        with create_private(os.path.join(directory, "sessions.jsonl")) as file:
            file.writelines(line.partition(b" ")[2] for line in summaries)
        if keeps_edits:
            with create_private(os.path.join(directory, edits_file.NAME), 1 << 20) as file:
                file.writelines(reader.get(line[-PLACE_WIDTH - 1 : -1]) for line in edits)
    first, last = _write_rows(spools, iter(by_time), os.path.join(directory, "timeline.jsonl"), pool)
    return Totals(
        sessions.rows_by_owner, sessions.sessions_by_owner, sessions.filtered, sessions.undated_filtered, first, last
    )


def _unique(reader: SpoolReader, extents: Iterable[Extent], work_dir: str) -> Iterator[bytes]:
    """The tails of all entries but the copies, in order of session and time."""
    by_key, by_twin, by_session = (Sorter(work_dir) for _ in range(3))
    for extent in extents:
        for lines in reader.entries(extent):
            by_key.extend(lines)
    by_session.extend(_setting_twins_aside(duplicates.without_key_copies(by_key), by_twin))
    by_session.extend(duplicates.without_twins(by_twin))
    return iter(by_session)


def _setting_twins_aside(tails: Iterator[bytes], by_twin: Sorter) -> Iterator[bytes]:
    for tail in tails:
        if tail[entries.TWIN] == _NO_TWIN:
            yield tail
        else:
            by_twin.add(duplicates.by_twin(tail))


class _Slice(NamedTuple):
    """Consecutive rows, and where in the timeline they go. Their lengths are known, so workers can share them."""

    spools: str
    path: str
    offset: int
    lines: bytes


def _write_rows(spools: str, lines: Iterator[bytes], path: str, pool: Pool) -> Tuple[str, str]:
    """Returns the first and the last time."""
    create_private(path).close()
    times: List[str] = []
    for _, result in pool.run(_write_slice, _slices(spools, lines, path, times)):
        if isinstance(result, Lost):
            raise Fatal(f"the timeline could not be written: {result.why}")
    return (times[0], times[-1]) if times else ("", "")


def _slices(spools: str, lines: Iterator[bytes], path: str, times: List[str]) -> Iterator[_Slice]:
    offset, undated = 0, entries.UNDATED.encode()
    for some in iter(lambda: list(itertools.islice(lines, _SLICE_ROWS)), []):
        dated = some[: bisect.bisect_left(some, undated)]
        times += [entries.time_of(line) for line in dated[:1] + dated[-1:]]
        yield _Slice(spools, path, offset, b"".join(some))
        offset += sum(map(entries.row_length, some))


def _write_slice(task: _Slice) -> None:
    with contextlib.closing(SpoolReader(task.spools)) as reader, open(task.path, "r+b", 1 << 18) as file:
        file.seek(task.offset)
        for body, ending in map(entries.split_time_line, task.lines.splitlines(True)):
            file.write(reader.get(body) + ending)
