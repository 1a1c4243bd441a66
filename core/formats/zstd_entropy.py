"""Zstandard's two entropy codes: finite state entropy (FSE) tables, and Huffman codes for literals."""

import zlib
from typing import List, Sequence, Tuple

State = Tuple[int, int, int]  # its symbol, the bits to read for the next state, and what to add to them
_MAX_CODE_BITS = 11
_MAX_WEIGHTS = 255
_LONGEST_DISTRIBUTION = 512
_MIRROR = bytes(int(f"{byte:08b}"[::-1], 2) for byte in range(256))
_MIRROR_INVERTED = _MIRROR[::-1]
_PIECE = 384
# Deflate's header of a last, dynamic block: 257 literal codes, one distance code, and lengths written in four bits.
_DEFLATE_START = 0b101 | 15 << 13 | sum(4 << 17 + 3 * place for place in range(3, 19))
_DEFLATE_START_BITS = 74
_DEFLATE_HEADER_BYTES = 138  # two zero bits of the header are left over, and go in front of each piece


class Corrupt(Exception):
    """A block breaks the format's rules."""


def stream_bits(data: bytes) -> int:
    """The length of a stream that is read backwards, from just below its highest set bit."""
    if not data or not data[-1]:
        raise Corrupt
    return 8 * len(data) - 9 + data[-1].bit_length()


def read_distribution(data: bytes, at: int, max_log: int, symbols: int) -> Tuple[List[State], int]:
    """The FSE table that is described at `at`, and where its description ends."""
    bits = int.from_bytes(data[at : at + _LONGEST_DISTRIBUTION], "little")
    log, used = (bits & 15) + 5, 4
    left = 1 << log
    counts: List[int] = []
    while left and len(counts) < symbols:
        width = (left + 1).bit_length()
        half, short_values = 1 << width - 1, (1 << width) - left - 2
        value = bits >> used & 2 * half - 1
        if value & half - 1 < short_values:
            value, width = value & half - 1, width - 1
        elif value >= half:
            value -= short_values
        used += width
        counts.append(value - 1)
        left -= abs(value - 1)
        zeros = 3 if value == 1 else 0
        while zeros == 3:
            zeros = bits >> used & 3
            used += 2
            counts += [0] * zeros
    at += (used + 7) // 8
    if left or log > max_log or at > len(data):
        raise Corrupt
    return build_table(counts, log), at


def build_table(counts: Sequence[int], log: int) -> List[State]:
    """A count of -1 marks a rare symbol, which takes one state at the table's end."""
    size = 1 << log
    rare = [symbol for symbol, count in enumerate(counts) if count < 0]
    common = size - len(rare)
    symbols = [0] * common + rare[::-1]
    step = (size >> 1) + (size >> 3) + 3
    places = (place for place in (turn * step % size for turn in range(size)) if place < common)
    for symbol, count in enumerate(counts):
        for _, place in zip(range(count), places):
            symbols[place] = symbol
    seen = [abs(count) for count in counts]
    table = []
    for symbol in symbols:
        state = seen[symbol]
        seen[symbol] = state + 1
        width = log + 1 - state.bit_length()
        table.append((symbol, width, (state << width) - size))
    return table


def read_weights(data: bytes) -> Tuple[List[int], int]:
    """The stated weights of a Huffman code, and where they end."""
    if not data:
        raise Corrupt
    count = data[0] - 127
    end = 1 + ((count + 1) // 2 if count > 0 else data[0])
    if end > len(data):
        raise Corrupt
    if count > 0:
        return [weight for byte in data[1:end] for weight in divmod(byte, 16)][:count], end
    table, at = read_distribution(data[:end], 1, 6, _MAX_CODE_BITS + 1)
    return _decode_weights(table, data[at:end]), end


def _decode_weights(table: List[State], data: bytes) -> List[int]:
    """Two states take turns until the stream runs out."""
    log = len(table).bit_length() - 1
    bits, left = int.from_bytes(data, "little"), stream_bits(data) - 2 * log
    if left < 0:
        raise Corrupt
    this, other = bits >> left + log & len(table) - 1, bits >> left & len(table) - 1
    weights: List[int] = []
    while len(weights) < _MAX_WEIGHTS - 1:
        weight, width, base = table[this]
        weights.append(weight)
        left -= width
        if left < 0:
            return [*weights, table[other][0]]
        this, other = other, base + (bits >> left & (1 << width) - 1)
    raise Corrupt


class Huffman:
    """A Huffman code, decoded by zlib, which is many times faster than a loop in Python.

    With every bit inverted, a Zstandard code is the canonical code of Deflate, its symbols in reverse order.
    Deflate needs one code for the end of a block, so the rarest symbol plays that part, and decoding starts anew
    behind each of them.
    """

    def __init__(self, weights: List[int]) -> None:
        total = sum(1 << weight >> 1 for weight in weights)
        longest = total.bit_length()
        rest = (1 << longest) - total
        weights = [*weights, rest.bit_length()]
        if not 0 < longest <= _MAX_CODE_BITS or rest & rest - 1 or 1 not in weights:
            raise Corrupt
        ranked = sorted(((weight, symbol) for symbol, weight in enumerate(weights) if weight), reverse=True)
        self._rarest = bytes([len(ranked) - 1])
        self._symbols = bytes(symbol for _, symbol in ranked).ljust(256, b"\0")
        lengths = bytes(longest + 1 - weight for weight, _ in ranked)
        self._lengths = lengths.ljust(256, b"\0")
        stated = (lengths[:-1].ljust(256, b"\0") + lengths[-1:]).translate(_MIRROR)
        header = int(stated[::-1].hex()[::2], 16) << _DEFLATE_START_BITS | _DEFLATE_START
        self._inflater = zlib.decompressobj(-9)
        self._inflater.decompress(header.to_bytes(_DEFLATE_HEADER_BYTES, "little"))

    def decode(self, data: bytes, count: int) -> bytes:
        """Exactly `count` symbols, which must use up the stream."""
        end = 8 * len(data)
        at = end - stream_bits(data)
        data = data[::-1].translate(_MIRROR_INVERTED)
        pieces = []
        while count and at < end:
            bits = int.from_bytes(data[at >> 3 : (at >> 3) + _PIECE], "little") >> (at & 7) << 2
            inflater = self._inflater.copy()
            piece = inflater.decompress(bits.to_bytes(_PIECE + 1, "little")[: _PIECE - 1], count)
            if inflater.eof and len(piece) < count:
                piece += self._rarest
            at += sum(piece.translate(self._lengths))
            count -= len(piece)
            pieces.append(piece)
        if count or at != end:
            raise Corrupt
        return b"".join(pieces).translate(self._symbols)
