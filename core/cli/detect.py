"""The `detect` command: which agents left state, for which users and projects."""

import argparse
import json
from typing import Any, Iterator, List, Tuple

from .. import gaps, terminal
from ..errors import Fatal, is_full_disk
from ..timeline import detection
from ..timeline.detection import Found
from . import arguments, batches

_LISTS = ("notes", "homes", "projects", "problems", "gaps")


def run(args: argparse.Namespace) -> int:
    members = batches.members(args.input)
    if args.json:
        text = json.dumps(examine(args), ensure_ascii=False, indent=2) + "\n"
        terminal.write_bytes(_escape_unsafe(text).encode("utf-8"))
        return 0
    with_agents = unreadable = 0
    for found in _each(members, args) if members else [examine(args)]:
        _print(found)
        with_agents += _has_agents(found)
        unreadable += found["kind"] == "unreadable"
        if members:
            terminal.say()
    if members:
        total = terminal.plural(len(members), "input")
        terminal.say(f"{total}: {with_agents:,} with agent artifacts, {unreadable:,} could not be read")
    return 0 if with_agents else 1


def examine(args: argparse.Namespace) -> Found:
    """For a folder of archives, `inputs` has each one's own answer, and the usual lists join theirs."""
    members = batches.members(args.input)
    if not members:
        return detection.examine(args.input, arguments.read_options(args), args.files)
    inputs = list(_each(members, args))
    whole: Found = {"input": args.input, "kind": "fleet", "host": ""}
    for name in (*_LISTS, *(["files"] if args.files else [])):
        whole[name] = [_labelled(item, one) for one in inputs for item in one.get(name, ())]
    return {**whole, "inputs": inputs}


def _labelled(item: Any, found: Found) -> Any:
    if isinstance(item, dict):
        return {**item, "input": found["input"], "host": found["host"]}
    return item if item.startswith(found["input"]) else f"{found['input']}: {item}"


def _each(members: List[str], args: argparse.Namespace) -> Iterator[Found]:
    """One that cannot be opened is a problem, unless none can."""
    failures = 0
    for path in members:
        try:
            yield detection.examine(path, arguments.read_options(args), args.files)
        except Fatal as error:
            failures += 1
            if failures == len(members) or is_full_disk(error):
                raise
            empty: Found = {name: [] for name in _LISTS}
            yield {"input": path, "kind": "unreadable", "host": "", **empty, "problems": [str(error)]}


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
    homes = [(_user_cell(home), home["home"], *row) for home in found["homes"] for row in _agent_cells(home)]
    _table(("USER", "HOME", "AGENT", "FILES", "SIZE", "PARSER"), homes, right=(3, 4))
    _table(("PROJECT", "USERS", "AGENTS", "HEAD", "REMOTES"), [_project_cells(p) for p in found["projects"]])
    _table(("USER", "AGENT", "FILE"), [(f["user"] or "-", f["agent"], f["path"]) for f in found.get("files", ())])
    lines = [] if _has_agents(found) or found["kind"] == "unreadable" else [_nothing_found(found)]
    lines += [f"note: {note}" for note in found["notes"]] + [f"problem: {problem}" for problem in found["problems"]]
    lines += gaps.lines(gaps.from_records(found["gaps"]), "the output of --json")
    for line in ["", *lines] if lines else ():
        terminal.say(line)


def _nothing_found(found: Found) -> str:
    unread = terminal.plural(len(found["gaps"]), "place")
    return f"no agent artifacts in what was read; not read: {unread}" if found["gaps"] else "no agent artifacts found"


def _table(header: Tuple[str, ...], rows: List[Any], right: Tuple[int, ...] = ()) -> None:
    if rows:
        terminal.say()
        terminal.table(header, rows, right)


def _user_cell(home: Found) -> str:
    """An account inside a guest is not one more person on the host."""
    return (home["user"] or "-") + (f" ({home['guest']})" if home.get("guest") else "")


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
