"""Finding the paths that a table names, to read them. The walk takes whole trees; this stops at each match."""

import os
import stat
from typing import Callable, Iterator, List, NamedTuple, Optional, Tuple

from ..catalog import Entry, State, Table
from ..fs.file_system import is_directory
from ..fs.os_files import to_text
from ..fs.root import Root
from ..real_files import is_link, reason

OnProblem = Callable[[str, str], None]  # takes a host path and a reason


def ignore(path: str, why: str) -> None:
    """The `OnProblem` of a caller that reports none."""


class Hit(NamedTuple):
    entries: List[Entry]  # all that end here, in the catalog's order
    relative: str
    local: str
    is_file: bool


def search(
    root: Root, top: str, table: Table, *, relative: str = "", fence: Optional[str] = None, problem: OnProblem = ignore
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
        if is_directory(status) and any(node.literal or node.wild for node in state):
            for name, following in reversed(_steps(root, local, table, state, problem)):
                pending.append((root.child(local, name), f"{path}/{to_text(name)}".lstrip("/"), following))


def search_glob(root: Root, top: str, glob: str) -> Iterator[Hit]:
    """What one glob names below a local directory. The empty glob names the directory itself."""
    if not glob:
        return iter([Hit([], "", top, root.is_file(top))])
    return search(root, top, Table([Entry("", glob, 0)]))


def _steps(root: Root, directory: str, table: Table, state: State, problem: OnProblem) -> List[Tuple[str, State]]:
    try:
        names = root.listdir(directory)
    except OSError as error:
        problem(root.host_path(directory), reason(error))
        return []
    steps = ((name, table.step(state, to_text(name))) for name in names)
    return [step for step in steps if step[1]]


def _past_link(root: Root, local: str, fence: Optional[str]) -> Tuple[str, Optional[os.stat_result]]:
    status = root.status(local)
    if fence and status is not None and is_link(status):
        target = root.resolve(root.host_path(local))
        if target and root.fs.is_within(target, fence):
            return target, root.status(target)
    return local, status
