"""Which agents left state in an input, for which users and projects, and whether a parser reads it."""

import os
from typing import Any, Dict, Iterable, List, NamedTuple, Tuple

from .. import catalog, gaps
from ..catalog import NOT_AGENTS
from ..inputs import opening, unread
from ..inputs.evidence import Base, Evidence, File, ReadOptions
from .plugins import Plugins

Found = Dict[str, Any]


class _Borrowed(NamedTuple):
    """Files that another program also writes, and which alone do not show that their agent was used."""

    agent: str
    prefix: str  # under a home
    writer: str


_BORROWED = (_Borrowed("copilot-cli", ".copilot/logs/", "VS Code"),)


def examine(path: str, options: ReadOptions, files: bool) -> Found:
    parsers = Plugins(catalog.load().agents)
    with opening.open_input(path, options._replace(extra_entries=parsers.extra_entries())) as evidence:
        found = describe(evidence, parsers, files)
    found["problems"] += parsers.problems
    return found


def describe(evidence: Evidence, parsers: Plugins, files: bool = False) -> Found:
    """What `detect --json` prints, and how an input's record in inventory.json starts."""
    by_base: Dict[Base, List[File]] = {base: [] for base in evidence.bases}
    by_project: Dict[str, List[File]] = {}
    for file in evidence.files:
        by_base.setdefault(file.base, []).append(file)
        if file.base.kind == "project":
            by_project.setdefault(file.base.path, []).append(file)
    homes = [(base, held) for base, held in by_base.items() if base.kind != "project"]
    found: Found = {
        "input": evidence.input,
        "kind": evidence.kind,
        "host": evidence.host,
        "notes": [
            *evidence.notes,
            *(note for base, held in homes for note in _doubts(base, held)),
            *_only_in_projects(evidence),
        ],
        "homes": [
            {"user": base.user, "home": base.path, "kind": base.kind, "inferred": base.inferred} for base, _ in homes
        ],
        "projects": [_project(project, by_project.get(project["path"], []), parsers) for project in evidence.projects],
        "problems": evidence.problem_lines(),
        "gaps": gaps.records([*evidence.gaps, *_without_parser(evidence, parsers)]),
    }
    for home, (base, held) in zip(found["homes"], homes):
        home["agents"] = _agents(held, parsers)
        if base.guest:
            home["guest"] = base.guest
    if files:
        found["files"] = [{"user": file.base.user, "agent": file.agent, "path": file.path} for file in evidence.files]
    return found


def _without_parser(evidence: Evidence, parsers: Plugins) -> Iterable[gaps.Gap]:
    """An agent that is known to leave no history says so in its parser, and is no gap."""
    unknown = {agent for agent in {file.agent for file in evidence.files} if agent not in NOT_AGENTS}
    unknown = {agent for agent in unknown if not any(parsers.describe(agent))}
    held: Dict[Tuple[str, Base], List[File]] = {}
    for file in (file for file in evidence.files if file.agent in unknown):
        held.setdefault((file.agent, file.base), []).append(file)
    for (agent, base), files in held.items():
        common = os.path.commonprefix([file.path for file in files])
        path = common if len(files) == 1 else common[: max(common.rfind("/"), common.rfind("\\"), 0)] or base.path
        gap = unread.gap("no_parser", path, sum(file.size for file in files))
        yield gap._replace(why=f"no parser reads the files of {agent}")


def _agents(files: Iterable[File], parsers: Plugins) -> List[Found]:
    totals: Dict[str, Tuple[int, int]] = {}
    for file in files:
        count, size = totals.get(file.agent, (0, 0))
        totals[file.agent] = (count + 1, size + file.size)
    agents = []
    for agent, (count, size) in sorted(totals.items()):
        has_parser, why = (False, "read by several agents") if agent in NOT_AGENTS else parsers.describe(agent)
        agents.append({"agent": agent, "files": count, "bytes": size, "parser": has_parser, "nothing_to_parse": why})
    return agents


def _project(project: Found, files: List[File], parsers: Plugins) -> Found:
    shared = [file.size for file in files if file.agent in NOT_AGENTS]
    agents = _agents((file for file in files if file.agent not in NOT_AGENTS), parsers)
    return {**project, "agents": agents, "shared_files": len(shared), "shared_bytes": sum(shared)}


def _doubts(base: Base, files: List[File]) -> Iterable[str]:
    for borrowed in _BORROWED:
        own = [file.relative for file in files if file.agent == borrowed.agent]
        if own and all(relative.startswith(borrowed.prefix) for relative in own):
            yield (
                f"{borrowed.agent} may never have been used in {base.path}: "
                f"its only files are under {borrowed.prefix}, where {borrowed.writer} also writes"
            )


def _only_in_projects(evidence: Evidence) -> Iterable[str]:
    """A cloned repository brings its authors' agent files along."""
    in_projects = {file.agent for file in evidence.files if file.base.kind == "project"}
    elsewhere = {file.agent for file in evidence.files + evidence.withheld if file.base.kind != "project"}
    agents = sorted(in_projects.difference(elsewhere, NOT_AGENTS))
    if agents:
        yield f"found only in projects, whose files may have come from another machine: {', '.join(agents)}"
