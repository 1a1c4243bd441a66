"""inventory.json, written and read one input at a time, so that a fleet's are never all in memory."""

import itertools
import json
from typing import Any, Dict, Iterable, Iterator, List, Tuple

from ..formats.text import decode
from ..outputs import create_private
from .rowformat import dump

NAME = "inventory.json"
LISTS = ("notes", "problems", "homes", "projects", "sources", "unparsed", "gaps")  # every input has these
_START, _INPUTS, _END = b'{\n "format":', b' "inputs": [\n', b" ]\n"
_ENDS_OF_INPUT = (b"  }\n", b"  },\n")
_HEAD_BYTES = 1 << 24  # the arguments may name thousands of inputs

Record = Dict[str, Any]


def empty_lists(but: str = "") -> Dict[str, List[Any]]:
    return {name: [] for name in LISTS if name != but}


def write(path: str, head: Record, inputs: Iterable[Record]) -> None:
    with create_private(path) as file:
        file.write(dump(head, 1)[:-2] + b",\n" + _INPUTS)
        separator = b""
        for found in inputs:
            file.writelines(itertools.chain([separator], _pieces(found)))
            separator = b",\n"
        file.write(separator[1:] + _END + b"}\n")


def _pieces(found: Record) -> Iterator[bytes]:
    """An input, with each of its sources on one line."""
    rest = {name: value for name, value in found.items() if name != "sources"}
    yield b"  " + dump({**rest, "sources": []}, 1)[:-3].replace(b"\n", b"\n  ")
    for number, source in enumerate(found.get("sources", ())):
        yield (b",\n    " if number else b"\n    ") + dump(source)
    yield b"\n   ]\n  }"


def read(path: str) -> Tuple[Record, Iterable[Record]]:
    """The head and the inputs. A file that another program has laid out anew is read whole."""
    with open(path, "rb") as file:
        head, has_inputs, _ = file.read(_HEAD_BYTES).partition(b",\n" + _INPUTS)
        if has_inputs and head.startswith(_START):
            return json.loads(decode(head + b"}")), _inputs(path, len(head) + len(has_inputs))
        file.seek(0)
        whole = dict(json.loads(decode(file.read())))
    return whole, whole.pop("inputs")


def _inputs(path: str, offset: int) -> Iterator[Record]:
    with open(path, "rb", 1 << 18) as file:
        file.seek(offset)
        pending = bytearray()
        for line in file:
            if line == _END and not pending.strip():
                return
            pending += line
            if line in _ENDS_OF_INPUT:
                text, pending = pending.decode("utf-8").rstrip(",\n"), bytearray()
                yield json.loads(text)
    raise ValueError("the list of inputs does not end")
