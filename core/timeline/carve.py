"""`--carve`: transcript records from raw bytes, handed to the parsers that declare a signature."""

import contextlib
import hashlib
import os
from typing import Any, Callable, Dict, Iterator, List, NamedTuple, Optional, Sequence, Tuple

from .. import gaps, terminal
from ..contract.declarations import Parser, Source, Store
from ..contract.ledger import Ledger
from ..contract.unit import Databases, Scope, SourceFile, Unit
from ..errors import Fatal
from ..inputs import disks
from ..inputs.opening import open_raw
from ..results import inventory_json
from . import carve_scan, entries, tasks
from .carve_scan import Readable
from .input_reader import InputReader, ParsedInput
from .run_parser import StoreRun

_RUN_RECORDS = 500_000

Owners = Dict[Tuple[str, str], List[Tuple[str, str, str]]]


class _Taker(NamedTuple):
    parser: Parser
    store: Store


class _CarvedRecords(Source):
    """Records that lay together, as a file with no name. They are read again from their offsets."""

    def __init__(self, unit: Unit, path: str, stream: Readable, places: Sequence[Tuple[int, int]]) -> None:
        super().__init__(unit, SourceFile(path, "", "", 0, 0))
        self.recovered = "carved"
        self._stream, self._places = stream, places

    def jsonl(self) -> Iterator[Dict[str, Any]]:
        for offset, length in self._places:
            self._stream.seek(offset)
            self.ref = f"offset {offset}"
            record = carve_scan.whole_record(self._stream.read(length), self.unit.limits.max_depth)
            if record is not None:
                yield record

    def peek(self) -> Source:
        return _CarvedRecords(self.unit, self.path, self._stream, self._places)


def read(reader: InputReader, path: str, number: int, owners: Owners, host: str) -> ParsedInput:
    """Carve one file. A session that the live evidence gives to exactly one user is that user's."""
    agents = reader.settings.filters.agents
    takers = [
        _Taker(parser, store)
        for parser in reader.plugins.all().values()
        for store in parser.stores
        if isinstance(store, Store) and store.signature and (not agents or parser.agent in agents)
    ]
    with contextlib.ExitStack() as stack:
        disk = _disk_in(path, stack)
        stream = stack.enter_context(open_raw(path))
        if disk and disk.medium:
            content = disk.stream()
            carver = _Carver(reader, path, disk.stream(), number, owners, host)
            carver.carve(content, takers, lambda _: None)
            sha256 = tasks.sha256_of(stream)
            problems = [f"{path}: {content.summary()}"] if content.lost else []
            notes = [f"{path}: offsets are those of the disk in this {disk.disk.image.format} image"]
        else:
            carver, hasher = (
                _Carver(reader, path, stack.enter_context(open_raw(path)), number, owners, host),
                hashlib.sha256(),
            )
            carver.carve(stream, takers, hasher.update)
            sha256, problems, notes = hasher.hexdigest() if takers else "", [], []
    sources = [tasks.source_record(path, sha256, agent, ledger) for agent, ledger in sorted(carver.ledgers.items())]
    records = sum(source["records"] for source in sources)
    note = (
        f"{path}: carved {terminal.plural(records, 'record')}; "
        f"{terminal.plural(carver.fragments, 'fragment')} could not be validated"
    )
    inventory = {"input": path, "kind": "carved", "host": host, "sha256": sha256, "fragments": carver.fragments}
    inventory.update(inventory_json.empty_lists(), notes=[note, *notes], problems=reader.plugins.problems + problems)
    inventory["sources"] = sources
    if disk:
        inventory.update(notes=[note, *notes, *disk.disk.notes(path)], gaps=gaps.records(disk.gaps))
    return ParsedInput([inventory], [tasks.own_spool(reader.settings).finish_task()], {}, {})


def _disk_in(path: str, stack: contextlib.ExitStack) -> Optional[disks.Bytes]:
    try:
        return disks.for_carving(path, stack)
    except OSError as error:
        raise Fatal.from_os(error, path) from error


class _Carver:
    def __init__(self, reader: InputReader, path: str, again: Readable, number: int, owners: Owners, host: str) -> None:
        self.ledgers: Dict[str, Ledger] = {}
        self.fragments = 0
        self._reader, self._path, self._again, self._number = reader, path, again, number
        self._owners, self._host = owners, host
        self._scanned = self._runs = 0

    def carve(self, stream: Readable, takers: Sequence[_Taker], seen: Callable[[bytes], None]) -> None:
        def tell(chunk: bytes) -> None:
            seen(chunk)
            self._scanned += len(chunk)
            self._reader.progress.update(f"carved {terminal.size(self._scanned)} of {os.path.basename(self._path)}")

        if not takers:
            return
        signatures = sorted({signature for taker in takers for signature in taker.store.signature})
        current: Optional[_Taker] = None
        places: List[Tuple[int, int]] = []
        for found in carve_scan.find(stream, signatures, self._reader.settings.limits, tell):
            taker = _taker_of(found, takers)
            if taker is None:
                self.fragments += 1
                continue
            if current and (taker is not current or not self._continues(places, found.offset)):
                self._parse(current, places)
                places = []
            current = taker
            places.append((found.offset, len(found.data)))
        if current:
            self._parse(current, places)

    def _continues(self, places: List[Tuple[int, int]], offset: int) -> bool:
        """Whether only whole lines of JSON lie between the last record and `offset`, as within one file."""
        start = sum(places[-1])
        if len(places) >= _RUN_RECORDS or offset - start > carve_scan.BUFFER:
            return False
        self._again.seek(start)
        between = self._again.read(offset - start)
        depth = self._reader.settings.limits.max_depth
        lines = (line for line in between.splitlines() if line)
        return between.endswith(b"\n") and all(carve_scan.whole_record(line, depth) is not None for line in lines)

    def _parse(self, taker: _Taker, places: List[Tuple[int, int]]) -> None:
        agent = taker.parser.agent

        def owner(session_id: str) -> Tuple[str, str, str]:
            known = set(self._owners.get((agent, session_id), ())) if session_id else set()
            return known.pop() if len(known) == 1 else (self._host, self._reader.options.user, "")

        self._runs += 1
        order = entries.unit_order(self._number, self._runs)
        scope = Scope("", False, dict, tuple, Databases())
        store_run = StoreRun(self._reader.settings, taker.parser, taker.store, order, owner, scope)
        run = _CarvedRecords(store_run.unit, self._path, self._again, places)
        run.ledger = self.ledgers.setdefault(agent, Ledger())
        store_run.read([run], None)


def _taker_of(found: carve_scan.Found, takers: Sequence[_Taker]) -> Optional[_Taker]:
    """The one store that recognises a record. Where two agents would, it is not guessed at."""
    willing = [taker for taker in takers if found.record is not None and _recognises(taker.store, found)]
    return willing[0] if len({taker.parser.agent for taker in willing}) == 1 else None


def _recognises(store: Store, found: carve_scan.Found) -> bool:
    try:
        starts = found.data.startswith(tuple(store.signature))
        return starts and (store.confirms is None or bool(store.confirms(found.record or {})))
    except Exception:  # a parser's test may assume the shape that it is testing for
        return False
