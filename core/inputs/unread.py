"""Files that would go unread: those that a parser takes under another name, and the gaps that the rest make."""

from ..catalog import PLACES, Catalog, load
from ..globs import is_literal
from ..survey import workspaces
from ..survey.by_content import usual_place
from ..survey.signs import HEAD_BYTES, SQLITE, Signs, original_name
from ..survey.stores import Stores, gap
from .evidence import Evidence, File

__all__ = ["add_gaps", "as_usual", "by_content", "gap", "original_name"]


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


def by_content(file: File) -> File:
    """For a file that no parser takes where it lies. Agents share formats, so another's needs its layout too."""
    try:
        head = file.fs.read(file.local, HEAD_BYTES) if file.local else b""
    except OSError:
        return file  # it is listed as unparsed
    if head.startswith(SQLITE):  # under another name it would be parted from its log
        return file
    names = file.relative.split("/")
    for sign in Signs(load()).of(names, head):
        if sign.agent == file.agent:
            return file._replace(relative=usual_place(sign, names[-1]))
        if sign.fits(names) and len(sign.layout) > 1:
            return file._replace(agent=sign.agent, relative="/".join([sign.home, *names[-len(sign.layout) :]]))
    return file
