"""Reading one file for the components that it shows."""

import hashlib
import re
from typing import Callable, Dict, Iterator, List, NamedTuple, Set, Tuple

from ..formats import text as texts
from ..limits import MIB
from ..real_files import open_evidence, reason
from ..started_scripts import named_in
from . import component_values
from .component_places import SCRIPT, SETTINGS, Line

Record = Dict[str, str]  # a line of installed.jsonl
CREDENTIAL = "credential"
LARGEST = 16 * MIB
_LONGEST_TEXT = 2 * MIB
_WITH_TEXT = ("skill", "command", "subagent", "instructions", SCRIPT)
_NOT_READ = "not read"
_ONE_WORD = re.compile(r"\s*\w[\w.~+/=-]*\s*")
# From a text and whether it is a store of credentials: the text without them, and the kind, fingerprint and setting
# of each. It is core/secrets/stored.py, which this step may not import.
TakeOut = Callable[[str, bool], Tuple[str, List[Tuple[str, str, str]]]]


class Task(NamedTuple):
    local: str
    size: int
    lines: List[Line]
    shared: Record  # the fields that all its records have
    holds_credentials: bool
    take_out: TakeOut


class Found(NamedTuple):
    records: List[Record]
    scripts: Set[str]  # the file names of those that its settings name
    problems: List[str]


def read(task: Task) -> Found:
    found, path = Found([], set(), []), task.shared["source_file"]
    data, sha256 = b"", ""
    try:
        with open_evidence(task.local) as file:
            data = file.read(LARGEST)
            hasher = hashlib.sha256(data)
            for chunk in texts.chunks_of(file):
                hasher.update(chunk)
            sha256 = hasher.hexdigest()
    except OSError as error:
        found.problems.append(f"{path}: {reason(error)}")
    text = texts.decode(data)
    kinds = {line.kind for line in task.lines}
    if len(text) > _LONGEST_TEXT and kinds.intersection(_WITH_TEXT):
        found.problems.append(f"{path}: only its first {_LONGEST_TEXT // MIB} MiB are judged")
    if SETTINGS in kinds:
        found.scripts.update(name.rpartition("/")[2] for name in named_in(text))
    try:
        for record in _records(task, text):
            found.records.append({**task.shared, "sha256": sha256, **record})
    except (ValueError, RecursionError):  # the cause could quote a credential
        listed = ", ".join(sorted({line.kind for line in task.lines if line.items}))
        found.problems.append(f"{path}: it is damaged, so the components that it lists are not known ({listed})")
    return found


def unread_store(shared: Record) -> Record:
    """A store of credentials that is encrypted, binary or was not collected still has to be rotated."""
    return {**shared, "kind": CREDENTIAL, "name": _NOT_READ}


def _may_run(shared: Record, text: str) -> bool:
    """A file without an ending, in a skill or in a hook's command, may as well hold a key. Its text is not kept."""
    has_ending = "." in shared["source_file"].replace("\\", "/").rpartition("/")[2]
    return not _ONE_WORD.fullmatch(text) and (has_ending or not shared["part_of"] or text.startswith("#!"))


def _records(task: Task, text: str) -> Iterator[Dict[str, str]]:
    is_store = any(line.kind == CREDENTIAL for line in task.lines)
    is_text = "\0" not in text[:1024]
    stored = task.take_out(text, is_store)[1] if is_text and (task.holds_credentials or is_store) else []
    for kind, fingerprint, setting in stored:
        yield {"kind": CREDENTIAL, "name": kind, "fingerprint": fingerprint, "origin": setting}
    if is_store and not stored and text.strip(" \r\n{}[]"):
        yield unread_store({})
    for line in task.lines:
        if line.kind in (SETTINGS, CREDENTIAL) or (line.items and not text.strip()):
            continue
        if line.kind == SCRIPT and not _may_run(task.shared, text):
            continue
        for entry in component_values.entries(line, task.shared["source_file"].replace("\\", "/"), text):
            entry["text"] = text[:_LONGEST_TEXT] if line.kind in _WITH_TEXT else ""
            yield {"kind": line.kind, **{name: task.take_out(value, False)[0] for name, value in entry.items()}}
