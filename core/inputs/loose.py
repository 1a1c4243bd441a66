"""Reading a tree that has no manifest: the catalog finds the agents, and paths and owners suggest the users."""

from typing import Callable, Dict, Iterator, List, Set, Tuple

from ..catalog import MARKS, NOT_AGENTS, Catalog
from ..discovery import deep, moved_homes, projects, registry, volumes, walk, zones
from ..discovery.bases import Site
from ..discovery.references import SearchOptions
from ..discovery.walk import Found
from ..fs.mapped_root import TreeRoot
from ..fs.root import Root
from ..gaps import Gap
from ..real_files import reason
from ..survey import by_content, roles, scan
from ..survey.guest_folders import MOST_NESTED, Folder
from ..survey.packed import ARCHIVE, unnamed_disks
from ..survey.roles import Judge, LooseHome
from ..survey.scan import FirstNames, Scan
from ..terminal import plural
from . import hostinfo, layouts, loose_agent_dir, loose_projects, nested
from .evidence import Base, Evidence, MetFolder, Problem, ReadOptions
from .loose_attribution import Attribution
from .loose_projects import Projects

_KERNEL_FOLDERS = ("/proc", "/sys", "/dev")


class _Tree:
    """One root, and what has been learned of it."""

    def __init__(self, root: TreeRoot, judge: Judge, found_projects: Projects, scanned: Scan) -> None:
        self.scanned = scanned
        self.judge = judge
        self.root = root
        self.projects = found_projects
        self.roles = judge.decide()
        self.asked: Set[str] = set()  # the homes whose state has been read


def read(evidence: Evidence, top: TreeRoot, catalog: Catalog, options: ReadOptions, is_input: bool) -> None:
    """`is_input` says that `top` is the directory that was given, so that its name and place mean something."""
    attribution = Attribution(evidence)
    first_names = FirstNames(catalog, (row[0] for row in catalog.rows(MARKS)))
    layout = layouts.find(top, first_names)
    match = loose_agent_dir.exactly(evidence.input, catalog, holds_system=bool(layout.systems)) if is_input else None
    if match:
        evidence.host, evidence.zone = options.host, zones.choose(options.timezone, None, None, attribution.note)
    else:
        _Loose(attribution, layout, catalog, options).read()
        if is_input and not (layout.systems or any(base.kind != "system" for base in evidence.bases)):
            match = loose_agent_dir.loosely(evidence.input, catalog)
        if match:  # its place says more than its content did
            evidence.bases, evidence.files, evidence.gaps = [], [], []
            evidence.notes = [note for note in evidence.notes if by_content.REMARK not in note]
            attribution = Attribution(evidence)
    if match:
        loose_agent_dir.read(attribution, top, match, catalog, options.user)
    attribution.note_links()
    evidence.projects += loose_projects.describe(attribution)


def read_system(evidence: Evidence, root: TreeRoot, catalog: Catalog, options: ReadOptions) -> None:
    """For what is known to be a system's root, so that no layout is looked for."""
    attribution = Attribution(evidence)
    layout = layouts.Layout([layouts.System(layouts.IMAGE, root, [root])], [root], [])
    _Loose(attribution, layout, catalog, options).read()
    attribution.note_links()
    evidence.projects += loose_projects.describe(attribution)


class _Loose:
    def __init__(
        self,
        attribution: Attribution,
        layout: layouts.Layout,
        catalog: Catalog,
        options: ReadOptions,
    ) -> None:
        self._attribution = attribution
        self._catalog = catalog
        self._options = options
        self._layout = layout
        self._trees: List[_Tree] = []
        self._movers: Dict[str, str] = {}  # by the local path of what only looks like a home
        self._seen_homes: Set[object] = set()

    def read(self) -> None:
        for note in self._layout.notes:
            self._attribution.note(note)
        self._describe_host()
        for system in self._layout.systems:
            registry.join([(root.drive, root) for root in system.roots if root.drive])
        self._trees = [self._examine(root) for root in self._layout.roots]
        for tree in self._trees:
            self._find_movers(tree)
            self._discover(tree)
        for tree in self._trees:
            self._read_tree(tree)
        for tree in self._trees:
            for warning in registry.warnings(tree.judge.root):
                self._attribution.note(f"WARNING {warning}")
        for tree in self._trees:
            self._meet_inner_systems(tree)

    def _describe_host(self) -> None:
        """A name or zone is the input's only if all the systems in it agree."""
        evidence, systems, note = self._attribution.evidence, self._layout.systems, self._attribution.note
        names = {hostinfo.name_of(system) for system in systems}
        settings = {hostinfo.zone_of(system, note) for system in systems}
        evidence.host = self._options.host or (names.pop() if len(names) == 1 else "")
        setting = settings.pop() if len(settings) == 1 else None
        evidence.zone = zones.choose(self._options.timezone, setting, self._layout.roots[0], note)

    def _problem_in(self, root: TreeRoot) -> Callable[[str, str], None]:
        return lambda path, why: self._attribution.problem(
            Problem(root.located(root.local(path)), why, root.shown(path))
        )

    def _examine(self, root: TreeRoot) -> _Tree:
        problem = self._problem_in(root)
        skip = {other.top for other in self._layout.roots if other.top != root.top}
        skip.update(local for local in map(root.local, _KERNEL_FOLDERS) if root.fs.is_mount(local))
        skip.add(root.child(root.top, layouts.FINDER_MIRROR))
        found = Scan(root, self._catalog, problem)
        scan.whole(root, root.top, found, skip, lambda local, error: self._unlistable(root, local, error))
        if not self._layout.systems:
            found.packed += unnamed_disks(root, root.top)
        judge = Judge(root, found.candidates, self._catalog, self._options.projects)
        for path, why in judge.account_problems:
            problem(path, why)
        return _Tree(
            root, judge, Projects(root, judge, self._attribution, self._catalog, self._user, self._options.user), found
        )

    def _unlistable(self, root: TreeRoot, local: str, error: OSError) -> None:
        self._problem_in(root)(root.host_path(local), reason(error))
        why = f"it could not be listed: {reason(error)}"
        self._gap(root, Gap("unreadable", root.host_path(local), 0, why, "run again as root, or on a sound copy"))

    def _gap(self, root: TreeRoot, gap: Gap) -> None:
        self._attribution.evidence.gaps.append(gap._replace(path=root.shown(gap.path)))

    def _find_movers(self, tree: _Tree) -> None:
        """`CODEX_HOME=/data/x/.codex` makes `/data/x` look like a home, but its user is who set that, and not x."""
        guessed = [home for home in tree.roles.homes.values() if home.basis == roles.GUESSED and home.encloses]
        searching = SearchOptions(work_dir=self._options.work_dir, limits=self._options.limits)
        named = [
            (home.user, place)
            for home in (tree.roles.homes.values() if guessed else ())
            if home.basis != roles.GUESSED
            for place in moved_homes.named(tree.root, Site(home.user, home.path, home.local), self._catalog, searching)
            if place.by_user
        ]
        for home in guessed:
            inside = [(user, place) for user, place in named if tree.root.fs.is_within(place.local, home.local)]
            users = {user for user, _ in inside}
            if len(users) == 1 and all(
                any(agent == place.agent or tree.root.fs.is_within(local, place.local) for _, place in inside)
                for agent, local in tree.judge.agent_paths(home.local)
            ):
                self._movers[home.local] = users.pop()

    def _discover(self, tree: _Tree) -> None:
        """Learn which projects the state in each home names. A file that cannot be read is left to its parser."""
        for home in list(tree.roles.homes.values()) if self._options.projects else ():
            if home.path not in tree.asked and tree.judge.has_agent(home.local):
                tree.asked.add(home.path)
                work_dir, limits = self._options.work_dir, self._options.limits
                for reference in projects.discover(
                    home.local, home.path, tree.root, self._catalog, deep=True, work_dir=work_dir, limits=limits
                ):
                    for holder in self._holders(tree, reference):
                        holder.projects.add_reference(loose_projects.from_top(holder.root, home, reference), home)

    def _holders(self, origin: _Tree, reference: str) -> List[_Tree]:
        """The roots in which a recorded path may lie. Where drives are told apart, only its own."""
        if not origin.root.drive:
            return [origin]
        return [tree for tree in self._trees if tree.root.drive == reference[:2].upper()]

    def _read_tree(self, tree: _Tree) -> None:
        """Homes come first, so that a line in someone's shell profile cannot claim what is another's."""
        found = volumes.find(tree.root, tree.roles.homes, self._catalog)
        taken = {volume.path: roles.ANY_AGENT for volume in found.volumes if volume.entry}
        tree.roles = tree.judge.decide(tree.projects.named, taken)
        self._discover(tree)
        places = self._places(tree, found.volumes)
        taken.update((place.path, place.agent) for place in places if place.agent and place.kind == "system")
        tree.roles = tree.judge.decide(tree.projects.named, taken)
        tree.projects.placed = {
            place.path: place.user
            for place in places
            if place.kind == "system" and not place.relative.startswith(moved_homes.TEMP + "/")
        }
        self._read_volumes(tree.root, found)
        tree.projects.read_inside_agents(tree.roles)
        for home in sorted(tree.roles.homes.values(), key=lambda home: home.path, reverse=True):  # inner ones first
            self._read_home(tree, home)
        if self._options.projects:
            tree.projects.read(tree.roles)
        for place in places:
            self._read_place(tree, place)
        self._read_by_content(tree)
        self._name_unmatched(tree.root, found.volumes)
        self._note_packages(tree)
        _ask_for_link_targets(tree, self._catalog)

    def _read_by_content(self, tree: _Tree) -> None:
        homes = [Site(self._user(home), home.path, home.local) for home in tree.roles.homes.values() if home.encloses]
        recogniser = by_content.Recogniser(tree.root, homes, self._catalog)
        for place in recogniser.places(tree.scanned.transcripts, self._attribution.has_local):
            self._attribution.note(by_content.remark(place, tree.root.shown(place.base)))
            self._read_place(tree, place)
        for gap in recogniser.gaps:
            self._gap(tree.root, gap)

    def _name_unmatched(self, root: TreeRoot, found: List[volumes.Volume]) -> None:
        bases = [base.path.replace("\\", "/") + "/" for base in self._attribution.evidence.bases]
        for volume in found:
            inside = root.shown(volume.path).replace("\\", "/") + "/"
            if not volume.entry and not any(base.startswith(inside) for base in bases):
                if root.tree and root.tree.holds_more(volume.local):
                    self._gap(root, volumes.UNMATCHED._replace(path=volume.path))
                for gap in volumes.unmatched_gap(root, volume):
                    self._gap(root, gap)

    def _meet_inner_systems(self, tree: _Tree) -> None:
        """They wait in the evidence, for `guests` and `opening` to read."""
        root, evidence, options = tree.root, self._attribution.evidence, self._options
        for folder in tree.scanned.guests.all(tree.roles.homes, self._catalog):
            path = root.host_path(folder.local)
            if options.guests and options.depth < MOST_NESTED:
                evidence.folders.append(MetFolder(root, folder, options.depth))
            else:
                self._gap(root, folder.gap(path, is_too_deep=options.guests))
        evidence.images += [MetFolder(root, Folder("", local), options.depth) for local in tree.scanned.images]
        for file in tree.scanned.packed:
            if file.kind != ARCHIVE or not self._attribution.has_local(file.local):  # an agent's may be routine
                nested.meet(evidence, root, file, self._catalog, options)

    def _places(self, tree: _Tree, found: List[volumes.Volume]) -> List[deep.Place]:
        homes = [Site(self._user(home), home.path, home.local) for home in tree.roles.homes.values()]
        known = tree.projects.places(tree.roles)
        sites = [Site(tree.projects.owner(tree.roles, path, local), path, local) for path, local in known.items()]
        # CrewAI gives its folder one name in a home and in a project, so a guessed home may be a project.
        sites += [site for site in homes if tree.roles.homes[site.path].basis == roles.GUESSED]
        root, options = tree.root, self._options

        def remark(path: str, why: str) -> None:
            if not self._attribution.is_reported(root.located(root.local(path))):
                self._attribution.note(f"{root.shown(path)}: {why}")

        places = deep.places(
            root,
            homes,
            sites,
            self._catalog,
            volumes=found,
            abroad=self._homes_abroad(tree),
            problem=remark,
            work_dir=options.work_dir,
            limits=options.limits,
        )
        return [place for place in places if options.projects or place.kind != "project"]

    def _homes_abroad(self, tree: _Tree) -> List[Tuple[Root, Site]]:
        return [
            (other.root, Site(self._user(home), home.path, home.local))
            for other in self._trees
            if other is not tree and registry.holder(other.root, tree.root.drive) is tree.root
            for home in other.roles.homes.values()
        ]

    def _read_place(self, tree: _Tree, place: deep.Place) -> None:
        root = tree.root
        if root.tree and place.relative:
            root.tree.need(place.local)
        found = deep.walk(root, place, self._catalog, full=True)
        if place.kind == "project":
            tree.projects.take(tree.roles, place.base, place.path, found, place.relative)
        else:
            base = Base(place.kind, root.shown(place.base), place.user or self._options.user, True)
            self._attribution.take(root, base, place.path, found, place.relative)

    def _read_volumes(self, root: TreeRoot, found: volumes.Volumes) -> None:
        for path, why in found.unreadable:
            if not self._attribution.is_reported(root.located(root.local(path))):
                self._problem_in(root)(path, why)
        for volume in found.volumes:
            if volume.entry:
                base = Base("volume", root.shown(volume.path), volumes.VOLUME_USER, True)
                walked = walk.walk_place(root, volume.local, volume.entry, self._catalog, full=True)
                self._attribution.take(root, base, volume.path, walked)

    def _user(self, home: LooseHome) -> str:
        """--user also beats a directory's name, where that is the only guess."""
        if home.local in self._movers:
            return self._movers[home.local]
        if self._options.user and home.basis == roles.GUESSED:
            homes = (other for tree in self._trees for other in tree.roles.homes.values())
            if sum(other.basis == roles.GUESSED for other in homes) == 1:
                return self._options.user
        return home.user or self._options.user

    def _read_home(self, tree: _Tree, home: LooseHome) -> None:
        root, found = tree.root, tree.judge.walk(home.local, self._catalog.home)
        base = Base("home", root.shown(home.path), self._user(home), True)
        if not tree.judge.has_agent(home.local):
            self._attribution.take(
                root, base, home.path, (one for one in found if one.kind in (walk.UNREADABLE, walk.NOTE))
            )
        elif self._is_new(root.fs.identity(home.local)):
            self._attribution.add_base(base)
            self._attribution.take(root, base, home.path, self._noting_emptied(base, found))
        else:
            self._attribution.pass_over(found)
            self._attribution.pass_over(tree.judge.walk(home.local, self._catalog.project))

    def _is_new(self, identity: object) -> bool:
        """A bind mount or a macOS firmlink shows one home at two places."""
        is_new = identity not in self._seen_homes
        self._seen_homes.add(identity)
        return is_new

    def _noting_emptied(self, base: Base, found: Iterator[Found]) -> Iterator[Found]:
        """Pass a walk on, then remark on each agent that has only empty directories: someone may have emptied them."""
        matches: Dict[str, str] = {}
        with_content = set(NOT_AGENTS)
        for one in found:
            if one.entry and one.kind == walk.MATCH:
                matches[one.relative] = one.entry.agent
            elif one.entry and one.kind != walk.VARIANT:
                with_content.add(one.entry.agent)
            yield one
        for relative, agent in matches.items():
            if agent not in with_content and not any(other.startswith(relative + "/") for other in matches):
                self._attribution.note(f"{relative} in {base.path} is a directory of {agent} but holds no file")

    def _note_packages(self, tree: _Tree) -> None:
        holding = [path for path, local in tree.roles.in_packages.items() if tree.judge.has_agent(local)]
        if holding:
            self._attribution.note(
                f"agent files in {plural(len(holding), 'installed package')} are attributed to no one, "
                f"such as {tree.root.shown(holding[0])}; give that directory as the input to read them"
            )


def _ask_for_link_targets(tree: _Tree, catalog: Catalog) -> None:
    """An agent's directory may be a link, to files that no entry names and that are therefore not unpacked yet."""
    root = tree.root
    if not root.tree:
        return
    tables = dict.fromkeys(tree.projects.places(tree.roles), catalog.project.folded)
    tables.update(dict.fromkeys(tree.roles.homes, catalog.home.folded))
    for path in [root.host_path(link) for link in root.links if root.fs.is_within(link, root.top)]:
        for base in roles.upward(path.rpartition("/")[0] or "/"):
            target = base in tables and tables[base].descend(path[len(base) :].lstrip("/")) and root.directory(path)
            if target and base in list(roles.upward(root.host_path(target)))[1:]:
                root.tree.need(target)
