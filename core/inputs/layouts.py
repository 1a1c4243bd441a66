"""Where in a loose tree the examined host's root lies: at the top, a folder down, or in another collector's layout."""

import re
from typing import Callable, Dict, List, NamedTuple, Optional

from ..discovery.systems import is_whole
from ..fs.mapped_root import TreeRoot
from ..survey.scan import FirstNames, listing

UAC, VELOCIRAPTOR, DRIVES, IMAGE = "UAC output", "Velociraptor output", "a copy of Windows drives", "a system's root"
FINDER_MIRROR = "__MACOSX"  # in a zip made on a Mac, it repeats every folder
_DRIVE_FOLDER = re.compile(r"(?:\\\\[.?]\\)?([A-Za-z])[:$_]?")
_ACCESSORS = ("auto", "file", "ntfs", "lazy_ntfs", "mft", "raw_ntfs", "raw_file", "ext4", "raw_ext4", "file_nocase")
_SHADOW_ACCESSOR = "ntfs_vss"
_SHADOW_COPY = re.compile(r"(?i).*?(HarddiskVolumeShadowCopy[0-9]+)")
_WINDOWS_FOLDERS = frozenset(("users", "windows", "programdata", "documents and settings"))
_HOME_FOLDERS = ("home", "users", "usr/home", "export/home", "var/home", "var/root", "var/lib", "private/var")
# A tree that starts with one of these is a part of a host's root, and no wrapper around one.
_ROOT_FOLDERS = frozenset(("data", "etc", "opt", "private", "srv", "tmp", "usr", "var", "volumes"))
_DEEPEST_WRAPPER = 5
_MOST_FOLDERS = 500


class System(NamedTuple):
    """The files of one host."""

    kind: str
    folder: TreeRoot  # holds the collector's own files
    roots: List[TreeRoot]


class Layout(NamedTuple):
    systems: List[System]
    roots: List[TreeRoot]  # theirs, then one for whatever else the input holds
    notes: List[str]


def find(top: TreeRoot, first_names: FirstNames) -> Layout:
    systems = _systems(top, first_names)
    notes = []
    for system in systems:
        place = top.host_path(system.folder.top)[1:]
        if len(systems) > 1:
            for root in system.roots:  # two hosts may have the same paths, so these keep their folders
                root.prefix = top.host_path(root.top)
        elif place or system.kind != IMAGE:
            notes.append(f"read {place or 'the input'} as {system.kind}")
    if len(systems) > 1:
        places = ", ".join(top.host_path(system.folder.top)[1:] for system in systems[:5])
        places += ", ..." if len(systems) > 5 else ""
        notes.append(f"WARNING the input holds {len(systems)} systems ({places}); give each alone to tell hosts apart")
    roots = [root for system in systems for root in system.roots]
    if all(root.top != top.top for root in roots):
        roots.append(top.below(top.top, _prefix_of_rest(top, first_names)))
    return Layout(systems, roots, notes)


def _prefix_of_rest(top: TreeRoot, first_names: FirstNames) -> str:
    name = top.fs.name(top.top)
    if first_names.occur_in(top.listdir(top.top)):
        return "."  # a copied home or project, whose place on the host is unknown
    return f"/{name}" if name in ("home", "Users") else ""


def _systems(top: TreeRoot, first_names: FirstNames) -> List[System]:
    """Search the folders near the top, breadth first. A home or project is never a wrapper."""
    found: List[System] = []
    queue = [(top.top, 0)]
    if top.fs.name(top.top) in ("home", "Users") and not _recognise(top, folders(top, top.top)):
        return found
    for local, depth in queue:
        here = top.below(local)
        below = folders(here, local)
        system = _recognise(here, below)
        is_base = first_names.occur_in(list(below))
        if system and not (depth and is_base and system.kind == IMAGE and not is_whole(here)):
            found.append(system)
        elif depth < _DEEPEST_WRAPPER and len(queue) < _MOST_FOLDERS and not is_base:
            queue += [(child, depth + 1) for name, child in below.items() if name.lower() not in _ROOT_FOLDERS]
    return found


def folders(root: TreeRoot, local: str) -> Dict[str, str]:
    """The local path of each subdirectory, by name. What cannot be listed is reported by `find_candidates`."""
    try:
        found = {root.host_path(child).rpartition("/")[2]: child for child in listing(root, local)[1]}
    except OSError:
        return {}
    found.pop(FINDER_MIRROR, None)
    return found


def _recognise(here: TreeRoot, below: Dict[str, str]) -> Optional[System]:
    for kind, roots_of in _KINDS.items():
        roots = roots_of(here, below)
        if roots:
            return System(kind, here, roots)
    return None


def _uac(here: TreeRoot, below: Dict[str, str]) -> List[TreeRoot]:
    return [here.below(below["[root]"])] if "[root]" in below else []


def _velociraptor(here: TreeRoot, below: Dict[str, str]) -> List[TreeRoot]:
    """`uploads/<accessor>/`, then a drive or the root's own folders, all with percent escapes."""
    accessors = folders(here, below["uploads"]) if "uploads" in below else {}
    roots: List[TreeRoot] = []
    for accessor in (here.below(accessors[name], encoded=True) for name in _ACCESSORS if name in accessors):
        drives = _drive_roots(accessor, folders(accessor, accessor.top))
        roots += [*drives, accessor]
    if _SHADOW_ACCESSOR in accessors:
        accessor = here.below(accessors[_SHADOW_ACCESSOR], encoded=True)
        roots += [*_drive_roots(accessor, folders(accessor, accessor.top)), *_shadow_copies(accessor), accessor]
    return roots


def _shadow_copies(accessor: TreeRoot) -> List[TreeRoot]:
    """Each has the same paths as the drive, with older content, so its name stays in front of them."""
    matches = ((_SHADOW_COPY.fullmatch(name), local) for name, local in folders(accessor, accessor.top).items())
    return [accessor.below(local, "/" + match.group(1), True) for match, local in matches if match]


def _drives(here: TreeRoot, below: Dict[str, str]) -> List[TreeRoot]:
    """A folder for each drive, as KAPE writes them."""
    if _image(here, below):
        return []
    decoded = here.below(here.top, encoded=any("%3A" in name.upper() for name in below))
    drives = _drive_roots(decoded, folders(decoded, decoded.top) if decoded.encoded else below)
    is_windows = any(_WINDOWS_FOLDERS.intersection(map(str.lower, folders(root, root.top))) for root in drives)
    return drives if is_windows else []


def _drive_roots(here: TreeRoot, below: Dict[str, str]) -> List[TreeRoot]:
    matches = ((_DRIVE_FOLDER.fullmatch(name), local) for name, local in below.items())
    return [here.below(local, match.group(1).upper() + ":", here.encoded) for match, local in matches if match]


def _image(here: TreeRoot, below: Dict[str, str]) -> List[TreeRoot]:
    return [here] if is_whole(here) or (".git" not in below and _has_homes(here, below)) else []


def is_image(root: TreeRoot) -> bool:
    return bool(_image(root, folders(root, root.top)))


def _has_homes(here: TreeRoot, below: Dict[str, str]) -> bool:
    names = {name.lower() for name in below}
    if any(
        place in names or (place.partition("/")[0] in names and here.directory("/" + place)) for place in _HOME_FOLDERS
    ):
        return True
    # `root` is the superuser's home, unless it is what someone called the folder that holds an image.
    return "root" in below and not any(here.directory(f"/root/{name}") for name in ("home", "Users", "etc"))


_KINDS: Dict[str, Callable[[TreeRoot, Dict[str, str]], List[TreeRoot]]] = {
    UAC: _uac,
    VELOCIRAPTOR: _velociraptor,
    DRIVES: _drives,
    IMAGE: _image,
}
