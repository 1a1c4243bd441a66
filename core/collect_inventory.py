"""`collect --inventory`: who has used which agent on this host, as JSON Lines, with nothing written or copied."""

import argparse
import itertools
import json
import operator
import os
import stat
import time
from typing import Any, Dict, Iterable, Iterator, List, Set

from . import terminal, volumes, walk
from .catalog import NOT_AGENTS, Entry
from .collect_budget import Budget
from .collect_log import Log, utc
from .collect_scope import Scope
from .imagefs import join
from .version import VERSION


class _Tally:
    """What one user has of one agent."""

    def __init__(self) -> None:
        self.matched: Set[Entry] = set()
        self.files = self.bytes = 0
        self.times: List[float] = []  # the earliest and the latest

    def count(self, statuses: Iterator[os.stat_result]) -> None:
        """In batches, so that the loops over files are the interpreter's own."""
        for batch in iter(lambda: list(itertools.islice(statuses, 1000)), []):
            self.files += len(batch)
            self.bytes += sum(map(operator.itemgetter(stat.ST_SIZE), batch))
            times = self.times + list(map(operator.itemgetter(stat.ST_MTIME), batch))
            self.times = [min(times), max(times)]


Tallies = Dict[str, _Tally]  # by agent


def run(args: argparse.Namespace) -> int:
    started, log = time.time(), Log(args.quiet)
    if args.output is not None:
        log.note(f"--inventory writes nothing; -o {args.output} ignored")
    for option, given in (("--deep", args.deep), ("--max-seconds", args.max_seconds)):
        if given:
            log.note(f"--inventory always covers the same places; {option} ignored")
    scope = Scope(args, log)
    users = _count(scope, args.full, log)
    if not args.no_projects:
        scope.find_projects(Budget(0), read_secrets=False, deep=False)
    lines = [_host_line(scope, started)]
    for user, tallies in users.items():
        projects = sum(project.user == user for project in scope.projects)
        lines += _agent_lines(scope.host, user, tallies, projects)
    terminal.write_bytes("".join(json.dumps(line, separators=(",", ":")) + "\n" for line in lines).encode("ascii"))
    return 0


def _count(scope: Scope, full: bool, log: Log) -> Dict[str, Tallies]:
    users: Dict[str, Tallies] = {}
    for home in scope.homes:
        if not home.error:
            log.say(f"home of {home.user}: {home.path}")
            found = walk.walk(scope.root, home.local, scope.catalog.home, scope.catalog, full=full)
            _add(users.setdefault(home.user, {}), home.path, found, log)
    for volume in scope.docker.volumes:
        if volume.entry:
            log.say(f"volume of {volume.entry.agent}: {volume.path}")
            tallies = users.setdefault(volumes.USER, {})
            tallies.setdefault(volume.entry.agent, _Tally()).matched.add(volume.entry)
            found = walk.walk_place(scope.root, volume.local, volume.entry, scope.catalog, full=full)
            _add(tallies, volume.path, found, log)
    return users


def _add(tallies: Tallies, base: str, walked: Iterable[walk.Found], log: Log) -> None:
    for (kind, entry), run in itertools.groupby(walked, operator.itemgetter(0, 1)):
        if kind == walk.FILE:
            tallies[entry.agent].count(map(operator.attrgetter("stat"), run))
        elif kind == walk.MATCH:
            tallies.setdefault(entry.agent, _Tally()).matched.add(entry)
        elif kind in (walk.UNREADABLE, walk.NOTE):
            for found in run:
                is_note = kind == walk.NOTE
                log.note(found.detail if is_note else f"not counted: {join(base, found.relative)}: {found.detail}")


def _host_line(scope: Scope, started: float) -> Dict[str, Any]:
    return {
        "type": "host",
        "host": scope.host,
        "collector": VERSION,
        "mode": scope.mode,
        "at": utc(started),
        "users_scanned": len(scope.homes),
        "users_unreadable": sum(bool(home.error) for home in scope.homes),
        "docker_volumes": len(scope.docker.volumes),
    }


def _agent_lines(host: str, user: str, tallies: Tallies, projects: int) -> List[Dict[str, Any]]:
    matched = sorted((entry for tally in tallies.values() for entry in tally.matched), key=lambda entry: entry.order)
    return [
        {
            "type": "agent",
            "host": host,
            "user": user,
            "agent": agent,
            "files": tallies[agent].files,
            "bytes": tallies[agent].bytes,
            "first": utc(min(tallies[agent].times)),
            "last": utc(max(tallies[agent].times)),
            "projects": projects,
            "evidence": ",".join(entry.glob for entry in matched if entry.agent == agent),
        }
        for agent in dict.fromkeys(entry.agent for entry in matched)
        if tallies[agent].files and agent not in NOT_AGENTS
    ]
