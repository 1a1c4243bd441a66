"""What a call's arguments say beyond its target: where it ran, what it searched for and what it wrote.

Agents name their arguments differently, but from the same few words, so none of them is named here.
"""

import json
import re
from typing import Any, Dict, Iterator, List, NamedTuple, Tuple

_DIRECTORY_KEYS = ("workdir", "cwd", "Cwd", "working_directory", "working_dir", "directory", "dir_path")
_HAS_DIRECTORY = re.compile(r'"(?:work(?:ing_)?dir|[cC]wd"|dir)')
_PLACE_KEY = re.compile(r"(?i)paths?$|dir(?:ectory|ectories)?$|^folder$")
_NAMES_KEY = re.compile(r"(?i)glob|include|file_?pattern")
_WANTED_KEY = re.compile(r"(?i)^(?:patterns?|regex|query|queries)$")
_OLD_KEY = re.compile(r"(?i)^(?:old|original|find|search|target_?content|before)")
_NOT_CONTENT_KEY = re.compile(r"(?i)path|^(?:target_?)?file(?:_?name)?$|^command$|expla|instruct|descri|risk|summary")
_PATCHED_FILE = re.compile(r"(?m)^(?:\*\*\* (Add|Update|Delete) File: |\+\+\+ (?:b/)?)([^\t\r\n]{1,4096})")
_BLOCK_MARK = re.compile(r"(?m)^(?:[<-]{7} SEARCH|={7}|[>+]{7} REPLACE)\r?$")
_DEEPEST = 4


class Search(NamedTuple):
    places: List[str]
    wanted: List[str]  # patterns, for names or for content
    names: List[str]  # globs that narrow the files
    mode: str


class Written(NamedTuple):
    text: str  # only what is new: whoever removes a line did not plant it
    is_whole: bool  # whether that is the whole file
    is_deleted: bool = False


def decoded(text: str) -> Dict[str, Any]:
    try:
        parsed = json.loads(text)
    except (ValueError, RecursionError):
        return {}
    return parsed if isinstance(parsed, dict) else {}


def strings(item: Any, key: str = "", depth: int = _DEEPEST) -> Iterator[Tuple[str, str]]:
    """Each string in decoded arguments, with the name that it stands under. Raw input has none."""
    if isinstance(item, str):
        yield key, item
    elif isinstance(item, (dict, list)) and depth:
        for name, inner in item.items() if isinstance(item, dict) else ((key, inner) for inner in item):
            yield from strings(inner, name, depth - 1)


def working_directory(text: str) -> str:
    arguments = decoded(text) if _HAS_DIRECTORY.search(text) else {}
    return next((arguments[key] for key in _DIRECTORY_KEYS if isinstance(arguments.get(key), str)), "")


def search(text: str) -> Search:
    arguments = decoded(text)
    found = Search([], [], [], str(arguments.get("output_mode", "")))
    for key, given in strings(arguments):
        for pattern, values in ((_PLACE_KEY, found.places), (_NAMES_KEY, found.names), (_WANTED_KEY, found.wanted)):
            if given and pattern.search(key) and "exclu" not in key.lower() and len(values) < 10:
                values.append(given[:1000])
                break
    return found


def written(text: str) -> Dict[str, Written]:
    """What a call wrote, by the name that its patch gives each file, or under the empty name."""
    old: List[str] = []
    new: List[str] = []
    for key, given in strings(decoded(text) or text):
        if given.lstrip().startswith(("*** Begin Patch", "--- ", "diff --git ")) and "content" not in key.lower():
            return _patched(given)
        blocks = _BLOCK_MARK.split(given) if " SEARCH" in given else []
        if len(blocks) > 2:
            old, new = old + blocks[1::3], new + blocks[2::3]
        elif not _NOT_CONTENT_KEY.search(key):
            (old if _OLD_KEY.match(key) else new).append(given)
    kept = set("\n".join(old).split("\n")) - {""}
    added = "\n".join(new)
    if kept:
        added = "\n".join(line for line in added.split("\n") if line not in kept)
    return {"": Written(added, not kept and len(new) == 1)}


def written_to(files: Dict[str, Written], name: str) -> Written:
    """A patch may name a file relative to a directory where the call's target names it in full."""
    if len(files) == 1:
        return next(iter(files.values()))
    parts = name[:4096].split("/")
    ends = (files.get("/".join(parts[start:])) for start in range(len(parts)))
    return next(filter(None, ends), Written("", False))


def _patched(patch: str) -> Dict[str, Written]:
    parts = _PATCHED_FILE.split(patch)
    files = {}
    for verb, name, body in zip(parts[1::3], parts[2::3], parts[3::3]):
        added = "\n".join(line[1:] for line in body.split("\n") if line.startswith("+"))
        files[name] = Written(added, verb == "Add", verb == "Delete")
    return files
