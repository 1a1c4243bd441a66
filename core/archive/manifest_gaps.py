"""The gaps that a manifest's rows show. The collector and the reader of any collection both ask here."""

from typing import Dict, List

from ..gaps import Gap
from .manifest import Row, number, text

_BY_STATUS = {
    "skipped_size": Gap("size", "", 0, "over the collector's size limit", "collect again with --max-file-size 0"),
    "skipped_unmatched_volume": Gap(
        "volume", "", 0, "a container volume of no known agent", "copy that folder and give the copy as an input"
    ),
    **dict.fromkeys(
        ("error_read", "error_copy"),
        Gap("unreadable", "", 0, "the collector could not read it", "collect again as root or Administrator"),
    ),
}
_LATE = Gap("time", "", 0, "the collector's time ran out before all of it was copied", "collect without --max-seconds")


class ManifestGaps:
    def __init__(self) -> None:
        self._gaps: List[Gap] = []
        self._late: Dict[str, int] = {}  # bytes by base, since a time-out can leave out every file of one

    def add(self, row: Row, path: str, base: str) -> None:
        """`path` and `base` are the row's, as the examined host has them."""
        status, size = text(row, "status"), int(number(row, "size"))
        if status == "skipped_time":
            self._late[base or path] = self._late.get(base or path, 0) + size
        elif status in _BY_STATUS:
            gap = _BY_STATUS[status]
            self._gaps.append(
                gap._replace(path=path, size=size, why=": ".join(filter(None, (gap.why, text(row, "error")))))
            )

    def all(self) -> List[Gap]:
        return self._gaps + [_LATE._replace(path=base, size=size) for base, size in self._late.items()]
