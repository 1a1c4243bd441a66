"""QCOW2, versions 2 and 3: deflate and zstd clusters, subclusters, a backing file, a separate data file."""

import functools
import io
import zlib
from typing import Dict, NamedTuple

from ..formats import zstd
from ..terminal import plural
from .image import NOTHING, Container, Image, Opener, Unread
from .medium import SECTOR, Blocks, DiskError, Medium, Slice, Tables, Unsupported, inflate, read_mixed

_CORRUPT, _DATA_FILE, _ZSTD, _SUBCLUSTERS, _KNOWN_FEATURES = 2, 4, 8, 16, 31
_BACKING_FORMAT, _DATA_FILE_NAME = 0xE2792ACA, 0x44415441
_OFFSET = (1 << 56) - SECTOR
_ZERO, _COMPRESSED, _IN_USE = 1, 1 << 62, 1 << 63
_CACHED_BYTES = 16 << 20


class _Header(NamedTuple):
    version: int
    backing: int
    backing_length: int
    cluster_bits: int
    size: int
    encryption: int
    table_count: int
    tables: int
    snapshots: int


class _Clusters(Blocks):
    def __init__(self, file: Medium, data: Medium, header: _Header, features: int, below: Medium) -> None:
        super().__init__(header.size, 1 << header.cluster_bits)
        self._file, self._data, self._header, self._features, self._below = file, data, header, features, below
        self._tables = Tables(file, ">Q")
        self._width = 2 if features & _SUBCLUSTERS else 1  # numbers in an entry
        self._expanded = functools.lru_cache(_CACHED_BYTES // max(self.block_size, 1 << 16))(self._expand)

    def _read_block(self, number: int, start: int, length: int) -> bytes:
        group, position = divmod(number * self._width, self.block_size // 8)
        if group >= self._header.table_count:
            raise DiskError("the image's table of clusters is too short for its size")
        table = self._tables.entry(self._header.tables, group) & _OFFSET
        entry = self._tables.entry(table, position) if table else 0
        if entry & _COMPRESSED:
            return self._expanded(entry)[start : start + length]
        own = Slice(self._data, entry & _OFFSET, self.block_size)
        below = Slice(self._below, number * self.block_size, self.block_size)
        if table and self._width == 2:
            bits = self._tables.entry(table, position + 1)
            sources = [own if bits >> at & 1 else NOTHING if bits >> (32 + at) & 1 else below for at in range(32)]
            return read_mixed(start, length, self.block_size // 32, sources.__getitem__)
        return (NOTHING if entry & _ZERO else own if entry & (_OFFSET | _IN_USE) else below).read(start, length)

    def _expand(self, entry: int) -> bytes:
        more_sectors, offset = divmod(entry % _COMPRESSED, 1 << (70 - self._header.cluster_bits))
        data = self._file.peek(offset, (more_sectors + 1) * SECTOR - offset % SECTOR)
        if not self._features & _ZSTD:
            return inflate(data, self.block_size, -zlib.MAX_WBITS)
        return _unzstd(data, self.block_size)


def _unzstd(data: bytes, size: int) -> bytes:
    """The start of the next cluster follows the frame, so reading stops when there is enough."""
    plain = b""
    try:
        for piece in zstd.chunks(io.BytesIO(data), size):
            plain += piece
            if len(plain) >= size:
                break
    except ValueError as error:
        raise DiskError("a compressed block of the image is cut short or damaged") from error
    return plain


def read(image: Image, name: str, opener: Opener) -> Container:
    file = image.file(name)
    header = _Header(*file.unpack(">4xIQIIQIIQ12xI", 0))
    if header.version not in (2, 3):
        raise Unsupported(f"a QCOW image of version {header.version}")
    if header.encryption:
        raise Unsupported("an encrypted QCOW2 image")
    if not 9 <= header.cluster_bits <= 21:
        raise DiskError("its header is damaged: the size of a cluster is impossible")
    features, length = file.unpack(">Q20xI", 72) if header.version == 3 else (0, 72)
    if features & ~_KNOWN_FEATURES:
        raise Unsupported(f"a QCOW2 image with unknown features ({features:#x})")
    if features & _CORRUPT:
        image.warnings.append("QEMU has marked it as corrupt")
    if header.snapshots:
        why = f"it holds {plural(header.snapshots, 'internal snapshot')}, and only the present state is read"
        image.unread.append(Unread("disk_snapshots", "", 0, why))
    texts = _extensions(file, length, header.backing or 1 << header.cluster_bits)
    below: Medium = NOTHING
    if header.backing and header.backing_length:
        recorded = _text(file, header.backing, header.backing_length)
        below = image.parent([recorded], set(), _raw if texts.get(_BACKING_FORMAT) == "raw" else opener)
    data = _data_file(image, texts.get(_DATA_FILE_NAME, "")) if features & _DATA_FILE else file
    return Container(_Clusters(file, data, header, features, below))


def _raw(image: Image, name: str) -> Container:
    return Container(image.file(name))


def _data_file(image: Image, recorded: str) -> Medium:
    name = image.beside(recorded)
    why = f"its data file {recorded} does not lie beside it"
    return image.file(name) if name else image.lose("missing_segment", 0, why)


def _extensions(file: Medium, at: int, end: int) -> Dict[int, str]:
    texts: Dict[int, str] = {}
    while at + 8 <= end:
        kind, length = file.unpack(">II", at)
        if not kind or kind in texts:
            break
        texts[kind] = _text(file, at + 8, length)
        at += 8 + -(-length // 8) * 8
    return texts


def _text(file: Medium, offset: int, length: int) -> str:
    return file.peek(offset, min(length, 1023)).decode("utf-8", "surrogateescape")
