"""What a collection or an inventory finds beyond accounts, agents' state and volumes' names."""

from typing import Callable, Iterable, Iterator, List, Optional

from ..catalog import GUEST_PLACES
from ..discovery import volumes
from ..discovery.bases import Site
from ..discovery.deep import Place
from ..discovery.search import Hit, search_glob
from ..gaps import Gap
from ..real_files import reason
from ..survey import by_content, packed, project_scan, scan, workspaces
from ..survey.guest_folders import MOST_NESTED, Folder
from ..survey.strays import Namer, Strays
from .budget import Budget
from .scope import HostScope


class Search:
    """With --deep, of the whole disk. Otherwise, of the volumes that no name explains and of guests' usual places."""

    def __init__(self, scope: HostScope) -> None:
        self._scope, self._root = scope, scope.root
        self._scan = scan.Scan(scope.root, scope.catalog, self._unreadable)
        self._strays: Optional[Strays] = None

    def in_volumes(self, budget: Budget) -> None:
        for volume in self._scope.docker.volumes:
            if not volume.entry and not budget.is_late():
                scan.whole(self._root, volume.local, self._scan, (), self._unlistable)

    def on_disk(self, budget: Budget) -> List[str]:
        """Returns the directories that hold a project's mark."""
        scope = self._scope
        marked = list(
            project_scan.marked(
                self._root, scope.catalog, problem=self._unreadable, is_late=budget.is_late, scan=self._scan
            )
        )
        for image in filter(self._is_wanted, self._scan.images):
            scope.gap(Gap("guest", self._root.host_path(image), 0, "a saved container image", "give it as an input"))
        return marked

    def homes(self, projects: Iterable[str], namer: Namer) -> List[Site]:
        scope = self._scope
        if not self._scan.candidates:
            return []
        self._strays = Strays(self._root, self._scan.candidates, scope.catalog, scope.docker)
        found = self._strays.homes((home.local for home in scope.all_homes), projects, namer)
        return [
            home
            for home in found
            if self._is_wanted(home.local) and (volumes.around(home.path) or scope.covers(home.user))
        ]

    def projects(self) -> List[str]:
        return list(filter(self._is_wanted, self._strays.projects())) if self._strays else []

    def is_like_home(self, local: str) -> bool:
        return bool(self._strays and self._strays.is_like_home(local))

    def by_content(self, is_taken: Callable[[str], bool]) -> Iterator[Place]:
        scope = self._scope
        homes = [Site(home.user, home.path, home.local) for home in scope.all_homes]
        recogniser = by_content.Recogniser(self._root, homes, scope.catalog)
        for place in recogniser.places(filter(self._is_wanted, self._scan.transcripts), is_taken):
            if place.user == volumes.VOLUME_USER or scope.covers(place.user):
                yield place
        scope.gaps += recogniser.gaps

    def guests(self) -> Iterator[Folder]:
        """Those that are to be read. The others become gaps."""
        scope, paths = self._scope, [home.path for home in self._scope.homes]
        self._scan.guests.look_in_known_places(paths, scope.catalog)
        is_too_deep = bool(scope.guest and scope.guest.depth >= MOST_NESTED)
        for folder in self._scan.guests.all(paths, scope.catalog):
            if (scope.options.no_docker and folder.name.startswith("container:")) or not self._is_wanted(folder.local):
                continue
            if scope.options.no_guests or is_too_deep:
                scope.gap(folder.gap(self._root.host_path(folder.local), not scope.options.no_guests))
            else:
                yield folder

    def packed_files(self) -> List[packed.Packed]:
        found = {file.local: file for file in self._scan.packed if self._is_wanted(file.local)}
        for hit in self._in_homes(row[1] for row in self._scope.catalog.rows(GUEST_PLACES) if row[0] == "disk"):
            status = self._root.status(hit.local)
            if status and status.st_size:
                found[hit.local] = packed.Packed(packed.DISK, hit.local, status.st_size)
        root = self._root
        if not (self._scope.all_homes or self._scope.guest or root.live):  # -r may name the folder around the evidence
            beside = packed.among(root, root.top, root.listdir(root.top)) + packed.unnamed_disks(root, root.top)
            found.update((file.local, file) for file in beside)
        return list(found.values())

    def missing_guests(self, found: workspaces.Guests) -> Iterator[Gap]:
        for hit in self._in_homes(workspaces.GLOBS):
            yield from workspaces.gaps(self._root.fs, hit.local, found)

    def _in_homes(self, globs: Iterable[str]) -> Iterator[Hit]:
        homes = [home.local for home in self._scope.homes if not home.error]
        return (hit for glob in globs for home in homes for hit in search_glob(self._root, home, glob) if hit.is_file)

    def _is_wanted(self, local: str) -> bool:
        scope = self._scope
        is_left_out = scope.options.no_docker and volumes.around(self._root.host_path(local))
        return not is_left_out and scope.covers(scope.enclosing_user(local))

    def _unlistable(self, local: str, error: OSError) -> None:
        self._unreadable(self._root.host_path(local), reason(error))

    def _unreadable(self, path: str, why: str) -> None:
        self._scope.discovery_problem(path, why)
        advice = "collect as root or Administrator, with no time limit; give a mount to -r"
        self._scope.gap(Gap("unreadable", path, 0, why, advice))
