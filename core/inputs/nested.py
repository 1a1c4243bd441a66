"""What becomes of a disk or an archive that lies inside a loose input."""

from ..catalog import Catalog
from ..fs.mapped_root import TreeRoot
from ..survey.packed import DISK, Packed
from .evidence import Evidence, MetDisk, ReadOptions


def meet(evidence: Evidence, root: TreeRoot, file: Packed, catalog: Catalog, options: ReadOptions) -> None:
    """A disk waits for `disks.read_met`, since the files of one image are met one by one. An archive is a gap."""
    if file.kind == DISK:
        evidence.disks.append(MetDisk(root, file, options.depth))
    else:
        evidence.gaps.append(file.gap(root.shown(root.host_path(file.local))))
