"""From the inputs to timeline.jsonl, sessions.jsonl and inventory.json in a folder."""

import contextlib
import functools
import os
import sys
from typing import Any, Dict, Iterator, List, NamedTuple, Optional, Sequence, Tuple

from .. import catalog, terminal, workers
from ..contract.component_reading import TakeOut
from ..errors import Fatal, is_full_disk
from ..inputs import host_archives
from ..inputs.evidence import ReadOptions
from ..inputs.host_archives import Input
from ..inputs.opening import open_raw
from ..results import inventory_json
from ..results.rowformat import FORMAT
from ..results.spool import Extent
from ..version import VERSION
from . import installed, merge, saved_timeline, tasks
from .checkpoints import Checkpoints
from .entries import MAX_INPUTS
from .filters import Filters
from .input_reader import InputReader, ParsedInput, Sweep
from .looks import Looks
from .missing_transcripts import Retention
from .plugins import Plugins
from .sessions import Whose
from .summary import Summary

_LARGEST_FOR_ONE_WORKER = 1 << 27


class Options(NamedTuple):
    inputs: Sequence[str]
    carve: Sequence[str] = ()
    reading: ReadOptions = ReadOptions()
    filters: Filters = Filters()
    recover: bool = False
    jobs: int = 1
    output: str = ""  # the folder, which is never taken for one of the inputs beside it
    argv: Sequence[str] = ()  # for inventory.json
    edits: int = 0  # how much of them to keep in edits.jsonl; see contract/edits.py
    take_out: Optional[TakeOut] = None  # given to also write installed.jsonl

    def that_shape_parsing(self) -> Tuple[Any, ...]:
        """If one of these changes, what an interrupted run has parsed cannot be used."""
        return self.reading._replace(work_dir=None), self.filters.identity(), self.recover, bool(self.carve), self.edits


class Pipeline:
    """Making one checks the options, so that a mistake is reported before any work or any write."""

    def __init__(self, options: Options) -> None:
        self.options = options
        self.plugins = Plugins(catalog.load().agents)
        for agent in options.filters.agents:
            if agent not in self.plugins.agents():
                raise Fatal(f"--agent: no agent {agent!r}; `catalog --agents` lists them")
        for path in options.inputs:
            try:
                os.stat(path)
            except OSError as error:
                raise Fatal.from_os(error, path) from error
        self.inputs = host_archives.expand(options.inputs, options.output, saved_timeline.find)
        if len(self.inputs) + len(options.carve) > MAX_INPUTS:
            raise Fatal(f"more than {MAX_INPUTS} inputs; make several timelines, and then merge those")
        for path in options.carve:
            open_raw(path).close()
        self.failed: List[str] = []  # the inputs of a batch that could not be opened
        self.swept: List[Dict[str, Any]] = []  # what the sweep gave for each input
        self._sweep: Optional[Sweep] = None
        self._sought = ""
        self._extents: List[Extent] = []
        self._retention: Dict[Whose, Retention] = {}
        self._installed: List[str] = []
        self._looks = Looks()
        self._owners: Dict[Any, Any] = {}
        self._hosts: Dict[str, None] = {}
        self._finished: List[str] = []
        self._summary = Summary()

    @property
    def is_resumable(self) -> bool:
        return any(one.in_batch for one in self.inputs) and len(self.inputs) > 1

    def sweep_with(self, sweep: Sweep, sought: str) -> None:
        """`sought` stands for what it seeks: an input that was swept for something else cannot be resumed from."""
        self._sweep, self._sought = sweep, sought

    def run(self, directory: str, work_dir: str, resume_dir: Optional[str], progress: terminal.Progress) -> Summary:
        options = self.options
        reading = options.reading._replace(extra_entries=self.plugins.extra_entries(), recover=options.recover)
        settings = tasks.Settings(
            resume_dir or work_dir, work_dir, options.filters, reading.limits, options.recover, bool(options.carve)
        )._replace(edits=options.edits)
        checkpoints = Checkpoints(settings.spools, (*options.that_shape_parsing(), self._sought))
        with _closing_spool(settings), workers.Pool(options.jobs, reading.limits.max_stall_seconds) as pool:
            reader = InputReader(settings, reading, self.plugins, pool, progress, options.take_out, self._sweep)
            self._read_all(reader, checkpoints)
            progress.update("sorting")
            self._summary.totals = merge.write(
                settings, self._extents, self._retention, self._looks, directory, pool, bool(options.edits)
            )
            if options.take_out:
                installed.write(settings, self._installed, directory)
        inventory_json.write(os.path.join(directory, inventory_json.NAME), self._head(), self._inventories(checkpoints))
        self._summary.add_sessions(directory)
        return self._summary

    def _read_all(self, reader: InputReader, checkpoints: Checkpoints) -> None:
        failures = []
        names = [checkpoints.name(one.path, number) for number, one in enumerate(self.inputs)]
        left = [number for number, name in enumerate(names) if not checkpoints.load(name)]
        self._summary.resumed = len(names) - len(left)
        self._read_side_by_side(reader, checkpoints, {number: names[number] for number in left})
        for number, (one, name) in enumerate(zip(self.inputs, names)):
            if not checkpoints.load(name):
                try:
                    checkpoints.save(name, self._read(reader, one, number))
                except Fatal as error:
                    if not one.in_batch or is_full_disk(error):  # a full disk would fail all the rest too
                        raise
                    failures.append(error)
                    self.failed.append(one.path)
                    name = checkpoints.name("", number)  # a name that no later run finds, so that it tries again
                    checkpoints.save(name, _failed(one.path, error))
            self._absorb(name, checkpoints)
        if failures and len(failures) == len(self.inputs):
            raise failures[0]
        for number, path in enumerate(self.options.carve, len(self.inputs)):
            from . import carve

            host = reader.options.host or (next(iter(self._hosts)) if len(self._hosts) == 1 else "")
            name = checkpoints.name("", number)
            checkpoints.save(name, carve.read(reader, path, number, self._owners, host))
            self._absorb(name, checkpoints)

    def _read_side_by_side(self, reader: InputReader, checkpoints: Checkpoints, names: Dict[int, str]) -> None:
        """Give each of many small archives whole to one worker. What fails there is then read in the usual way."""
        paths = {number: self.inputs[number].path for number in names}
        sizes = {number: os.path.getsize(path) for number, path in paths.items() if os.path.isfile(path)}
        largest = min(sum(sizes.values()) // (2 * self.options.jobs), _LARGEST_FOR_ONE_WORKER)
        small = [number for number in sizes if sizes[number] <= largest and not saved_timeline.find(paths[number])]
        if self.options.jobs == 1 or len(small) < 2:
            return
        # Under the run's own folder, what a killed worker had unpacked is removed with the rest.
        options = reader.options._replace(work_dir=reader.settings.work_dir)
        read = functools.partial(_read_alone, reader.settings, options, reader.take_out, reader.sweep, checkpoints)
        for done, _ in enumerate(reader.pool.run(read, [(paths[one], one, names[one]) for one in small]), 1):
            reader.progress.update(f"read {done:,} of {len(names):,} inputs")

    def _read(self, reader: InputReader, one: Input, number: int) -> ParsedInput:
        timeline = saved_timeline.find(one.path)
        if timeline:
            reader.progress.update(f"reading {timeline}")
            return saved_timeline.read(
                timeline,
                number,
                reader.settings,
                reader.options.host,
                reader.options.user,
                self.plugins if self.options.edits else None,
            )
        return reader.read(one.path, number)

    def _absorb(self, name: str, checkpoints: Checkpoints) -> None:
        parsed = _saved(checkpoints, name)
        self._finished.append(name)
        self._extents += parsed.extents
        self._installed += parsed.installed
        self.swept += parsed.swept
        for whose, retention in parsed.retention.items():
            self._retention[whose] = self._retention.get(whose, Retention()).combined(retention)
        for key, owners in parsed.owners.items():
            self._owners.setdefault(key, []).extend(owners)
        for inventory in parsed.inventories:
            self._hosts[inventory.get("host", "")] = None
            self._looks.add(len(self._finished) - 1, inventory, parsed.retention)
            self._summary.add(inventory)

    def _head(self) -> Dict[str, Any]:
        filters = self.options.filters
        window = {"since": filters.since, "until": filters.until}
        head = {"format": FORMAT, "version": VERSION, "arguments": _readable(self.options.argv), "window": window}
        return {**head, "filtered_by": filters.in_words()}

    def _inventories(self, checkpoints: Checkpoints) -> Iterator[Dict[str, Any]]:
        for name in self._finished:
            yield from _saved(checkpoints, name).inventories


def _read_alone(
    settings: tasks.Settings,
    options: ReadOptions,
    take_out: Optional[TakeOut],
    sweep: Optional[Sweep],
    checkpoints: Checkpoints,
    task: Tuple[str, int, str],
) -> None:
    path, number, name = task
    plugins, progress = Plugins(catalog.load().agents), terminal.Progress(enabled=False)
    reader = InputReader(settings, options, plugins, workers.Pool(1), progress, take_out, sweep)
    try:
        checkpoints.save(name, reader.read(path, number))
    except Fatal as error:
        if is_full_disk(error):
            raise


def _saved(checkpoints: Checkpoints, name: str) -> ParsedInput:
    parsed = checkpoints.load(name)
    if parsed is None:
        raise Fatal(f"{checkpoints.folder}: a working file has gone")
    return parsed


@contextlib.contextmanager
def _closing_spool(settings: tasks.Settings) -> Iterator[None]:
    before = sys.getrecursionlimit()
    sys.setrecursionlimit(max(before, min(settings.limits.max_depth, 5000) + 500))  # old Pythons decode by recursion
    try:
        yield
    finally:
        sys.setrecursionlimit(before)
        tasks.close_spool(settings)


def _failed(path: str, error: Fatal) -> ParsedInput:
    inventory = {"input": path, "kind": "unreadable", "host": "", **inventory_json.empty_lists(but="problems")}
    return ParsedInput([{**inventory, "problems": [str(error)]}], [], {}, {})


def _readable(argv: Sequence[str]) -> List[str]:
    """Arguments as UTF-8, whatever the locale made of them."""
    return [word.encode("utf-8", "surrogateescape").decode("utf-8", "surrogateescape") for word in argv]
