"""Files that are private to their owner and appear whole or not at all, and scratch space that always goes."""

import contextlib
import os
import stat
import tempfile
from typing import BinaryIO, Iterator, Optional

from .errors import Fatal
from .windows import extended


def create_private(path: str, buffering: int = -1) -> BinaryIO:
    """Open a new file that only its owner can read. An existing file or link of that name is an error."""
    flags = os.O_WRONLY | os.O_CREAT | os.O_EXCL | getattr(os, "O_BINARY", 0)
    return open(os.open(path, flags, 0o600), "wb", buffering=buffering)  # type: ignore[return-value,unused-ignore]


@contextlib.contextmanager
def whole_file(path: str) -> Iterator[BinaryIO]:
    """Write a private file under a temporary name, and give it its real one only if the block succeeds."""
    try:
        descriptor, partial = tempfile.mkstemp(prefix=".", suffix=".partial", dir=os.path.dirname(extended(path)))
    except OSError as error:
        error.filename = path
        raise
    try:
        with open(descriptor, "wb") as file:
            yield file
        os.replace(partial, extended(path))
    except BaseException as error:
        if isinstance(error, OSError) and error.filename == partial:
            error.filename = path
        with contextlib.suppress(OSError):
            os.unlink(partial)
        raise


@contextlib.contextmanager
def work_directory(parent: Optional[str] = None, prefix: str = "doubleagent-") -> Iterator[str]:
    """A private directory in `parent` (made if missing) or the system's temp folder, removed however the block ends."""
    try:
        if parent:
            os.makedirs(extended(parent), mode=0o700, exist_ok=True)
        directory = tempfile.mkdtemp(prefix=prefix, dir=extended(parent or tempfile.gettempdir()))
    except OSError as error:
        error.filename = parent or error.filename
        raise Fatal.from_os(error) from error
    try:
        yield directory
    finally:
        try:
            remove_tree(directory)
        except KeyboardInterrupt:  # one Ctrl-C must not leave evidence behind
            remove_tree(directory)
            raise


def remove_tree(top: str) -> None:
    """Delete a tree that this tool made. Iterative, because `shutil.rmtree` overflows the stack on a deep one."""
    directories, pending = [], [extended(top)]
    while pending:
        directory = pending.pop()
        directories.append(directory)
        try:
            names = os.listdir(directory)
        except OSError:
            continue
        for path in (os.path.join(directory, name) for name in names):
            with contextlib.suppress(OSError):
                if stat.S_ISDIR(os.lstat(path).st_mode):
                    pending.append(path)
                else:
                    os.unlink(path)
    for directory in reversed(directories):
        with contextlib.suppress(OSError):
            os.rmdir(directory)
