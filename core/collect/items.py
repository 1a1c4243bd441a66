"""Everything that a collection meets, each path once: homes, then volumes, projects and deep places."""

from typing import Dict, Iterable, Iterator, Optional, Set

from ..catalog import NOT_AGENTS
from ..discovery import deep, volumes, walk
from ..discovery.bases import Base, Site, outside
from ..discovery.walk import Found
from ..fs.root import Root, join
from . import nested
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

    def groups(self) -> Iterator[Group]:
        yield from self._once(self._unreadable())
        yield from self._once(self._homes())
        yield from self._once(self._volumes())
        # Only now, because finding projects reads files, which on some systems changes their access times.
        self._scope.find_projects(self._budget.for_discovery(), read_secrets=True, deep=self._deep)
        yield from self._once(self._projects())
        yield from self._once(self._contested.values())
        if self._deep:  # after the homes, so that a line in one user's shell profile cannot claim another's files
            yield from self._once(self._deep_places())
        yield from nested.meet(self._scope, self._scope.packed_files(), self.guest)
        # Last, because measuring them is slow, and because a deep place may have taken one after all.
        yield from (group for local, group in self._excluded.items() if local not in self._seen)

    def guest(self, root: Root, name: str, prefix: str) -> Iterator[Group]:
        """All of a system inside this one. `prefix` goes before its paths: `OUTER!`, or the folder that is its root.

        `root` stays open through `scope.resources`, since a file may be copied long after it was listed.
        """
        scope = self._scope.of_guest(root, name, prefix)
        for group in Traversal(scope, self._budget, self._log, self._full, self._deep).groups():
            yield [_from_outside(item, name, prefix) for item in group]
        self._scope.add_guest(scope)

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
            walked = walk.walk(self._root, home.local, self._catalog.home, self._catalog, full=self._full)
            for group in self._grouped(base, home.local, walked):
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
                yield self._whole(base, volume.local, UNMATCHED)
                continue
            self._log.say(f"volume of {volume.entry.agent}: {volume.path}")
            walked = walk.walk_place(self._root, volume.local, volume.entry, self._catalog, full=self._full)
            yield from self._grouped(base, volume.local, walked)

    def _projects(self) -> Iterator[Group]:
        for project in self._scope.projects:
            self._log.say(f"project: {project.path}")
            walked = walk.walk(self._root, project.local, self._catalog.project, self._catalog, full=self._full)
            for group in self._grouped(Base("project", project.path, project.user, False), project.local, walked):
                rival = self._contested.get(group[0].found.local)
                if not rival or group[0].agent not in (*NOT_AGENTS, rival[0].agent):
                    yield group

    def _deep_places(self) -> Iterator[Group]:
        scope = self._scope
        readable = [home for home in scope.all_homes if not home.error]  # the others tell whose a place is not
        for place in deep.places(
            self._root,
            readable,
            list(scope.projects),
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


def _from_outside(item: Item, name: str, prefix: str) -> Item:
    base = item.base
    base = base._replace(path=outside(prefix, base.path), guest=base.guest or name, outer=prefix + base.outer)
    return item._replace(base=base, path=outside(prefix, item.path))
