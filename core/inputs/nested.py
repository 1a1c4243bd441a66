"""What becomes of a disk or an archive that lies inside a loose input."""

import contextlib
import re

from ..catalog import Catalog
from ..fs.mapped_root import TreeRoot
from ..gaps import Gap
from ..survey.packed import DISK, Packed
from ..survey.scan import listing
from .evidence import Evidence, MetDisk, ReadOptions

NEAR_TOP, SMALLEST_DISK = 3, 1 << 16  # the levels in which a file of any name, of this size, may be a disk
_RAW_NAME = re.compile(r"\.(?:00[12]|dd|raw|img)$", re.IGNORECASE)
_NO_KNOWN_START = (
    "named as a disk image, but it does not start as one; it may be encrypted, damaged, memory, or a later segment",
    "run timeline --carve on it",
)


def meet(evidence: Evidence, root: TreeRoot, file: Packed, catalog: Catalog, options: ReadOptions) -> None:
    """A disk waits for `disks.read_met`, since the files of one image are met one by one. An archive is a gap."""
    if file.kind == DISK:
        evidence.disks.append(MetDisk(root, file, options.depth))
    else:
        evidence.gaps.append(file.gap(root.shown(root.host_path(file.local))))


def meet_unnamed(evidence: Evidence, top: TreeRoot) -> None:
    """Elsewhere only a file's name leads to a look at it. Near the top of a case's folder, each file gets one."""
    known, folders = {met.file.local for met in evidence.disks}, [(top.top, 1)]
    for folder, level in folders:
        with contextlib.suppress(OSError):  # the scan has reported it
            names, below = listing(top, folder)
            folders += [(local, level + 1) for local in below if level < NEAR_TOP]
            for local in sorted({top.child(folder, name) for name in names}.difference(below, known)):
                size = top.lstat(local).st_size if top.is_file(local) else 0
                if size >= SMALLEST_DISK and _is_disk(top, local):
                    evidence.disks.append(MetDisk(top, Packed(DISK, local, size), 0))
                elif size >= SMALLEST_DISK and _RAW_NAME.search(local):
                    evidence.gaps.append(Gap("disk_damaged", top.shown(top.host_path(local)), size, *_NO_KNOWN_START))


def _is_disk(root: TreeRoot, local: str) -> bool:
    from ..disk import disk

    try:
        return disk.is_disk(root.fs, local)
    except OSError:
        return False
