"""One pass over the whole MFT, for what no folder lists: deleted files, and those of a folder with a damaged index."""

import array
import struct
from typing import Dict, Iterator, List, Optional, Set, Tuple

from .file_runs import Contents
from .ntfs_records import DATA, NUMBER, SHORT_NAME, Name, Record, Table

_BITMAP = 6
_FIRST_SECTOR = 512
_MOST_RIVALS = 64
Claim = Tuple[int, int, int, int]  # bytes from and to, the record, and the journal's number of its last change


class Survey:
    """Of the records that are in use, or else of those that are not."""

    def __init__(self, table: Table, in_use: bool) -> None:
        self.unreadable = 0
        self._table = table
        self._children: Dict[int, "array.array[int]"] = {}
        self._overwritten: Set[int] = set()
        self._bitmap: Optional[Contents] = None
        claims: List[Claim] = []
        for number, raw in table.all_raw():
            if raw is None:
                self.unreadable += 1
            elif bool(raw[22] & 1) == in_use:
                try:
                    self._add(number, Record(number, raw), claims)
                except (OSError, struct.error, IndexError):
                    self.unreadable += 1
        self._settle(sorted(claims))

    def children(self, folder: int) -> Iterator[Tuple[Record, Name]]:
        """The records that name a reference as their folder."""
        for number in sorted(set(self._children.get(folder, ()))):
            try:
                record = self._table.get(number)
                names = record.names()
            except (OSError, struct.error):
                continue  # counted in the pass
            yield from ((record, name) for name in names if name.parent == folder)

    def is_whole(self, record: Record) -> bool:
        """Whether nothing shows that a deleted file's clusters have held anything else since."""
        try:
            contents = self._table.contents(record.pieces(DATA))
            runs = self._table.runs(record.pieces(DATA))
            if not record.is_whole or not contents.size:
                return False
            if not record.pieces(DATA)[0].is_resident and sum(run.length for run in runs) < contents.size:
                return False
            stored = [run for run in runs if run.place >= 0]
            if not stored and runs:  # its contents were in another stream, or in the cloud
                return False
            if record.number in self._overwritten or any(self._is_taken(run.place, run.length) for run in stored):
                return False
            # A solid-state or virtual disk gives zeros for clusters that were freed.
            return not stored or any(contents.piece(stored[0].start, _FIRST_SECTOR))
        except OSError:
            return False

    def _add(self, number: int, record: Record, claims: List[Claim]) -> None:
        owner = record.base & NUMBER if record.base else number
        for name in record.names():
            if name.space != SHORT_NAME:
                self._children.setdefault(name.parent, array.array("Q")).append(owner)
        if not record.in_use:
            runs = (run for pieces in record.attributes.values() for run in self._table.runs(pieces))
            claims += [(run.place, run.place + run.length, owner, record.logged) for run in runs if run.place >= 0]

    def _settle(self, claims: List[Claim]) -> None:
        """A cluster that two deleted files claim holds the bytes of the one that was deleted last.

        Only the journal's numbers prove which that was, since any program can set a file's times.
        """
        rivals: List[Claim] = []
        for claim in claims:
            start, _, number, logged = claim
            rivals = [other for other in rivals if other[1] > start]
            if len(rivals) > _MOST_RIVALS:  # too many to compare each with each, so none is trusted
                self._overwritten.update(other[2] for other in rivals)
                rivals = [(start, max(other[1] for other in rivals), number, 0)]
            for _, _, rival, rival_logged in rivals:
                if not logged > rival_logged > 0:
                    self._overwritten.add(number)
                if not rival_logged > logged > 0:
                    self._overwritten.add(rival)
            rivals.append(claim)

    def _is_taken(self, place: int, length: int) -> bool:
        self._bitmap = self._bitmap or self._table.contents(self._table.get(_BITMAP).pieces(DATA))
        first, count = place // self._table.cluster_size, length // self._table.cluster_size
        raw = self._bitmap.exactly(first // 8, (first % 8 + count + 7) // 8)
        return bool(int.from_bytes(raw, "little") >> first % 8 & (1 << count) - 1)
