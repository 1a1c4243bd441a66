"""Compressed files on NTFS: its own LZNT1, in units of a few clusters, and the XPRESS of Windows' overlay (WOF)."""

from typing import List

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
                _repeat(plain, (token >> bits) + 1, (token & (1 << bits) - 1) + 3, _CHUNK)
                at += 2
            else:
                plain.append(data[at])
                at += 1
            flags >>= 1
    if len(plain) > _CHUNK or at > end:
        raise damaged("compressed data is damaged")
    return bytes(plain)


class Overlaid(Contents):
    """A file that `compact /exe` packed: where each chunk but the last ends, and then the chunks."""

    def __init__(self, packed: Contents, unit: int, size: int) -> None:
        super().__init__(size)
        self._packed = packed
        self._unit = unit
        self._last = (-1, b"")

    def piece(self, start: int, most: int) -> bytes:
        index, skip = divmod(start, self._unit)
        if self._last[0] != index:
            first, end = self._start_of(index), self._start_of(index + 1)
            size = min(self._unit, self.size - index * self._unit)
            if not 0 < end - first <= size:
                raise damaged("compressed data is damaged")
            data = self._packed.exactly(first, end - first)
            self._last = (index, data if len(data) == size else xpress(data, size))
        return self._last[1][skip : skip + most]

    def _start_of(self, index: int) -> int:
        count, width = -(-self.size // self._unit), 8 if self.size >> 32 else 4
        if index == count:
            return self._packed.size
        entry = self._packed.exactly((index - 1) * width, width) if index else b""
        return (count - 1) * width + int.from_bytes(entry, "little")


def xpress(data: bytes, size: int) -> bytes:
    """One block of LZ77 with Huffman codes, as [MS-XCA] defines it. It opens with the lengths of 512 codes."""
    lengths = [half for byte in data[:256] for half in (byte & 15, byte >> 4)]
    longest = max(lengths)
    table: List[int] = []
    for length, symbol in sorted((length, symbol) for symbol, length in enumerate(lengths) if length):
        table += [symbol] * (1 << longest - length) if len(table) <= 1 << longest else []
    if len(data) < 260 or len(table) != 1 << longest:
        raise damaged("compressed data is damaged")
    bits, plain = _Bits(data, 256), bytearray()
    while len(plain) < size:
        symbol = table[bits.window >> 32 - longest]
        bits.take(lengths[symbol])
        if symbol < 256:
            plain.append(symbol)
            continue
        length = symbol & 15
        if length == 15:
            length += bits.whole(1)
        if length == 270:
            length = bits.whole(2)
        _repeat(plain, 1 << (symbol >> 4 & 15) | bits.take(symbol >> 4 & 15), length + 3, size)
    return bytes(plain)


class _Bits:
    """Bits come in words of 16, read ahead, and long lengths lie as whole bytes between the words."""

    def __init__(self, data: bytes, at: int) -> None:
        self._data, self._at, self._spare = data, at, 16
        self.window = self.whole(2) << 16 | self.whole(2)

    def whole(self, count: int) -> int:
        self._at += count
        if self._at > len(self._data) + 2:
            raise damaged("compressed data ends early")
        return int.from_bytes(self._data[self._at - count : self._at], "little")

    def take(self, count: int) -> int:
        taken, self.window = divmod(self.window << count, 1 << 32)
        self._spare -= count
        if self._spare < 0:
            self.window |= self.whole(2) << -self._spare
            self._spare += 16
        return taken


def _repeat(plain: bytearray, distance: int, length: int, most: int) -> None:
    start = len(plain) - distance
    if start < 0 or len(plain) + length > most:
        raise damaged("compressed data is damaged")
    copied = plain[start : start + length]
    plain += copied if distance >= length else (copied * (length // distance + 1))[:length]
