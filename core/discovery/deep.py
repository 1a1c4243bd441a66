"""The places beyond the home and project tables, which `collect --deep` and loose inputs also reach."""

import os
from typing import Any, Callable, Iterable, Iterator, List, NamedTuple, Optional, Sequence, Set, Tuple

from ..catalog import DEEP_SOURCES, EXCEPTIONS, MARKS, PLACES, SETTINGS, SOURCES, STARTUP_FILES, Catalog, Entry, Table
from ..fs.root import Root, join
from ..limits import MIB, Limits
from . import moved_homes, systems, worktrees
from .bases import Site
from .owners import Owners
from .projects import in_volume
from .references import SearchOptions
from .search import Hit, OnProblem, ignore, search, search_glob
from .started import StartedScripts
from .volumes import VOLUME_USER
from .walk import EXCLUDED, SIDECARS, Found, walk_place

_TEMP_ROOTS = (
    *(top + path for top in ("", "private/") for path in ("tmp", "var/tmp", "var/folders/*/*/T")),
    "Windows/Temp",
    "Windows/SystemTemp",
)
_HOME_TEMP = "AppData/Local/Temp"


class Place(NamedTuple):
    """A file or directory, taken whole for `agent`. With no agent, only what the catalog's tables name in it."""

    agent: str
    user: str
    path: str  # on the examined host
    local: str
    relative: str  # the path that it stands for, under a base in the default layout
    base: str  # the host path of the directory that it is reported under
    kind: str  # of that base: home, project, volume or system

    def host_path(self, relative: str) -> str:
        """Where a file that `walk` found lies on the examined host."""
        # What follows the place's own part is a slash and more names, or the suffix of a database's sidecar.
        return self.path.rstrip("/") + relative[len(self.relative) :] if self.relative else join(self.path, relative)


def places(
    root: Root,
    homes: Iterable[Any],
    projects: Iterable[Any],
    catalog: Catalog,
    *,
    volumes: Iterable[Any] = (),
    abroad: Sequence[Tuple[Root, Site]] = (),
    read_secrets: bool = True,
    problem: OnProblem = ignore,
    work_dir: Optional[str] = None,
    limits: Optional[Limits] = None,
    is_late: Callable[[], bool] = bool,
) -> Iterator[Place]:
    """Each deep place, once. Homes and projects are like `Site`, volumes like `volumes.Volume`.

    `abroad` are the homes on a Windows host's other drives, whose users may have moved an agent's files to this one.

    A place can overlap the plain walk. The plain walk must win, or one line in a startup file could hand another
    user's or agent's files to the wrong parser.
    """
    said: Set[Tuple[str, str]] = set()

    def say_once(path: str, why: str) -> None:
        if (path, why) not in said:
            said.add((path, why))
            problem(path, why)

    finder = _Finder(
        root, catalog, _sites(homes), SearchOptions(read_secrets, say_once, work_dir, limits or Limits(), is_late)
    )
    taken: Set[Tuple[str, str]] = set()
    for place in finder.all(_sites(projects), [volume for volume in volumes if volume.entry], abroad):
        # One directory can stand for several general ones, as when all the XDG variables name it.
        identity = (place.local, "" if place.agent else place.relative)
        if identity not in taken:
            taken.add(identity)
            yield place


def walk(root: Root, place: Place, catalog: Catalog, *, full: bool) -> Iterator[Found]:
    """What a place holds. Each `Found.relative` is the path that the file stands for."""
    table = {"project": catalog.project, "volume": Table(())}.get(place.kind, catalog.home)
    entry = Entry(place.agent, place.relative, -1) if place.agent else None
    return walk_place(root, place.local, entry, catalog, full=full, relative=place.relative, table=table)


def wanted(catalog: Catalog) -> List[str]:
    """Globs, relative to a root, home or project, of all that discovery reads and of each place at a fixed path.

    What lies at or below a match is wanted. A moved home is not among them: only the files that name it tell.
    """
    read = (SOURCES, DEEP_SOURCES, SETTINGS, STARTUP_FILES)
    globs = [entry.glob for section in read for entry in catalog.entries(section)]
    for _, glob, under, _, needs, _ in catalog.rows(PLACES):
        named = [glob, *(need for need in needs.split(",") if need and not need.startswith(("./", "../", "=")))]
        tops = [top + "/" for top in (*_TEMP_ROOTS, _HOME_TEMP)] if under == "temp" else [""]
        globs += [top + path for top in tops for path in named if under != "volume"]
    databases = [glob for glob in globs if glob.endswith((".db", ".sqlite", ".sqlite3", ".vscdb"))]
    return list(dict.fromkeys(globs + [glob + suffix for glob in databases for suffix in SIDECARS]))


def _sites(given: Iterable[Any]) -> List[Site]:
    return [Site(site.user, site.path, site.local) for site in given]


class _Finder:
    def __init__(self, root: Root, catalog: Catalog, homes: List[Site], options: SearchOptions) -> None:
        self._root, self._catalog, self._homes, self._options = root, catalog, homes, options
        self._owners = Owners(root, homes)
        self._is_windows = systems.is_windows(root)  # whose own folders may be `WINDOWS` and `TEMP`

    def all(self, projects: List[Site], volumes: Sequence[Any], abroad: Sequence[Tuple[Root, Site]]) -> Iterator[Place]:
        named = [(home, place) for home in self._homes for place in self._named_by(home)]
        for origin, home in abroad:
            moved = moved_homes.by_registry(self._root, origin, home, self._catalog, self._options)
            named += [(home, place) for place in moved]
        for home, place in named:
            if place.by_user and place.relative != moved_homes.TEMP:
                self._owners.note(place.local, home.user)
        known = {project.local for project in projects}
        for _, place in named:
            if place.relative != moved_homes.TEMP and not self._is_in_usual_place(place, known):
                yield self._apart(place.agent, place.local, place.relative)
        for home in self._homes:
            yield from self._listed(home, "home")
            yield from self._exceptions(home)
        yield from self._in_temp([place.local for _, place in named if place.relative == moved_homes.TEMP])
        for top in systems.tops(self._root):
            yield from self._listed(Site("", "/", top), "root")
        for volume in volumes:
            site = Site(VOLUME_USER, volume.path, volume.local)
            yield from (place for place in self._listed(site, "volume") if place.agent == volume.entry.agent)
        yield from self._in_projects(projects, volumes)
        yield from self._started(projects)

    def _started(self, projects: List[Site]) -> Iterator[Place]:
        """The scripts that settings start, less those that the plain walk of their home or project takes."""
        root, scripts = self._root, StartedScripts(self._root, self._catalog, self._options)
        homes = {home.user: home.path for home in self._homes}
        found = [one for top in systems.tops(root) for one in scripts.of(Site("", "/", top), "", ())]
        for home in self._homes:
            found += scripts.of(home, home.path, [home.path, *(one.path for one in projects if one.user == home.user)])
        for project in projects:
            found += scripts.of(project, homes.get(project.user, ""), [project.path])
        sites = [*(("project", site) for site in projects), *(("home", site) for site in self._homes)]
        for agent, local in found:
            path = root.host_path(local)
            kind, site = next((one for one in sites if path.startswith(one[1].path.rstrip("/") + "/")), ("", None))
            if not site:
                yield self._apart(agent, local, path.lstrip("/"), "/")
                continue
            relative = path[len(site.path) :].lstrip("/")
            if not (self._catalog.home if kind == "home" else self._catalog.project).attribute(relative):
                yield Place(agent, site.user, path, local, relative, site.path, kind)

    def _named_by(self, home: Site) -> List[moved_homes.Named]:
        return moved_homes.named(self._root, home, self._catalog, self._options)

    def _is_in_usual_place(self, place: moved_homes.Named, projects: Set[str]) -> bool:
        """Whether the plain walk of a home or project takes it as what it is. Naming it does not change its owner."""
        top = place.local
        for _ in place.relative.split("/"):
            top = self._root.fs.parent(top)
        is_marked = [place.relative.partition("/")[0]] in self._catalog.rows(MARKS)
        in_project = (is_marked or top in projects) and self._catalog.project.attribute(place.relative)
        in_home = any(home.local == top for home in self._homes) and not place.relative.startswith(
            moved_homes.TEMP + "/"
        )
        is_at_its_name = self._root.host_path(place.local) == join(self._root.host_path(top), place.relative)
        return is_at_its_name and bool(in_project or in_home)

    def _apart(self, agent: str, local: str, relative: str, base: str = "") -> Place:
        """A place that is a base of its own, so that two which stand for one path stay apart."""
        path = self._root.host_path(local)
        if not base:
            is_whole = self._root.is_directory(local) and not relative.startswith(moved_homes.TEMP + "/")
            base = path if is_whole else self._parent(path, relative)
        return Place(agent, self._owners.of(local), path, local, relative, base, "system")

    @staticmethod
    def _parent(path: str, relative: str) -> str:
        """The directory above a path, and above as much of it as keeps the names of the default layout."""
        names, usual = path.split("/"), relative.split("/")[1:]
        kept = len(os.path.commonprefix([names[::-1], usual[::-1]]))
        return "/".join(names[: -max(kept, 1)]) or "/"

    def _listed(self, site: Site, under: str) -> Iterator[Place]:
        """The lines of the table of places that lie under one home, project, volume, temp directory or the root."""
        rows, table = self._catalog.rows(PLACES), self._catalog.table(PLACES, (under,))
        # Only here is a directory listed that no walk has reported on.
        problem = self._options.problem if under == "temp" else ignore
        fence = site.local if under == "root" else None  # macOS reaches /etc through a link
        for hit in search(self._root, site.local, table, fence=fence, problem=problem):
            row = next((rows[e.order] for e in hit.entries if self._fits(site, hit, *rows[e.order][4:])), None)
            if row is None:
                continue
            if row[3]:
                yield self._apart(row[0], hit.local, row[3])
            elif under == "temp":
                yield self._apart(row[0], hit.local, join(moved_homes.TEMP, hit.relative), site.path)
            elif under == "root":
                yield self._apart(row[0], hit.local, hit.relative, "/")
            else:
                yield Place(row[0], site.user, join(site.path, hit.relative), hit.local, hit.relative, site.path, under)

    def _fits(self, site: Site, hit: Hit, needs: str, largest: str) -> bool:
        status = self._root.status(hit.local)
        if status is None or (largest and status.st_size > int(largest) * 1024):
            return False
        return not needs or any(self._has(site, hit.local, need) for need in needs.split(","))

    def _has(self, site: Site, local: str, need: str) -> bool:
        if need.startswith("="):
            try:
                return need[1:].encode("ascii") in self._root.fs.read(local, MIB)
            except OSError:
                return False
        start, _, rest = need.partition("/")
        top, glob = {".": (local, rest), "..": (self._root.fs.parent(local), rest)}.get(start, (site.local, need))
        return any(True for _ in search_glob(self._root, top, glob))

    def _in_temp(self, named: List[str]) -> Iterator[Place]:
        table = Table(Entry("", glob, 0) for glob in _TEMP_ROOTS)
        table = table.folded if self._is_windows else table
        found = [hit.local for top in systems.tops(self._root) for hit in search(self._root, top, table, fence=top)]
        found += [hit.local for home in self._homes for hit in search_glob(self._root, home.local, _HOME_TEMP)]
        for local in dict.fromkeys(found + named):
            if local not in found:
                self._root.expect(local, "*")
            yield from self._listed(Site("", self._root.host_path(local), local), "temp")

    def _exceptions(self, home: Site) -> Iterator[Place]:
        """Walk the few directories that have exceptions, and return each excluded path that is one."""
        exceptions = self._catalog.patterns(EXCEPTIONS)
        tops = dict.fromkeys(row[0].partition("/")[0] for row in self._catalog.rows(EXCEPTIONS))
        hits = (hit for top in tops for hit in search_glob(self._root, home.local, top))
        pending = [(hit.local, hit.relative, self._catalog.home.attribute(hit.relative)) for hit in hits]
        while pending:
            top, relative, entry = pending.pop()
            for found in walk_place(self._root, top, entry, self._catalog, full=False, relative=relative):
                if found.kind == EXCLUDED and entry and exceptions.matches(found.relative):
                    pending.append((found.local, found.relative, entry))
                    path = join(home.path, found.relative)
                    yield Place(entry.agent, home.user, path, found.local, found.relative, home.path, "home")

    def _in_projects(self, projects: List[Site], volumes: Sequence[Any]) -> Iterator[Place]:
        """The deep files of each project, and the projects that only a volume or another checkout leads to."""
        root, pending = self._root, list(projects)
        seen = {site.local for site in (*self._homes, *projects)}

        def add(user: str, locals_: Iterable[Optional[str]]) -> Iterator[Place]:
            for local in locals_:
                if local and local not in seen:
                    seen.add(local)
                    path = root.host_path(local)
                    pending.append(Site(user or self._owners.of(local), path, local))
                    yield Place("", pending[-1].user, path, local, "", path, "project")

        for volume in volumes:
            references = in_volume(volume.local, root, self._catalog, self._options)
            yield from add("", map(root.directory, references))
        for project in pending:  # grows on the way
            yield from self._listed(project, "project")
            yield from add(project.user, worktrees.linked_checkouts(root, project.local))
            git = worktrees.git_directory(root, project.local)
            common = git and worktrees.common_directory(root, git)
            if common and root.fs.name(common) == ".git":
                yield from add(project.user, [root.fs.parent(common)])  # its `.git/worktrees` holds this one's too
            elif git:
                local = common or git  # of a bare repository or a submodule
                yield Place("", project.user, root.host_path(local), local, ".git", project.path, "project")
