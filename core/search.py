"""Finding the paths that a table names, to read them. The walk takes whole trees; this stops at each match."""

import os
import stat
from typing import Callable, Dict, Iterator, List, NamedTuple, Optional

from ..parsers._files import reason
from .catalog import Entry, State, Table
from .imagefs import Root, is_link, is_within, to_text

Problem = Callable[[str, str], None]  # takes a host path and a reason


def ignore(path: str, why: str) -> None:
    """The `Problem` of a caller that reports none."""


class Hit(NamedTuple):
    entries: List[Entry]  # all that end here, in the catalog's order
    relative: str
    local: str


def search(
    root: Root, top: str, table: Table, *, relative: str = "", fence: Optional[str] = None, problem: Problem = ignore
) -> Iterator[Hit]:
    """What `table` names at or below the local path `top`, which stands for `relative`.

    A link is read as its target only if that lies within the local directory `fence`. Any other link is a match
    like a file, and leads nowhere.
    """
    pending = [(top, relative, table.descend(relative))]
    while pending:
        local, path, state = pending.pop()
        entries = table.ending(state)
        if entries:
            yield Hit(sorted(entries, key=lambda entry: entry.order), path, local)
        if not any(node.literal or node.wild for node in state) or not is_directory(root, local):
            continue
        for name, following in reversed(list(_steps(root, local, table, state, problem).items())):
            child = _past_link(root, root.child(local, name), fence)
            pending.append((child, f"{path}/{to_text(name)}" if path else to_text(name), following))


def search_glob(root: Root, top: str, glob: str) -> Iterator[Hit]:
    """What one glob names below a local directory. The empty glob names the directory itself."""
    if not glob:
        return iter([Hit([], "", top)])
    return search(root, top, Table([Entry("", glob, 0)]))


def is_directory(root: Root, local: str) -> bool:
    """Whether a local path is a directory, and no link to one."""
    status = status_of(root, local)
    return status is not None and stat.S_ISDIR(status.st_mode) and not is_link(status)


def is_file(root: Root, local: str) -> bool:
    status = status_of(root, local)
    return status is not None and stat.S_ISREG(status.st_mode)


def status_of(root: Root, local: str) -> Optional[os.stat_result]:
    try:
        return root.lstat(local)
    except (OSError, ValueError):
        return None


def _steps(root: Root, directory: str, table: Table, state: State, problem: Problem) -> Dict[str, State]:
    try:
        names = root.listdir(directory)
    except OSError as error:
        problem(root.host_path(directory), reason(error))
        return {}
    steps = ((name, table.step(state, to_text(name))) for name in names)
    return {name: following for name, following in steps if following}


def _past_link(root: Root, local: str, fence: Optional[str]) -> str:
    status = status_of(root, local) if fence else None
    if not fence or status is None or not is_link(status):
        return local
    target = root.resolve(root.host_path(local))
    return target if target and is_within(target, fence) else local
