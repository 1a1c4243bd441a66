"""What report.html shows besides rows: findings, secrets, sessions and how much of the evidence was read."""

import csv
import heapq
import json
import os
from typing import Any, Callable, Dict, Iterable, Iterator, List

from . import exports_rows, secrets
from .exports_rows import Row

LIST_ITEMS = 10000
_SEVERITY_RANKS = {"high": 0, "medium": 1, "low": 2}


def load(directory: str) -> Dict[str, Any]:
    """Each list is `items`, the most useful up to the limit, and `total`."""
    with open(os.path.join(directory, "secrets.csv"), encoding="utf-8-sig", newline="") as file:
        seen = _first(csv.DictReader(file), lambda secret: 0)
    sessions = map(_for_lists, exports_rows.read(directory, "sessions.jsonl"))
    return {
        **_coverage(directory),
        "findings": _first(exports_rows.read(directory, "findings.jsonl"), _by_severity),
        "secrets": seen,
        "sessions": _first(sessions, lambda session: -(exports_rows.epoch_milliseconds(session["last"]) or 0)),
    }


def _first(items: Iterable[Row], key: Callable[[Row], Any]) -> Dict[str, Any]:
    total = 0

    def counted() -> Iterator[Row]:
        nonlocal total
        for item in items:
            total += 1
            yield item

    kept = heapq.nsmallest(LIST_ITEMS, counted(), key=key)
    return {"items": kept, "total": total}


def _by_severity(finding: Row) -> Any:
    return _SEVERITY_RANKS[finding["severity"]], finding["timestamp_utc"] or "~"


def _for_lists(session: Row) -> Row:
    session.pop("source_files", None)  # each row names its own
    return {**session, "title": secrets.mask_text(session["title"] or session["first_prompt"]), "first_prompt": ""}


def _coverage(directory: str) -> Dict[str, Any]:
    with open(os.path.join(directory, "inventory.json"), encoding="utf-8") as file:
        inventory = json.load(file)
    inputs: List[Row] = inventory["inputs"]

    def gather(name: str) -> Iterator[Row]:
        for found in inputs:
            for item in found.get(name, ()):
                yield {"host": found.get("host", ""), **({"text": item} if isinstance(item, str) else item)}

    return {
        "version": inventory["version"],
        "arguments": inventory.get("arguments"),
        "narrowedBy": _filters(inventory.get("arguments") or []),
        "inputs": [_describe(found) for found in inputs],
        "problems": _first(gather("problems"), lambda problem: 0),
        "notes": _first(gather("notes"), lambda note: not note["text"].startswith("WARNING")),
        "unparsed": _first(gather("unparsed"), lambda file: 0),
        "sources": _first(gather("sources"), lambda source: not _lost(source)),
    }


def _filters(arguments: List[str]) -> List[str]:
    """The options that kept rows out of the timeline, each with its value."""
    return [
        word if "=" in word else f"{word} {value}"
        for word, value in zip(arguments, [*arguments[1:], ""])
        if word.partition("=")[0] in ("--agent", "--since", "--until", "--match")
    ]


def _describe(found: Row) -> Row:
    sources = found.get("sources", ())
    return {
        **{name: found.get(name, "") for name in ("input", "kind", "host")},
        "files": len(sources),
        "records": sum(source["records"] for source in sources),
        "lost": sum(map(_lost, sources)),
        "agents": [
            {"user": home["user"], **agent}
            for home in found.get("homes", ())
            for agent in home["agents"]
            if agent["agent"] != "shared"  # files that belong to no one agent
        ],
    }


def _lost(source: Row) -> int:
    """The records of a file that gave no row although they were not meant to be ignored."""
    return int(source["damaged"] + sum(source["unknown"].values()))
