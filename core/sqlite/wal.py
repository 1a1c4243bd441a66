"""The write-ahead log: its frames, their checksums, and which of them make up the last committed state."""

import struct
from typing import BinaryIO, Callable, Dict, Iterator, List, NamedTuple, Optional, Set, Tuple

HEADER = 32
FRAME_HEADER = 24
PAGE_SIZES = frozenset(1 << power for power in range(9, 17))
_WORD_ORDER = {0x377F0682: "<", 0x377F0683: ">"}
Sums = Tuple[int, int]


class Frame(NamedTuple):
    number: int  # from 1
    offset: int  # of the page's image in the log
    page: int
    commit: int  # the database's size in pages if this frame ends a transaction, else 0
    salt: int  # rises by one each time the log starts over, so older frames linger behind newer ones
    sound: bool  # its checksum follows from the frame before


class State(NamedTuple):
    """What a log adds to its database."""

    frames: Dict[int, Frame]  # the latest of each page
    last: Optional[Frame]  # the commit that this state ends with
    problem: str


class Log:
    """An open `-wal` file. Raises ValueError if it is not one."""

    def __init__(self, stream: BinaryIO, pulse: Callable[[], None]) -> None:
        self._stream = stream
        self._pulse = pulse
        stream.seek(0)
        head = stream.read(HEADER)
        if len(head) < HEADER:
            raise ValueError("it ends inside its header")
        magic, _, self.page_size, _, self.salt, self._salt2, first, second = struct.unpack(">8I", head)
        if magic not in _WORD_ORDER or self.page_size not in PAGE_SIZES:
            raise ValueError("its header is not that of a write-ahead log")
        self._order = _WORD_ORDER[magic]
        self._start = (first, second)
        if checksum(head[:24], self._order, (0, 0)) != self._start:
            raise ValueError("its header fails its checksum")
        self.cut = False

    def image(self, frame: Frame) -> bytes:
        self._stream.seek(frame.offset)
        return self._stream.read(self.page_size)

    def frames(self, lingering: bool = False) -> Iterator[Frame]:
        """The frames written since the log last started over; with `lingering`, older ones too."""
        size = FRAME_HEADER + self.page_size
        stored = computed = self._start
        for number, start in enumerate(range(HEADER, self._stream.seek(0, 2), size), 1):
            self._pulse()
            self._stream.seek(start)
            data = self._stream.read(size)
            page, commit, salt, salt2, first, second = struct.unpack_from(">6I", data.ljust(FRAME_HEADER, b"\0"))
            current = (salt, salt2) == (self.salt, self._salt2)
            if len(data) < size:
                self.cut = current
                return
            if current or (lingering and salt != self.salt):
                covered = data[:8] + data[FRAME_HEADER:]
                # Damage to the checksum stored in the frame before must not condemn this frame as well.
                results = [checksum(covered, self._order, seed) for seed in {stored, computed}]
                sound = page > 0 and (first, second) in results
                computed = (first, second) if sound else results[0]
                yield Frame(number, start + FRAME_HEADER, page, commit, salt, sound)
            stored = (first, second)

    def state(self) -> State:
        """The last commit that no damaged frame is part of.

        SQLite gives up at the first bad checksum. A damaged page that a later frame rewrites does no harm, though.
        """
        settled: Dict[int, Frame] = {}
        pending: Dict[int, Frame] = {}
        spoilt: Set[int] = set()
        bad: List[int] = []
        last, lost, expected = None, 0, 1
        for frame in self.frames():
            if frame.number != expected:  # a frame's header is gone, so nothing says which page is stale
                bad.append(expected)
                spoilt.add(-1)
            expected = frame.number + 1
            pending[frame.page] = frame
            if frame.sound:
                spoilt.discard(frame.page)
            else:
                spoilt.add(frame.page)
                bad.append(frame.number)
            if frame.commit and spoilt:
                lost += 1
            elif frame.commit:
                settled.update(pending)
                pending, last, lost = {}, frame, 0
        return State(settled, last, self._problem(bad, last, lost))

    def _problem(self, bad: List[int], last: Optional[Frame], lost: int) -> str:
        if lost:
            return f"frame {bad[0]} of the -wal file fails its checksum: the last {lost} commit(s) are lost"
        if bad and last and bad[0] < last.number:
            return f"frame {bad[0]} of the -wal file fails its checksum; a later frame replaces its page"
        return "the -wal file ends inside a frame: what was written from there on is lost" if self.cut else ""


def checksum(data: bytes, order: str, seed: Sums) -> Sums:
    first, second = seed
    for even, odd in struct.iter_unpack(order + "II", data):
        first = (first + even + second) & 0xFFFFFFFF
        second = (second + odd + first) & 0xFFFFFFFF
    return first, second
