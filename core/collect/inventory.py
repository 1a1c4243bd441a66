"""`collect --inventory`: who has used which agent on this host, as JSON Lines, with nothing written or copied."""

import collections
import json
import operator
import os
import stat
import time
from typing import Any, Dict, List, Optional, Set

from .. import gaps, terminal
from ..archive import manifest_gaps
from ..catalog import NOT_AGENTS, Entry, Table
from ..discovery import homes, volumes, walk
from ..fs.root import Root, join
from ..gaps import Gap
from ..version import VERSION
from .beyond_tables import Search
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
    users = _Counter(scope, log).count()
    if not options.no_projects:
        scope.find_projects(Budget(0), read_secrets=False, deep=False)
    lines = [_host_line(scope, started)]
    for user, usages in users.items():
        projects = sum(project.user == user for project in scope.projects)
        lines += _agent_lines(scope.host, user, usages, projects)
    for line in gaps.lines(gaps.from_records(gaps.records(scope.gaps)), "a collection's collection.json"):
        log.say(line, always=True)
    terminal.write_bytes("".join(json.dumps(line, separators=(",", ":")) + "\n" for line in lines).encode("ascii"))
    return 0


class _Counter:
    def __init__(self, scope: HostScope, log: Log) -> None:
        self._scope, self._log, self._search = scope, log, Search(scope)
        self._users: Dict[str, Usages] = {}

    def count(self) -> Dict[str, Usages]:
        scope = self._scope
        for path, why in scope.unreadable_sources + scope.docker.unreadable:
            self._unreadable(path, why)
        for home in scope.homes:
            if home.error:
                self._unreadable(home.path, home.error)
            else:
                self._log.say(f"home of {home.user}: {home.path}")
                self._add(home.user, home.local, None, scope.catalog.home)
        self._count_volumes()
        found = self._count_guests()
        scope.gaps += [file.gap(scope.root.host_path(file.local)) for file in self._search.packed_files()]
        scope.gaps += self._search.missing_guests(found)
        return self._users

    def _count_volumes(self) -> None:
        scope, user = self._scope, volumes.VOLUME_USER
        self._search.in_volumes(Budget(0))
        taken = [home.local for home in self._search.homes((), lambda _: ())]
        for local in taken:
            self._add(user, local, None, scope.catalog.home)
        for place in self._search.by_content(lambda local: any(scope.root.fs.is_within(local, top) for top in taken)):
            taken.append(place.local)
            self._add(user, place.local, Entry(place.agent, place.relative, -1), Table(()))
        used = {volumes.around(scope.root.host_path(local)) for local in taken}
        for volume in scope.docker.volumes:
            if volume.entry:
                self._log.say(f"volume: {volume.path}")
                self._add(user, volume.local, volume.entry, Table(()))
            elif volume.path not in used:
                scope.gap(volumes.UNMATCHED._replace(path=volume.path))

    def _count_guests(self) -> Dict[str, str]:
        """A line names no guest, so a container's agents count as the volumes' do, and WSL's as its owner's."""
        scope, found = self._scope, {}
        for folder in self._search.guests():
            found[folder.name] = folder.workspace
            user = scope.enclosing_user(folder.local) if folder.name.startswith("wsl:") else volumes.VOLUME_USER
            root = Root(folder.local, fs=scope.root.fs)  # a guest's links lead to its own files
            for home in homes.find(root).homes:
                self._add(user, home.local, None, scope.catalog.home, root)
        return found

    def _add(self, user: str, local: str, whole: Optional[Entry], table: Table, guest: Optional[Root] = None) -> None:
        scope, path = self._scope, self._scope.root.host_path(local)
        usages = self._users.setdefault(user, collections.defaultdict(_Usage))
        if whole:
            usages[whole.agent].matched.add(whole)

        def count(entry: Entry, files: List[os.stat_result]) -> None:
            usages[entry.agent].count(files)

        root, full = guest or scope.root, scope.options.full
        for found in walk.walk_place(root, local, whole, scope.catalog, full=full, table=table, count=count):
            _note(found, path, usages, self._log)
            if found.kind == walk.UNREADABLE:
                scope.warn_if_blocked(join(path, found.relative), found.detail)
                self._unreadable(join(path, found.relative), found.detail)
            elif found.kind == walk.EXCLUDED:
                scope.gaps += manifest_gaps.of_exclusion(join(path, found.relative), 0)

    def _unreadable(self, path: str, why: str) -> None:
        self._scope.gap(Gap("unreadable", path, 0, why, "run again as root or Administrator"))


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
    count = len(gaps.records(scope.gaps))
    return {
        "type": "host",
        "host": scope.host,
        "collector": VERSION,
        "mode": scope.mode,
        "at": utc(started),
        "users_scanned": len(scope.homes),
        "users_unreadable": sum(bool(home.error) for home in scope.homes),
        "docker_volumes": len(scope.docker.volumes),
        **({"gaps": count} if count else {}),
    }


def _agent_lines(host: str, user: str, usages: Usages, projects: int) -> List[Dict[str, Any]]:
    entries = (entry for usage in usages.values() for entry in usage.matched)
    matched = sorted(entries, key=lambda entry: (entry.order, entry.glob))  # lines of two sections may tie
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
