"""Which container a file is, by its content; and raw images, whole or split."""

import itertools
import re
import string
from typing import Dict, List

from .. import disk_marks
from . import ewf, qcow, vhd, vhdx, vmdk
from .image import Container, Image
from .medium import SECTOR, Joined, Medium, Unsupported

_READERS = {"E01": ewf.read, "VHDX": vhdx.read, "VHD": vhd.read, "VMDK": vmdk.read, "QCOW2": qcow.read}


def format_of(file: Medium) -> str:
    """Empty for a raw image, or for what is no image."""
    return disk_marks.container(file.peek(0, SECTOR), file.peek(file.size - SECTOR, SECTOR))


def read(image: Image, name: str) -> Container:
    """Raises OSError if nothing of it can be read."""
    kind = format_of(image.file(name))
    if name == image.name:
        image.format = kind or "raw"
    if not kind:
        return _raw(image, name)
    if kind not in _READERS:
        raise Unsupported(f"an image in the {kind} format")
    return _READERS[kind](image, name, read)


def _raw(image: Image, name: str) -> Container:
    names = segments_of(image, name)
    if len(names) < 2:
        return Container(image.file(name))
    image.format = "split raw"
    files = {number: image.file(names[number]) for number in sorted(names)}
    last = min(files)
    usual_size = files[last].size  # all segments but the last have one size
    parts: List[Medium] = []
    for number, file in files.items():
        missing = number - last - 1
        if missing > 0:
            why = f"the segment after {names[last]} is missing" + (f", and {missing - 1} more" if missing > 1 else "")
            parts.append(image.lose("missing_segment", missing * max(1, usual_size), why))
        parts.append(file)
        last = number
    return Container(Joined(parts))


def segments_of(image: Image, name: str) -> Dict[int, str]:
    """The files of a split raw image: `.001` or `.000` onwards, or `.aa` onwards as `split` names them."""
    suffix = name.rpartition(".")[2].lower() if "." in name else ""
    if re.fullmatch("[0-9]{2,4}", suffix):
        found = {int(key): other for key, other in image.numbered(name, f"[0-9]{{{len(suffix)}}}").items()}
        return found if found and min(found) <= 1 else {}
    by_letters = image.numbered(name, "[a-z]{2}") if suffix == "aa" else {}
    suffixes = map("".join, itertools.product(string.ascii_lowercase, repeat=2))
    # Only an unbroken run, since `.md` and `.gz` are two letters too.
    return dict(enumerate(by_letters[letters] for letters in itertools.takewhile(by_letters.__contains__, suffixes)))
