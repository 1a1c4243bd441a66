"""The homes and projects that no account and no agent's state names. A collector finds them as a loose read does."""

from typing import Callable, Dict, Iterable, List, Set

from ..catalog import Catalog
from ..discovery import volumes
from ..discovery.bases import Site
from ..discovery.search import search
from ..fs.root import Root
from . import roles

Namer = Callable[[Site], Iterable[str]]  # from a home to the local paths of the projects that its state names


class Strays:
    def __init__(self, root: Root, candidates: List[str], catalog: Catalog, found: volumes.Volumes) -> None:
        self._root, self._catalog = root, catalog
        self._judge = roles.Judge(root, candidates, catalog, True)
        self._taken = {volume.path: roles.ANY_AGENT for volume in found.volumes if volume.entry}
        self._projects: Dict[str, str] = {}

    def homes(self, known: Iterable[str], named: Iterable[str], namer: Namer) -> List[Site]:
        """Those beyond the `known` ones. What state names as a project, another stray home's too, is no home."""
        identities = set(map(self._root.fs.identity, known))
        projects = set(map(self._root.host_path, named))
        for home in self._decide(identities, projects):
            projects.update(map(self._root.host_path, namer(home)))
        return self._decide(identities, projects)

    def projects(self) -> List[str]:
        """After `homes`: the local path of each other directory with agent files. Git metadata alone makes none."""
        return [local for local in self._projects.values() if self.is_like_home(local) or self._has_files(local)]

    def is_like_home(self, local: str) -> bool:
        return self._judge.has_agent(local)

    def _has_files(self, local: str) -> bool:
        return any(not hit.relative.startswith(".git/") for hit in search(self._root, local, self._catalog.project))

    def _decide(self, known: Set[object], projects: Set[str]) -> List[Site]:
        decided = self._judge.decide(projects, self._taken)
        self._projects = decided.projects
        return [
            Site(home.user, home.path, home.local)
            for home in decided.homes.values()
            if self._root.fs.identity(home.local) not in known and self._judge.has_agent(home.local)
        ]
