"""The names, hashes and bytes of an input's files, searched while the input is open.

Only what matched is carried on, never what stands around it: settings hold credentials of no known shape.
"""

import functools
import hashlib
from typing import Any, BinaryIO, Callable, Dict, Iterator, List, NamedTuple, Sequence, Tuple

from .. import workers
from ..catalog import NOT_AGENTS
from ..formats import gzip, text, times, zstd
from ..inputs.evidence import Evidence, File
from ..limits import MIB, LimitError
from ..real_files import open_evidence, reason

Record = Dict[str, Any]
Found = Tuple[int, str, str]  # the number of what was sought; `name`, `hash` or `text`; and what matched
_WINDOW, _MARGIN = 1 << 18, 1 << 12
_PACKED = (b"PK\x03\x04", b"\xfd7zXZ", b"BZh9", b"7z\xbc\xaf")


class Search(NamedTuple):
    # From bytes and the range in which a match may start, the first place of each thing sought. Workers are sent it.
    find: Callable[[bytes, int, int], Dict[int, Tuple[int, int]]]
    algorithms: Sequence[str]
    max_decompressed_mib: int
    agents: Sequence[str] = ()  # if any, only their files and those that agents share


class _Task(NamedTuple):
    local: str
    size: int
    path: str
    promised: str  # the manifest's hash


class _Searched(NamedTuple):
    found: List[Found]
    obstacle: str = ""


def sweep(search: Search, evidence: Evidence, pool: workers.Pool) -> Record:
    """The `hits`, how many `files` were searched, and the path and cause of each that is `unsearched`."""
    files, withheld = (
        [file for file in listed if not search.agents or file.agent in (*search.agents, *NOT_AGENTS)]
        for listed in (evidence.files, evidence.withheld)
    )
    tasks = (
        _Task(evidence.real_path(file), file.size, file.path, evidence.manifest_hashes.get(file.path, ""))
        for file in files
    )
    results = dict(pool.run(functools.partial(_search_file, search), tasks, lambda task: task.size))
    searched = [(file, results[number]) for number, file in enumerate(files)]
    for file in withheld:
        named = _by_name(search, file.path, evidence.manifest_hashes.get(file.path, ""))
        searched.append((file, _Searched(named, "not in the input")))
    hits, unsearched = [], []
    for file, result in searched:
        found, obstacle = ([], result.why) if isinstance(result, workers.Lost) else result
        hits += [_hit(evidence, file, *one) for one in found]
        unsearched += [(file.path, obstacle)] if obstacle else []
    return {"hits": hits, "files": len(searched) - len(unsearched), "unsearched": unsearched}


def _hit(evidence: Evidence, file: File, number: int, place: str, excerpt: str) -> Record:
    base, modified = file.base, times.parse(file.mtime)
    whose = {"host": evidence.host_of(base), "user": base.user, "guest": base.guest}
    where = {"agent": "" if file.agent in NOT_AGENTS else file.agent, "source_file": file.path, "found_in": place}
    stamp = times.iso(modified.milliseconds) if modified else ""
    return {"number": number, **whose, **where, "timestamp_utc": stamp, "excerpt": excerpt}


def _by_name(search: Search, path: str, promised: str) -> List[Found]:
    return [*_in_value(search, "name", path, path), *_in_value(search, "hash", promised, f"the manifest's {promised}")]


def _in_value(search: Search, place: str, value: str, excerpt: str) -> List[Found]:
    data = value.encode("utf-8", "replace")
    return [(number, place, excerpt) for number in search.find(data, 0, len(data))] if data else []


def _search_file(search: Search, task: _Task) -> _Searched:
    found = _by_name(search, task.path, task.promised)
    obstacles: List[str] = []
    try:
        with open_evidence(task.local) as file:
            for name, digest in _digests(file, search.algorithms):
                found[:0] = _in_value(search, "hash", digest, f"its {name} is {digest}")
            file.seek(0)
            plain = text.stream_of(_plain_chunks(file, search.max_decompressed_mib, obstacles))
            found += _in_text(search, text.utf8_stream(plain))
    except OSError as error:
        return _Searched(found, reason(error))
    return _Searched(found, "".join(obstacles))


def _plain_chunks(file: BinaryIO, most_mib: int, obstacles: List[str]) -> Iterator[bytes]:
    """What comes before damage is still searched."""
    head, room = file.read(8), most_mib * MIB
    file.seek(0)
    try:
        if head.startswith(_PACKED):
            raise ValueError("an archive")
        if head.startswith(zstd.STARTS):
            yield from zstd.chunks(file, room)
        elif head.startswith(gzip.MAGIC):
            for chunk in gzip.chunks(file):
                room -= len(chunk)
                if room < 0:
                    raise LimitError("the decompressed data", "max_decompressed_mib", most_mib)
                yield chunk
        else:
            yield from text.chunks_of(file)
    except ValueError as error:
        obstacles.append(str(error))


def _digests(file: BinaryIO, algorithms: Sequence[str]) -> List[Tuple[str, str]]:
    hashers = [hashlib.new(name) for name in algorithms]
    for chunk in text.chunks_of(file) if hashers else ():
        workers.pulse()
        for hasher in hashers:
            hasher.update(chunk)
    return [(name, hasher.hexdigest()) for name, hasher in zip(algorithms, hashers)]


def _in_text(search: Search, stream: BinaryIO) -> List[Found]:
    first: Dict[int, Found] = {}
    line = 1
    for window, start, end in _windows(stream):
        workers.pulse()
        for number, (at, until) in search.find(window, start, end).items():
            if number not in first:
                where = line + window.count(b"\n", start, at)
                first[number] = (number, "text", f"line {where}: {window[at:until].decode('utf-8', 'replace')}")
        line += window.count(b"\n", start, end)
    return list(first.values())


def _windows(stream: BinaryIO) -> Iterator[Tuple[bytes, int, int]]:
    """Each with a margin on both sides, so that a cut neither hides a match nor looks like its boundary."""
    window, start = stream.read(_WINDOW), 0
    for following in iter(lambda: stream.read(_WINDOW), b""):
        yield window + following[:_MARGIN], start, len(window)
        window, start = window[-_MARGIN:] + following, min(_MARGIN, len(window))
    yield window, start, len(window)
