"""`collect --inventory`: who has used which agent on this host, as JSON Lines, with nothing written or copied."""

import collections
import json
import operator
import os
import stat
import time
from typing import Any, Dict, List, Optional, Set

from .. import terminal
from ..catalog import NOT_AGENTS, Entry, Table
from ..discovery import volumes, walk
from ..fs.root import join
from ..version import VERSION
from .budget import Budget
from .log import Log, utc
from .options import CollectOptions
from .scope import HostScope


class _Usage:
    """What one user has of one agent."""

    def __init__(self) -> None:
        self.matched: Set[Entry] = set()
        self.files = self.bytes = 0
        self.times: List[float] = []  # the earliest and the latest

    def count(self, files: List[os.stat_result]) -> None:
        if files:
            self.files += len(files)
            self.bytes += sum(map(operator.itemgetter(stat.ST_SIZE), files))
            times = self.times + list(map(operator.itemgetter(stat.ST_MTIME), files))
            self.times = [min(times), max(times)]


Usages = Dict[str, _Usage]  # by agent


def run(options: CollectOptions) -> int:
    started, log = time.time(), Log(options.quiet)
    if options.output is not None:
        log.note(f"--inventory writes nothing; -o {options.output} ignored")
    for option, given in (("--deep", options.deep), ("--max-seconds", options.max_seconds)):
        if given:
            log.note(f"--inventory always covers the same places; {option} ignored")
    scope = HostScope(options, log)
    users = _count(scope, options.full, log)
    if not options.no_projects:
        scope.find_projects(Budget(0), read_secrets=False, deep=False)
    lines = [_host_line(scope, started)]
    for user, usages in users.items():
        projects = sum(project.user == user for project in scope.projects)
        lines += _agent_lines(scope.host, user, usages, projects)
    terminal.write_bytes("".join(json.dumps(line, separators=(",", ":")) + "\n" for line in lines).encode("ascii"))
    return 0


def _count(scope: HostScope, full: bool, log: Log) -> Dict[str, Usages]:
    users: Dict[str, Usages] = {}

    def add(user: str, path: str, local: str, whole: Optional[Entry], table: Table) -> None:
        usages = users.setdefault(user, collections.defaultdict(_Usage))
        if whole:
            usages[whole.agent].matched.add(whole)

        def count(entry: Entry, files: List[os.stat_result]) -> None:
            usages[entry.agent].count(files)

        for found in walk.walk_place(scope.root, local, whole, scope.catalog, full=full, table=table, count=count):
            _note(found, path, usages, log)
            if found.kind == walk.UNREADABLE:
                scope.warn_if_blocked(join(path, found.relative), found.detail)

    for home in (home for home in scope.homes if not home.error):
        log.say(f"home of {home.user}: {home.path}")
        add(home.user, home.path, home.local, None, scope.catalog.home)
    for volume in (volume for volume in scope.docker.volumes if volume.entry):
        log.say(f"volume: {volume.path}")
        add(volumes.VOLUME_USER, volume.path, volume.local, volume.entry, Table(()))
    return users


def _note(found: walk.Found, base: str, usages: Usages, log: Log) -> None:
    if found.kind == walk.FILE and found.entry and found.stat:
        usages[found.entry.agent].count([found.stat])
    elif found.kind == walk.MATCH and found.entry:
        usages[found.entry.agent].matched.add(found.entry)
    elif found.kind == walk.UNREADABLE:
        log.note(f"not counted: {join(base, found.relative)}: {found.detail}")
    elif found.kind == walk.NOTE:
        log.note(found.detail)


def _host_line(scope: HostScope, started: float) -> Dict[str, Any]:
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


def _agent_lines(host: str, user: str, usages: Usages, projects: int) -> List[Dict[str, Any]]:
    matched = sorted((entry for usage in usages.values() for entry in usage.matched), key=lambda entry: entry.order)
    return [
        {
            "type": "agent",
            "host": host,
            "user": user,
            "agent": agent,
            "files": usages[agent].files,
            "bytes": usages[agent].bytes,
            "first": utc(min(usages[agent].times)),
            "last": utc(max(usages[agent].times)),
            "projects": projects,
            "evidence": ",".join(entry.glob for entry in matched if entry.agent == agent),
        }
        for agent in dict.fromkeys(entry.agent for entry in matched)
        if usages[agent].files and agent not in NOT_AGENTS
    ]
