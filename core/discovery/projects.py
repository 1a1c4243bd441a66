"""The projects that agent state names, by the catalog's tables of sources."""

import functools
import itertools
from typing import Callable, Iterable, Iterator, Optional, Set

from ..catalog import DEEP_SOURCES, SOURCES, VOLUME_SOURCES, Catalog
from ..fs.root import Root, join
from ..limits import Limits
from .bases import Site
from .reference_files import from_home, has_sibling, named_paths
from .references import SearchOptions
from .search import OnProblem, ignore

MOST_PROJECTS = 100_000  # per home; more than that is a file made to exhaust memory


def discover(
    home_local: str,
    home_path: str,
    root: Root,
    catalog: Catalog,
    *,
    read_secrets: bool = True,
    deep: bool = False,
    problem: OnProblem = ignore,
    work_dir: Optional[str] = None,
    limits: Optional[Limits] = None,
    is_late: Callable[[], bool] = bool,
) -> Iterator[str]:
    """Each absolute path that one home's state names as a project, once, as recorded. It may not exist.

    Of a transcript only the head is read, so a directory that a session moved to later can be missed.
    `deep` adds databases, compressed transcripts, paths that start with `~`, and agents' moved homes.
    """
    options = SearchOptions(read_secrets, problem, work_dir, limits or Limits(), is_late)
    tops = [(home_local, "")]
    if deep:
        from . import moved_homes

        # Whoever takes the moved homes reports what is wrong with them.
        named = moved_homes.named(root, Site("", home_path, home_local), catalog, options._replace(problem=ignore))
        tops += [(place.local, place.relative) for place in named]
    found = itertools.chain.from_iterable(
        _named(root, catalog, section, top, relative, home_path, options)
        for top, relative in tops
        for section in ((SOURCES, DEEP_SOURCES) if deep else (SOURCES,))
    )
    absolute = (from_home(path, home_path) for path in found if deep or not path.startswith("~"))
    return _distinct(absolute, home_path, problem)


def in_volume(local: str, root: Root, catalog: Catalog, options: SearchOptions) -> Iterator[str]:
    """The host's directories that the state in a container volume names."""
    found = _named(root, catalog, VOLUME_SOURCES, local, "", "/", options)
    return _distinct((path for path in found if not path.startswith("~")), root.host_path(local), options.problem)


def _named(
    root: Root, catalog: Catalog, section: str, top: str, relative: str, home_path: str, options: SearchOptions
) -> Iterator[str]:
    @functools.lru_cache(maxsize=1024)  # thousands of transcripts name the same few projects
    def is_skipped(path: str, skip: str) -> bool:
        own = skip.split(",")
        # An agent that was moved keeps its own directories where it was moved to.
        moved = [root.host_path(top) + name[len(relative) :] for name in own if (name + "/").startswith(relative + "/")]
        return any(_lies_in(root, path, directory) for directory in [join(home_path, name) for name in own] + moved)

    for (*_, skip, needs), local, paths in named_paths(root, catalog, section, top, relative, options):
        if not needs or has_sibling(root, local, needs):
            yield from (path for path in paths if not (skip and is_skipped(path, skip)))


def _lies_in(root: Root, path: str, directory: str) -> bool:
    local, above = root.local(path), root.local(directory)
    return root.fs.is_within(local, above) if path.startswith("/") else root.fs.is_within(local.lower(), above.lower())


def _distinct(paths: Iterable[str], holder: str, problem: OnProblem) -> Iterator[str]:
    seen: Set[str] = set()
    for path in paths:
        if path in seen:
            continue
        if len(seen) == MOST_PROJECTS:
            problem(holder, f"its agents name more than {MOST_PROJECTS} projects; the rest were not looked for")
            return
        seen.add(path)
        yield path
