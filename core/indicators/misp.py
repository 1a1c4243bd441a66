"""The indicators of a MISP export: the attributes of its events and of their objects."""

from typing import Any, Dict

from . import kinds
from .entries import Entries

_HOLDERS = ("response", "Event", "Object", "Attribute")  # not RelatedEvent, nor ShadowAttribute, which is a proposal


def read(document: Dict[str, Any], place: str, entries: Entries) -> bool:
    """Returns whether the document is MISP's."""
    if not any(name in document for name in _HOLDERS) and not ("type" in document and "value" in document):
        return False
    _walk(document, place, "", entries)
    return True


def add_attribute(place: str, type_name: str, value: str, label: str, entries: Entries) -> None:
    """A type such as `filename|sha256` has a value in two parts."""
    types = type_name.split("|")
    for name, part in zip(types, value.split("|", len(types) - 1)):
        kind = "url" if name == "link" else kinds.kind_named(name)
        if name == "uri" and part.startswith("/"):
            kind = "path"
        if kind:
            entries.add(place, part, label, kind)
        elif name != "port" or len(types) == 1:
            entries.refuse(place, f"the type {name} cannot be searched for", part)


def _walk(value: Any, place: str, label: str, entries: Entries) -> None:
    if isinstance(value, list):
        for number, item in enumerate(value, 1):
            _walk(item, f"{place} {number}", label, entries)
    elif "type" in value and "value" in value:
        _attribute(value, place, label, entries)
    else:
        within = "" if place == "the file" else place + ", "
        for name in _HOLDERS:
            if value.get(name) and not _is_set(value.get("deleted")):
                _walk(value[name], within + name, str(value.get("info") or label), entries)


def _attribute(attribute: Dict[str, Any], place: str, label: str, entries: Entries) -> None:
    type_name, value = str(attribute["type"]), str(attribute["value"])
    if _is_set(attribute.get("deleted")):
        entries.refuse(place, "deleted", value)
    elif is_context(type_name, attribute.get("to_ids", True)):
        entries.refuse(place, "a reference, not marked for detection (to_ids)", value)
    else:
        label = str(attribute.get("comment") or attribute.get("Event", {}).get("info") or label)
        add_attribute(place, type_name, value, label, entries)


def is_context(type_name: str, to_ids: object) -> bool:
    """Many events leave `to_ids` off for real indicators, so it rules out only a link to a report."""
    return type_name == "link" and not _is_set(to_ids)


def _is_set(flag: object) -> bool:
    return str(flag).lower() in ("true", "1")
