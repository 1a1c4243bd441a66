"""An input that is itself an agent's directory, such as `.claude`. Nothing beside it is looked at."""

import os
from typing import Iterator, NamedTuple, Optional

from . import roles, walk
from .catalog import NOT_AGENTS, Catalog, Table
from .claims import Claims
from .imagefs import to_text
from .records import Base
from .treeroot import TreeRoot

_MOST_NAMES = 8


class Match(NamedTuple):
    kind: str  # of the base that it lies in
    table: Table
    relative: str  # where it lies, or would lie, under that base
    above: str  # the base's path on this machine; empty if the input has been moved out of it


def by_name(path: str, catalog: Catalog) -> Optional[Match]:
    """For an input that has the name of an entry, or a hidden name with which entries begin."""
    parent, name = os.path.split(to_text(os.path.abspath(path)))
    for kind, table in (("home", catalog.home), ("project", catalog.project)):
        state = table.descend(name)
        if name != ".git" and (table.entry(state) or (state and name.startswith("."))):
            return Match(kind, table, name, parent)
    return None


def by_place(path: str, catalog: Catalog) -> Optional[Match]:
    """For an input that holds no home: it may lie deeper in one, or be a copy of a directory named after its agent."""
    return next(_by_place(to_text(os.path.abspath(path)).replace(os.sep, "/"), catalog.home), None)


def _by_place(path: str, table: Table) -> Iterator[Match]:
    names = path.split("/")
    for count in range(min(_MOST_NAMES, len(names) - 1), 0, -1):
        relative = "/".join(names[-count:])
        if table.attribute(relative) or table.descend(relative):
            yield Match("home", table, relative, "/".join(names[:-count]) or "/")
    for entry in table.entries:
        if entry.glob.endswith("/" + names[-1]) and entry.agent == names[-1].lower() and "*" not in entry.glob:
            yield Match("home", table, entry.glob, "")


def read(claims: Claims, top: TreeRoot, match: Match, catalog: Catalog, user: str) -> None:
    """Paths are given from the input's parent, since its place on the host is unknown."""
    name = match.relative.rpartition("/")[2]
    root = top.below(top.top, name if not match.above else match.relative)
    base = Base(match.kind, ".", roles.conventional_user(match.above.replace(os.sep, "/")) or user, True)
    entry = match.table.attribute(match.relative)
    found = walk.walk_place(root, root.top, entry, catalog, full=True, relative=match.relative, table=match.table)
    claims.take(root, base, "/", found, match.relative)
    if entry and entry.agent not in NOT_AGENTS:
        claims.add_base(base)
