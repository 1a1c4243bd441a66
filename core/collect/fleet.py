"""One table of a fleet, from the saved output of `--inventory` on each host."""

import os
import sys
from typing import Any, Dict, Iterable, Iterator, List, Optional, Set, Tuple

from .. import terminal
from ..errors import Fatal
from ..formats import csvcell
from ..fs.os_files import without_links
from ..outputs import whole_file
from ..real_files import reason
from ..terminal import plural, warn
from . import inventory_lines

_AGENT_COLUMNS = ("host", "user", "agent", "files", "bytes", "first", "last", "projects", "evidence")
_HOST_COLUMNS = ("mode", "collector", "at", "users_scanned", "users_unreadable", "docker_volumes")
COLUMNS = (*_AGENT_COLUMNS, *_HOST_COLUMNS, "gaps")
INCOMPLETE = "incomplete: a line of this run was lost"
_PACKED = (b"\x1f\x8b", b"PK\x03\x04")
Record = Dict[str, Any]


class _Run:
    """What one host printed once."""

    def __init__(self, host: str, where: str, head: Optional[Record]) -> None:
        self.host, self.where, self.head = host, where, head or {}
        self.agents: Dict[Tuple[str, str], Record] = {}
        self.is_whole = head is not None

    @property
    def at(self) -> str:
        return str(self.head.get("at") or "")

    @property
    def gaps(self) -> Optional[int]:
        """A host line leaves a count of 0 out. Without that line it is unknown."""
        return int(self.head.get("gaps", 0)) if self.head else None

    def rows(self) -> Iterator[List[Any]]:
        # A row without an agent says that a host is clean, which a run that lost a line does not show.
        no_agent = {"host": self.host, "evidence": "" if self.is_whole else INCOMPLETE}
        for record in list(self.agents.values()) or [no_agent]:
            yield [*map(record.get, _AGENT_COLUMNS), *map(self.head.get, _HOST_COLUMNS), self.gaps]


def run(inputs: Iterable[str], output: Optional[str]) -> int:
    runs = [found for name, data in _files(inputs, output) for found in _runs(name, data)]
    if not runs:
        warn("no inventory lines found: the inputs should be the saved output of collect --inventory")
        return 1
    latest = _latest(runs)
    table = b"".join(map(csvcell.line, [COLUMNS, *(row for found in latest for row in found.rows())]))
    if output and output != "-":
        _save(output, table)
    else:
        terminal.write_bytes(table)
    _summarize(latest)
    return 0


def _save(path: str, table: bytes) -> None:
    try:
        if os.path.exists(path) and not os.path.isfile(path):  # a pipe or device must not be replaced
            with open(path, "wb") as stream:
                stream.write(table)
            return
        os.makedirs(os.path.dirname(path) or ".", mode=0o700, exist_ok=True)
        with whole_file(path) as file:
            file.write(table)
    except OSError as error:
        raise Fatal(f"{path}: {reason(error)}") from error


def _files(inputs: Iterable[str], output: Optional[str]) -> Iterator[Tuple[str, bytes]]:
    own = without_links(output) if output else None
    for path in inputs:
        try:
            if path == "-":
                yield "stdin", sys.stdin.buffer.read()
            elif os.path.isdir(path):
                yield from _folder(path, own)
            elif without_links(path) == own:
                raise Fatal(f"{path}: is both an input and the output")
            else:
                yield path, _content(path)
        except OSError as error:
            raise Fatal.from_os(error, path) from error


def _folder(top: str, own: Optional[str]) -> Iterator[Tuple[str, bytes]]:
    pending, seen = [os.path.join(top, name) for name in sorted(os.listdir(top), reverse=True)], {own}
    while pending:
        path = pending.pop()
        if without_links(path) in seen:
            continue
        seen.add(without_links(path))
        try:
            if os.path.isdir(path):
                pending += [os.path.join(path, name) for name in sorted(os.listdir(path), reverse=True)]
            elif os.path.isfile(path):
                yield path, _content(path)
            else:
                warn(f"problem: {path}: not a regular file")
        except OSError as error:
            warn(f"problem: {path}: {reason(error)}")


def _content(path: str) -> bytes:
    """A file's bytes; of an archive, which may be huge, only enough to know it by."""
    with open(path, "rb") as file:
        head = file.read(4)
        return head if head.startswith(_PACKED) else head + file.read()


def _runs(name: str, data: bytes) -> List[_Run]:
    text, remark = inventory_lines.text_of(data)
    runs: List[_Run] = []
    current: Dict[str, _Run] = {}  # by host, because a console may interleave the output of several
    last: Optional[_Run] = None
    for line in inventory_lines.read(text):
        where = f"{name}:{line.number}"
        if line.problem:
            warn(f"problem: {where}: {line.problem}")
        if line.record is not None:
            last = _take(line.record, where, current, runs)
            continue
        damaged = last if line.host is None else current.get(line.host)
        if damaged and line.is_host_line:
            current.pop(damaged.host, None)  # what follows is another run's
        elif damaged:
            damaged.is_whole = False
    if not runs:
        advice = " (it is compressed; unpack it first)" if data.startswith(_PACKED) else ""
        warn(f"problem: {name}: no inventory lines{advice}")
    elif remark:
        warn(f"problem: {name}: {remark}")
    return runs


def _take(record: Record, where: str, current: Dict[str, _Run], runs: List[_Run]) -> _Run:
    host, is_head = record["host"], record["type"] == "host"
    key = (record.get("user", ""), record.get("agent", ""))
    if is_head or host not in current or current[host].agents.get(key, record) != record:
        if not is_head:
            warn(f"problem: {where}: agent lines of {host} have no host line, so the time of their run is unknown")
        current[host] = _Run(host, where, record if is_head else None)
        runs.append(current[host])
    if not is_head:
        current[host].agents[key] = record
    return current[host]


def _latest(runs: List[_Run]) -> List[_Run]:
    """The last run of each host, by name. Of two copies of one run, the fuller counts."""
    hosts: Dict[str, List[_Run]] = {}
    for found in runs:
        hosts.setdefault(found.host.lower(), []).append(found)
    latest = []
    for _, own in sorted(hosts.items()):
        best = max(reversed(own), key=lambda found: (found.at, len(found.agents), found.is_whole))
        latest.append(best)
        others = {found.at for found in own if (found.at, found.agents) != (best.at, best.agents)}
        if others:
            dropped = ", ".join(at or "an unknown time" for at in sorted(others))
            warn(f"note: {best.host}: the run of {best.at or 'an unknown time'} ({best.where}) counts, not {dropped}")
    return latest


def _summarize(runs: List[_Run]) -> None:
    users: Dict[str, Set[Tuple[str, str]]] = {}
    for found in runs:
        for user, agent in found.agents:
            users.setdefault(agent, set()).add((found.host, user))
    counts = {
        "with agents": sum(bool(found.agents) for found in runs),
        "with none found": sum(found.is_whole and not found.agents and not found.gaps for found in runs),
        "with gaps": sum(bool(found.gaps) for found in runs),
        "with lost lines": sum(not found.is_whole for found in runs),
        "with unreadable homes": sum(bool(found.head.get("users_unreadable")) for found in runs),
    }
    warn(f"{plural(len(runs), 'host')}: " + ", ".join(f"{count:,} {what}" for what, count in counts.items() if count))
    hosts = {agent: len({host for host, _ in pairs}) for agent, pairs in users.items()}
    width = min(40, max(map(len, users), default=0))
    for agent in sorted(users, key=lambda name: (-hosts[name], name)):
        warn(f"  {agent:{width}}  {plural(hosts[agent], 'host')}, {plural(len(users[agent]), 'user')}")
