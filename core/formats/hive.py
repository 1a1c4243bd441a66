"""A hive of the Windows registry, read where it lies, with the changes that still wait in its logs."""

import io
import struct
from typing import Any, BinaryIO, Dict, Iterable, Iterator, List, NamedTuple, Optional, Set, Tuple

_HEADER = 4096  # cells are counted from its end
_SECTOR = 512
_TEXTS, _NUMBERS = (1, 2), (4, 11)  # kinds of value
_IN_PLACE = 1 << 31
_SEGMENT = 16344  # of a value that is stored in pieces
_MOST_BYTES = 1 << 20  # of one cell or value
_MOST_OF_KEY = 16 << 20  # all the values of one key
_MOST_KEYS = 1 << 20
_LIST_STEPS = {b"li": 1, b"ri": 1, b"lf": 2, b"lh": 2}
_LOG_ENTRY = struct.Struct("<4sI4xI4xIQQ")
_HASH_SEED = (0x7A4E55C5, 0x82EF4D88)
_WORD = 0xFFFFFFFF


class Key(NamedTuple):
    name: str
    key_count: int
    keys_at: int
    value_count: int
    values_at: int


class Hive:
    """Raises ValueError if it is no hive. Later damage costs one key or value, and sets `is_damaged`."""

    def __init__(self, stream: BinaryIO) -> None:
        self.stream = stream  # may be replaced by another of the same file
        self._patches: Dict[int, bytes] = {}  # by sector
        head = stream.read(_SECTOR)
        if len(head) < _SECTOR or head[:4] != b"regf":
            raise ValueError("not a registry hive")
        begun, self._finished, self._minor, self._top = struct.unpack_from("<4xII12xI8xI", head)
        self.is_dirty: bool = begun != self._finished  # Windows had not written all its changes
        self.is_damaged = False

    def replay(self, logs: Iterable[bytes]) -> None:
        """Apply logs of Windows 8.1 and later, in memory. The hive stays dirty unless they carry on from it, whole."""
        chains = sorted(filter(None, map(_log_entries, logs)), key=lambda chain: chain[0][0])
        wanted = None
        for chain in (chain for chain in chains if chain[0][0] >= self._finished):
            for sequence, patches in chain:
                if patches is None or wanted not in (None, sequence):
                    self.is_dirty = True
                    return
                self._patches.update(patches)
                self.is_dirty, wanted = False, sequence + 1

    def find(self, path: str) -> Optional[Key]:
        """Names match in any case, and backslashes part them."""
        key = self._key(self._top)
        for name in filter(None, path.upper().split("\\")):
            key = key and next((below for below in self.keys(key) if below.name.upper() == name), None)
        return key

    def keys(self, key: Key) -> Iterator[Key]:
        places = self._listed(key.keys_at, set()) if key.key_count else []
        if len(places) != key.key_count:
            self.is_damaged = True
        return filter(None, map(self._key, dict.fromkeys(places)))

    def values(self, key: Key) -> Dict[str, Any]:
        """Text as str, numbers as int, and all else as bytes."""
        found, total = {}, 0
        places = _words(self._cell(key.values_at))[: key.value_count] if key.value_count else []
        for place in dict.fromkeys(places):
            try:
                name, kind, data = self._value(self._cell(place))
            except (ValueError, struct.error):
                continue
            total += len(data)
            if total > _MOST_OF_KEY:
                break
            found[name] = _decoded(kind, data)
        if len(found) != key.value_count:
            self.is_damaged = True
        return found

    def _key(self, place: int) -> Optional[Key]:
        cell = self._cell(place)
        if cell[:2] != b"nk" or len(cell) < 76:
            self.is_damaged = True
            return None
        flags, *places, length = struct.unpack_from("<2xH16xI4xI4xII28xH", cell)
        return Key(_name(cell[76 : 76 + length], flags & 0x20), *places)

    def _listed(self, place: int, seen: Set[int]) -> List[int]:
        """The keys of a list. Only the first may be a list of lists."""
        cell = b"" if place in seen else self._cell(place)
        step = _LIST_STEPS.get(cell[:2])
        if not step or (seen and cell[:2] == b"ri"):
            return []
        seen.add(place)
        places = _words(cell[4:])[::step][: int.from_bytes(cell[2:4], "little")]
        if cell[:2] != b"ri":
            return places
        found: List[int] = []
        for below in places:
            found += self._listed(below, seen) if len(found) < _MOST_KEYS else []
        return found

    def _value(self, cell: bytes) -> Tuple[str, int, bytes]:
        mark, length, size, place, kind, flags = struct.unpack_from("<2sHIIIH", cell)
        if size & _IN_PLACE or not size:
            size, data = size & ~_IN_PLACE, cell[8:12]
        else:
            data = self._cell(place)
        if _SEGMENT < size <= _MOST_BYTES and self._minor > 3 and data[:2] == b"db":
            segments = _words(self._cell(struct.unpack_from("<4xI", data)[0]))[: -(-size // _SEGMENT)]
            data = b"".join(self._cell(segment)[:_SEGMENT] for segment in segments)
        if mark != b"vk" or len(data) < size:
            raise ValueError("a value is damaged")
        return _name(cell[20 : 20 + length], flags & 1), kind, data[:size]

    def _cell(self, place: int) -> bytes:
        """Empty if it is free or cannot be read. A cell in use has a negative size."""
        size = -int.from_bytes(self._read(place, 4), "little", signed=True) - 4
        return self._read(place + 4, size) if 0 < size <= _MOST_BYTES else b""

    def _read(self, place: int, length: int) -> bytes:
        first, skip = divmod(place, _SECTOR)
        count = -(-(skip + length) // _SECTOR)
        self.stream.seek(_HEADER + first * _SECTOR)
        stored = io.BytesIO(self.stream.read(count * _SECTOR))
        data = b"".join(self._patches.get(first + index, stored.read(_SECTOR)) for index in range(count))
        return data[skip : skip + length] if len(data) >= skip + length else b""


def _words(data: bytes) -> List[int]:
    return list(struct.unpack_from(f"<{len(data) // 4}I", data))


def _name(raw: bytes, is_narrow: int) -> str:
    return raw.decode("latin-1" if is_narrow else "utf-16-le", "replace")


def _decoded(kind: int, data: bytes) -> Any:
    if kind in _TEXTS:
        return data[: len(data) & ~1].decode("utf-16-le", "replace").partition("\0")[0]
    return int.from_bytes(data, "little") if kind in _NUMBERS else data


def _log_entries(log: bytes) -> List[Tuple[int, Optional[Dict[int, bytes]]]]:
    """The sequence number and sectors of each entry; None for a damaged one. Older entries follow, and are left."""
    entries: List[Tuple[int, Optional[Dict[int, bytes]]]] = []
    at, wanted = _SECTOR, int.from_bytes(log[4:8], "little")
    while log[:4] == b"regf" and at + _LOG_ENTRY.size <= len(log):
        mark, size, sequence, count, body_hash, head_hash = _LOG_ENTRY.unpack_from(log, at)
        if mark != b"HvLE" or sequence != wanted:
            break
        body = log[at + _LOG_ENTRY.size : at + size]
        if marvin32(log[at : at + 32]) != head_hash or marvin32(body) != body_hash or not 0 < 8 * count <= len(body):
            return [*entries, (sequence, None)]
        pages, sectors = io.BytesIO(body[8 * count :]), {}
        for place, length in struct.iter_unpack("<II", body[: 8 * count]):
            page = pages.read(length)
            sectors.update({(place + n) // _SECTOR: page[n : n + _SECTOR] for n in range(0, len(page), _SECTOR)})
        entries.append((sequence, sectors))
        at, wanted = at + size, wanted + 1
    return entries


def marvin32(data: bytes) -> int:
    """The hash that guards a log entry, whose length is a multiple of four."""
    low, high = _HASH_SEED
    for word in (*_words(data), 0x80, 0):
        low = low + word & _WORD
        high ^= low
        low = (low << 20 | low >> 12) + high & _WORD
        high = (high << 9 & _WORD | high >> 23) ^ low
        low = (low << 27 | low >> 5) + high & _WORD
        high = high << 19 & _WORD | high >> 13
    return high << 32 | low
