"""The compression that NTFS itself applies: LZNT1, to units of a few clusters."""

from .file_runs import HOLE, Contents, Stored, damaged

_CHUNK = 4096


class Compressed(Contents):
    """A unit that ends in a hole is compressed. One that is all hole is zeros, and one without a hole is plain."""

    def __init__(self, stored: Stored, unit: int, size: int, written: int) -> None:
        super().__init__(size)
        self._stored = stored
        self._unit = unit
        self._written = written
        self._last = (-1, b"")

    def piece(self, start: int, most: int) -> bytes:
        first = start - start % self._unit
        if self._last[0] != first:
            self._last = (first, self._read_unit(first))
        return self._last[1][start - first : start - first + most]

    def _read_unit(self, first: int) -> bytes:
        data = b""
        while len(data) < self._unit and self._stored.run_from(first + len(data)).place != HOLE:
            data += self._stored.piece(first + len(data), self._unit - len(data))
        if not data:
            return self._hole(self._unit)
        self._zeros = 0
        written = max(0, min(self._unit, self._written - first))
        if len(data) < self._unit:
            data = lznt1(data, self._unit)
            if written and not data:
                raise damaged("compressed data is missing")
        return data[:written].ljust(self._unit, b"\0")


def lznt1(data: bytes, most: int) -> bytes:
    plain, at = b"", 0
    while at + 2 <= len(data) and len(plain) < most:
        header = data[at] | data[at + 1] << 8
        if not header:
            break
        end = at + 3 + (header & 0xFFF)
        if end > len(data):
            raise damaged("compressed data is damaged")
        plain += bytes(-len(plain) % _CHUNK)
        plain += _chunk(data[at + 2 : end]) if header & 0x8000 else data[at + 2 : end]
        at = end
    return plain


def _chunk(data: bytes) -> bytes:
    """Each bit of a flag byte announces a literal or a copy. The further on, the more of a copy's bits are distance."""
    plain, at, end = bytearray(), 0, len(data)
    while at < end:
        flags = data[at] | 0x100
        at += 1
        while flags > 1 and at < end:
            if flags & 1:
                token = int.from_bytes(data[at : at + 2], "little")
                bits = 16 - max(4, min(12, (len(plain) - 1).bit_length()))
                distance, length = (token >> bits) + 1, (token & (1 << bits) - 1) + 3
                start = len(plain) - distance
                if start < 0 or at + 2 > end or len(plain) + length > _CHUNK:
                    raise damaged("compressed data is damaged")
                copied = plain[start : start + length]
                plain += copied if distance >= length else (copied * (length // distance + 1))[:length]
                at += 2
            else:
                plain.append(data[at])
                at += 1
            flags >>= 1
    if len(plain) > _CHUNK:
        raise damaged("compressed data is damaged")
    return bytes(plain)
