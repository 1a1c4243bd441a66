"""What becomes of a disk or an archive that the collector meets."""

import contextlib
from typing import Callable, Iterator, List

from ..discovery import registry
from ..fs.root import Root
from ..survey.packed import DISK, Packed
from .manifest_rows import Group
from .scope import HostScope

ReadGuest = Callable[[Root, str, str], Iterator[Group]]  # from its root, its name and its `OUTER!` prefix


def meet(scope: HostScope, files: List[Packed], read_guest: ReadGuest) -> Iterator[Group]:
    """With --deep a disk is read as a guest. All else is named as a gap."""
    disks = {file.local: file for file in files if file.kind == DISK and scope.options.deep}
    for file in files:
        if file.local not in disks:
            gap = file.gap(scope.root.host_path(file.local))
            scope.gap(gap._replace(advice=f"run collect --deep, or {gap.advice}") if file.kind == DISK else gap)
    if not disks:
        return
    from ..disk import disk, guest_names

    refusal = disk.refusal(scope.guest.depth if scope.guest else 0, scope.options.no_guests)
    for local in disk.whole_images(scope.root.fs, disks):
        path = scope.root.host_path(local)
        if refusal:
            scope.gap(disks[local].gap(path, refusal))
            continue
        root = scope.mount(scope.resources.enter_context(contextlib.closing(disk.Disk(scope.root.fs, local))), path)
        if root:
            yield from read_guest(root, guest_names.of_any(path, registry.distribution_names(scope.root)), path + "!")
