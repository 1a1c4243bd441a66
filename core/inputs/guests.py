"""Reading a system that lies inside the host: a WSL distribution, a container, a virtual machine."""

from ..catalog import Catalog
from ..discovery.bases import Base, outside
from ..fs.mapped_root import TreeRoot
from . import loose
from .evidence import Evidence, ReadOptions


def read(
    evidence: Evidence, root: TreeRoot, name: str, prefix: str, catalog: Catalog, options: ReadOptions
) -> Evidence:
    """Add a guest's files to `evidence`, and return what was found under its own paths.

    `name` is such as `wsl:Ubuntu`, or empty for a disk of the host itself. `prefix` goes before each of the guest's
    paths: `OUTER!` for a disk, or the folder that is its root. `root` stays open through `evidence.resources`.
    """
    inner = Evidence(evidence.input, "loose", evidence.resources)
    options = options._replace(host="", depth=options.depth + 1)
    if name:
        loose.read_system(inner, root, catalog, options)
    else:  # it may hold another collector's output, as KAPE's does
        loose.read(inner, root, catalog, options, is_input=False)
    read_folders(inner, catalog, options)

    def moved(base: Base) -> Base:
        return base._replace(path=outside(prefix, base.path), guest=base.guest or name, outer=prefix + base.outer)

    evidence.bases += map(moved, inner.bases)
    for ours, theirs in ((evidence.files, inner.files), (evidence.withheld, inner.withheld)):
        ours += [file._replace(base=moved(file.base), path=outside(prefix, file.path)) for file in theirs]
    evidence.projects += [{**project, "path": outside(prefix, project["path"])} for project in inner.projects]
    evidence.gaps += [gap._replace(path=outside(prefix, gap.path)) for gap in inner.gaps]
    evidence.disks += [met._replace(outer=prefix + met.outer) for met in inner.disks]
    evidence.images += [met._replace(outer=prefix + met.outer) for met in inner.images]
    evidence.guests.update(inner.guests)
    if name:
        evidence.guests.setdefault(name, "")
    for problem in inner.problems:
        path = outside(prefix, problem.host_path or problem.path)
        evidence.problems.append(problem._replace(path=path, host_path=problem.host_path and path))
    if inner.bases or inner.problems:
        evidence.notes += [f"{name or prefix}: {note}" for note in inner.notes]
    evidence.guest_zones.update((prefix + outer, zone) for outer, zone in inner.guest_zones.items())
    if inner.zone:
        evidence.guest_zones[prefix] = inner.zone
    return inner


def read_folders(evidence: Evidence, catalog: Catalog, options: ReadOptions) -> None:
    """Read the guests that a loose read met in folders of its own."""
    waiting, evidence.folders = evidence.folders, []
    for root, folder, depth, _ in waiting:
        top, prefix = root.below(folder.local, encoded=root.encoded), root.shown(root.host_path(folder.local))
        evidence.guests[folder.name] = folder.workspace
        read(evidence, top, folder.name, prefix, catalog, options._replace(depth=depth))
