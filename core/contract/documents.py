"""Opening a source's bytes, compressed or not, and reading it whole within the limits."""

import contextlib
from typing import Any, BinaryIO, Dict, Iterator

from ..formats import gzip, zstd
from ..formats.strict_json import loads
from ..formats.text import CHUNK, chunks_of, stream_of
from ..limits import MIB, LimitError
from ..real_files import Unreadable, open_evidence
from .account import Account


def open_stream(source: Account) -> BinaryIO:
    file = open_evidence(source.entry.local, min(CHUNK, max(source.entry.size, 4096)))
    head = file.peek(4)[:4]  # type: ignore[attr-defined]
    if head.startswith(gzip.MAGIC):
        return stream_of(_expand(source, file, gzip.chunks(file)))
    if head.startswith(zstd.STARTS):
        return stream_of(_expand(source, file, zstd.chunks(file, source.limits.max_decompressed_mib * MIB)))
    return file


def _expand(source: Account, file: BinaryIO, chunks: Iterator[bytes]) -> Iterator[bytes]:
    """Decompressed data. Where it is cut, corrupt or too large, the stream ends there, with a problem."""
    limit_mib = source.limits.max_decompressed_mib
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


def read_whole(source: Account) -> bytes:
    limit_mib = source.limits.max_document_mib
    chunks, size = [], 0
    with open_stream(source) as stream:
        for chunk in chunks_of(stream):
            chunks.append(chunk)
            size += len(chunk)
            if max(size, source.entry.size) > limit_mib * MIB:
                raise Unreadable(str(LimitError("the document", "max_document_mib", limit_mib)))
    return b"".join(chunks)


def read_json(source: Account, text: str) -> Any:
    max_depth = source.limits.max_depth
    try:
        return loads(text, max_depth)
    except ValueError:
        if not text.strip():
            raise Unreadable("the file is empty") from None
        from ..formats.json_salvage import document

        return document(text, max_depth, source.damaged)


def read_config(source: Account, text: str, language: str) -> Dict[str, Any]:
    settings = _settings_in(source, text, language) if text.strip() else None
    if not isinstance(settings, dict) and settings is not None:
        raise ValueError("the settings are not a mapping")
    return settings or {}


def _settings_in(source: Account, text: str, language: str) -> Any:
    from ..formats import json5, toml, yaml  # no bytecode is kept, so a run without settings is spared compiling them

    if language == "toml":
        return toml.loads(text)
    if language in ("yaml", "yml"):
        return yaml.loads(text)
    with contextlib.suppress(ValueError):
        return loads(text, source.limits.max_depth)
    with contextlib.suppress(ValueError):
        return json5.loads(text)
    return read_json(source, text)
