"""Reading tar: ustar, GNU and pax, with long names and sparse files.

`tarfile` stops in silence at a bad header, keeps every member in memory, and cannot go on after damage.
"""

import re
from typing import Callable, Dict, Iterator, List, Optional, Tuple

from ..limits import GIB, MIB, LimitError, Limits
from .member import CHUNK, ZEROS, Damaged, Member, Stream, Unsupported, text_of

BLOCK = 512
_EMPTY = bytes(BLOCK)
_MAGIC_AT = 257
_MOST_METADATA = 16 * MIB
_KINDS = {b"1": "hardlink", b"2": "symlink", b"5": "dir", b"D": "dir", **dict.fromkeys(b"3 4 6 V M N".split(), "other")}
_WITHOUT_DATA = (b"1", b"2", b"3", b"4", b"5", b"6")
_LONG_NAMES = {b"L": "path", b"K": "linkpath"}
_EXTENDED = (b"x", b"X", b"g", b"L", b"K")
_PAX_RECORD = re.compile(rb"(\d{1,9}) ([^=]+)=")

Extents = List[Tuple[int, int]]  # where each stored run of a sparse file belongs, and its length


def is_header(block: bytes) -> bool:
    try:
        stored = _number(block[148:156])
    except ValueError:
        return False
    total = sum(block) - sum(block[148:156]) + 8 * ord(" ")
    # Some old programs summed signed bytes.
    return len(block) == BLOCK and (stored == total or stored == total - sum(256 for byte in block if byte > 127))


class TarReader:
    def __init__(
        self,
        stream: Stream,
        compressed: bool,
        limits: Limits,
        damaged: Callable[[str], None],
        odd: Callable[[str], None],
    ) -> None:
        """`damaged` is told of what is lost, and may raise; `odd` of what only looks wrong."""
        self._stream = stream
        self._compressed = compressed
        self._limits = limits
        self._damaged = damaged
        self._odd = odd
        self._lost = False  # damage has been reported, and the next header must be searched for
        self._global: Dict[str, str] = {}

    def members(self) -> Iterator[Member]:
        while True:
            try:
                header = self._search() if self._lost else self._next_header()
                if header is None:
                    return
                self._lost = False
                member, end = self._member(header)
                yield member
                if self._lost:
                    raise Damaged(f"the archive breaks off inside {member.name}")
                if not self._stream.skip_to(end):
                    raise Damaged(f"the archive ends inside {member.name}")
            except Damaged as damage:
                self._lost = True
                self._damaged(str(damage))

    def _next_header(self) -> Optional[bytes]:
        start = self._stream.offset
        block = self._stream.read(BLOCK)
        if block == _EMPTY:
            return self._after_zeros(start)
        if len(block) < BLOCK:
            raise Damaged("the archive is cut short: it has no end marker")
        if not is_header(block):
            self._stream.unread(block[1:])
            raise Damaged(f"bad tar header at byte {start}")
        return block

    def _after_zeros(self, start: int) -> Optional[bytes]:
        """Zeros end an archive, but also stand between joined ones, and where a part has been wiped."""
        block = _EMPTY
        while block == _EMPTY:
            self._check_budget(self._stream.offset)
            block = self._stream.read(BLOCK)
        if not block.strip(b"\0"):
            return None
        gap = self._stream.offset - len(block) - start
        if is_header(block) and gap >= 2 * BLOCK:
            self._odd(f"members follow {gap} zero bytes at byte {start}: archives were joined, or a part was wiped")
            return block
        self._stream.unread(block)
        header = self._search()
        if header is None and gap >= 2 * BLOCK:
            self._odd(f"bytes that are no member follow the end marker at byte {start}")
            return None
        self._stream.unread(header or b"")
        raise Damaged(f"zeros in place of a tar header at byte {start}")

    def _search(self) -> Optional[bytes]:
        """The next valid header, at any offset: damage may have dropped or added bytes."""
        window = b""
        for data in iter(lambda: self._stream.some(CHUNK), b""):
            self._check_budget(self._stream.offset)
            window = window[1 - BLOCK :] + data
            at = window.find(b"ustar", _MAGIC_AT)
            while at >= 0:
                start = at - _MAGIC_AT
                if is_header(window[start : start + BLOCK]):
                    self._stream.unread(window[start + BLOCK :])
                    return window[start : start + BLOCK]
                at = window.find(b"ustar", at + 1)
        return None

    def _member(self, header: bytes) -> Tuple[Member, int]:
        """The member that starts with `header`, and the offset at which it ends."""
        start = self._stream.offset - BLOCK
        try:
            header, fields = self._extended(header)
            flag = header[156:157]
            stored = 0 if flag in _WITHOUT_DATA else _size(int(fields.get("size") or _number(header[124:136])))
            extents = self._old_extents(header) if flag == b"S" else None
            data_at = self._stream.offset
            size = _number(header[483:495]) if flag == b"S" else stored
            if "GNU.sparse.size" in fields or "GNU.sparse.realsize" in fields:
                size = int(fields.get("GNU.sparse.realsize") or fields["GNU.sparse.size"])
                extents = self._pax_extents(fields)
            runs = _checked(extents, size, data_at + stored - self._stream.offset)
            member = _describe(header, fields, size, lambda: self._content(runs, size))
        except (Damaged, LimitError):
            raise
        except (ValueError, OverflowError):
            raise Damaged(f"bad tar header at byte {start}") from None
        self._check_budget(data_at + stored)
        return member, data_at + stored + -stored % BLOCK

    def _extended(self, header: bytes) -> Tuple[bytes, Dict[str, str]]:
        """Pass the headers that describe the next one. Returns that one, and what they said."""
        fields = dict(self._global)
        while header[156:157] in _EXTENDED:
            flag, size = header[156:157], _size(_number(header[124:136]), _MOST_METADATA)
            self._check_budget(self._stream.offset + size)
            data = self._exactly(size + -size % BLOCK)[:size]
            said = {_LONG_NAMES[flag]: _string(data)} if flag in _LONG_NAMES else _pax_fields(data)
            fields.update(said)
            if flag == b"g":
                self._global.update((key, said[key]) for key in ("uid", "uname", "mtime") if key in said)
            header = self._exactly(BLOCK)
            if not is_header(header):
                raise ValueError
        return header, fields

    def _old_extents(self, header: bytes) -> Extents:
        table, more = bytearray(header[386:482]), header[482]
        while more:
            block = self._exactly(BLOCK)
            table += block[:504]
            more = block[504]
            _size(len(table), _MOST_METADATA)
        return _pairs([_number(bytes(table[at : at + 12])) for at in range(0, len(table), 12)])

    def _pax_extents(self, fields: Dict[str, str]) -> Extents:
        if fields.get("GNU.sparse.major") != "1":
            return _pairs([int(number) for number in fields.get("GNU.sparse.map", "").split(",") if number])
        text = bytearray(self._exactly(BLOCK))
        count = 2 * _size(int(text.partition(b"\n")[0]), _MOST_METADATA)
        lines = text.count(b"\n")
        while lines <= count:
            text += self._exactly(BLOCK)
            lines += text.count(b"\n", -BLOCK)
            _size(len(text), _MOST_METADATA)
        return _pairs([int(number) for number in text.split(b"\n")[1 : count + 1]])

    def _content(self, runs: Extents, size: int) -> Iterator[bytes]:
        most = self._limits.max_decompressed_mib
        if size - sum(length for _, length in runs) > most * MIB:
            raise Unsupported(str(LimitError("the empty space in this sparse file", "max_decompressed_mib", most)))
        done = 0
        try:
            for offset, length in (*runs, (size, 0)):
                for at in range(done, offset, CHUNK):
                    yield ZEROS[: offset - at]
                done = offset + length
                while length:
                    data = self._stream.some(min(length, CHUNK))
                    if not data:
                        raise Damaged("the archive ends inside this member")
                    length -= len(data)
                    yield data
        except Damaged:
            self._lost = True
            raise

    def _exactly(self, count: int) -> bytes:
        data = self._stream.read(count)
        if len(data) < count:
            raise Damaged("the archive ends inside a header")
        return data

    def _check_budget(self, offset: int) -> None:
        """What is compressed must be expanded even to be passed over."""
        if self._compressed and offset > self._limits.max_expanded_gib * GIB:
            raise LimitError("the expanded size", "max_expanded_gib", self._limits.max_expanded_gib)


def _describe(header: bytes, fields: Dict[str, str], size: int, chunks: Callable[[], Iterator[bytes]]) -> Member:
    name = _string(header[:100])
    if header[257:263] == b"ustar\0" and header[345]:
        name = f"{_string(header[345:500])}/{name}"
    name = fields.get("GNU.sparse.name") or fields.get("path") or name
    if "/" not in name:  # some programs on Windows write backslashes
        name = name.replace("\\", "/")
    kind = _KINDS.get(header[156:157], "dir" if name.endswith("/") else "file")
    mtime = float(fields.get("mtime") or _number(header[136:148]))
    uid = int(fields.get("uid") or _number(header[108:116]))
    owner, link = fields.get("uname") or _string(header[265:297]), fields.get("linkpath") or _string(header[157:257])
    return Member(name, kind, size, mtime if abs(mtime) < 1e11 else 0, uid, owner, link, chunks)


def _checked(extents: Optional[Extents], size: int, stored: int) -> Extents:
    """The stored runs of a file, which must lie in order within it and within its data."""
    if extents is None:
        return [(0, size)]
    runs, done = [run for run in extents if run[1]], 0
    for offset, length in runs:
        if offset < done or length < 0:
            raise ValueError
        done = offset + length
    if done > size or sum(length for _, length in runs) > stored:
        raise ValueError
    return runs


def _pax_fields(data: bytes) -> Dict[str, str]:
    fields: Dict[str, str] = {}
    sparse_map, at = [], 0
    while data[at : at + 1].strip(b"\0"):
        record = _PAX_RECORD.match(data, at)
        if not record or not record.end() < at + int(record.group(1)) <= len(data):
            raise ValueError
        at += int(record.group(1))
        key, value = text_of(record.group(2)), text_of(data[record.end() : at - 1])
        if key in ("GNU.sparse.offset", "GNU.sparse.numbytes"):  # the first pax form repeats these keys
            sparse_map.append(value)
        fields[key] = value
    if sparse_map:
        fields["GNU.sparse.map"] = ",".join(sparse_map)
    return fields


def _pairs(numbers: List[int]) -> Extents:
    return list(zip(numbers[::2], numbers[1::2]))


def _size(number: int, most: int = 1 << 62) -> int:
    if not 0 <= number <= most:
        raise ValueError
    return number


def _string(field: bytes) -> str:
    return text_of(field.partition(b"\0")[0])


def _number(field: bytes) -> int:
    """Octal text, or GNU's big-endian form, which the first byte marks."""
    if field.startswith((b"\x80", b"\xff")):
        return int.from_bytes(field[1:] if field[0] == 0x80 else field, "big", signed=field[0] == 0xFF)
    return int(field.partition(b"\0")[0].strip() or b"0", 8)
