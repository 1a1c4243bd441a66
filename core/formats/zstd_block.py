"""A compressed Zstandard block: literals, and sequences that interleave them with copies of earlier output."""

import functools
import itertools
import struct
from typing import List, NamedTuple, Optional, Sequence, Tuple

from .zstd_entropy import Corrupt, Huffman, State, build_table, read_distribution, read_weights, stream_bits

MAX_SIZE = 128 * 1024
# One state: the base of its value, the count and mask of the bits to add, and the same three for the next state.
Entry = Tuple[int, int, int, int, int, int]
_WORD = 16  # bytes taken from the stream at a time
_MOST_BITS = 31 + 16 + 16 + 9 + 9 + 8  # that one sequence reads


class _Code(NamedTuple):
    """How one of the three numbers of a sequence is written."""

    first: int
    extra_bits: Tuple[int, ...]
    max_log: int
    default_log: int
    default_counts: Tuple[int, ...]


_LITERAL_LENGTHS = _Code(
    0,
    (0,) * 16 + (1, 1, 1, 1, 2, 2, 3, 3, 4, *range(6, 17)),
    9,
    6,
    (4, 3) + (2,) * 11 + (1,) * 3 + (2,) * 9 + (3, 2) + (1,) * 5 + (-1,) * 4,
)
_OFFSETS = _Code(1, tuple(range(32)), 8, 5, (1,) * 6 + (2,) * 3 + (1,) * 15 + (-1,) * 5)
_MATCH_LENGTHS = _Code(
    3,
    (0,) * 32 + (1, 1, 1, 1, 2, 2, 3, 3, 4, 4, 5, *range(7, 17)),
    9,
    6,
    (1, 4, 3) + (2,) * 6 + (1,) * 37 + (-1,) * 7,
)


class Literals:
    """Reads the first section of each block. A block may reuse the Huffman code of an earlier one."""

    def __init__(self) -> None:
        self._code: Optional[Huffman] = None

    def read(self, data: bytes) -> Tuple[bytes, int]:
        """The literals, and where their section ends."""
        head = int.from_bytes(data[:5], "little")
        kind, layout = head & 3, head >> 2 & 3
        if kind < 2:
            start, shift = ((1, 3), (2, 4), (1, 3), (3, 4))[layout]
            count = (head & (1 << 8 * start) - 1) >> shift
            end = start + (1 if kind else count)
        else:
            start, width = ((3, 10), (3, 10), (4, 14), (5, 18))[layout]
            count = head >> 4 & (1 << width) - 1
            end = start + (head >> 4 + width & (1 << width) - 1)
        if end >= len(data) or count > MAX_SIZE:
            raise Corrupt
        body = data[start:end]
        if kind < 2:
            return body * count if kind else body, end
        if kind == 2:
            weights, used = read_weights(body)
            self._code, body = Huffman(weights), body[used:]
        if not self._code or not count:
            raise Corrupt
        return _four_streams(self._code, body, count) if layout else self._code.decode(body, count), end


def _four_streams(code: Huffman, data: bytes, count: int) -> bytes:
    if len(data) < 10 or count < 6:
        raise Corrupt
    edges = [*itertools.accumulate((6, *struct.unpack_from("<3H", data))), len(data)]
    share = (count + 3) // 4
    counts = (share, share, share, count - 3 * share)
    return b"".join(code.decode(data[start:end], size) for start, end, size in zip(edges, edges[1:], counts))


class Decoder:
    """The blocks of one frame, which share tables, recent offsets and a window of output."""

    def __init__(self, window: int) -> None:
        self._window = window
        self._output = bytearray()
        self._literals = Literals()
        self._tables: List[List[Entry]] = [[], [], []]
        self._recent = (1, 4, 8)

    def keep(self, block: bytes) -> None:
        """Add a block that was not compressed to the window."""
        del self._output[: -self._window]
        self._output += block

    def decode(self, data: bytes) -> bytes:
        del self._output[: -self._window]
        start = len(self._output)
        literals, at = self._literals.read(data)
        count, at = _sequence_count(data, at)
        if count:
            at = self._read_tables(data, at)
            literals = literals[self._run(data[at:], count, literals) :]
        elif at != len(data):
            raise Corrupt
        self._output += literals
        if len(self._output) - start > MAX_SIZE:
            raise Corrupt
        return bytes(self._output[start:])

    def _read_tables(self, data: bytes, at: int) -> int:
        if at >= len(data) or data[at] & 3:
            raise Corrupt
        modes, at = data[at], at + 1
        for place, code in enumerate((_LITERAL_LENGTHS, _OFFSETS, _MATCH_LENGTHS)):
            mode = modes >> 6 - 2 * place & 3
            if mode == 0:
                self._tables[place] = _default_table(code)
            elif mode == 1 and at < len(data) and data[at] < len(code.extra_bits):
                self._tables[place], at = _entries(code, [(data[at], 0, 0)]), at + 1
            elif mode == 2:
                states, at = read_distribution(data, at, code.max_log, len(code.extra_bits))
                self._tables[place] = _entries(code, states)
            elif mode == 1 or not self._tables[place]:
                raise Corrupt
        return at

    def _run(self, data: bytes, count: int, literals: bytes) -> int:  # noqa: C901
        """Carry out the sequences, and return how many literals they took.

        Nearly all the decoder's time is spent in this loop, so it is one piece and calls nothing.
        """
        runs, offsets, matches = self._tables
        size = stream_bits(data)
        # Zeros below the stream let the loop read on without a check; the count at the end catches it.
        padding = 2 * _WORD + -len(data) % _WORD
        words = [int.from_bytes(word, "little") for (word,) in struct.iter_unpack("16s", bytes(padding) + data)]
        pool = words.pop() << 8 * _WORD | words.pop()
        have = size + 8 * padding - 8 * _WORD * len(words)
        first = []
        for table in self._tables:
            have -= len(table).bit_length() - 1
            first.append(table[pool >> have & len(table) - 1])
        run_state, offset_state, match_state = first
        output, taken = self._output, 0
        end = len(output)
        most = end + MAX_SIZE
        recent, second, third = self._recent
        for _ in range(count):
            if have < _MOST_BITS:
                if not words:
                    raise Corrupt
                pool = (pool & (1 << have) - 1) << 128 | words.pop()
                have += 128
            offset, bits, mask, offset_next, offset_bits, offset_mask = offset_state
            have -= bits
            offset += pool >> have & mask
            match, bits, mask, match_next, match_bits, match_mask = match_state
            if bits:
                have -= bits
                match += pool >> have & mask
                if end + match > most:
                    raise Corrupt
            run, bits, mask, run_next, run_bits, run_mask = run_state
            if bits:
                have -= bits
                run += pool >> have & mask
            have -= run_bits + match_bits + offset_bits
            bits = pool >> have & 0x3FFFFFF
            offset_state = offsets[offset_next + (bits & offset_mask)]
            bits >>= offset_bits
            match_state = matches[match_next + (bits & match_mask)]
            run_state = runs[run_next + (bits >> match_bits & run_mask)]
            if run:
                output += literals[taken : taken + run]
                taken += run
                end += run
            if offset > 3:
                recent, second, third = offset - 3, recent, second
            elif offset > 1 or not run:  # one of the recent offsets, counted from the second if there is no literal
                if not run:
                    offset += 1
                if offset == 2:
                    recent, second = second, recent
                else:
                    recent, second, third = third if offset == 3 else recent - 1, recent, second
            start = end - recent
            if start < 0 or not recent:
                raise Corrupt
            if match <= recent:
                output += output[start : start + match]
            else:
                output += (output[start:] * (match // recent + 1))[:match]
            end += match
        have += run_bits + match_bits + offset_bits  # the last sequence has no next state
        if have + 8 * _WORD * len(words) != 8 * padding or taken > len(literals):
            raise Corrupt
        self._recent = (recent, second, third)
        return taken


def _sequence_count(data: bytes, at: int) -> Tuple[int, int]:
    first, rest = data[at], data[at + 1 : at + 3].ljust(2, b"\0")
    if first < 128:
        return first, at + 1
    if first < 255:
        return (first - 128 << 8) + rest[0], at + 2
    return int.from_bytes(rest, "little") + 0x7F00, at + 3


def _entries(code: _Code, states: Sequence[State]) -> List[Entry]:
    bases = itertools.accumulate((code.first, *(1 << bits for bits in code.extra_bits)))
    values = [(base, bits, (1 << bits) - 1) for base, bits in zip(bases, code.extra_bits)]
    return [(*values[symbol], following, width, (1 << width) - 1) for symbol, width, following in states]


@functools.lru_cache(maxsize=None)
def _default_table(code: _Code) -> List[Entry]:
    return _entries(code, build_table(code.default_counts, code.default_log))
