"""The gaps that a manifest's rows show. The collector and the reader of any collection both ask here."""

from typing import Dict, List

from ..catalog import RESTORE_POINTS, SNAPSHOTS, load
from ..gaps import Gap
from ..real_files import IN_THE_CLOUD
from .manifest import Row, number, text

_BY_STATUS = {
    "skipped_size": Gap("size", "", 0, "over the collector's size limit", "collect again with --max-file-size 0"),
    "skipped_unmatched_volume": Gap(
        "volume",
        "",
        0,
        "a container volume in which no known agent was found",
        "copy that folder and give the copy as an input",
    ),
    **dict.fromkeys(
        ("error_read", "error_copy"),
        Gap("unreadable", "", 0, "the collector could not read it", "collect again as root or Administrator"),
    ),
}
_LATE = Gap("time", "", 0, "the collector's time ran out before all of it was copied", "collect without --max-seconds")
_SECRET = Gap("secret", "", 0, "a database with tokens, which may hold chats too", "collect without --no-secrets")
_DATABASES = (".db", ".sqlite", ".sqlite3", ".vscdb")
_RESTORE_POINTS = Gap("restore_points", "", 0, "earlier versions of files, which are excluded", "collect with --full")


def advised(gap: Gap) -> Gap:
    """More rights do not help with what is not on the disk."""
    return gap._replace(advice="download it on the host, and collect again") if IN_THE_CLOUD in gap.why else gap


def of_exclusion(path: str, size: int) -> List[Gap]:
    """Most exclusions are caches and programs, and are no gap."""
    is_gap = load().patterns(RESTORE_POINTS).matches(path.replace("\\", "/"))
    if not is_gap:
        return []
    names = path.replace("\\", "/").split("/")
    is_snapshots = any(load().patterns(SNAPSHOTS).matches("/".join(names[start:])) for start in range(len(names)))
    advice = "collect with --deep" if is_snapshots else _RESTORE_POINTS.advice
    return [_RESTORE_POINTS._replace(path=path, size=size, advice=advice)]


class ManifestGaps:
    def __init__(self) -> None:
        self._gaps: List[Gap] = []
        self._late: Dict[str, int] = {}  # bytes by base, since a time-out can leave out every file of one

    def add(self, row: Row, path: str, base: str) -> None:
        """`path` and `base` are the row's, as the examined host has them."""
        status, size = text(row, "status"), int(number(row, "size"))
        if status == "skipped_time":
            self._late[base or path] = self._late.get(base or path, 0) + size
        elif status == "skipped_excluded" and (size or text(row, "error")):
            self._gaps += of_exclusion(path, size)
        elif status == "skipped_secret" and path.endswith(_DATABASES):
            self._gaps.append(_SECRET._replace(path=path, size=size))
        elif status in _BY_STATUS:
            gap = _BY_STATUS[status]
            why = ": ".join(filter(None, (gap.why, text(row, "error"))))
            self._gaps.append(advised(gap._replace(path=path, size=size, why=why)))

    def all(self) -> List[Gap]:
        return self._gaps + [_LATE._replace(path=base, size=size) for base, size in self._late.items()]
