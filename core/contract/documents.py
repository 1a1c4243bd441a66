"""Opening a source's bytes, compressed or not, and reading it whole within the limits."""

import importlib
import re
from typing import TYPE_CHECKING, Any, BinaryIO, Dict, Iterator

from ..formats.strict_json import loads
from ..formats.text import CHUNK, chunks_of, stream_of
from ..limits import MIB, LimitError
from ..real_files import Unreadable, open_evidence

if TYPE_CHECKING:
    from .source import Source

_ZSTD = re.compile(rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18")
_GZIP = b"\x1f\x8b\x08"
_LANGUAGES = {"toml": "_toml", "yaml": "_yaml", "yml": "_yaml"}


def open_stream(source: "Source") -> BinaryIO:
    file = open_evidence(source.entry.local, min(CHUNK, max(source.size, 4096)))
    head = file.peek(4)[:4]  # type: ignore[attr-defined]
    if head.startswith(_GZIP):
        return stream_of(_expand(source, file, _gunzip(file)))
    if _ZSTD.match(head):
        from ..formats.zstd import chunks

        return stream_of(_expand(source, file, chunks(file, source.unit.limits.max_decompressed_mib * MIB)))
    return file


def _gunzip(file: BinaryIO) -> Iterator[bytes]:
    import zlib

    inflater, data = zlib.decompressobj(31), b""
    try:
        for data in chunks_of(file):
            while data:
                inflater = zlib.decompressobj(31) if inflater.eof else inflater
                yield inflater.decompress(data, CHUNK)
                data = inflater.unused_data.lstrip(b"\0") if inflater.eof else inflater.unconsumed_tail
        yield inflater.flush()
    except zlib.error:
        raise ValueError("the gzip data is corrupt") from None
    if not inflater.eof:
        raise ValueError("the gzip data is cut off")


def _expand(source: "Source", file: BinaryIO, chunks: Iterator[bytes]) -> Iterator[bytes]:
    """Decompressed data. Where it is cut, corrupt or too large, the stream ends there, with a problem."""
    limit_mib = source.unit.limits.max_decompressed_mib
    room = limit_mib * MIB
    with file:
        try:
            for chunk in chunks:
                room -= len(chunk)
                if room < 0:
                    raise LimitError("the decompressed size", "max_decompressed_mib", limit_mib)
                source.pulse()
                yield chunk
        except ValueError as error:
            source.problem(str(error))
            source.ledger.failed = True


def read_whole(source: "Source") -> bytes:
    limit_mib = source.unit.limits.max_document_mib
    chunks, size = [], 0
    with open_stream(source) as stream:
        for chunk in chunks_of(stream):
            chunks.append(chunk)
            size += len(chunk)
            if max(size, source.size) > limit_mib * MIB:
                raise Unreadable(str(LimitError("the document", "max_document_mib", limit_mib)))
    return b"".join(chunks)


def read_json(source: "Source", text: str) -> Any:
    max_depth = source.unit.limits.max_depth
    try:
        return loads(text, max_depth)
    except ValueError:
        if not text.strip():
            raise Unreadable("the file is empty") from None
        from ..formats.json_salvage import document

        return document(text, max_depth, source.damaged)


def read_config(source: "Source", language: str) -> Dict[str, Any]:
    text = source.text()
    module = _LANGUAGES.get(language or source.name.rsplit(".", 1)[-1].lower())
    if not text.strip():
        return {}
    settings = _load_with(module, text) if module else _lenient_json(source, text)
    if not isinstance(settings, dict) and settings is not None:
        raise ValueError("the settings are not a mapping")
    return settings or {}


def _lenient_json(source: "Source", text: str) -> Any:
    try:
        return loads(text, source.unit.limits.max_depth)
    except ValueError:
        try:
            return _load_with("_json5", text)
        except ValueError:
            return read_json(source, text)


def _load_with(module: str, text: str) -> Any:
    return importlib.import_module("..formats." + module.lstrip("_"), __package__).loads(text)
