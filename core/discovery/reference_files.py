"""Reading the files of a source table: the step that project discovery and the search for moved homes share."""

from typing import Iterator, List, Sequence, Tuple

from ..catalog import Catalog
from ..fs.root import Root, join
from ..real_files import reason
from . import references
from .references import SearchOptions
from .search import search
from .walk import folds_case


def named_paths(
    root: Root, catalog: Catalog, section: str, top: str, relative: str, options: SearchOptions
) -> Iterator[Tuple[List[str], str, Iterator[str]]]:
    """For each file under `top` and each line of `section` that names it: the line, the file, and its paths.

    `top` is a local path that stands for `relative` under a home. A file is opened only when its paths are asked for.
    """
    rows, table = catalog.rows(section), catalog.table(section)
    # A Windows or macOS home ignored case even if the disk that it was copied to does not.
    fold = "/users/" in root.host_path(top).lower() or folds_case(root, top)
    # The walk of the same directories reports those that cannot be listed.
    for hit in search(root, top, table.folded if fold else table, relative=relative, fence=top):
        if options.is_late():
            options.problem(root.host_path(top), "time ran out; places that it names may be missed")
            return
        if not hit.is_file or (not options.read_secrets and catalog.secret(hit.relative, fold)):
            continue
        for method, row in {tuple(rows[entry.order][2:]): rows[entry.order] for entry in hit.entries}.items():
            yield row, hit.local, _paths(root, hit.local, method[0], method[1].split(","), options)


def _paths(root: Root, local: str, method: str, keys: Sequence[str], options: SearchOptions) -> Iterator[str]:
    """Each path that a file gives by one method: absolute, or starting with `~`. Trouble goes to `options.problem`."""

    def fail(error: Exception) -> None:
        options.problem(root.host_path(local), f"{reason(error)}; places that it names may be missed")

    if method == "sqlite":
        from . import references_sqlite  # loads sqlite3, which a plain collection never needs

        values = references.until_failure(references_sqlite.values(root, local, keys, options), fail)
    else:
        values = references.values(root, local, method, keys, options.limits, fail)
    yield from filter(None, map(references.as_path, values))


def has_sibling(root: Root, local: str, name: str) -> bool:
    return root.status(root.child(root.fs.parent(local), name)) is not None


def from_home(path: str, home_path: str) -> str:
    """A path with its leading `~` read as the home."""
    return join(home_path, path[2:].replace(path[1], "/")) if path.startswith("~") else path
