"""The `detect` command: which agents left state, for which users and projects."""

import argparse
import json
from typing import Any, Dict, Iterable, List, NamedTuple, Optional, Tuple

from .. import catalog, terminal
from ..catalog import NOT_AGENTS
from ..inputs import opening
from ..inputs.evidence import Base, Evidence, File
from ..timeline import plugins
from . import arguments

Found = Dict[str, Any]


class _Borrowed(NamedTuple):
    """Files that another program also writes, and which alone do not show that their agent was used."""

    agent: str
    prefix: str  # under a home
    writer: str


_BORROWED = (_Borrowed("copilot-cli", ".copilot/logs/", "VS Code"),)


def run(args: argparse.Namespace) -> int:
    found = examine(args)
    if args.json:
        text = json.dumps(found, ensure_ascii=False, indent=2) + "\n"
        terminal.write_bytes(_escape_unsafe(text).encode("utf-8"))
        return 0
    _print(found)
    return 0 if _has_agents(found) else 1


def examine(args: argparse.Namespace) -> Found:
    parsers = plugins.Plugins(catalog.load().agents)
    with opening.open_input(args.input, arguments.read_options(args, parsers.extra_entries())) as evidence:
        found = describe(evidence, args.files, parsers)
    found["problems"] += parsers.problems
    return found


def describe(evidence: Evidence, files: bool = False, parsers: Optional[plugins.Plugins] = None) -> Found:
    """What `detect --json` prints."""
    parsers = parsers or plugins.Plugins(catalog.load().agents)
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
    }
    for home, (_, held) in zip(found["homes"], homes):
        home["agents"] = _agents(held, parsers)
    if files:
        found["files"] = [{"user": file.base.user, "agent": file.agent, "path": file.path} for file in evidence.files]
    return found


def _agents(files: Iterable[File], parsers: plugins.Plugins) -> List[Found]:
    totals: Dict[str, Tuple[int, int]] = {}
    for file in files:
        count, size = totals.get(file.agent, (0, 0))
        totals[file.agent] = (count + 1, size + file.size)
    agents = []
    for agent, (count, size) in sorted(totals.items()):
        has_parser, why = (False, "read by several agents") if agent in NOT_AGENTS else parsers.describe(agent)
        agents.append({"agent": agent, "files": count, "bytes": size, "parser": has_parser, "nothing_to_parse": why})
    return agents


def _project(project: Found, files: List[File], parsers: plugins.Plugins) -> Found:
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


def _escape_unsafe(text: str) -> str:
    """Spell as JSON escapes what a terminal would act on, and what UTF-8 cannot hold."""
    if terminal.safe(text) == text:
        return text
    unsafe = {ord(c): json.dumps(c)[1:-1] if c != "\x7f" else "\\u007f" for c in set(text) if terminal.safe(c) != c}
    return text.translate(unsafe)


def _has_agents(found: Found) -> bool:
    return bool(found["homes"]) or any(project["agents"] for project in found["projects"])


def _print(found: Found) -> None:
    kind = found["kind"] + (" (users and projects are inferred)" if found["kind"] == "loose" else "")
    for label, value in (("input", found["input"]), ("kind", kind), ("host", found["host"] or "unknown")):
        terminal.say(f"{label + ':':6} {value}")
    homes = [(home["user"] or "-", home["home"], *row) for home in found["homes"] for row in _agent_cells(home)]
    _table(("USER", "HOME", "AGENT", "FILES", "SIZE", "PARSER"), homes, right=(3, 4))
    _table(("PROJECT", "USERS", "AGENTS", "HEAD", "REMOTES"), [_project_cells(p) for p in found["projects"]])
    _table(("USER", "AGENT", "FILE"), [(f["user"] or "-", f["agent"], f["path"]) for f in found.get("files", ())])
    lines = [] if _has_agents(found) else ["no agent artifacts found"]
    lines += [f"note: {note}" for note in found["notes"]] + [f"problem: {problem}" for problem in found["problems"]]
    for line in ["", *lines] if lines else ():
        terminal.say(line)


def _table(header: Tuple[str, ...], rows: List[Any], right: Tuple[int, ...] = ()) -> None:
    if rows:
        terminal.say()
        terminal.table(header, rows, right)


def _agent_cells(home: Found) -> List[Tuple[str, ...]]:
    cells: List[Tuple[str, ...]] = []
    for agent in home["agents"]:
        parser = "yes" if agent["parser"] else ": ".join(filter(None, ("no", agent["nothing_to_parse"])))
        cells.append((agent["agent"], f"{agent['files']:,}", terminal.size(agent["bytes"]), parser))
    return cells or [("-", "0", terminal.size(0), "-")]


def _project_cells(project: Found) -> Tuple[str, ...]:
    agents = (agent["agent"] for agent in project["agents"])
    urls = (url for remote in project["remotes"] for url in remote["urls"] + remote["pushurls"])
    cells = (", ".join(project["users"]), ", ".join(agents), project["head"], ", ".join(dict.fromkeys(urls)))
    return (project["path"], *(cell or "-" for cell in cells))
