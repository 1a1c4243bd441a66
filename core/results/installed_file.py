"""installed.jsonl: the components that files show, with their text. components.jsonl is made from it and the rows.

No stored credential is in it: a text has `[withheld]` in the place of each.
"""

import os
import re
from typing import Any, Dict, Iterator, List, Mapping, Optional

from . import checked_lines
from .rowformat import dump, read_own

NAME = "installed.jsonl"
SCRIPT = "script"  # no component itself: a file that a skill bundles, or that settings name
NAMED = "named in settings"  # the origin of a script that counts only if a hook or server turns out to start it
LINK = "link to "  # how the origin starts of a component that is a link to something that was not read
# In the order written, which is also the order of the lines.
FIELDS = (
    *("host", "user", "guest", "source_file", "kind", "name", "version", "origin", "scope", "agent", "project_path"),
    *("sha256", "modified_utc", "fingerprint", "part_of", "text"),
)
BLANK = dict.fromkeys(FIELDS, "")
Record = Dict[str, Any]
_POLICY = re.compile(
    r"(?i)(?:^|!)(?:[a-z]:)?/(?:[a-z]/)?(?:(?:private/)?etc|ProgramData|Program Files|Library)/"
    r"|/managed[-_](?:settings|mcp|config)[^/]*$"
)


def scope_of(path: str, project: str) -> str:
    """`policy` is what an administrator sets for every user."""
    return "project" if project else "policy" if _POLICY.search(path.replace("\\", "/")) else "user"


def encode(record: Mapping[str, Any]) -> bytes:
    return dump({name: record.get(name, "") for name in FIELDS}) + b"\n"


def read(directory: str) -> Iterator[Record]:
    """The lines that this run wrote."""
    path = os.path.join(directory, NAME)
    return read_own(path) if os.path.isfile(path) else iter(())


def read_saved(directory: str, problems: List[str]) -> Optional[Iterator[Record]]:
    """The lines of an earlier output, which anyone may have changed. None if it has no such file."""
    path = os.path.join(directory, NAME)
    return _checked_lines(path, problems) if os.path.isfile(path) else None


def _checked_lines(path: str, problems: List[str]) -> Iterator[Record]:
    for number, found in checked_lines.records(path, problems):
        record = {**BLANK, **found}
        if record["kind"] and all(type(record[name]) is str for name in FIELDS):
            yield record
        else:
            problems.append(f"{path}: line {number}: not a record of a component")
