"""What is installed: from each input to the spool, and from there to installed.jsonl."""

import contextlib
import itertools
import os
from typing import Iterable, Iterator, List, Mapping, Optional, Sequence, Set, Tuple

from ..catalog import NOT_AGENTS
from ..contract import component_places as places
from ..contract import component_reading as reading
from ..contract.component_places import Line
from ..contract.component_reading import TakeOut
from ..formats import times
from ..inputs.evidence import Evidence, File
from ..outputs import create_private
from ..results import installed_file
from ..results.installed_file import SCRIPT, Record
from ..results.spool import SpoolReader
from ..sorter import Sorter
from ..workers import Lost, Pool
from .filters import Filters
from .tasks import Settings, own_spool

_NO_FILE = f"this output has no {installed_file.NAME}, so skills, plugins, accounts and the like are not known"


def from_evidence(
    evidence: Evidence, settings: Settings, pool: Pool, take_out: Optional[TakeOut], problems: List[str]
) -> List[str]:
    """Returns the place of each record in the spool."""
    if not take_out:
        return []
    scripts: Set[str] = set()

    def read(chosen: Sequence[Tuple[File, List[Line], str]]) -> Iterator[Record]:
        tasks = (
            reading.Task(
                evidence.real_path(file),
                file.size,
                lines,
                {**_shared(evidence, file), "part_of": skill},
                places.holds_credentials(file),
                take_out,
            )
            for file, lines, skill in chosen
        )
        for index, found in pool.run(reading.read, tasks, lambda task: task.size):
            if isinstance(found, Lost):
                problems.append(f"{chosen[index][0].path}: {found.why}")
                continue
            problems.extend(found.problems)
            scripts.update(found.scripts)
            yield from found.records

    listed = [one for one in places.chosen(evidence.files) if one[1] or one[0].size <= reading.LARGEST]
    spooled = _put(read(listed), settings)
    taken = {file for file, lines, _ in listed if SCRIPT in _kinds(lines)}
    named = (file for file in evidence.files if file.relative.rpartition("/")[2] in scripts and file not in taken)
    texts = (one for one in read([(file, [Line(SCRIPT)], "") for file in named]) if one["kind"] == SCRIPT)
    spooled += _put(({**one, "origin": installed_file.NAMED} for one in texts), settings)
    spooled += _put(_agents(evidence), settings)
    spooled += _put(_links(evidence), settings)
    stores = (file for file, lines, _ in places.chosen(evidence.withheld) if reading.CREDENTIAL in _kinds(lines))
    spooled += _put((reading.unread_store(_shared(evidence, file)) for file in stores), settings)
    return spooled


def from_saved(
    folder: str, settings: Settings, defaults: Mapping[str, str], problems: List[str], notes: List[str]
) -> List[str]:
    """The same from an earlier output. `defaults` fill in an empty host or user."""
    records = installed_file.read_saved(folder, problems)
    if records is None:
        notes.append(_NO_FILE)
    filled = ({**one, **{name: one[name] or value for name, value in defaults.items()}} for one in records or ())
    return _put(filled, settings)


def write(settings: Settings, spooled: Iterable[str], directory: str) -> None:
    """Two collections of one host give each unchanged component once."""
    lines = Sorter(settings.work_dir)
    with contextlib.closing(SpoolReader(settings.spools)) as reader:
        lines.extend(reader.get(place.encode()) for place in spooled)
    with create_private(os.path.join(directory, installed_file.NAME)) as file:
        file.writelines(line for line, _ in itertools.groupby(lines))


def _agents(evidence: Evidence) -> Iterator[Record]:
    """Each that has files in a home or volume, as old as the oldest of them."""
    own = (file for file in evidence.files if file.agent not in NOT_AGENTS and file.base.kind in ("home", "volume"))
    oldest = {(file.base, file.agent): file for file in sorted(own, key=lambda file: -file.mtime)}
    return ({**_shared(evidence, file), "kind": "agent", "name": file.agent} for file in oldest.values())


def _links(evidence: Evidence) -> Iterator[Record]:
    """An agent follows the link and a collector does not, so the component is there but its text is not."""
    for link, kind, target in places.linked(evidence.links, evidence.files):
        name = link.relative.rpartition("/")[2]
        yield {**_shared(evidence, link), "kind": kind, "name": name, "origin": installed_file.LINK + target}


def _kinds(lines: List[Line]) -> List[str]:
    return [line.kind for line in lines]


def _shared(evidence: Evidence, file: File) -> Record:
    base, modified = file.base, times.parse(file.mtime)
    project = base.own_path if base.kind == "project" else ""
    return {
        **installed_file.BLANK,
        "host": evidence.host_of(base),
        "user": base.user,
        "guest": base.guest,
        "agent": "" if file.agent in NOT_AGENTS else file.agent,
        "source_file": file.path,
        "scope": installed_file.scope_of(file.path[len(base.outer) :], project),
        "project_path": project,
        "modified_utc": times.iso(modified.milliseconds) if modified else "",
    }


def _put(records: Iterable[Record], settings: Settings) -> List[str]:
    spool = own_spool(settings)
    spooled = [spool.put(installed_file.encode(one)) for one in records if _is_kept(one, settings.filters)]
    spool.finish_task()
    return spooled


def _is_kept(record: Record, filters: Filters) -> bool:
    """Like a hook, a component stands however long ago it was written. One that agents share is every agent's."""
    if filters.agents and record["agent"] not in ("", *filters.agents):
        return False
    if filters.until and record["modified_utc"] > filters.until and not filters.keep_undated:
        return False
    return not filters.match or any(filters.match.search(record[name]) for name in ("name", "origin", "text"))
