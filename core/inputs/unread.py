"""The last step of opening any input: the gaps that show only once all of its files are known."""

from ..catalog import PLACES, Catalog
from ..discovery.content.stores import Stores, gap
from ..discovery.guests import workspaces
from ..globs import is_literal
from .evidence import Evidence

__all__ = ["add_gaps", "as_usual", "gap"]


def add_gaps(evidence: Evidence, catalog: Catalog) -> None:
    stores = Stores(catalog)
    for file in evidence.files:
        evidence.gaps += stores.gaps(file.path, file.relative, file.size)
        if workspaces.is_record(file.relative):
            evidence.gaps += workspaces.gaps(file.fs, file.local, evidence.guests)


def as_usual(evidence: Evidence, catalog: Catalog) -> None:
    """A folder that a launcher gives an agent may be in the home table too. Parsers know it by what it stands for."""
    usual = {
        f"{row[1]}/": f"{row[3]}/" for row in catalog.rows(PLACES) if row[2] == "home" and row[3] and is_literal(row[1])
    }
    starts = tuple(start for start in usual if catalog.home.entry(catalog.home.descend(start[:-1])))
    for index, file in enumerate(evidence.files):
        if file.relative.startswith(starts):
            start = next(start for start in starts if file.relative.startswith(start))
            # A base of its own, since the home may hold the usual folder as well.
            path = file.path[: len(file.path) - len(file.relative) + len(start) - 1]
            base = file.base._replace(kind="system", path=path)
            evidence.bases += [] if base in evidence.bases else [base]
            evidence.files[index] = file._replace(base=base, relative=usual[start] + file.relative[len(start) :])
