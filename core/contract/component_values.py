"""The values that a line of the catalog's table names in a file."""

import base64
import contextlib
import fnmatch
import re
from typing import Any, Dict, Iterator, List, Tuple

from ..formats import json5, toml, yaml
from ..formats.strict_json import loads
from .component_places import Line

_FRONT_MATTER = re.compile(r"\s*---[ \t]*\r?\n(.*?)\r?\n---", re.DOTALL)
_PLAIN_FIELD = re.compile(r"(?m)^(\w+):[ \t]*[\"']?(.*?)[\"']?[ \t\r]*$")
_JWT = re.compile(r"eyJ[\w-]+\.([\w-]+)\.[\w-]*")
_LONGEST_VALUE = 300


def entries(line: Line, path: str, text: str) -> Iterator[Dict[str, str]]:
    """The fields of each thing that a file shows. Raises ValueError if it should list some and is damaged."""
    try:
        document = _document(path, text) if line.items or line.name else None
    except ValueError:
        if line.items:
            raise
        document = None  # it is installed all the same, under the name of its file
    for keys, item in _at(document, line.items.split(".") if line.items not in ("", ".") else []):
        found = {field: _value(getattr(line, field), path, keys, item) for field in ("name", "version", "origin")}
        project = _value(line.project, path, keys, item)
        if project:
            found.update(scope="project", project_path=project)
        elif line.project and _value("scope", path, keys, item) == "managed":
            found.update(scope="policy")
        if found["name"] or not line.items:
            yield {**found, "name": found["name"] or path.rpartition("/")[2]}


def _document(path: str, text: str) -> Any:
    ending = path.rpartition(".")[2].lower()
    if ending in ("md", "mdc"):
        return _front_matter(text)
    if ending in ("toml", "yaml", "yml"):
        return toml.loads(text) if ending == "toml" else yaml.loads(text)
    with contextlib.suppress(ValueError):
        return loads(text)
    return json5.loads(text)


def _front_matter(text: str) -> Dict[str, Any]:
    """Agents load headers that are not quite YAML, and `version: 1.10` is no number."""
    header = _FRONT_MATTER.match(text)
    if not header:
        return {}
    plain = {name: value for name, value in _PLAIN_FIELD.findall(header.group(1)) if value not in ("", ">", "|")}
    with contextlib.suppress(ValueError, TypeError):
        return {**yaml.loads(header.group(1)), **plain}
    return plain


def _at(value: Any, steps: List[str], keys: Tuple[str, ...] = ()) -> Iterator[Tuple[Tuple[str, ...], Any]]:
    """What lies at a path of patterns, with the keys that its wildcards took. A JWT is read as its claims."""
    if not steps:
        yield keys, value
        return
    token = _JWT.fullmatch(value) if isinstance(value, str) else None
    if token:
        with contextlib.suppress(ValueError):
            value = loads(base64.urlsafe_b64decode(token.group(1) + "==").decode("utf-8"))
    members = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    for key, member in members:
        if fnmatch.fnmatchcase(str(key), steps[0]):
            yield from _at(member, steps[1:], (*keys, str(key)) if "*" in steps[0] else keys)


def _value(choices: str, path: str, keys: Tuple[str, ...], item: Any) -> str:
    names, key = path.split("/"), "".join(keys[:1])
    before, _, after = key[1:].partition("@")  # a scoped package starts with one
    special = {"@key": key[:1] + before, "@market": after, "@value": item, "@stem": names[-1].partition(".")[0]}
    special.update({"@folder" + "." * up: name for up, name in enumerate(reversed(names[:-1]))})
    for choice in filter(None, choices.split(",")):
        found = [special.get(choice)] if choice[0] == "@" else [value for _, value in _at(item, choice.split("."))]
        texts = [str(value) for value in found if type(value) in (str, int, float) and value != ""]
        if texts:
            return texts[0][:_LONGEST_VALUE]
    return ""
