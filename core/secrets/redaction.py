"""`--redact`: copying a folder of outputs with every secret replaced.

Whatever is made from clear rows lies in that folder, and whatever is made later is made from the copy. So no output
has to redact for itself, and a new one cannot forget to.
"""

import csv
import functools
import os
from typing import Any, Callable, Dict, Iterator, List, Set

from ..errors import Fatal
from ..formats import csvcell
from ..outputs import create_private
from ..results import inventory_json
from ..results.rowformat import dump, read_own
from .known import Known
from .learning import REDACTIONS
from .scan import MARKER, fingerprint

Clean = Callable[[str], str]
# Fields with a fixed vocabulary, and those that the tool itself computes.
_NEVER_SECRET = {"timestamp_utc", "time_basis", "event_id", "turn_type", "action", "sha256", REDACTIONS}


def _learn_the_rest(known: Known, directory: str) -> None:
    """Learn from all that a folder holds beside its rows' texts and targets, which `learning` has covered."""
    learn = _remembering(known.learn)
    for name in _files(directory):
        for record in _records(os.path.join(directory, name)):
            if name == "timeline.jsonl":
                del record["text"], record["target"]
            _walk(record, learn)


def copy(known: Known, source: str, target: str) -> None:
    _learn_the_rest(known, source)
    marked: Set[str] = set()

    @_remembering
    def clean(text: str) -> str:
        redacted = known.redact(text)
        marked.update(name for _, name in MARKER.findall(redacted))
        return redacted

    names = _files(source)
    for name in sorted(names, key=lambda name: name == inventory_json.NAME):  # it lists the markers of the others
        path, records = os.path.join(target, name), (_walk(one, clean) for one in _records(os.path.join(source, name)))
        if name == inventory_json.NAME:
            inventory_json.write(path, {**next(records), "redacted": True}, _with_redactions(records, known, marked))
            continue
        with create_private(path, 1 << 20) as file:
            file.writelines(csvcell.join(one) if name.endswith(".csv") else dump(one) + b"\n" for one in records)


def _files(directory: str) -> List[str]:
    names = sorted(os.listdir(directory))
    for name in names:
        if not name.endswith((".jsonl", ".csv")) and name != inventory_json.NAME:
            raise Fatal(f"--redact: {name} is of a kind that cannot be redacted; nothing was written")
    return names


def _records(path: str) -> Iterator[Any]:
    """A file's values, decoded, since an escape would hide a secret from the search."""
    if path.endswith(".jsonl"):
        yield from read_own(path)
    elif path.endswith(".csv"):
        with open(path, encoding="utf-8", newline="") as file:
            yield from csv.reader(file)
    else:
        head, inputs = inventory_json.read(path)
        yield head
        yield from inputs


def _with_redactions(inputs: Iterator[Dict[str, Any]], known: Known, marked: Set[str]) -> Iterator[Dict[str, Any]]:
    """The list tells a later run which markers are real. An input's record is what such a run carries along."""
    kinds = {**known.redacted, **{fingerprint(value): kind for value, kind in known.kinds.items()}}
    for number, found in enumerate(inputs):
        yield (
            found if number else {**found, REDACTIONS: {name: kinds[name] for name in sorted(marked) if name in kinds}}
        )


def _remembering(function: Callable[[str], Any]) -> Clean:
    """Most fields repeat from row to row."""
    cached = functools.lru_cache(maxsize=4096)(function)
    return lambda text: cached(text) if len(text) < 300 else function(text)


def _walk(value: Any, clean: Clean) -> Any:
    if isinstance(value, dict):
        return {clean(key): item if key in _NEVER_SECRET else _walk(item, clean) for key, item in value.items()}
    if isinstance(value, list):
        return [_walk(item, clean) for item in value]
    return clean(value) if isinstance(value, str) else value
