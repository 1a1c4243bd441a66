"""Reading the files of a source table: the step that project discovery and the search for moved homes share."""

import os
from typing import Iterator, List, NamedTuple, Tuple

from ..catalog import Catalog
from ..fs.root import Root, join
from . import references
from .references import Reading
from .search import search, status_of
from .walk import folds_case


class Site(NamedTuple):
    """A home or project."""

    user: str
    path: str  # on the examined host
    local: str


def named_paths(
    root: Root, catalog: Catalog, section: str, top: str, relative: str, reading: Reading
) -> Iterator[Tuple[List[str], str, Iterator[str]]]:
    """For each file under `top` and each line of `section` that names it: the line, the file, and its paths.

    `top` is a local path that stands for `relative` under a home. A file is opened only when its paths are asked for.
    """
    rows, table = catalog.rows(section), catalog.table(section)
    # A Windows or macOS home ignored case even if the disk that it was copied to does not.
    fold = "/users/" in root.host_path(top).lower() or folds_case(root, top)
    # The walk of the same directories reports those that cannot be listed.
    for hit in search(root, top, table.folded if fold else table, relative=relative, fence=top):
        if reading.is_late():
            reading.problem(root.host_path(top), "time ran out; places that it names may be missed")
            return
        if not hit.is_file or (not reading.read_secrets and catalog.secret(hit.relative, fold)):
            continue
        for method, row in {tuple(rows[entry.order][2:]): rows[entry.order] for entry in hit.entries}.items():
            yield row, hit.local, references.read(root, hit.local, method[0], method[1].split(","), reading)


def has_sibling(root: Root, local: str, name: str) -> bool:
    return status_of(root, root.child(os.path.dirname(local), name)) is not None


def from_home(path: str, home_path: str) -> str:
    """A path with its leading `~` read as the home."""
    return join(home_path, path[2:].replace(path[1], "/")) if path.startswith("~") else path
