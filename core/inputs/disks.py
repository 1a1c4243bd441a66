"""Disk images as evidence: one that is the input, and those that lie in it."""

import contextlib
from typing import Iterator, List, NamedTuple, Optional

from ..catalog import Catalog
from ..discovery import registry
from ..discovery.bases import outside
from ..disk import disk, guest_names
from ..disk.disk import Disk
from ..disk.medium import Medium, Salvage, as_stream
from ..fs.mapped_root import TreeRoot
from ..fs.os_files import to_text
from ..gaps import Gap
from ..outputs import work_directory
from . import guests, layouts, loose
from .evidence import Evidence, MetDisk, Problem, ReadOptions

__all__ = ["Bytes", "Salvage", "for_carving", "read_input", "read_met"]

_CARVING_STEP = 32 << 10  # an E01's usual chunk


def read_input(path: str, catalog: Catalog, options: ReadOptions) -> Optional[Evidence]:
    """None if the file is no disk. Its paths are the host's, as they are when it is mounted."""
    evidence = Evidence(path, "loose")
    with contextlib.ExitStack() as on_failure:
        on_failure.push(evidence.resources)
        opened = disk.named(path, evidence.resources)
        if not opened:
            return None
        root = _mount(evidence, opened, to_text(opened.image.name), options)
        if root:
            loose.read(evidence, root, catalog, options, is_input=False)
        else:
            evidence.host = options.host
        on_failure.pop_all()
    return evidence


class Bytes(NamedTuple):
    """What `--carve` searches in a disk image."""

    disk: Disk
    medium: Optional[Medium]  # None where that is the file as it lies
    gaps: List[Gap]

    def stream(self) -> Salvage:
        assert self.medium
        return Salvage(as_stream(self.medium), _CARVING_STEP, b"\0")


def for_carving(path: str, resources: contextlib.ExitStack) -> Optional[Bytes]:
    """None if the file is no disk."""
    opened = disk.named(path, resources)
    if not opened:
        return None
    opened.find_volumes()
    gaps = [gap for gap in opened.gaps(path) if gap.kind != "disk_volume"]  # any file system's bytes can be searched
    return Bytes(opened, opened.container.medium if opened.container and opened.image.format != "raw" else None, gaps)


def read_met(evidence: Evidence, catalog: Catalog, options: ReadOptions) -> None:
    """Read each disk that was met, and then those that were met in it."""
    while evidence.disks:
        met, evidence.disks = evidence.disks, []
        for one in _whole(met):
            _read_one(evidence, one, catalog, options)
    _name_host(evidence, options)


def _whole(met: List[MetDisk]) -> Iterator[MetDisk]:
    for fs in dict.fromkeys(one.root.fs for one in met):
        by_local = {one.file.local: one for one in met if one.root.fs is fs}
        yield from (by_local[local] for local in disk.whole_images(fs, by_local))


def _read_one(evidence: Evidence, met: MetDisk, catalog: Catalog, options: ReadOptions) -> None:
    root, local = met.root, met.file.local
    host_path = root.host_path(local)
    path = outside(met.outer, root.shown(host_path))
    distributions = registry.distribution_names(root)
    name = guest_names.known(host_path, distributions)
    if not name and not _is_the_hosts(evidence, met, path):
        name = guest_names.of_any(host_path, distributions)
    refusal = disk.refusal(met.depth, bool(name) and not options.guests)
    if refusal:
        evidence.gaps.append(met.file.gap(path, refusal))
        return
    opened = evidence.resources.enter_context(contextlib.closing(Disk(root.fs, local)))
    top = _mount(evidence, opened, path, options)
    if top:
        inner = guests.read(evidence, top, name, path + "!", catalog, options._replace(depth=met.depth))
        if not name:
            evidence.disk_hosts[path + "!"] = options.host or inner.host
    opened.close()  # a folder may hold more images than a process may have files open


def _is_the_hosts(evidence: Evidence, met: MetDisk, path: str) -> bool:
    """A disk in a case's folder or archive is the evidence. One inside a system, a home or a project is a guest's."""
    if met.depth or met.root.drive or met.root.prefix not in ("", ".") or layouts.is_image(met.root):
        return False
    return not any(base.path == "." or path.startswith(base.path + "/") for base in evidence.bases if not base.outer)


def _name_host(evidence: Evidence, options: ReadOptions) -> None:
    hosts = evidence.disk_hosts
    if len(hosts) == 1 and not evidence.host and all(base.outer for base in evidence.bases):
        ((outer, evidence.host),) = hosts.items()
        evidence.zone = evidence.guest_zones.get(outer, evidence.zone)
    elif hosts and not options.host:
        names = ", ".join(f"{outer[:-1]} ({host or 'no name'})" for outer, host in sorted(hosts.items()))
        is_blurred = sum(not host for host in hosts.values()) > 1
        advice = "; give each alone to tell hosts without names apart" if is_blurred else ""
        evidence.notes.append(f"{'WARNING ' * is_blurred}each disk is read as a host of its own: {names}{advice}")


def _mount(evidence: Evidence, opened: Disk, path: str, options: ReadOptions) -> Optional[TreeRoot]:
    """None if no volume can be read."""
    work_dir = evidence.resources.enter_context(work_directory(options.work_dir))
    files = opened.mount(
        work_dir, lambda why: evidence.problems.append(Problem(path, why)), options.recover, registry.drive_letters
    )
    evidence.gaps += opened.gaps(path)
    evidence.notes += opened.notes(path, files)
    return TreeRoot("/", given=path + "!/", fs=files) if files.mounts else None
