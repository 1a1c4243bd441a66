"""The places that one user's shell variables and agent settings move agent state to."""

import collections
import re
from typing import Iterator, List, NamedTuple, Set, Tuple

from ..catalog import SETTINGS, STARTUP_FILES, VARIABLES, Catalog, Table
from ..formats.text import decode
from ..fs.root import Root
from ..limits import MIB
from ..real_files import reason
from . import homes, registry
from .bases import Site
from .reference_files import from_home, named_paths
from .references import SearchOptions
from .search import search, search_glob
from .shell_variables import Environment

TEMP = "tmp"  # what a temp directory stands for
_MOST_FILES = 500
_MOST_TEXT = MIB
# An agent's files may lie in one of these, but taking it whole would take the system's files for the agent's.
_GENERAL = re.compile(
    r"(?:[a-z]:)?(?:/private)?/(?:etc|usr|usr/local|var|var/lib|var/log|var/tmp|opt|tmp|mnt|media|srv|run|dev|proc|sys"
    r"|private|library|applications|volumes|windows|programdata|home|users|usr/home|export/home)",
    re.IGNORECASE,
)


class Named(NamedTuple):
    agent: str  # empty where only the home table's entries count
    local: str
    relative: str  # the default-layout path that it stands for
    by_user: bool  # named by the user's own files, not by the system's


def named(root: Root, home: Site, catalog: Catalog, options: SearchOptions) -> List[Named]:
    """What exists of the places that a home's variables and settings name, less those in their usual place."""
    places = [*_by_variables(root, home, catalog, options), *by_registry(root, root, home, catalog, options)]
    for top, relative in [(home.local, ""), *((place.local, place.relative) for place in places)]:
        for row, _, paths in named_paths(root, catalog, SETTINGS, top, relative, options):
            for path in dict.fromkeys(paths):
                places += _places(root, home, (row[0], row[4], row[5]), from_home(path, home.path), True, options)
    return list(dict.fromkeys(places))


def startup_table(catalog: Catalog, under: str) -> Table:
    return Table(entry for entry in catalog.entries(STARTUP_FILES) if entry.agent == under)


def _by_variables(root: Root, home: Site, catalog: Catalog, options: SearchOptions) -> Iterator[Named]:
    environment = Environment(home.path, home.user or home.path.rpartition("/")[2])
    seen: Set[str] = set()
    _read_files(root, root.top, startup_table(catalog, "root"), environment, seen, options)
    system_files = {root.host_path(local) for local in seen}
    _read_files(root, home.local, startup_table(catalog, "home"), environment, seen, options)
    for agent, variable, below, stands_for in catalog.rows(VARIABLES):
        for value, path in environment.values(variable):
            if value is not None:
                yield from _places(root, home, (agent, below, stands_for), value, path not in system_files, options)
            elif stands_for != TEMP:  # scripts use those names for any scratch directory of their own
                options.problem(path, f"sets {variable} to a value that only running it could tell; look there by hand")


def by_registry(root: Root, origin: Root, home: Site, catalog: Catalog, options: SearchOptions) -> Iterator[Named]:
    """The places in `root` that the registry names for a home in `origin`, which may be another drive of the host."""
    for agent, variable, below, stands_for in catalog.rows(VARIABLES):
        for value, by_user, source in registry.variables(origin, home.local, variable):
            if value is None and root is origin:
                options.problem(source, f"sets {variable} by a variable that the registry lacks; look there by hand")
            elif value and registry.holder(origin, value) is root:
                registry.warn_if_elsewhere(origin, value, variable)
                path = from_home(value, home.path)
                yield from _places(root, home, (agent, below, stands_for), path, by_user, options)


def _read_files(
    root: Root, top: str, table: Table, environment: Environment, seen: Set[str], options: SearchOptions
) -> None:
    # A startup file is often a link into a package store, so it may lead anywhere in the evidence.
    pending = collections.deque(hit.local for hit in search(root, top, table, fence=root.top))
    while pending and len(seen) < _MOST_FILES:
        local = pending.popleft()
        if local in seen or not root.is_file(local):
            continue
        seen.add(local)
        try:
            text = decode(root.fs.read(local, _MOST_TEXT))
        except OSError as error:
            options.problem(root.host_path(local), f"{reason(error)}; places that it names may be missed")
            continue
        pending.extend(filter(None, map(root.resolve, environment.read(text, root.host_path(local)))))


def _places(
    root: Root, home: Site, row: Tuple[str, str, str], value: str, by_user: bool, options: SearchOptions
) -> Iterator[Named]:
    agent, below, stands_for = row
    top = root.resolve(value)
    if top is None or root.host_path(top).startswith(("/proc/", "/sys/")) or root.host_path(top) == "/dev/null":
        return
    if below:
        root.expect(top, below)
    for hit in search_glob(root, top, below):
        name = root.host_path(hit.local).rpartition("/")[2]
        relative = stands_for[:-1] + name if stands_for.endswith("*") else stands_for
        if hit.local == root.resolve(from_home("~/" + relative, home.path)):
            continue
        if agent and root.is_directory(hit.local) and _is_general(root, home, hit.local):
            why = f"is named as the place of {agent}'s {relative}, but is too general to take whole"
            options.problem(root.host_path(hit.local), why)
        else:
            yield Named(agent, hit.local, relative, by_user)


def _is_general(root: Root, home: Site, local: str) -> bool:
    path = root.host_path(local)
    is_home = path in homes.ROOT_HOMES or path.rpartition("/")[0] in homes.PARENTS
    is_system = bool(_GENERAL.fullmatch(path)) or local == root.top
    return is_system or root.fs.is_within(home.local, local) or is_home
