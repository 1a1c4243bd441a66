"""The lines of files.jsonl as the page carries them: the newest, with as much of each diff as fits."""

import collections
import itertools
import operator
import os
from typing import Any, BinaryIO, Deque, Dict, Iterator, List, NamedTuple, Tuple

from ..files import files_file
from ..outputs import create_private
from ..results import saved_rows
from ..secrets.known import Known
from . import data_blocks, row_choice
from .labels import Labels

NEWEST_USES = 100000
DIFF_BUDGET = 8 * 10**6  # characters
_BLOCK_USES = 2000
_LOOK_AHEAD = 8000  # past the cut, so that a secret which crosses it is still whole when it is masked
_PLACE = ("host", "guest", "user", "agent", "session_id", "project_path", "source_file", "model", "tool_name")
_place = operator.itemgetter(*_PLACE)
_middle = operator.itemgetter("operation", "via", "outcome", "event_id")


class Packed(NamedTuple):
    path: str  # the blocks, as the page carries them
    total: int
    held: int


def pack(directory: str, path: str, known: Known) -> Packed:
    total = 0
    lengths: Deque[int] = collections.deque(maxlen=NEWEST_USES)
    with open(os.path.join(directory, files_file.NAME), "rb", 1 << 20) as lines:
        for line in lines:
            total += 1
            lengths.append(len(line))
    uses = itertools.islice(saved_rows.read(directory, files_file.NAME), total - len(lengths), None)
    with create_private(path) as file:
        _write_blocks(uses, file, row_choice.room_within(lengths, DIFF_BUDGET), known)
    return Packed(path, total, len(lengths))


def _write_blocks(uses: Iterator[saved_rows.Row], file: BinaryIO, room: int, known: Known) -> None:
    """assets/data.js reads these blocks. Diffs are shown in lists and on paper, so they are masked."""
    labels = Labels(known)
    while True:
        places: Dict[Tuple[str, ...], int] = {}
        packed: List[List[Any]] = []
        for use in itertools.islice(uses, _BLOCK_USES):
            place, path = places.setdefault(_place(use), len(places)), labels.text(use["path"])
            packed.append([place, use["timestamp_utc"], path, *_middle(use), _diff(use["diff"], room, known)])
        if not packed:
            return
        named = [labels.masked(dict(zip(_PLACE, one))) for one in places]
        file.write(data_blocks.element("uses", {"places": named, "uses": packed}))


def _diff(diff: str, room: int, known: Known) -> Any:
    """The diff, or [its start, characters left out, ""] like any text that is cut."""
    start, rest = known.mask_text(diff[: room + _LOOK_AHEAD]) if diff else "", max(0, len(diff) - room - _LOOK_AHEAD)
    return [start[:room], len(start[room:]) + rest, ""] if rest or len(start) > room else start
