"""Finding the paths that a table names, to read them. The walk takes whole trees; this stops at each match."""

import os
import stat
from typing import Callable, Iterator, List, NamedTuple, Optional, Tuple

from ..catalog import Entry, State, Table
from ..fs.root import Root, is_link, is_within, to_text
from ..real_files import reason

Problem = Callable[[str, str], None]  # takes a host path and a reason


def ignore(path: str, why: str) -> None:
    """The `Problem` of a caller that reports none."""


class Hit(NamedTuple):
    entries: List[Entry]  # all that end here, in the catalog's order
    relative: str
    local: str
    is_file: bool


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
        local, status = _past_link(root, local, fence)
        entries = table.ending(state)
        if entries:
            is_regular = status is not None and stat.S_ISREG(status.st_mode)
            yield Hit(sorted(entries, key=lambda entry: entry.order), path, local, is_regular)
        if _is_directory(status) and any(node.literal or node.wild for node in state):
            for name, following in reversed(_steps(root, local, table, state, problem)):
                pending.append((root.child(local, name), f"{path}/{to_text(name)}".lstrip("/"), following))


def search_glob(root: Root, top: str, glob: str) -> Iterator[Hit]:
    """What one glob names below a local directory. The empty glob names the directory itself."""
    if not glob:
        return iter([Hit([], "", top, is_file(root, top))])
    return search(root, top, Table([Entry("", glob, 0)]))


def is_directory(root: Root, local: str) -> bool:
    """Whether a local path is a directory, and no link to one."""
    return _is_directory(status_of(root, local))


def _is_directory(status: Optional[os.stat_result]) -> bool:
    return status is not None and stat.S_ISDIR(status.st_mode) and not is_link(status)


def is_file(root: Root, local: str) -> bool:
    status = status_of(root, local)
    return status is not None and stat.S_ISREG(status.st_mode)


def status_of(root: Root, local: str) -> Optional[os.stat_result]:
    try:
        return root.lstat(local)
    except (OSError, ValueError):
        return None


def _steps(root: Root, directory: str, table: Table, state: State, problem: Problem) -> List[Tuple[str, State]]:
    try:
        names = root.listdir(directory)
    except OSError as error:
        problem(root.host_path(directory), reason(error))
        return []
    steps = ((name, table.step(state, to_text(name))) for name in names)
    return [step for step in steps if step[1]]


def _past_link(root: Root, local: str, fence: Optional[str]) -> Tuple[str, Optional[os.stat_result]]:
    status = status_of(root, local)
    if fence and status is not None and is_link(status):
        target = root.resolve(root.host_path(local))
        if target and is_within(target, fence):
            return target, status_of(root, target)
    return local, status
