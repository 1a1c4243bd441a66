"""What report.html shows besides rows: the answers, the sessions, and how much of the evidence was read."""

import collections
import csv
import os
from typing import Any, Dict, Iterator, List, Sequence, Set, Tuple

from ..catalog import NOT_AGENTS
from ..components import components_file
from ..findings import host_ranking, incidents
from ..findings.rules import SEVERITIES
from ..results import inventory_json, saved_rows, verdicts_file
from ..results.saved_rows import Row
from ..secrets.known import Known
from . import unread
from .labels import Labels
from .limited_list import LimitedList

LIST_ITEMS = 10000
COMPONENT_ITEMS = 50000  # a fleet repeats the same ones on every host
_COMPONENTS, _HITS = components_file.NAME, "ioc_hits.jsonl"
_NOT_EVIDENCE = ("timeline", "unreadable", "carved")


def load(directory: str, known: Known) -> Dict[str, Any]:
    """Each list is `items`, the most useful up to the limit, and `total`."""
    with open(os.path.join(directory, "secrets.csv"), encoding="utf-8-sig", newline="") as file:
        seen = LimitedList(LIST_ITEMS).extend(csv.DictReader(file)).listed()
    sessions = (_for_lists(session, known) for session in saved_rows.read(directory, "sessions.jsonl"))
    coverage = _coverage(directory, known)
    summary = {
        **coverage,
        **_case(directory, [found["host"] for found in coverage["inputs"]]),
        "secrets": seen,
        "sessions": LimitedList(LIST_ITEMS, _newest_first).extend(sessions).listed(),
        "components": _components(directory, known),
        "indicators": _indicator_hits(directory, known),
    }
    labels = Labels(known)
    summary["inputs"] = list(map(labels.masked, summary["inputs"]))
    for name in ("findings", "secrets", "sessions", "components", "indicators", "gaps", "notes", "sources"):
        summary[name]["items"] = list(map(labels.masked, summary[name]["items"]))
    return summary


def _case(directory: str, hosts: Sequence[str]) -> Dict[str, Any]:
    findings = list(saved_rows.read(directory, "findings.jsonl"))
    ranking = host_ranking.ranked(findings, hosts)
    ranks = {one.host: rank for rank, one in enumerate(ranking)}
    findings.sort(key=lambda one: (SEVERITIES.index(one["severity"]), ranks[one["host"]]))
    unmatched = os.path.join(directory, verdicts_file.UNMATCHED)
    others = verdicts_file.read(unmatched) if os.path.exists(unmatched) else {}
    return {
        "findings": {"items": findings[:LIST_ITEMS], "total": len(findings)},
        "ranking": [{"host": one.host, "reason": one.reason} for one in ranking],
        "incidents": [
            {"id": one.id, "severity": one.severity, "steps": [step["id"] for step in one.steps]}
            for one in incidents.listed(findings)[:LIST_ITEMS]
        ],
        # The file that the page saves must not lose the marks of findings that it does not list.
        "otherVerdicts": [
            *(_mark(one) for one in findings[LIST_ITEMS:] if one["verdict"] or one["note"]),
            *(_mark({"id": name, **mark._asdict()}) for name, mark in others.items()),
        ],
    }


def _mark(finding: Row) -> Row:
    return {name: finding[name] for name in ("id", "verdict", "note")}


def _newest_first(session: Row) -> int:
    return -(saved_rows.epoch_milliseconds(session["last"]) or 0)


def _for_lists(session: Row, known: Known) -> Row:
    session.pop("source_files", None)  # each row names its own
    title = known.mask_text(session["title"] or session["first_prompt"])
    return {"guest": "", **session, "title": title, "first_prompt": ""}


def _lines(directory: str, name: str) -> Iterator[Row]:
    return saved_rows.read(directory, name) if os.path.exists(os.path.join(directory, name)) else iter(())


def _masked(directory: str, name: str, kept: LimitedList, fields: Sequence[str], known: Known) -> Row:
    listed = kept.listed()
    items = [
        {"guest": "", **item, **{field: known.mask_text(item[field]) for field in fields}} for item in listed["items"]
    ]
    return {**listed, "items": items, "isAbsent": not os.path.exists(os.path.join(directory, name))}


def _components(directory: str, known: Known) -> Row:
    hosts: Dict[Tuple[str, str], Set[str]] = collections.defaultdict(set)
    for one in _lines(directory, _COMPONENTS):
        hosts[one["kind"], one["name"]].add(one["host"])
    counted = ({**one, "hostCount": len(hosts[one["kind"], one["name"]])} for one in _lines(directory, _COMPONENTS))
    rarest = LimitedList(COMPONENT_ITEMS, lambda one: (one["hostCount"], one["kind"], one["name"])).extend(counted)
    return _masked(directory, _COMPONENTS, rarest, ("name", "origin", "command"), known)


def _indicator_hits(directory: str, known: Known) -> Row:
    """One indicator that matches everywhere must not push the others out."""
    counts = collections.Counter(hit["indicator"] for hit in _lines(directory, _HITS))
    rarest = LimitedList(LIST_ITEMS, lambda hit: (counts[hit["indicator"]], hit["indicator"]))
    return _masked(directory, _HITS, rarest.extend(_lines(directory, _HITS)), ("indicator", "excerpt"), known)


def _coverage(directory: str, known: Known) -> Dict[str, Any]:
    head, inputs = inventory_json.read(os.path.join(directory, inventory_json.NAME))
    described: List[Row] = []
    gaps = LimitedList(LIST_ITEMS, lambda gap: gap["kind"] != "unreadable_input")
    notes, sources = LimitedList(LIST_ITEMS), LimitedList(LIST_ITEMS, lambda source: not unread.lost_records(source))
    for found in inputs:
        described.append(_describe(found))
        host = {"host": found.get("host", "")}
        gaps.extend(unread.places(found))
        notes.extend({**host, "text": note} for note in found.get("notes", ()) if not unread.is_warning(note))
        sources.extend({**host, **source} for source in found.get("sources", ()))
    return {
        "version": head["version"],
        "arguments": [known.mask_text(word) for word in head.get("arguments") or ()],  # --match may name a secret
        "narrowedBy": known.mask_text(head.get("filtered_by", "")),
        "inputs": described,
        "gaps": gaps.listed(),
        "notes": notes.listed(),
        "sources": sources.listed(),
    }


def _describe(found: Row) -> Row:
    sources = found.get("sources", ())
    return {
        **{name: found.get(name, "") for name in ("input", "kind", "host")},
        "timezone": found.get("timezone"),
        "isOlder": "timezone" not in found and found.get("kind") not in _NOT_EVIDENCE,  # 2.0.0 did not save it
        "files": len(sources),
        "records": sum(source["records"] for source in sources),
        "lost": sum(map(unread.lost_records, sources)),
        "agents": [
            {"host": found.get("host", ""), "guest": home.get("guest", ""), "user": home["user"], **agent}
            for home in found.get("homes", ())
            for agent in home["agents"]
            if agent["agent"] not in NOT_AGENTS
        ],
    }
