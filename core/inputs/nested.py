"""What becomes of a disk or an archive that lies inside a loose input."""

from ..catalog import Catalog
from ..discovery.packed import Packed
from ..fs.mapped_root import TreeRoot
from .evidence import Evidence, ReadOptions


def meet(evidence: Evidence, root: TreeRoot, file: Packed, catalog: Catalog, options: ReadOptions) -> None:
    """Each is either read, with `guests.read`, or named as a gap."""
    evidence.gaps.append(file.gap(root.shown(root.host_path(file.local))))
