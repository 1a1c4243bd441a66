"""One pass over the whole MFT, for what no folder lists: deleted files, and those of a folder with a damaged index."""

import array
import struct
from typing import Dict, Iterator, List, Optional, Set, Tuple

from .file_runs import Contents, Stored
from .ntfs_records import DATA, NUMBER, SHORT_NAME, Name, Record, Table

_BITMAP = 6
_FIRST_SECTOR = 512
_MOST_RIVALS = 64
_NEVER = 1 << 70
Claim = Tuple[int, int, int, int, int]  # bytes from and to, the record, when it was born, and when it last changed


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
            if record.number in self._overwritten or any(self._is_taken(run.place, run.length) for run in stored):
                return False
            # A solid-state or virtual disk gives zeros for clusters that were freed.
            return not (isinstance(contents, Stored) and stored) or any(contents.piece(stored[0].start, _FIRST_SECTOR))
        except OSError:
            return False

    def _add(self, number: int, record: Record, claims: List[Claim]) -> None:
        owner = record.base & NUMBER if record.base else number
        for name in record.names():
            if name.space != SHORT_NAME:
                self._children.setdefault(name.parent, array.array("Q")).append(owner)
        if record.in_use:
            return
        runs = [run for pieces in record.attributes.values() for run in self._table.runs(pieces) if run.place >= 0]
        if runs:
            born, modified, changed = (0, _NEVER, 0) if record.base else record.standard()[:3]
            claims += [(run.place, run.place + run.length, owner, born, max(modified, changed)) for run in runs]

    def _settle(self, claims: List[Claim]) -> None:
        """Of deleted files that claim one cluster, it can belong only to one born after the others last changed."""
        open_claims: List[Claim] = []
        for claim in claims:
            start, _, number, born, changed = claim
            open_claims = [other for other in open_claims if other[1] > start]
            if len(open_claims) > _MOST_RIVALS:  # too many to compare each with each, so none is trusted
                self._overwritten.update(other[2] for other in (claim, *open_claims))
                open_claims = [(start, max(other[1] for other in open_claims), number, 0, _NEVER)]
            for _, _, rival, rival_born, rival_changed in open_claims:
                if born <= rival_changed:
                    self._overwritten.add(number)
                if rival_born <= changed:
                    self._overwritten.add(rival)
            open_claims.append(claim)

    def _is_taken(self, place: int, length: int) -> bool:
        self._bitmap = self._bitmap or self._table.contents(self._table.get(_BITMAP).pieces(DATA))
        first, count = place // self._table.cluster_size, length // self._table.cluster_size
        raw = self._bitmap.exactly(first // 8, (first % 8 + count + 7) // 8)
        return bool(int.from_bytes(raw, "little") >> first % 8 & (1 << count) - 1)
