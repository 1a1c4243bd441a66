"""What report.html shows besides rows: findings, secrets, sessions and how much of the evidence was read."""

import csv
import os
from typing import Any, Callable, Dict, Iterable, Iterator, List

from ..findings.rules import SEVERITIES
from ..results import inventory_json, saved_rows
from ..results.saved_rows import Row
from ..secrets.known import Known

LIST_ITEMS = 10000


def load(directory: str, known: Known) -> Dict[str, Any]:
    """Each list is `items`, the most useful up to the limit, and `total`."""
    with open(os.path.join(directory, "secrets.csv"), encoding="utf-8-sig", newline="") as file:
        seen = _Best().extend(csv.DictReader(file)).listed()
    sessions = (_for_lists(session, known) for session in saved_rows.read(directory, "sessions.jsonl"))
    coverage = _coverage(directory)
    for name in ("arguments", "narrowedBy"):  # --match may name a secret
        coverage[name] = coverage[name] and [known.mask_text(word) for word in coverage[name]]
    return {
        **coverage,
        "findings": _Best(_by_severity).extend(saved_rows.read(directory, "findings.jsonl")).listed(),
        "secrets": seen,
        "sessions": _Best(_newest_first).extend(sessions).listed(),
    }


class _Best:
    """Keeps the first LIST_ITEMS items in the order of `key`, and counts them all, in bounded memory."""

    def __init__(self, key: Callable[[Row], Any] = lambda item: 0) -> None:
        self._key = key
        self._items: List[Row] = []
        self._total = 0

    def extend(self, items: Iterable[Row]) -> "_Best":
        for item in items:
            self._total += 1
            self._items.append(item)
            if len(self._items) >= 2 * LIST_ITEMS:
                self._trim()
        return self

    def listed(self) -> Dict[str, Any]:
        self._trim()
        return {"items": self._items, "total": self._total}

    def _trim(self) -> None:
        self._items.sort(key=self._key)
        del self._items[LIST_ITEMS:]


def _by_severity(finding: Row) -> Any:
    return SEVERITIES.index(finding["severity"]), finding["timestamp_utc"] or "~"


def _newest_first(session: Row) -> int:
    return -(saved_rows.epoch_milliseconds(session["last"]) or 0)


def _for_lists(session: Row, known: Known) -> Row:
    session.pop("source_files", None)  # each row names its own
    return {**session, "title": known.mask_text(session["title"] or session["first_prompt"]), "first_prompt": ""}


def _coverage(directory: str) -> Dict[str, Any]:
    head, inputs = inventory_json.read(os.path.join(directory, inventory_json.NAME))
    described = []
    lists = {
        "problems": _Best(),
        "notes": _Best(lambda note: not note["text"].startswith("WARNING")),
        "unparsed": _Best(),
        "sources": _Best(lambda source: not _lost(source)),
    }
    for found in inputs:
        described.append(_describe(found))
        for name, best in lists.items():
            best.extend(_with_host(found, name))
    return {
        "version": head["version"],
        "arguments": head.get("arguments"),
        "narrowedBy": _filters(head.get("arguments") or []),
        "inputs": described,
        **{name: best.listed() for name, best in lists.items()},
    }


def _with_host(found: Row, name: str) -> Iterator[Row]:
    for item in found.get(name, ()):
        yield {"host": found.get("host", ""), **({"text": item} if isinstance(item, str) else item)}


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
    """The records of a file that were damaged or of an unknown type."""
    return int(source["damaged"] + sum(source["unknown"].values()))
