"""Protocol buffers without their schema: the caller knows what each field number means."""

import struct
from typing import Dict, Iterator, List, Optional, Tuple, Union

from .text import from_utf8

VARINT, FIXED64, BYTES, GROUP_START, GROUP_END, FIXED32 = range(6)
Value = Union[int, bytes]
_FIXED_SIZES = {FIXED64: 8, FIXED32: 4}
_MAX_FIELD = (1 << 29) - 1


def fields(data: bytes) -> Iterator[Tuple[int, int, Value]]:
    """Each field's number, wire type and value: bytes for BYTES and for a group, else an unsigned integer.

    Gives the fields before any damage, then raises ValueError.
    """
    at = 0
    groups: List[Tuple[int, int]] = []
    while at < len(data):
        start = at
        tag, at = varint(data, at)
        number, wire = tag >> 3, tag & 7
        if not 0 < number <= _MAX_FIELD or wire > FIXED32:
            raise ValueError(f"no protobuf field starts at byte {start}")
        if wire == GROUP_START:
            groups.append((number, at))
        elif wire == GROUP_END:
            opened, body = groups.pop() if groups else (0, 0)
            if opened != number:
                raise ValueError(f"a protobuf group that never began ends at byte {start}")
            if not groups:
                yield number, GROUP_START, data[body:start]
        else:
            value, at = _value(data, at, wire)
            if not groups:
                yield number, wire, value
    if groups:
        raise ValueError("the protobuf data ends inside a group")


def varint(data: bytes, at: int) -> Tuple[int, int]:
    """A number in groups of seven bits, the lowest first, and its end. SQLite's has the highest first."""
    value = 0
    for count, byte in enumerate(data[at : at + 10]):
        value |= (byte & 0x7F) << 7 * count
        if byte < 0x80:
            return value & 0xFFFFFFFFFFFFFFFF, at + count + 1
    raise ValueError(f"the protobuf number at byte {at} is cut short or too long")


def _value(data: bytes, at: int, wire: int) -> Tuple[Value, int]:
    if wire == VARINT:
        return varint(data, at)
    size, at = varint(data, at) if wire == BYTES else (_FIXED_SIZES[wire], at)
    if at + size > len(data):
        raise ValueError(f"the protobuf field at byte {at} runs past the end")
    body = data[at : at + size]
    return body if wire == BYTES else int.from_bytes(body, "little"), at + size


class Message:
    """Fields by their path of numbers: `step.text(20, 1)` is field 1 of the message in field 20.

    A field that is absent, or of another wire type, reads as empty. Malformed data raises ValueError: a message's
    own when it is made, a nested one's when a path leads into it.
    """

    def __init__(self, data: Optional[bytes] = None) -> None:
        if not isinstance(data, (bytes, type(None))):
            raise ValueError("protobuf data is not binary")
        self._fields: Dict[int, List[Tuple[int, Value]]] = {}
        self._children: Dict[int, Message] = {}
        for number, wire, value in fields(data or b""):
            self._fields.setdefault(number, []).append((wire, value))

    def __bool__(self) -> bool:
        return bool(self._fields)

    def numbers(self) -> List[int]:
        return list(self._fields)

    def has(self, *path: int) -> bool:
        return bool(self._found(path))

    def message(self, *path: int) -> "Message":
        """A message that occurs several times is their merger, as protobuf defines it."""
        current = self
        for number in path:
            if number not in current._children:
                current._children[number] = Message(b"".join(current.blobs(number)))
            current = current._children[number]
        return current

    def messages(self, *path: int) -> List["Message"]:
        return [Message(blob) for blob in self.blobs(*path)]

    def blobs(self, *path: int) -> List[bytes]:
        return [value for _, value in self._found(path) if isinstance(value, bytes)]

    def blob(self, *path: int) -> bytes:
        return b"".join(self.blobs(*path)[-1:])

    def texts(self, *path: int) -> List[str]:
        return [from_utf8(blob) for blob in self.blobs(*path)]

    def text(self, *path: int) -> str:
        return from_utf8(self.blob(*path))

    def integer(self, *path: int) -> Optional[int]:
        """An int32, int64, enum or bool. None if it is absent, which is also how proto3 writes a plain zero."""
        found = [value for _, value in self._found(path) if isinstance(value, int)]
        return _signed(found[-1]) if found else None

    def integers(self, *path: int) -> List[int]:
        """A repeated integer, packed or not."""
        found = []
        for _, value in self._found(path):
            found += [value] if isinstance(value, int) else list(_packed(value))
        return [_signed(value) for value in found]

    def real(self, *path: int) -> Optional[float]:
        """A float or double."""
        for wire, value in reversed(self._found(path)):
            if wire in _FIXED_SIZES and isinstance(value, int):
                raw = value.to_bytes(_FIXED_SIZES[wire], "little")
                return float(struct.unpack("<d" if wire == FIXED64 else "<f", raw)[0])
        return None

    def timestamp(self, *path: int) -> Optional[float]:
        """A google.protobuf.Timestamp in epoch seconds, cut to whole microseconds so that it never rounds up."""
        seconds = self.integer(*path, 1)
        return seconds + (self.integer(*path, 2) or 0) // 1000 / 1e6 if seconds else None

    def _found(self, path: Tuple[int, ...]) -> List[Tuple[int, Value]]:
        return self.message(*path[:-1])._fields.get(path[-1], [])


def _packed(data: bytes) -> Iterator[int]:
    at = 0
    while at < len(data):
        value, at = varint(data, at)
        yield value


def _signed(value: int) -> int:
    return value - (1 << 64) if value >> 63 else value
