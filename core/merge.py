"""From the spools to timeline.jsonl and sessions.jsonl, by three external sorts: by key, by session, by time."""

import contextlib
import itertools
import os
from typing import Dict, Iterable, Iterator, NamedTuple, Tuple

from . import copies
from . import spool as layout
from .filters import Filters
from .outputs import create_private
from .sessions import Sessions, Whose
from .sorter import Sorter
from .spool import SESSION, TIME, TWIN, Extent, Spool, SpoolReader
from .traces import Habits

_SORT_KEY = (TIME.stop - TIME.start) + (SESSION.stop - SESSION.start)
_NO_TWIN = layout.NO_TWIN.encode()[0]


class Totals(NamedTuple):
    rows: Dict[Whose, int]
    sessions: Dict[Whose, int]
    filtered: int
    undated_filtered: int
    first: str
    last: str


def write(
    spools: str, extents: Iterable[Extent], filters: Filters, habits: Dict[Whose, Habits], work_dir: str, directory: str
) -> Totals:
    """Write both files in `directory`."""
    by_time, summaries = Sorter(work_dir), Sorter(work_dir)
    with contextlib.closing(SpoolReader(spools)) as reader:
        with contextlib.closing(Spool(spools)) as spool:
            sessions = Sessions(reader, spool, filters, habits, by_time.add)
            for session, tails in itertools.groupby(_unique(reader, extents, work_dir), lambda tail: tail[SESSION]):
                summaries.extend(filter(None, [sessions.take(session, tails)]))
        with create_private(os.path.join(directory, "sessions.jsonl")) as file:
            file.writelines(line[_SORT_KEY:] for line in summaries)
        first, last = _write_rows(reader, by_time, os.path.join(directory, "timeline.jsonl"))
    return Totals(
        sessions.rows_by_owner, sessions.sessions_by_owner, sessions.filtered, sessions.undated_filtered, first, last
    )


def _unique(reader: SpoolReader, extents: Iterable[Extent], work_dir: str) -> Iterator[bytes]:
    """The tails of all entries but the copies, in order of session and time."""
    by_key, by_twin, by_session = (Sorter(work_dir) for _ in range(3))
    for extent in extents:
        for batch in reader.entries(extent):
            by_key.extend(batch)
    twin_at = TWIN.start
    for tail in copies.without_key_copies(by_key):
        if tail[twin_at] == _NO_TWIN:
            by_session.add(tail)
        else:
            by_twin.add(copies.by_twin(tail))
    for tail in copies.without_twins(by_twin):
        by_session.add(tail)
    return iter(by_session)


def _write_rows(reader: SpoolReader, lines: Iterable[bytes], path: str) -> Tuple[str, str]:
    """Returns the first and the last time."""
    first = last = b""
    undated = layout.UNDATED.encode()[0]
    with create_private(path, 1 << 20) as file:
        write, get = file.write, reader.get
        for line in lines:
            write(get(line[_SORT_KEY + 12 :]))
            write(line[_SORT_KEY : _SORT_KEY + 12].lstrip(b"0") + b"}\n")
            if line[0] != undated:
                first, last = first or line, line
    return first[:24].decode(), last[:24].decode()
