"""Everything that a collection meets, each path once: homes, then volumes, projects and deep places."""

import functools
import itertools
from typing import Dict, Iterable, Iterator, List, Optional, Sequence, Set

from ..catalog import NOT_AGENTS, Table
from ..discovery import deep, volumes, walk
from ..discovery.bases import Base, Site, outside
from ..discovery.walk import Found
from ..fs.root import Root, join
from ..gaps import Gap
from ..survey import by_content
from ..survey.packed import DISK
from . import nested
from .beyond_tables import Search
from .budget import Budget
from .log import Log
from .manifest_rows import Group, Item
from .scope import HostScope

UNMATCHED = "unmatched"  # a volume that no catalog line names
UNREACHED = "unreached"  # a base that time did not allow listing to its end


class Traversal:
    def __init__(self, scope: HostScope, budget: Budget, log: Log, full: bool, deep: bool) -> None:
        self._scope, self._budget, self._log, self._full, self._deep = scope, budget, log, full, deep
        self._root, self._catalog = scope.root, scope.catalog
        self._seen: Set[str] = set()
        self._excluded: Dict[str, Group] = {}
        self._contested: Dict[str, Group] = {}
        self._last_folder = ("", False)
        self._search = Search(scope)

    def groups(self) -> Iterator[Group]:
        yield from self._once(self._unreadable())
        yield from self._once(self._homes())
        yield from self._once(self._volumes())
        # Only now, because finding projects reads files, which on some systems changes their access times.
        stray_homes = self._discover(self._budget.for_discovery())
        yield from self._once(self._projects())
        yield from self._once(self._contested.values())
        if self._deep:  # after the homes, so that a line in one user's shell profile cannot claim another's files
            yield from self._once(self._deep_places())
        yield from self._strays(stray_homes)
        yield from self._once(self._by_content())
        yield from self._once(self._unmatched_volumes())
        yield from self._guests()
        # Last, because measuring them is slow, and because a deep place may have taken one after all.
        yield from (group for local, group in self._excluded.items() if local not in self._seen)

    def guest(self, root: Root, name: str, prefix: str, workspace: str = "") -> Iterator[Group]:
        """All of a system inside this one. `prefix` goes before its paths: `OUTER!`, or the folder that is its root.

        `root` stays open through `scope.resources`, since a file may be copied long after it was listed.
        """
        scope = self._scope.of_guest(root, name, prefix)
        groups = Traversal(scope, self._budget, self._log, self._full, self._deep).groups()
        for group in _if_telling(groups):
            yield [_from_outside(item, name, prefix) for item in group]
        self._scope.add_guest(scope, workspace)

    def _discover(self, budget: Budget) -> List[Site]:
        """Find the projects. Returns the homes that only the search shows."""
        scope, search = self._scope, self._search
        scope.find_projects(budget, read_secrets=True, deep=self._deep)
        marked: List[str] = []
        if self._deep:
            self._log.record("searching the disk")
            marked = search.on_disk(budget)
        else:
            search.in_volumes(budget)
        named_by = functools.lru_cache(None)(lambda home: list(scope.named_by(home, budget, True, self._deep)))
        homes = search.homes([project.local for project in scope.projects], named_by)
        for home in homes:
            for local in named_by(home):
                scope.add_project(home.user, local)
        for local in [] if scope.options.no_projects else marked:
            user = scope.enclosing_user(local) or self._root.owner(local)
            is_strays = any(self._root.fs.is_within(local, home.local) for home in homes)
            if scope.covers(user) and not scope.is_home(local) and not is_strays:
                scope.add_project(user, local)
        if budget.is_late():
            self._log.warn("--max-seconds ended the search for projects; some may be missing")
            scope.gap(Gap("time", "/", 0, "the search for projects was cut short", "collect without --max-seconds"))
        return homes

    def _strays(self, homes: List[Site]) -> Iterator[Group]:
        """After the deep places, since a variable that names a folder says whose it is better than its path does."""
        scope = self._scope
        taken: List[Site] = []
        for home in homes:
            for group in self._once(self._walked("home", home, self._catalog.home)):
                if home not in taken[-1:]:
                    taken.append(home)
                    scope.add_home(home)
                yield group
        for local in [] if scope.options.no_projects else self._search.projects():
            project = Site(scope.enclosing_user(local) or self._root.owner(local), self._root.host_path(local), local)
            walked = self._walked("project", project, self._catalog.project) if scope.covers(project.user) else ()
            fresh = list(self._once(walked))
            if fresh or (self._search.is_like_home(local) and scope.covers(project.user)):
                taken.append(project)
                scope.add_project(project.user, local)
                yield from fresh
        if not self._deep:
            return
        if taken:  # CrewAI gives its folder one name in a home and in a project, so a stray home may be a project
            yield from self._once(self._deep_places(homes))
        # A copy of a home inside another counts as a project, and an agent that is run in a home makes it one too.
        for project in [project for project in scope.projects if self._search.is_like_home(project.local)]:
            yield from self._once(self._walked("project", project, self._catalog.home))
        for home in [] if scope.options.no_projects else [Site(*home[:3]) for home in scope.homes if not home.error]:
            walked = self._walked("project", home, self._catalog.project)
            fresh = [group for group in walked if group[0].found.local not in self._seen]
            if any(group[0].agent not in NOT_AGENTS or group[0].found.relative.endswith(".json") for group in fresh):
                yield from self._once([item._replace(is_deep=True) for item in group] for group in fresh)

    def _walked(self, kind: str, site: Site, table: Table) -> Iterator[Group]:
        walked = walk.walk(self._root, site.local, table, self._catalog, full=self._full)
        return self._grouped(Base(kind, site.path, site.user, False), site.local, walked)

    def _by_content(self) -> Iterator[Group]:
        for place in self._search.by_content(self._is_accounted_for):
            whose = f"{self._scope.guest.name}: " if self._scope.guest else ""
            self._log.note(whose + by_content.remark(place, place.base))
            walked = deep.walk(self._root, place, self._catalog, full=self._full)
            yield from self._grouped(Base(place.kind, place.base, place.user, False), place.local, walked, place)

    def _is_accounted_for(self, local: str) -> bool:
        return local in self._seen or any(self._root.fs.is_within(local, top) for top in self._excluded)

    def _unmatched_volumes(self) -> Iterator[Group]:
        used = {volumes.around(self._root.host_path(local)) for local in self._seen if "_data" in local}
        for volume in self._scope.docker.volumes:
            if volume.entry is None and volume.path not in used:
                yield self._whole(Base("volume", volume.path, volumes.VOLUME_USER, False), volume.local, UNMATCHED)

    def _guests(self) -> Iterator[Group]:
        scope = self._scope
        for folder in self._search.guests():
            path = self._root.host_path(folder.local)
            if self._budget.is_over():
                yield self._whole(Base("system", path, "", False), folder.local, UNREACHED)
            else:
                yield from self.guest(Root(folder.local, fs=self._root.fs), folder.name, path, folder.workspace)
        files = self._search.packed_files()
        yield from nested.meet(
            scope, [one for one in files if one.kind == DISK or not self._is_accounted_for(one.local)], self.guest
        )
        scope.gaps += self._search.missing_guests({guest["guest"]: guest["workspace"] for guest in scope.guests})

    def _once(self, groups: Iterable[Group]) -> Iterator[Group]:
        for group in groups:
            found = group[0].found
            if found.kind == walk.EXCLUDED:
                self._excluded.setdefault(found.local, group)
            elif found.kind == UNREACHED:
                yield group
            elif found.local not in self._seen:
                self._seen.update([item.found.local for item in group])
                yield group

    def _unreadable(self) -> Iterator[Group]:
        """The folders that might have held homes or volumes."""
        for user, places in (
            ("", self._scope.unreadable_sources),
            (volumes.VOLUME_USER, self._scope.docker.unreadable),
        ):
            for path, why in places:
                if path.startswith("/") or path[1:3] == ":/":  # not a command or a registry key
                    base = Base("system", path, user, False)
                    yield self._whole(base, self._root.resolve(path), walk.UNREADABLE, why)

    def _homes(self) -> Iterator[Group]:
        for home in self._scope.homes:
            base = Base("home", home.path, home.user, False)
            if home.error:
                yield self._whole(base, self._root.resolve(home.path), walk.UNREADABLE, home.error)
                continue
            self._log.say(f"home of {home.user}: {home.path}")
            for group in self._walked("home", Site(*home[:3]), self._catalog.home):
                if group[0].found.kind == walk.FILE and self._may_be_a_projects(group[0]):
                    self._contested.setdefault(group[0].found.local, group)
                else:
                    yield group

    def _may_be_a_projects(self, item: Item) -> bool:
        """Whether a file under one agent's folder has a name that another gives its project files.

        A repository may lie in such a folder, and Aider's history in it is still Aider's.
        """
        folder, _, name = item.found.relative.rpartition("/")
        if folder != self._last_folder[0]:
            self._last_folder = (folder, any(map(self._is_project_name, folder.split("/")[1:])))
        return bool(folder) and (self._last_folder[1] or self._is_project_name(name))

    def _is_project_name(self, name: str) -> bool:
        return bool(self._catalog.project.step(self._catalog.project.start, name))

    def _volumes(self) -> Iterator[Group]:
        for volume in self._scope.docker.volumes:
            base = Base("volume", volume.path, volumes.VOLUME_USER, False)
            if volume.entry is None:
                continue
            self._log.say(f"volume of {volume.entry.agent}: {volume.path}")
            walked = walk.walk_place(self._root, volume.local, volume.entry, self._catalog, full=self._full)
            yield from self._grouped(base, volume.local, walked)

    def _projects(self) -> Iterator[Group]:
        for project in self._scope.projects:
            self._log.say(f"project: {project.path}")
            for group in self._walked("project", project, self._catalog.project):
                rival = self._contested.get(group[0].found.local)
                if not rival or group[0].agent not in (*NOT_AGENTS, rival[0].agent):
                    yield group

    def _deep_places(self, also_projects: Sequence[Site] = ()) -> Iterator[Group]:
        scope = self._scope
        readable = [home for home in scope.all_homes if not home.error]  # the others tell whose a place is not
        for place in deep.places(
            self._root,
            readable,
            [*scope.projects, *also_projects],
            self._catalog,
            volumes=scope.docker.volumes,
            problem=scope.discovery_problem,
            work_dir=scope.work_dir,
            is_late=self._budget.is_late,
        ):
            is_everyones = place.kind == "volume" or (place.kind == "system" and place.base == "/")
            is_known = place.kind == "project" and any(project.path == place.base for project in scope.projects)
            # Whoever names it, a place in a home that -u leaves out is not taken under another user's name.
            is_selected = scope.covers(place.user) and scope.covers(scope.enclosing_user(place.local))
            if not (is_everyones or is_known or is_selected):
                self._log.record(f"deep place: {place.path} is left out by -u")
                continue
            if place.kind == "project" and not is_known:
                scope.projects.append(Site(place.user, place.base, self._root.local(place.base)))
            self._log.record(f"deep place: {place.path}, read as {place.relative or 'a project'}")
            base = Base(place.kind, place.base, place.user, False)
            walked = deep.walk(self._root, place, self._catalog, full=self._full)
            yield from self._grouped(base, place.local, walked, place)
            if self._budget.is_over():
                break
        if self._budget.is_late():
            self._log.warn("--max-seconds ended the search for deep places; some may be missing")

    def _grouped(
        self, base: Base, local: str, walked: Iterable[Found], place: Optional[deep.Place] = None
    ) -> Iterator[Group]:
        """The walk of one base as groups."""
        top = place.path if place else base.path
        group: Group = []
        for found in walked:
            path = place.host_path(found.relative) if place else join(top, found.relative)
            item = Item(base, found.entry.agent if found.entry else "", path, found, self._root, place is not None)
            if found.is_sidecar:
                group.append(item)
                continue
            if group:
                yield group
            if self._budget.is_over():
                yield self._whole(base._replace(path=top), local, UNREACHED, "--max-seconds ended before it was listed")
                return
            group = [] if self._is_remark(item) else [item]
        if group:
            yield group

    def _is_remark(self, item: Item) -> bool:
        """Log what needs no row."""
        found = item.found
        if found.kind == walk.NOTE:
            self._log.note(found.detail)
        elif found.kind == walk.VARIANT and found.entry:
            self._log.say(
                f"[{item.agent}] {item.path}: catalog line {found.entry.glob} names the same path as {found.detail}"
                " (case-insensitive filesystem), collected there"
            )
        return found.kind in (walk.MATCH, walk.NOTE, walk.VARIANT)

    def _whole(self, base: Base, local: Optional[str], kind: str, why: str = "") -> Group:
        """One row that stands for all of a base."""
        status = self._root.status(local) if local else None
        return [
            Item(
                base,
                "",
                base.path,
                Found(kind, None, "", local or self._root.local(base.path), status, why),
                self._root,
            )
        ]


def _if_telling(groups: Iterator[Group]) -> Iterator[Group]:
    """All of a guest, if it has more than shell histories and Git metadata. Most layers of most images have not."""
    held: List[Group] = []
    for group in groups:
        held.append(group)
        if group[0].agent not in NOT_AGENTS or group[0].found.relative.endswith(".json"):
            yield from itertools.chain(held, groups)
            return


def _from_outside(item: Item, name: str, prefix: str) -> Item:
    base = item.base
    base = base._replace(path=outside(prefix, base.path), guest=base.guest or name, outer=prefix + base.outer)
    return item._replace(base=base, path=outside(prefix, item.path))
