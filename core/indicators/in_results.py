"""The indicators in a folder of results: in its rows, its components, and the files and projects of its inventory."""

import collections
import functools
import itertools
import json
import os
import re
from typing import Any, Callable, Dict, Iterable, Iterator, List, NamedTuple, Tuple

from .. import workers
from ..results import inventory_json, saved_rows
from ..results.rowformat import field_reader, load
from .matcher import Matcher, Stored

Hit = Dict[str, Any]  # the `number` of an indicator, the place that it was `found_in`, and an `excerpt`
Hide = Callable[[str], str]
CONTEXT = (
    *saved_rows.KEY_FIELDS,
    "event_id",
    "source_file",
    "timestamp_utc",
    "turn_type",
    "actor",
    "outcome",
    "tool_use_id",
    "sequence",
)
_CALL_ID = field_reader("tool_use_id")
_BEFORE, _AFTER = 80, 120
_BATCH = 32
_STRING = rb'"[^"\\]*(?:\\.[^"\\]*)*"'
# A file's time, or the day on which a setting was made, does not show how far back the transcripts reach.
_DATED_IN_SESSION = re.compile(
    rb'{"timestamp_utc":"(\d[^"]*)","time_basis":"(?!file")\w*","event_id":%b,"host":(%b),"user":%b,"agent":%b,'
    rb'"session_id":"[^"]' % ((_STRING,) * 4)
).match


class Rows(NamedTuple):
    hits: List[Hit]
    total: int
    spans: Dict[str, Tuple[str, str]]  # by host, the first and last time of its sessions' rows


def in_rows(directory: str, stored: Stored, hide: Hide, jobs: int) -> Rows:
    path = os.path.join(directory, "timeline.jsonl")
    ranges = saved_rows.parts_of(path)
    parts: List[Rows] = workers.run_all(functools.partial(_in_lines, path, stored, hide), ranges, jobs)
    spans: Dict[str, Tuple[str, str]] = {}
    for host, span in (pair for one in parts for pair in one.spans.items()):
        both = (*span, *spans.get(host, ()))
        spans[host] = min(both), max(both)
    hits = [hit for one in parts for hit in one.hits]
    _add_outcomes(path, [hit for hit in hits if hit["turn_type"] == "tool_use" and hit["tool_use_id"]])
    return Rows(hits, sum(one.total for one in parts), spans)


def _add_outcomes(path: str, calls: List[Hit]) -> None:
    """A call's result says how it ended, and a call that was denied reached nothing."""
    waiting: Dict[str, List[Hit]] = {}
    for call in calls:
        waiting.setdefault(call["tool_use_id"], []).append(call)
    for line in saved_rows.lines_within(path, 0, os.path.getsize(path)) if calls else ():
        named = waiting.get(_CALL_ID(line), ()) if b'"turn_type":"tool_result"' in line else ()
        result = load(line) if named else {}
        for call in named:
            is_later = result["sequence"] > int(call["sequence"] or 0)
            if is_later and saved_rows.session_of(call) == saved_rows.session_of(result):
                call["outcome"] = call["outcome"] or result["outcome"]


def _in_lines(path: str, stored: Stored, hide: Hide, part: Tuple[int, int]) -> Rows:
    hits: List[Hit] = []
    stamps: Dict[bytes, List[bytes]] = collections.defaultdict(list)
    matcher, total = stored.load(), 0
    lines = saved_rows.lines_within(path, *part)
    for batch in iter(lambda: list(itertools.islice(lines, _BATCH)), []):
        total += len(batch)
        for dated in filter(None, map(_DATED_IN_SESSION, batch)):
            stamps[dated.group(2)].append(dated.group(1))
        hits += _in_batch(matcher, batch, hide)
    return Rows(hits, total, {json.loads(host): (min(own).decode(), max(own).decode()) for host, own in stamps.items()})


def _in_batch(matcher: Matcher, lines: List[bytes], hide: Hide) -> Iterator[Hit]:
    """Most batches hold no indicator, and one search says so for all their rows."""
    texts = list(map(saved_rows.target_and_text, lines))
    encoded = [_encoded("\n".join(pair)) for pair in texts]
    for line, pair, data in zip(lines, texts, encoded) if matcher.find(b"\n ".join(encoded)) else ():
        numbers = matcher.find(data)
        if numbers:
            row = load(line)
            place = "row" if row["session_id"] or row["turn_type"] != "system" else "setting"
            yield from _hits(matcher, numbers, list(pair), hide, {**row, "found_in": place})


def in_components(components: Iterable[Dict[str, Any]], matcher: Matcher, hide: Hide) -> Iterator[Hit]:
    for one in components:
        names = [f"{one[name]}@{one['version']}".rstrip("@") for name in ("name", "origin") if one[name]]
        context = {**one, "timestamp_utc": one["modified_utc"]}
        named = [f"{one['kind']} {name}" for name in names if one["kind"] != "credential"]
        for place, texts in (("component", named), ("hash", [one["sha256"]]), ("text", [one["text"]])):
            numbers = matcher.find(_encoded("\n".join(texts)))
            yield from _hits(matcher, numbers, texts, hide, {**context, "found_in": place})


def in_inventory(directory: str, matcher: Matcher, hide: Hide) -> Iterator[Hit]:
    """Of an earlier output, these names and hashes are all that is left of its files."""
    for found in inventory_json.read(os.path.join(directory, inventory_json.NAME))[1]:
        for one in (*found["sources"], *found["unparsed"], *found["projects"]):
            path = str(one.get("path", ""))
            hashes = [str(one.get(name) or "") for name in ("sha256", "manifest_sha256")]
            remotes = one.get("remotes") or ()
            remotes = list(map(str, remotes.values() if isinstance(remotes, dict) else remotes))
            for place, texts in (("hash", hashes), ("name", [path]), ("text", remotes)):
                numbers = matcher.find(_encoded("\n".join(texts)))
                if numbers:
                    whose = {"host": found.get("host"), "user": one.get("user") or _owner(found, path)}
                    where = {"agent": one.get("parser") or one.get("agent"), "source_file": path, "found_in": place}
                    yield from _hits(matcher, numbers, texts, hide, {**whose, **where})


def _owner(inventory: Dict[str, Any], path: str) -> str:
    homes = [one for one in inventory["homes"] if path.startswith(tuple(one["home"] + sign for sign in "/\\"))]
    return str(max(homes, key=lambda one: len(one["home"])).get("user", "")) if homes else ""


def _hits(matcher: Matcher, numbers: Iterable[int], texts: List[str], hide: Hide, context: Hit) -> Iterator[Hit]:
    """An excerpt is cut only once the secrets are out of the whole text, since a piece of one is not recognised."""
    excerpts: Dict[int, str] = {}
    left = sorted(numbers)
    for text in texts:
        if len(excerpts) < len(left):
            hidden = _encoded(hide(text))
            for number, (start, end) in matcher.find(hidden).items():
                if number in left and number not in excerpts:
                    excerpts[number] = _around(hidden, start, end)
    for number in left:
        excerpt = excerpts.get(number, "(it is part of a secret)")
        shared = {name: str(context.get(name) or "") for name in (*CONTEXT, "found_in")}
        yield {"number": number, "excerpt": excerpt, **shared}


def _around(data: bytes, start: int, end: int) -> str:
    shown = " ".join(data[max(0, start - _BEFORE) : end + _AFTER].decode("utf-8", "ignore").split())
    return "\u2026" * (start > _BEFORE) + shown + "\u2026" * (end + _AFTER < len(data))


def _encoded(text: str) -> bytes:
    return text.encode("utf-8", "replace")
