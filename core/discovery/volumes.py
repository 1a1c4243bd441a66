"""Finding Docker and Podman volumes, the system's and each user's rootless ones."""

import re
from typing import Iterable, Iterator, List, NamedTuple, Optional, Set, Tuple

from ..catalog import Catalog, Entry
from ..fs.file_system import is_directory
from ..fs.os_files import to_text
from ..fs.root import Root, join
from ..gaps import Gap
from ..real_files import reason
from . import engines
from .walk import tree_size

VOLUME_USER = "docker"
UNMATCHED = Gap("volume", "", 0, "a container volume in which no known agent was found", "look through it by hand")
_IN_VOLUME = re.compile(r"/volumes/(?:[^/]+/){1,2}_data(?:/|$)")
_NO_VOLUMES = ("/containerd", "/containerd/daemon")
# Docker Desktop keeps its volumes inside a virtual machine's disk, under one of these.
_DESKTOP_DISKS = ("Library/Containers/com.docker.docker/Data/vms", "AppData/Local/Docker/wsl", ".docker/desktop/vms")


class Volume(NamedTuple):
    name: str
    path: str  # of its `_data`, on the examined host
    local: str
    entry: Optional[Entry]  # None if no catalog line matches its name


class Volumes(NamedTuple):
    volumes: List[Volume]
    unreadable: List[Tuple[str, str]]  # the host path of each root or volume that cannot be entered, and why
    desktop: List[str]  # the host paths of Docker Desktop's disks


def find(root: Root, home_paths: Iterable[str], catalog: Catalog) -> Volumes:
    """The volumes under the system's roots and under those of each home, given by its host path."""
    homes = list(home_paths)
    places = [join(path, "volumes") for path in engines.roots(root, homes, catalog) if not path.endswith(_NO_VOLUMES)]
    disks = [join(home, path) for home in homes for path in _DESKTOP_DISKS]
    found = Volumes([], [], [path for path in disks if root.directory(path)])
    seen: Set[str] = set()
    for place in places:  # grows by nerdctl's folder for each namespace
        try:
            local = root.locate(place)
            names = [] if local in seen else root.listdir(local)
        except (FileNotFoundError, NotADirectoryError):
            continue
        except OSError as error:
            if _may_exist(root, place):
                found.unreadable.append((place, reason(error)))
            continue
        seen.add(local)
        if "/nerdctl/" in place and place.endswith("/volumes"):
            places += [join(place, to_text(name)) for name in names]
        found.volumes.extend(_volumes(root, local, names, catalog, found.unreadable))
    return found


def around(host_path: str) -> str:
    """The path of the volume in which a path lies; empty if there is none."""
    match = _IN_VOLUME.search(host_path)
    return host_path[: match.end()].rstrip("/") if match else ""


def unmatched_gap(root: Root, volume: Volume) -> List[Gap]:
    """For a volume in which no agent was found. An empty one hides nothing."""
    size = tree_size(root, volume.local, bool)
    return [UNMATCHED._replace(path=volume.path, size=size)] if size else []


def _may_exist(root: Root, place: str) -> bool:
    """Whether the engine's own folder is there. A home that cannot be entered says nothing about Docker."""
    engine = place[: -len("/volumes")]
    return bool(root.resolve(engine[: -len("/storage")] if engine.endswith("/storage") else engine))


def _volumes(
    root: Root, parent: str, names: List[str], catalog: Catalog, unreadable: List[Tuple[str, str]]
) -> Iterator[Volume]:
    for name in names:
        folder = root.child(parent, name)
        data = root.child(folder, "_data")
        try:
            if is_directory(root.lstat(folder)) and is_directory(root.lstat(data)):
                yield Volume(to_text(name), root.host_path(data), data, catalog.volume(to_text(name)))
            elif root.link_text(folder) or root.link_text(data):
                unreadable.append((root.host_path(data), "a link, which is not followed"))
        except FileNotFoundError:
            continue
        except OSError as error:
            unreadable.append((root.host_path(data), reason(error)))
