"""Reading the files that `--ioc` names."""

import json
import re
from typing import Any, Iterator, Sequence

from ..errors import Fatal
from ..formats.text import decode
from . import misp, stix, text_lists
from .entries import Entries

_JSON = re.compile(r'\s*(?:\{\s*["}]|\[\s*["{\]])')


def read(paths: Sequence[str]) -> Iterator[Entries]:
    for path in paths:
        try:
            with open(path, "rb") as file:
                text = decode(file.read())
        except OSError as error:
            raise Fatal.from_os(error, path) from error
        if "\0" in text or text.startswith("%PDF"):
            raise Fatal(f"--ioc {path}: not a text file; save it as plain text, CSV, STIX 2.1 or MISP's JSON")
        entries = Entries(path)
        if _JSON.match(text):
            _read_json(text, entries)
        elif text.lstrip().startswith("<?xml"):
            raise Fatal(f"--ioc {path}: XML is not read; export it as plain text, CSV, STIX 2.1 or MISP's JSON")
        else:
            text_lists.read(text, entries)
        if not entries.indicators:  # to go on would end in an all-clear
            raise Fatal(f"--ioc {path}: it holds no indicator" + "".join(f"; {line}" for line in entries.unused[:3]))
        yield entries


def _read_json(text: str, entries: Entries) -> None:
    try:
        _read_value(json.loads(text), "the file", entries)
    except (ValueError, RecursionError) as error:
        raise Fatal(f"--ioc {entries.path}: not valid JSON: {error}") from error
    except (TypeError, AttributeError) as error:
        raise Fatal(f"--ioc {entries.path}: neither STIX 2.1 nor a MISP export: {error}") from error


def _read_value(value: Any, place: str, entries: Entries) -> None:
    if isinstance(value, list):
        for number, item in enumerate(value, 1):
            _read_value(item, f"item {number}", entries)
    elif isinstance(value, str):
        entries.add(place, value)
    elif not isinstance(value, dict) or not (stix.read(value, entries) or misp.read(value, place, entries)):
        entries.refuse(place, "neither STIX 2.1 nor a MISP export", json.dumps(value))
