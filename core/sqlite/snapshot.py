"""A snapshot of a database's last committed state: one file that SQLite can read without touching the evidence."""

import contextlib
import os
import shutil
import sys
from typing import Any, BinaryIO, Dict, Optional

from ..limits import MIB
from ..real_files import Unreadable, open_evidence, reason
from . import wal
from .pages import format_of

MAGIC = b"SQLite format 3\0"
JOURNAL_MAGIC = bytes.fromhex("d9d505f920a163d7")
_SPARE_SPACE = 16 * MIB
_LARGEST_SPARED = 128 * MIB
_WITHOUT = {"-wal": "its latest rows are missing", "-journal": "it may show rows that were never committed"}


def committed_file(local: str, sidecars: Dict[str, str], folder: str, report: Any) -> str:
    """The evidence itself when no sidecar adds to it, else a private copy in `folder` with the sidecars applied."""
    with contextlib.ExitStack() as stack:
        main = stack.enter_context(open_evidence(local))
        found = {suffix: _open_sidecar(sidecars.get(suffix), suffix, report) for suffix in _WITHOUT}
        streams = {suffix: stack.enter_context(stream) for suffix, stream in found.items() if stream}
        if not streams:
            return local
        copy = os.path.join(folder, "copy")
        try:
            _check_space(folder, sum(_size(stream) for stream in (main, *streams.values())))
            _copy(main, copy, report)
            if "-journal" in streams:
                _roll_back(streams["-journal"], copy, report)
            if "-wal" in streams:
                _apply_log(streams["-wal"], copy, report)
        except OSError as error:
            for suffix in streams:
                _report_unused(suffix, f"no private copy could be made: {reason(error)}; see --work-dir", report)
            for path in (copy, copy + "-journal"):
                with contextlib.suppress(OSError):
                    os.remove(path)
            return local
        return copy


def sparing_copy(local: str, folder: str, report: Any) -> str:
    """A copy of a small database whose access time SQLite's own reading would change, else the evidence itself."""
    copy = os.path.join(folder, "copy")
    with open_evidence(local) as stream:
        if _size(stream) > _LARGEST_SPARED or not _only_a_copy_spares(stream):
            return local
        try:
            _check_space(folder, _size(stream))
            _copy(stream, copy, report)
        except OSError:  # the rows matter more than the time
            with contextlib.suppress(OSError):
                os.remove(copy)
            return local
    return copy


def _only_a_copy_spares(stream: BinaryIO) -> bool:
    """Whether the file system records reads, but not those through this stream."""
    if sys.platform != "linux":
        return False
    import fcntl

    records = not os.fstatvfs(stream.fileno()).f_flag & (os.ST_RDONLY | os.ST_NOATIME)
    return records and bool(fcntl.fcntl(stream, fcntl.F_GETFL) & os.O_NOATIME)


def check_header(path: str, report: Any) -> int:
    """The size of a database file, which is 0 for an empty one. Raises Unreadable if it is something else."""
    with open_evidence(path) as stream:
        head, size = stream.read(4096), _size(stream)
    if not head:
        return 0
    if not head.startswith(MAGIC):
        looks_random = len(set(head[:512])) > 190 and size % 512 == 0
        raise Unreadable("encrypted, or not a SQLite database" if looks_random else "not a SQLite database")
    if len(head) < 100:
        raise Unreadable("the database is cut short inside its header")
    stated = format_of(head).size * int.from_bytes(head[28:32], "big")
    if head[24:28] == head[92:96] and stated > size:  # the two counters agree when the stated size is current
        report.problem(f"the database is cut short: {size} of {stated} bytes are there")
    return size


def _size(stream: BinaryIO) -> int:
    return os.fstat(stream.fileno()).st_size


def _report_unused(suffix: str, why: str, report: Any) -> None:
    report.problem(f"the database is read without its {suffix} file, so {_WITHOUT[suffix]} ({why})")


def _open_sidecar(path: Optional[str], suffix: str, report: Any) -> Optional[BinaryIO]:
    """A sidecar that has something to apply. A journal is spent once its header is zeroed."""
    if not path:
        return None
    try:
        stream = open_evidence(path)
    except OSError as error:
        _report_unused(suffix, reason(error), report)
        return None
    head = stream.read(len(JOURNAL_MAGIC))
    if head and (suffix == "-wal" or head == JOURNAL_MAGIC):
        return stream
    if any(head):
        _report_unused(suffix, "its header is not that of a journal", report)
    stream.close()
    return None


def _check_space(folder: str, needed: int) -> None:
    free = shutil.disk_usage(folder).free
    if free < needed + _SPARE_SPACE:
        raise OSError(f"it needs {(needed + _SPARE_SPACE) // MIB} MiB and {free // MIB} MiB are free")


def _copy(stream: BinaryIO, path: str, report: Any) -> None:
    stream.seek(0)
    with open(path, "wb") as out:
        for chunk in iter(lambda: stream.read(MIB), b""):
            out.write(chunk)
            report.pulse()


def _roll_back(journal: BinaryIO, copy: str, report: Any) -> None:
    import sqlite3

    _copy(journal, copy + "-journal", report)
    with open(copy + "-journal", "r+b") as out:
        # A journal that ends in the magic number names a super-journal, which SQLite would go and delete.
        out.seek(-len(JOURNAL_MAGIC), os.SEEK_END)
        if out.read() == JOURNAL_MAGIC:
            out.seek(-len(JOURNAL_MAGIC), os.SEEK_END)
            out.write(bytes(len(JOURNAL_MAGIC)))
    try:
        with contextlib.closing(sqlite3.connect(copy)) as connection:
            connection.execute("PRAGMA writable_schema=ON")
            connection.execute("PRAGMA schema_version")  # the first read rolls a hot journal back
    except sqlite3.Error as error:
        _report_unused("-journal", str(error), report)


def _apply_log(stream: BinaryIO, copy: str, report: Any) -> None:
    """Checkpoint by hand: SQLite would drop a damaged log in silence, and any log whose database is empty."""
    try:
        log = wal.Log(stream, report.pulse)
    except ValueError as error:
        _report_unused("-wal", str(error), report)
        return
    with open(copy, "r+b") as out:
        head = out.read(100)
        if len(head) == 100 and head.startswith(MAGIC) and format_of(head).size != log.page_size:
            _report_unused("-wal", "its page size is that of another database", report)
            return
        state = log.state()
        if state.problem:
            report.problem(state.problem)
        if not state.last:
            return
        # A stated size is believed only as far as there are pages to fill it, give or take those never written.
        pages = min(state.last.commit, 2 * (_size(out) // log.page_size + len(state.frames)) + 1024)
        for page, frame in sorted(state.frames.items()):
            if page <= pages:
                out.seek((page - 1) * log.page_size)
                out.write(log.image(frame))
                report.pulse()
        if out.seek(0, os.SEEK_END) > pages * log.page_size:
            out.truncate(pages * log.page_size)
