"""What a worker is given, what it gives back, and the spool that it writes to."""

import hashlib
import os
from typing import Any, BinaryIO, Dict, List, NamedTuple, Tuple

from .. import workers
from ..contract.ledger import Ledger
from ..formats.text import CHUNK
from ..gaps import Gap
from ..limits import Limits
from ..results.spool import Extent, Spool
from .filters import Filters
from .missing_transcripts import Retention

COUNTED_BY_KIND = ("unknown", "drift", "other_tools")
_spools: Dict[Tuple[int, str], Spool] = {}


class Settings(NamedTuple):
    """What holds for the whole run."""

    spools: str
    work_dir: str
    filters: Filters
    limits: Limits
    recover: bool
    notes_owners: bool  # whether to note whose each session is, so that carved records can be given to a user
    edits: int = 0  # how much of them to keep; see contract/edits.py


class ParsedUnit(NamedTuple):
    extent: Extent
    sources: List[Dict[str, Any]]  # as inventory.json lists them
    problems: List[str]
    notes: List[str]
    retention: Retention = Retention()
    session_ids: Tuple[str, ...] = ()
    gaps: Tuple[Gap, ...] = ()


def own_spool(settings: Settings) -> Spool:
    """This process's spool for the run."""
    key = (os.getpid(), settings.spools)
    if key not in _spools:
        _spools[key] = Spool(settings.spools)
    return _spools[key]


def close_spool(settings: Settings) -> None:
    spool = _spools.pop((os.getpid(), settings.spools), None)
    if spool:
        spool.close()


def sha256_of(file: BinaryIO) -> str:
    hasher = hashlib.sha256()
    for chunk in iter(lambda: file.read(CHUNK), b""):
        hasher.update(chunk)
        workers.pulse()
    return hasher.hexdigest()


def source_record(path: str, sha256: str, parser: str, ledger: Ledger) -> Dict[str, Any]:
    counts = {name: getattr(ledger, name) for name in ("records", "used", "rows", "ignored")}
    kinds = {name: dict(sorted(getattr(ledger, name).items())) for name in COUNTED_BY_KIND}
    return {"path": path, "sha256": sha256, "parser": parser, **counts, **kinds, "damaged": ledger.damaged}
