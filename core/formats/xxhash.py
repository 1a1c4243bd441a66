"""XXH64 with seed 0, which is Zstandard's checksum."""

import struct

_P1, _P2, _P3 = 0x9E3779B185EBCA87, 0xC2B2AE3D27D4EB4F, 0x165667B19E3779F9
_P4, _P5 = 0x85EBCA77C2B2AE63, 0x27D4EB2F165667C5
_MASK = (1 << 64) - 1
_STRIPE = 32
# The four accumulators lie 128 bits apart in one integer, so that each step of Python works on all of them.
_LANES = sum(_MASK << shift for shift in range(0, 512, 128))


class XXH64:
    def __init__(self) -> None:
        self._lanes = (_P1 + _P2) & _MASK | _P2 << 128 | (-_P1 & _MASK) << 384
        self._rest = b""
        self._length = 0

    def update(self, data: bytes) -> None:
        self._length += len(data)
        data = self._rest + data
        whole = len(data) - len(data) % _STRIPE
        self._rest = data[whole:]
        if not whole:
            return
        spread = bytearray(2 * whole)
        memoryview(spread).cast("Q")[::2] = memoryview(data)[:whole].cast("Q")
        products = (int.from_bytes(spread, "little") * _P2).to_bytes(2 * whole, "little")
        lanes, mask, prime, number = self._lanes, _LANES, _P1, int.from_bytes
        for (stripe,) in struct.iter_unpack("64s", products):
            # Both terms are below 2**128 * 0.77 and 2**64, so no lane carries into the next.
            lanes = (lanes + number(stripe, "little")) & mask
            lanes = ((lanes << 31 | lanes >> 33) & mask) * prime & mask
        self._lanes = lanes

    def digest(self) -> int:
        value = _P5
        if self._length >= _STRIPE:
            lanes = [self._lanes >> shift & _MASK for shift in range(0, 512, 128)]
            value = sum(_rotate(lane, bits) for lane, bits in zip(lanes, (1, 7, 12, 18)))
            for lane in lanes:
                value = (value ^ _round(lane)) * _P1 + _P4
        value += self._length
        rest = self._rest
        while len(rest) >= 8:
            value, rest = _rotate(value ^ _round(int.from_bytes(rest[:8], "little")), 27) * _P1 + _P4, rest[8:]
        if len(rest) >= 4:
            value, rest = _rotate(value ^ int.from_bytes(rest[:4], "little") * _P1, 23) * _P2 + _P3, rest[4:]
        for byte in rest:
            value = _rotate(value ^ byte * _P5, 11) * _P1
        value &= _MASK
        value = (value ^ value >> 33) * _P2 & _MASK
        value = (value ^ value >> 29) * _P3 & _MASK
        return value ^ value >> 32


def _rotate(value: int, bits: int) -> int:
    value &= _MASK
    return (value << bits | value >> 64 - bits) & _MASK


def _round(word: int) -> int:
    return _rotate(word * _P2, 31) * _P1 & _MASK
