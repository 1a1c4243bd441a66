"""LVM2: linear and striped logical volumes, from the text that each physical volume keeps."""

import re
import struct
import zlib
from typing import Any, Callable, Dict, Iterator, List, NamedTuple, Sequence, Tuple

from ..disk_marks import LVM_LABEL
from ..real_files import reason
from .image import Unread
from .medium import SECTOR, Blocks, DiskError, Joined, Lost, Medium, Slice

_LARGEST_TEXT = 4 << 20
_CRC_START = 0xF597A6CF
_TOKEN = re.compile(r'#[^\n]*|"(?:[^"\\]|\\.)*"|[\w.+-]+|[{}\[\]]')

Section = Dict[str, Any]


class Logical(NamedTuple):
    group: str
    name: str
    uuid: str  # the group's and its own, as the device mapper joins them
    medium: Medium


class _Striped(Blocks):
    def __init__(self, stripes: Sequence[Medium], stripe_size: int) -> None:
        super().__init__(sum(stripe.size for stripe in stripes), stripe_size)
        self._stripes = stripes

    def _read_block(self, number: int, start: int, length: int) -> bytes:
        row, column = divmod(number, len(self._stripes))
        return self._stripes[column].read(row * self.block_size + start, length)


def label_offset(head: bytes) -> int:
    """Where a physical volume's label lies, or -1."""
    starts = range(0, 4 * SECTOR, SECTOR)
    return next((at for at in starts if head[at : at + 8] == LVM_LABEL and head[at + 24 : at + 28] == b"LVM2"), -1)


def read(physical: Dict[str, Medium], unread: Callable[[Unread], None]) -> Iterator[Logical]:
    """The logical volumes on some physical ones, which are given by the name of their partition."""
    by_id: Dict[str, Medium] = {}
    groups: Dict[str, Tuple[str, Section]] = {}
    faults = {}
    for part, medium in physical.items():
        identity = ""
        try:
            identity, areas = _label(medium)
            by_id[identity] = medium
            name, group = _group(medium, areas)
            if group["id"] not in groups or group["seqno"] > groups[group["id"]][1]["seqno"]:
                groups[group["id"]] = name, group
        except (OSError, LookupError, TypeError) as error:
            faults[part] = identity, reason(error) if isinstance(error, OSError) else "it is damaged"
    described = repr(groups).replace("-", "")  # a physical volume may leave the text to the others of its group
    for part, (identity, why) in faults.items():
        if not identity or identity not in described:
            unread(Unread("disk_damaged", part, physical[part].size, f"its LVM metadata cannot be read: {why}"))
    for name, group in groups.values():
        yield from _volumes(name, group, by_id, unread)


def _volumes(
    group_name: str, group: Section, by_id: Dict[str, Medium], unread: Callable[[Unread], None]
) -> Iterator[Logical]:
    for name, volume in _sections(group.get("logical_volumes")).items():
        part = f"{group_name}-{name}"
        try:
            if "VISIBLE" not in volume["status"] and not _is_snapshot(volume):
                continue  # it serves another, which is named
            segments = sorted(_sections(volume).values(), key=lambda segment: int(segment["start_extent"]))
            size = sum(segment["extent_count"] for segment in segments) * group["extent_size"] * SECTOR
            if _is_snapshot(volume) or any(segment["type"] != "striped" for segment in segments):
                kinds = " and ".join(sorted({segment["type"] for segment in segments}))
                unread(Unread("disk_volume", part, size, f"an LVM volume of type {kinds}, which is not read"))
                continue
            missing: List[str] = []
            medium = Joined([_segment(segment, group, by_id, missing) for segment in segments])
            identity = (group["id"] + volume["id"]).replace("-", "")
        except (OSError, LookupError, TypeError, ValueError, AttributeError, ZeroDivisionError):
            unread(Unread("disk_damaged", part, 0, "its LVM metadata is damaged"))
            continue
        if missing:
            unread(Unread("disk_volume", part, size, missing[0]))
        yield Logical(group_name, name, identity, medium)


def _is_snapshot(volume: Section) -> bool:
    return any(segment.get("type") == "snapshot" for segment in _sections(volume).values())


def _segment(segment: Section, group: Section, by_id: Dict[str, Medium], missing: List[str]) -> Medium:
    extent = int(group["extent_size"]) * SECTOR
    places = list(zip(segment["stripes"][::2], segment["stripes"][1::2]))
    size = int(segment["extent_count"]) // len(places) * extent
    if size <= 0:
        raise ValueError(size)
    stripes: List[Medium] = []
    for key, first in places:
        physical = group["physical_volumes"][key]
        medium = by_id.get(physical["id"].replace("-", ""))
        if medium:
            stripes.append(Slice(medium, int(physical["pe_start"]) * SECTOR + int(first) * extent, size))
        else:
            missing.append(f"part of it lies on the LVM physical volume {physical['id']}, which is not on this disk")
            stripes.append(Lost(size, missing[-1]))
    return stripes[0] if len(stripes) == 1 else _Striped(stripes, int(segment["stripe_size"]) * SECTOR)


def _sections(section: object) -> Dict[str, Section]:
    return (
        {key: value for key, value in section.items() if isinstance(value, dict)} if isinstance(section, dict) else {}
    )


def _label(medium: Medium) -> Tuple[str, List[Tuple[int, int]]]:
    """A physical volume's id, and the offset and size of each of its metadata areas."""
    start = label_offset(medium.peek(0, 4 * SECTOR))
    header = medium.read(start + medium.unpack("<I", start + 20)[0], 40 + 16 * 16)
    areas = list(struct.iter_unpack("<QQ", header[40:]))
    areas = areas[areas.index((0, 0)) + 1 :] if (0, 0) in areas else []  # the data areas come first
    return header[:32].decode("latin-1"), areas[: areas.index((0, 0))] if (0, 0) in areas else []


def _group(medium: Medium, areas: List[Tuple[int, int]]) -> Tuple[str, Section]:
    for start, size in areas:
        offset, length, checksum = medium.unpack("<QQI", start + 40)
        if 0 < length <= _LARGEST_TEXT and offset < size:
            text = medium.read(start + offset, min(length, size - offset))
            text += medium.read(start + SECTOR, length - len(text))  # the area is a ring
            if zlib.crc32(text, _CRC_START ^ 0xFFFFFFFF) ^ 0xFFFFFFFF == checksum:
                return list(_sections(_parse(text.decode("utf-8", "replace"))).items())[0]
    raise DiskError("it is missing or fails its checksum")


def _parse(text: str) -> Section:
    """`key = value`, `key = [values]` and `key { ... }`. Signs of equality and commas say nothing, and are skipped."""
    stack: List[Any] = [{}]
    key = None
    for token in (token for token in _TOKEN.findall(text) if token[0] != "#"):
        if token in "}]":
            stack.pop()
        elif key is None and isinstance(stack[-1], dict):
            key = token
        else:
            value: object = {} if token == "{" else [] if token == "[" else _scalar(token)
            if key is None:
                stack[-1].append(value)
            else:
                stack[-1][key], key = value, None
            stack += [value] if token in "{[" else []
    return dict(stack[0])


def _scalar(token: str) -> "int | str":
    return int(token) if re.fullmatch("[0-9]{1,19}", token) else token.strip('"')
