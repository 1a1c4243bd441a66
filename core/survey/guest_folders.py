"""Guests whose files lie in a folder of the host: containers' layers, and the root of a WSL 1 distribution."""

import re
from typing import Iterable, Iterator, List, NamedTuple

from ..catalog import GUEST_PLACES, Catalog
from ..discovery import engines, registry
from ..discovery.search import OnProblem, search_glob
from ..fs.os_files import to_text
from ..fs.root import Root
from ..gaps import Gap
from ..real_files import reason
from . import container_names
from .container_names import Container, Namer

SNAPSHOTTER = "io.containerd.snapshotter.v1."
STORES = frozenset(
    ("overlay2", "overlay", "fuse-overlayfs", "rootfs", SNAPSHOTTER + "overlayfs", SNAPSHOTTER + "fuse-overlayfs")
)
MOST_NESTED = 4
_WSL_SIGNS = frozenset(("fsserver", "temp"))
_PACKAGE = re.compile(r"/Packages/[^/.]+\.([^/_]+)_[^/]+/LocalState$", re.IGNORECASE)
_SHORT_ID = 12


class Folder(NamedTuple):
    name: str  # such as `container:ci-job-88`
    local: str  # of its root
    workspace: str = ""  # for a development container, the folder that it was made for

    def gap(self, path: str, is_too_deep: bool = False) -> Gap:
        if is_too_deep:
            return Gap("guest", path, 0, f"{self.name} lies inside {MOST_NESTED} other guests", "give it as an input")
        return Gap("guest", path, 0, f"{self.name} was not read", "run again without --no-guests")


class Folders:
    """Gathers the guests of one root. They are named last, since one engine may hold the names of another's layers."""

    def __init__(self, root: Root, problem: OnProblem) -> None:
        self._root, self._problem = root, problem
        self._stores: List[str] = []
        self._engines: List[str] = []

    def look(self, directory: str, names: List[str]) -> List[str]:
        """The local paths of those in a listing that hold guests, and that are therefore not the host's own."""
        stores = [self._root.child(directory, name) for name in names if name in STORES]
        stores = [store for store in stores if self._root.is_directory(store) and self._is_store(store, names)]
        if stores:
            self._engines.append(self._root.host_path(directory))
            self._stores += stores
        return stores

    def look_in_known_places(self, home_paths: List[str], catalog: Catalog) -> None:
        """For a caller that does not search the disk."""
        root = self._root
        globs = [row[1] for row in catalog.rows(GUEST_PLACES) if row[0] == "folder"]
        homes = filter(None, map(root.directory, home_paths))
        places = [
            root.host_path(hit.local) for home in homes for glob in globs for hit in search_glob(root, home, glob)
        ]
        places += [distribution.folder for distribution in self._registered(home_paths)]
        for local, names in engines.listings(root, engines.roots(root, home_paths, catalog) + places):
            self.look(local, names)

    def all(self, home_paths: Iterable[str], catalog: Catalog) -> List[Folder]:
        if not self._stores:
            return []
        homes = list(home_paths)
        namer = Namer(self._root, self._engines + engines.roots(self._root, homes, catalog), self._problem)
        return [folder for store in sorted(set(self._stores)) for folder in self._folders(store, namer, homes)]

    def _name(self, local: str) -> str:
        return self._root.host_path(local).rpartition("/")[2]

    def _is_store(self, store: str, beside: List[str]) -> bool:
        """Anyone may call a folder `overlay` or `rootfs`."""
        name, above = self._name(store), self._root.host_path(self._root.fs.parent(store))
        if name == "rootfs":
            return above.lower().endswith(("/localstate", "/appdata/local/lxss")) or _WSL_SIGNS.issubset(beside)
        is_podmans = above.endswith("containers/storage") or not {"overlay-containers", "overlay-layers"}.isdisjoint(
            beside
        )
        return name != "overlay" or is_podmans

    def _folders(self, store: str, namer: Namer, homes: List[str]) -> Iterator[Folder]:
        root, kind = self._root, self._name(store)
        if kind == "rootfs":
            yield Folder(self._distribution(root.fs.parent(store), homes), store)
            return
        is_containerds = kind.startswith(SNAPSHOTTER)
        known = namer.of_snapshots(store) if is_containerds else namer.of_layers(root.fs.parent(store), kind)
        parent = root.child(store, "snapshots") if is_containerds else store
        for name in container_names.names_in(root, parent, self._problem):
            local = root.child(root.child(parent, name), "fs" if is_containerds else "diff")
            unnamed = f"snapshot-{name}" if is_containerds else to_text(name)[:_SHORT_ID]
            container = known.get(to_text(name), Container(unnamed))
            try:
                root.lstat(local)
            except (FileNotFoundError, NotADirectoryError):
                continue
            except OSError as error:
                self._problem(root.host_path(local), reason(error))
            if root.is_directory(root.fs.parent(local)) and root.is_directory(local):
                yield Folder(f"container:{container.name}", local, container.workspace)

    def _registered(self, home_paths: List[str]) -> List[registry.Distribution]:
        homes = filter(None, map(self._root.directory, home_paths))
        return [distribution for home in homes for distribution in registry.distributions(self._root, home)]

    def _distribution(self, folder: str, homes: List[str]) -> str:
        for distribution in self._registered(homes):
            if self._root.directory(distribution.folder) == folder:
                return f"wsl:{distribution.name}"
        package = _PACKAGE.search(self._root.host_path(folder))
        return "wsl:" + (package.group(1) if package else self._name(folder))
