"""Lists in plain text, and tables with a heading."""

import csv
import re
from typing import Dict, List, Optional, Tuple

from . import kinds, misp
from .entries import Entries
from .kinds import Indicator

_SEPARATORS = ",;\t|"
_COMMENT = re.compile(r"(?:^\s*|\s+)(?:#+|//+(?=\s|$)|;(?=\s)|--(?=\s))\s*|^\s*(?:;|//)")
_BULLET = re.compile(r"^(?:[-*\u2022]|\d{1,4}[.)])\s+")
_RULE = re.compile(r"[\s,;|:=\"*_-]*|sep=.?|```\w*")
_WITH_VERSIONS = re.compile(r"(@?[\w./-]+?)(?:@|==| +\(?)(v?\d+\.\d[\w.+-]*(?:, *v?\d[\w.+-]*)*)\)?")
_WITH_RANGE = re.compile(r"(@?[a-z][\w./-]*?)[ @]?([<>~^][=\s]*v?\d[\w.,<>=| -]*)", re.IGNORECASE)
_SINKS = ("0.0.0.0", "127.0.0.1")  # before the name, in a hosts file
_ROLES = {
    "value": r"(?:ioc|indicator|observable|artifact)s?(?:value|ofcompromise)?|values?",
    "type": r"(?:ioc|indicator|observable|attribute)?(?:type|kind)",
    "version": r"(?:package|affected|malicious|compromised|bad)?versions?",
    "label": r"label|description|comments?|notes?|threat|malware(?:printable|family)?|campaign|title|name|tags?",
    "to_ids": r"toids",
}
_HEADING_WITHIN = 30


def read(text: str, entries: Entries) -> None:
    lines = re.sub("\r+\n?", "\n", text).replace("\ufeff", "").split("\n")
    for number, line in enumerate(lines):
        heading = _heading(line, lines[number + 1 : number + 2]) if number < _HEADING_WITHIN else None
        if heading:
            _read_table(lines, number + 1, *heading, entries)
            return
        _read_line(line, f"line {number + 1}", entries)


def _cells(line: str, separator: str) -> List[str]:
    try:
        return [cell.strip() for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])]
    except csv.Error:  # too long for a cell, and so for an indicator
        return [line]


def _role(heading: str) -> str:
    bare = re.sub(r"[\W_]", "", heading.lower())
    return next((role for role, names in _ROLES.items() if re.fullmatch(names, bare)), "") or kinds.kind_named(bare)


def _heading(line: str, following: List[str]) -> Optional[Tuple[str, List[str]]]:
    """The separator, and the role of each column. Some feeds put their heading in a comment."""
    separator, is_comment = max(_SEPARATORS, key=line.count), line.startswith("#")
    cells = _cells(line.lstrip("# "), separator)
    if not all(re.fullmatch(r"(?!\d)[\w ()/#-]*", cell) and not _certain(cell.replace("/", " ")) for cell in cells):
        return None
    roles = [_role(cell) for cell in cells]
    if is_comment and (len(cells) < 3 or [len(_cells(one, separator)) for one in following] != [len(cells)]):
        return None
    if "version" in roles and not {"value", "package"}.intersection(roles):
        roles = ["package" if cell.lower() == "name" else role for cell, role in zip(cells, roles)]
    if "value" in roles:  # then a column such as `url` or `host` says where it was reported or seen
        roles = ["" if role in kinds.KINDS else role for role in roles]
    is_heading = len(cells) > 1 and any(role == "value" or role in kinds.KINDS for role in roles)
    is_typed_value = is_heading and roles[0] == "package" and not roles[1] and "-" in cells[1]  # `npm,left-pad`
    return (separator, roles) if is_heading and not is_typed_value else None


def _read_table(lines: List[str], start: int, separator: str, roles: List[str], entries: Entries) -> None:
    number = start
    while number < len(lines):
        line, place = lines[number], f"line {number + 1}"
        number += 1
        if line.lstrip('" ').startswith("#") or _RULE.fullmatch(line):
            continue
        more = _rest_of_quoted_cell(line, lines[number : number + 50], separator)
        number += len(more)
        cells = _cells(" ".join([line, *more]), separator)
        heading = _heading(line, [])
        if heading and sum(map(bool, heading[1])) > 1:  # tables that were pasted together
            separator, roles = heading
        elif len(cells) == 1:
            _read_line(line, place, entries)
        else:
            _read_row(list(zip(roles, cells)), place, line, entries)


def _rest_of_quoted_cell(line: str, following: List[str], separator: str) -> List[str]:
    """The further lines of a cell with line breaks. A quote that never closes takes none with it."""
    if line.count('"') % 2:
        for count, other in enumerate(following, 1):
            if other.count('"') % 2:
                return following[:count] if re.search(rf'"\s*(?:[{separator}]|$)', other) else []
    return []


def _read_row(cells: List[Tuple[str, str]], place: str, line: str, entries: Entries) -> None:
    fields: Dict[str, str] = {role: cell for role, cell in reversed(cells) if cell}
    label, type_name = fields.get("label", ""), fields.get("type", "")
    values = [(role, cell) for role, cell in cells if cell and (role == "value" or role in kinds.KINDS)]
    if not values:
        entries.refuse(place, "no indicator", line)
    for role, value in values:
        kind = kinds.kind_named(type_name) if role == "value" else role
        if "to_ids" in fields and misp.is_context(type_name, fields["to_ids"]):
            entries.refuse(place, "a reference, not marked for detection (to_ids)", value)
        elif "to_ids" in fields or "|" in type_name:
            misp.add_attribute(place, type_name, value, label, entries)
        elif fields.get("version") and kind in ("", "package") and "@" not in value[1:]:
            entries.add_package(place, value, fields["version"], label)
        elif type_name and not kind and not _certain(value):
            entries.refuse(place, f"the type {type_name} cannot be searched for", value)
        else:
            entries.add(place, value, label, kind)


def _read_line(line: str, place: str, entries: Entries) -> None:
    text, label = [*_COMMENT.split(line.replace("\u00a0", " "), maxsplit=1), ""][:2]
    text = _BULLET.sub("", text.strip()).strip(_SEPARATORS + " ")
    if _RULE.fullmatch(text) or (text[0].isalpha() and re.fullmatch(r"[\w -]+:?", text) and _is_title(text)):
        return
    typed = re.fullmatch(r"\"?([\w -]+?)\"?\s*(?::\s|[=,;\t]|:(?!//))\s*(.+)", text)
    kind = kinds.kind_named(typed.group(1)) if typed else ""
    text = typed.group(2) if typed and kind else text
    package = _WITH_VERSIONS.fullmatch(text) or _WITH_RANGE.fullmatch(text)
    if package and re.search("[,(<>~^]", text) and kinds.parse(package.group(1), kind="package"):
        entries.add_package(place, package.group(1), package.group(2), label)
        return
    found = _in_cells(text, label, kind)
    entries.indicators += found
    if not found:
        entries.refuse(place, "no indicator", line)
    elif not kind and found[0].kind == "package" and found[0].spelling.isalpha():
        entries.notes.append(f"{entries.path}: {place}: taken for the name of a package: {found[0].spelling}")


def _is_title(text: str) -> bool:
    return _role(text) in ("value", *kinds.KINDS)


def _in_cells(text: str, label: str, kind: str) -> List[Indicator]:
    """The first cell is an indicator, and so are others of a sure shape. The rest are their label."""
    whole = kinds.parse(text, label, kind)
    has_label = re.search(r"\t|[,;|] |\"" if whole and whole.kind == "url" else r"[\t,;|]", text)
    if whole and not has_label and not (whole.kind == "url" and re.search(r"[,;][^=&/]*$", text) and "?" not in text):
        return [whole]
    separator = max(_SEPARATORS, key=text.count)
    cells = list(filter(None, _cells(text, separator))) if separator in text else []
    is_spaced = not cells or not kinds.parse(cells[0], "", kind)
    if is_spaced and not any(map(_certain, cells)):
        cells = text.split()
        cells = cells[1:] if len(cells) > 1 and cells[0] in _SINKS and _certain(cells[1]) else cells
        first = _certain(cells[0].rstrip(",:")) or (kinds.parse(cells[0], "", kind) if kind else None)
        found = [one for one in (first, *map(_certain, cells[1:])) if first and one and one.kind == first.kind]
    else:
        first = kinds.parse(cells[0], "", kind) if kind or re.fullmatch(r"[a-z]\w*(?:-\w+)+", cells[0]) else None
        found = list(filter(None, [first or _certain(cells[0]), *map(_certain, cells[1:])]))
    used = {one.spelling for one in found}
    words = [cell for cell in cells if cell.strip("\"'`,:") not in used and cell != "-" and not kinds.kind_named(cell)]
    return [one._replace(label=" ".join([*words, label]).strip()) for one in found]


def _certain(text: str) -> Optional[Indicator]:
    """Any word could be a package's name, so beside other words one needs a version or a scope."""
    found = kinds.parse(text)
    return None if found and found.kind == "package" and not (found.version or "@" in text) else found
