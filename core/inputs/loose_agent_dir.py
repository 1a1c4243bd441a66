"""An input that is itself an agent's directory, such as `.claude`. Nothing beside it is looked at."""

import os
from typing import Iterator, NamedTuple, Optional, Tuple

from ..catalog import NOT_AGENTS, Catalog, Table
from ..discovery import walk
from ..fs.mapped_root import TreeRoot
from ..fs.os_files import to_text
from ..globs import is_literal
from ..survey import roles
from .evidence import Base
from .loose_attribution import Attribution

_MOST_NAMES = 8


class Match(NamedTuple):
    kind: str  # of the base that it lies in
    table: Table
    relative: str  # where it lies, or would lie, under that base
    above: str  # the base's path on this machine; empty if the input has been moved out of it


def exactly(path: str, catalog: Catalog, holds_system: bool) -> Optional[Match]:
    """For an input that is what an entry names, or has a hidden name with which entries begin, such as `.config`."""
    for relative, above in endings(path):
        is_hidden_name = relative.startswith(".") and "/" not in relative
        for kind in ("home", "project") if is_hidden_name else ("home",):
            table = catalog.home if kind == "home" else catalog.project
            state = table.descend(relative)
            # A case folder may well be called after an agent.
            if relative != ".git" and state and (is_hidden_name or (table.entry(state) and not holds_system)):
                return Match(kind, table, relative, above)
    return None


def loosely(path: str, catalog: Catalog) -> Optional[Match]:
    """For an input in which nothing was found: it may lie deeper in a home, or be a copy named after its agent."""
    table, name = catalog.home, to_text(os.path.abspath(path)).rpartition(os.sep)[2]
    for relative, above in endings(path):
        entry = table.attribute(relative)
        if table.descend(relative) or (entry and (entry.glob.startswith(".") or "/" in entry.glob)):
            return Match("home", table, relative, above)
    usual = (entry.glob for entry in table.entries if entry.agent == name.lower() and entry.glob.endswith("/" + name))
    return next((Match("home", table, glob, "") for glob in usual if is_literal(glob)), None)


def endings(path: str) -> Iterator[Tuple[str, str]]:
    """Each way to split a path into a tail and what lies above it, longest tail first."""
    names = to_text(os.path.abspath(path)).split(os.sep)
    for count in range(min(_MOST_NAMES, len(names) - 1), 0, -1):
        yield "/".join(names[-count:]), "/".join(names[:-count]) or "/"


def read(attribution: Attribution, top: TreeRoot, match: Match, catalog: Catalog, user: str) -> None:
    """Paths are given from the home, since its place on the host is unknown."""
    name = match.relative.rpartition("/")[2]
    root = top.below(top.top, name if not match.above else match.relative)
    base = Base(match.kind, ".", roles.conventional_user(match.above) or user, True)
    entry = match.table.attribute(match.relative)
    found = walk.walk_place(root, root.top, entry, catalog, full=True, relative=match.relative, table=match.table)
    attribution.take(root, base, "/", found, match.relative)
    if entry and entry.agent not in NOT_AGENTS:
        attribution.add_base(base)
        if "/" in match.relative:
            attribution.note(f"read the input as {match.relative} of a home")
