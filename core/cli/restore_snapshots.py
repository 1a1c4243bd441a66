"""For `restore`: the files in the inputs' snapshot repositories, as backups that take their place among the actions."""

import collections
from typing import Callable, Dict, Iterator, List, NamedTuple, Optional, Tuple

from .. import catalog
from ..files import spelling
from ..files.versions import Content, Contents
from ..formats import times
from ..formats.git_pack import GitError
from ..inputs import opening
from ..inputs.snapshots import Named, Repository, Snapshots
from ..limits import MIB
from ..results import edits_file, saved_rows
from ..results.rowformat import BLANK
from ..results.saved_rows import Row
from ..terminal import plural
from ..timeline import saved_timeline
from ..timeline.pipeline import Pipeline


class Backup(NamedTuple):
    latest: str  # the time by which it had surely been made
    row: Row
    path: str
    content: Optional[Content]
    why_not: str = ""


class Reader(NamedTuple):
    contents: Contents
    is_wanted: Callable[[str], bool]
    problems: List[str]

    def read(self, pipeline: Pipeline, directory: str) -> List[Backup]:
        """In order of time. The transcripts, whose edits are in `directory`, name the snapshots that have no commit."""
        named = _named(directory)
        found: List[Backup] = []
        reading = pipeline.options.reading._replace(snapshots=True, extra_entries=pipeline.plugins.extra_entries())
        for one in pipeline.inputs:
            if saved_timeline.find(one.path) or one.path in pipeline.failed:
                continue
            with opening.open_input(one.path, reading) as evidence:
                snapshots = Snapshots(evidence, catalog.load(), reading.limits.max_document_mib * MIB, self._problem)
                for repository in snapshots.repositories:
                    base = repository.sample.base
                    row = {**BLANK, "host": evidence.host, "guest": base.guest, "user": base.user}
                    row.update(agent=repository.agent, source_file=repository.top, time_basis="record")
                    found += self._backups(snapshots, repository, row, named[_whose(row)])
        for (_, _, user, agent), left in sorted(named.items()):
            if left:
                count = plural(len({one.tree for one in left}), "snapshot")
                self.problems.append(
                    f"{user}'s {agent} names {count} that the evidence lacks; collect --deep takes them"
                )
        return sorted(found, key=lambda backup: backup.latest)

    def _backups(self, snapshots: Snapshots, repository: Repository, row: Row, named: List[Named]) -> Iterator[Backup]:
        known: Dict[str, Content] = {}
        last = None
        for snapshot, name, blob in snapshots.changes(repository, named):
            path = spelling.absolute("./" + name, repository.work_tree)
            if not self.is_wanted(path):
                continue
            if snapshot != last:
                row = {**row, "timestamp_utc": times.iso(snapshot.milliseconds), "session_id": snapshot.session_id}
                last, latest = snapshot, times.iso(snapshot.milliseconds + snapshot.uncertainty)
            try:
                if blob not in known:
                    known[blob] = self.contents.put(repository.objects.blob(blob))
                yield Backup(latest, row, path, known[blob])
            except GitError as error:
                yield Backup(latest, row, path, None, f"a snapshot lists it, but {error}")

    def _problem(self, path: str, why: str) -> None:
        self.problems.append(f"{path}: {why}")


def _named(directory: str) -> Dict[Tuple[str, ...], List[Named]]:
    named = collections.defaultdict(list)
    for record in saved_rows.read(directory, edits_file.NAME):
        for edit in (edit for edit in record["edits"] if "tree" in edit):
            when, project = saved_rows.epoch_milliseconds(record["timestamp_utc"]) or 0, record["project_path"]
            named[_whose(record)].append(Named(edit["tree"], when, edit.get("path", project), record["session_id"]))
    return named


def _whose(row: Row) -> Tuple[str, ...]:
    return row["host"], row["guest"], row["user"], row["agent"]
