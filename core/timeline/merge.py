"""From the spools to timeline.jsonl and sessions.jsonl, by three external sorts: by key, by session, by time."""

import bisect
import contextlib
import itertools
import operator
import os
from typing import Dict, Iterable, Iterator, List, NamedTuple, Tuple

from ..errors import Fatal
from ..outputs import create_private
from ..workers import Lost, Pool
from . import duplicates
from . import spool as layout
from .missing_transcripts import Habits
from .sessions import Sessions, Whose
from .sorter import Sorter
from .spool import SESSION, TIME, TWIN, Extent, Spool, SpoolReader
from .tasks import Settings

_SORT_KEY = (TIME.stop - TIME.start) + (SESSION.stop - SESSION.start)
# A line of the last sort: time, session and sequence to sort by, the row's place, then the bytes that end the row.
_PLACE = slice(_SORT_KEY + 8, _SORT_KEY + 8 + 24)
_LENGTH = slice(_PLACE.stop - 8, _PLACE.stop)
_SLICE_ROWS = 4000
_NO_TWIN = layout.NO_TWIN.encode()[0]


class Totals(NamedTuple):
    rows: Dict[Whose, int]
    sessions: Dict[Whose, int]
    filtered: int
    undated_filtered: int
    first: str
    last: str


def write(
    settings: Settings, extents: Iterable[Extent], habits: Dict[Whose, Habits], directory: str, pool: Pool
) -> Totals:
    """Write both files in `directory`."""
    spools, work_dir, filters = settings[:3]
    by_time, summaries = Sorter(work_dir), Sorter(work_dir)
    with contextlib.closing(SpoolReader(spools)) as reader:
        with contextlib.closing(Spool(spools)) as spool:
            sessions = Sessions(reader, spool, filters, habits, by_time.add)
            for session, tails in itertools.groupby(_unique(reader, extents, work_dir), operator.itemgetter(SESSION)):
                summaries.extend(filter(None, [sessions.take(session, tails)]))
        with create_private(os.path.join(directory, "sessions.jsonl")) as file:
            file.writelines(line[_SORT_KEY:] for line in summaries)
    first, last = _write_rows(spools, iter(by_time), os.path.join(directory, "timeline.jsonl"), pool)
    return Totals(
        sessions.rows_by_owner, sessions.sessions_by_owner, sessions.filtered, sessions.undated_filtered, first, last
    )


def _unique(reader: SpoolReader, extents: Iterable[Extent], work_dir: str) -> Iterator[bytes]:
    """The tails of all entries but the copies, in order of session and time."""
    by_key, by_twin, by_session = (Sorter(work_dir) for _ in range(3))
    for extent in extents:
        for batch in reader.entries(extent):
            by_key.extend(batch)
    by_session.extend(_setting_twins_aside(duplicates.without_key_copies(by_key), by_twin))
    by_session.extend(duplicates.without_twins(by_twin))
    return iter(by_session)


def _setting_twins_aside(tails: Iterator[bytes], by_twin: Sorter) -> Iterator[bytes]:
    twin_at = TWIN.start
    for tail in tails:
        if tail[twin_at] == _NO_TWIN:
            yield tail
        else:
            by_twin.add(duplicates.by_twin(tail))


class _Slice(NamedTuple):
    """Consecutive rows, and where in the timeline they go. Their lengths are known, so slices are written at once."""

    spools: str
    path: str
    offset: int
    lines: bytes


def _write_rows(spools: str, lines: Iterator[bytes], path: str, pool: Pool) -> Tuple[str, str]:
    """Returns the first and the last time."""
    create_private(path).close()
    times: List[bytes] = []
    for _, result in pool.run(_write_slice, _slices(spools, lines, path, times)):
        if isinstance(result, Lost):
            raise Fatal(f"the timeline could not be written: {result.why}")
    return (times[0].decode(), times[-1].decode()) if times else ("", "")


def _slices(spools: str, lines: Iterator[bytes], path: str, times: List[bytes]) -> Iterator[_Slice]:
    offset, undated = 0, layout.UNDATED.encode()
    for some in iter(lambda: list(itertools.islice(lines, _SLICE_ROWS)), []):
        dated = some[: bisect.bisect_left(some, undated)]
        times += [line[: len(undated)] for line in dated[:1] + dated[-1:]]
        yield _Slice(spools, path, offset, b"".join(some))
        offset += sum([int(line[_LENGTH], 16) + len(line) for line in some]) - len(some) * _PLACE.stop


def _write_slice(task: _Slice) -> None:
    with contextlib.closing(SpoolReader(task.spools)) as reader, open(task.path, "r+b", 1 << 18) as file:
        file.seek(task.offset)
        write, get = file.write, reader.get
        for line in task.lines.splitlines(True):
            write(get(line[_PLACE]) + line[_PLACE.stop :])
