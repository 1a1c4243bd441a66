"""The manifest, one row for each path that a collection met."""

import json
import os
import stat
from typing import BinaryIO, Dict, List, NamedTuple, Optional

from ..archive.manifest_gaps import ManifestGaps
from ..discovery.bases import Base
from ..discovery.walk import Found
from ..fs.root import Root
from ..real_files import is_link

STATUSES = (
    *("collected", "symlink", "skipped_excluded", "skipped_size", "skipped_secret", "skipped_special"),
    *("skipped_unmatched_volume", "skipped_time", "error_copy", "error_read"),
)
_TYPES = {
    stat.S_IFREG: "file",
    stat.S_IFDIR: "dir",
    stat.S_IFSOCK: "socket",
    stat.S_IFIFO: "fifo",
    stat.S_IFCHR: "device",
    stat.S_IFBLK: "device",
}
_UNKNOWN = os.stat_result((0,) * 10)
# ASCII, so that a name which is not UTF-8 survives as escapes and no tool finds a line break inside a row.
_encode = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode


class Item(NamedTuple):
    base: Base
    agent: str
    path: str  # on the examined host
    found: Found
    root: Root  # of the host, or of the guest that holds it
    is_deep: bool = False  # then `found.relative` is where it would lie by default, which its path does not tell


Group = List[Item]  # one path, or a database and then its sidecars


class Manifest:
    """Rows go straight to their file, so memory does not grow with them."""

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self.gaps = ManifestGaps()
        self.counts = dict.fromkeys((*STATUSES, "collected_bytes"), 0)
        self.agents: Dict[str, int] = {}  # files collected

    def add(
        self,
        item: Item,
        status: str,
        secret: bool = False,
        size: Optional[int] = None,
        error: str = "",
        archive_path: str = "",
        sha256: str = "",
    ) -> None:
        found, fs, known = item.found, item.root.fs, item.found.stat or _UNKNOWN
        kind = "symlink" if is_link(known) else _TYPES.get(stat.S_IFMT(known.st_mode), "other")
        if size is None:
            size = 0 if kind == "dir" else known.st_size
        row = {
            "user": item.base.user,
            "home": item.base.path,
            "agent": item.agent,
            "path": item.path,
            "archive_path": archive_path,
            "type": kind,
            "size": size,
            "mtime": known[stat.ST_MTIME],
            "atime": known[stat.ST_ATIME],
            "ctime": known[stat.ST_CTIME] if fs.has_owners else 0,
            "btime": fs.birth_time(found.local, known) if found.stat else 0,
            "uid": known.st_uid,
            "gid": known.st_gid,
            # An empty mode says that `uid` and `gid` are unknown too.
            "mode": f"{stat.S_IMODE(known.st_mode):o}" if found.stat and fs.has_owners else "",
            "sha256": sha256,
            "secret": secret,
            "status": status,
            "target": found.detail if kind == "symlink" else "",
            "error": error,
        }
        if item.is_deep:
            row.update(base_kind=item.base.kind, relative=found.relative)
        if item.base.outer:
            row.update(base_kind=item.base.kind, guest=item.base.guest, guest_root=item.base.outer)
        self.gaps.add(row, item.path, item.base.path)
        self._file.write(_encode(row).encode("ascii") + b"\n")
        self.counts[status] += 1
        if status == "collected":
            self.counts["collected_bytes"] += size
            self.agents[item.agent] = self.agents.get(item.agent, 0) + 1
