"""A snapshot of a database's last committed state: one file that SQLite can read without touching the evidence."""

import contextlib
import os
import shutil
import sys
import time
from typing import Any, BinaryIO, Dict, List, NamedTuple, Optional, Tuple

from ..limits import MIB
from ..real_files import Unreadable, open_evidence, reason
from . import wal
from .pages import format_of

MAGIC = b"SQLite format 3\0"
JOURNAL_MAGIC = bytes.fromhex("d9d505f920a163d7")
_SPARE_SPACE = 16 * MIB
_LARGEST_SPARED = 128 * MIB
_ATTEMPTS = 20
_PAUSE_SECONDS = 0.005
_COPY_SUFFIXES = {"-wal": ".log", "-journal": "-journal"}  # SQLite is to find the journal, but not the log
_WITHOUT = {"-wal": "its latest rows are missing", "-journal": "it may show rows that were never committed"}


class _HeldReport:
    """Keeps an attempt's problems back until it is known that a writer did not cause them."""

    def __init__(self, report: Any) -> None:
        self.problems: List[str] = []
        self.problem, self.pulse = self.problems.append, report.pulse


def committed_file(local: str, sidecars: Dict[str, str], folder: str, report: Any, is_busy: bool = False) -> str:
    """The evidence itself when no sidecar adds to it, else a private copy in `folder` with the sidecars applied.

    One that `is_busy` is always copied. A copy that a writer may have torn is made again.
    """
    for attempt in range(_ATTEMPTS):
        held, before = _HeldReport(report), _Marks.of(local, sidecars)
        path, copied = _attempt(local, sidecars, folder, held, is_busy)
        if path == local or (before.allows(copied) and (not held.problems or before == _Marks.of(local, sidecars))):
            break
        is_busy = True
        time.sleep(_PAUSE_SECONDS * attempt)
    else:
        held.problem("a program kept writing to the database, so rows may be missing; stop it, and read this again")
    for problem in held.problems:
        report.problem(problem)
    return path


def mark(path: Optional[str]) -> Tuple[bytes, int, int]:
    """What a write to a file changes: its header, its size or its time."""
    with contextlib.suppress(OSError), open_evidence(path or "") as stream:
        status = os.fstat(stream.fileno())
        return stream.read(wal.HEADER), status.st_size, status.st_mtime_ns
    return b"", 0, 0


class _Marks(NamedTuple):
    main: Tuple[bytes, int, int]
    log: Tuple[bytes, int, int]
    journal: Tuple[bytes, int, int]

    @classmethod
    def of(cls, local: str, sidecars: Dict[str, str]) -> "_Marks":
        return cls(mark(local), mark(sidecars.get("-wal")), mark(sidecars.get("-journal")))

    def allows(self, later: "_Marks") -> bool:
        """Whether a copy made between the two is whole.

        Until a log starts over, which changes its header, it holds every page that is written to the database.
        """
        return self.log[0] == later.log[0] if self.log[0] else self == later


def _attempt(local: str, sidecars: Dict[str, str], folder: str, report: Any, is_busy: bool) -> Tuple[str, _Marks]:
    """The file to read, and the marks of the evidence as soon as its bytes had been copied."""
    copy = os.path.join(folder, "copy")
    _remove_copies(copy)
    with contextlib.ExitStack() as stack:
        main = stack.enter_context(open_evidence(local))
        found = {suffix: _open_sidecar(sidecars.get(suffix), suffix, report) for suffix in _WITHOUT}
        streams = {suffix: stack.enter_context(stream) for suffix, stream in found.items() if stream}
        try:
            if streams or is_busy:
                _check_space(folder, sum(_size(stream) for stream in (main, *streams.values())))
                _copy(main, copy, report)
                for suffix, stream in streams.items():
                    _copy(stream, copy + _COPY_SUFFIXES[suffix], report)
                marks = _Marks.of(local, sidecars)
                if "-journal" in streams:
                    _roll_back(copy, report)
                if "-wal" in streams:
                    with open(copy + _COPY_SUFFIXES["-wal"], "rb") as log:
                        _apply_log(log, copy, report)
                return copy, marks
        except OSError as error:
            why = f"no private copy could be made: {reason(error)}; see --work-dir"
            for suffix in streams:
                _report_unused(suffix, why, report)
            if is_busy:
                report.problem(f"a program is writing to the database, so rows may be missing ({why})")
            _remove_copies(copy)
    return local, _Marks.of(local, sidecars)


def _remove_copies(copy: str) -> None:
    for suffix in ("", *_COPY_SUFFIXES.values()):
        with contextlib.suppress(OSError):
            os.remove(copy + suffix)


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
    except FileNotFoundError:  # its writer has finished with it since the folder was listed
        return None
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


def _roll_back(copy: str, report: Any) -> None:
    import sqlite3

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
