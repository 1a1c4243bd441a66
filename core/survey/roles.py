"""Deciding which directories of a tree are homes, which are projects, and whose they are."""

import re
from typing import Collection, Dict, Iterator, List, NamedTuple, Optional, Set, Tuple

from ..catalog import NOT_AGENTS, Catalog, Table
from ..discovery import homes, systems, volumes, walk
from ..discovery.search import Hit, search
from ..discovery.walk import Found
from ..fs.root import Root

_CONVENTIONAL = re.compile(r"(?:(?:^|/)(?:home|Users)|^(?i:/users|/documents and settings))/([^/]+)$|/(root)$")
_HOME_FOLDERS = re.compile(r"(?:/usr|/export|/var)?/(?:home|users)", re.IGNORECASE)
_WINDOWS_OR_MAC = re.compile(r"(?i:^/(?:users|documents and settings)/)|/Users/")
_VOLUME = re.compile(r"/volumes/(?:[^/]+/){1,2}_data$")
# What lies in these came with a package or an editor extension, and says nothing of what the user ran.
PACKAGE_FOLDERS = re.compile(
    r"^.*?/(?:node_modules|site-packages|dist-packages|pkg/mod|\.cargo/registry|\.cache/uv|\.bun/install"
    r"|\.(?:vscode|cursor|windsurf)[^/]*/extensions)(?=/)"
)

ANY_AGENT = "*"
KNOWN, CONVENTIONAL, GUESSED = "by its account", "by its place", "by what it holds"


class LooseHome(NamedTuple):
    path: str
    local: str
    user: str
    basis: str  # how it is known to be a home
    encloses: bool = True  # whether what lies below it is its user's


class Roles(NamedTuple):
    homes: Dict[str, LooseHome]  # by host path, those that hold nothing included
    projects: Dict[str, str]  # the local path of each, by host path
    in_packages: Dict[str, str]

    def enclosing(self, path: str) -> Optional[LooseHome]:
        return next((self.homes[at] for at in upward(path) if at in self.homes and self.homes[at].encloses), None)


def upward(path: str) -> Iterator[str]:
    """A host path, then each directory above it."""
    while path != "/":
        yield path
        path = path.rpartition("/")[0] or "/"
    yield path


def conventional_user(home: str) -> str:
    """Whose home a path is, if it ends as homes do."""
    match = None if _VOLUME.search(home) else _CONVENTIONAL.search(home)  # a volume may be called `home`
    return match.group(1) or match.group(2) if match else ""


def system_of(home: str) -> str:
    """The directory that is the root for a conventional home: empty, unless it is a container's or a backup's."""
    above = home.rsplit("/", 1 if home.endswith("/root") else 2)[0]
    return re.sub("(?:/usr|/export|(?:/private)?/var)$", "", above)


class Judge:
    """For one root, given the directories in which `find_candidates` saw a name that the catalog knows."""

    def __init__(self, root: Root, candidates: List[str], catalog: Catalog, find_projects: bool) -> None:
        self.root = root
        self._catalog = catalog
        self._find_projects = find_projects
        self._candidates = {root.host_path(local): local for local in candidates}
        # The examined host decides, not the disk that its files were copied to.
        self._ignores_case = bool(root.drive or root.resolve("/Windows"))
        self._hits: Dict[Tuple[str, bool], List[Hit]] = {}
        self.account_problems: List[Tuple[str, str]] = []
        self._accounts = self._account_homes()

    def walk(self, local: str, table: Table) -> Iterator[Found]:
        return walk.walk(self.root, local, table, self._catalog, full=True, fold=self._folds(local))

    def has_agent(self, local: str) -> bool:
        """Whether an entry of a real agent matches under a directory."""
        return bool(self._agents(local, self._catalog.home))

    def agent_paths(self, local: str) -> List[Tuple[str, str]]:
        """The agent and local path of each such match."""
        hits = self._matches(local, self._catalog.home)
        return [(entry.agent, hit.local) for hit in hits for entry in hit.entries if entry.agent not in NOT_AGENTS]

    def _folds(self, local: str) -> bool:
        return self._ignores_case or bool(_WINDOWS_OR_MAC.search(self._full(self.root.host_path(local)) + "/"))

    def _matches(self, local: str, table: Table) -> List[Hit]:
        key = (local, table is self._catalog.home)
        if key not in self._hits:
            self._hits[key] = list(search(self.root, local, table.folded if self._folds(local) else table, fence=local))
        return self._hits[key]

    def _agents(self, local: str, table: Table) -> Set[str]:
        return {entry.agent for hit in self._matches(local, table) for entry in hit.entries}.difference(NOT_AGENTS)

    def decide(self, named: Collection[str] = (), taken: Optional[Dict[str, str]] = None) -> Roles:
        """`named` are the projects that agent state names; `taken` the places that go whole to an agent."""
        roles = Roles(dict(self._accounts), {}, {})
        claimed = dict(taken or {})
        tables = (self._catalog.home, self._catalog.project) if self._find_projects else (self._catalog.home,)
        for path in sorted({*self._candidates, *self._accounts}, key=lambda path: path.rstrip("/").split("/")):
            self._add_conventional(roles, path, named)
            home = roles.homes.get(path)
            if not home and self._is_claimed(path, claimed):
                continue
            if not home and path not in named and PACKAGE_FOLDERS.match(path):
                roles.in_packages[path] = self._candidates[path]
                continue
            local = home.local if home else self._candidates[path]
            home = home or self._guess(roles, path, path in named)
            if home:
                roles.homes[path] = home
            elif self._find_projects:
                roles.projects[path] = local
            else:
                continue
            for table in tables:
                claimed.update((self.root.host_path(hit.local), ANY_AGENT) for hit in self._matches(local, table))
        return roles

    def _is_claimed(self, path: str, claimed: Dict[str, str]) -> bool:
        """Inside an agent's moved home or temp folder, only another agent's files make a base of their own."""
        owners = {claimed[at] for at in upward(path) if at in claimed}
        if not owners or ANY_AGENT in owners:
            return bool(owners)
        local = self._candidates[path]
        return self._agents(local, self._catalog.home) | self._agents(local, self._catalog.project) <= owners

    def _full(self, path: str) -> str:
        """A host path with what the top of the tree stands for."""
        return self.root.prefix + path if self.root.prefix.startswith("/") else path

    def _account_homes(self) -> Dict[str, LooseHome]:
        found = homes.find(self.root)
        self.account_problems = found.problems
        known = {}
        for home in found.homes:
            basis = CONVENTIONAL if conventional_user(home.path) else KNOWN
            known[home.path] = LooseHome(home.path, home.local, home.user, basis)
        return known

    def _add_conventional(self, roles: Roles, path: str, named: Collection[str]) -> None:
        """The outermost conventional place on a path is a home, whatever else lies above it."""
        for at in reversed(list(upward(path))):
            known, user = roles.homes.get(at), conventional_user(self._full(at).rstrip("/"))
            if known and known.basis == CONVENTIONAL:
                return
            local = user and not known and not PACKAGE_FOLDERS.match(at) and self.root.directory(at)
            if local and self._is_conventional(roles, at, local, at in named):
                roles.homes[at] = LooseHome(at, local, user, CONVENTIONAL)
                return

    def _is_conventional(self, roles: Roles, path: str, local: str, is_named: bool) -> bool:
        """Anyone may call a folder `home` or `root`, so away from a system's top it takes an agent's files."""
        system = system_of(path)
        has_agent = path in self._candidates and self.has_agent(local)
        if path.endswith("/root") and self.root.directory(path + "/home") and not has_agent:
            return False
        if system in ("", systems.DATA_VOLUME) or self.root.directory(system + "/etc"):
            return has_agent or not homes.is_dropped(path[len(system) :])
        is_in_base = any(at in roles.projects or at in roles.homes for at in upward(path))
        return has_agent and not is_named and not (is_in_base and path.endswith("/root"))

    def _guess(self, roles: Roles, path: str, is_named: bool) -> Optional[LooseHome]:
        local = self._candidates[path]
        if _VOLUME.search(path) and self.has_agent(local):
            return LooseHome(path, local, volumes.VOLUME_USER, KNOWN)
        above = roles.enclosing(path)
        in_project = self._find_projects and any(
            at not in roles.homes and self._is_repository(at) for at in upward(path)
        )
        if is_named or in_project or (above and self._find_projects) or not self.has_agent(local):
            return None
        if above and above.basis != KNOWN:
            # No project can take these files, so they make a home, unless that would lie in another with agents.
            return None if self.has_agent(above.local) else LooseHome(path, local, above.user, above.basis)
        if self._is_system_top(path) or _HOME_FOLDERS.fullmatch(self._full(path).rstrip("/")):
            return LooseHome(path, local, "", GUESSED, encloses=False)
        return LooseHome(path, local, path.rpartition("/")[2], GUESSED)

    def _is_repository(self, path: str) -> bool:
        return bool(self.root.resolve(path.rstrip("/") + "/.git")) and not self._is_system_top(path)

    def _is_system_top(self, path: str) -> bool:
        """Whether a path is the top of an image rather than of a copied home."""
        if path != "/" or self.root.prefix == ".":
            return False
        return systems.is_whole(self.root) or any(self.has_agent(home.local) for home in self._accounts.values())
