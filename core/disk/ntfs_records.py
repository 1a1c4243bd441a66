"""The master file table of an NTFS volume: its records, their attributes, and where their contents lie."""

import struct
from typing import BinaryIO, Dict, Iterator, List, NamedTuple, Optional, Tuple

from ..fs.os_files import to_local
from .file_runs import HOLE, LOST, Contents, Inline, Run, Stored, damaged, read_at
from .ntfs_compression import Compressed

STANDARD, _LIST, FILE_NAME, VOLUME, DATA, INDEX_ROOT, INDEX_BLOCKS, REPARSE = 16, 32, 48, 112, 128, 144, 160, 192
NUMBER = (1 << 48) - 1  # of a reference. The rest counts how often the record has been used
SHORT_NAME = 2  # the name space of an 8.3 name that has a long one beside it
ENCRYPTED = 0x4000
_END = 0xFFFFFFFF
_SECTOR = 512  # what an update sequence protects, whatever the disk's sectors
_LONGEST_LIST = 1 << 22
_EPOCH = 116444736000000000
_BATCH = 32  # records


class Attribute(NamedTuple):
    """One piece of an attribute. The sizes are true only in the first."""

    flags: int
    is_resident: bool
    value: bytes  # or the packed runs
    size: int
    written: int = 0
    first_cluster: int = 0
    unit_shift: int = 0


class Name(NamedTuple):
    parent: int  # a reference
    space: int
    text: str


class Record:
    def __init__(self, number: int, raw: bytes) -> None:
        self.number = number
        data = mended(raw, b"FILE", f"MFT record {number}")
        self.logged, self.sequence, at, flags, self.base = struct.unpack_from("<8xQH2xHH8xQ", data)
        self.in_use, self.is_folder = bool(flags & 1), bool(flags & 2)
        self.is_whole = True  # whether all the records that continue it were found
        self.attributes: Dict[Tuple[int, str], List[Attribute]] = {}
        while struct.unpack_from("<I", data, at)[0] != _END:
            kind, length, name_length, name_at = struct.unpack_from("<IIxBH", data, at)
            if length < 24 or at + length > len(data):
                raise damaged(f"MFT record {number} is damaged")
            name = text_of(data[at + name_at : at + name_at + 2 * name_length]) if name_length else ""
            self.attributes.setdefault((kind, name), []).append(_attribute(data[at : at + length]))
            at += length

    @property
    def reference(self) -> int:
        """As others name it. Deleting a record adds one to its count, which skips 0."""
        return self.number | (self.sequence if self.in_use else self.sequence - 1 or 0xFFFF) << 48

    def pieces(self, kind: int, name: str = "") -> List[Attribute]:
        return self.attributes.get((kind, name), [])

    def names(self) -> List[Name]:
        return [name_in(attribute.value, 0) for attribute in self.pieces(FILE_NAME)]

    def standard(self) -> Tuple[int, ...]:
        """When it was born, modified, changed and accessed, in nanoseconds of the epoch; then its Windows flags."""
        *times, flags = struct.unpack_from("<4QI", self.pieces(STANDARD)[0].value)
        return (*((time - _EPOCH) * 100 if time else 0 for time in times), flags)


def text_of(raw: bytes) -> str:
    """Half a surrogate pair becomes the bytes that a Linux driver shows for it."""
    try:
        return raw.decode("utf-16-le")
    except UnicodeDecodeError:
        text = raw[: len(raw) & ~1].decode("utf-16-le", "surrogatepass")
        return text.encode("utf-8", "surrogatepass").decode("utf-8", "surrogateescape")


def name_in(data: bytes, at: int) -> Name:
    parent, length, space = struct.unpack_from("<Q56xBB", data, at)
    return Name(parent, space, to_local(text_of(data[at + 66 : at + 66 + 2 * length])))


def mended(raw: bytes, mark: bytes, what: str) -> bytes:
    """Each sector ends in a counter that shows a torn write. The bytes that belong there are in the header."""
    at, count = struct.unpack_from("<HH", raw, 4)
    if raw[:4] != mark or (count - 1) * _SECTOR != len(raw) or at + 2 * count > _SECTOR:
        raise damaged(f"{what} is damaged")
    data, counter = bytearray(raw), raw[at : at + 2]
    for end in range(_SECTOR, len(raw) + 1, _SECTOR):
        if raw[end - 2 : end] != counter:
            raise damaged(f"{what} was only partly written")
        at += 2
        data[end - 2 : end] = raw[at : at + 2]
    return bytes(data)


def _attribute(data: bytes) -> Attribute:
    is_outside, flags, size, at = struct.unpack_from("<8xB3xH2xIH", data)
    if not is_outside:
        return Attribute(flags, True, data[at : at + size], size)
    first, at, shift, size, written = struct.unpack_from("<Q8xHB13xQQ", data, 16)
    return Attribute(flags, False, data[at:], size, written, first, shift)


class Table:
    def __init__(self, volume: BinaryIO) -> None:
        self._volume = volume
        boot = read_at(volume, 0, _SECTOR)
        sector, per_cluster, sectors, first, mirror, per_record = struct.unpack_from("<11xHB26xQQQb", boot)
        self.cluster_size: int = sector * (per_cluster if per_cluster <= 128 else 1 << 256 - per_cluster)
        self._record_size: int = per_record * self.cluster_size if per_record > 0 else 1 << -per_record
        self._clusters = sectors * sector // max(1, self.cluster_size)
        if not (256 <= self.cluster_size <= 1 << 21 and _SECTOR <= self._record_size <= 1 << 16):
            raise damaged("the NTFS boot sector is damaged")
        self._last: Optional[Record] = None
        try:
            self._open(first)
        except (OSError, struct.error):
            self._open(mirror)

    def _open(self, cluster: int) -> None:
        """The table is a file within itself, so each piece of its map shows where to find the next."""
        own = Record(0, read_at(self._volume, cluster * self.cluster_size, self._record_size))
        self._file = self.contents(own.pieces(DATA))
        for _ in self._continue(own):
            self._file = self.contents(own.pieces(DATA))

    def get(self, number: int) -> Record:
        """A record with all that continue it."""
        if self._last is None or self._last.number != number:
            record = self._single(number)
            for _ in self._continue(record):
                pass
            self._last = record
        return self._last

    def all_raw(self) -> Iterator[Tuple[int, Optional[bytes]]]:
        """Every record that was ever used. None stands for a stretch that cannot be read."""
        size, end = self._record_size, min(self._file.size, self._clusters * self.cluster_size)
        start = 0
        while start + size <= end:
            run = self._file.run_from(start) if isinstance(self._file, Stored) else Run(start, end, LOST)
            most = run.length if run.place < 0 else _BATCH * size
            length = max(size, min(most, run.length, end - start) // size * size)
            try:
                batch = self._file.exactly(start, length) if run.place >= 0 else b""
            except OSError:
                batch = b""
            if not batch:
                yield start // size, None
            for at in range(0, len(batch), size):
                if batch[at : at + 4] != b"\0\0\0\0":
                    yield (start + at) // size, batch[at : at + size]
            start += length

    def contents(self, pieces: List[Attribute]) -> Contents:
        first = min(pieces, key=lambda piece: piece.first_cluster, default=None)
        if first is None or first.first_cluster:
            raise damaged("the record that says where its contents lie is missing")
        if first.is_resident:
            return Inline(first.value, first.size)
        runs = self.runs(pieces)
        if not first.flags & 0xFF:
            return Stored(self._volume, runs, first.size, first.written, LOST)
        if first.flags & 0xFF != 1 or not 1 <= first.unit_shift <= 4:
            raise damaged("compressed in a way that NTFS does not define")
        unit = self.cluster_size << first.unit_shift
        room = first.size + -first.size % unit
        return Compressed(Stored(self._volume, runs, room, room, LOST), unit, first.size, first.written)

    def runs(self, pieces: List[Attribute]) -> List[Run]:
        runs: List[Run] = []
        end = mapped = 0
        for piece in sorted(pieces, key=lambda piece: piece.first_cluster):
            for run in () if piece.is_resident else self._unpacked(piece):
                mapped += run.length if run.place >= 0 else 0
                if run.start < end or mapped > self._clusters * self.cluster_size:
                    return runs
                runs.append(run)
                end = run.start + run.length
        return runs

    def _unpacked(self, piece: Attribute) -> Iterator[Run]:
        """A byte gives the widths of a length and of a distance from the run before. No distance makes a hole."""
        data, at, start, cluster, size = piece.value, 0, piece.first_cluster, 0, self.cluster_size
        while at < len(data) and data[at]:
            middle = at + 1 + (data[at] & 15)
            end = middle + (data[at] >> 4)
            count = int.from_bytes(data[at + 1 : middle], "little")
            cluster += int.from_bytes(data[middle:end], "little", signed=True)
            if end > len(data) or not count or (end > middle and not 0 <= cluster <= self._clusters - count):
                return
            yield Run(start * size, count * size, cluster * size if end > middle else HOLE)
            at, start = end, start + count

    def _single(self, number: int) -> Record:
        return Record(number, self._file.exactly(number * self._record_size, self._record_size))

    def _continue(self, record: Record) -> Iterator[None]:
        """Add the attributes of the records that an attribute list names, pausing after each."""
        for number in self._listed(record):
            try:
                more = self._single(number)
            except (OSError, struct.error):
                record.is_whole = False
                continue
            if more.base != record.reference or more.in_use != record.in_use:
                record.is_whole = False
                continue
            for key, pieces in more.attributes.items():
                record.attributes.setdefault(key, []).extend(pieces)
            yield

    def _listed(self, record: Record) -> List[int]:
        if not record.pieces(_LIST):
            return []
        try:
            contents = self.contents(record.pieces(_LIST))
            data = contents.exactly(0, min(contents.size, _LONGEST_LIST))
        except OSError:
            record.is_whole = False
            return []
        numbers, at = {}, 0
        while at + 24 <= len(data):
            length, reference = struct.unpack_from("<4xH10xQ", data, at)
            if length < 24:
                record.is_whole = False
                break
            numbers[reference & NUMBER] = True
            at += length
        return [number for number in numbers if number != record.number]
