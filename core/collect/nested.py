"""What becomes of a disk or an archive that the collector meets."""

from typing import Callable, Iterator

from ..discovery.packed import Packed
from ..fs.root import Root
from .manifest_rows import Group
from .scope import HostScope

ReadGuest = Callable[[Root, str, str], Iterator[Group]]  # from its root, its name and its `OUTER!` prefix


def meet(scope: HostScope, file: Packed, read_guest: ReadGuest) -> Iterator[Group]:
    """Each is either read, with `read_guest`, or named as a gap."""
    scope.gap(file.gap(scope.root.host_path(file.local)))
    yield from ()
