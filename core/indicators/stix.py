"""The indicators of a STIX 2.1 bundle: the comparisons in its patterns, and the observables that stand alone."""

import re
from typing import Any, Dict, Iterator, List, Tuple

from .entries import Entries

_STRING = r"'(?:[^'\\]|\\.)*'"
_COMPARISON = re.compile(
    rf"([\w-]+):((?:[\w.*\[\]-]|{_STRING})+)\s*((?:NOT\s+)?(?:[!<>]?=|[<>]|[A-Z]+))\s*"
    rf"(\((?:{_STRING}|[^')])*\)|[tbh]?{_STRING}|[\w.+-]+)"
)
_EXACT = ("=", "IN", "ISSUBSET")
# By an object's type and the path to one of its values.
_KINDS = {
    "domain": r"domain-name:value|.*'?host'?",
    "address": r"ipv[46]-addr:value|domain-name:resolves_to_refs.*value",
    "url": r"url:value|network-traffic:(?:src|dst)_ref\.value",
    "email": r"email-addr:value|email-message:\w+_refs?(?:\[.\])?\.value",
    "hash": r".*[:.]hashes\.'?(?:md5|sha-?(?:1|224|256|384|512))'?",
    "path": r"file:name|directory:path|.*(?:image|binary|body_raw)_ref\.name",
    "package": r"software:name",
}
_OBSERVABLES = ("domain-name", "ipv4-addr", "ipv6-addr", "url", "email-addr", "file", "directory", "software")
_OTHER_OBSERVABLES = ("artifact", "mutex", "process", "user-account", "windows-registry-key", "x509-certificate")
Values = List[Tuple[str, str]]  # each path, with one value


def read(document: Dict[str, Any], entries: Entries) -> bool:
    """Returns whether the document is STIX: a bundle, a TAXII envelope or one object."""
    is_one = str(document.get("id")).startswith(f"{document.get('type')}--")
    if not is_one and not isinstance(document.get("objects"), list):
        return False
    for number, one in enumerate(document.get("objects", [document]), 1):
        place, label = f"object {number}", str(one.get("name") or one.get("description") or "")
        kind = str(one.get("type")).strip().lower()
        if kind in _OBSERVABLES:
            _add(list(_observed({**one, "type": kind})), place, "", entries)
        elif kind != "indicator" and "pattern" not in one:
            if kind in _OTHER_OBSERVABLES or "value" in one:  # the rest is context, such as a report or an actor
                entries.refuse(place, f"the type {kind} cannot be searched for", str(one.get("value", label)))
        elif one.get("revoked"):
            entries.refuse(place, "revoked", label or str(one.get("pattern")))
        elif str(one.get("pattern_type") or "stix").strip().lower() != "stix":
            entries.refuse(place, f"a {one['pattern_type']} pattern cannot be searched for", label)
        else:
            _read_pattern(str(one.get("pattern", "")), place, label, entries)
    return True


def _observed(one: Dict[str, Any]) -> Iterator[Tuple[str, str]]:
    for name in ("value", "name", "path", "version"):
        if name in one:
            yield f"{one['type']}:{name}", str(one[name])
    yield from ((f"file:hashes.{name}", str(value)) for name, value in one.get("hashes", {}).items())


def _read_pattern(pattern: str, place: str, label: str, entries: Entries) -> None:
    comparisons = list(_COMPARISON.finditer(pattern))
    if not comparisons:
        entries.refuse(place, "no comparison in its pattern", pattern)
    groups: List[Values] = [[]]  # those that AND joins
    end = 0
    for found in comparisons:
        if "AND" not in pattern[end : found.start()]:
            groups.append([])
        end = found.end()
        path, strings = f"{found.group(1)}:{found.group(2)}", re.findall(_STRING, found.group(4))
        if found.group(3) not in _EXACT or not strings:
            entries.refuse(place, "this comparison cannot be searched for", found.group())
        elif not path.endswith("_ref.type"):
            groups[-1] += [(path, re.sub(r"\\([\\'])", r"\1", string[1:-1])) for string in strings]
    for values in groups:
        _add(values, place, label, entries)


def _add(values: Values, place: str, label: str, entries: Entries) -> None:
    """Each value is an indicator by itself, but for a file's folder and a program's version."""
    versions = " ".join(value for path, value in values if path == "software:version")
    folder = dict(values).get("file:parent_directory_ref.path")
    has_name = "file:name" in dict(values)
    for path, value in values:
        kind = next((kind for kind, paths in _KINDS.items() if re.fullmatch(paths, path.lower())), "")
        if kind == "package":
            entries.add_package(place, value, versions, label)
        elif path == "file:name" and folder:
            entries.add(place, folder + ("\\" if "\\" in folder else "/") + value, label, kind)
        elif kind:
            entries.add(place, value, label, kind)
        elif path != "software:version" and not (value == folder and has_name):
            entries.refuse(place, f"{path} cannot be searched for", value)
