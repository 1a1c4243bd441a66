"""Which component each script belongs to: the skill that bundles it, or the hook or server that starts it."""

import re
from typing import Dict, List, Sequence, Tuple

from ..results.installed_file import SCRIPT, Record
from ..started_scripts import has_ending, words_of

_VARIABLE_START = re.compile(r"^(?:.*(?:[$%~][^/]*|\.\.)/|(?:\./)+)")


def link(components: Sequence[Record]) -> None:
    """Give each script the uses of its components. A hook or server notes its `scripts`, and those that are absent."""
    skills = {(one["host"], one["source_file"]): one for one in components if one["kind"] == "skill"}
    by_name: Dict[Tuple[str, str], List[Record]] = {}
    for script in (one for one in components if one["kind"] == SCRIPT):
        by_name.setdefault((script["host"], _slashed(script["source_file"]).rpartition("/")[2]), []).append(script)
        if (script["host"], script["part_of"]) in skills:
            script["use"].merge(skills[script["host"], script["part_of"]]["use"])
    for one in components:
        command = _slashed(one["command"]) if one["kind"] in ("hook", "mcp_server") else ""
        for word in words_of(command):
            named = by_name.get((one["host"], word.rpartition("/")[2]), ())
            scripts = [script for script in named if _is_meant(script, word, one)]
            for script in scripts:
                script["use"].merge(one["use"])
                script["is_started"] = True
            one["scripts"] += [script["source_file"] for script in scripts]
            if not scripts and has_ending(word) and "://" not in word and word != one["origin"]:
                one["absent_scripts"].append(word)


def _is_meant(script: Record, word: str, starter: Record) -> bool:
    path, tail = _slashed(script["source_file"]), _VARIABLE_START.sub("", word)
    if script["guest"] != starter["guest"]:
        return False
    if re.match("/|[A-Za-z]:/", tail):
        return path.endswith(re.sub("^[A-Za-z]:", "", tail))
    is_elsewhere = "" != starter["project_path"] != script["project_path"] != ""
    return script["user"] in ("", starter["user"]) and not is_elsewhere and path.endswith("/" + tail)


def _slashed(path: str) -> str:
    return path.replace("\\", "/")
