"""Searching a disk for the projects that no agent's state names. Aider, for one, records them nowhere."""

import re
from typing import Callable, Iterator, List, Optional, Set

from ..catalog import MARKS, SEARCH_SKIPS, Catalog
from ..discovery import systems
from ..discovery.search import OnProblem, ignore, search
from ..fs.os_files import to_text
from ..fs.root import Root
from ..real_files import reason
from .scan import Scan

_REMOTE = re.compile(r"nfs\d?|cifs|smb\w*|afs|ceph|glusterfs|lustre|9p|drvfs|autofs|davfs|fuse\..*")
_COLLECTION = frozenset(("manifest.jsonl", "fs"))
_NEVER_HOMES = frozenset((".git", "node_modules", "site-packages", "__pycache__"))
_KERNEL_FOLDERS = ("proc", "sys", "dev")
_WINDOWS_FOLDERS = ("Windows", "Program")  # how the names of those among the skips begin


def marked(
    root: Root,
    catalog: Catalog,
    *,
    problem: OnProblem = ignore,
    is_late: Callable[[], bool] = bool,
    scan: Optional[Scan] = None,
) -> Iterator[str]:
    """The local path of each directory that holds a mark, and of each repository with agent files. Follows no link.

    `scan` is shown every listing. For its sake the skipped folders are entered too, less a running system's own.
    """
    marks = {row[0] for row in catalog.rows(MARKS)}
    skips, remote = catalog.patterns(SEARCH_SKIPS), _remote_mounts(root)
    is_windows = systems.is_windows(root)
    pending = [(top, "", False) for top in reversed(_starts(root, problem))]
    while pending:
        local, prefix, is_skipped = pending.pop()
        if is_late():
            problem("/", "time ran out in the search of the disk for projects; some may be missing")
            return
        try:
            names = root.listdir(local)
        except OSError as error:
            problem(root.host_path(local), f"{reason(error)}; not searched for projects")
            continue
        if _COLLECTION.issubset(names):  # an unpacked collection is a copy, perhaps of another host
            continue
        closed = scan.look(local, names) if scan else []
        if not is_skipped and (
            not marks.isdisjoint(names) or (".git" in names and _has_agent_files(root, catalog, local))
        ):
            yield local
        for name in reversed(names):
            child, relative = root.child(local, name), prefix + to_text(name)
            if is_windows and not prefix and not name.startswith(_WINDOWS_FOLDERS):
                relative = "./" + relative  # `C:\dev` and `D:\lib` are people's folders, unlike `/dev` and `/lib`
            if child in remote:
                problem(root.host_path(child), "a network or virtual file system; not searched for projects")
            elif root.is_directory(child) and child not in closed:
                skips_child = skips.matches(relative)
                if not skips_child or (scan and _may_hold_homes(root, relative, name)):
                    pending.append((child, relative + "/", is_skipped or skips_child))


def _may_hold_homes(root: Root, relative: str, name: str) -> bool:
    if name in _NEVER_HOMES or relative in _KERNEL_FOLDERS:
        return False
    return not root.live or not (relative.startswith("usr/") or ("/" not in relative and relative != "ProgramData"))


def _starts(root: Root, problem: OnProblem) -> List[str]:
    """The root, or on a live Windows host each fixed drive, the system's first."""
    if not systems.drive_of(root):
        return systems.tops(root)
    starts = [root.top]
    for drive, kind in systems.drives().items():
        if kind == "fixed":
            starts.append(root.local(drive))
        elif root.local(drive) != root.top:
            problem(drive + "/", f"not a fixed drive ({kind}); not searched for projects")
    return list(dict.fromkeys(starts))


def _has_agent_files(root: Root, catalog: Catalog, local: str) -> bool:
    return any(not hit.relative.startswith(".git/") for hit in search(root, local, catalog.project))


def _remote_mounts(root: Root) -> Set[str]:
    """Where a live Linux host mounts what may be another machine's, enormous, or slow to answer."""
    try:
        lines = root.read_text("/proc/mounts").splitlines() if root.live else []
    except OSError:
        return set()
    mounts = (line.split(" ") for line in lines)
    return {
        root.local(re.sub(r"\\([0-7]{3})", lambda match: chr(int(match.group(1), 8)), fields[1]))
        for fields in mounts
        if len(fields) > 2 and _REMOTE.fullmatch(fields[2])
    }
