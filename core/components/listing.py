"""Every component of an output folder: those that files show, those that rows configure, and the agents."""

import os
import re
from typing import Any, Callable, Dict, Iterator, List, Tuple

from ..results import installed_file, inventory_json, saved_rows
from ..results.installed_file import Record
from ..results.rowformat import load
from ..results.saved_rows import Row, session_of
from . import packages, scripts
from .uses import Use, Uses

_CONFIGURED = re.compile(rb'"action":"(?:mcp_server|hook|schedule)"').search
_MAY_USE = re.compile(
    rb'"action":"(?:mcp|hook|subagent|slash_command|context)"|[Ss]kill|\.mdc?"|\.mdc?\\n|rules"'
).search
# Inside a JSON string a quote is escaped, so these are the fields themselves.
_TOOL, _TEXT, _RESULT = b',"tool_name":', b',"text":', b'"turn_type":"tool_result"'
_HEAD = 1000


def components(directory: str) -> List[Record]:
    """Each has the fields of installed.jsonl, its `use` and, if it is set up to run one, its `command`."""
    inputs = inventory_json.read(os.path.join(directory, inventory_json.NAME))[1]
    hashes = {(one.get("host"), file.get("path")): file.get("sha256") for one in inputs for file in one["sources"]}
    found = [_component(record) for record in installed_file.read(directory)]
    configured: Dict[Tuple[str, ...], Record] = {}
    for row in filter(_is_setting, _rows(directory, _CONFIGURED)):
        one = _configured(row, hashes)
        configured[tuple(one[name] for name in (*installed_file.FIELDS, "command"))] = one
    found += _of_installed_agents(list(configured.values()), found, directory)
    uses = Uses(found)
    for row in _rows(directory, _MAY_USE) if uses else ():
        uses.feed(row)
    scripts.link(found)
    agents = list(_agents(directory, found))
    is_idle = (one["origin"] == installed_file.NAMED and not one["is_started"] for one in found)
    return [one for one, idle in zip(found, is_idle) if one["kind"] != "agent" and not idle] + agents


def _rows(directory: str, search: Callable[[bytes, int, int], Any]) -> Iterator[Row]:
    """Few rows concern a component, so only those whose first fields match are decoded."""
    with open(os.path.join(directory, "timeline.jsonl"), "rb", 1 << 20) as file:
        for line in file:
            if _RESULT not in line[:_HEAD] and search(line, line.find(_TOOL), line.find(_TEXT)):
                yield load(line)


def _component(record: Record) -> Record:
    if record["kind"] == "plugin" and not record["version"]:  # some agents list one as they would hand it to npm
        name, version = packages.name_and_version(record["name"].replace("npm:", "", 1))
        record = {**record, "name": name, "version": version}
    linked = {"use": Use(), "scripts": [], "absent_scripts": [], "is_started": False}
    return {**installed_file.BLANK, "command": "", "event_id": "", **record, **linked}


def _is_setting(row: Row) -> bool:
    """As against the record of a hook or a job that ran."""
    if row["turn_type"] != "system":
        return False
    return bool(
        row["actor"] != "program" if row["action"] == "schedule" and row["session_id"] else not row["session_id"]
    )


def _configured(row: Row, hashes: Dict[Tuple[Any, Any], Any]) -> Record:
    origin, version = packages.origin_of(row["target"]) if row["action"] != "schedule" else ("", "")
    record = {name: row[name] for name in ("host", "user", "guest", "agent", "project_path", "source_file", "event_id")}
    record.update(kind=row["action"], name=row["tool_name"], origin=origin, version=version, command=row["target"])
    record["scope"] = installed_file.scope_of(row["source_file"], row["project_path"])
    record["sha256"] = hashes.get((row["host"], row["source_file"])) or ""
    record["modified_utc"] = row["timestamp_utc"] if row["time_basis"] == "file" else ""
    return _component(record)


def _of_installed_agents(configured: List[Record], others: List[Record], directory: str) -> Iterator[Record]:
    """Several agents would load a project's `.mcp.json`. It is not listed for those that left no trace on the host."""
    traces = (*others, *saved_rows.read(directory, "sessions.jsonl"))
    installed = {(one.get("host"), one.get("agent")) for one in traces}
    alike: Dict[Tuple[str, ...], List[Record]] = {}
    for one in configured:
        key = tuple(one[name] for name in (*installed_file.FIELDS, "command") if name != "agent")
        alike.setdefault(key, []).append(one)
    for group in alike.values():
        own = [one for one in group if len(group) == 1 or (one["host"], one["agent"]) in installed]
        yield from own or [{**group[0], "agent": ""}]


def _agents(directory: str, others: List[Record]) -> Iterator[Record]:
    """One for each version that a session or a file names, or else one with no version."""
    whose = ("host", "user", "guest", "agent")
    agents: Dict[Tuple[str, ...], Dict[str, Use]] = {}
    for one in others:
        if one["agent"] and one["scope"] == "user" and one["kind"] != installed_file.SCRIPT:
            agents.setdefault(tuple(one[name] for name in whose), {})
    for session in saved_rows.read(directory, "sessions.jsonl"):
        versions = agents.setdefault(tuple(session.get(name, "") for name in whose), {})
        for version in session.get("agent_versions") or [""]:
            versions.setdefault(version, Use()).add(session_of(session), session["first"], session["last"])
    for key, versions in agents.items():
        for version, use in (versions or {"": Use()}).items():
            agent = _component({**dict(zip(whose, key)), "kind": "agent", "name": key[-1], "version": version})
            yield {**agent, "scope": "user", "use": use}
