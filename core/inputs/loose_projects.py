"""The projects of a loose tree: which there are, whose they are, and what they hold."""

import itertools
from typing import Any, Callable, Dict, Iterable, List

from ..catalog import NOT_AGENTS, Catalog
from ..discovery import systems, walk
from ..discovery.walk import Found
from ..fs.mapped_root import TreeRoot
from ..survey import roles
from ..survey.roles import Judge, LooseHome, Roles
from . import gitmeta
from .evidence import Base
from .loose_attribution import Attribution


class Projects:
    """Of one root."""

    def __init__(
        self,
        root: TreeRoot,
        judge: Judge,
        attribution: Attribution,
        catalog: Catalog,
        user_of: Callable[[LooseHome], str],
        user: str,
    ) -> None:
        self._judge = judge
        self._root = root
        self._attribution = attribution
        self._catalog = catalog
        self._user_of = user_of
        self._default_user = user
        self.named: Dict[str, str] = {}  # the local path of each that agent state names, by host path
        self.placed: Dict[str, str] = {}  # the user of each deep place, by host path
        self._namers: Dict[str, List[LooseHome]] = {}

    def add_reference(self, path: str, home: LooseHome) -> None:
        """`home` may lie on another drive."""
        local = systems.directory(self._root, path)
        if local and local not in (self._root.top, home.local):
            path = self._root.host_path(local)
            self.named[path] = local
            self._namers.setdefault(path, []).append(home)

    def places(self, decided: Roles) -> Dict[str, str]:
        return {**decided.projects, **{path: local for path, local in self.named.items() if path not in decided.homes}}

    def read_inside_agents(self, decided: Roles) -> None:
        """A project may lie in one agent's directory and hold another's files, which that agent must not get."""
        for path, local in sorted(self.named.items()):
            home = decided.enclosing(path)
            around = home and path != home.path and self._catalog.home.attribute(path[len(home.path) :].lstrip("/"))
            if around:
                found = self._judge.walk(local, self._catalog.project)
                others = (one for one in found if _is_an_agents(one) and one.entry and one.entry.agent != around.agent)
                self.take(decided, path, path, others, is_project=True)

    def read(self, decided: Roles) -> None:
        """A home is a project too if an agent was run in it."""
        for path, local in sorted(self.places(decided).items()):
            found = self._judge.walk(local, self._catalog.project)
            # What only the home table names is taken too: a copy of a home inside another still holds transcripts.
            also = self._judge.walk(local, self._catalog.home) if self._judge.has_agent(local) else []
            self.take(decided, path, path, itertools.chain(found, also), is_project=path in self.named)
            for user in self._users(path):
                self._attribution.add_base(Base("project", self._root.shown(path), user, True))
        for path, home in sorted(decided.homes.items()):
            fresh = [
                one
                for one in self._judge.walk(home.local, self._catalog.project)
                if not self._attribution.is_taken(one)
            ]
            if not self._judge.has_agent(home.local) or any(_is_an_agents(one) for one in fresh):
                self.take(decided, path, path, fresh)

    def take(
        self,
        decided: Roles,
        path: str,
        top: str,
        found: Iterable[Found],
        stands_for: str = "",
        is_project: bool = False,
    ) -> None:
        """Attribute to the project at `path` what a walk from `top` found. Git metadata alone makes no project."""
        fresh = [one for one in found if one.kind != walk.MATCH and not self._attribution.is_taken(one)]
        shown = self._root.shown(path)
        if is_project or self._attribution.has_project(shown) or any(not _is_git(one) for one in fresh):
            for one in fresh:
                base = Base("project", shown, self.owner(decided, path, one.local, _is_an_agents(one)), True)
                self._attribution.take(self._root, base, top, [one], stands_for)

    def owner(self, decided: Roles, path: str, local: str, matters: bool = False) -> str:
        """The user whose state names the project, else the enclosing home's, else the file's owner."""
        namers, home = self._users(path), decided.enclosing(path)
        if len(namers) == 1:
            return namers[0]
        resident, owner = self._user_of(home) if home else "", self._root.owner(local)
        if not namers:
            placed = (self.placed.get(at) for at in roles.upward(self._root.host_path(local)))
            return resident or next(filter(None, placed), "") or owner or self._default_user
        user = next((user for user in (owner, resident) if user in namers), "")
        if matters and not user:
            self._attribution.note(
                f"WARNING {' and '.join(namers)} worked in {self._root.shown(path)}; "
                f"the agent files there are given to {namers[0]}, but may be another's"
            )
        return user or namers[0]

    def _users(self, path: str) -> List[str]:
        return [user for user in dict.fromkeys(map(self._user_of, self._namers.get(path, ()))) if user]


def _is_git(found: Found) -> bool:
    return found.relative == ".git" or found.relative.startswith(".git/")


def _is_an_agents(found: Found) -> bool:
    return found.kind == walk.FILE and found.entry is not None and found.entry.agent not in NOT_AGENTS


def from_top(root: TreeRoot, home: LooseHome, reference: str) -> str:
    """A path that a home's state records, as a path from the root's top; empty if it lies outside."""
    if root.prefix in ("/home", "/Users") and not reference.startswith(home.path + "/"):
        return reference[len(root.prefix) :] if reference.startswith(root.prefix + "/") else ""
    # A container's or a backup's home names paths of its own system, not of the one around it.
    system = roles.system_of(home.path) if home.basis == roles.CONVENTIONAL else ""
    is_guest = system and not reference.startswith(system + "/") and root.directory(system + "/etc")
    return system + reference if is_guest and reference.startswith("/") else reference


def describe(attribution: Attribution) -> List[Dict[str, Any]]:
    """`Evidence.projects`, from the bases and files that have been attributed."""
    users: Dict[str, List[str]] = {}
    for base in attribution.evidence.bases:
        if base.kind == "project":
            users.setdefault(base.path, []).append(base.user)
    return gitmeta.describe_projects(users, attribution.evidence.files, True, attribution.problem)
