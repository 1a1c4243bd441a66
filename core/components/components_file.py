"""components.jsonl, and the line that sums it up."""

import collections
import os
from typing import List, Sequence

from ..outputs import whole_file
from ..results.installed_file import LINK, SCRIPT, Record
from ..results.rowformat import dump
from ..terminal import plural

NAME = "components.jsonl"
KINDS = (
    *("agent", "account", "credential", "mcp_server", "skill", "plugin", "extension", "hook", "command", "subagent"),
    *("instructions", "schedule"),
)
_NOUNS = {"mcp_server": "MCP server", "instructions": "instruction file"}
_OWN = (
    *("kind", "name", "version", "origin", "scope", "host", "user", "agent", "project_path", "source_file", "sha256"),
    "modified_utc",
)
_ADDED = ("guest", "fingerprint", "command")
FIELDS = (*_OWN, "first_used", "last_used", "sessions", *_ADDED, "scripts", "absent_scripts")


def write(directory: str, components: Sequence[Record]) -> List[str]:
    listed = sorted(
        (one for one in components if one["kind"] != SCRIPT),
        key=lambda one: (one["host"], one["user"], _rank(one["kind"]), *(one[name] for name in _OWN + _ADDED)),
    )
    with whole_file(os.path.join(directory, NAME)) as file:
        for one in listed:
            use = one["use"]
            record = {**one, "first_used": use.first, "last_used": use.last, "sessions": len(use.sessions)}
            file.write(dump({name: record[name] for name in FIELDS}) + b"\n")
    counts = collections.Counter(one["kind"] for one in listed)
    totals = [plural(counts[kind], _NOUNS.get(kind, kind)) for kind in KINDS if counts[kind]]
    lines = ["components: " + (", ".join(totals) or "0")]
    absent = sum(len(one["absent_scripts"]) for one in listed)
    if absent:
        scripts = plural(absent, "script")
        lines.append(f"note: not in the evidence, so not judged: {scripts} of hooks or servers; collect with --deep")
    links = sum(one["origin"].startswith(LINK) and not one["sha256"] for one in listed)
    if links:
        lines.append(
            f"note: not read, so not judged: {plural(links, 'component')} behind a link; see `origin` in {NAME}"
        )
    return lines


def _rank(kind: str) -> int:
    return KINDS.index(kind) if kind in KINDS else len(KINDS)
